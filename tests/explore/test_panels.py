import re
import shutil
import time

import pandas as pd
import pytest
from conftest import ODD_NAME

import pacworkbench as pw
from pacworkbench import cbr, ga
from pacworkbench.arena.live import LiveGame
from pacworkbench.explore import Arcade, EvolutionPanel, RunBrowser, StateSlider, played_games
from pacworkbench.explore.evolution_panel import _evolved
from pacworkbench.studies import Output, Study


def test_the_run_browser(odd_run, tmp_path):
    assert "No finished runs" in RunBrowser(tmp_path / "nothing").content.children[0].value
    browser = RunBrowser(tmp_path)
    assert browser.content.children[-1].children[0].children[-1].replays[0].setup.ghosts == ODD_NAME
    shutil.copytree(odd_run, odd_run.with_name("b"))
    browser.refresh()
    assert [name for name, _ in browser.runs.options] == ["out/a", "out/b"]
    browser.runs.index = 1
    assert "out/b" in browser.content.children[0].children[0].value


def test_runs_are_told_apart_by_preset_or_else_by_option(tmp_path):
    for name, rules in {"a": "cig2017", "b": "cig2018", "c": pw.Rules(sight_limit=7)}.items():
        Output(Study(output_dir=str(tmp_path / name), rules=rules), "A run").finish()
    assert [label for label, _ in RunBrowser(tmp_path).runs.options] == [
        "a: rules=cig2017",
        "b: rules=cig2018",
        "c: sight_limit=7 tick_limit=null",
    ]


def test_the_panel_gives_the_same_run_as_the_library_each_time():
    settings = {"generations": 3, "population": 6, "games_per_individual": 1, "rules": "cig2018"}
    panel = EvolutionPanel(**settings)
    optimiser = ga.Algorithm(
        goal="min", population=6, children=1, crossover="uniform", mutation_rate=0.005
    )
    options = {"games": 1, "start": "random", "seed": pw.Seeds(1), "rules": "cig2018"}
    table = pw.RuleTable.random(0)
    expected = pw.evolve(table, "po_pacman", optimiser=optimiser, generations=3, **options).history
    for _ in range(2):
        panel.start()
        pd.testing.assert_frame_equal(panel.wait().history, expected)
        assert panel.status.value == "Finished at generation 3."
    for generation in range(4):
        panel.generation.value = generation
        panel.wait()
        assert panel.player.replays[-1].score == expected.best[generation]


def test_a_new_panel_stops_the_one_that_it_replaces():
    old = EvolutionPanel(generations=100_000, population=4, games_per_individual=1)
    old.start()
    while not re.match(r"Generation \d\d", old.status.value):
        time.sleep(0.01)
    EvolutionPanel()
    stopped = old.wait()
    assert old.status.value == f"Stopped at generation {len(stopped.history) - 1}."

    settings = old._settings | {"generations": len(stopped.history) - 1}
    whole = _evolved(settings)
    pd.testing.assert_frame_equal(stopped.history, whole.history)
    pd.testing.assert_frame_equal(stopped.scores, whole.scores)


def test_the_state_slider_redraws():
    slider = StateSlider(
        cbr.Segmentation(cbr.observe("teacher", "legacy", [1, 2], rules="original"))
    )
    before, slider.slider.value = bytes(slider.picture.value), 20
    assert bytes(slider.picture.value) != before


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
    monkeypatch.setattr(arcade._screen, "send", lambda message, *_: said.append(message))
    steer(arcade, 1)
    arcade.end_game()
    arcade.end_game()
    assert (len(arcade.replays), arcade.files) == (1, [])
    assert "not saved" in said[-1]["note"]


def tell(arcade, action, **more):
    arcade._hear(arcade, {"action": action, "seed": str(arcade._game.seed), **more}, [])


def steer(arcade, ticks, move=pw.Move.RIGHT):
    for _ in range(ticks):
        tell(arcade, "move", move=move)


def test_a_game_goes_on_from_its_last_tick_even_without_a_pause(tmp_path):
    first = Arcade(folder=tmp_path)
    steer(first, 5)
    first.end_game()
    steer(first, 30)

    second = Arcade(folder=tmp_path)
    pd.testing.assert_frame_equal(second._replay.to_frame(), first._replay.to_frame())
    assert [len(replay) for replay in second.replays] == [6]
    second.end_game()
    steer(second, 2)
    second.end_game()
    assert [len(replay) for replay in played_games(tmp_path)] == [6, 31, 3]
    assert len({replay.setup.seed for replay in second.replays}) == 3
    assert not list(tmp_path.glob("*.moves"))


def test_two_arcades_never_overwrite_each_others_play(tmp_path):
    first = Arcade(folder=tmp_path)
    steer(first, 5)
    second = Arcade(folder=tmp_path)
    steer(first, 10)
    steer(second, 20, pw.Move.LEFT)
    first.end_game()
    second.end_game()
    assert [len(replay) for replay in played_games(tmp_path)] == [26, 16]


def test_a_paused_game_outlasts_other_rules_changed_ghosts_and_a_damaged_file(tmp_path):
    first = Arcade(pw.RuleTable.random(1).named("mine"), folder=tmp_path)
    steer(first, 100)
    tell(first, "pause")
    (tmp_path / "game_7.txt.json").write_text("damaged")
    (tmp_path / "game_7.txt").touch()

    assert Arcade(rules="classic", folder=tmp_path).replays == []
    changed = Arcade(pw.RuleTable.random(2).named("mine"), folder=tmp_path)
    assert len(changed._replay) == 1
    pd.testing.assert_frame_equal(changed.replays[0].to_frame(), first._replay.to_frame())
