"""The player and the panels, in real JupyterLab and in saved pages."""

import base64
import io
import re
import shutil

import numpy as np
import pytest
from browser import Notebook, chromium, expect_tick, jupyterlab, plays, watched_page
from conftest import ODD_NAME, ROOT
from PIL import Image
from playwright.sync_api import expect

import pacworkbench as pw
from pacworkbench.display.board import DARK, board
from pacworkbench.runs.report import write_report

# The mazes are side by side and of a useful size, and no reason has to be scrolled to.
FITS = """() => {
    const all = (selector) => [...document.querySelectorAll(selector)];
    const tops = new Set(all("canvas").map((canvas) => canvas.getBoundingClientRect().top));
    return tops.size === 1
        && all("canvas").every((canvas) => canvas.width > 200)
        && all(".pw-why").every((why) => why.scrollHeight <= why.clientHeight + 1);
}"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("lab")


@pytest.fixture(scope="module")
def server(browser, folder):
    with jupyterlab(folder) as server:
        yield server


@pytest.fixture
def page(browser):
    with watched_page(browser, device_scale_factor=2) as page:
        yield page


@pytest.fixture
def open_offline(browser, tmp_path):
    with watched_page(browser, offline=True) as page:
        requests = []
        page.on("request", lambda request: requests.append(request.url))

        def open_page(html):
            (tmp_path / "page.html").write_text(html, "utf-8")
            page.goto((tmp_path / "page.html").as_uri())
            return page

        yield open_page
        assert all(url.startswith(("data:", (tmp_path / "page.html").as_uri())) for url in requests)


def picture(canvas):
    data = canvas.evaluate("(canvas) => canvas.toDataURL()").partition(",")[2]
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(data))))


def colour_at(canvas, x, y):
    """The colour drawn at a place in the maze; None for the bare floor."""
    pixels, (left, top, right, _) = picture(canvas), board(pw.Maze.of("a")).bounds
    scale = pixels.shape[1] / (right - left + 2)
    *rgb, alpha = pixels[int((y - top + 1) * scale), int((x - left + 1) * scale)]
    return f"#{bytes(rgb).hex().upper()}" if alpha else None


def test_the_widget_in_jupyterlab(page, server, folder):
    table = pw.RuleTable(pw.RuleTable.random(1).genes, ODD_NAME)
    ticks = pw.record("po_pacman", table, 3).to_frame().set_index("tick")
    code = f"table = pw.RuleTable(pw.RuleTable.random(1).genes, {ODD_NAME!r})"
    cells = ["import pacworkbench as pw", code, "replay = pw.record('po_pacman', table, 3)\nreplay"]
    notebook = Notebook.create(page, server, folder / "widget.ipynb", *cells)
    notebook.run_all()
    player = page.locator(".pw-player")
    canvas = player.locator("canvas")
    expect(player.locator(".pw-title")).to_have_text(f"po_pacman vs {ODD_NAME}")
    expect(player.locator(".pw-conditions")).to_have_text(
        re.compile(r"cig2017: line sight.*\sseed 3")
    )
    notebook.python("replay.tick = 2")
    expect_tick(player, 2)  # so the kernel is connected
    box = np.array(canvas.evaluate("(c) => [c.clientHeight, c.clientWidth]"))
    assert max(picture(canvas).shape[:2] / box) == pytest.approx(2, abs=0.01)

    notebook.await_python("replay.tick", plays(player))
    notebook.python("replay.tick = 70")
    expect_tick(player, 70)
    expect(player.locator(".pw-score")).to_have_text(str(ticks.score[70]))
    assert colour_at(canvas, ticks.blinky_x[70], ticks.blinky_y[70] + 1) == DARK["characters"][0]

    player.get_by_label("Tick").fill("200")
    notebook.await_python("replay.tick", 200)
    canvas.click()
    keys = [("ArrowRight", 201), ("Shift+ArrowLeft", 176), ("End", len(ticks)), ("Home", 1)]
    reversal = (ticks.last_reversal >= 0).idxmax()  # by a power pill, or by chance
    first_event = min(reversal, ticks.pacman_eaten.idxmax() - 1)
    for key, tick in [*keys, ("n", first_event), ("p", 1)]:
        page.keyboard.press(key)
        expect_tick(player, tick)
    page.keyboard.press("ArrowUp")
    notebook.await_python("replay.player.speed", 2.0)
    page.keyboard.press("Space")
    notebook.await_python("replay.tick > 10", True)  # it reports while it plays
    page.keyboard.press("Space")
    player.locator(".pw-death").last.click()
    expect_tick(player, len(ticks) - 1)
    player.get_by_label("Step forward").click()
    expect(player.locator(".pw-lives")).to_have_text("0")
    player.get_by_label("Step back").click()
    expect(player.locator(".pw-lives")).to_have_text("1")

    notebook.python("replay.player.sight = 'Inky'")
    expect(player.get_by_label("Sight")).to_have_value("inky")
    light = player.evaluate("(p) => getComputedStyle(p).color")
    notebook.command("apputils:change-theme", theme="JupyterLab Dark")
    expect(player).not_to_have_css("color", light)


def test_python_the_keyboard_and_every_view_agree(page, server, folder):
    record = "replay, other = (pw.record('po_pacman', 'po_comm', seed) for seed in (1, 3))"
    cells = [f"import pacworkbench as pw\n{record}\nreplay", "replay", "pw.watch(replay, other)"]
    notebook = Notebook.create(page, server, folder / "views.ipynb", *cells, "last = 'not run'")
    for _ in cells:
        notebook.command("notebook:run-cell-and-select-next")
    first, second, both = (page.locator(".pw-player").nth(number) for number in range(3))
    expect_tick(both, 1)
    notebook.python("replay.tick = 5")
    for player in (first, second, both):
        expect_tick(player, 5)
    notebook.python("other.tick = 50")
    expect_tick(both, 50)
    both.get_by_label("Step forward").click()
    notebook.await_python("other.tick", 51)

    first.get_by_label("Play", exact=True).click()
    second.get_by_label("Pause").click()
    expect(first.get_by_label("Play", exact=True)).to_be_visible()

    # The cell sets the tick only after Step has been clicked, and is still running at the next.
    def wait_for(name):
        return f"while not os.path.exists({name!r}): time.sleep(0.01)"

    steps = ["import os, time", wait_for("stepped"), "replay.tick = 700", wait_for("again")]
    notebook.start_python("\n".join(steps))
    first.get_by_label("Step forward").click()
    (folder / "stepped").touch()
    expect_tick(first, 700)
    first.get_by_label("Step forward").click()
    (folder / "again").touch()
    notebook.await_python("replay.player.tick", 701)
    expect_tick(second, 701)

    first.get_by_label("Sight").focus()
    first.get_by_label("Sight").select_option("pacman")
    page.keyboard.press("ArrowRight")
    expect_tick(first, 702)
    first.get_by_label("Trails").check()
    page.keyboard.press("Space")
    first.get_by_label("Pause").click()
    notebook.await_python("replay.player.sight, replay.player.trails", "pacman True")

    with page.expect_response(
        lambda response: response.request.method == "PUT" and "views.ipynb" in response.url
    ):
        page.keyboard.press("Control+s")
    page.keyboard.press("Escape")
    expect(page.locator(".jp-CodeCell").first).to_be_focused()
    notebook.python("replay = 'not run again'")
    first.locator("canvas").click()
    page.keyboard.press("Shift+Enter")
    notebook.await_python("type(replay).__name__", "Replay")


@pytest.mark.parametrize("games", [1, 2])
def test_the_player_fits_the_window(open_offline, games):
    replays = [pw.record("po_pacman", pw.RuleTable.random(seed), 3) for seed in range(games)]
    page = open_offline(pw.watch(*replays, tick=10**6).to_html())
    for width, height in [(1366, 768), (960, 800), (1920, 1080), (600, 800)]:
        page.set_viewport_size({"width": width, "height": height})
        page.wait_for_function(FITS)
        for part in page.locator("canvas, .pw-reason, .pw-level, .pw-ended, .pw-help").all():
            expect(part).to_be_in_viewport(ratio=0.99)


def test_every_event_under_a_crowded_mark_can_be_reached(open_offline):
    page = open_offline(pw.record("po_pacman", pw.RuleTable.random(1), 3).to_html())
    player = page.locator(".pw-player")
    mark = player.locator(".pw-lane > span:has(sup)").first
    events = re.findall(r"(.+), tick (.+)", mark.get_attribute("title"))
    stops = {int(tick.replace(",", "")) - (kind == "Death") for kind, tick in events}
    assert len(stops) > 1
    for stop in sorted(stops):
        mark.click()
        expect_tick(player, stop)


def test_the_tour(page, server, folder):
    shutil.copy(ROOT / "notebooks/tour.ipynb", folder)
    Notebook(page, server, "tour.ipynb").run_all()
    expect(page.locator(".pw-player")).to_have_count(3)  # the last is the run browser's
    expect(page.locator(".jp-OutputArea-output").last).to_contain_text("The tour's evolved ghosts")
    expect(page.locator("[data-mime-type='application/vnd.jupyter.error']")).to_have_count(0)
    assert (folder / "outputs/tour/game.gif").exists()


def test_a_saved_page_draws_what_happened(open_offline):
    replay = pw.record("po_pacman", "po_comm", 3)
    ticks = replay.to_frame().set_index("tick")
    player = open_offline(replay.to_html()).locator(".pw-player")
    canvas, slider = player.locator("canvas"), player.get_by_label("Tick")
    assert plays(player) >= 10
    titles = player.locator(".pw-lane > span").evaluate_all("(all) => all.map((m) => m.title)")
    marks = ["".join(titles).count(kind) for kind in ("Death", "Power pill", "Ghost eaten")]
    eaten = ticks.filter(regex="(blinky|pinky|inky|sue)_eaten").any(axis=1)
    assert marks == [3, ticks.power_pill_eaten.sum(), eaten.sum()]

    for time, look in [(100, 5), (22, 6), (17, 5)]:  # edible, flashing, and between flashes
        tick = ticks.index[ticks.blinky_edible_time == time][0]
        slider.fill(str(tick))
        place = ticks.blinky_x[tick], ticks.blinky_y[tick] - 2
        assert colour_at(canvas, *place) == DARK["characters"][look]

    tick = ticks.pill_eaten.idxmax()
    pill = ticks.pacman_x[tick], ticks.pacman_y[tick]
    slider.fill("1")
    assert colour_at(canvas, *pill) == DARK["pill"]
    slider.fill(str(tick + 20))
    assert colour_at(canvas, *pill) is None


def test_overlays(open_offline):
    replay = pw.record("po_pacman", "po_comm", 3)
    player = open_offline(replay.to_html()).locator(".pw-player")
    canvas, slider = player.locator("canvas"), player.get_by_label("Tick")
    player.get_by_label("Sight").select_option("pacman")
    lit = [colour_at(canvas, x, y) is not None for x, y in [(10, 92), (98, 92), (54, 116)]]
    assert lit == [True, True, False]  # her own row, but not the one below
    player.get_by_label("Sight").select_option("")

    def changes(overlay, tick):
        slider.fill(str(tick))
        before = picture(canvas)
        player.get_by_label(overlay).check()
        after = picture(canvas)
        player.get_by_label(overlay).uncheck()
        return (before != after).any()

    sent = replay.messages[0, 0]
    assert changes("Messages", sent + 1) and not changes("Messages", sent)
    assert changes("Trails", 30) and not changes("Trails", 1)
    player.get_by_label("Beliefs").uncheck()
    first_belief = replay.beliefs[0, 0]
    assert changes("Beliefs", first_belief) and not changes("Beliefs", first_belief - 1)


def test_side_by_side_with_the_rule_that_fired(open_offline):
    table = pw.RuleTable.random(1)
    short, long = pw.record("random", "po", 3), pw.record("po_pacman", table, 3)
    index = np.flatnonzero((long.reasons[:, 1] >= 0) & (long.reasons[:, 1] < 225))[3]
    rule = table.to_frame().loc[long.reasons[index, 1]]
    player = open_offline(pw.watch(short, long, tick=index + 1).to_html()).locator(".pw-player")
    pinky = player.locator(".pw-screen").last.locator(".pw-cause", has_text="Pinky")
    expect(pinky).to_contain_text("Pinky {{{},{},{},{};{}}}".format(*rule))
    player.press("End")
    expect(player.locator(".pw-score")).to_have_text([f"{r.score:,}" for r in (short, long)])
    player.get_by_label("Why").uncheck()
    expect(pinky).to_be_hidden()


def test_the_report_plays_offline(open_offline, odd_run):
    page = open_offline(write_report(odd_run.parent).read_text("utf-8"))
    expect(page.locator("h2").last).to_have_text(ODD_NAME)
    expect(page.locator(".pw-title")).to_have_text(f"po_pacman vs {ODD_NAME}")
    expect(page.get_by_role("cell", name=ODD_NAME, exact=True)).to_be_visible()
    expect(page.locator("figcaption", has_text=ODD_NAME)).to_have_count(3)
    assert page.get_by_alt_text(ODD_NAME).evaluate("(image) => image.naturalWidth") > 500
    assert plays(page.locator(".pw-player")) >= 10


def test_without_scripts_a_page_shows_a_still(browser):
    with watched_page(browser, java_script_enabled=False) as page:
        page.set_content(pw.record("random", "po", 1).to_html())
        expect(page.get_by_alt_text("random vs po")).to_be_visible()


def test_a_person_plays_and_their_case_base_plays_like_them(page, server, folder):
    cells = [
        "import pacworkbench as pw\nfrom pacworkbench import cbr, explore",
        "arcade = explore.Arcade('po', folder='played')\narcade",
        "cases = cbr.acquire(arcade.replays[:1])\n"
        "seed = arcade.replays[0].setup.seed\n"
        "game = pw.record(cbr.CasePlayer(cases), 'po', seed, rules='original')\n"
        "game",
    ]
    notebook = Notebook.create(page, server, folder / "arcade.ipynb", *cells)
    for _ in cells[:2]:
        notebook.command("notebook:run-cell-and-select-next")
    arcade = page.locator(".pw-arcade")
    arcade.locator("canvas").click()
    # Each key is held as far as a wall, so the route does not depend on timing.
    for key, place in [("Right", (84, 92)), ("Down", (84, 104))]:
        page.keyboard.press(f"Arrow{key}")
        notebook.await_python(
            "[int(xy[-1]) for xy in arcade._replay.positions('pacman')]", list(place)
        )
    expect(arcade.locator(".pw-score")).to_have_text("100")
    page.keyboard.press("Space")
    expect(arcade).to_contain_text("Paused")
    arcade.get_by_role("button", name="End game").click()
    expect(arcade).to_contain_text("Score 100, kept as game_1.txt")
    expect(arcade.locator(".pw-score")).to_have_text("0")
    assert pw.Replay.load(folder / "played/game_1.txt").title == "you vs po"

    notebook.command("notebook:move-cursor-down")
    notebook.command("notebook:run-cell")
    player = page.locator(".pw-player:not(.pw-arcade)")
    expect(player.locator(".pw-title")).to_have_text("case_player vs po")
    assert notebook.python("print(''.join(cases.action))").endswith("RRRRRRRDDD")
    assert (
        notebook.python("print(cbr.acquire(game).cell[:len(cases)].equals(cases.cell))") == "True"
    )
    player.get_by_label("Tick").fill("20")
    expect(player.locator(".pw-reason").first).to_contain_text(re.compile(r"case \d+: R"))
    expect(player.locator(".pw-similarity")).to_contain_text("% similar")
    expect(player.locator("meter")).to_have_count(13)
