from __future__ import annotations

from pathlib import Path

from render.export.measures import MM_AN_INCH
from render.export.output import Artwork
from render.export.still import Still


class Svg(Still):
    """Vectors in real units, with a named group for each layer. Suits a pen plotter."""

    vector = True

    def idle_keys(self) -> dict[str, str]:
        if self.size.physical or self.bleed.physical:
            return {}
        return {"dpi": "an svg that is sized in pixels has no physical size"}

    def write(self, art: Artwork, path: Path) -> None:
        from render.draw.svg import svg_lines

        unit, factor = ("mm", MM_AN_INCH / self.dpi) if self.size.physical else ("", 1)
        with path.open("w", encoding="utf-8", newline="\n") as file:
            lines = svg_lines(self.picture(art), unit, factor, art.recipe)
            file.writelines(f"{line}\n" for line in lines)
