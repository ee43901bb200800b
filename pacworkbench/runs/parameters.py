"""Checking a notebook's parameters by their names and by the kinds of its own values."""

import re
from collections.abc import MutableMapping
from typing import Annotated, Any, Self

import pydantic
from pydantic import AfterValidator, Field

from ..engine.rules import RulesField
from ..errors import Count, Integer, Number, OneOrMore, Probability, Settings, Several
from ..evolution.driver import Generations
from ..ga.optimiser import Population
from ..players import Side, find
from .study import Study


def _player(side: Side) -> Any:
    def checked(given: Any) -> Any:
        found = find(side, given)
        return found.name if isinstance(given, str) else given

    return Annotated[Any, AfterValidator(checked)]


_BY_NAME = {
    r"(.*_)?generations": Generations,
    r"(.*_)?population": Population,
    r".*_rate": Probability,
    r".*_rules": RulesField,
    r"(.*_)?(games(_.*)?|repeats|pooled_runs|demonstrations)": Annotated[
        Count, Field(le=1_000_000)
    ],
    r"pacman|teacher|.*_pacmen": _player("pacman"),
    r"ghosts|.*_teams": _player("ghosts"),
}
_BY_KIND = {bool: bool, int: Annotated[Integer, Field(ge=0)] | None, float: Number}


def _type_of(name: str, default: Any) -> Any:
    """A parameter is a list if the notebook's own value is one."""
    item = default[0] if isinstance(default, list) and default else default
    by_name = (kind for pattern, kind in _BY_NAME.items() if re.fullmatch(pattern, name))
    is_negative = type(item) is int and item < 0
    kind: Any = next(by_name, Integer if is_negative else _BY_KIND.get(type(item), Any))
    if not isinstance(default, list):
        return kind
    return Several[kind] if default else Annotated[list[Any], OneOrMore]


class Parameters(Study):
    """A study that needs no class: its parameters are whatever the notebook's cell assigns."""

    @classmethod
    def of(cls, values: dict[str, Any], defaults: dict[str, Any]) -> Self:
        study = super().of(values, defaults)
        fields: Any = {name: (_type_of(name, defaults.get(name)), ...) for name in study._others}
        model = pydantic.create_model("Values", __base__=Settings, **fields)
        study._others = dict(model(**study._others))
        return study

    @classmethod
    def from_notebook(cls, variables: MutableMapping[str, Any]) -> Self:
        """The notebook's variables also get the checked values: one item becomes a list of one."""
        study = super().from_notebook(variables)
        variables.update({n: value for n, value in study.parameters.items() if n in variables})
        return study
