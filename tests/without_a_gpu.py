"""The GPU's path, as a script for test_gpu.py: `simulate` it, or `compile` it for an H100."""

import math
import re
import sys
from types import SimpleNamespace

import numpy as np
import pytest

import pacworkbench as pw
from pacworkbench.arena import gpu
from pacworkbench.cbr.reuse import BEHAVIOURS
from pacworkbench.players import REGISTRY, Controller, find
from pacworkbench.players.turns import device_turn

RULES = pw.Rules(tick_limit=150)


@pw.pacman(genes={"fear": (0, 40)}, memory={"turns": 0})
def mine(view):
    view.memory.turns += 1
    view.notepad[0, view.node] += 1
    for ghost in view.ghosts:
        if ghost.dangerous and view.distance_to(ghost.node) < view.genes.fear * 0.9 + 0.1:
            return view.away_from(ghost.node)
    if not view.legal_moves or pw.Move.UP not in view.legal_moves:
        return int(math.sqrt(view.genes.fear**2 + view.lives**3)) % 4
    future = view.imagine()
    future.step(pw.Move.UP)
    return pw.Move.UP if future.score > view.score else view.random_onward()


@pw.ghosts
def listens(view):
    if view.inbox:
        return view.towards(view.inbox[0].value)
    return view.random_onward()


TABLE, LARGE = np.arange(5), np.arange(10_000)


@pw.pacman
def overreaches(view):
    return TABLE[5 if view.chance(0.0005) else 3]


def countdown(number):
    return 0 if number == 0 else countdown(number - 1)


REFUSED = {
    "cannot make lists or arrays": lambda view: [move for move in view.legal_moves][-1],  # noqa: C416
    "Cannot use tanh on a GPU": lambda view: int(math.tanh(view.score)),
    "Cannot use exp on a GPU": lambda view: int(np.exp(view.lives)) % 4,
    "a float's power": lambda view: int(view.score**1.5) % 4,
    "recursion": lambda view: countdown(view.lives),
    "over 64 KB": lambda view: LARGE[view.node] % 4,
    "no .max": lambda view: view.notepad[0].max(),
}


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
    failures = []
    for device in ("cpu", "cuda"):
        with pytest.raises(pw.ControllerError, match="IndexError") as raised:
            pw.play(overreaches, "evolved_table", seeds=range(60), rules=RULES, device=device)
        failures.append((raised.value.seed, raised.value.tick))
    assert failures[0] == failures[1] and failures[0][0] > 4  # past the games that are sampled
    with pytest.raises(pw.InputError, match="uncompiled controller cannot run"):
        pw.tournament(mine.uncompiled(), "po", 2, device="cuda")


def linked(pacman, ghosts):
    """The PTX of the kernel, built as for a launch. Only the loading of it is left out."""
    from numba.cuda import codegen, dispatcher

    dispatcher.get_current_device = lambda: SimpleNamespace(compute_capability=(9, 0))
    codegen.CUDACodeLibrary._ensure_cc = lambda self, cc: cc or (9, 0, "a")
    dispatcher._Kernel.bind = lambda self: self.library.get_cubin()
    players = find("pacman", pacman), find("ghosts", ghosts)
    turns = [device_turn(player.behaviour, pw.Rules("classic")) for player in players]
    (kernel,) = gpu.built(players, turns, 1).overloads.values()
    library = kernel.library
    assert library._cubin_cache
    code = library.get_lto_ptx() if library._lto else library.get_asm_str()
    assert "atom." in code and "NRT_" not in code
    return code


def is_exact(code):
    """Without a rounding mode, the assembler may still fuse a multiplication."""
    return not re.search(r"fma\.|approx|(mul|add)\.f64", code)


def compile_some():
    code = linked("evolved_machine", "champion")
    assert is_exact(code) and "mul.rn.f64" in code
    linked(mine, listens)
    # The compiler foresees these failures, so a kernel that checks has no game left to play.
    whole = len(linked(pw.pacman(lambda view: TABLE[view.lives % 5]), "random"))
    for doomed in (lambda view: TABLE[view.lives + 5], lambda view: 3 // (view.lives // 256)):
        assert len(linked(pw.pacman(doomed), "random")) < 0.7 * whole
    for cause, function in REFUSED.items():
        with pytest.raises(pw.InputError, match=f"cannot run on a GPU: line .*`: [^`]*{cause}"):
            linked(pw.pacman(function), "random")


def compile_all():
    """Every built-in controller. It takes minutes, so it is run by hand."""
    cases = [Controller("cases", BEHAVIOURS[side, False]) for side in ("pacman", "ghosts")]
    pacmen, teams = [*REGISTRY["pacman"], cases[0]], [*REGISTRY["ghosts"], cases[1]]
    for number in range(max(len(pacmen), len(teams))):
        pairing = pacmen[number % len(pacmen)], teams[number % len(teams)]
        print(pairing, is_exact(linked(*pairing)), flush=True)


if __name__ == "__main__":
    {"simulate": simulate, "compile": compile_some, "all": compile_all}[sys.argv[1]]()
