"""Where runs are kept, and who may write there."""

import contextlib
import json
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ..errors import InputError

STARTED = "started.json"  # whose files these are
RECORD = "run.json"  # written last, so it marks a finished run
WORK = "work"
UNFINISHED = "unfinished"  # the folder in which a run is written until it is finished
FORMAT = 1
_PATIENCE = 3  # seconds; the kernel of a command that was killed takes one to notice
NOTEBOOK_CODE = "PACWORKBENCH_NOTEBOOK_CODE"  # the command sets it to a digest of the code cells


def lock_of(folder: Path, holder: str = "run") -> FileLock:
    """It lies beside the folder. The system frees it if its holder dies."""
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
