"""A notebook that is handed in: saved, reopened in a new JupyterLab, and exported."""

import nbformat
from browser import PATIENCE, Notebook, chromium, expect_tick, jupyterlab, plays, watched_page
from playwright.sync_api import expect

import pacworkbench as pw

CELLS = [
    "import pacworkbench as pw\nreplay = pw.record('po_pacman', 'po_comm', seed=1)\nreplay",
    "pw.watch(replay, replay, tick=134)",
]


def expect_both_players_to_work(page):
    alone, pair = (page.locator(".pw-player").nth(number) for number in range(2))
    assert plays(alone) >= 10
    expect_tick(pair, 134)
    expect(pair.locator(".pw-reason").last).to_have_text("turned round by a power pill")


def test_save_restart_reopen_and_export(tmp_path):
    path = tmp_path / "work.ipynb"
    with chromium() as browser:
        with jupyterlab(tmp_path) as server, watched_page(browser) as page:
            notebook = Notebook.create(page, server, path, *CELLS)
            notebook.run_all()
            expect(page.locator(".pw-player")).to_have_count(2)
            notebook.command("docmanager:save")
        assert path.stat().st_size < 300_000

        # JupyterLab does not trust a notebook that was changed elsewhere.
        changed = nbformat.read(path, 4)
        changed.cells[0].source += "\n"
        nbformat.write(changed, tmp_path / "untrusted.ipynb")

        with jupyterlab(tmp_path) as server, watched_page(browser) as page:
            notebook = Notebook(page, server, path.name)
            assert notebook.python("print('replay' in dir())") == "False"
            expect_both_players_to_work(page)
            url, token = server
            export = page.request.get(f"{url}nbconvert/html/{path.name}?token={token}")
            (tmp_path / "work.html").write_bytes(export.body())

            Notebook(page, server, "untrusted.ipynb")
            score = pw.record("po_pacman", "po_comm", seed=1).score
            still = page.get_by_alt_text(f"po_pacman vs po_comm, final score {score:,}").first
            expect(still).to_have_js_property("naturalWidth", 400)
            expect(still).to_be_visible()

        # Not a watched page: an export logs errors when it cannot fetch MathJax.
        page = browser.new_page(offline=True)
        page.set_default_timeout(PATIENCE)
        page.goto((tmp_path / "work.html").as_uri())
        expect_both_players_to_work(page)
