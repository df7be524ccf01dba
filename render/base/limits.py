"""Every stated limit on the size of a scene, its files and its outputs.

The table in the reference is generated from this file, in this order.
"""

from __future__ import annotations

import math

from render.base.errors import SceneError, SourceLocation
from render.base.named_tuple import NamedTuple


class Limit(NamedTuple):
    """The largest amount of something that is allowed."""

    most: int
    # What is counted. It completes the message "over the limit of 16 ...".
    what: str
    # Whether the message gives the amount too, since the user cannot tell it from the scene.
    tells_amount: bool = False

    def enforce(self, amount: float, fix: str, place: SourceLocation | None = None) -> None:
        """Raise a `LimitError` that suggests `fix`, if `amount` is over the limit."""
        if amount > self.most:
            cause = f"over the limit of {self.most:,} {self.what}"
            if self.tells_amount:
                cause += f": this layer needs {math.ceil(amount):,}"
            error = LimitError(cause, fix, place)
            error.limit = self
            error.amount = amount
            raise error


class LimitError(SceneError):
    """An error for an `amount` that is over a `limit`."""

    limit: Limit
    amount: float


# The text of a scene.
FILE_BYTES = Limit(256_000, "bytes in a scene file")
NESTING = Limit(24, "levels of nesting")
VALUES = Limit(12_000, "values in a scene, with its aliases expanded")
EXTENDS = Limit(16, "files in a chain of extends")
FORMULA_LENGTH = Limit(400, "characters in a formula")
FORMULA_STEPS = Limit(2_000, "steps in working out a formula")
TEXT_LENGTH = Limit(2_000, "characters in a text")
MATHEMATICS_LENGTH = Limit(1_000, "characters in one TeX formula")
MATHEMATICS_SIZE = Limit(1_000, "ems across a TeX formula, or from its top to its bottom")
MATHEMATICS_WORK = Limit(10_000, "steps in laying out a TeX formula, which double with each level")
MARKUP_NESTING = Limit(8, "levels of nesting in markup or in a TeX formula")

# The files and arrays that a scene reads.
FONT_BYTES = Limit(64_000_000, "bytes in a font")
PALETTE_BYTES = Limit(1_000_000, "bytes in a palette file")
PALETTE_COLOURS = Limit(1_024, "colours in a palette file")
IMAGE_BYTES = Limit(200_000_000, "bytes in an image's file")
IMAGE_PIXELS = Limit(100_000_000, "pixels in an image")
IMAGE_SIDE = Limit(30_000, "pixels along a side of an image")
PICTURE_SPAN = Limit(2001, "cells along a picture that is used as data")
PROFILE_BYTES = Limit(32_000_000, "bytes in a colour profile")
TABLE_BYTES = Limit(200_000_000, "bytes in a table's file")
TABLE_ROWS = Limit(5_000_000, "lines in a table")
TABLE_CELLS = Limit(100_000_000, "cells in a table, which is its lines times its columns")
ARRAY_NUMBERS = Limit(25_000_000, "numbers in an array from Python")

# Panels, shots, sounds and subtitles.
PANELS = Limit(144, "panels")
SHOTS = Limit(200, "shots")
SOUNDS = Limit(32, "sounds in a scene, or in a shot")
SOUND_BYTES = Limit(500_000_000, "bytes in a sound file")
SUBTITLE_BYTES = Limit(4_000_000, "bytes in a subtitle file")
SUBTITLES = Limit(10_000, "subtitles in a file")
SUBTITLE_LENGTH = Limit(4_000, "characters in a subtitle, with its tags")
SUBTITLES_AT_ONCE = Limit(8, "subtitles that overlap in time")

# The studio.
DROPPED_BYTES = Limit(100_000_000, "bytes in a file that is dropped on the studio")
STUDIO_SOUND_SECONDS = Limit(600, "seconds of sound that the studio plays")

# Plotters and printing plates.
PENS = Limit(16, "colours for a plotter's pens")
PEN_LINES = Limit(3_000_000, "straight pieces for a plotter to draw")
WIDE_LINES = Limit(300_000, "lines that a plotter fills or outlines, with wide")
PLATES = Limit(8, "plates")

# A scene's lists of layers and outputs.
LAYERS = Limit(64, "layers")
OUTPUTS = Limit(64, "outputs")

# Pieces and labels.
LEAP = Limit(1_000, "cells in a leap")
LEAPS = Limit(32, "leaps in a piece")
EXACT_MOVES = Limit(256, "moves listed for a piece")
CYCLE = Limit(32, "pieces in a cycle")
LABEL = Limit(10**15, "for a label")

# Walks.
MOVES = Limit(100_000_000, "moves in a walk that keeps its route")
COUNTED_MOVES = Limit(10**10, "moves in a walk whose only outputs are json")
WALKERS = Limit(16, "walkers")
VISITS = Limit(1_000_000, "visits to a square")
REACH = Limit(1_000, "for a reach")
RANKS = Limit(16, "formulas in a rank")
LOOKS_AHEAD = Limit(20_000_000, "squares that seen and exits look at in one move")
UNVISITED = Limit(100_000_000, "labels, for a b-file of squares or of the unvisited ones")

# Boards, games of factions, and colourings.
FACTIONS = Limit(16, "factions")
BOARD_SIZE = Limit(10_000_001, "squares across a board or window, for leapers on the spiral")
SQUARES = Limit(BOARD_SIZE.most**2, "pieces in a game of leapers on the spiral")
OTHER_BOARD_SIZE = Limit(200_001, "squares across, for a walk, a rider or another board")
OTHER_SQUARES = Limit(OTHER_BOARD_SIZE.most**2, "pieces, with a rider or on another board")
CUSTOM_BOARD_SIZE = Limit(4_001, "squares across a custom board")
LABELS_OFF_BOARD = Limit(
    10**7, "labels in a row that are off an endless board; a search ends there"
)
GRID_SIZE = Limit(16_384, "squares across a game on hilbert, or with where, rotate or mirror")
GRID_SQUARES = Limit(2 * GRID_SIZE.most**2, "labels that such a game may search")
SQUARES_IN_PLAY = Limit(2_000_000_000, "labels between two factions' next squares, with riders")
COLOURING_SIZE = Limit(5_001, "squares across, for a colouring")

# What the marks draw.
LABELS = Limit(250_000, "squares in view for labels; past it they are left out")
BOARD_CELLS = Limit(4_000_000, "squares of an endless board drawn one by one, as with a width")
PATCH_SQUARES = Limit(20_000_000, "visited or taken squares, for the field island")
REGION_SQUARES = Limit(4_000_000, "visited or taken squares, for regions")
HATCHING = Limit(
    2_000_000, "cells of hatching, which is the squares times the angles, over the spacing"
)
HATCH_ANGLES = Limit(8, "angles in a hatch")
LINKS = Limit(8_000_000, "possible links, which is the squares times half the piece's leaps")
LINE_POINTS = Limit(1_000, "places that a line goes through")
DASHES = Limit(100_000, "dashes in a line")
VECTOR_CELLS = Limit(260_000, "cells drawn as shapes, with vector: true or for a pen")
VECTOR_MOVES = Limit(100_000, "moves of a fill, or of a path with a casing, in PDF or SVG")

# Symmetry and repeats.
COPIES = Limit(360, "copies in a symmetry")
SYMMETRY_ITEMS = Limit(
    50_000_000, "lines, arcs or dots in all the copies of a layer's symmetry", tells_amount=True
)
WRAPPED_ITEMS = Limit(
    5_000_000, "extra lines or dots, as a layer wraps round the page", tells_amount=True
)
WRAPPED_COPIES = Limit(
    1_000, "pages that a wrapped layer of cells, fills or labels spreads over", tells_amount=True
)
WRAPPED_SYMMETRY = Limit(
    3_000,
    "copies that symmetry and wrap together make of a fill, cells or a wedge",
    tells_amount=True,
)
OVERDRAW = Limit(
    1_000, "times that the lines or dots of a wrapped layer cover the page", tells_amount=True
)

# Stills, films and sweeps.
STILL_SIDE = Limit(200_000, "pixels along a side of a still")
EMBEDDED_PIXELS = Limit(200_000_000, "pixels in a PDF or SVG with glow, grain or blend: add")
WEB_PAGE_SIDE = Limit(32_768, "pixels along a side of the picture in a web page")
JPEG_SIDE = Limit(65_500, "pixels along a side of a JPEG")
FILM_SIDE = Limit(8_192, "pixels along a side of a film")
FRAMES = Limit(1_000_000, "frames in a film")
VARIANTS = Limit(100_000, "variants in a sweep")
PAGES = Limit(2_000, "pages in a PDF of variants")
DOCUMENT_RECIPE = Limit(9_000_000, "characters in the recipe of a PDF of variants")
