import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import parallel_api_test, parallel_seed_test

import pacworkbench as pw
from pacworkbench.rl import CHANNELS, FEATURES, GhostsEnv, PacmanEnv

pytestmark = pytest.mark.filterwarnings("error")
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


def test_the_vector_environment_is_its_games_side_by_side_and_starts_them_again():
    options = {"ticks_per_step": 4, "rules": {"tick_limit": 200}}
    batch = gymnasium.make_vec("pacworkbench/Pacman-v0", 3, **options)
    plain = gymnasium.make_vec("pacworkbench/Pacman-v0", 3, "sync", **options)
    assert (batch.reset(seed=5)[0] == plain.reset(seed=5)[0]).all()
    for actions in np.random.default_rng(0).integers(5, size=(50, 3)):
        stepped = batch.step(actions)
        for ours, theirs in zip(stepped[:4], plain.step(actions), strict=False):
            assert (ours == theirs).all()
    assert stepped[3].all()
    _, rewards, terminated, truncated, info = batch.step([0, 0, 0])
    assert not (rewards.any() or terminated.any() or truncated.any() or info["score"].any())
    assert len({5, 6, 7, *info["seed"]}) == 6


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
