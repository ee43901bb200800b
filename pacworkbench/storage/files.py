"""Finding the file that a user names, and writing one so that it is either whole or absent."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

from ..errors import MissingFileError

OUTPUTS = "outputs"
DRAFTS = ".pacworkbench-*.draft"


def project_root() -> Path:
    """The nearest folder, from here upwards, with notebooks/ and parameters/; else here."""
    here = Path.cwd()
    projects = (
        folder
        for folder in (here, *here.parents)
        if (folder / "notebooks").is_dir() and (folder / "parameters").is_dir()
    )
    return next(projects, here)


def located(path: str | PathLike[str]) -> Path:
    """A path that starts with outputs/ is the project's, wherever a notebook or script runs."""
    path = Path(path)
    is_ours = path.parts[:1] == (OUTPUTS,) and project_root() != Path.cwd()
    return project_root() / path if is_ours else path


def to_read(path: str | PathLike[str]) -> Path:
    if not (found := located(path)).exists():
        raise MissingFileError(found)
    return found


def to_write(path: str | PathLike[str]) -> Path:
    """Its folder is made if need be."""
    found = located(path)
    found.parent.mkdir(parents=True, exist_ok=True)
    return found


def draft_in(folder: Path) -> Path:
    """A name for a file or folder that is being written. `DRAFTS` matches it."""
    return folder / DRAFTS.replace("*", uuid.uuid4().hex[:12])


@contextmanager
def atomically(path: Path) -> Iterator[Path]:
    """A file to write, which becomes `path` only once it is whole."""
    draft = draft_in(path.parent)
    try:
        yield draft
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, f"cannot write {path}: {error.strerror or error}") from None
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with atomically(path) as draft:
        draft.write_text(text, "utf-8", newline="\n")
