"""The GPU's path, as a script for test_gpu.py: `simulate` it, or `compile` it for an H100."""

import sys
from types import SimpleNamespace

import numba
import pytest

import pacworkbench as pw
from pacworkbench.arena import gpu_kernel as gpu
from pacworkbench.players import Controller, find
from pacworkbench.players.turns import device_turn

RULES = pw.Rules(tick_limit=150)


@pw.pacman(genes={"fear": (0, 40)}, memory={"turns": 0})
def mine(view):
    view.memory.turns += 1
    view.notepad[0, view.node] += 1
    for ghost in view.ghosts:
        if ghost.dangerous and view.distance_to(ghost.node) < view.genes.fear * 0.9 + 0.1:
            return view.away_from(ghost.node)
    future = view.imagine()
    future.step(pw.Move.UP)
    return pw.Move.UP if future.score > view.score else view.random_onward()


@pw.pacman
def makes_a_list(view):
    return [move for move in view.legal_moves][-1]  # noqa: C416


def simulate():
    for pacman, games in (("po_pacman", 70), (mine, 6)):
        on_both = [
            pw.play(pacman, "evolved_table", games, rules=RULES, device=d) for d in ("cpu", "cuda")
        ]
        assert on_both[0].equals(on_both[1]) and on_both[0].score.nunique() > 1
    sizes = {"repeats": 2, "generations": 1, "games": 1, "fresh_games": 1, "champion": "last"}
    sizes |= {"optimiser": [{"population": 2}, {"population": 3}], "rules": RULES}
    grids = [pw.evolve("evolved_table", "po_pacman", **sizes, device=d) for d in ("cpu", "cuda")]
    assert grids[0].history.equals(grids[1].history)
    settings = {
        "optimiser": {"population": 2},
        "generations": 1,
        "games": 1,
        "fresh_games": 2,
        "rules": RULES,
    }
    runs = [pw.evolve(mine, "evolved_table", **settings, device=d) for d in ("cpu", "cuda")]
    assert runs[0].games.equals(runs[1].games)
    with pytest.raises(pw.InputError, match="uncompiled controller cannot run"):
        pw.tournament(mine.uncompiled(), "po", 2, device="cuda")


def ptx(pacman, ghosts):
    from numba import cuda
    from numba.cuda import dispatcher

    from pacworkbench.compiler.cuda import exact_arithmetic

    dispatcher.get_current_device = lambda: SimpleNamespace(compute_capability=(9, 0))
    players = find("pacman", pacman), find("ghosts", ghosts)
    kernel = gpu.kernel_of(
        *(device_turn(player.behaviour, pw.Rules("classic")).code for player in players), 1
    )
    with exact_arithmetic():
        return cuda.compile_ptx(kernel.py_func, (*[numba.int64] * 5, numba.int64[::1]), cc=(9, 0))[
            0
        ]


def compile_some():
    case_player = Controller("cases", pw.cbr.CasePlayer.BEHAVIOUR)
    for pairing in (("evolved_machine", "starter"), (case_player, "po"), (mine, "champion")):
        code = ptx(*pairing)
        assert "atom." in code and "fma." not in code and "NRT_" not in code
    assert "mul.rn.f64" in code
    with pytest.raises(numba.TypingError):
        ptx(makes_a_list, "random")


if __name__ == "__main__":
    {"simulate": simulate, "compile": compile_some}[sys.argv[1]]()
