"""What a controller is, whoever wrote it."""

import copy
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from ..compiler.jit import compiled
from ..engine.rules import Rules
from ..engine.view import View
from ..errors import InputError, Settings, unknown
from ..ga.spaces import Choices, Mixed, Space
from ..storage.files import to_read, to_write, write_text

FORMAT = 1  # of a controller's file
CHAMPIONS = Path(__file__).with_name("champions")
Side = Literal["pacman", "ghosts"]
Choice = Callable[[View], int]
OTHER_SIDE: dict[Side, Side] = {"pacman": "ghosts", "ghosts": "pacman"}
SIDE_NAMES = {"pacman": "Pac-Man controller", "ghosts": "ghost team"}
_SHARING = " (shared sighting)"


@dataclass(frozen=True)
class Behaviour:
    """A function from one character's view to its move, and how it is to be asked."""

    side: Side
    choose: Choice
    needs_full_sight: bool = False
    shared_stream: bool = False  # all four ghosts draw from Blinky's stream
    every_tick: bool = False  # a ghost is asked even when it needs no move
    # Though asked, a ghost that needs no move does nothing unless it sees her, has a message, or
    # is in a level's first three ticks. Other ticks may then be skipped.
    waits_for_news: bool = False
    reasons: tuple[str, ...] = ()  # what the numbers given to `view.explain` mean
    futures: int = 0  # how many imagined games it holds at once
    notepad_rows: int = 0  # that it uses
    by_user: bool = False  # a user's code, so its every index and move is checked
    compiled: bool = True
    quiet: bool = False  # uncompiled, it prints and logs nothing, since its game is a repeat
    # With these, `view.genes` and `view.memory` are records with named fields, not arrays.
    genes_type: np.dtype | None = None
    memory_type: np.dtype | None = None
    first_memory: tuple[float, ...] = ()


class Controller:
    """A player of either side: a behaviour, with its options, genes and data.

    Its function reads the numbers that can evolve as `view.genes`, and the rest as `view.data`.
    A controller is never changed; the `with_` methods give another.
    """

    KINDS: ClassVar[dict[str, type["Controller"]]] = {}  # by their names in files
    OPTIONS: ClassVar[type[Settings]] = Settings
    BATCH: ClassVar[Any] = None  # what plays its games, if the arena's own `Batch` cannot

    kind = "BuiltIn"
    probes: dict[str, Any] = {}  # a user's functions that it calls, by name

    def __init_subclass__(cls, kind: str = "") -> None:
        cls.kind = kind or cls.__name__
        Controller.KINDS[cls.kind] = cls

    def __init__(self, name: str, behaviour: Behaviour, /, **options: Any) -> None:
        self.options: Any = self.OPTIONS(**options)
        self.name, self.behaviour = name, behaviour
        self.genes: Any = np.empty(0)
        self.data: np.ndarray = np.empty(0, "u1")

    @property
    def name(self) -> str:
        """What tables and replays call it. A team that shares its sight always says so."""
        return self._name + _SHARING if self.shares_sight else self._name

    @name.setter
    def name(self, name: str) -> None:
        self._name = name.replace(_SHARING, "") if self.shares_sight else name

    @property
    def side(self) -> Side:
        return self.behaviour.side

    @property
    def needs_full_sight(self) -> bool:
        return self.behaviour.needs_full_sight

    @property
    def shares_sight(self) -> bool:
        """Whether its ghosts know what the others saw without messages, as no fair team does."""
        return False

    def replaced(self, **attributes: Any) -> Self:
        """A copy with some attributes set, unchecked."""
        other = copy.copy(self)
        for name, value in attributes.items():
            setattr(other, name, value)
        return other

    def named(self, name: str) -> Self:
        """The same controller under another name, for tables and replays."""
        return self.replaced(name=name)

    def __key__(self) -> Any:
        return self.behaviour, self.genes.astype(float), self.data

    def __repr__(self) -> str:
        return f"{type(self).__name__}(name={self.name!r})"

    def check(self, rules: Rules) -> None:
        """Refuse rules under which this controller cannot play as it is meant to."""
        if self.behaviour.needs_full_sight and rules.ghost_sight != "full":
            raise InputError(
                f"the ghost team {self.name!r} needs full sight, but ghost_sight is "
                f'{rules.ghost_sight!r}: set rules=pw.Rules(ghost_sight="full"), or '
                'rules="classic" to give both sides full sight'
            )

    # Genes

    @property
    def space(self) -> Space:
        """The genomes that `pw.evolve` searches."""
        raise InputError(
            f"{self.name!r} has no genes to evolve; declare some, as in "
            f'@pw.{self.side}(genes={{"fear": (0, 50)}})'
        )

    @property
    def genome(self) -> np.ndarray:
        """This controller's place in its `space`."""
        return self.genes[: self.space.length]

    @property
    def gene_type(self) -> np.dtype:
        """The names of a genome's parts."""
        return np.dtype([("genome", "f8", (self.space.length,))])

    def genes_from(self, genomes: np.ndarray) -> np.ndarray:
        """What `view.genes` holds for each genome. Any further genes stay as they are."""
        rows = np.tile(self.genes, (len(genomes), 1))
        rows[:, : genomes.shape[1]] = genomes
        return rows

    def with_genome(self, genome: ArrayLike, name: str | None = None) -> Self:
        """The same controller at another place in its `space`."""
        numbers, space = np.asarray(genome), self.space
        sound = numbers.dtype.kind in "biuf" and np.isfinite(numbers).all()
        if numbers.shape != (space.length,) or not sound:
            raise InputError(f"genes: should be {space.length} numbers, not shape {numbers.shape}")
        if isinstance(space, Choices):
            numbers = space.confine(numbers, "genes")
        if isinstance(space, Mixed):
            wrong = space.is_choice & (space.confine(numbers, "genes") != numbers)
            if wrong.any():
                most = space.high[wrong.argmax()]
                gene = self._gene_at(int(wrong.argmax()))
                raise InputError(f"{gene}: should be whole numbers from 0 to {most:.0f}")
        return self.replaced(name=name or self.name, genes=self.genes_from(numbers[None])[0])

    def _gene_at(self, number: int) -> str:
        """The name of the part that a number of the genome is in."""
        fields: Any = self.gene_type.fields
        return [name for name, (_, offset) in fields.items() if offset <= 8 * number][-1]

    @property
    def gene_values(self) -> dict[str, Any]:
        """Each gene's number or list of numbers, as `with_genes` takes them."""
        if not len(self.genes):
            return {}
        parts = self.genome.astype(float).view(self.gene_type)
        return {name: parts[name][0].tolist() for name in parts.dtype.names or ()}

    def with_genes(self, name: str | None = None, /, **values: Any) -> Self:
        """A copy with some genes set, and perhaps another name."""
        if not values:
            return self.named(name or self.name)
        genome = self.genome.astype(float)
        for gene, value in values.items():
            if gene not in self.gene_values:
                raise unknown("gene", gene, self.gene_values)
            place = genome.view(self.gene_type)[gene]
            numbers = np.asarray(value)
            sound = numbers.dtype.kind in "biuf" and np.isfinite(numbers).all()
            if not sound or numbers.shape not in ((), place.shape[1:]):
                wanted = f"{place.size} numbers" if place.ndim > 1 else "a number"
                raise InputError(f"{gene}: should be {wanted}, not {value!r}")
            place[0] = numbers
        return self.with_genome(genome, name)

    # Options and files

    def with_options(self, name: str | None = None, /, **options: Any) -> Self:
        """The same genes under other options, and perhaps another name."""
        checked = self.OPTIONS(**dict(self.options) | options)
        return self.remade(name or self._name, dict(checked))

    def remade(self, name: str, options: dict[str, Any]) -> Self:
        """This controller, built again. A kind that has options says how."""
        return self.named(name)

    def save(self, path: str | PathLike[str]) -> None:
        """Write a file that `pw.load_controller` opens. It holds no code."""
        path = to_write(path)
        content = {"format": FORMAT, "kind": self.kind} | self.content(path)
        write_text(path, json.dumps(content) + "\n")

    def content(self, path: Path) -> dict[str, Any]:
        """What its file holds, besides its format and kind."""
        return {"side": self.side, "name": self.behaviour.choose.__name__}

    @classmethod
    def from_content(cls, content: dict[str, Any], path: Path) -> "Controller":
        return REGISTRY[content["side"]][content["name"]]

    @classmethod
    def load(cls, path: str | PathLike[str], name: str | None = None, **code: Any) -> Self:
        """Open a saved controller of this kind. It is named after its file.

        `code` is what a file cannot hold, such as a case player's `attributes`.
        """
        with reading(path, cls.__name__) as content:
            kind = cls.KINDS.get(content["kind"], Controller)
            if not issubclass(kind, cls):
                raise ValueError(f"it holds a {content['kind']}")
            loaded: Any = kind.from_content(content | code, to_read(path))
        return loaded.named(name or Path(path).stem)

    # Replays

    def explain(self, reason: int) -> str:
        """The words that a replay shows for a number given to `view.explain`."""
        reasons = self.behaviour.reasons
        return reasons[reason] if 0 <= reason < len(reasons) else f"reason {reason}"

    def explain_all(self, reasons: list[int]) -> dict[int, str]:
        return {reason: self.explain(reason) for reason in reasons}

    def comparisons(self, states: np.ndarray, reasons: np.ndarray, rules: Rules) -> dict[str, Any]:
        """For a player that matches the present against something stored: how well, each time.

        `reasons` has a column for each character.
        """
        return {}


class NeedsCodeError(InputError):
    """A controller is sound, but a user's function was not given with it."""


@contextmanager
def reading(path: str | PathLike[str], what: str) -> Iterator[dict[str, Any]]:
    """A controller's JSON. A fault that shows while it is used is reported with the file's name."""
    text = to_read(path).read_bytes()
    try:
        content = json.loads(text)
        if content["format"] > FORMAT:
            raise ValueError("it was written by a newer pacworkbench")
        yield content
    except NeedsCodeError as error:
        raise InputError(f"{path}: {error}") from None
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path}: not the file of a {what} ({error})") from None


class Genetic(Controller):
    """A controller that is no more than its options and its genome.

    Its options reach its function as `view.data`: a 16-bit number each, low byte first.
    """

    BEHAVIOUR: ClassVar[Behaviour]

    def __init__(
        self, genes: ArrayLike | None = None, name: str | None = None, **options: Any
    ) -> None:
        super().__init__(name or self.BEHAVIOUR.choose.__name__, self.BEHAVIOUR, **options)
        space = self.space
        self.data = np.array([value for _, value in self.options], "<u2").view("u1")
        self.genes = space.decode(np.full((1, space.width), 0.5))[0]
        if genes is not None:
            self.genes = self.with_genome(genes).genes
        if (outside := space.confine(self.genes, "genes") != self.genes).any():
            raise InputError(f"genes: number {outside.argmax()} is outside its range")

    def remade(self, name: str, options: dict[str, Any]) -> Self:
        return type(self)(self.genes, name, **options)

    def content(self, path: Path) -> dict[str, Any]:
        return {"options": dict(self.options), "genes": self.genes.tolist()}

    @classmethod
    def from_content(cls, content: dict[str, Any], path: Path) -> Controller:
        return cls(content["genes"], **content["options"])


ControllerLike = Controller | Choice | str
REGISTRY: dict[Side, dict[str, Controller]] = {"pacman": {}, "ghosts": {}}


def register(side: Side, **options: Any) -> Callable[[Choice], Choice]:
    """Make a function the built-in controller of its own name."""

    def decorate(choose: Choice) -> Choice:
        behaviour = Behaviour(side, compiled(choose), **options)
        REGISTRY[side][choose.__name__] = Controller(choose.__name__, behaviour)
        return choose

    return decorate
