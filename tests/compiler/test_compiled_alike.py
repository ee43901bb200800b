"""Compiled code gives what Python gives, or says that it cannot."""

import math  # noqa: F401 (the statements use it)
import os
import re
import signal
import sys
import threading

import numba
import numpy as np
import pytest

import pacworkbench as pw
from pacworkbench.arena.parallel import finished
from pacworkbench.compiler.references import is_library

SCENARIO = pw.Scenario("#########\n#o.P..1.#\n#.#####.#\n#...2...#\n#########")
TABLE = np.arange(12).reshape(3, 4)
GENES, MEMORY = {"one": (0, 1), "many": (-1, 1, 3)}, {"case": 0, "zero": 0, "result": 0.0}


@numba.njit
def pick(index):
    return TABLE[0, index]


HELPERS = (pick,)


def outcomes(statements, compiled):
    """The `x` that each statement gives, or None if it fails. One function holds them all."""
    lines = [
        "def probe(view):",
        "    case, ghost, moves = int(view.genes.one), view.ghost(0), view.legal_moves",
        "    pad = view.notepad",
        "    pad[0, 0], pad[0, 1], x = 70_000, 0, 0.0",
    ]
    for case, statement in enumerate(statements):
        lines += [f"    if case == {case}:", f"        {statement}", "        print(1.0 * x)"]
    exec("\n".join([*lines, "    return 0"]), cell := dict(globals()))
    probe = pw.pacman(cell["probe"], genes=GENES, memory=MEMORY, compiled=compiled)
    for case in range(len(statements)):
        try:
            SCENARIO.move(probe.with_genes(one=case, many=[0, 0.3, -2.5]))
            yield None
        except pw.ControllerError as error:
            yield error


@pytest.fixture
def results(capsys):
    def results(statements, compiled):
        return [error or capsys.readouterr().out for error in outcomes(statements, compiled)]

    return results


LEAVES = [
    *("view.node", "view.pills_left", "view.score", "view.fruit", "view.me", "view.random()"),
    *("ghost.dangerous", "ghost.edible", "view.needs_move", "view.sees(0)", "ghost.node"),
    *("pad[0, 0]", "pad[0, 1]", "pad[0, :2].max()", "pad[1].argmax()", "np.argmin(pad[0])"),
    *("view.memory.zero", "view.memory.result", "view.genes.many[0]", "view.genes.many[2]"),
    *("moves[0]", "len(moves)", "max(moves)", "view.position(view.node)[1]", "pw.Move.LEFT"),
    *("3", "20", "0.5", "10**8"),
]
FORMS = [
    *(f"({{}} {sign} {{}})" for sign in ["+", "-", "*", "/", "//", "%", "<", "==", "and", "or"]),
    *("(-{})", "(not {})", "abs({})", "min({}, {})", "int({})", "({} ** 3)", "math.sqrt({})"),
    *("(int({}) << 20)", "(int({}) >> int({}))", "(int({}) & int({}))", "({} in moves)"),
]


def expression(rng, depth):
    if depth == 0:
        return rng.choice(LEAVES)
    form = rng.choice(FORMS)
    return form.format(*(expression(rng, rng.integers(depth)) for _ in range(form.count("{}"))))


def disagreements(statements, results):
    """Compiled code may also refuse a statement, or stop at an integer of over 64 bits."""
    try:
        compiled = results(statements, True)
    except pw.InputError as refusal:
        del statements[(int(re.search(r"line (\d+)", str(refusal))[1]) - 5) // 3]
        return disagreements(statements, results)
    pairs = zip(statements, compiled, results(statements, False), strict=True)
    return [
        (statement, compiled, python)
        for statement, compiled, python in pairs
        if not (isinstance(compiled, Exception) and isinstance(python, Exception))
        and "more than 64 bits" not in str(compiled)
        and not (isinstance(compiled, str) and isinstance(python, str) and same(compiled, python))
    ]


def same(first, second):
    return np.array_equal(float(first), float(second), equal_nan=True)


def test_random_expressions(results):
    rng = np.random.default_rng(4)
    statements = [f"x = 1.0 * {expression(rng, 3)}" for _ in range(60)]
    assert disagreements(statements, results) == [] and len(statements) > 50


EXPECTED = {
    "x = pad[0, 0] << 20": 70_000 << 20,
    "pad[0, 0] = view.pills_left * 10**9; x = pad[0, 0]": 12 * 10**9,
    "x = (pad[0, 1] == 0) + (pad[0, 2] == 0)": 2,
    "x = (pad[0, 0] * 6364136223846793005 + 1) & 0xFFFF": (70_000 * 6364136223846793005 + 1)
    % 2**16,
    "x = pad[0, 0] >> 70": 0,
    "x = (not moves) + 2 * (not moves[2:])": 2,
    "x = (np.asarray(moves) * 2)[1]": 6,
    "x = TABLE.flat[view.me - 5]": 11,
    'x = view.genes["many"][2]': -2.5,
}
FAILING = [
    "x = 5 / pad[0, 1]",
    "x = 5 / view.genes.many[0]",
    "x = math.log(view.score)",
    "x = TABLE.flat[view.fruit]",
    "pad.flat[view.fruit] = 1",
    "x = np.take(TABLE, view.fruit, axis=1)[0]",
    "x = TABLE.take(np.array([view.fruit]), axis=1)[0, 0]",
    "x = np.take_along_axis(pad[0], np.array([view.fruit]), 0)[0]",
    "x = np.delete(pad[0], np.array([view.fruit]))[0]",
    "x = np.bincount(np.array([view.fruit]))[0]",
    "x = pad[0][TABLE[0] > 0][0]",
    "pad[0] += TABLE[0]",
]


def test_known_traps(results):
    for compiled in (True, False):
        found = results([*EXPECTED, *FAILING], compiled)
        assert list(map(float, found[: len(EXPECTED)])) == list(EXPECTED.values())
        assert [
            s for s, r in zip(FAILING, found[len(EXPECTED) :], strict=True) if type(r) is str
        ] == []


def test_compiled_code_raises_where_it_cannot_follow_python(results):
    statements = ["x = view.node << 62", "x = view.node ** -1", "x = HELPERS[0](view.fruit)"]
    too_large, negative, outside = map(str, results(statements, True))
    assert "more than 64 bits" in too_large and "negative power" in negative
    assert "IndexError" in outside


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("x = ~ghost.dangerous", "use `not`"),
        ("x = len(moves + moves)", "as an array"),
        ("x = len(moves[1:] * 2)", "as an array"),
        ("x = bool(moves != 3)", "as an array"),
        ("x = pad[0][moves][0]", "as an array"),
        ("x = view.was_eaten(0.5)", "whole numbers"),
        ("x = np.lib.stride_tricks.as_strided(TABLE, (2,), (9,))[1]", "Cannot check"),
    ],
)
def test_what_would_differ_is_refused(results, statement, message):
    with pytest.raises(pw.InputError, match=f"will not compile: line 6 in probe.*{message}"):
        results([statement], True)


def endless(view):
    future = view.imagine()
    while view.clock == 2 and future.node != future.node_count - 1:
        future.step(future.towards(future.node_count - 1))
    return 0


def branching(depth):
    return 1 if depth == 0 else branching(depth - 1) + branching(depth - 1) % 7


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
@pytest.mark.parametrize(
    "player",
    [
        pw.pacman(endless, name="mine"),
        pw.pacman(endless, name="mine", compiled=False),
        pw.pacman(lambda view: branching(90 * (view.clock == 2)) % 4, name="mine"),
    ],
)
def test_ctrl_c_stops_an_endless_controller_and_names_it(player):
    def within_a_study():
        work = lambda _: pw.play(player, "po", seeds=[5, 6])  # noqa: E731
        return list(finished(work, [0], 1, [1], "run", False))

    pw.play(player, "po", rules={"tick_limit": 2})
    for call in (lambda: pw.record(player, "po", 5), within_a_study):
        threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
        with pytest.raises(KeyboardInterrupt, match=r"mine was stopped in tick 3 .* seed 5"):
            call()


def test_a_failure_on_many_threads_prints_once_and_leaves_stdout_alone(capsys):
    @pw.pacman
    def chatty(view):
        if view.clock == 3:
            print("said once")
        return 1 // (200 - view.clock) * 0

    with pytest.raises(pw.ControllerError):
        pw.record(chatty, "po")
    assert capsys.readouterr().out == "said once\n"
    stdout, interval = sys.stdout, sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        for _ in range(10):
            with pytest.raises(pw.ControllerError):
                pw.play(chatty, "po", 100, workers=4)
            assert sys.stdout is stdout
    finally:
        sys.setswitchinterval(interval)


@pytest.mark.parametrize("folder", ["project", "site-packages"])
def test_a_package_whose_modules_import_each_other(tmp_path, monkeypatch, folder):
    name = f"bots_in_{folder[:4]}"
    (package := tmp_path / folder / name).mkdir(parents=True)
    (package / "__init__.py").write_text("")
    (package / "util.py").write_text("from . import core\ndef way(): return core.util.WAY\nWAY = 3")
    (package / "core.py").write_text("from . import util\ndef mine(view): return util.way()")
    monkeypatch.syspath_prepend(package.parent)
    assert SCENARIO.move(pw.pacman(__import__(f"{name}.core").core.mine)) == pw.Move.LEFT


def test_a_library_is_known_wherever_it_is_installed():
    assert is_library("/home/user/.local/lib/python3.12/site-packages/scipy/special.py")
    assert is_library("/usr/lib/python3/dist-packages/numpy/__init__.py")
    assert not is_library("frozen_lake.py")
