"""Charts of tidy results. Each draws on `ax`, or on a new figure, and returns the axes.

An interval is read from the columns `NAME_low` and `NAME_high`.
"""

import textwrap
from collections.abc import Callable, Iterator, Mapping, Sequence
from os import PathLike
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from ..storage.files import to_write
from .diagrams import state_machine as state_machine
from .maze_maps import maze_heat_map as maze_heat_map
from .maze_maps import merged_states as merged_states
from .style import COLOURS, DASHES, INK, SEQUENTIAL, axes, styled
from .tables import label, number

SCORE = "Pac-Man's score"
_NAMED = "named"  # marks what belongs in a legend
_FEW_DOTS = 30
_THOUSANDS = "{x:,.8g}"


def _columns(by: Sequence[str]) -> list[str]:
    return [by] if isinstance(by, str) else list(by)


def _names(frame: pd.DataFrame, by: Sequence[str]) -> list[str]:
    return [", ".join(map(str, row)) for row in frame[_columns(by)].itertuples(index=False)]


def _groups(frame: pd.DataFrame, by: Sequence[str], alone: str) -> Iterator[tuple[str, Any, Any]]:
    """Each group's name, rows and pen. Pens differ in dashes too, for print in grey."""
    groups: Any = frame.groupby(_columns(by), sort=False) if by else [((alone,), frame)]
    for place, (key, rows) in enumerate(groups):
        pen = {"color": COLOURS[place % len(COLOURS)], "linestyle": DASHES[place % len(DASHES)]}
        yield ", ".join(map(str, key)), rows, pen


def _heading(by: Sequence[str]) -> str:
    return ", ".join(map(label, _columns(by)))


def _legend(ax: Axes, title: str | None = None) -> None:
    """Its entries are given outright, or Matplotlib would drop names that start with _."""
    named = [artist for artist in ax.get_children() if artist.get_gid() == _NAMED]
    names = [str(artist.get_label()) for artist in named]
    ax.legend(
        named, names, title=title, loc="upper left", bbox_to_anchor=(1.01, 1), alignment="left"
    )


@styled
def convergence(
    curves: pd.DataFrame,
    value: str,
    by: Sequence[str] = (),
    *,
    levels: Mapping[str, float] | None = None,
    title: str = SCORE,
    x: str = "generation",
    ax: Axes | None = None,
) -> Axes:
    """`value` against `x` with its band, a line a group; `levels` are lines to compare."""
    ax = axes(ax)
    for name, curve, pen in _groups(curves, by, label(value)):
        if f"{value}_low" in curve:
            low, high = curve[f"{value}_low"], curve[f"{value}_high"]
            ax.fill_between(curve[x], low, high, color=pen["color"], alpha=0.13, linewidth=0)
        marker = "o" if len(curve) == 1 or x != "generation" else None
        ax.plot(
            curve[x], curve[value], marker=marker, markersize=3.5, label=name, gid=_NAMED, **pen
        )
    for place, (name, level) in enumerate((levels or {}).items()):
        ax.axhline(
            level,
            color=INK,
            linewidth=0.9,
            linestyle=DASHES[1 + place % 3],
            label=name,
            gid=_NAMED,
        )
    ax.set(
        xlabel=label(x),
        ylabel=f"{title}: {value} of the generation" if x == "generation" else title,
    )
    ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    ax.yaxis.set_major_formatter(_THOUSANDS)
    ax.margins(x=0 if x == "generation" else 0.02)
    ax.grid(axis="y")
    if by or levels:
        _legend(ax, _heading(by) or None)
    return ax


@styled
def convergence_panels(curves: pd.DataFrame, value: str, by: Sequence[str]) -> Axes:
    """`convergence` with a line for each value of the last of `by`, and a panel for the rest.

    Returns the first panel.
    """
    if len(by) < 2:
        return convergence(curves, value, by)
    return _panels(curves, by[:-1], lambda rows, ax: convergence(rows, value, by[-1:], ax=ax))


def _panels(frame: pd.DataFrame, by: Sequence[str], draw: Callable[[Any, Axes], Axes]) -> Axes:
    """A new figure with a panel for each group, and one legend."""
    groups = list(_groups(frame, by, ""))
    columns = min(len(groups), 3)
    rows = -(-len(groups) // columns)
    size = (1.8 + max(2.2, 5 / max(columns, 2)) * columns, 0.6 + 2.6 * rows)
    figure, grid = plt.subplots(rows, columns, sharey=True, squeeze=False, figsize=size)
    for ax, (_, group, _) in zip(grid.flat, groups, strict=False):
        title = draw(group, ax).get_ylabel()
        ax.set_title("\n".join(f"{label(n)}: {group[n].iloc[0]}" for n in by), fontsize="medium")
        ax.set_ylabel("")
        if ax is not grid[0, -1]:
            ax.legend([], []).remove()
    for ax in grid.flat[len(groups) :]:
        ax.remove()
    figure.supylabel(title, fontsize="medium")
    return grid[0, 0]


@styled
def spread(
    curves: pd.DataFrame, *, limits: tuple[float, float] | None = None, ax: Axes | None = None
) -> Axes:
    """A population's `best`, `mean` and `worst` against `generation`, with their bands."""
    names = {"best": "Maximum", "mean": "Mean", "worst": "Minimum"}
    ends = ("", "_low", "_high")
    series = [
        curves.filter(["generation", *(value + end for end in ends)])
        .rename(columns={value + end: f"score{end}" for end in ends})
        .assign(fitness=name)
        for value, name in names.items()
    ]
    ax = convergence(pd.concat(series), "score", ["fitness"], ax=ax)
    for line in ax.lines:  # they never cross, and dashes would blur a jumpy minimum
        line.set(linestyle="-", linewidth=1)
    _legend(ax)
    ax.set(ylabel=f"Fitness: {SCORE}", ylim=limits)
    return ax


@styled
def spread_panels(curves: pd.DataFrame, by: str, limits: tuple[float, float] | None = None) -> Axes:
    """`spread` in a panel for each value of `by`. Returns the first panel."""
    return _panels(curves, [by], lambda rows, ax: spread(rows, limits=limits, ax=ax))


@styled
def ranking(
    table: pd.DataFrame, value: str, marked: Mapping[str, int], *, ax: Axes | None = None
) -> Axes:
    """Many estimates by their `rank`, with some of those ranks named."""
    ax = axes(ax)
    ax.vlines(table["rank"], table[f"{value}_low"], table[f"{value}_high"], "#AEB4BF", linewidth=1)
    ax.plot(table["rank"], table[value], ".", color=INK, markersize=3.5)
    for place, (name, rank) in enumerate(marked.items()):
        style: Any = {"color": COLOURS[place], "marker": "oDs^"[place % 4], "fillstyle": "none"}
        row = table[table["rank"] == rank]
        ax.plot(rank, row[value].item(), ls="", ms=8, mew=1.6, label=name, gid=_NAMED, **style)
    ax.set(xlabel="Rank", ylabel=SCORE)
    ax.yaxis.set_major_formatter(_THOUSANDS)
    ax.grid(axis="y")
    _legend(ax)
    return ax


@styled
def front(
    table: pd.DataFrame,
    objectives: Sequence[str],
    by: Sequence[str] = (),
    *,
    ax: Axes | None = None,
) -> Axes:
    """Two objectives against each other, a shape a group. A third gives the dots' colours.

    Each dot of a small front has its row's label.
    """
    ax = axes(ax)
    x, y, *others = objectives
    for place, (name, rows, pen) in enumerate(_groups(table.sort_values([*by, x]), by, "")):
        style: Any = {"marker": "oDs^v"[place % 5], "label": name, "gid": _NAMED}
        if others:
            shades = table[others[0]]
            style |= {"cmap": SEQUENTIAL, "vmin": shades.min(), "vmax": shades.max()}
            dots = ax.scatter(rows[x], rows[y], 24, rows[others[0]], **style)
        else:
            ax.plot(rows[x], rows[y], markersize=4, **style, **pen)
    for row, point in table[[x, y]].iterrows() if len(table) <= _FEW_DOTS else ():
        ax.annotate(str(row), tuple(point), (4, 3), textcoords="offset points", fontsize="x-small")
    if others:
        ax.figure.colorbar(dots, ax=ax, label=label(others[0]), format=_THOUSANDS, location="top")
    if by:
        _legend(ax, _heading(by))
    ax.set(xlabel=label(x), ylabel=label(y))
    ax.xaxis.set_major_formatter(_THOUSANDS)
    ax.yaxis.set_major_formatter(_THOUSANDS)
    ax.grid()
    return ax


@styled
def heat_map(
    table: pd.DataFrame,
    value: str,
    rows: Sequence[str],
    column: str,
    *,
    title: str = SCORE,
    ax: Axes | None = None,
) -> Axes:
    """A grid of `value` ± half its interval. Colours span the intervals, so noise looks flat."""
    table = table.sort_values([*_columns(rows), column]).reset_index(drop=True)
    y, row_names = pd.factorize(np.array(_names(table, rows)))
    x, column_names = pd.factorize(table[column], sort=True)
    grid = np.full((len(row_names), len(column_names)), np.nan)
    grid[y, x] = table[value]
    bounds = table.reindex(columns=[value, f"{value}_low", f"{value}_high"]).to_numpy(float)
    ax = axes(ax, (2.4 + 0.95 * grid.shape[1], 1.2 + 0.7 * grid.shape[0]))
    image = ax.imshow(
        grid, cmap=SEQUENTIAL, vmin=np.nanmin(bounds), vmax=np.nanmax(bounds), aspect="auto"
    )
    for row, place, (mean, low, high) in zip(y.tolist(), x.tolist(), bounds, strict=True):
        text = number(mean) + ("" if np.isnan(low) else f"\n± {number((high - low) / 2)}")
        colour = "white" if np.asarray(image.norm(mean)) < 0.55 else "black"
        ax.text(place, row, text, ha="center", va="center", color=colour)
    ax.set_xticks(range(len(column_names)), map(str, column_names))
    ax.set_yticks(range(len(row_names)), row_names)
    ax.set(xlabel=label(column), ylabel=_heading(rows))
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    ax.figure.colorbar(image, ax=ax, label=title, format=_THOUSANDS).outline.set_visible(False)
    return ax


@styled
def estimates(
    table: pd.DataFrame,
    values: str | Mapping[str, str],
    by: Sequence[str],
    *,
    title: str = SCORE,
    ax: Axes | None = None,
) -> Axes:
    """A row for each of the table's, with a dot and interval for each column in `values`.

    A mapping gives the columns' names in the legend.
    """
    series = {values: ""} if isinstance(values, str) else values
    series = {value: name for value, name in series.items() if table[value].notna().any()}
    ax = axes(ax, (6.4, 1.0 + 0.34 * len(table)))
    for place, (value, name) in enumerate(series.items()):
        y = np.arange(len(table)) + 0.2 * (place - (len(series) - 1) / 2)
        colour = COLOURS[place % len(COLOURS)]
        marker = "oDs^"[place % 4]
        if f"{value}_low" in table:
            ax.hlines(y, table[f"{value}_low"], table[f"{value}_high"], color=colour)
        ax.plot(table[value], y, marker, color=colour, markersize=4.5, label=name, gid=_NAMED)
    ax.set_yticks(range(len(table)), _names(table, by))
    ax.set(xlabel=title, ylabel=_heading(by), ylim=(len(table) - 0.5, -0.5))
    ax.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    ax.xaxis.set_major_formatter(_THOUSANDS)
    ax.grid(axis="x")
    if len(series) > 1:
        _legend(ax)
    return ax


@styled
def tournament(
    scores: pd.DataFrame, pacmen: pd.DataFrame, teams: pd.DataFrame, notes: Sequence[str] = ()
) -> Axes:
    """The score matrix in order of rank, beside both rankings. Returns the matrix's axes."""
    rows, columns = len(pacmen), len(teams)
    size = (6.2 + 0.85 * columns, max(1.6 + 0.55 * rows, 1.9 + 0.3 * (rows + columns)))
    mosaic: Any = [["scores", "pacmen"], ["scores", "teams"]]
    _, panels = plt.subplot_mosaic(
        mosaic, figsize=size, width_ratios=[1 + 0.85 * columns, 2.6], height_ratios=[rows, columns]
    )
    order = {"pacman": pacmen["pacman"], "ghosts": teams["ghosts"]}
    ranked = scores.astype({name: pd.CategoricalDtype(names) for name, names in order.items()})
    ax = heat_map(ranked, "score", ["pacman"], "ghosts", title="", ax=panels["scores"])
    ax.set_xticks(ax.get_xticks(), teams["ghosts"], rotation=30, ha="right")
    ax.set(title=SCORE, xlabel="Ghosts", ylabel="Pac-Man")
    for name, table, title in (
        ("pacmen", pacmen, "Pac-Man: higher is better"),
        ("teams", teams, "Ghosts: lower is better"),
    ):
        panel = estimates(table, "score", [table.columns[1]], title="", ax=panels[name])
        panel.set(title=title, ylabel="")
        panel.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    panels["teams"].set_xlabel("Mean score over all opponents")
    if notes:
        lines = [textwrap.fill(note, int(13 * size[0])) for note in notes]
        panels["scores"].figure.supxlabel("\n".join(lines), x=0.01, ha="left", fontsize="medium")
    return ax


def paper_against_ours(
    table: pd.DataFrame,
    value: str,
    by: Sequence[str],
    *,
    title: str = SCORE,
    ax: Axes | None = None,
) -> Axes:
    """Our estimate of `value`, with its interval, beside the column `VALUE_paper`."""
    return estimates(table, {value: "Ours", f"{value}_paper": "Paper"}, by, title=title, ax=ax)


@styled
def distributions(
    games: pd.DataFrame, by: Sequence[str] = (), value: str = "score", *, ax: Axes | None = None
) -> Axes:
    """A histogram of `value` for each group of games, one below another, with its mean."""
    edges = np.histogram_bin_edges(games[value], int(np.clip(len(games) ** 0.5, 5, 60)))
    groups = {name: group[value] for name, group, _ in _groups(games, by, "")}
    shares = [100 * np.histogram(values, edges)[0] / len(values) for values in groups.values()]
    ax = axes(ax, (6.4, 2.0 + 0.5 * len(groups)))
    pitch = 1.12 * np.max(shares)
    floors = pitch * np.arange(len(groups))[::-1]
    for floor, share, values in zip(floors, shares, groups.values(), strict=True):
        ax.stairs(floor + share, edges, baseline=floor, fill=True, color=COLOURS[0], alpha=0.55)
        ax.vlines(values.mean(), floor, floor + 0.93 * pitch, color=INK, linewidth=1)
        ax.text(edges[-1], floor + 0.5 * pitch, f"mean {number(values.mean())}", ha="right")
    ax.set(xlabel=SCORE if value == "score" else label(value), ylabel=_heading(by) or "Games (%)")
    if by:
        ax.set_yticks(floors + 0.3 * pitch, list(groups))
        ax.tick_params(axis="y", length=0)
    ax.xaxis.set_major_formatter(_THOUSANDS)
    ax.set_ylim(0)
    return ax


@styled
def save(ax: Axes, stem: str | PathLike[str]) -> None:
    """Write the figure as STEM.pdf and STEM.png."""
    figure: Any = ax.figure
    stem = to_write(stem)
    figure.savefig(f"{stem}.pdf", metadata={"CreationDate": None})
    figure.savefig(f"{stem}.png")
