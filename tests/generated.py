"""Seeded mazes and mangled files, played to the end. test_mazes.py runs this with bounds checks."""

import sys
import tempfile
from pathlib import Path

import numpy as np

import pacworkbench as pw
from pacworkbench.engine.tables import unpack_pills
from pacworkbench.players import REGISTRY

SIGNS = list("#%.o PG-1x\t,0-9\n")


def random_maze(rng, side=14):
    """Anything connected: open rooms, dead ends, tunnels both ways, any number of power pills."""
    rows, columns = rng.integers(2, side, size=2)
    tiles, at = np.full((rows, columns), "#"), np.array([0, 0])
    walled = rng.random() < 0.5  # along the top and the bottom
    for _ in range(rng.integers(8, 3 * rows * columns)):
        tiles[*at] = rng.choice(list(". o"), p=[0.6, 0.38, 0.02] if rows % 3 else [0.3, 0.3, 0.4])
        at += [(0, 1), (1, 0), (0, -1), (-1, 0)][rng.integers(4)]
        at = np.array([at[0].clip(0, rows - 1) if walled else at[0] % rows, at[1] % columns])
    places = rng.permutation(np.argwhere(tiles != "#"))
    if len(places) < 3:
        return random_maze(rng, side)
    for place, sign in zip(places, "P." + "G" * rng.integers(1, 6), strict=False):
        tiles[*place] = sign
    if walled:
        tiles = np.pad(tiles, [(1, 1), (0, 0)], constant_values="#")
    else:  # or nothing would show how wide it is
        tiles[:, [0, -1]] = np.char.replace(tiles[:, [0, -1]], " ", ".")
    return "\n".join(map("".join, tiles))


def node_file(maze):
    graph, size = maze.graph, maze.node_count
    pills = [{node: n for n, node in enumerate(kind)} for kind in (graph.pills, graph.power_pills)]
    head = ["x", graph.pacman_start, size - 1, graph.ghost_starts[0], size, *map(len, pills), 0]
    links = np.where(graph.neighbours == np.arange(size)[:, None], -1, graph.neighbours)
    rows = [[n, *graph.points[n], *links[n], *(p.get(n, -1) for p in pills)] for n in range(size)]
    return "".join("\t".join(map(str, row)) + "\n" for row in [head, *rows])


def mangled(rng, text):
    for _ in range(rng.integers(1, 4)):
        at, reach = rng.integers(len(text) + 1), rng.choice([0, 1, 1, 1, 7, 10**6])
        text = text[:at] + "".join(rng.choice(SIGNS, rng.integers(3))) + text[at + reach :]
    return text


def check_invariants(replay):
    ticks, states = replay.to_frame(), replay.states
    assert (ticks.score.diff()[1:] >= 0).all() and ticks.lives.between(0, 4).all()
    left = unpack_pills(states["pills"]).sum(axis=1)
    assert (left == ticks.pills_left + ticks.power_pills_left).all()
    graph = replay.mazes[0].graph
    calm = (ticks.level.diff() == 0).to_numpy() & ~ticks.pacman_eaten.to_numpy()
    for name in ("pacman", "blinky", "pinky", "inky", "sue"):
        node = ticks[f"{name}_node"].to_numpy()
        out = node < len(graph.points) - 1
        walks = (calm & out)[1:] & out[:-1]
        stepped = (graph.neighbours[node[:-1]] == node[1:, None]).any(axis=1)
        assert (stepped | (node[:-1] == node[1:]))[walks].all(), name
        if name != "pacman":  # a hunter never stands still, even in a dead end
            hunts = (ticks[f"{name}_edible_time"] == 0).to_numpy()
            turned = (ticks.last_reversal == ticks.tick - 1).to_numpy()[1:]
            moves = walks & hunts[:-1] & hunts[1:] & ~turned
            assert (node[:-1] != node[1:])[moves].all(), name


def play_everyone(maze, rng, tick_limit=300):
    """Every built-in controller, under rules drawn at random."""
    pacmen, teams = (list(rng.permutation(list(REGISTRY[side]))) for side in REGISTRY)
    for number in range(max(len(pacmen), len(teams))):
        pacman, team = pacmen[number % len(pacmen)], teams[number % len(teams)]
        sights = rng.choice(["full", "line", "forward", "radius"], 2)
        rules = pw.Rules(
            "complutense" if rng.random() < 0.3 else "cig2017",
            mazes=[maze],
            pacman_sight=sights[0],
            ghost_sight="full"
            if REGISTRY["ghosts"][team].behaviour.needs_full_sight
            else sights[1],
            fruit=rng.random() < 0.5,
            tick_limit=tick_limit,
        )
        replay = pw.record(pacman, team, rng.integers(2**62), rules=rules)
        check_invariants(replay)
    return replay


def main(count):
    rng, file = np.random.default_rng(6), Path(tempfile.mkdtemp()) / "game.txt"
    played = refused = 0
    for _ in range(count):
        maze = pw.Maze(random_maze(rng))
        replay = play_everyone(maze, rng)
        replay.save(file)
        assert pw.Replay.load(file).to_frame().equals(replay.to_frame())
        saved = file.read_text()
        for _ in range(3):
            try:
                file.write_text(mangled(rng, saved))
                episodes = pw.cbr.acquire(pw.Replay.load(file))
                pw.play(pw.cbr.CasePlayer(episodes), "po", rules={"mazes": maze, "tick_limit": 300})
            except pw.InputError:
                refused += 1
        for text in (maze.text, node_file(maze)):
            try:
                other = pw.Maze(mangled(rng, text))
            except pw.InputError:
                refused += 1
            else:
                play_everyone(other, rng, 100)
                played += 1
    file.unlink()
    print(played, refused)


if __name__ == "__main__":
    main(int(sys.argv[1]))
