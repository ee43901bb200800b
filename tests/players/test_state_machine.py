import itertools

import numpy as np
import pytest
from scene import Scene

import pacworkbench as pw
from pacworkbench.display import figures
from pacworkbench.engine.moves import BLINKY, DOWN, LEFT, PACMAN, PINKY, RIGHT, UP
from pacworkbench.engine.state import PLAYING
from pacworkbench.players.state_machine import STATES


def decide(scene, machine):
    move = scene.move_of("pacman", machine, PACMAN)
    return STATES[scene.match["agents"]["reason"][PACMAN]], move


def by_the_paper(scene, edible_distance, hunter_distance, edible_time, pills, radius):
    """The machine written out plainly, for full sight."""
    maze, here = scene.maze, scene.body(PACMAN)["node"]
    distance, node = maze["distance"], maze["nodes"][here]
    exits = [move for move in range(4) if node["exits"] >> move & 1]
    left = maze["pill_nodes"][scene.pills]
    few = (distance[here, left] <= radius).sum() < pills
    if outside := [ghost for ghost in scene.game["ghosts"] if ghost["lair_time"] == 0]:
        ghost = min(outside, key=lambda ghost: distance[here, ghost["node"]])
        gap, gaps = distance[here, ghost["node"]], distance[ghost["node"], node["neighbours"]]
        if few and ghost["edible_time"] == 0 and gap < hunter_distance:
            return "Runaway", max(exits, key=gaps.__getitem__)
        if few and ghost["edible_time"] >= max(edible_time, 1) and gap < edible_distance:
            return "Ghosting", min(exits, key=gaps.__getitem__)
    return "Pilling", min(exits, key=lambda move: distance[node["neighbours"][move], left].min())


@pytest.mark.parametrize(
    ("thresholds", "radius"),
    [
        ((100, 5, 0, 61), 40),
        ((40, 12.5, 80, 14.5), 40),
        ((60, 9, 30, 7), 16),
        ((90, 6, 9, 200), None),
    ],
)
def test_every_move_of_whole_games_follows_the_paper(thresholds, radius):
    machine, seen = pw.StateMachine(*thresholds, pill_radius=radius), set()
    for seed in range(3):
        scene = Scene(seed, pacman_sight="full", ghost_sight="full", first_maze=seed)
        while scene.game["ending"] == PLAYING:
            expected = by_the_paper(scene, *thresholds, radius or np.inf)
            assert decide(scene, machine) == expected
            seen.add(expected[0])
            scene.play_tick(machine, "starter")
    assert seen == set(STATES)


def test_only_the_closest_ghost_counts_and_edible_time_is_a_reading():
    scene = Scene(pacman_sight="full")
    scene.put(PACMAN, 24, 16)
    scene.keep_pills((24, 12), (24, 20))
    scene.put(BLINKY, 34, 16)
    scene.put(PINKY, 18, 16, edible_time=20)
    assert decide(scene, pw.StateMachine(50, 50, 20, 50)) == ("Ghosting", LEFT)
    assert decide(scene, pw.StateMachine(50, 50, 21, 50)) == ("Pilling", UP)
    assert decide(scene, pw.StateMachine(50, 50, 21, 50, use_edible_time=False))[0] == "Ghosting"
    scene.put(PINKY, 24, 8)
    assert decide(scene, pw.StateMachine(50, 50, 20, 3)) == ("Runaway", RIGHT)
    scene.keep_pills((24, 20))
    assert decide(scene, pw.StateMachine(50, 50, 20, 1)) == ("Pilling", DOWN)


def test_usage_and_its_figure():
    replay = pw.record("evolved_machine", "starter", 1, rules="classic")
    states = [replay.explanations["pacman"][reason] for reason in replay.reasons[:, PACMAN]]
    usage = pw.StateMachine.usage([replay, replay])
    assert usage.ticks.tolist() == [2 * states.count(state) for state in STATES]
    steps = list(itertools.pairwise(states))
    assert usage.to_runaway.tolist() == [2 * steps.count((s, "Runaway")) for s in STATES[:2]] + [0]
    texts = [text.get_text() for text in figures.state_machine(usage).texts]
    assert {"Runaway", f"{usage.to_runaway[0]:,}"} <= set(texts)
    with pytest.raises(pw.InputError, match="StateMachine"):
        pw.StateMachine.usage([pw.record("starter", "po")])


def test_bad_thresholds():
    with pytest.raises(pw.InputError, match="hunter_distance: should be a finite number"):
        pw.StateMachine(1, np.nan, 1, 1)


def test_the_shipped_machine_beats_starter():
    assert (
        pw.play("evolved_machine", "starter", 2000, seed=2027, rules="classic").score.mean() >= 4500
    )
