"""Runs that are killed, starved of disk or extended end as clean ones do."""

import contextlib
import errno
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import psutil
import pytest
import resumed
from conftest import ROOT

import pacworkbench as pw
from pacworkbench.arena.batch import Batch
from pacworkbench.storage import store

posix = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    resumed.run(folder := tmp_path_factory.mktemp("clean") / "run")
    return resumed.results(folder)


@pytest.fixture
def games_played(monkeypatch):
    """The number of games in each batch from now on."""
    batches, real = [], Batch.run

    def counted(batch, results, *arguments):
        batches.append(len(results))
        return real(batch, results, *arguments)

    monkeypatch.setattr(Batch, "run", counted)
    return batches


@pytest.fixture
def server():
    command, pipe = [sys.executable, ROOT / "tests/resumed.py"], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as process:
        yield process


@posix
def test_sigkill_at_twenty_random_moments(clean, server, tmp_path):
    """Each kill comes a few writes after the start, and a finished run makes way for a new one."""
    rng, folders_used, kills = np.random.default_rng(8), [tmp_path / "0"], 0
    while kills < 20:
        folder = folders_used[-1]
        target = len(list(folder.rglob("*"))) + rng.integers(1, 12)
        print(folder, file=server.stdin, flush=True)
        with contextlib.suppress(psutil.NoSuchProcess):
            process = psutil.Process(int(server.stdout.readline()))
            while process.is_running() and sum(len(f) for *_, f in os.walk(folder)) < target:
                time.sleep(0.001)
            time.sleep(rng.random() * 0.01)
            process.kill()
        ending = int(server.stdout.readline())
        assert ending in (0, -signal.SIGKILL)
        kills += ending == -signal.SIGKILL
        if (folder / "run.json").exists():
            folders_used.append(tmp_path / str(len(folders_used)))
    resumed.run(folders_used[-1])
    assert all(resumed.results(folder) == clean for folder in folders_used)
    assert not list(tmp_path.rglob("*.draft"))


@pytest.mark.parametrize("writes", [1, 4, 12, 15, 16])
def test_a_full_disk(clean, tmp_path, monkeypatch, writes):
    real, left = Path.write_text, iter(range(writes))

    def write_text(path, text, *arguments, **options):
        if next(left, None) is None:
            real(path, text[: len(text) // 2], *arguments, **options)
            raise OSError(errno.ENOSPC, "No space left on device")
        return real(path, text, *arguments, **options)

    with monkeypatch.context() as patch, pytest.raises(OSError, match=r"cannot write .*No space"):
        patch.setattr(Path, "write_text", write_text)
        resumed.run(tmp_path / "run")
    assert not (tmp_path / "run/run.json").exists()
    resumed.run(tmp_path / "run")
    assert resumed.results(tmp_path / "run") == clean


def test_checkpoints_are_used_and_damaged_files_are_not(clean, tmp_path, monkeypatch, games_played):
    monkeypatch.setattr(store, "CHECKPOINT_SECONDS", 0)
    resumed.run(folder := tmp_path / "run")
    checkpoints = sorted(folder.glob("work/*-5.npz"))
    for file in set(folder.glob("work/*")) - set(folder.glob("work/*-*.npz")):
        content, middle = file.read_bytes(), 200
        flipped = content[:middle] + bytes([content[middle] ^ 1]) + content[middle + 1 :]
        file.write_bytes(content[: len(content) // 2] if file.name < "8" else flipped)
    checkpoints[0].write_bytes(checkpoints[0].read_bytes()[:-20])
    games_played.clear()
    assert resumed.run(folder).record.units["reused"] == 0
    assert resumed.results(folder) == clean
    assert games_played.count(200) == 8  # generations 5 to 12 of one large run


def test_more_repeats_compute_only_what_is_new_on_any_number_of_workers(clean, tmp_path):
    assert resumed.run(tmp_path / "run", repeats=5, workers=3).record.units["reused"] == 0
    assert resumed.run(tmp_path / "run", workers=1).record.units == {"computed": 3, "reused": 9}
    assert resumed.results(tmp_path / "run") == clean


@pytest.mark.parametrize("verb", [pw.evolve, pw.coevolve])
def test_a_longer_evolution_continues_from_its_checkpoints(
    tmp_path, monkeypatch, games_played, verb
):
    monkeypatch.setattr(store, "CHECKPOINT_SECONDS", 0)

    def genes(**options):
        games_played.clear()
        optimiser = {"name": "cma", "population": 4}
        players = pw.StateMachine(50, 50, 50, 50), pw.NetworkGhosts(hidden=0)
        result = verb(*players, optimiser=optimiser, games=1, rules={"tick_limit": 300}, **options)
        last = result.champion if verb is pw.evolve else result.ghosts[-1]
        return last.genes.tolist(), games_played.count(4)

    _, before = genes(generations=2, checkpoints=tmp_path)
    longer, added = genes(generations=4, checkpoints=tmp_path)
    assert (longer, before + added) == genes(generations=4)
