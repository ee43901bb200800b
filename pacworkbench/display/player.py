"""The replay player, as Python sees it.

A cell's output is plain HTML, which still plays when the notebook is reopened or exported. The
widget is only the line between that HTML and the kernel, unless a panel takes it as a child.
"""

import base64
import sys
import uuid
from typing import TYPE_CHECKING, Any

import anywidget
import traitlets

from ..errors import InputError, unknown
from . import page, payload, stills
from .player_settings import PlayerSettings
from .web_files import web

if TYPE_CHECKING:
    from ..arena.replay import Replay

_SETTINGS = tuple(PlayerSettings.model_fields)


class Player(anywidget.AnyWidget):
    """Plays one replay, or several side by side on one timeline.

    The games go to the browser once and are animated there. Every setting can be read and set.
    """

    _esm = page.PLAYER_SCRIPT + web("widget.js")
    _css = web("player.css")
    _ipython_display_ = None  # ipywidgets 7 would show the widget instead of the HTML

    data = traitlets.Bytes().tag(sync=True)
    _id = traitlets.Unicode().tag(sync=True)  # by which an output finds this widget
    # Python and the browser each write a trait of their own, so neither overwrites the other.
    # For each setting: the number of Python's latest command, and the value that it gave.
    _commands = traitlets.Dict().tag(sync=True)
    # The settings on screen, and the number of the last command obeyed.
    _report = traitlets.Dict().tag(sync=True)

    tick = traitlets.Int()
    speed = traitlets.Float()
    sight = traitlets.Unicode(allow_none=True)
    trails = traitlets.Bool()
    messages = traitlets.Bool()
    beliefs = traitlets.Bool()
    why = traitlets.Bool()

    def __init__(self, *replays: "Replay", **settings: Any) -> None:
        for name in settings.keys() - _SETTINGS:
            raise unknown("player setting", name, _SETTINGS)
        chosen = dict(PlayerSettings(**settings))
        self.replays: tuple[Replay, ...] = ()
        self._command_count = 0
        data = self._take(replays)
        self._command(**chosen)
        super().__init__(data=data, _id=uuid.uuid4().hex)

    def show(self, *replays: "Replay") -> None:
        """Replace the games, keeping the overlays."""
        with self.hold_sync():
            self.data = self._take(replays)
            self.tick = 1

    def _take(self, replays: tuple["Replay", ...]) -> bytes:
        if not replays or not all(hasattr(replay, "states") for replay in replays):
            raise InputError("a player needs one or more replays, each as its own argument")
        for replay in self.replays:
            replay.shown_in.remove(self)
        for replay in replays:
            replay.shown_in.append(self)
        self.replays = replays
        return payload.pack(replays)

    def __setattr__(self, name: str, value: Any) -> None:
        """A setting is sent even if it seems unchanged, since the screen may have moved on."""
        if name in _SETTINGS:
            self._command(**{name: value})
        else:
            super().__setattr__(name, value)

    def _command(self, **settings: Any) -> None:
        self._keep(settings)
        self._command_count += 1
        commands = {name: (self._command_count, getattr(self, name)) for name in settings}
        self._commands = self._commands | commands

    @traitlets.observe("_report")
    def _follow_the_screen(self, change: Any) -> None:
        """A report that was made before the latest command is out of date, and another follows."""
        if change.new["obeyed"] == self._command_count:
            self._keep(change.new["settings"])

    def _keep(self, settings: dict[str, Any]) -> None:
        checked = dict(PlayerSettings(**settings))
        if "tick" in settings:
            checked["tick"] = min(max(checked["tick"], 1), max(map(len, self.replays)))
            for replay in self.replays:
                replay.shown_tick = min(checked["tick"], len(replay))
        for name in settings:
            self.set_trait(name, checked[name])

    def _placeholder(self, still: bytes, widget_id: str = "") -> str:
        settings = PlayerSettings(**{name: getattr(self, name) for name in _SETTINGS})
        return page.placeholder(self.data, settings, still, page.summary(self.replays), widget_id)

    def to_html(self) -> str:
        """A page with this player, as it is now set, that needs neither a kernel nor a network."""
        title = "; ".join(replay.title for replay in self.replays)
        return page.page(title, self._placeholder(stills.png(self.replays, self.tick)))

    def __repr__(self) -> str:
        return "\n".join(map(repr, self.replays))

    def _repr_mimebundle_(self, **options: Any) -> Any:
        still = stills.png(self.replays, self.tick)
        data = {"image/png": base64.b64encode(still).decode(), "text/plain": repr(self)}
        if "google.colab" in sys.modules:  # its outputs are in frames, which no widget can reach
            widget, metadata = super()._repr_mimebundle_(**options) or ({}, {})
            return widget | data, metadata
        output = page.notebook_output(self._placeholder(still, self._id))
        return data | {"text/html": output}, {}
