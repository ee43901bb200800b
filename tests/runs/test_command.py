"""The command as a process of its own, and the package as a wheel."""

import os
import signal
import subprocess
import sys
import zipfile

import nbformat
import psutil
import pytest
from conftest import QUICK_TO_COMPILE, ROOT
from typer.testing import CliRunner

import pacworkbench as pw
from pacworkbench import cli
from pacworkbench.cli import app

LOGS_OFTEN = "from pacworkbench.runs import execution; execution._LOGGED_EVERY = 0.5"
COMMAND = [sys.executable, "-c", f"{LOGS_OFTEN}; from pacworkbench.cli import app; app()"]


def invoke(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_progress_shows_and_stopping_leaves_no_process(tmp_path, stop):
    arguments = ["reproduce", "thesis_rates", "-p", "generations", "300", "-p", "repeats", "200"]
    with subprocess.Popen(
        [*COMMAND, *arguments], cwd=tmp_path, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            shown = next(
                line for line in iter(lambda: process.stderr.readline(70), "") if "%" in line
            )
            children = psutil.Process(process.pid).children(recursive=True)
            assert "running" in invoke("runs", tmp_path / "outputs").output
            process.send_signal(stop)
            said = process.communicate(timeout=30)[1]
        finally:
            process.kill()
    assert "1,800 runs" in shown and " left" in shown + said
    assert process.returncode == 128 + stop and "thesis_rates: stopped" in said
    assert children and not any(child.is_running() for child in children)
    assert "unfinished" in invoke("runs", tmp_path / "outputs").output


def test_files_apply_in_order_under_overrides_or_each_makes_a_run(tmp_path):
    notebook = nbformat.read(ROOT / "notebooks/thesis_population.ipynb", 4)
    notebook.cells[3:] = [nbformat.v4.new_code_cell("output.finish()")]
    nbformat.write(notebook, path := tmp_path / "thesis_population.ipynb")
    common = "repeats: 1\nfresh_games: 2\ngenerations: 1\n"
    for name, text in (("a", "seed: 5\nelites: 1"), ("b", "seed: 6")):
        (tmp_path / f"{name}.yaml").write_text(common + text)
    files = ["-f", tmp_path / "a.yaml", "--parameters", tmp_path / "b.yaml", "--output", tmp_path]
    for each in ([], ["--each"]):
        result = invoke("reproduce", path, "-p", "population", "[4, 6]", *files, *each)
        assert result.exit_code == 0, result.output
    runs = [
        pw.load_run(tmp_path / f"thesis_population{end}").parameters for end in ("", "-a", "-b")
    ]
    assert [(run["seed"], run["elites"]) for run in runs] == [(6, 1), (5, 1), (6, 0)]
    assert all(run["population"] == [4, 6] for run in runs)
    assert (
        "the command line" in invoke("reproduce", "thesis_rates", "-p", "population", 10**9).output
    )
    assert "expected a value" in invoke("reproduce", "thesis_rates", "-p", "seed").output


def test_init_never_overwrites(tmp_path):
    invoke("init", tmp_path)
    (tmp_path / "notebooks/tour.ipynb").write_text("my edits")
    (tmp_path / "parameters/tour.yaml").unlink()
    assert "added 1 files" in (said := invoke("init", tmp_path).output) and "kept" in said
    assert (tmp_path / "notebooks/tour.ipynb").read_text() == "my edits"


def test_the_wheel_is_all_that_a_run_needs(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
        cwd=ROOT,
        check=True,
    )
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    (empty := tmp_path / "empty").mkdir()
    env = os.environ | QUICK_TO_COMPILE | {"PYTHONPATH": str(tmp_path / "site")}
    for arguments in (["reproduce", "thesis_rates", "-f", "quick"], ["init", "mine"]):
        subprocess.run([*COMMAND, *arguments], cwd=empty, env=env, check=True)
    assert list((tmp_path / "site").rglob("*.nbi")), "it ran some other copy of the package"
    assert "<div data-replay=" in (empty / "outputs/index.html").read_text("utf-8")
    copied = {path.relative_to(empty / "mine") for path in (empty / "mine").rglob("*.*")}
    assert copied >= {
        p.relative_to(ROOT)
        for f in ("notebooks/*.ipynb", "parameters/**/*.yaml")
        for p in ROOT.glob(f)
    }


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["sizes", "[4, 010]"], [4, 10]),
        (["sizes", "[4,", "6]"], [4, 6]),
        (["rate", "1e-2"], 0.01),
        (["rate", "1e3"], 1000),
        (["word", "no"], "no"),
        (["word", "1:30"], "1:30"),
        (["flag", "no"], False),
        (["sizes", "4,6"], 'write a list as "[4, 6]"'),
        (["sizes", "4", "6"], '-p NAME "[1, 2]"'),
        (["rate", "1:30"], "rate: should be a number"),
    ],
)
def test_values_reach_a_users_notebook_as_typed(tmp_path, monkeypatch, words, expected):
    cell = nbformat.v4.new_code_cell("sizes = [1]\nrate = 0.5\nword = 'a'\nflag = True")
    cell.metadata.tags = ["parameters"]
    nbformat.write(nbformat.v4.new_notebook(cells=[cell]), path := tmp_path / "mine.ipynb")
    jobs = []
    monkeypatch.setattr(cli, "_executed", lambda given: jobs.extend(given) or [])
    result = invoke("reproduce", path, "-p", *words, "--output", tmp_path)
    if jobs:
        assert jobs[0].parameters == {words[0]: expected}
    else:
        assert result.exit_code == 2 and expected in result.output
