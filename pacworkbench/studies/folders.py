"""A run's folder: who may write to it, and where an earlier run goes when another takes over."""

import contextlib
import json
import shutil
import time
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ..errors import InputError
from ..store import DRAFTS, write_text

STARTED = "started.json"  # written first: whose folder this is
RECORD = "run.json"  # written last, so it marks a finished run
WORK = "work"
FORMAT = 1
_PATIENCE = 3  # seconds; the kernel of a command that was killed takes one to notice
_HELD: dict[Path, tuple[FileLock, dict[str, Any]]] = {}  # with the holder's header
NOTEBOOK_CODE = "PACWORKBENCH_NOTEBOOK_CODE"  # the command sets it to a digest of the code cells


def project_root() -> Path:
    """The nearest folder, from here upwards, with notebooks/ and parameters/; else here."""
    here = Path.cwd()
    projects = (
        folder
        for folder in (here, *here.parents)
        if (folder / "notebooks").is_dir() and (folder / "parameters").is_dir()
    )
    return next(projects, here)


def lock_of(folder: Path, holder: str = "run") -> FileLock:
    """It lies beside the folder, which may be renamed. The system frees it if its holder dies."""
    return FileLock(folder.with_name(f".{folder.name}.{holder}.lock"), thread_local=False)


def acquire(lock: FileLock, folder: Path) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    try:
        lock.acquire(_PATIENCE)
    except Timeout:
        raise InputError(
            f"{folder}: another run is writing here; wait for it, shut its kernel down, or "
            "choose another output folder"
        ) from None


def is_running(folder: Path) -> bool:
    lock = lock_of(folder)
    try:
        with lock.acquire(0) if Path(lock.lock_file).exists() else contextlib.nullcontext():
            return False
    except Timeout:
        return True


def read_record(path: Path) -> dict[str, Any]:
    """Empty if it is absent or damaged."""
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def claim(folder: Path, header: dict[str, Any]) -> None:
    """Lock a folder for the run with this header's `id`, until `release`.

    An earlier run with another id keeps all its files under a new name, but hands on its work.
    """
    if folder in _HELD:
        lock = _HELD[folder][0]
    else:
        acquire(lock := lock_of(folder), folder)
        _clear_drafts(folder)
    _HELD[folder] = lock, header
    earlier = read_record(folder / STARTED)
    if earlier.get("id") == header["id"]:
        return
    if markers := [folder / name for name in (STARTED, RECORD) if (folder / name).exists()]:
        if not any({"format", "title"} <= read_record(marker).keys() for marker in markers):
            release(folder, header)
            raise InputError(f"{markers[0]} is not a run's, or is damaged; choose another folder")
        if earlier.get("shared") or Path.cwd().is_relative_to(folder):
            release(folder, header)
            raise InputError(
                f"{folder} holds a run with other parameters among other files; give each run "
                "a folder of its own"
            )
        _set_aside(folder)
    folder.mkdir(exist_ok=True)
    others = [path for path in folder.iterdir() if path.name != WORK and path.name[0] != "."]
    write_text(folder / STARTED, json.dumps(header | {"shared": bool(others)}, indent=1) + "\n")
    (folder / WORK).mkdir(exist_ok=True)


def release(folder: Path, header: dict[str, Any]) -> None:
    if folder in _HELD and _HELD[folder][1] is header:
        _HELD.pop(folder)[0].release()


def _clear_drafts(folder: Path) -> None:
    """Those that a killed run left behind."""
    for draft in [*folder.glob(DRAFTS), *folder.glob(f"{WORK}/{DRAFTS}")]:
        shutil.rmtree(draft) if draft.is_dir() else draft.unlink(missing_ok=True)


def _set_aside(folder: Path) -> None:
    marker = folder / (STARTED if (folder / STARTED).exists() else RECORD)
    stamp = time.strftime("%Y%m%d-%H%M%S", time.localtime(marker.stat().st_mtime))
    names = (f"{folder.name}-{stamp}{'+' * count}" for count in range(100))
    kept = folder.rename(
        next(folder.with_name(n) for n in names if not folder.with_name(n).exists())
    )
    folder.mkdir()
    if (kept / WORK).is_dir():
        (kept / WORK).rename(folder / WORK)
    print(f"The earlier run in {folder} had other parameters or code, and is now {kept.name}.")
