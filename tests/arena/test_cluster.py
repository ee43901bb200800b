"""A real Dask scheduler and two worker processes on the loopback address."""

import json
import os
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager

import pytest
import resumed
from distributed import Client, LocalCluster

import pacworkbench as pw
from pacworkbench import rl
from pacworkbench.arena import parallel


@contextmanager
def processes(folder):
    """Gives a function that starts one. They start in `folder`, so cannot import the tests."""
    with ExitStack() as stack:

        def start(module, *options):
            shared = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
            file = ["--scheduler-file", folder / "scheduler.json"]
            command = [sys.executable, "-m", f"distributed.cli.{module}", *file, *shared, *options]
            process = subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL)
            stack.callback(process.wait)
            stack.callback(process.kill)
            return process

        yield start


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    file = folder / "scheduler.json"
    with processes(folder) as start:
        start("dask_scheduler", "--port", "0")
        workers = [start("dask_worker", "--nthreads", "1", "--no-nanny") for _ in range(2)]
        with Client(scheduler_file=file, timeout=60, set_as_default=False) as client:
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


def test_a_policy_and_its_observation_travel(cluster):
    def place(view):
        return view.position(view.node)

    player = rl.Policy(lambda seen: seen.sum(axis=1).astype(int) // 7 % 4, 4, observation=place)
    assert pw.play(player, "po", 9, workers=cluster[0]).equals(pw.play(player, "po", 9))
    _, remote = rl.demonstrations("random", "po", 2, observation=place, workers=cluster[0])
    assert remote.tolist() == rl.demonstrations("random", "po", 2, observation=place)[1].tolist()


def test_a_fitness_and_an_attribute_of_ones_own_travel(cluster):
    own = {"left": lambda view: view.pills_left}
    cases = pw.cbr.observe("po_pacman", "po", range(2), side="ghosts", attributes=own)
    options = {"generations": 1, "games": 1, "fresh_games": 4, "repeats": 2}
    options |= {"optimiser": {"name": "nsga2", "population": 4}}
    options |= {"fitness": ["pills", lambda games: -games.ticks]}
    team = pw.cbr.CasePlayer(cases, attributes=own)
    there, here = (pw.evolve(team, "po_pacman", workers=w, **options) for w in (cluster[0], 1))
    assert there.front.equals(here.front) and there.history.equals(here.history)


def test_games_are_played_though_the_cluster_reports_no_threads(cluster, monkeypatch, capsys):
    monkeypatch.setattr(cluster[0], "nthreads", dict)
    monkeypatch.setattr(cluster[0], "wait_for_workers", lambda count: None)
    assert pw.play("random", "po", 9, workers=cluster[0]).equals(pw.play("random", "po", 9))
    assert "the cluster has no workers" in capsys.readouterr().err


def test_failures_come_back(cluster, monkeypatch):
    with pytest.raises(pw.ControllerError, match="tick 4 of the game with seed 5") as caught:
        pw.play(lambda view: 1 // (3 - view.clock), "po", seeds=range(5, 25), workers=cluster[0])
    assert len(caught.value.replay()) == 3
    monkeypatch.setattr("pacworkbench.arena.cluster.PACKAGE", "another")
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
        while len(list(folder.glob("work/*.npz"))) < 5:
            time.sleep(0.005)
        workers[0].kill()

    killer = threading.Thread(target=kill_one_midway, daemon=True)
    killer.start()
    resumed.run(folder, workers=client, **sizes)
    resumed.run(tmp_path / "local", **sizes)
    assert resumed.results(folder) == resumed.results(tmp_path / "local")
    assert len(client.nthreads()) == 1


def test_workers_that_join_late_are_all_used():
    def meet(number):
        """Returns only once eight tasks run at the same time."""
        distributed = __import__("distributed")
        distributed.Event(f"{number}").set()
        return all(distributed.Event(f"{other}").wait(30) for other in range(8))

    options = {
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "protocol": "tcp://",
        "dashboard_address": "127.0.0.1:0",
    }
    with LocalCluster(n_workers=1, processes=False, **options) as local, Client(local) as client:
        threading.Timer(0.5, local.scale, [8]).start()
        assert all(met for _, met in parallel.finished(meet, range(8), client, [1] * 8, "", False))


def test_a_killing_task_is_named_and_a_restarted_scheduler_is_found(tmp_path, monkeypatch):
    monkeypatch.setenv("DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES", "0")

    def run(work):
        return list(parallel.finished(work, [3], address, [1], "task", False))

    with processes(tmp_path) as start:
        scheduler = start("dask_scheduler", "--port", "0")
        start("dask_worker", "--nthreads", "1", "--no-nanny")
        with Client(scheduler_file=tmp_path / "scheduler.json", set_as_default=False) as client:
            address = client.scheduler.address
        with pytest.raises(ConnectionError, match="each worker that tried one of the tasks died"):
            run(os._exit)
        scheduler.terminate(), scheduler.wait()
        start("dask_scheduler", "--port", address.rpartition(":")[2])
        start("dask_worker", "--nthreads", "1", "--no-nanny")
        assert run(str) == [(0, "3")]
