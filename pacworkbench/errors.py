"""The error raised for bad input, and the base of every validated group of settings."""

import difflib
import errno
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, TypeVar

import numpy as np
import pydantic


class InputError(ValueError):
    """A mistake in what the user gave. The message is one line and names the culprit."""

    def _render_traceback_(self) -> list[str]:
        """Make IPython show the message without a traceback."""
        return [f"InputError: {self}"]


class MissingFileError(InputError, FileNotFoundError):
    def __init__(self, path: Any) -> None:
        super().__init__(path)
        self.errno, self.filename = errno.ENOENT, str(path)

    def __str__(self) -> str:
        return f"there is no file {self.filename}"


def unknown(kind: str, name: object, known: Iterable[str]) -> InputError:
    """The error for a name that is not one of `known`."""
    known, shown = list(known), repr(name)
    shown = f"of type {type(name).__name__}" if "\n" in shown else shown
    if isinstance(name, str) and "," in name and name.split(",")[0].strip() in known:
        return InputError(f'{kind}: {shown} is one name; write a list as "[{name}]"')
    close = difflib.get_close_matches(str(name).lower(), known, n=1)
    hint = f" (did you mean {close[0]!r}?)" if close else ""
    return InputError(f"unknown {kind} {shown}{hint}; known: {', '.join(known)}")


def each(items: Any) -> Iterable[Any]:
    """Lets one item stand where several are expected."""
    several = isinstance(items, Iterable) and not isinstance(items, str | Mapping)
    return items if several else [items]


def _not_boolean(value: Any) -> Any:
    """pydantic would take True and False for 1 and 0."""
    if isinstance(value, bool | np.bool_):
        raise ValueError(f"should be a number, not {value}")
    return value


def _exact(value: Any) -> Any:
    """pydantic would pass a NumPy integer through a float, which rounds a large seed."""
    if isinstance(value, np.ndarray | np.generic) and value.ndim == 0:
        value = value.item()
    if isinstance(value, float) and abs(value) >= 2**53:
        raise ValueError(f"should be an integer: the float {value} has lost its last digits")
    return _not_boolean(value)


Integer = Annotated[int, pydantic.BeforeValidator(_exact)]
Number = Annotated[
    float, pydantic.BeforeValidator(_not_boolean), pydantic.Field(allow_inf_nan=False)
]
Count = Annotated[Integer, pydantic.Field(ge=1)]
Probability = Annotated[Number, pydantic.Field(ge=0, le=1)]
Seed = Annotated[Integer, pydantic.Field(ge=0)]


def _as_list(value: Any) -> Any:
    return list(value) if isinstance(value, list | tuple | range | np.ndarray) else [value]


def _distinct(values: list[Any]) -> list[Any]:
    for position, value in enumerate(values):
        if value in values[:position]:
            raise ValueError(f"{value!r} is listed twice")
    return values


T = TypeVar("T")
OneOrMore = pydantic.BeforeValidator(_as_list)
# One value, or a list of different ones.
Several = Annotated[
    list[T],
    pydantic.Field(min_length=1),
    OneOrMore,
    pydantic.AfterValidator(_distinct),
]


def _describe(problem: Mapping[str, Any]) -> str:
    where = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in problem["loc"])
    if problem["type"] == "value_error":
        what = str(problem["ctx"]["error"])
    elif problem["type"] in ("too_short", "too_long"):
        what = problem["msg"].replace(" after validation", "").lower()
    elif problem["type"] == "missing":
        what = "a value is required"
    else:
        what = f"{problem['msg'].removeprefix('Input ')}, not {problem['input']!r}"
    return f"{where.removeprefix('.')}: {what}" if where else what


class Settings(pydantic.BaseModel):
    """Immutable keyword settings whose every fault is reported as one `InputError`."""

    model_config = pydantic.ConfigDict(frozen=True, defer_build=True, arbitrary_types_allowed=True)

    def __init__(self, /, **values: Any) -> None:
        for name in values:
            if name not in type(self).model_fields:
                raise unknown("parameter", name, type(self).model_fields)
        for name, value in values.items():
            if isinstance(value, np.integer):  # a user's study may declare a plain int
                values[name] = int(value)
        try:
            super().__init__(**values)
        except pydantic.ValidationError as error:
            raise InputError(_describe(error.errors()[0])) from None
