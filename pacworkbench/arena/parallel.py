"""Running tasks on this machine's threads, or on a Dask cluster."""

import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack
from functools import cache, partial
from itertools import islice
from typing import Annotated, Any, TypeVar

import numpy as np
from pydantic import AfterValidator

from .. import progress
from ..errors import InputError, unknown
from ..fingerprint import PACKAGE, Description
from ..progress import scope

T = TypeVar("T")
R = TypeVar("R")
MAX_THREADS = 4096
GPU = "cuda"  # in place of workers
_PACKING = threading.Lock()  # cloudpickle has one register for all threads
_AHEAD = 4  # tasks handed out for each thread


class Stopped(BaseException):
    """Ends a task that nobody waits for any more."""


def on_cluster(workers: Any) -> bool:
    return (isinstance(workers, str) and workers != GPU) or hasattr(workers, "get_executor")


def _checked(workers: Any) -> Any:
    whole = isinstance(workers, int | np.integer) and not isinstance(workers, bool)
    address = isinstance(workers, str) and (":" in workers or workers == GPU)
    if workers is None or address or hasattr(workers, "get_executor"):
        return workers
    if not whole or not 1 <= workers <= MAX_THREADS:
        raise ValueError(
            f"should be from 1 to {MAX_THREADS} threads, a Dask client or a scheduler's address "
            f"such as tcp://host:8786, not {workers!r}"
        )
    return int(workers)


Workers = Annotated[Any, AfterValidator(_checked)]  # None stands for all cores


def placed(workers: Any, device: str) -> Any:
    """The two settings as one."""
    if device not in ("cpu", GPU):
        raise unknown("device", device, ("cpu", GPU))
    if device == GPU and on_cluster(workers):
        raise InputError("device: a GPU and a cluster cannot be used together")
    return GPU if device == GPU else workers


def client_of(workers: Any) -> Any:
    return _connected(workers) if isinstance(workers, str) else workers


@cache
def _connected(address: str) -> Any:
    try:
        import distributed
    except ModuleNotFoundError:
        raise InputError('a cluster needs the extra dask: pip install -e ".[dask]"') from None
    try:
        return distributed.Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(f"workers: no Dask scheduler answers at {address}") from None


def thread_count(workers: Any) -> int:
    if on_cluster(workers):
        client = client_of(workers)
        if not client.nthreads():
            sys.stderr.write("pacworkbench: waiting for the cluster's first worker ...\n")
            client.wait_for_workers(1)
        return sum(client.nthreads().values())
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return 1 if workers == GPU else workers or cores or 1


def _in_scope(work: Callable[[T], R], task: T, stop: np.ndarray, report: Any) -> R:
    scope.stop, scope.report = stop, report
    return work(task)


def _packed(value: Any) -> bytes:
    """With the user's own code in it, so that workers need neither the notebook nor its modules."""
    import cloudpickle

    modules = [sys.modules[name] for name in Description(value).modules if name in sys.modules]
    with _PACKING, ExitStack() as registered:
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
            registered.callback(cloudpickle.unregister_pickle_by_value, module)
        return cloudpickle.dumps(value)


def _on_a_worker(package: str, work: bytes, task: bytes) -> Any:
    import cloudpickle
    import distributed

    if package != PACKAGE:
        raise InputError("workers: one has another pacworkbench, NumPy or cma; install the same")
    stop, done = np.zeros(1, bool), threading.Event()
    state = distributed.get_worker().state.tasks[distributed.get_worker().get_current_task()]

    def watch() -> None:
        """Dask only marks a running task as cancelled, and would let it run to its end."""
        while not done.wait(0.5):
            stop[0] |= state.state == "cancelled"

    threading.Thread(target=watch, daemon=True).start()
    try:
        return _in_scope(cloudpickle.loads(work), cloudpickle.loads(task), stop, None)
    except Stopped:
        raise RuntimeError("the task was cancelled") from None
    finally:
        done.set()


def finished(
    work: Callable[[T], R],
    tasks: Sequence[T],
    workers: Any,
    sizes: Sequence[int],
    unit: str,
    shown: bool,
) -> Iterator[tuple[int, R]]:
    """Each task's number and result, as it completes. If any fail, the earliest's error is raised.

    The caller only waits, so it hears Ctrl-C. The bar counts `sizes` of `unit`.
    """
    threads, stop, shares = thread_count(workers), np.zeros(1, bool), np.zeros(len(tasks))
    pool = (
        client_of(workers).get_executor(pure=False)
        if on_cluster(workers)
        else ThreadPoolExecutor(threads)
    )
    packed = _packed(work) if on_cluster(workers) else b""

    def submit(number: int) -> Future[R]:
        if packed:
            return pool.submit(_on_a_worker, PACKAGE, packed, _packed(tasks[number]))
        return pool.submit(_in_scope, work, tasks[number], stop, partial(shares.put, number))

    waiting, running = iter(range(len(tasks))), dict[Future[R], int]()
    failures: dict[int, BaseException] = {}
    try:
        with progress.bar(sum(sizes), unit, shown) as bar:
            while not failures or min(running.values(), default=len(tasks)) < min(failures):
                room = 0 if failures else _AHEAD * threads - len(running)
                running |= {submit(number): number for number in islice(waiting, room)}
                if not running:
                    return
                # An endless wait would ignore Ctrl-C on Windows.
                for future in wait(running, 0.2, FIRST_COMPLETED).done:
                    number = running.pop(future)
                    if future.cancelled():
                        raise ConnectionError(
                            "the cluster has gone; a study continues when run again"
                        )
                    if error := future.exception():
                        failures[number] = error
                    else:
                        shares[number] = 1
                        yield number, future.result()
                check_stop()
                if not bar.disable:
                    bar.update(max(min(shares @ sizes, bar.total) - bar.n - 1e-9, 0))
        raise failures[min(failures)]
    finally:
        stop[0] = True
        for future in running:
            future.cancel()
        pool.shutdown(wait=not packed)


def check_stop() -> None:
    if scope.stop is not None and scope.stop[0]:
        raise Stopped
