import copy
import pickle

import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from test_policy import place
from test_rl import HIDDEN, go_on

import pacworkbench as pw
from pacworkbench import rl


def ghost_nodes(view):
    nodes = np.zeros((2, 2 + (view.clock == 50)))
    for number in range(4):
        nodes[number // 2, number % 2] = view.ghost(number).visible
    return nodes


def careful(view, points):
    return points / 10 - 7 * view.was_eaten(pw.PACMAN) + view.me / (2_000 - view.clock != 0)


def test_an_observation_shows_only_what_is_in_sight():
    env = rl.PacmanEnv(rules=HIDDEN, observation=ghost_nodes)
    seen, _ = env.reset(seed=0)
    assert seen in env.observation_space and seen.shape == (4,)
    assert seen.tolist() == [1, 0, 0, 0]
    team = rl.GhostsEnv(rules=HIDDEN, observation=place)
    seen, _ = team.reset(seed=0)
    assert (seen["blinky"][2], seen["pinky"][2]) == (1, 0)
    assert team.state() in team.state_space


def test_a_reward_is_summed_over_a_steps_ticks():
    env, total, over = rl.PacmanEnv(ticks_per_step=7, reward=careful), 0, False
    env.reset(seed=1)
    while not over:
        _, reward, over, _, info = env.step(pw.Move.LEFT)
        total += reward
    ticks = len(pw.record(lambda view: pw.Move.LEFT, "po_comm", 1))
    assert total == pytest.approx(info["score"] / 10 - 7 * 3 + pw.PACMAN * ticks)


def test_each_ghost_has_its_own_reward():
    team = rl.GhostsEnv(reward=careful)
    team.reset(seed=1)
    assert np.diff(list(team.step({})[1].values())).tolist() == [1, 1, 1]


def test_copies_keep_both_functions():
    envs = rl.PacmanVectorEnv(2, observation=place, reward=careful)
    envs.reset(seed=1)
    twins = copy.deepcopy(envs), pickle.loads(pickle.dumps(envs))
    expected = go_on(envs)
    assert all(data_equivalence(go_on(twin), expected, exact=True) for twin in twins)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"observation": place}, r"place failed after tick 900 .* seed 1, at line .*ZeroDivision"),
        ({"observation": ghost_nodes}, "tick 50 .* the same number of values"),
        ({"reward": careful}, r"reward careful failed after tick 2,000 .*, at line"),
        ({"reward": lambda view, points: np.nan}, "NaN"),
        ({"reward": lambda view: 1}, "two arguments"),
        ({"observation": lambda view: view.random()}, "only on what is in sight"),
        ({"observation": lambda view: "far"}, "should compile"),
    ],
)
def test_a_faulty_function_is_named(options, message):
    no_ghosts = pw.Scenario("#######\n#.P...#\n#######").rules
    with pytest.raises(pw.InputError, match=message):
        env = rl.PacmanEnv(rules=no_ghosts, ticks_per_step=50, **options)
        env.reset(seed=1)
        for _ in range(40):
            env.step(pw.Move.LEFT)
