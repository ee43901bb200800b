"""What a state line cannot hold: players, rules, reasons and messages. It goes in FILE.json."""

import json
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from ..engine.messages import MessageKind
from ..engine.moves import CHARACTERS, GHOSTS
from ..engine.rules import RulesField
from ..errors import InputError, Integer, Settings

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


def write_notes(
    path: Path,
    states: np.ndarray,
    setup: Setup,
    reasons: np.ndarray,
    explanations: dict[str, dict[int, str]],
    messages: np.ndarray,
) -> None:
    notes = {
        "format": FORMAT,
        "checksum": _checksum(states),
        "setup": setup.model_dump(),
        "explanations": explanations,
        "reasons": reasons.T.tolist(),
        "messages": dict(zip(MESSAGE_COLUMNS, messages.T.tolist(), strict=True)),
    }
    _notes_path(path).write_text(json.dumps(notes, separators=(",", ":")) + "\n", "utf-8")


def read_notes(path: Path, states: np.ndarray) -> dict[str, Any]:
    """The rest of a `Replay`'s fields; none if the notes are absent or are another game's."""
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
        return {
            "setup": Setup(**notes["setup"]),
            "reasons": np.array(notes["reasons"], "i2").reshape(len(CHARACTERS), len(states)).T,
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
