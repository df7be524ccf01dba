"""The value type of the scene's `data`, and its settings when it is a picture file or lettering."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from render.base.colour import LUMINANCE_WEIGHTS, to_linear
from render.base.errors import near_miss, quoted
from render.base.lazy import Array, np
from render.draw.pixels import Pixels, is_opaque
from render.schema.assets import Asset
from render.schema.containers import Either, Nullable
from render.schema.nodes import MappingNode, Node, Scalar, word_of
from render.schema.scalars import String
from render.schema.sections import Record, setting
from render.schema.value_type import Assignment
from render.sim.tables.numbers import Numbers, NumbersType
from render.sim.tables.picture import BoardPicture
from render.style.image_files import (
    IMAGE_ENDINGS,
    ImageType,
    built_in_name_like,
    decode_bands,
    is_picture,
    size_of,
)
from render.style.text.fonts import FontSettings

if TYPE_CHECKING:
    from render.draw.text.lettering import Lettering


class DataPicture(FontSettings, BoardPicture):
    """A picture or some lettering that lies on the board.

    A square's data is the mean luminance under it, encoded as sRGB: 0 is black and 1 is white.
    Squares whose centres are outside the picture have no data.
    """

    image: Asset | None = setting(
        Nullable(ImageType(), ""),
        None,
        "A PNG, JPEG, WebP, TIFF, GIF or BMP file, relative to the scene, or the built-in "
        "carved-knight. Transparent pixels count as white.",
        replaces="text",
    )
    text: str | None = setting(
        Nullable(String(), ""),
        None,
        "Words to use in place of an image. They are black on white, and are cropped to their ink. "
        "Several lines are centred.",
        replaces="image",
    )

    def resolved(self) -> Self:
        if self.image and self.text is not None:
            raise self.error("text", "data takes image or text, not both", "remove one")
        if self.image is None and self.text is None:
            fix = "add image: face.jpg or text: Hello"
            raise self.error("", "a picture as data needs an image or a text", fix)
        if self.text is not None and not self.text.strip():
            raise self.error("text", "the text of data is blank", "write some, like text: Hello")
        # The scene's font is for annotation, and must not change a game that lettering shapes.
        return super().resolved().with_default_font(None, self.place())

    def unused_settings(self) -> dict[str, str]:
        if self.image is None:
            return {}
        return dict.fromkeys(FontSettings.settings, "it is for text, and this data is an image")

    @property
    def has_white_surround(self) -> bool:
        return self.image is None

    @property
    def name(self) -> str:
        return self.image.name if self.image else quoted(self.text or "")

    @property
    def pixel_size(self) -> tuple[int, int]:
        return size_of(self.image) if self.image else self._lettering.size

    def light(self, in_colour: bool) -> Iterator[Array]:
        if self.image:
            for pixels in decode_bands(self.image):
                yield _light_of(pixels, in_colour)
            return
        for coverage in self._lettering.bands():
            yield np.repeat(1 - coverage[..., None] / 255, 3 if in_colour else 1, axis=2)

    @property
    def _lettering(self) -> Lettering:
        from render.draw.text.lettering import lettering

        assert self.text is not None
        found = lettering(self.text, self.typeface)
        if found is None:
            raise self.error("text", "the text of data has no ink", "write some, like text: Hello")
        return found


@cache
def _linear_levels() -> Array:
    """Return the linear light of each of the 256 levels of sRGB."""
    return to_linear(np.arange(256) / 255)


@cache
def _blue_and_green_luminance() -> Array:
    """Return the luminance of each pair of levels, at the index green × 256 + blue."""
    _, green, blue = LUMINANCE_WEIGHTS
    return np.add.outer(green * _linear_levels(), blue * _linear_levels()).ravel()


def _light_of(pixels: Pixels, in_colour: bool) -> Array:
    """Return pixels over white in linear light: as red, green and blue, or as luminance."""
    if not is_opaque(pixels):
        pixels = pixels + (255 - pixels[..., 3:])
    if in_colour:
        return np.asarray(_linear_levels().take(pixels[..., 2::-1]))
    luminance = _blue_and_green_luminance().take(pixels.view("<u2")[..., 0])
    luminance += (LUMINANCE_WEIGHTS[0] * _linear_levels()).take(pixels[..., 2])
    return np.asarray(luminance[..., None])


class _PictureType(Record[DataPicture]):
    """The value type of a `DataPicture`. A file's name is short for its `image`."""

    noun = "a picture"

    def __init__(self) -> None:
        super().__init__(DataPicture, "image")

    def adapted(self, mapping: MappingNode, changes: MappingNode, where: str = "") -> MappingNode:
        """Drop the image that a text replaces, or the text and font that an image does."""
        if changes.get("image"):
            return mapping.without("text", *FontSettings.settings)
        return mapping.without("image") if changes.get("text") else mapping


class DataFileType(NumbersType):
    """The value type of a table, which also lets a picture's file through for `DataType`."""

    noun = "a file or a list of numbers"
    what = "table or picture"
    endings = ".csv, .tsv, .txt, .png or .jpg"

    def accepts(self, data: bytes) -> bool:
        return is_picture(data) or super().accepts(data)

    def fix_for_unreadable(self, path: Path) -> str:
        if name := built_in_name_like(path):
            return f"for the built-in picture, write {{image: {name}}}"
        return super().fix_for_unreadable(path)


class DataType(Either):
    """The value type of the scene's `data`: a table, or a picture."""

    def __init__(self) -> None:
        super().__init__(DataFileType(), Numbers, _PictureType(), MappingNode)

    def read(self, node: Node, where: str) -> Any:
        if _has_picture_settings(node):
            return self.rich.read(node, where)
        table = self.simple.read(node, where)
        if type(table) is Asset and is_picture(table.data):
            return self.rich.read(MappingNode({}, node.place).put("image", node), where)
        return table

    def merge(self, base: Node, over: Node) -> Node:
        if _looks_like_picture(base) and _looks_like_picture(over):
            return self.rich.merge(base, over)
        return over

    def assign_inside(self, node: Node, steps: Sequence[str], edit: Assignment, where: str) -> Node:
        # A picture's file may have any ending, so only a new image or text replaces a file's name.
        is_kept = isinstance(node, Scalar) and steps[0] not in ("image", "text")
        if not (is_kept or _has_picture_settings(node)):
            node = Scalar("", node.place)
        return self.rich.assign(node, steps, edit, where)


def _has_picture_settings(node: Node) -> bool:
    """Return whether a node is a mapping that is meant as a picture's settings.

    A table's keys are numbers or headings, and those of a recipe's file are name and sha256.
    """
    if not isinstance(node, MappingNode):
        return False
    keys = node.entries.keys()
    if keys & {"image", "text"} or (keys and keys <= DataPicture.settings.keys()):
        return True
    words = (key for key in keys if re.fullmatch("[a-z]{4,}", key) and key != "name")
    return any(near_miss(word, ("image", "text"), likeness=0.75) for word in words)


def _looks_like_picture(node: Node) -> bool:
    """Return whether a node stands for a picture, without opening any file."""
    return _has_picture_settings(node) or word_of(node).endswith(IMAGE_ENDINGS)
