from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Self

from render.colour import Colour
from render.draw.glyphs import set_line
from render.draw.shapes import Shape
from render.draw.viewport import turned
from render.errors import quoted, suggestion
from render.lazy import np
from render.schema.assets import Asset
from render.schema.containers import Either, Maybe, Pair
from render.schema.nodes import SequenceNode, normal
from render.schema.scalars import ColourKind, Number, Text, Word
from render.schema.sections import key
from render.sim.run import Simulation
from render.style.context import MarkContext
from render.style.fonts import font_key, typeface
from render.style.layer import Layer
from render.style.lettering import lettering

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
_BRITISH = {"centre": "center"}
_LEADING = 1.45


class Caption(Layer):
    """A title or caption. It stays put on the page while the camera moves."""

    text: str = key(Text(), "", "The words. Facts such as {last} are filled in; {{ is a brace.")
    color: Colour | None = key(Maybe(ColourKind(), "auto"), None, "auto suits the background.")
    size: float = key(
        Number(0, 2, share=True, usual=(0.008, 0.1)),
        "2.4%",
        "As a share of the shorter side. Text too wide for the page shrinks to fit.",
    )
    position: str | tuple[float, float] = key(
        Either(
            Word("position", _POSITIONS, _BRITISH),
            str,
            Pair(Number(-1, 2, share=True, usual=(0, 1)), "[across, up]"),
            SequenceNode,
        ),
        "bottom",
        "A place in the margin, or shares of the page from its bottom left.",
    )
    align: str | None = key(
        Maybe(Word("alignment", _ALIGNMENTS, _BRITISH), "auto"),
        None,
        "Which part of each line is at the position.",
    )
    spacing: float = key(Number(-0.5, 5, usual=(0, 0.6)), 0, "Added between letters.", "ems")
    font: Asset | None = font_key()

    def fitted_to(self, simulation: Simulation) -> Self:
        for name in re.findall(_FACT, self.text):
            if name and normal(name) not in simulation.fact_names:
                cause = f"a caption has no fact called {quoted(name)}"
                raise self.error("text", cause, suggestion(name, simulation.fact_names))
        return self

    def shapes(self, context: MarkContext) -> Iterator[Shape]:
        view = context.view
        box = context.view.box
        facts = context.run.captions(int(context.step))

        def filled(match: re.Match[str]) -> str:
            return str(facts[normal(match[1])]) if match[1] else "".join(dict.fromkeys(match[0]))

        words = re.sub(_FACT, filled, self.text).strip("\n").split("\n")
        lines = [set_line(line, typeface(self.font), self.spacing) for line in words]
        across, up, align = self._anchor(context, len(lines))
        sides = ((across, align), (1 - across, 1 - align))
        room = min(side / share for side, share in sides if share) - 0.04
        widest = max(1e-6, *(line.width for line in lines))
        pixels = min(self.size * box.shorter, room * box.width / widest if room > 0.1 else np.inf)
        em = pixels / view.cell_size
        heights = ((len(lines) - 1) / 2 - np.arange(len(lines))) * _LEADING * em
        anchors = view.at(across, up) + turned(np.outer(heights, (0, 1)), -view.turns)
        yield lettering(lines, anchors, em, self.color or context.theme.ink, view, align)

    def _anchor(self, context: MarkContext, lines: int) -> tuple[float, float, float]:
        if not isinstance(self.position, str):
            return *self.position, _ALIGNMENTS[self.align or "center"]
        box = context.view.box
        across, up = _POSITIONS[self.position]
        side = max(context.margin, 0.04) * box.shorter / box.width
        edge = (
            max(context.margin / 2, self.size * (lines * _LEADING + 1) / 2)
            * box.shorter
            / box.height
        )
        align = _ALIGNMENTS[self.align] if self.align else across
        return across + side * (1 - 2 * across), up + edge * (1 - 2 * up), align
