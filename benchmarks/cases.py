"""Case retrieval, and acquiring and segmenting episodes."""

import itertools
import resource
import time

import numba
import numpy as np
from timing import SEED, seconds

import pacworkbench as pw
from pacworkbench import cbr
from pacworkbench.cbr.retrieval import BEST_CASES, OWN_QUERY, QUERY, nearest, row_of
from pacworkbench.engine.simulator import NOTEPAD_ROWS
from pacworkbench.engine.tables import NODES


def demonstrations(episodes: int, first_seed: int = 0):
    """Enough of the teacher's games for that many episodes, at four ticks each."""
    seeds, ticks = itertools.count(SEED + first_seed), 0
    while ticks < 4.1 * episodes:
        replay = pw.record("teacher", "legacy", next(seeds), rules="original", explain=False)
        ticks += len(replay)
        yield replay


@numba.njit(_nrt=False)  # as the player is compiled
def retrieve_all(data, measure, keys, queries, own, pad, rows):
    for number in range(len(keys)):
        for attribute in range(queries.shape[1]):
            pad[QUERY, attribute] = queries[number, attribute]
        for attribute in range(own.shape[1]):
            pad[QUERY].view(np.float64)[OWN_QUERY + attribute] = own[number, attribute]
        found = nearest(data, measure, keys[number, 0], keys[number, 1], keys[number, 2], pad)
        rows[number] = row_of(data, pad[BEST_CASES, 0]) if found else -1


def time_acquisition(size: int) -> None:
    cbr.acquire(demonstrations(1))
    start = time.perf_counter()
    episodes = cbr.acquire(demonstrations(size))
    acquired = time.perf_counter()
    cases = cbr.Segmentation(episodes).cases(100)
    print(
        f"{len(episodes):,} episodes: {acquired - start:.2f} s to play and acquire, "
        f"{time.perf_counter() - acquired:.2f} s to segment into {len(cases):,} cases; the process "
        f"peaked at {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB (Linux)"
    )


def pill_gap(view):
    pill = view.nearest_pill()
    return 0 if pill == pw.UNKNOWN else view.distance_to(pill)


OWN = {"pill_gap": pill_gap, "share_left": lambda view: view.pills_left / view.pill_count}


def time_retrieval() -> None:
    cases = cbr.acquire(demonstrations(30_000), attributes=OWN)[:30_000]
    queries = cbr.acquire(demonstrations(100_000, first_seed=10_000), attributes=OWN)
    keys = queries[["maze", "cell", "time"]].to_numpy(int)
    values, rows = np.ascontiguousarray(queries[cbr.ATTRIBUTES]), np.empty(len(queries), int)
    own = np.ascontiguousarray(queries[list(OWN)], float)
    pad = np.zeros((NOTEPAD_ROWS, NODES.length), "i8")
    players = {
        "the paper's retrieval": cbr.CasePlayer(cases, dict.fromkeys(cbr.PAPER_ATTRIBUTES, 1)),
        "with two attributes of one's own": cbr.CasePlayer(cases, attributes=OWN, graded=True),
        "16 graded attributes, 5 nearest": cbr.CasePlayer(
            cases, dict.fromkeys(cbr.ATTRIBUTES, 1), k=5, graded=True
        ),
    }
    for name, player in players.items():
        took = seconds(lambda p=player: retrieve_all(p.data, p.genes, keys, values, own, pad, rows))
        games = pw.play(player, "legacy", 2_000, rules="original")
        whole = seconds(lambda p=player: pw.play(p, "legacy", 2_000, rules="original", workers=1))
        print(
            f"{len(cases):,} cases, {name}: {took / len(keys) * 1e6:.2f} µs a retrieval; "
            f"{games.ticks.sum() / whole / 1e6:.1f} M ticks/s through pw.play on one core"
        )


if __name__ == "__main__":
    time_acquisition(10_000)
    time_acquisition(1_000_000)
    time_retrieval()
