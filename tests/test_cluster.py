"""A real Dask scheduler and two worker processes on the loopback address."""

import json
import subprocess
import sys
import threading
import time
from contextlib import ExitStack

import pytest
import resumed
from distributed import Client

import pacworkbench as pw
from pacworkbench.arena import parallel


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """Its workers start in a folder of their own, so cannot import the tests."""
    folder = tmp_path_factory.mktemp("cluster")
    file = folder / "scheduler.json"
    with ExitStack() as stack:

        def start(module, *options):
            shared = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
            command = [sys.executable, "-m", f"distributed.cli.{module}", "--scheduler-file", file]
            process = subprocess.Popen(
                [*command, *shared, *options], cwd=folder, stderr=subprocess.DEVNULL
            )
            stack.callback(process.wait)
            stack.callback(process.kill)
            return process

        start("dask_scheduler", "--port", "0")
        workers = [start("dask_worker", "--nthreads", "1", "--no-nanny") for _ in range(2)]
        client = stack.enter_context(Client(scheduler_file=file, timeout=60, set_as_default=False))
        client.wait_for_workers(2, timeout=60)
        yield client, json.loads(file.read_text())["address"], workers


def shy(view, ghost):
    return ghost.dangerous and view.distance_to(ghost.node) < view.genes.fear


@pw.pacman(genes={"fear": (0, 40)})
def mine(view):
    for ghost in view.ghosts:
        if shy(view, ghost):
            return view.away_from(ghost.node)
    return view.random_onward()


def test_games_and_a_users_controller_travel(cluster):
    client, address, _ = cluster
    rules = pw.Rules(mazes=[pw.Maze("#######\n#P.o.G#\n#.###.#\n#.....#\n#######")], tick_limit=300)
    local = pw.play(mine, "po", 50, rules=rules)
    assert pw.play(mine, "po", 50, rules=rules, workers=address).equals(local)
    assert pw.play(mine.uncompiled(), "po", 50, rules=rules, workers=client).equals(local)
    settings = {"generations": 1, "games": 2, "fresh_games": 4}
    assert pw.evolve(mine, "po", **settings, workers=client).games.equals(
        pw.evolve(mine, "po", **settings).games
    )


def test_failures_come_back(cluster, monkeypatch):
    with pytest.raises(pw.ControllerError, match="tick 4 of the game with seed 5") as caught:
        pw.play(lambda view: 1 // (3 - view.clock), "po", seeds=range(5, 25), workers=cluster[0])
    assert len(caught.value.replay()) == 3
    monkeypatch.setattr(parallel, "PACKAGE", "another")
    with pytest.raises(pw.InputError, match="another pacworkbench"):
        pw.play("random", "po", workers=cluster[0])


def test_work_that_nobody_waits_for_stops(cluster):
    def fail_or_go_on(number):
        while number:
            pw.play("random", "po", workers=1)
        time.sleep(0.5)
        raise ValueError("the first task fails")

    with pytest.raises(ValueError, match="the first task"):
        list(parallel.finished(fail_or_go_on, [0, 1], cluster[0], [1, 1], "task", False))
    deadline = time.monotonic() + 60
    while any(cluster[0].run(lambda dask_worker: len(dask_worker.active_keys)).values()):
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_a_study_gives_the_same_tables_though_a_worker_is_killed(cluster, tmp_path):
    client, _, workers = cluster
    folder, sizes = tmp_path / "remote", {"repeats": 40}

    def kill_one_midway():
        while len(list(folder.glob("work/*.json"))) < 5:
            time.sleep(0.005)
        workers[0].kill()

    killer = threading.Thread(target=kill_one_midway, daemon=True)
    killer.start()
    resumed.run(folder, workers=client, **sizes)
    resumed.run(tmp_path / "local", **sizes)
    assert resumed.results(folder) == resumed.results(tmp_path / "local")
    assert len(client.nthreads()) == 1
