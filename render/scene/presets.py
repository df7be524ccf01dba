"""The presets: the scenes that come with the program."""

from __future__ import annotations

import os
from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
# There is one copy: a wheel has the checkout's configs/ and docs/images/ inside the package.
_IS_WHEEL = (_PACKAGE / "presets").is_dir()
FOLDER = _PACKAGE / "presets" if _IS_WHEEL else _PACKAGE.parent / "configs"
# Each preset's picture is NAME.webp here. scripts/docs draws them.
PICTURES = FOLDER / "pictures" if _IS_WHEEL else _PACKAGE.parent / "docs/images"

# The presets for each purpose, in the order that the manual's gallery and the studio's show them.
# A test checks that every preset is here once.
_BY_PURPOSE = {
    "Prints for the wall": """
        ribbons ink portrait mandala queens neon woodcut contours lettering embroidery hilbert
        pawns poster all-scales trillion atlas triptych islands""",
    "Loops and short films": """
        wavy wavy-euclidean silk melt tide comet story reel powers-of-ten""",
    "Explaining and teaching": "trapped-film red-black-film steps proof worksheet tour",
    "Plotters, presses and patterns": "plotter riso edition wallpaper",
    "Exploring walks": """
        antelope long-leaper hex-walk euclidean-walk pinwheel agate rose prime-rook labyrinth
        primes leapers explore""",
    "Exploring games of factions": """
        red-black three-factions knight-zebra alfil-dromedary hex-chase shards armies""",
    "The classic figures": """
        spiral-7 spiral-arrow walk-5 first-move second-move trapped-plot wavy-draw red-black-9
        red-black-99 red-black-corner red-black-zoom""",
}


def presets() -> dict[str, Path]:
    """Return each preset's file, by its name, in alphabetical order."""
    return {path.stem: path for path in sorted(FOLDER.glob("*.yaml"), key=lambda path: path.stem)}


def preset_file(name: str) -> Path | None:
    """Return the file of the preset with exactly this name, if there is one."""
    file = f"{name}.yaml"
    return FOLDER / file if file in os.listdir(FOLDER) else None  # noqa: PTH208


def presets_by_purpose() -> dict[str, list[str]]:
    """Return the presets' names in groups, by each group's title."""
    return {purpose: names.split() for purpose, names in _BY_PURPOSE.items()}


def about(path: Path) -> str:
    """Return a preset's one-line description, which is its opening comment."""
    return path.read_text(encoding="utf-8").partition("\n")[0].lstrip("# ")
