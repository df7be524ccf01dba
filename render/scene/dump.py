"""Writes a scene as YAML that loads as the same scene, for `--print`.

Most scenes leave most optional settings off. To keep the output short, those of each section share
one line, written as a YAML merge (`<<: {...}`).
"""

from __future__ import annotations

import re
from typing import Any

import yaml

from render.scene.scene import SCENE, Scene
from render.schema.nodes import Plain
from render.schema.sections import Section
from render.schema.value_type import ValueType


class _Unused(dict[str, Plain]):
    """The optional settings of one section that are off. They are written on one line."""


class _Merge:
    """Stands for YAML's merge key, `<<`."""


class _Dumper(yaml.SafeDumper):
    """Writes no anchors, and indents lists under their keys."""

    def ignore_aliases(self, data: Any) -> bool:
        """Write a repeated value out again, and never as an alias."""
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        """Indent a list under its key."""
        super().increase_indent(flow, False)


def _list(dumper: _Dumper, items: list[Plain]) -> yaml.Node:
    """Represent a list, on one line unless it holds mappings."""
    flow = not any(isinstance(item, dict) for item in items)
    return dumper.represent_sequence("tag:yaml.org,2002:seq", items, flow_style=flow)


def _text(dumper: _Dumper, text: str) -> yaml.Node:
    """Represent a text. One with odd spaces or curly quotes is escaped, to survive loading."""
    plain = text.isprintable() and not set(text) & set("“”„‘’#") and text.lower() != "null"
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style=None if plain else '"')


_Dumper.add_representer(list, _list)
_Dumper.add_representer(str, _text)
_Dumper.add_representer(
    _Merge, lambda dumper, _: dumper.represent_scalar("tag:yaml.org,2002:merge", "<<")
)
_Dumper.add_representer(
    _Unused,
    lambda dumper, keys: dumper.represent_mapping("tag:yaml.org,2002:map", keys, flow_style=True),
)


def _fold_unused(value_type: ValueType[Any], value: Any, plain: Plain) -> None:
    """In `plain`, which is `value` as data, gather each section's unused optional settings."""
    for child in value_type.children(value):
        if isinstance(child.step, int):
            is_written = child.step < len(plain)
        else:
            is_written = isinstance(plain, dict) and child.step in plain
        if is_written and not child.is_leaf:
            _fold_unused(child.value_type, child.value, plain[child.step])
    if isinstance(value, Section):
        unused = [
            name
            for name, declared in value.settings.items()
            if declared.is_optional and name in plain and value.is_default(name)
        ]
        if len(unused) > 1:
            plain[_Merge()] = _Unused({name: plain.pop(name) for name in unused})


def scene_yaml(scene: Scene) -> str:
    """Return a scene as YAML, with every default written out."""
    plain = scene.plain()
    _fold_unused(SCENE, scene, plain)
    return to_yaml(plain)


def to_yaml(plain: Plain) -> str:
    """Return plain data as YAML, with unprintable characters escaped."""
    text = yaml.dump(plain, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=10**6)
    text = re.sub(r"(?m)^( *<<: \{.*)$", r"\1  # unused", text)
    return "".join(c if c.isprintable() or c == "\n" else f"\\U{ord(c):08x}" for c in text)
