"""Binding controllers to simulators."""

from collections.abc import Sequence
from contextlib import nullcontext

import numpy as np

from ..compiler.interrupts import start_beating
from ..compiler.jit import address_of
from ..compiler.records import span_of
from ..engine.rules import Rules
from ..engine.simulator import ALWAYS, BY_CHOICES, BY_NEWS, Workspace
from .controller import Controller
from .fresh_start import FreshStarts
from .probes import attach, compiled_probes
from .python_view import asker
from .turns import Turn, compiled_turn


def workspace_for(rules: Rules, turns: Sequence[Turn], count: int = 1) -> Workspace:
    futures = max((turn.futures for turn in turns), default=0)
    return Workspace(rules, count, futures, any(turn.notepad_rows for turn in turns))


def equip(workspace: Workspace, controller: Controller, turn: Turn) -> None:
    """Give a side's bindings its controller's genes, data and first memory."""
    behaviour = controller.behaviour
    genes = controller.genes.astype(float)
    binding = workspace.binding(behaviour.side)
    binding["genes"] = span_of(genes)
    binding["data"] = span_of(controller.data)
    binding["notepad_rows"] = turn.notepad_rows
    workspace.kept += [genes, controller.data]
    if behaviour.memory_type is not None:
        first = np.array([behaviour.first_memory], behaviour.memory_type).view("i8")
        binding["first_memory"][:, : len(first)] = first


class Lineup:
    """Controllers, compiled once, that can then be bound to any number of simulators."""

    def __init__(self, rules: Rules, *controllers: Controller) -> None:
        self.rules, self.controllers = rules, controllers
        behaviours = [controller.behaviour for controller in controllers]
        self._turns = [compiled_turn(b, rules.scale, rules.sight_of(b.side)) for b in behaviours]
        self._probes = [compiled_probes(each.probes, rules.scale) for each in controllers]

    def workspace(self, count: int = 1) -> Workspace:
        workspace = workspace_for(self.rules, self._turns, count)
        uncompiled = [each for each in self.controllers if not each.behaviour.compiled]
        starts = FreshStarts(uncompiled)
        workspace.playing = starts if uncompiled else nullcontext()
        if any(each.behaviour.by_user for each in self.controllers):
            start_beating()
        for controller, turn, probes in zip(
            self.controllers, self._turns, self._probes, strict=True
        ):
            behaviour = controller.behaviour
            binding = workspace.binding(controller.behaviour.side)
            equip(workspace, controller, turn)
            attach(workspace, behaviour.side, probes)
            woken = BY_NEWS if behaviour.waits_for_news else ALWAYS
            binding["turn"] = address_of(turn.code)
            binding["woken"] = woken if behaviour.every_tick else BY_CHOICES
            if not behaviour.compiled:
                workspace.kept.append(asker(workspace, behaviour, starts))
                binding["callback"] = id(workspace.kept[-1])
        return workspace
