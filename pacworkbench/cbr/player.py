"""A Pac-Man or a ghost team that plays from a case base."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pydantic import Field

from ..engine.maze import MAZE_NAMES
from ..engine.moves import CHARACTERS, PACMAN, UNKNOWN, Move
from ..engine.rules import Rules
from ..engine.simulator import Workspace
from ..errors import Count, InputError, Number, Settings, unknown
from ..ga.spaces import Reals
from ..players.controller import Controller, NeedsCodeError
from ..players.probes import key_of_probe
from . import retrieval
from .attributes import ABSENT, GHOST_ATTRIBUTES, PAPER_ATTRIBUTES, SPANS_OF
from .conditions import Attributes, Describer, checked_attributes
from .files import checked, load, own_attributes, save, side_of
from .retrieval import CAP, MAX_K, SLOPE, Ties
from .reuse import BEHAVIOURS, NO_CASE

_WEIGHT_RANGE = 256.0  # the greatest weight of a genome, as a multiple of the least
_USUAL = {"pacman": PAPER_ATTRIBUTES, "ghosts": GHOST_ATTRIBUTES}  # that count by default
_OWN_WORDS = {str(UNKNOWN): "–"}
_Amount = Annotated[Number, Field(ge=0)]


class _Options(Settings):
    weights: dict[str, _Amount] = {}
    k: Annotated[Count, Field(le=MAX_K)] = 1
    graded: bool = False
    ties: Ties = "time"
    spans: dict[str, _Amount] = {}


class CasePlayer(Controller):
    """On each cell she retrieves a case that starts there, and plays its moves out blind.

    Given ghosts' cases, it is a team whose members do so at each choice. By default this is the
    paper's retrieval: the one case with most of its attributes equal. A place with no cases gets a
    random onward move.

    weights: attributes and their importance. The others are ignored.
    attributes: the functions of any attributes of your own that the cases were acquired with.
    k: how many of the nearest cases vote.
    graded: whether near distances, and near values of your own attributes, match in part.
    spans: for your own attributes, the difference at which they stop matching. 0 is exact.
    ties: among equally similar cases, the nearest in "time", the "earliest" or a "random" one.
    """

    OPTIONS = _Options

    def __init__(
        self,
        cases: pd.DataFrame,
        weights: Mapping[str, float] | None = None,
        *,
        attributes: Attributes | None = None,
        k: int = 1,
        graded: bool = False,
        spans: Mapping[str, float] | None = None,
        ties: Ties = "time",
        name: str | None = None,
    ) -> None:
        self.cases = checked(cases, "cases")
        side, own = side_of(self.cases), own_attributes(self.cases)
        if weights is None:
            weights = dict.fromkeys([*_USUAL[side], *own], 1.0)
        self.probes = checked_attributes(attributes, side)
        for attribute in self.probes.keys() - set(own):
            raise InputError(
                f"attributes: the cases have no {attribute}; give it to cbr.acquire too"
            )
        options = {"weights": weights, "k": k, "graded": graded, "spans": spans or {}, "ties": ties}
        name = name or BEHAVIOURS[side, False].choose.__name__
        super().__init__(name, BEHAVIOURS[side, bool(self.probes)], **options)
        self._ranges = {attribute: _range_of(self.cases[attribute]) for attribute in self.probes}
        self.genes = self._checked_measure()
        self.data = retrieval.pack(self.cases, list(self.probes))

    def __key__(self) -> Any:
        return super().__key__(), list(map(key_of_probe, self.probes.values()))

    @property
    def _attributes(self) -> list[str]:
        """All that it can count, in the order of its genes."""
        return [*SPANS_OF[self.side], *self.probes]

    def _checked_measure(self) -> np.ndarray:
        own = own_attributes(self.cases)
        lacking = [name for name in own if self.weights.get(name) and name not in self.probes]
        if lacking:
            raise NeedsCodeError(
                f"attributes: the cases need your functions for {', '.join(lacking)}; give them "
                f"as attributes={{{lacking[0]!r}: ...}}"
            )
        for attribute in self.weights:
            if attribute not in [*self._attributes, *own]:
                raise unknown("attribute", attribute, self._attributes)
        for attribute in self.options.spans.keys() - set(own):
            raise InputError(f"spans: {attribute!r} is not an attribute of your own")
        if self.weights and not any(self.weights.values()):
            raise InputError("weights: at least one should be above 0")
        return self._measure(self._weight_vector)

    def _measure(self, weights: np.ndarray) -> np.ndarray:
        options = self.options
        usual = SPANS_OF[self.side] | self._ranges
        spans = [options.spans.get(name, usual[name] * options.graded) for name in self._attributes]
        return retrieval.measure(weights, np.array(spans, float), options.k, options.ties)

    @property
    def weights(self) -> dict[str, float]:
        return self.options.weights

    @property
    def _weight_vector(self) -> np.ndarray:
        return np.array([self.weights.get(attribute, 0) for attribute in self._attributes], float)

    @property
    def space(self) -> Reals:
        """A gene for each attribute, of which only those among `weights` count.

        The scale is logarithmic, so that one attribute can outweigh all the others together.
        """
        if not self.weights:
            raise InputError(f"{self.name!r} counts no attribute, so it has no weights to evolve")
        return Reals(len(self._attributes))

    @property
    def genome(self) -> np.ndarray:
        weights = self._weight_vector
        return 1 + np.log((weights / weights.max()).clip(1 / _WEIGHT_RANGE)) / np.log(_WEIGHT_RANGE)

    def genes_from(self, genomes: np.ndarray) -> np.ndarray:
        weights = _WEIGHT_RANGE ** (genomes - 1) * (self._weight_vector > 0)
        return np.array(list(map(self._measure, weights)))

    def with_genome(self, genome: ArrayLike, name: str | None = None) -> Self:
        weights = _WEIGHT_RANGE ** (np.asarray(genome, float) - 1)
        counted = zip(self._attributes, weights.tolist(), strict=True)
        return self.with_options(name, weights={a: w for a, w in counted if self.weights.get(a)})

    @property
    def gene_values(self) -> dict[str, float]:
        return self.weights

    def with_genes(self, name: str | None = None, /, **values: Any) -> Self:
        """A copy with some attributes' weights set."""
        return self.with_options(name, weights=self.weights | values)

    def with_cases(self, cases: pd.DataFrame, name: str | None = None) -> Self:
        """The same retrieval from other cases."""
        options = dict(self.options)
        return type(self)(cases, attributes=self.probes, name=name or self.name, **options)

    def remade(self, name: str, options: dict[str, Any]) -> Self:
        other = self.replaced(name=name, options=_Options(**options))
        return other.replaced(genes=other._checked_measure())

    def content(self, path: Path) -> dict[str, Any]:
        """Its cases go beside the file, as Parquet. `needs` names the user's functions."""
        save(self.cases, path.with_suffix(".parquet"))
        return {"options": dict(self.options), "needs": list(self.probes)}

    @classmethod
    def from_content(cls, content: dict[str, Any], path: Path) -> Controller:
        options: Any = {"ties": "earliest"} | content["options"]  # the rule of files that name none
        cases = load(path.with_suffix(".parquet"))
        return cls(cases, attributes=content.get("attributes"), **options)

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
        is_ours = (np.arange(len(CHARACTERS)) == PACMAN) == (self.side == "pacman")
        choosing, who = ((reasons[1:] >= 0) & (reasons[1:] != NO_CASE) & is_ours).nonzero()
        describer = Describer(self.side, self.probes)
        seen = np.hstack(describer(states, Workspace(rules), choosing, who), dtype=float)
        stored = self.cases[self._attributes].iloc[reasons[choosing + 1, who]].to_numpy(float)
        slopes, caps = self.genes[SLOPE::2], self.genes[CAP::2]
        (used,) = caps.nonzero()
        with np.errstate(over="ignore"):  # an exact match has a huge slope
            match = 1 - np.fmin(abs(seen - stored) * slopes, caps)[:, used] / caps[used]
        names = [self._attributes[number] for number in used]
        return {
            "attributes": names,
            "words": [_OWN_WORDS if name in self.probes else _words(name) for name in names],
            "ticks": (choosing + 2).tolist(),
            "who": [CHARACTERS[each].title() for each in who] if self.side == "ghosts" else [],
            "now": _shown(seen[:, used]),
            "case": _shown(stored[:, used]),
            "match": np.round(100 * match).astype(int).tolist(),
            "similarity": np.round(100 * match @ caps[used] / caps.sum()).astype(int).tolist(),
        }


def _range_of(values: pd.Series) -> float:
    known = values[values != UNKNOWN].to_numpy(float)
    return float(np.ptp(known)) if len(known) else 0


def _shown(values: np.ndarray) -> list[Any]:
    values = np.nan_to_num(values, nan=UNKNOWN, posinf=UNKNOWN, neginf=UNKNOWN).round(3)
    return (values if (values % 1).any() else values.astype(int)).tolist()


def _words(attribute: str) -> dict[str, str]:
    """How an attribute's values read, where not as numbers."""
    words = [] if attribute.endswith("distance") else ["no", "yes"]
    if attribute.endswith(("heading", "direction")):
        words = [move.name.lower() for move in Move]
    if attribute == "ghost":
        words = [name.title() for name in CHARACTERS]
    return {str(value): word for value, word in [*enumerate(words), (ABSENT, "–")]}
