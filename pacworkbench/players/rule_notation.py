"""The thesis's notation for rules: `{Direction,Environment,Actor,State;Move}`."""

import itertools
import re
from collections.abc import Iterable, Sequence

from ..engine.moves import MOVE_NAMES, Move
from ..errors import InputError, unknown

ENVIRONMENTS = ("2", "3", "4")
ACTORS = ("PacMan", "PowerPill", "Hunter", "Hunted", "Flash")
STATES = ("Hunted", "Hunter", "Flash")
CASES = list(itertools.product(MOVE_NAMES, ENVIRONMENTS, ACTORS, STATES))

_FIELDS: dict[str, Sequence[str]] = {
    "direction": MOVE_NAMES,
    "environment": ENVIRONMENTS,
    "actor": ACTORS,
    "state": STATES,
    "move": MOVE_NAMES,
}
_EXAMPLE = "{UP,2,Hunted,Hunter;DOWN}"


def format_rule(case: Sequence[str], move: str) -> str:
    return f"{{{','.join(case)};{move}}}"


def format_rules(moves: Iterable[int]) -> str:
    rules = zip(CASES, moves, strict=True)
    return "".join(format_rule(case, MOVE_NAMES[move]) + "\n" for case, move in rules)


def parse_rules(text: str, source: str) -> list[int]:
    """The move for each of `CASES`. Order, letter case and spacing are free."""
    moves: dict[tuple[str, ...], str] = {}
    for number, line in enumerate(text.splitlines(), 1):
        try:
            for *words, move in _rules_in(line):
                case = tuple(words)
                if moves.setdefault(case, move) != move:
                    earlier = format_rule(case, moves[case])
                    raise InputError(f"{format_rule(case, move)} contradicts {earlier} above")
        except InputError as error:
            raise InputError(f"{source}, line {number}: {error}") from None
    if missing := [case for case in CASES if case not in moves]:
        raise InputError(
            f"{source}: {len(missing)} of the {len(CASES)} rules are missing, "
            f"the first being {format_rule(missing[0], '...')}"
        )
    return [Move[moves[case]] for case in CASES]


def _rules_in(line: str) -> list[list[str]]:
    """Text outside braces, such as a title or a comment, is not a rule."""
    line = line.partition("#")[0]
    rules = [re.findall(r'[^\s,;"]+', rule) for rule in re.findall(r"\{([^{}]*)\}", line)]
    closed = line.count("{") == line.count("}") == len(rules)
    if not closed or any(len(words) != len(_FIELDS) for words in rules):
        raise InputError(f"expected a rule like {_EXAMPLE}, not {line.strip()[:60]!r}")
    return [list(map(_spell, _FIELDS, words)) for words in rules]


def _spell(field: str, word: str) -> str:
    for known in _FIELDS[field]:
        if known.lower() == word.lower():
            return known
    raise unknown(field, word, _FIELDS[field])
