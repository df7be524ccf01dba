"""Changes a scene's text to match a changed tree, and touches nothing else.

This is a recursive tree diff. The new text of a collection is its old text, with only its changed
children replaced. Each new child is first matched to the old one that it came from, if any.

- In block style, an entry or an item owns its lines, and an item also owns the comments right above
  it. Those move with it.
- In flow style, whatever lies between the children stays where it is.
- No comment is ever lost. One whose line is removed gets a line of its own.
"""

from __future__ import annotations

import re
from collections import Counter
from difflib import SequenceMatcher

from render.base.named_tuple import NamedTuple
from render.schema.nodes import MappingNode, Node, Scalar, SequenceNode, normalise
from render.studio.edit.yaml_text import (
    TextSpan,
    find_comments,
    format_after_colon,
    format_entry,
    format_flow,
    format_item,
    line_end,
    line_start,
    root_span,
)


class _OldChild(NamedTuple):
    """An entry of a mapping or an item of a list, as it is in the text."""

    # The offset of its key or its dash. An item in flow style starts at its value.
    start: int
    key: TextSpan | None
    span: TextSpan
    # What its value reads as. This is None for an entry that loading drops, such as `<<`.
    node: Node | None

    @property
    def name(self) -> str | None:
        """An entry's key in its normalised form, or None for an item."""
        return normalise(self.key.text) if self.key else None


class _NewChild(NamedTuple):
    """An entry of a mapping or an item of a list, as it should become."""

    key: Scalar | None
    node: Node
    # The index of the old child that it comes from, or None if it is new.
    origin: int | None = None


class _Replacement(NamedTuple):
    """The text to put in place of the characters from `start` up to `end`."""

    start: int
    end: int
    text: str


def patch_text(text: str, old: MappingNode, new: MappingNode, expand_aliases: bool = False) -> str:
    """Return `text`, which reads as `old`, changed so that it reads as `new`.

    With `expand_aliases`, each alias is written out, so that no value depends on an anchor.
    """
    start, end, body = _Patcher(text, expand_aliases).patch(root_span(text), old, new)
    return _restore_comments(text, text[:start] + body + text[end:])


def _restore_comments(before: str, after: str) -> str:
    """Put back each comment that `after` has lost, on its own line, near where it was."""
    old_comments = find_comments(before)
    lost = Counter(comment.text for comment in old_comments)
    lost -= Counter(comment.text for comment in find_comments(after))
    if not lost:
        return after
    old_lines = before.split("\n")
    lines = after.split("\n")
    hunks = SequenceMatcher(None, old_lines, lines, autojunk=False).get_opcodes()
    for action, old_start, old_end, new_start, _ in reversed(hunks):
        for line, text in reversed(old_comments):
            if action != "equal" and old_start <= line < old_end and lost[text]:
                lost[text] -= 1
                lines.insert(new_start, " " * _indentation(old_lines[line]) + text)
    restored = "\n".join(lines)
    if len(find_comments(restored)) == len(old_comments):
        return restored
    # An indented comment has become part of a block scalar above it, so they all start at column 0.
    added = Counter(lines) - Counter(after.split("\n"))
    return "\n".join(line.lstrip() if line in added else line for line in lines)


def _indentation(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


class _Patcher:
    """Works out the new text of each value in one scene's text."""

    def __init__(self, text: str, expand_aliases: bool) -> None:
        self.text = text
        self.expand_aliases = expand_aliases

    def patch(self, span: TextSpan, old: Node | None, new: Node) -> _Replacement:
        """Return the replacement that turns the value at `span` from `old` into `new`."""
        if self._is_unchanged(span, old, new):
            return _Replacement(span.start, span.end, self.text[span.start : span.end])
        if not self._can_patch_children(span, new):
            return _Replacement(span.start, span.end, format_flow(new))
        assert not isinstance(new, Scalar)
        old_children = self._old_children(span, old)
        if isinstance(new, SequenceNode):
            children = [_NewChild(None, item) for item in new.items]
        else:
            children = _new_entries(old_children, old, new, self.expand_aliases)
        children = _match_children(old_children, children, new)
        if span.is_flow:
            return self._patch_flow(span, old_children, children)
        return self._patch_block(old_children, children)

    def _is_unchanged(self, span: TextSpan, old: Node | None, new: Node) -> bool:
        """Return whether a value's text can stay exactly as it is."""
        if self.expand_aliases and any(leaf.kind == "alias" for leaf in span.leaves()):
            return False
        if new is old:
            return True
        if old is None or self._can_patch_children(span, new):
            return False
        return format_flow(old) == format_flow(new)

    def _can_patch_children(self, span: TextSpan, new: Node) -> bool:
        """Return whether the text is a collection that can become `new` one child at a time.

        Block style cannot be empty, and a lone pair inside a flow list has no braces to grow in.
        """
        if isinstance(new, MappingNode) and span.kind == "mapping":
            if span.is_flow:
                return self.text[span.end - 1] == "}"
            return bool(new.entries)
        if isinstance(new, SequenceNode) and span.kind == "list":
            return span.is_flow or bool(new.items)
        return False

    def _old_children(self, span: TextSpan, old: Node | None) -> list[_OldChild]:
        children = []
        if span.kind == "mapping":
            entries = old.entries if isinstance(old, MappingNode) else {}
            for key, value in zip(span.children[::2], span.children[1::2], strict=True):
                entry = entries.get(normalise(key.text))
                children.append(_OldChild(key.start, key, value, entry.value if entry else None))
            return children
        assert isinstance(old, SequenceNode)
        for item, node in zip(span.children, old.items, strict=False):
            start = item.start if span.is_flow else self._find_dash(item)
            children.append(_OldChild(start, None, item, node))
        return children

    def _find_dash(self, item: TextSpan) -> int:
        """Return the offset of the dash before an item, which may be on an earlier line."""
        end = item.start
        while True:
            start = line_start(self.text, end)
            if found := re.fullmatch(r"([\s-]*)[-–—•]\s*(#.*)?", self.text[start:end]):
                return start + found.end(1)
            if not start:
                raise LookupError("a list item has no dash")
            end = start - 1

    def _patch_child(
        self, old: _OldChild, new: _NewChild, start: int, end: int, indent: int | None
    ) -> str:
        """Return the new text for the characters from `start` to `end`, which contain one child.

        `indent` is the column of the child's key or dash, or None in flow style.
        """
        value_start, value_end, body = self.patch(old.span, old.node, new.node)
        has_changed = not self._is_unchanged(old.span, old.node, new.node)
        if has_changed and old.key and not self._can_patch_children(old.span, new.node):
            # Everything from the colon on is typed afresh, since the style may change.
            value_start = old.key.end
            if indent is None:
                body = f": {body}"
            else:
                body = ":" + format_after_colon(old.name or "", new.node, indent)
            # A value that stays on the key's line keeps the spaces before it.
            separator = self.text[value_start : old.span.start]
            if re.fullmatch(" *: +", separator) and body.startswith(": "):
                body = separator + body[2:]
        elif has_changed and old.span.start == old.span.end:  # It was a dash with nothing after.
            body = f" {body}"

        before = self.text[start:value_start]
        if old.key and new.key and normalise(new.key.text) != old.name:
            before = self.text[start : old.key.start] + format_flow(new.key)
            before += self.text[old.key.end : value_start]
        return before + body + self.text[value_end : max(value_end, end)]

    def _patch_flow(
        self, span: TextSpan, old_children: list[_OldChild], children: list[_NewChild]
    ) -> _Replacement:
        """Patch a collection in brackets."""
        if not old_children:
            opening = self.text[span.start : span.end - 1]
            body = ", ".join(map(_format_child, children))
            return _Replacement(span.start, span.end, opening + body + self.text[span.end - 1])

        opening, *separators, closing = self._flow_gaps(span, old_children, children)
        pieces = [opening]
        follows_old_child = False
        for index, child in enumerate(children):
            if child.origin is not None and follows_old_child:
                pieces.append(separators.pop(0))
            elif index:
                pieces.append(", ")
            if child.origin is None:
                pieces.append(_format_child(child))
            else:
                old = old_children[child.origin]
                pieces.append(self._patch_child(old, child, old.start, old.span.end, None))
                follows_old_child = True
        return _Replacement(span.start, span.end, "".join(pieces) + closing)

    def _flow_gaps(
        self, span: TextSpan, old_children: list[_OldChild], children: list[_NewChild]
    ) -> list[str]:
        """Return the text before, between and after the children that stay, brackets included."""
        gap_starts = [span.start, *(old.span.end for old in old_children)]
        gap_ends = [*(old.start for old in old_children), span.end]
        gaps = [self.text[start:end] for start, end in zip(gap_starts, gap_ends, strict=True)]
        kept = {child.origin for child in children}
        for index in reversed(range(len(old_children))):
            if index not in kept:
                is_last = index == len(gaps) - 2
                gaps[index : index + 2] = [_join_gaps(gaps[index], gaps[index + 1], is_last)]
        if len(gaps) == 1:  # No child stays, so the one gap holds both brackets.
            return [gaps[0][:-1], gaps[0][-1]]
        return gaps

    def _patch_block(
        self, old_children: list[_OldChild], children: list[_NewChild]
    ) -> _Replacement:
        """Patch a collection whose children have their own lines."""
        text = self.text
        first = old_children[0]
        first_line = line_start(text, first.start)
        indent = first.start - first_line
        margin = " " * indent
        # As in "- mark: path", the first child may be on the same line as its parent's dash.
        is_compact = bool(text[first_line : first.start].strip(" \ufeff"))

        # Each old child owns the text from its start to its end. The gaps belong to none of them.
        ends = [line_end(text, old.span.end) for old in old_children]
        starts = [first.start if is_compact else self._start_of_lines(first, 0)]
        for old, previous_end in zip(old_children[1:], ends, strict=False):
            starts.append(self._start_of_lines(old, previous_end))
        # Each gap's last line break is left out, since the next child brings its own.
        gaps = [text[end:start][:-1] for end, start in zip(ends, starts[1:], strict=False)]

        def lines_of(child: _NewChild) -> str:
            if child.origin is None and child.key:
                return margin + format_entry(child.key, child.node, indent)
            if child.origin is None:
                return margin + format_item(child.node, indent)
            index = child.origin
            lines = self._patch_child(
                old_children[index], child, starts[index], ends[index], indent
            )
            return margin + lines if is_compact and index == 0 else lines

        # Blank lines and loose comments stay where they are, whatever moves past them. So the
        # children that stay fill the old positions in order, and each gap keeps to its position.
        positions = sorted(child.origin for child in children if child.origin is not None)
        body = ""
        gaps_written = 0
        for child in children:
            if child.origin is not None:
                position = positions.pop(0)
                body += "".join(gaps[gaps_written:position])
                gaps_written = position
            body += "\n" + lines_of(child)
        body += "".join(gaps[gaps_written:]).rstrip()

        if not is_compact:
            body = body[1:]
        elif re.match(rf"\n{margin}[^\s#]", body):  # The first child can join the dash's line.
            body = body[1 + indent :]
        return _Replacement(starts[0], ends[-1], body)

    def _start_of_lines(self, child: _OldChild, previous_end: int) -> int:
        """Return the offset of a child's first line, or of an item's own comments above that."""
        start = line_start(self.text, child.start)
        margin = " " * (child.start - start)
        while child.key is None and start - 1 > previous_end:
            line_above = line_start(self.text, start - 1)
            if not self.text.startswith(f"{margin}#", line_above):
                break
            start = line_above
        return start


def _format_child(child: _NewChild) -> str:
    """Return a new entry or item in flow style."""
    value = format_flow(child.node)
    return f"{format_flow(child.key)}: {value}" if child.key else value


def _join_gaps(before: str, after: str, is_last: bool) -> str:
    """Join the text on the two sides of a child that is removed from a flow collection.

    One comma goes with the child, and so does its line if nothing else is on that.
    """
    after = re.sub(r"^ *,", "", after)
    if is_last and "\n" not in before:
        return re.sub(r" *, *$", "", before) + after
    if re.search(r"\n *$", before) and re.match(r" *\n", after):
        return before.rstrip(" ")[:-1] + after.lstrip(" ")
    if re.match(r" *[#\n]", after):
        return before.rstrip(" ") + after
    return before + after.lstrip(" ")


def _match_children(
    old_children: list[_OldChild], children: list[_NewChild], parent: Node
) -> list[_NewChild]:
    """Return the new children of `parent`, each with the `origin` that it comes from, if any."""
    children = list(children)
    unmatched = dict(enumerate(old_children))

    def is_same(old: _OldChild, new: _NewChild) -> bool:
        if new.key:
            return old.name == normalise(new.key.text)
        return old.node is new.node

    def has_same_location(old: _OldChild, new: _NewChild) -> bool:
        return old.node is not None and old.node.place == new.node.place

    for matches in (is_same, has_same_location):
        for index, child in enumerate(children):
            origins = (origin for origin, old in unmatched.items() if matches(old, child))
            if child.origin is None and (origin := next(origins, None)) is not None:
                children[index] = child._replace(origin=origin)
                del unmatched[origin]

    # A child that arrives as another leaves, such as a palette for a hue, takes over its line and
    # so its comment.
    arrivals = [index for index, child in enumerate(children) if child.origin is None]
    if len(arrivals) == len(unmatched):
        for index, origin in zip(arrivals, unmatched, strict=True):
            children[index] = children[index]._replace(origin=origin)
        if isinstance(parent, MappingNode) and not _order_matters(parent):
            children.sort(key=lambda child: child.origin or 0)
    return children


def _new_entries(
    old_children: list[_OldChild], old: Node | None, new: MappingNode, expand_aliases: bool
) -> list[_NewChild]:
    """Return the entries that the text of a mapping should have.

    If the text has a merge key, `<<`, the entries that it brings in are left to it, unless they
    have changed or gone. Its child in `old_children` is then marked as unchanged, in place.
    """
    typed_names = [child.name for child in old_children]
    if "<<" not in typed_names or expand_aliases or not isinstance(old, MappingNode):
        return [_NewChild(key, value) for key, value in new.entries.values()]

    merged = {name: entry for name, entry in old.entries.items() if name not in typed_names}
    children = [
        _NewChild(key, value)
        for name, (key, value) in new.entries.items()
        if name not in merged or merged[name].value is not value
    ]
    null = Scalar("null", new.place)
    index = typed_names.index("<<")
    old_children[index] = old_children[index]._replace(node=null)
    children.insert(index, _NewChild(Scalar("<<", new.place), null))
    # Only a null can take away an entry that the merge would bring in.
    for name, entry in old.entries.items():
        if name not in new.entries:
            children.append(_NewChild(entry.key, null))
    return children


def _order_matters(mapping: MappingNode) -> bool:
    """Return whether a mapping's keys are times, which must rise, or paths, whose last wins."""
    return any(name[:1].isdigit() or "." in name for name in mapping.entries)
