"""A maze as users handle it: built in, or read from a file."""

import hashlib
import threading
from collections.abc import Callable, Mapping
from functools import cache, cached_property, lru_cache
from importlib import resources
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from ..compiler.records import layout
from ..errors import InputError, unknown
from ..storage.files import located, to_read
from .graph import Fault, Graph
from .node_files import is_node_file, read_node_file
from .tables import CACHE_LINE, MazeTables, scale_for
from .tabulation import fill_tables
from .tile_maps import read_tile_map

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAZE_NAMES = ("a", "b", "c", "d", "original")
MAX_TEXT = 2_000_000  # characters
_TABULATING = threading.Lock()  # or threads that start together would each make a copy


class Maze:
    """A tile map or a node file, read. Two mazes are equal if they play alike."""

    draw: ClassVar[Callable[..., "Axes"]]  # the package sets it, since the engine draws nothing

    def __init__(self, text: str, name: str = "untitled", *, bare: bool = False) -> None:
        """A `bare` maze, as a scenario's, needs neither pills nor a start for the ghosts."""
        self.text, self.name = text.removeprefix("\ufeff"), name
        try:
            if len(text) > MAX_TEXT:
                raise Fault(f"the maze is too large: it has over {MAX_TEXT:,} characters")
            graph = (read_node_file if is_node_file(self.text) else read_tile_map)(self.text)
            if not bare and not graph.pills + graph.power_pills:
                raise Fault("the maze has no pills")
            if not bare and not graph.ghost_marks:
                raise Fault("the ghosts have no start; mark one with G")
        except Fault as fault:
            raise InputError(f"{name}{fault}") from None
        self.graph: Graph = graph
        places = (graph.pills, graph.power_pills, graph.pacman_start, graph.ghost_starts)
        played = repr([graph.points[:-1].tolist(), graph.neighbours.tolist(), *places])
        self._layout = hashlib.sha256(played.encode()).hexdigest()
        self.digest = f"{self._layout}{graph.ghosts_wait:d}"

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "Maze":
        """Read a tile map, a Berkeley layout or one of the Java framework's node files."""
        with to_read(path).open(encoding="utf-8", errors="replace") as file:
            maze = cls(file.read(MAX_TEXT + 1), str(path))
        maze.name = Path(path).stem
        return maze

    @classmethod
    def of(cls, maze: "MazeLike") -> "Maze":
        """A maze from itself, a built-in one's name, a file's path, or its `name` and `text`."""
        if isinstance(maze, Maze):
            return maze
        if isinstance(maze, Mapping) and maze.keys() == {"name", "text"}:
            return cls(str(maze["text"]), str(maze["name"]), bare=True)
        if isinstance(maze, str) and maze.strip().lower() in MAZE_NAMES:
            return built_in_mazes()[MAZE_NAMES.index(maze.strip().lower())]
        if isinstance(maze, str | PathLike) and "\n" not in str(maze) and located(maze).is_file():
            return cls.load(maze)
        raise unknown("maze", maze, [*MAZE_NAMES, "the path of a file", "a pw.Maze"])

    @cached_property
    def id(self) -> int:
        """0 to 4 for the built-in mazes; for any other, a larger number that its layout decides."""
        built_in = [maze._layout for maze in built_in_mazes()]
        if self._layout in built_in:
            return built_in.index(self._layout)
        return int(self._layout[:8], 16) | 1 << 8

    @property
    def node_count(self) -> int:
        """With the lair."""
        return len(self.graph.points)

    @property
    def pill_count(self) -> int:
        return len(self.graph.pills)

    @property
    def power_pill_count(self) -> int:
        return len(self.graph.power_pills)

    def plot(self, *, dark: bool = False, ax: "Axes | None" = None) -> "Axes":
        """The maze with its pills, and everyone on their start."""
        return Maze.draw(self, dark=dark, ax=ax)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Maze) and self.digest == other.digest

    def __key__(self) -> str:
        return self.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    def __repr__(self) -> str:
        pills = f"{self.pill_count} pills, {self.power_pill_count} power pills"
        return f"<Maze {self.name}: {self.node_count:,} nodes, {pills}>"


MazeLike = Maze | str | PathLike[str] | Mapping[str, str]


@cache
def built_in_mazes() -> tuple[Maze, ...]:
    folder = resources.files(__package__) / "mazes"
    return tuple(Maze((folder / f"{name}.maze").read_text("utf-8"), name) for name in MAZE_NAMES)


@lru_cache(64)
def scale_of(mazes: tuple[Maze, ...]) -> int:
    return max(scale_for(m.node_count, m.pill_count + m.power_pill_count) for m in mazes)


def tables_of(mazes: tuple[Maze, ...]) -> Any:
    """An array of `MazeTables` records, each of which starts a line of the cache."""
    with _TABULATING:
        return _tabulated(mazes)


@lru_cache(8)
def _tabulated(mazes: tuple[Maze, ...]) -> Any:
    kind = layout(MazeTables, scale_of(mazes))
    room = np.zeros(len(mazes) * kind.itemsize + CACHE_LINE, "u1")
    tables = np.frombuffer(room.data, kind, len(mazes), -room.ctypes.data % CACHE_LINE)
    for record, maze in zip(tables, mazes, strict=True):
        fill_tables(record, maze.graph, maze.id)
    return tables
