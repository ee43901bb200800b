"""Users' controllers: the `pacman` and `ghosts` decorators."""

import dataclasses
import inspect
import keyword
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any, Self, overload

import numpy as np
from pydantic import AfterValidator, Field, PlainSerializer

from ..compiler.references import undecorated
from ..engine.simulator import NOTEPAD_ROWS
from ..engine.state import MEMORY
from ..errors import InputError, Number, Settings
from ..ga.spaces import Choices, Mixed, Reals, Space
from ..storage.keys import NoKey
from .controller import Behaviour, Choice, Controller, NeedsCodeError, Side
from .user_code import CompiledCopy

MAX_GENES = 100_000
_FUTURES = 1_024  # a few more than the documented 1,000


def _identifier(name: str) -> str:
    if not name.isidentifier() or keyword.iskeyword(name) or name.startswith("_"):
        raise ValueError(f"{name!r} cannot follow a dot, as in view.genes.fear")
    return name


def _checked_gene(gene: Any) -> Any:
    """Choices, also as a file holds them; or a range."""
    if isinstance(gene, Mapping) and gene.keys() == {"length", "alleles", "allowed"}:
        gene = Choices(**gene)
    if isinstance(gene, Choices):
        count = gene.length
    else:
        if isinstance(gene, Reals):
            raise ValueError("write real genes as (low, high, count)")
        gene = _Range(gene=tuple(gene)).gene if isinstance(gene, tuple | list | np.ndarray) else ()
        if len(gene) not in (2, 3) or gene[0] > gene[1]:
            raise ValueError(
                "should be (low, high) or (low, high, count), with low below high or equal to it; "
                "or ga.Choices(count, alleles)"
            )
        count = gene[2] if len(gene) == 3 else 1
    if not 1 <= count == int(count) <= MAX_GENES:
        raise ValueError(f"the count should be a whole number from 1 to {MAX_GENES:,}")
    return gene


def _stored_gene(gene: Any) -> Any:
    if not isinstance(gene, Choices):
        return gene
    allowed = bool(gene.allowed.all()) or gene.allowed.tolist()
    return {"length": gene.length, "alleles": gene.alleles, "allowed": allowed}


def _space_of(gene: Any) -> Choices | Reals:
    if isinstance(gene, Choices):
        return gene
    low, high, *count = gene
    return Reals(int(count[0]) if count else 1, low, high)


def _field_of(name: str, gene: Any) -> tuple[str, str, tuple[int, ...]]:
    """How `view.genes` holds it."""
    if isinstance(gene, Choices):
        return name, "i8", (gene.length,)
    return name, "f8", tuple(map(int, gene[2:]))


class _Range(Settings):
    gene: tuple[Number, ...]


_Gene = Annotated[Any, AfterValidator(_checked_gene), PlainSerializer(_stored_gene)]
_Name = Annotated[str, AfterValidator(_identifier)]


class _Options(Settings):
    genes: dict[_Name, _Gene] = {}
    memory: Annotated[dict[_Name, Any], Field(max_length=MEMORY)] = {}
    reasons: tuple[str, ...] = ()
    compiled: bool = True
    every_tick: bool = True
    name: str | None = None


class UserController(Controller, kind="OwnController"):
    """A user's function of a view. Its real genes start at the middle of their ranges.

    `genes` holds the bytes that its function reads, in which a choice is an integer. `genome` has
    the same as numbers.
    """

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
        genes = [_field_of(name, gene) for name, gene in options.genes.items()]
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
        parts = [_space_of(gene) for gene in options.genes.values()]
        if parts:
            mixed = Mixed(*parts)
            self._is_choice, self._space = mixed.is_choice, _simplest(mixed)
            first_alleles = mixed.decode(np.zeros((1, mixed.width)))
            middles = np.array([mixed.low, mixed.high]).mean(axis=0)
            self.genes = self.genes_from(np.where(mixed.is_choice, first_alleles, middles))[0]

    @property
    def space(self) -> Space:
        return self._space if self.options.genes else super().space

    @property
    def genome(self) -> np.ndarray:
        if not self.options.genes:
            return self.genes
        return np.where(self._is_choice, self.genes.view("i8"), self.genes)

    def genes_from(self, genomes: np.ndarray) -> np.ndarray:
        rows = np.array(genomes, float, order="C")
        rows.view("i8")[:, self._is_choice] = rows[:, self._is_choice].astype("i8")
        return rows

    @property
    def gene_type(self) -> Any:
        kind: Any = self.behaviour.genes_type
        return np.dtype([(name, "f8", kind[name].shape) for name in kind.names])

    @property
    def gene_values(self) -> dict[str, Any]:
        kind = self.behaviour.genes_type
        if kind is None:
            return {}
        return {name: self.genes.view(kind)[name][0].tolist() for name in kind.names or ()}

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
        raise NeedsCodeError(
            "it holds your own controller: give pw.load_controller its function too"
        )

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


def _simplest(mixed: Mixed) -> Space:
    if not mixed.is_choice.any():
        return Reals(mixed.length, mixed.low, mixed.high)
    return mixed.parts[0] if len(mixed.parts) == 1 else mixed


class _Decorator:
    """Make a function of a view a controller, bare or with options.

    genes: names, each with `(low, high)`, `(low, high, count)` or `ga.Choices(count, alleles)`,
        read as `view.genes.NAME`. Equal bounds lock a gene.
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
