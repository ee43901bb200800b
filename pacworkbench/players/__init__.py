"""The controllers. Importing a module registers those that it builds in."""

from . import ghost_teams, lookahead, pacman_agents, partial_sight_ghosts, teacher  # noqa: F401
from .controller import OTHER_SIDE, REGISTRY, Controller, ControllerLike, Side
from .finding import by_name, find, load_controller, side_of
from .message_rules import MessageRules
from .network import NetworkGhosts
from .rule_table import RuleTable
from .search import SearchPacman
from .state_machine import StateMachine

__all__ = [
    "OTHER_SIDE",
    "REGISTRY",
    "Controller",
    "ControllerLike",
    "MessageRules",
    "NetworkGhosts",
    "RuleTable",
    "SearchPacman",
    "Side",
    "StateMachine",
    "by_name",
    "find",
    "load_controller",
    "side_of",
]
