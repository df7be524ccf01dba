"""New values as YAML, the way a person would type them."""

from __future__ import annotations

import re

from render.schema.nodes import MappingNode, Node, Scalar, SequenceNode, normal

_PLAIN = r"-?[\w.][\w.%/+*-]*"
_ESCAPES = {"\n": "\\n", '"': '\\"', "\\": "\\\\"}
_LONGEST_LINE = 80
# These grow an entry at a time, so each entry gets a line.
_LISTINGS = ("set", "animation", "tracks", "captions")


def inline(node: Node) -> str:
    if isinstance(node, MappingNode):
        entries = (f"{inline(key)}: {inline(value)}" for key, value in node.entries.values())
        return "{" + ", ".join(entries) + "}"
    if isinstance(node, SequenceNode):
        return "[" + ", ".join(map(inline, node.items)) + "]"
    if not node.quoted and not node.text:
        return "null"
    if re.fullmatch(_PLAIN, node.text) and not (node.quoted and normal(node.text) == "null"):
        return node.text
    return '"' + "".join(map(_escaped, node.text)) + '"'


def _escaped(character: str) -> str:
    """The reader would clean away a bare no-break space, and the like."""
    if character in _ESCAPES or character.isprintable():
        return _ESCAPES.get(character, character)
    code = ord(character)
    return f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{code:08x}"


def entry(key: Scalar, value: Node, indent: int) -> str:
    """In a block mapping whose keys are indented so far. Its first line is not indented."""
    return f"{inline(key)}:{after_colon(key.text, value, indent)}"


def after_colon(name: str, value: Node, indent: int) -> str:
    inner = indent + 2
    if isinstance(value, MappingNode) and value.entries and (name in _LISTINGS or _is_long(value)):
        lines = [entry(*own, inner) for own in value.entries.values()]
    elif isinstance(value, SequenceNode) and any(isinstance(i, MappingNode) for i in value.items):
        lines = [item(own, inner) for own in value.items]
    else:
        return f" {inline(value)}"
    return "".join(f"\n{' ' * inner}{line}" for line in lines)


def item(value: Node, indent: int) -> str:
    """Likewise, in a block list."""
    if not (isinstance(value, MappingNode) and _is_long(value)):
        return f"- {inline(value)}"
    lines = (entry(*own, indent + 2) for own in value.entries.values())
    return "- " + f"\n{' ' * (indent + 2)}".join(lines)


def _is_long(value: MappingNode) -> bool:
    return len(inline(value)) > _LONGEST_LINE or any(
        name in value.entries for name in (*_LISTINGS, "duration")
    )
