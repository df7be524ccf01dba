"""Palettes: named, pasted or from a file. A cyclic one suits angle and direction."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from render.base import limits
from render.base.colour import Colour
from render.base.errors import SceneError, quoted, reason
from render.schema.colours import ColourType
from render.schema.containers import Either, ListOf
from render.schema.files import beside, read_file
from render.schema.nodes import Node, Scalar, SequenceNode, to_node, word_of
from render.schema.scalars import Choice

_REVERSED = "_r"
_JOINED = r"(?:^|[/=])((?:#?[0-9a-f]{6}-)+#?[0-9a-f]{6})/?(?:\?.*)?$"
_ADDRESS = r"[a-z]+://|www\."
_FILE = r".+\.(gpl|ase|hex|pal|txt)"


class Palette(NamedTuple):
    """Colours to blend in OKLab, or else a range of HSV hues."""

    about: str
    digits: str = ""
    hues: tuple[float, float] | None = None

    @property
    def stops(self) -> tuple[Colour, ...]:
        return tuple(map(Colour.from_hex, self.digits.split()))


PALETTES = {
    "night": Palette("For a dark ground such as #0b0d17.", "2b5fd9 27c4c4 f6e7b4 ff9a3c e8386d"),
    "paper": Palette("For a light ground such as #f4efe4.", "16264d 1f6f8b d9a441 c8402b"),
    "classic": Palette("The HSV range of Shenghui Yang's wavy colouring.", hues=(0.05, 0.65)),
    "ember": Palette("Plum to gold, for a dark ground.", "5b2a86 c2367c ff6b3d ffc857 fff3d6"),
    "glacier": Palette("Deep blue to ice, for a dark ground.", "2a3f9d 2f8fd8 7fe0d4 f4fbff"),
    "viridis": Palette(
        "Perceptual. By Stéfan van der Walt, Nathaniel Smith and Eric Firing.",
        "440154 481f70 443983 3b528b 31688e 287c8e 21918c "
        "20a486 35b779 5ec962 90d743 c8e020 fde725",
    ),
    "magma": Palette(
        "Perceptual. By Stéfan van der Walt and Nathaniel Smith.",
        "000004 100b2d 2c115f 51127c 721f81 932b80 b73779 "
        "d8456c f1605d fc8961 feb078 fed799 fcfdbf",
    ),
    "cividis": Palette(
        "Perceptual, and made for colour-blind readers. By Jamie Nuñez, Christopher Anderton "
        "and Ryan Renslow.",
        "00224e 003170 2a3f6d 434e6c 575d6d 6a6c71 7d7c78 "
        "918b78 a59c74 bcae6c d2c060 e9d34e fee838",
    ),
    "twilight": Palette(
        "Perceptual and cyclic. By Bastian Bechtold.",
        "e2d9e2 b3c6ce 7ba1c2 6276ba 5e43a5 4e186f 2f1436 "
        "581647 8e2c50 b25652 c6896c d4bcac e2d9e2",
    ),
    "wheel": Palette(
        "Cyclic: the hues of OKLab at one lightness.",
        "f38d89 ec965f d4a645 afb652 7dc278 41c7a6 17c5d1 "
        "4dbbf0 84adfd b19ef6 d492dc eb8bb5 f38d89",
    ),
}


def named_palette(name: str) -> Palette:
    if name in PALETTES:
        return PALETTES[name]
    about, digits, hues = PALETTES[name.removesuffix(_REVERSED)]
    return Palette(about, " ".join(reversed(digits.split())), hues and (hues[1], hues[0]))


def is_palette(node: Node) -> bool:
    """Whether one word is meant as a palette, and not as a colour."""
    word = word_of(node)
    if word.removesuffix(_REVERSED) in PALETTES:
        return True
    return bool(re.search(_JOINED, word) or re.match(_ADDRESS, word) or re.fullmatch(_FILE, word))


class _PaletteName(Choice):
    def read(self, node: Node, where: str) -> str:
        name = word_of(node)
        if name.removesuffix(_REVERSED) in PALETTES:
            return name
        if re.search(r"\.[a-z]\w+$", name):
            cause = f"{quoted(name)} is not a kind of palette file that render reads"
            raise SceneError(cause, "use .gpl, .ase, .hex, .pal or paint.net's .txt", node.place)
        return super().read(node, where)

    def schema(self) -> dict[str, Any]:
        return {"anyOf": [super().schema(), {"type": "string", "pattern": "[-.]|_r$"}]}


class PaletteType(Either):
    """What is pasted or in a file becomes a list of colours, and so a recipe holds those."""

    def __init__(self) -> None:
        super().__init__(_PaletteName("palette", PALETTES), str, ListOf(ColourType()), SequenceNode)

    def expanded(self, node: Node) -> Node:
        if not isinstance(node, Scalar):
            return node
        word = word_of(node)
        if joined := re.search(_JOINED, word):
            return to_node(joined[1].split("-"), node.place)
        if re.match(_ADDRESS, word):
            cause = "this address does not end in colours, and render never fetches one"
            fix = "paste one that ends like 264653-2a9d8f-e9c46a, or download a palette file"
            raise SceneError(cause, fix, node.place)
        if re.fullmatch(_FILE, word):
            return to_node([colour.hex for colour in _from_file(node)], node.place)
        return node

    def self_contained(self, node: Node) -> Node:
        return self.expanded(node)


def _from_file(name: Scalar) -> list[Colour]:
    from render.style.scales.palette_files import read_palette

    path = beside(name.place, name.text.strip())
    try:
        return read_palette(path, read_file(path, limits.PALETTE_BYTES))
    except OSError as error:
        cause = f"cannot read the palette {path}: {reason(error)}"
        raise SceneError(cause, "give its path, relative to the scene", name.place) from None
