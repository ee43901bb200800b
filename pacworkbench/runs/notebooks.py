"""The experiments that come with the package, and reading a notebook's parameter cell."""

import ast
import contextlib
import json
import re
from pathlib import Path
from typing import Any

from ..storage.keys import digest

NOTEBOOKS = [
    "thesis_agents",
    "thesis_generations",
    "thesis_population",
    "thesis_rates",
    "thesis_claims",
    "thesis_budget",
    "fsm_operators",
    "fsm_factorial",
    "cbr_acquisition",
    "cbr_learning",
    "ghosts_beyond",
    "pacman_beyond",
]
# Those that `pacworkbench reproduce` runs unless it is given names.
DEFAULT_NOTEBOOKS = [name for name in NOTEBOOKS if not name.endswith(("_factorial", "_beyond"))]
HEADING = "# Parameters"  # papermill heads the cell that it injects like this too


def code_digest(notebook: Path) -> str:
    cells = json.loads(notebook.read_bytes())["cells"]
    code = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    return digest(repr(code).encode())


def declared(cell: str) -> dict[str, Any]:
    """The names that a cell assigns, each with its value, or with None if that is no literal."""
    values: dict[str, Any] = {}
    for step in ast.parse(re.sub(r"(?m)^[%!].*", "", cell)).body:  # less IPython's own lines
        target = step.targets[0] if isinstance(step, ast.Assign) else getattr(step, "target", None)
        if isinstance(step, ast.Assign | ast.AnnAssign) and isinstance(target, ast.Name):
            values[target.id] = None
            with contextlib.suppress(ValueError):
                values[target.id] = ast.literal_eval(step.value) if step.value else None
    return values
