"""The built-in palettes, and the value type of a palette that is named, pasted or in a file."""

from __future__ import annotations

import re
from typing import Any

from render.base import limits
from render.base.colour import Colour
from render.base.errors import SceneError, os_error_reason, quoted
from render.base.named_tuple import NamedTuple
from render.schema.assets import read_file, resolve_path
from render.schema.colours import ColourType
from render.schema.containers import Either, ListOf
from render.schema.nodes import Node, Plain, Scalar, SequenceNode, to_node, word_of
from render.schema.scalars import Choice
from render.schema.value_type import ValueType

_REVERSED_SUFFIX = "_r"
# Hex colours joined by hyphens, either alone or at the end of a web address.
_JOINED_COLOURS = r"(?:^|[/=])((?:#?[0-9a-f]{6}-)+#?[0-9a-f]{6})/?(?:\?.*)?$"
_WEB_ADDRESS = r"[a-z]+://|www\."
_FILE_NAME = r".+\.(gpl|ase|hex|pal|txt)"


class Palette(NamedTuple):
    """A built-in palette: either colours to blend in OKLab, or a range of HSV hues."""

    # The description that users see. A cyclic palette suits the fields angle and direction.
    about: str
    # Its colours in hex, separated by spaces.
    hex_colours: str = ""
    # The hues at t = 0 and t = 1, in turns.
    hues: tuple[float, float] | None = None

    @property
    def colours(self) -> tuple[Colour, ...]:
        """Its colours, which are evenly spaced from t = 0 to t = 1."""
        return tuple(map(Colour.from_hex, self.hex_colours.split()))

    @property
    def is_cyclic(self) -> bool:
        """Whether it ends with the colour that it starts with."""
        colours = self.hex_colours.split()
        return bool(colours) and colours[0] == colours[-1]


PALETTES = {
    "night": Palette(
        "Blue to pink, for a dark background such as #0b0d17.", "2b5fd9 27c4c4 f6e7b4 ff9a3c e8386d"
    ),
    "paper": Palette(
        "Navy to red, for a light background such as #f4efe4.", "16264d 1f6f8b d9a441 c8402b"
    ),
    "classic": Palette("The HSV range of Shenghui Yang's wavy colouring.", hues=(0.05, 0.65)),
    "ember": Palette("Plum to gold, for a dark background.", "5b2a86 c2367c ff6b3d ffc857 fff3d6"),
    "glacier": Palette("Deep blue to ice, for a dark background.", "2a3f9d 2f8fd8 7fe0d4 f4fbff"),
    "viridis": Palette(
        "Perceptually uniform. By Stéfan van der Walt, Nathaniel Smith and Eric Firing.",
        "440154 481f70 443983 3b528b 31688e 287c8e 21918c "
        "20a486 35b779 5ec962 90d743 c8e020 fde725",
    ),
    "magma": Palette(
        "Perceptually uniform. By Stéfan van der Walt and Nathaniel Smith.",
        "000004 100b2d 2c115f 51127c 721f81 932b80 b73779 "
        "d8456c f1605d fc8961 feb078 fed799 fcfdbf",
    ),
    "cividis": Palette(
        "Perceptually uniform, and made for colour-blind readers. By Jamie Nuñez, Christopher "
        "Anderton and Ryan Renslow.",
        "00224e 003170 2a3f6d 434e6c 575d6d 6a6c71 7d7c78 "
        "918b78 a59c74 bcae6c d2c060 e9d34e fee838",
    ),
    "twilight": Palette(
        "Perceptually uniform and cyclic, for angles and directions. By Bastian Bechtold.",
        "e2d9e2 b3c6ce 7ba1c2 6276ba 5e43a5 4e186f 2f1436 "
        "581647 8e2c50 b25652 c6896c d4bcac e2d9e2",
    ),
    "wheel": Palette(
        "The hues of OKLab at one lightness. It is cyclic, for angles and directions.",
        "f38d89 ec965f d4a645 afb652 7dc278 41c7a6 17c5d1 "
        "4dbbf0 84adfd b19ef6 d492dc eb8bb5 f38d89",
    ),
}


def named_palette(name: str) -> Palette:
    """Return a built-in palette, which is reversed if its name ends in `_r`."""
    if name in PALETTES:
        return PALETTES[name]
    about, hex_colours, hues = PALETTES[name.removesuffix(_REVERSED_SUFFIX)]
    if hues:
        hues = (hues[1], hues[0])
    return Palette(about, " ".join(reversed(hex_colours.split())), hues)


def is_palette(node: Node) -> bool:
    """Return whether a single word is meant as a palette, and not as a colour."""
    word = word_of(node)
    return bool(
        _is_built_in(word)
        or re.search(_JOINED_COLOURS, word)
        or re.match(_WEB_ADDRESS, word)
        or re.fullmatch(_FILE_NAME, word)
    )


def _is_built_in(name: str) -> bool:
    return name.removesuffix(_REVERSED_SUFFIX) in PALETTES


class _PaletteNameType(Choice):
    """The value type of a built-in palette's name, with or without `_r`."""

    def read(self, node: Node, where: str) -> str:
        name = word_of(node)
        if _is_built_in(name):
            return name
        if re.search(r"\.[a-z]\w+$", name):
            cause = f"{quoted(name)} is not a kind of palette file that render reads"
            raise SceneError(cause, "use .gpl, .ase, .hex, .pal or paint.net's .txt", node.place)
        return super().read(node, where)

    def schema(self) -> dict[str, Any]:
        return {"anyOf": [super().schema(), {"type": "string", "pattern": "[-.]|_r$"}]}


class PaletteBlend(NamedTuple):
    """A palette that a track has taken a `fraction` of the way from one to another."""

    start: str | tuple[Colour, ...]
    end: str | tuple[Colour, ...]
    fraction: float


class PaletteType(Either):
    """The value type of a palette: a name, or a list of colours.

    Pasted colours and files are turned into lists as they are read, so a recipe needs no file.
    """

    def __init__(self) -> None:
        names = _PaletteNameType("palette", PALETTES)
        super().__init__(names, str, ListOf(ColourType()), SequenceNode)

    def expanded(self, node: Node) -> Node:
        if not isinstance(node, Scalar):
            return node
        word = word_of(node)
        if joined := re.search(_JOINED_COLOURS, word):
            return to_node(joined[1].split("-"), node.place)
        if re.match(_WEB_ADDRESS, word):
            cause = "this address does not end in colours, and render never fetches one"
            fix = "paste one that ends like 264653-2a9d8f-e9c46a, or download a palette file"
            raise SceneError(cause, fix, node.place)
        if re.fullmatch(_FILE_NAME, word):
            return to_node([colour.hex for colour in _colours_in_file(node)], node.place)
        return node

    def self_contained(self, node: Node) -> Node:
        return self.expanded(node)

    def can_interpolate(self, start: Any, end: Any) -> bool:
        return True

    def interpolate(self, start: Any, end: Any, t: float) -> Any:
        if start == end:
            return start
        if super().can_interpolate(start, end):  # These are lists of one length.
            return super().interpolate(start, end, t)
        return PaletteBlend(start, end, t)

    def type_of(self, value: Any) -> ValueType[Any]:
        # Like a name, a blend has nothing inside it that a path could lead to.
        return self.simple if isinstance(value, PaletteBlend) else super().type_of(value)

    def write(self, value: Any) -> Plain:
        if isinstance(value, PaletteBlend):
            value = value.start if value.fraction < 0.5 else value.end
        return super().write(value)


def _colours_in_file(name: Scalar) -> list[Colour]:
    """Read a palette file, whose name is relative to the scene that it is typed in."""
    from render.style.scales.palette_files import read_palette

    path = resolve_path(name.place, name.text.strip())
    try:
        return read_palette(path, read_file(path, limits.PALETTE_BYTES))
    except OSError as error:
        cause = f"cannot read the palette {path}: {os_error_reason(error)}"
        raise SceneError(cause, "give its path, relative to the scene", name.place) from None
