"""What the two studies past the papers share: opponents as parameters, and fresh games."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import AfterValidator, Field

from ..arena.tuning import Opponent, evolve
from ..engine.rules import Rules
from ..engine.state import CAUGHT, ENDINGS
from ..errors import InputError
from ..players import Controller, ControllerLike, SearchPacman, find
from .study import Purpose, Several, Study


def _pacman_entry(entry: Any) -> dict[str, Any]:
    entry = dict(entry) if isinstance(entry, Mapping) else {"pacman": entry}
    if "pacman" not in entry:
        raise ValueError("expected a name, or a mapping of `pacman` and rules' options")
    return entry


# Each is a name, or a mapping of `pacman`, perhaps her `simulations`, and options of the rules.
Pacmen = Several[Annotated[Any, AfterValidator(_pacman_entry)]]
FreshGames = Annotated[int, Field(ge=2, le=1_000_000, strict=True)]


class BeyondStudy(Study):
    def opponents(self, entries: Sequence[Mapping[str, Any]]) -> list[Opponent]:
        return [self._opponent(**entry) for entry in entries]

    def _opponent(
        self, pacman: ControllerLike, simulations: int | None = None, **options: Any
    ) -> Opponent:
        player, rules = find("pacman", pacman), Rules(**dict(self.rules) | options)
        if simulations is not None:
            if not isinstance(player, SearchPacman):
                raise InputError(f"simulations: {player.name} does not search")
            player = player.with_options(simulations=simulations)
        notes = {
            f"{rules.pacman_sight} sight": "pacman_sight" in options,
            f"from maze {rules.first_maze}": rules.first_maze,
            f"{simulations} simulations": simulations,
        }
        name = ", ".join([player.name, *(words for words, holds in notes.items() if holds)])
        return Opponent(name, player, rules)

    def whole_seed(self, purpose: Purpose, repeat: int = 0) -> int:
        """For a call that takes one seed and derives its own streams."""
        return int(self.game_seeds(purpose, 1, repeat)[0])

    def trained(
        self, given: Controller, against: Any, seed: int, settings: dict[str, Any]
    ) -> dict[str, Any]:
        """`pw.evolve` as a unit of work: the champion's `genes`, and the `history`."""
        options = {"rules": self.rules, "workers": self.workers, "checkpoints": self.checkpoints}
        run = evolve(given, against, seed=seed, fresh_games=1, **settings | options)
        return {"genes": run.champion.genes, "history": run.history}

    def fresh(
        self, pacman: Controller | str, team: Controller | str, rules: Rules, games: int
    ) -> pd.DataFrame:
        """Games on seeds that no training uses. A team that needs full sight gets it."""
        if find("ghosts", team).behaviour.needs_full_sight:
            rules = rules.model_copy(update={"ghost_sight": "full"})
        seeds = self.game_seeds(Purpose.FRESH, games)
        played = self.play(pacman, team, seeds, rules)
        return played.assign(ran_out_the_clock=played["ending"] != ENDINGS[CAUGHT])

    def against(
        self, team: Controller | str, opponents: Sequence[Opponent], games: int
    ) -> pd.DataFrame:
        frames = [
            self.fresh(o.controller, team, o.rules, games).assign(pacman=o.name) for o in opponents
        ]
        return pd.concat(frames, ignore_index=True)


def geometric_mean(values: Any) -> float:
    return float(np.exp(np.log(np.maximum(values, 1e-9)).mean()))
