"""Changes a scene's text to match a changed tree, keeping its comments, order and layout."""

from __future__ import annotations

import io
import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.resolver import VersionedResolver
from ruamel.yaml.scalarstring import DoubleQuotedScalarString

from render.schema.cleaning import clean_lines
from render.schema.nodes import MappingNode, Node, Scalar, SequenceNode, normal

_PLAIN_WORD = r"-?[\w.][\w.%/+*-]*"


class _TextOnly(VersionedResolver):
    """As in our own reader, a scalar is text: 001100 must not come back as 1100."""

    @property
    def versioned_resolver(self) -> Any:
        return {"<": [("tag:yaml.org,2002:merge", re.compile("^<<$"))]}


def _yaml(text: str) -> YAML:
    yaml = YAML()
    yaml.Resolver = _TextOnly
    yaml.preserve_quotes = True
    yaml.width = 10**6
    indent = re.search(r"^( +)[^\s#]", text, re.MULTILINE)
    step = len(indent[1]) if indent else 2
    dashes = not re.search(r"^- ", text, re.MULTILINE)
    offset = step if dashes else 0
    yaml.indent(mapping=step, sequence=offset + 2, offset=offset)
    return yaml


def _dumped(yaml: YAML, document: Any) -> list[str]:
    out = io.StringIO()
    yaml.dump(document, out)
    return out.getvalue().split("\n")


def rewritten(text: str, old: Node, new: Node) -> Iterator[str]:
    """Versions of `text`, which reads as `old`, that should read as `new`; the most faithful first.

    Parts that the two trees share, by identity, are left alone.
    """
    yield from _spliced(text.split("\n"), list(_differences(old, new)))
    clean = "\n".join(clean_lines(text, ""))
    yaml = _yaml(clean)
    document = next(document for document in yaml.load_all(clean) if document)
    before = _dumped(yaml, document)
    after = _dumped(yaml, _synced(document, old, new))
    yield "\n".join(_patched(text.split("\n"), before, after))
    yield "\n".join(after)


def _differences(old: Node, new: Node) -> Iterator[tuple[Node, Node]]:
    if (
        isinstance(old, MappingNode)
        and isinstance(new, MappingNode)
        and list(old.entries) == list(new.entries)
    ):
        for name, entry in old.entries.items():
            yield from _differences(entry.value, new.entries[name].value)
    elif (
        isinstance(old, SequenceNode)
        and isinstance(new, SequenceNode)
        and len(old.items) == len(new.items)
    ):
        for pair in zip(old.items, new.items, strict=True):
            yield from _differences(*pair)
    elif old is not new:
        yield old, new


def _spliced(lines: list[str], differences: list[tuple[Node, Node]]) -> Iterator[str]:
    """One word in place of another, as a slider makes, needs no round trip."""
    match differences:
        case [(Scalar() as old, Scalar() as new)] if re.fullmatch(_PLAIN_WORD, new.text):
            _, number, column, length, line = old.place
            if old.text and lines[number - 1 : number] == [line] and line[column - 1] not in "&!|>":
                lines[number - 1] = line[: column - 1] + new.text + line[column - 1 + length :]
                yield "\n".join(lines)


def _made(node: Node, flow: bool = False) -> Any:
    if isinstance(node, Scalar):
        needs_quotes = not re.fullmatch(_PLAIN_WORD, node.text) or (
            node.quoted and normal(node.text) == "null"
        )
        return DoubleQuotedScalarString(node.text) if needs_quotes else node.text
    made: Any
    if isinstance(node, SequenceNode):
        flow = flow or not any(isinstance(item, MappingNode) for item in node.items)
        made = CommentedSeq(_made(item, flow) for item in node.items)
    else:
        flow = flow or not node.entries
        made = CommentedMap((key.text, _made(value, flow)) for key, value in node.entries.values())
    if flow:
        made.fa.set_flow_style()
    return made


def _synced(part: Any, old: Node, new: Node) -> Any:
    if new is old:
        return part
    if (
        isinstance(part, CommentedMap)
        and isinstance(old, MappingNode)
        and isinstance(new, MappingNode)
    ):
        spelling = {normal(str(key)): key for key in part}
        for name in old.entries.keys() - new.entries.keys():
            del part[spelling[name]]
        for name, (key, value) in new.entries.items():
            if name in old.entries:
                if value is not old.entries[name].value:
                    part[spelling[name]] = _synced(
                        part[spelling[name]], old.entries[name].value, value
                    )
            else:
                part[key.text] = _made(value)
        if (
            (last := list(new.entries)[-1:]) != list(old.entries)[-1:]
            and last
            and last[0] in spelling
        ):
            part.move_to_end(spelling[last[0]])  # under set, the last change wins
        return part
    if (
        isinstance(part, CommentedSeq)
        and isinstance(old, SequenceNode)
        and isinstance(new, SequenceNode)
    ):
        return _synced_list(part, old, new)
    return _made(new)


def _synced_list(part: CommentedSeq, old: SequenceNode, new: SequenceNode) -> CommentedSeq:
    origins = {id(item): index for index, item in enumerate(old.items)}
    items = list(part)
    comments = dict(part.ca.items)
    moved = []
    for index, item in enumerate(new.items):
        in_place = len(new.items) == len(old.items) and id(item) not in origins
        origin = index if in_place else origins.get(id(item))
        value = _made(item) if origin is None else _synced(items[origin], old.items[origin], item)
        moved.append((value, comments.get(origin)))
    list.__init__(part, [value for value, _ in moved])
    part.ca.items.clear()
    part.ca.items.update({index: comment for index, (_, comment) in enumerate(moved) if comment})
    return part


def _patched(original: list[str], before: list[str], after: list[str]) -> list[str]:
    """`after`, but with the original's own lines wherever the change left `before` alone."""

    def matches(other: list[str]) -> dict[int, int]:
        blocks = SequenceMatcher(None, before, other, autojunk=False).get_matching_blocks()
        return {a + i: b + i for a, b, size in blocks for i in range(size)}

    in_original = matches(original)
    in_after = matches(after)
    for tag, start, end, own_start, own_end in SequenceMatcher(
        None, before, original, False
    ).get_opcodes():
        if tag == "replace" and end - start == own_end - own_start:  # the same lines, spaced anew
            in_original |= dict(zip(range(start, end), range(own_start, own_end), strict=True))
    anchors = [
        (row, in_original[row], in_after[row]) for row in sorted(in_original) if row in in_after
    ]
    lines = []
    last = (-1, -1, -1)
    for anchor in [*anchors, (len(before), len(original), len(after))]:
        base, own, changed = (
            side[start + 1 : end]
            for side, start, end in zip((before, original, after), last, anchor, strict=True)
        )
        lines += [*(own if base == changed else changed), *original[anchor[1] : anchor[1] + 1]]
        last = anchor
    return lines
