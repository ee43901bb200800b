"""Keeping a notebook's results with the parameters that gave them, in whatever order cells are run.

No variable is traced. Once a parameter has changed, the old `Output` saves nothing more. When a
study of the new parameters is made, whatever was computed before it is put out of reach.
"""

import inspect
import sys
from collections.abc import Callable, MutableMapping
from types import SimpleNamespace
from typing import Any

import pandas as pd

from ..errors import InputError

SET_ASIDE = "earlier_results"  # the variable that then holds them


def _shell() -> Any:
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


def is_interactive() -> bool:
    """Whether a person runs the cells. papermill lets no cell ask for input."""
    kernel = getattr(_shell(), "kernel", None)
    return kernel is None or kernel.get_parent().get("content", {}).get("allow_stdin", True)


class Watch:
    """Notices when a notebook's variables stop holding a study's parameters."""

    def __init__(
        self,
        variables: MutableMapping[str, Any],
        given: dict[str, Any],
        parameters_of: Callable[[dict[str, Any]], dict[str, Any]],
    ) -> None:
        self._variables, self._given, self._parameters_of = variables, given, parameters_of
        self._values = self._shown(given)
        self._seen = repr(given)
        self.changed: list[str] = []
        shell = _shell()
        if shell and shell.user_ns is variables:
            vars(shell).setdefault("_pacworkbench", _Session(shell)).begin(self)

    def _shown(self, given: dict[str, Any]) -> dict[str, str]:
        return {name: repr(value) for name, value in self._parameters_of(given).items()}

    def look(self) -> list[str]:
        """The parameters that have had another value at any time since the study was made."""
        now = {name: self._variables.get(name, value) for name, value in self._given.items()}
        # A table under a parameter's name, as in `games = pw.play(...)`, is a result.
        now |= {
            n: self._given[n] for n, v in now.items() if isinstance(v, pd.DataFrame | pd.Series)
        }
        if not self.changed and repr(now) != self._seen:
            try:
                values = self._shown(now)
                self.changed = [name for name in values if values[name] != self._values[name]]
            except InputError:
                self.changed = [n for n, value in now.items() if value is not self._given[n]]
            self._seen = repr(now)
        return self.changed


class _Session:
    """A kernel's studies, which are all looked at after each cell."""

    def __init__(self, shell: Any) -> None:
        self._shell, self._watches = shell, list[Watch]()
        self._before = set(shell.user_ns)  # names that no study's results can have

    def begin(self, watch: Watch) -> None:
        if not self._watches:
            self._shell.events.register("post_run_cell", self._look)
        if changed := self._look():
            self._set_results_aside(changed, keep=set(watch._given))
            self._watches.clear()
        self._watches.append(watch)

    def _look(self, *result: Any) -> list[str]:
        return sorted({name for watch in self._watches for name in watch.look()})

    def _set_results_aside(self, changed: list[str], keep: set[str]) -> None:
        variables, results = self._shell.user_ns, {}
        for name in variables.keys() - self._before - keep - {SET_ASIDE}:
            value = variables[name]
            is_code = inspect.ismodule(value) or inspect.isroutine(value) or inspect.isclass(value)
            if not name.startswith("_") and not is_code:
                results[name] = variables.pop(name)
        variables[SET_ASIDE] = SimpleNamespace(**results)
        print(
            f"The parameters have changed ({', '.join(changed)}), so run the cells below again. "
            f"What was computed before is now in `{SET_ASIDE}`."
        )
