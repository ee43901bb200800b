"""Running one notebook through papermill."""

import json
import logging
import os
import sys
from typing import Any

import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError

from .. import progress
from ..storage.keys import digest
from .folders import NOTEBOOK_CODE, RECORD, acquire, lock_of, read_record
from .jobs import Job
from .ledger import Ledger

_LOGGED_EVERY = 5  # seconds between lines of progress, where they cannot overwrite each other


class NotebookError(Exception):
    """A notebook did not run to its end."""


class _Kernel(AsyncKernelManager):
    """Runs this interpreter, whatever kernels the user has installed."""

    started: list[Any] = []
    settings: dict[str, str] = {}  # for its environment

    def __init__(self, **options: Any) -> None:
        specs = KernelSpecManager(kernel_dirs=[])
        if "transport_encryption" in self.class_trait_names():  # from jupyter-client 8.10
            options["transport_encryption"] = "auto"
        super().__init__(kernel_spec_manager=specs, **options)
        self.started.append(self)

    async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
        await super().start_kernel(**options, env=os.environ | self.settings)


def execute(job: Job) -> None:
    """The executed notebook joins the run's folder only when the run has finished."""
    folder, name = job.folder, job.folder.name
    acquire(lock := lock_of(folder, "command"), folder)
    beside = Ledger(folder.parent, name)
    executed = folder.with_name(f".{name}.pacworkbench.ipynb")  # while it runs
    unfinished = beside.folder / beside.free_name(f"{name}.unfinished.ipynb")
    before = read_record(folder / RECORD).get("finished")
    cells = json.loads(job.notebook.read_bytes())["cells"]
    code = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    _Kernel.settings = {
        progress.AS_TEXT: str(0.2 if sys.stderr.isatty() else _LOGGED_EVERY),
        NOTEBOOK_CODE: digest(repr(code).encode()),
    }
    logging.getLogger("papermill").setLevel(logging.CRITICAL)  # we report what matters
    try:
        papermill.execute_notebook(
            job.notebook,
            executed,
            {**job.parameters, "output_dir": str(folder)},
            kernel_name="python3",
            kernel_manager_class=_Kernel,
            shutdown_kernel="immediate",
            progress_bar=False,
            request_save_on_cell_execute=False,
            stdout_file=sys.stdout,
            stderr_file=sys.stderr,
        )
        # papermill returns normally when it is interrupted.
        if read_record(folder / RECORD).get("finished", before) == before:
            raise NotebookError(f"{name}: it ended before output.finish()")
        ledger = Ledger(folder)
        ledger.move_in(executed, ledger.free_name(job.notebook.name))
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
        kill_kernels()
        _Kernel.started.clear()
        if executed.exists():
            beside.move_in(executed, beside.free_name(unfinished.name))
        lock.release()


def kill_kernels() -> None:
    for manager in _Kernel.started:
        if process := getattr(manager.provisioner, "process", None):
            process.kill()
