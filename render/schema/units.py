"""The units that may be typed after a number."""

from __future__ import annotations

import math
import re
from typing import NamedTuple


class Unit(NamedTuple):
    """It is `times` / `over` of the unit `of`. Apart, so that 90deg is exactly a quarter."""

    of: str
    times: float = 1
    over: float = 1


def _spelled(spellings: str, of: str, times: float = 1, over: float = 1) -> dict[str, Unit]:
    return dict.fromkeys(spellings.split(), Unit(of, times, over))


UNITS = {
    **_spelled("s sec secs second seconds", "seconds"),
    **_spelled("ms", "seconds", over=1000),
    **_spelled("min mins minute minutes", "seconds", times=60),
    **_spelled("turn turns", "turns"),
    **_spelled("deg degree degrees ° º ˚", "turns", over=360),
    **_spelled("rad radian radians", "turns", over=math.tau),
    **_spelled("fps hz", "frames a second"),
    **_spelled("dpi ppi", "pixels an inch"),
    **_spelled("cell cells square squares", "cells"),
    **_spelled("em ems", "ems"),
    **_spelled("move moves piece pieces step steps", "moves"),
    # No number takes these, but they get a better answer than other words do.
    **_spelled("px pixel pixels mm cm in pt frame frames %", ""),
}
EXAMPLES = {
    "seconds": "3, 3s or 250ms",
    "turns": "0.25 or 90deg",
    "frames a second": "30 or 30fps",
    "pixels an inch": "300 or 300dpi",
}


def split_unit(text: str) -> tuple[str, str]:
    """The number's text, and a known unit after it, or else nothing."""
    match = re.fullmatch(r"(.*[\d.]) ?([^\d. ]+)", text.lower())
    if match and match[2] in UNITS:
        return match[1], match[2]
    return text, ""
