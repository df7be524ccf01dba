"""Writes one scene in the formats that `comparisons` leaves out, and says which of them go wrong.

These formats lose detail, or hold inks or pen strokes. So the checks are coarse: they find a layer
that is missing or misplaced, a wrong background, and a format that cannot take some feature at all.
"""

import re
from functools import cached_property
from pathlib import Path

import numpy as np
from PIL import Image

import render
from tests.support.comparisons import FPS, TIME, pixel_errors
from tests.support.helpers import (
    animated_image,
    folder_of_frames,
    pixels,
    resolved,
    seen_on_grey,
    video,
)
from tests.support.separations import inks, profile_path

_FILM = {"size": [96, 64], "fps": FPS}
# Lossy formats are compared by the mean brightness of blocks this wide, to within these levels.
_BLOCK = 8
_LEVELS = 12
_LUMA = (0.299, 0.587, 0.114)
_PLATES = {"pink": "#ff48b0", "blue": "#0078bf"}
# The refusals that the manual promises for pens.
_UNPLOTTABLE = "over the limit of 16 colours|which a pen cannot draw"


def _block_error(image, expected):
    """The most levels by which the brightness of a block differs, as seen over grey."""
    difference = (seen_on_grey(image) - seen_on_grey(expected)) @ _LUMA
    return np.abs(Image.fromarray(difference.astype(np.float32)).reduce(_BLOCK)).max()


class FormatComparisons:
    """A case in many formats. Each method in `ALL` returns what is wrong, or else None."""

    ALL = ("tiff", "jpg", "cmyk", "plates", "pens", "films")

    def __init__(self, case, seed):
        """The seed chooses among the film formats, and among the ways to plot a wide line."""
        self.case = case
        self.seed = seed

    def differences(self):
        """Return how each of the comparisons fails, for those that do."""
        return {name: found for name in self.ALL if (found := getattr(self, name)())}

    def _write(self, **output):
        return render.write(render.load({**self.case.scene, "outputs": [output]}))

    def _still(self, ending, **settings):
        return self._write(format=ending, time=TIME, **self.case.still, **settings)

    @cached_property
    def _png(self):
        return pixels(*self._still("png"), "RGBA")

    def _is_translucent(self, image):
        """Whether a format with no alpha shows another picture, with other colours and blends."""
        background = resolved(self.case.scene)["canvas"]["background"]
        is_opaque = re.fullmatch("#......", background)
        return not is_opaque or image[..., 3].min() < 255

    def tiff(self):
        """The TIFF against the PNG."""
        errors = pixel_errors(pixels(*self._still("tiff"), "RGBA"), self._png)
        return f"{np.count_nonzero(errors)} pixels differ" if errors.any() else None

    def jpg(self):
        """The JPEG against the PNG."""
        image = pixels(*self._still("jpg"), "RGBA")
        if self._is_translucent(self._png):
            return None
        error = _block_error(image, self._png)
        return f"a block is {error:.0f} levels out" if error > _LEVELS else None

    def cmyk(self):
        """A PDF for a press, which Ghostscript must separate into plates of the TIFF's size."""
        profile = str(profile_path())
        expected = inks(*self._still("tiff", profile=profile))
        separated = inks(*self._still("pdf", profile=profile), self.case.still["dpi"])
        excess = np.subtract(separated.shape, expected.shape)
        return f"its plates are {excess} larger" if np.abs(excess).max() > 1 else None

    def plates(self):
        """One greyscale plate for each ink, of the PNG's size."""
        shapes = [pixels(path, "L").shape for path in self._still("png", plates=_PLATES)]
        return None if shapes == [self._png.shape[:2]] * 2 else f"its plates are {shapes}"

    def pens(self):
        """A plot, whose pens must stay on the sheet."""
        wide = ("center", "fill", "outline")[self.seed % 3]
        try:
            (path,) = self._still("svg", pens=True, wide=wide)
        except render.RenderError as error:
            return None if re.search(_UNPLOTTABLE, str(error)) else str(error)
        text = Path(path).read_text("utf-8")
        pairs = " ".join(re.findall(r'points="(.*?)"', text)).split()
        points = np.array([pair.split(",") for pair in pairs], float).reshape(-1, 2)
        sheet = np.array(re.search(r'viewBox="0 0 (\S+) (\S+)"', text).groups(), float)
        is_inside = ((points >= -0.01) & (points <= sheet + 0.01)).all()
        return None if is_inside else "a pen leaves the sheet"

    def films(self):
        """Two encoded films against the folder of frames."""
        expected = folder_of_frames(*self._write(format="frames", **_FILM))
        for ending in (("mp4", "apng"), ("gif", "mov"), ("webm", "webp"))[self.seed % 3]:
            frames = self._decoded(*self._write(format=ending, **_FILM))
            if frames.shape != expected.shape:
                return f"the {ending} is {frames.shape}"
            if ending in ("mp4", "gif") and self._is_translucent(expected):
                continue
            error = max(map(_block_error, frames, expected))
            if error > _LEVELS:
                return f"a block of the {ending} is {error:.0f} levels out"
        return None

    @staticmethod
    def _decoded(path):
        # ffmpeg reads an APNG, because Pillow blends a translucent frame wrongly over a clear one.
        if path.suffix in (".mp4", ".mov", ".webm", ".apng"):
            return video(path)
        frames, delays, _ = animated_image(path)
        if len(frames) == 1:  # libwebp writes a film in which nothing moves as a still.
            delays = [1000]
        return np.repeat(frames, np.rint(np.array(delays) * FPS / 1000).astype(int), axis=0)
