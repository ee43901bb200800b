import numpy as np
import pandas as pd
import pytest
from scipy import stats

from pacworkbench.statistics import (
    beside,
    factorial_anova,
    friedman_p,
    mean_intervals,
    paired_p,
    verdicts,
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


def test_a_verdict_needs_the_whole_interval():
    table = pd.DataFrame({"x_low": [52, 45, 71, 10, np.nan], "x_high": [69, 60, 90, 49, np.nan]})
    found = verdicts(table, "x", 50, 70).tolist()
    assert found == ["holds", "undecided", "contradicted", "contradicted", "undecided"]


def test_a_papers_figures_go_before_ours_where_the_settings_match():
    ours = pd.DataFrame({"size": [4, 8], "best": [1.0, 2.0]})
    table = beside(ours, pd.DataFrame({"size": [8, 9], "best_paper": [5, 6]}))
    assert list(table) == ["size", "best_paper", "best"]
    assert table.best_paper.fillna(0).tolist() == [0, 5]
