"""The page's controls, described from the schema. A kind that has none here gets a YAML box."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cache
from typing import Any

import yaml

from render.colour import Colour, from_hsv, gradient
from render.lazy import np
from render.scene.scene import SCENE, Scene
from render.schema.colours import ColourKind
from render.schema.containers import Either, ListOf, Maybe, Pair
from render.schema.extents import Measure
from render.schema.kind import Kind, inside
from render.schema.nodes import MappingNode, normal
from render.schema.scalars import AmountKind, Flag, Number, Text, Whole, Word
from render.schema.sections import Keyed, OneOf, Record
from render.style.channels import Scale
from render.style.margins import MarginKind
from render.style.palettes import PALETTES

Control = dict[str, Any]
# These are about files rather than the picture, and are edited in the YAML.
_LEFT_OUT = ("version", "extends", "set", "sweep", "sample", "sheet", "edition")


def controls(scene: Scene) -> list[Control]:
    return [c for c in _group(SCENE, scene, "")["children"] if c["label"] not in _LEFT_OUT]


def _control(kind: Kind[Any], value: Any, path: str) -> Control:
    describe = next((f for base, f in _DESCRIBERS if isinstance(kind, base)), _typed)
    return {"path": path, **describe(kind, value, path)}


def _group(kind: Keyed[Any], value: Any, path: str) -> Control:
    children = []
    for name, key in value.keys.items() if value else ():
        own = kind.tags if isinstance(kind, OneOf) and name == kind.shorthand else key.kind
        control = _control(own, getattr(value, name), inside(path, name))
        children.append({**control, "label": name, "help": key.help, "unit": key.unit})
    return {"type": "group", "children": children}


def _list(kind: ListOf[Any], value: Any, path: str) -> Control:
    if not isinstance(kind.item, Keyed):
        return _typed(kind, value, path)
    names = [
        next((name for key in kind.naming if (name := getattr(item, key))), str(index))
        for index, item in enumerate(value)
    ]
    items = []
    for index, (name, item) in enumerate(zip(names, value, strict=True)):
        names_it = (
            name.isalnum()
            and not name.isdigit()
            and list(map(normal, names)).count(normal(name)) == 1
        )
        step = normal(name) if names_it else str(index)
        items.append({**_control(kind.item, item, inside(path, step)), "label": name})
    additions = (
        list(kind.item.table) if isinstance(kind.item, OneOf) else [path.split(".")[-1][:-1]]
    )
    return {"type": "list", "children": items, "options": additions}


def _pair(kind: Pair[Any], value: Any, path: str) -> Control:
    if value is None:
        return _typed(kind, value, path)
    names = kind.example.strip("[]").split(", ")
    children = [
        {**_control(kind.item, item, inside(path, str(index))), "label": name}
        for index, (name, item) in enumerate(zip(names, value, strict=True))
    ]
    return {"type": "pair", "children": children}


def _maybe(kind: Maybe[Any], value: Any, path: str) -> Control:
    return {
        **_control(kind.inner, value, path),
        "unset": kind.word or "none",
        "isUnset": value is None,
    }


def _either(kind: Either, value: Any, path: str) -> Control:
    if isinstance(kind, MarginKind):
        return _control(kind.kind_of(value), value, path)
    if kind.shape is not MappingNode or not _is_channel(kind):  # a word, or a list typed beside it
        return {**_typed(kind, value, path), **_swatches(kind.simple)}
    if value is not None and kind.kind_of(value) is kind.rich:
        constant = "#ff9a3c" if isinstance(kind.simple, ColourKind) else 0.3
        return {**_control(kind.rich, value, path), "switch": {"label": "fix", "value": constant}}
    return {**_control(kind.simple, value, path), "switch": {"label": "vary", "value": {}}}


def _is_channel(kind: Either) -> bool:
    return isinstance(kind.rich, Record) and issubclass(kind.rich.section, Scale)


def _number(kind: Number | Whole, value: Any, path: str) -> Control:
    if isinstance(value, Measure):
        return _typed(kind, value, path)
    number = kind.number if isinstance(kind, Whole) else kind
    low, high = number.usual or (max(number.low, 0), min(number.high, 100))
    step = 10.0 ** (math.floor(math.log10(high - low)) - 3)
    if isinstance(kind, Whole):
        step = float(kind.stride)
    return {"type": "number", "text": _shown(value), "value": value, "range": [low, high, step]}


def _shown(number: float | None) -> str:
    if number is None:
        return ""
    return f"{number:.6g}" if isinstance(number, float) else str(number)


def _amount(kind: AmountKind, value: Any, path: str) -> Control:
    control = {"type": "number", "text": "", "value": None, "range": [0, 100, 0.1], "suffix": "%"}
    if value is None:
        return control
    return {**control, "text": str(kind.write(value)), "value": value.share * 100}


def _typed(kind: Kind[Any], value: Any, path: str) -> Control:
    """A box for one line of YAML, with a menu of whatever words the kind offers."""
    schema = kind.schema()
    options = [word for form in schema.get("anyOf", [schema]) for word in form.get("enum", ())]
    plain = "" if value is None else kind.write(value)
    if not isinstance(plain, str):
        plain = yaml.safe_dump([plain], default_flow_style=True, width=10**6, sort_keys=False)[1:-2]
    return {"type": "yaml", "text": plain, "options": options}


@cache
def _swatches(kind: Kind[Any]) -> Control:
    if getattr(kind, "words", None) is not PALETTES:
        return {}
    t = np.linspace(0, 1, 9)
    swatches = {}
    for name, (_, _, hues) in PALETTES.items():
        colours = (
            from_hsv(hues[0] + t * (hues[1] - hues[0]), 1, 1)
            if hues
            else gradient(PALETTES[name].stops, t)
        )
        swatches[name] = [Colour(*colour).hex for colour in colours.tolist()]
    return {"swatches": swatches}


_DESCRIBERS: list[tuple[Any, Callable[[Any, Any, str], Control]]] = [
    (Keyed, _group),
    (Pair, _pair),
    (ListOf, _list),
    (Maybe, _maybe),
    (Either, _either),
    (Number | Whole, _number),
    (AmountKind, _amount),
    (Flag, lambda kind, value, path: {"type": "flag", "value": value}),
    (Word, lambda kind, value, path: {"type": "menu", "text": value, "options": list(kind.words)}),
    (ColourKind, lambda kind, value, path: {"type": "colour", "text": value.hex if value else ""}),
    (Text, lambda kind, value, path: {"type": "text", "text": value or ""}),
]
