"""Adds to a PDF what cairo cannot: searchable text, a plate's image, and crop marks in every ink.

This module imports pikepdf at the top, so import it only when a PDF is being written.
"""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

from pikepdf import Dictionary, Name, Object, Page, Pdf, Rectangle, Stream
from zlib_ng import zlib_ng

from render.base.lazy import np
from render.draw.picture import Copies, Group, Inset, Picture
from render.draw.projection.page_paths import project_lines
from render.draw.shapes import Lines, Text
from render.draw.viewport import Rect, Viewport, rotate_points
from render.export.png_stream import Deflated, zlib_parts

# A simple PDF font has one-byte character codes, and we leave 0 unused.
_CODES_PER_FONT = 255
# A text with more lines than this, such as the labels of a large board, is not made searchable.
_MOST_LINES = 20_000
# The colour space for each number of channels.
DEVICE_SPACES = {1: Name.DeviceGray, 3: Name.DeviceRGB, 4: Name.DeviceCMYK}
# This predictor says that each row of an image begins with a PNG filter byte.
_PNG_PREDICTOR = 15

# A line's words, and the PDF matrix that maps a unit square to where they lie on the page.
_PlacedLine = tuple[str, list[float]]


def blank_document(width: float, height: float) -> Pdf:
    """Return a document with one empty page. `Pdf.add_blank_page` refuses the smallest pages."""
    document = Pdf.new()
    page = Dictionary(Type=Name.Page, MediaBox=[0, 0, width, height], Resources=Dictionary())
    document.pages.append(Page(document.make_indirect(page)))
    return document


def compressed(data: bytes | memoryview) -> bytes:
    """Return data as the filter FlateDecode stores it."""
    return zlib_ng.compress(data)


def add_stream(document: Pdf, data: bytes, **entries: Any) -> Stream:
    """Add a compressed stream to the document."""
    return document.make_stream(compressed(data), Filter=Name.FlateDecode, **entries)


def resources_of(owner: Object, kind: Name) -> dict[str, Object]:
    """Return one kind of resource of a page, a form or a pattern, by name."""
    return dict(owner.Resources.get(kind, Dictionary()).items())


def _append_drawing(document: Pdf, page: Page, drawing: str) -> None:
    """Draw on top of a page."""
    # The earlier drawing may leave the coordinates changed, so wrap it in a save and a restore.
    page.contents_add(add_stream(document, b"q\n"), prepend=True)
    page.contents_add(add_stream(document, f"\nQ\n{drawing}".encode()))


def _in_pixels(page: Page, units_per_pixel: float) -> str:
    """Return the operator after which coordinates are our pixels, which count down from the top."""
    height = Rectangle(page.mediabox).height
    return f"{units_per_pixel:.9f} 0 0 {-units_per_pixel:.9f} 0 {height:f} cm"


def add_in_every_ink(document: Pdf, page: Page, marks: Group, units_per_pixel: float) -> None:
    """Stroke a group of crop marks in solid cyan, magenta, yellow and black."""
    shape = marks.only_shape(Lines)
    assert shape is not None
    points, firsts, _ = project_lines(shape, marks.view).paths.flattened(0.1)
    drawing = [f"q {_in_pixels(page, units_per_pixel)} 1 1 1 1 K {shape.width:f} w"]
    for line in np.split(points, firsts[1:-1]):
        start, *rest = (f"{x:.4f} {y:.4f}" for x, y in line)
        drawing.append(f"{start} m {' l '.join(rest)} l S")
    _append_drawing(document, page, "\n".join([*drawing, "Q"]))


def add_plate(document: Pdf, page: Page, strips: Iterable[Deflated], size: tuple[int, int]) -> None:
    """Fill a page with a grey image whose strips were compressed as for a PNG."""
    columns, rows = size
    image = document.make_stream(
        b"".join(zlib_parts(strips)),
        Type=Name.XObject,
        Subtype=Name.Image,
        Width=columns,
        Height=rows,
        BitsPerComponent=8,
        ColorSpace=Name.DeviceGray,
        Filter=Name.FlateDecode,
        DecodeParms=Dictionary(Predictor=_PNG_PREDICTOR, Colors=1, Columns=columns),
    )
    page.add_resource(image, Name.XObject, Name.Picture)
    box = Rectangle(page.mediabox)
    _append_drawing(document, page, f"q {box.width:f} 0 0 {box.height:f} 0 0 cm /Picture Do Q")


def add_searchable_text(
    document: Pdf, page: Page, picture: Picture, units_per_pixel: float
) -> None:
    """Put an invisible copy of each line of text over the outlines that the line is drawn with.

    This is the technique of a scanned book's OCR layer. The font has one blank glyph, half a unit
    wide, and a ToUnicode map that says which character each code stands for. Each line is
    stretched to cover its outlines, so a reader can search, select and copy it.
    """
    whole = picture.page.trimmed.grown(picture.page.bleed)
    lines = [
        (_in_visual_order(words), matrix) for words, matrix in _visible_lines(picture, 0, 0, whole)
    ]
    characters = sorted({character for words, _ in lines for character in words})
    if not characters:
        return
    # For each character, the number of its font and its index in that font.
    slots = {character: divmod(n, _CODES_PER_FONT) for n, character in enumerate(characters)}
    drawing = [f"q {_in_pixels(page, units_per_pixel)} BT 3 Tr"]  # Rendering mode 3 is invisible.
    for words, matrix in lines:
        if not words:
            continue
        drawing.append(" ".join(f"{number:z.4f}" for number in matrix) + " Tm")
        drawing.append(f"{200 / len(words):.5f} Tz")  # This percentage makes the line 1 unit wide.
        for font, run in groupby((slots[character] for character in words), itemgetter(0)):
            codes = bytes(index + 1 for _, index in run)
            drawing.append(f"/Words{font} 1 Tf <{codes.hex()}> Tj")
    drawing.append("ET Q")
    for font, start in enumerate(range(0, len(characters), _CODES_PER_FONT)):
        blank_font = _add_blank_font(document, characters[start : start + _CODES_PER_FONT])
        page.add_resource(blank_font, Name.Font, Name(f"/Words{font}"))
    _append_drawing(document, page, "\n".join(drawing))


def _visible_lines(
    picture: Picture, left: float, top: float, window: Rect
) -> Iterator[_PlacedLine]:
    """Yield the lines of text whose middles are in `window`, in a picture at (left, top)."""
    for group in picture.groups:
        for shape in group.shapes:
            if isinstance(shape, Inset):
                inner = shape.window._replace(
                    left=shape.window.left + left, top=shape.window.top + top
                )
                yield from _visible_lines(shape.picture, left + shape.left, top + shape.top, inner)
            elif isinstance(shape, Text) and len(shape.strings) <= _MOST_LINES:
                yield from _lines_of_text(shape, group.view, left, top, window)
            elif isinstance(shape, Copies):  # A text has copies only in a wrap, which shifts them.
                for placement in shape.placements:
                    x, y = np.subtract(group.view.center, placement.shift).tolist()
                    copy = group._replace(
                        shapes=shape.shapes, view=group.view._replace(center=(x, y))
                    )
                    yield from _visible_lines(picture._replace(groups=(copy,)), left, top, window)


def _lines_of_text(
    text: Text, view: Viewport, left: float, top: float, window: Rect
) -> Iterator[_PlacedLine]:
    """Yield the visible lines of one text shape."""
    # One cell along the baseline and one cell up from it, as vectors on the page.
    along, up = rotate_points(np.eye(2), text.glyphs.turns + view.turns) * (1, -1) * view.cell_size
    origins = view.to_page(text.origins) + np.array([left, top])
    for line in np.unique(text.line_of_glyph).tolist():
        baseline = along * text.lengths[line]
        x, y = origins[line] + baseline / 2
        if window.left <= x <= window.right and window.top <= y <= window.bottom:
            height = up * text.ems[line]
            yield text.strings[line], [*baseline, *height, *origins[line]]


def _in_visual_order(words: str) -> str:
    """Return a line's printable characters from left to right, as PDF readers expect them."""
    kept = []
    for character in words:
        if character.isprintable():
            kept.append(character)
        elif character.isspace():
            kept.append(" ")
    words = "".join(kept)
    if any(unicodedata.bidirectional(character) in ("R", "AL") for character in words):
        import bidi

        return str(bidi.get_display(words))
    return words


def _add_blank_font(document: Pdf, characters: list[str]) -> Object:
    """Add a Type 3 font of one blank glyph, whose codes from 1 up stand for `characters`."""
    mappings = "".join(
        f"1 beginbfchar\n<{code:02x}> <{character.encode('utf-16-be').hex()}>\nendbfchar\n"
        for code, character in enumerate(characters, 1)
    )
    to_unicode = (
        "/CIDInit /ProcSet findresource begin 12 dict begin begincmap\n/CMapName /Words def\n"
        "/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def\n"
        f"/CMapType 2 def\n1 begincodespacerange\n<00> <ff>\nendcodespacerange\n{mappings}"
        "endcmap CMapName currentdict /CMap defineresource pop end end"
    )
    font = Dictionary(
        Type=Name.Font,
        Subtype=Name.Type3,
        FontBBox=[0, -200, 500, 800],
        FontMatrix=[0.001, 0, 0, 0.001, 0, 0],
        CharProcs=Dictionary(blank=add_stream(document, b"500 0 0 -200 500 800 d1")),
        Encoding=Dictionary(Type=Name.Encoding, Differences=[1, *[Name.blank] * len(characters)]),
        FirstChar=1,
        LastChar=len(characters),
        Widths=[500] * len(characters),
        Resources=Dictionary(),
        ToUnicode=add_stream(document, to_unicode.encode()),
    )
    return document.make_indirect(font)
