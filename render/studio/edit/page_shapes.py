"""The shapes that the studio offers for the page, and the edit that gives one to every output."""

from __future__ import annotations

from render.base.errors import SceneError, suggestion
from render.base.named_tuple import NamedTuple
from render.export.still import Still
from render.export.video.film import Film
from render.schema.value_type import Steps
from render.studio.edit import lists
from render.studio.edit.revision import EditRequest, Revision, StartRevision


class PageShape(NamedTuple):
    """The `size` that one shape gives to a still, and to a film."""

    still: str
    film: str


SHAPES = {
    "Square": PageShape("4320", "1080"),
    "A2 upright": PageShape("A2", "1080x1528"),
    "A2 on its side": PageShape("A2 landscape", "1528x1080"),
    "4:5 post": PageShape("3456x4320", "1080x1350"),
    "9:16 reel": PageShape("2160x3840", "1080x1920"),
    "16:9 screen": PageShape("3840x2160", "1920x1080"),
}


def set_shape(start: StartRevision, steps: Steps, edit: EditRequest) -> Revision:
    """Give every still and film among the scene's outputs the size of one of `SHAPES`."""
    shape = SHAPES.get(edit["shape"])
    if shape is None:
        raise SceneError("there is no such shape", suggestion(edit["shape"], SHAPES))
    revision = start(())
    lists.write_out(revision, ("outputs",))
    for index, output in enumerate(revision.scene.outputs):
        if isinstance(output, Still | Film):
            size = shape.still if isinstance(output, Still) else shape.film
            revision.assign(("outputs", index, "size"), revision.new_node(size))
            revision.note(f"The {output.format.upper()} is now {size}.")
    return revision
