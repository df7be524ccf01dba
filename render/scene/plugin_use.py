"""Which plugins a scene uses, and how a recipe records them. Nothing here loads a plugin's file."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from render.base.errors import SceneError, SourceLocation, printable, quoted
from render.formulas.terms import Formula
from render.plugins import registry
from render.plugins.definitions import Definition
from render.scene.scene import SCENE, Scene
from render.schema.nodes import Plain
from render.schema.value_type import ValueType
from render.style.layers.layer import Layer


def definitions_of(scene: Scene) -> list[Definition]:
    """Return the plugins' fields, functions and marks that a scene needs, in the order of names."""
    found = list(_definitions_in(SCENE, scene))
    if any(page.timing.tracks for page in (scene, *scene.shots)):
        timeline = scene.timeline
        for index in range(len(timeline)):
            for track in timeline.shot(index).all_tracks:
                for value in track.values:
                    found += _definitions_in(track.value_type, value)
    by_title = {definition.title: definition for definition in found}
    return [by_title[title] for title in sorted(by_title)]


def _definitions_in(value_type: ValueType[Any], value: Any) -> Iterator[Definition]:
    """Yield the plugins' fields, functions and marks in a value that is already read."""
    if isinstance(value, Formula | Layer):
        yield from value.definitions
    elif value is None:
        return
    for child in value_type.children(value):
        if not child.is_leaf:
            yield from _definitions_in(child.value_type, child.value)


def recipe_entries(scene: Scene) -> list[Plain]:
    """Return what a recipe holds about the definitions that a scene needs."""
    return [
        {"kind": each.kind, "name": each.name, "plugin": each.plugin, "sha256": each.source_hash}
        for each in definitions_of(scene)
    ]


def check_recipe_entries(entries: list[dict[str, str]], place: SourceLocation) -> tuple[str, ...]:
    """Refuse a recipe whose plugins are missing, and return a warning for each that has changed."""
    warnings = []
    for entry in entries:
        name = str(entry["name"])
        plugin = str(entry["plugin"])
        ours = registry.find("mark" if entry["kind"] == "mark" else "function", name)
        if ours is None:
            origin = f"the plugin {quoted(plugin)}" if plugin else "a notebook or a Python session"
            cause = f"this was made with the {entry['kind']} {quoted(name)}, from {origin}"
            fix = "if you have that code and trust it, install it, or add --plugin FILE.py"
            raise SceneError(cause, fix + registry.broken_plugins(), place)
        if "" != entry["sha256"] != ours.source_hash and ours.source_hash:
            text = f"{place.source} was made with another version of the plugin {plugin}"
            warnings.append(printable(f"{text}, so the result may differ"))
    return tuple(dict.fromkeys(warnings))
