"""`demonstrations`: what a controller saw and did, to learn from."""

from functools import partial

import numpy as np

from ..arena.games import Request
from ..arena.kernel import RESULT
from ..arena.pairing import Pairing
from ..arena.parallel import Workers, finished, on_cluster
from ..engine.moves import NEUTRAL
from ..engine.rules import RulesLike
from ..errors import InputError, unknown
from ..players import ControllerLike, Side
from ..progress import stop_if_checking
from ..seeds import draw_seeds
from .lockstep import Lockstep, SteppedBatch
from .observer import Observation, Observer
from .policy import Policy
from .steps import CHARACTERS_OF, Stepping

_CHUNK = 16  # games for one thread: few, since a good teacher is a slow one


def demonstrations(
    pacman: ControllerLike,
    ghosts: ControllerLike,
    games: int = 100,
    *,
    side: Side = "pacman",
    ticks_per_step: int = 1,
    observation: Observation = "features",
    rules: RulesLike = "cig2017",
    seed: int = 0,
    workers: Workers = None,
    progress: bool = True,
) -> tuple[np.ndarray, np.ndarray]:
    """One side's observations and actions in the games that `pw.play` would play, game by game.

    A step's action is the last move that the teacher asked for during it. A ghost has a row only
    for the steps in which it chose a move.
    """
    if side not in CHARACTERS_OF:
        raise unknown("side", side, CHARACTERS_OF)
    pairing = Pairing(pacman, ghosts, rules)
    for player in (pairing.pacman, pairing.ghosts):
        if isinstance(player, Policy):
            raise InputError(f"{player.name} is a Policy, so cannot play in demonstrations")
    request = Request(games=games, seed=seed, workers=workers)
    ticks = Stepping(ticks_per_step=ticks_per_step).ticks_per_step
    observer = Observer(side, observation, pairing.rules)
    stop_if_checking()

    batch = SteppedBatch(pairing, {})
    if not on_cluster(workers):  # compile once, on the thread that hears Ctrl-C
        batch.set_up()
        observer.compile()
    seeds = draw_seeds(np.random.default_rng(request.seed), request.games)
    chunks = [seeds[start : start + _CHUNK] for start in range(0, len(seeds), _CHUNK)]
    work = partial(_demonstrate, batch, side, observer, ticks)
    done = dict(finished(work, chunks, request.workers, list(map(len, chunks)), "game", progress))
    observations, actions = zip(*(done[number] for number in sorted(done)), strict=True)
    return np.concatenate(observations), np.concatenate(actions)


def _demonstrate(
    batch: SteppedBatch, side: Side, observer: Observer, ticks: int, seeds: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    results = np.zeros(len(seeds), RESULT)
    results["seed"] = seeds
    games = Lockstep(batch, results)  # which has a simulator for each of so few
    playing, seen, noted = [], [], []
    for numbers in games.steps(ticks, noting=True):
        noted.append(games.actions.copy())  # in the step before
        games.actions[:] = NEUTRAL
        playing.append(numbers)
        seen.append(observer.observe(games.workspace, numbers))
    noted = [*noted[1:], games.actions]
    done = [actions[numbers] for actions, numbers in zip(noted, playing, strict=True)]

    game_by_game = np.concatenate(playing).argsort(kind="stable")
    observations = np.concatenate(seen)[game_by_game].reshape(-1, *observer.shape)
    actions = np.concatenate(done)[game_by_game][:, CHARACTERS_OF[side]].ravel()
    if side == "ghosts":
        return observations[actions != NEUTRAL], actions[actions != NEUTRAL]
    return observations, actions
