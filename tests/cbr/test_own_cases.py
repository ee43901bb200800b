"""Attributes of one's own, and ghosts' cases."""

import numpy as np
import pandas as pd
import pytest

import pacworkbench as pw
from pacworkbench import cbr
from pacworkbench.cbr.reuse import NO_CASE
from pacworkbench.studies import Output, Study


def way(view):
    return view.towards(view.pacman.node) if view.pacman.visible else pw.UNKNOWN


def share_left(view):
    return view.pills_left / view.pill_count


def record(pacman, ghosts, seed, rules="classic"):
    return pw.record(pacman, ghosts, seed, rules=rules)


WAY, SHARE = {"way": way}, {"share": share_left}


@pytest.fixture(scope="module")
def chases():
    return cbr.observe(
        "starter", "aggressive", range(30), side="ghosts", attributes=WAY, rules="classic"
    )


@pytest.fixture(scope="module")
def meals():
    return cbr.observe("starter", "legacy", range(5), attributes=SHARE, rules="classic")


def test_a_ghosts_episodes_are_its_own_choices(chases):
    assert set(chases.ghost) == {0, 1, 2, 3} and chases.died.any()
    assert (chases.action.cat.codes == chases.way).all()  # which is all that `aggressive` does
    following = chases.shift(-1)[chases.outcome >= 0]
    assert (following.cell == chases.outcome[chases.outcome >= 0]).all()
    assert (chases.followed[chases.died] > 0).mean() > 0.9


def test_ghosts_with_an_attribute_of_ones_own_come_near_their_teacher(chases):
    team = cbr.CasePlayer(chases, attributes=WAY)
    ours, theirs, idle = (
        pw.play("starter", ghosts, 300, rules="classic").score.mean()
        for ghosts in (team, "aggressive", "random")
    )
    assert abs(ours - theirs) < abs(ours - idle) / 2


@pytest.mark.parametrize("options", [{}, {"graded": True}, {"spans": {"share": 0.1}}])
def test_retrieval_with_a_float_agrees_with_brute_force(meals, options):
    weights = {"share": 255, "power": 100}
    player = cbr.CasePlayer(meals, weights, attributes=SHARE, ties="earliest", **options)
    replay = record(player, "legacy", 77)
    span = options.get("spans", {}).get("share", np.ptp(meals.share) if options else 1e-12)
    played = cbr.acquire(replay, attributes=SHARE).query("reason != @NO_CASE")
    for episode in played.itertuples():
        rivals = meals[meals.cell == episode.cell]
        costs = np.floor(16 * 255 * np.minimum(abs(rivals.share - episode.share) / span, 1) + 1e-9)
        assert episode.reason == (costs + 1600 * (rivals.power != episode.power)).idxmin()
    assert replay.comparisons["attributes"] == ["power", "share"] and len(played) > 50


def test_an_attribute_sees_only_what_its_character_could():
    def sees_her(view):
        return view.pacman.visible

    replay = record("po_pacman", "po", 1, "cig2017")
    cases = cbr.acquire(replay, side="ghosts", attributes={"sees": sees_her})
    assert 0 < cases.sees.mean() < 0.5 and (cases.sees == (cases.pacman_distance != 255)).all()


def test_a_team_is_explained_revised_segmented_evolved_and_saved(chases, tmp_path):
    team = cbr.CasePlayer(chases, attributes=WAY)
    replay = record("starter", team, 99)
    shown = replay.comparisons
    assert shown["attributes"][-1] == "way" and set(shown["who"]) == {
        "Blinky",
        "Pinky",
        "Inky",
        "Sue",
    }
    assert all("case" in text for text in replay.explanations["ghosts"].values())

    played = cbr.acquire(replay, side="ghosts", attributes=WAY)
    revised = cbr.revise(chases, played)
    assert revised.uses.sum() == (played.reason != NO_CASE).sum()
    learnt = team.with_cases(cbr.retain(cbr.forget(revised, uses=1), played))
    assert not learnt.cases.equals(revised)

    evolved = pw.evolve(
        learnt, ("starter", "classic"), generations=1, games=1, fresh_games=0
    ).champion
    assert list(evolved.weights) == [*cbr.GHOST_ATTRIBUTES, "way"]
    evolved.save(tmp_path / "team.json")
    loaded = pw.load_controller(tmp_path / "team.json", attributes=WAY)
    assert record("starter", loaded, 5).score == record("starter", evolved, 5).score
    with pytest.raises(pw.InputError, match="your functions for way"):
        pw.load_controller(tmp_path / "team.json")

    output = Output(Study(output_dir=str(tmp_path / "run")), "Mine")
    output.controller("champion", evolved)
    output.finish()
    assert len(pw.load_run(tmp_path / "run").champions["champion"]) == len(learnt.cases)


@pytest.mark.parametrize("states", [1_000, 10])
def test_a_team_replays_its_demonstration_from_reactive_or_merged_cases(states):
    rules = pw.Rules("classic", random_reversals=False)  # whose draws an illegal move would shift
    shown = record("starter", "legacy2", 4, rules)
    cases = cbr.Segmentation(cbr.acquire(shown, side="ghosts")).cases(states)
    assert (cases.action.str.len().max() > 1) == (states == 10)
    again = record("starter", cbr.CasePlayer(cases), 4, rules)
    assert (again.score, len(again)) == (shown.score, len(shown))


def test_missing_functions_are_named_whatever_was_done_to_the_table(meals, tmp_path):
    cbr.save(meals, tmp_path / "c.parquet")
    for cases in (cbr.load(tmp_path / "c.parquet"), pd.concat([meals[:5], meals]), meals[:0]):
        with pytest.raises(pw.InputError, match="your functions for share"):
            cbr.CasePlayer(cases)
    assert "share" not in cbr.CasePlayer(meals, {"power": 1}).weights


def test_stored_games_notice_an_edited_attribute(meals, tmp_path):
    def games(scale, **options):
        own = {"share": lambda view: scale * share_left(view)}
        player = cbr.CasePlayer(meals, {"share": 1}, attributes=own, graded=True)
        return pw.play(player, "legacy", 5, rules="classic", **options)

    assert not games(1.0, checkpoints=tmp_path).equals(games(0.5, checkpoints=tmp_path))


def careless(view):
    return view.pacman.node


def test_a_failing_attribute_is_named_with_its_line(chases):
    line = r"`return view.pacman.node`: ValueError: that character is out of sight"
    with pytest.raises(pw.InputError, match=f"way failed after tick .*{line}"):
        cbr.acquire(
            record("starter", "po", 1, "cig2017"), side="ghosts", attributes={"way": careless}
        )
    with pytest.raises(pw.ControllerError, match=f"in the attribute 'way'.*{line}"):
        pw.play("starter", cbr.CasePlayer(chases, attributes={"way": careless}))


@pytest.mark.parametrize(
    ("attributes", "message"),
    [
        ({"cell": way}, "has a column 'cell'"),
        ({"my way": way}, "should be a name"),
        ([way], "expected a dict"),
        ({"way": 3}, "way should be a plain function"),
        ({"dice": lambda view: view.below(6)}, r"dice uses \.below"),
        ({"pair": lambda view: (1, 2)}, "'pair' should compile and return a number"),
        ({"odd": lambda view: np.nan}, "odd gave NaN"),
    ],
)
def test_bad_attributes(attributes, message):
    with pytest.raises(pw.InputError, match=message):
        cbr.acquire(record("random", "po", 1), attributes=attributes)
