"""`Policy`: a function from a batch of observations to actions, as a player."""

import math
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from .. import progress as meters
from ..arena.parallel import finished
from ..compiler.interrupts import interruptible, start_beating
from ..engine.moves import CHARACTERS, MOVES
from ..engine.streams import split_mix
from ..engine.view import View
from ..errors import InputError
from ..players import Controller, Side
from ..players.controller import Behaviour
from ..storage.keys import NoKey
from .lockstep import Lockstep, SteppedBatch
from .observer import Observation, Observer, checked_observation
from .steps import CHARACTERS_OF, Stepping

_CHUNK = 2_048  # games for one thread or worker
_FIRST_DRAW = 6  # earlier outputs of a game's seed seed its characters and the next episode
_ACTING = threading.RLock()  # so a user's function need not be safe for threads


class PolicyBatch(SteppedBatch):
    """The games of a pairing in which one side or both are policies."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._policies = [
            (player, Observer(player.side, player.observation, self.rules))
            for player in self.players
            if isinstance(player, Policy)
        ]

    def chunks(self, results: np.ndarray, threads: int = 1, largest: int = 0) -> list[np.ndarray]:
        """The same whatever the workers, as a network may round otherwise in another batch."""
        return [results[start : start + _CHUNK] for start in range(0, len(results), _CHUNK)]

    def play_here(self, results: np.ndarray, workers: Any, progress: bool) -> None:
        _, lineup, _, _ = self.set_up()  # on this thread, which may be the one that hears Ctrl-C
        for policy, observer in self._policies:
            with _naming(policy):
                observer.compile()
        chunks = self.chunks(results)
        all_compiled = all(each.behaviour.compiled for each in lineup.controllers)
        if len(chunks) > 1 and workers != 1 and all_compiled:
            list(finished(self.play, chunks, workers, list(map(len, chunks)), "game", progress))
            return
        with meters.bar(len(results), "game", progress) as bar:
            for chunk in chunks:
                bar.update(len(self.play(chunk)))

    def play(self, chunk: np.ndarray) -> np.ndarray:
        start_beating()
        games = Lockstep(self, chunk)
        ticks = math.gcd(*(policy.options.ticks_per_step for policy, _ in self._policies))
        for step, numbers in enumerate(games.steps(ticks)):
            for policy, observer in self._policies:
                held = policy.options.ticks_per_step
                due = numbers if held == ticks else numbers[games.clocks[numbers] % held == 0]
                if len(due):
                    _act(policy, observer, games, due, is_first=step == 0)
        return chunk


@contextmanager
def _naming(policy: "Policy") -> Iterator[None]:
    """Say whose observation is at fault, since both sides may have one."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{policy.name}: {error}") from error.__cause__


def _act(
    policy: "Policy", observer: Observer, games: Lockstep, numbers: np.ndarray, is_first: bool
) -> None:
    """Set a policy's actions in some simulators."""
    characters = CHARACTERS_OF[policy.side]
    with _naming(policy):
        observations = observer.observe(games.workspace, numbers).reshape(-1, *observer.shape)
    draws = _draws(games, numbers, characters) if policy.options.sample else None
    try:
        if is_first:
            actions = _repeated_actions(policy, observations, draws)
        else:
            actions = _actions(policy, observations, draws)
    except BaseException as error:
        game, character = divmod(error.row if isinstance(error, BadAction) else 0, len(characters))
        games.workspace.simulators["asked"][numbers[game]] = characters[character]
        raise games.failure(error, numbers[game])  # noqa: B904 (it sets its own cause)
    games.actions[numbers, characters.start : characters.stop] = actions.reshape(len(numbers), -1)


def _draws(games: Lockstep, numbers: np.ndarray, characters: range) -> np.ndarray:
    """A number from 0 to 1 for each row, which its game's seed, clock and character decide."""
    seeds: Any = games.workspace.simulators["seed"][numbers, None]
    places: Any = _FIRST_DRAW + len(CHARACTERS) * games.clocks[numbers, None] + np.array(characters)
    return np.ravel(split_mix(seeds, places)) / 2**48


class BadAction(ValueError):
    """What a policy returned is no action. `row` is the first at fault."""

    def __init__(self, message: str, row: Any = 0) -> None:
        super().__init__(message)
        self.row = int(row)


def _repeated_actions(policy: "Policy", observations: np.ndarray, draws: Any) -> np.ndarray:
    """Ask twice, to catch a policy whose games no seed would decide."""
    actions = _actions(policy, observations.copy(), draws)
    differs = actions != _actions(policy, observations, draws)
    if differs.any():
        raise BadAction(
            "it gave two different actions for one observation; choose the best action, or return "
            "probabilities and give sample=True, so that a seed fixes the game",
            differs.argmax(),
        )
    return actions


def _actions(policy: "Policy", observations: np.ndarray, draws: Any) -> np.ndarray:
    with _ACTING, interruptible():
        answer = policy.act(observations)
        if isinstance(answer, tuple) and len(answer) == 2 and np.ndim(answer[0]):
            raise BadAction("it returned a pair; return only the actions, as in predict(...)[0]")
        answer = np.asarray(answer).copy()
    return _checked(answer, len(observations)) if draws is None else _sampled(answer, draws)


def _checked(actions: np.ndarray, count: int) -> np.ndarray:
    if actions.shape != (count,):
        raise BadAction(
            f"it returned shape {actions.shape}; {count} observations need an action each, "
            f"so shape ({count},)"
        )
    if actions.dtype.kind not in "iu":
        raise BadAction(f"it returned {actions.dtype}; an action is an integer from 0 to 4")
    wrong = actions.astype(np.uint64) >= MOVES  # a negative one becomes huge
    if wrong.any():
        row = wrong.argmax()
        raise BadAction(f"it returned {actions[row]}; an action is an integer from 0 to 4", row)
    return actions


def _sampled(chances: np.ndarray, draws: np.ndarray) -> np.ndarray:
    if chances.shape != (len(draws), MOVES) or chances.dtype.kind not in "biuf":
        raise BadAction(
            f"it returned {chances.dtype} of shape {chances.shape}; sample=True needs a "
            f"probability for each move, so shape ({len(draws)}, {MOVES})"
        )
    totals = chances.cumsum(axis=1, dtype=float)
    sound = (chances >= 0).all(axis=1) & (abs(totals[:, -1] - 1) < 0.01)
    if not sound.all():
        row = sound.argmin()
        raise BadAction(f"it returned {chances[row]}, not probabilities that sum to 1", row)
    return (totals > draws[:, None] * totals[:, -1:]).argmax(axis=1)


class _Options(Stepping):
    side: Literal["pacman", "ghosts"]
    sample: bool


def _needs_a_batch(view: View) -> int:
    raise InputError("a Policy cannot be asked about one view; use pw.play or pw.record")


class Policy(Controller):
    """A player whose `act(observations)` returns an action for each row.

    Its games advance together, so `act` is called once a step for many of them. `observation` and
    `ticks_per_step` are as in the environments. For the side "ghosts", each ghost has a row. With
    `sample`, `act` returns five probabilities a row, and the game's seed draws the action.
    """

    OPTIONS = _Options
    BATCH = PolicyBatch

    def __init__(
        self,
        act: Callable[[np.ndarray], ArrayLike],
        ticks_per_step: int = 1,
        *,
        observation: Observation = "features",
        side: Side = "pacman",
        sample: bool = False,
        name: str | None = None,
    ) -> None:
        if not callable(act):
            raise InputError(f"act: should be a function of a batch of observations, not {act!r}")
        own_name = getattr(act, "__name__", "")
        name = name or (own_name if own_name.isidentifier() else "policy")
        behaviour = Behaviour(side, _needs_a_batch, every_tick=True, compiled=False)
        super().__init__(name, behaviour, ticks_per_step=ticks_per_step, side=side, sample=sample)
        self.act, self.observation = act, checked_observation(observation)

    def remade(self, name: str, options: dict[str, Any]) -> Self:
        return type(self)(self.act, observation=self.observation, name=name, **options)

    def __key__(self) -> Any:
        """A user's Python may read anything."""
        raise NoKey

    def content(self, path: Path) -> dict[str, Any]:
        raise InputError(f"{self.name} is a Policy, which no file can hold; save its model instead")
