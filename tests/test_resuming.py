"""Runs that are killed, starved of disk, extended or changed end as clean ones do."""

import contextlib
import errno
import importlib
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from types import ModuleType

import numpy as np
import pandas as pd
import psutil
import pytest
import resumed
from conftest import ROOT
from IPython.core.interactiveshell import InteractiveShell

import pacworkbench as pw
from pacworkbench import store
from pacworkbench.fingerprint import fingerprint
from pacworkbench.studies import GridStudy, Output, evolving, folders
from pacworkbench.studies.runs import list_runs

posix = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    resumed.run(folder := tmp_path_factory.mktemp("clean") / "run")
    return resumed.results(folder)


@pytest.fixture
def games_played(monkeypatch):
    """The number of games in each batch of an evolution from now on."""
    batches, real = [], evolving.play_population

    def counted(pacman, ghosts, genomes, seeds, **options):
        batches.append(seeds.size)
        return real(pacman, ghosts, genomes, seeds, **options)

    monkeypatch.setattr(evolving, "play_population", counted)
    return batches


@pytest.fixture
def server():
    command, pipe = [sys.executable, ROOT / "tests/resumed.py"], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as process:
        yield process


@posix
def test_sigkill_at_twenty_random_moments(clean, server, tmp_path):
    """Each kill comes a few writes after the start, and a finished run makes way for a new one."""
    rng, folders_used, kills = np.random.default_rng(8), [tmp_path / "0"], 0
    while kills < 20:
        folder = folders_used[-1]
        target = len(list(folder.rglob("*"))) + rng.integers(1, 12)
        print(folder, file=server.stdin, flush=True)
        with contextlib.suppress(psutil.NoSuchProcess):
            process = psutil.Process(int(server.stdout.readline()))
            while process.is_running() and sum(len(f) for *_, f in os.walk(folder)) < target:
                time.sleep(0.001)
            time.sleep(rng.random() * 0.01)
            process.kill()
        ending = int(server.stdout.readline())
        assert ending in (0, -signal.SIGKILL)
        kills += ending == -signal.SIGKILL
        if (folder / "run.json").exists():
            folders_used.append(tmp_path / str(len(folders_used)))
    resumed.run(folders_used[-1])
    assert all(resumed.results(folder) == clean for folder in folders_used)
    assert not list(tmp_path.rglob("*.draft"))


@pytest.mark.parametrize("writes", [1, 9, 24, 28])
def test_a_full_disk(clean, tmp_path, monkeypatch, writes):
    real, left = Path.write_text, iter(range(writes))

    def write_text(path, text, *arguments, **options):
        if next(left, None) is None:
            real(path, text[: len(text) // 2], *arguments, **options)
            raise OSError(errno.ENOSPC, "No space left on device")
        return real(path, text, *arguments, **options)

    with monkeypatch.context() as patch, pytest.raises(OSError, match=r"cannot write .*No space"):
        patch.setattr(Path, "write_text", write_text)
        resumed.run(tmp_path / "run")
    assert not (tmp_path / "run/run.json").exists()
    resumed.run(tmp_path / "run")
    assert resumed.results(tmp_path / "run") == clean


def test_checkpoints_are_used_and_damaged_files_are_not(clean, tmp_path, monkeypatch, games_played):
    monkeypatch.setattr(store, "CHECKPOINT_SECONDS", 0)
    resumed.run(folder := tmp_path / "run")
    whole = sum(games_played)
    checkpoints = sorted(folder.glob("work/*-5.json"))
    for file in set(folder.glob("work/*")) - set(folder.glob("work/*-*.json")):
        content = file.read_bytes()
        flipped = content[:-4] + bytes([content[-4] ^ 1]) + content[-3:]
        file.write_bytes(content[: len(content) // 2] if file.name < "8" else flipped)
    checkpoints[0].write_bytes(checkpoints[0].read_bytes()[:-20])
    games_played.clear()
    assert resumed.run(folder).record.units["reused"] == 0
    assert resumed.results(folder) == clean
    assert games_played.count(200) == 8 and sum(games_played) < whole / 2  # generations 5 to 12


def grid(folder, **parameters):
    study = GridStudy(
        **{"repeats": 2, "generations": 1, "fresh_games": 2} | parameters, output_dir=str(folder)
    )
    output = Output(study, "Grid")
    output.data("champions", study.run().champions)
    output.finish()
    run = pw.load_run(folder)
    return tuple(run.record.units.values()), run.tables["champions"]


def test_more_repeats_or_values_compute_only_what_is_new_and_the_earlier_run_is_kept(tmp_path):
    units, first = grid(tmp_path / "run")
    (tmp_path / "run/notes.txt").write_text("mine")
    assert (units, grid(tmp_path / "run", workers=1)[0]) == ((2, 0), (0, 2))
    units, extended = grid(tmp_path / "run", repeats=3, population=[4, 8])
    assert units == (4, 2)
    pd.testing.assert_frame_equal(extended, grid(tmp_path / "new", repeats=3, population=[4, 8])[1])
    (earlier,) = tmp_path.glob("run-*")
    assert (
        pw.load_run(earlier).tables["champions"].equals(first) and (earlier / "notes.txt").exists()
    )
    listed = list_runs(tmp_path).set_index("run")
    assert set(listed.status) == {"finished"}
    assert listed.differs_in[earlier.name] == "repeats=2 population=[8]"


def test_nothing_is_reused_once_anything_that_decides_it_has_changed(tmp_path):
    maze, cell = tmp_path / "maze.txt", {"SHARE": [0.5]}

    def units(code="return genomes[::-1]", row="#P..o..G#", **parameters):
        maze.write_text(f"#########\n{row}\n#########")
        exec(f"def helper(genomes): {code}", cell)
        exec("def mutate(rng, genomes, space, rate): return helper(genomes) * (SHARE[0] > 0)", cell)
        settings = {"rules": {"mazes": [maze], "tick_limit": 50}, "mutation": cell["mutate"]}
        return grid(tmp_path / "run", **settings | parameters)[0]

    assert (units(), units()) == ((2, 0), (0, 2))
    for change in (
        {"seed": 2},
        {"fresh_games": 3},
        {"row": "#P.o...G#"},
        {"code": "return genomes"},
    ):
        assert units(**change) == (2, 0), change
    cell["SHARE"][0] = 0
    assert units() == (2, 0)


def test_fingerprints_follow_a_users_classes_and_controllers():
    def source(number):
        exec(
            "class Brain:\n"
            f"    def think(self): return {number}\n"
            "brain = Brain()\n"
            "def mine(view): return brain.think()",
            cell := {"__name__": __name__},
        )
        return pw.pacman(cell["mine"], compiled=False, genes={"a": (0, 1)})

    assert fingerprint(source(1)) == fingerprint(source(1)) != fingerprint(source(2))
    assert fingerprint(source(1)) != fingerprint(source(1).with_genes(a=1))


@pytest.mark.parametrize(
    "code",
    [
        "@functools.cache\ndef rate(): return {}\ndef op(): return rate()",
        "def op(): return op.rate\nop.rate = {}",
        "class Op:\n    _rate = {}\n    def __call__(self): return self._rate\nop = Op()",
        "rates = collections.deque([lambda: {}])\ndef op(): return rates[0]()",
        "def op():\n    from settings_of_mine import RATE\n    return RATE",
    ],
)
def test_fingerprints_see_through_wrappers_and_imports(code, tmp_path, monkeypatch):
    (tmp_path / "settings_of_mine.py").write_text("")
    monkeypatch.syspath_prepend(tmp_path)

    def with_rate(rate):
        importlib.import_module("settings_of_mine").RATE = rate
        exec("import collections, functools\n" + code.format(rate), cell := {"__name__": __name__})
        return fingerprint(cell["op"])

    assert with_rate(1) == with_rate(1) != with_rate(2)


def test_a_unit_cannot_read_a_parameter_that_it_did_not_declare():
    with pytest.raises(AttributeError, match="repeats"):
        GridStudy().each(lambda study: study.repeats, [()])


def test_evolve_continues_from_its_checkpoints(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "CHECKPOINT_SECONDS", 0)
    settings = {"optimiser": {"name": "cma", "population": 4}, "games": 1, "fresh_games": 2}
    arguments = (pw.StateMachine(50, 50, 50, 50), "po")
    pw.evolve(*arguments, **settings, generations=2, checkpoints=tmp_path)
    kept = {file: file.stat().st_mtime_ns for file in tmp_path.iterdir()}
    longer = pw.evolve(*arguments, **settings, generations=4, checkpoints=tmp_path)
    assert longer.history.equals(pw.evolve(*arguments, **settings, generations=4).history)
    assert len(kept) == 3 and all(file.stat().st_mtime_ns == then for file, then in kept.items())


def test_a_second_run_into_a_folder_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(folders, "_PATIENCE", 0)
    with folders.lock_of(tmp_path / "run"):
        with pytest.raises(pw.InputError, match="another run is writing here"):
            grid(tmp_path / "run")
        assert not (tmp_path / "run").exists()


CELLS = {
    "set up": "study = GridStudy.from_notebook(globals()); output = Output(study, 'A title')",
    "run": "results = study.run()",
    "derive": "table = results.table('best')",
    "save results": "output.data('history', results.history)",
    "save derived": "output.data('table', table)",
    "ask": "seeds = study.game_seeds(0, 2)",
    "save seeds": "output.data('seeds', pw.play('random', 'po', seeds=seeds))",
    "play": "games = pw.play('random', 'po', repeats)",
    "save games": "output.data('games', games)",
}


def test_a_notebook_does_not_save_results_under_parameters_that_did_not_give_them(
    tmp_path, monkeypatch
):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    shell = InteractiveShell.instance(user_module=ModuleType("a_notebook"))

    def errors(*cells):
        done = (shell.run_cell(CELLS.get(cell, cell), store_history=False) for cell in cells)
        return [str(cell.error_in_exec).partition(":")[0] for cell in done if not cell.success]

    try:
        imports = "import pacworkbench as pw; from pacworkbench.studies import GridStudy, Output"
        parameters = (
            f"repeats, generations, fresh_games, output_dir = 2, 1, 2, {str(tmp_path / 'a')!r}"
        )
        saves = ("save results", "save derived", "save seeds", "save games")
        assert errors(imports, parameters, *CELLS) == []
        assert errors("workers = 1", "set up", *saves) == []
        assert errors("old = results", "seed = 2", "set up", *saves) == [
            "results",
            "table",
            "seeds",
            "games",
        ]
        assert errors("results = study.run(1 / 0)", "derive", "save derived")[1:] == ["table"]
        assert not list((tmp_path / "a").glob("*.csv"))
        assert errors("run", *saves) == ["table", "seeds", "games"]
        assert errors("derive", "ask", "play", *saves) == []
        assert errors("output.data('both', old.history - results.history)") == []
        another_kind = (
            "other = pw.studies.Study.from_notebook(globals()); seeds = other.game_seeds(0, 2)"
        )
        assert errors(another_kind, "save seeds") == []
    finally:
        InteractiveShell.clear_instance()


def test_a_folder_with_the_users_own_files_is_never_moved(tmp_path):
    (tmp_path / "thesis.tex").write_text("mine")
    grid(tmp_path)
    with pytest.raises(pw.InputError, match="a folder of its own"):
        grid(tmp_path, seed=2)
    assert (tmp_path / "thesis.tex").exists() and pw.load_run(tmp_path).parameters["seed"] == 1


def test_a_run_records_itself_and_needs_only_pandas_to_read(tmp_path):
    run = resumed.run(tmp_path / "run")
    record = json.loads((tmp_path / "run/run.json").read_text())
    assert (record["seeds"]["seed"], record["rules_version"], record["format"]) == (1, 2, 1)
    assert record["started"] < record["finished"] and record["seconds_before"]["history"] > 0
    assert len(run.history) == 26 and run.tables.keys() == {"controls", "history", "large"}
    games = next(
        frame for file in run.folder.glob("work/*.parquet") if len(frame := pd.read_parquet(file))
    )
    scores = pw.play("po_pacman", run.champions["champion"], seeds=games.seed).score
    assert scores.mean() == run.tables["large"].score[0]


def test_a_run_with_only_the_oldest_fields_opens_and_is_kept(tmp_path):
    (folder := tmp_path / "run").mkdir()
    record = {"format": 1, "version": "0.1.0", "title": "Old", "parameters": {}, "items": []}
    (folder / "run.json").write_text(json.dumps(record))
    pw.RuleTable.random(1).save(folder / "champion.rules")
    grid(folder)
    (earlier,) = tmp_path.glob("run-*")
    assert pw.load_run(earlier).champions["champion"].name == "champion"
