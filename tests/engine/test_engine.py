"""Rules that the reference games never reach."""

import numba
import numpy as np
import pytest
from scene import Scene

import pacworkbench as pw
from pacworkbench.compiler.jit import compiled
from pacworkbench.compiler.records import layout
from pacworkbench.engine import messages, streams, tick
from pacworkbench.engine.moves import BLINKY, DOWN, INKY, LEFT, NEUTRAL, PACMAN, PINKY, RIGHT, UP
from pacworkbench.engine.state import CAUGHT, PLAYING


def test_times_by_level():
    assert tick.EDIBLE_TIMES.tolist() == [200, 179, 161, 145, 131, 118]
    assert tick.EATEN_LAIR_TIMES.tolist() == [40, 35, 32, 29, 26, 23]
    assert tick.LAIR_TIMES[[1, 5]].tolist() == [[35, 53, 71, 89], [23, 35, 47, 59]]


def test_below_draws_again_in_the_biased_tail():
    below = numba.njit(lambda stream, bound: streams.below(stream, bound))
    bound, state, redraws = 2**30 + 1, 12345, 0
    stream = np.array([(state,)], layout(streams.Stream))[0]
    for _ in range(100):
        while (draw := (state := (state * 0x5DEECE66D + 11) % 2**48) >> 17) >= bound:
            redraws += 1
        assert below(stream, bound) == draw
    assert redraws > 50


def about_to_die_on_a_pill(lives, score=0):
    scene = Scene()
    scene.put(PACMAN, 9, 4, LEFT)
    scene.put(BLINKY, 6, 4, RIGHT)
    scene.game["lives"], scene.game["score"] = lives, score
    return scene


@pytest.mark.parametrize(("lives", "ending"), [(2, PLAYING), (1, CAUGHT)])
def test_death_on_the_last_pill_still_starts_the_next_level(lives, ending):
    scene = about_to_die_on_a_pill(lives)
    scene.keep_pills((8, 4))
    scene.tick(LEFT)
    game = scene.game
    assert (game["lives"], game["ending"], game["level"], game["maze"]) == (lives - 1, ending, 1, 1)
    assert game["eaten"][PACMAN] and game["pill_eaten"]
    assert game["pills_left"] == 240
    assert game["ghosts"]["lair_time"].tolist() == [35, 53, 71, 89]


def test_extra_life_in_the_tick_of_the_last_death_does_not_revive_her():
    scene = about_to_die_on_a_pill(lives=1, score=9990)
    scene.tick(LEFT)
    assert (scene.game["lives"], scene.game["ending"]) == (1, CAUGHT)
    assert scene.game["extra_life_given"]


def test_tick_limit_stops_the_same_game_without_a_bonus():
    whole = pw.record("po_pacman", "po", seed=3).to_frame()
    cut = pw.play("po_pacman", "po", seeds=[3], rules=pw.Rules(tick_limit=500)).iloc[0]
    assert (cut.ticks, cut.score, cut.ending) == (500, whole.score[499], "tick_limit")
    last = pw.play("po_pacman", "po", seeds=[3], rules=pw.Rules(tick_limit=len(whole))).iloc[0]
    assert last.ending == "caught"


def test_presets():
    assert pw.Rules("classic", mazes="original", fruit=True) == pw.Rules("original")
    assert pw.Rules("cig2018", tick_limit=9) == pw.Rules(sight_limit=50, tick_limit=9)
    assert pw.Rules.of("cig2017") == pw.Rules()
    assert pw.Rules.of("classic") == pw.Rules(pacman_sight="full", ghost_sight="FULL")
    assert pw.Rules.of("CIG2018").sight_limit == 50
    assert pw.play("po_pacman", "random", 200, rules="cig2018").ticks.max() == 4001


@pytest.mark.parametrize(
    ("last_move", "visible"),
    [(UP, [(24, 8)]), (RIGHT, [(40, 16)]), (DOWN, [(24, 28)]), (LEFT, [(8, 16)]), (NEUTRAL, [])],
)
def test_forward_sight_of_a_ghost(last_move, visible):
    scene = Scene(ghost_sight="forward")
    scene.put(PINKY, 24, 16, last_move)
    places = [(24, 16), (24, 8), (40, 16), (24, 28), (8, 16), (28, 32)]
    assert [place for place in places if scene.sees(PINKY, *place)] == [(24, 16), *visible]


def test_line_sight_stops_at_walls_and_the_limit_but_radius_passes_walls():
    line, radius = Scene(sight_limit=20), Scene(pacman_sight="radius", sight_limit=20)
    for scene in (line, radius):
        scene.put(PACMAN, 24, 4)
    places = [(24, 24), (24, 25), (36, 4), (28, 16)]
    assert [line.sees(PACMAN, *place) for place in places] == [True, False, False, False]
    assert [radius.sees(PACMAN, *place) for place in places] == [True, False, True, True]


@compiled
def send(view):
    view.send(int(view.genes[0]), 77, 5, int(view.genes[1]))


@compiled
def read(view):
    for message in view.inbox:
        return (
            len(view.inbox),
            message.sender + 0,
            message.kind + 0,
            message.value + 0,
            message.stamp + 0,
        )
    return 0, 0, 0, 0, 0


@pytest.mark.parametrize(("kind", "delay"), list(enumerate([2, 2, 1, 1, 1])))
@pytest.mark.parametrize(("recipient", "readers"), [(messages.EVERYONE, [0, 2, 3]), (INKY, [2])])
def test_a_message_is_readable_in_one_tick_only(kind, delay, recipient, readers):
    scene, heard = Scene(), []
    scene.ask(send, PINKY, [kind, recipient])
    for clock in range(12):
        heard += [(clock, ghost, scene.ask(read, ghost)) for ghost in range(4)]
        scene.tick()
    expected = [(1 + delay, ghost, (1, PINKY, kind, 77, 5)) for ghost in readers]
    assert [entry for entry in heard if entry[2][0]] == expected


def test_a_full_inbox_is_an_error():
    scene = Scene()
    for _ in range(messages.INBOX_SIZE):
        scene.ask(send, PINKY, [messages.I_AM, INKY])
    with pytest.raises(ValueError, match="inbox"):
        scene.ask(send, PINKY, [messages.I_AM, INKY])


@pytest.mark.parametrize("agent", ["starter", "nearest_pill"])
def test_with_no_pill_in_sight_she_takes_her_first_exit(agent):
    scene = Scene()
    scene.keep_pills((4, 116))
    scene.put(PACMAN, 24, 16, LEFT)
    assert scene.move_of("pacman", agent, PACMAN) == UP
    scene.put(PACMAN, 30, 16, LEFT)
    assert scene.move_of("pacman", agent, PACMAN) == RIGHT


def test_one_junction_takes_the_richest_corridor_in_sight():
    scene = Scene()
    scene.put(PACMAN, 24, 16, LEFT)
    scene.keep_pills((24, 12), (24, 20), (24, 24), (20, 4), (16, 4), (12, 4))
    assert scene.move_of("pacman", "one_junction", PACMAN) == DOWN
    scene.put(BLINKY, 30, 16, LEFT, edible_time=100)
    assert scene.move_of("pacman", "one_junction", PACMAN) == RIGHT


def test_one_junction_sticks_in_a_corner_with_nothing_in_sight():
    scene = Scene()
    scene.put(PACMAN, 4, 4)
    scene.keep_pills((4, 116))
    for _ in range(30):
        scene.play_tick("one_junction", "po")
    assert scene.where(PACMAN) == (4, 4)
