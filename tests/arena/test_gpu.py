import itertools
import os
import subprocess
import sys
from importlib.util import find_spec

import pytest
from conftest import ROOT

import pacworkbench as pw
from pacworkbench.arena import gpu
from pacworkbench.players import REGISTRY

needs_the_extra = pytest.mark.skipif(not find_spec("numba_cuda"), reason="needs the extra cuda")


def has_a_gpu():
    from numba import cuda

    return cuda.is_available()


@needs_the_extra
@pytest.mark.parametrize(("task", "simulator"), [("simulate", "1"), ("compile", "0")])
def test_without_a_gpu(task, simulator):
    command = [sys.executable, ROOT / "tests/without_a_gpu.py", task]
    env = os.environ | {"NUMBA_ENABLE_CUDASIM": simulator}
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]


def test_a_real_gpu_plays_the_same_games_or_its_lack_is_an_error():
    if find_spec("numba_cuda") and has_a_gpu():
        for pairing in zip(REGISTRY["pacman"], itertools.cycle(REGISTRY["ghosts"])):
            games = 64 if pairing[0] == "champion" else 2_000
            for_both = {"games": games, "rules": pw.Rules("classic", tick_limit=2_000)}
            assert pw.play(*pairing, **for_both, device="cuda").equals(
                pw.play(*pairing, **for_both)
            )
    else:
        with pytest.raises(pw.InputError, match=r"needs the extra cuda|no CUDA GPU was found"):
            pw.play("random", "po", device="cuda")
    with pytest.raises(pw.InputError, match="unknown device 'gpu'"):
        pw.play("random", "po", device="gpu")


def test_threads_fit_the_free_memory():
    assert gpu.thread_count(100, 8_000, 80e9) == 128
    assert gpu.thread_count(10**7, 8_000, 80e9) == 2**18
    assert gpu.thread_count(10**7, 7_000_000, 2e9) == 128
    with pytest.raises(gpu.DeviceError, match="need 896 MB free on the GPU, which has 500 MB"):
        gpu.thread_count(10, 7_000_000, 5e8)


@pytest.mark.parametrize("seconds_a_tick", [1e-5, 1e-3, 0.05])
def test_launches_grow_to_a_fifth_of_a_second_and_no_further(seconds_a_tick):
    lengths = [8]
    for _ in range(10):
        lengths.append(gpu.next_ticks(lengths[-1], lengths[-1] * seconds_a_tick))
    assert 0.14 < max(lengths[1:]) * seconds_a_tick <= 0.2
