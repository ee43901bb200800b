"""Any built-in kind of controller as files: NAME.rules, or NAME.json and perhaps NAME.parquet."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from .. import cbr
from ..errors import InputError
from ..players import (
    Controller,
    MessageRules,
    NetworkGhosts,
    RuleTable,
    SearchPacman,
    StateMachine,
)
from ..players.state_machine import PILL_RADIUS, USE_EDIBLE_TIME
from ..players.stored import FORMAT, Stored
from ..players.user import UserController

_STORED = {kind.__name__: kind for kind in (MessageRules, NetworkGhosts, SearchPacman)}


def save(controller: Controller, folder: Path, name: str) -> str:
    """Returns the name of the file that `load` takes. Of a user's own, only the genes are kept."""
    path = folder / f"{name}.{'rules' if isinstance(controller, RuleTable) else 'json'}"
    options: dict[str, Any]
    if isinstance(controller, RuleTable | Stored):
        controller.save(path)
        return path.name
    if isinstance(controller, StateMachine):
        radius, use_time = controller.genes[[PILL_RADIUS, USE_EDIBLE_TIME]]
        readings = {
            "pill_radius": None if np.isinf(radius) else int(radius),
            "use_edible_time": bool(use_time),
        }
        options = controller.thresholds | readings
    elif isinstance(controller, cbr.CasePlayer):
        cbr.save(controller.cases, path.with_suffix(".parquet"))
        options = dict(controller.options)
    elif isinstance(controller, UserController):
        options = controller.gene_values
    else:
        raise InputError(f"{controller.name} is built in, and has nothing to save")
    content = {
        "format": FORMAT,
        "kind": type(controller).__name__.replace("User", "Own"),
        "options": options,
    }
    path.write_text(json.dumps(content, indent=1) + "\n", "utf-8", newline="\n")
    return path.name


def load(path: Path) -> Any:
    """A controller; for a user's own, the dict that its `with_genes` takes."""
    if path.suffix == ".rules":
        return RuleTable.load(path)
    try:
        content = json.loads(path.read_bytes())
        kind, options = content["kind"], content["options"]
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{path}: not a controller's file, or damaged") from None
    if kind in _STORED:
        return _STORED[kind].load(path)
    if kind == StateMachine.__name__:
        return StateMachine(**options, name=path.stem)
    if kind == cbr.CasePlayer.__name__:
        return cbr.CasePlayer(cbr.load(path.with_suffix(".parquet")), **options, name=path.stem)
    return options
