"""Running notebooks through papermill."""

import io
import json
import logging
import os
import sys
import threading
import time
from pathlib import Path
from typing import Any, TextIO

import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError

from .. import progress
from ..arena.parallel import thread_count
from ..storage.files import project_root
from .folders import NOTEBOOK_CODE, RECORD, acquire, lock_of, read_record
from .jobs import Job
from .ledger import Ledger
from .notebooks import code_digest
from .unchanged import is_unchanged, key_of_job, note_finished

_MOST_AT_ONCE = 4
_LOGGED_EVERY = 5  # seconds between lines of progress, where they cannot overwrite each other


class NotebookError(Exception):
    """A notebook did not run to its end."""


def at_once(jobs: list[Job]) -> int:
    """How many notebooks may run together, so that one compiles or draws while another plays.

    A user who chose the workers or a GPU gets one at a time.
    """
    places = ((job.parameters.get("workers"), job.parameters.get("device", "cpu")) for job in jobs)
    chosen = any(place != (None, "cpu") for place in places)
    return 1 if chosen else min(thread_count(None), _MOST_AT_ONCE)


class _Kernel(AsyncKernelManager):
    """Runs this interpreter, whatever kernels the user has installed."""

    owner: "Execution"

    def __init__(self, **options: Any) -> None:
        specs = KernelSpecManager(kernel_dirs=[])
        if "transport_encryption" in self.class_trait_names():  # from jupyter-client 8.10
            options["transport_encryption"] = "auto"
        super().__init__(kernel_spec_manager=specs, **options)
        self.owner.kernel = self

    async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
        await super().start_kernel(**options, env=os.environ | self.owner.environment())


class _HeldBack(io.StringIO):
    """What a notebook prints. It is kept until its turn, so that two never write at once."""

    def __init__(self, stream: TextIO) -> None:
        super().__init__()
        self._stream, self._is_open, self._lock = stream, False, threading.Lock()

    def write(self, text: str) -> int:
        with self._lock:
            if self._is_open:
                self._stream.write(text)
                self._stream.flush()
            elif "\r" not in text:  # progress would be out of date
                super().write(text)
        return len(text)

    def release(self) -> None:
        with self._lock:
            self._stream.write(self.getvalue().lstrip("\n"))
            self._is_open = True


class Execution:
    """One job's run, which another thread can show or kill."""

    def __init__(self, job: Job) -> None:
        self.job, self.seconds, self.is_unchanged = job, 0.0, False
        self.kernel: Any = None
        self._printed, self._warned = _HeldBack(sys.stdout), _HeldBack(sys.stderr)

    def show(self) -> None:
        self._printed.release()
        self._warned.release()

    def kill(self) -> None:
        if process := getattr(getattr(self.kernel, "provisioner", None), "process", None):
            process.kill()

    def environment(self) -> dict[str, str]:
        """What its kernel is told."""
        return {
            progress.AS_TEXT: str(0.2 if sys.stderr.isatty() else _LOGGED_EVERY),
            NOTEBOOK_CODE: code_digest(self.job.notebook),
        }

    def run(self) -> None:
        key = key_of_job(self.job)
        self.is_unchanged = is_unchanged(self.job, key)
        if not self.is_unchanged:
            self._run()
            note_finished(self.job, key)

    def _run(self) -> None:
        """The executed notebook joins the run's folder only when the run has finished."""
        folder, name, started = self.job.folder, self.job.folder.name, time.monotonic()
        acquire(lock := lock_of(folder, "command"), folder)
        beside = Ledger(folder.parent, name)
        executed = folder.with_name(f".{name}.pacworkbench.ipynb")  # while it runs
        unfinished = beside.folder / beside.free_name(f"{name}.unfinished.ipynb")
        before = read_record(folder / RECORD).get("finished")
        try:
            self._execute_into(executed)
            # papermill returns normally when it is interrupted.
            if read_record(folder / RECORD).get("finished", before) == before:
                raise NotebookError(f"{name}: it ended before output.finish()")
            _remove_paths(executed, self.job)
            ledger = Ledger(folder)
            ledger.move_in(executed, ledger.free_name(self.job.notebook.name))
            if beside.is_free(unfinished.name):
                unfinished.unlink(missing_ok=True)
        except papermill.PapermillExecutionError as error:
            cause = f"{error.ename}: {error.evalue}".splitlines()[0]
            raise NotebookError(f"{name}: {cause} (see {unfinished})") from None
        except DeadKernelError:
            raise NotebookError(f"{name}: its kernel stopped, perhaps for lack of memory") from None
        except OSError as error:
            raise NotebookError(f"{name}: {error}") from None
        finally:
            self.kill()
            if executed.exists():
                beside.move_in(executed, beside.free_name(unfinished.name))
            lock.release()
            self.seconds = time.monotonic() - started

    def _execute_into(self, executed: Path) -> None:
        logging.getLogger("papermill").setLevel(logging.CRITICAL)  # we report what matters
        papermill.execute_notebook(
            self.job.notebook,
            executed,
            {**self.job.parameters, "output_dir": str(self.job.folder)},
            kernel_name="python3",
            kernel_manager_class=type("Kernel", (_Kernel,), {"owner": self}),
            shutdown_kernel="immediate",
            progress_bar=False,
            request_save_on_cell_execute=False,
            stdout_file=self._printed,
            stderr_file=self._warned,
        )


def _remove_paths(executed: Path, job: Job) -> None:
    """An executed notebook is handed on, so it should not tell where this machine keeps things."""
    root = project_root().resolve()
    home = root if job.folder.is_relative_to(root) else job.folder.parent.parent
    shown = job.folder.relative_to(home).as_posix()
    notebook = json.loads(executed.read_bytes())
    notes = notebook["metadata"]["papermill"]
    notes["input_path"] = notes["output_path"] = job.notebook.name
    notes["parameters"]["output_dir"] = shown
    for cell in notebook["cells"]:
        if "injected-parameters" in cell["metadata"].get("tags", []):
            lines = "".join(cell["source"]).splitlines(keepends=True)
            kept = [line for line in lines if not line.startswith("output_dir =")]
            cell["source"] = [*kept, f"output_dir = {json.dumps(shown)}\n"]
    executed.write_text(json.dumps(notebook, indent=1, ensure_ascii=False) + "\n", "utf-8")
