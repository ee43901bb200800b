"""What the papers report and claim, as data. A column `X_paper` goes beside our `X`."""

from .paper import Claim, Paper

__all__ = ["Claim", "Paper"]
