"""Games of the Java framework, reproduced to the byte."""

import gzip
import zlib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import pacworkbench as pw
from pacworkbench.arena.state_lines import format_states
from pacworkbench.compiler.jit import compiled
from pacworkbench.engine.maze import built_in_mazes, tables_of
from pacworkbench.players.controller import Behaviour, Controller

TABLES = tables_of(built_in_mazes())

RULES = ["pacman_sight", "ghost_sight", "sight_limit", "first_maze"]
OUTCOME = ["score", "ticks", "level", "lives"]


def read_games(path):
    return pd.read_csv(path, dtype={"crc32": str}).to_dict("records")


def setup_of(game):
    return game["pacman"], game["ghosts"], pw.Rules(**{name: game[name] for name in RULES})


def recorded_lines(game):
    pacman, ghosts, rules = setup_of(game)
    return format_states(pw.record(pacman, ghosts, game["seed"], rules=rules).states, TABLES)


def check(game):
    pacman, ghosts, rules = setup_of(game)
    (played,) = pw.play(pacman, ghosts, seeds=[game["seed"]], rules=rules).to_dict("records")
    assert [played[name] for name in OUTCOME] == [game[name] for name in OUTCOME], game
    assert zlib.crc32(recorded_lines(game).encode()) == int(game["crc32"], 16), game


@pytest.mark.parametrize(
    "game",
    read_games(Path(__file__).with_name("pinned_games.csv")),
    ids=lambda game: f"{game['pacman']}-{game['ghosts']}-{game['pacman_sight']}",
)
def test_pinned_game(game):
    check(game)


def test_every_reference_game(shared):
    games = read_games(shared / "reference/games.csv")
    assert len(games) > 2000
    for game in games:
        check(game)


@compiled
def scripted(view):
    return int(view.genes[5 * view.clock + (view.me + 1) % 5])


def test_every_trace(shared):
    games = {game["seed"]: game for game in read_games(shared / "reference/games.csv")}
    paths = sorted((shared / "reference/traces").iterdir())
    assert len(paths) > 60
    for path in paths:
        seed, rows = int(path.name.split(".")[0]), gzip.decompress(path.read_bytes()).decode()
        requests, lines = zip(*(row.split("\t") for row in rows.splitlines()), strict=True)
        script = np.array(["URDLN".index(letter) for letter in "".join(requests)])
        players = [
            Controller("script", Behaviour(side, scripted, every_tick=True)).replaced(genes=script)
            for side in ("pacman", "ghosts")
        ]
        rules = pw.Rules(first_maze=int(lines[0][0]))
        replay = pw.record(*players, seed, rules=rules)
        assert tuple(format_states(replay.states, TABLES).splitlines()) == lines, path
        if seed not in (1, 3, 4):  # the scripted ones
            assert tuple(recorded_lines(games[seed]).splitlines()) == lines, path


@pytest.mark.parametrize(("number", "name"), list(enumerate("abcd")))
def test_maze_equals_its_node_file(shared, number, name):
    path, maze = shared / f"reference/mazes/{name}.txt", TABLES[number]
    rows = np.loadtxt(path, int, skiprows=1)
    nodes = maze["nodes"][: maze["node_count"]]
    header = [
        "pacman_start",
        "lair",
        "ghost_starts",
        "node_count",
        "pill_count",
        "power_pill_count",
    ]
    ours = [*(maze[field].max() for field in header), nodes["junction"].sum()]
    assert ours == [int(word) for word in path.read_text().split()[1:8]]
    assert (np.column_stack([nodes["x"], nodes["y"]]) == rows[:, 1:3]).all()
    assert (nodes["neighbours"] == np.where(rows[:, 3:7] < 0, rows[:, :1], rows[:, 3:7])).all()
    power = np.where(rows[:, 8] < 0, -1, rows[:, 8] + maze["pill_count"])
    assert (nodes["pill"] == np.maximum(rows[:, 7], power)).all()


def test_maze_sizes():
    mazes = TABLES[:4]
    assert mazes["node_count"].tolist() == [1293, 1319, 1380, 1309]
    assert mazes["pill_count"].tolist() == [220, 240, 238, 234]
    assert mazes["nodes"]["junction"].sum(axis=1).tolist() == [38, 36, 44, 40]


@pytest.mark.parametrize(
    ("name", "ticks", "score"), [("replay_short", 785, 2070), ("replay_long", 4605, 19970)]
)
def test_java_replays_load(shared, name, ticks, score):
    replay = pw.Replay.load(shared / f"samples/{name}.txt")
    assert (len(replay), replay.score) == (ticks, score)
