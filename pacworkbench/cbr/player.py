"""Reuse: a Pac-Man who plays from a case base."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pydantic import Field

from ..compiler.jit import compiled
from ..engine.maze import MAZE_NAMES
from ..engine.moves import UNKNOWN, Move, opposite
from ..engine.rules import Rules
from ..engine.tables import is_cell, next_cell
from ..engine.view import View
from ..errors import Count, InputError, Number, Settings, unknown
from ..ga.spaces import Reals
from ..players.controller import Behaviour, Controller
from . import retrieval
from .attributes import ABSENT, ATTRIBUTES, PAPER_ATTRIBUTES, describe
from .episodes import scan
from .files import checked, load, save
from .retrieval import (
    BEST_CASES,
    BY_CHANCE,
    CAPS,
    MAX_K,
    QUERY,
    SLOPES,
    TIE_RULE,
    Ties,
    cases_at,
    moves_start,
    nearest,
    row_of,
)

# Her memory: the moves still to play, and the level they are for; then her episode's number, its
# cell, and the tick in which it began.
NEXT, END, LEVEL, TIME, CELL, BEGAN = range(6)
NO_CASE = 2**31 - 1  # any other reason is a case's row
_WEIGHT_RANGE = 256.0  # the greatest weight of a genome, as a multiple of the least

Neighbours = Annotated[Count, Field(le=MAX_K)]


@compiled
def case_player(view: View) -> int:
    memory, data = view.memory, view.data
    if view.was_eaten(view.me) or memory[LEVEL] != view.level:
        memory[NEXT], memory[END], memory[LEVEL] = UNKNOWN, UNKNOWN, view.level
        memory[CELL] = UNKNOWN
        if memory[BEGAN] == view.clock - 1:  # she never left that cell, so it was no episode
            memory[TIME] -= 1
        # A life starts between two cells, and a teacher may always have gone the other way.
        back = opposite(view.last_move)
        if not _has_cases(view, view.last_move) and _has_cases(view, back):
            return back
    if not is_cell(view.maze, view.node):
        return view.last_move
    if memory[CELL] != view.node:
        memory[CELL], memory[BEGAN] = view.node, view.clock
        memory[TIME] = 0 if memory[TIME] == UNKNOWN else memory[TIME] + 1
    if memory[NEXT] == memory[END]:
        case = _retrieve(view)
        if case == UNKNOWN:
            view.explain(NO_CASE)
            return view.random_onward()
        view.explain(row_of(data, case))
        memory[NEXT] = moves_start(data, case)
        memory[END] = moves_start(data, case + 1)
    memory[NEXT] += 1
    return data[memory[NEXT] - 1]


@compiled
def _has_cases(view: View, move: int) -> bool:
    cell = next_cell(view.maze, view.node, move)
    first, end = cases_at(view.data, view.maze.id, cell)
    return end > first


@compiled
def _retrieve(view: View) -> int:
    """The nearest case among those whose first move has most votes; UNKNOWN if there is none."""
    data, pad = view.data, view.notepad
    describe(view, pad[QUERY])
    tiebreak = view.below(2**30) if view.genes[TIE_RULE] == BY_CHANCE else view.memory[TIME]
    found = nearest(data, view.genes, view.maze.id, view.node, tiebreak, pad)
    votes = 0  # a byte for each move
    for place in range(found):
        votes += 1 << 8 * data[moves_start(data, pad[BEST_CASES, place])]
    chosen, most = UNKNOWN, 0
    for place in range(found):
        case = pad[BEST_CASES, place]
        support = votes >> 8 * data[moves_start(data, case)] & 255
        if support > most:
            chosen, most = case, support
    return chosen


class _Options(Settings):
    weights: dict[str, Annotated[Number, Field(ge=0)]] = dict.fromkeys(PAPER_ATTRIBUTES, 1.0)
    k: Neighbours = 1
    graded: bool = False
    ties: Ties = "time"


def _vector(weights: Mapping[str, float]) -> np.ndarray:
    return np.array([weights.get(attribute, 0) for attribute in ATTRIBUTES], float)


def _measure(options: _Options) -> np.ndarray:
    for attribute in options.weights:
        if attribute not in ATTRIBUTES:
            raise unknown("attribute", attribute, ATTRIBUTES)
    if options.weights and not any(options.weights.values()):
        raise InputError("weights: at least one should be above 0")
    return retrieval.measure(_vector(options.weights), options.k, options.graded, options.ties)


class CasePlayer(Controller):
    """On each cell she retrieves a case that starts there, and plays its moves out blind.

    By default this is the paper's: the one case with most of its attributes equal. `weights` maps
    attributes to their importance, the others being ignored. With `graded`, near distances match
    in part. With `k` above 1, that many cases vote. Among equally similar cases, `ties` picks the
    one nearest in "time", the "earliest" or a "random" one. A cell with no cases gets a random
    onward move.
    """

    BEHAVIOUR = Behaviour("pacman", case_player, notepad_rows=5)
    OPTIONS = _Options

    def __init__(
        self,
        cases: pd.DataFrame,
        weights: Mapping[str, float] | None = None,
        *,
        k: int = 1,
        graded: bool = False,
        ties: Ties = "time",
        name: str = "case_player",
    ) -> None:
        given = {} if weights is None else {"weights": weights}
        super().__init__(name, self.BEHAVIOUR, k=k, graded=graded, ties=ties, **given)
        self.cases = checked(cases, "cases")
        self.genes = _measure(self.options)
        self.data = retrieval.pack(self.cases)

    @property
    def weights(self) -> dict[str, float]:
        return self.options.weights

    @property
    def space(self) -> Reals:
        """A gene for each attribute, of which only those among `weights` count.

        The scale is logarithmic, so that one attribute can outweigh all the others together.
        """
        if not self.weights:
            raise InputError(f"{self.name!r} counts no attribute, so it has no weights to evolve")
        return Reals(len(ATTRIBUTES))

    @property
    def genome(self) -> np.ndarray:
        weights = _vector(self.weights)
        return 1 + np.log((weights / weights.max()).clip(1 / _WEIGHT_RANGE)) / np.log(_WEIGHT_RANGE)

    def genes_from(self, genomes: np.ndarray) -> np.ndarray:
        weights = _WEIGHT_RANGE ** (genomes - 1) * (_vector(self.weights) > 0)
        rest = (self.options.k, self.options.graded, self.options.ties)
        return np.array([retrieval.measure(each, *rest) for each in weights])

    def with_genome(self, genome: ArrayLike, name: str | None = None) -> Self:
        weights = _WEIGHT_RANGE ** (np.asarray(genome, float) - 1)
        counted = zip(ATTRIBUTES, weights.tolist(), strict=True)
        return self.with_options(name, weights={a: w for a, w in counted if self.weights.get(a)})

    @property
    def gene_values(self) -> dict[str, float]:
        return self.weights

    def with_genes(self, name: str | None = None, /, **values: Any) -> Self:
        """A copy with some attributes' weights set."""
        return self.with_options(name, weights=self.weights | values)

    def with_cases(self, cases: pd.DataFrame, name: str | None = None) -> Self:
        """The same retrieval from other cases."""
        return type(self)(cases, name=name or self.name, **dict(self.options))

    def remade(self, name: str, options: dict[str, Any]) -> Self:
        checked = _Options(**options)
        return self.replaced(name=name, options=checked, genes=_measure(checked))

    def content(self, path: Path) -> dict[str, Any]:
        """Its cases go beside the file, as Parquet."""
        save(self.cases, path.with_suffix(".parquet"))
        return {"options": dict(self.options)}

    @classmethod
    def from_content(cls, content: dict[str, Any], path: Path) -> Controller:
        options: Any = {"ties": "earliest"} | content["options"]  # the rule of files that name none
        return cls(load(path.with_suffix(".parquet")), **options)

    def check(self, rules: Rules) -> None:
        mazes = self.cases["maze"].unique()
        first = rules.maze_set[rules.maze_numbers[0]]
        if len(mazes) and first.id not in mazes:
            known = dict(enumerate(MAZE_NAMES))
            names = ", ".join(known.get(int(id), f"with id {int(id)}") for id in mazes)
            raise InputError(
                f"rules: they start on maze {first.name}, but the cases are of maze "
                f"{names}; use the rules that the demonstrations were played under"
            )

    def explain_all(self, reasons: list[int]) -> dict[int, str]:
        rows = [reason for reason in reasons if reason != NO_CASE]
        actions = zip(rows, self.cases["action"].iloc[rows].tolist(), strict=True)
        texts = {row: f"case {row:,}: {action}" for row, action in actions}
        return texts | {NO_CASE: "no case starts here, so wanders"}

    def comparisons(self, states: np.ndarray, reasons: np.ndarray, rules: Rules) -> dict[str, Any]:
        """Each retrieval's conditions beside the case's, for the attributes that count."""
        if not self.weights:
            return {}
        (choosing,) = ((reasons[1:] >= 0) & (reasons[1:] != NO_CASE)).nonzero()
        seen = scan(states[choosing], rules, separately=True)["conditions"].astype(int)
        stored = self.cases[ATTRIBUTES].iloc[reasons[choosing + 1]].to_numpy(int)
        slopes, caps = self.genes[SLOPES:CAPS], self.genes[CAPS:]
        (used,) = caps.nonzero()
        match = 1 - np.minimum(abs(seen - stored) * slopes, caps)[:, used] / caps[used]
        names = [ATTRIBUTES[number] for number in used]
        return {
            "attributes": names,
            "words": [_words(name) for name in names],
            "ticks": (choosing + 2).tolist(),
            "now": seen[:, used].tolist(),
            "case": stored[:, used].tolist(),
            "match": np.round(100 * match).astype(int).tolist(),
            "similarity": np.round(100 * match @ caps[used] / caps.sum()).astype(int).tolist(),
        }


def _words(attribute: str) -> dict[str, str]:
    """How an attribute's values read, where not as numbers."""
    words = [] if attribute.endswith("distance") else ["no", "yes"]
    if attribute.endswith(("heading", "direction")):
        words = [move.name.lower() for move in Move]
    return {str(value): word for value, word in [*enumerate(words), (ABSENT, "–")]}
