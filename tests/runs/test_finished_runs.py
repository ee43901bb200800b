"""A finished run is never changed, and nothing is saved under parameters that did not give it."""

import json
import shutil
from types import ModuleType

import pandas as pd
import pytest
from conftest import ROOT
from IPython.core.interactiveshell import InteractiveShell

import pacworkbench as pw
from pacworkbench.runs import folders
from pacworkbench.runs.loading import list_runs
from pacworkbench.studies import Output, Parameters, Study


def begin(folder, *values, seed=1):
    output = Output(Study(seed=seed, output_dir=str(folder)), "A title")
    for number, value in enumerate(values):
        output.table(f"table_{number}", pd.DataFrame({"x": [value]}), "A caption")
    return output


def values(folder):
    return [table.x[0] for table in pw.load_run(folder).tables.values()]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def test_a_rerun_that_fails_or_only_begins_leaves_the_finished_run_alone(tmp_path):
    begin(run := tmp_path / "run", 1, 2).finish()
    before = contents(run)
    begin(run, seed=2)
    begin(run, 7)
    assert contents(run) == before and values(run) == [1, 2]
    assert list_runs(tmp_path).status.tolist() == ["finished", "unfinished"]


def test_a_run_that_differs_keeps_the_earlier_one_whatever_the_cause(tmp_path):
    begin(run := tmp_path / "run", 1, 2).finish()
    (run / "notes.txt").write_text("mine")
    begin(run, 1, 2).finish()
    assert not list(tmp_path.glob("run-*"))
    begin(run, 3).finish()
    (earlier,) = tmp_path.glob("run-*")
    assert (values(earlier), values(run)) == ([1, 2], [3])
    assert (run / "notes.txt").exists() and not (run / "table_1.csv").exists()


def test_saving_after_the_end_waits_for_another_finish(tmp_path):
    (output := begin(run := tmp_path / "run", 1, 2)).finish()
    output.data("table_0", pd.DataFrame({"x": [5]}))
    assert values(run) == [1, 2]
    output.finish()
    assert values(run) == [5, 2] and values(*tmp_path.glob("run-*")) == [1, 2]
    begin(run, 9).finish()
    with pytest.raises(pw.InputError, match="a newer run"):
        output.data("table_0", pd.DataFrame({"x": [6]}))


def test_an_unfinished_run_of_other_parameters_is_kept_too(tmp_path):
    old = begin(run := tmp_path / "run", 1)
    begin(run, 2, seed=2).finish()
    assert pd.read_csv(*tmp_path.glob("run-*/table_0.csv")).x[0] == 1
    with pytest.raises(pw.InputError, match="a newer Output"):
        old.finish()


def test_a_released_run_is_kept_whole_when_another_takes_its_place(tmp_path):
    shutil.copytree(ROOT / "tests/released", run := tmp_path / "run")
    before = contents(run)
    begin(run, 1).finish()
    assert contents(*tmp_path.glob("run-*")) == before and values(run) == [1]


def test_a_run_with_only_the_oldest_fields_opens_and_is_kept(tmp_path):
    (run := tmp_path / "run").mkdir()
    record = {"format": 1, "version": "0.1.0", "title": "Old", "parameters": {}, "items": []}
    (run / "run.json").write_text(json.dumps(record))
    pw.RuleTable.random(1).save(run / "champion.rules")
    begin(run, 1).finish()
    assert pw.load_run(*tmp_path.glob("run-*")).champions["champion"].name == "champion"


def test_a_second_run_into_a_folder_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(folders, "_PATIENCE", 0)
    with folders.lock_of(tmp_path / "run"):
        with pytest.raises(pw.InputError, match="another run is writing here"):
            begin(tmp_path / "run")
        assert not (tmp_path / "run").exists()


def parameters(games=2, note="a"):
    return f"# Parameters\ngames = {games}\nnote = {note!r}\nseed = 1\noutput_dir = 'run'"


IMPORTS = "import pacworkbench as pw; from pacworkbench.studies import *"
CELLS = {
    "set up": "output = Output(KIND.from_notebook(globals()), 'A title')",
    "play": "played = pw.play('random', 'po', games, seed=seed)",
    "derive": "scores = played[['score']]",
    "save": "output.data('scores', scores); output.finish()",
}


@pytest.fixture(params=["Parameters", "Lesson"])
def errors(request, tmp_path, monkeypatch):
    """Runs cells in a new notebook, and gives the errors that they raise."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    shell = InteractiveShell.instance(user_module=ModuleType("a_notebook"))

    def errors(*cells):
        sources = (CELLS.get(cell, cell).replace("KIND", request.param) for cell in cells)
        done = [shell.run_cell(source, store_history=True) for source in sources]
        return [str(cell.error_in_exec).partition(":")[0] for cell in done if not cell.success]

    yield errors
    InteractiveShell.clear_instance()


def test_cells_in_any_order_save_nothing_under_other_parameters(errors):
    def saved():
        run = pw.load_run("run")
        return run.parameters["games"], len(run.tables["scores"]), run.parameters["note"]

    assert errors(IMPORTS, parameters(), *CELLS) == [] and saved() == (2, 2, "a")
    assert errors(parameters(3), "play", "derive", "save") == ["games"]
    assert errors("set up", "play", "save") == ["name 'scores' is not defined"]
    assert saved() == (2, 2, "a")
    assert errors("len(earlier_results.scores)", "derive", "save") == [] and saved() == (3, 3, "a")
    assert errors("games = 4", "play", "derive", "games = 3", "save") == ["games"]
    assert errors(parameters(3, "b"), *CELLS) == [] and saved() == (3, 3, "b")
    assert errors(parameters(3, "b"), "workers = 1", "set up", "save") == []


def test_a_whole_parameter_may_be_negative_if_its_default_is():
    assert Parameters.of({"penalty": -9}, {"penalty": -5}).parameters["penalty"] == -9
    with pytest.raises(pw.InputError, match="rounds: should be greater than or equal to 0"):
        Parameters.of({"rounds": -9}, {"rounds": 5})
