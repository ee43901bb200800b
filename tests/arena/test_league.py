"""Tournaments of students' files, some of which are broken."""

import os
import signal
import subprocess
import sys
import threading
import time
from textwrap import dedent

import pandas as pd
import psutil
import pytest
from conftest import ODD_NAME, ROOT
from distributed import Client, LocalCluster
from typer.testing import CliRunner

import pacworkbench as pw
from pacworkbench.cli import app
from pacworkbench.display.tables import Table, to_csv
from pacworkbench.storage.store import Store

SHORT = {"games": 3, "rules": pw.Rules(tick_limit=60), "progress": False}
FORFEIT = SHORT | {"on_error": "forfeit"}
ONWARD = "def agent(view):\n    return view.random_onward()\n"
PW = "import pacworkbench as pw\n"


def in_tick_8(statement):
    """An entry that runs a statement, on its line 4."""
    return dedent(f"""\
        import ctypes, os, sys
        def agent(view):
            if view.clock == 7:
                {statement}
            return view.random_onward()
        """)


def with_helper(name, move):
    main = dedent("""\
        import helpers
        print("noise" * 100_000)
        class Plan:
            move = helpers.MOVE
        def agent(view, plan=Plan()):
            return plan.move if view.clock % 9 else helpers.onward(view)
        if __name__ == "__main__":
            raise SystemExit
        """)
    helpers = f"MOVE = {move}\ndef onward(view):\n    return view.random_onward()\n"
    return {f"{name}/main.py": main, f"{name}/helpers.py": helpers}


def entries_of(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return pw.load_entries(folder)


def entry_processes(parent):
    children = parent.children(recursive=True)
    return [child for child in children if "popen_loky" in " ".join(child.cmdline())]


@pytest.fixture(scope="module")
def league(tmp_path_factory):
    """Students on both sides, and the same league without those that are broken."""
    pacmen = with_helper("left", 3) | with_helper("right", 1)
    pacmen |= {
        "raises.py": in_tick_8(f"raise ValueError({ODD_NAME!r} + '\\n\\x1b' * 999)"),
        "nonsense.py": in_tick_8("return 'up'"),
        "crashes.py": in_tick_8("ctypes.string_at(0)"),
        "syntax.py": "x = 1\ndef agent(view)\n",
        "stalls.py": "x = 1\nwhile True: pass\n",
        "uncompilable.py": PW + "@pw.pacman\ndef agent(view):\n    return view.nowhere\n",
    }
    teams = with_helper("left", 0) | {
        "exits.py": in_tick_8("sys.exit(2)"),
        "right.py": in_tick_8("while True: pass"),  # the name of a sound Pac-Man
    }
    pacmen = entries_of(tmp_path_factory.mktemp("pacmen"), pacmen)
    pacmen = {"left": pacmen["left"]} | pacmen
    pacmen[f"={ODD_NAME}"] = pacmen.pop("raises")
    teams = entries_of(tmp_path_factory.mktemp("teams"), teams) | {"baseline": "po"}
    sound = pw.tournament(
        {name: pacmen[name] for name in ("left", "right")},
        {name: teams[name] for name in ("left", "baseline")},
        **SHORT,
    )
    return pw.tournament(pacmen, teams, time_limit=3, workers=2, **FORFEIT), sound


def test_a_forfeit_changes_nobody_elses_games_or_rank(league):
    table, sound = league
    pd.testing.assert_frame_equal(table.games, sound.games)
    assert table.scores.loc["left"].tolist() != table.scores.loc["right"].tolist()
    for ranking, expected in (
        (table.pacman_ranking, sound.pacman_ranking),
        (table.ghost_ranking, sound.ghost_ranking),
    ):
        pd.testing.assert_frame_equal(ranking[expected.columns][:2], expected, check_dtype=False)
        assert ranking.forfeited.tolist() == ranking["rank"].isna().tolist()
    assert table.compare("left", "right", side="pacman") == sound.compare(
        "left", "right", side="pacman"
    )
    assert sound.faults.empty and not entry_processes(psutil.Process())


@pytest.mark.parametrize(
    ("side", "entry", "tick", "line", "message"),
    [
        ("pacman", f"={ODD_NAME}", 8, 4, f"ValueError: {ODD_NAME} ? ?"),
        ("pacman", "nonsense", 8, None, "it returned 'up'"),
        ("pacman", "crashes", 8, 4, "its process died: Segmentation fault"),
        ("pacman", "syntax", None, 2, "syntax.py will not import: SyntaxError"),
        ("pacman", "stalls", None, 2, "over 3 s importing"),
        ("pacman", "uncompilable", None, 4, "a View has no .nowhere"),
        ("ghosts", "exits", 8, 4, "sys.exit(2)"),
        ("ghosts", "right", 8, 4, "over 3 s playing one game"),
    ],
)
def test_a_fault_says_who_when_and_where(league, side, entry, tick, line, message):
    table, sound = league
    assert len(table.faults) == 8
    fault = table.faults.set_index(["side", "entry"]).to_dict("index")[side, entry]
    seed = int(sound.games.seed[0]) if tick else None
    assert (fault["seed"], fault["tick"], fault["line"]) == (seed, tick, line)
    assert message in fault["message"] and len(fault["message"]) < 500


def test_every_view_names_those_who_forfeited_as_text(league):
    table, _ = league
    assert "Ghost teams that forfeited: exits, right" in repr(table)
    assert "Ghost teams that forfeited: exits, right" in table.plot().figure.get_supxlabel()
    assert "sys.exit(2)" in table._repr_html_() and "<b>" not in table._repr_html_()
    assert f"'={ODD_NAME}" in to_csv(table.faults)
    assert r"\&\_\%" in Table(table.faults).to_latex()
    with pytest.raises(pw.InputError, match="syntax forfeited"):
        table.compare("syntax", "nonsense")


def test_checkpoints_and_dask(tmp_path):
    """Its worker is a daemon, as under `dask worker`."""
    entries = entries_of(tmp_path / "class", {"a.py": f"{PW}@pw.pacman\n{ONWARD}"})
    entries["b"] = lambda view: os._exit(3)
    store, address = Store(tmp_path / "work"), "127.0.0.1"
    with (
        LocalCluster(n_workers=1, threads_per_worker=2, host=address, dashboard_address=None) as c,
        Client(c, set_as_default=False) as client,
    ):
        first = pw.tournament(entries, "po", workers=client, checkpoints=store, **FORFEIT)
    assert first.faults.message.tolist() == ["its process ended with exit code 3"]
    again = pw.tournament({"a": entries["a"]}, "po", checkpoints=store, **FORFEIT)
    pd.testing.assert_frame_equal(again.games, first.games)
    assert (store.computed, store.reused) == (1, 1)


def test_a_league_in_which_a_whole_side_forfeits():
    lock = threading.Lock()
    table = pw.tournament({"a": lambda view: lock.locked()}, "po", **FORFEIT)
    assert "cannot be sent to a process" in table.faults.message[0]
    assert table.games.empty and table.scores.empty
    assert table.pacman_ranking.forfeited.tolist() == [True]
    assert table.ghost_ranking.forfeited.tolist() == [False]
    assert "No games count" in repr(table) and "No games count" in table._repr_html_()
    with pytest.raises(pw.InputError, match="No games count"):
        table.plot()


@pytest.mark.skipif(os.name != "posix", reason="it sends a signal")
def test_ctrl_c_leaves_no_process_behind_a_script(tmp_path):
    (tmp_path / "mark.py").write_text(
        dedent("""\
            import pathlib
            import pacworkbench as pw
            def stuck(view):
                pathlib.Path("playing").touch()
                while True: pass
            pw.tournament({"a": stuck}, "po", on_error="forfeit", time_limit=600)
            """)
    )
    script = psutil.Popen([sys.executable, "mark.py"], cwd=tmp_path, stderr=subprocess.PIPE)
    while not (tmp_path / "playing").exists():
        assert script.poll() is None, script.stderr.read()
        time.sleep(0.05)
    (process,) = entry_processes(script)
    script.send_signal(signal.SIGINT)
    errors = script.communicate(timeout=120)[1]
    assert b"KeyboardInterrupt" in errors and b"leaked" not in errors
    assert not process.is_running()


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (ONWARD + "def clamp(x): return x", "agent"),
        (ONWARD + "def outer(view): return agent(view)", "outer"),
        (ONWARD + "alias = agent", "agent"),
        (ONWARD + "def other(view): return 0\nentry = other", "other"),
        (f"{PW}{ONWARD}@pw.pacman\ndef mine(view): return 0\nteam = pw.ghosts(agent)", "mine"),
    ],
)
def test_which_function_is_the_entry(tmp_path, text, name):
    assert pw.find("pacman", entries_of(tmp_path, {"a.py": text})["a"]).name == name


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.py": ""}, "a.py has no entry"),
        ({"a.py": ONWARD + "def old(view): return 0"}, "a.py could enter agent or old"),
        ({"a.py": f"{PW}@pw.ghosts\n{ONWARD}"}, "a.py holds a ghost team, not a Pac-Man"),
        ({"a.py": "raise SystemExit(1)"}, "a.py will not import: SystemExit"),
        ({"a/b.py": "", "a/c.py": ""}, "a should hold a main.py"),
        ({"a.py": "", "a/b.py": ""}, "both a and a.py"),
        ({"_a.py": "", "notes.txt": "", ".hidden/a.py": ""}, "holds no .py files"),
    ],
)
def test_a_bad_file_is_named(tmp_path, files, message):
    with pytest.raises(pw.InputError, match=message):
        pw.tournament(entries_of(tmp_path, files), "po", **SHORT)


def test_the_default_raises_under_the_entrys_name(tmp_path):
    entries = entries_of(tmp_path, {"a.py": in_tick_8("1 / 0")})
    with pytest.raises(pw.ControllerError, match=r"^a failed in tick 8 .* line 4"):
        pw.tournament(entries, "po", **SHORT)


def test_compare_takes_named_opponents():
    named = pw.compare("po_pacman", "random", {"a": "po"}, **SHORT)
    assert named == pw.compare("po_pacman", "random", "po", **SHORT)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"on_error": "skip"}, "on_error: should be 'raise' or 'forfeit'"),
        ({"time_limit": 0}, "time_limit: should be greater than 0"),
        ({"device": "cuda"}, "needs the CPU"),
        ({"pacman": {1: "random"}}, "name should be some text"),
        ({"pacman": {}}, "at least one"),
        ({"ghosts": {"a": "op"}}, "unknown ghost team"),
        ({"ghosts": "aggressive"}, "needs full sight"),
    ],
)
def test_the_callers_own_mistakes_are_raised(arguments, message):
    with pytest.raises(pw.InputError, match=message):
        pw.tournament(**{"pacman": "random", "ghosts": "po"} | FORFEIT | arguments)


def test_the_lesson_on_marking_a_class(tmp_path):
    options = ["--parameters", str(ROOT / "parameters/quick"), "--output", str(tmp_path)]
    result = CliRunner().invoke(app, ["reproduce", "marking_a_class", *options])
    assert result.exit_code == 0, result.output
    marks = pd.read_csv(tmp_path / "marking_a_class/marks.csv")
    faults = pd.read_csv(tmp_path / "marking_a_class/faults.csv")
    assert marks.pacman[marks.forfeited].tolist() == faults.entry.tolist() == ["entry_02"]
    assert set(marks.pacman[~marks.forfeited]) == {"entry_01", "baseline"}


def test_a_notebook_or_an_empty_folder_is_an_entry_that_fails(tmp_path):
    for name in ("a.py", "a.ipynb", "b.ipynb", "notes.txt"):
        (tmp_path / name).write_text("def agent(view): return 0")
    (tmp_path / "c").mkdir()
    entries = pw.load_entries(tmp_path)
    assert list(entries) == ["a", "b", "c"]
    for name, message in (("b", "is a notebook"), ("c", "should hold a main.py")):
        with pytest.raises(pw.InputError, match=message):
            pw.find("pacman", entries[name])
    with pytest.raises(pw.InputError, match=r"pw\.load_entries"):
        pw.tournament(str(tmp_path), "po")
