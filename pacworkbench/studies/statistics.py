"""Intervals and tests. Every interval is 95% and sits in `NAME_low` and `NAME_high`."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import stats


def mean_intervals(frame: pd.DataFrame, by: Sequence[str], values: Sequence[str]) -> pd.DataFrame:
    """A row a group, with the mean of each value and Student's interval; none for one row."""
    groups = frame.groupby(list(by), sort=False)
    columns: dict[str, pd.Series] = {}
    for name in values:
        mean = groups[name].mean()
        margin = groups[name].sem() * stats.t.ppf(0.975, groups[name].count() - 1)
        columns |= {name: mean, f"{name}_low": mean - margin, f"{name}_high": mean + margin}
    return pd.DataFrame(columns).reset_index()


def friedman_p(frame: pd.DataFrame, by: Sequence[str], value: str) -> float:
    """The chance of groups differing this much by luck, pairing their rows by `repeat`."""
    ranks = frame.pivot(index="repeat", columns=list(by), values=value).rank(axis=1).to_numpy()
    ranks = ranks - ranks.mean()
    repeats, groups = ranks.shape
    if repeats < 2 or groups < 2:
        return np.nan
    if not ranks.any():
        return 1.0
    # Conover's form, which allows for ties and, unlike SciPy's, for two groups.
    statistic = (groups - 1) * (ranks.sum(axis=0) ** 2).sum() / (ranks**2).sum()
    return float(stats.chi2.sf(statistic, groups - 1))
