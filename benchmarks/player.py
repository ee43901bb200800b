"""Time the player on a 24,000-tick game, in JupyterLab under headless Chromium."""

import sys
import tempfile
import time
from pathlib import Path

import pacworkbench as pw

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from browser import Notebook, chromium, jupyterlab, watched_page

RULES = {"pacman_sight": "full", "ghost_sight": "line"}
# Reading a pixel back makes the browser finish drawing.
SEEKS = """(player) => {
    const [slider, canvas] = ["[type=range]", "canvas"].map((part) => player.querySelector(part));
    return Array.from({ length: 300 }, (_, i) => {
        const start = performance.now();
        slider.value = 1 + ((i * 7919) % 24000);
        slider.dispatchEvent(new Event("input"));
        canvas.getContext("2d").getImageData(0, 0, 1, 1);
        return performance.now() - start;
    }).sort((a, b) => a - b);
}"""


def time_in_lab(notebook: Notebook) -> None:
    page = notebook.page
    for number, when in enumerate(["first in its kernel", "second"]):
        notebook.command("notebook:run-cell-and-select-next")  # records the game
        start = time.perf_counter()
        notebook.command("notebook:run-cell-and-select-next")
        page.wait_for_function(f"document.querySelectorAll('.pw-clock').length > {number}")
        print(f"on screen, {when}: {time.perf_counter() - start:.2f} s")
    sent = (
        "len(replay.player.data) + len(replay.player._esm) + len(str(replay._repr_mimebundle_()))"
    )
    print(f"sent, with script and still: {int(notebook.python(f'print({sent})')) / 1e3:.0f} kB")
    notebook.python("p = replay.player; p.sight, p.trails, p.messages = 'blinky', True, True")
    page.wait_for_timeout(500)
    times = page.locator(".pw-player").last.evaluate(SEEKS)
    print(f"seek with every overlay: median {times[150]:.1f} ms, worst {times[-1]:.1f} ms")


if __name__ == "__main__":
    games = pw.play("starter", "random", 50, rules=RULES)
    seed = games.seed[games.ticks == 24_000].iloc[0]
    pw.record("starter", "random", seed, rules=RULES).to_html()  # compiles what is needed
    code = (
        f"import pacworkbench as pw\nreplay = pw.record('starter', 'random', {seed}, rules={RULES})"
    )
    with (
        tempfile.TemporaryDirectory() as folder,
        chromium() as browser,
        jupyterlab(Path(folder)) as server,
        watched_page(browser, device_scale_factor=2) as page,
    ):
        path = Path(folder) / "timing.ipynb"
        time_in_lab(Notebook.create(page, server, path, code, "replay", code, "replay"))
