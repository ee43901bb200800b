import ast
import itertools
import json
import re
import shutil
import subprocess
import sys

import nbformat
import numpy as np
import pandas as pd
import pytest
from conftest import ROOT
from scipy import ndimage
from typer.testing import CliRunner

import pacworkbench as pw
from pacworkbench.cli import app
from pacworkbench.published import case_bases, state_machines, thesis
from pacworkbench.runs import unchanged
from pacworkbench.runs.jobs import plan
from pacworkbench.runs.loading import list_runs
from pacworkbench.runs.parameter_files import read_parameters
from pacworkbench.studies import STUDIES

TABLES = {
    "thesis_agents": {"section_5_1": 7},
    "thesis_generations": {"table_5_1": 3, "table_5_2": 3},
    "thesis_population": {"table_5_3": 3, "table_5_4": 3},
    "thesis_rates": {"table_5_5": 9, "table_5_6": 9, "table_6_1": 2},
    "thesis_claims": {"tables_by_reading": 52, "luck": 4},
    "thesis_budget": {"fresh_seeds": 3, "ga_against_controls": 2, "large_runs": 4},
    "fsm_operators": {"stages": 14, "stage_claims": 12, "gain_claims": 6, "machines": 4},
    "fsm_factorial": {"ranking": 96, "main_effects": 14, "answer": 3},
    "cbr_acquisition": {"states": 5, "controls": 3, "directions": 3},
    "cbr_learning": {"improvements": 10, "gains": 2},
    "ghosts_beyond": {"summary": 17, "answers": 8, "champion": 7},
    "pacman_beyond": {"scores": 4, "budgets": 2, "robustness": 3},
}
QUICK = ROOT / "parameters/quick"


def reproduce(*arguments):
    return CliRunner().invoke(app, ["reproduce", *map(str, arguments)])


@pytest.fixture(scope="module")
def outputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("outputs")
    for names in ([], ["fsm_factorial", "ghosts_beyond", "pacman_beyond"]):
        assert not (folder / "fsm_factorial").exists()  # it runs only by name
        result = reproduce(*names, "--parameters", QUICK, "--output", folder)
        assert result.exit_code == 0, result.output
    return folder


@pytest.mark.parametrize("name", STUDIES)
def test_notebook_writes_its_tables_and_shows_its_figures(outputs, name):
    for table, rows in TABLES[name].items():
        frame = pd.read_csv(outputs / name / f"{table}.csv")
        assert len(frame) == rows
        assert frame.filter(like="_low").notna().any().all() and frame.filter(like="_low").size
        assert frame.filter(like="paper").notna().all().all()
    cells = nbformat.read(outputs / name / f"{name}.ipynb", 4).cells
    shown = [out for cell in cells[:-1] for out in cell.get("outputs", []) if "data" in out]
    pictures = sum("image/png" in output.data for output in shown)
    assert pictures == len(list((outputs / name).glob("*.pdf"))) > 0
    assert json.loads((outputs / name / "run.json").read_text())["parameters"]["repeats"] <= 3


@pytest.mark.parametrize("name", STUDIES)
def test_notebook_ends_with_its_champion(outputs, name):
    output = nbformat.read(outputs / name / f"{name}.ipynb", 4).cells[-1].outputs[-1]
    assert "image/png" in output.data and "<div data-replay=" in output.data["text/html"]
    assert "champion" in output.data["text/plain"]


def test_the_lesson_on_controllers(tmp_path):
    result = reproduce("your_own_controller", "--parameters", QUICK, "--output", tmp_path)
    assert result.exit_code == 0, result.output
    ranking = pd.read_csv(tmp_path / "your_own_controller/ranking.csv")
    assert set(ranking.pacman) == {"wary", "planner", "evolved hunter", "po_pacman"}
    assert pw.Replay.load(tmp_path / "your_own_controller/champion_1.txt").mazes[0].id > 4


def test_the_lessons_on_fitness_and_cases(tmp_path):
    result = reproduce("your_own_fitness", "case_based_ghosts", "-f", QUICK, "--output", tmp_path)
    assert result.exit_code == 0, result.output
    glutton, pacifist = read(tmp_path, "your_own_fitness")["fitnesses"].ghosts_eaten
    assert glutton > 2 * pacifist
    scores = read(tmp_path, "case_based_ghosts")["scores"].set_index("team").score
    assert scores["with way"] < scores["random ghosts"] / 2


def test_the_champions_replay_is_the_game_it_was_scored_on(outputs):
    replay = pw.Replay.load(outputs / "thesis_rates/champion_1.txt")
    assert replay.score == pd.read_csv(outputs / "thesis_rates/champions.csv").training.min()


def test_the_report_has_everything(outputs):
    report = (outputs / "index.html").read_text("utf-8")
    assert report.count("<table>") == len(list(outputs.glob("*/*.tex"))) + len(STUDIES)
    assert report.count("<img ") == len(list(outputs.glob("*/*.png"))) + len(STUDIES)
    assert report.count("<div data-replay=") == len(STUDIES)


def test_every_claim_is_tested_and_a_trial_decides_none(outputs):
    claims = pd.read_csv(outputs / "claims.csv")
    papers = [thesis.PAPER, state_machines.PAPER, case_bases.PAPER]
    assert claims.key.tolist() == [key for paper in papers for key in paper.claims]
    assert claims.run.tolist() == [c.notebook for paper in papers for c in paper.claims.values()]
    assert set(claims.verdict) == {"undecided"}
    report = (outputs / "index.html").read_text("utf-8")
    opening = report[: report.index("<table")]
    assert "quick trial" in opening and all(paper.citation in opening for paper in papers)
    assert all(f'id="{anchor}"' in report for anchor in re.findall(r'href="#([^"]+)', report))


def test_no_absolute_path_is_left(outputs):
    for file in [outputs / "index.html", outputs / "claims.csv", *outputs.glob("*/*.ipynb")]:
        text = file.read_text("utf-8")
        assert str(outputs) not in text and str(ROOT) not in text, file


def test_no_interval_of_an_amount_is_negative(outputs):
    signed = "difference|effect|behind|lead|loss|gain|ours|training_percent|fresh_percent"
    for file in outputs.glob("*/*.tex"):
        lows = pd.read_csv(file.with_suffix(".csv")).filter(regex=f"^(?!{signed}).*_low$")
        assert not (lows < 0).any().any(), file


def test_a_reading_is_the_same_as_a_parameter_of_its_own(outputs, tmp_path):
    changes = ["-p", "shared_sighting", "yes", "-p", "random_if_illegal", "yes"]
    changes += ["-p", "pooled_runs", 3]
    result = reproduce("thesis_rates", "-f", QUICK, *changes, "--output", tmp_path)
    assert result.exit_code == 0, result.output
    run = pw.load_run(tmp_path / "thesis_rates")
    assert run.champions["champion"].shares_sight
    swept = read(outputs, "thesis_claims")["runs"]
    swept = swept[swept.reading == "shared sighting and random move"]
    swept = swept.query("generations == 10 and population == 8")
    lowest = swept.groupby(["crossover_rate", "mutation_rate"]).lowest_score.min()
    assert run.tables["table_5_6"].set_index(lowest.index.names).best.to_dict() == lowest.to_dict()


def test_the_same_tables_again_on_one_worker(outputs, tmp_path):
    (tmp_path / "p.yaml").write_text((QUICK / "thesis_rates.yaml").read_text() + "workers: 1\n")
    reproduce("thesis_rates", "--parameters", tmp_path / "p.yaml", "--output", tmp_path)
    for table in (outputs / "thesis_rates").glob("*.csv"):
        assert table.read_bytes() == (tmp_path / "thesis_rates" / table.name).read_bytes()


def test_the_listed_code_is_the_notebooks():
    listed = json.loads(unchanged.OURS.read_text())
    assert listed == unchanged.our_notebooks(), "run python -m pacworkbench.runs.unchanged"


def test_a_run_is_skipped_only_if_nothing_can_have_changed(outputs, tmp_path):
    shutil.copytree(outputs / "thesis_rates", folder := tmp_path / "thesis_rates")
    assert (
        "nothing has changed" in reproduce("thesis_rates", "-f", QUICK, "--output", tmp_path).output
    )

    def is_skipped(name="thesis_rates", **changes):
        (job,) = plan([name], [QUICK], changes, tmp_path)
        return unchanged.is_unchanged(job, unchanged.key_of_job(job))

    assert is_skipped() and not is_skipped(seed=2)
    (tmp_path / "maze.txt").write_text(pw.Maze.of("a").text)
    (job,) = plan(
        ["thesis_rates"], [], {"rules": {"mazes": [str(tmp_path / "maze.txt")]}}, tmp_path
    )
    assert unchanged.key_of_job(job) is None
    notebook = nbformat.read(ROOT / "notebooks/thesis_rates.ipynb", 4)
    notebook.cells[-1].source += "\n"
    nbformat.write(notebook, edited := tmp_path / "thesis_rates.ipynb")
    assert unchanged.key_of_job(*plan([str(edited)], [QUICK], {}, tmp_path)) is None
    (folder / "table_5_5.csv").write_text("edited")
    assert not is_skipped()


def test_a_users_own_grid(tmp_path):
    text = "\ufeffRepeats: 1\r\nmutation_rate: 1e-2\r\n"
    text += "population: [4, 6]\r\ncrossover_rate: [0, 1]\r\n"
    (tmp_path / "p.yaml").write_bytes(text.encode())
    result = reproduce("thesis_rates", "--parameters", tmp_path / "p.yaml", "--output", tmp_path)
    assert result.exit_code == 0, result.output
    table = pd.read_csv(tmp_path / "thesis_rates/table_5_6.csv")
    assert table.mutation_rate.tolist() == [0.01] * 4 and table.best_paper.isna().all()


@pytest.mark.parametrize("name", STUDIES)
def test_notebook_and_parameter_file_agree(name):
    cells = nbformat.read(ROOT / f"notebooks/{name}.ipynb", 4).cells
    (cell,) = (cell for cell in cells if "parameters" in cell.metadata.get("tags", []))
    exec(cell.source, {}, literals := {})
    assert literals.pop("output_dir") == f"outputs/{name}"
    assert literals == read_parameters(ROOT / f"parameters/{name}.yaml")


def test_notebooks_are_committed_without_outputs():
    for path in ROOT.glob("notebooks/*.ipynb"):
        assert not any(cell.get("outputs") for cell in nbformat.read(path, 4).cells), path


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("repeets: 3", "unknown parameter 'repeets' (did you mean 'repeats'?)"),
        ("repeats: many", "repeats: should be a valid integer"),
        ("repeats: true", "repeats: should be a number, not True"),
        ("rules: {tick_limit: 1:30}", "tick_limit: should be a valid integer"),
        ("mutation_rate: 0.1,0.5", 'write a list as "[0.1, 0.5]"'),
        ("pacman: starter,random", 'write a list as "[starter,random]"'),
        ("seed: 1\nseed: 2", 'line 2: found duplicate key "seed"'),
        (
            "mutation_rate: [0.1, 1.5]",
            "mutation_rate[1]: should be less than or equal to 1, not 1.5",
        ),
        ("mutation_rate: .nan", "mutation_rate[0]: should be a finite number"),
        ("mutation_rate: [0.1, 0.1]", "mutation_rate: 0.1 is listed twice"),
        ("mutation_rate: []", "mutation_rate: "),
        ("population: 1000000000", "population[0]: "),
        ("repeats: 100000", "the limits are"),
        ("pacman: blinky", "pacman: unknown Pac-Man controller 'blinky'"),
        ("rules: {tick_limit: -1}", "rules: tick_limit: "),
        ("mutation: gaussian", "mutation: gaussian needs real-valued genes"),
        ("elites: 8", "elites: should be below 8"),
        ("seed: 1\nSeed: 2", "seed is given twice"),
        ("seed: 1\n  repeats: [2", "line 2: "),
        ("", "the file sets nothing"),
        ("repeats = 3", "expected lines of the form 'name: value'"),
    ],
)
def test_bad_parameters_get_one_line_before_anything_runs(tmp_path, text, message):
    (tmp_path / "p.yaml").write_text(text)
    result = reproduce(
        "thesis_rates", "--parameters", tmp_path / "p.yaml", "--output", tmp_path / "o"
    )
    (line,) = result.output.splitlines()
    assert result.exit_code == 2 and message in line and "p.yaml" in line
    assert not (tmp_path / "o").exists()


def test_unknown_notebook_and_missing_file():
    assert "thesis_rates" in reproduce("thesis_rate").output
    assert "nowhere.yaml" in reproduce("--parameters", "nowhere.yaml").output


def test_plain_papermill_refuses_an_unknown_parameter(tmp_path):
    notebook = ROOT / "notebooks/thesis_rates.ipynb"
    command = [sys.executable, "-m", "papermill", notebook, "out.ipynb", "-p", "repeets", "2"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode != 0 and "unknown parameter 'repeets'" in done.stderr
    assert not (tmp_path / "outputs").exists()


@pytest.mark.parametrize(
    ("code", "message"),
    [("1 / 0", "mine: ZeroDivisionError"), ("raise KeyboardInterrupt", "mine: ")],
)
def test_a_notebook_that_fails_is_reported(tmp_path, code, message):
    notebook = nbformat.read(ROOT / "notebooks/thesis_rates.ipynb", 4)
    notebook.cells[2:] = [nbformat.v4.new_code_cell(code)]
    nbformat.write(notebook, tmp_path / "mine.ipynb")
    result = reproduce(tmp_path / "mine.ipynb", "--output", tmp_path)
    assert result.exit_code == 1 and f"error: {message}" in result.output


def test_an_edited_notebook_keeps_the_earlier_run_and_a_failed_one_is_unfinished(tmp_path):
    notebook = nbformat.read(ROOT / "notebooks/thesis_rates.ipynb", 4)
    for code in ("output.finish()", "1 / 0"):
        notebook.cells[3:] = [nbformat.v4.new_code_cell(code)]
        nbformat.write(notebook, tmp_path / "mine.ipynb")
        reproduce(tmp_path / "mine.ipynb", "--output", tmp_path / "out")
    assert list_runs(tmp_path / "out").status.tolist() == ["finished", "unfinished"]


def test_a_copied_notebook_is_checked_like_its_original(tmp_path):
    (tmp_path / "mine.ipynb").write_bytes((ROOT / "notebooks/tour.ipynb").read_bytes())
    (tmp_path / "p.yaml").write_text("population: 1")
    arguments = [tmp_path / "mine.ipynb", "--parameters", tmp_path / "p.yaml", "--output", tmp_path]
    assert "population: should be" in reproduce(*arguments).output
    assert not (tmp_path / "mine").exists()
    (tmp_path / "mine.ipynb").write_text("junk")
    assert "is not a Python notebook" in reproduce(*arguments).output


@pytest.mark.parametrize(
    ("name", "parameter", "value", "message"),
    [
        ("fsm_operators", "crossover", "[plane]", "unknown operator 'plane' (did you mean 'plain'"),
        ("fsm_operators", "selection", "inverse_proportional", "inverse_proportional minimises"),
        ("fsm_operators", "crossover", "[{name: multi_point, points: 4}]", "at least 5 genes"),
        ("fsm_factorial", "offspring", "101", "offspring: should be at most 100"),
        ("fsm_operators", "rules", "cig2017", "needs full sight"),
        ("fsm_operators", "paper_chromosome", "[1, 2]", "should be 4 numbers"),
        ("thesis_agents", "agents", "[nobody]", "unknown Pac-Man controller 'nobody'"),
        ("thesis_budget", "large_mutation", "gaussian", "gaussian needs real-valued genes"),
        ("thesis_budget", "scripted_teams", "[legacy]", "needs full sight"),
        ("cbr_learning", "replay_files", "[nowhere.txt]", "nowhere.txt"),
        ("cbr_learning", "k", "33", "k: should be less than or equal to 32"),
        ("cbr_acquisition", "readings", "{mine: {ties: last}}", "ties: should be 'time'"),
        ("thesis_claims", "readings", "{mine: {shared: true}}", "readings: mine: unknown"),
        ("thesis_claims", "readings", "{mine: {pooled_runs: 0}}", "mine: pooled_runs: should"),
        ("thesis_claims", "readings", "[mine]", "readings: should map names"),
        ("fsm_operators", "stage_readings", "[mine]", "'mine' is not among the readings"),
        ("cbr_acquisition", "demonstrations", "0", "demonstrations: "),
        ("ghosts_beyond", "methods", "[magic]", "unknown method 'magic'"),
        ("ghosts_beyond", "champion_hidden", "65", "hidden: "),
        ("pacman_beyond", "budgets", "[1]", "simulations: "),
    ],
)
def test_every_notebook_is_checked_before_the_first_starts(
    tmp_path, name, parameter, value, message
):
    (tmp_path / "thesis_rates.yaml").write_text("repeats: 1")
    (tmp_path / f"{name}.yaml").write_text(f"{parameter}: {value}")
    result = reproduce("thesis_rates", name, "-f", tmp_path, "--output", tmp_path / "o")
    assert result.exit_code == 2 and message in result.output and not (tmp_path / "o").exists()


def read(outputs, name):
    return pw.load_run(outputs / name).tables


def test_the_thesis_tables_summarise_each_run_beside_the_paper(outputs):
    tables = read(outputs, "thesis_rates")
    query = "crossover_rate == 0.6 and mutation_rate == 0.05"
    runs = tables["history"].query(query).groupby("repeat")
    assert set(runs.size()) == {11}
    for name, series, paper in [
        ("table_5_6", "best", [900, 2140.45, 469.01]),
        ("table_5_5", "mean", [2716.25, 3764.49, 618.97]),
    ]:
        row = tables[name].query(query).iloc[0]
        ours = [runs[series].agg(how).mean() for how in ("min", "mean", "std")]
        assert row[["best", "average", "std"]].tolist() == pytest.approx(ours)
        assert row.filter(like="paper").tolist() == paper


def test_the_papers_eleven_runs_and_their_champions_fresh_scores(outputs):
    runs = read(outputs, "fsm_operators")["runs"]
    assert len(runs[state_machines.ROLES].drop_duplicates()) == 11
    assert len(list(outputs.glob("fsm_operators/figure_*.png"))) == 7
    run = runs.iloc[-1]
    assert run[state_machines.ROLES].to_dict() == state_machines.WINNERS
    seeds = pw.Seeds(1).games("fresh", 5, run["repeat"])
    games = pw.play(
        pw.StateMachine(*run.iloc[-4:], pill_radius=60, use_edible_time=False),
        "starter",
        seeds=seeds,
        rules="classic",
    )
    assert games.score.mean() == run.fresh
    among_all = read(outputs, "fsm_factorial")["runs"]
    assert len(among_all.merge(runs)) == len(runs)


def test_a_loss_is_against_the_reactive_cases_on_fresh_seeds(outputs):
    runs = read(outputs, "cbr_acquisition")["runs"].query("repeat == 0").set_index("merged_to")
    assert runs.states.tolist()[1:] == [150, 99, 29, 1]
    seeds = pw.Seeds(1)
    episodes = pw.cbr.observe("teacher", "legacy", seeds.games("control", 4), rules="original")
    player = pw.cbr.CasePlayer(pw.cbr.Segmentation(episodes).cases(29))
    score = pw.play(player, "legacy", seeds=seeds.games("fresh", 10), rules="original").score.mean()
    usual = read(outputs, "cbr_acquisition")["states"].score[0]
    assert runs.loss_percent["29"] == pytest.approx(100 * (runs.score["none"] - score) / usual)


def test_replay_files_can_teach(tmp_path):
    replay = pw.record("starter", "starter", 1, rules="classic")
    replay.save(file := tmp_path / "game.txt")
    changes = ["-p", "replay_files", file, "-p", "rules", "classic", "-p", "rounds", 0]
    result = reproduce("cbr_learning", "-f", QUICK, *changes, "--output", tmp_path)
    assert result.exit_code == 0, result.output
    run = pw.load_run(tmp_path / "cbr_learning")
    pd.testing.assert_frame_equal(run.champions["champion"].cases, pw.cbr.acquire(replay))
    assert "of_teacher_percent" not in run.tables["improvements"]


@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.stem)
def test_cells_fit_a_screen_and_use_public_names(path):
    for cell in nbformat.read(path, 4).cells[2:]:
        assert len(cell.source.splitlines()) <= 35
        modules = re.findall(r"from pacworkbench\.(\w+)", cell.source)
        assert set(modules) <= {"display", "explore", "published", "statistics", "studies"}


def function_of(notebook, name, **variables):
    """A function that a notebook defines."""
    cells = nbformat.read(ROOT / f"notebooks/{notebook}.ipynb", 4).cells
    (cell,) = (cell for cell in cells if f"def {name}(" in cell.source)
    (definition,) = (s for s in ast.parse(cell.source).body if getattr(s, "name", "") == name)
    exec(ast.unparse(definition), variables)
    return variables[name]


@pytest.mark.parametrize(("ticks", "expected"), [(6, range(4, 11)), (7, range(4, 11)), (8, [])])
def test_stuck_ticks(ticks, expected):
    class Path:
        def positions(self, character):
            return np.array([0, 2, 4, 6, 8, 9, 8, 9, 8, 9, 8, 11, 13, 13, 13, 13]), np.zeros(
                16, int
            )

    stuck = function_of("thesis_agents", "stuck", ndimage=ndimage)
    assert np.flatnonzero(stuck(Path(), ticks, steps=1)).tolist() == list(expected)


def test_the_elimination_is_misled_by_a_planted_interaction():
    roles = state_machines.ROLES
    choices = [["worst", "random", "parents"], ["one_gene"], ["uniform", "blx"], ["ranking"]]
    runs = pd.DataFrame(itertools.product(*choices), columns=roles)
    hidden = (runs.replacement == "parents") & (runs.crossover == "blx")
    runs["best"] = 30 * (runs.replacement == "random") + 200 * hidden
    eliminated = function_of(
        "fsm_factorial", "eliminated", pd=pd, paper=state_machines, ROLES=roles
    )
    assert eliminated(runs)["replacement"] == "random"
