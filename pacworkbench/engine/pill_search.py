"""Which pills a character sees, and which of them is nearest."""

from typing import TYPE_CHECKING, Any

from ..compiler.jit import compiled
from .moves import contains
from .rules import FORWARD, FULL, LINE, SIGHTS
from .tables import NO_PILL, distance, flip_pill, has_pill, ways

if TYPE_CHECKING:
    from .view import View


@compiled
def sees_pill(view: "View", pill: int) -> bool:
    maze = view.maze
    if view._sight != LINE:
        return has_pill(view._game.pills, pill) and view._sees(maze.pill_nodes[pill])
    return (
        has_pill(maze.pills_in_line[view.node], pill) & has_pill(view._game.pills, pill)
        and distance(maze, view.node, maze.pill_nodes[pill]) <= view._simulator.options.sight_limit
    )


@compiled
def count_in_sight(view: "View", places: int) -> int:
    """How many pills it sees in that many of the nearest places for one."""
    maze, game, count = view.maze, view._game, 0
    nearest = maze.pills_by_distance[view.node]
    if view._sight == FULL and places == maze.pill_count + maze.power_pill_count:
        return int(game.pills_left) + int(game.power_pills_left)
    for rank in range(places):
        pill = nearest[rank]
        count += has_pill(game.pills, pill) if view._sight == FULL else sees_pill(view, pill)
    return count


@compiled
def first_candidate(view: "View") -> int:
    """No pill with a lower number is in sight."""
    return view.maze.first_in_line[view.node] if _along_lines(view) else 0


@compiled
def nearest_pill(view: "View", power_pills: bool) -> int:
    """Its number, or NO_PILL. In a tie, the lowest."""
    last = view._match.agents[view.me].nearest
    if not is_nearing_pill(view, power_pills):
        pill = _search(view, power_pills)
        if pill == NO_PILL:
            return NO_PILL
        last.question, last.pill = _question(view, power_pills), pill
    last.node = view.node
    return last.pill


@compiled
def is_nearing_pill(view: "View", power_pills: bool) -> bool:
    """Whether the last step was towards the last nearest pill, and brought no other into sight.

    None can then have overtaken it.
    """
    maze, move, last = view.maze, view.last_move, view._match.agents[view.me].nearest
    if last.question != _question(view, power_pills):
        return False
    safe = ways(maze, last.node, maze.pill_nodes[last.pill]) & 15
    if view._sight == LINE and has_pill(maze.pills_in_line[view.node], last.pill):
        safe &= maze.nothing_new[last.node]
    elif view._sight != FULL:
        return False
    return (
        has_pill(view._game.pills, last.pill) & contains(safe, move)
        and maze.nodes[last.node].neighbours[move] == view.node
    )


@compiled
def drop_unseen_pills(view: "View", pills: Any) -> None:
    """From a copy of the game's set."""
    if view._sight == FULL:
        return
    for word in range(len(pills) if _along_lines(view) else 0):
        pills[word] &= view.maze.pills_in_line[view.node, word]
    for rank in range(_candidates(view)):
        pill = _candidate(view, rank)
        if has_pill(pills, pill) and not sees_pill(view, pill):
            flip_pill(pills, pill)


@compiled
def _along_lines(view: "View") -> bool:
    return view._sight in (LINE, FORWARD)


@compiled
def _candidates(view: "View") -> int:
    """How many pills' places may be in sight."""
    maze = view.maze
    lined = _along_lines(view)
    return maze.count_in_line[view.node] if lined else maze.pill_count + maze.power_pill_count


@compiled
def _candidate(view: "View", rank: int) -> int:
    """Nearest first."""
    if _along_lines(view):
        return view.maze.line_pills_first[view.node, rank]
    return view.maze.pills_by_distance[view.node, rank]


@compiled
def _search(view: "View", power_pills: bool) -> int:
    maze, pills = view.maze, view._game.pills
    if _along_lines(view):
        in_line = 0
        for word in range(len(pills)):
            in_line |= maze.pills_in_line[view.node, word] & pills[word]
        if in_line == 0:
            return NO_PILL
    for rank in range(_candidates(view)):
        pill = _candidate(view, rank)
        wanted = has_pill(pills, pill) and (power_pills or pill < maze.pill_count)
        if wanted and sees_pill(view, pill):
            return pill
    return NO_PILL


@compiled
def _question(view: "View", power_pills: bool) -> int:
    return (view.level * len(SIGHTS) + view._sight) * 2 + power_pills
