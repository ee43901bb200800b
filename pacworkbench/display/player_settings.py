"""What a user can set on the player, from Python or with its controls."""

from typing import Annotated, Any

import pydantic

from ..engine.moves import CHARACTERS
from ..errors import Number, Settings, unknown


def _character(name: Any) -> str:
    """A character's name in code or on screen: "pacman" or "Pac-Man"."""
    plain = str(name).lower().replace("-", "")
    if plain not in CHARACTERS:
        raise unknown("character", name, CHARACTERS)
    return plain


def _whole(tick: float) -> int:
    return int(tick)


class PlayerSettings(Settings):
    tick: Annotated[Number, pydantic.AfterValidator(_whole)] = 1
    speed: Annotated[Number, pydantic.Field(ge=1 / 16, le=256)] = 1.0  # 25 ticks a second
    sight: Annotated[str, pydantic.BeforeValidator(_character)] | None = None
    trails: bool = False
    messages: bool = False
    beliefs: bool = True
    why: bool = True
