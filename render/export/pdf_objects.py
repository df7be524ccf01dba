"""What cairo cannot put in a PDF: words that can be searched, and an image in a press's colours."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

from pypdf import PageObject, PdfWriter
from pypdf.generic import (
    ArrayObject,
    DecodedStreamObject,
    DictionaryObject,
    FloatObject,
    NameObject,
    NumberObject,
    StreamObject,
)

from render.base.lazy import np
from render.draw.picture import Picture
from render.draw.shapes import Inset, Text
from render.draw.viewport import Rect, turned
from render.export.png_stream import Deflated, zlib_parts

# A simple font has this many codes, after 0.
_CODES = 255
# Past this many lines, as for a large board's labels, a text is left as outlines alone.
_MOST_LINES = 20_000
_DEVICES = {1: "/DeviceGray", 3: "/DeviceRGB", 4: "/DeviceCMYK"}


def as_pdf(value: Any) -> Any:
    """From plain Python. Strings are names."""
    match value:
        case DictionaryObject() | ArrayObject():
            return value
        case dict():
            return DictionaryObject({NameObject(key): as_pdf(own) for key, own in value.items()})
        case list() | tuple():
            return ArrayObject(map(as_pdf, value))
        case str():
            return NameObject(value)
        case int():
            return NumberObject(value)
        case float():
            return FloatObject(value)
    return value


def stream(writer: PdfWriter, data: bytes, entries: dict[str, Any] | None = None) -> Any:
    plain = DecodedStreamObject()
    plain.set_data(data)
    packed = plain.flate_encode()
    packed.update(as_pdf(entries or {}))
    return writer._add_object(packed)


def _append(
    writer: PdfWriter, page: PageObject, drawing: str, kind: str, used: dict[str, Any]
) -> None:
    """After the page's own drawing, which may leave its coordinates changed."""
    earlier = [page.raw_get("/Contents")] if "/Contents" in page else []
    if earlier and isinstance(page["/Contents"], ArrayObject):
        earlier = list(page["/Contents"])
    parts = [stream(writer, b"q\n"), *earlier, stream(writer, f"\nQ\n{drawing}".encode())]
    page[NameObject("/Contents")] = ArrayObject(parts)
    resources: Any = page["/Resources"]
    resources.setdefault(NameObject(kind), DictionaryObject()).get_object().update(as_pdf(used))


def add_image(
    writer: PdfWriter,
    page: PageObject,
    strips: Iterable[Deflated],
    shape: tuple[int, int, int],
    profile: bytes | None,
) -> None:
    """It fills the page. The strips are a PNG's, and `shape` is rows, columns and channels."""
    rows, columns, channels = shape
    space: Any = _DEVICES[channels]
    if profile:
        space = ["/ICCBased", stream(writer, profile, {"/N": channels, "/Alternate": space})]
    image = StreamObject()
    image._data = b"".join(zlib_parts(strips))
    entries = {
        "/Type": "/XObject",
        "/Subtype": "/Image",
        "/Width": columns,
        "/Height": rows,
        "/BitsPerComponent": 8,
        "/ColorSpace": space,
        "/Filter": "/FlateDecode",
        "/DecodeParms": {"/Predictor": 15, "/Colors": channels, "/Columns": columns},
    }
    image.update(as_pdf(entries))
    box = page.mediabox
    drawing = f"q {box.width:f} 0 0 {box.height:f} 0 0 cm /Picture Do Q"
    _append(writer, page, drawing, "/XObject", {"/Picture": writer._add_object(image)})


def _lines(
    picture: Picture, left: float, top: float, window: Rect
) -> Iterator[tuple[str, list[float]]]:
    """Each line that is seen, and the matrix from a unit square to its place on the page."""
    for group in picture.groups:
        view = group.view
        for shape in group.shapes:
            if isinstance(shape, Inset):
                inner = shape.window._replace(
                    left=shape.window.left + left, top=shape.window.top + top
                )
                yield from _lines(shape.picture, left + shape.left, top + shape.top, inner)
            elif isinstance(shape, Text) and len(shape.strings) <= _MOST_LINES:
                along, up = (
                    turned(np.eye(2), shape.glyphs.turns + view.turns) * (1, -1) * view.cell_size
                )
                origins = view.to_page(shape.origins) + np.array([left, top])
                for number in np.unique(shape.line_of_glyph).tolist():
                    across = along * shape.lengths[number]
                    x, y = origins[number] + across / 2
                    if window.left <= x <= window.right and window.top <= y <= window.bottom:
                        yield (
                            shape.strings[number],
                            [*across, *up * shape.ems[number], *origins[number]],
                        )


def _as_seen(words: str) -> str:
    """Readers expect letters in the order in which they lie on the page."""
    words = "".join(c if c.isprintable() else " " * c.isspace() for c in words)
    if any(unicodedata.bidirectional(character) in ("R", "AL") for character in words):
        import bidi

        return str(bidi.get_display(words))
    return words


def add_words(writer: PdfWriter, page: PageObject, picture: Picture, points_a_pixel: float) -> None:
    """Type is drawn as outlines. This lays the same words over them, in a font of no ink."""
    whole = picture.page.trimmed.grown(picture.page.bleed)
    lines = [(_as_seen(words), matrix) for words, matrix in _lines(picture, 0, 0, whole)]
    characters = sorted({character for words, _ in lines for character in words})
    if not characters:
        return
    places = {character: divmod(number, _CODES) for number, character in enumerate(characters)}
    flip = f"{points_a_pixel:.9f} 0 0 {-points_a_pixel:.9f} 0 {page.mediabox.height:f}"
    drawing = [f"q {flip} cm BT 3 Tr"]
    for words, matrix in filter(itemgetter(0), lines):
        drawing.append(" ".join(f"{number:z.4f}" for number in matrix) + " Tm")
        drawing.append(f"{200 / len(words):.5f} Tz")  # each letter is half a unit wide
        for font, own in groupby(map(places.__getitem__, words), itemgetter(0)):
            drawing.append(f"/Words{font} 1 Tf <{bytes(code + 1 for _, code in own).hex()}> Tj")
    drawing.append("ET Q")
    starts = range(0, len(characters), _CODES)
    fonts = {
        f"/Words{start // _CODES}": _font(writer, characters[start : start + _CODES])
        for start in starts
    }
    _append(writer, page, "\n".join(drawing), "/Font", fonts)


def _font(writer: PdfWriter, characters: list[str]) -> Any:
    """A Type 3 font of one blank glyph, whose codes from 1 stand for these characters."""
    meanings = "".join(
        f"1 beginbfchar\n<{code:02x}> <{character.encode('utf-16-be').hex()}>\nendbfchar\n"
        for code, character in enumerate(characters, 1)
    )
    to_unicode = (
        "/CIDInit /ProcSet findresource begin 12 dict begin begincmap\n/CMapName /Words def\n"
        f"/CMapType 2 def\n1 begincodespacerange\n<00> <ff>\nendcodespacerange\n{meanings}"
        "endcmap CMapName currentdict /CMap defineresource pop end end"
    )
    font = {
        "/Type": "/Font",
        "/Subtype": "/Type3",
        "/FontBBox": [0, -200, 500, 800],
        "/FontMatrix": [0.001, 0, 0, 0.001, 0, 0],
        "/CharProcs": {"/blank": stream(writer, b"500 0 0 -200 500 800 d1")},
        "/Encoding": {"/Type": "/Encoding", "/Differences": [1, *["/blank"] * len(characters)]},
        "/FirstChar": 1,
        "/LastChar": len(characters),
        "/Widths": [500] * len(characters),
        "/Resources": {},
        "/ToUnicode": stream(writer, to_unicode.encode()),
    }
    return writer._add_object(as_pdf(font))
