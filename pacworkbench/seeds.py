"""Many random streams from one seed, so that nothing is scored on seeds that chose it."""

from enum import IntEnum

import numpy as np

from .errors import Seed, Settings, unknown


def draw_seeds(rng: np.random.Generator, shape: int | tuple[int, ...]) -> np.ndarray:
    """Seeds of games."""
    return rng.integers(2**63, size=shape)


class Purpose(IntEnum):
    """What random numbers are for. Each purpose has streams of its own."""

    BREEDING = 0
    TRAINING = 1
    PLAYOFF = 2
    FRESH = 3
    CONTROL = 4
    FINAL = 5


class Seeds(Settings):
    """The streams of an experiment: one for each purpose and repeat.

    A purpose is one of `Purpose`, or its name. More repeats leave the other streams as they are.
    """

    seed: Seed

    def __init__(self, seed: int) -> None:
        super().__init__(seed=seed)

    def stream(self, purpose: Purpose | str, repeat: int = 0) -> np.random.SeedSequence:
        if isinstance(purpose, str):
            if purpose.upper() not in Purpose.__members__:
                raise unknown("purpose", purpose, [known.name.lower() for known in Purpose])
            purpose = Purpose[purpose.upper()]
        return np.random.SeedSequence(self.seed, spawn_key=self._spawn_key(purpose, repeat))

    def _spawn_key(self, purpose: int, repeat: int) -> tuple[int, ...]:
        return purpose, repeat

    def rng(self, purpose: Purpose | str, repeat: int = 0) -> np.random.Generator:
        return np.random.default_rng(self.stream(purpose, repeat))

    def games(self, purpose: Purpose | str, count: int, repeat: int = 0) -> np.ndarray:
        """The seeds of `count` games."""
        return draw_seeds(self.rng(purpose, repeat), count)

    def one(self, purpose: Purpose | str, repeat: int = 0) -> int:
        """The first of those, for one game or for a call that takes one seed."""
        return int(self.games(purpose, 1, repeat)[0])


class CallSeeds(Seeds):
    """The streams of a call given a plain seed. Its first repeat is the call without repeats."""

    def _spawn_key(self, purpose: int, repeat: int) -> tuple[int, ...]:
        return (purpose, repeat) if repeat else (purpose,)
