"""Students' files as the entries of a tournament."""

import inspect
import pkgutil
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from types import ModuleType
from typing import Any

from ..compiler.references import is_user_module, package_of, references
from ..errors import InputError
from ..storage.files import located
from .controller import OTHER_SIDE, SIDE_NAMES, Controller, Side

_MODULE = "__entry__"  # an entry's `__name__`, so its `__main__` block does not run
_IMPORTING = threading.RLock()  # all threads share `sys.path` and `sys.modules`


@dataclass(frozen=True)
class EntryFile:
    """A student's file, or folder of files. None of it runs until it is to play."""

    path: Path

    def load(self, side: Side) -> Any:
        """Run the file, and give its controller or function for a side."""
        if self.path.suffix.lower() == ".ipynb":
            raise InputError(
                f"{self.path.name} is a notebook; hand in its controller as a .py file"
            )
        file = _main_file(self.path) if self.path.is_dir() else self.path
        module = ModuleType(_MODULE)
        module.__file__ = str(file)
        with _IMPORTING, _own_modules(file.parent, first=self.path.is_dir()):
            sys.modules[_MODULE] = module
            try:
                exec(compile(file.read_bytes(), file, "exec"), vars(module))
            except (Exception, SystemExit) as error:
                problem = f"{type(error).__name__}: {error}"
                raise InputError(f"{self._name_of(file)} will not import: {problem}") from error
        return _entry_in(module, side, self._name_of(file))

    def _name_of(self, file: Path) -> str:
        return file.relative_to(self.path.parent).as_posix()


def load_entries(folder: str | PathLike[str]) -> dict[str, EntryFile]:
    """A folder's entries by name, for `tournament`. It runs none of their code.

    An entry is a file NAME.py, or a folder NAME of such files. Names that start with a dot or an
    underscore are left out. So that no student vanishes, a notebook or a folder with no code is an
    entry too, which fails when it is to play.
    """
    folder = located(folder)
    if not folder.is_dir():
        raise InputError(f"{folder}: there is no such folder")
    entries: dict[str, EntryFile] = {}
    for path in sorted(folder.absolute().iterdir()):
        if not _is_entry(path):
            continue
        name = path.name if path.is_dir() else path.stem
        if name in entries:
            raise InputError(f"{folder}: both {name} and {path.name} are there; rename one")
        entries[name] = EntryFile(path)
    if not entries:
        raise InputError(f"{folder}: it holds no .py files")
    for path in filter(_is_visible, folder.absolute().glob("*.ipynb")):
        entries.setdefault(path.stem, EntryFile(path))
    return dict(sorted(entries.items()))


def _is_visible(path: Path) -> bool:
    return not path.name.startswith((".", "_"))


def _is_entry(path: Path) -> bool:
    return _is_visible(path) and (path.is_dir() or path.suffix.lower() == ".py")


def _main_file(folder: Path) -> Path:
    files = [file for file in sorted(folder.glob("*.py")) if _is_entry(file)]
    if len(files) == 1:
        return files[0]
    if folder / "main.py" not in files:
        raise InputError(f"{folder.name} should hold a main.py, or else only one .py file")
    return folder / "main.py"


@contextmanager
def _own_modules(folder: Path, first: bool) -> Iterator[None]:
    """Lets an entry import the modules in a folder, and forgets them afterwards.

    Two entries can so each have a `helpers.py`. A folder that the class shares is not searched
    `first`, or one student's `random.py` would replace Python's for the rest.
    """
    names = {_MODULE, *(module.name for module in pkgutil.iter_modules([str(folder)]))}
    names |= {path.name for path in folder.iterdir() if path.is_dir()}

    def take_out() -> dict[str, ModuleType]:
        namesakes = [name for name in list(sys.modules) if package_of(name) in names]
        own = [n for n in namesakes if n != "__main__" and is_user_module(sys.modules[n])]
        return {name: sys.modules.pop(name) for name in own}

    hidden, path, writes_no_bytecode = take_out(), sys.path, sys.dont_write_bytecode
    sys.path = [str(folder), *path] if first else [*path, str(folder)]
    sys.dont_write_bytecode = True
    try:
        yield
    finally:
        take_out()
        sys.modules.update(hidden)
        sys.path, sys.dont_write_bytecode = path, writes_no_bytecode
        sys.path_importer_cache.pop(str(folder), None)


def _entry_in(module: ModuleType, side: Side, file: str) -> Any:
    """What is called `entry`; or else the one controller, or the one function of a view."""
    variables = vars(module)
    if "entry" in variables:
        return variables["entry"]
    controllers = {n: value for n, value in variables.items() if isinstance(value, Controller)}
    candidates: dict[str, Any] = {n: each for n, each in controllers.items() if each.side == side}
    if controllers and not candidates:
        other = SIDE_NAMES[OTHER_SIDE[side]]
        raise InputError(f"{file} holds a {other}, not a {SIDE_NAMES[side]}")
    if not candidates:
        candidates = {name: value for name, value in variables.items() if _takes_a_view(value)}
    if not candidates:
        raise InputError(f"{file} has no entry: write a function of `view`, under @pw.{side}")
    outermost = _outermost(candidates) or list(candidates)
    if len(outermost) > 1:
        raise InputError(
            f"{file} could enter {' or '.join(outermost)}: end it with `entry = {outermost[-1]}`"
        )
    return candidates[outermost[0]]


def _takes_a_view(value: Any) -> bool:
    return inspect.isfunction(value) and list(inspect.signature(value).parameters)[:1] == ["view"]


def _outermost(candidates: dict[str, Any]) -> list[str]:
    """The names of those that are no helper of another. One with two names counts once."""
    names = {id(candidate): name for name, candidate in candidates.items()}
    for caller in candidates.values():
        function = caller.behaviour.choose if isinstance(caller, Controller) else caller
        used = references(function).values() if inspect.isfunction(function) else []
        for helper in used:
            if helper is not caller:
                names.pop(id(helper), None)
    return list(names.values())
