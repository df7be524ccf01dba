"""The format `svg`, as an ordinary vector picture or as lines for a pen plotter."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Self

from render.base.errors import counted
from render.base.progress import listener
from render.draw.viewport import Page
from render.export.output import ExportContext
from render.export.sizes import MM_PER_INCH, Length, PrintLengthType
from render.export.still import Still
from render.schema.scalars import Choice, Flag
from render.schema.sections import optional_setting

# Programs that read an SVG take its pixels to be this many to an inch.
_CSS_DPI = 96


class Svg(Still):
    """A vector picture in real units, with a named group for each layer. Set pens for a plotter."""

    is_vector_format = True

    pens: bool = optional_setting(
        Flag(),
        False,
        "Whether to write the file for a pen plotter. It then holds only lines, which are joined "
        "and put in drawing order, with a numbered layer for each colour.",
    )
    pen: Length = optional_setting(
        PrintLengthType(),
        "0.3mm",
        "The width of the plotter's nib, which sets the spacing of the hatching in filled shapes.",
    )
    wide: str = optional_setting(
        Choice("way to draw a wide line", ("center", "fill", "outline"), {"centre": "center"}),
        "center",
        "What becomes of a line that is wider than the nib. center draws one stroke along its "
        "middle. fill covers its width with strokes. outline draws the merged, closed outline of "
        "its layer, with no hatching, which is what a laser cutter needs.",
    )

    def resolved(self) -> Self:
        if self.pens and self.page.pen < 0.01:
            raise self.error("pen", "the pen is too fine to draw with", "write it like 0.3mm")
        return super().resolved()

    def unused_settings(self) -> dict[str, str]:
        unused = {}
        if not self.pens:
            unused["pen"] = "it is the nib for pens: true"
            unused["wide"] = "it says how pens: true draws wide lines"
        if not (self.size.physical or self.bleed.physical):
            unused["dpi"] = "an svg that is sized in pixels has no physical size"
        return unused

    @property
    def limits_colours(self) -> bool:
        return self.pens and self.wide != "outline"  # An outline merges its layer's colours.

    @property
    def _plotted_dpi(self) -> float:
        """How many of the page's pixels a plotter draws to an inch."""
        return self.dpi if self.size.physical else _CSS_DPI

    @property
    def page(self) -> Page:
        page = super().page
        if not self.size.physical:  # The setting `dpi` is unused, so restore a page's default.
            page = page._replace(dpi=Page(1, 1).dpi)
        if self.pens:
            page = page._replace(pen=self.pen.pixels(self._plotted_dpi))
        return page

    def drafted(self) -> Self:
        draft = super().drafted()
        if not self.pens:
            return draft
        return draft.replace(pen=Length(self.page.pen * draft.scale / self.scale, "px"))

    def write(self, context: ExportContext, path: Path) -> None:
        from render.draw.vector.svg import svg_lines

        unit = ""
        units_per_pixel: float = 1
        if self.size.physical:
            unit = "mm"
            units_per_pixel = MM_PER_INCH / self.dpi
        with path.open("w", encoding="utf-8", newline="\n") as file:
            if self.pens:
                lines = self._plotter_lines(context, unit, units_per_pixel)
            else:
                lines = svg_lines(self.picture(context), unit, units_per_pixel, context.recipe)
            file.writelines(f"{line}\n" for line in lines)

    def _plotter_lines(
        self, context: ExportContext, unit: str, units_per_pixel: float
    ) -> Iterator[str]:
        """Yield the text of an SVG for a plotter, and tell the user how far the pens will move."""
        from render.draw.plotter.plot import pens_for, svg_layers
        from render.draw.vector.svg_syntax import svg_header

        pens = pens_for(self.picture(context), self.wide, self.place("pens"))
        metres_per_pixel = MM_PER_INCH / 1000 / self._plotted_dpi
        ink = metres_per_pixel * sum(pen.ink for pen in pens)
        travel = metres_per_pixel * sum(pen.travel for pen in pens)
        listener().note(
            f"{counted(len(pens), 'pen')}: {ink:.2f} m of ink, and {travel:.2f} m of travel"
        )
        yield from svg_header(self.sheet, unit, units_per_pixel, context.recipe)
        yield from svg_layers(pens, self.page.pen)
        yield "</svg>"
