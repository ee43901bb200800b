"""Keys for stored work. A key is complete: it covers all that decides the work, or there is none.

So keys are made only of data and of this package's own code. What a user's Python may read cannot
be known, and work in which it takes part has no key.
"""

import enum
import hashlib
import sys
from collections.abc import Mapping
from functools import partial
from importlib.metadata import version
from pathlib import Path
from types import FunctionType
from typing import Any

import numpy as np

_PLAIN = (type(None), bool, int, float, complex, str, bytes, range, slice, type(...))


class NoKey(Exception):
    """A value is neither data nor ours."""


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def _package_digest() -> str:
    """Of all in the package that can decide a game or an evolution, and of what it runs on."""
    root = Path(__file__).parents[1]
    idle = ("display", "explore", "published", "runs", "starter")
    files = [file for kind in ("py", "maze", "rules", "json") for file in root.rglob(f"*.{kind}")]
    used = [file for file in files if file.relative_to(root).parts[0] not in idle]
    texts = [file.read_text("utf-8") for file in sorted(used, key=Path.as_posix)]
    versions = [sys.version_info[:2], *map(version, ("numpy", "numba", "cma"))]
    return digest(repr([texts, versions]).encode())


# Taken on import: files edited later are not the code that this process runs.
PACKAGE = _package_digest()


def key_of(*values: Any) -> str | None:
    try:
        return digest(repr([PACKAGE, described(values)]).encode())
    except NoKey:
        return None


def described(value: Any) -> Any:
    """A value as nested plain ones. A class of ours may say what counts, in `__key__`."""
    kind = type(value)
    if kind in _PLAIN or isinstance(value, np.dtype):
        return value
    if isinstance(value, np.ndarray | np.generic) and not value.dtype.hasobject:
        return value.dtype, value.shape, digest(value.tobytes())
    if isinstance(value, enum.Enum):
        return kind.__name__, value.name, described(value.value)
    if isinstance(value, tuple | list):
        return getattr(value, "_fields", kind.__name__), [described(part) for part in value]
    if kind is frozenset:
        return sorted(repr(described(part)) for part in value)
    if isinstance(value, Mapping):
        return described(list(value.items()))
    if kind is partial:
        return described([value.func, value.args, value.keywords])
    if isinstance(value, FunctionType | type) and _is_ours(value):
        return value.__module__, value.__qualname__
    if _is_ours(kind):
        return kind.__qualname__, described(
            value.__key__() if hasattr(value, "__key__") else vars(value)
        )
    raise NoKey


def _is_ours(code: Any) -> bool:
    """A function made inside another is not, since it may hold anything."""
    return str(code.__module__).startswith("pacworkbench.") and "<" not in code.__qualname__
