"""Draws a sweep's contact sheet: a grid of captioned thumbnails, in one PNG.

The sheet is drawn and compressed a row at a time, so its memory does not grow with the number of
rows. All lengths here are in pixels.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from pathlib import Path

from render.base.colour import WHITE, Colour, ink_for
from render.base.lazy import Array, np
from render.base.named_tuple import NamedTuple
from render.base.progress import listener
from render.base.resources import map_in_threads
from render.batch.plan.planner import PREVIEW_SIDE
from render.draw.picture import Group, Picture
from render.draw.raster.painter import Painter
from render.draw.text.glyphs import TextLine, built_in_typeface, set_line
from render.draw.viewport import Page, Viewport
from render.export.png_stream import Deflated, deflate, png_parts, write_parts
from render.style.text.typesetting import upright_text

# Cards shrink to keep a sheet about this wide, down to the smallest whose captions can be read.
_USUAL_WIDTH = 5000
_SMALLEST_CARD = 120
# A sweep's last axis sets the number of columns only if it has no more values than this.
_MOST_AXIS_COLUMNS = 100
# The most characters in a caption, and the distance between its lines in ems.
_LONGEST_CAPTION = 44
_LINE_SPACING = 1.45


class Card(NamedTuple):
    """One cell of the sheet."""

    # The thumbnail's file, or None for a variant that failed.
    preview: Path | None
    captions: list[str]


def choose_columns(count: int, last_axis_length: int | None) -> int:
    """Return the number of columns for `count` cards.

    If the cards are a sweep's full grid, each value of its last axis gets a column. Otherwise the
    sheet is a single short row, or roughly square.
    """
    if last_axis_length and 1 < last_axis_length <= _MOST_AXIS_COLUMNS:
        return last_axis_length
    return count if count <= 5 else math.ceil(math.sqrt(count))


def write_sheet(
    path: Path, cards: Sequence[Card], columns: int, background: Colour, threads: int
) -> None:
    """Write the sheet, in colours that suit the scene's `background`."""
    columns = min(columns, len(cards))
    painter = _RowPainter(cards, columns, background)
    row_starts = range(0, len(cards), columns)

    # The captions are drawn on this thread. Other threads add the thumbnails and compress.
    def start_row(start: int) -> tuple[Sequence[Card], Array]:
        listener().progress("sheet.png", start, len(cards))
        row_cards = cards[start : start + columns]
        return row_cards, painter.paint_captions(row_cards, is_last_row=start == row_starts[-1])

    def finish_row(row: tuple[Sequence[Card], Array]) -> Deflated:
        row_cards, pixels = row
        painter.paste_thumbnails(row_cards, pixels)
        return deflate(pixels, alpha=False, level=2)  # More effort gains nothing on thumbnails.

    size = painter.row_width, painter.row_height * len(row_starts) + painter.gap
    strips = map_in_threads(finish_row, map(start_row, row_starts), threads)
    write_parts(path, png_parts(size, False, strips))


class _RowPainter:
    """Lays out a sheet, and paints its rows. A row is a gap, then thumbnails, then captions."""

    def __init__(self, cards: Sequence[Card], columns: int, background: Colour) -> None:
        rows = math.ceil(len(cards) / columns)
        side = _USUAL_WIDTH // max(columns, rows // 2)
        side = max(_SMALLEST_CARD, min(PREVIEW_SIDE, side))
        self._zoom = side / PREVIEW_SIDE
        widest, tallest = _largest_preview(cards)
        self._card_width = max(math.ceil(widest * self._zoom), side // 2)
        self._card_height = math.ceil(tallest * self._zoom)
        self._em = max(9, side / 28)
        captions_height = math.ceil(self._em * (_LINE_SPACING * len(cards[0].captions) + 0.6))
        self.gap = side // 16
        self.row_width = columns * (self._card_width + self.gap) + self.gap
        self.row_height = self.gap + self._card_height + captions_height
        opaque = background.over(WHITE)
        self._ink = Colour(*ink_for(np.array(opaque)).tolist())
        # This differs a little from the scene's background, so that each picture shows its edges.
        self._background = self._ink._replace(alpha=18).over(opaque)

    def paint_captions(self, cards: Sequence[Card], is_last_row: bool) -> Array:
        """Return a row's pixels with only its captions. The last row has a gap below it too."""
        lines: list[TextLine] = []
        anchors = []
        for column, card in enumerate(cards):
            for number, caption in enumerate(card.captions):
                if len(caption) > _LONGEST_CAPTION:
                    caption = caption[: _LONGEST_CAPTION - 1] + "…"
                lines.append(set_line(" ".join(caption.split()), built_in_typeface()))
                x = self._left(column) + self._card_width / 2
                y = self.gap + self._card_height + self._em * (_LINE_SPACING * number + 1.25)
                anchors.append((x, y))
        height = self.row_height + self.gap if is_last_row else self.row_height
        page = Page(self.row_width, height)
        view = Viewport(page.trimmed, (0, 0), 1)
        # A caption that is wider than its card shrinks to fit.
        sizes = [min(self._em, self._card_width / max(line.width, 1)) for line in lines]
        text = upright_text(lines, view.to_plane(np.array(anchors)), sizes, self._ink, view)
        group = Group("captions", "captions", view, (text,))
        return Painter(Picture(page, self._background, (group,))).paint()

    def paste_thumbnails(self, cards: Sequence[Card], pixels: Array) -> None:
        """Copy each card's thumbnail into a row's pixels, in the middle of its space."""
        from PIL import Image

        for column, card in enumerate(cards):
            if not card.preview:
                continue
            with Image.open(card.preview) as image:
                width, height = (max(1, round(side * self._zoom)) for side in image.size)
                rgb = np.asarray(image.resize((width, height), Image.Resampling.LANCZOS))
            x = self._left(column) + (self._card_width - width) // 2
            y = self.gap + (self._card_height - height) // 2
            pixels[y : y + height, x : x + width, :3] = rgb[..., ::-1]

    def _left(self, column: int) -> int:
        return self.gap + column * (self._card_width + self.gap)


def _largest_preview(cards: Sequence[Card]) -> tuple[int, int]:
    """Return the greatest width and the greatest height among the cards' thumbnails."""
    from PIL import Image

    sizes = set()
    for card in cards:
        if card.preview:
            with Image.open(card.preview) as image:
                sizes.add(image.size)
    widths, heights = zip(*sizes, strict=True)
    return max(widths), max(heights)
