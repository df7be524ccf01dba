"""Reads the four inks of a file: a PDF's with Ghostscript, and an image's with Pillow."""

import subprocess
from pathlib import Path

import numpy as np
from PIL import Image

# Where Debian, Fedora and Homebrew keep Ghostscript's profile of a SWOP press.
_PROFILE_PATTERNS = (
    "usr/share/color/icc/ghostscript/default_cmyk.icc",
    "usr/share/ghostscript/iccprofiles/default_cmyk.icc",
    "opt/homebrew/share/ghostscript/**/default_cmyk.icc",
    "usr/local/share/ghostscript/**/default_cmyk.icc",
)


def profile_path():
    """The path of Ghostscript's CMYK profile, which `scripts/test` installs."""
    return next(path for pattern in _PROFILE_PATTERNS for path in Path("/").glob(pattern))


def inks(path, dpi=72, page=1):
    """Return rows × columns × CMYK integers, from 0 for no ink to 255 for solid."""
    if Path(path).suffix != ".pdf":
        with Image.open(path) as image:
            assert image.mode == "CMYK"
            return np.asarray(image).astype(int)
    options = f"-q -dPDFSTOPONERROR -sDEVICE=tiffsep -r{dpi} -dFirstPage={page} -dLastPage={page}"
    subprocess.run(["gs", *options.split(), "-o", "ink.tif", path], check=True)
    plates = []
    for name in ("Cyan", "Magenta", "Yellow", "Black"):
        with Image.open(f"ink({name}).tif") as plate:
            plates.append(255 - np.asarray(plate).astype(int))
    return np.stack(plates, axis=-1)
