"""A controller's only window on the game: what one character can know."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..compiler.compiled_classes import ArrayProperty, compiled_class
from ..compiler.jit import compiled
from ..compiler.records import spanned
from . import futures, messages, moves, pill_search, streams
from .messages import DELAYS, EVERYONE
from .moves import (
    BLINKY,
    DIRECTIONS,
    GHOSTS,
    INKY,
    MOVE_LISTS,
    MOVES,
    PACMAN,
    PINKY,
    SUE,
    UNKNOWN,
)
from .rules import FULL
from .sight import visible
from .sighting import Sighting
from .simulator import Simulator
from .state import NEVER, NO_QUESTION, PLAYING, REAL, Character, Game, Match
from .streams import Stream
from .tables import NO_PILL, MazeTables, best_move, distance, flip_pill, has_pill
from .tick import needs_move, pacman_moves, send_to_lair

ANY_SIGHT = -1
_NOW = -1  # a message's stamp, unless one is given


@compiled_class
@dataclass(slots=True)
class View:
    """Controllers use the public names, which never give away what is out of sight.

    Whatever takes a node, a move or a character checks it. docs/controllers.md lists the names
    that users can rely on.
    """

    me: int  # BLINKY, PINKY, INKY, SUE or PACMAN
    genes: Any
    memory: Any  # kept from tick to tick
    _simulator: Simulator
    _match: Match
    _stamp: int  # which match that was when the view was made
    _maze: MazeTables
    _stream: Stream
    _sight: int

    @property
    def _current(self) -> Match:
        if self._stamp != REAL and self._stamp != self._match.stamp:
            raise ValueError("this imagined game has expired: only the latest 1,000 are kept")
        return self._match

    @property
    def _game(self) -> Game:
        return self._current.game

    def _body_of(self, who: int) -> Character:
        return _body(self._game, who)

    def _checked(self, node: int) -> int:
        if node == UNKNOWN:
            raise ValueError("this node is pw.UNKNOWN: test for that before you use it")
        if not 0 <= node < self.maze.node_count:
            raise ValueError("this number is not a node of the maze")
        return node

    # This character

    @property
    def node(self) -> int:
        return _whole(self._body_of(self.me).node)

    @property
    def last_move(self) -> int:
        return _whole(self._body_of(self.me).last_move)

    @property
    def edible_time(self) -> int:
        return _whole(self._body_of(self.me).edible_time)

    @property
    def lair_time(self) -> int:
        return _whole(self._body_of(self.me).lair_time)

    @property
    def needs_move(self) -> bool:
        return self.me == PACMAN or needs_move(self._body_of(self.me), self.maze)

    @property
    def exits(self) -> int:
        """The moves that lead to a neighbour, as bits."""
        return _whole(self.maze.nodes[self._body_of(self.me).node].exits)

    @property
    def legal_set(self) -> int:
        """`legal_moves` as bits."""
        if self.me == PACMAN:
            return pacman_moves(self._game.pacman, self.maze, self._simulator.options)
        return moves.onward(self.exits, self.last_move)

    @ArrayProperty
    def legal_moves(self) -> tuple[Any]:
        """In the lair, only NEUTRAL."""
        legal = self.legal_set
        return (MOVE_LISTS[legal, : max(moves.count(legal), 1)],)

    @ArrayProperty
    def data(self) -> tuple[Any]:
        """Bytes, for a controller that needs more than a few numbers."""
        return (spanned(self._simulator.bindings[self.me // PACMAN].data),)

    @ArrayProperty
    def notepad(self) -> tuple[Any]:
        """Rows with an integer for each node, all 0 when a game starts."""
        return (spanned(self._simulator.notepads)[self.me].rows,)

    def explain(self, reason: int) -> None:
        """Record why this move was chosen; a replay keeps the number."""
        self._match.agents[self.me].reason = reason

    @property
    def _is_recorded(self) -> bool:
        """Lets a controller skip work that only a replay would show."""
        return len(spanned(self._simulator.beliefs)) > 0

    def suspect(self, who: int, node: int) -> None:
        """Have the replay mark a node where a character is believed to be."""
        simulator = self._simulator
        who = _character(who)
        node = self._checked(node)
        if simulator.belief_count < len(spanned(simulator.beliefs)):
            belief = spanned(simulator.beliefs)[simulator.belief_count]
            belief.clock, belief.who, belief.node = simulator.match.game.clock, who, node
            simulator.belief_count += 1

    # Common knowledge

    @property
    def score(self) -> int:
        return _whole(self._game.score)

    @property
    def lives(self) -> int:
        return _whole(self._game.lives)

    @property
    def level(self) -> int:
        return _whole(self._game.level)

    @property
    def clock(self) -> int:
        return _whole(self._game.clock)

    @property
    def level_clock(self) -> int:
        return _whole(self._game.level_clock)

    @property
    def ticks_left(self) -> int:
        """Until a limit ends this level, or the game."""
        options = self._simulator.options
        return min(options.level_limit - self.level_clock, options.tick_limit - self.clock)

    @property
    def pills_left(self) -> int:
        return _whole(self._game.pills_left)

    @property
    def power_pills_left(self) -> int:
        return _whole(self._game.power_pills_left)

    def was_eaten(self, who: int) -> bool:
        return self._game.eaten[_character(who)] > 0

    @property
    def pill_was_eaten(self) -> bool:
        return self._game.pill_eaten

    @property
    def power_pill_was_eaten(self) -> bool:
        return self._game.power_pill_eaten

    @property
    def over(self) -> bool:
        return self._game.ending != PLAYING

    # The maze

    @property
    def maze(self) -> MazeTables:
        return (
            self._maze if self._stamp == REAL else spanned(self._simulator.mazes)[self._game.maze]
        )

    @property
    def node_count(self) -> int:
        return self.maze.node_count

    @property
    def pill_count(self) -> int:
        return self.maze.pill_count

    @property
    def power_pill_count(self) -> int:
        return self.maze.power_pill_count

    def start_of(self, who: int) -> int:
        """Where she starts, unless the rules make that random, or where a ghost comes out."""
        if _character(who) == PACMAN:
            return _whole(self.maze.pacman_start)
        return _whole(self.maze.ghost_starts[who])

    def pill_node(self, number: int) -> int:
        if not 0 <= number < self.maze.pill_count:
            raise IndexError("a pill's number is from 0 to view.pill_count - 1")
        return _whole(self.maze.pill_nodes[number])

    def power_pill_node(self, number: int) -> int:
        if not 0 <= number < self.maze.power_pill_count:
            raise IndexError("a power pill's number is from 0 to view.power_pill_count - 1")
        return _whole(self.maze.pill_nodes[self.maze.pill_count + number])

    def position(self, node: int) -> tuple[int, int]:
        place = self.maze.nodes[self._checked(node)]
        return _whole(place.x), _whole(place.y)

    def is_junction(self, node: int) -> bool:
        return self.maze.nodes[self._checked(node)].junction

    def neighbour(self, node: int, move: int) -> int:
        """Where a move leads; to the node itself if there is a wall."""
        place = self.maze.nodes[self._checked(node)]
        return _whole(place.neighbours[valid(move)]) if valid(move) < DIRECTIONS else node

    def corridor(self, node: int, move: int) -> tuple[int, int, int]:
        """The junction or dead end that a move leads on to, the steps there, and the last move."""
        if valid(move) == moves.NEUTRAL:
            return self._checked(node), 0, moves.NEUTRAL
        corridor = self.maze.corridors[self._checked(node), valid(move)]
        return _whole(corridor.end), _whole(corridor.steps), _whole(corridor.last_move)

    def distance(self, node: int, other: int) -> int:
        return _whole(distance(self.maze, self._checked(node), self._checked(other)))

    def distance_to(self, node: int) -> int:
        return _whole(distance(self.maze, self.node, self._checked(node)))

    def towards(self, node: int) -> int:
        """The legal move that ends nearest to `node`."""
        return best_move(self.maze, self.node, self.legal_set, self._checked(node), 1)

    def away_from(self, node: int) -> int:
        """The legal move that ends furthest from `node`."""
        return best_move(self.maze, self.node, self.legal_set, self._checked(node), -1)

    # Sight

    def sees(self, node: int) -> bool:
        return self._sees(self._checked(node))

    def _sees(self, node: int) -> bool:
        limit = self._simulator.options.sight_limit
        return visible(self.maze, self._sight, limit, self._body_of(self.me), node)

    def _look_at(self, who: int) -> tuple[bool, int, int, int, int]:
        body = self._body_of(who)
        if not self._sees(body.node):
            return False, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN
        edible_time = _whole(body.edible_time)
        lair_time = _whole(body.lair_time)
        return True, _whole(body.node), _whole(body.last_move), edible_time, lair_time

    @property
    def pacman(self) -> Sighting:
        return Sighting(*self._look_at(PACMAN))

    def ghost(self, number: int) -> Sighting:
        if not 0 <= number < GHOSTS:
            raise IndexError("a ghost's number is from 0 to 3")
        return Sighting(*self._look_at(number))

    @property
    def ghosts(self) -> "tuple[Sighting, ...]":
        return self.ghost(BLINKY), self.ghost(PINKY), self.ghost(INKY), self.ghost(SUE)

    @property
    def fruit(self) -> int:
        """The fruit's node; UNKNOWN if there is none in sight."""
        game = self._game
        return (
            _whole(game.fruit.node) if game.fruit_time and self._sees(game.fruit.node) else UNKNOWN
        )

    def sees_pill(self, node: int) -> bool:
        """Whether a node is in sight and has a pill of either kind."""
        pill = self.maze.nodes[self._checked(node)].pill
        return pill != NO_PILL and pill_search.sees_pill(self, pill)

    def sees_pill_number(self, pill: int) -> bool:
        """As `sees_pill`, in the tables' numbering."""
        if not 0 <= pill < self.maze.pill_count + self.maze.power_pill_count:
            raise IndexError("there is no pill with this number")
        return pill_search.sees_pill(self, pill)

    @property
    def first_pill_in_range(self) -> int:
        """No pill with a lower number is in sight."""
        return _whole(pill_search.first_candidate(self))

    def nearest_pill(self, power_pills: bool = True) -> int:
        """The node of the nearest pill in sight, with or without the power pills; or UNKNOWN."""
        pill = pill_search.nearest_pill(self, power_pills)
        return UNKNOWN if pill == NO_PILL else _whole(self.maze.pill_nodes[pill])

    def nearest_power_pill(self) -> int:
        """The node of the nearest power pill in sight, or UNKNOWN."""
        nearest = UNKNOWN
        for number in range(self.maze.power_pill_count):
            node = self.power_pill_node(number)
            if self.sees_pill(node) and (
                nearest == UNKNOWN or self.distance_to(node) < self.distance_to(nearest)
            ):
                nearest = node
        return nearest

    # Chance

    def random(self) -> float:
        return streams.next_float(self._stream)

    def chance(self, probability: float) -> bool:
        return streams.next_float(self._stream) < probability

    def below(self, bound: int) -> int:
        if not 0 < bound < 2**31:
            raise ValueError("below(bound) needs a bound from 1 to 2**31 - 1")
        return streams.below(self._stream, bound)

    def random_onward(self) -> int:
        """A random move that leads to a neighbour, and turns back only in a dead end."""
        options = moves.onward(self.exits, self.last_move)
        return moves.nth(options, streams.below(self._stream, moves.count(options)))

    # Messages

    def send(self, kind: int, value: int, stamp: int = _NOW, recipient: int = EVERYONE) -> None:
        """The stamp is the clock, unless another is given."""
        if self.me == PACMAN:
            raise ValueError("only ghosts can send messages")
        if not (0 <= kind < len(DELAYS) and EVERYONE <= recipient < GHOSTS):
            raise ValueError("a message needs a pw.MessageKind, and its recipient is from 0 to 3")
        if not (-(2**31) <= value < 2**31 and -(2**31) <= stamp < 2**31):
            raise ValueError("a message's value and stamp should fit 32 bits")
        stamp = self.clock if stamp == _NOW else stamp
        messages.send(self._match.post, self.clock, self.me, recipient, kind + 0, value, stamp)

    @ArrayProperty
    def inbox(self) -> tuple[Any]:
        """The messages that this ghost can read now, each with sender, kind, value and stamp."""
        if self.me == PACMAN:
            raise ValueError("only ghosts can read messages")
        post, due = self._match.post, messages.delivery(self.clock)
        return (post.inboxes[due, self.me, : post.counts[due, self.me]],)

    # Look-ahead

    def imagine(self, pacman: int = UNKNOWN) -> "View":
        """A game to play ahead in, made of what is in sight, and seen in full.

        Unseen ghosts stay in the lair. A ghost that cannot see Pac-Man says where to put her.
        """
        return self._in_future(self._imagine(pacman))

    def _imagine(self, pacman: int) -> int:
        seen = self._sees(self._game.pacman.node)
        if not seen and pacman == UNKNOWN:
            raise ValueError("Pac-Man is out of sight: say where to put her, as imagine(node)")
        future = futures.branch(self._simulator, self._match, self._stream)
        maze = self.maze
        game = future.game
        game.multiplier, game.last_reversal = 1, -1
        if not seen:
            game.pacman.node = self._outside(pacman)
            game.pacman.last_move = moves.NEUTRAL
        if self.fruit == UNKNOWN:
            game.fruit_time, game.fruit_came = 0, True
        for number in range(GHOSTS):
            if not self._sees(game.ghosts[number].node):
                send_to_lair(game.ghosts[number], maze, NEVER)
        pill_search.drop_unseen_pills(self, game.pills)
        return future.stamp

    def _in_future(self, stamp: int) -> "View":
        """Its genes, memory, notepad and random stream are still this character's own."""
        simulator = self._simulator
        match = futures.match_of(self._simulator, stamp)
        return View(
            self.me,
            self.genes,
            self.memory,
            simulator,
            match,
            stamp,
            self._maze,
            self._stream,
            FULL,
        )

    @property
    def _future(self) -> Match:
        if self._stamp == REAL:
            raise ValueError("only an imagined game can do this: start from view.imagine()")
        return self._current

    def _outside(self, node: int) -> int:
        if self._checked(node) == self.maze.lair:
            raise ValueError("nobody can be put in the lair")
        return node

    def copy(self) -> "View":
        """Another imagined game, in which chance takes its own course."""
        return self._in_future(self._copy())

    def _copy(self) -> int:
        return futures.branch(self._simulator, self._future, self._stream).stamp

    def step(self, move: int) -> None:
        """Play a tick. Unless requested, hunters chase, edible ghosts flee and she carries on."""
        self.request(self.me, move)
        futures.advance(self._simulator, self._future)

    def request(self, who: int, move: int) -> None:
        """Choose another character's move for the next step."""
        self._future.agents[_character(who)].request = valid(move)

    def place(
        self, who: int, node: int, last_move: int = moves.NEUTRAL, edible_time: int = 0
    ) -> None:
        """Put a character where it is believed to be."""
        if not 0 <= edible_time <= (0 if who == PACMAN else NEVER):
            raise ValueError("only a ghost has an edible time, from 0 to 255")
        body = _body(self._future.game, _character(who))
        body.node = self._outside(node)
        body.last_move = valid(last_move)
        body.edible_time, body.lair_time = edible_time, 0

    def confine(self, ghost: int, lair_time: int) -> None:
        """Put a ghost in the lair for some ticks."""
        if not (0 <= ghost < GHOSTS and 0 < lair_time <= NEVER):
            raise ValueError("a ghost is from 0 to 3, and a lair time from 1 to 255")
        send_to_lair(self._future.game.ghosts[ghost], self.maze, lair_time)

    def put_pill(self, node: int) -> None:
        """Put back a pill that is believed to be still there."""
        pill = self.maze.nodes[self._checked(node)].pill
        pills = self._future.game.pills
        if pill == NO_PILL:
            raise ValueError("the maze has no pill at this node")
        if not has_pill(pills, pill):
            flip_pill(pills, pill)
            self._future.agents[self.me].nearest.question = NO_QUESTION


@compiled
def _whole(value: int) -> int:
    """Numba's arithmetic on unsigned numbers wraps round, so controllers get signed ones."""
    return np.int64(value)  # type: ignore[return-value]


@compiled
def _body(game: Game, who: int) -> Character:
    return game.pacman if who == PACMAN else game.ghosts[who]


@compiled
def _character(who: int) -> int:
    if not 0 <= who <= PACMAN:
        raise ValueError("a character is 0 to 3 for a ghost, or pw.PACMAN")
    return who


@compiled
def valid(move: int) -> int:
    if not 0 <= move < MOVES:
        raise ValueError("a move is a pw.Move, or its number from 0 to 4")
    return _whole(move + 0)


@compiled
def view_of(
    simulator: Simulator,
    match: Match,
    stamp: int,
    who: int,
    stream_of: int,
    known_sight: int = ANY_SIGHT,
) -> View:
    """A character's view under the rules' sight, drawing from the stream of `stream_of`.

    A constant `known_sight` lets the compiler drop the other kinds.
    """
    genes = spanned(simulator.bindings[who // PACMAN].genes)
    memory = match.agents[who].memory
    maze = spanned(simulator.mazes)[match.game.maze]
    stream = match.agents[stream_of].stream
    sight = simulator.options.pacman_sight if who == PACMAN else simulator.options.ghost_sight
    return View(
        who,
        genes,
        memory,
        simulator,
        match,
        stamp,
        maze,
        stream,
        _whole(sight) if known_sight == ANY_SIGHT else known_sight,
    )


@compiled
def with_genes_and_memory(view: View, genes: Any, memory: Any) -> View:
    rest = (view._simulator, view._match, view._stamp, view._maze, view._stream, view._sight)
    return View(view.me, genes, memory, *rest)


@compiled
def imagined_view(future: View, who: int) -> View:
    """Another character's view in an imagined game, with its own memory and random stream."""
    return view_of(future._simulator, future._future, future._stamp, who, who)
