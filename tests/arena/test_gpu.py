import os
import subprocess
import sys
from importlib.util import find_spec

import pytest
from conftest import ROOT

import pacworkbench as pw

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
        for pairing in (("po_pacman", "po_comm"), ("starter", "champion"), ("teacher", "po")):
            assert pw.play(*pairing, 5_000, device="cuda").equals(pw.play(*pairing, 5_000))
    else:
        with pytest.raises(pw.InputError, match=r"needs the extra cuda|no CUDA GPU was found"):
            pw.play("random", "po", device="cuda")
    with pytest.raises(pw.InputError, match="unknown device 'gpu'"):
        pw.play("random", "po", device="gpu")
