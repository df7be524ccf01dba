"""Changes a scene's text to match a changed tree, and touches nothing else.

Each value's new text is its old text with only its changed children replaced. In a block, an entry
or an item owns its lines and the comments right above them, which move with it. In brackets, what
lies between the items stays where it is. No comment is ever lost: one whose line goes is kept on a
line of its own.
"""

from __future__ import annotations

import re
from collections import Counter
from difflib import SequenceMatcher
from typing import NamedTuple

from render.schema.nodes import MappingNode, Node, Scalar, SequenceNode, normal
from render.studio.edit import yaml_format
from render.studio.edit.yaml_syntax import TextSpan, comments, line_end, line_start, spans


class _Slot(NamedTuple):
    """An entry or an item in the text, and what it reads as. It starts at its key or its dash."""

    start: int
    key: TextSpan | None
    span: TextSpan
    node: Node | None

    @property
    def name(self) -> str | None:
        return normal(self.key.text) if self.key else None


class _Child(NamedTuple):
    """A new entry or item, and the slot that it comes from, if any."""

    key: Scalar | None
    node: Node
    origin: int | None = None


def rewritten(text: str, old: MappingNode, new: MappingNode, spell_aliases: bool = False) -> str:
    """`text` reads as `old`. With `spell_aliases`, no value is left depending on an anchor."""
    root = spans(text)
    start, end, body = _Rewriter(text, spell_aliases).value(root, old, new)
    return _with_comments_of(text, text[:start] + body + text[end:])


def _with_comments_of(before: str, after: str) -> str:
    earlier = comments(before)
    lost = Counter(own.text for own in earlier) - Counter(own.text for own in comments(after))
    if not lost:
        return after
    old_lines = before.split("\n")
    lines = after.split("\n")
    hunks = SequenceMatcher(None, old_lines, lines, autojunk=False).get_opcodes()
    for tag, start, end, row, _ in reversed(hunks):
        for number, text in reversed(earlier):
            if tag != "equal" and start <= number < end and lost[text]:
                lost[text] -= 1
                lines.insert(row, " " * _indent(old_lines[number]) + text)
    kept = "\n".join(lines)
    if len(comments(kept)) == len(earlier):
        return kept
    # One of them has become part of a block of text above it.
    added = Counter(lines) - Counter(after.split("\n"))
    return "\n".join(line.lstrip() if line in added else line for line in lines)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


class _Rewriter:
    def __init__(self, text: str, spell_aliases: bool) -> None:
        self.text = text
        self.spell_aliases = spell_aliases

    def value(self, span: TextSpan, old: Node | None, new: Node) -> tuple[int, int, str]:
        """A stretch of the text, and what is to be there."""
        if self._stays(span, old, new):
            return span.start, span.end, self.text[span.start : span.end]
        if not self._can_be_patched(span, new):
            return span.start, span.end, yaml_format.inline(new)
        assert not isinstance(new, Scalar)
        slots = self._slots(span, old)
        children = _matched(slots, old, new, self.spell_aliases)
        if span.is_flow:
            return span.start, span.end, self._in_brackets(span, slots, children)
        return self._in_lines(slots, children)

    def _stays(self, span: TextSpan, old: Node | None, new: Node) -> bool:
        if self.spell_aliases and any(leaf.kind == "alias" for leaf in span.leaves()):
            return False
        if new is old or old is None or self._can_be_patched(span, new):
            return new is old
        return yaml_format.inline(old) == yaml_format.inline(new)

    def _can_be_patched(self, span: TextSpan, new: Node) -> bool:
        if isinstance(new, MappingNode) and span.kind == "mapping":
            return self.text[span.end - 1] == "}" if span.is_flow else bool(new.entries)
        return (
            isinstance(new, SequenceNode)
            and span.kind == "list"
            and bool(span.is_flow or new.items)
        )

    def _slots(self, span: TextSpan, old: Node | None) -> list[_Slot]:
        if span.kind == "mapping":
            entries = old.entries if isinstance(old, MappingNode) else {}
            slots = []
            for key, value in zip(span.children[::2], span.children[1::2], strict=True):
                entry = entries.get(normal(key.text))
                slots.append(_Slot(key.start, key, value, entry.value if entry else None))
            return slots
        assert isinstance(old, SequenceNode)
        starts = [own.start if span.is_flow else self._dash(own) for own in span.children]
        return list(map(_Slot, starts, [None] * len(starts), span.children, old.items))

    def _dash(self, item: TextSpan) -> int:
        """It may be on an earlier line."""
        end = item.start
        while True:
            start = line_start(self.text, end)
            if found := re.fullmatch(r"([\s-]*)[-–—•]\s*(#.*)?", self.text[start:end]):
                return start + found.end(1)
            if not start:
                raise LookupError("a list item has no dash")
            end = start - 1

    def _changed(self, slot: _Slot, child: _Child, start: int, end: int, indent: int | None) -> str:
        """The text from `start` to `end`, which holds the slot. `indent` is None in brackets."""
        first, last, body = self.value(slot.span, slot.node, child.node)
        is_new = not self._stays(slot.span, slot.node, child.node)
        if is_new and slot.key and not self._can_be_patched(slot.span, child.node):
            first = slot.key.end
            body = f": {body}"
            if indent is not None:
                body = ":" + yaml_format.after_colon(slot.name or "", child.node, indent)
            # One value in place of another keeps the spaces before it.
            gap = self.text[first : slot.span.start]
            if re.fullmatch(" *: +", gap) and body.startswith(": "):
                body = gap + body[2:]
        elif is_new and slot.span.start == slot.span.end:
            body = f" {body}"
        before = self.text[start:first]
        if slot.key and child.key and normal(child.key.text) != slot.name:
            before = self.text[start : slot.key.start] + yaml_format.inline(child.key)
            before += self.text[slot.key.end : first]
        return before + body + self.text[last : max(last, end)]

    def _in_brackets(self, span: TextSpan, slots: list[_Slot], children: list[_Child]) -> str:
        text = self.text
        if not slots:
            return (
                text[span.start : span.end - 1]
                + ", ".join(map(_inline, children))
                + text[span.end - 1]
            )
        ends = [span.start, *(slot.span.end for slot in slots)]
        starts = [*(slot.start for slot in slots), span.end]
        gaps = [text[end:start] for end, start in zip(ends, starts, strict=True)]
        origins = {child.origin for child in children}
        for index in reversed(range(len(slots))):
            if index not in origins:
                is_last = index == len(gaps) - 2
                gaps[index : index + 2] = [_closed(gaps[index], gaps[index + 1], is_last)]
        if len(gaps) == 1:
            gaps = [gaps[0][:-1], gaps[0][-1]]
        pieces = [gaps[0]]
        between = iter(gaps[1:-1])
        has_kept = False
        for number, child in enumerate(children):
            if child.origin is None:
                pieces += [", " if number else "", _inline(child)]
                continue
            slot = slots[child.origin]
            pieces.append(next(between) if has_kept else ", " if number else "")
            pieces.append(self._changed(slot, child, slot.start, slot.span.end, None))
            has_kept = True
        return "".join(pieces) + gaps[-1]

    def _in_lines(self, slots: list[_Slot], children: list[_Child]) -> tuple[int, int, str]:
        text = self.text
        first_line = line_start(text, slots[0].start)
        indent = slots[0].start - first_line
        margin = " " * indent
        # As in "- mark: path", the first may share its line with what holds it.
        lead = text[first_line : slots[0].start]
        is_compact = bool(lead.strip(" \ufeff"))
        ends = [line_end(text, slot.span.end) for slot in slots]
        starts = [slots[0].start if is_compact else self._top(slots[0], 0)]
        starts += [self._top(slot, end) for slot, end in zip(slots[1:], ends, strict=False)]
        gaps = [text[end:start] for end, start in zip(ends, starts[1:], strict=False)]

        def lines(child: _Child) -> str:
            if child.origin is None and child.key:
                return margin + yaml_format.entry(child.key, child.node, indent)
            if child.origin is None:
                return margin + yaml_format.item(child.node, indent)
            own = child.origin
            changed = self._changed(slots[own], child, starts[own], ends[own], indent)
            return margin + changed if is_compact and own == 0 else changed

        # Blank lines and loose comments stay where they are, whatever moves past them.
        places = iter(sorted(own.origin for own in children if own.origin is not None))
        body = ""
        passed = 0
        for child in children:
            if child.origin is not None:
                place = next(places)
                body += _loose(gaps[passed:place])
                passed = place
            body += "\n" + lines(child)
        body += _loose(gaps[passed:]).rstrip()
        if is_compact and re.match(rf"\n{margin}[^\s#]", body):
            return starts[0], ends[-1], body[1 + indent :]
        return starts[0], ends[-1], body if is_compact else body[1:]

    def _top(self, slot: _Slot, floor: int) -> int:
        """The start of its first line, or of an item's own comments above that."""
        top = line_start(self.text, slot.start)
        margin = " " * (slot.start - top)
        while slot.key is None and top - 1 > floor:
            above = line_start(self.text, top - 1)
            if not self.text.startswith(f"{margin}#", above):
                break
            top = above
        return top


def _loose(gaps: list[str]) -> str:
    """Each gap is from the end of one slot's lines to the start of the next's."""
    return "".join(gap[:-1] for gap in gaps)


def _inline(child: _Child) -> str:
    value = yaml_format.inline(child.node)
    return f"{yaml_format.inline(child.key)}: {value}" if child.key else value


def _closed(before: str, after: str, is_last: bool) -> str:
    """What is left of the gaps on both sides of an item in brackets, once it has gone."""
    after = re.sub(r"^ *,", "", after)
    if is_last and "\n" not in before:
        return re.sub(r" *, *$", "", before) + after
    if re.search(r"\n *$", before) and re.match(r" *\n", after):
        return before.rstrip(" ")[:-1] + after.lstrip(" ")
    if re.match(r" *[#\n]", after):
        return before.rstrip(" ") + after
    return before + after.lstrip(" ")


def _matched(
    slots: list[_Slot], old: Node | None, new: MappingNode | SequenceNode, spell_aliases: bool
) -> list[_Child]:
    if isinstance(new, SequenceNode):
        children = [_Child(None, item) for item in new.items]
    else:
        children = _entries(slots, old, new, spell_aliases)
    free = dict(enumerate(slots))

    def is_itself(slot: _Slot, child: _Child) -> bool:
        return slot.name == normal(child.key.text) if child.key else slot.node is child.node

    def has_its_place(slot: _Slot, child: _Child) -> bool:
        return slot.node is not None and slot.node.place == child.node.place

    for test in (is_itself, has_its_place):
        for number, child in enumerate(children):
            origin = next((index for index, slot in free.items() if test(slot, child)), None)
            if child.origin is None and origin is not None:
                children[number] = child._replace(origin=origin)
                del free[origin]
    # One that comes as another goes takes its line, and so its comment: a palette for a hue.
    new_ones = [number for number, child in enumerate(children) if child.origin is None]
    if len(new_ones) == len(free):
        for number, origin in zip(new_ones, free, strict=True):
            children[number] = children[number]._replace(origin=origin)
        if isinstance(new, MappingNode) and not _is_ordered(new):
            children.sort(key=lambda child: child.origin or 0)
    return children


def _entries(
    slots: list[_Slot], old: Node | None, new: MappingNode, spell_aliases: bool
) -> list[_Child]:
    """What a `<<` merges in is left to it, unless it has changed or gone."""
    children = [_Child(*entry) for entry in new.entries.values()]
    own = {slot.name for slot in slots}
    if "<<" not in own or spell_aliases or not isinstance(old, MappingNode):
        return children
    merged = {name: entry for name, entry in old.entries.items() if name not in own}
    null = Scalar("null", new.place)
    gone = [
        _Child(entry.key, null) for name, entry in old.entries.items() if name not in new.entries
    ]
    changed = [
        _Child(*entry)
        for name, entry in new.entries.items()
        if name not in merged or merged[name].value is not entry.value
    ]
    place = next(index for index, slot in enumerate(slots) if slot.name == "<<")
    slots[place] = slots[place]._replace(node=null)
    changed.insert(place, _Child(Scalar("<<", new.place), null))
    return changed + gone


def _is_ordered(mapping: MappingNode) -> bool:
    """Times must rise, and of two paths the later wins."""
    return any(name[:1].isdigit() or "." in name for name in mapping.entries)
