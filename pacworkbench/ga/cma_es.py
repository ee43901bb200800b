"""Hansen's covariance matrix adaptation, from the `cma` package."""

from typing import Annotated, Any

import numpy as np
from numpy.random import Generator
from pydantic import Field

from ..errors import Integer, Number
from .optimiser import MAX_POPULATION, Optimiser, Search
from .spaces import Space

_FULL_COVARIANCE = 150  # coordinates; with more it adapts only their variances


class CMA(Optimiser):
    population: Annotated[Integer, Field(ge=4, le=MAX_POPULATION)] = 100
    spread: Annotated[Number, Field(gt=0, le=1)] = 0.2  # the first deviation, as a share of a range

    def search(self, rng: Generator, space: Space, start: np.ndarray | None) -> Search:
        return _Strategy(self, rng, space, start)


class _Strategy(Search):
    def __init__(
        self, settings: CMA, rng: Generator, space: Space, start: np.ndarray | None
    ) -> None:
        import cma  # slow to import

        self.space = space
        self.rng = rng
        self.sign = 1 if settings.goal == "min" else -1
        mean = np.full(space.width, 0.5) if start is None else space.encode(start)
        options = {
            "popsize": settings.population,
            "CMA_diagonal": space.width > _FULL_COVARIANCE,
            "AdaptSigma": cma.sigma_adaptation.CMAAdaptSigmaCSA,
            "CMA_mirrors": 0,
            "randn": self._normal,
            "seed": np.nan,  # leaves NumPy's global generator alone
            "verbose": -9,
        }
        padded = np.resize(mean, max(space.width, 2))  # it needs two coordinates
        self.strategy: Any = cma.CMAEvolutionStrategy(padded, settings.spread, options)
        self.founders = self._ask()

    def _normal(self, *shape: int) -> np.ndarray:
        return self.rng.standard_normal(shape)

    def _genomes(self, points: Any) -> np.ndarray:
        """A point past an edge of the space is reflected back into it."""
        return self.space.decode(1 - abs(np.array(points)[:, : self.space.width] % 2 - 1))

    def _ask(self) -> np.ndarray:
        self.points = self.strategy.ask()
        return self._genomes(self.points)

    def breed(self, genomes: np.ndarray, fitness: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        self.strategy.tell(self.points, (self.sign * fitness).tolist())
        return self._ask(), np.arange(len(genomes))

    def centre(self) -> list[np.ndarray]:
        return list(self._genomes([self.strategy.mean]))
