import numpy as np
import pandas as pd
import pytest
from scipy import stats

from pacworkbench.statistics import (
    AMOUNT,
    beside,
    factorial_anova,
    friedman_p,
    judged,
    mean_intervals,
    paired_p,
)


def test_intervals_match_scipy():
    frame = pd.DataFrame({"group": list("bbbba"), "x": [1.0, 4, 2, 8, 5]})
    table = mean_intervals(frame, ["group"], ["x"])
    expected = stats.ttest_1samp(frame.x[:4], 0).confidence_interval()
    assert table.iloc[0].tolist() == ["b", 3.75, *map(pytest.approx, expected)]
    assert table.x[1] == 5 and np.isnan(table.x_low[1])


def friedman(values):
    frame = pd.DataFrame(values).rename_axis(index="repeat", columns="g")
    return friedman_p(frame.stack().reset_index(name="x"), ["g"], "x")


def test_friedman_matches_scipy_with_ties():
    values = np.random.default_rng(1).integers(4, size=(30, 3)) + np.array([0, 0, 1])
    assert friedman(values) == pytest.approx(stats.friedmanchisquare(*values.T).pvalue)


def test_small_samples_get_exact_tests():
    assert friedman([[1, 2]] * 4) == pytest.approx(2 / 2**4)
    assert friedman([[1, 2]] * 4 + [[3, 3]]) == pytest.approx(2 / 2**4)
    assert friedman([[1, 2, 3]] * 3) == pytest.approx(6 / 6**3)
    assert friedman([[1, 2, 3, 4]] * 12) < 0.001
    assert paired_p(np.array([10.0, 10.0])) == 0.5


def test_anova_of_two_levels_is_the_paired_t_test():
    values = np.random.default_rng(1).normal(size=(2, 2, 8))
    index = pd.MultiIndex.from_product(
        [["x", "y"], ["u", "v"], range(8)], names=["a", "b", "repeat"]
    )
    frame = (
        pd.Series(values.ravel(), index, name="score").reset_index().sample(frac=1, random_state=1)
    )
    contrasts = [values.mean(1), values.mean(0), values[:, 0] - values[:, 1]]
    table = factorial_anova(frame, ["a", "b"], "score")
    assert table.effect.tolist() == ["a", "b", "a × b"]
    assert table.p.tolist() == pytest.approx([stats.ttest_rel(*pair).pvalue for pair in contrasts])


def test_an_interval_stays_within_what_is_possible():
    frame = pd.DataFrame({"group": "a", "cases": [100, 4_000]})
    assert mean_intervals(frame, ["group"], ["cases"]).cases_low[0] < 0
    assert mean_intervals(frame, ["group"], ["cases"], AMOUNT).cases_low[0] == 0


NOISE = np.array([-1, 1, -1, 1, 0])  # an interval of ±1.24


@pytest.mark.parametrize(
    ("mean", "verdict"),
    [
        (60, "holds"),
        (51, "undecided"),
        (49, "undecided"),
        (48, "contradicted"),
        (72, "contradicted"),
    ],
)
def test_a_verdict_needs_the_whole_interval(mean, verdict):
    found = judged(mean + NOISE, 50, 70)
    assert (found["verdict"], found["ours"], found["holds_if"]) == (
        verdict,
        mean,
        "between 50 and 70",
    )


def test_a_few_repeats_or_no_difference_decide_nothing():
    assert judged([-100, -100.1, -100, -100.1], above=0)["verdict"] == "undecided"
    assert judged([-100, -100.1, -100, -100.1, np.nan], above=0)["verdict"] == "undecided"
    assert judged(np.zeros(10), above=0)["verdict"] == "undecided"


@pytest.mark.parametrize(
    ("lead", "verdict"),
    [(5, "holds"), (1.3, "undecided"), (-1.3, "undecided"), (-5, "contradicted")],
)
def test_a_claim_on_several_rivals_goes_by_the_strongest_and_allows_for_their_number(lead, verdict):
    found = judged(pd.DataFrame({"a": 9 + NOISE, "b": lead + NOISE}), above=0)
    assert (found["verdict"], found["case"]) == (verdict, "b")


@pytest.mark.parametrize("hits", [0, 3, 10])
def test_a_share_gets_an_exact_interval(hits):
    found = judged(np.arange(10) < hits, above=10)
    expected = 100 * np.array(stats.binomtest(hits, 10).proportion_ci())
    assert [found["ours_low"], found["ours_high"]] == pytest.approx(expected)


def test_a_papers_figures_go_before_ours_where_the_settings_match():
    ours = pd.DataFrame({"size": [4, 8], "best": [1.0, 2.0]})
    table = beside(ours, pd.DataFrame({"size": [8, 9], "best_paper": [5, 6]}))
    assert list(table) == ["size", "best_paper", "best"]
    assert table.best_paper.fillna(0).tolist() == [0, 5]
