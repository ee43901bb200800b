"""A seed fixes the game of an uncompiled controller, however it keeps its state."""

import importlib
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import pacworkbench as pw

RULES = {"tick_limit": 250}
IMPORTS = "import collections, functools, itertools, random, secrets\nimport numpy as np\n"
# Each defines `bot`, whose moves depend on what earlier games would have left behind.
STATEFUL = {
    "closure": """
        def make():
            visits = collections.Counter()
            def bot(view):
                visits[view.node] += 1
                return min(view.legal_moves, key=lambda m: visits[view.neighbour(view.node, m)])
            return bot
        bot = make()""",
    "method": """
        class Bot:
            calls = 0
            def act(self, view):
                self.calls += 1
                return self.calls // 23 % 4
        bot = Bot().act""",
    "class attribute": """
        class Bot:
            def __call__(self, view):
                Bot.calls = getattr(Bot, "calls", 0) + 1
                return Bot.calls // 23 % 4
        bot = Bot()""",
    "global": """
        calls = 0
        def count():
            global calls
            calls += 1
        def bot(view):
            count()
            return calls // 23 % 4""",
    "default": "def bot(view, seen=[]): seen.append(0); return len(seen) // 23 % 4",
    "attribute": "def bot(view): bot.calls += 1; return bot.calls // 23 % 4\nbot.calls = 0",
    "partial": """
        def act(table, view):
            table[0] += 1
            return int(table[0]) // 23 % 4
        bot = functools.partial(act, np.zeros(1))""",
    "log with an alias": """
        log = []
        history = {"moves": log}
        def bot(view):
            log.append(0)
            return len(history["moves"]) // 23 % 4""",
    "module": """
        import a_counter
        def bot(view):
            a_counter.calls += 1
            return a_counter.calls // 23 % 4""",
}
RANDOM = {
    "random": "def bot(view): return int(4 * random.random())",
    "imported inside": "def bot(view):\n from random import choice\n return choice(range(4))",
    "numpy": "def bot(view): return np.random.randint(4)",
    "generator": "rng = np.random.default_rng()\ndef bot(view): return rng.integers(4)",
    "own Random": "draw = random.Random(1).randrange\ndef bot(view): return draw(4)",
    "new generator": "def bot(view): return np.random.default_rng().integers(4)",
    "cached": """
        @functools.cache
        def way(node): return random.randrange(4)
        def bot(view): return way(view.clock // 9)""",
}


@pytest.fixture
def define(tmp_path, monkeypatch):
    (tmp_path / "a_counter.py").write_text("calls = 0")
    monkeypatch.syspath_prepend(tmp_path)

    def define(code):
        sys.modules.pop("a_counter", None)
        importlib.invalidate_caches()
        exec(IMPORTS + textwrap.dedent(code), cell := {"__name__": "a_notebook"})
        return cell

    return define


def path(bot, seed):
    return pw.record(bot, "po", seed, rules=RULES).states["pacman"]["node"].tolist()


@pytest.mark.parametrize("name", STATEFUL | RANDOM)
def test_a_seed_fixes_the_game(define, name):
    code = (STATEFUL | RANDOM)[name]
    bot = define(code)["bot"]
    games = pw.play(bot, "po", seeds=[3, 4, 3, 3], rules=RULES)
    assert len(games.drop_duplicates()) == 2
    assert path(bot, 3) == path(bot, 3) == path(define(code)["bot"], 3)
    assert len(set(path(bot, 3))) > 5
    assert name not in RANDOM or path(bot, 3)[:90] != path(bot, 4)[:90]


def test_state_lasts_through_a_game(define):
    expected = path(lambda view: (view.clock + 1) // 23 % 4, 3)
    for name in STATEFUL.keys() - {"closure"}:
        assert path(define(STATEFUL[name])["bot"], 3) == expected, name


def test_the_originals_are_left_alone_but_a_log_is_kept(define, capsys):
    cell = define(
        """
        clocks, visits = [], collections.Counter()
        def keeps_notes(view):
            clocks.append(view.clock)
            visits[view.node] += np.random.rand()
            return 1"""
    )
    before = np.random.get_state()[1:3]  # noqa: NPY002
    pw.play(cell["keeps_notes"], "po", 2, rules={"tick_limit": 3})
    assert cell["clocks"] == [0, 1, 2] * 2 and not cell["visits"]
    np.testing.assert_equal(np.random.get_state()[1:3], before)  # noqa: NPY002
    assert capsys.readouterr().err.count("keeps_notes changes values outside its view") == 1


def test_threads_do_not_share_state(define):
    bot = define(STATEFUL["global"] + " + random.randrange(2)")["bot"]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(path, [bot] * 8, [3] * 8)) == [path(bot, 3)] * 8


@pytest.mark.parametrize(
    "code",
    [
        "moves = (n % 4 for n in range(10**9))\ndef bot(view): return next(moves)",
        "def bot(view): return random.Random().randrange(4)",
        "def bot(view): return secrets.randbelow(4)",
    ],
)
def test_what_cannot_be_repeated_is_refused(define, code):
    with pytest.raises(pw.InputError, match=r"bot: .*view.memory.*view.random"):
        pw.play(define(code)["bot"], "po")
