"""Writing a file so that it is either whole or absent."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

DRAFTS = ".pacworkbench-*.draft"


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
