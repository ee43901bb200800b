"""Look-ahead: a user's own, and the champion Pac-Man's time for a move and for 200 games."""

import time
from functools import partial

import numpy as np
from timing import SEED, seconds

import pacworkbench as pw
from pacworkbench import rl

STEPS = 40


@pw.pacman
def imaginer(view):
    present = view.imagine()
    for move in view.legal_moves:
        future = present.copy()
        for _ in range(STEPS):
            future.step(move)
    return view.random_onward()


def time_own() -> None:
    for player, games in ((imaginer, 100), (imaginer.uncompiled(), 1)):
        play = partial(pw.play, player, "po", games, seed=SEED, workers=1, progress=False)
        print(
            f"{player}: {seconds(play) / play().ticks.sum() * 1e6:.1f} µs a move, "
            f"with {STEPS} steps for each exit"
        )


def time_champion() -> None:
    env, moves = rl.GhostsEnv("champion", "cig2018"), []
    for seed in range(SEED, SEED + 5):
        env.reset(seed=seed)
        while env.agents:
            moves.append(seconds(partial(env.step, {}), 1) * 1e3)
    print(
        f"champion, {len(moves):,} moves: mean {np.mean(moves):.2f} ms, worst {max(moves):.1f} ms"
    )
    start = time.perf_counter()
    games = pw.play(
        "champion", "po_comm", 200, seed=SEED, rules="cig2018", workers=2, progress=False
    )
    print(
        f"champion, 200 games on two cores: {time.perf_counter() - start:.0f} s, "
        f"mean score {games.score.mean():,.0f}"
    )


if __name__ == "__main__":
    time_own()
    time_champion()
