"""Rules with messages, from the thesis's section 6.2.1. docs/readings.md has our readings."""

import itertools

import numpy as np
import pandas as pd

from ..compiler.jit import compiled
from ..engine.messages import I_AM, I_AM_HEADING, PACMAN_SEEN
from ..engine.moves import MOVE_NAMES, MOVES, NEUTRAL, UNKNOWN, Move, opposite
from ..engine.view import View
from ..errors import Settings
from ..ga.spaces import Choices
from .controller import Behaviour, Genetic
from .rule_notation import ACTORS, ENVIRONMENTS, STATES
from .rule_table import actor_in_sight, environment_of, state_of

MESSAGES = ("None", "PacmanSeen", "IAm", "IAmHeading")
NOTHING, SEEN, AM, HEADING = range(len(MESSAGES))
ACTIONS = (*MOVE_NAMES, "TOWARDS", "AWAY")
TOWARDS = ACTIONS.index("TOWARDS")
CASES = list(itertools.product(MOVE_NAMES, ENVIRONMENTS, (*ACTORS, "None"), STATES, MESSAGES))
_SHAPE = (len(ENVIRONMENTS), len(ACTORS) + 1, len(STATES), len(MESSAGES))
KEPT, PLACE, STAMP = range(3)  # a ghost's memory: the message that it is acting on
MEMORY_TICKS = 50


@compiled
def message_rules(view: View) -> int:
    memory, pacman = view.memory, view.pacman
    _listen(view)
    if not (view.needs_move or pacman.visible):
        return NEUTRAL
    actor = actor_in_sight(view)
    rule = view.last_move * _SHAPE[0] + environment_of(view)
    rule = rule * _SHAPE[1] + (_SHAPE[1] - 1 if actor == UNKNOWN else actor)
    rule = (rule * _SHAPE[2] + state_of(view.edible_time)) * _SHAPE[3] + memory[KEPT]
    view.explain(rule)
    move = int(view.genes[2 * rule])
    message = int(view.genes[2 * rule + 1])
    if move >= MOVES and memory[KEPT] == NOTHING:
        move = view.random_onward()
    elif move >= MOVES:
        move = view.towards(memory[PLACE]) if move == TOWARDS else view.away_from(memory[PLACE])
    if view.data[0] and not view.lair_time:
        if message == SEEN and pacman.visible:
            view.send(PACMAN_SEEN, pacman.node)
        elif message == AM:
            view.send(I_AM, view.node)
        elif message == HEADING:
            view.send(I_AM_HEADING, view.corridor(view.node, move)[0])
    return move


@compiled
def _listen(view: View) -> None:
    """A ghost keeps one message for a while. News or sight of her outranks the rest."""
    memory = view.memory
    since = view.clock - min(view.level_clock, MEMORY_TICKS)
    if memory[STAMP] < since:
        memory[KEPT] = NOTHING
    for message in view.inbox:
        kind = SEEN if message.kind == PACMAN_SEEN else AM if message.kind == I_AM else HEADING
        if message.stamp >= since and (
            memory[KEPT] != SEEN or (kind == SEEN and message.stamp > memory[STAMP])
        ):
            memory[KEPT], memory[PLACE], memory[STAMP] = kind, message.value, message.stamp
    if view.pacman.visible:
        memory[KEPT], memory[PLACE], memory[STAMP] = SEEN, view.pacman.node, view.clock


class _Options(Settings):
    messages: bool = True


class MessageRules(Genetic):
    """Two genes for each of `CASES`: its action, and the message to send."""

    BEHAVIOUR = Behaviour("ghosts", message_rules, every_tick=True, waits_for_news=True)
    OPTIONS = _Options
    _SPACE = Choices(
        2 * len(CASES),
        len(ACTIONS),
        [
            allowed
            for direction, *_ in CASES
            for allowed in (
                np.arange(len(ACTIONS)) != opposite(Move[direction]),
                np.arange(len(ACTIONS)) < len(MESSAGES),
            )
        ],
    )

    @property
    def space(self) -> Choices:
        return self._SPACE

    def _action(self, rule: int) -> tuple[str, str]:
        move, message = self.genes[2 * rule : 2 * rule + 2]
        return ACTIONS[move], MESSAGES[message if message < len(MESSAGES) else NOTHING]

    def explain(self, reason: int) -> str:
        return f"{{{','.join(CASES[reason])};{','.join(self._action(reason))}}}"

    def to_frame(self) -> pd.DataFrame:
        """A row a rule."""
        columns = ["direction", "environment", "actor", "state", "received", "move", "send"]
        rows = [(*case, *self._action(rule)) for rule, case in enumerate(CASES)]
        return pd.DataFrame(rows, columns=columns).rename_axis("rule")
