"""Telling that a finished run is what its notebook would give again, so that it need not run.

That can be known only of the package's own notebooks, which read nothing but their parameters. Any
other may read anything. After editing one of ours, run this module to list its code again.
"""

import json
import os
import sys
from collections.abc import Iterator, Mapping
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import matplotlib

from ..storage.files import located, project_root, write_text
from ..storage.keys import digest
from .folders import RECORD, read_record
from .jobs import Job
from .notebooks import NOTEBOOKS, code_digest
from .starter import STARTER

OURS = Path(__file__).with_name("our_notebooks.json")  # the digest of each one's code
_NOTE = ".run.made.json"  # in a run's folder: what it was made from, and what it came to
_LIBRARIES = ("numpy", "numba", "cma", "scipy", "pandas", "pyarrow", "matplotlib", "pillow")
_SOURCES = {".py", ".js", ".css", ".json", ".maze", ".rules"}


def our_notebooks() -> dict[str, str]:
    return {name: code_digest(STARTER / f"notebooks/{name}.ipynb") for name in NOTEBOOKS}


@cache
def _software() -> str:
    """A digest of the whole package, and of what it computes and draws with."""
    files = sorted(file for file in Path(__file__).parents[1].rglob("*") if file.suffix in _SOURCES)
    texts = [file.read_bytes() for file in [*files, Path(matplotlib.matplotlib_fname())]]
    return digest(repr([sys.version, *map(version, _LIBRARIES)]).encode() + b"".join(texts))


def _texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list):
        for part in value.values() if isinstance(value, Mapping) else value:
            yield from _texts_in(part)


def key_of_job(job: Job) -> str | None:
    """None unless the notebook is one of ours, and no parameter may name a file."""
    if code_digest(job.notebook) not in read_record(OURS).values():
        return None
    cells = json.loads(job.notebook.read_bytes())["cells"]
    for text in _texts_in(job.parameters):
        if os.path.isfile(located(text)) or os.path.isfile(project_root() / text):  # noqa: PTH113
            return None
    sources = ["".join(cell["source"]) for cell in cells]
    return digest(repr([_software(), sources, sorted(job.parameters.items())]).encode())


def _digests(job: Job) -> dict[str, str]:
    names = [RECORD, job.notebook.name, *read_record(job.folder / RECORD).get("files", [])]
    files = {name: job.folder / name for name in names}
    return {name: digest(file.read_bytes()) for name, file in files.items() if file.is_file()}


def is_unchanged(job: Job, key: str | None) -> bool:
    """Whether the job's folder has a run of this key, with every file as it was written."""
    note = read_record(job.folder / _NOTE)
    return key is not None and note.get("key") == key and note.get("files") == _digests(job)


def note_finished(job: Job, key: str | None) -> None:
    if key:
        write_text(job.folder / _NOTE, json.dumps({"key": key, "files": _digests(job)}) + "\n")


if __name__ == "__main__":
    write_text(OURS, json.dumps(our_notebooks(), indent=1) + "\n")
