"""Self-contained HTML, for pages and notebooks, with players that need no kernel."""

import base64
import html
import io
from collections.abc import Sequence
from typing import TYPE_CHECKING

from PIL import Image

from . import payload, stills
from .player_settings import PlayerSettings
from .web_files import web

if TYPE_CHECKING:
    from ..arena.replay import Replay


PLAYER_SCRIPT = web(
    "unpack.js",
    "draw.js",
    "screen.js",
    "comparison.js",
    "why.js",
    "playback.js",
    "timeline.js",
    "controls.js",
    "keys.js",
    "player.js",
)
_STILL_NOTE = "This is a still. The game plays where scripts may run, as in a trusted notebook."


def image(png: bytes, description: str) -> str:
    """Shown at its printed size, so that text is as large in one figure as in the next."""
    picture = Image.open(io.BytesIO(png))
    width = round(picture.width / picture.info["dpi"][0] * 100)
    source = f"data:image/png;base64,{base64.b64encode(png).decode()}"
    return f'<img alt="{html.escape(description)}" width="{width}" src="{source}">'


def embedded_player(replays: Sequence["Replay"]) -> str:
    """A player with the default settings, for the body of a `page`."""
    settings = PlayerSettings()
    return placeholder(payload.pack(replays), settings, stills.png(replays), summary(replays))


def summary(replays: Sequence["Replay"]) -> str:
    return "; ".join(f"{replay.title}, final score {replay.score:,}" for replay in replays)


def placeholder(
    games: bytes, settings: PlayerSettings, still: bytes, description: str, widget_id: str = ""
) -> str:
    """A still that carries its packed games. web/standalone.js replaces it with the player."""
    return (
        f'<div data-replay="{base64.b64encode(games).decode()}" data-widget="{widget_id}" '
        f'data-settings="{html.escape(settings.model_dump_json())}">'
        f"{image(still, description)}<p><small>{_STILL_NOTE}</small></p></div>"
    )


def _script() -> str:
    """In a function of its own, because a notebook has a copy for each player."""
    return f"<script>(() => {{\n{PLAYER_SCRIPT}{web('standalone.js')}}})();</script>"


def notebook_output(body: str) -> str:
    """HTML that a notebook keeps. Each line costs it some bytes, so indents and blank lines go."""
    lines = f"<div><style>{web('player.css')}</style>{body}{_script()}</div>".splitlines()
    return "\n".join(line.strip() for line in lines if line)


def page(title: str, body: str) -> str:
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{html.escape(title)}</title>
<style>{web("page.css", "player.css", "results.css")}</style>
<main>{body}</main>
{_script()}
</html>
"""
