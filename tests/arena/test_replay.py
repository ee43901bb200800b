import numpy as np
import pandas as pd
import pytest

import pacworkbench as pw
from pacworkbench.arena.pairing import Pairing


@pytest.fixture(scope="module")
def replay():
    return pw.record("starter", "random", seed=1, rules="classic")


@pytest.fixture
def lines(replay, tmp_path):
    replay.save(tmp_path / "whole.txt")
    return (tmp_path / "whole.txt").read_text().splitlines()[:5]


def load(tmp_path, text):
    (tmp_path / "game.txt").write_bytes(text.encode())
    return pw.Replay.load(tmp_path / "game.txt")


def test_round_trip_over_several_mazes(replay, tmp_path):
    replay.save(tmp_path / "game.txt")
    loaded = pw.Replay.load(tmp_path / "game.txt")
    assert replay.to_frame().maze.nunique() > 1
    pd.testing.assert_frame_equal(loaded.to_frame(), replay.to_frame())
    loaded.save(tmp_path / "again.txt")
    assert (tmp_path / "again.txt").read_bytes() == (tmp_path / "game.txt").read_bytes()


def test_frame_has_a_row_a_tick(replay):
    frame = replay.to_frame()
    assert frame.tick.tolist() == list(range(1, len(replay) + 1))
    first = frame.iloc[0]
    assert (abs(first.pacman_x - 54), first.pacman_y, first.sue_x, first.sue_y) == (1, 92, 50, 56)
    assert (first.pills_left, first.power_pills_left, first.sue_last_move) == (220, 4, "NEUTRAL")


def test_files_as_people_save_them(lines, tmp_path):
    messy = "\ufeff" + "\r\n\r\n".join(f" {line.swapcase().replace(',', '; ')} " for line in lines)
    clean = load(tmp_path, "\n".join(lines)).to_frame()
    pd.testing.assert_frame_equal(load(tmp_path, messy).to_frame(), clean)


@pytest.mark.parametrize(
    ("field", "value", "message"),
    [
        (0, "7", "maze should be from 0 to 4"),
        (2, "many", "score should be a whole number"),
        (5, "1300", "pacman_node is not in the maze"),
        (5, "-1", "pacman_node should be a whole number"),
        (6, "NORTH", "pacman_last_move should be one of UP"),
        (25, "101", "pills should be 220 0s and 1s"),
        (34, "fal", "power_pill_eaten should be one of false, true"),
        (34, "false,false", "expected 35 comma-separated fields, not 36"),
    ],
)
def test_a_bad_field_names_its_line(lines, tmp_path, field, value, message):
    fields = lines[2].split(",")
    fields[field] = value
    with pytest.raises(pw.InputError, match=f"game.txt, line 4: {message}"):
        load(tmp_path, "\n".join([*lines[:2], "", ",".join(fields)]))


def test_an_empty_file(tmp_path):
    with pytest.raises(pw.InputError, match=r"game\.txt: the file is empty"):
        load(tmp_path, "\n")


def test_players_rules_reasons_and_messages_survive_saving(tmp_path):
    replay = pw.record("po_pacman", "po_comm", 2**62 + 3, rules="cig2018")
    replay.save(tmp_path / "game.txt")
    loaded = pw.Replay.load(tmp_path / "game.txt")
    assert (loaded.setup, loaded.explanations) == (replay.setup, replay.explanations)
    assert (loaded.reasons == replay.reasons).all() and (loaded.messages == replay.messages).all()
    assert loaded.to_html() == replay.to_html()


def test_notes_never_describe_another_game(replay, tmp_path):
    pw.record("random", "po", 1).save(tmp_path / "game.txt")
    pw.Replay(replay.states).save(tmp_path / "game.txt")
    assert pw.Replay.load(tmp_path / "game.txt").title == "Unknown players"
    (tmp_path / "game.txt.json").write_text('{"format": 1')
    with pytest.raises(pw.InputError, match=r"game\.txt\.json: cannot read"):
        pw.Replay.load(tmp_path / "game.txt")


def test_messages_are_logged_as_sent():
    replay = pw.record("po_pacman", "po_comm", 3, rules="classic")
    sent, read, sender, recipient, _, node, stamp = replay.messages.T
    assert len(sent) == 12 * (len(replay) - 3)  # each ghost tells the others on every tick
    assert (read == sent + 3).all() and (sender != recipient).all() and (stamp == sent).all()
    assert (node[sent > 0] == replay.states["pacman"]["node"][sent[sent > 0] - 1]).all()


def test_a_title_and_a_heading_are_skipped_but_a_cut_first_line_is_not(lines, tmp_path):
    clean = load(tmp_path, "\n".join(lines)).to_frame()
    titled = ["Game 3, lab 2", "", "maze,clock,score", *lines]
    assert load(tmp_path, "\n".join(titled)).to_frame().equals(clean)
    with pytest.raises(pw.InputError, match="line 1: expected 35"):
        load(tmp_path, "\n".join([lines[0][:20], *lines[1:]]))


def test_games_recorded_on_one_tape_are_those_recorded_alone():
    pairing = Pairing("champion", "po_comm", pw.Rules(tick_limit=300))
    for seed, replay in enumerate(list(pairing.record_each(range(3)))):
        alone = pairing.record(seed)
        assert len(alone.beliefs)
        for part in ("states", "reasons", "messages", "beliefs"):
            assert np.array_equal(getattr(replay, part), getattr(alone, part))
