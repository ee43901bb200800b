"""Parameters as YAML 1.2: in files, and on the command line."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pydantic
from ruamel.yaml import YAML, YAMLError

from ..errors import InputError


def parse_value(text: str | bytes, source: str) -> Any:
    try:
        return _with_lower_case_keys(YAML(typ="safe", pure=True).load(text))
    except (YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        line = f", line {mark.line + 1}" if mark else ""
        problem = getattr(error, "problem", None) or str(error).splitlines()[0]
        raise InputError(f"{source}{line}: {problem}") from None


def _with_lower_case_keys(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_with_lower_case_keys, value))
    if not isinstance(value, dict):
        return value
    lowered = {}
    for key, item in value.items():
        key = key.lower() if isinstance(key, str) else key
        if key in lowered:
            raise ValueError(f"{key} is given twice")
        lowered[key] = _with_lower_case_keys(item)
    return lowered


def read_parameters(path: Path) -> dict[str, Any]:
    values = parse_value(path.read_bytes(), str(path))
    if not isinstance(values, dict):
        found = "the file sets nothing; " if values is None else ""
        raise InputError(f"{path}: {found}expected lines of the form 'name: value'")
    return {str(name): value for name, value in values.items()}


def conformed(values: Mapping[str, Any], defaults: Mapping[str, Any]) -> dict[str, Any]:
    """The values, such that no text reaches a notebook in place of a number, list or boolean."""
    return {name: _conformed(name, value, defaults.get(name)) for name, value in values.items()}


def _conformed(name: str, value: Any, default: Any) -> Any:
    if not isinstance(value, str):
        return value
    if isinstance(default, bool):
        try:
            return pydantic.TypeAdapter(bool).validate_python(value)  # which knows yes and no
        except ValueError:
            raise InputError(f"{name}: should be true or false, not {value!r}") from None
    if isinstance(default, int | float | list | tuple) and "," in value:
        items = ", ".join(re.split(r"\s*,\s*", value.strip("(){} ")))
        raise InputError(
            f'{name}: {value!r} is text; write a list as "[{items}]", and a number with no commas'
        )
    if isinstance(default, int | float) and re.fullmatch(r"[\d:.\s]+", value):
        raise InputError(f"{name}: should be a number, not {value!r}")
    return value
