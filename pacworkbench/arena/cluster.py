"""A Dask cluster as a pool of threads."""

import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import ExitStack
from functools import lru_cache
from typing import Any

import numpy as np

from ..compiler.references import is_user_module
from ..errors import InputError
from ..progress import Stopped, scope
from ..storage.keys import PACKAGE

_PACKING = threading.Lock()  # cloudpickle has one register for all threads
_CONNECTING = threading.Lock()
_CLIENTS: dict[str, Any] = {}  # by address
_RECOUNT_SECONDS = 0.5
_GONE = "the cluster's scheduler has gone; once it is back, a study continues when run again"


class ClusterError(ConnectionError):
    """The cluster could not do the work."""

    def _render_traceback_(self) -> list[str]:
        """Make IPython show the message without a traceback."""
        return [f"ClusterError: {self}"]


def client_of(workers: Any) -> Any:
    """A client that is connected. One of our own is replaced if its scheduler was restarted."""
    if not isinstance(workers, str):
        if workers.status != "running":
            raise ClusterError("workers: this Dask client is closed or has lost its scheduler")
        return workers
    with _CONNECTING:
        if workers not in _CLIENTS or _CLIENTS[workers].status != "running":
            _CLIENTS[workers] = _connect(workers)
        return _CLIENTS[workers]


def _connect(address: str) -> Any:
    try:
        import distributed
    except ModuleNotFoundError:
        raise InputError('a cluster needs the extra dask: pip install -e ".[dask]"') from None
    try:
        return distributed.Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(f"workers: no Dask scheduler answers at {address}") from None


def threads_of(client: Any) -> int:
    """How many there are now, which is 0 while workers start or restart."""
    try:
        return sum(client.nthreads().values())
    except (OSError, AttributeError, RuntimeError):  # a client that has lost its scheduler
        raise ClusterError(_GONE) from None


class ClusterPool:
    """Does `work` on the tasks that it is given, on whichever workers the cluster has by then."""

    def __init__(self, workers: Any, work: Callable[[Any], Any]) -> None:
        self._client, self._work = client_of(workers), packed(work)
        self._executor = self._client.get_executor(pure=False)
        self._threads, self._counted_at = 1, -np.inf

    def threads(self) -> int:
        if time.monotonic() - self._counted_at > _RECOUNT_SECONDS:
            had, self._threads = self._threads, threads_of(self._client)
            self._counted_at = time.monotonic()
            if had and not self._threads:
                sys.stderr.write(
                    "pacworkbench: the cluster has no workers. Waiting for one; Ctrl-C stops.\n"
                )
        return self._threads

    def submit(self, task: Any, report: Any) -> Future[Any]:
        return self._executor.submit(_on_a_worker, PACKAGE, self._work, packed(task))

    def error_of(self, future: Future[Any]) -> BaseException | None:
        from distributed import KilledWorker

        if future.cancelled():
            return ClusterError(_GONE)
        if isinstance(error := future.exception(), KilledWorker):
            return ClusterError(
                "each worker that tried one of the tasks died, perhaps for lack of memory or in a "
                "controller's own code; see the workers' logs, or try it here with workers=1"
            )
        return error

    def close(self) -> None:
        if self._client.status == "running":
            self._executor.shutdown(wait=False)


@lru_cache(1)
def _user_module_names(imported: int) -> list[str]:
    """They are looked for again once the number of imported modules has changed."""
    modules = list(sys.modules.items())
    return [name for name, module in modules if is_user_module(module) and module.__name__ == name]


def packed(value: Any) -> bytes:
    """With the user's own code in it, so that workers need neither the notebook nor its modules."""
    import cloudpickle

    modules = [sys.modules[n] for n in _user_module_names(len(sys.modules)) if n in sys.modules]
    with _PACKING, ExitStack() as registered:
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
            registered.callback(cloudpickle.unregister_pickle_by_value, module)
        return cloudpickle.dumps(value)


def _on_a_worker(package: str, work: bytes, task: bytes) -> Any:
    import cloudpickle
    import distributed

    if package != PACKAGE:
        raise InputError(
            "workers: one has another pacworkbench, NumPy, Numba or cma; install the same"
        )
    stop, done = np.zeros(1, bool), threading.Event()
    state = distributed.get_worker().state.tasks[distributed.get_worker().get_current_task()]

    def watch() -> None:
        """Dask only marks a running task as cancelled, and would let it run to its end."""
        while not done.wait(0.5):
            stop[0] |= state.state == "cancelled"

    threading.Thread(target=watch, daemon=True).start()
    try:
        scope.stop, scope.report = stop, None
        return cloudpickle.loads(work)(cloudpickle.loads(task))
    except Stopped:
        raise RuntimeError("the task was cancelled") from None
    finally:
        done.set()
