"""The `text` mark: titles, paragraphs and callouts.

Each text is laid out as a *block* of lines. Texts that are linked by `below` form a *stack*, which
is placed as a whole by the position of its top text, the *head*. So to draw itself, a text lays out
every block of its stack, asks the head where the stack goes, and then draws only its own block.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple, Self

from render.base.colour import TRANSPARENT, Colour
from render.base.errors import SourceLocation, quoted, suggestion
from render.draw.shapes import Shape
from render.draw.text.glyphs import TextLine
from render.draw.viewport import Rect
from render.schema.colours import ColourType
from render.schema.containers import Nullable
from render.schema.lengths import LengthType, PageWidthType
from render.schema.nodes import normalise, to_node
from render.schema.scalars import Choice, Name, String
from render.schema.sections import Record, optional_setting, setting
from render.schema.value_type import Affects
from render.sim.analysis.complexity import facts_with_complexity
from render.sim.run import Simulation
from render.style.layers import callouts
from render.style.layers.layer import Layer, MarkContext, Traits
from render.style.layers.page_layer import (
    EDGE_CLEARANCE,
    POSITIONS,
    PageLayer,
    least_inset,
    page_point,
    page_rects,
    page_text,
    position_setting,
)
from render.style.text.facts import VIEW_FACTS, check_facts, fact_names_in, fill_in_facts
from render.style.text.fonts import FontSettings
from render.style.text.typesetting import ILLEGIBLE_EM, Paragraphs

# For each alignment, the fraction of a line that is to the left of its anchor.
_ALIGNMENTS = {"left": 0, "center": 0.5, "right": 1, "justify": 0}
# Text shrinks only into more room than this, as a fraction of the page's width.
_LEAST_ROOM = 0.1
# The smallest legible em, as a fraction of the shorter side. On A4 it is under 4 points.
_SMALLEST_SIZE = 0.006
# The automatic padding of a backing, and the gap between the blocks of a stack, in ems.
_PADDING = 0.5
_BLOCK_GAP = 0.3
_CALLOUT_OPACITY = 0.85


class _TextBlock(NamedTuple):
    """One text, broken into lines and sized. All the lengths are in pixels."""

    lines: list[TextLine]
    em: float
    line_height: float
    # The width inside the padding.
    text_width: float
    # This is 0 unless the text has a backing.
    padding: float

    @property
    def width(self) -> float:
        """The width, with the padding."""
        return self.text_width + 2 * self.padding

    @property
    def height(self) -> float:
        """The height, with the padding."""
        return len(self.lines) * self.line_height + 2 * self.padding


class TextMark(FontSettings, PageLayer):
    """A title, a paragraph or a callout.

    A callout points at a place on the board, and moves with the camera. Any other text is fixed to
    the page.
    """

    text: str = setting(
        String(),
        "",
        "The words to show. Facts such as {last}, {highest:,} or {span} are filled in. Write {{ "
        "for a brace.",
    )
    color: Colour | None = setting(
        Nullable(ColourType(), "auto"),
        None,
        "The colour of the words. auto is dark or light, to suit the background.",
        affects=Affects.COLOUR,
    )
    size: float = setting(
        LengthType(0, 2, fraction=True, usual=(0.008, 0.1)),
        "2.4%",
        "The font size, as a fraction of the page's shorter side. Without a width, text that is "
        "too long shrinks to fit.",
    )
    position = position_setting("bottom")
    align: str | None = setting(
        Nullable(Choice("alignment", _ALIGNMENTS), "auto"),
        None,
        "How the lines are aligned. auto suits the position, and justify needs a width.",
    )
    spacing: float = setting(
        LengthType(-0.5, 5, usual=(0, 0.6), unit="ems"),
        0,
        "The extra space between letters.",
        "ems",
    )
    width: float | None = optional_setting(
        Nullable(PageWidthType(0.01, 2, fraction=True, usual=(0.2, 0.9))),
        None,
        "The width at which the text wraps, as a fraction of the page's width.",
    )
    leading: float = optional_setting(
        LengthType(0.5, 10, usual=(1, 2), unit="ems"),
        1.45,
        "The distance from one line of text to the next.",
        "ems",
    )
    below: str | None = optional_setting(
        Nullable(Name()),
        None,
        "The name of another text that this one goes under. The two are placed as one block.",
        refers_to="layers",
    )
    background: Colour | None = optional_setting(
        Nullable(ColourType(), "auto"),
        None,
        "The colour of a backing behind the words. With auto, only a callout has a backing.",
        affects=Affects.COLOUR,
    )
    padding: float | None = optional_setting(
        Nullable(LengthType(0, 1, fraction=True, usual=(0, 0.05)), "auto"),
        None,
        "The space between the words and the edge of their backing, as a fraction of the page's "
        "shorter side. auto is half an em.",
    )
    at: callouts.CalloutTarget | None = optional_setting(
        Nullable(callouts.TARGET),
        None,
        "A place on the board to point at, which makes the text a callout: start, end, a square's "
        "label, or [x, y].",
        affects=Affects.PATHS,
    )

    # Checking its settings.

    def fitted_to(self, simulation: Simulation) -> Self:
        check_facts(self.text, [*simulation.fact_names, *VIEW_FACTS], self.place("text"))
        callouts.check_target(self.at, simulation, self.place("at"))
        return self

    def check_references(self, layers: Sequence[Layer]) -> None:
        named = _by_name(self._sibling_texts(layers))
        text = self
        # A chain that is longer than the list of layers must go round in a circle.
        for _ in layers:
            if text.below is None:
                return
            if normalise(text.below) not in named:
                others = (name for name, other in named.items() if other.path != text.path)
                fix = suggestion(text.below, others) or "give the other text a name"
                raise text.error("below", f"there is no text called {quoted(text.below)}", fix)
            text = named[normalise(text.below)]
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
        follows_reveal = not fact_names_in(self.text).isdisjoint(self.simulation.reveal_facts)
        return super().traits._replace(follows_reveal=follows_reveal)

    @property
    def _is_in_margin(self) -> bool:
        return super()._is_in_margin and self.at is None and not self.below

    @property
    def _is_callout(self) -> bool:
        return self.at is not None and not self.below

    @property
    def _is_over_the_art(self) -> bool:
        """Whether it always has a backing, which is then no wider than its words."""
        return self._is_callout

    # Drawing.

    def room(self, context: MarkContext) -> dict[str, float]:
        head = self._head(context)
        if not head._is_in_margin:
            return {}
        blocks = [text._lay_out(context, head) for text in self._stack(context)]
        width, height = _stack_size(blocks)
        return head.room_for(width, height, context)

    def shapes(self, context: MarkContext) -> Iterator[Shape]:
        view = context.view
        stack = self._stack(context)
        head = self._head(context)
        blocks = [text._lay_out(context, head) for text in stack]
        stack_width, stack_height = _stack_size(blocks)
        stack_rect = head._place_stack(context, stack_width, stack_height, blocks[0].em)
        index = next(index for index, text in enumerate(stack) if text is self)
        block = blocks[index]
        has_words = any(line.text.strip() for line in block.lines)
        if not (block.em and has_words):
            return

        # A block with a width is aligned as its stack is, and only its lines follow `align`.
        _, stack_align = head._anchor(context)
        line_align = _ALIGNMENTS.get(self.align or head.align or "", stack_align)
        block_align = line_align if self.width is None else stack_align
        left = stack_rect.left + block_align * (stack_rect.width - block.width)
        top = stack_rect.top + _block_tops(blocks)[index]
        backing = Rect(left, top, block.width, block.height)
        inner = backing.grown(-block.padding)
        self._check_fit(context, block, inner)

        if self.at is not None and self is head:
            point = view.locate(callouts.target_point(self.at, context.run))
            leader_colour = self.color or context.theme.ink
            yield callouts.leader(view, point, stack_rect, block.em, leader_colour)
        backing_colour = self._backing_colour(context)
        if backing_colour.alpha:
            yield page_rects(view, [backing], backing_colour)
        ink = self.color or context.theme.ink_on(backing_colour)
        # A justified line that does not fill the width keeps to the side where it starts.
        is_justified = (self.align or head.align) == "justify"
        aligns = [
            1 if is_justified and line.starts_at_right else line_align for line in block.lines
        ]
        anchors = [
            (inner.left + align * inner.width, inner.top + (row + 0.5) * block.line_height)
            for row, align in enumerate(aligns)
        ]
        yield page_text(view, block.lines, anchors, block.em, ink, aligns)

    def _backing_colour(self, context: MarkContext) -> Colour:
        """Return the colour of the box behind its words, which is transparent if it has none."""
        if self.background is None and self._is_callout:
            return context.theme.background.faded(_CALLOUT_OPACITY)
        return self.background or TRANSPARENT

    def _check_fit(self, context: MarkContext, block: _TextBlock, inner: Rect) -> None:
        """Add a notice if its lines, which fill `inner`, are cut off or have shrunk too far."""
        view = context.view
        box = view.box
        # The blank space above the capitals of the first line, and below the last, may be cut off.
        slack = (block.line_height - block.lines[0].cap_height * block.em) / 2
        fits_across = box.left <= inner.left + 1e-6 and inner.right <= box.right + 1e-6
        fits_up = box.top <= inner.top + slack and inner.bottom - slack <= box.bottom
        size = block.em / box.shorter
        has_shrunk = size < self.size * 0.999
        is_too_small = size < _SMALLEST_SIZE or (block.em < ILLEGIBLE_EM and not view.is_vector)
        if not (fits_across and fits_up):
            context.notices.append(
                f"{self.path} is cut off by the edge of the page: "
                "move it in, break it into lines, or use a smaller size"
            )
        elif is_too_small and has_shrunk:
            context.notices.append(
                f"{self.path} shrinks past reading to fit the page: "
                "break it into shorter lines, or give it a width to wrap at"
            )

    # Finding its stack.

    def _sibling_texts(self, layers: Sequence[Layer]) -> list[TextMark]:
        """Return the texts that it may be below, or that may be below it."""
        texts = (layer for layer in layers if isinstance(layer, TextMark))
        return [text for text in texts if text.home == self.home]

    def _head(self, context: MarkContext) -> TextMark:
        """Return the top text of its stack, whose position counts even if that text is hidden."""
        named = _by_name(self._sibling_texts(context.layers))
        head = self
        while head.below:
            head = named[normalise(head.below)]
        return head

    def _stack(self, context: MarkContext) -> list[TextMark]:
        """Return the visible texts of its stack, from the top down."""
        texts = self._sibling_texts(context.layers)
        named = _by_name(texts)

        def with_those_below(text: TextMark) -> Iterator[TextMark]:
            yield text
            for other in texts:
                if other.below and named[normalise(other.below)] is text:
                    yield from with_those_below(other)

        return [text for text in with_those_below(self._head(context)) if not text.hidden]

    # Laying out its own block.

    def _lay_out(self, context: MarkContext, head: TextMark) -> _TextBlock:
        """Fill in its facts, and then wrap it to its width, or else shrink it to fit the page."""
        box = context.view.box
        names = fact_names_in(self.text)
        view_facts = context.camera.facts(names, context.run.region)
        run_facts = facts_with_complexity(context.run, names, int(context.step))
        facts = {**context.edition, **view_facts, **run_facts}
        paragraphs = Paragraphs(fill_in_facts(self.text, facts), self.typeface, self.spacing)
        em = self.size * box.shorter
        if self.width is None:
            lines = paragraphs.lines(None)
            widest = max(1e-6, *(line.width for line in lines))
            em = min(em, self._largest_em(context, head, widest, len(lines)))
            width = widest * em
        else:
            width = self.width * box.width
            lines = paragraphs.lines(width / max(em, 1e-9), justified=self.align == "justify")
            if self._is_over_the_art:
                width = em * max(line.width for line in lines)
        padding = 0.0
        if self.background is not None or self._is_over_the_art:
            padding = _PADDING * em if self.padding is None else self.padding * box.shorter
        return _TextBlock(lines, em, self.leading * em, width, padding)

    def _largest_em(
        self, context: MarkContext, head: TextMark, width_in_ems: float, line_count: int
    ) -> float:
        """Return the largest em, in pixels, at which its lines fit on the page."""
        box = context.view.box
        across, align = head._anchor(context)
        # On each side of the anchor: the fraction of the page, and the fraction of the text.
        sides = ((across, align), (1 - across, 1 - align))
        room = min(page / text for page, text in sides if text) - EDGE_CLEARANCE
        # Text at the very edge keeps its size, so that a track can slide it off the page.
        largest = math.inf
        if room > _LEAST_ROOM:
            largest = room * box.width / width_in_ems
        if line_count > 1 and isinstance(head.position, str):
            return min(largest, box.height / (line_count * self.leading + 1))
        return largest

    # Placing a stack. These are called on its head.

    def _anchor(self, context: MarkContext) -> tuple[float, float]:
        """Return the vertical line that the stack is aligned to.

        The first number is the fraction of the page that is to the left of the line, and the second
        is the fraction of the stack that is to the left of it.
        """
        if self.at is not None:
            return 0.5, 0.5
        chosen_align = None
        if self.align is not None and self.align != "justify":
            chosen_align = _ALIGNMENTS[self.align]
        if not isinstance(self.position, str):
            return self.position[0], 0.5 if chosen_align is None else chosen_align

        across, _ = POSITIONS[self.position]
        box = context.view.box
        margin = context.margins.right if across else context.margins.left
        if self.position in ("left", "right"):  # It is centred in the margin at that side.
            inset = margin / 2 * box.shorter / box.width
            align = 0.5
        else:
            inset = max(margin, least_inset(context)) * box.shorter / box.width
            align = across
            if chosen_align is not None and self.width is None:
                align = chosen_align
        # This is 1 at the left of the page, 0 in the middle, and -1 at the right.
        inwards = 1 - 2 * across
        return across + inset * inwards, align

    def _place_stack(self, context: MarkContext, width: float, height: float, em: float) -> Rect:
        """Return where a stack of this size goes. `em` is its first block's. All are in pixels."""
        view = context.view
        if self.at is not None:
            point = view.locate(callouts.target_point(self.at, context.run))
            return callouts.place_beside(point, width, height, em, view.box)
        across, align = self._anchor(context)
        x, _ = page_point(view.box, (across, 0))
        spare_height = max(0, view.box.height - height)
        gap = min(self.size * view.box.shorter, spare_height) / 2
        rect = self.place_block(context, width, height, gap)
        margins = context.margins
        is_off_centre = margins.outer is not None or self.position in dict(margins.clear)
        if self.position in ("left", "right") and is_off_centre:
            return rect
        return rect._replace(left=x - align * width)


def _by_name(texts: Sequence[TextMark]) -> dict[str, TextMark]:
    return {normalise(text.name): text for text in texts if text.name}


def _block_tops(blocks: Sequence[_TextBlock]) -> list[float]:
    """Return the distance from the top of a stack to the top of each block, in pixels."""
    tops = [0.0]
    for above, below in pairwise(blocks):
        tops.append(tops[-1] + above.height + _BLOCK_GAP * below.em)
    return tops


def _stack_size(blocks: Sequence[_TextBlock]) -> tuple[float, float]:
    """Return the width and the height of a stack of blocks, in pixels."""
    width = max(block.width for block in blocks)
    return width, _block_tops(blocks)[-1] + blocks[-1].height


# Dark and nearly opaque, so that the board's own numbers do not show through the words.
_CAPTION_BACKING = Colour(16, 17, 24, 245)


class _CaptionMark(TextMark):
    """A text on a dark backing, which grows upwards from its position as it gains lines."""

    @property
    def _is_over_the_art(self) -> bool:
        return True

    def _backing_colour(self, context: MarkContext) -> Colour:
        return _CAPTION_BACKING

    def _place_stack(self, context: MarkContext, width: float, height: float, em: float) -> Rect:
        assert not isinstance(self.position, str)
        x, bottom = page_point(context.view.box, self.position)
        return Rect(x - width / 2, bottom - height, width, height)


@lru_cache(maxsize=4)
def caption_layer(words: str, page: Rect, simulation: Simulation) -> TextMark:
    """Return the layer that shows a caption about a simulation, on a page of this shape."""
    is_portrait = page.height > 1.2 * page.width
    if is_portrait:
        # On a phone held upright, buttons cover a fifth at the bottom and an eighth at the sides.
        layout = {"size": 0.046, "width": 0.68, "position": [0.5, 0.22]}
    else:
        layout = {"size": 0.042, "width": 0.76, "position": [0.5, 0.07]}
    settings = {"mark": "text", "name": "captions", "text": words, "leading": 1.3, **layout}
    caption = Record(_CaptionMark).read(to_node(settings, SourceLocation("")), "")
    return caption.replace(home="animation", simulation=simulation)
