"""What is recorded of an entry that forfeits."""

import re
import traceback
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from ..compiler.references import is_library
from ..errors import InputError
from ..players import Side
from .failure import ControllerError

_LONGEST_MESSAGE = 400  # characters


class Fault(NamedTuple):
    """Why an entry forfeits. Whatever cannot be known is None."""

    side: Side
    entry: str
    opponent: str | None = None
    seed: int | None = None
    tick: int | None = None
    file: str | None = None
    line: int | None = None
    message: str = ""


def faults_table(faults: Iterable[Fault]) -> pd.DataFrame:
    # As objects first, since a column of floats would round the seeds.
    table = pd.DataFrame(list(faults), columns=list(Fault._fields), dtype=object)
    return table.astype(dict.fromkeys(["seed", "tick", "line"], "Int64"))


def details_of(error: BaseException) -> dict[str, Any]:
    """The fields of a fault that an exception tells."""
    details: dict[str, Any] = {}
    if isinstance(error, ControllerError):
        details = {"seed": error.seed, "tick": error.tick}
        error = error.__cause__ or error
    cause = error
    if isinstance(error, InputError):  # ours, which may wrap the entry's own
        message, cause = str(error), error.__cause__ or error
    elif isinstance(error, SystemExit):
        message = f"it called sys.exit({'' if error.code is None else repr(error.code)})"
    else:
        message = f"{type(error).__name__}: {error}"
    frames = [(f.filename, f.lineno) for f in traceback.extract_tb(cause.__traceback__)]
    if isinstance(cause, SyntaxError) and cause.filename:
        frames.append((cause.filename, cause.lineno))
    if cited := re.search(r"\bline (\d+) in ", message):  # by the compiler
        details["line"] = int(cited[1])
    return details | _own_place(reversed(frames)) | {"message": _one_line(message)}


def place_in(stack: str) -> dict[str, Any]:
    """The file and line of a fault, from the stack that `faulthandler` wrote as a process ended."""
    frames = re.findall(r'File "(.+)", line (\d+)', stack)
    return _own_place((file, int(line)) for file, line in frames)


def _own_place(frames: Iterable[tuple[str, int | None]]) -> dict[str, Any]:
    """The first frame that is not a library's."""
    for file, line in frames:
        if not is_library(file):
            return {"file": Path(file).name, "line": line}
    return {}


def _one_line(message: str) -> str:
    """An entry chooses its own message, which must not upset a table or a terminal."""
    text = " ".join(message[: 10 * _LONGEST_MESSAGE].split())
    text = "".join(character if character.isprintable() else "?" for character in text)
    return text if len(text) <= _LONGEST_MESSAGE else f"{text[:_LONGEST_MESSAGE]}..."
