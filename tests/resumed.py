"""A small study of every kind of work, and a script that starts runs of it to kill."""

import multiprocessing
import sys

import pacworkbench as pw
from pacworkbench.statistics import mean_intervals
from pacworkbench.storage import store
from pacworkbench.studies import Output, Study


def run(folder, repeats=8, workers=None):
    output = Output(Study(output_dir=str(folder), workers=workers), "A study to interrupt")
    players, running = (pw.RuleTable.random(0), "po_pacman"), output.running
    small = {"optimiser": {"population": 8}, "generations": 3, "games": 1, "fresh_games": 20}
    controls = pw.evolve(*players, **small, repeats=repeats, champion="luckiest", **running)
    output.table("controls", controls.champions, "Controls")
    large = {"optimiser": {"population": 20}, "generations": 12, "playoff_games": 5}
    runs = pw.evolve(*players, **large, repeats=2, fresh_games=0, **running)
    output.data("history", runs.history)
    games = pw.trial([runs.champion, "po"], "po_pacman", range(150), **running)
    output.table("large", mean_intervals(games, ["controller"], ["score"]), "Large runs")
    output.controller("champion", runs.champion)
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
