"""Rules with messages, the network, and the searcher's belief."""

import numpy as np
import pytest

import pacworkbench as pw
from pacworkbench.engine.maze import tables_of
from pacworkbench.players import find, message_rules, network

# Blinky sees her. Pinky does not.
TOLD = """
    ###########
    #P   1    #
    # ####### #
    #         #
    ##### #####
    #####2#####
    ###########
"""


def rules_that(move, send, messages=True):
    genes = [message_rules.ACTIONS.index(move), message_rules.MESSAGES.index(send)]
    return pw.MessageRules(np.tile(genes, len(message_rules.CASES)), messages=messages)


def pinkys_first_turn(team, seed):
    """She waits; Pinky comes up to the junction, by when a message has had time to arrive."""
    scenario = pw.Scenario(TOLD, last_moves={"pinky": "up", "blinky": "right"})
    replay = scenario.record(lambda view: pw.Move.NEUTRAL, team, seed, ticks=9)
    return pw.Move(replay.states["ghosts"]["last_move"][-1, pw.PINKY]), replay


@pytest.mark.parametrize(("move", "expected"), [("TOWARDS", pw.Move.LEFT), ("AWAY", pw.Move.RIGHT)])
def test_a_rule_acts_on_a_reported_position(move, expected):
    turns = [pinkys_first_turn(rules_that(move, "PacmanSeen"), seed) for seed in range(8)]
    assert {turn for turn, _ in turns} == {expected}
    fired = turns[0][1].explanations["ghosts"].values()
    assert f"{{UP,3,None,Hunter,PacmanSeen;{move},PacmanSeen}}" in fired
    silent = rules_that(move, "PacmanSeen", messages=False)
    assert len({pinkys_first_turn(silent, seed)[0] for seed in range(8)}) == 2


def linear(**weights):
    return [weights.get(name, 0) for name in network.MOVE_FEATURES]


def test_the_network_follows_what_it_is_told():
    def turn(team):
        text = TOLD.replace("P   1    ", "    1   P")
        rules = pw.Scenario(text, last_moves={"pinky": "up", "blinky": "left"}).rules
        replay = pw.record(lambda view: pw.Move.LEFT, team, rules=dict(rules) | {"tick_limit": 9})
        return len(replay.messages) > 0, replay.states["ghosts"]["last_move"][-1, pw.PINKY]

    assert turn(pw.NetworkGhosts(linear(chase=1), hidden=0)) == (True, pw.Move.RIGHT)
    assert turn(pw.NetworkGhosts(linear(chase=-1), hidden=0)) == (True, pw.Move.LEFT)
    assert not turn(pw.NetworkGhosts(linear(chase=1), hidden=0, messages=False))[0]


def test_four_equal_brains_play_as_one_and_each_ghost_has_its_own():
    one = find("ghosts", "champion")
    options = dict(one.options) | {"brains": 4}
    four, games = np.tile(one.genes, 4), pw.play("po_pacman", one, 20)
    assert pw.play("po_pacman", pw.NetworkGhosts(four, **options), 20).equals(games)
    four[-len(one.genes) :] *= -1
    teams = (one, pw.NetworkGhosts(four, **options))
    ours, theirs = (pw.record("random", team, 1).states["ghosts"]["node"][:150] for team in teams)
    assert np.argwhere(ours != theirs)[0, 1] == pw.SUE


def test_the_champions_beat_the_scripted_players():
    assert pw.play("po_pacman", "champion", 400, seed=77).score.mean() < 1_300
    quick = find("pacman", "champion").with_options(simulations=16)
    assert pw.play(quick, "po_comm", 16, seed=77, rules="cig2018").score.mean() > 8_000


def test_her_belief_is_out_of_sight_and_near_the_truth_and_is_saved(tmp_path):
    replay = pw.record(pw.SearchPacman(simulations=8), "po_comm", 1, rules={"tick_limit": 1500})
    clock, who, node = replay.beliefs[replay.beliefs[:, 1] != pw.PACMAN].T  # not the ghosts' own
    states, maze = replay.states[clock - 1], tables_of(replay.mazes)[0]
    truth, her = states["ghosts"]["node"][np.arange(len(who)), who], states["pacman"]["node"]
    errors = maze["distance"][truth, node].reshape(-1, 16).min(axis=1)
    chance = (
        maze["distance"][truth, np.roll(node, len(node) // 32 * 16)].reshape(-1, 16).min(axis=1)
    )
    assert errors.max() < 300 and errors.mean() < 0.6 * chance.mean()  # none is in the lair
    dx, dy = (abs(maze["nodes"][axis][node] - maze["nodes"][axis][her]) for axis in "xy")
    assert ((dx * dy == 0) & (maze["distance"][her, node] == dx + dy)).mean() < 0.01
    replay.save(tmp_path / "game.txt")
    assert (pw.Replay.load(tmp_path / "game.txt").beliefs == replay.beliefs).all()


def test_she_remembers_pills_that_she_cannot_see():
    maze = "#########\n#P      #\n# ##### #\n# #   # #\n#   #.# #\n#########"
    replay = pw.Scenario(maze).record(pw.SearchPacman(simulations=8), "po", ticks=45)
    assert replay.score == 10


@pytest.mark.parametrize("kind", [pw.NetworkGhosts, pw.MessageRules, pw.SearchPacman])
def test_files(kind, tmp_path):
    given = kind(kind().space.sample(np.random.default_rng(1), 1)[0])
    given.save(path := tmp_path / "mine.json")
    loaded = kind.load(path)
    assert (loaded.genes == given.genes).all() and (loaded.name, loaded.options) == (
        "mine",
        given.options,
    )
    path.write_text(path.read_text().replace('"genes": [', '"genes": [0, '))
    with pytest.raises(pw.InputError, match=r"mine\.json: not the file of a .*genes: should be"):
        kind.load(path)
