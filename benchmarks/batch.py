"""A notebook at ten times its size, and on Dask with two processes (memory is for Linux)."""

import json
import tempfile
from pathlib import Path

from distributed import Client, LocalCluster
from timing import SEED, python

COMMAND = """
import resource
from pacworkbench.cli import app
app(standalone_mode=False)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


def run(notebook: str, repeats: int, *options: str) -> tuple[float, float]:
    """The seconds between a notebook's `Output` and its end, and its kernel's peak megabytes."""
    parameters = ["-p", "repeats", str(repeats), "-p", "seed", str(SEED)]
    with tempfile.TemporaryDirectory() as folder:
        said = python(COMMAND, "reproduce", notebook, "--output", folder, *parameters, *options)
        record = json.loads(Path(folder, notebook, "run.json").read_text("utf-8"))
    return record["seconds"], float(said.split()[-1])


if __name__ == "__main__":
    for notebook in ("thesis_rates", "fsm_operators"):
        run(notebook, 2, "--parameters", "quick")  # compiles
    for repeats in (30, 300):
        took, memory = run("thesis_rates", repeats)
        print(f"thesis_rates, {repeats} repeats: {took:.1f} s, {memory:.0f} MB")
    local, _ = run("fsm_operators", 12, "-p", "workers", "2")
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    with LocalCluster(**options) as cluster, Client(cluster):
        remote, _ = run("fsm_operators", 12, "--scheduler", cluster.scheduler_address)
    print(
        f"fsm_operators, 12 repeats: {local:.1f} s on two threads, "
        f"{remote:.1f} s on Dask ({remote / local - 1:+.0%})"
    )
