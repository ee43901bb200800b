"""What `pacworkbench reproduce` is to run, with every parameter checked before anything starts."""

import ast
import contextlib
import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import InputError, unknown
from . import DEFAULT_NOTEBOOKS, STUDIES, Lesson, SingleRun, Study
from .folders import project_root
from .parameter_files import conformed, read_parameters
from .starter import STARTER


class Job(NamedTuple):
    notebook: Path
    parameters: dict[str, Any]
    folder: Path


def plan(
    names: Sequence[str],
    files: Sequence[Path],
    overrides: Mapping[str, Any],
    output: Path | None,
    each: bool = False,
) -> list[Job]:
    """The jobs for notebooks given by name or path.

    `files` may be folders of NOTEBOOK.yaml. They apply in order, or with `each` make a run apiece.
    """
    root, jobs = project_root(), []
    for notebook in dict.fromkeys(
        _find_notebook(name, root) for name in names or DEFAULT_NOTEBOOKS
    ):
        own = _shipped(Path(f"{notebook.stem}.yaml"), root)
        for layers in [[file] for file in files] if each else [files or ([own] if own else [])]:
            paths = [_parameter_file(layer, notebook, root) for layer in layers]
            values = {
                name: value for path in paths for name, value in read_parameters(path).items()
            }
            try:
                values = _checked(notebook, values | dict(overrides))
            except InputError as error:
                overridden = any(
                    re.search(rf"\b{re.escape(name)}\b", str(error)) for name in overrides
                )
                source = (
                    "the command line" if overridden else ", ".join(map(str, paths)) or notebook
                )
                raise InputError(f"{source} ({notebook.stem}): {error}") from None
            name = f"{notebook.stem}-{layers[0].stem}" if each else notebook.stem
            folder = (output or root / "outputs") / name
            jobs.append(Job(notebook, values, folder.resolve()))
    for place, job in enumerate(jobs):
        if job.folder == job.notebook.resolve().parent:
            raise InputError(f"{job.notebook}: the run would overwrite it; choose another --output")
        if job.folder in (earlier.folder for earlier in jobs[:place]):
            raise InputError(
                f"{job.folder}: two runs would write here; give their files other names"
            )
    if not jobs:
        raise InputError("--each needs --parameters")
    return jobs


def _shipped(name: Path, root: Path) -> Path | None:
    """A file or folder under the project's parameters/, or else the package's."""
    paths = (home / "parameters" / name for home in (root, STARTER))
    return next((path for path in paths if path.exists()), None)


def _parameter_file(given: Path, notebook: Path, root: Path) -> Path:
    path = given if given.exists() else _shipped(given, root) or given
    file = path / f"{notebook.stem}.yaml" if path.is_dir() else path
    if path.is_dir() and not file.exists():
        known = ", ".join(sorted(other.stem for other in path.glob("*.yaml"))) or "none"
        raise InputError(f"{path} has no parameters for {notebook.stem}; it has them for: {known}")
    return file


def _find_notebook(name: str, root: Path) -> Path:
    if name.endswith(".ipynb") and Path(name).is_file():
        return Path(name)
    known = {
        path.stem: path
        for home in (STARTER, root)
        for path in sorted(home.glob("notebooks/*.ipynb"))
    }
    if re.fullmatch(r"[-+\d.,]+", name) and name not in known:
        raise InputError(f'{name} is no notebook; give a list as one value: -p NAME "[1, 2]"')
    if name.removesuffix(".ipynb") not in known:
        raise unknown("notebook", name, known)
    return known[name.removesuffix(".ipynb")]


def _checked(notebook: Path, values: dict[str, Any]) -> dict[str, Any]:
    """Check with the study that the notebook uses. For any other, only the names can be checked."""
    text = notebook.read_text("utf-8")
    try:
        cells = [
            c for c in json.loads(text)["cells"] if "parameters" in c["metadata"].get("tags", [])
        ]
        declared = _assignments("".join(cells[0]["source"])) if cells else {}
    except (ValueError, KeyError, TypeError, SyntaxError):
        raise InputError(f"{notebook} is not a Python notebook") from None
    if "output_dir" in values:
        raise InputError("output_dir: use --output to choose the folder")
    values = conformed(values, _literals(declared))
    studies: list[type[Study]] = [Lesson, SingleRun, *STUDIES.values()]
    for study in studies:
        if re.search(rf"\b{study.__name__}\.from_notebook\(", text):
            study(**_literals(declared) | values)
            return values
    for name in values.keys() - declared.keys() - {"workers"}:
        raise unknown("parameter", name, declared)
    return values


def _assignments(code: str) -> dict[str, ast.expr]:
    """Lines of IPython's own, such as `%time`, are left out."""
    steps = ast.parse(re.sub(r"(?m)^[%!].*", "", code)).body
    pairs = [(s.targets[0], s.value) for s in steps if isinstance(s, ast.Assign)]
    pairs += [(s.target, s.value) for s in steps if isinstance(s, ast.AnnAssign) and s.value]
    return {target.id: value for target, value in pairs if isinstance(target, ast.Name)}


def _literals(declared: dict[str, ast.expr]) -> dict[str, Any]:
    """The parameter cell's values, less any that only the notebook itself can work out."""
    literals = {}
    for name, value in declared.items():
        with contextlib.suppress(ValueError):
            literals[name] = ast.literal_eval(value)
    return literals
