import collections
import copy
import gc
import os
import pickle
import random
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from conftest import ROOT
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode
from pettingzoo.test import parallel_api_test, parallel_seed_test

import pacworkbench as pw
from pacworkbench.rl import CHANNELS, FEATURES, GhostsEnv, PacmanEnv, PacmanVectorEnv

# A collection of garbage here may find the event loops that other tests left.
_OF_OTHERS = pytest.mark.filterwarnings("ignore:unclosed:ResourceWarning")
pytestmark = [pytest.mark.filterwarnings("error"), _OF_OTHERS]
HIDDEN = pw.Scenario("#########\n#o.P..1.#\n#.#####.#\n#...2...#\n#########").rules


@pytest.mark.parametrize("observation", ["features", "grid"])
def test_the_libraries_own_checks(observation):
    check_env(gymnasium.make("pacworkbench/Pacman-v0", observation=observation).unwrapped)
    parallel_api_test(GhostsEnv(observation=observation), num_cycles=2_000)
    parallel_seed_test(lambda: GhostsEnv(observation=observation))


@pytest.mark.parametrize(("rules", "cut_short"), [("cig2017", False), ({"tick_limit": 99}, True)])
def test_an_episode_is_the_game_that_record_plays(rules, cut_short):
    moves = np.random.default_rng(1).integers(5, size=24_000).repeat(8)
    replay = pw.record(lambda view: int(moves[view.clock]), "po_comm", 7, rules=rules)
    env, rewards = PacmanEnv(rules=rules), []
    env.reset(seed=7)
    for move in moves[: len(replay)]:
        observation, reward, terminated, truncated, _ = env.step(move)
        assert observation in env.observation_space
        rewards.append(reward)
    assert (terminated, truncated) == (not cut_short, cut_short)
    assert np.cumsum(rewards).tolist() == replay.states["score"].tolist()
    with pytest.raises(pw.InputError, match="the game is over"):
        env.step(0)


def test_the_ghosts_episode_is_too():
    replay = pw.record("po_pacman", lambda view: (view.me + view.clock) % 4, 7)
    env, total, clock = GhostsEnv(), 0, 0
    env.reset(seed=7)
    while env.agents:
        _, rewards, *_ = env.step({name: (n + clock) % 4 for n, name in enumerate(env.agents)})
        total, clock = total + rewards["sue"], clock + 1
    assert (total, clock) == (-replay.score, len(replay))


@pytest.mark.parametrize("mode", AutoresetMode)
def test_the_vector_environment_matches_gymnasiums_own(mode):
    options = {"ticks_per_step": 8, "max_episode_steps": 62, "rules": "classic", "ghosts": "legacy"}
    name, rng, endings = "pacworkbench/Pacman-v0", np.random.default_rng(0), np.zeros(2)
    envs = (
        gymnasium.make_vec(name, 3, autoreset_mode=mode, **options),
        gymnasium.make_vec(name, 3, "sync", {"autoreset_mode": mode}, **options),
    )

    def both(call):
        ours, theirs = map(call, envs)
        assert data_equivalence(ours, theirs, exact=True)
        return ours

    for seed in (5, None, [1, 2, 3], None, [None, 7, None]):
        both(lambda env, seed=seed: env.reset(seed=seed))
    for actions in rng.integers(5, size=(300, 3)):
        _, _, terminated, truncated, _ = both(lambda env, actions=actions: env.step(actions))
        endings += terminated.sum(), truncated.sum()
        mask = (terminated | truncated) & (mode == AutoresetMode.DISABLED) | (rng.random(3) < 0.005)
        if mask.any():
            both(lambda env, mask=mask: env.reset(options={"reset_mask": mask}))
    assert endings.all()


def test_a_seed_from_a_table_starts_that_game():
    seed = pw.play("random", "po", seed=1).seed[0]
    assert PacmanEnv().reset(seed=seed)[1]["seed"] == seed
    assert PacmanVectorEnv(2).reset(seed=seed)[1]["seed"].tolist() == [seed, seed + 1]


def test_the_ghosts_state_shows_what_no_ghost_sees():
    env = GhostsEnv(rules=HIDDEN)
    env.reset(seed=0)
    state = dict(zip(FEATURES, env.state(), strict=True))
    assert env.state() in env.state_space and state["pinky_visible"] == state["pacman_visible"] == 1


def restless():
    turns = collections.Counter()

    def ghost(view):
        turns[view.me] += 1
        return (turns[view.me] // 9 + random.randrange(2)) % 4

    return ghost


def go_on(env, steps=150):
    """All that an environment gives for some steps."""
    team = isinstance(env, GhostsEnv)
    shape = () if team else env.action_space.shape
    moves = np.random.default_rng(1).integers(4, size=(steps, *shape))
    return [env.step({"sue": move} if team else move) for move in moves]


ENVIRONMENTS = [
    lambda: PacmanEnv("champion"),
    lambda: PacmanVectorEnv(2, ghosts=restless()),
    GhostsEnv,
]


@pytest.mark.parametrize("make", ENVIRONMENTS)
def test_a_copy_is_independent_and_outlives_its_original(make):
    env = make()
    env.reset(seed=1), go_on(env)
    twin, late = copy.deepcopy(env), copy.deepcopy(env)
    expected = go_on(twin)
    assert data_equivalence(go_on(env), expected, exact=True)
    del env
    gc.collect()
    assert data_equivalence(go_on(late), expected, exact=True)


def test_a_pickle_continues_in_a_new_process():
    envs = [make() for make in ENVIRONMENTS]
    for env in envs:
        env.reset(seed=1), go_on(env)
    script = (
        "import pickle, sys, test_rl; envs = pickle.load(sys.stdin.buffer); "
        "pickle.dump(list(map(test_rl.go_on, envs)), sys.stdout.buffer)"
    )
    command = [sys.executable, "-c", script]
    given = subprocess.check_output(
        command,
        input=pickle.dumps(envs),
        cwd=ROOT / "tests/rl",
        env=os.environ | {"PYTHONPATH": os.pathsep.join([str(ROOT), str(ROOT / "tests")])},
    )
    assert data_equivalence(pickle.loads(given), list(map(go_on, envs)), exact=True)


def test_observations_honour_sight():
    seen = dict(zip(FEATURES, PacmanEnv(rules=HIDDEN).reset(seed=0)[0], strict=True))
    assert seen["blinky_visible"] == seen["blinky_way_right"] == seen["power_pill_way_left"] == 1
    assert seen["blinky_dx"] > 0 and not any(v for n, v in seen.items() if n.startswith("pinky"))
    ghosts = GhostsEnv(rules=HIDDEN, observation="grid").reset(seed=0)[0]
    her, pills = CHANNELS.index("pacman"), CHANNELS.index("pill")
    assert (
        np.argwhere(ghosts["blinky"][her]).tolist() == [[1, 3]] and not ghosts["pinky"][her].any()
    )
    assert np.argwhere(ghosts["pinky"][pills]).tolist() == [[3, x] for x in (1, 2, 3, 5, 6, 7)]


def test_frames_show_the_game_moving():
    env = PacmanEnv(render_mode="rgb_array", ticks_per_step=9)
    env.reset(seed=0)
    before, _, after = env.render(), env.step(3), env.render()
    assert before.shape == after.shape == (510, 400, 3) and 0 < (before != after).mean() < 0.05


def test_bad_actions_and_failing_opponents():
    env = PacmanEnv(ghosts=lambda view: 1 // (2 - view.clock))
    env.reset(seed=3)
    for action in (5, -1, 1.5, [1, 2]):
        with pytest.raises(pw.InputError, match="actions: "):
            env.step(action)
    env.step(0), env.step(0)
    with pytest.raises(pw.ControllerError, match="tick 3 of the game with seed 3"):
        env.step(0)


@pytest.mark.parametrize("sight", ["full", "line", "forward", "radius"])
def test_the_grid_shows_the_tiles_and_pills_that_the_view_sees(sight):
    def by_asking(view):
        grid = np.zeros((4, 32, 30))
        for node in range(view.node_count - 1):
            x, y = view.position(node)
            row, column = (y + 2) // 4, (x + 2) // 4
            grid[0, row, column] = 1
            grid[1, row, column] += view.sees(node)
            grid[2, row, column] += view.sees_pill(node)
        return np.minimum(grid, 1).ravel()

    rules = pw.Rules(pacman_sight=sight, sight_limit=40, level_limit=30, random_start=True)
    ours, asked = (PacmanVectorEnv(32, rules=rules, observation=o) for o in ("grid", by_asking))
    ours.reset(seed=1)
    asked.reset(seed=1)
    for actions in np.random.default_rng(1).integers(4, size=(130, 32)):
        grids = ours.step(actions)[0]
        expected = asked.step(actions)[0].reshape(32, 4, 32, 30)[
            ..., : grids.shape[2], : grids.shape[3]
        ]
        assert (grids[:, :2] == expected[:, :2]).all()
        assert (grids[:, 2] | grids[:, 3] == expected[:, 2]).all()
