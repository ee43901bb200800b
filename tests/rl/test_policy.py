import tracemalloc

import nbformat
import numpy as np
import pandas as pd
import pytest
from conftest import ROOT
from typer.testing import CliRunner

import pacworkbench as pw
from pacworkbench import rl
from pacworkbench.cli import app
from pacworkbench.rl import lockstep, policy
from pacworkbench.runs.parameter_files import read_parameters

WEIGHTS = np.random.default_rng(0).normal(size=(len(rl.FEATURES), 5))


def linear(observations):
    return (observations @ WEIGHTS).argmax(axis=1)


def by_grid(grids):
    return grids.sum(axis=(1, 2, 3), dtype=int) % 4


def any_move(observations):
    return np.full((len(observations), 5), 0.2)


def place(view):
    x, y = view.position(view.node)
    return x, y / 2, view.pacman.visible, 100 // (900 - view.clock)


def by_place(observations):
    return observations[:, :2].sum(axis=1).astype(int) // 7 % 4


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(lockstep, "AT_ONCE", 3)
    monkeypatch.setattr(policy, "_CHUNK", 8)


@pytest.mark.parametrize(
    ("act", "observation", "ticks"),
    [(linear, "features", 1), (linear, "features", 4), (by_grid, "grid", 5), (by_place, place, 3)],
)
def test_a_seed_gives_the_environments_game(act, observation, ticks, small_batches):
    options = {"observation": observation, "ticks_per_step": ticks}
    player, rules = rl.Policy(act, **options), {"tick_limit": 850}
    games = pw.play(player, "po_comm", 10, rules=rules)
    env = rl.PacmanEnv(rules=rules, **options)
    for game in games.itertuples():
        (seen, info), scores, over = env.reset(seed=game.seed), [], False
        while not over:
            seen, _, terminated, truncated, info = env.step(act(seen[None])[0])
            scores.append(info["score"])
            over = terminated or truncated
        replay = pw.record(player, "po_comm", game.seed, rules=rules)
        assert (replay.score, len(replay)) == (game.score, game.ticks)
        assert [*replay.states["score"][ticks - 1 : -1 : ticks], game.score] == scores
    assert games.ticks.nunique() > 1


def test_a_policy_plays_the_ghosts():
    games = pw.play("po_pacman", rl.Policy(linear, 2, side="ghosts"), 3)
    env = rl.GhostsEnv(ticks_per_step=2)
    for game in games.itertuples():
        seen, info = env.reset(seed=game.seed)
        while env.agents:
            actions = linear(np.array(list(seen.values())))
            seen, *_, info = env.step(dict(zip(env.agents, actions, strict=True)))
        assert info["sue"]["score"] == game.score


def test_two_policies_each_keep_their_own_step(small_batches):
    def holding(ticks):
        def controller(view):
            if view.clock % ticks == 0:
                view.memory[0] = int(by_place(np.array([place(view)]))[0])
            return int(view.memory[0])

        return controller

    pacman = rl.Policy(by_place, 4, observation=place)
    ghosts = rl.Policy(by_place, 6, observation=place, side="ghosts")
    options = {"games": 5, "rules": {"tick_limit": 300, "random_start": True}}
    expected = pw.play(holding(4), holding(6), **options)
    assert pw.play(pacman, ghosts, **options).equals(expected)
    assert pw.play(pacman, holding(6), **options).equals(expected)


def test_act_is_called_once_a_step_for_all_games():
    sizes = []
    counting = rl.Policy(lambda seen: sizes.append(len(seen)) or linear(seen), 4)
    steps = np.ceil(pw.play(counting, "po_comm", 50).ticks / 4)
    assert sizes[0] == 50  # the first step is asked twice
    assert (len(sizes) - 1, sum(sizes[1:])) == (steps.max(), steps.sum())


def test_results_depend_on_no_batch_worker_or_checkpoint(request, tmp_path):
    players = [rl.Policy(linear, 4), rl.Policy(any_move, 4, sample=True)]

    def played(**options):
        return pw.tournament(players, "po_comm", 20, **options).games

    expected = played(workers=1)
    assert pw.record(players[1], "po_comm", expected.seed[23]).score == expected.score[23]
    request.getfixturevalue("small_batches")
    assert played(workers=3, checkpoints=tmp_path).equals(expected)
    assert not [file for file in tmp_path.rglob("*") if file.is_file() and file.stat().st_size]


def test_sampled_actions_follow_their_probabilities():
    chances = [0, 0.25, 0, 0.75, 0]
    player = rl.Policy(lambda seen: np.tile(chances, (len(seen), 1)), sample=True)
    replays = [pw.record(player, "po", seed, rules={"tick_limit": 10}) for seed in range(100)]
    moves = np.concatenate([replay.states["pacman"]["last_move"] for replay in replays])
    assert np.bincount(moves, minlength=5) / len(moves) == pytest.approx(chances, abs=0.05)


def test_memory_does_not_grow_with_the_games():
    def peak(games):
        tracemalloc.start()
        pw.play(rl.Policy(linear, 4), "po", games, rules={"tick_limit": 4}, workers=1)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    peak(1)
    assert peak(50_000) - peak(10_000) < 40_000 * 200  # the table's row, but no observation


def test_ghosts_evolve_against_a_policy():
    player = rl.Policy(linear, 4)
    tables = [pw.RuleTable.random(seed).named(str(seed)) for seed in (1, 2)]
    apart = [pw.play(player, table, seeds=range(6)).score for table in tables]
    assert pw.trial(tables, player, range(6)).score.tolist() == pd.concat(apart).tolist()
    runs = [pw.evolve(tables[0], player, generations=1, games=2, workers=n) for n in (1, 2)]
    assert np.array_equal(runs[0].champion.genes, runs[1].champion.genes)


@pytest.mark.parametrize(
    ("act", "sample", "message"),
    [
        (lambda seen: seen @ WEIGHTS, False, r"shape \(9, 5\); 9 observations"),
        (lambda seen: 1, False, r"shape \(\)"),
        (lambda seen: linear(seen) * 1.0, False, "float64; an action is an integer"),
        (lambda seen: np.arange(len(seen)), False, "seed 5: BadAction: it returned 5"),
        (lambda seen: -np.arange(len(seen)), False, "seed 1: BadAction: it returned -1"),
        (lambda seen: (linear(seen), None), False, "a pair"),
        (lambda seen: seen[99], False, r"seen\[99\].*IndexError"),
        (lambda seen, rng=np.random.default_rng(0): rng.integers(5, size=9), False, "sample=True"),  # noqa: B008
        (linear, True, "a probability for each move"),
        (lambda seen: seen @ WEIGHTS, True, "not probabilities"),
    ],
)
def test_bad_actions_name_the_policy(act, sample, message):
    with pytest.raises(pw.ControllerError, match=f"^mine failed in tick 1 .*{message}"):
        pw.play(rl.Policy(act, sample=sample, name="mine"), "po", seeds=range(9))


def test_a_failing_opponent_is_blamed_and_its_game_replays():
    with pytest.raises(pw.ControllerError, match=r"<lambda> .* tick 7") as caught:
        pw.play(rl.Policy(linear, 4), lambda view: 1 // (6 - view.clock), 2)
    assert len(caught.value.replay()) == 6


def test_a_policy_whose_observation_fails_is_named():
    no_ghosts = pw.Scenario("#######\n#.P...#\n#######").rules
    with pytest.raises(pw.InputError, match=r"^by_place: the observation place .* tick 900"):
        pw.play(rl.Policy(by_place, observation=place), "po", rules=no_ghosts)


def test_only_the_faulty_policy_forfeits():
    entries = {"sound": rl.Policy(linear, 4), "faulty": rl.Policy(lambda seen: seen[:, 0])}
    league = pw.tournament(entries, "po", 5, on_error="forfeit")
    assert league.faults.entry.tolist() == ["faulty"]
    assert league.games.score.tolist() == pw.play(entries["sound"], "po", 5).score.tolist()


def test_what_a_policy_cannot_do(tmp_path):
    player = rl.Policy(linear)
    for mistake, message in [
        (lambda: rl.Policy(WEIGHTS[0, 0]), "act: "),
        (lambda: rl.Policy(linear, 0), "ticks_per_step: "),
        (lambda: rl.Policy(linear, side="both"), "side: "),
        (lambda: rl.Policy(linear, observation="pixels"), "unknown observation"),
        (lambda: player.save(tmp_path / "a.json"), "save its model"),
        (lambda: rl.GhostsEnv(player), "opponent"),
        (lambda: rl.demonstrations(player, "po"), "is a Policy"),
        (lambda: pw.play("random", player), "not a ghost team"),
    ]:
        with pytest.raises(pw.InputError, match=message):
            mistake()


def test_demonstrations_replay_the_teachers_games():
    observations, actions = rl.demonstrations("po_pacman", "po_comm", 18, seed=3)
    games = pw.play("po_pacman", "po_comm", 18, seed=3)
    assert len(observations) == len(actions) == games.ticks.sum()
    env, rows = rl.PacmanEnv(), zip(observations, actions, strict=True)
    for game in games.itertuples():
        seen, info = env.reset(seed=game.seed)
        for _ in range(game.ticks):
            shown, action = next(rows)
            assert np.array_equal(seen, shown)
            seen, *_, info = env.step(action)
        assert info["score"] == game.score


def test_a_steps_action_is_the_teachers_last():
    options = {"games": 1, "observation": place, "rules": {"tick_limit": 200}}
    every_tick = rl.demonstrations("po_pacman", "po_comm", **options)
    observations, actions = rl.demonstrations("po_pacman", "po_comm", ticks_per_step=4, **options)
    assert np.array_equal(observations, every_tick[0][::4])
    assert np.array_equal(actions, every_tick[1][3::4])


def test_ghosts_demonstrate_only_their_choices():
    observations, actions = rl.demonstrations("po_pacman", "po_comm", 2, side="ghosts")
    legal = observations[:, rl.FEATURES.index("legal_up") :][:, :4]
    assert len(actions) > 50 and (legal.sum(axis=1) > 1).all()
    assert legal[np.arange(len(actions)), actions].all()


def test_the_lesson_on_policies(tmp_path):
    arguments = ["--parameters", str(ROOT / "parameters/quick"), "--output", str(tmp_path)]
    result = CliRunner().invoke(app, ["reproduce", "learnt_policy", *arguments])
    assert result.exit_code == 0, result.output
    ranking = pd.read_csv(tmp_path / "learnt_policy/ranking.csv").set_index("pacman")
    assert ranking.score["sampling pupil"] > ranking.score["random_nonrev"]
    cell = nbformat.read(ROOT / "notebooks/learnt_policy.ipynb", 4).cells[1]
    exec(cell.source, {}, literals := {})
    del literals["output_dir"]
    assert literals == read_parameters(ROOT / "parameters/learnt_policy.yaml")
