"""A match that tests can arrange by hand and advance with the compiled engine."""

from functools import cache

import numba
import numpy as np

import pacworkbench as pw
from pacworkbench.controllers import find
from pacworkbench.controllers.controller import compiled_turn
from pacworkbench.engine import tick
from pacworkbench.engine.jit import compiled, span
from pacworkbench.engine.maze_files import pack_pills, standard_mazes, unpack_pills
from pacworkbench.engine.moves import NEUTRAL, PACMAN
from pacworkbench.engine.state import new_matches
from pacworkbench.engine.view import ghost_view, pacman_view

MAZES = standard_mazes()
NO_GENES, NO_DATA = np.empty(0), np.empty(0, "u1")
_start = numba.njit(lambda match, mazes, seed: tick.start(match, mazes, seed))
_tick = numba.njit(lambda match, mazes: tick.tick(match, mazes))


@cache
def asker(function):
    """Compile a call of `function`, already marked `compiled`, on one character's view."""

    @numba.njit
    def ask(match, imagined, mazes, genes, data, who):
        if who == PACMAN:
            view = pacman_view(match, imagined, mazes, genes, data)
        else:
            view = ghost_view(match, imagined, mazes, genes, data, who, who)
        return function(view)

    return ask


@cache
def taker(turn):
    @numba.njit
    def take(match, imagined, mazes, genes, data):
        turn(match, imagined, span(mazes), span(genes), span(data))

    return take


@compiled
def sees(view):
    return view.sees(int(view.genes[0]))


class Scene:
    def __init__(self, seed=0, **rules):
        self.rules = pw.Rules(**rules)
        self.matches = new_matches(self.rules)
        _start(self.match, MAZES, seed)

    @property
    def match(self):
        return self.matches[0]

    @property
    def game(self):
        return self.match["game"]

    @property
    def maze(self):
        return MAZES[self.game["maze"]]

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
        self.game["pills"] = pack_pills(pills)
        self.game["pills_left"] = pills[: self.maze["pill_count"]].sum()
        self.game["power_pills_left"] = pills[self.maze["pill_count"] :].sum()

    def ask(self, function, who, genes=NO_GENES, data=NO_DATA):
        return asker(function)(*self.matches, MAZES, np.asarray(genes, float), data, who)

    def move_of(self, side, controller, who):
        controller = find(side, controller)
        return self.ask(controller.behaviour.choose, who, controller.genes, controller.data)

    def sees(self, who, x, y):
        return self.ask(sees, who, [self.node(x, y)])

    def tick(self, pacman=NEUTRAL):
        self.match["minds"]["request"] = [NEUTRAL] * 4 + [pacman]
        _tick(self.match, MAZES)

    def play_tick(self, pacman, ghosts):
        for controller in (find("pacman", pacman), find("ghosts", ghosts)):
            turn = taker(compiled_turn(controller.behaviour))
            turn(*self.matches, MAZES, controller.genes.astype(float), controller.data)
        _tick(self.match, MAZES)
