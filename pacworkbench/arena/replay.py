"""A recorded game."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..controllers import Controller
from ..engine.maze_files import standard_mazes
from ..engine.moves import CHARACTERS
from ..engine.rules import Rules
from .state_lines import MOVE_NAMES, columns_of, format_states, parse_states


@dataclass(frozen=True, eq=False)
class Replay:
    """The state after every tick. A file holds only those, so a loaded replay lacks the rest."""

    states: np.ndarray
    pacman: Controller | None = None
    ghosts: Controller | None = None
    seed: int | None = None
    rules: Rules | None = None
    reasons: np.ndarray | None = None  # [tick, character]: what it passed to `view.explain`

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "Replay":
        """Read a file written by `save` or by the Java framework."""
        return cls(parse_states(Path(path).read_text("utf-8-sig", "replace"), str(path)))

    def save(self, path: str | PathLike[str]) -> None:
        """Write the Java framework's format: a state line for every tick."""
        Path(path).write_text(format_states(self.states), "utf-8", newline="\n")

    @property
    def score(self) -> int:
        return int(self.states["score"][-1])

    def __len__(self) -> int:
        return len(self.states)

    def positions(self, character: str) -> tuple[np.ndarray, np.ndarray]:
        """A character's x and y after every tick."""
        node = columns_of(self.states)[f"{character}_node"]
        places = standard_mazes()["nodes"][self.states["maze"], node]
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

    def __repr__(self) -> str:
        players = ""
        if self.pacman and self.ghosts:
            players = f"{self.pacman.name} vs {self.ghosts.name}, seed {self.seed}, "
        return f"<Replay: {players}score {self.score:,} in {len(self):,} ticks>"
