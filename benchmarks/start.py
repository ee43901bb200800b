"""Starting up, cold and warm, and the memory of a million games (on Linux)."""

import tempfile
from functools import partial

from timing import python, seconds

FIRST_GAME = "import pacworkbench as pw; pw.play('po_pacman', 'po_comm')"
REFUSAL = """
from pacworkbench.cli import app
app(["reproduce", "thesis_rates", "-p", "population", "1000000000"], standalone_mode=False)
"""
MILLION_GAMES = """
import resource, pacworkbench as pw
peak = lambda: resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
imported = peak()
pw.play("starter", "starter", 1_000_000, rules="classic", progress=False)
print(round(peak() - imported))
"""

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as cache:
        first_game = partial(python, FIRST_GAME, NUMBA_CACHE_DIR=cache)
        cold, warm = seconds(first_game, 1), seconds(first_game)
    print(f"import and first game: {cold:.1f} s cold, {warm:.2f} s warm")
    print(f"the command refusing a population of 10^9: {seconds(partial(python, REFUSAL)):.2f} s")
    python("import pacworkbench as pw; pw.play('starter', 'starter', rules='classic')")
    print(f"a million games: {python(MILLION_GAMES).strip()} MB beyond the import")
