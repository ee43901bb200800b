"""What a run saves comes back as it was, and the user's own files are left alone."""

import nbformat
import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import pacworkbench as pw
from pacworkbench.cli import app
from pacworkbench.studies import Output, Study

TABLE = pd.DataFrame(
    {
        "text": ["None", "007", "1.10", "-fear"],
        "digits": ["1", "2", "3", "4"],
        "seed": [2**62 + 1, 1, 2, 3],
        "score": [0.1 + 0.2, np.nan, 1e-300, 4.0],
        "won": [True, False, True, True],
    }
)


def save(folder, table=TABLE, seed=1):
    output = Output(Study(seed=seed, output_dir=str(folder)), "A title")
    output.table("scores", table, "A caption")
    output.finish()


def test_tables_come_back_with_their_types(tmp_path):
    table = TABLE.assign(
        mixed=[None, 4, "", [1, 2]],
        ending=pd.Categorical(["b", "a", "b", "b"], ["b", "a", "c"]),
        size=pd.Categorical([8, 4, 8, 8]),
    )
    save(tmp_path / "run", table)
    pd.testing.assert_frame_equal(pw.load_run(tmp_path / "run").tables["scores"], table, True)


def test_a_run_with_only_csv_files_does_too(tmp_path):
    save(tmp_path / "run")
    (tmp_path / "run/scores.table.parquet").unlink()
    loaded = pw.load_run(tmp_path / "run").tables["scores"]
    pd.testing.assert_frame_equal(loaded, TABLE, check_exact=True)


def test_data_keeps_its_row_labels(tmp_path):
    output = Output(Study(output_dir=str(tmp_path)), "A title")
    output.data("means", TABLE.groupby("won")[["seed"]].min())
    output.finish()
    assert pw.load_run(tmp_path).tables["means"].to_dict("list") == {"won": [0, 1], "seed": [1, 2]}


def test_a_loaded_run_stays_what_it_was(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(tmp_path / "run")
    (tmp_path / "run/stray.csv").touch()
    run = pw.load_run("run")
    monkeypatch.chdir(tmp_path.parent)
    save(tmp_path / "run", TABLE[:1], seed=2)
    assert run.parameters["seed"] == 1 and list(run.tables) == ["scores"]
    assert len(run.tables["scores"]) == 4
    for file in tmp_path.glob("run/scores.*"):
        file.unlink()
    with pytest.raises(pw.InputError, match=r"scores\.csv: this table of the run is missing"):
        pw.load_run(tmp_path / "run")


@pytest.mark.parametrize("name", ["scores.csv", "scores.tex", "run.json"])
def test_a_users_file_with_a_results_name_stops_the_run(tmp_path, name):
    (tmp_path / name).write_text('{"mine": 1}')
    with pytest.raises(pw.InputError, match=name):
        save(tmp_path)
    assert (tmp_path / name).read_text() == '{"mine": 1}'


def test_an_edited_result_is_kept_with_its_run(tmp_path):
    save(tmp_path / "run")
    (tmp_path / "run/scores.tex").write_text("edited")
    save(tmp_path / "run")
    assert next(tmp_path.glob("run-*/scores.tex")).read_text() == "edited"


def test_the_command_writes_around_the_users_files(tmp_path):
    code = "from pacworkbench.studies import *\nOutput(Study(output_dir=output_dir), 'T').finish()"
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)])
    notebook.metadata.kernelspec = {"name": "python3", "language": "python", "display_name": ""}
    nbformat.write(notebook, tmp_path / "mine.ipynb")
    (tmp_path / "out/mine").mkdir(parents=True)
    names = ("index.html", "mine.unfinished.ipynb", "mine/mine.ipynb", "mine/.chapter.draft")
    for name in names:
        (tmp_path / "out" / name).write_text("the user's")
    arguments = ["reproduce", str(tmp_path / "mine.ipynb"), "--output", str(tmp_path / "out")]
    for _ in range(2):
        result = CliRunner().invoke(app, arguments)
        assert result.exit_code == 0 and "index-2.html" in result.output, result.output
    assert {(tmp_path / "out" / name).read_text() for name in names} == {"the user's"}
    assert len(list(tmp_path.glob("out/mine/*.ipynb"))) == 2


def test_a_replays_notes_replace_no_other_file(tmp_path):
    (tmp_path / "game.json").write_text("{}")
    with pytest.raises(pw.InputError, match=r"game\.json is not a replay's notes"):
        pw.record("random", "po").save(tmp_path / "game")
    assert (tmp_path / "game.json").read_text() == "{}"
