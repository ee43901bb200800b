"""The options of a game, and their presets."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import AfterValidator, BeforeValidator, Field, PlainSerializer, model_validator

from ..errors import InputError, Integer, Settings, each, unknown
from .maze import MAZE_NAMES, Maze, built_in_mazes, scale_of
from .moves import MOVES, NEUTRAL

Sight = Literal["full", "line", "forward", "radius"]
SIGHTS = get_args(Sight)
FULL, LINE, FORWARD, RADIUS = range(len(SIGHTS))
RULES_VERSION = 2  # changes only if some seed's game does
GAME_TICKS = 24_000
MAX_MAZES = 16  # in one cycle
_ANY_CASE = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)
Ticks = Annotated[Integer, Field(ge=1, lt=2**31)]


def _name_or_maze(given: Any) -> Maze | str:
    if isinstance(given, str) and given in MAZE_NAMES:
        return given
    maze = Maze.of(given)
    return MAZE_NAMES[maze.id] if maze in built_in_mazes() else maze


def _stored(maze: Maze | str) -> Any:
    return {"name": maze.name, "text": maze.text} if isinstance(maze, Maze) else maze


class Stance(Settings):
    """How a character stands on its start when a life or a level begins."""

    last_move: Annotated[Integer, Field(ge=0, lt=MOVES)] = NEUTRAL
    edible_time: Annotated[Integer, Field(ge=0, le=255)] = 0


class Rules(Settings):
    """What each side sees, what the game is played on and when it is stopped."""

    pacman_sight: Annotated[Sight, _ANY_CASE] = "line"
    ghost_sight: Annotated[Sight, _ANY_CASE] = "line"
    sight_limit: Annotated[Integer, Field(ge=0, lt=2**31)] = 100
    first_maze: Annotated[Integer, Field(ge=0)] = 0  # a position in `mazes`
    tick_limit: Ticks | None = None
    mazes: Annotated[
        tuple[Annotated[Any, AfterValidator(_name_or_maze), PlainSerializer(_stored)], ...],
        Field(min_length=1, max_length=MAX_MAZES),
        BeforeValidator(each),
    ] = ("a", "b", "c", "d")
    fruit: bool = False
    level_limit: Ticks | None = 4_000
    random_reversals: bool = True
    random_start: bool = False
    pacman_reverses: bool = True  # and can stop at a wall
    # A scenario's: each character's stance, or None for a ghost that takes no part.
    opening: Annotated[tuple[Stance | None, ...], Field(min_length=5, max_length=5)] | None = None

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
    def maze_set(self) -> tuple[Maze, ...]:
        """What a game's maze number points into: the built-in mazes, or else these rules' own."""
        if all(isinstance(maze, str) for maze in self.mazes):
            return built_in_mazes()
        return tuple(dict.fromkeys(map(Maze.of, self.mazes)))

    @property
    def maze_numbers(self) -> list[int]:
        """The cycle of mazes from the first level on."""
        known = self.maze_set
        cycle = self.mazes[self.first_maze :] + self.mazes[: self.first_maze]
        return [known.index(Maze.of(maze)) for maze in cycle]

    def sight_of(self, side: str) -> Sight:
        return self.pacman_sight if side == "pacman" else self.ghost_sight

    @property
    def scale(self) -> int:
        return scale_of(self.maze_set)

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
            parts.append(f"maze {' '.join(Maze.of(maze).name for maze in self.mazes)}")
        unusual = {
            "fruit": self.fruit,
            "no random reversals": not self.random_reversals,
            "random start": self.random_start,
            "she cannot reverse": not self.pacman_reverses,
            "no level limit": self.level_limit is None,
            f"levels of {self.level_limit} ticks": self.level_limit not in (None, 4_000),
        }
        parts += [words for words, holds in unusual.items() if holds]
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
    "complutense": Rules(
        pacman_sight="full",
        ghost_sight="full",
        tick_limit=4_000,
        level_limit=None,
        random_reversals=False,
        random_start=True,
        pacman_reverses=False,
    ),
}
