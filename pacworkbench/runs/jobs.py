"""What `pacworkbench reproduce` is to run, with every parameter checked before anything starts."""

import contextlib
import io
import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import InputError, unknown
from ..progress import checking
from ..storage.files import located, project_root
from .notebooks import DEFAULT_NOTEBOOKS, HEADING, declared
from .parameter_files import conformed, read_parameters
from .parameters import Parameters
from .starter import STARTER
from .study import Lesson, Study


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
        usual = files or ([own] if own else [])
        for layers in [[file] for file in files] if each else [usual]:
            paths = [_parameter_file(layer, notebook, root) for layer in layers]
            name = f"{notebook.stem}-{layers[0].stem}" if each else notebook.stem
            folder = located(output or "outputs") / name
            jobs.append(Job(notebook, _values(notebook, paths, overrides), folder.resolve()))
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


def _values(notebook: Path, paths: list[Path], overrides: Mapping[str, Any]) -> dict[str, Any]:
    """A run's parameters, checked. An error says where the culprit was given."""
    values = {name: value for path in paths for name, value in read_parameters(path).items()}
    try:
        return _checked(notebook, values | dict(overrides))
    except InputError as error:
        overridden = any(re.search(rf"\b{re.escape(name)}\b", str(error)) for name in overrides)
        source = "the command line" if overridden else ", ".join(map(str, paths)) or notebook
        raise InputError(f"{source} ({notebook.stem}): {error}") from None


def _checked(notebook: Path, values: dict[str, Any]) -> dict[str, Any]:
    try:
        text = notebook.read_text("utf-8")
        cells = json.loads(text)["cells"]
        parameters, checks = (_tagged(cells, tag) for tag in ("parameters", "checks"))
        defaults = declared(parameters[0]) if parameters else {}
    except (ValueError, KeyError, TypeError, SyntaxError):
        raise InputError(f"{notebook} is not a Python notebook") from None
    if "output_dir" in values:
        raise InputError("output_dir: use --output to choose the folder")
    kinds = [
        kind
        for kind in (Parameters, Lesson, Study)
        if re.search(rf"\b{kind.__name__}\.from_", text)
    ]
    for name in values:
        if name not in [*defaults, *(kinds[0].model_fields if kinds else ["workers"])]:
            raise unknown("parameter", name, defaults)
    values = conformed(values, defaults)
    if checks:
        _run_checks(parameters[:1], values, checks)
    elif kinds:
        kinds[0].of({n: v for n, v in defaults.items() if v is not None} | values, defaults)
    return values


def _tagged(cells: list[Any], tag: str) -> list[str]:
    return ["".join(c["source"]) for c in cells if tag in c["metadata"].get("tags", [])]


def _run_checks(parameters: list[str], values: dict[str, Any], checks: list[str]) -> None:
    """Run a notebook's cells tagged `checks`, each until one of its verbs would begin to play.

    Only bad input counts. Any other error will show in the notebook, where it can be seen in place.
    """
    variables: dict[str, Any] = {"In": [f"{HEADING}\n{cell}" for cell in parameters]}
    for cell in [*parameters, *checks]:
        try:
            with checking(), contextlib.redirect_stdout(io.StringIO()):
                exec(cell, variables)
        except InputError:
            raise
        except FileNotFoundError as error:
            raise InputError(f"there is no file {error.filename}") from None
        except Exception:
            continue
        variables |= values if cell in parameters else {}
