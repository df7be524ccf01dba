"""Shortens a JSON Schema, by writing each part that it repeats only once."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Callable
from typing import Any

Schema = dict[str, Any]
# A part with fewer characters than this is clearer where it is used.
_SHORTEST_SHARED = 200


def with_shared_definitions(schema: Schema) -> Schema:
    """Return an equivalent draft-07 schema, whose repeated parts are under `definitions`."""
    uses: Counter[str] = Counter()
    names: dict[str, str] = {}
    definitions: dict[str, Schema] = {}

    def count(part: Schema, setting: str) -> Schema:
        text = json.dumps(part)
        uses[text] += 1
        if uses[text] == 1:
            _map_parts(part, setting, count)
        return part

    def share(part: Schema, setting: str) -> Schema:
        text = json.dumps(part)
        if uses[text] == 1 or len(text) < _SHORTEST_SHARED:
            return _map_parts(part, setting, share)
        if text not in names:
            names[text] = name = f"{setting}-{len(names) + 1}"
            definitions[name] = _map_parts(part, setting, share)
        return {"$ref": f"#/definitions/{names[text]}"}

    _map_parts(schema, "scene", count)
    return {**_map_parts(schema, "scene", share), "definitions": definitions}


def _map_parts(schema: Schema, setting: str, change: Callable[[Schema, str], Schema]) -> Schema:
    """Apply `change` to each schema directly inside another, with the setting that it is for."""
    mapped = dict(schema)
    for keyword, inner in schema.items():
        if keyword == "properties":
            mapped[keyword] = {name: change(part, name) for name, part in inner.items()}
        elif keyword == "anyOf":
            mapped[keyword] = [change(part, setting) for part in inner]
        elif keyword in ("items", "additionalProperties") and isinstance(inner, dict):
            mapped[keyword] = change(inner, setting)
    return mapped
