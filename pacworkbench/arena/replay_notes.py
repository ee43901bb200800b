"""What a state line cannot hold: players, rules, reasons, messages, fruit. It goes in FILE.json."""

import json
import zlib
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..engine.fruit import fruit_nodes
from ..engine.maze_files import standard_mazes
from ..engine.messages import MessageKind
from ..engine.moves import CHARACTERS, GHOSTS
from ..engine.rules import RulesField
from ..errors import InputError, Integer, Settings

if TYPE_CHECKING:
    from .replay import Replay

FORMAT = 1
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


def write_notes(path: Path, replay: "Replay") -> None:
    assert replay.setup
    notes = {
        "format": FORMAT,
        "checksum": _checksum(replay.states),
        "setup": replay.setup.model_dump(),
        "explanations": replay.explanations,
        "reasons": replay.reasons.T.tolist(),
        "messages": dict(zip(MESSAGE_COLUMNS, replay.messages.T.tolist(), strict=True)),
        "comparisons": replay.comparisons,
        "fruit": fruit_nodes(replay.states).tolist() if replay.setup.rules.fruit else [],
    }
    _notes_path(path).write_text(json.dumps(notes, separators=(",", ":")) + "\n", "utf-8")


def read_notes(path: Path, states: np.ndarray) -> dict[str, Any]:
    """The rest of a `Replay`'s fields; none if the notes are absent or are another game's.

    The fruit goes straight into `states`.
    """
    path = _notes_path(path)
    if not path.exists():
        return {}
    try:
        notes = json.loads(path.read_bytes())
        if notes["format"] > FORMAT:
            raise ValueError("it was written by a newer pacworkbench")
        if notes["checksum"] != _checksum(states):
            return {}
        messages = {name: np.array(notes["messages"][name], int) for name in MESSAGE_COLUMNS}
        for name, known in (("sender", GHOSTS), ("recipient", GHOSTS), ("kind", len(MessageKind))):
            if not np.isin(messages[name], range(known)).all():
                raise ValueError(f"a message has an unknown {name}")
        if len(fruit := np.array(notes["fruit"], int)):
            if (fruit >= standard_mazes()["node_count"][states["maze"]]).any():
                raise ValueError("the fruit is outside the maze")
            states["fruit"]["node"], states["fruit_time"] = fruit.clip(0), fruit >= 0
        return {
            "comparisons": dict(notes["comparisons"]),
            "setup": Setup(**notes["setup"]),
            "reasons": np.array(notes["reasons"], "i4").reshape(len(CHARACTERS), len(states)).T,
            "explanations": {
                side: {int(reason): text for reason, text in notes["explanations"][side].items()}
                for side in ("pacman", "ghosts")
            },
            "messages": np.column_stack(list(messages.values())),
        }
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError) as error:
        raise InputError(
            f"{path}: cannot read these notes ({error}); move the file away to load the game alone"
        ) from None
