import numpy as np
import pandas as pd
import pytest
from scene import Scene

import pacworkbench as pw
from pacworkbench import cbr
from pacworkbench.cbr import attributes
from pacworkbench.cbr.episodes import NO_OUTCOME, what_followed
from pacworkbench.cbr.reuse import NO_CASE
from pacworkbench.cbr.segmentation import residual_uncertainty
from pacworkbench.compiler.jit import compiled
from pacworkbench.engine.moves import BLINKY, INKY, LEFT, PACMAN, PINKY, RIGHT, UP


def record(pacman, seed, **options):
    return pw.record(pacman, "legacy", seed, **{"rules": "original"} | options)


@pytest.fixture(scope="module")
def episodes():
    return cbr.acquire(record("teacher", seed) for seed in range(10))


@compiled
def described(view):
    attributes.describe(view, view.notepad[0])


def test_attributes():
    scene = Scene(mazes=["original"], fruit=True, pacman_sight="full")
    scene.put(PACMAN, 24, 4, RIGHT)
    scene.put(BLINKY, 24, 56)
    scene.put(PINKY, 14, 4, edible_time=50)
    scene.put(INKY, 104, 116)
    scene.keep_pills((24, 12), (104, 12))
    scene.game["fruit"]["node"], scene.game["fruit_time"] = scene.node(48, 20), 9
    scene.ask(described, PACMAN)
    assert dict(
        zip(cbr.ATTRIBUTES, scene.workspace.notepads["rows"][0, PACMAN, 0], strict=False)
    ) == {
        **{"power": 1, "open_up": 0, "open_right": 1, "open_down": 1, "open_left": 1},
        **{"blinky_distance": 13, "pinky_distance": 3, "inky_distance": 48, "sue_distance": 255},
        **{"ghost_distance": 3, "ghost_edible": 1, "power_pill_distance": 22, "fruit_distance": 10},
        **{"heading": RIGHT, "pill_direction": 2, "ghost_direction": LEFT},
    }


@pytest.mark.parametrize(
    ("pacman", "rules"), [("teacher", "original"), ("starter", "classic"), ("random", "original")]
)
def test_episodes_follow_the_replay_cell_by_cell(pacman, rules):
    replay = record(pacman, 2, rules=rules)
    ticks, found = replay.to_frame(), cbr.acquire(replay)
    nodes = Scene().maze["nodes"] if rules == "classic" else Scene(mazes=["original"]).maze["nodes"]
    first = found[found.maze == found.maze[0]]
    going = first[first.outcome != NO_OUTCOME]
    steps = np.array([(0, -4), (4, 0), (0, 4), (-4, 0)])[going.action.cat.codes]
    for axis, step in zip("xy", steps.T, strict=True):
        moved = nodes[axis][going.outcome] - nodes[axis][going.cell]
        assert ((moved == step) | (abs(moved) == 108)).all()  # or through a tunnel
    assert (going.outcome.to_numpy() == found.cell[going.index + 1]).all()
    assert found.time.tolist() == list(range(len(found)))
    assert found.died.sum() == ticks.pacman_eaten.sum()
    assert 0.9 * replay.score <= found.points.sum() <= replay.score


def test_conditions_hold_only_what_she_saw():
    replay = pw.record("po_pacman", "po", 1)
    seen, everything = cbr.acquire(replay), cbr.acquire(pw.Replay(replay.states), rules="classic")
    hidden = seen.blinky_distance != everything.blinky_distance
    assert 0.3 < hidden.mean() < 1 and (seen.blinky_distance[hidden] == attributes.ABSENT).all()


def test_a_replay_without_notes_needs_its_rules():
    replay = pw.record("po_pacman", "po", 1)
    bare = pw.Replay(replay.states)
    assert cbr.acquire(bare, rules="cig2017")[cbr.ATTRIBUTES].equals(
        cbr.acquire(replay)[cbr.ATTRIBUTES]
    )
    for given, rules, message in (
        (bare, None, "does not say what the teacher could see"),
        (bare, "original", "fruit"),
        (replay, "classic", "recorded with another sight"),
    ):
        with pytest.raises(pw.InputError, match=f"rules: .*{message}"):
            cbr.acquire(given, rules=rules)


def test_a_java_replay_teaches(shared):
    cases = cbr.acquire(pw.Replay.load(shared / "samples/replay_long.txt"), rules="classic")
    assert len(cases) > 500 and set(cases.maze) == {0, 1}
    assert pw.play(cbr.CasePlayer(cases), "starter", 20, rules="classic").score.mean() > 500


@pytest.mark.parametrize(("k", "graded"), [(1, False), (1, True), (5, False), (32, True)])
@pytest.mark.parametrize("copies", [1, 25])  # enough to overflow one block of the scan
@pytest.mark.parametrize("ties", ["time", "earliest"])
def test_retrieval_agrees_with_brute_force(episodes, k, graded, copies, ties):
    rng = np.random.default_rng(k)
    weights = dict(zip(cbr.ATTRIBUTES, [255, *rng.integers(0, 255, 15)], strict=True))
    cases = episodes
    if copies > 1:
        crowd = episodes[rng.random(len(episodes)) < 0.7].assign(cell=episodes.cell[0], action="L")
        cases = pd.concat([crowd, episodes], ignore_index=True)
    replay = record(cbr.CasePlayer(cases, weights, k=k, graded=graded, ties=ties), 77)
    stored, spans = cases[cbr.ATTRIBUTES].to_numpy(int), np.array(list(attributes.SPANS.values()))
    played = cbr.acquire(replay)
    assert len(played) > 100
    for episode in played.itertuples():
        (rows,) = np.nonzero(cases.cell == episode.cell)
        gaps = abs(stored[rows] - [getattr(episode, name) for name in cbr.ATTRIBUTES])
        match = np.clip(1 - gaps / spans, 0, 1) if graded else gaps == 0
        lateness = abs(cases.time[rows] - episode.time) * (ties == "time")
        nearest = rows[np.lexsort([lateness, -(match @ list(weights.values()))])[:k]]
        moves = cases.action[nearest].tolist()
        winner = nearest[np.argmax([moves.count(move) for move in moves])] if moves else NO_CASE
        assert episode.reason == winner
        assert not moves or episode.action == cases.action[winner]


def test_the_replay_shows_each_retrieval_and_its_match(episodes, tmp_path):
    record(cbr.CasePlayer(episodes), 77).save(tmp_path / "game.txt")
    replay = pw.Replay.load(tmp_path / "game.txt")
    shown, played = replay.comparisons, cbr.acquire(replay)[:60]
    assert shown["attributes"] == cbr.PAPER_ATTRIBUTES
    assert shown["now"][:60] == played[cbr.PAPER_ATTRIBUTES].to_numpy().tolist()
    assert (
        shown["case"][:60] == episodes.loc[played.reason, cbr.PAPER_ATTRIBUTES].to_numpy().tolist()
    )
    equal = np.equal(shown["now"], shown["case"])
    assert (np.array(shown["match"]) == 100 * equal).all() and not equal.all()
    assert shown["similarity"] == np.round(100 * equal.mean(axis=1)).tolist()


def test_a_cell_with_no_cases_gets_a_random_onward_move(episodes):
    replay = record(cbr.CasePlayer(episodes[:0]), 1)
    played = cbr.acquire(replay)
    assert set(played.reason) == {NO_CASE} and played.cell.nunique() > 30
    assert not any(turn in "".join(played.action[: played.died.argmax()]) for turn in ("UD", "LR"))


def test_a_list_of_moves_plays_out_blind_until_she_dies(episodes):
    walk = episodes[:1].assign(action="LR" * 400)
    other = episodes[1:2].assign(action="U")  # would be retrieved one cell on, if she looked
    played = cbr.acquire(record(cbr.CasePlayer(pd.concat([walk, other])), 1))
    assert set(played.cell) == {episodes.cell[0], episodes.cell[1]}
    assert played.reason[played.reason >= 0].tolist() == [0, 0, 0]  # once in each life


def trace(*lives):
    """Episodes through the numbered cells; cell n's action is letter n of URDL, in a cycle."""
    rows = [
        {"game": game, "time": time, "cell": cell, "action": "URDL"[cell % 4], "power": time}
        | {"outcome": [*life[1:], NO_OUTCOME][time], "maze": 0, "points": 10, "died": False}
        for game, life in enumerate(lives)
        for time, cell in enumerate(life)
    ]
    return pd.DataFrame(rows).assign(**dict.fromkeys(cbr.ATTRIBUTES[1:], 0))


def test_a_trace_worked_out_on_paper():
    """Games 1-2-3 (twice), 1-2-4 and 5-4 make seven steps; h is the entropy of a coin.

    RU(2, 1) = 0, since 2 follows 1 always and only. RU(1, 2) = 1, since nothing enters 1.
    RU(3, 2) = (3/7) h(2/3) / h(2/7) = 0.3936 / 0.8631 = 0.4560.
    RU(2, 3) = 1, since nothing leaves 3.
    RU(4, 5) = (6/7) h(1/6) / h(2/7) = 0.6455 and RU(4, 2) = 0.9931.
    So 1 and 2 merge first, at 0.5. Four steps remain:
    RU(3, 12) = (3/4) h(2/3) / h(1/2) = 0.6887, and RU(4, 5) = (3/4) h(1/3) / h(1/2) is the same.
    The earlier pair wins the tie, at 0.8444.
    """
    both, into, out_of = np.array([(3, 3, 3), (2, 2, 3), (1, 2, 1), (1, 2, 3), (0, 3, 0)]).T
    expected = [0, 0.4560, 0.6455, 0.9931, 1]
    assert residual_uncertainty(both, into, out_of, 7) == pytest.approx(expected, abs=1e-4)
    segmentation = cbr.Segmentation(trace([1, 2, 3], [1, 2, 3], [1, 2, 4], [5, 4]))
    assert segmentation.merges.uncertainty[:2].tolist() == pytest.approx([0.5, 0.8444], abs=1e-4)
    assert segmentation.states(threshold=0.49).state.tolist() == [1, 2, 3, 4, 5]
    assert segmentation.states(threshold=0.8).state.tolist() == [1, 1, 3, 4, 5]
    assert segmentation.states(3).state.tolist() == [1, 1, 1, 4, 5]
    cases = segmentation.cases(3)[["state", "time", "power", "action", "outcome", "points"]]
    assert cases.to_numpy().tolist() == [
        [1, 0, 0, "RDL", NO_OUTCOME, 30],
        [1, 0, 0, "RDL", NO_OUTCOME, 30],
        [1, 0, 0, "RD", 4, 20],
        [4, 2, 2, "U", NO_OUTCOME, 10],
        [5, 0, 0, "R", 4, 10],
        [4, 1, 1, "U", NO_OUTCOME, 10],
    ]


def test_merging_keeps_every_move_and_never_crosses_a_death(episodes):
    segmentation = cbr.Segmentation(episodes)
    assert len(segmentation.cases(10_000)) == len(episodes)
    for states in (100, 10):
        cases = segmentation.cases(states)
        assert cases.state.nunique() == states
        assert "".join(cases.action) == "".join(episodes.action)
        assert cases.died.sum() == episodes.died.sum()
    assert len(segmentation.cases(1)) == (episodes.outcome == NO_OUTCOME).sum()


def test_revise_retain_and_forget():
    cases, played = trace([1, 2, 3, 4]), trace([1, 2], [1, 2], [3])
    played = played.assign(reason=[0, 1, 0, 1, NO_CASE], died=[False, True, False, False, False])
    played["followed"] = what_followed(played)
    assert played.followed.tolist() == pytest.approx([-406.5, -490, 18.5, 10, 10])
    revised = cbr.revise(cbr.revise(cases, played[:2]), played[2:])
    assert revised.uses.tolist() == [2, 2, 0, 0]
    assert revised.value.tolist() == pytest.approx([-194, -240, 0, 0])
    assert cbr.forget(revised, least=-200).cell.tolist() == [1, 3, 4]
    assert len(cbr.forget(revised, uses=3)) == 4
    assert cbr.retain(revised, played).cell.tolist() == [1, 2, 3, 4, 1]
    assert cbr.retain(revised, played[::-1]).cell.tolist() == [1, 2, 3, 4, 1]
    assert len(cbr.forget(pd.concat([revised, cases]))) == 2 + 4  # unused cases always stay
    with pytest.raises(pw.InputError, match="played with these cases"):
        cbr.revise(cases[1:], played)


def test_parquet_round_trip(episodes, tmp_path):
    for cases in (episodes, cbr.Segmentation(episodes).cases(50)):
        cbr.save(cases, tmp_path / "cases.parquet")
        pd.testing.assert_frame_equal(cbr.load(tmp_path / "cases.parquet"), cases)
    (tmp_path / "cases.parquet").write_text("maze,cell")
    with pytest.raises(pw.InputError, match=r"cases\.parquet: not a Parquet file"):
        cbr.load(tmp_path / "cases.parquet")


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"action": "X"}, {}, "row 0: action should be made of the letters URDL"),
        ({"action": ""}, {}, "row 0: action"),
        ({"cell": 50000}, {}, "row 0: cell should be a whole number"),
        ({"power": np.nan}, {}, "row 0: power should be a whole number"),
        ({}, {"weights": {"powr": 1}}, "did you mean 'power'"),
        ({}, {"weights": {"power": -1}}, "weights.power: "),
        ({}, {"weights": {"power": 0}}, "at least one"),
        ({}, {"k": 33}, "k: "),
    ],
)
def test_bad_case_bases(episodes, change, options, message):
    with pytest.raises(pw.InputError, match=message):
        cbr.CasePlayer(episodes.assign(**change), **options)


def test_the_original_maze_has_300_cells():
    maze = Scene(mazes=["original"]).maze
    nodes = maze["nodes"][: maze["node_count"] - 1]
    assert ((nodes["x"] % 4 == 0) & (nodes["y"] % 4 == 0)).sum() == 300
    assert (maze["pill_count"], maze["power_pill_count"]) == (240, 4)


def test_fruit_comes_once_a_level_and_is_worth_more_each_level(tmp_path):
    replay = pw.record("teacher", "random", 1, rules="original")
    ticks, there = replay.to_frame(), replay.states["fruit_time"] > 0
    came = ticks[1:][there[1:] & ~there[:-1]]
    assert came.level.is_unique and len(came) > 5 and set(came.pills_left) == {240 - 70}
    others = ticks.filter(regex="(blinky|pinky|inky|sue)_eaten").any(axis=1)
    gains = ticks.score.diff() - 10 * ticks.pill_eaten - 50 * ticks.power_pill_eaten
    gone = ticks[1:][~there[1:] & there[:-1] & ~others[1:]]
    points, lasted = gains[gone.index], gone.tick - gone.level.map(came.set_index("level").tick)
    assert (points > 0).any() and ((points == 750 * (gone.level + 1)) | (points == 0)).all()
    assert lasted.max() == 375
    replay.save(tmp_path / "game.txt")
    pd.testing.assert_frame_equal(
        cbr.acquire(pw.Replay.load(tmp_path / "game.txt")), cbr.acquire(replay)
    )
    assert not pw.record("teacher", "random", 1, rules="classic").states["fruit_time"].any()


def teacher_does(scene):
    move = scene.move_of("pacman", "teacher", PACMAN)
    return move, ["plans", "keeps", "flees"][scene.match["agents"]["reason"][PACMAN]]


def test_the_teacher_goes_for_the_closest_thing_round_the_ghosts():
    scene = Scene(mazes=["original"], pacman_sight="full")
    scene.put(PACMAN, 24, 20, UP)
    scene.keep_pills((48, 20))
    assert teacher_does(scene) == (RIGHT, "plans")
    scene.put(PINKY, 8, 20, edible_time=99)
    assert teacher_does(scene) == (LEFT, "plans")
    scene.put(PINKY, 36, 20)  # attacking, and in the way
    move, why = teacher_does(scene)
    assert move != RIGHT and why == "plans"
    scene.put(PINKY, 44, 20)  # too near the pill for any path
    assert teacher_does(scene)[1] == "flees"


def test_the_teacher_keeps_a_shortest_safe_path_while_the_target_stands():
    scene, said = Scene(mazes=["original"], pacman_sight="full"), []
    scene.put(PACMAN, 24, 20, UP)
    scene.keep_pills((48, 20), (104, 116))
    while scene.game["pills_left"] == 2:
        scene.put(PINKY, 36, 20)
        move, why = teacher_does(scene)
        said += [why] if all(axis % 4 == 0 for axis in scene.where(PACMAN)) else []
        scene.game["ghosts"]["lair_time"][[0, 2, 3]] = 99
        scene.tick(move)
    assert said == ["plans"] + ["keeps"] * 13  # up 4 cells, across 6 and down 4


def test_natural_mistakes(episodes):
    mistakes = {
        "start on maze a, but the cases are of maze original": lambda: pw.play(
            cbr.CasePlayer(episodes), "po"
        ),
        "in order, and not merged": lambda: cbr.Segmentation(episodes.sort_values("cell")),
        "lacks game": lambda: cbr.Segmentation(episodes.drop(columns="game")),
        "episodes: expected a DataFrame": lambda: cbr.revise(episodes, [record("teacher", 1)]),
        "weights: should be a valid dictionary": lambda: cbr.CasePlayer(episodes, ["heading"]),
        "not 'game.txt'; see Replay.load": lambda: cbr.acquire("game.txt"),
        "there are none": lambda: cbr.acquire([]),
        "controller of type DataFrame": lambda: pw.play(episodes, "po"),
    }
    for message, mistake in mistakes.items():
        with pytest.raises(pw.InputError, match=message):
            mistake()


def test_a_case_base_replays_its_own_demonstrations(episodes):
    def endings(player):
        games = pw.play(player, "legacy", seeds=range(10), rules="original")
        return games[["score", "ticks"]].to_numpy()

    shown = endings("teacher")
    assert (endings(cbr.CasePlayer(episodes)) == shown).all()
    assert (endings(cbr.CasePlayer(episodes, ties="earliest")) == shown).all(axis=1).sum() <= 1


def test_time_alone_and_random_ties(episodes):
    played = cbr.acquire(record(cbr.CasePlayer(episodes, weights={}), 50))
    for episode in played[played.reason != NO_CASE].itertuples():
        rivals = episodes[episodes.cell == episode.cell]
        assert episode.reason == (rivals.time - episode.time).abs().idxmin()
    player = cbr.CasePlayer(episodes, weights={}, ties="random")
    firsts = pd.concat(cbr.acquire(record(player, seed))[:1] for seed in range(300))
    counts = firsts.reason.value_counts()
    assert len(counts) == (episodes.cell == firsts.cell.iloc[0]).sum() and counts.max() < 20


def test_the_controls_merge_neighbours_by_their_seed_and_corridors_first(episodes):
    def merges(order, seed):
        return cbr.Segmentation(episodes, order, seed).merges

    assert merges("random", 1).equals(merges("random", 1))
    assert not merges("random", 1).equals(merges("random", 2))
    exits = episodes.filter(like="open_").sum(axis=1).groupby(episodes.cell).first()
    for order, alone in (("corridors", True), ("random", False)):
        states = cbr.Segmentation(episodes, order, 1).states(150).set_index("cell").state
        sizes = states.map(states.value_counts())
        assert (sizes[exits > 2] == 1).all() == alone
