"""A match that tests can arrange by hand and advance with the compiled engine."""

from functools import cache

import numba
import numpy as np

import pacworkbench as pw
from pacworkbench.compiler.jit import address_of, call_at, compiled
from pacworkbench.compiler.records import span_of
from pacworkbench.engine import tick
from pacworkbench.engine.moves import NEUTRAL, PACMAN
from pacworkbench.engine.simulator import SIDES, Workspace
from pacworkbench.engine.state import NO_QUESTION, NO_REASON, REAL
from pacworkbench.engine.tables import pack_pills, unpack_pills
from pacworkbench.engine.view import view_of
from pacworkbench.players import find
from pacworkbench.players.turns import compiled_turn

NO_GENES, NO_DATA = np.empty(0), np.empty(0, "u1")
_start = numba.njit(lambda simulator, seed: tick.start(simulator, seed))
_tick = numba.njit(lambda simulator: tick.tick(simulator, simulator.match))
_call_at = numba.njit(lambda address, simulator: call_at(address, simulator))


@cache
def asker(function):
    """Compile a call of `function`, already marked `compiled`, on one character's view."""
    return numba.njit(
        lambda simulator, who: function(view_of(simulator, simulator.match, REAL, who, who))
    )


@compiled
def sees(view):
    return view.sees(int(view.genes[0]))


class Scene:
    def __init__(self, seed=0, **rules):
        self.rules = pw.Rules(**rules)
        self.workspace = Workspace(self.rules, futures=4, notepads=True)
        self.simulator = self.workspace.simulators[0]
        self.match = self.simulator["match"]
        _start(self.simulator, seed)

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
        self.match["agents"]["nearest"]["question"] = NO_QUESTION
        self.game["pills_left"] = pills[: self.maze["pill_count"]].sum()
        self.game["power_pills_left"] = pills[self.maze["pill_count"] :].sum()

    def _equip(self, side, genes, data):
        binding, self._kept = self.workspace.binding(side), (np.array(genes, float), data)
        binding["genes"], binding["data"] = map(span_of, self._kept)

    def ask(self, function, who, genes=NO_GENES, data=NO_DATA):
        self._equip(SIDES[who // PACMAN], genes, data)
        self.match["agents"]["reason"][who] = NO_REASON
        return asker(function)(self.simulator, who)

    def move_of(self, side, controller, who):
        controller = find(side, controller)
        if who == PACMAN:  # her turn asks only her, and is already compiled
            self._take_turn(controller)
            return self.match["agents"]["request"][who]
        return self.ask(controller.behaviour.choose, who, controller.genes, controller.data)

    def sees(self, who, x, y):
        return self.ask(sees, who, [self.node(x, y)])

    def tick(self, pacman=NEUTRAL):
        self.match["agents"]["request"] = [NEUTRAL] * 4 + [pacman]
        _tick(self.simulator)

    def _take_turn(self, controller):
        self._equip(controller.behaviour.side, controller.genes, controller.data)
        _call_at(
            address_of(compiled_turn(controller.behaviour, self.rules.scale).code), self.simulator
        )

    def play_tick(self, pacman, ghosts):
        self._take_turn(find("pacman", pacman))
        self._take_turn(find("ghosts", ghosts))
        _tick(self.simulator)
