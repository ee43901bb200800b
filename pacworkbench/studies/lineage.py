"""Which parameters a notebook's variables come from, when its cells are run in any order."""

import ast
import contextlib
import dataclasses
from functools import cache
from types import ModuleType
from typing import Any

from ..errors import Settings


class Lineage:
    """Results know their `study`. Other data come from whatever their cell read."""

    def __init__(self, shell: Any) -> None:
        self.studies: list[Any] = []  # every one made from the notebook's parameters
        self._shell, self._cell, self._before = shell, "", dict(shell.user_ns)
        self._derived: dict[str, list[Any]] = {}
        shell.events.register("pre_run_cell", self._next_cell)

    def sources(self) -> dict[str, list[Any]]:
        """The studies behind each variable that the running cell reads."""
        found = {}
        for name, value in self._read().items():
            if dataclasses.is_dataclass(value) and hasattr(value, "study"):
                found[name] = self._own([value.study])
            elif name in self._derived and value is self._before[name]:
                found[name] = self._derived[name]
        return {name: studies for name, studies in found.items() if studies}

    def _own(self, values: list[Any]) -> list[Any]:
        return [study for study in self.studies if any(study is value for value in values)]

    def _read(self) -> dict[str, Any]:
        variables = self._shell.user_ns
        with contextlib.suppress(SyntaxError):
            nodes = ast.walk(ast.parse(self._shell.transform_cell(self._cell)))
            names = [n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)]
            return {name: variables[name] for name in names if name in variables}
        return {}

    def _behind_cell(self) -> list[Any]:
        """The studies of the results that it read; else those it read; else of its parameters."""
        read, latest = self._read(), self.studies[-1:]
        of_results = [study for studies in self.sources().values() for study in studies]
        of_parameters = [study for study in latest if read.keys() & study.deciding()]
        return self._own(of_results or list(read.values())) or of_parameters

    def _next_cell(self, info: Any) -> None:
        variables = dict(self._shell.user_ns)
        behind = self._behind_cell()
        self._derived = {
            name: self._derived.get(name, []) if value is self._before.get(name) else behind
            for name, value in variables.items()
            if _is_data(value)
        }
        self._cell, self._before = info.raw_cell, variables


def _is_data(value: Any) -> bool:
    """Not code, a study, or something that names its own, as an `Output` does."""
    if callable(value) or isinstance(value, ModuleType | Settings):
        return False
    return "study" not in getattr(value, "__dict__", ())


def lineage() -> Lineage | None:
    """This notebook's, which is followed from the first call on; None outside IPython."""
    from IPython.core.getipython import get_ipython  # slow to import

    return _lineage_of(shell) if (shell := get_ipython()) else None


_lineage_of = cache(Lineage)
