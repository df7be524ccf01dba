"""The settings that texts and captions share, and the section `caption_style`.

Every scene reads these. They stand apart from the code that sets type, which is slow to import.
"""

from __future__ import annotations

from typing import Any

from render.base.colour import Colour
from render.schema.colours import ColourType
from render.schema.containers import Nullable
from render.schema.lengths import LengthType, PageWidthType
from render.schema.scalars import Flag
from render.schema.sections import optional_setting, setting
from render.schema.value_type import Affects
from render.style.positions import POSITION
from render.style.text.fonts import FontSettings, InstalledFont

FONT_SIZE = LengthType(0, 2, fraction=True, usual=(0.008, 0.1))
WRAPPING_WIDTH = PageWidthType(0.01, 2, fraction=True, usual=(0.2, 0.9))


def markup_setting(what: str) -> Any:
    """Declare a section's `markup` setting. `what` names the words that it applies to."""
    return optional_setting(
        Flag(),
        False,
        f"Whether {what} may have italic, bold and coloured words, mathematics in TeX, and lists, "
        "in a notation like Markdown's. Without it, every character is literal.",
    )


def padding_setting() -> Any:
    """Declare a section's `padding` setting."""
    return optional_setting(
        Nullable(LengthType(0, 1, fraction=True, usual=(0, 0.05)), "auto"),
        None,
        "The space between the words and the edge of their backing, as a fraction of the page's "
        "shorter side. auto is half an em.",
    )


class CaptionStyle(FontSettings):
    """How the captions of a film look."""

    size: float | None = setting(
        Nullable(FONT_SIZE, "auto"),
        None,
        "The font size, as a fraction of the page's shorter side. auto is 4.2%, or 4.6% on a tall "
        "page.",
    )
    color: Colour | None = setting(
        Nullable(ColourType(), "auto"),
        None,
        "The colour of the words. auto is dark or light, to suit their backing.",
        affects=Affects.COLOUR,
    )
    # It is nearly opaque, so that the board's own numbers do not show through the words.
    background: Colour = setting(
        ColourType(),
        "#101118f5",
        "The colour of the backing behind the words, which may be transparent.",
        affects=Affects.COLOUR,
    )
    position: str | tuple[float, float] | None = setting(
        Nullable(POSITION, "auto"),
        None,
        "Where captions go: a named position such as top, or their middle as [across, up]. auto is "
        "near the bottom, and on a tall page is clear of a phone's buttons.",
    )
    markup: bool = markup_setting("captions")
    width: float | None = optional_setting(
        Nullable(WRAPPING_WIDTH, "auto"),
        None,
        "The width at which captions wrap, as a fraction of the page's width. auto is 76%, or 68% "
        "on a tall page.",
    )
    padding: float | None = padding_setting()

    @property
    def uses_emphasis(self) -> bool:
        # One caption may turn markup on for itself, so an installed family's faces are all read.
        return self.markup or isinstance(self.font, InstalledFont)
