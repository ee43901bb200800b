"""Tournaments, paired comparisons and `evolve`."""

import re

import numpy as np
import pytest
from scipy import stats

import pacworkbench as pw
from pacworkbench import ga


@pytest.fixture(scope="module")
def table():
    return pw.tournament(
        ["random", "po_pacman", "random_nonrev"], ["random", "po_comm"], 200, seed=4
    )


def test_every_pairing_plays_the_same_seeds(table):
    games = pw.play("po_pacman", "po_comm", 200, seed=4)
    assert table.scores.loc["po_pacman", "po_comm"] == games.score.mean()
    assert table.scores.shape == (3, 2) and table.games.seed.nunique() == 200
    assert table.pacman_ranking.pacman.tolist() == ["po_pacman", "random_nonrev", "random"]
    assert table.ghost_ranking[["rank", "ghosts"]].to_numpy().tolist() == [
        [1, "po_comm"],
        [2, "random"],
    ]


def test_intervals_and_tests_agree_with_scipy(table):
    by_seed = table.games.pivot_table("score", "seed", "pacman")
    test = stats.ttest_rel(by_seed.random_nonrev, by_seed.po_pacman)
    comparison = table.compare("random_nonrev", "po_pacman")
    assert (comparison.low, comparison.high) == pytest.approx(test.confidence_interval())
    assert comparison.p == pytest.approx(test.pvalue) and comparison.better == "po_pacman"
    interval = stats.ttest_1samp(by_seed.po_pacman, 0).confidence_interval()
    assert table.pacman_ranking.loc[0, ["score_low", "score_high"]].tolist() == pytest.approx(
        interval
    )


def test_the_figure_and_tables(table):
    ax = table.plot()
    assert [
        label.get_text() for label in ax.get_yticklabels()
    ] == table.pacman_ranking.pacman.tolist()
    assert ax.texts[0].get_text().startswith(f"{table.scores.loc['po_pacman', 'po_comm']:,.0f}")
    assert table._repr_html_().count("<table>") == 3


def test_compare_finds_the_side_and_tells_twins_apart():
    ghosts = pw.compare("random", "po_comm", against="po_pacman", games=100)
    assert (ghosts.better, ghosts.difference > 0) == ("po_comm", True)
    twins = pw.compare("starter", "starter", against=["po", "random"], games=20)
    assert (twins.better, twins.second, twins.p) == (None, "starter (2)", 1)
    assert "no difference is shown" in repr(twins)
    with pytest.raises(pw.InputError, match="either side"):
        pw.compare("random", "starter", against="random")
    with pytest.raises(pw.InputError, match="needs full sight"):
        pw.tournament("po_pacman", ["po", "legacy"], 10**7)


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


def test_controllers_that_share_a_name_are_compared_as_themselves():
    idle, keen = lazy.with_genes(zeal=0), lazy.with_genes(zeal=1)
    table = pw.tournament("nearest_pill", [idle, keen], 100, rules="classic")
    assert (
        table.compare(keen, idle).first_score == table.scores.iloc[0, 1] < table.scores.iloc[0, 0]
    )
    with pytest.raises(pw.InputError, match="unknown player"):
        table.compare(keen, lazy)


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


def test_any_name_gets_a_column_of_its_own():
    names = ["risk", "risk_low", "risk_high", "pacman", "ghosts", "score", "my_seed"]
    teams = [pw.RuleTable(pw.RuleTable.random(n).genes, name) for n, name in enumerate(names)]
    table = pw.tournament("po_pacman", teams, 5)
    headings, cells = (
        re.findall(f"<{tag}[^>]*>([^<]*)", table._repr_html_().split("</table>")[0])[-len(names) :]
        for tag in ("th", "td")
    )
    assert headings == names
    assert cells == [f"{score:,.0f}" for score in table.scores.iloc[0]]
    assert sorted(label.get_text() for label in table.plot().get_xticklabels()) == sorted(names)


def test_names_that_both_sides_have_need_a_side():
    table = pw.tournament(["starter", "random"], ["starter", "random"], 20, rules="classic")
    with pytest.raises(pw.InputError, match="both sides"):
        table.compare("starter", "random")
    ghosts = table.compare("starter", "random", side="ghosts")
    assert ghosts.first_score == pytest.approx(table.scores["starter"].mean())
    against = ["starter", "random"]
    assert pw.compare("starter", "random", against, 20, side="ghosts", rules="classic") == ghosts
