"""`evolve`, for one run and for many; `coevolve`; and `trial`."""

import numpy as np
import pandas as pd
import pytest

import pacworkbench as pw
from pacworkbench import cbr, ga
from pacworkbench.evolution.contest import Contest

TABLE = pw.RuleTable.random(0)
THESIS = {"games": 1, "shared_seeds": False, "start": "random", "champion": "luckiest"}
THESIS |= {"generations": 2, "fresh_games": 4}


@pw.pacman(genes={"wander": (0, 1)})
def distracted(view):
    pill = view.nearest_pill()
    if pill == pw.UNKNOWN or view.chance(view.genes.wander):
        return view.below(4)
    return view.towards(pill)


@pw.ghosts(genes={"zeal": (0, 1), "unused": (0, 1, 2)}, every_tick=False)
def lazy(view):
    if view.pacman.visible and view.chance(view.genes.zeal) and not view.edible_time:
        return view.towards(view.pacman.node)
    return view.random_onward()


@pytest.mark.parametrize("optimiser", ["ga", "swarm", "cma"])
def test_evolve_improves_either_side(optimiser):
    settings = {"optimiser": {"name": optimiser, "population": 12}, "generations": 6, "games": 20}
    hers = pw.evolve(distracted, ["po", "random"], **settings, rules="classic")
    theirs = pw.evolve(lazy, ("nearest_pill", "classic"), **settings)
    assert hers.champion.gene_values["wander"] < 0.3 and theirs.champion.gene_values["zeal"] > 0.6
    better, given = hers.scores.score.to_numpy().reshape(2, 2).T
    assert (better > given).all() and len(hers.history) == 7
    again = pw.evolve(distracted, ["po", "random"], **settings, rules="classic", workers=1)
    assert again.games.equals(hers.games) and again.history.equals(hers.history)


def test_the_reported_games_are_the_champions_and_uncompiled_genes_agree():
    settings = {"optimiser": {"population": 3}, "generations": 1, "games": 1, "fresh_games": 2}
    result = pw.evolve(distracted, "po", **settings)
    games = result.games[result.games.controller == result.champion.name]
    assert pw.play(result.champion, "po", seeds=games.seed).score.tolist() == games.score.tolist()
    assert pw.evolve(distracted.uncompiled(), "po", **settings).games.equals(result.games)


@pytest.mark.parametrize("optimiser", ["ga", "swarm", "cma"])
def test_built_in_controllers_evolve_too(optimiser):
    settings = {"optimiser": {"name": optimiser, "population": 4}, "generations": 2, "games": 1}
    table = pw.evolve("evolved_table", "po_pacman", **settings, fresh_games=2).champion
    assert len(table.to_frame()) == 225
    machine = pw.evolve(pw.StateMachine(1, 2, 3, 4, pill_radius=None), "po", **settings).champion
    assert machine.genes[4] == np.inf and len(machine.thresholds) == 4


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"controller": "po_pacman"}, "has no genes to evolve"),
        ({"optimiser": "pso"}, "known: ga, swarm, cma"),
        ({"optimiser": ga.Algorithm(goal="min")}, "goal should be 'max'"),
        ({"optimiser": {"population": 10**9}}, "optimiser: population: "),
        ({"games": 10**7}, "a generation can hold"),
        ({"against": []}, "at least one"),
        ({"against": "legacy"}, "needs full sight"),
    ],
)
def test_bad_requests_to_evolve(arguments, message):
    with pytest.raises(pw.InputError, match=message):
        pw.evolve(**{"controller": distracted, "against": "po"} | arguments)


def test_coevolution_changes_both_sides_unless_she_is_the_control():
    def halls(rivals, **options):
        settings = {"generations": 3, "optimiser": {"name": "cma", "population": 6}, "games": 1}
        players = pw.StateMachine(50, 10, 10, 50), pw.NetworkGhosts(hidden=0)
        return pw.coevolve(
            *players, rivals=rivals, rules={"tick_limit": 500}, **settings, **options
        )

    hall, latest, first = map(halls, ("hall", "latest", "first"))
    assert (len(hall.pacman), len(hall.ghosts), len(first.pacman)) == (4, 4, 1)
    assert len({side.genes.tobytes() for side in hall.pacman + hall.ghosts}) == 8
    assert len({run.ghosts[-1].genes.tobytes() for run in (hall, latest, first)}) == 3
    assert (halls("hall", workers=1).ghosts[-1].genes == hall.ghosts[-1].genes).all()


def grid(**settings):
    return ga.grid(goal="min", children=1, **settings)


def test_many_runs_have_a_column_for_each_setting_that_varies():
    optimisers = grid(population=4, mutation_rate=[0.1, 0.5], crossover=["uniform", "one_point"])
    runs = pw.evolve(TABLE, "po_pacman", optimiser=optimisers, repeats=2, **THESIS)
    labels = ["crossover", "mutation_rate", "repeat"]
    assert list(runs.champions) == [*labels, "training", "training_seed", "fresh"]
    assert runs.history.groupby(labels).size().tolist() == [3] * 8
    assert runs.scores.score.tolist() == runs.champions.fresh.tolist()
    assert len(runs.plot().lines) == 4 and "Mutation rate" in repr(runs)
    mixed = pw.evolve(TABLE, "po_pacman", optimiser=["ga", "swarm", "ga"], **THESIS).champions
    assert mixed.optimiser.tolist() == ["ga", "swarm", "ga"] and mixed.setting.is_unique


def test_a_run_depends_on_neither_workers_nor_other_runs():
    alone = pw.evolve(TABLE, "po_pacman", optimiser=grid(population=8), workers=1, **THESIS)
    settings = THESIS | {"generations": [1, 2], "repeats": 9}
    among = pw.evolve(TABLE, "po_pacman", optimiser=grid(population=[4, 8]), **settings)
    for part in ("history", "champions"):
        same = getattr(among, part).query("population == 8 and generations == 2 and repeat == 0")
        pd.testing.assert_frame_equal(same.iloc[:, 3:].reset_index(drop=True), getattr(alone, part))
    assert among.champions.training_seed.nunique() > 9


@pytest.fixture
def batches(monkeypatch):
    """The seeds and results of every batch that is played."""
    seen, results = [], Contest.results

    def spy(contest, *arguments):
        seen.append(results(contest, *arguments))
        return seen[-1]

    monkeypatch.setattr(Contest, "results", spy)
    return seen


def test_the_luckiest_champion_scored_lowest_and_is_scored_again_afresh(batches):
    runs = pw.evolve(
        TABLE, "po_pacman", optimiser=grid(population=8), repeats=3, workers=1, **THESIS
    )
    training = np.concatenate([batch.ravel() for batch in batches if batch.shape[2] == 1])
    assert len(set(training["seed"])) == 3 * 3 * 8 and len(batches) == 3 + 3
    assert not set(training["seed"]) & set(runs.games.seed)
    seed = runs.champions.training_seed[runs.champion_run]
    assert pw.play("po_pacman", runs.champion, seeds=[seed]).score[0] == training["score"].min()
    again = pw.play("po_pacman", runs.controllers[1], seeds=runs.games.seed[4:8])
    assert again.score.mean() == runs.champions.fresh[1]


def test_a_play_off_has_seeds_of_its_own_and_a_generation_shares_its_seeds(batches):
    options = {"generations": 1, "games": 2, "finalists": 3, "playoff_games": 5, "fresh_games": 6}
    run = pw.evolve(TABLE, "po_pacman", optimiser={"population": 4}, **options)
    assert [batch.shape for batch in batches] == [(4, 1, 2), (4, 1, 2), (3, 1, 5), (2, 1, 6)]
    assert len({seed for batch in batches for seed in batch["seed"].ravel()}) == 2 + 2 + 5 + 6
    assert run.champions.training[0] == batches[2]["score"].mean(axis=2).min()


def test_a_steady_state_run_in_a_space_of_its_own():
    algorithm = ga.Algorithm(goal="max", population=6, offspring=2, replacement="worst")
    options = THESIS | {"champion": "last", "generations": 5, "space": ga.Reals(4, 200, 300)}
    run = pw.evolve(pw.StateMachine(0, 0, 0, 0), "po", optimiser=algorithm, **options)
    assert run.history.evaluations.tolist() == [6, 8, 10, 12, 14, 16]
    assert run.champion.thresholds == run.best(-1).thresholds
    assert all(min(each.thresholds.values()) >= 200 for each in run.first_population())


def test_a_case_bases_weights_evolve():
    cases = cbr.observe("teacher", "legacy", range(10), rules="original")
    given = cbr.CasePlayer(cases, dict.fromkeys(cbr.ATTRIBUTES, 1), k=5, graded=True)
    options = {"generations": 5, "start": "random", "champion": "mean", "fresh_games": 300}
    run = pw.evolve(given, "legacy", rules="original", **options)
    fresh = pw.play(run.champion, "legacy", seeds=run.games.seed, rules="original").score.mean()
    reactive = run.compare(cbr.CasePlayer(cases, ties="earliest")).score[0]
    assert fresh == run.champions.fresh[0] > 1.5 * reactive
    assert len(set(run.champion.weights.values())) == len(cbr.ATTRIBUTES)


def test_a_trial_plays_what_play_does():
    teams = [pw.RuleTable.random(1), pw.RuleTable.random(2), "po"]
    seeds = np.arange(12).reshape(3, 4)
    against = pw.opponents([{"pacman": "starter", "pacman_sight": "full"}, "po_pacman"])
    games = pw.trial(teams, against, seeds)
    assert games.controller.unique().tolist() == ["random_table", "random_table (2)", "po"]
    for team, name, row in zip(teams, games.controller.unique(), seeds, strict=True):
        ours = games[(games.controller == name) & (games.opponent == "starter, full sight")]
        played = pw.play("starter", team, seeds=row, rules={"pacman_sight": "full"})
        assert ours.score.tolist() == played.score.tolist()
