"""Which reports and executed notebooks we wrote, so that no other is ever replaced or deleted."""

import hashlib
import itertools
import json
from collections.abc import Callable
from pathlib import Path

from ..storage.files import write_text
from .folders import read_record


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


class Ledger:
    """A hidden file that lists the digests of files written into its folder.

    A file that has been edited since is the user's.
    """

    def __init__(self, folder: Path, name: str = "run") -> None:
        self.folder = folder
        self.path = folder / f".{name}.written.json"

    def is_free(self, name: str) -> bool:
        """Whether there is no file of this name, or it is as we wrote it."""
        target = self.folder / name
        if target.is_symlink() or target.is_dir():
            return False
        return not target.exists() or _digest(target) in read_record(self.path).get(name, ())

    def free_name(self, name: str, also_free: Callable[[Path], bool] = lambda path: False) -> str:
        """The first of NAME.EXT, NAME-2.EXT and so on that may be written."""
        stem, suffix = Path(name).stem, Path(name).suffix
        names = itertools.chain([name], (f"{stem}-{n}{suffix}" for n in itertools.count(2)))
        return next(n for n in names if self.is_free(n) or also_free(self.folder / n))

    def move_in(self, draft: Path, name: str) -> Path:
        """Give a whole file a name that `free_name` found."""
        target, digests = self.folder / name, read_record(self.path)
        # The old digest stays listed, in case we are killed between the two steps.
        digests[name] = [_digest(file) for file in (draft, target) if file.exists()]
        write_text(self.path, json.dumps(digests, indent=1) + "\n")
        return draft.replace(target)
