import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import QUICK_TO_COMPILE

import pacworkbench as pw
from pacworkbench import progress


@pytest.mark.parametrize("pacman", ["po_pacman", "one_junction"])
def test_results_depend_on_neither_workers_nor_order(pacman):
    games = pw.play(pacman, "po_comm", games=40, seed=1)
    for workers in (1, 3):
        again = pw.play(pacman, "po_comm", seeds=games.seed[::-1], workers=workers)
        pd.testing.assert_frame_equal(again[::-1].reset_index(drop=True), games)


def test_more_games_extend_fewer_and_another_seed_gives_others():
    few, many = (pw.play("random", "po", games, seed=1) for games in (5, 50))
    pd.testing.assert_frame_equal(few, many[:5])
    assert not set(few.seed) & set(pw.play("random", "po", 5, seed=2).seed)


def test_totals_agree_with_the_replay():
    games = pw.play("starter", "random", 30, rules="classic")
    assert set(games.ending) == {"caught", "time_up"}
    for game in games.itertuples():
        ticks = pw.record("starter", "random", game.seed, rules="classic").to_frame()
        ghosts = ticks[["blinky_eaten", "pinky_eaten", "inky_eaten", "sue_eaten"]].sum().sum()
        assert (game.score, game.ticks) == (ticks.score.iloc[-1], len(ticks))
        assert (game.pills, game.power_pills) == (
            ticks.pill_eaten.sum(),
            ticks.power_pill_eaten.sum(),
        )
        assert game.ghosts_eaten == ghosts


TALKERS = pw.MessageRules(pw.MessageRules().space.sample(np.random.default_rng(1), 1)[0])


@pytest.mark.parametrize("team", ["po", "po_comm", "evolved_table", TALKERS])
@pytest.mark.parametrize("sight", ["line", "forward", "radius"])
def test_skipping_a_teams_idle_ticks_changes_no_game(team, sight):
    """A recorded game asks the team in every tick. Short levels try what it forgets."""
    rules = pw.Rules(ghost_sight=sight, sight_limit=40, level_limit=230, tick_limit=3_000)
    games = pw.play("po_pacman", team, 40, rules=rules)
    replays = [pw.record("po_pacman", team, seed, rules=rules) for seed in games.seed]
    assert [(r.score, len(r)) for r in replays] == list(zip(games.score, games.ticks, strict=True))


def test_a_ghost_forgets_what_it_saw_in_a_levels_first_tick_though_it_has_no_news():
    maze = "\n".join(["#########", "#P  1   #", "# # # # #", "#       #", "#########"])
    rules = pw.Rules(
        **dict(pw.Scenario(maze, last_moves={"blinky": "left"}).rules) | {"tick_limit": 200}
    )
    games = pw.play("random_nonrev", "po_comm", 60, rules=rules)
    replays = [pw.record("random_nonrev", "po_comm", seed, rules=rules) for seed in games.seed]
    assert list(map(len, replays)) == games.ticks.tolist()


def test_no_seeds_give_no_rows():
    assert pw.play("random", "po", seeds=[]).shape == (0, 10)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"pacman": "po_packman"}, "did you mean 'po_pacman'.*known: .*nearest_pill"),
        ({"ghosts": "nobody"}, "unknown ghost team 'nobody'; known: .*po_comm"),
        ({"ghosts": "legacy"}, 'needs full sight.*ghost_sight="full"'),
        ({"pacman": pw.RuleTable.random(0)}, "is a ghost team, not a Pac-Man"),
        ({"rules": "cig2019"}, "known: cig2017, cig2018, classic"),
        ({"rules": {"first_maze": 4}}, "first_maze: .*3, not 4"),
        ({"rules": {"sight": "full"}}, "unknown parameter 'sight'"),
        ({"games": 0}, "games: "),
        ({"games": 10**12}, "games: .*100000000"),
        ({"games": 2.5}, "games: "),
        ({"workers": 0}, "workers: "),
        ({"seed": -1}, "seed: "),
        ({"seeds": [1.5e18]}, "seeds: expected whole numbers"),
        ({"seeds": [2**63]}, "seeds: expected whole numbers"),
        ({"seeds": [1], "games": 3}, "not both"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(pw.InputError, match=message):
        pw.play(**{"pacman": "po_pacman", "ghosts": "po"} | arguments)


def test_numpy_integers_are_accepted():
    assert len(pw.play("random", "po", np.int64(3), seed=np.int64(1))) == 3


def test_progress_shows_only_on_long_work(capsys, monkeypatch):
    pw.play("random", "po")
    capsys.readouterr()
    monkeypatch.setattr(progress, "DELAY", 1e6)
    pw.play("random", "po", 50)
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(progress, "DELAY", 0)
    pw.play("random", "po", 50)
    assert "50 games: 100%" in capsys.readouterr().err


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
def test_ctrl_c_stops_hours_of_work():
    code = (
        "import signal, pacworkbench as pw;"
        "signal.signal(signal.SIGINT, signal.default_int_handler);"
        "pw.play('one_junction', 'po'); print(flush=True); pw.play('one_junction', 'po', 3_000_000)"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", code], **pipes) as process:
        try:
            process.stdout.readline()
            time.sleep(1)
            process.send_signal(signal.SIGINT)
            assert "KeyboardInterrupt" in process.communicate(timeout=60)[1]
        finally:
            process.kill()


def test_the_cache_is_used_until_any_compiled_source_changes(tmp_path):
    package = tmp_path / "pacworkbench"
    shutil.copytree(Path(pw.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))

    def run():
        code = "import pacworkbench as pw; print(pw.play('random', 'random').score[0])"
        command, env = [sys.executable, "-c", code], os.environ | QUICK_TO_COMPILE
        env.pop("PYTHONDONTWRITEBYTECODE", None)  # a user's second process reads .pyc files
        done = subprocess.run(
            command, cwd=tmp_path, env=env, capture_output=True, text=True, check=True
        )
        return int(done.stdout), "compiling" in done.stderr

    score, announced = run()
    assert announced
    assert run() == (score, False)
    source = package / "engine/tick.py"
    source.write_text(source.read_text().replace("= 10, 50, 200, 800", "= 20, 100, 400, 1600"))
    assert run() == (2 * score, True)


def test_a_seed_from_the_table_keeps_every_digit(tmp_path):
    games = pw.play("po_pacman", "po_comm", 3, seed=1)
    seed = games.seed[0]
    pw.record("po_pacman", "po_comm", seed=seed).save(tmp_path / "game.txt")
    assert pw.Replay.load(tmp_path / "game.txt").setup.seed == 4720721261117928063
    expected = pw.play("random", "po", 3, seed=int(seed))
    for same in (seed, np.uint64(seed), np.array(seed)):
        assert pw.play("random", "po", 3, seed=same).equals(expected)
    with pytest.raises(pw.InputError, match=r"seed: .*lost its last digits"):
        pw.play("random", "po", seed=float(seed))
