"""The page's shape, which is that of the scene's outputs."""

from __future__ import annotations

from typing import NamedTuple

from render.base.errors import SceneError
from render.export.still import Still
from render.export.video.film import Film
from render.studio.edit.revision import Revision


class Sizes(NamedTuple):
    still: str
    film: str


SHAPES = {
    "Square": Sizes("4320", "1080"),
    "A2 upright": Sizes("A2", "1080x1528"),
    "A2 on its side": Sizes("A2 landscape", "1528x1080"),
    "4:5 post": Sizes("3456x4320", "1080x1350"),
    "9:16 reel": Sizes("2160x3840", "1080x1920"),
    "16:9 screen": Sizes("3840x2160", "1920x1080"),
}


def reshape(revision: Revision, name: str) -> None:
    if name not in SHAPES:
        raise SceneError("there is no such shape")
    for row, output in enumerate(revision.scene.outputs):
        if isinstance(output, Still | Film):
            size = SHAPES[name].still if isinstance(output, Still) else SHAPES[name].film
            revision.assign(("outputs", row, "size"), revision.node(size))
            revision.note(f"The {output.format} is now {size}.")
