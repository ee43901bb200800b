"""A recorded game. Its pictures come from `display`, which is imported only when one is needed."""

from collections.abc import Iterable
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..engine.maze import Maze, MazeLike, built_in_mazes, tables_of
from ..engine.moves import CHARACTERS, MOVE_NAMES
from ..engine.state import NO_REASON
from ..errors import each
from ..storage.files import to_read, to_write
from .replay_notes import (
    BELIEF_COLUMNS,
    MESSAGE_COLUMNS,
    Notes,
    Setup,
    check_room_for_notes,
    write_notes,
)
from .state_lines import columns_of, format_states, parse_states

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from ..display.player import Player


class Replay:
    """The state after every tick. One from the Java framework has nothing more than that."""

    def __init__(
        self,
        states: np.ndarray,
        setup: Setup | None = None,
        reasons: np.ndarray | None = None,
        explanations: dict[str, dict[int, str]] | None = None,
        messages: np.ndarray | None = None,
        comparisons: dict[str, Any] | None = None,
        beliefs: np.ndarray | None = None,
        mazes: tuple[Maze, ...] | None = None,
        requests: np.ndarray | None = None,
    ) -> None:
        self.states, self.setup = states, setup
        # What each state's maze number points into.
        self.mazes = mazes or (setup.rules.maze_set if setup else built_in_mazes())
        # [tick, character]: what was given to `view.explain`; then, by side, what that means.
        shape = (len(states), len(CHARACTERS))
        self.reasons = np.full(shape, NO_REASON) if reasons is None else reasons
        self.explanations = explanations or {"pacman": {}, "ghosts": {}}
        # [tick, character]: the move that its controller asked for, if that was recorded.
        self.requests = requests
        # A row for each delivery.
        self.messages = np.empty((0, len(MESSAGE_COLUMNS)), int) if messages is None else messages
        # A row for each call of `view.suspect`.
        self.beliefs = np.empty((0, len(BELIEF_COLUMNS)), int) if beliefs is None else beliefs
        self.comparisons = comparisons or {}  # see `Controller.comparisons`
        # The players that show this replay, and the tick of the one that moved last.
        self.shown_in: list[Player] = []
        self.shown_tick = 1

    @classmethod
    def load(cls, path: str | PathLike[str], mazes: Iterable[MazeLike] | None = None) -> "Replay":
        """Read a file written by `save` or by the Java framework.

        `mazes` are those that the file numbers from 0, if it has no notes and they are your own.
        """
        path = to_read(path)
        text = path.read_text("utf-8-sig", "replace")
        notes = Notes(path)
        known = tuple(map(Maze.of, each(mazes or ()))) or notes.mazes() or built_in_mazes()
        states = parse_states(text, str(path), tables_of(known))
        return cls(states, mazes=known, **notes.fields(states))

    def save(self, path: str | PathLike[str]) -> None:
        """Write the Java framework's format, and beside it PATH.json with what that omits."""
        path = to_write(path)
        if self.setup:
            check_room_for_notes(path)
        path.write_text(format_states(self.states, tables_of(self.mazes)), "utf-8", newline="\n")
        if self.setup:
            write_notes(path, self)

    @property
    def score(self) -> int:
        return int(self.states["score"][-1])

    @property
    def title(self) -> str:
        return f"{self.setup.pacman} vs {self.setup.ghosts}" if self.setup else "Unknown players"

    @property
    def conditions(self) -> str:
        if self.setup is None:
            return "the file does not record its rules or seed"
        return f"{self.setup.rules.describe()}\nseed {self.setup.seed}"

    def __getstate__(self) -> dict[str, Any]:
        """Copies, and replays sent to other processes, leave the players behind."""
        state: dict[str, Any] = vars(self) | {"shown_in": []}
        state.pop("player", None)
        return state

    def __len__(self) -> int:
        return len(self.states)

    def __repr__(self) -> str:
        return f"<Replay: {self.title}, score {self.score:,} in {len(self):,} ticks>"

    def positions(self, character: str) -> tuple[np.ndarray, np.ndarray]:
        """A character's x and y after every tick."""
        node = columns_of(self.states)[f"{character}_node"]
        places = tables_of(self.mazes)["nodes"][self.states["maze"], node]
        return places["x"].astype(np.int64), places["y"].astype(np.int64)

    def to_frame(self) -> pd.DataFrame:
        """A row a tick: the state line's fields with pills as counts, and each one's x and y."""
        frame: dict[str, Any] = {}
        for name, column in columns_of(self.states).items():
            if column is None:
                frame[f"{name}_left"] = self.states[f"{name}_left"].astype(np.int64)
            elif name.endswith("move"):
                frame[name] = pd.Categorical.from_codes(column, pd.Index(MOVE_NAMES))
            else:
                frame[name] = column.astype(bool if column.dtype == bool else np.int64)
        for name in CHARACTERS:
            frame[f"{name}_x"], frame[f"{name}_y"] = self.positions(name)
        return pd.DataFrame({"tick": frame.pop("tick"), **frame})

    @cached_property
    def player(self) -> "Player":
        """The player that shows this replay alone in a notebook."""
        from ..display.player import Player

        return Player(self, tick=self.shown_tick)

    @property
    def tick(self) -> int:
        """The tick on screen, from 1. Setting it moves every player that shows this replay."""
        return self.shown_tick

    @tick.setter
    def tick(self, tick: int) -> None:
        for player in {self.player, *self.shown_in}:
            player.tick = tick

    def _repr_mimebundle_(self, **options: Any) -> Any:
        return self.player._repr_mimebundle_(**options)

    def to_html(self) -> str:
        """A page with the player that needs neither a kernel nor a network."""
        return self.player.to_html()

    def plot(
        self, tick: int | None = None, *, dark: bool = False, ax: "Axes | None" = None
    ) -> "Axes":
        """A still of one tick, by default the last."""
        from ..display.stills import still

        return still(self, tick, dark=dark, ax=ax)

    def to_gif(
        self,
        path: str | PathLike[str],
        start: int = 1,
        stop: int | None = None,
        step: int | None = None,
    ) -> None:
        """Animate every `step`th tick from `start` to `stop`, by default in up to 1,000 frames."""
        from ..display.stills import write_gif

        write_gif(self, to_write(path), start, stop, step)
