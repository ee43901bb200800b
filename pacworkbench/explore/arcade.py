"""Play Pac-Man with the arrow keys, and keep the games as replays."""

import itertools
from os import PathLike
from pathlib import Path
from typing import Any

import anywidget
import numpy as np
import traitlets

from ..arena.live import LiveGame
from ..arena.replay import Replay
from ..display import payload
from ..display.web_files import web
from ..engine.moves import Move
from ..engine.rules import RulesLike
from ..errors import Seed, Settings
from ..players import Controller
from ..seeds import draw_seeds
from ..storage.files import located


class _Choices(Settings):
    seed: Seed
    name: str


class Arcade(anywidget.AnyWidget):
    """The browser keeps time and sends a move each tick; the engine answers with what happened.

    Each game goes into `replays`, and into a new file in `folder`, when it ends or is ended.
    """

    _esm = web("unpack.js", "draw.js", "screen.js", "arcade.js")
    _css = web("player.css")

    frame = traitlets.Bytes().tag(sync=True)  # the whole picture, for a view that has just opened

    def __init__(
        self,
        ghosts: Controller | str = "legacy",
        rules: RulesLike = "original",
        *,
        seed: int = 0,
        name: str = "you",
        folder: str | PathLike[str] | None = None,
    ) -> None:
        choices = _Choices(seed=seed, name=name)
        self.folder = located("outputs/played" if folder is None else folder).absolute()
        self.replays: list[Replay] = []
        self.files: list[Path] = []
        self._rng = np.random.default_rng(choices.seed)
        self._setting = (ghosts, rules)
        self._name = choices.name
        super().__init__()
        self._start()
        self.on_msg(self._hear)

    def _start(self) -> None:
        self._game = LiveGame(*self._setting, int(draw_seeds(self._rng, 1)[0]), self._name)
        self._replay = self._game.step(Move.NEUTRAL)
        self.frame = payload.pack_moment(self._replay, boards=True)

    def _hear(self, widget: Any, message: dict[str, Any], buffers: Any) -> None:
        """A message about an earlier game was on its way when that game ended."""
        if message["seed"] != str(self._game.seed):
            return
        maze = self._replay.states["maze"][-1]
        if "move" in message and not self._game.over:
            self._replay = self._game.step(Move(message["move"]))
        if "move" not in message or self._game.over:
            self.end_game()
        else:
            moment = payload.pack_moment(
                self._replay, boards=maze != self._replay.states["maze"][-1]
            )
            self.send({}, [moment])

    def end_game(self) -> None:
        """Keep the game under way, if it has begun, and set up the next."""
        if len(self._replay) > 1:
            self.replays.append(self._replay)
            self.send({"kept": f"Score {self._replay.score:,}, {self._save()}."})
        self._start()

    def _save(self) -> str:
        """Write the game to a new file, and say what became of it."""
        paths = (self.folder / f"game_{number}.txt" for number in itertools.count(1))
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            self._replay.save(path := next(path for path in paths if not path.exists()))
        except OSError as error:  # a widget's handler has no cell to show it in
            return f"kept in replays but not saved: {error}"
        self.files.append(path)
        return f"kept as {path.name}"
