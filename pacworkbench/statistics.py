"""Intervals and tests. Every interval is 95% and sits in `NAME_low` and `NAME_high`."""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import special  # its `stats` takes half a second to import

# Ranges that a value can have.
ANY, AMOUNT, PERCENTAGE = (-np.inf, np.inf), (0, np.inf), (0, 100)
HOLDS, CONTRADICTED, UNDECIDED = "holds", "contradicted", "undecided"
FEWEST_REPEATS = 5  # that a verdict needs
_LARGE_SAMPLE = 30  # repeats
_PERMUTATIONS = 19_999


def stacked(frames: Mapping[Any, pd.DataFrame], *columns: str) -> pd.DataFrame:
    """One frame of them all, with each one's key in the first columns."""
    return pd.concat(frames, names=list(columns)).reset_index(list(columns)).reset_index(drop=True)


def margin(error: Any, count: Any, confidence: float = 0.95) -> Any:
    """Half the width of Student's interval, from a mean's standard error."""
    return error * special.stdtrit(count - 1, (1 + confidence) / 2)


def mean_intervals(
    frame: pd.DataFrame,
    by: Sequence[str],
    values: Sequence[str],
    within: tuple[float, float] = ANY,
) -> pd.DataFrame:
    """A row a group, with the mean of each value and Student's interval; none for one row.

    The intervals are cut to `within`, the range that the values can have, such as `AMOUNT`.
    """
    groups = frame.groupby(list(by), sort=False, dropna=False)
    columns: dict[str, pd.Series] = {}
    for name in values:
        mean = groups[name].mean()
        half = margin(groups[name].sem(), groups[name].count())
        low, high = (mean - half).clip(*within), (mean + half).clip(*within)
        columns |= {name: mean, f"{name}_low": low, f"{name}_high": high}
    return pd.DataFrame(columns).reset_index()


def beside(ours: pd.DataFrame, theirs: pd.DataFrame) -> pd.DataFrame:
    """Our table with a paper's `X_paper` before each `X`, in rows whose other columns match."""
    papers = [name for name in theirs if str(name).endswith("_paper")]
    table = ours.merge(theirs, "left", [name for name in theirs if name not in papers])
    order = [part for name in ours for part in (f"{name}_paper", name) if part in table]
    return table[order + [name for name in papers if name not in order]]


def judged(
    values: Any, above: float = -np.inf, below: float = np.inf, within: tuple[float, float] = ANY
) -> dict[str, Any]:
    """Our estimate of a mean, and the verdict on a claim that it lies between two bounds.

    `values` has one for each repeat. Booleans give a percentage, with an exact interval. The claim
    holds if the whole interval is between the bounds, and is contradicted if all of it is outside.

    A DataFrame makes the claim of every column, such as the lead over each rival. The intervals
    are then widened to hold together, and the result is that of the column that fares worst.
    """
    frame = pd.DataFrame(values)
    confidence = 1 - 0.05 / frame.shape[1]
    results = []
    for case, column in frame.items():
        sample = column.dropna()
        mean, low, high = _estimate(sample, confidence)
        low, high = np.clip([low, high], *within).tolist()
        verdict = UNDECIDED
        if len(sample) >= FEWEST_REPEATS and above < low and high < below:
            verdict = HOLDS
        elif len(sample) >= FEWEST_REPEATS and (high < above or low > below):
            verdict = CONTRADICTED
        result = {"ours": mean, "ours_low": low, "ours_high": high, "verdict": verdict}
        result |= {"case": str(case) if frame.shape[1] > 1 else "", "samples": len(sample)}
        results.append(result | {"holds_if": _range_in_words(above, below)})

    def fate(result: dict[str, Any]) -> tuple[int, float]:
        room = min(result["ours"] - above, below - result["ours"])
        return (CONTRADICTED, UNDECIDED, HOLDS).index(result["verdict"]), room

    return min(results, key=fate)


def _estimate(sample: pd.Series, confidence: float) -> tuple[float, float, float]:
    """A mean and its interval: Student's, or Clopper and Pearson's for booleans."""
    if sample.dtype != bool:
        half = margin(sample.sem(), len(sample), confidence)
        return float(sample.mean()), sample.mean() - half, sample.mean() + half
    hits, misses, tail = sample.sum(), (~sample).sum(), (1 - confidence) / 2
    low = special.betaincinv(hits, misses + 1, tail) if hits else 0
    high = special.betaincinv(hits + 1, misses, 1 - tail) if misses else 1
    return 100 * float(sample.mean()), 100 * low, 100 * high


def _range_in_words(above: float, below: float) -> str:
    if np.isfinite(above) and np.isfinite(below):
        return f"between {above:,g} and {below:,g}"
    return f"above {above:,g}" if np.isfinite(above) else f"below {below:,g}"


def geometric_mean(values: Any) -> float:
    return float(np.exp(np.log(np.maximum(values, 1e-9)).mean()))


def paired_p(differences: np.ndarray) -> float:
    """The chance of a mean difference this far from 0 by luck: Student's paired test."""
    if len(differences) < 2:
        return np.nan
    error = differences.std(ddof=1) / np.sqrt(len(differences))
    if not differences.any():
        return 1.0
    if error == 0:  # Student's test is undefined, so this is the chance of all having one sign
        return 2.0 ** (1 - len(differences))
    return float(2 * special.stdtr(len(differences) - 1, -abs(differences.mean()) / error))


def friedman_p(frame: pd.DataFrame, by: Sequence[str], value: str) -> float:
    """The chance of groups differing this much by luck, pairing their rows by `repeat`.

    It is Friedman's test. The usual chi-squared approximation serves only for large samples.
    """
    ranks = frame.pivot(index="repeat", columns=list(by), values=value).rank(axis=1).to_numpy()
    ranks = ranks - ranks.mean()
    repeats, groups = ranks.shape
    if repeats < 2 or groups < 2:
        return np.nan
    if not ranks.any():
        return 1.0
    if groups == 2:
        return _sign_p(ranks[:, 0])
    if repeats < _LARGE_SAMPLE:
        return _permutation_p(ranks)
    statistic = (groups - 1) * _spread(*ranks.T) / (ranks**2).sum()  # Conover's, allowing for ties
    return float(special.chdtrc(groups - 1, statistic))


def _spread(*groups: np.ndarray, axis: int = -1) -> Any:
    """How far the groups' sums of centred ranks lie from 0."""
    return sum(ranks.sum(axis) ** 2 for ranks in groups)


def _sign_p(differences: np.ndarray) -> float:
    from scipy import stats

    wins = int((differences > 0).sum())
    return float(stats.binomtest(wins, int(np.count_nonzero(differences))).pvalue)


def _permutation_p(ranks: np.ndarray) -> float:
    """It is exact if each repeat's ranks can be shuffled in few enough ways to try them all."""
    from scipy import stats

    test = stats.permutation_test(
        list(ranks.T),
        _spread,
        permutation_type="samples",
        alternative="greater",
        n_resamples=_PERMUTATIONS,
        batch=1_000,
        random_state=np.random.default_rng(0),
    )
    return float(test.pvalue)


def factorial_anova(frame: pd.DataFrame, factors: Sequence[str], value: str) -> pd.DataFrame:
    """Main effects and pairs' interactions in a full factorial whose rows pair up by `repeat`.

    Each is tested against its own variation from repeat to repeat. The share of variance is of
    all that is left once the repeats' own means are taken out.
    """
    keys = [*factors, "repeat"]
    values = frame.sort_values(keys)[value].to_numpy(float).reshape(frame[keys].nunique().tolist())
    repeat = len(factors)

    def squares(axes: tuple[int, ...]) -> tuple[float, int]:
        """The sum of squares of an effect, and its degrees of freedom."""
        effect = values.mean(tuple(set(range(values.ndim)) - set(axes)), keepdims=True)
        for axis in axes:
            effect = effect - effect.mean(axis, keepdims=True)
        return (effect**2).mean() * values.size, math.prod(values.shape[a] - 1 for a in axes)

    total = values.var() * values.size - squares((repeat,))[0]
    rows = []
    for axes in itertools.chain(*(itertools.combinations(range(repeat), n) for n in (1, 2))):
        (effect, freedom) = squares(axes)
        (error, error_freedom) = squares((*axes, repeat))
        if freedom:
            f = (effect / freedom) / (error / error_freedom) if error_freedom and error else np.nan
            name = " × ".join(factors[axis] for axis in axes)
            rows.append(
                (
                    name,
                    100 * effect / total if total > 1e-6 else np.nan,
                    f,
                    special.fdtrc(freedom, error_freedom, f),
                )
            )
    return pd.DataFrame(rows, columns=["effect", "variance_percent", "F", "p"])
