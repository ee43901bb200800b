"""The replay widget."""

import base64
from typing import TYPE_CHECKING, Any

import anywidget
import traitlets

from ..engine.moves import CHARACTERS
from ..errors import InputError, unknown
from . import page, payload, stills
from .web_files import web

if TYPE_CHECKING:
    from ..arena.replay import Replay


class Player(anywidget.AnyWidget):
    """Plays one replay, or several side by side on one timeline.

    The games go to the browser once and are animated there. Every setting can be read and set.
    """

    _esm = page.PLAYER_SCRIPT
    _css = web("player.css")
    _ipython_display_ = None  # ipywidgets 7 would show the widget without its still

    data = traitlets.Bytes().tag(sync=True)
    tick = traitlets.CInt().tag(sync=True)
    speed = traitlets.Float(1, min=1 / 16, max=256).tag(sync=True)
    sight = traitlets.CaselessStrEnum(CHARACTERS, allow_none=True).tag(sync=True)
    trails = traitlets.Bool().tag(sync=True)
    messages = traitlets.Bool().tag(sync=True)
    beliefs = traitlets.Bool().tag(sync=True)
    why = traitlets.Bool().tag(sync=True)

    def __init__(self, *replays: "Replay", **settings: Any) -> None:
        for name in settings.keys() - page.PLAYER_DEFAULTS.keys():
            raise unknown("player setting", name, page.PLAYER_DEFAULTS)
        super().__init__(data=self._take(replays), **page.PLAYER_DEFAULTS | settings)

    def show(self, *replays: "Replay") -> None:
        """Replace the games, keeping the overlays."""
        with self.hold_sync():
            self.data, self.tick = self._take(replays), 1

    def _take(self, replays: tuple["Replay", ...]) -> bytes:
        if not replays or not all(hasattr(replay, "states") for replay in replays):
            raise InputError("a player needs one or more replays, each as its own argument")
        self.replays = replays
        return payload.pack(replays)

    @traitlets.validate("tick")
    def _keep_within_the_games(self, proposal: Any) -> int:
        return min(max(proposal["value"], 1), max(map(len, self.replays)))

    def to_html(self) -> str:
        """A page with this player, as it is now set, that needs neither a kernel nor a network."""
        settings = {name: getattr(self, name) for name in page.PLAYER_DEFAULTS}
        title = "; ".join(replay.title for replay in self.replays)
        return page.page(title, page.embedded_player(self.replays, settings))

    def __repr__(self) -> str:
        return "\n".join(map(repr, self.replays))

    def _repr_mimebundle_(self, **options: Any) -> Any:
        still = base64.b64encode(stills.png(self.replays, self.tick)).decode()
        bundle: Any = super()._repr_mimebundle_(**options)
        data, metadata = bundle
        return data | {"image/png": still, "text/plain": repr(self)}, metadata
