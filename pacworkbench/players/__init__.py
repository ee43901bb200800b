"""The built-in players. Importing a module registers its controllers."""

from . import ghost_teams, lookahead, pacman_agents, partial_sight_ghosts, rule_table, teacher
from .controller import REGISTRY, Controller, ControllerLike, Side, find
from .message_rules import MessageRules
from .network import NetworkGhosts
from .rule_table import RuleTable
from .search import SearchPacman
from .state_machine import StateMachine

__all__ = [
    "REGISTRY",
    "Controller",
    "ControllerLike",
    "MessageRules",
    "NetworkGhosts",
    "RuleTable",
    "SearchPacman",
    "Side",
    "StateMachine",
    "find",
    "ghost_teams",
    "lookahead",
    "pacman_agents",
    "partial_sight_ghosts",
    "rule_table",
    "teacher",
]
