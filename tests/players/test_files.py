"""Every kind of controller has genes, options and a file, and released files still open."""

import json

import pytest
from conftest import ROOT

import pacworkbench as pw
from pacworkbench import cbr

RELEASED = ROOT / "tests/released"
RULES = pw.Rules("classic", tick_limit=400)


def turner(view):
    view.memory.count += 1
    return int(view.genes.way[0] + view.memory.count // view.genes.every) % 4


MINE = pw.pacman(turner, genes={"every": (1, 40), "way": (0, 4, 2)}, memory={"count": 0})


def scores(controller):
    sides = (controller, "po") if controller.side == "pacman" else ("starter", controller)
    return pw.play(*sides, 3, rules=RULES).score.tolist()


@pytest.mark.parametrize(
    ("make", "genes", "options"),
    [
        (lambda: pw.RuleTable.random(1), {"genome": 2}, {}),
        (lambda: pw.StateMachine(9, 9, 9, 90), {"hunter_distance": 60}, {"pill_radius": None}),
        (lambda: pw.NetworkGhosts(hidden=0), {"genome": 1}, {"messages": False}),
        (lambda: pw.SearchPacman(simulations=4), {"death": 5}, {"simulations": 5}),
        (
            lambda: cbr.CasePlayer(cbr.observe("starter", "po", [1], rules=RULES)),
            {"heading": 9},
            {"k": 3},
        ),
        (lambda: pw.find("ghosts", "legacy"), {}, {}),
        (lambda: MINE, {"every": 7}, {"compiled": False}),
    ],
)
def test_any_controller_is_changed_saved_and_loaded_alike(tmp_path, make, genes, options):
    given = make()
    before = scores(given)
    changed = given.with_genes(**genes).with_options(**options)
    changed.save(tmp_path / "mine.json")
    loaded = pw.load_controller(tmp_path / "mine.json", turner if given is MINE else None)
    assert isinstance(loaded, pw.Controller) and loaded.name == "mine"
    assert (loaded.gene_values, scores(loaded)) == (changed.gene_values, scores(changed))
    assert dict(loaded.options).items() >= options.items()
    assert (changed.gene_values != given.gene_values) == bool(genes) and scores(given) == before
    with pytest.raises(pw.InputError, match="unknown parameter 'colour'"):
        given.with_options(colour=1)


def test_a_users_file_needs_its_function(tmp_path):
    MINE.save(tmp_path / "mine.json")
    with pytest.raises(pw.InputError, match=r"mine\.json: .*its function too"):
        pw.load_controller(tmp_path / "mine.json")
    with pytest.raises(pw.InputError, match="unknown gene 'every'"):
        pw.load_controller(tmp_path / "mine.json", pw.pacman(turner, genes={"other": (0, 1)}))


def test_what_the_first_release_wrote_opens_whole_and_plays_the_same_games():
    run, expected = pw.load_run(RELEASED), json.loads((RELEASED / "expected.json").read_text())
    players = run.champions | {"own": pw.load_controller(RELEASED / "own.json", MINE)}
    assert {name: scores(player) for name, player in players.items()} == expected["scores"]
    assert run.champions["own"] == players["own"].gene_values
    assert run.tables["scores"].to_dict("list") == expected["table"]
    (replay,) = run.replays["game"]
    again = pw.record("po_pacman", "po_comm", replay.setup.seed, rules=replay.setup.rules)
    assert again.to_frame().equals(replay.to_frame()) and again.explanations == replay.explanations
