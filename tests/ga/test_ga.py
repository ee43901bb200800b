import itertools
from functools import partial

import numpy as np
import pandas as pd
import pytest

import pacworkbench as pw
from pacworkbench import ga
from pacworkbench.ga import crossover, mutation, replacement, selection, stopping

N = 40_000
BITS = ga.Choices(20)


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def pair_shares(pairs, size):
    return np.bincount(pairs[:, 0] * size + pairs[:, 1], minlength=size**2).reshape(size, size) / N


@pytest.mark.parametrize(
    ("operator", "goal", "fitness", "weights"),
    [
        (selection.proportional, "max", [1, 0, 3, 6], [1, 0, 3, 6]),
        (selection.proportional, "max", [0, 0, 0], [1, 1, 1]),
        (selection.ranking, "max", [1, -7, 300, 6], [2, 1, 4, 3]),
        (selection.ranking, "min", [1, -7, 300, 6], [3, 4, 1, 2]),
        (selection.inverse_proportional, "min", [1, 7, 3, 6], [6, 0, 4, 1]),
        (selection.inverse_proportional, "min", [5, 5, 5], [1, 1, 1]),
    ],
)
def test_roulette_chances(rng, operator, goal, fitness, weights):
    p = np.array(weights) / sum(weights)
    expected = np.outer(p / (1 - p), p) * (1 - np.eye(len(p)))
    shares = pair_shares(operator(rng, np.array(fitness, float), goal, N), len(p))
    assert shares == pytest.approx(expected, abs=0.01)
    assert not shares[expected == 0].any()


def test_a_lone_favourite_takes_any_partner(rng):
    pairs = selection.inverse_proportional(rng, np.array([9.1, 2.3, 9.1]), "min", N)
    assert pair_shares(pairs, 3)[1] == pytest.approx([0.5, 0, 0.5], abs=0.01)


@pytest.mark.parametrize("goal", ["min", "max"])
def test_tournament_chances(rng, goal):
    fitness, best = np.array([3.0, 1, 4, 2]), {"min": min, "max": max}[goal]
    winners = [
        best(drawn, key=fitness.__getitem__) for drawn in itertools.product(range(4), repeat=3)
    ]
    shares = pair_shares(selection.tournament(rng, fitness, goal, N, size=3), 4)
    assert shares.sum(axis=1) == pytest.approx(np.bincount(winners) / 64, abs=0.01)
    assert shares.trace() == 0


@pytest.mark.parametrize(
    ("operator", "cuts"),
    [
        (crossover.one_point, 1),
        (crossover.two_point, 2),
        (crossover.multi_point, 2),
        (partial(crossover.multi_point, points=4), 4),
    ],
)
def test_point_crossover_makes_every_possible_cut(rng, operator, cuts):
    zeros = np.zeros((2000, 6), int)
    first, second = operator(rng, zeros, zeros + 1)
    assert (first + second == 1).all() and not first[:, 0].any()
    made = {tuple(np.flatnonzero(np.diff(child))) for child in first}
    assert made == set(itertools.combinations(range(5), cuts))


def test_uniform_crossover(rng):
    zeros = np.zeros((N, 3), int)
    first, second = crossover.uniform(rng, zeros, zeros + 1, probability=0.2)
    assert (first + second == 1).all()
    assert first.mean(axis=0) == pytest.approx(0.2, abs=0.01)
    assert first.all(axis=1).mean() == pytest.approx(0.2**3, abs=0.002)


def test_uniform_mutation(rng):
    bits = BITS.sample(rng, 100)
    assert (mutation.uniform(rng, bits, BITS, 1) == 1 - bits).all()
    mutated = mutation.uniform(rng, np.zeros((N, 2), int), ga.Choices(2, 4), 0.3)
    assert np.bincount(mutated.ravel()) / (2 * N) == pytest.approx([0.7, 0.1, 0.1, 0.1], abs=0.01)


def test_in_order_mutation_stays_within_one_stretch(rng):
    mutated = mutation.in_order(rng, np.zeros((2000, 4), int), ga.Choices(4), 1)
    stretches = {tuple(range(a, b)) for a, b in itertools.combinations(range(5), 2)}
    assert {tuple(np.flatnonzero(genome)) for genome in mutated} == stretches
    halved = mutation.in_order(rng, np.zeros((2000, 4), int), ga.Choices(4), 0.5)
    assert halved.mean() == pytest.approx(mutated.mean() / 2, abs=0.02)


def test_gaussian_mutation(rng):
    space = ga.Reals(2, [-1, -50], [1, 50])
    mutated = mutation.gaussian(rng, np.zeros((N, 2)), space, 0.25)
    assert (mutated != 0).mean() == pytest.approx(0.25, abs=0.01)
    assert [gene[gene != 0].std() for gene in mutated.T] == pytest.approx([0.2, 10], rel=0.03)
    assert (mutation.gaussian(rng, np.tile(space.high, (99, 1)), space, 1) <= space.high).all()


def test_one_gene_mutation_never_turns_a_ghost_back(rng):
    space = ga.Choices(225, 5, pw.RuleTable.ALLOWED_MOVES)
    genomes = np.full((N, 225), 9, np.uint8)
    mutated = mutation.one_gene(rng, genomes, space, 0.5)
    changes = (mutated != genomes).sum(axis=1)
    assert changes.max() == 1 and changes.mean() == pytest.approx(0.5, abs=0.01)
    heading_up = (pw.RuleTable.random(0).to_frame().direction == "UP").to_numpy()
    assert set(mutated[:, heading_up].ravel()) == {0, 1, 3, 4, 9}


@pytest.mark.parametrize("children", [1, 2])
def test_breeding_keeps_elites_and_honours_the_crossover_rate(rng, children):
    settings = {"goal": "min", "population": 2001, "elites": 2, "children": children}
    genomes, fitness = np.arange(2001).repeat(3).reshape(-1, 3), -np.arange(2001.0)
    space = ga.Choices(3, 2001)
    bred, _ = ga.Algorithm(**settings, crossover_rate=0.3, mutation_rate=0).breed(
        rng, space, genomes, fitness
    )
    assert bred.shape == genomes.shape
    assert (bred[:, 0] != bred[:, 1]).mean() == pytest.approx(0.3, abs=0.04)
    mutated, _ = ga.Algorithm(**settings, mutation_rate=1).breed(rng, space, genomes, fitness)
    assert mutated[:2].tolist() == [[2000] * 3, [1999] * 3]


def count_ones(stop, seed=1, **settings):
    algorithm = ga.Algorithm(**{"goal": "max", "population": 40, "elites": 1} | settings)
    return ga.evolve(lambda genomes: genomes.sum(axis=1), algorithm, BITS, stop=stop, seed=seed)


@pytest.mark.parametrize(
    "settings",
    [
        {"selection": "proportional"},
        {"selection": "inverse_proportional", "goal": "min"},
        {"selection": {"name": "Tournament", "size": 5}},
        {"crossover": "one_point"},
        {"crossover": crossover.uniform},
        {"mutation": "in_order"},
        {"mutation": "one_gene", "mutation_rate": 0.3},
    ],
)
def test_solves_one_max(settings):
    optimum = 0 if settings.get("goal") == "min" else 20
    run = count_ones(
        stopping.any_of(stopping.reached(optimum), stopping.generations(300)), **settings
    )
    assert run.history.best.tolist().index(optimum) == len(run.history) - 1
    assert run.leaders[-1].sum() == optimum


@pytest.mark.parametrize(
    ("role", "operator"),
    [
        (role.__name__.rpartition(".")[2], operator.__name__)
        for role in (selection, crossover, mutation, replacement)
        for operator in role.OPERATORS
    ],
)
def test_every_operator_solves_the_sphere(role, operator):
    """Among 4,000 random points, the chance of one this near the optimum is under 1%."""
    settings = {"goal": "max", "population": 40, "mutation_rate": 0.1, "crossover": "blx"}
    settings |= {"mutation": "gaussian", "elites": 1, role: operator}
    if role == "replacement":
        settings |= {"offspring": 4, "elites": 0}
    if operator == "parents":  # it favours nobody, so the pull must come from selection
        settings |= {"offspring": 1, "children": 1, "selection": worst_with_a_good_one}
    sign = -1 if operator == "inverse_proportional" else 1
    settings["goal"] = "max" if sign == 1 else "min"
    run = ga.evolve(
        lambda x: sign / (0.001 + ((x - 0.3) ** 2).sum(axis=1)),
        ga.Algorithm(**settings),
        ga.Reals(5),
        stop=stopping.evaluations(4000),
        seed=1,
    )
    assert np.linalg.norm(run.leaders[run.best_generation] - 0.3) < 0.05


def worst_with_a_good_one(rng, fitness, goal, pairs):
    return np.array([[fitness.argmin(), rng.choice(np.argsort(fitness)[-8:])]])


@pytest.mark.parametrize(("operator", "reach"), [(crossover.plain, 0), (crossover.blx, 0.5)])
def test_blends_are_uniform_over_their_range(rng, operator, reach):
    children = np.array(operator(rng, np.tile([2.0, 9], (N, 1)), np.tile([4.0, 5], (N, 1))))
    quartiles = np.linspace(-reach, 1 + reach, 5)[:, None] * [2, 4] + [2, 5]
    for child in children:
        assert np.quantile(child, np.linspace(0, 1, 5), axis=0) == pytest.approx(
            quartiles, abs=0.06
        )
    independent = np.corrcoef([*children[0].T, *children[1].T])
    assert independent == pytest.approx(np.eye(4), abs=0.02)


def test_arithmetic_crossover(rng):
    first, second = crossover.arithmetic(rng, np.array([[1.0, 0]]), np.array([[0.0, 10]]))
    assert (first[0], second[0]) == (pytest.approx([0.4, 6]), pytest.approx([0.6, 4]))


def test_children_stay_within_the_range(rng):
    algorithm = ga.Algorithm(goal="max", crossover={"name": "blx", "alpha": 5}, mutation_rate=0)
    space = ga.Reals(3)
    children, _ = algorithm.breed(rng, space, space.sample(rng, 100), np.zeros(100))
    assert (children.min(), children.max()) == (0, 1)


def test_interchange_swaps_two_genes(rng):
    genomes = np.tile(np.arange(4.0), (N, 1))
    mutated = mutation.interchange(rng, genomes, ga.Reals(4, 0, 3), 0.3)
    assert (np.sort(mutated) == genomes).all()
    swaps = {tuple(np.flatnonzero(row)) for row in (mutated != genomes)[:2000]}
    assert swaps == {(), *itertools.combinations(range(4), 2)}
    assert (mutated != genomes).any(axis=1).mean() == pytest.approx(0.3, abs=0.01)
    with pytest.raises(pw.InputError, match="same range"):
        mutation.interchange(rng, genomes, ga.Reals(4, 0, [3, 3, 3, 9]), 0.3)


@pytest.mark.parametrize(
    ("operator", "goal", "chances"),
    [
        (replacement.worst, "max", [0, 1, 0, 0]),
        (replacement.worst, "min", [0, 0, 1, 0]),
        (replacement.random, "max", [0.25] * 4),
        (replacement.tournament, "max", np.array([7, 37, 1, 19]) / 64),
        (replacement.parents, "max", [0, 0, 0, 1]),
    ],
)
def test_who_is_replaced(rng, operator, goal, chances):
    fitness = np.array([3.0, 1, 4, 2])
    rows = [operator(rng, fitness, goal, np.array([3]))[0] for _ in range(5000)]
    assert np.bincount(rows, minlength=4) / 5000 == pytest.approx(chances, abs=0.025)
    assert sorted(operator(rng, fitness, goal, np.arange(4))) == [0, 1, 2, 3]


def test_children_take_their_own_parents_rows_and_survivors_keep_their_fitness():
    settings = {"offspring": 2, "replacement": "parents", "crossover_rate": 0, "mutation_rate": 0}
    run = ga.Evolution(ga.Algorithm(goal="max", population=6, **settings), ga.Reals(3), 1)
    run.tell(np.arange(len(run.ask())))
    assert len(run.ask()) == 2
    run.tell([10, 11])
    assert (run.genomes == run.founders).all()  # copies replaced their originals
    assert (run.fitness == np.arange(6)).sum() == 4
    assert run.history[["evaluations", "best"]].to_numpy().tolist() == [[6, 5], [8, 11]]


def test_history_is_tidy_and_seeded():
    run = count_ones(stopping.generations(10))
    assert run.history.generation.tolist() == list(range(11))
    sums = run.genomes.sum(axis=1)
    assert run.history.iloc[-1].tolist() == [
        10,
        440,
        sums.max(),
        sums.mean(),
        sums.min(),
        sums.std(),
    ]
    pd.testing.assert_frame_equal(run.history, count_ones(stopping.generations(10)).history)
    assert not run.history.equals(count_ones(stopping.generations(10), seed=2).history)


@pytest.mark.parametrize(
    ("stop", "evaluated"),
    [
        (stopping.generations(0), 1),
        (stopping.evaluations(14), 3),
        (stopping.evaluations(16), 4),
        (stopping.seconds(0), 1),
        (stopping.any_of(stopping.seconds(1e6), stopping.generations(2)), 3),
        (stopping.reached(6), 3),
        (stopping.no_improvement(2), 6),
        (stopping.flat_slope(3, 0.01), 6),
    ],
)
def test_stopping(stop, evaluated):
    values = iter([9, 7, 6, 5, 5, 5, 5, 5])
    algorithm = ga.Algorithm(goal="min", population=4)
    run = ga.evolve(lambda _: [next(values)] * 4, algorithm, BITS, stop=stop, seed=1)
    assert len(run.history) == evaluated


def test_stops_when_the_population_is_uniform():
    run = count_ones(
        stopping.any_of(stopping.no_change(), stopping.generations(500)), mutation_rate=0
    )
    assert 1 < len(run.history) < 500 and len(np.unique(run.genomes, axis=0)) == 1


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"population": 1}, "population: "),
        ({"elites": 40}, "elites: should be below 40"),
        ({"mutation_rate": 1.5}, "mutation_rate: "),
        ({"crossover": "three_point"}, "crossover: unknown operator.*one_point, two_point"),
        ({"selection": {"name": "tournament", "size": 0}}, "selection: size: "),
        ({"selection": {"name": "tournament", "k": 2}}, "selection: unknown parameter 'k'"),
        ({"selection": "inverse_proportional"}, "use proportional to maximise"),
        ({"mutation": "gaussian"}, "needs real-valued genes"),
        ({"crossover": "plain"}, "crossover: plain needs real-valued genes"),
        ({"crossover": "blx"}, "crossover: blx needs real-valued genes"),
        ({"crossover": "arithmetic"}, "crossover: arithmetic needs real-valued genes"),
        ({"crossover": {"name": "multi_point", "points": 20}}, "needs at least 21 genes"),
        ({"offspring": 2}, "give both or neither"),
        ({"offspring": 41, "replacement": "worst"}, "offspring: should be at most 40"),
        ({"offspring": 2, "replacement": "worst"}, "elites: with offspring"),
        ({"mutation": lambda rng, genomes, space, rate: genomes + 1}, "mutation: genes should be"),
        ({"crossover": lambda rng, a, b: (a / 2, b / 2)}, "crossover: genes should be"),
        ({"crossover": lambda rng, a, b: a}, r"crossover: .* shape \(2, 20, 20\)"),
        ({"selection": lambda *_: np.full((20, 2), 40)}, "selection: .* rows from 0 to 39"),
    ],
)
def test_bad_settings(settings, message):
    with pytest.raises(pw.InputError, match=message):
        count_ones(stopping.generations(1), **settings)


@pytest.mark.parametrize("fitness", [[1.0], [1.0, np.nan]])
def test_bad_fitness(fitness):
    with pytest.raises(pw.InputError, match="2 finite numbers"):
        ga.Evolution(ga.Algorithm(goal="min", population=2), BITS, 1).tell(fitness)


@pytest.mark.parametrize("stop", [10, stopping.generations])
def test_stop_must_be_a_condition(stop):
    with pytest.raises(pw.InputError, match="stop should be a condition"):
        count_ones(stop)


def spoiling(function):
    """The same function, which afterwards scribbles on every array that it was given."""

    def spoil(*arguments):
        result = np.array(function(*arguments))
        for argument in arguments:
            if isinstance(argument, np.ndarray):
                argument[...] = 0
        return result

    return spoil


@pytest.mark.parametrize("steady", [False, True])
def test_functions_that_edit_their_arguments_change_nothing(steady):
    def run(wrap):
        settings = {
            "selection": wrap(ga.selection.tournament),
            "crossover": wrap(ga.crossover.uniform),
            "mutation": wrap(ga.mutation.uniform),
        }
        if steady:
            settings |= {"offspring": 4, "replacement": wrap(ga.replacement.worst)}
        algorithm = ga.Algorithm(goal="max", population=10, elites=2 * (not steady), **settings)
        fitness = wrap(lambda genomes: 100 + genomes.sum(axis=1))
        return ga.evolve(fitness, algorithm, ga.Reals(5), stop=ga.stopping.generations(5), seed=1)

    clean, spoilt = run(lambda function: function), run(spoiling)
    assert spoilt.history.equals(clean.history)
    assert (spoilt.genomes == clean.genomes).all() and (spoilt.founders == clean.founders).all()


@pytest.mark.parametrize("kind", [ga.Swarm, ga.CMA])
@pytest.mark.parametrize("goal", ["min", "max"])
def test_other_optimisers_solve_both_kinds_of_space(kind, goal):
    sign, stop = (1 if goal == "min" else -1), ga.stopping.generations(120)
    optimiser = kind(goal=goal, population=40)
    sphere = ga.evolve(
        lambda x: sign * ((x - 2) ** 2).sum(axis=1),
        optimiser,
        ga.Reals(6, -5, 5),
        stop=stop,
        seed=1,
    )
    assert sphere.leaders[-1] == pytest.approx(2, abs=0.01)
    space = ga.Choices(12, 4, [True, True, True, False])
    run = ga.evolve(lambda x: -sign * x.sum(axis=1, dtype=int), optimiser, space, stop=stop, seed=1)
    assert run.leaders[-1].tolist() == [2] * 12
