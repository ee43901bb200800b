"""The player's "Why" says what really moved each character."""

import json
import re

import numpy as np
import pytest

import pacworkbench as pw
from pacworkbench.display.causes import NO_CAUSE, causes, reversals_by_chance
from pacworkbench.engine.moves import BLINKY, GHOSTS, PACMAN


@pytest.fixture(scope="module")
def replay():
    return pw.record("po_pacman", "po_comm", seed=1)


def words(replay):
    """[tick - 1, character]"""
    numbers, texts = causes(replay)
    return np.where(numbers == NO_CAUSE, "", np.array(texts)[numbers])


def test_reversals_override_choices(replay):
    for game in (replay, pw.Replay(replay.states)):
        assert set(words(game)[134 - 1, :GHOSTS]) == {"turned round by a power pill"}
        assert set(words(game)[230 - 1, :GHOSTS]) == {"turned round by a chance reversal"}
    assert np.flatnonzero(reversals_by_chance(replay.states)).tolist() == [230 - 1]


def test_deaths(replay):
    first, *_, last = np.flatnonzero(replay.to_frame().pacman_eaten)
    said = words(replay)
    assert said[first, PACMAN] == "caught, and put back at the start"
    assert said[first, BLINKY] == "sent back, as Pac-Man lost a life"
    assert said[first + 1, BLINKY] == "waits in the lair"
    assert said[last, PACMAN] == "caught, with no life left"


def test_an_illegal_move_is_shown_beside_its_reason():
    @pw.pacman(compiled=False, reasons=["climbs"])
    def climber(view):
        view.explain(0)
        return pw.Move.UP

    said = words(pw.record(climber, "po_comm", 1, rules={"tick_limit": 100}))[:, PACMAN]
    assert list(dict.fromkeys(said))[:3] == [
        "climbs; up is a wall, so carries on left",
        "climbs",
        "climbs; up is a wall, so stands still",
    ]


def test_every_move_that_is_named_was_made():
    replay = pw.record("random", "random", 1)
    said, frame = words(replay), replay.to_frame()
    for who, name in [(BLINKY, "blinky"), (PACMAN, "pacman")]:
        for text, move in zip(said[:, who], frame[f"{name}_last_move"], strict=True):
            if named := re.search(r"(?:chooses|carries on|picks) (\w+)", text):
                assert named[1] == move.lower()
    assert {"may not turn back, so the game picks right", "chooses up"} <= set(said.flat)


def test_without_explanations_a_choice_is_still_named():
    said = words(pw.record("po_pacman", "po_comm", seed=1, explain=False))
    assert said[0, PACMAN] == "chooses left"
    assert "chooses up" in said[:, BLINKY]


def test_requests_are_saved_and_may_be_absent(replay, tmp_path):
    replay.save(file := tmp_path / "game.txt")
    assert (words(pw.Replay.load(file)) == words(replay)).all()
    notes_file = tmp_path / "game.txt.json"
    notes = json.loads(notes_file.read_text())
    notes["requests"][0][0] = 9
    notes_file.write_text(json.dumps(notes))
    with pytest.raises(pw.InputError, match="a request is not a move"):
        pw.Replay.load(file)
    del notes["requests"]
    notes_file.write_text(json.dumps(notes))
    assert "wanders" in words(pw.Replay.load(file))


def test_ghosts_believe_pacman_to_be_where_she_has_been(replay):
    clock, who, node = replay.beliefs.T
    assert set(who) == {PACMAN}
    path = replay.states["pacman"]["node"]
    assert all(place in path[:then] for then, place in zip(clock, node, strict=True))
    assert (path[clock - 1] != node).any()


def test_imagined_ghosts_leave_no_beliefs():
    replay = pw.record("champion", "po", 1, rules={"tick_limit": 200})
    assert PACMAN not in replay.beliefs[:, 1]
