"""These need `pip install stable-baselines3 supersuit`, and skip without them."""

import numpy as np
import pytest

import pacworkbench as pw
from pacworkbench import rl


def test_the_adapter_matches_stable_baselines_own():
    vec_env = pytest.importorskip("stable_baselines3.common.vec_env")
    options = {"ticks_per_step": 8, "rules": {"tick_limit": 500}}
    envs = rl.sb3_env(3, **options), vec_env.DummyVecEnv([lambda: rl.PacmanEnv(**options)] * 3)
    for env in envs:
        env.seed(5)
    assert np.array_equal(*(env.reset() for env in envs))
    endings = set()
    for actions in np.random.default_rng(0).integers(5, size=(400, 3)):
        (*ours, our_infos), (*theirs, their_infos) = (env.step(actions) for env in envs)
        assert all(map(np.array_equal, ours, theirs))
        for ended, info, expected in zip(ours[2], our_infos, their_infos, strict=True):
            names = expected if ended else ("score", "seed")
            assert all(np.array_equal(info[name], expected[name]) for name in names)
            endings.add(info.get("TimeLimit.truncated"))
    assert endings == {None, False, True}


def test_a_trained_model_plays_the_environments_game():
    sb3 = pytest.importorskip("stable_baselines3")
    model = sb3.PPO("MlpPolicy", rl.sb3_env(8, ticks_per_step=4), n_steps=32, seed=1).learn(512)
    player = rl.Policy(lambda seen: model.predict(seen, deterministic=True)[0], 4)
    env, over = rl.PacmanEnv(ticks_per_step=4), False
    seen, info = env.reset(seed=2)
    while not over:
        seen, _, over, _, info = env.step(model.predict(seen, deterministic=True)[0])
    assert pw.play(player, "po_comm", seeds=range(9)).score[2] == info["score"]
    with pytest.raises(pw.ControllerError, match="two different actions"):
        pw.play(rl.Policy(lambda seen: model.predict(seen)[0]), "po_comm", 50)


def test_supersuit_wraps_the_ghosts():
    supersuit = pytest.importorskip("supersuit")
    stacked = supersuit.frame_stack_v2(rl.GhostsEnv(), 3)
    assert stacked.reset(seed=1)[0]["sue"].shape == (3 * len(rl.FEATURES),)
    team = supersuit.pettingzoo_env_to_vec_env_v1(rl.GhostsEnv(ticks_per_step=4))
    envs = supersuit.concat_vec_envs_v1(team, 2)
    envs.reset(seed=1)
    total, ended = 0, False
    while not ended:
        _, rewards, terminated, *_ = envs.step(np.zeros(8, int))
        total, ended = total + rewards[0], terminated[0]
    assert total == -pw.record("po_pacman", lambda view: 0, 1).score


def test_stable_baselines_trains_the_ghosts_through_supersuit():
    supersuit, sb3 = pytest.importorskip("supersuit"), pytest.importorskip("stable_baselines3")
    team = supersuit.pettingzoo_env_to_vec_env_v1(rl.GhostsEnv(ticks_per_step=4))
    envs = supersuit.concat_vec_envs_v1(team, 2, base_class="stable_baselines3")
    envs.venv.reset(seed=1)
    sb3.common.utils.set_random_seed(1)
    model = sb3.PPO("MlpPolicy", envs, n_steps=512, n_epochs=1).learn(4_096)
    ghosts = rl.Policy(lambda seen: model.predict(seen, deterministic=True)[0], 4, side="ghosts")
    assert model.num_timesteps == 4_096 and pw.play("po_pacman", ghosts, 3).score.all()
