"""After any edit, a run with stored work gives what a run without it gives."""

import sys
import textwrap
from importlib import invalidate_caches

import pytest

import pacworkbench as pw
from pacworkbench.arena.batch import Batch
from pacworkbench.studies import Output, Purpose, Study

RULES = {"tick_limit": 120}
IMPORTS = "import collections, enum, functools, os, pathlib, typing, lab.cfg\nimport numpy as np\n"
# Each defines `way()`, which gives the edited number: X in the text, or lab.cfg.WAY and the like.
COMPILABLE = {
    "a helper": "def way(): return X",
    "a package's constant": "def way(): return lab.cfg.WAY",
    "a module passed as a value": "def read(m): return m.WAY\ndef way(): return read(lab.cfg)",
    "a default": "def way(number=X): return number",
    "an array": "WAYS = np.array([X])\ndef way(): return WAYS[0]",
    "an enum": "class Way(enum.IntEnum):\n ONE = X\ndef way(): return Way.ONE + 0",
    "a named tuple": "W = collections.namedtuple('W', 'one')(X)\ndef way(): return W.one",
    "a closure": "way = (lambda number: lambda: number)(X)",
}
PYTHON = {
    "an import inside": "def way():\n from lab.cfg import WAY\n return WAY",
    "getattr": "def way(): return getattr(lab.cfg, 'W' + 'AY')",
    "globals": "HIDDEN = X\ndef way(): return globals()['HID' + 'DEN']",
    "an enum's method": "class E(enum.Enum):\n A = 0\n def m(e): return X\nway = lambda: E.A.m()",
    "a tuple's method": "class T(typing.NamedTuple):\n def m(self): return X\nt = T()\nway = t.m",
    "a dict's method": "class D(dict):\n def m(self): return X\nd = D()\ndef way(): return d.m()",
    "a factory": "d = collections.defaultdict(lambda: X)\ndef way(): return d[0]",
    "a file": "def way(): return int(pathlib.Path('way.txt').read_text())",
    "the environment": "def way(): return int(os.environ['A_WAY'])",
}
EDITS = COMPILABLE | PYTHON
USERS = """
    def bot(view): return way() if view.clock > 60 else 3
    def mutate(rng, genomes, space, rate): return genomes * 0 + way()
    def work(study): return way()
"""


@pytest.fixture
def edited(tmp_path, monkeypatch):
    """Gives a user's functions after an edit that makes `way()` give a number."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    (tmp_path / "lab").mkdir()

    def edited(kind, number):
        (tmp_path / "lab/cfg.py").write_text(f"WAY = {number}")
        (tmp_path / "way.txt").write_text(str(number))
        monkeypatch.setenv("A_WAY", str(number))
        for name in ("lab", "lab.cfg"):
            sys.modules.pop(name, None)
        invalidate_caches()
        code = IMPORTS + EDITS[kind].replace("X", str(number)) + textwrap.dedent(USERS)
        exec(code, cell := {"__name__": "a_notebook"})
        return cell

    return edited


@pytest.mark.parametrize(
    ("kind", "compiled"),
    [*((kind, False) for kind in EDITS), *((kind, True) for kind in COMPILABLE)],
)
def test_an_edited_controller(edited, kind, compiled):
    def scores(number, compiled=compiled, **options):
        bot = pw.pacman(edited(kind, number)["bot"], compiled=compiled)
        return pw.play(bot, "po", 2, rules=RULES, **options).score.tolist()

    assert scores(1, checkpoints="work") != scores(2, checkpoints="work") == scores(2, False)


@pytest.mark.parametrize("kind", EDITS)
def test_an_edited_operator_or_unit(edited, kind):
    def results(number, folder):
        cell, study = edited(kind, number), Study(output_dir=folder)
        output = Output(study, "A title")
        optimiser = {"population": 4, "mutation": cell["mutate"]}
        options = {"generations": 1, "games": 2, "fresh_games": 0, **output.running}
        run = pw.evolve(pw.RuleTable.random(0), "po_pacman", optimiser=optimiser, **options)
        return run.history.to_dict(), study.each(cell["work"], [()])

    first, resumed = results(1, "run"), results(2, "run")
    assert resumed == results(2, "fresh") and resumed[0] != first[0] and resumed[1] == [2]


def test_a_compiled_controllers_games_and_a_users_operators_fitness_are_reused(edited, monkeypatch):
    def work():
        cell, study = edited("a package's constant", 1), Study(output_dir="run", rules=RULES)
        output = Output(study, "A title")
        games = study.play(pw.pacman(cell["bot"]), "po", study.game_seeds(Purpose.FRESH, 2))
        optimiser = {"population": 4, "mutation": cell["mutate"]}
        options = {"generations": 2, "fresh_games": 0, "champion": "last", **output.running}
        run = pw.evolve(pw.RuleTable.random(0), "po_pacman", optimiser=optimiser, **options)
        return games, run.history

    first = work()
    monkeypatch.setattr(
        Batch, "run", lambda batch, results, *_: results.size and pytest.fail("played")
    )
    assert all(again.equals(before) for again, before in zip(work(), first, strict=True))


def test_other_rules_seeds_or_mazes_are_played_anew(tmp_path):
    def scores(row="#P..o..G#", checkpoints=tmp_path / "work", **options):
        (maze := tmp_path / "maze.txt").write_text(f"#########\n{row}\n#########")
        rules = {"mazes": [maze], "tick_limit": 50} | options.pop("rules", {})
        games = pw.play("random", "po", 9, rules=rules, checkpoints=checkpoints, **options)
        return games.to_dict()

    first = scores()
    for change in ({"seed": 2}, {"row": "#P.o...G#"}, {"rules": {"tick_limit": 20}}):
        assert first != scores(**change) == scores(**change, checkpoints=None), change
