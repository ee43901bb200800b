import itertools

import numpy as np
import pandas as pd
import pytest

import pacworkbench as pw
from pacworkbench import ga
from pacworkbench.ga import crossover, mutation, selection, stopping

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


@pytest.mark.parametrize(("operator", "cuts"), [(crossover.one_point, 1), (crossover.two_point, 2)])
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
    bred = ga.Algorithm(**settings, crossover_rate=0.3, mutation_rate=0).breed(
        rng, space, genomes, fitness
    )
    assert bred.shape == genomes.shape
    assert (bred[:, 0] != bred[:, 1]).mean() == pytest.approx(0.3, abs=0.04)
    mutated = ga.Algorithm(**settings, mutation_rate=1).breed(rng, space, genomes, fitness)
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


def test_solves_the_sphere():
    algorithm = ga.Algorithm(goal="min", mutation="gaussian", mutation_rate=0.2, elites=2)
    run = ga.evolve(
        lambda x: (x**2).sum(axis=1),
        algorithm,
        ga.Reals(5, -5, 5),
        stop=stopping.generations(80),
        seed=1,
    )
    assert run.history.best.iloc[-1] < 0.01 < 1 < run.history.best.iloc[0]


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
    ],
)
def test_bad_settings(settings, message):
    with pytest.raises(pw.InputError, match=message):
        count_ones(stopping.generations(1), **settings)


@pytest.mark.parametrize("fitness", [[1.0], [1.0, np.nan]])
def test_bad_fitness(fitness):
    with pytest.raises(pw.InputError, match="2 finite numbers"):
        ga.Evolution(ga.Algorithm(goal="min", population=2), BITS, 1).tell(fitness)
