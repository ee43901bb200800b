"""The view that an uncompiled controller gets. Its answers come from the compiled `View`."""

import ctypes
import inspect
import operator
from collections.abc import Callable
from functools import cache
from types import FunctionType
from typing import Any

import numba
import numpy as np

from ..compiler.jit import compiled, entry_point, without_dispatch
from ..compiler.records import layout, record_at
from ..engine import moves
from ..engine.messages import MessageKind, delivery
from ..engine.moves import BLINKY, CHARACTERS, MOVES, NEUTRAL, PACMAN, Move
from ..engine.simulator import SIDES, Simulator, Workspace
from ..engine.state import REAL
from ..engine.view import View, view_of
from .controller import Behaviour
from .fresh_start import FreshStarts
from .python_values import Message, Numbers, named_genes, named_memory

_MOVE_LISTS = [
    tuple(m for m in range(MOVES) if moves.contains(some, m)) or (NEUTRAL,) for some in range(16)
]
_NUMBERS = {int: numba.int64, float: numba.float64, bool: numba.bool_}
_HANDLE = numba.types.UniTuple(numba.int64, 4)  # simulator, character, whose stream, stamp
member: Any = None  # these two are given to each compiled copy of `_ask`
SIMULATOR: Any = None


def _ask(handle: tuple[int, int, int, int], arguments: tuple[Any, ...]) -> Any:
    simulator = record_at(handle[0], SIMULATOR)
    view = view_of(simulator, simulator.match, REAL, handle[1], handle[2])
    if handle[3] != REAL:
        view = view._in_future(handle[3])
    return member(view, *arguments)


def _parameters(function: Callable[..., Any]) -> list[inspect.Parameter]:
    return list(inspect.signature(function).parameters.values())[1:]


@cache
def _compiled_member(function: Callable[..., Any], scale: int) -> Callable[..., Any]:
    scope = globals() | {"member": compiled(function), "SIMULATOR": layout(Simulator, scale)}
    arguments = numba.types.Tuple([_NUMBERS[p.annotation] for p in _parameters(function)])
    entry = entry_point(
        FunctionType(_ask.__code__, scope),
        (_HANDLE, arguments),
        "the view for uncompiled controllers",
        __name__,
        (function.__name__, scale),
        nogil=False,
    )
    return without_dispatch(entry)


def _forwarded(function: Callable[..., Any], scale: int) -> Callable[..., Any]:
    """A method that compiles or loads `function` on its first call."""
    signature = inspect.signature(function)
    parameters = _parameters(function)
    count = len(parameters)
    whole = all(p.annotation is int for p in parameters)
    defaults = tuple(p.default for p in parameters if p.default is not p.empty)

    def call(*arguments: Any) -> Any:
        nonlocal call
        call = _compiled_member(function, scale)
        return call(*arguments)

    def attribute(self: "PythonView") -> Any:
        return call(self._handle, ())

    def method(self: "PythonView", *arguments: Any, **named: Any) -> Any:
        missing = count - len(arguments)
        if named or not 0 <= missing <= len(defaults):
            bound = signature.bind(self, *arguments, **named)
            bound.apply_defaults()
            arguments = bound.args[1:]
        elif missing:
            arguments += defaults[-missing:]
        for argument in arguments if whole else ():
            operator.index(argument)  # or 2.5 would pass as node 2
        return call(self._handle, arguments)

    chosen = method if count else attribute
    chosen.__doc__, chosen.__signature__ = function.__doc__, signature  # type: ignore[attr-defined]
    chosen.__name__ = chosen.__qualname__ = function.__name__
    return chosen


def _gene_address(view: View) -> int:
    return view._simulator.bindings[view.me // PACMAN].genes.address


def _has_mail(view: View) -> bool:
    return len(view.inbox) > 0


class PythonView(View):
    """Members that give numbers are forwarded, and those built on them are inherited."""

    __slots__ = ("_behaviour", "_genes", "_handle", "_number", "_workspace")
    _gene_address: int
    _has_mail: bool

    def __init__(self, workspace: Workspace, behaviour: Behaviour, number: int, me: int) -> None:
        simulator = workspace.simulators[number:]
        stream_of = BLINKY if behaviour.shared_stream else me
        self._handle = (simulator.ctypes.data, me, stream_of, REAL)
        self._workspace, self._behaviour, self._number = workspace, behaviour, number
        self._genes: dict[int, Any] = {}
        self.me = me
        self.memory = simulator["match"]["agents"]["memory"][0, me].view(Numbers)
        if behaviour.memory_type is not None:
            self.memory = named_memory(self.memory, behaviour.memory_type)

    def _with_genes(self, genes: np.ndarray, kind: np.dtype) -> View:
        """For a controller that another one asks."""
        other: Any = self._in_future(self._handle[3])
        other._genes = {self._gene_address: named_genes(genes, kind)}
        return other

    def _in_future(self, stamp: int) -> View:
        future = object.__new__(type(self))
        future.me, future.memory, future._genes = self.me, self.memory, self._genes
        future._workspace, future._behaviour = self._workspace, self._behaviour
        future._number, future._handle = self._number, (*self._handle[:3], stamp)
        return future

    @property
    def genes(self) -> Any:
        address = self._gene_address
        if address not in self._genes:
            genes = self._span("genes", ctypes.c_double)
            kind = self._behaviour.genes_type
            self._genes.clear()
            self._genes[address] = named_genes(genes, kind) if kind else genes
        return self._genes[address]

    @property
    def data(self) -> Any:
        return self._span("data", ctypes.c_uint8)

    def _span(self, name: str, element: Any) -> np.ndarray:
        address, length = self._workspace.binding(SIDES[self.me // PACMAN])[name][
            self._number
        ].item()
        return np.frombuffer(ctypes.string_at(address, length * ctypes.sizeof(element)), element)

    @property
    def legal_moves(self) -> Any:
        return _MOVE_LISTS[self.legal_set]

    @property
    def notepad(self) -> Any:
        return self._workspace.notepads["rows"][self._number, self.me].view(Numbers)

    @property
    def inbox(self) -> Any:
        if not self._has_mail:
            return ()
        post = self._workspace.simulators["match"]["post"][self._number]
        due = delivery(self.clock)
        mail = post["inboxes"][due, self.me, : post["counts"][due, self.me]].tolist()
        return tuple(Message(sender, MessageKind(kind), *rest) for sender, kind, *rest in mail)

    @property
    def maze(self) -> Any:
        raise AttributeError("use view.position, view.neighbour, view.distance and the like")

    def __repr__(self) -> str:
        kind = "view" if self._handle[3] == REAL else "imagined game"
        place = (
            f"node {self.node} at {self.position(self.node)}, heading {Move(self.last_move).name}"
        )
        return f"<{CHARACTERS[self.me]}'s {kind}: clock {self.clock}, score {self.score}, {place}>"


@cache
def view_class(scale: int) -> type[PythonView]:
    """With every member of `View` that takes and gives plain numbers, as its annotations say."""
    members: dict[str, Any] = {"__slots__": ()}
    extras = {each.__name__: property(each) for each in (_gene_address, _has_mail)}
    for name, found in (dict(vars(View)) | extras).items():
        function = found.fget if isinstance(found, property) else found
        if name.startswith("__") or name in vars(PythonView) or not inspect.isfunction(function):
            continue
        gives = inspect.get_annotations(function)["return"]
        if gives in (*_NUMBERS, None) or getattr(gives, "__origin__", None) is tuple:
            forwarded = _forwarded(function, scale)
            members[name] = property(forwarded) if isinstance(found, property) else forwarded
    return type("View", (PythonView,), members)


def asker(workspace: Workspace, behaviour: Behaviour, starts: FreshStarts) -> Callable[[int], int]:
    """What a compiled turn calls, with the simulator's number and the character's as one.

    A game's first question has its bits inverted.
    """
    side, kind = behaviour.side, view_class(workspace.scale)
    views: dict[int, PythonView] = {}

    def ask(question: int) -> int:
        key = ~question if question < 0 else question
        if key not in views:
            views[key] = kind(workspace, behaviour, *divmod(key, len(CHARACTERS)))
        view = views[key]
        if question < 0:
            starts.begin(view._number, int(workspace.simulators["seed"][view._number]))
        move = starts.functions(view._number)[side](view)
        whole = type(move) is int or (isinstance(move, int | np.integer) and type(move) is not bool)
        if not whole or not 0 <= move < MOVES:
            raise ValueError(
                f"it returned {move!r}; a move is a pw.Move, or its number from 0 to 4"
            )
        return int(move)

    return ask
