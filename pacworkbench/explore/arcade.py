"""Play Pac-Man with the arrow keys, and keep the games as replays."""

import io
import itertools
import threading
from collections.abc import Callable
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any

import anywidget
import numpy as np
from PIL import Image

from ..arena.live import LiveGame
from ..arena.replay import Replay
from ..arena.replay_notes import Notes
from ..display import payload
from ..display.stills import Camera
from ..display.web_files import web
from ..engine.moves import Move
from ..engine.rules import RulesLike
from ..errors import InputError, Seed, Settings
from ..players import Controller
from ..seeds import draw_seeds
from ..storage.files import located
from .panel import Panel, data_image
from .played import PLAYED, GameFile, game_files, journal_of


class _Choices(Settings):
    seed: Seed
    name: str


class _Screen(anywidget.AnyWidget):
    """The browser keeps time and sends a move each tick; the engine answers with what happened."""

    _esm = web("unpack.js", "draw.js", "screen.js", "arcade.js")
    _css = web("player.css", "arcade.css")


class Arcade(Panel):
    """A person plays Pac-Man against `ghosts`.

    `replays` has the finished games in `folder` with these players and rules, and `files` their
    paths. An unfinished one goes on from where it stopped.
    """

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
        self.folder = located(PLAYED if folder is None else folder).absolute()
        self.replays: list[Replay] = []
        self.files: list[Path] = []
        self._rng = np.random.default_rng(choices.seed)
        self._setting = (ghosts, rules)
        self._name = choices.name
        self._used_seeds: set[int] = set()
        self._note = ""  # what became of the latest game
        self._turn = threading.RLock()  # the browser may be heard while a cell runs
        self._screen = _Screen()
        super().__init__([self._screen])
        self._new_game()
        self._read_folder()
        self._screen.on_msg(self._hear)

    def end_game(self) -> None:
        """Keep the game under way, if it has begun, and set up the next."""
        with self._turn:
            if self._is_under_way:
                self._keep()
            if len(self._replay) > 1:
                self._new_game()
            self._show(boards=True)

    @property
    def _is_under_way(self) -> bool:
        return len(self._replay) > 1 and not self._game.over

    def _new_game(self) -> None:
        seeds = (int(draw_seeds(self._rng, 1)[0]) for _ in itertools.count())
        seed = next(seed for seed in seeds if seed not in self._used_seeds)
        self._game = LiveGame(*self._setting, seed, self._name)
        self._replay = self._game.step(Move.NEUTRAL)
        self._file = GameFile(self.folder)

    def _read_folder(self) -> None:
        """Take up the earlier games of these players under these rules."""
        for path in game_files(self.folder):
            with suppress(InputError, OSError):  # a damaged game should not cost the others
                if self._is_ours(path):
                    self._take_up(path)
        if self._game.seed in self._used_seeds and not self._is_under_way:
            self._new_game()

    def _is_ours(self, path: Path) -> bool:
        setup = Notes(path).setup
        return bool(
            setup and setup.model_copy(update={"seed": self._game.seed}) == self._replay.setup
        )

    def _take_up(self, path: Path) -> None:
        saved, journal = Replay.load(path), journal_of(path)
        if saved.setup:
            self._used_seeds.add(saved.setup.seed)
        if not (journal and self._resume(saved, path, journal)):
            self.replays.append(saved)
            self.files.append(path)

    def _resume(self, saved: Replay, path: Path, journal: Path) -> bool:
        """Play a journal's moves again. It fails if they now give another game."""
        moves = journal.read_bytes()
        if self._is_under_way or not saved.setup or not moves:
            return False
        game = LiveGame(*self._setting, saved.setup.seed, self._name)
        replay = game.step(*moves)
        if not replay.to_frame()[: len(saved)].equals(saved.to_frame()):
            return False
        self._file = GameFile(self.folder)
        self._file.take_over(path, journal)
        self._game, self._replay = game, replay
        self._note = f"Continuing {path.name}."
        if game.over:
            self._keep()
        else:
            self._write(self._file.save)
        return True

    def _hear(self, widget: Any, message: dict[str, Any], buffers: Any) -> None:
        with self._turn:
            if message["action"] == "look":
                self._show(boards=True)
            elif message["seed"] != str(self._game.seed):
                pass  # it was on its way when its game ended
            elif message["action"] == "end":
                self.end_game()
            elif message["action"] == "pause" and self._is_under_way:
                self._write(self._file.save)
            elif message["action"] == "move" and not self._game.over:
                self._play(Move(message["move"]))

    def _play(self, move: Move) -> None:
        maze = self._replay.states["maze"][-1]
        self._replay = self._game.step(move)
        self._note = ""
        self._write(self._file.note_move)
        if self._game.over:
            self._keep()
        self._show(boards=maze != self._replay.states["maze"][-1])

    def _show(self, *, boards: bool) -> None:
        moment = payload.pack_moment(self._replay, boards=boards)
        self._screen.send({"over": bool(self._game.over), "note": self._note}, [moment])

    def _keep(self) -> None:
        self.replays.append(self._replay)
        if self._write(self._file.finish):
            self.files.append(self._file.path)
            self._note = f"Score {self._replay.score:,}, kept as {self._file.path.name}."
        self._update_still()

    def _write(self, write: Callable[[Replay, bytes], None]) -> bool:
        try:
            write(self._replay, self._game.moves)
        except OSError as error:  # a widget's handler has no cell to show it in
            self._note = f"This game is not saved, so only replays will keep it: {error}"
            return False
        return True

    def _still(self) -> str:
        latest = self.replays[-1] if self.replays else self._replay
        picture = Image.fromarray(Camera().shoot(latest, len(latest))).quantize(64)
        picture.save(file := io.BytesIO(), "PNG")
        scores = [replay.score for replay in self.replays]
        summary = f"Games finished: {len(scores)}. Best score: {max(scores):,}. " if scores else ""
        return (
            data_image(file.getvalue(), "png", latest.title, 320)
            + f"<p>{summary}An unfinished game goes on from where it stopped.</p>"
        )
