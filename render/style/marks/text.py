from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import ClassVar, NamedTuple, Self

from render.base.colour import TRANSPARENT, WHITE, Colour
from render.base.errors import quoted, suggestion
from render.draw.shapes import Shape
from render.draw.text.glyphs import TextLine
from render.draw.viewport import Rect
from render.schema.colours import ColourType
from render.schema.containers import Nullable
from render.schema.lengths import LengthType
from render.schema.nodes import normal
from render.schema.scalars import Choice, Name, Number, String
from render.schema.sections import optional_setting, setting
from render.schema.value_type import Affects
from render.sim.analysis.complexity import facts_with_complexity
from render.sim.run import Simulation
from render.style.layers import callouts
from render.style.layers.layer import (
    Layer,
    MarkContext,
    Traits,
)
from render.style.layers.page_layer import (
    EDGE,
    POSITIONS,
    PageLayer,
    page_point,
    plates,
    position_setting,
    words,
)
from render.style.text.facts import check_facts, filled_in, names_in
from render.style.text.fonts import Lettered
from render.style.text.paragraphs import Paragraphs
from render.style.text.upright import ILLEGIBLE

_ALIGNMENTS = {"left": 0, "center": 0.5, "right": 1, "justify": 0}
# As a share of the page's width: the least that text shrinks into.
_LEAST_ROOM = 0.1
# Of the shorter side. On A4 it is type of under 4 points.
_SMALLEST = 0.006
# In ems.
_PADDING = 0.5
_BETWEEN_TEXTS = 0.3
_CALLOUT_OPACITY = 0.85
# Dark and nearly opaque, so that the board's own numbers do not show through the words.
_SUBTITLE_PLATE = Colour(16, 17, 24, 245)


class _Block(NamedTuple):
    """A text's lines, in pixels. `padding` is 0 unless it has a plate."""

    lines: list[TextLine]
    em: float
    pitch: float
    width: float
    padding: float

    @property
    def height(self) -> float:
        return len(self.lines) * self.pitch + 2 * self.padding


class TextMark(Lettered, PageLayer):
    """A title, a paragraph or a callout. Only a callout moves with the camera."""

    is_subtitle: ClassVar[bool] = False

    text: str = setting(
        String(), "", "The words. Facts such as {last} or {highest:,} are filled in; {{ is a brace."
    )
    color: Colour | None = setting(
        Nullable(ColourType(), "auto"), None, "auto suits the background.", affects=Affects.COLOUR
    )
    size: float = setting(
        LengthType(0, 2, fraction=True, usual=(0.008, 0.1)),
        "2.4%",
        "As a share of the shorter side. Without a width, text that is too long shrinks to fit.",
    )
    position = position_setting("bottom")
    align: str | None = setting(
        Nullable(Choice("alignment", _ALIGNMENTS), "auto"),
        None,
        "Which part of each line is at the position. justify needs a width.",
    )
    spacing: float = setting(
        Number(-0.5, 5, usual=(0, 0.6), unit="ems"), 0, "Added between letters.", "ems"
    )
    width: float | None = optional_setting(
        Nullable(Number(0.01, 2, fraction=True, usual=(0.2, 0.9))),
        None,
        "Wraps at this share of the page's width.",
    )
    leading: float = optional_setting(
        Number(0.5, 10, usual=(1, 2), unit="ems"), 1.45, "From one line to the next.", "ems"
    )
    below: str | None = optional_setting(
        Nullable(Name()),
        None,
        "The name of another text. The two are placed as one block.",
        refers_to="layers",
    )
    background: Colour | None = optional_setting(
        Nullable(ColourType(), "auto"),
        None,
        "A plate behind the words. auto: only on a callout.",
        affects=Affects.COLOUR,
    )
    padding: float | None = optional_setting(
        Nullable(LengthType(0, 1, fraction=True, usual=(0, 0.05)), "auto"),
        None,
        "Around the words, on a plate. A share of the shorter side; auto is half an em.",
    )
    at: callouts.CalloutTarget | None = optional_setting(
        Nullable(callouts.TARGET),
        None,
        "Makes it a callout, which points at this place.",
        affects=Affects.PATHS,
    )

    def fitted_to(self, simulation: Simulation) -> Self:
        check_facts(self.text, simulation.fact_names, self.place("text"))
        callouts.check_target(self.at, simulation, self.place("at"))
        return self

    def check_references(self, layers: Sequence[Layer]) -> None:
        named = _by_name([layer for layer in layers if layer.home == self.home])
        text = self
        for _ in layers:
            if text.below is None:
                return
            if normal(text.below) not in named:
                fix = suggestion(text.below, named) or "give the other text a name"
                raise text.error("below", f"there is no text called {quoted(text.below)}", fix)
            text = named[normal(text.below)]
        raise self.error("below", "these texts are each below the other", "remove one below")

    def unused_settings(self) -> dict[str, str]:
        unused = super().unused_settings()
        if self.below:
            unused["position"] = unused["at"] = f"it goes below {self.below}"
        elif self.at is not None:
            unused["position"] = "a callout goes beside what it points at"
        if self.background is None and not self._is_callout:
            unused["padding"] = "there is no background"
        return unused

    def warnings(self) -> dict[str, str]:
        if self.align == "justify" and self.width is None:
            return {"align": "is justify, which needs a width to fill: add width: 60%"}
        return {}

    @property
    def traits(self) -> Traits:
        counts_along = bool(names_in(self.text) & {"step", "label"})
        return super().traits._replace(follows_reveal=counts_along)

    @property
    def _is_in_margin(self) -> bool:
        return super()._is_in_margin and self.at is None and not self.below

    def room(self, context: MarkContext) -> dict[str, float]:
        head = self._head(context)
        if not head._is_in_margin:
            return {}
        blocks = [text._block(context, head) for text in self._stack(context)]
        width = max(block.width + 2 * block.padding for block in blocks)
        return head.room_for(width, _tops(blocks)[-1], context.view.box)

    def _texts(self, context: MarkContext) -> list[TextMark]:
        """Return the texts that it may be below, or that may be below it."""
        texts = (layer for layer in context.layers if isinstance(layer, TextMark))
        return [text for text in texts if text.home == self.home]

    def _head(self, context: MarkContext) -> TextMark:
        """Return the top text of its stack, whose position counts even if that text is hidden."""
        named = _by_name(self._texts(context))
        head = self
        while head.below:
            head = named[normal(head.below)]
        return head

    def _stack(self, context: MarkContext) -> list[TextMark]:
        """Return the visible texts that are placed as one block with it, from the top down."""
        texts = self._texts(context)
        named = _by_name(texts)

        def and_those_below(text: TextMark) -> Iterator[TextMark]:
            yield text
            for other in texts:
                if other.below and named[normal(other.below)] is text:
                    yield from and_those_below(other)

        return [text for text in and_those_below(self._head(context)) if not text.hidden]

    @property
    def _is_callout(self) -> bool:
        return self.at is not None and not self.below

    @property
    def _is_over_the_board(self) -> bool:
        return self._is_callout or self.is_subtitle

    def _plate(self, context: MarkContext) -> Colour:
        if self.is_subtitle:
            return _SUBTITLE_PLATE
        if self.background is None and self._is_callout:
            return context.theme.background.faded(_CALLOUT_OPACITY)
        return self.background or TRANSPARENT

    def _block(self, context: MarkContext, head: TextMark) -> _Block:
        box = context.view.box
        run_facts = facts_with_complexity(context.run, names_in(self.text), int(context.step))
        facts = {**context.edition, **run_facts}
        paragraphs = Paragraphs(filled_in(self.text, facts), self.typeface, self.spacing)
        em = self.size * box.shorter
        if self.width is None:
            lines = paragraphs.lines(None)
            widest = max(1e-6, *(line.width for line in lines))
            em = min(em, self._largest_em(context, head, widest, len(lines)))
            width = widest * em
        else:
            width = self.width * box.width
            lines = paragraphs.lines(width / max(em, 1e-9), self.align == "justify")
            if self._is_over_the_board:
                width = em * max(line.width for line in lines)
        padding = 0.0
        if self.background is not None or self._is_over_the_board:
            padding = _PADDING * em if self.padding is None else self.padding * box.shorter
        return _Block(lines, em, self.leading * em, width, padding)

    def _anchor(self, context: MarkContext) -> tuple[float, float]:
        """Of a stack's head: a share of the page's width, and the share of the block left of it."""
        given = _ALIGNMENTS[self.align] if self.align not in (None, "justify") else None
        if self.at is not None:
            return 0.5, 0.5
        if not isinstance(self.position, str):
            return self.position[0], 0.5 if given is None else given
        across, up = POSITIONS[self.position]
        box = context.view.box
        side = context.margins.right if across else context.margins.left
        if up == 0.5 and across != 0.5:  # in the middle of a side's margin
            from_side = side / 2 * box.shorter / box.width
            return across + from_side * (1 - 2 * across), 0.5
        from_side = max(side, EDGE) * box.shorter / box.width
        align = across if given is None or self.width is not None else given
        return across + from_side * (1 - 2 * across), align

    def _largest_em(self, context: MarkContext, head: TextMark, ems: float, lines: int) -> float:
        """Text at the very edge keeps its size, so that a track can slide it off the page."""
        box = context.view.box
        across, align = head._anchor(context)
        sides = ((across, align), (1 - across, 1 - align))
        room = min(side / fraction for side, fraction in sides if fraction) - EDGE
        largest = math.inf if room <= _LEAST_ROOM else room * box.width / ems
        if lines > 1 and isinstance(head.position, str):
            return min(largest, box.height / (lines * self.leading + 1))
        return largest

    def _frame(self, context: MarkContext, blocks: Sequence[_Block]) -> Rect:
        """Of a stack's head: where all its blocks go, with their padding."""
        view = context.view
        width = max(block.width + 2 * block.padding for block in blocks)
        height = _tops(blocks)[-1]
        if self.at is not None:
            point = view.to_page(callouts.target_point(self.at, context.run))
            return callouts.beside(point, width, height, blocks[0].em, view.box)
        across, align = self._anchor(context)
        x, _ = page_point(view.box, (across, 0))
        if self.is_subtitle and not isinstance(self.position, str):
            _, bottom = page_point(view.box, self.position)
            return Rect(x - width / 2, bottom - height, width, height)
        gap = min(self.size * view.box.shorter, max(0, view.box.height - height)) / 2
        return self.placed(context, width, height, gap)._replace(left=x - align * width)

    def shapes(self, context: MarkContext) -> Iterator[Shape]:
        view = context.view
        stack = self._stack(context)
        head = self._head(context)
        blocks = [text._block(context, head) for text in stack]
        frame = head._frame(context, blocks)
        row = next(row for row, text in enumerate(stack) if text is self)
        block = blocks[row]
        if not (block.em and any(line.text.strip() for line in block.lines)):
            return
        _, block_align = head._anchor(context)
        align = _ALIGNMENTS.get(self.align or head.align or "", block_align)
        width = block.width + 2 * block.padding
        fraction = align if self.width is None else block_align
        left = frame.left + fraction * (frame.width - width)
        plate = Rect(left, frame.top + _tops(blocks)[row], width, block.height)
        inner = plate.grown(-block.padding)
        self._check_fit(context, block, inner)

        background = self._plate(context)
        ink = self.color or _ink_on(background, context)
        if self.at is not None and self is head:
            point = view.to_page(callouts.target_point(self.at, context.run))
            yield from callouts.leader(
                view, point, frame, block.em, self.color or context.theme.ink
            )
        if background.alpha:
            yield plates(view, [plate], background)
        x = inner.left + align * inner.width
        anchors = [(x, inner.top + (line + 0.5) * block.pitch) for line in range(len(block.lines))]
        yield words(view, block.lines, anchors, block.em, ink, align)

    def _check_fit(self, context: MarkContext, block: _Block, inner: Rect) -> None:
        view = context.view
        box = view.box
        slack = (block.pitch - block.lines[0].cap_height * block.em) / 2
        fits_across = box.left <= inner.left + 1e-6 and inner.right <= box.right + 1e-6
        fits_up = box.top <= inner.top + slack and inner.bottom - slack <= box.bottom
        size = block.em / box.shorter
        too_small = size < _SMALLEST or (block.em < ILLEGIBLE and not view.is_vector)
        if not (fits_across and fits_up):
            context.notices.append(
                f"{self.path} is cut off by the edge of the page: "
                "move it in, break it into lines, or use a smaller size"
            )
        elif too_small and size < self.size * 0.999:
            context.notices.append(
                f"{self.path} shrinks past reading to fit the page: "
                "break it into shorter lines, or give it a width to wrap at"
            )


def _by_name(layers: Sequence[Layer]) -> dict[str, TextMark]:
    return {normal(own.name): own for own in layers if isinstance(own, TextMark) and own.name}


def _tops(blocks: Sequence[_Block]) -> list[float]:
    """Of each block in a stack, and then its bottom."""
    tops = [0.0]
    for block, below in zip(blocks, [*blocks[1:], None], strict=True):
        gap = _BETWEEN_TEXTS * below.em if below else 0
        tops.append(tops[-1] + block.height + gap)
    return tops


def _ink_on(plate: Colour, context: MarkContext) -> Colour:
    theme = context.theme
    if not plate.alpha:
        return theme.ink
    return theme._replace(background=plate.over(theme.background.over(WHITE))).ink
