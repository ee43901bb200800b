import numpy as np
import pandas as pd
import pytest

import pacworkbench as pw
from pacworkbench import ga
from pacworkbench.evolution.fitness import over_opponents

MACHINE = pw.StateMachine(50, 10, 10, 50)
RULES = {"pacman_sight": "full", "tick_limit": 6_000}
SMALL = {"generations": 3, "games": 3, "fresh_games": 20, "rules": "classic"}


def evolve(fitness, against="starter", optimiser="ga", **options):
    optimiser = {"name": optimiser, "population": 10}
    return pw.evolve(MACHINE, against, fitness=fitness, optimiser=optimiser, **SMALL | options)


def test_deaths_count_the_extra_life():
    games = pw.play("teacher", "random", 20, rules=RULES)
    replays = (pw.record("teacher", "random", s, rules=RULES) for s in games.seed)
    assert games.deaths.tolist() == [r.states["eaten"][:, pw.PACMAN].sum() for r in replays]
    assert (games.deaths + games.lives).max() == 4


def test_a_function_gives_what_its_column_does_and_the_sign_decides_what_is_sought():
    eats = evolve("ghosts_eaten")
    same = evolve(lambda games: games.sort_values("score").ghosts_eaten)
    pd.testing.assert_frame_equal(eats.history, same.history)
    spares = evolve(lambda games: -games.ghosts_eaten, ["starter", "legacy"])
    assert spares.champions.fresh[0] <= 0
    assert spares.scores.fitness[0] > -eats.scores.ghosts_eaten[0] / 2


def test_ghosts_minimise_it():
    result = pw.evolve(pw.RuleTable.random(0), "po_pacman", fitness="Ticks", generations=1, games=1)
    assert (result.history.best <= result.history.worst).all()
    assert result.champions.fresh[0] == result.scores.ticks[0]


def test_opponents_are_combined_in_order_through_zero():
    means = np.array([[-900, -5], [-5, -5], [-5, 0], [0, 0], [0, 3], [99, 9_999]])
    combined = over_opponents(means[:, :, None])
    assert (np.diff(combined) > 0).all()
    assert combined[[1, 3, 5]] == pytest.approx([-5, 0, 999])


def as_a_share(games):
    return games.pills / games.pills.mean() + (games.opponent == "legacy")


def test_a_function_of_the_whole_table_does_not_depend_on_which_runs_share_a_batch():
    options = {"against": ["starter", "legacy"], "games": 1}
    together = evolve(as_a_share, repeats=3, workers=1, **options).history
    alone = evolve(as_a_share, repeats=[2], workers=2, **options).history
    pd.testing.assert_frame_equal(together.query("repeat == 2").reset_index(drop=True), alone)


def test_stored_games_are_judged_again_by_an_edited_function(tmp_path, monkeypatch):
    weight = [1]

    def mine(games):
        return weight[0] * games.pills

    first = evolve(mine, checkpoints=tmp_path).history
    weight[0] = 2  # the same order, and so the same games
    played, play = [], pw.arena.pairing.Pairing.play
    monkeypatch.setattr(
        pw.arena.pairing.Pairing, "play", lambda *a, **k: played.append(1) or play(*a, **k)
    )
    assert evolve(mine, checkpoints=tmp_path).history.best.tolist() == (2 * first.best).tolist()
    assert len(played) == 2  # the play-off and the fresh games
    weight[0] = -1
    pd.testing.assert_frame_equal(evolve(mine, checkpoints=tmp_path).history, evolve(mine).history)
    for column in ("pills", "ticks"):
        stored = evolve(column, checkpoints=tmp_path).history
        pd.testing.assert_frame_equal(stored, evolve(column).history)


def undefined(games):
    return games.deaths / games.deaths.where(games.index > 0)


def mean(games):
    return games.score.mean()


@pytest.mark.parametrize(
    ("fitness", "options", "message"),
    [
        (undefined, {}, "undefined gave NaN for the game with seed"),
        (mean, {}, "mean should return a number for each of the table's 30 games"),
        (lambda games: games.ending, {}, "should return numbers"),
        ("pill", {}, "did you mean 'pills'"),
        ([], {}, "give at least one"),
        (["pills", "ticks"], {}, 'goes with optimiser="nsga2"'),
        ("pills", {"optimiser": "nsga2"}, 'goes with optimiser="nsga2"'),
        (["pills", "pills"], {"optimiser": "nsga2"}, "two are named 'pills'"),
        (["pills", "ticks"], {"optimiser": "nsga2", "fresh_games": 0}, "fresh_games"),
    ],
)
def test_a_bad_fitness_is_named(fitness, options, message):
    with pytest.raises(pw.InputError, match=message):
        evolve(fitness, **options)


def test_a_front_is_unbeaten_and_is_what_its_controllers_score_afresh(tmp_path):
    objectives = {"eaten": "ghosts_eaten", "haste": lambda games: -games.ticks}
    result = evolve(objectives, optimiser="nsga2", seed=pw.Seeds(3), checkpoints=tmp_path)
    values = result.front.to_numpy()
    assert list(result.front) == ["eaten", "haste"] and len(values) > 2
    assert all((values >= row).all(axis=1).sum() == 1 for row in values)
    seeds = pw.Seeds(3).games("fresh", 20)
    for row, (eaten, haste) in result.front.iterrows():
        games = pw.play(result.front_controller(row), "starter", seeds=seeds, rules="classic")
        assert (games.ghosts_eaten.mean(), -games.ticks.mean()) == (eaten, haste)
    again = evolve(objectives, optimiser="nsga2", seed=pw.Seeds(3), checkpoints=tmp_path, workers=1)
    pd.testing.assert_frame_equal(again.front, result.front)
    assert result.plot().get_ylabel() == "Haste" and "haste" in repr(result).lower()


def zdt1(genomes):
    distance = 1 + 9 * genomes[:, 1:].mean(axis=1)
    return np.c_[genomes[:, 0], distance * (1 - np.sqrt(genomes[:, 0] / distance))]


def test_nsga2_spreads_along_the_true_front_of_zdt1():
    space = ga.Reals(10)
    optimiser = ga.optimiser_of("nsga2", "min", space)
    run = ga.evolve(zdt1, optimiser, space, stop=ga.stopping.generations(150), seed=1)
    first, second = run.front.fitness.T
    assert abs(second - (1 - np.sqrt(first))).max() < 0.05
    assert np.diff(np.sort([0, *first, 1])).max() < 0.1


def wanderer(view):
    if view.chance(view.genes.whim * view.genes.locked):
        return view.random_onward()
    return view.genes.moves[view.clock // 40 % 5 + view.genes.offset[0] // 3]


GENES = {
    "moves": ga.Choices(5, 4),
    "whim": (0, 1),
    "locked": (0.5, 0.5),
    "offset": ga.Choices(1, 3),
}


@pytest.mark.parametrize("optimiser", ["ga", "swarm", "cma"])
def test_choices_evolve_beside_real_and_locked_genes_and_are_saved(optimiser, tmp_path):
    player = pw.pacman(wanderer, genes=GENES)
    result = pw.evolve(player, "po", optimiser=optimiser, generations=3, games=1, fresh_games=5)
    population = [each.gene_values for each in result.last_population()]
    assert {genes["locked"] for genes in population} == {0.5}
    assert {move for genes in population for move in genes["moves"]} == {0, 1, 2, 3}
    assert {type(genes["offset"][0]) for genes in population} == {int}
    result.champion.save(tmp_path / "c.json")
    expected = pw.play(result.champion, "po", 3)
    for function in (player, wanderer, player.uncompiled()):
        loaded = pw.load_controller(tmp_path / "c.json", function)
        pd.testing.assert_frame_equal(pw.play(loaded, "po", 3), expected)


@pytest.mark.parametrize("genes", [{"moves": ga.Choices(5, 4)}, GENES])
def test_a_choice_outside_its_alleles_is_refused(genes):
    player = pw.pacman(wanderer, genes=genes)
    assert player.with_genes(moves=[3, 2, 1, 0, 3]).gene_values["moves"] == [3, 2, 1, 0, 3]
    for value in (4, 0.5, -1):
        with pytest.raises(pw.InputError, match="whole"):
            player.with_genes(moves=value)
