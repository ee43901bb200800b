"""The conditions of recorded moments: our attributes and a user's, as a character saw them."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numba
import numpy as np

from ..arena.failure import users_line
from ..compiler.jit import entry_point
from ..compiler.records import copy_record, numba_type
from ..engine.moves import PACMAN
from ..engine.simulator import Simulator, Workspace
from ..engine.state import NO_QUESTION, REAL, Game
from ..engine.view import view_of
from ..errors import InputError
from ..players import Side
from ..players.probes import (
    Probe,
    attach,
    checked_probe,
    compiled_probes,
    read_probes,
    with_traceback,
)
from .attributes import COUNT, SPANS_OF, describe, describe_ghost
from .files import COLUMNS

MAX_OWN = 64  # attributes
Attributes = Mapping[str, Probe]


def checked_attributes(attributes: Attributes | None, side: Side) -> dict[str, Probe]:
    attributes = {} if attributes is None else attributes
    if not isinstance(attributes, Mapping) or len(attributes) > MAX_OWN:
        raise InputError(f"attributes: expected a dict of up to {MAX_OWN} names and functions")
    for name in attributes:
        if not isinstance(name, str) or not name.isidentifier():
            raise InputError(f"attributes: {name!r} should be a name such as pill_way")
        if name in COLUMNS or name in SPANS_OF[side]:
            raise InputError(f"attributes: a case base has a column {name!r}; choose another name")
    return {name: checked_probe(f"attributes: {name}", each) for name, each in attributes.items()}


def _describe_all(states: Any, simulators: Any, moments: Any, ours: Any, own: Any) -> None:
    """Each moment is a state's number and a character."""
    simulator = simulators[0]
    for row in range(len(moments)):
        who = moments[row, 1]
        copy_record(simulator.match.game, states[moments[row, 0]])
        simulator.match.agents[who].nearest.question = NO_QUESTION
        view = view_of(simulator, simulator.match, REAL, who, who)
        if who == PACMAN:
            describe(view, ours[row])
        else:
            describe_ghost(view, ours[row])
        read_probes(view, own[row])


@cache
def _compiled_describer(scale: int) -> Any:
    records = [numba_type(kind, scale)[::1] for kind in (Game, Simulator)]
    tables = [kind[:, ::1] for kind in (numba.int64, numba.uint8, numba.float64)]
    signature = numba.void(*records, *tables)
    return entry_point(_describe_all, signature, "the cases' attributes", __name__, scale)


class Describer:
    """Works out one side's attributes. A user's are compiled once for each size of maze."""

    def __init__(self, side: Side, attributes: Attributes) -> None:
        self.side, self.attributes = side, attributes
        self.names = [*SPANS_OF[side], *attributes]
        self._addresses: dict[int, np.ndarray] = {}

    def __call__(
        self, states: np.ndarray, workspace: Workspace, numbers: np.ndarray, who: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Our attributes and the user's, as each of `who` saw the state of that number."""
        scale = workspace.scale
        if scale not in self._addresses:
            self._addresses[scale] = compiled_probes(self.attributes, scale)
        attach(workspace, self.side, self._addresses[scale])
        moments = np.column_stack([numbers, who]).astype(np.int64, order="C")
        ours = np.zeros((len(moments), COUNT), np.uint8)
        own = np.zeros((len(moments), len(self.attributes)))
        describer = _compiled_describer(scale)
        try:
            describer(np.ascontiguousarray(states), workspace.simulators, moments, ours, own)
        except Exception as error:
            raise self._blamed(error, workspace) from error
        return ours[:, : len(SPANS_OF[self.side])], own

    def _blamed(self, error: Exception, workspace: Workspace) -> InputError:
        simulator = workspace.simulators[0]
        name, function = list(self.attributes.items())[simulator["probing"] - 1]
        error = with_traceback(error, function, workspace, 0)
        return InputError(
            f"attributes: {name} failed after tick {simulator['match']['game']['clock']:,}"
            f"{users_line(error, function)}: {type(error).__name__}: {error}"
        )
