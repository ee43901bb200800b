"""A run is written beside the last one, and takes its place only when it is finished."""

import filecmp
import json
import shutil
import time
import weakref
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..storage.files import DRAFTS, draft_in, project_root, write_text
from .folders import RECORD, STARTED, UNFINISHED, WORK, acquire, lock_of, read_record
from .ledger import Ledger

_OPEN: weakref.WeakValueDictionary[Path, "Draft"] = weakref.WeakValueDictionary()


def _write_json(path: Path, content: dict[str, Any]) -> None:
    write_text(path, json.dumps(content, indent=1) + "\n")


def _copy(source: Path, target: Path) -> None:
    if source.is_dir():
        shutil.copytree(source, target)
    else:
        shutil.copy2(source, target)


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def _visible(folder: Path) -> set[str]:
    names = {path.name for path in folder.glob("[!.]*")}
    return names - {STARTED, RECORD, WORK, UNFINISHED}


def _files_of(folder: Path) -> set[str]:
    """The files of the run in a folder. Any others there are the user's."""
    record = read_record(folder / RECORD) or read_record(folder / STARTED)
    if "files" in record:
        listed = {*record["files"], *read_record(Ledger(folder).path)}
        return listed & _visible(folder)
    if not record:
        return set()
    if not read_record(folder / STARTED).get("shared"):  # it had the folder to itself
        return _visible(folder)
    items = record.get("items", [])
    stems = {*record.get("data", ()), *record.get("champions", ()), *(i["name"] for i in items)}
    stems |= {Path(file).stem for item in items for file in item.get("files", ())}
    return {name for name in _visible(folder) if name.partition(".")[0] in stems}


class Draft:
    """The folder HOME/unfinished, and the lock on HOME for as long as a run is written there."""

    def __init__(self, home: Path, header: dict[str, Any]) -> None:
        self.home = home
        self.folder = home / UNFINISHED
        self._header = header
        self._files: set[str] = set()
        if earlier := _OPEN.get(home):  # its notebook's first cells were run again
            earlier.close()
        acquire(lock := lock_of(home), home)
        self.close: weakref.finalize[..., Draft] = weakref.finalize(self, lock.release)
        _OPEN[home] = self
        try:
            self._prepare()
        except BaseException:
            self.close()
            raise

    def _prepare(self) -> None:
        for folder in (self.home, self.folder):
            markers = [folder / name for name in (STARTED, RECORD) if (folder / name).exists()]
            if markers and not any({"format", "title"} <= read_record(m).keys() for m in markers):
                raise InputError(
                    f"{markers[0]} is not a run's, or is damaged; choose another folder"
                )
        if _visible(self.folder) and not (self.folder / STARTED).exists():
            raise InputError(f"{self.folder} is not a run's; move it or choose another folder")
        for folder in (self.home, self.folder, self.home / WORK):
            for left_by_a_kill in folder.glob(DRAFTS):
                _remove(left_by_a_kill)
        earlier = read_record(self.folder / STARTED)
        if earlier.get("id") == self._header["id"]:  # an attempt at this same run
            for name in _files_of(self.folder):
                _remove(self.folder / name)
        if _visible(self.folder):
            self.folder.rename(self._name_for(self.folder / STARTED))
        self.folder.mkdir(parents=True, exist_ok=True)
        self._list(set())

    def _list(self, names: set[str]) -> None:
        self._files |= names
        _write_json(self.folder / STARTED, self._header | {"files": sorted(self._files)})

    def check_open(self) -> None:
        if not self.close.alive:
            raise InputError(f"{self.home}: a newer Output writes here now; use that one")

    def add(self, files: list[Path]) -> None:
        """Take in whole files, unless the user has one that they would replace in the end."""
        self._check_room({file.name for file in files})
        self._list({file.name for file in files})
        for file in files:
            file.replace(self.folder / file.name)

    def add_finished(self) -> None:
        """Start from a copy of the finished run."""
        names = set(read_record(self.home / RECORD)["files"]) & _visible(self.home)
        self._list(names)
        for name in names:
            _copy(self.home / name, self.folder / name)

    def _check_room(self, names: set[str]) -> None:
        if taken := sorted((names & _visible(self.home)) - _files_of(self.home)):
            raise InputError(
                f"{self.home / taken[0]} is not ours to replace; move it away or choose another "
                "output folder, and the run continues from its stored work"
            )

    def finish(self, record: dict[str, Any]) -> None:
        """Take the earlier run's place. It is first copied whole, unless it is this run again."""
        self.check_open()
        new, old = _visible(self.folder), _files_of(self.home)
        self._check_room(new)
        record = record | {"files": sorted(new)}
        if not self._repeats(record):
            if old or (self.home / RECORD).exists():
                self._keep(old)
            _write_json(self.home / STARTED, self._header | {"files": sorted(old | new)})
            (self.home / RECORD).unlink(missing_ok=True)
            for name in old:
                _remove(self.home / name)
            for name in new:
                (self.folder / name).replace(self.home / name)
        _write_json(self.home / RECORD, record)
        for name in [*new, STARTED]:
            _remove(self.folder / name)
        if not any(self.folder.iterdir()):
            self.folder.rmdir()
        self.close()

    def _repeats(self, record: dict[str, Any]) -> bool:
        earlier = read_record(self.home / RECORD)
        if any(earlier.get(part) != record[part] for part in ("id", "title", "items", "files")):
            return False
        same, *_ = filecmp.cmpfiles(self.home, self.folder, record["files"], shallow=False)
        return len(same) == len(record["files"])

    def _keep(self, names: set[str]) -> None:
        markers = [name for name in (STARTED, RECORD) if (self.home / name).exists()]
        (copy := draft_in(self.home)).mkdir()
        for name in [*names, *markers]:
            _copy(self.home / name, copy / name)
        kept = copy.rename(self._name_for(self.home / markers[0]))
        print(f"The earlier run in {self.home.name} differs from this one, and is now {kept.name}.")

    def _name_for(self, marker: Path) -> Path:
        """NAME-DATE-TIME beside the home; or inside it, if the home is the project's top."""
        stamp = time.strftime("%Y%m%d-%H%M%S", time.localtime(marker.stat().st_mtime))
        is_top = Path.cwd().is_relative_to(self.home) or self.home == project_root() / "outputs"
        parent = self.home if is_top else self.home.parent
        names = (parent / f"{self.home.name}-{stamp}{'+' * count}" for count in range(100))
        return next(path for path in names if not path.exists())
