"""What a state line cannot hold: players, rules, reasons, messages, fruit. It goes in FILE.json."""

import json
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..engine.fruit import fruit_nodes
from ..engine.maze import Maze, tables_of
from ..engine.messages import DELAYS
from ..engine.moves import CHARACTERS, GHOSTS, MOVES
from ..engine.rules import RulesField
from ..errors import InputError, Integer, Settings

if TYPE_CHECKING:
    from .replay import Replay

FORMAT = 1
BELIEF_COLUMNS = ["clock", "who", "node"]
MESSAGE_COLUMNS = ["sent", "read", "sender", "recipient", "kind", "value", "stamp"]


class Setup(Settings):
    """What a game was played under."""

    pacman: str
    ghosts: str
    seed: Integer
    rules: RulesField


def _notes_path(path: Path) -> Path:
    return path.with_name(f"{path.name}.json")


def _checksum(states: np.ndarray) -> int:
    """Ties the notes to their game: the CRC-32 of each tick's score and five nodes."""
    columns = [states["score"], states["ghosts"]["node"], states["pacman"]["node"]]
    return zlib.crc32(np.column_stack(columns).astype("<i4").tobytes())


def check_room_for_notes(path: Path) -> None:
    """The user named the replay's file, but may not expect its notes to replace another."""
    notes = _notes_path(path)
    if notes.exists() and not re.match(rb'{"format":\d+,"checksum":', notes.read_bytes()):
        raise InputError(f"{notes} is not a replay's notes; move it away or choose another name")


def write_notes(path: Path, replay: "Replay") -> None:
    assert replay.setup
    notes = {
        "format": FORMAT,
        "checksum": _checksum(replay.states),
        "setup": replay.setup.model_dump(),
        "explanations": replay.explanations,
        "reasons": replay.reasons.T.tolist(),
        "requests": [] if replay.requests is None else replay.requests.T.tolist(),
        "messages": dict(zip(MESSAGE_COLUMNS, replay.messages.T.tolist(), strict=True)),
        "beliefs": dict(zip(BELIEF_COLUMNS, replay.beliefs.T.tolist(), strict=True)),
        "comparisons": replay.comparisons,
        "fruit": fruit_nodes(replay.states).tolist() if replay.setup.rules.fruit else [],
    }
    _notes_path(path).write_text(json.dumps(notes, separators=(",", ":")) + "\n", "utf-8")


def _requests(rows: list[list[int]], ticks: int) -> np.ndarray | None:
    """Earlier releases did not record the moves that controllers asked for."""
    if not rows:
        return None
    requests = np.array(rows, int).reshape(len(CHARACTERS), ticks).T
    if not np.isin(requests, range(MOVES)).all():
        raise ValueError("a request is not a move")
    return requests.astype("u1")


class Notes:
    """The notes beside a replay file, if there are any."""

    def __init__(self, replay_path: Path) -> None:
        self.path, self.setup = _notes_path(replay_path), None
        if self.path.exists():
            with self._reading():
                self.notes = json.loads(self.path.read_bytes())
                if self.notes["format"] > FORMAT:
                    raise ValueError("it was written by a newer pacworkbench")
                self.setup = Setup(**self.notes["setup"])

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, KeyError, TypeError, AttributeError, OverflowError) as error:
            raise InputError(
                f"{self.path}: cannot read these notes ({error}); "
                "move the file away to load the game alone"
            ) from None

    def mazes(self) -> tuple[Maze, ...]:
        return self.setup.rules.maze_set if self.setup else ()

    def fields(self, states: np.ndarray) -> dict[str, Any]:
        """The rest of a `Replay`'s fields; none if these are another game's notes.

        The fruit goes straight into `states`.
        """
        with self._reading():
            if not self.setup or (notes := self.notes)["checksum"] != _checksum(states):
                return {}
            messages = {name: np.array(notes["messages"][name], int) for name in MESSAGE_COLUMNS}
            for name, known in {"sender": GHOSTS, "recipient": GHOSTS, "kind": len(DELAYS)}.items():
                if not np.isin(messages[name], range(known)).all():
                    raise ValueError(f"a message has an unknown {name}")
            if len(fruit := np.array(notes["fruit"], int)):
                if (fruit >= tables_of(self.mazes())["node_count"][states["maze"]]).any():
                    raise ValueError("the fruit is outside the maze")
                states["fruit"]["node"] = fruit.clip(0)
                states["fruit_time"] = fruit >= 0
            columns = [notes.get("beliefs", {}).get(name, []) for name in BELIEF_COLUMNS]
            beliefs = np.array(columns, "i4").T
            if (beliefs < 0).any() or (beliefs[:, 1] >= len(CHARACTERS)).any():
                raise ValueError("a belief is about an unknown character or node")
            return {
                "beliefs": beliefs,
                "comparisons": dict(notes["comparisons"]),
                "setup": self.setup,
                "reasons": np.array(notes["reasons"], "i4").reshape(len(CHARACTERS), len(states)).T,
                "requests": _requests(notes.get("requests", []), len(states)),
                "explanations": {
                    side: {int(n): text for n, text in notes["explanations"][side].items()}
                    for side in ("pacman", "ghosts")
                },
                "messages": np.column_stack(list(messages.values())),
            }
