"""Replays packed for the browser, once. web/unpack.js reads this.

The bytes are deflated: a header's length (uint32), the JSON header, then the arrays that it
lists, each padded to four bytes. It is not a stored format, so it may change freely.
"""

import json
import zlib
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ..engine.fruit import fruit_nodes
from ..engine.maze import tables_of
from ..engine.moves import CHARACTERS, GHOSTS, MOVES, PACMAN
from ..engine.sight import visible_nodes
from ..engine.state import eaten
from .board import DARK, FAINT, GHOST_OUTLINE, RADIUS, board, bodies, looks
from .causes import causes, reversals_by_chance

if TYPE_CHECKING:
    from ..arena.replay import Replay

_SEES_EVERYTHING = 0  # the first row of `sightSets`


def pack_moment(replay: "Replay", *, boards: bool) -> bytes:
    """The latest tick of a game under way. The browser keeps the boards that it has had."""
    moment = type(replay)(replay.states[-1:], replay.setup)
    return pack([moment], boards=boards, live=True)


def pack(replays: Sequence["Replay"], *, boards: bool = True, live: bool = False) -> bytes:
    buffers: list[bytes] = []

    def store(values: Any, dtype: str, *, delta: bool = False) -> dict[str, Any]:
        """Differences between neighbours compress far better than nodes or scores do."""
        values = np.asarray(values).astype(dtype).ravel()
        raw = (np.diff(values, prepend=values.dtype.type(0)) if delta else values).tobytes()
        entry = {"type": dtype, "start": sum(map(len, buffers)), "length": len(values)}
        buffers.append(raw + bytes(-len(raw) % 4))
        return entry | {"delta": delta}

    mazes = {replay.mazes[n] for replay in replays for n in np.unique(replay.states["maze"])}
    header = {
        "palette": DARK,
        "radius": RADIUS,
        "ghostOutline": GHOST_OUTLINE,
        "characters": CHARACTERS,
        "faint": FAINT,
        "boards": {m.id: board(m)._asdict() for m in sorted(mazes, key=lambda m: m.id) if boards},
        "live": live,
        "games": [_game(replay, store) for replay in replays],
    }
    text = json.dumps(header, default=np.ndarray.tolist, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    return zlib.compress(b"".join([len(text).to_bytes(4, "little"), text, *buffers]), 4)


def _game(replay: "Replay", store: Any) -> dict[str, Any]:
    """Arrays of characters hold all of one character's ticks, then the next one's."""
    states = replay.states
    characters = bodies(states)
    ticks = np.arange(1, len(states) + 1)
    why = causes(replay)
    arrays = {
        "maze": store(states["maze"], "u1"),
        "score": store(states["score"], "<i4", delta=True),
        "lives": store(states["lives"], "u1"),
        "level": store(states["level"], "<u2"),
        "pills": store(np.ascontiguousarray(states["pills"]).view("u1"), "u1"),
        "node": store(characters["node"].T, "<u2", delta=True),
        "fruit": store(fruit_nodes(states), "<i2", delta=True),
        "move": store(characters["last_move"].T, "u1"),
        "look": store(looks(characters).T, "u1"),
        "cause": store(why.numbers.T, "<i4"),
    }
    for name, (values, dtype) in _messages(replay.messages).items():
        arrays[name] = store(values, dtype, delta=dtype == "<i4")
    clock, who, node = replay.beliefs.T
    arrays |= {
        "beliefStart": store(clock.searchsorted(np.arange(len(states) + 2)), "<i4", delta=True),
        "beliefWho": store(who, "u1"),
        "beliefNode": store(node, "<u2"),
    }
    if replay.setup:
        rows, sets = _sight(replay, characters)
        arrays |= {"sightRow": store(rows.T, "<i4", delta=True), "sightSets": store(sets, "u1")}
    return {
        "title": replay.title,
        "conditions": replay.conditions,
        "ticks": len(states),
        "mazeIds": [maze.id for maze in replay.mazes],
        "sightBytes": tables_of(replay.mazes)["nodes"].shape[1] // 8,
        "seed": str(replay.setup.seed) if replay.setup else "",
        "clock": int(states["clock"][-1]),
        "causeTexts": why.texts,
        "comparisons": replay.comparisons,
        "events": {
            "death": ticks[eaten(states)[:, PACMAN]],
            "power": ticks[states["power_pill_eaten"]],
            "ghost": ticks[eaten(states)[:, :GHOSTS].any(axis=1)],
            "reversal": ticks[reversals_by_chance(states)],
        },
        "arrays": arrays,
    }


def _messages(messages: np.ndarray) -> dict[str, tuple[np.ndarray, str]]:
    """In order of sending."""
    sent, read, sender, recipient, *_ = messages[messages[:, 0].argsort(kind="stable")].T
    return {
        "messageSent": (sent, "<i4"),
        "messageTakes": (read - sent, "u1"),
        "messageRoute": (sender * GHOSTS + recipient, "u1"),
    }


def _sight(replay: "Replay", characters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct sets of visible nodes, as bits, and [tick, character] which one applies."""
    assert replay.setup
    rules, mazes = replay.setup.rules, tables_of(replay.mazes)
    sights = np.array([rules.ghost_sight] * PACMAN + [rules.pacman_sight])
    rows = np.full(characters.shape, _SEES_EVERYTHING)
    sets = [np.full((1, mazes["nodes"].shape[1] // 8), 255, np.uint8)]
    for sight in sorted(set(sights) - {"full"}):
        viewpoints = characters["node"].astype(int) * MOVES + characters["last_move"] * (
            sight == "forward"
        )
        for number in np.unique(replay.states["maze"]):
            chosen = np.outer(replay.states["maze"] == number, sights == sight)
            distinct, row = np.unique(viewpoints[chosen], return_inverse=True)
            rows[chosen] = sum(map(len, sets)) + row
            seen = visible_nodes(mazes[number], sight, rules.sight_limit, *divmod(distinct, MOVES))
            sets.append(np.packbits(seen, axis=1, bitorder="little"))
    return rows, np.concatenate(sets)
