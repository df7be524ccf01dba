"""The contact sheet, drawn a row at a time so that its memory does not grow with the sweep."""

from __future__ import annotations

import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from render.base.colour import WHITE, Colour, ink_for
from render.base.lazy import Array, np
from render.base.progress import listener
from render.base.resources import in_threads
from render.batch.plan.planner import PREVIEW_SIDE
from render.draw.picture import Group, Picture
from render.draw.raster.painter import Painter
from render.draw.text.glyphs import TextLine, built_in, set_line
from render.draw.viewport import Page, Viewport
from render.export.png_stream import Deflated, deflate, png_parts, write_parts
from render.style.text.upright import lettering

# Cards shrink to keep a sheet about this wide, down to the smallest whose captions can be read.
_USUAL_WIDTH = 5000
_SMALLEST_CARD = 120
_LONGEST_TABLE_ROW = 100
_LONGEST_CAPTION = 44


class Card(NamedTuple):
    preview: Path | None
    captions: list[str]


def columns_for(count: int, table_row: int | None) -> int:
    if table_row and 1 < table_row <= _LONGEST_TABLE_ROW:
        return table_row
    return count if count <= 5 else math.ceil(math.sqrt(count))


class _Layout:
    def __init__(self, cards: Sequence[Card], columns: int, background: Colour) -> None:
        from PIL import Image

        self.columns = columns
        rows = math.ceil(len(cards) / columns)
        side = max(_SMALLEST_CARD, min(PREVIEW_SIDE, _USUAL_WIDTH // max(columns, rows // 2)))
        sizes = set()
        for card in cards:
            if card.preview:
                with Image.open(card.preview) as image:
                    sizes.add(image.size)
        self.zoom = side / PREVIEW_SIDE
        self.width, self.height = (math.ceil(max(s) * self.zoom) for s in zip(*sizes, strict=True))
        self.width = max(self.width, side // 2)
        self.gap = side // 16
        self.em = max(9, side / 28)
        self.text = math.ceil(self.em * (1.45 * len(cards[0].captions) + 0.6))
        self.page = Page(
            columns * (self.width + self.gap) + self.gap, self.gap + self.height + self.text
        )
        ground = background.over(WHITE)
        self.ink = Colour(*ink_for(np.array(ground)).tolist())
        # A little off the scene's own background, so that each picture shows its edges.
        self.ground = self.ink._replace(alpha=18).over(ground)

    def captioned(self, cards: Sequence[Card], height: int) -> Array:
        lines: list[TextLine] = []
        anchors = []
        for column, card in enumerate(cards):
            for number, caption in enumerate(card.captions):
                if len(caption) > _LONGEST_CAPTION:
                    caption = caption[: _LONGEST_CAPTION - 1] + "…"
                lines.append(set_line(" ".join(caption.split()), built_in()))
                down = self.gap + self.height + self.em * (1.45 * number + 1.25)
                anchors.append((self._left(column) + self.width / 2, down))
        page = self.page._replace(height=height)
        view = Viewport(page.trimmed, (0, 0), 1)
        sizes = [min(self.em, self.width / max(line.width, 1)) for line in lines]
        text = lettering(lines, view.to_plane(np.array(anchors)), sizes, self.ink, view)
        return Painter(
            Picture(page, self.ground, (Group("captions", "captions", view, (text,)),))
        ).paint()

    def filled(self, cards: Sequence[Card], pixels: Array) -> Deflated:
        from PIL import Image

        for column, card in enumerate(cards):
            if card.preview:
                with Image.open(card.preview) as image:
                    width, tall = (max(1, round(side * self.zoom)) for side in image.size)
                    rgb = np.asarray(image.resize((width, tall), Image.Resampling.LANCZOS))
                x = self._left(column) + (self.width - width) // 2
                y = self.gap + (self.height - tall) // 2
                pixels[y : y + tall, x : x + width, :3] = rgb[..., ::-1]
        return deflate(pixels, alpha=False, level=2)  # more effort gains nothing on thumbnails

    def _left(self, column: int) -> int:
        return int(self.gap + column * (self.width + self.gap))


def write_sheet(
    path: Path, cards: Sequence[Card], columns: int, background: Colour, threads: int
) -> None:
    layout = _Layout(cards, min(columns, len(cards)), background)
    starts = range(0, len(cards), layout.columns)
    height = int(layout.page.height)

    def row(start: int) -> tuple[Sequence[Card], Array]:
        listener().progress("sheet.png", start, len(cards))
        own = cards[start : start + layout.columns]
        if start == starts[-1]:
            return own, layout.captioned(own, height + layout.gap)
        return own, layout.captioned(own, height)

    size = int(layout.page.width), height * len(starts) + layout.gap
    write_parts(
        path,
        png_parts(size, False, in_threads(lambda r: layout.filled(*r), map(row, starts), threads)),
    )
