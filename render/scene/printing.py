"""A scene as YAML that loads as the same scene."""

from __future__ import annotations

from typing import Any

import yaml

from render.schema.nodes import Plain


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)


def _list(dumper: _Dumper, items: list[Plain]) -> yaml.Node:
    flow = not any(isinstance(item, dict) for item in items)
    return dumper.represent_sequence("tag:yaml.org,2002:seq", items, flow_style=flow)


def _text(dumper: _Dumper, text: str) -> yaml.Node:
    """Loading tidies odd spaces and curly quotes, so text that has any is written in escapes."""
    plain = text.isprintable() and not set(text) & set("“”„‘’#") and text.lower() != "null"
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style=None if plain else '"')


_Dumper.add_representer(list, _list)
_Dumper.add_representer(str, _text)


def to_yaml(plain: Plain) -> str:
    text = yaml.dump(plain, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=10**6)
    return "".join(c if c.isprintable() or c == "\n" else f"\\U{ord(c):08x}" for c in text)
