"""Tournaments and paired comparisons."""

import re

import pytest
from scipy import stats

import pacworkbench as pw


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
