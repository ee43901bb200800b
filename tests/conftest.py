from pathlib import Path

import matplotlib
import matplotlib.pyplot as plt
import pytest

matplotlib.use("Agg")
ROOT = Path(__file__).parents[1]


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
