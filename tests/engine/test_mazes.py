import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import generated
import numpy as np
import pytest
from conftest import QUICK_TO_COMPILE, ROOT

import pacworkbench as pw
from pacworkbench.engine.maze import tables_of
from pacworkbench.players import REGISTRY

ROOMS = """\
###########
#o...#...o#
#.##...##.#
#.#.#-#.#.#
 ...#G#...
#.#.###.#.#
#....P....#
###########
"""


def load(tmp_path, text):
    (tmp_path / "mine.txt").write_bytes(text.encode())
    return pw.Maze.load(tmp_path / "mine.txt")


def test_tunnel_house_and_door():
    maze = pw.Maze(ROOMS)
    points, neighbours = maze.graph.points.tolist(), maze.graph.neighbours
    assert points[neighbours[points.index([0, 16]), pw.Move.LEFT]] == [40, 16]
    assert [points[node] for node in maze.graph.ghost_starts] == [[20, 8]] * 4
    assert [20, 16] not in points[:-1] and (maze.pill_count, maze.power_pill_count) == (33, 2)


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: "\n" + text.replace("\n", "  \n\n"),
        lambda text: text.swapcase().replace("#", "%"),
        lambda text: "Level one\n" + "".join(f"   {line}\n" for line in text.splitlines()),
        lambda text: text.replace("#.##..", " #.##.."),
    ],
)
def test_tile_maps_as_people_save_them(tmp_path, change):
    assert load(tmp_path, change(ROOMS)) == pw.Maze(ROOMS)


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text,
        lambda text: text.replace("\n", "\t114\t130\n", 1),
        lambda text: "\ufeffMy maze\r\n" + text.replace("\t", " ; ").replace("\n", "\r\n\r\n"),
    ],
)
def test_node_files_with_either_header(tmp_path, change):
    maze = pw.Maze(ROOMS)
    assert load(tmp_path, change(generated.node_file(maze))) == maze


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("#o...#...o#\n#.", "#o#..#...o#\n##", "line 2, column 2: Pac-Man cannot reach this pill"),
        ("#....P....#", "#....P..P.#", "line 7, column 9: a second start .* on line 7"),
        ("#.##...##.#", "#.##.x.##.#", "line 3, column 6: unknown character 'x'"),
        (
            "#.##...##.#",
            "#.##....##.#",
            "line 3, column 12: this row has 12 tiles, but most have 11",
        ),
        ("#....P....#", "#....P...", "line 7, column 10: this row is shorter"),
        ("P", ".", "Pac-Man has no start"),
        ("G", " ", "the ghosts have no start"),
        (ROOMS, "", "there is no maze here"),
        (ROOMS, "#####\n#P G#\n#####", "no pills"),
        (ROOMS, "PG" + "." * 198 + ("\n" + "." * 200) * 199, "more than 11,264 nodes"),
        (ROOMS, "PG" + "." * 10**7, "too large"),
    ],
    ids=range(11),
)
def test_faults_in_a_tile_map(tmp_path, old, new, message):
    with pytest.raises(pw.InputError, match=f"mine.txt.*{message}"):
        load(tmp_path, ROOMS.replace(old, new))


@pytest.mark.parametrize(
    ("field", "value", "message"),
    [(0, "9", "numbered in order"), (4, "50", "RIGHT does not lead back"), (8, "", "expected 9")],
)
def test_faults_in_a_node_file(tmp_path, field, value, message):
    rows = [line.split("\t") for line in generated.node_file(pw.Maze(ROOMS)).splitlines()]
    rows[3][field] = value
    with pytest.raises(pw.InputError, match=f"line 4: .*{message}"):
        load(tmp_path, "\n".join(map("\t".join, rows)))


def test_a_ghost_turns_back_in_a_dead_end():
    scenario = pw.Scenario("###########\n#P      G #\n###########", last_moves={"blinky": "right"})
    ticks = scenario.record(lambda view: pw.Move.NEUTRAL, "random", ticks=7).to_frame()
    assert ticks.blinky_x.tolist() == [33, 34, 35, 36, 35, 34, 33]


def test_a_replay_carries_its_mazes_and_one_without_notes_asks_for_them(tmp_path):
    rules = pw.Rules("classic", mazes=[pw.Maze(ROOMS), "b"], level_limit=30, tick_limit=100)
    replay = pw.record("starter", "random", 2, rules=rules)
    replay.save(tmp_path / "game.txt")
    assert replay.to_frame().maze.tolist()[::30] == [0, 1, 0, 1]
    assert pw.Replay.load(tmp_path / "game.txt").to_html() == replay.to_html()
    (tmp_path / "game.txt.json").unlink()
    with pytest.raises(pw.InputError, match=r"line 1: .*another maze"):
        pw.Replay.load(tmp_path / "game.txt")
    assert pw.Replay.load(tmp_path / "game.txt", rules.mazes).to_frame().equals(replay.to_frame())


def test_a_replay_of_a_maze_with_the_same_counts_is_still_refused(tmp_path):
    mirrored = pw.Maze("\n".join(ROOMS.splitlines()[::-1]))
    pw.record("starter", "po", rules={"mazes": mirrored}).save(tmp_path / "game.txt")
    with pytest.raises(pw.InputError, match="another maze"):
        pw.Replay.load(tmp_path / "game.txt", pw.Maze(ROOMS))


def test_cases_belong_to_their_own_maze():
    rules, other = pw.Rules("classic", mazes=pw.Maze(ROOMS)), pw.Maze(ROOMS.replace("o", "."))
    player = pw.cbr.CasePlayer(pw.cbr.acquire(pw.record("teacher", "random", rules=rules)))
    assert any(
        "case " in text
        for text in pw.record(player, "random", rules=rules).explanations["pacman"].values()
    )
    with pytest.raises(pw.InputError, match="the cases are of maze with id"):
        pw.play(player, "random", rules={"mazes": other})


def test_a_maze_too_large_for_the_usual_tables(tmp_path):
    rows = ["#" * 43, *["#" + "." * 41 + "#", "#" + ".###" * 10 + ".#"] * 20, "#" * 43]
    maze = pw.Maze("\n".join(rows).replace("...", "PoG", 1))
    rules = pw.Rules(mazes=["a", maze], first_maze=1, tick_limit=500)
    replay = pw.record("po_pacman", "po_comm", 1, rules=rules)
    assert maze.node_count > 4000 and maze.pill_count > 1000 and replay.score > 0
    replay.save(tmp_path / "game.txt")
    assert pw.Replay.load(tmp_path / "game.txt").to_frame().equals(replay.to_frame())
    usual = pw.play("po_pacman", "po_comm", 5, rules={"tick_limit": 500})
    assert pw.play("po_pacman", "po_comm", 5, rules=dict(rules) | {"first_maze": 0}).equals(usual)


def test_threads_that_start_together_share_one_copy_of_the_tables():
    mazes = (pw.Maze(ROOMS), pw.Maze.of("original"))
    with ThreadPoolExecutor(8) as pool:
        first, *others = pool.map(tables_of, [mazes] * 8)
    assert all(tables is first for tables in others)


def test_generated_mazes_and_mangled_files_with_bounds_checks():
    command = [sys.executable, ROOT / "tests/generated.py", "25"]
    done = subprocess.run(
        command,
        env=os.environ | QUICK_TO_COMPILE | {"NUMBA_BOUNDSCHECK": "1"},
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stderr
    assert min(map(int, done.stdout.split())) > 0


@pytest.mark.parametrize(
    ("file", "nodes", "power_pills"),
    [
        ("mediumClassic.lay", None, 2),
        ("trickyClassic.lay", None, 6),
        ("tiles_28x31.txt", None, 4),
        ("nodes_older_header.txt", 1298, 4),
    ],
)
def test_every_built_in_controller_finishes_games_on_the_samples(shared, file, nodes, power_pills):
    maze = pw.Maze.load(shared / "samples" / file)
    assert maze.power_pill_count == power_pills and nodes in (None, maze.node_count)
    rules = pw.Rules("classic", mazes=maze)
    for sides in ((list(REGISTRY["pacman"]), "champion"), ("starter", list(REGISTRY["ghosts"]))):
        games = pw.tournament(*sides, 2, rules=rules).games
        assert games.ending.isin(["caught", "time_up"]).all() and games.score.max() > 1000


def test_the_frameworks_own_node_files_are_the_built_in_mazes(shared):
    assert pw.Rules(mazes=[shared / f"reference/mazes/{name}.txt" for name in "abcd"]) == pw.Rules()


def test_complutense():
    games = pw.play("starter", "random", 300, rules="complutense")
    assert games.ticks.max() == 4000
    endless = pw.Scenario("#####\n#P  #\n#####", pw.Rules("complutense", tick_limit=5000))
    assert pw.play("random", "random", rules=endless.rules).level[0] == 0
    replays = [pw.record("random", "random", seed, rules="complutense") for seed in range(20)]
    assert len({replay.states["pacman"]["node"][0] for replay in replays}) > 15
    for replay in replays:
        ticks, moves = replay.to_frame(), replay.states["pacman"]["last_move"]
        alive = ~ticks.pacman_eaten.to_numpy()[1:]
        assert (moves != pw.Move.NEUTRAL).all() and (moves[1:] != moves[:-1] ^ 2)[alive].all()
        assert ticks.power_pill_eaten[ticks.last_reversal.diff() > 0].all()
    assert (
        pw.record("random", "random", 0, rules="complutense")
        .to_frame()
        .equals(replays[0].to_frame())
    )
    assert np.ptp([r.to_frame().query("pacman_eaten").pacman_node.iloc[0] for r in replays[:5]]) > 0


def test_corridors_of_any_length():
    view = pw.Scenario("\n".join(["#" * 83, f"#P{' ' * 80}#", "#" * 83])).view()
    assert view.corridor(view.node, pw.Move.RIGHT) == (320, 320, pw.Move.RIGHT)
    assert view.corridor(view.node, pw.Move.UP) == (view.node, 0, pw.Move.UP)
    ring = pw.Scenario("#####\n#P  #\n# # #\n#   #\n#####").view()
    assert ring.corridor(ring.node, pw.Move.RIGHT) == (ring.node, 32, pw.Move.UP)


def test_a_spare_wall_and_a_header_change_nothing():
    clean = pw.Maze(ROOMS)
    assert pw.Maze(ROOMS.replace("#....P....#", "#....P....##")) == clean
    assert pw.Maze(ROOMS.rstrip() + "#\n") == clean
    assert pw.Maze('{\n  "size": [11, 8]\n}\n---\n' + ROOMS.replace("P", "0")) == clean


def test_ghosts_without_a_house_start_at_once():
    rules = pw.Rules("classic", mazes=pw.Maze("%%%%%%%%%%\n%P  G   .%\n%%%%%%%%%%"))
    ticks = pw.record("nearest_pill", "aggressive", rules=rules).to_frame()
    assert ticks.blinky_lair_time.max() == 0
    assert (ticks.lives.iloc[-1], ticks.level.max()) == (0, 0)
    housed = pw.record("random", "random", rules={"mazes": pw.Maze(ROOMS)}).to_frame()
    assert housed.blinky_lair_time[0] == 39


def test_the_samples_with_a_spare_wall_no_house_and_a_header(shared):
    names = ("long_last_wall.lay", "ghosts_never_wake.lay", "header_and_digits.board")
    spare, houseless, board = (pw.Maze.load(shared / "samples" / name) for name in names)
    assert (spare.node_count, spare.pill_count, spare.power_pill_count) == (65, 13, 1)
    assert set(pw.play("starter", "po", 20, rules={"mazes": houseless}).ending) == {"caught"}
    assert pw.play("starter", "po", 20, rules={"mazes": board}).score.min() > 0
