"""A controller's only window on the game: what one character can know."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from . import messages, moves, streams
from .jit import compiled, compiled_class, copy_record
from .maze import PILL_WORDS, Maze, has_pill, remove_pill
from .messages import EVERYONE
from .moves import DIRECTIONS, GHOSTS, NEUTRAL, PACMAN, UNKNOWN
from .rules import FORWARD, LINE
from .sight import visible
from .state import NO_REASON, Character, Match
from .streams import Stream
from .tick import needs_move, restart_minds, send_to_lair

_LONGEST_LAIR_TIME = 255


class Sighting(NamedTuple):
    """Another character. Unless `visible`, every other field is UNKNOWN."""

    visible: bool
    node: int
    last_move: int
    edible_time: int
    lair_time: int


@compiled_class
@dataclass(frozen=True)
class View:
    """Controllers use the public names, which never give away what is out of sight."""

    me: int  # BLINKY, PINKY, INKY, SUE or PACMAN
    maze: Maze
    mazes: Any
    genes: Any
    data: Any  # bytes, for a controller that needs more than a few numbers
    _match: Match
    _imagined: Match
    _body: Character
    _stream: Stream
    _sight: int

    # This character

    @property
    def node(self) -> int:
        return self._body.node

    @property
    def last_move(self) -> int:
        return self._body.last_move

    @property
    def edible_time(self) -> int:
        return self._body.edible_time

    @property
    def needs_move(self) -> bool:
        return self.me == PACMAN or needs_move(self._body, self.maze)

    @property
    def exits(self) -> int:
        """The set of moves that lead to a neighbour."""
        return self.maze.nodes[self.node].exits

    @property
    def legal_moves(self) -> int:
        return self.exits if self.me == PACMAN else moves.onward(self.exits, self.last_move)

    @property
    def memory(self) -> Any:
        """Integers kept from tick to tick, all UNKNOWN when a game starts."""
        return self._match.minds[self.me].memory

    @property
    def notepad(self) -> Any:
        """Rows of integers to work in, one for each node. Nothing clears it between games."""
        return self._match.notepads[self.me]

    def explain(self, reason: int) -> None:
        """Record why this move was chosen; a replay keeps the number."""
        self._match.minds[self.me].reason = reason

    # Common knowledge

    @property
    def score(self) -> int:
        return self._match.game.score

    @property
    def lives(self) -> int:
        return self._match.game.lives

    @property
    def level(self) -> int:
        return self._match.game.level

    @property
    def maze_number(self) -> int:
        return self._match.game.maze

    @property
    def clock(self) -> int:
        return self._match.game.clock

    @property
    def level_clock(self) -> int:
        return self._match.game.level_clock

    @property
    def pills_left(self) -> int:
        return self._match.game.pills_left

    @property
    def power_pills_left(self) -> int:
        return self._match.game.power_pills_left

    def was_eaten(self, who: int) -> bool:
        game = self._match.game
        return game.pacman.eaten if who == PACMAN else game.ghosts[who].eaten

    @property
    def pill_was_eaten(self) -> bool:
        return self._match.game.pill_eaten

    @property
    def power_pill_was_eaten(self) -> bool:
        return self._match.game.power_pill_eaten

    # Sight

    def sees(self, node: int) -> bool:
        return visible(self.maze, self._sight, self._match.options.sight_limit, self._body, node)

    @property
    def pacman(self) -> Sighting:
        return self._look_at(self._match.game.pacman)

    def ghost(self, number: int) -> Sighting:
        return self._look_at(self._match.game.ghosts[number])

    def _look_at(self, other: Character) -> Sighting:
        seen = self.sees(other.node)
        hide = 0 if seen else UNKNOWN  # all bits set
        return Sighting(
            seen,
            other.node | hide,
            other.last_move | hide,
            other.edible_time | hide,
            other.lair_time | hide,
        )

    @property
    def fruit(self) -> int:
        """The fruit's node; UNKNOWN if there is none in sight."""
        game = self._match.game
        return game.fruit.node if game.fruit_time and self.sees(game.fruit.node) else UNKNOWN

    def sees_pill(self, pill: int) -> bool:
        """Whether a pill, in the maze's numbering, is both visible and still there."""
        return has_pill(self._match.game.pills, pill) and self.sees(self.maze.pill_nodes[pill])

    def sees_power_pill(self, number: int) -> bool:
        return self.sees_pill(self.maze.pill_count + number)

    def power_pill_node(self, number: int) -> int:
        return self.maze.pill_nodes[self.maze.pill_count + number]

    def nearest_pill(self, power_pills: bool) -> int:
        """The node of the nearest visible pill, with or without the power pills; or UNKNOWN."""
        maze, pills = self.maze, self._match.game.pills
        if self._sight in (LINE, FORWARD):
            in_line = 0
            for word in range(PILL_WORDS):
                in_line |= maze.pills_in_line[self.node, word] & pills[word]
            if in_line == 0:
                return UNKNOWN
        for rank in range(maze.pill_count + maze.power_pill_count):
            pill = maze.pills_by_distance[self.node, rank]
            if self.sees_pill(pill) and (power_pills or pill < maze.pill_count):
                return maze.pill_nodes[pill]
        return UNKNOWN

    # Paths

    def distance_to(self, node: int) -> int:
        return self.maze.distance[self.node, node]

    def towards(self, node: int) -> int:
        """The legal move that ends nearest to `node`; the first if `node` is UNKNOWN."""
        return self._best_move(node, 1)

    def away_from(self, node: int) -> int:
        """The legal move that ends furthest from `node`; the first if `node` is UNKNOWN."""
        return self._best_move(node, -1)

    def _best_move(self, target: int, sign: int) -> int:
        legal = self.legal_moves
        if target == UNKNOWN:
            return moves.nth(legal, 0)
        # The move sits in a rank's low bits, so the least rank also breaks ties.
        best = 2**30 + NEUTRAL
        for move in range(DIRECTIONS):
            distance = self.maze.distance[target, self.maze.nodes[self.node].neighbours[move]]
            wall = (~legal >> move & 1) << 31
            best = min(best, wall + 8 * sign * distance + move)
        return best & 7

    # Chance

    def chance(self, probability: float) -> bool:
        return streams.next_float(self._stream) < probability

    def below(self, bound: int) -> int:
        return streams.below(self._stream, bound)

    def random_onward(self) -> int:
        """A random move that leads to a neighbour without turning back."""
        options = moves.onward(self.exits, self.last_move)
        return moves.nth(options, self.below(moves.count(options)))

    # Messages

    def send(self, kind: int, value: int, stamp: int, recipient: int = EVERYONE) -> None:
        if self.me == PACMAN:
            raise ValueError("only ghosts can send messages")
        messages.send(self._match.post, self.clock, self.me, recipient, kind, value, stamp)

    @property
    def inbox(self) -> Any:
        """The messages that this ghost can read now, each with sender, kind, value and stamp."""
        if self.me == PACMAN:
            raise ValueError("only ghosts can read messages")
        post, due = self._match.post, messages.delivery(self.clock)
        return post.inboxes[due, self.me, : post.counts[due, self.me]]

    # Look-ahead

    def imagine(self) -> Match:
        """A fresh copy of the match with only what is visible, and streams of its own.

        Unseen ghosts wait in the lair. The copy lasts until the next call.
        """
        if not self.pacman.visible:
            raise ValueError("a ghost cannot imagine a match without seeing Pac-Man")
        copy = self._imagined
        copy_record(copy.game, self._match.game)
        copy.game.multiplier, copy.game.last_reversal = 1, -1
        if self.fruit == UNKNOWN:
            copy.game.fruit_time, copy.game.fruit_came = 0, True
        restart_minds(copy, streams.bits(self._stream, 48))
        for number in range(GHOSTS):
            if not self.ghost(number).visible:
                send_to_lair(copy.game.ghosts[number], self.maze, _LONGEST_LAIR_TIME)
        for pill in range(self.maze.pill_count + self.maze.power_pill_count):
            if not self.sees_pill(pill):
                remove_pill(copy.game.pills, pill)
        return copy


@compiled
def pacman_view(match: Match, imagined: Match, mazes: Any, genes: Any, data: Any) -> View:
    game, mind = match.game, match.minds[PACMAN]
    mind.reason = NO_REASON
    sight = match.options.pacman_sight
    return View(
        PACMAN,
        mazes[game.maze],
        mazes,
        genes,
        data,
        match,
        imagined,
        game.pacman,
        mind.stream,
        sight,
    )


@compiled
def ghost_view(
    match: Match, imagined: Match, mazes: Any, genes: Any, data: Any, ghost: int, stream_of: int
) -> View:
    game, stream = match.game, match.minds[stream_of].stream
    match.minds[ghost].reason = NO_REASON
    sight = match.options.ghost_sight
    return View(
        ghost,
        mazes[game.maze],
        mazes,
        genes,
        data,
        match,
        imagined,
        game.ghosts[ghost],
        stream,
        sight,
    )
