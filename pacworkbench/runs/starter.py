"""The notebooks, parameters and docs that come with the package."""

import shutil
from pathlib import Path

from ..storage.files import atomically

_PACKAGE = Path(__file__).parents[1]
# A wheel has them inside the package, and a checkout beside it.
STARTER = _PACKAGE / "starter" if (_PACKAGE / "starter").is_dir() else _PACKAGE.parent
_PATTERNS = ("notebooks/*.ipynb", "parameters/**/*.yaml", "docs/*.md")


def copy_to(folder: Path) -> tuple[list[Path], list[Path]]:
    """Add the files that are missing. Returns those, and the ones that were kept but differ."""
    added, kept = [], []
    for source in sorted(file for pattern in _PATTERNS for file in STARTER.glob(pattern)):
        target = folder / source.relative_to(STARTER)
        if not target.exists() and not target.is_symlink():
            target.parent.mkdir(parents=True, exist_ok=True)
            with atomically(target) as draft:
                shutil.copyfile(source, draft)
            added.append(target)
        elif not target.is_file() or target.read_bytes() != source.read_bytes():
            kept.append(target)
    return added, kept
