"""The searching Pac-Man's genes. docs/beyond.md explains each."""

from typing import Any

import numpy as np

from ..compiler.jit import compiled
from ..compiler.records import as_record
from ..engine.view import View

WEIGHTS = {
    "alert_chase": (0.6, 1),
    "idle_chase": (0, 0.3),
    "habit": (0.5, 1),
    "horizon": (20, 90),
    "impatience": (0, 0.02),
    "death": (0, 3000),
    "level": (0, 1000),
    "ghost_worth": (0.5, 2.5),
    "power_cost": (0, 3600),
    "patience": (0, 400),
    "hurry": (0, 60),
    "pace": (0.6, 2),
    "prey_worth": (0, 1.5),
    "pill_worth": (0, 5),
    "scarcity": (0, 1500),
    "hunger": (0, 6),
    "exploration": (0, 1200),
    "turning_back": (0, 100),
    "margin": (-6, 10),
    "reflex": (4, 16),
    "lure": (0, 80),
    "whim": (0, 40),
}
_RECORD = np.dtype([(name, float) for name in WEIGHTS])


@compiled
def weights_of(view: View) -> Any:
    return as_record(view.genes, _RECORD)
