"""The presets: the scenes that come with the program."""

from __future__ import annotations

from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
# There is one copy: a wheel has the checkout's configs/ inside the package.
FOLDER = _PACKAGE / "presets" if (_PACKAGE / "presets").is_dir() else _PACKAGE.parent / "configs"


def presets() -> dict[str, Path]:
    """Return each preset's file, by its name, in alphabetical order."""
    return {path.stem: path for path in sorted(FOLDER.glob("*.yaml"), key=lambda path: path.stem)}


def about(path: Path) -> str:
    """Return a preset's one-line description, which is its opening comment."""
    return path.read_text(encoding="utf-8").partition("\n")[0].lstrip("# ")
