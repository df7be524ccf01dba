"""Named palettes. A cyclic one ends where it starts, which suits angle and direction."""

from __future__ import annotations

from typing import NamedTuple

from render.colour import Colour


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
