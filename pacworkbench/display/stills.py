"""The game drawn with Matplotlib: stills and GIFs."""

import io
import textwrap
from collections.abc import Sequence
from functools import cache
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import EllipseCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from PIL import Image

from ..engine.maze import Maze
from ..engine.moves import GHOSTS, LEFT, PACMAN, STEPS
from ..engine.state import eaten
from ..engine.tables import unpack_pills
from ..errors import InputError
from .board import DARK, FAINT, GHOST_OUTLINE, LIGHT, RADIUS, board, bodies, looks
from .style import axes, styled

if TYPE_CHECKING:
    from ..arena.replay import Replay

MAX_GIF_FRAMES = 3_000
_TICKS_BEFORE_DEATH = 4  # when the ghost does not yet hide Pac-Man
_HEADINGS = np.array(STEPS)
_CIRCLE = np.column_stack([f(np.linspace(0, 2 * np.pi, 17)) for f in (np.cos, np.sin)])
_SIZE = (4.0, 5.100001)  # inches; 5.1 would be rounded down to 509 pixels by Matplotlib 3.10
_PLACE = (0.02, 0.085, 0.96, 0.82)  # of the maze in such a figure, leaving room for its text


def draw_maze(ax: Axes, maze: Maze, palette: dict[str, Any]) -> None:
    left, top, right, bottom = board(maze).bounds
    outlines = (Path(np.vstack([wall, wall[:1]]), closed=True) for wall in board(maze).walls)
    walls = Path.make_compound_path(*outlines)
    ax.add_artist(PathPatch(walls, fc=palette["wall"], ec=palette["edge"], lw=0.9, zorder=0))
    ax.set(xlim=(left - 1, right + 1), ylim=(bottom + 1, top - 1), aspect="equal")
    ax.set(facecolor=palette["floor"], xticks=[], yticks=[])
    ax.spines[:].set_visible(False)


def _discs(ax: Axes, centres: np.ndarray, diameters: Any, **style: Any) -> EllipseCollection:
    place: Any = {"units": "xy", "offsets": centres, "offset_transform": ax.transData}
    discs = EllipseCollection(diameters, diameters, 0, linewidths=0, **place, **style)
    ax.add_collection(discs, autolim=False)
    return discs


def _sprites(replay: "Replay", tick: int, palette: dict[str, Any]) -> list[tuple[Any, Any]]:
    """Polygons and their colours."""
    state = replay.states[tick - 1]
    shapes = board(replay.mazes[state["maze"]])
    characters = bodies(replay.states[tick - 1 : tick])[0]
    colours = dict(enumerate(palette["characters"]))
    worn = [colours.get(look) for look in looks(characters)]
    gape = 0.15 + 0.2 * abs(tick % 6 - 3)
    facing = min(characters["last_move"][PACMAN], LEFT) * np.pi / 2 - np.pi / 2
    jaw = facing + np.linspace(gape, 2 * np.pi - gape, 32)
    outline = np.vstack([(0, 0), np.column_stack([np.cos(jaw), np.sin(jaw)])])
    sprites = [(shapes.nodes[characters["node"][PACMAN]] + RADIUS * outline, worn[PACMAN])]
    if state["fruit_time"]:
        centre = shapes.nodes[state["fruit"]["node"]]
        for side in (-1.2, 1.2):
            stalk = np.array([(side - 0.25, 0.8), (side + 0.25, 0.8), (0.8, -2.4), (0.4, -2.4)])
            cherry = np.array([side, 1]) + 1.3 * _CIRCLE
            sprites += [(centre + stalk, palette["stalk"]), (centre + cherry, palette["fruit"])]
    for number, ghost in enumerate(characters[:GHOSTS]):
        centre = shapes.seats[number] if ghost["lair_time"] else shapes.nodes[ghost["node"]]
        alpha = 0 if not worn[number] else FAINT if ghost["lair_time"] and not shapes.housed else 1
        sprites.append((centre + GHOST_OUTLINE, (worn[number] or "none", alpha)))
        for eye in centre + np.array([(-1.1, -0.6), (1.1, -0.6)]):
            gaze = eye + 0.4 * _HEADINGS[ghost["last_move"]]
            sprites += [(eye + 0.9 * _CIRCLE, ("white", alpha))]
            sprites += [(gaze + 0.45 * _CIRCLE, (DARK["wall"], alpha))]
    return sprites


def _draw_tick(ax: Axes, replay: "Replay", tick: int, palette: dict[str, Any]) -> list[Any]:
    """Draw what changes from tick to tick, and return those artists."""
    state = replay.states[tick - 1]
    shapes = board(replay.mazes[state["maze"]])
    left = unpack_pills(state["pills"]).nonzero()[0]
    sizes = np.where(left < shapes.ordinary_pills, 1.1, 3.4)
    polygons, colours = zip(*_sprites(replay, tick, palette), strict=True)
    status = f"Score {state['score']:,}    Lives {state['lives']}    Level {state['level'] + 1}"
    text: Any = {"transform": ax.transAxes, "color": palette["text"], "va": "bottom", "size": 9}
    return [
        _discs(ax, shapes.nodes[shapes.pill_nodes[left]], sizes, color=palette["pill"]),
        ax.add_collection(PolyCollection(polygons, fc=colours, lw=0), autolim=False),
        ax.text(0.01, 1.005, status, **text),
        ax.text(0.99, 1.005, f"Tick {state['clock']:,}", ha="right", **text),
    ]


def _draw_setting(ax: Axes, replay: "Replay", tick: int, palette: dict[str, Any]) -> None:
    draw_maze(ax, replay.mazes[replay.states["maze"][tick - 1]], palette)
    text: Any = {"color": palette["text"], "parse_math": False}
    ax.set_title(replay.title, pad=17, size=min(10, 430 / len(replay.title)), weight="bold", **text)
    lines = (textwrap.fill(line, 68) for line in replay.conditions.splitlines())
    ax.set_xlabel("\n".join(lines), size=7, labelpad=2, **text)


def _check_tick(replay: "Replay", name: str, tick: Any, least: int = 1) -> int:
    if not isinstance(tick, int | np.integer) or not least <= tick <= len(replay):
        raise InputError(
            f"{name} should be a whole number from {least} to {len(replay)}, not {tick!r}"
        )
    return int(tick)


@styled
def still(
    replay: "Replay", tick: int | None = None, *, dark: bool = False, ax: Axes | None = None
) -> Axes:
    tick = _check_tick(replay, "tick", len(replay) if tick is None else tick)
    palette, own_figure = DARK if dark else LIGHT, ax is None
    ax = axes(ax, _SIZE)
    if own_figure:
        ax.figure.set(facecolor=palette["floor"], layout_engine="none")
        ax.set_position(_PLACE)
    else:  # its text lies outside the axes, on the caller's figure
        palette = palette | {"text": LIGHT["text"]}
    _draw_setting(ax, replay, tick, palette)
    _draw_tick(ax, replay, tick, palette)
    return ax


@styled
def maze_plan(maze: Maze, *, dark: bool = False, ax: Axes | None = None) -> Axes:
    shapes, palette = board(maze), DARK if dark else LIGHT
    left, top, right, bottom = shapes.bounds
    ax = axes(ax, (4, min(0.3 + 4 * (bottom - top) / (right - left), 8)))
    draw_maze(ax, maze, palette)
    sizes = np.where(np.arange(len(shapes.pill_nodes)) < shapes.ordinary_pills, 1.1, 3.4)
    _discs(ax, shapes.nodes[shapes.pill_nodes], sizes, color=palette["pill"])
    starts = dict(sorted(maze.graph.ghost_marks.items())[::-1]) | {PACMAN: maze.graph.pacman_start}
    outlines = [
        shapes.nodes[node] + (RADIUS * _CIRCLE if who == PACMAN else GHOST_OUTLINE)
        for who, node in starts.items()
    ]
    colours = [palette["characters"][who] for who in starts]
    ax.add_collection(PolyCollection(outlines, fc=colours, lw=0), autolim=False)
    ax.set_title(maze.name)
    return ax


def _screen(count: int, dpi: int, footer: float = 0) -> tuple[FigureCanvasAgg, list[Axes]]:
    """Dark axes side by side, out of pyplot's sight, so safe on any thread.

    `footer` is the inches to leave free below them.
    """
    figure = Figure((count * _SIZE[0], _SIZE[1] + footer), dpi, facecolor=DARK["floor"])
    figure.set_layout_engine("none")
    left, bottom, width, height = _PLACE
    share = _SIZE[1] / (_SIZE[1] + footer)
    bottom, height = 1 - share + share * bottom, share * height
    places = [((n + left) / count, bottom, width / count, height) for n in range(count)]
    return FigureCanvasAgg(figure), [figure.add_axes(place) for place in places]


def _telling_moment(replay: "Replay") -> tuple[int, str]:
    """The tick that best stands for a game, and what it shows."""
    deaths = np.flatnonzero(eaten(replay.states)[:, PACMAN]) + 1
    if not len(deaths):
        return len(replay), "the last tick"
    return max(deaths[-1] - _TICKS_BEFORE_DEATH, 1), "the moment before Pac-Man's last death"


def png(replays: Sequence["Replay"], tick: int = 1) -> bytes:
    """The picture that stands in for the player where scripts do not run.

    All games look alike at tick 1, so each then shows a telling moment instead.
    """
    canvas, panels = _screen(len(replays), dpi=100, footer=0.5)
    text: Any = {"color": DARK["text"], "ha": "center"}
    for number, (ax, replay) in enumerate(zip(panels, replays, strict=True)):
        shown, moment = min(tick, len(replay)), "the tick that was chosen"
        if tick == 1:
            shown, moment = _telling_moment(replay)
        _draw_setting(ax, replay, shown, DARK)
        _draw_tick(ax, replay, shown, DARK)
        middle = (number + 0.5) / len(replays)
        result = f"Final score {replay.score:,} after {len(replay):,} ticks"
        canvas.figure.text(middle, 0.052, result, size=10, weight="bold", **text)
        canvas.figure.text(middle, 0.02, f"Shown: {moment}", size=8, **text)
    canvas.draw()
    picture = Image.fromarray(np.asarray(canvas.buffer_rgba())[..., :3])
    _in_few_colours(picture).save(file := io.BytesIO(), "PNG", dpi=(100, 100))
    return file.getvalue()


class Camera:
    """Frame after frame as RGB arrays. The walls and titles are drawn only when they change."""

    def __init__(self) -> None:
        self._canvas, (self._ax,) = _screen(1, dpi=100)
        self._setting: Any = None

    def shoot(self, replay: "Replay", tick: int) -> np.ndarray:
        canvas, ax = self._canvas, self._ax
        if self._setting != (setting := (replay.states["maze"][tick - 1], replay.setup)):
            ax.clear()
            _draw_setting(ax, replay, tick, DARK)
            canvas.draw()
            self._setting = setting
            self._background = canvas.copy_from_bbox(canvas.figure.bbox)
        canvas.restore_region(self._background)
        for artist in _draw_tick(ax, replay, tick, DARK):
            ax.draw_artist(artist)
            artist.remove()
        return np.asarray(canvas.buffer_rgba())[..., :3].copy()


def write_gif(
    replay: "Replay", path: str | PathLike[str], start: int, stop: int | None, step: int | None
) -> None:
    start = _check_tick(replay, "start", start)
    stop = _check_tick(replay, "stop", len(replay) if stop is None else stop, start)
    step = (
        max(2, (stop - start) // 1_000 + 1) if step is None else _check_tick(replay, "step", step)
    )
    ticks = range(start, stop + 1, step)
    if len(ticks) > MAX_GIF_FRAMES:
        raise InputError(f"step: {len(ticks):,} frames are over the limit of {MAX_GIF_FRAMES:,}")
    camera = Camera()
    pictures = (Image.fromarray(camera.shoot(replay, tick)) for tick in ticks)
    frames = [_in_few_colours(picture) for picture in pictures]
    duration = 40 * min(step, 2)  # the game's own 25 ticks a second, or faster
    frames[0].save(path, "GIF", save_all=True, append_images=frames[1:], duration=duration, loop=0)


def _in_few_colours(picture: Image.Image) -> Image.Image:
    """A GIF needs a palette, and a PNG is far smaller with one."""
    return picture.quantize(palette=_few_colours(), dither=Image.Dither.NONE)


@cache
def _few_colours() -> Image.Image:
    """Each colour of the dark palette, faded by steps into the floor for smooth edges."""
    names = [colour for colour in DARK.values() if isinstance(colour, str)] + DARK["characters"]
    rgb = np.array([list(bytes.fromhex(name[1:])) for name in names])
    shades = np.linspace(rgb[0], rgb, 12).round().astype(np.uint8)
    image = Image.new("P", (1, 1))
    image.putpalette(shades.tobytes())
    return image
