"""Section 4 of the paper: merging the states that follow each other predictably."""

from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import entr

from ..engine.tables import MAX_NODES
from ..errors import InputError, Seed, Settings
from .episodes import LETTERS, NO_OUTCOME
from .files import checked, side_of


def _entropy(hits: np.ndarray, trials: np.ndarray | float) -> np.ndarray:
    """Of a yes-or-no event, in bits."""
    chance = hits / np.maximum(trials, 1)
    return (entr(chance) + entr(1 - chance)) / np.log(2)


def conditional_entropy(
    both: np.ndarray, into: np.ndarray, out_of: np.ndarray, total: float
) -> np.ndarray:
    """H(x | y): the doubt over whether a step enters x, once it is known whether it left y.

    Of `total` steps, `into` enter x, `out_of` leave y, and `both` do both.
    """
    elsewhere = total - out_of
    return (out_of * _entropy(both, out_of) + elsewhere * _entropy(into - both, elsewhere)) / total


def residual_uncertainty(
    both: np.ndarray, into: np.ndarray, out_of: np.ndarray, total: float
) -> np.ndarray:
    """H(x | y) / H(x): 0 if x follows y always and only, 1 if y says nothing about x."""
    before = _entropy(into, total)
    after = conditional_entropy(both, into, out_of, total)
    return np.divide(after, before, out=np.ones(len(before)), where=before > 0)


Order = Literal["entropy", "random", "corridors"]


class _Options(Settings):
    order: Order
    seed: Seed


class Segmentation:
    """The whole order in which a trace's states merge, to cut at any number or threshold.

    The paper's `order` is by "entropy". The controls merge "random" neighbours, or do so within
    "corridors" before they touch a junction; `seed` decides their draws.
    """

    def __init__(self, episodes: pd.DataFrame, order: Order = "entropy", seed: int = 0) -> None:
        self._options = _Options(order=order, seed=seed)
        self.episodes = episodes = checked(
            episodes, "episodes", "game", "time", "outcome", "points", "died"
        )
        steps = episodes[["game", "time"]].diff().to_numpy()[1:]
        backwards = (steps[:, 0] == 0) & (steps[:, 1] < 0) & (episodes["time"][1:] > 0)
        if side_of(episodes) == "ghosts":  # one ghost's episodes follow another's
            backwards &= episodes["ghost"].diff()[1:] == 0
        if episodes.empty or backwards.any() or (episodes["action"].str.len() > 1).any():
            raise InputError(
                "episodes should be as cbr.acquire gives them: in order, and not merged"
            )
        keys = episodes["maze"].to_numpy(int) * MAX_NODES + episodes["cell"].to_numpy(int)
        self._keys, self._cells = np.unique(keys, return_inverse=True)
        # Whether each row leads on to the next; not so where rows have been left out.
        self._leads_on = np.zeros(len(episodes), bool)
        self._leads_on[:-1] = (steps == (0, 1)).all(axis=1) & (
            episodes["outcome"][:-1] != NO_OUTCOME
        )
        self.merges = pd.DataFrame(self._merge(), columns=["kept", "absorbed", "uncertainty"])

    def _merge(self) -> list[tuple[int, int, float]]:
        """Each state is named by its first cell. Steps within a state no longer count."""
        size, (leading,) = len(self._keys), self._leads_on.nonzero()
        pairs, counts = np.unique(
            self._cells[leading] * size + self._cells[leading + 1], return_counts=True
        )
        ends, merges = np.array(divmod(pairs, size)), []
        rng = np.random.default_rng(self._options.seed)
        at_junction = self._junctions() & (self._options.order == "corridors")
        while len(counts):
            source, target = ends
            out_of, into = (np.bincount(end, counts, size) for end in ends)
            pairs, pair = np.unique(ends.min(axis=0) * size + ends.max(axis=0), return_inverse=True)
            first, second = divmod(pairs, size)
            onward, back = (
                np.bincount(pair, counts * way) for way in (source < target, source > target)
            )
            uncertainty = (
                residual_uncertainty(onward, into[second], out_of[first], counts.sum())
                + residual_uncertainty(back, into[first], out_of[second], counts.sum())
            ) / 2
            if self._options.order == "entropy":
                best = uncertainty.round(12).argmin()
            else:
                best = (
                    rng.random(len(pairs)) + (at_junction[first] | at_junction[second])
                ).argmin()
            merges.append((first[best], second[best], uncertainty[best]))
            ends[ends == second[best]] = first[best]
            between = ends[0] != ends[1]
            ends, counts = ends[:, between], counts[between]
        return merges

    def _junctions(self) -> np.ndarray:
        """For each cell, whether it has more than two ways out."""
        if side_of(self.episodes) == "ghosts":
            return np.ones(self.cell_count, bool)
        exits = self.episodes[["open_up", "open_right", "open_down", "open_left"]].sum(axis=1)
        return exits.groupby(self._cells).first().to_numpy() > 2

    @property
    def cell_count(self) -> int:
        """The number of states before any merge: the cells visited."""
        return len(self._keys)

    def _labels(self, states: int | None, threshold: float | None) -> np.ndarray:
        if (states is None) == (threshold is None):
            raise InputError("give either states or threshold")
        if states is None:
            done = int((self.merges["uncertainty"].cummax() <= threshold).sum())
        elif not isinstance(states, int | np.integer) or states < 1:
            raise InputError(f"states should be a whole number from 1, not {states!r}")
        else:
            done = max(self.cell_count - states, 0)
        labels = np.arange(self.cell_count)
        for kept, absorbed in self.merges[["kept", "absorbed"]].to_numpy()[:done]:
            labels[labels == absorbed] = kept
        return labels

    def states(self, states: int | None = None, *, threshold: float | None = None) -> pd.DataFrame:
        """A row for each cell visited, with its state.

        Merging stops at that many states, before the first merge whose uncertainty is over
        `threshold`, or when no two states follow each other.
        """
        mazes, cells = divmod(self._keys, MAX_NODES)
        return pd.DataFrame(
            {"maze": mazes, "cell": cells, "state": cells[self._labels(states, threshold)]}
        )

    def cases(self, states: int | None = None, *, threshold: float | None = None) -> pd.DataFrame:
        """A case for each stay in a state: its first conditions, its moves, its last outcome."""
        episodes = self.episodes
        labels = self._labels(states, threshold)[self._cells]
        stays = self._leads_on[:-1] & (labels[:-1] == labels[1:])
        (starts,) = np.append(True, ~stays).nonzero()
        ends = np.append(starts[1:], len(episodes))
        codes = pd.Categorical(episodes["action"], list(LETTERS)).codes
        letters = np.frombuffer(LETTERS.encode(), "u1")[codes].tobytes().decode()
        return (
            episodes.iloc[starts]
            .reset_index(drop=True)
            .assign(
                state=(self._keys[labels[starts]] % MAX_NODES).astype("i2"),
                action=[letters[a:b] for a, b in zip(starts.tolist(), ends.tolist(), strict=True)],
                outcome=episodes["outcome"].to_numpy()[ends - 1],
                points=np.add.reduceat(episodes["points"].to_numpy(), starts),
                died=episodes["died"].to_numpy()[ends - 1],
            )
        )
