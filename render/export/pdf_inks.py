"""Converts the colours of a PDF page that cairo wrote, from sRGB to the inks of a press.

cairo writes only RGB, so the page is rewritten afterwards, and its vectors stay as they are. A
colour can be in four places: an operator in a content stream, a gradient's function, an image, and
the colour space in which a transparency group is blended. The colours inside a soft mask of
alphas never show, but are converted too, since a print shop's checks would report them. A mask of
greys must stay grey.

This module imports pikepdf at the top, so import it only when a PDF is being written.
"""

from __future__ import annotations

import math
import re
from itertools import pairwise

import pikepdf
from pikepdf import Array, Dictionary, Name, Object, Pdf

from render.base.colour import Colour
from render.base.lazy import np
from render.base.progress import listener
from render.export.pdf_difference import blend_differences_in_rgb
from render.export.pdf_objects import DEVICE_SPACES, add_stream, compressed, resources_of
from render.export.profiles import Press

# cairo cannot label a colour. So black text and lines are drawn in this one, which looks the same,
# and it becomes the black ink alone.
LINE_BLACK = Colour(0, 0, 1, 255)

_BLACK_INK = (0, 0, 0, 255)
# cairo's content streams hold no strings, so this matches nothing but its colour operators.
_COLOUR_OPERATOR = re.compile(rb"(?<!\S)([\d.]+ [\d.]+ [\d.]+) (rg|RG)\b")
# The operator that sets the colour of a fill, by the number of inks. In capitals it sets a
# stroke's.
_FILL_OPERATORS = {1: b"g", 3: b"rg", 4: b"k"}
# A straight line in sRGB is a curve in inks. A gradient gets a stop after this many levels.
_LEVELS_PER_STOP = 12
# An image is converted this many pixels at a time.
_BAND_PIXELS = 2_000_000


def convert_to_inks(document: Pdf, press: Press, is_on_light_paper: bool) -> None:
    """Convert the one page of a document to a press's inks, in place."""
    page = document.pages[0].obj
    converter = _Converter(document, press, is_on_light_paper)
    converter.drawing(page, page.Contents)
    converter.convert_ramps()


def set_output_intent(document: Pdf, press: Press) -> None:
    """Embed the press's profile as the one that the document's colours were made for."""
    intent = Dictionary(
        Type=Name.OutputIntent,
        S=Name.GTS_PDFX,
        OutputConditionIdentifier=press.description,
        Info=press.description,
        DestOutputProfile=add_stream(document, press.profile, N=press.channels),
    )
    document.Root.OutputIntents = Array([intent])


def _fractions(levels: list[int]) -> list[float]:
    return [round(level / 255, 4) for level in levels]


class _Converter:
    """Converts a page and all that it uses. An object that is used twice is converted once."""

    def __init__(self, document: Pdf, press: Press, is_on_light_paper: bool) -> None:
        self._document = document
        self._press = press
        self._is_on_light_paper = is_on_light_paper
        self._space = DEVICE_SPACES[press.channels]
        self._converted: set[tuple[int, int]] = set()
        # Each ramp of a gradient, with evenly spaced colours along it.
        self._ramps: list[tuple[Object, list[list[int]]]] = []

    def _is_new(self, item: Object) -> bool:
        """Return whether an object is met for the first time."""
        if item.is_indirect and item.objgen in self._converted:
            return False
        self._converted.add(item.objgen)
        return True

    def _inks(self, rgb: list[list[int]]) -> list[list[int]]:
        inks: list[list[int]] = self._press.convert(np.array([rgb], np.uint8))[0].tolist()
        return inks

    def drawing(self, owner: Object, stream: Object) -> None:
        """Convert a page, a form or a tiling pattern, whose operators are in `stream`."""
        listener().drawn(0, 1)
        content = self._with_inks(stream.read_bytes())
        stream.write(compressed(content), filter=Name.FlateDecode)
        if Name.Group in owner:
            owner.Group.CS = self._space
        for kind in (Name.XObject, Name.Pattern, Name.Shading):
            for resource in resources_of(owner, kind).values():
                if self._is_new(resource):
                    self._resource(resource)
        for state in resources_of(owner, Name.ExtGState).values():
            mask = state.get(Name.SMask)
            if isinstance(mask, Dictionary) and Name.Alpha == mask.S and self._is_new(mask.G):
                self._resource(mask.G)
        if self._press.is_cmyk:
            blend_differences_in_rgb(self._document, owner, stream)

    def _resource(self, resource: Object) -> None:
        if resource.get(Name.Subtype) == Name.Image:
            self._image(resource)
        elif Name.ShadingType in resource:
            resource.ColorSpace = self._space
            self._function(resource.Function)
        elif Name.Shading in resource:
            if self._is_new(resource.Shading):
                self._resource(resource.Shading)
        else:
            self.drawing(resource, resource)

    def _with_inks(self, content: bytes) -> bytes:
        """Return a content stream with each of its colour operators converted."""
        typed = list({match[1] for match in _COLOUR_OPERATOR.finditer(content)})
        if not typed:
            return content
        colours = [[round(255 * float(number)) for number in text.split()] for text in typed]
        operands = {}
        for text, rgb, inks in zip(typed, colours, self._inks(colours), strict=True):
            if self._press.is_cmyk and tuple(rgb) == LINE_BLACK[:3]:
                inks = list(_BLACK_INK)
            operands[text] = b"".join(b"%g " % fraction for fraction in _fractions(inks))
        fill = _FILL_OPERATORS[self._press.channels]
        operators = {b"rg": fill, b"RG": fill.upper()}
        return _COLOUR_OPERATOR.sub(lambda match: operands[match[1]] + operators[match[2]], content)

    def _function(self, function: Object) -> None:
        """Collect the ramps of a gradient's function, which is one ramp or several end to end."""
        if not self._is_new(function):
            return
        if Name.Functions in function:
            for part in function.Functions.as_list():
                self._function(part)
            return
        start, end = (255 * np.array(list(function[key]), float) for key in (Name.C0, Name.C1))
        count = max(1, math.ceil(np.abs(end - start).max() / _LEVELS_PER_STOP))
        self._ramps.append((function, np.rint(np.linspace(start, end, count + 1)).tolist()))

    def convert_ramps(self) -> None:
        """Convert all the collected ramps at once, since each conversion is slow to start."""
        colours = [colour for _, stops in self._ramps for colour in stops]
        inks = iter(self._inks(colours) if colours else ())
        for function, stops in self._ramps:
            _set_stops(function, [_fractions(next(inks)) for _ in stops])

    def _image(self, image: Object) -> None:
        if image.get(Name.ImageMask):  # A stencil takes the colour of the fill.
            return
        if image.ColorSpace == Name.DeviceCMYK:  # This is a JPEG from `ink_overlays`.
            return
        if image.ColorSpace == Name.DeviceGray:
            self._grey_image(image)
            return
        rows, columns = int(image.Height), int(image.Width)
        rgb = np.frombuffer(image.read_bytes(), np.uint8).reshape(rows, columns, 3)
        inks = np.empty((rows, columns, self._press.channels), np.uint8)
        step = max(1, _BAND_PIXELS // columns)
        for top in range(0, rows, step):
            listener().drawn(top, rows)
            inks[top : top + step] = self._press.convert(rgb[top : top + step])
        image.write(compressed(inks.data), filter=Name.FlateDecode)
        image.ColorSpace = self._space

    def _grey_image(self, image: Object) -> None:
        """Give a grey image a palette of inks, and leave its pixels as they are."""
        highest = 2 ** int(image.BitsPerComponent) - 1
        palette = self._inks([[255 * level // highest] * 3 for level in range(highest + 1)])
        # The dark specks of grain are a smooth image that is all black. In four inks they would put
        # colour on black text. On dark paper they need all four, or they would not be darker.
        is_smooth = bool(image.get(Name.Interpolate))
        may_be_specks = self._press.is_cmyk and self._is_on_light_paper and is_smooth
        if may_be_specks and highest == 1 and not any(image.read_bytes()):
            palette[0] = list(_BLACK_INK)
        table = bytes(level for inks in palette for level in inks)
        image.ColorSpace = Array([Name.Indexed, self._space, highest, pikepdf.String(table)])


def _set_stops(function: Object, stops: list[list[float]]) -> None:
    """Make a ramp pass through evenly spaced colours."""
    count = len(stops) - 1
    if count == 1:
        function.C0, function.C1 = stops
        return
    del function.C0, function.C1, function.N
    function.FunctionType = 3
    function.Functions = [
        Dictionary(FunctionType=2, Domain=[0, 1], N=1, C0=low, C1=high)
        for low, high in pairwise(stops)
    ]
    function.Bounds = [round(index / count, 6) for index in range(1, count)]
    function.Encode = [0, 1] * count
