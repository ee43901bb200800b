"""Self-contained HTML pages, with players that need no kernel."""

import base64
import html
import io
import json
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from PIL import Image

from . import payload, stills
from .web_files import web

if TYPE_CHECKING:
    from ..arena.replay import Replay


PLAYER_DEFAULTS: dict[str, Any] = {
    "tick": 1,
    "speed": 1.0,  # 25 ticks a second
    "sight": None,
    "trails": False,
    "messages": False,
    "beliefs": True,
    "why": True,
}
PLAYER_SCRIPT = web(
    "unpack.js", "draw.js", "comparison.js", "screen.js", "timeline.js", "player.js"
)


def image(png: bytes, description: str) -> str:
    """Shown at its printed size, so that text is as large in one figure as in the next."""
    picture = Image.open(io.BytesIO(png))
    width = round(picture.width / picture.info["dpi"][0] * 100)
    source = f"data:image/png;base64,{base64.b64encode(png).decode()}"
    return f'<img alt="{html.escape(description)}" width="{width}" src="{source}">'


def embedded_player(
    replays: Sequence["Replay"], settings: Mapping[str, Any] = PLAYER_DEFAULTS
) -> str:
    """A still, which the script of a `page` replaces with the player."""
    data = base64.b64encode(payload.pack(replays)).decode()
    still = stills.png(replays, settings["tick"])
    return (
        f'<div data-replay="{data}" data-settings="{html.escape(json.dumps(settings))}">'
        f"{image(still, '; '.join(replay.title for replay in replays))}</div>"
    )


def page(title: str, body: str) -> str:
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{html.escape(title)}</title>
<style>{web("page.css", "player.css", "results.css")}</style>
<main>{body}</main>
<script type="module">{PLAYER_SCRIPT}{web("standalone.js")}</script>
</html>
"""
