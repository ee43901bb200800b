"""Every built-in pairing through `pw.play`, small calls, tournaments and replays."""

import os
import runpy
import tempfile
from functools import partial
from pathlib import Path

import pandas as pd
from timing import SEED, seconds

import pacworkbench as pw
from pacworkbench.players import REGISTRY

HEADLINES = [("starter", "starter", "classic", 40_000), ("po_pacman", "po_comm", "cig2017", 15_000)]
NOT_SIMPLE = ("champion", "one_junction", "teacher")  # they search, plan or run a network


def rate(pacman: str, ghosts: str, rules: object, games: int, workers: int = 1) -> float:
    """In ticks a second."""
    play = partial(
        pw.play, pacman, ghosts, games, seed=SEED, rules=rules, workers=workers, progress=False
    )
    return play().ticks.sum() / seconds(play)


def time_headlines() -> None:
    yardstick = os.environ.get("BENCHMARK_YARDSTICK")
    for pacman, ghosts, rules, games in HEADLINES:
        name, (one, two) = (
            f"{pacman} vs {ghosts}",
            (rate(pacman, ghosts, rules, games, n) for n in (1, 2)),
        )
        line = f"{name}: {one / 1e6:.1f} M ticks/s on one core; two cores {two / one:.2f}×"
        if yardstick:
            reference = runpy.run_path(yardstick)["reference_ticks_per_second"]()[name]
            line += f"; {one / reference:.0f}× the reference's {reference / 1e6:.2f} M"
        print(line)


def time_every_pairing() -> None:
    """Each side has the sight that its controller was made for."""
    rates = pd.DataFrame(
        index=list(REGISTRY["pacman"]), columns=list(REGISTRY["ghosts"]), dtype=float
    )
    for pacman in rates.index:
        for ghosts, team in REGISTRY["ghosts"].items():
            rules = {
                "pacman_sight": "line"
                if pacman in ("po_pacman", "one_junction", "champion")
                else "full",
                "ghost_sight": "full" if team.behaviour.needs_full_sight else "line",
                "tick_limit": 1_000 if pacman == "champion" else None,
            }
            ticks = pw.play(
                pacman, ghosts, 2 if pacman == "champion" else 10, rules=rules
            ).ticks.mean()
            wanted = {"champion": 1e3, "one_junction": 2e4}.get(pacman, 1.5e6)
            rates.loc[pacman, ghosts] = (
                rate(pacman, ghosts, rules, max(int(wanted / ticks), 1)) / 1e6
            )
    print("M ticks/s on one core:", rates.to_string(float_format="{:.3g}".format), sep="\n")
    simple = rates.drop(index=list(NOT_SIMPLE), columns="champion").stack()
    print(
        f"simple pairings: median {simple.median():.1f}; "
        f"the slowest, {' vs '.join(simple.idxmin())}, "
        f"is {simple.median() / simple.min():.1f}× slower"
    )


def time_small_calls() -> None:
    for games in (1, 10, 100):
        took = seconds(partial(pw.play, "po_pacman", "po_comm", games, seed=SEED), 50)
        print(f"play, {games} games: {took * 1e3:.2f} ms")
    for games in (10, 10_000):
        sides = (["po_pacman", "random_nonrev"], ["po", "po_comm"])
        took = seconds(
            lambda n=games, s=sides: pw.tournament(*s, n, seed=SEED, progress=False).pacman_ranking
        )
        print(f"a tournament of 4 pairings and {games:,} games each, ranked: {took * 1e3:,.0f} ms")


def time_replays() -> None:
    games = pw.play("starter", "random", 200, seed=SEED, rules="classic")
    for seed in games.seed[[games.ticks.idxmin(), games.ticks.idxmax()]]:
        record = partial(pw.record, "starter", "random", seed, rules="classic")
        replay = record()
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "game.txt"
            steps = {
                "record": record,
                "to_frame": replay.to_frame,
                "save": partial(replay.save, path),
                "load": partial(pw.Replay.load, path),
                "to_html": replay.to_html,
            }
            times = [f"{name} {seconds(step) * 1e3:.1f} ms" for name, step in steps.items()]
        print(f"a replay of {len(replay):,} ticks: {'; '.join(times)}")


if __name__ == "__main__":
    time_headlines()
    time_every_pairing()
    time_small_calls()
    time_replays()
