"""Headless Chromium, and a real JupyterLab on the loopback address for it to drive."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager

import nbformat
import pytest
from playwright.sync_api import expect, sync_playwright

PATIENCE = 120_000  # ms; the first game may have to be compiled
SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "notebook-extension/tracker": {"windowingMode": "none"},
}


@contextmanager
def chromium():
    names = [os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        pytest.skip("Chromium was not found: install it, or set CHROMIUM to its path")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-quic"])
        yield browser
        browser.close()


@contextmanager
def watched_page(browser, **options):
    """A page on which any console error fails the test."""
    context = browser.new_context(viewport={"width": 1250, "height": 1000}, **options)
    page, errors = context.new_page(), []
    page.set_default_timeout(PATIENCE)
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    yield page
    assert errors == []
    context.close()


@contextmanager
def jupyterlab(folder):
    """Serve `folder`, with settings of its own, and yield the server's address and token."""
    private = folder / ".jupyter"
    for name, values in SETTINGS.items():
        path = private / f"lab/user-settings/@jupyterlab/{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(values))
    env = os.environ | {
        f"JUPYTER_{name}_DIR": str(private) for name in ("CONFIG", "DATA", "RUNTIME")
    }
    options = [
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        "--expose-app-in-browser",
        "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    with (private / "log").open("w") as log:
        command = [sys.executable, "-m", "jupyterlab", *options]
        server = subprocess.Popen(command, cwd=folder, env=env, stdout=log, stderr=log)
    try:
        while not list(private.glob("jpserver-*-open.html")):  # written once it is listening
            assert server.poll() is None, (private / "log").read_text()
            time.sleep(0.1)
        info = json.loads(next(private.glob("jpserver-*.json")).read_text())
        yield info["url"], info["token"]
    finally:
        server.terminate()
        server.wait()


def expect_tick(player, tick):
    expect(player.locator(".pw-clock")).to_contain_text(f"Tick {tick:,} /")


def plays(player):
    """Play for ten ticks or more, and return the tick at which it is paused."""
    player.get_by_label("Play", exact=True).click()
    expect(player.locator(".pw-clock")).to_contain_text(re.compile(r"Tick \d\d"))
    player.get_by_label("Pause").click()
    return int(player.get_by_label("Tick").input_value())


class Notebook:
    """A notebook open in JupyterLab."""

    def __init__(self, page, server, path):
        self.page = page
        url, token = server
        page.goto(f"{url}lab/tree/{path}?token={token}&reset")
        page.wait_for_function(
            """() => {
                const context = window.jupyterapp?.shell.currentWidget?.sessionContext;
                const kernel = context?.session?.kernel;
                return kernel?.connectionStatus === "connected" && kernel.status === "idle";
            }"""
        )
        page.locator("#jupyterlab-splash").wait_for(state="detached")

    @classmethod
    def create(cls, page, server, path, *cells):
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(c) for c in cells])
        notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
        nbformat.write(notebook, path)
        return cls(page, server, path.name)

    def command(self, name, **arguments):
        script = "async ([name, args]) => { await window.jupyterapp.commands.execute(name, args); }"
        self.page.evaluate(script, [name, arguments])

    def start_python(self, code):
        """Have the notebook's kernel run code, and do not wait for it."""
        script = """(code) => {
            const { kernel } = window.jupyterapp.shell.currentWidget.sessionContext.session;
            kernel.requestExecute({ code });
        }"""
        self.page.evaluate(script, code)

    def run_all(self):
        self.command("notebook:run-all-cells")

    def python(self, code):
        """Run code in the notebook's kernel and return what it prints."""
        return self.page.evaluate(
            """async (code) => {
                const { kernel } = window.jupyterapp.shell.currentWidget.sessionContext.session;
                const future = kernel.requestExecute({ code });
                let text = "";
                future.onIOPub = ({ content }) => { text += content.text ?? content.evalue ?? ""; };
                await future.done;
                return text.trim();
            }""",
            code,
        )

    def await_python(self, expression, expected):
        """Widgets' messages may overtake or trail a request, so ask until it holds."""
        deadline = time.monotonic() + PATIENCE / 1000
        while (printed := self.python(f"print({expression})")) != str(expected):
            assert time.monotonic() < deadline, printed
            self.page.wait_for_timeout(50)
