"""Paths, errors and progress, as someone meets them in a notebook of a project."""

import nbformat
import pytest
from nbclient import NotebookClient

CELLS = {
    "paths": """
import pacworkbench as pw
from pacworkbench import cbr
from pacworkbench.explore import Arcade, RunBrowser
from pacworkbench.studies import Output, Study

Output(Study(output_dir="outputs/tour"), "A run").finish()
assert pw.load_run("outputs/tour").title == pw.load_run("tour").title == "A run"
replay = pw.record("po_pacman", "po_comm", seed=1)
replay.save("outputs/played/game_1.txt")
assert pw.Replay.load("outputs/played/game_1.txt").score == replay.score
cbr.save(cbr.acquire(replay), "outputs/c.parquet")
assert len(cbr.load("outputs/c.parquet"))
pw.RuleTable.random(1).save("outputs/table.rules")
pw.load_controller("outputs/table.rules").save("beside.json")
pw.play("po_pacman", "po_comm", checkpoints="outputs/work")
assert RunBrowser("outputs").folder.resolve() == Arcade(folder="outputs/played").folder.parent
""",
    "mistake": """
def gap(view):
    return view.distance_to(view.ghost(0).node)

@pw.pacman
def careless(view):
    return gap(view) % 4

pw.play(careless, "po_comm", games=10)
""",
    "debugger": """
import sys, traceback
frame, _ = list(traceback.walk_tb(sys.last_traceback))[-1]
print(frame.f_code.co_name, list(frame.f_locals))
""",
    "missing": 'cbr.load("outputs/none.parquet")',
    "bars": """
from pacworkbench import progress
bars, make = [], progress.bar
progress.DELAY, progress.bar = 1e-6, lambda *given: bars.append(make(*given)) or bars[-1]
pw.play("po_pacman", "po_comm", games=3_000)
early = pw.ga.stopping.generations(1)
pw.evolve(pw.RuleTable.random(0), "po_pacman", generations=5, games=1, stop=early)
print({(bar.n == bar.total, bar.fp == sys.stdout) for bar in bars if hasattr(bar, "fp")})
""",
    "interrupt": """
def interrupt(run):
    raise KeyboardInterrupt

pw.evolve(pw.RuleTable.random(0), "po_pacman", stop=interrupt, checkpoints="outputs/work")
""",
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    root = tmp_path_factory.mktemp("project")
    for name in ("notebooks", "parameters"):
        (root / name).mkdir()
    return root


@pytest.fixture(scope="module")
def shown(project):
    """The lines that each cell shows."""
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, CELLS.values())))
    NotebookClient(notebook, allow_errors=True).execute(cwd=project / "notebooks")
    texts = [
        "\n".join(
            line for out in cell.outputs for line in out.get("traceback", [out.get("text", "")])
        )
        for cell in notebook.cells
    ]
    return dict(zip(CELLS, texts, strict=True))


def test_outputs_is_the_projects_folder_and_other_paths_are_as_usual(project, shown):
    assert "Error" not in shown["paths"]
    assert [path.name for path in (project / "notebooks").iterdir()] == ["beside.json"]
    assert (project / "outputs/c.parquet").exists()


def test_a_mistake_shows_the_users_lines_and_the_debugger_stops_there(shown):
    assert "compiling careless ..." in shown["mistake"]
    message = shown["mistake"][shown["mistake"].index("ControllerError") :]
    assert "line 2 in gap" in message and "out of sight" in message.splitlines()[0]
    assert len(message.splitlines()) < 8 and "pacworkbench/" not in message
    assert shown["debugger"].strip() == "gap ['view']"


def test_a_missing_file_takes_one_line(shown, project):
    assert shown["missing"] == f"InputError: there is no file {project}/outputs/none.parquet"


def test_a_run_that_ends_well_leaves_whole_bars_as_plain_text(shown):
    assert "{(True, True)}" in shown["bars"]


def test_an_interrupted_run_says_that_it_can_continue(shown):
    assert shown["interrupt"].splitlines()[-2:] == [
        "KeyboardInterrupt",
        "The work that was finished is stored, so running this again continues it.",
    ]
