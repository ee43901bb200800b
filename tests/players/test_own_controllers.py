"""Users' functions as controllers, compiled and not."""

import random

import numpy as np
import pandas as pd
import pytest
from generated import random_maze

import pacworkbench as pw
from pacworkbench import Move
from pacworkbench.players import find
from pacworkbench.players.user_code import CompiledCopy

CAUTION = 20


def too_close(view, ghost):
    return ghost.dangerous and view.distance_to(ghost.node) < CAUTION


def my_starter(view):
    prey = pw.UNKNOWN
    for ghost in view.ghosts:
        if too_close(view, ghost):
            return view.away_from(ghost.node)
        if ghost.edible and (
            prey == pw.UNKNOWN or view.distance_to(ghost.node) < view.distance_to(prey)
        ):
            prey = ghost.node
    target = view.nearest_pill() if prey == pw.UNKNOWN else prey
    return view.legal_moves[0] if target == pw.UNKNOWN else view.towards(target)


@pw.ghosts(
    genes={"zeal": (0.5, 1), "bias": (-1, 1, 4)},
    memory={"last_seen": pw.UNKNOWN, "mood": 0.5},
    reasons=["chases", "roams"],
)
def gossips(view):
    if view.pacman.visible:
        view.memory.last_seen = view.pacman.node
        view.send(pw.MessageKind.PACMAN_SEEN, view.pacman.node, recipient=(view.me + 1) % 4)
    for message in view.inbox:
        if message.kind == pw.MessageKind.PACMAN_SEEN and message.stamp == view.clock - 3:
            view.memory.last_seen = message.value
    if not view.needs_move:
        return Move.NEUTRAL
    view.notepad[0, view.node] += 1
    view.memory.mood = (view.memory.mood + view.random()) / 2
    known = view.memory.last_seen != pw.UNKNOWN and view.memory.last_seen < view.node_count - 1
    if known and view.memory.mood < view.genes.zeal and view.notepad[0, view.node] % 5:
        view.explain(0)
        return view.towards(view.memory.last_seen)
    view.explain(1)
    moves = [move for move in view.legal_moves if view.genes.bias[move] >= 0]
    return moves[view.below(len(moves))] if len(moves) else Move.NEUTRAL


def worth(future, depth):
    if depth == 0 or future.over:
        return future.score + 1000 * future.lives
    best = 0
    for move in future.legal_moves:
        branch = future.copy()
        for _ in range(3):
            branch.step(move)
        best = max(best, worth(branch, depth - 1))
    return best


@pw.pacman
def searcher(view):
    if not view.is_junction(view.node):
        return view.random_onward()
    root, best, highest = view.imagine(), Move.NEUTRAL, -1
    for move in view.legal_moves:
        future = root.copy()
        future.step(move)
        if worth(future, 2) > highest:
            best, highest = move, worth(future, 2)
    return best


def same(*frames):
    for frame in frames[1:]:
        pd.testing.assert_frame_equal(frames[0], frame)


def test_compiled_and_not_and_built_in_give_the_same_games():
    players = ("starter", my_starter, pw.pacman(my_starter))
    same(*(pw.play(player, "starter", 10, rules="classic") for player in players))


def test_genes_memory_notepad_messages_and_chance_agree_too():
    team = gossips.with_genes(bias=[1, -1, 1, 1])
    games = pw.play("po_pacman", team, 8)
    same(games, pw.play("po_pacman", team.uncompiled(), 8))
    same(
        games,
        pw.play("po_pacman", team, seeds=games.seed[::-1], workers=1)[::-1].reset_index(drop=True),
    )
    assert not games.equals(pw.play("po_pacman", gossips, 8))
    replay = pw.record("po_pacman", team.uncompiled(), 1)
    assert replay.explanations["ghosts"] == {0: "chases", 1: "roams"} and len(replay.messages)


def test_a_recursive_search_agrees_and_leaves_the_real_game_alone():
    rules = {"tick_limit": 600}
    same(*(pw.play(player, "po", 2, rules=rules) for player in (searcher, searcher.uncompiled())))
    replay = pw.record(searcher, "po", 3, rules=rules)
    moves = replay.states["pacman"]["last_move"]
    died = replay.states["eaten"][:, pw.PACMAN].argmax() or len(moves)
    again = pw.record(lambda view: int(moves[view.clock]), "po", 3, rules={"tick_limit": int(died)})
    assert again.to_frame().equals(replay.to_frame()[:died])


@pytest.mark.parametrize(
    ("side", "name"), [("pacman", "po_pacman"), ("ghosts", "po_comm"), ("ghosts", "po")]
)
def test_built_in_controllers_run_on_the_same_view(side, name):
    built_in = find(side, name).behaviour
    own = getattr(pw, side)(built_in.choose, compiled=False, every_tick=built_in.every_tick)
    players = {"pacman": "po_pacman", "ghosts": "po_comm"}
    same(*(pw.play(**players | {side: player}, games=3) for player in (name, own)))


def checks_nearest_pill(view):
    """The view remembers its last answer, so she walks towards it, with some detours."""
    power_pills, nearest = view.clock // 40 % 2 == 0, pw.UNKNOWN
    for number in range(view.pill_count + view.power_pill_count * power_pills):
        power = number - view.pill_count
        node = view.pill_node(number) if power < 0 else view.power_pill_node(power)
        if (
            view.sees(node)
            and view.sees_pill(node)
            and (nearest == pw.UNKNOWN or view.distance_to(node) < view.distance_to(nearest))
        ):
            nearest = node
    if view.nearest_pill(power_pills) != nearest:
        raise ValueError("that is not the nearest")
    return (
        view.random_onward() if nearest == pw.UNKNOWN or view.chance(0.1) else view.towards(nearest)
    )


@pytest.mark.parametrize("sight", ["full", "line", "forward", "radius"])
def test_the_nearest_pill_is_the_one_that_a_full_search_finds(sight):
    rng, player = np.random.default_rng(2), pw.pacman(checks_nearest_pill)
    for maze in ["a", "c", *(pw.Maze(random_maze(rng)) for _ in range(12))]:
        for preset, limit in (("cig2017", 100), ("cig2017", 7), ("complutense", 100)):
            rules = pw.Rules(
                preset, mazes=maze, pacman_sight=sight, sight_limit=limit, tick_limit=900
            )
            assert pw.play(player, "random", 10, rules=rules).ticks.min() > 0


def test_a_distance_too_long_for_a_byte():
    view = pw.Scenario("\n".join(["#" * 83, f"#P{' ' * 80}#", "#" * 83])).view()
    assert [view.distance_to(view.node + far) for far in (254, 255, 256, 320)] == [
        254,
        255,
        256,
        320,
    ]


def through_a_module(view):
    return pw.players.teacher.teacher(view)


def test_a_controller_gets_room_only_for_what_it_may_use():
    def room(function):
        copy = CompiledCopy(function)
        return copy.may_use("notepad"), copy.may_use("imagine")

    assert room(my_starter) == (False, False)
    assert room(lambda view: np.argmax(view.notepad[0, :4])) == (True, False)
    assert room(lambda view: my_starter(view.imagine())) == (False, True)
    assert room(through_a_module) == (True, True)


def test_editing_a_helper_or_a_value_takes_effect_at_once():
    cell = {"TURNS": np.array([3])}
    exec("def helper(): return TURNS[0]\ndef mine(view): return helper()", cell)
    mine, crossing = pw.pacman(cell["mine"]), pw.Scenario("#####\n#.P.#\n#####")
    assert crossing.move(mine) == Move.LEFT
    cell["TURNS"][0] = 1
    assert crossing.move(mine) == Move.RIGHT
    exec("def helper(): return 0", cell)
    assert crossing.move(mine) == crossing.move(mine.uncompiled()) == Move.UP


def test_a_controller_that_is_called_keeps_its_genes_and_sequences_act_alike():
    @pw.ghosts(genes={"zeal": (0, 1)})
    def inner(view):
        if view.legal_moves and Move.UP in view.legal_moves and view.chance(view.genes.zeal):
            return Move.UP
        return Move.NEUTRAL if view.inbox else view.legal_moves[view.below(len(view.legal_moves))]

    keen = inner.with_genes(zeal=1)
    outer = pw.ghosts(lambda view: keen(view), genes={"zeal": (0, 0.1)})
    same(*(pw.play("random", team, 3) for team in (keen, outer, outer.uncompiled())))


def test_uncompiled_code_can_print_and_use_any_library(capsys):
    def chatty(view):
        print(view, view.ghost(0), pd.Series(view.legal_moves).sum())
        return min(view.legal_moves, key=lambda move: -move)

    assert pw.Scenario("######\n#.P G#\n######").move(chatty) == Move.LEFT
    assert "heading NEUTRAL> Sighting(visible=True, node=12," in capsys.readouterr().out


def unseen(view):
    return view.towards(view.ghost(0).node)


def unknown_as_index(view):
    return view.notepad[0, view.fruit]


def unknown_as_node(view):
    return view.distance_to(view.memory[0])


def past_the_end(view):
    return view.legal_moves[10**9 * (view.clock == 6)]


def no_such_node(view):
    return view.towards(-1 if view.clock == 6 else 0)


def forgets_to_return(view):
    if view.clock < 6:
        return Move.LEFT


def not_a_move(view):
    return 3 + view.clock // 3


def divides(view):
    return 1 // (6 - view.clock)


def steps_reality(view):
    view.step(Move.UP)
    return 0


def unassigned(view):
    if view.clock < 6:
        move = view.random_onward()
    return move


def flood(view, node):
    return 0 if view.clock < 6 else 1 + flood(view, view.neighbour(node, Move.UP))


def bottomless(view):
    return min(flood(view, view.node), 1)


def hoards(view):
    first = view.imagine()
    for _ in range(2_000):
        view.imagine()
    return first.last_move


@pytest.mark.parametrize("compiled", [True, False])
@pytest.mark.parametrize(
    ("function", "tick", "message"),
    [
        (unseen, 1, r"line \d+ in unseen, `return view.*out of sight"),
        (unknown_as_index, 1, "IndexError"),
        (unknown_as_node, 1, "pw.UNKNOWN"),
        (past_the_end, 7, "in past_the_end.*IndexError"),
        (no_such_node, 7, "not a node"),
        (forgets_to_return, 7, "it returned None"),
        (not_a_move, 7, "it returned 5"),
        (divides, 7, "ZeroDivisionError"),
        (steps_reality, 1, "only an imagined game"),
        (unassigned, 7, "`return move`: UnboundLocalError"),
        (bottomless, 7, "in flood.*RecursionError"),
        (hoards, 1, "expired"),
    ],
)
def test_a_failure_names_the_controller_seed_and_tick(function, tick, message, compiled):
    with pytest.raises(pw.ControllerError, match=message) as caught:
        pw.play(pw.pacman(function, compiled=compiled), "po", seeds=range(11, 40))
    error = caught.value
    assert (error.controller, error.seed, error.tick) == (function.__name__, 11, tick)
    assert f"{function.__name__} failed in tick {tick} of the game with seed 11" in str(error)
    assert tick == 1 or len(error.replay()) == tick - 1


def test_a_late_failure_is_in_the_first_game_that_has_it():
    @pw.ghosts
    def brittle(view):
        if view.me == pw.INKY and view.score >= 4000:
            raise ValueError("too much")
        return view.random_onward()

    games = pw.play("po_pacman", pw.ghosts(lambda view: view.random_onward()), 200)
    with pytest.raises(pw.ControllerError, match=r"brittle \(as Inky\).*too much") as caught:
        pw.play("po_pacman", brittle, 200)
    assert caught.value.seed == games.seed[games.score >= 4000].iloc[0]
    assert caught.value.replay().score >= 4000


def test_ctrl_c_passes_through_an_uncompiled_controller():
    def interrupted(view):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        pw.play(interrupted, "po", 5)


SETTINGS = {"move": 1}


def misspelt(view):
    return view.gost(0)


def calls_misspelt(view):
    return misspelt(view)


def uses_a_dict(view):
    move = SETTINGS["move"]
    return move


def unseeded(view):
    return random.randrange(4)


def keeps_a_float(view):
    view.memory.count += 0.5
    return 0


def uses_is(view):
    return 1 if view.last_move is Move.LEFT else 0


def undeclared(view):
    return view.memory.target


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (
            calls_misspelt,
            r"in misspelt, `return view.gost\(0\)`: a View has no .gost.*compiled=False",
        ),
        (uses_a_dict, r'`move = SETTINGS\["move"\]`: compiled code cannot use SETTINGS'),
        (unseeded, r"in unseeded, .* use view.random\(\)"),
        (keeps_a_float, r"count \+= 0.5`: Cannot keep a float in count"),
        (uses_is, "Cannot compare numbers with `is`"),
        (undeclared, "`return view.memory.target`: target is not declared"),
    ],
)
def test_what_will_not_compile_names_its_line(function, message):
    with pytest.raises(pw.InputError, match=message):
        pw.play(pw.pacman(function, memory={"count": 0}), "po")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"genes": {"a": (1, 0)}}, "genes.a: .*low below high"),
        ({"genes": {"a": (0, 1, 2.5)}}, "genes.a: the count"),
        ({"genes": {"my gene": (0, 1)}}, "cannot follow a dot"),
        ({"memory": {"a": [1]}}, "memory.a: should be a number"),
        ({"compile": False}, "did you mean 'compiled'"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(pw.InputError, match=message):
        pw.pacman(**options)(my_starter)


def test_a_controller_may_not_change_its_genes():
    @pw.pacman(genes={"count": (0, 1)})
    def drifter(view):
        view.genes.count += 1
        return 0

    with pytest.raises(pw.InputError, match="changes its genes"):
        pw.play(drifter, "po")


CORRIDOR = """
    ###########
    #o..P..1 2#
    #.#######.#
    #...3.....#
    ###########
"""


def test_a_scenario_shows_what_each_character_sees():
    scenario = pw.Scenario(CORRIDOR, edible_times={"pinky": 49}, last_moves={pw.BLINKY: "left"})
    view = scenario.view()
    assert [(g.visible, g.dangerous, g.edible) for g in view.ghosts] == [
        (True, True, False),
        (True, False, True),
        *[(False, False, False)] * 2,
    ]
    assert view.distance_to(view.ghost(0).node) == 12 and view.legal_moves == (
        Move.RIGHT,
        Move.LEFT,
    )
    assert view.position(view.nearest_power_pill()) == (4, 4) and view.sees_pill(view.pill_node(0))
    assert scenario.view("blinky").legal_moves == (Move.LEFT,)
    assert not scenario.view("inky").pacman.visible
    assert scenario.move("starter") == Move.LEFT
    assert scenario.move("po", "pinky") == Move.DOWN
    with pytest.raises(pw.InputError, match="known: blinky, pinky, inky, pacman"):
        scenario.view("sue")


def test_digits_name_the_ghosts():
    view = pw.Scenario("########\n#4 P G #\n########").view()
    assert [ghost.visible for ghost in view.ghosts] == [True, False, False, True]
    assert view.position(view.ghost(pw.SUE).node) == (4, 4)


def test_ghosts_that_are_not_drawn_never_come_out():
    ticks = pw.Scenario("######\n#P  G#\n######").record("random", "po", ticks=600).to_frame()
    assert ticks.lives.iloc[-1] == 0 and ticks.level.max() == 0
    assert ticks.pinky_node.nunique() == 1 and ticks.blinky_node.nunique() > 1


def test_an_imagined_game_holds_what_is_seen_and_what_is_put_there():
    view = pw.Scenario(CORRIDOR).view()
    future, hidden = view.imagine(), view.pill_node(view.pill_count - 1)
    assert future.ghost(2).lair_time == 255 and not future.sees_pill(hidden)
    future.put_pill(hidden)
    future.place(pw.INKY, view.power_pill_node(0), Move.RIGHT, edible_time=9)
    waits, charges = future.copy(), future.copy()
    for _ in range(6):
        waits.request(pw.BLINKY, Move.RIGHT)
        waits.step(Move.RIGHT)
        charges.step(Move.RIGHT)
    assert (waits.lives, charges.lives, future.clock, view.clock) == (3, 2, 0, 0)
    assert waits.sees_pill(hidden) and waits.ghost(pw.INKY).edible_time == 3
    with pytest.raises(ValueError, match="say where to put her"):
        pw.Scenario(CORRIDOR).view("inky").imagine()
