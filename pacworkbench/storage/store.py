"""Finished work and checkpoints on disk. Each entry is some named arrays, in KEY.npz."""

import io
import time
import zipfile
from os import PathLike

import numpy as np

from .files import atomically, located

CHECKPOINT_SECONDS = 2.0
Entry = dict[str, np.ndarray]


class Store:
    """A folder of entries. One that is cut short or damaged counts as absent."""

    def __init__(self, folder: str | PathLike[str]) -> None:
        self.folder = located(folder).absolute()
        self.folder.mkdir(parents=True, exist_ok=True)
        self.computed = self.reused = 0  # runs and batches of games, for a run's record

    def put(self, key: str, entry: Entry) -> None:
        if self.folder.is_dir():  # a cluster's worker may not see it
            with atomically(self.folder / f"{key}.npz") as draft, draft.open("wb") as file:
                np.savez(file, **entry)  # type: ignore[arg-type]

    def get(self, key: str) -> Entry | None:
        try:
            with zipfile.ZipFile(self.folder / f"{key}.npz") as archive:
                # Reading a member whole checks its CRC.
                return {
                    name.removesuffix(".npy"): np.load(io.BytesIO(archive.read(name)))
                    for name in archive.namelist()
                }
        except Exception:  # damage can show as almost any error
            return None

    def keep(self, key: str | None, entry: Entry) -> None:
        """Count a piece of finished work, and store it if it has a key."""
        self.computed += 1
        if key:
            self.put(key, entry)

    def recall(self, key: str | None) -> Entry | None:
        entry = self.get(key) if key else None
        self.reused += entry is not None
        return entry


StoreLike = str | PathLike[str] | Store | None


def store_of(folder: StoreLike) -> Store | None:
    return folder if folder is None or isinstance(folder, Store) else Store(folder)


class Checkpoint:
    """An evolution's fitness so far, each with the key of the games that gave it.

    Breeding is quick and seeded, so that is all it takes to get back to where a run was. Those
    keys cover the genomes, so it is right whatever bred them. The entries are NAME-N, each with the
    generations from N on that took a few seconds.
    """

    def __init__(self, store: Store, name: str) -> None:
        self._store, self._name = store, name
        self._count, self._saved_at = 0, time.monotonic()  # generations that are on disk
        self._known: list[tuple[str, np.ndarray]] | None = []  # None once they have run out
        self._unsaved: list[tuple[str, np.ndarray]] = []

    def recall(self, key: str) -> np.ndarray | None:
        """The next generation's fitness, if it was kept. Otherwise compute it and `note` it."""
        if self._known == []:
            self._count += len(self._unsaved)
            self._unsaved = []
            self._known = self._read()
        if not self._known or self._known[-1][0] != key:
            self._known = None
            return None
        self._unsaved.append(self._known.pop())
        return self._unsaved[-1][1]

    def _read(self) -> list[tuple[str, np.ndarray]]:
        """The next entry's generations, the latest first."""
        if (entry := self._store.get(f"{self._name}-{self._count}")) is None:
            return []
        generations = np.split(entry["fitness"], entry["sizes"].cumsum()[:-1])
        return list(zip(entry["keys"].tolist(), generations, strict=True))[::-1]

    def note(self, key: str, fitness: np.ndarray) -> None:
        self._unsaved.append((key, fitness))
        if time.monotonic() - self._saved_at >= CHECKPOINT_SECONDS:
            self.save()

    def save(self) -> None:
        if self._unsaved and self._known is None:
            keys, generations = zip(*self._unsaved, strict=True)
            entry = {
                "keys": np.array(keys),
                "sizes": np.array(list(map(len, generations))),
                "fitness": np.concatenate(generations),
            }
            self._store.put(f"{self._name}-{self._count}", entry)
            self._count += len(keys)
            self._unsaved, self._saved_at = [], time.monotonic()
