"""A match that tests can arrange by hand and advance with the compiled engine."""

from functools import cache

import numba
import numpy as np

import pacworkbench as pw
from pacworkbench.controllers import find
from pacworkbench.controllers.turns import compiled_turn
from pacworkbench.engine import tick
from pacworkbench.engine.desk import SIDES, Workspace
from pacworkbench.engine.jit import address_of, call_at, compiled
from pacworkbench.engine.moves import NEUTRAL, PACMAN
from pacworkbench.engine.records import span_of
from pacworkbench.engine.state import NO_QUESTION, NO_REASON, REAL
from pacworkbench.engine.tables import pack_pills, unpack_pills
from pacworkbench.engine.view import view_of

NO_GENES, NO_DATA = np.empty(0), np.empty(0, "u1")
_start = numba.njit(lambda desk, seed: tick.start(desk, seed))
_tick = numba.njit(lambda desk: tick.tick(desk, desk.match))
_call_at = numba.njit(lambda address, desk: call_at(address, desk))


@cache
def asker(function):
    """Compile a call of `function`, already marked `compiled`, on one character's view."""
    return numba.njit(lambda desk, who: function(view_of(desk, desk.match, REAL, who, who)))


@compiled
def sees(view):
    return view.sees(int(view.genes[0]))


class Scene:
    def __init__(self, seed=0, **rules):
        self.rules = pw.Rules(**rules)
        self.workspace = Workspace(self.rules, futures=4, notepads=True)
        self.desk = self.workspace.desks[0]
        self.match = self.desk["match"]
        _start(self.desk, seed)

    @property
    def game(self):
        return self.match["game"]

    @property
    def maze(self):
        return self.workspace.mazes[self.game["maze"]]

    def body(self, who):
        return self.game["pacman"] if who == PACMAN else self.game["ghosts"][who]

    def node(self, x, y):
        nodes = self.maze["nodes"][: self.maze["node_count"]]
        (node,) = np.flatnonzero((nodes["x"] == x) & (nodes["y"] == y))
        return node

    def put(self, who, x, y, last_move=NEUTRAL, edible_time=0):
        body = self.body(who)
        body["node"], body["last_move"] = self.node(x, y), last_move
        body["edible_time"], body["lair_time"] = edible_time, 0

    def where(self, who):
        node = self.maze["nodes"][self.body(who)["node"]]
        return node["x"], node["y"]

    @property
    def pills(self):
        return unpack_pills(self.game["pills"]).astype(bool)

    def keep_pills(self, *places):
        pills = np.zeros_like(self.pills)
        pills[[self.maze["nodes"]["pill"][self.node(*place)] for place in places]] = True
        self.game["pills"] = pack_pills(pills, len(self.game["pills"]))
        self.match["minds"]["nearest"]["question"] = NO_QUESTION
        self.game["pills_left"] = pills[: self.maze["pill_count"]].sum()
        self.game["power_pills_left"] = pills[self.maze["pill_count"] :].sum()

    def _equip(self, side, genes, data):
        seat, self._kept = self.workspace.seat(side), (np.array(genes, float), data)
        seat["genes"], seat["data"] = map(span_of, self._kept)

    def ask(self, function, who, genes=NO_GENES, data=NO_DATA):
        self._equip(SIDES[who // PACMAN], genes, data)
        self.match["minds"]["reason"][who] = NO_REASON
        return asker(function)(self.desk, who)

    def move_of(self, side, controller, who):
        controller = find(side, controller)
        if who == PACMAN:  # her turn asks only her, and is already compiled
            self._take_turn(controller)
            return self.match["minds"]["request"][who]
        return self.ask(controller.behaviour.choose, who, controller.genes, controller.data)

    def sees(self, who, x, y):
        return self.ask(sees, who, [self.node(x, y)])

    def tick(self, pacman=NEUTRAL):
        self.match["minds"]["request"] = [NEUTRAL] * 4 + [pacman]
        _tick(self.desk)

    def _take_turn(self, controller):
        self._equip(controller.behaviour.side, controller.genes, controller.data)
        _call_at(address_of(compiled_turn(controller.behaviour, self.rules.scale).code), self.desk)

    def play_tick(self, pacman, ghosts):
        self._take_turn(find("pacman", pacman))
        self._take_turn(find("ghosts", ghosts))
        _tick(self.desk)
