import shutil

import pandas as pd
import pytest
from conftest import ODD_NAME

import pacworkbench as pw
from pacworkbench import cbr, ga
from pacworkbench.arena.live import LiveGame
from pacworkbench.explore import Arcade, EvolutionPanel, RunBrowser, StateSlider


def test_the_run_browser(odd_run, tmp_path):
    assert "No finished runs" in RunBrowser(tmp_path / "nothing").content.children[0].value
    browser = RunBrowser(tmp_path)
    assert browser.content.children[-1].replays[0].setup.ghosts == ODD_NAME
    shutil.copytree(odd_run, odd_run.with_name("b"))
    browser.refresh()
    assert [name for name, _ in browser.runs.options] == ["out/a", "out/b"]
    browser.runs.index = 1
    assert "Parameters of b" in browser.content.children[0].value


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
        assert panel.player.replays[-1].score == expected.best[generation]


def test_a_new_panel_stops_the_one_that_it_replaces():
    old = EvolutionPanel(generations=100_000, population=4, games_per_individual=1)
    old.start()
    EvolutionPanel()
    assert len(old.wait().history) < 100_000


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
    monkeypatch.setattr(arcade, "send", lambda message, *_: said.append(message))
    arcade._hear(arcade, {"seed": str(arcade._game.seed), "move": 1}, [])
    arcade.end_game()
    arcade.end_game()
    assert (len(arcade.replays), arcade.files) == (1, [])
    assert "not saved" in said[-1]["kept"]
