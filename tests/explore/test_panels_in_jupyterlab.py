"""The panels in a real JupyterLab. The tests share one notebook, and each runs its own cell."""

import re
import shutil

import nbformat
import pytest
from browser import PATIENCE, Notebook, chromium, jupyterlab
from nbconvert import HTMLExporter
from playwright.sync_api import expect

import pacworkbench as pw
from pacworkbench.explore import played_games
from pacworkbench.studies import Output, Study

IMPORTS = "from pacworkbench import cbr, explore\n"
CELLS = {
    "arcade": "arcade = explore.Arcade('random', folder='played')\narcade",
    "short game": "import pacworkbench as pw\n"
    "explore.Arcade('random', pw.Rules(tick_limit=20), name='<b>me', folder='short')",
    "evolution": "panel = explore.EvolutionPanel(generations=50_000, population=10)\npanel",
    "runs": "explore.RunBrowser('runs')",
    "states": "cases = cbr.observe('teacher', 'legacy', [1], rules='original')\n"
    "explore.StateSlider(cbr.Segmentation(cases))",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    for name, rules in {"a": "cig2017", "b": "classic"}.items():
        output = Output(Study(output_dir=str(folder / "runs" / name), rules=rules), "<i>A run")
        games = pw.play("po_pacman", "po", 2, rules=rules)
        output.table("games", games[["score", "ticks"]], f"Games of {name}")
        output.finish()
    return folder


@pytest.fixture(scope="module")
def server(folder):
    with jupyterlab(folder) as server:
        yield server


@pytest.fixture(scope="module")
def notebook(server, folder):
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.set_default_timeout(PATIENCE)
        cells = [IMPORTS + code for code in CELLS.values()]
        yield Notebook.create(page, server, folder / "panels.ipynb", *cells)


def cell_of(notebook, name):
    return notebook.page.locator(".jp-CodeCell").nth(list(CELLS).index(name))


def run(notebook, name):
    """Run a cell, and return its panel."""
    select = "(index) => { window.jupyterapp.shell.currentWidget.content.activeCellIndex = index; }"
    notebook.page.evaluate(select, list(CELLS).index(name))
    notebook.command("notebook:run-cell")
    cell = cell_of(notebook, name)
    expect(cell.locator(".pw-panel")).to_be_visible()
    expect(cell.locator(".pw-panel-still")).to_be_hidden()
    return cell.locator(".pw-panel")


def test_play_outlasts_running_the_cell_again_and_a_restart(notebook, folder):
    keyboard = notebook.page.keyboard
    arcade = run(notebook, "arcade")
    banner, score = arcade.get_by_role("status"), arcade.locator(".pw-score")
    expect(banner).to_contain_text("Click here. An arrow key starts.")
    notebook.python("heard = []; arcade._screen.on_msg(lambda _, said, __: heard.append(said))")
    arcade.locator("canvas").click()
    keyboard.press("ArrowRight")
    expect(score).not_to_have_text("0")
    keyboard.press("Space")
    expect(banner).to_contain_text("Paused")
    keyboard.press("Space")
    expect(arcade).not_to_contain_text("Paused")
    keyboard.press("Space")
    notebook.await_python("[said['action'] for said in heard].count('pause')", 2)
    ticks = len(played_games(folder / "played")[0])

    run(notebook, "arcade")
    expect(arcade).to_contain_text(f"Tick {ticks}")
    expect(arcade).to_contain_text("Continuing game_1.txt")

    notebook.page.evaluate(
        "() => window.jupyterapp.shell.currentWidget.sessionContext.restartKernel()"
    )
    expect(arcade).to_be_hidden()
    expect(cell_of(notebook, "arcade").get_by_text("Run the cell to use it")).to_be_visible()
    run(notebook, "arcade")
    expect(arcade).to_contain_text(f"Tick {ticks}")
    expect(banner).to_contain_text("Paused")

    arcade.get_by_role("button", name="End game").click()
    expect(arcade).to_contain_text("kept as game_1.txt")
    expect(arcade.locator(".pw-arcade")).to_be_focused()
    assert [len(game) for game in played_games(folder / "played")] == [ticks]


def test_a_finished_game_stays_on_screen_until_enter(notebook, folder):
    keyboard = notebook.page.keyboard
    arcade = run(notebook, "short game")
    banner = arcade.get_by_role("status")
    arcade.locator("canvas").click()
    keyboard.press("ArrowRight")
    expect(banner).to_contain_text("Game over")
    keyboard.press("ArrowLeft")
    keyboard.press("Space")
    (game,) = played_games(folder / "short")
    expect(arcade.locator(".pw-score")).to_have_text(str(game.score))
    expect(arcade).to_contain_text("Tick 20")
    expect(arcade).to_contain_text("<b>me vs random")
    expect(banner).to_contain_text("Game over")

    keyboard.press("Enter")
    expect(banner).to_contain_text("Ready")
    expect(arcade.locator(".pw-score")).to_have_text("0")
    keyboard.press("ArrowLeft")
    expect(arcade).to_contain_text("kept as game_2.txt")


def test_stop_and_interrupt_end_a_run_within_a_generation(notebook):
    panel = run(notebook, "evolution")
    start, stop = (panel.get_by_role("button", name=name) for name in ("Run", "Stop"))

    def set_games(games):
        panel.get_by_label("Games per individual").fill(str(games))
        panel.get_by_label("Games per individual").press("Tab")

    set_games(0)
    start.click()
    expect(panel).to_contain_text("games: should be greater")

    set_games(200_000)  # a generation then takes minutes
    start.click()
    expect(panel).to_contain_text(re.compile(r"Generation 0 of 50000: [1-9].* of 2,000,000 games"))
    notebook.command("notebook:interrupt-kernel")
    expect(panel).to_contain_text("Stopped before generation 0 was complete.")

    set_games(1)
    start.click()
    expect(panel).to_contain_text(re.compile(r"Generation \d\d+ of 50000"))
    stop.click()
    expect(panel).to_contain_text("Stopped at generation")
    last = int(notebook.python("print(panel.wait().history.generation.max())"))
    assert 9 <= last < 50_000

    # Changing the controls afterwards must not change what the replay is played under.
    panel.get_by_label("Pac-Man", exact=True).select_option("random")
    panel.get_by_label("Rules").select_option("classic")
    panel.locator(".noUi-handle").press("ArrowLeft")
    expect(panel).to_contain_text(f"po_pacman vs best of generation {last - 1}")
    expect(panel.locator(".pw-player")).to_contain_text("cig2017")
    expect(panel).to_contain_text("On fresh seeds")


def test_two_runs_side_by_side(notebook):
    browser = run(notebook, "runs")
    browser.get_by_text("Parameters", exact=True).click()
    rules = browser.get_by_role("row").filter(has_text="sight")
    expect(rules).to_contain_text("cig2017: line sight")
    browser.get_by_label("Run", exact=True).select_option(label="b: rules=classic")
    expect(rules).to_contain_text("classic: full sight")
    expect(rules).to_be_visible()

    browser.get_by_label("Beside").select_option(label="a: rules=cig2017")
    expect(rules).to_contain_text(re.compile("classic: .*cig2017: "))
    expect(browser.get_by_role("heading")).to_have_text(["<i>A run"] * 2)
    left, right = (browser.get_by_text(f"Games of {name}").bounding_box() for name in "ba")
    assert left["y"] == right["y"] and left["x"] < right["x"]


def test_a_reopened_notebook_and_its_export_show_stills(notebook, server, folder):
    for name in ("short game", "evolution", "runs", "states"):
        if not cell_of(notebook, name).locator(".pw-panel").is_visible():
            run(notebook, name)
    notebook.python("panel.wait()")
    notebook.python("panel.controls['generations'].value = 2")
    notebook.python("panel.controls['pacman'].value = 'po_pacman'; panel.start(); panel.wait()")
    expect(cell_of(notebook, "evolution").locator(".pw-panel-still")).to_contain_text("Finished")
    notebook.command("docmanager:save")
    saved = nbformat.read(folder / "panels.ipynb", 4)

    def expect_stills(page):
        stills = page.locator(".jp-RenderedHTMLCommon")
        for text in ("Finished at generation 2.", "Differs in", "Games of"):
            expect(stills.get_by_text(text)).to_be_visible()
        for picture in ("<b>me vs random", "Scores by generation", "merged states"):
            expect(stills.get_by_alt_text(picture)).to_be_visible()
            expect(stills.get_by_alt_text(picture)).not_to_have_js_property("naturalWidth", 0)

    browser = notebook.page.context.browser
    shutil.copy(folder / "panels.ipynb", folder / "reopened.ipynb")  # so it has a new kernel
    page = browser.new_page()
    Notebook(page, server, "reopened.ipynb")
    expect_stills(page)
    errors = page.get_by_text("Error displaying widget")
    expect(errors.first).to_be_attached()
    expect(errors.locator("visible=true")).to_have_count(0)

    offline = browser.new_page(offline=True)
    offline.set_content(HTMLExporter().from_notebook_node(saved)[0])
    expect_stills(offline)
