"""A person's games on disk.

A game is a replay, game_N.txt. Until it ends, a journal of its moves lies beside it and grows with
every tick, so that the game can go on in another kernel.
"""

import itertools
import tempfile
import uuid
from os import PathLike
from pathlib import Path

from ..arena.replay import Replay
from ..storage.files import located

PLAYED = "outputs/played"


def game_files(folder: Path) -> list[Path]:
    """In the order of their numbers."""
    return sorted(folder.glob("game_*.txt"), key=lambda path: (len(path.name), path.name))


def played_games(folder: str | PathLike[str] = PLAYED) -> list[Replay]:
    """Every game that an `Arcade` saved, oldest first. An unfinished one ends at its last pause."""
    return [Replay.load(path) for path in game_files(located(folder))]


def journal_of(path: Path) -> Path | None:
    """Only an unfinished game has one."""
    return next(path.parent.glob(f"{path.name}.*.moves"), None)


class GameFile:
    """The files of the game under way.

    The journal's name says whose they are. If another Arcade has taken the game over, this one
    goes on under a new number, so neither overwrites the other's play.
    """

    def __init__(self, folder: Path) -> None:
        self._folder, self._owner = folder, uuid.uuid4().hex[:8]
        self.path = folder / "game_1.txt"  # until the first move finds a free number

    @property
    def _journal(self) -> Path:
        return self.path.with_name(f"{self.path.name}.{self._owner}.moves")

    def take_over(self, path: Path, journal: Path) -> None:
        self.path = path
        journal.rename(self._journal)

    def note_move(self, replay: Replay, moves: bytes) -> None:
        """Add to the journal the moves that it lacks."""
        if not self._journal.exists():
            self.save(replay, moves)
        with self._journal.open("ab") as journal:
            journal.write(moves[journal.tell() :])

    def save(self, replay: Replay, moves: bytes) -> None:
        if not self._journal.exists():
            self._folder.mkdir(parents=True, exist_ok=True)
            self.path = self._free_path()
            self._journal.write_bytes(moves)
        # Written aside first, so that a kernel that dies meanwhile leaves the earlier copy whole.
        with tempfile.TemporaryDirectory(prefix=".", dir=self._folder) as drafts:
            replay.save(Path(drafts, self.path.name))
            for draft in list(Path(drafts).iterdir()):
                draft.replace(self._folder / draft.name)

    def finish(self, replay: Replay, moves: bytes) -> None:
        self.save(replay, moves)
        self._journal.unlink()

    def _free_path(self) -> Path:
        paths = (self._folder / f"game_{number}.txt" for number in itertools.count(1))
        return next(path for path in paths if not any(self._folder.glob(f"{path.name}*")))
