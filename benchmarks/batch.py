"""A study at ten times its size, and on a Dask cluster of two processes (memory is for Linux)."""

import tempfile

from distributed import Client, LocalCluster
from timing import SEED, python

STUDY = """
import resource, sys, time
from pacworkbench import studies
kind, repeats, seed, folder, workers = sys.argv[1:]
grid = {"crossover_rate": [0.6, 0.75, 0.9], "mutation_rate": [0.1, 0.05, 0.01]}
settings = {"repeats": repeats, "seed": seed, "output_dir": folder, "workers": workers or 2}
study = getattr(studies, kind)(**settings, **grid if kind == "GridStudy" else {})
output, start = studies.Output(study, "Timed"), time.perf_counter()
results = study.run()
output.data("history", results.history)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)
"""


def run(kind: str, repeats: int, workers: str = "") -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        return list(
            map(
                float,
                python(STUDY, kind, str(repeats), str(SEED), f"{folder}/run", workers).split(),
            )
        )


if __name__ == "__main__":
    for kind in ("GridStudy", "OperatorsStudy"):
        run(kind, 1)  # compiles
    for repeats in (30, 300):
        print(
            "thesis_rates, {} repeats: {:.1f} s, {:.0f} MB".format(
                repeats, *run("GridStudy", repeats)
            )
        )
    local = run("OperatorsStudy", 12)[0]
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    with LocalCluster(**options) as cluster, Client(cluster):
        remote = run("OperatorsStudy", 12, cluster.scheduler_address)[0]
    print(
        f"fsm_operators, 12 repeats: {local:.1f} s on two threads, "
        f"{remote:.1f} s on Dask ({remote / local - 1:+.0%})"
    )
