"""A small study of every kind of work, and a script that starts runs of it to kill."""

import multiprocessing
import sys

import pacworkbench as pw
from pacworkbench import store
from pacworkbench.studies import BudgetStudy, Output

SIZES = {
    "repeats": 8,
    "generations": 3,
    "fresh_games": 20,
    "large_repeats": 2,
    "large_generations": 12,
    "large_population": 20,
    "large_games_per_individual": 10,
    "playoff_games": 5,
    "final_games": 200,
}


def run(folder, **changes):
    study = BudgetStudy(**SIZES | changes, output_dir=str(folder))
    output = Output(study, "A study to interrupt")
    output.table("controls", study.run_controls().table(), "Controls")
    large = study.run_large()
    output.data("history", large.history)
    output.table("large", large.table(), "Large runs")
    output.controller("champion", large.champion)
    output.finish()
    return pw.load_run(folder)


def results(folder):
    files = [path for path in sorted(folder.iterdir()) if path.suffix in (".csv", ".tex", ".rules")]
    assert len(files) == 6
    return {path.name: path.read_bytes() for path in files}


def serve():
    """Fork a run for each folder named on the input, and print its process id and how it ended."""
    store.CHECKPOINT_SECONDS = 0.02
    pw.play("po_pacman", "evolved_table", workers=1)
    for line in sys.stdin:
        process = multiprocessing.get_context("fork").Process(target=run, args=[line.strip()])
        process.start()
        print(process.pid, flush=True)
        process.join()
        print(process.exitcode, flush=True)


if __name__ == "__main__":
    serve()
