import pandas as pd
import pytest

import pacworkbench as pw
from pacworkbench import cbr
from pacworkbench.arena.live import LiveGame
from pacworkbench.explore import Arcade, StateSlider
from pacworkbench.studies import AcquisitionStudy, LearningStudy
from pacworkbench.studies.cbr_acquisition import AcquisitionResults
from pacworkbench.studies.study import Purpose

SMALL = {"population": 4, "generations": 1, "games_per_individual": 2, "rounds": 1, "repeats": 1}
SMALL |= {"games_per_round": 5, "trial_games": 5, "fresh_games": 5}


def test_points_are_scored_on_fresh_seeds_against_the_reactive_cases():
    study = AcquisitionStudy(repeats=2, demonstrations=3, test_games=8, states=150)
    results = study.run()
    runs = results.runs[results.runs.repeat == 0].set_index("merged_to")
    assert runs.states.tolist()[1:] == [150, 99, 29]
    player = cbr.CasePlayer(results.segmentation.cases(29))
    games = pw.play(player, "legacy", seeds=study.game_seeds(Purpose.FRESH, 8), rules="original")
    assert runs.loss_percent["29"] == pytest.approx(
        100 - 100 * games.score.mean() / runs.score["none"]
    )
    slider = StateSlider(results.segmentation)
    before, slider.slider.value = bytes(slider.picture.value), 20
    assert bytes(slider.picture.value) != before


@pytest.mark.parametrize(
    ("loss", "verdicts"),
    [(2, ["holds", "holds"]), (10, ["undecided", "holds"]), (30, ["contradicted"] * 2)],
)
def test_verdicts(loss, verdicts):
    runs = pd.DataFrame(
        {"merged_to": ["99", "29"] * 2, "loss_percent": [loss] * 2 + [loss + 0.2] * 2}
    )
    assert (
        AcquisitionResults(AcquisitionStudy(), runs, None).verdicts().verdict.tolist() == verdicts
    )
    other = AcquisitionResults(AcquisitionStudy(rules="classic"), runs, None).verdicts()
    assert other.loss_percent_paper.isna().all()


def test_the_improved_case_base_beats_the_reactive_one_by_half():
    results = LearningStudy(repeats=1, rounds=3, generations=5).run()
    reactive, improved = (
        pw.play(player, "legacy", 1000, seed=2027, rules="original").score.mean()
        for player in (results.reactive, results.champion)
    )
    assert improved >= 1.5 * reactive
    assert results.champion.cases.uses.sum() > 0


def test_replay_files_can_teach(tmp_path):
    replay = pw.record("starter", "starter", 1, rules="classic")
    replay.save(tmp_path / "game.txt")
    study = LearningStudy(**SMALL, replay_files=[str(tmp_path / "game.txt")], rules="classic")
    results = study.run()
    pd.testing.assert_frame_equal(results.reactive.cases, cbr.acquire(replay))
    assert "of_teacher_percent" not in results.table()
    with pytest.raises(pw.InputError, match="the cases are of maze a"):
        study.model_copy(update={"rules": pw.Rules("original")}).run()
    with pytest.raises(pw.InputError, match="replay_files: there is no file"):
        LearningStudy(replay_files=["nowhere.txt"])


@pytest.mark.parametrize("rules", ["original", pw.Rules(tick_limit=30)])
def test_a_live_game_is_the_game_of_the_same_moves(rules):
    expected = pw.record("random_nonrev", "po", 5, rules=rules)
    ticks, game = expected.to_frame(), LiveGame("po", rules, 5, "you")
    for move in ticks.pacman_last_move.cat.codes[: ticks.pacman_eaten.idxmax() or None]:
        assert not game.over
        replay = game.step(move)
    pd.testing.assert_frame_equal(replay.to_frame(), ticks[: len(replay)])
    assert replay.setup.rules == expected.setup.rules
    while not game.over:
        replay = game.step(pw.Move.UP)
    assert replay.states["lives"][-1] == 0 or len(replay) == 30


def test_a_game_that_cannot_be_saved_is_still_kept_once(tmp_path, monkeypatch):
    (tmp_path / "taken").touch()
    arcade, said = Arcade(folder=tmp_path / "taken"), []
    monkeypatch.setattr(arcade, "send", lambda message, *_: said.append(message))
    arcade._hear(arcade, {"seed": str(arcade._game.seed), "move": 1}, [])
    arcade.end_game()
    arcade.end_game()
    assert (len(arcade.replays), arcade.files) == (1, [])
    assert "not saved" in said[-1]["kept"]
