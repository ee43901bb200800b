from pathlib import Path

import matplotlib
import matplotlib.pyplot as plt
import pytest

import pacworkbench as pw
from pacworkbench.display import figures
from pacworkbench.studies import Output, SingleRun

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
    study = SingleRun(
        generations=1, population=4, fresh_games=5, output_dir=str(tmp_path / "out/a")
    )
    results, output = study.run(), Output(study, ODD_NAME)
    table = pw.RuleTable(results.best().genes, ODD_NAME)
    scores = results.compare(table, "po")
    output.table("scores", scores, ODD_NAME)
    output.figure("scores", figures.estimates(scores, "score", ["team"]), ODD_NAME)
    output.replays("champion", [pw.record("po_pacman", table, 1)], ODD_NAME)
    output.finish()
    return output.folder
