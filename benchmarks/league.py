"""Rank a folder of 30 entries, six of them broken, and compare with a league of the other 24."""

import resource
import sys
import tempfile
import time
from pathlib import Path

import pacworkbench as pw

ENTRY = """\
import os, sys
import pacworkbench as pw

@pw.pacman(compiled={compiled})
def agent(view):
    if view.clock == 99:
        {mistake}
    for ghost in view.ghosts:
        if ghost.dangerous and view.distance_to(ghost.node) < {fear}:
            return view.away_from(ghost.node)
    pill = view.nearest_pill()
    return view.random_onward() if pill == pw.UNKNOWN else view.towards(pill)
"""
MISTAKES = {  # with whether the entry is compiled
    3: ("return 1 // (view.clock - 99)", True),
    8: ("return 'left'", False),
    13: ("sys.exit()", False),
    18: ("return view.nowhere", True),
    23: ("while view.lives: pass", True),
    28: ("os._exit(1)", False),
}


def cpu_seconds() -> float:
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def timed(entries: dict, **options: str):
    wall, cpu = time.monotonic(), cpu_seconds()
    table = pw.tournament(entries, ["po", "po_comm"], progress=False, **options)
    wall, cpu = time.monotonic() - wall, cpu_seconds() - cpu
    print(f"{len(entries)} entries, {len(table.games):,} games: {wall:.0f} s, {cpu:.0f} s of CPU")
    return table


with tempfile.TemporaryDirectory() as folder:
    for number in range(1, 31):
        mistake, compiled = MISTAKES.get(number, ("pass", True))
        text = ENTRY.format(mistake=mistake, compiled=compiled, fear=2 * number)
        Path(folder, f"entry_{number:02}.py").write_text(text)
    entries = pw.load_entries(folder)
    league = timed(entries, on_error="forfeit")
    print(league.faults.to_string())
    if len(sys.argv) > 1:
        league.plot().figure.savefig(sys.argv[1])
    sound = timed({name: entries[name] for name in entries if int(name[-2:]) not in MISTAKES})
    print("The same games:", league.games.equals(sound.games))
