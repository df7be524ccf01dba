from __future__ import annotations

import math
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, Self

from render.colour import Colour
from render.draw.glyphs import set_line
from render.draw.shapes import Shape
from render.draw.viewport import Rect, turned
from render.errors import quoted, suggestion
from render.lazy import np
from render.schema.assets import Asset
from render.schema.colours import ColourKind
from render.schema.containers import Either, Maybe, Pair
from render.schema.nodes import SequenceNode, normal
from render.schema.scalars import Number, Text, Word
from render.schema.sections import key
from render.sim.run import Simulation
from render.style.context import MarkContext
from render.style.fonts import font_key, typeface
from render.style.layer import Layer
from render.style.lettering import CAP_HEIGHT, ILLEGIBLE, lettering

_FACT = r"\{\{|\}\}|\{([^{}]*)\}"
_ALIGNMENTS = {"left": 0, "center": 0.5, "right": 1}
_POSITIONS = {
    "center": (0.5, 0.5),
    **{
        edge + side: (across, up)
        for edge, up in (("top", 1), ("bottom", 0))
        for side, across in (("", 0.5), ("-left", 0), ("-right", 1))
    },
}
_LEADING = 1.45
# As shares of the page's width: kept clear at the edges, and the least that text shrinks into.
_EDGE = 0.04
_LEAST_ROOM = 0.1
# Of the shorter side. On A4 it is type of under 4 points.
_SMALLEST = 0.006


class Caption(Layer):
    """A title or caption. It stays put on the page while the camera moves."""

    text: str = key(Text(), "", "The words. Facts such as {last} are filled in; {{ is a brace.")
    color: Colour | None = key(Maybe(ColourKind(), "auto"), None, "auto suits the background.")
    size: float = key(
        Number(0, 2, share=True, usual=(0.008, 0.1)),
        "2.4%",
        "As a share of the shorter side. Text too large for the page shrinks to fit.",
    )
    position: str | tuple[float, float] = key(
        Either(
            Word("position", _POSITIONS),
            str,
            Pair(Number(-1, 2, share=True, usual=(0, 1)), "[across, up]"),
            SequenceNode,
        ),
        "bottom",
        "A place in the margin, or shares of the page from its bottom left.",
    )
    align: str | None = key(
        Maybe(Word("alignment", _ALIGNMENTS), "auto"),
        None,
        "Which part of each line is at the position.",
    )
    spacing: float = key(
        Number(-0.5, 5, usual=(0, 0.6), unit="ems"), 0, "Added between letters.", "ems"
    )
    font: Asset | None = font_key()

    def fitted_to(self, simulation: Simulation) -> Self:
        for name in re.findall(_FACT, self.text):
            if name and normal(name) not in simulation.fact_names:
                cause = f"a caption has no fact called {quoted(name)}"
                raise self.error("text", cause, suggestion(name, simulation.fact_names))
        return self

    @property
    def uses_margin(self) -> bool:
        return isinstance(self.position, str) and self.position != "center"

    def ignores(self, simulation: Simulation) -> tuple[str, ...]:
        facts = set(map(normal, re.findall(_FACT, self.text)))
        return ("trail",) if facts & {"step", "label"} else ("reveal", "trail")

    def shapes(self, context: MarkContext) -> Iterator[Shape]:
        view = context.view
        words = _filled_in(self.text, context.run.captions(int(context.step)))
        face = typeface(self.font)
        lines = [set_line(line, face, self.spacing) for line in words.strip("\n").split("\n")]
        widest = max(1e-6, *(line.width for line in lines))
        anchor = self._anchor(context, len(lines))
        size = min(anchor.size, _size_that_fits(anchor, widest, view.box))
        if words.strip() and self.size:
            self._check_fit(context, anchor._replace(size=size), widest, len(lines))
        em = size * view.box.shorter / view.cell_size
        heights = ((len(lines) - 1) / 2 - np.arange(len(lines))) * _LEADING * em
        points = view.at(anchor.across, anchor.up) + turned(np.outer(heights, (0, 1)), -view.turns)
        text = lettering(lines, points, em, self.color or context.theme.ink, view, anchor.align)
        yield text._replace(glyphs=text.glyphs._replace(may_overlap=True))

    def _anchor(self, context: MarkContext, lines: int) -> _Anchor:
        if not isinstance(self.position, str):
            return _Anchor(*self.position, _ALIGNMENTS[self.align or "center"], self.size)
        box = context.view.box
        across, up = _POSITIONS[self.position]
        ems_tall = lines * _LEADING + 1
        size = self.size
        if lines > 1:
            size = min(size, box.height / box.shorter / ems_tall)
        from_side = max(context.margin, _EDGE) * box.shorter / box.width
        from_end = max(context.margin, size * ems_tall) / 2 * box.shorter / box.height
        align = _ALIGNMENTS[self.align] if self.align else across
        return _Anchor(
            across + from_side * (1 - 2 * across), up + from_end * (1 - 2 * up), align, size
        )

    def _check_fit(self, context: MarkContext, anchor: _Anchor, widest: float, lines: int) -> None:
        view = context.view
        box = view.box
        em = anchor.size * box.shorter
        left = anchor.across * box.width - anchor.align * widest * em
        half_height = ((lines - 1) * _LEADING + CAP_HEIGHT) * em / 2
        fits_across = left >= 0 and left + widest * em <= box.width
        fits_up = half_height <= min(anchor.up, 1 - anchor.up) * box.height
        too_small = anchor.size < _SMALLEST or (em < ILLEGIBLE and not view.is_vector)
        if not (fits_across and fits_up):
            context.notices.append(
                f"{self.title} is cut off by the edge of the page: "
                "move it in, break it into lines, or use a smaller size"
            )
        elif too_small and anchor.size < self.size:
            context.notices.append(
                f"{self.title} shrinks past reading to fit the page: break it into shorter lines"
            )


class _Anchor(NamedTuple):
    """Shares of the box, the share of each line that is left of there, and the type's size."""

    across: float
    up: float
    align: float
    size: float


def _size_that_fits(anchor: _Anchor, ems: float, box: Rect) -> float:
    """Text at the very edge keeps its size, so that a track can slide it off the page."""
    sides = ((anchor.across, anchor.align), (1 - anchor.across, 1 - anchor.align))
    room = min(side / share for side, share in sides if share) - _EDGE
    if room <= _LEAST_ROOM:
        return math.inf
    return room * box.width / ems / box.shorter


def _filled_in(text: str, facts: Mapping[str, Any]) -> str:
    def filled(match: re.Match[str]) -> str:
        if match[1]:
            return str(facts[normal(match[1])])
        return {"{{": "{", "}}": "}"}.get(match[0], match[0])

    return re.sub(_FACT, filled, text)
