"""Finding a controller by its name, in a function, or in a file."""

import inspect
import os
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from ..errors import InputError, each, unknown
from ..storage.files import to_read
from .controller import OTHER_SIDE, REGISTRY, SIDE_NAMES, Controller, ControllerLike, Side, reading
from .entries import EntryFile
from .rule_table import RuleTable, is_rule_file
from .user import UserController


def find(side: Side, controller: ControllerLike | EntryFile) -> Controller:
    """A controller from itself, its name, an entry's file, or a function, which runs uncompiled."""
    if isinstance(controller, EntryFile):
        controller = controller.load(side)
    if isinstance(controller, Controller):
        if controller.side != side:
            actual = SIDE_NAMES[controller.side]
            raise InputError(f"{controller.name!r} is a {actual}, not a {SIDE_NAMES[side]}")
        return controller
    if callable(controller) and not inspect.isclass(controller):
        return UserController(side, controller, compiled=False)
    if not isinstance(controller, str) or controller.strip().lower() not in REGISTRY[side]:
        if isinstance(controller, str | PathLike) and os.path.isdir(controller):  # noqa: PTH112
            raise InputError(f"{controller} is a folder; give pw.load_entries({str(controller)!r})")
        raise unknown(SIDE_NAMES[side], controller, REGISTRY[side])
    return REGISTRY[side][controller.strip().lower()]


def by_name(side: Side, controllers: Any) -> dict[str, Controller]:
    """Those that share a name are numbered, or they would be pooled as one."""
    named: dict[str, Controller] = {}
    for given in each(controllers):
        controller, count = find(side, given), 1
        name = controller.name
        while name in named:
            name = f"{controller.name} ({(count := count + 1)})"
        named[name] = controller
    if not named:
        raise InputError(f"{side}: give at least one controller")
    return named


def entries_by_name(side: Side, entries: Any) -> dict[str, Any]:
    """Like `by_name`, but a dict gives the names itself, and its entries are not yet checked."""
    if not isinstance(entries, Mapping):
        return by_name(side, entries)
    named = {}
    for name, entry in entries.items():
        if not isinstance(name, str) or not name.strip():
            raise InputError(f"{side}: an entry's name should be some text, not {name!r}")
        if isinstance(entry, str):
            entry = find(side, entry)
        if isinstance(entry, Controller):
            name = entry.named(name).name  # which says if a team shares its sight
        named[name] = entry
    if not named:
        raise InputError(f"{side}: give at least one controller")
    return named


def may_play(side: Side, controller: Any) -> bool:
    if isinstance(controller, Controller):
        return controller.side == side
    if isinstance(controller, EntryFile):
        return True
    return callable(controller) or str(controller).strip().lower() in REGISTRY[side]


def side_of(players: list[Any], opponents: list[Any]) -> Side | None:
    """The side that suits some players and their opponents best; None if both suit them all."""
    fits = {
        side: sum(may_play(side, c) for c in players) + sum(may_play(other, c) for c in opponents)
        for side, other in OTHER_SIDE.items()
    }
    if min(fits.values()) == len(players) + len(opponents):
        return None
    return max(fits, key=fits.__getitem__)


def load_controller(
    path: str | PathLike[str], function: Any = None, *, attributes: Any = None
) -> Controller:
    """Open any saved controller.

    Files hold no code. So one of your own also needs its `function`, and a case player needs the
    functions of any `attributes` of your own.
    """
    if attributes is not None:
        return Controller.load(path, attributes=attributes)
    if function is None:
        return RuleTable.load(path) if is_rule_file(to_read(path)) else Controller.load(path)
    with reading(path, "controller of your own") as content:
        if content["kind"] != UserController.kind:
            raise ValueError(f"it holds a {content['kind']}, which needs no function")
        return UserController.restored(content, function).named(Path(path).stem)
