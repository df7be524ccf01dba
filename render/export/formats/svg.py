from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Self

from render.base.errors import counted
from render.base.progress import listener
from render.draw.viewport import Page
from render.export.output import ExportContext
from render.export.sizes import MM_AN_INCH, Length, PrintLengthType
from render.export.still import Still
from render.schema.scalars import Flag
from render.schema.sections import optional_setting

# What a reader takes a pixel for.
_CSS_DPI = 96


class Svg(Still):
    """Vectors in real units, with a named group for each layer. With pens, for a plotter."""

    vector = True

    pens: bool = optional_setting(
        Flag(), False, "Only lines, joined and ordered, with a numbered layer for each colour."
    )
    pen: Length = optional_setting(
        PrintLengthType(), "0.3mm", "The nib, which spaces the hatching of fills."
    )

    def resolved(self) -> Self:
        if self.pens and self.page.pen < 0.01:
            raise self.error("pen", "the pen is too fine to draw with", "write it like 0.3mm")
        return super().resolved()

    def unused_settings(self) -> dict[str, str]:
        unused = {} if self.pens else {"pen": "it is the nib for pens: true"}
        if not (self.size.physical or self.bleed.physical):
            unused["dpi"] = "an svg that is sized in pixels has no physical size"
        return unused

    @property
    def page(self) -> Page:
        page = super().page
        if self.size.physical:
            return page._replace(pen=self.pen.pixels(self.dpi) if self.pens else 0)
        return page._replace(dpi=Page(1, 1).dpi, pen=self.pen.pixels(_CSS_DPI) if self.pens else 0)

    def drafted(self) -> Self:
        draft = super().drafted()
        if not self.pens:
            return draft
        return draft.replace(pen=Length(self.page.pen * draft.scale / self.scale, "px"))

    def write(self, context: ExportContext, path: Path) -> None:
        from render.draw.vector.svg import svg_lines

        unit, factor = ("mm", MM_AN_INCH / self.dpi) if self.size.physical else ("", 1)
        with path.open("w", encoding="utf-8", newline="\n") as file:
            if self.pens:
                lines = self._plotted(context, unit, factor)
            else:
                lines = svg_lines(self.picture(context), unit, factor, context.recipe)
            file.writelines(f"{line}\n" for line in lines)

    def _plotted(self, context: ExportContext, unit: str, factor: float) -> Iterator[str]:
        from render.draw.plotter.plot import pens_for, svg_layers
        from render.draw.vector.svg_syntax import opening

        pens = pens_for(self.picture(context))
        metres = MM_AN_INCH / 1000 / (self.dpi if self.size.physical else _CSS_DPI)
        ink = metres * sum(pen.ink for pen in pens)
        travel = metres * sum(pen.travel for pen in pens)
        listener().note(
            f"{counted(len(pens), 'pen')}: {ink:.2f} m of ink, and {travel:.2f} m of travel"
        )
        yield from opening(self.sheet, unit, factor, context.recipe)
        yield from svg_layers(pens, self.page.pen)
        yield "</svg>"
