"""Running tasks on this machine's threads, or on a Dask cluster."""

import itertools
import math
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from functools import partial
from typing import Annotated, Any, TypeVar

import numpy as np
from pydantic import AfterValidator

from .. import progress
from ..errors import InputError, unknown
from ..progress import Stopped, check_stop, scope
from .cluster import ClusterPool, client_of, threads_of

T = TypeVar("T")
R = TypeVar("R")
MAX_THREADS = 4096
GPU = "cuda"  # in place of workers
_SMALLEST_CLUSTER = 8  # threads
_MOST_DRIVERS = 32  # threads that only breed and wait for games
_AHEAD = 4  # tasks handed out for each thread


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


def thread_count(workers: Any) -> int:
    """It is at least 1, even while a cluster's workers are starting."""
    if on_cluster(workers):
        return max(threads_of(client_of(workers)), 1)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return 1 if workers == GPU else workers or cores or 1


def planned_threads(workers: Any) -> int:
    """How many threads to divide long work for. A cluster may grow, as SLURM starts its workers."""
    return max(thread_count(workers), _SMALLEST_CLUSTER if on_cluster(workers) else 1)


class _LocalPool:
    """Does `work` on the tasks that it is given, on this machine's threads."""

    def __init__(self, workers: Any, work: Callable[[Any], Any]) -> None:
        self._threads, self._work = thread_count(workers), work
        self._executor = ThreadPoolExecutor(self._threads)
        self._stop = np.zeros(1, bool)

    def threads(self) -> int:
        return self._threads

    def submit(self, task: Any, report: Any) -> Future[Any]:
        return self._executor.submit(self._in_scope, task, report)

    def _in_scope(self, task: Any, report: Any) -> Any:
        scope.stop, scope.report = self._stop, report
        return self._work(task)

    def error_of(self, future: Future[Any]) -> BaseException | None:
        return future.exception()

    def close(self) -> None:
        self._stop[0] = True
        self._executor.shutdown(cancel_futures=True)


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
    if not tasks:
        return
    pool = ClusterPool(workers, work) if on_cluster(workers) else _LocalPool(workers, work)
    waiting, shares = deque(range(len(tasks))), np.zeros(len(tasks))
    running: dict[Future[R], int] = {}
    failures: dict[int, BaseException] = {}
    try:
        with progress.bar(sum(sizes), unit, shown) as bar:
            while waiting or running:
                room = _AHEAD * max(pool.threads(), 1)
                while waiting and len(running) < room:
                    number = waiting.popleft()
                    running[pool.submit(tasks[number], partial(shares.put, number))] = number
                # An endless wait would ignore Ctrl-C on Windows.
                for future in wait(running, 0.2, FIRST_COMPLETED).done:
                    number = running.pop(future)
                    if error := pool.error_of(future):
                        failures[number] = error
                        waiting.clear()
                    else:
                        shares[number] = 1
                        yield number, future.result()
                if failures and min(failures) < min(running.values(), default=len(tasks)):
                    raise failures[min(failures)]
                check_stop()
                if not bar.disable:
                    bar.update(max(min(shares @ sizes, bar.total) - bar.n - 1e-9, 0))
            bar.n = bar.total  # or rounding would leave it short
    except (KeyboardInterrupt, Stopped) as interrupt:
        pool.close()
        interrupt.args = _where_stopped(running) or interrupt.args
        raise
    finally:
        for future in running:
            future.cancel()
        pool.close()


def spread(
    work: Callable[[list[T], Any], Sequence[R]],
    jobs: Sequence[T],
    workers: Any,
    unit: str,
    *,
    shown: bool = True,
    together: int = 1,
    alike: Callable[[T], Any] = lambda job: None,
) -> Iterator[tuple[int, R]]:
    """Each long job's number and result, from `work(some jobs, the workers for their games)`.

    Up to `together` jobs in a row that are `alike` go to one call.
    """
    if not jobs:
        return
    size = min(together, math.ceil(len(jobs) / planned_threads(workers)))
    tasks = []
    for _, group in itertools.groupby(range(len(jobs)), lambda number: alike(jobs[number])):
        numbers = list(group)
        tasks += [numbers[start : start + size] for start in range(0, len(numbers), size)]
    if len(tasks) == 1:
        yield from enumerate(work(list(jobs), workers))
        return
    # A few tasks are driven from here, and share out their games. Many take a thread each.
    threads = thread_count(workers)
    few = workers == GPU or len(tasks) < (threads if on_cluster(workers) else 4 * threads)
    drivers = min(len(tasks), threads, _MOST_DRIVERS) if few else workers
    task = partial(_with_workers, work, workers if few else 1)
    batches = [[jobs[number] for number in numbers] for numbers in tasks]
    for done, results in finished(task, batches, drivers, list(map(len, tasks)), unit, shown):
        yield from zip(tasks[done], results, strict=True)


def _with_workers(work: Callable[[Any, Any], R], workers: Any, jobs: Any) -> R:
    return work(jobs, workers)


def _where_stopped(futures: Iterable[Future[Any]]) -> tuple[str, ...]:
    """What the earliest task that was stopped inside a controller says of that."""
    errors = (future.exception() for future in futures if future.done() and not future.cancelled())
    return next((error.args for error in errors if isinstance(error, Stopped) and error.args), ())
