from pathlib import Path

import matplotlib
import matplotlib.pyplot as plt
import pytest

import pacworkbench as pw
from pacworkbench.display import figures
from pacworkbench.statistics import mean_intervals
from pacworkbench.studies import Output, Study

matplotlib.use("Agg")
ODD_NAME = "<b>&_%"
ROOT = Path(__file__).parents[1]
# For a process that compiles everything anew and plays little.
QUICK_TO_COMPILE = {"NUMBA_OPT": "1"}
# The long files go first, so that two processes finish together. The first fills the compile cache
# for the rest, while those that cannot use the cache run beside it.
FIRST = ["sight_contract", "mazes", "notebooks", "gpu", "command", "browser", "own_controllers"]


def pytest_collection_modifyitems(items):
    places = {f"test_{name}": place for place, name in enumerate(FIRST)}
    items.sort(key=lambda item: places.get(item.path.stem, len(places)))


@pytest.fixture(scope="session")
def shared():
    """Reference data and users' samples, which are not part of the repository."""
    folder = ROOT.parent / "shared"
    if not (folder / "reference").is_dir():
        pytest.skip("the reference data in ../shared is absent")
    return folder


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


@pytest.fixture
def odd_run(tmp_path):
    """The folder of a finished run in which every text is ODD_NAME."""
    output = Output(Study(output_dir=str(tmp_path / "out/a")), ODD_NAME)
    table = pw.RuleTable.random(1).named(ODD_NAME)
    games = pw.trial([table, "po"], "po_pacman", range(5)).rename(columns={"controller": "team"})
    scores = mean_intervals(games, ["team"], ["score"])
    output.table("scores", scores, ODD_NAME)
    output.figure("scores", figures.estimates(scores, "score", ["team"]), ODD_NAME)
    output.replays("champion", [pw.record("po_pacman", table, 1)], ODD_NAME)
    output.finish()
    return output.folder
