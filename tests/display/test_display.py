import base64
import copy
import io
import json
import shutil

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from conftest import ODD_NAME
from PIL import Image
from scene import Scene

import pacworkbench as pw
from pacworkbench.display import figures, maze_maps, payload
from pacworkbench.display.board import bodies
from pacworkbench.runs.report import write_report

FRAME = pd.DataFrame(
    {
        "team": [ODD_NAME, "[a|b]~^\\$x$"],
        "score_paper": [1200.4, np.nan],
        "score": [1234.5678, -20.0],
        "score_low": [1100.0, np.nan],
        "score_high": [1369.0, np.nan],
    }
)


@pytest.fixture(scope="module")
def replay():
    return pw.record("po_pacman", "po_comm", 3)


def test_figures_draw_their_data_on_the_given_axes():
    _, (left, middle, right) = plt.subplots(1, 3)
    settings = dict(plt.rcParams)
    assert figures.paper_against_ours(FRAME, "score", ["team"], ax=left) is left
    assert [line.get_xdata()[0] for line in left.lines] == [1234.5678, 1200.4]
    assert left.collections[0].get_segments()[0][:, 0].tolist() == [1100, 1369]

    games = pd.DataFrame({"team": ["_a"] * 3 + [r"$\oops$"], "score": [10, 10, 40, 20]})
    assert figures.distributions(games, ["team"], ax=middle) is middle
    shares = [patch.get_data().values - patch.get_data().baseline for patch in middle.patches]
    assert [share.max() for share in shares] == pytest.approx([200 / 3, 100])
    assert [text.get_text() for text in middle.get_yticklabels()] == ["_a", r"$\oops$"]

    grid = pd.DataFrame({"a": [2, 1, 2, 1], "b": [9, 9, 3, 3], "x": [1.0, 2, 3, 4]})
    grid = grid.assign(x_low=grid.x - 1, x_high=grid.x + 1)
    assert figures.heat_map(grid, "x", ["a"], "b", ax=right) is right
    assert right.images[0].get_array().tolist() == [[4, 2], [3, 1]]
    right.figure.canvas.draw()
    assert dict(plt.rcParams) == settings


def test_convergence_has_a_line_and_band_for_each_group():
    curves = pd.DataFrame(
        {"n": ["_a", "_a", "b", "b"], "generation": [0, 1] * 2, "best": [5.0, 4, 3, 2]}
    )
    ax = figures.convergence(curves.assign(best_low=0.0, best_high=7.0), "best", ["n"])
    assert [line.get_ydata().tolist() for line in ax.lines] == [[5, 4], [3, 2]]
    assert [band.get_paths()[0].vertices[:, 1].max() for band in ax.collections] == [7, 7]
    assert [text.get_text() for text in ax.get_legend().texts] == ["_a", "b"]


def test_heat_maps_count_every_tick_and_put_deaths_where_they_happened(replay):
    ticks = replay.to_frame()
    assert maze_maps.tile_counts([replay, replay], "visits", replay.mazes[0])[1].sum() == len(ticks)
    assert maze_maps.tile_counts([replay], "visits", replay.mazes[1])[1].sum() == 0
    tiles, deaths = maze_maps.tile_counts([replay], "deaths", replay.mazes[0])
    before = ticks.loc[np.flatnonzero(ticks.pacman_eaten) - 1, ["pacman_x", "pacman_y"]]
    assert deaths.sum() == 3
    assert all(abs(tiles[deaths > 0] - place).sum(axis=1).min() <= 2 for place in before.to_numpy())
    assert figures.maze_heat_map([replay], "deaths").collections[0].get_array().sum() == 3
    with pytest.raises(pw.InputError, match="there are none"):
        figures.maze_heat_map([])


def test_a_still_shows_its_tick(replay):
    row, ax = replay.to_frame().iloc[499], replay.plot(500)
    assert len(ax.collections[0].get_offsets()) == row.pills_left + row.power_pills_left
    assert f"Score {row.score:,}" in ax.texts[0].get_text()
    assert ax.get_title() == "po_pacman vs po_comm"
    with pytest.raises(pw.InputError, match="tick should be a whole number from 1 to"):
        replay.plot(0)


def test_gif(replay, tmp_path):
    replay.to_gif(tmp_path / "game.gif", 101, 120)
    with Image.open(tmp_path / "game.gif") as gif:
        assert (gif.n_frames, gif.info["duration"]) == (10, 80)  # equal frames would be merged
    with pytest.raises(pw.InputError, match="stop should be"):
        replay.to_gif(tmp_path / "game.gif", 50, 40)


def test_the_widget_comes_with_a_picture_and_a_tick(replay):
    data, _ = replay._repr_mimebundle_()
    assert f'alt="po_pacman vs po_comm, final score {replay.score:,}"' in data["text/html"]
    assert len(json.dumps(data)) < 150_000
    assert Image.open(io.BytesIO(base64.b64decode(data["image/png"]))).width == 400
    replay.tick = 10**6
    assert replay.tick == len(replay)
    with pytest.raises(pw.InputError, match="unknown player setting 'trail'"):
        pw.watch(replay, trail=True)


def test_settings_are_checked(replay):
    player = pw.watch(replay, sight="Pac-Man")
    assert player.sight == "pacman"
    with pytest.raises(pw.InputError, match=r"^speed: should be greater than .*, not 0$"):
        pw.watch(replay, speed=0)
    with pytest.raises(pw.InputError, match="did you mean 'blinky'"):
        player.sight = "blinkie"


def test_a_report_from_before_the_latest_command_is_ignored(replay):
    player = pw.watch(replay)
    player.tick = 700
    number, _ = player._commands["tick"]
    player.set_state({"_report": {"obeyed": number - 1, "settings": {"tick": 20}}})
    assert replay.tick == 700
    player.set_state({"_report": {"obeyed": number, "settings": {"tick": 701}}})
    assert replay.tick == 701


@pytest.mark.parametrize("ghost_sight", ["line", "forward", "radius"])
def test_the_longest_game_is_sent_in_under_a_megabyte(ghost_sight):
    rules = pw.Rules(pacman_sight="full", ghost_sight=ghost_sight)
    games = pw.play("starter", "random", 30, rules=rules)
    replay = pw.record("starter", "random", games.seed[games.ticks.idxmax()], rules=rules)
    data, _ = replay._repr_mimebundle_()
    assert len(replay) == 24_000
    assert len(replay.player.data) + len(replay.player._esm) + len(json.dumps(data)) < 1e6


def test_the_sight_overlay_is_what_the_engine_lets_each_side_see():
    rules = {"pacman_sight": "radius", "ghost_sight": "forward", "sight_limit": 30}
    replay = pw.record("po_pacman", "po", 1, rules=rules)
    characters, scene = bodies(replay.states), Scene(**rules)
    rows, sets = payload._sight(replay, characters)
    nodes = scene.maze["nodes"][: scene.maze["node_count"]]
    for who in (0, 4):
        body = characters[150, who]
        scene.put(who, *nodes[["x", "y"]][body["node"]], body["last_move"])
        seen = np.unpackbits(sets[rows[150, who]], bitorder="little")[: len(nodes)]
        assert seen.tolist() == [scene.sees(who, x, y) for x, y in nodes[["x", "y"]]]


def test_a_run_writes_every_format(odd_run):
    names = {path.name for path in odd_run.iterdir()}
    assert {f"scores.{kind}" for kind in ("csv", "md", "tex", "pdf", "png")} <= names
    assert pd.read_csv(odd_run / "scores.csv").team[0] == ODD_NAME


def test_the_report_names_a_damaged_run_and_leaves_out_an_unfinished_one(odd_run):
    for name in ("damaged", "unfinished", "prying"):
        shutil.copytree(odd_run, odd_run.with_name(name))
    (odd_run.with_name("damaged") / "run.json").write_text("{")
    (odd_run.with_name("unfinished") / "run.json").unlink()
    record = odd_run.with_name("prying") / "run.json"
    record.write_text(record.read_text().replace('"scores"', '"../a/scores"'))
    report = write_report(odd_run.parent).read_text("utf-8")
    assert report.count("<section id=") == 3 and report.count("<div data-replay=") == 1
    assert "damaged (cannot be shown)" in report and "is outside the run" in report


def test_text_stays_plain_and_inside_its_figure(replay):
    rules = pw.Rules(pacman_sight="radius", sight_limit=50, first_maze=2, tick_limit=4000)
    table = pw.RuleTable(pw.RuleTable.random(1).genes, "a name that goes on for rather a long time")
    figure = pw.record("po_pacman", table, 2**62, rules=rules).plot().figure
    figure.canvas.draw()
    assert all(figure.bbox_inches.contains(*corner) for corner in figure.get_tightbbox().corners())
    figure = figures.maze_heat_map(replay, "deaths").figure
    figure.canvas.draw()
    assert not any("$" in text.get_text() for text in figure.axes[1].get_yticklabels(which="both"))


def test_a_watched_replay_can_be_copied(replay):
    replay.tick = 5
    assert copy.deepcopy(replay).score == replay.score
