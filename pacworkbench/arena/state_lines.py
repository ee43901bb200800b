"""The framework's replay format: a line of 35 comma-separated fields for every tick."""

from typing import Any

import numpy as np

from ..compiler.records import layout
from ..engine.moves import CHARACTERS, GHOSTS, MOVE_NAMES, NEUTRAL, PACMAN
from ..engine.state import Game, eaten
from ..engine.tables import NODES, pack_pills, unpack_pills
from ..errors import InputError

_TRUTHS = ["false", "true"]
_SEPARATORS = str.maketrans(";\t", ",,", '" ')
_ANOTHER_MAZE = "if this is a replay of another maze, give that as mazes=[...]"
_PILL_FIELDS = ("pills", "power_pills")


def columns_of(states: np.ndarray) -> dict[str, Any]:
    """The fields of a state line in order, as views of `states`; None for the pill strings."""
    ghosts = {name: states["ghosts"][:, number] for number, name in enumerate(CHARACTERS[:GHOSTS])}
    return {
        "maze": states["maze"],
        "tick": states["clock"],
        "score": states["score"],
        "level_tick": states["level_clock"],
        "level": states["level"],
        "pacman_node": states["pacman"]["node"],
        "pacman_last_move": states["pacman"]["last_move"],
        "lives": states["lives"],
        "extra_life_given": states["extra_life_given"],
        **{
            f"{name}_{field}": ghost[field]
            for name, ghost in ghosts.items()
            for field in ("node", "edible_time", "lair_time", "last_move")
        },
        **dict.fromkeys(_PILL_FIELDS),
        "last_reversal": states["last_reversal"],
        "pacman_eaten": eaten(states)[:, PACMAN],
        **{f"{name}_eaten": eaten(states)[:, number] for number, name in enumerate(ghosts)},
        "pill_eaten": states["pill_eaten"],
        "power_pill_eaten": states["power_pill_eaten"],
    }


def _vocabulary(name: str, column: np.ndarray) -> list[str] | None:
    return _TRUTHS if column.dtype == bool else MOVE_NAMES if name.endswith("move") else None


def _pill_counts(states: np.ndarray, mazes: np.ndarray) -> list[list[int]]:
    return [mazes[count][states["maze"]].tolist() for count in ("pill_count", "power_pill_count")]


def format_states(states: np.ndarray, mazes: np.ndarray) -> str:
    digits = [row.tobytes().decode() for row in unpack_pills(states["pills"]) + ord("0")]
    rows = list(zip(digits, *_pill_counts(states, mazes), strict=True))
    pills = {
        "pills": [row[:ordinary] for row, ordinary, _ in rows],
        "power_pills": [row[ordinary : ordinary + power] for row, ordinary, power in rows],
    }
    fields: list[Any] = []
    for name, column in columns_of(states).items():
        if column is None:
            fields.append(pills[name])
        else:
            words = _vocabulary(name, column)
            fields.append(map(words.__getitem__ if words else str, column.tolist()))
    return "".join(",".join(line) + "\n" for line in zip(*fields, strict=True))


class _BadRow(Exception):
    """Carries the row's position and what is wrong with it."""


def _is_state(fields: list[str]) -> bool:
    """Whether a line is meant as one, even if damaged. A title or a heading is not."""
    return any(field.lower() in _TRUTHS for field in fields) or sum(map(str.isdigit, fields)) > 3


def parse_states(text: str, source: str, mazes: np.ndarray) -> np.ndarray:
    """Game records from state lines. What a line does not hold stays zero."""
    lines = {
        number: fields.split(",")
        for number, line in enumerate(text.translate(_SEPARATORS).splitlines(), 1)
        if (fields := line.strip(","))
    }
    if not lines:
        raise InputError(f"{source}: the file is empty; a replay has a line for every tick")
    first = next((number for number, fields in lines.items() if _is_state(fields)), 0)
    lines = {number: fields for number, fields in lines.items() if number >= first}
    try:
        return _parse_rows(list(lines.values()), mazes)
    except _BadRow as error:
        row, problem = error.args
        raise InputError(f"{source}, line {list(lines)[row]}: {problem}") from None


def _parse_rows(rows: list[list[str]], mazes: np.ndarray) -> np.ndarray:
    states = np.zeros(len(rows), layout(Game, mazes["nodes"].shape[1] // NODES.length))
    columns = columns_of(states)
    for row, fields in enumerate(rows):
        if len(fields) != len(columns):
            raise _BadRow(row, f"expected {len(columns)} comma-separated fields, not {len(fields)}")
    texts = dict(zip(columns, zip(*rows, strict=True), strict=True))
    for name, column in columns.items():
        if column is not None:
            column[:] = _parse_column(name, column, texts[name])

    _require(states["maze"] < len(mazes), f"maze should be from 0 to {len(mazes) - 1}")
    for name in CHARACTERS:
        inside = columns[f"{name}_node"] < mazes["node_count"][states["maze"]]
        _require(inside, f"{name}_node is not in the maze; {_ANOTHER_MAZE}")
    _parse_pills(states, [texts[name] for name in _PILL_FIELDS], mazes)
    _check_paths(states, mazes)
    return states


def _check_paths(states: np.ndarray, mazes: np.ndarray) -> None:
    """Another maze may have as many pills and enough nodes, but not the same lair and paths."""
    ghosts, pacman = states["ghosts"], states["pacman"]
    in_lair = ghosts["node"] == mazes["lair"][states["maze"], None]
    waiting = (in_lair == (ghosts["lair_time"] > 0)).all(axis=1)
    _require(waiting, f"a ghost's node and lair time disagree; {_ANOTHER_MAZE}")
    before, moves = pacman["node"][:-1], pacman["last_move"][1:]
    reached = mazes["nodes"]["neighbours"][states["maze"][1:], before, moves % NEUTRAL]
    walked = (
        (np.diff(states["clock"]) == 1)
        & (np.diff(states["level"]) == 0)
        & ~eaten(states)[1:, PACMAN]
    )
    jumped = walked & (pacman["node"][1:] != np.where(moves == NEUTRAL, before, reached))
    _require(np.append(True, ~jumped), f"Pac-Man's move does not lead to her node; {_ANOTHER_MAZE}")


def _parse_column(name: str, column: np.ndarray, texts: tuple[str, ...]) -> list[int]:
    words = _vocabulary(name, column)
    values = {}
    for text in dict.fromkeys(texts):
        try:
            value = [word.lower() for word in words].index(text.lower()) if words else int(text)
            values[text] = column.dtype.type(value).item()
        except (ValueError, OverflowError):
            expected = f"one of {', '.join(words)}" if words else "a whole number in its range"
            raise _BadRow(texts.index(text), f"{name} should be {expected}, not {text!r}") from None
    return [values[text] for text in texts]


def _parse_pills(states: np.ndarray, fields: list[tuple[str, ...]], mazes: np.ndarray) -> None:
    for name, texts, counts in zip(_PILL_FIELDS, fields, _pill_counts(states, mazes), strict=True):
        for row, (text, count) in enumerate(zip(texts, counts, strict=True)):
            if len(text) != count or text.count("0") + text.count("1") != count:
                problem = f"{name} should be {count} 0s and 1s; {_ANOTHER_MAZE}"
                raise _BadRow(row, problem)
        states[f"{name}_left"] = [text.count("1") for text in texts]
    digits = np.array([ordinary + power for ordinary, power in zip(*fields, strict=True)], "S")
    present = digits.view("u1").reshape(len(states), -1) == ord("1")
    states["pills"] = pack_pills(present, states["pills"].shape[1])


def _require(holds: np.ndarray, problem: str) -> None:
    if not holds.all():
        raise _BadRow(int(holds.argmin()), problem)
