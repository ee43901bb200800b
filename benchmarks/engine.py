"""Time the engine through `pw.play`: speed, scaling, memory, start-up and replays.

Ratios to the Java framework need a yardstick: a Python file whose
`reference_ticks_per_second()` estimates that framework's rates on this core.
"""

import argparse
import os
import runpy
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pacworkbench as pw

PAIRINGS = [
    ("starter", "starter", "classic", 30_000),
    ("po_pacman", "po_comm", "cig2017", 12_000),
    ("po_pacman", "evolved_table", "cig2017", 8_000),
    ("one_junction", "po_comm", "cig2017", 300),
]
FIRST_GAME = "import pacworkbench as pw; pw.play('po_pacman', 'po_comm')"
MILLION_GAMES = """
import resource, pacworkbench as pw
peak = lambda: resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
imported = peak()
pw.play("starter", "starter", 1_000_000, rules="classic", progress=False)
print(round(peak() - imported))
"""


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The least of several timings."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def python(code: str, **environment: str) -> str:
    command, env = [sys.executable, "-c", code], os.environ | environment
    return subprocess.run(command, env=env, check=True, capture_output=True, text=True).stdout


def time_processes() -> None:
    with tempfile.TemporaryDirectory() as cache:
        first_game = partial(python, FIRST_GAME, NUMBA_CACHE_DIR=cache)
        cold, warm = seconds(first_game, 1), seconds(first_game)
    print(f"import and first game: {cold:.1f} s cold, {warm:.2f} s warm")
    python("import pacworkbench as pw; pw.play('starter', 'starter', rules='classic')")
    print(f"a million games: {python(MILLION_GAMES).strip()} MB beyond the import (Linux)")


def time_pairings(reference: dict[str, float]) -> None:
    for pacman, ghosts, rules, games in PAIRINGS:
        name = f"{pacman} vs {ghosts}"
        play = partial(pw.play, pacman, ghosts, games, seed=2, rules=rules, progress=False)
        ticks = play().ticks.sum()
        one, two = (ticks / seconds(partial(play, workers=n)) for n in (1, 2))
        ratio = f", {one / reference[name]:.0f}× the reference" if name in reference else ""
        print(f"{name}: {one / 1e6:.2f} M ticks/s on one core{ratio}; two cores {two / one:.2f}×")


def time_small_calls() -> None:
    for games in (1, 10, 100):
        took = seconds(partial(pw.play, "po_pacman", "po_comm", games), 50)
        print(f"play, {games} games: {took * 1e3:.2f} ms")
    games = pw.play("starter", "random", 200, rules="classic")
    record = partial(pw.record, "starter", "random", games.seed[games.ticks.idxmax()])
    replay = record(rules="classic")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "game.txt"
        steps = {
            "record": partial(record, rules="classic"),
            "to_frame": replay.to_frame,
            "save": partial(replay.save, path),
            "load": partial(pw.Replay.load, path),
        }
        for name, step in steps.items():
            print(f"{name}, {len(replay):,} ticks: {seconds(step) * 1e3:.0f} ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--yardstick", type=Path)
    yardstick = parser.parse_args().yardstick
    time_processes()  # first, while this process is small: children inherit its peak memory
    time_pairings(runpy.run_path(yardstick)["reference_ticks_per_second"]() if yardstick else {})
    time_small_calls()
