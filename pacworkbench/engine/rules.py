"""The options of a game, and their presets."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BeforeValidator, Field, model_validator

from ..errors import InputError, Integer, Settings, each, unknown

Sight = Literal["full", "line", "forward", "radius"]
SIGHTS = get_args(Sight)
FULL, LINE, FORWARD, RADIUS = range(len(SIGHTS))
GAME_TICKS = 24_000
MazeName = Literal["a", "b", "c", "d", "original"]
MAZE_NAMES = get_args(MazeName)  # a replay holds the position in this
MAX_MAZES = 16  # in one cycle
_ANY_CASE = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)


class Rules(Settings):
    """What each side sees, what the game is played on and when it is stopped."""

    pacman_sight: Annotated[Sight, _ANY_CASE] = "line"
    ghost_sight: Annotated[Sight, _ANY_CASE] = "line"
    sight_limit: Annotated[Integer, Field(ge=0, lt=2**31)] = 100
    first_maze: Annotated[Integer, Field(ge=0)] = 0  # a position in `mazes`
    tick_limit: Annotated[Integer, Field(ge=1, lt=2**31)] | None = None
    mazes: Annotated[
        tuple[Annotated[MazeName, _ANY_CASE], ...],
        Field(min_length=1, max_length=MAX_MAZES),
        BeforeValidator(each),
    ] = ("a", "b", "c", "d")
    fruit: bool = False

    def __init__(self, preset: str | None = None, /, **options: Any) -> None:
        """The options, over those of a preset if one is named."""
        super().__init__(**({} if preset is None else dict(Rules.of(preset))) | options)

    @model_validator(mode="after")
    def _check_first_maze(self) -> Self:
        if self.first_maze >= len(self.mazes):
            raise ValueError(
                f"first_maze: should be at most {len(self.mazes) - 1}, not {self.first_maze}"
            )
        return self

    @property
    def maze_numbers(self) -> list[int]:
        """The cycle of mazes from the first level on, as a replay numbers them."""
        names = self.mazes[self.first_maze :] + self.mazes[: self.first_maze]
        return [MAZE_NAMES.index(name) for name in names]

    @classmethod
    def of(cls, rules: "RulesLike") -> "Rules":
        """Rules from themselves, a preset's name or a mapping of options."""
        if isinstance(rules, Rules):
            return rules
        if isinstance(rules, Mapping):
            return cls(**{str(name): value for name, value in rules.items()})
        if not isinstance(rules, str):
            raise InputError(f"rules should be a Rules or a preset's name, not {rules!r}")
        if rules.lower() not in PRESETS:
            raise unknown("rules preset", rules, PRESETS)
        return PRESETS[rules.lower()]

    def describe(self) -> str:
        """Every option in words, after the preset's name if there is one."""
        parts = [f"{self.pacman_sight} sight"]
        if self.ghost_sight != self.pacman_sight:
            parts = [f"Pac-Man's sight {self.pacman_sight}", f"ghosts' sight {self.ghost_sight}"]
        if {self.pacman_sight, self.ghost_sight} != {"full"}:
            parts.append(f"{self.sight_limit} steps")
        if self.mazes != MAZE_NAMES[:4]:
            parts.append(f"maze {' '.join(self.mazes)}")
        if self.fruit:
            parts.append("fruit")
        if self.first_maze:
            parts.append(f"from maze {self.first_maze}")
        parts.append(f"at most {self.tick_limit:,} ticks" if self.tick_limit else "no tick limit")
        preset = "".join(f"{name}: " for name, rules in PRESETS.items() if rules == self)
        return preset + ", ".join(parts)


RulesLike = Rules | str | Mapping[str, Any]
RulesField = Annotated[Rules, BeforeValidator(Rules.of)]

PRESETS = {
    "cig2017": Rules(),
    "cig2018": Rules(sight_limit=50, tick_limit=4001),
    "classic": Rules(pacman_sight="full", ghost_sight="full"),
    "original": Rules(pacman_sight="full", ghost_sight="full", mazes=("original",), fruit=True),
}
