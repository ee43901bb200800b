"""A user's controller beside the built-in one that plays alike, and the learning environments."""

import time
from functools import partial

import numpy as np
from timing import SEED, seconds

import pacworkbench as pw
from pacworkbench import rl


def my_starter(view):
    prey = pw.UNKNOWN
    for ghost in view.ghosts:
        if ghost.dangerous and view.distance_to(ghost.node) < 20:
            return view.away_from(ghost.node)
        if ghost.edible and (
            prey == pw.UNKNOWN or view.distance_to(ghost.node) < view.distance_to(prey)
        ):
            prey = ghost.node
    if prey != pw.UNKNOWN:
        return view.towards(prey)
    pill = view.nearest_pill()
    if pill == pw.UNKNOWN:
        return view.legal_moves[0]
    return view.towards(pill)


def time_controllers() -> None:
    play = partial(pw.play, ghosts="starter", seed=SEED, rules="classic", workers=1, progress=False)
    play("starter")
    compiled, start = pw.pacman(my_starter), time.perf_counter()
    play(compiled)
    print(f"compiling a user's controller: {time.perf_counter() - start:.1f} s")
    for name, player, games in (
        ("built in", "starter", 20_000),
        ("compiled", compiled, 20_000),
        ("uncompiled", my_starter, 200),
    ):
        batch = partial(play, player, games=games)
        print(f"starter, {name}: {batch().ticks.sum() / seconds(batch) / 1e6:.2f} M ticks/s")


def time_environments() -> None:
    rng = np.random.default_rng(SEED)
    for count, observation in (
        (1, "features"),
        (256, "features"),
        (4096, "features"),
        (64, "grid"),
    ):
        envs = rl.PacmanVectorEnv(count, observation=observation)
        envs.reset(seed=SEED)
        actions = rng.integers(5, size=(1_000, count))
        took = seconds(lambda e=envs, a=actions: sum(e.step(row)[1] for row in a))
        print(f"{count} environments, {observation}: {actions.size / took / 1e6:.2f} M ticks/s")
    team = rl.GhostsEnv(rules={"tick_limit": 500})

    def episode() -> None:
        team.reset(seed=SEED)
        while team.agents:
            team.step({"blinky": 1})

    print(f"the ghosts' environment: {500 / seconds(episode) / 1e6:.2f} M ticks/s")


def time_policy() -> None:
    """Only the policy's time includes choosing the actions."""
    rng = np.random.default_rng(SEED)
    weights = rng.normal(size=(len(rl.FEATURES), 5)).astype(np.float32)
    for ticks in (1, 4):
        envs = rl.PacmanVectorEnv(256, ticks_per_step=ticks)
        envs.reset(seed=SEED)
        actions = rng.integers(5, size=(2_000, 256))
        bare = actions.size / seconds(lambda e=envs, a=actions: sum(e.step(row)[1] for row in a))
        policy = rl.Policy(lambda seen: (seen @ weights).argmax(axis=1), ticks)
        batch = partial(pw.play, policy, "po_comm", 4_096, seed=SEED, workers=1, progress=False)
        rate = np.ceil(batch().ticks / ticks).sum() / seconds(batch)
        print(
            f"a linear policy, {ticks} ticks a step: {rate / 1e6:.2f} M steps/s, "
            f"{rate / bare:.2f}× the {bare / 1e6:.2f} M of 256 environments"
        )


if __name__ == "__main__":
    time_controllers()
    time_environments()
    time_policy()
