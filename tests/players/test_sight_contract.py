"""Whatever a character cannot see, changing it never changes what the character does."""

import numpy as np
import pytest
from scene import Scene

import pacworkbench as pw
from pacworkbench.compiler.jit import compiled
from pacworkbench.engine.moves import PACMAN
from pacworkbench.engine.state import PLAYING
from pacworkbench.engine.tables import pack_pills
from pacworkbench.players import REGISTRY
from pacworkbench.players.controller import Behaviour, Controller

CONTROLLERS = [*REGISTRY["pacman"].values(), *REGISTRY["ghosts"].values(), pw.RuleTable.random(1)]
CONTROLLERS.append(pw.RuleTable.random(2, random_if_illegal=True, looks_only_at_choices=True))
CONTROLLERS.append(pw.MessageRules(pw.MessageRules().space.sample(np.random.default_rng(1), 1)[0]))
SIGHTS = [("line", 100), ("line", 12), ("forward", 100), ("radius", 30), ("full", 100)]


def visible_nodes(scene, who):
    """Sight worked out afresh, without the engine's code."""
    sight = scene.rules.pacman_sight if who == PACMAN else scene.rules.ghost_sight
    maze, body = scene.maze, scene.body(who)
    nodes = maze["nodes"][: maze["node_count"]]
    dx, dy = (nodes[axis] - nodes[axis][body["node"]] for axis in "xy")
    span = abs(dx) + abs(dy)
    radius = span <= scene.rules.sight_limit
    line = radius & ((dx == 0) | (dy == 0)) & (maze["distance"][body["node"], : len(nodes)] == span)
    ahead = [dy < 0, dx > 0, dy > 0, dx < 0, False][body["last_move"]]
    forward = line & (ahead | (span == 0))
    return {"full": span >= 0, "radius": radius, "line": line, "forward": forward}[sight]


def scramble_hidden(scene, who, rng):
    seen, game, maze = visible_nodes(scene, who), scene.game, scene.maze
    for other in set(range(5)) - {who}:
        body, agent = scene.body(other), scene.match["agents"][other]
        agent["stream"]["state"], agent["request"] = rng.integers(2**48), rng.integers(5)
        agent["memory"] = rng.integers(1000, size=len(agent["memory"]))
        scene.workspace.notepads["rows"][0, other] = rng.integers(1000)
        if not seen[body["node"]]:
            body["node"], body["last_move"] = rng.choice(np.flatnonzero(~seen)), rng.integers(5)
            body["edible_time"], body["lair_time"] = rng.integers(100, size=2) * rng.integers(
                2, size=2
            )
    pills, ordinary = scene.pills, maze["pill_count"]
    for kind in (np.arange(ordinary), ordinary + np.arange(maze["power_pill_count"])):
        hidden = kind[~seen[maze["pill_nodes"][kind]]]
        pills[hidden] = rng.permutation(pills[hidden])  # the counts are common knowledge
    game["pills"] = pack_pills(pills, len(game["pills"]))
    game["stream"]["state"], game["multiplier"] = rng.integers(2**48), 2 ** rng.integers(4)
    if not (game["fruit_time"] and seen[game["fruit"]["node"]]) and not seen.all():
        game["fruit"]["node"], game["fruit_time"] = (
            rng.choice(np.flatnonzero(~seen)),
            rng.integers(2),
        )
    game["last_reversal"] = rng.integers(100)
    post = scene.match["post"]
    unreadable = np.ones(post["counts"].shape, bool)
    if who != PACMAN:
        unreadable[game["clock"] % 4, who] = False
    post["counts"][unreadable] = rng.integers(3, size=unreadable.sum())
    for field in ("value", "stamp"):
        post["inboxes"][field][unreadable] = rng.integers(1000)


def behaviour_of(scene, controller, who):
    """Its move, what it then remembers and has drawn, and what it sent."""
    before = scene.match["post"]["counts"].copy()
    move = scene.move_of(controller.behaviour.side, controller, who)
    agent, post = scene.match["agents"][who], scene.match["post"]
    sent = [
        post["inboxes"][*box, before[*box] : post["counts"][*box]].tolist()
        for box in np.argwhere(post["counts"] != before)
    ]
    pad = scene.workspace.notepads["rows"][0, who].tobytes()
    return move, pad, agent["memory"].tolist(), agent["stream"]["state"], agent["reason"], sent


def leaks(controller, sight, limit):
    """For many moments of real games, whether hidden state changed the controller's behaviour."""
    rng, side, found = np.random.default_rng(1), controller.behaviour.side, []
    players = {"pacman": "po_pacman", "ghosts": "po_comm"}
    if controller.name != "cheat":
        players[side] = controller
    for maze in range(4):
        scene = Scene(
            maze,
            pacman_sight=sight,
            ghost_sight=sight,
            sight_limit=limit,
            first_maze=maze,
            fruit=True,
        )
        while scene.game["ending"] == PLAYING and scene.game["clock"] < 600:
            for who in [PACMAN] if side == "pacman" else range(4):
                deciding = scene.maze["nodes"]["junction"][scene.body(who)["node"]]
                if rng.random() < (0.4 if deciding else 0.05 if who == PACMAN else 0.01):
                    real = scene.workspace.simulators.copy(), scene.workspace.notepads.copy()
                    expected = behaviour_of(scene, controller, who)
                    scene.workspace.simulators[:], scene.workspace.notepads[:] = real
                    scramble_hidden(scene, who, rng)
                    found.append(behaviour_of(scene, controller, who) != expected)
                    scene.workspace.simulators[:], scene.workspace.notepads[:] = real
            scene.play_tick(**players)
    assert len(found) > 50
    return sum(found)


@pytest.mark.parametrize(
    "controller", CONTROLLERS, ids=lambda each: f"{each.behaviour.side}-{each.name}"
)
def test_hidden_state_never_changes_behaviour(controller):
    for sight, limit in SIGHTS[-1:] if controller.behaviour.needs_full_sight else SIGHTS:
        assert leaks(controller, sight, limit) == 0, sight


def test_hidden_state_never_changes_a_case_players_behaviour():
    taught = (pw.record("teacher", "po", maze, rules={"first_maze": maze}) for maze in range(4))
    player = pw.cbr.CasePlayer(pw.cbr.acquire(taught), dict.fromkeys(pw.cbr.ATTRIBUTES, 1))
    for sight, limit in SIGHTS:
        assert leaks(player, sight, limit) == 0, sight


@compiled
def peeks_at_pacman(view):
    return view.towards(view._match.game.pacman.node)


@compiled
def peeks_at_pills(view):
    return view._match.game.pills[2] % 5


@compiled
def peeks_at_the_dice(view):
    return view._match.game.stream.state % 5


@pytest.mark.parametrize(
    ("side", "cheat"),
    [("ghosts", peeks_at_pacman), ("pacman", peeks_at_pills), ("pacman", peeks_at_the_dice)],
)
def test_the_contract_catches_a_cheat(side, cheat):
    assert leaks(Controller("cheat", Behaviour(side, cheat)), "line", 100) > 0


def test_a_shared_sighting_fails_the_contract_and_says_so_under_any_name():
    table = pw.RuleTable.random(1, shared_sighting=True)
    assert leaks(table, "line", 100) > 0 and table.shares_sight
    assert not any(controller.shares_sight for controller in CONTROLLERS)
    assert table.named("honest").with_genome(table.genome).name == "honest (shared sighting)"
    assert table.with_options(shared_sighting=False).name == "random_table"
