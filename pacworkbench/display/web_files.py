"""The scripts and style sheets in web/."""

from importlib import resources


def web(*names: str) -> str:
    """The files, joined: the scripts share one scope, so there is no build step."""
    folder = resources.files(__package__) / "web"
    return "\n".join((folder / name).read_text("utf-8") for name in names)
