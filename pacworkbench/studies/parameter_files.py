"""Parameters as YAML: in files, and on the command line."""

from pathlib import Path
from typing import Any

import yaml

from ..errors import InputError


class _UniqueKeyLoader(yaml.SafeLoader):
    """Keys in any letter case, each once: PyYAML would silently keep the last."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            key.value = key.value.lower() if isinstance(key.value, str) else key.value
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(
                    problem=f"{key.value} is given twice", problem_mark=key.start_mark
                )
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def parse_value(text: str | bytes, source: str) -> Any:
    try:
        return yaml.load(text, _UniqueKeyLoader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or str(error).splitlines()[0]
        raise InputError(
            f"{source}{f', line {mark.line + 1}' if mark else ''}: {problem}"
        ) from None


def read_parameters(path: Path) -> dict[str, Any]:
    values = parse_value(path.read_bytes(), str(path))
    if not isinstance(values, dict):
        found = "the file sets nothing; " if values is None else ""
        raise InputError(f"{path}: {found}expected lines of the form 'name: value'")
    return {str(name): value for name, value in values.items()}
