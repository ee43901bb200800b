"""Users' controllers: the `pacman` and `ghosts` decorators."""

import dataclasses
import inspect
import keyword
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Self, overload

import numpy as np
from pydantic import AfterValidator, Field

from ..compiler.references import undecorated
from ..engine.simulator import NOTEPAD_ROWS
from ..engine.state import MEMORY
from ..errors import InputError, Number, Settings
from ..ga.spaces import Reals, Space
from ..storage.keys import NoKey
from .controller import Behaviour, Choice, Controller, Side
from .user_code import CompiledCopy

MAX_GENES = 100_000
_FUTURES = 1_024  # a few more than the documented 1,000


def _identifier(name: str) -> str:
    if not name.isidentifier() or keyword.iskeyword(name) or name.startswith("_"):
        raise ValueError(f"{name!r} cannot follow a dot, as in view.genes.fear")
    return name


def _range(gene: tuple[Any, ...]) -> tuple[Any, ...]:
    if len(gene) not in (2, 3) or not gene[0] < gene[1]:
        raise ValueError("should be (low, high) or (low, high, count), with low below high")
    if not 1 <= gene[-1] == int(gene[-1]) <= MAX_GENES and len(gene) == 3:
        raise ValueError(f"the count should be a whole number from 1 to {MAX_GENES:,}")
    return gene


_Name = Annotated[str, AfterValidator(_identifier)]


class _Options(Settings):
    genes: dict[_Name, Annotated[tuple[Number, ...], AfterValidator(_range)]] = {}
    memory: Annotated[dict[_Name, Any], Field(max_length=MEMORY)] = {}
    reasons: tuple[str, ...] = ()
    compiled: bool = True
    every_tick: bool = True
    name: str | None = None


class UserController(Controller, kind="OwnController"):
    """A user's function of a view. Its genes start at the middle of their ranges."""

    OPTIONS = _Options

    def __init__(self, side: Side, function: Choice, **settings: Any) -> None:
        options = _Options(**settings)
        function = function.behaviour.choose if isinstance(function, Controller) else function
        function = undecorated(function)
        name = options.name or getattr(function, "__name__", type(function).__name__)
        try:
            inspect.signature(function).bind("view")
        except (TypeError, ValueError):
            raise InputError(f"{name} should be a function of one argument, the view") from None
        if options.compiled and not inspect.isfunction(function):
            raise InputError(f"{name}: only a plain function can be compiled; set compiled=False")
        for slot, value in options.memory.items():
            if not isinstance(value, int | float | np.integer | np.floating):
                raise InputError(f"memory.{slot}: should be a number; view.notepad holds arrays")
        genes = [(n, "f8", tuple(map(int, gene[2:]))) for n, gene in options.genes.items()]
        memory = [
            (n, "f8" if np.dtype(type(v)).kind == "f" else "i8") for n, v in options.memory.items()
        ]
        behaviour = Behaviour(
            side,
            function,
            every_tick=options.every_tick,
            reasons=options.reasons,
            futures=_FUTURES,
            notepad_rows=NOTEPAD_ROWS,
            by_user=True,
            compiled=options.compiled,
            genes_type=np.dtype(genes) if genes else None,
            memory_type=np.dtype(memory) if memory else None,
            first_memory=tuple(options.memory.values()),
        )
        super().__init__(name, behaviour, **dict(options))
        self.genes = self._bounds().mean(axis=0)

    def _bounds(self) -> np.ndarray:
        """The lows, then the highs."""
        ranges = self.options.genes.values()
        counts = [int(gene[2]) if len(gene) == 3 else 1 for gene in ranges]
        pairs = np.array([gene[:2] for gene in ranges]).reshape(-1, 2)
        return pairs.repeat(counts, axis=0).T

    @property
    def space(self) -> Space:
        return Reals(len(self.genes), *self._bounds()) if self.options.genes else super().space

    @property
    def gene_type(self) -> Any:
        return self.behaviour.genes_type

    def remade(self, name: str, options: dict[str, Any]) -> Self:
        other = type(self)(self.side, self.behaviour.choose, **options | {"name": name})
        kept = {gene: value for gene, value in self.gene_values.items() if gene in options["genes"]}
        return other.with_genes(**kept)

    def uncompiled(self, *, quiet: bool = False) -> Self:
        """The same controller as ordinary Python. A `quiet` one prints nothing."""
        return self.replaced(
            behaviour=dataclasses.replace(self.behaviour, compiled=False, quiet=quiet),
            options=self.options.model_copy(update={"compiled": False}),
        )

    def content(self, path: Path) -> dict[str, Any]:
        declared = self.options.model_dump(exclude={"name", "memory"})
        memory = {name: np.asarray(value).item() for name, value in self.options.memory.items()}
        declared |= {"memory": memory}
        return {"options": self.gene_values, "side": self.side, "declared": declared}

    @classmethod
    def from_content(cls, content: dict[str, Any], path: Path) -> Controller:
        raise ValueError("it holds your own controller: give pw.load_controller its function too")

    @classmethod
    def restored(cls, content: dict[str, Any], function: Any) -> Controller:
        """A decorated function keeps its options, and a plain one gets those that were saved."""
        if not isinstance(function, Controller):
            function = cls(content["side"], function, **content["declared"])
        if content.get("side", function.side) != function.side:
            raise ValueError(f"it plays for the {content['side']} side, and this function does not")
        return function.with_genes(**content["options"])

    def __key__(self) -> Any:
        """Compiled, it is a function of data. Uncompiled, it may read anything, so has no key."""
        if not self.behaviour.compiled:
            raise NoKey
        copy = CompiledCopy(self.behaviour.choose, lambda function: function)  # type: ignore[arg-type]
        if not copy.is_sealed:
            raise NoKey
        return copy.key, {**vars(self.behaviour), "choose": None}, self.genes

    def check_callable(self) -> None:
        if self.behaviour.memory_type is not None:
            raise InputError(f"{self.name} declares memory, so another controller cannot call it")

    def __call__(self, view: Any) -> int:
        """So that one controller can ask another, which keeps its own genes."""
        self.check_callable()
        kind = self.behaviour.genes_type
        return self.behaviour.choose(view._with_genes(self.genes, kind) if kind else view)

    def __repr__(self) -> str:
        genes = "".join(
            f", {name}={np.array2string(np.array(value), precision=3, threshold=6)}"
            for name, value in self.gene_values.items()
        )
        how = "compiled" if self.behaviour.compiled else "uncompiled"
        return f"<{self.behaviour.side} {self.name}, {how}{genes}>"


class _Decorator:
    """Make a function of a view a controller, bare or with options.

    genes: names, each with `(low, high)` or `(low, high, count)`, read as `view.genes.NAME`.
    memory: names, each with its value when a game starts, kept as `view.memory.NAME`.
    reasons: the words for the numbers given to `view.explain`.
    compiled: False runs it as ordinary Python.
    every_tick: False asks a ghost only when it needs a move, which is faster.
    name: the function's, unless given.
    """

    def __init__(self, side: Side) -> None:
        self.side = side

    @overload
    def __call__(self, function: Choice, /, **options: Any) -> UserController: ...

    @overload
    def __call__(self, /, **options: Any) -> Callable[[Choice], UserController]: ...

    def __call__(self, function: Choice | None = None, /, **options: Any) -> Any:
        if function is None:
            return lambda function: UserController(self.side, function, **options)
        return UserController(self.side, function, **options)


pacman, ghosts = _Decorator("pacman"), _Decorator("ghosts")
