"""The `text` mark: titles, paragraphs and callouts.

Each text is laid out as a *block* of lines. Texts that are linked by `below` form a *stack*, which
is placed as a whole by the position of its top text, the *head*. So to draw itself, a text lays out
every block of its stack, asks the head where the stack goes, and then draws only its own block.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Self

from render.base.colour import TRANSPARENT, Colour
from render.base.errors import quoted, suggestion
from render.base.lazy import np
from render.base.named_tuple import NamedTuple
from render.draw.shapes import Shape, Text
from render.draw.viewport import Rect
from render.schema.colours import ColourType
from render.schema.containers import Nullable, Pair
from render.schema.lengths import LengthType
from render.schema.nodes import normalise
from render.schema.scalars import Choice, Name, String
from render.schema.sections import optional_setting, setting
from render.schema.value_type import Affects
from render.sim.analysis.complexity import facts_with_complexity
from render.sim.run import Simulation
from render.style.layers import callouts
from render.style.layers.callouts import Callout, Shift
from render.style.layers.layer import Layer, MarkContext, Traits, ink_setting
from render.style.layers.page_layer import (
    EDGE_CLEARANCE,
    PageLayer,
    least_inset,
    page_point,
    page_rects,
    page_rows,
)
from render.style.layers.targets import TARGET, Target, check_target, target_point
from render.style.positions import POSITIONS, position_setting
from render.style.text.facts import VIEW_FACTS
from render.style.text.fonts import FontSettings
from render.style.text.paragraphs import Row, height_of, set_rows
from render.style.text.settings import FONT_SIZE, WRAPPING_WIDTH, markup_setting, padding_setting
from render.style.text.typesetting import ILLEGIBLE_EM
from render.style.text.wording import Wording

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

    rows: list[Row]
    em: float
    # In ems.
    leading: float
    # The width inside the padding.
    text_width: float
    # This is 0 unless the text has a backing.
    padding: float
    # The space between it and the block above, if there is one.
    gap: float

    @property
    def has_words(self) -> bool:
        """Whether it has anything to draw."""
        return bool(self.em) and any(row.words.strip() for row in self.rows)

    @property
    def width(self) -> float:
        """The width, with the padding."""
        return self.text_width + 2 * self.padding

    @property
    def height(self) -> float:
        """The height, with the padding."""
        return height_of(self.rows, self.leading) * self.em + 2 * self.padding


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
    markup: bool = markup_setting("the text")
    color: Colour | None = ink_setting("the words")
    size: float = setting(
        FONT_SIZE,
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
        Nullable(WRAPPING_WIDTH),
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
    gap: float | None = optional_setting(
        Nullable(LengthType(0, 1, fraction=True, usual=(0, 0.1)), "auto"),
        None,
        "The space between this text and the one that it is below, as a fraction of the page's "
        "shorter side. auto is 0.3 em.",
    )
    background: Colour | None = optional_setting(
        Nullable(ColourType(), "auto"),
        None,
        "The colour of a backing behind the words. With auto, only a callout has a backing.",
        affects=Affects.COLOUR,
    )
    padding: float | None = padding_setting()
    at: Target | None = optional_setting(
        Nullable(TARGET),
        None,
        "A place on the board to point at, which makes the text a callout: start, end, a square's "
        "label, or [x, y].",
        affects=Affects.PATHS,
    )
    offset: tuple[float, float] | None = optional_setting(
        Nullable(Pair(LengthType(-2, 2, fraction=True, usual=(-0.3, 0.3)), "[across, up]"), "auto"),
        None,
        "Where the middle of a callout is from what it points at, as fractions of the page's "
        "shorter side. auto keeps it clear of other texts and of the page's edge.",
    )
    ring: float | None = optional_setting(
        Nullable(LengthType(0, 1e9, usual=(0, 1), unit="cells"), "auto"),
        None,
        "The radius of the ring on what a callout points at. 0.45 goes round a square's label, and "
        "0 is no ring. auto is small, and stays the same when the camera zooms.",
        "cells",
    )

    @property
    def wording(self) -> Wording:
        """Its words, as they were typed."""
        return Wording(self.text, self.markup)

    @property
    def uses_emphasis(self) -> bool:
        return self.markup

    # Checking its settings.

    def fitted_to(self, simulation: Simulation) -> Self:
        self.wording.check([*simulation.fact_names, *VIEW_FACTS], simulation, self.place("text"))
        check_target(self.at, simulation, self.place("at"))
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
        if not self.below:
            unused["gap"] = "the text is not below another"
        if not self._is_callout:
            unused["offset"] = "only a callout, which has an at, is placed by an offset"
            unused["ring"] = "only a callout, which has an at, has a ring"
        if self.background is None and not self._is_callout:
            unused["padding"] = "there is no background"
        return unused

    def warnings(self) -> dict[str, str]:
        if self.align == "justify" and self.width is None:
            return {"align": "is justify, which needs a width to fill: add width: 60%"}
        return {}

    @property
    def traits(self) -> Traits:
        follows_reveal = not self.wording.fact_names.isdisjoint(self.simulation.reveal_facts)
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

    def callout(self, context: MarkContext) -> Callout | None:
        """Return where its stack would go if it were alone, or None if it heads no stack.

        A stack that is fixed to the page is returned too, as something for callouts to avoid.
        """
        stack = [] if self.below else self._stack(context)
        if not stack:
            return None
        blocks = [text._lay_out(context, self) for text in stack]
        is_visible = any(
            text.opacity and block.has_words for text, block in zip(stack, blocks, strict=True)
        )
        if self._is_callout:
            callout = self._callout(context, blocks)
        else:
            rect = self._place_stack(context, *_stack_size(blocks))
            callout = Callout.obstacle(rect, context.view.box)
        return callout._replace(is_visible=is_visible)

    def shapes(self, context: MarkContext) -> Iterator[Shape]:
        view = context.view
        stack = self._stack(context)
        head = self._head(context)
        blocks = [text._lay_out(context, head) for text in stack]
        index = next(index for index, text in enumerate(stack) if text is self)
        block = blocks[index]
        if not block.has_words:
            return
        callout = head._callout(context, blocks) if head._is_callout else None
        if callout:
            stack_rect = head._place_callout(context, callout)
        else:
            stack_rect = head._place_stack(context, *_stack_size(blocks))
        opacity = callout.opacity if callout else 1
        if not opacity:
            return

        # A block with a width is aligned as its stack is, and only its lines follow `align`.
        _, stack_align = head._anchor(context)
        align = self.align or head.align
        line_align = _ALIGNMENTS.get(align or "", stack_align)
        block_align = line_align if self.width is None else stack_align
        left = stack_rect.left + block_align * (stack_rect.width - block.width)
        top = stack_rect.top + _block_tops(blocks)[index]
        backing = Rect(left, top, block.width, block.height)
        inner = backing.grown(-block.padding)
        self._check_fit(context, block, inner)
        self.check_emphasis(self.wording, context)

        if callout and self is head:
            leader_colour = (self.color or context.theme.ink).faded(opacity)
            yield from callouts.leader(view, callout, stack_rect, leader_colour)
        backing_colour = self._backing_colour(context)
        if backing_colour.alpha:
            yield page_rects(view, [backing], backing_colour.faded(opacity))
        ink = self.color or context.theme.ink_on(backing_colour)
        anchors = list(_row_anchors(block, inner, line_align, align == "justify"))
        yield _faded(page_rows(view, block.rows, anchors, block.em, ink, self.simulation), opacity)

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
        slack = (block.leading - self.typeface.cap_height) * block.em / 2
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
        names = self.wording.fact_names
        view_facts = context.camera.facts(names, context.run.region)
        run_facts = facts_with_complexity(context.run, names, int(context.step))
        facts = {**context.edition, **view_facts, **run_facts}
        text = self.wording.styled(facts)
        em = self.size * box.shorter
        if self.width is None:
            rows = set_rows(text, self, self.spacing)
            widest = max(1e-6, *(row.width for row in rows))
            em = min(em, self._largest_em(context, head, widest, rows))
            width = widest * em
        else:
            width = self.width * box.width
            rows = set_rows(
                text, self, self.spacing, width / max(em, 1e-9), self.align == "justify"
            )
            if self._is_over_the_art:
                width = em * max(row.width for row in rows)
        padding = 0.0
        if self.background is not None or self._is_over_the_art:
            padding = _PADDING * em if self.padding is None else self.padding * box.shorter
        gap = _BLOCK_GAP * em if self.gap is None else self.gap * box.shorter
        return _TextBlock(rows, em, self.leading, width, padding, gap)

    def _largest_em(
        self, context: MarkContext, head: TextMark, width_in_ems: float, rows: Sequence[Row]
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
        if head._is_callout:
            largest = min(largest, box.width / (width_in_ems + 2 * (_PADDING + callouts.EDGE_GAP)))
        if len(rows) > 1 and isinstance(head.position, str):
            return min(largest, box.height / (height_of(rows, self.leading) + 1))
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

    def _callout(self, context: MarkContext, blocks: Sequence[_TextBlock]) -> Callout:
        """Return the callout that a stack of these blocks is."""
        assert self.at is not None
        box = context.view.box
        point = context.view.locate(target_point(self.at, context.run))
        x, y = point.tolist()
        width, height = _stack_size(blocks)
        em = blocks[0].em
        radius = callouts.RING_RADIUS * em
        if self.ring is not None:
            radius = self.ring * context.view.cell_size
        if self.offset is None:
            home = callouts.place_beside(point, width, height, em, radius, box)
        else:
            across, up = (fraction * box.shorter for fraction in self.offset)
            home = Rect(x + across - width / 2, y - up - height / 2, width, height)
        return Callout((x, y), home, em, radius, box, is_by_hand=self.offset is not None)

    def _place_callout(self, context: MarkContext, callout: Callout) -> Rect:
        """Return where its callout goes among the others, and add a notice of any problem."""
        shifts = (shift for index, shift in context.callout_shifts if context.layers[index] is self)
        shift = Shift(*next(shifts, ()))
        # Several callouts may have the same path, so their words tell them apart.
        name = f"{self.path}, which says {quoted(self.text)},"
        if callout.opacity < 1:
            context.notices.append(
                f"{name} points beyond the edge of the page, so it fades away: "
                "move the camera, or give it a from or an until"
            )
        elif shift.is_crowded:
            context.notices.append(
                f"{name} has no room clear of the other callouts and texts: "
                "use a smaller size, or place it with an offset"
            )
        return callout.shifted(shift)

    def _place_stack(self, context: MarkContext, width: float, height: float) -> Rect:
        """Return where a stack of this size goes, if it is not a callout. All are in pixels."""
        view = context.view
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
        tops.append(tops[-1] + above.height + below.gap)
    return tops


def _stack_size(blocks: Sequence[_TextBlock]) -> tuple[float, float]:
    """Return the width and the height of a stack of blocks, in pixels."""
    width = max(block.width for block in blocks)
    return width, _block_tops(blocks)[-1] + blocks[-1].height


def _row_anchors(
    block: _TextBlock, inner: Rect, align: float, is_justified: bool
) -> Iterator[tuple[float, float]]:
    """Yield the left end of each row of a block that fills `inner`, level with its capitals."""
    top = inner.top
    for row in block.rows:
        row_align = align
        if row.is_display:
            row_align = 0.5
        elif is_justified and row.starts_at_right:
            row_align = 1  # A justified row that is not full keeps to the side where it starts.
        above, below = row.reach(block.leading)
        yield inner.left + row_align * (inner.width - row.width * block.em), top + above * block.em
        top += (above + below) * block.em


def _faded(text: Text, opacity: float) -> Text:
    if opacity == 1:
        return text
    colours = np.rint(text.glyphs.colours * (1, 1, 1, opacity)).astype(np.uint8)
    return text._replace(glyphs=text.glyphs._replace(colours=colours))
