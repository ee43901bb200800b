import numpy as np
import pytest
from scene import Scene

import pacworkbench as pw
from pacworkbench.engine.moves import BLINKY, DOWN, INKY, LEFT, PACMAN, PINKY, RIGHT, UP
from pacworkbench.engine.state import NO_REASON

TABLE = pw.RuleTable.random(7)


def fired(scene):
    """The case that Pinky retrieves, having checked that she plays its move."""
    move = scene.move_of("ghosts", TABLE, PINKY)
    reason = scene.match["agents"]["reason"][PINKY]
    if reason == NO_REASON:
        return None
    if reason >= 225:
        return TABLE.explain(reason)
    *case, rule_move = TABLE.to_frame().loc[reason]
    assert move == pw.Move[rule_move]
    return tuple(case)


def test_actors_in_order_of_priority():
    scene = Scene()
    scene.put(PINKY, 4, 104, DOWN)  # a corridor
    assert fired(scene) is None
    scene = Scene(first_maze=1)
    scene.put(PINKY, 24, 16, LEFT)  # a junction in line with the power pill at (4, 16)
    scene.put(PACMAN, 24, 8)
    scene.put(BLINKY, 12, 16, edible_time=29)
    scene.put(INKY, 16, 16)
    assert fired(scene) == ("LEFT", 3, "PacMan", "Hunter")
    scene.put(PACMAN, 4, 116)
    assert fired(scene) == ("LEFT", 3, "PowerPill", "Hunter")
    scene.keep_pills((4, 116))
    assert fired(scene) == ("LEFT", 3, "Flash", "Hunter")
    scene.put(BLINKY, 12, 16, edible_time=30)
    assert fired(scene) == ("LEFT", 3, "Hunted", "Hunter")
    scene.put(BLINKY, 8, 116)
    assert fired(scene) == ("LEFT", 3, "Hunter", "Hunter")
    scene.put(INKY, 12, 116)
    assert fired(scene) == "no actor: heads for her last seen place"


@pytest.mark.parametrize(("time", "state"), [(0, "Hunter"), (29, "Flash"), (31, "Hunted")])
def test_own_state_and_environment(time, state):
    scene = Scene()
    scene.put(PINKY, 24, 16, UP, edible_time=time)
    scene.put(PACMAN, 24, 8)
    assert fired(scene) == ("UP", 4, "PacMan", state)


def moves_with_nothing_in_sight(edible_time=0, level=0, glimpse=True):
    scene = Scene()
    scene.put(PINKY, 24, 20, UP)  # she is glimpsed from a corridor
    if glimpse:
        scene.put(PACMAN, 24, 4)
    fired(scene)
    scene.put(PACMAN, 4, 116)
    scene.put(PINKY, 24, 16, RIGHT, edible_time)
    scene.game["level"] = level
    return {scene.move_of("ghosts", TABLE, PINKY) for _ in range(40)}


def test_a_hunter_heads_for_where_she_was_last_seen():
    assert moves_with_nothing_in_sight() == {UP}


@pytest.mark.parametrize(
    "case", [{"edible_time": 99}, {"edible_time": 9}, {"level": 1}, {"glimpse": False}]
)
def test_otherwise_it_moves_at_random(case):
    assert moves_with_nothing_in_sight(**case) == {UP, RIGHT, DOWN}


def test_firings_are_counted_at_junctions():
    replay = pw.record("po_pacman", TABLE, seed=1, rules="classic")  # she is always in sight
    rules, ticks = TABLE.to_frame([replay]), replay.to_frame()
    assert set(rules[rules.fired > 0].actor) == {"PacMan"}
    crossings = Scene().maze["nodes"]["exits"] == 0b1111
    expected = 0
    for ghost in ("blinky", "pinky", "inky", "sue"):
        node, time = ticks[f"{ghost}_node"][:-1], ticks[f"{ghost}_edible_time"][:-1]
        expected += (crossings[node] & ((time == 0) | (time % 2 == 1))).sum()
    assert ticks.level.max() == 0
    assert rules[rules.environment == 4].fired.sum() == expected > 0
    with pytest.raises(pw.InputError, match="this table"):
        pw.RuleTable.random(8).to_frame([replay])


@pytest.fixture
def lines(tmp_path):
    TABLE.save(tmp_path / "table.rules")
    return (tmp_path / "table.rules").read_text().splitlines()


def load(tmp_path, text):
    (tmp_path / "mine.txt").write_bytes(text.encode())
    return pw.RuleTable.load(tmp_path / "mine.txt")


def test_files_use_the_thesis_notation(tmp_path):
    pw.RuleTable([DOWN] * 225).save(tmp_path / "down.rules")
    lines = (tmp_path / "down.rules").read_text().splitlines()
    assert len(set(lines)) == 225
    assert "{UP,2,Hunted,Hunter;DOWN}" in lines


def test_files_as_people_save_them(lines, tmp_path):
    messy = [f" {line.swapcase().replace(',', ' , ')}\r\n" for line in reversed(lines)]
    table = load(tmp_path, "\ufeffMy rules\r\n# {not a rule}\r\n" + "\r\n".join(messy))
    assert np.array_equal(table.genes, TABLE.genes)
    assert table.name == "mine"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("{UP,5,Hunted,Hunter;DOWN}", "line 3: unknown environment '5'"),
        ("{UP,2,Hunted;DOWN}", "line 3: expected a rule like"),
        ("{UP,2,PacMan,Flash;DO", "line 3: expected a rule like"),
        ("{UP,2,PacMan,Flash;UP} {UP,2,PacMan,Flash;LEFT}", "line 3: .*LEFT} contradicts"),
        ("", "1 of the 225 rules are missing, the first being {UP,2,PacMan,Flash;"),
    ],
)
def test_bad_files(lines, tmp_path, line, message):
    lines[2] = line
    with pytest.raises(pw.InputError, match=rf"mine\.txt.*{message}"):
        load(tmp_path, "\n".join(lines))


@pytest.mark.parametrize("moves", [[0] * 224, [5] * 225, [0.5] * 225])
def test_bad_moves(moves):
    with pytest.raises(pw.InputError, match="225 whole numbers"):
        pw.RuleTable(moves)


def test_the_shipped_table_is_level_with_the_scripted_team():
    games = pw.play("po_pacman", "evolved_table", 4000, seed=2027)
    assert games.score.mean() <= 3150
    assert set(games.ending) == {"caught"}


@pytest.mark.parametrize(
    ("options", "watcher", "follows"),
    [
        ({}, PINKY, True),
        ({}, INKY, False),
        ({"shared_sighting": True}, INKY, True),
        ({"looks_only_at_choices": True}, PINKY, False),
    ],
)
def test_who_learns_of_a_sighting_from_a_corridor(options, watcher, follows):
    table, scene = TABLE.with_options(**options), Scene()
    scene.put(watcher, 12, 116, RIGHT)
    scene.put(PACMAN, 16, 116)
    scene.move_of("ghosts", table, watcher)
    scene.put(INKY, 12, 116)
    scene.put(PINKY, 24, 16, UP)
    scene.keep_pills((4, 116))
    scene.move_of("ghosts", table, PINKY)
    assert ("heads for" in table.explain(scene.match["agents"]["reason"][PINKY])) == follows


def test_an_illegal_move_can_become_a_random_one():
    scene = Scene()
    scene.put(PINKY, 24, 16, UP)
    scene.put(PACMAN, 24, 16)
    backwards = pw.RuleTable([DOWN] * 225)
    assert scene.move_of("ghosts", backwards, PINKY) == DOWN
    lenient = backwards.with_options(random_if_illegal=True)
    moves = {scene.move_of("ghosts", lenient, PINKY) for _ in range(40)}
    assert len(moves) > 1 and DOWN not in moves


def test_options_are_saved_or_the_file_is_refused(tmp_path):
    table = TABLE.with_options(random_if_illegal=True)
    table.save(tmp_path / "table.json")
    assert pw.load_controller(tmp_path / "table.json").options == table.options
    with pytest.raises(pw.InputError, match="would lose the table's options"):
        table.save(tmp_path / "table.rules")
