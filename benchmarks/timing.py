"""What the benchmarks share."""

import os
import subprocess
import sys
import time
from collections.abc import Callable

SEED = int(os.environ.get("BENCHMARK_SEED", "1"))  # run.py draws a new one each time


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The least of several timings."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def python(code: str, *arguments: str, **environment: str) -> str:
    command, env = [sys.executable, "-c", code, *arguments], os.environ | environment
    return subprocess.run(command, env=env, check=True, capture_output=True, text=True).stdout
