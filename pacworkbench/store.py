"""Finished work and checkpoints, kept on disk under a fingerprint of all that decides them.

An entry is KEY.json, with any DataFrames beside it as KEY.N.parquet. One that is cut short or
damaged counts as absent, and is computed again.
"""

import json
import time
import uuid
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .fingerprint import PACKAGE, fingerprint

FORMAT = 1
CHECKPOINT_SECONDS = 2.0
ABSENT: Any = object()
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


class Store:
    """Values are numbers, text, arrays and DataFrames, in lists and in dicts with text keys."""

    def __init__(self, folder: str | PathLike[str]) -> None:
        self.folder = Path(folder).absolute()
        self.computed = self.reused = 0  # units of work, for a run's record

    @staticmethod
    def key(*causes: Any) -> str:
        return fingerprint(PACKAGE, *causes)

    def put(self, key: str, value: Any) -> None:
        frames: list[pd.DataFrame] = []

        def encode(part: Any) -> Any:
            if isinstance(part, pd.DataFrame):
                frames.append(part)
                return {"frame": f"{key}.{len(frames)}.parquet"}
            if isinstance(part, np.ndarray):
                return {"array": part.tolist(), "dtype": part.dtype.name}
            return part.item()

        text = json.dumps(value, default=encode, separators=(",", ":"))
        self.folder.mkdir(parents=True, exist_ok=True)
        for number, frame in enumerate(frames, 1):
            with atomically(self.folder / f"{key}.{number}.parquet") as draft:
                frame.to_parquet(draft, write_page_checksum=True)
        head = f'{{"format":{FORMAT},"checksum":{zlib.crc32(text.encode())},"value":'
        write_text(self.folder / f"{key}.json", f"{head}{text}}}\n")

    def get(self, key: str) -> Any:
        """The value, or ABSENT."""

        def decode(part: dict[str, Any]) -> Any:
            if part.keys() == {"frame"}:
                file = self.folder / Path(part["frame"]).name
                return pd.read_parquet(file, page_checksum_verification=True)
            return np.array(part["array"], part["dtype"]) if "array" in part else part

        try:
            text = (self.folder / f"{key}.json").read_text("utf-8")
            entry = json.loads(text, object_hook=decode)
            checksum = zlib.crc32(text.partition('"value":')[2].removesuffix("}\n").encode())
            return (
                entry["value"]
                if (entry["format"], entry["checksum"]) == (FORMAT, checksum)
                else ABSENT
            )
        except (OSError, ValueError, KeyError, TypeError):
            return ABSENT


def store_of(folder: str | PathLike[str] | Store | None) -> Store | None:
    return folder if folder is None or isinstance(folder, Store) else Store(folder)


class Checkpoint:
    """An evolution's fitness, generation by generation.

    Breeding is quick and decided by the seed, so that is all it takes to get back to where a run
    was. The entries are KEY-N, each with the generations from N on that took a few seconds.
    """

    def __init__(self, store: Store | None, *causes: Any) -> None:
        self._store, self._key = store, store.key(*causes) if store else ""
        self._count, self._saved_at = 0, time.monotonic()
        self._known: list[np.ndarray] = []
        self._unsaved: list[np.ndarray] = []
        self._recalling = store is not None

    def recall(self) -> np.ndarray | None:
        """The next generation's fitness, if it was kept. Otherwise compute it and `note` it."""
        if self._store and self._recalling and not self._known:
            kept = self._store.get(f"{self._key}-{self._count}")
            self._known, self._recalling = [] if kept is ABSENT else kept[::-1], kept is not ABSENT
        if not self._known:
            return None
        self._count += 1
        return self._known.pop()

    def note(self, fitness: np.ndarray) -> None:
        if self._store:
            self._unsaved.append(fitness)
            if time.monotonic() - self._saved_at >= CHECKPOINT_SECONDS:
                self._store.put(f"{self._key}-{self._count}", self._unsaved)
                self._count += len(self._unsaved)
                self._unsaved, self._saved_at = [], time.monotonic()

    def next(self, compute: Callable[[], np.ndarray]) -> np.ndarray:
        if (fitness := self.recall()) is None:
            self.note(fitness := compute())
        return fitness
