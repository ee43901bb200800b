"""Running notebooks through papermill, once all their parameters have been checked."""

import ast
import contextlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import papermill
import yaml
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError

from ..errors import InputError, unknown
from . import DEFAULT_NOTEBOOKS, STUDIES, Lesson, SingleRun, Study
from .output import RECORD, project_root


class NotebookError(Exception):
    """A notebook did not run to its end."""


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


def read_parameters(path: Path) -> dict[str, Any]:
    try:
        values = yaml.load(path.read_bytes(), _UniqueKeyLoader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or str(error).splitlines()[0]
        raise InputError(f"{path}{f', line {mark.line + 1}' if mark else ''}: {problem}") from None
    if not isinstance(values, dict):
        found = "the file sets nothing; " if values is None else ""
        raise InputError(f"{path}: {found}expected lines of the form 'name: value'")
    return {str(name): value for name, value in values.items()}


class _OwnKernel(AsyncKernelManager):
    """Runs this interpreter, whatever kernels the user has installed."""

    def __init__(self, **options: Any) -> None:
        specs = KernelSpecManager(kernel_dirs=[])
        super().__init__(kernel_spec_manager=specs, transport_encryption="auto", **options)


@dataclass(frozen=True)
class Job:
    notebook: Path
    parameters: dict[str, Any]
    folder: Path

    def run(self) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / RECORD).unlink(missing_ok=True)
        executed = self.folder / self.notebook.name
        try:
            papermill.execute_notebook(
                self.notebook,
                executed,
                {**self.parameters, "output_dir": str(self.folder.resolve())},
                kernel_name="python3",
                kernel_manager_class=_OwnKernel,
                shutdown_kernel="immediate",
                progress_bar=False,
            )
        except papermill.PapermillExecutionError as error:
            cause = f"{error.ename}: {error.evalue}".splitlines()[0]
            raise NotebookError(f"{self.notebook.stem}: {cause} (see {executed})") from None
        except DeadKernelError:
            raise NotebookError(f"{self.notebook.stem}: its kernel stopped") from None
        # papermill returns normally when it is interrupted.
        if not (self.folder / RECORD).exists():
            raise NotebookError(f"{self.notebook.stem}: it ended before output.finish()")


def plan(names: Sequence[str], parameters: Path | None, output: Path | None) -> list[Job]:
    """The jobs for notebooks given by name or path. `parameters` is a file, or a folder of them."""
    root = project_root()
    # Outside any project, use the notebooks of the checkout that the package is installed from.
    source = root if (root / "notebooks").is_dir() else Path(__file__).parents[2]
    jobs = []
    for name in dict.fromkeys(names or DEFAULT_NOTEBOOKS):
        notebook = _find_notebook(name, source / "notebooks")
        file = parameters or source / "parameters"
        file = file / f"{notebook.stem}.yaml" if file.is_dir() else file
        values = read_parameters(file) if parameters or file.exists() else {}
        try:
            _check(notebook, values)
        except InputError as error:
            source_of_error = f"{file} ({notebook.stem})" if values else str(notebook)
            raise InputError(f"{source_of_error}: {error}") from None
        folder = (output or root / "outputs") / notebook.stem
        if (folder / notebook.name).resolve() == notebook.resolve():
            raise InputError(f"{notebook}: the run would overwrite it; choose another --output")
        jobs.append(Job(notebook, values, folder))
    return jobs


def _find_notebook(name: str, folder: Path) -> Path:
    if name.endswith(".ipynb") and Path(name).is_file():
        return Path(name)
    known = {path.stem: path for path in sorted(folder.glob("*.ipynb"))}
    if name.removesuffix(".ipynb") not in known:
        raise unknown("notebook", name, known)
    return known[name.removesuffix(".ipynb")]


def _check(notebook: Path, values: dict[str, Any]) -> None:
    """Check with the study that the notebook uses. For any other, only the names can be checked."""
    try:
        declared = papermill.inspect_notebook(str(notebook))
    except ValueError:
        raise InputError(f"{notebook} is not a Python notebook") from None
    if "output_dir" in values:
        raise InputError("output_dir: use --output to choose the folder")
    text = notebook.read_text("utf-8")
    studies: list[type[Study]] = [Lesson, SingleRun, *STUDIES.values()]
    for study in studies:
        if re.search(rf"\b{study.__name__}\.from_notebook\(", text):
            study(**_literals(declared) | values)
            return
    for name in values.keys() - declared.keys():
        raise unknown("parameter", name, declared)


def _literals(declared: dict[str, Any]) -> dict[str, Any]:
    """The parameter cell's values, less any that only the notebook itself can work out."""
    literals = {}
    for name, entry in declared.items():
        with contextlib.suppress(ValueError, SyntaxError):
            literals[name] = ast.literal_eval(entry["default"])
    return literals
