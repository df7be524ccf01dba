"""The page's controls, described from the schema. A kind that has none here gets a YAML box."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple, cast

from render.base.colour import Colour
from render.base.errors import SceneError
from render.base.lazy import np
from render.scene.animation import Animation
from render.scene.page import PageSettings, ShotSettings, can_animate
from render.scene.panel import LAYER, Panel
from render.scene.parts import PartList
from render.scene.scene import SCENE, Scene
from render.schema.assets import Asset, AssetType
from render.schema.colours import ColourType
from render.schema.containers import Either, ListOf, Nullable, Pair
from render.schema.lengths import PageLength
from render.schema.nodes import MappingNode, normal, to_node
from render.schema.paths import with_value
from render.schema.scalars import AmountType, Choice, Flag, Integer, Number, String
from render.schema.sections import OneOf, Record, SectionType
from render.schema.value_type import Affects, ValueType, inside
from render.sim.pieces import PieceType
from render.studio.controls import menus
from render.studio.edit import keyframes, yaml_format
from render.studio.labels import titled
from render.studio.trees import NOWHERE, Steps, begins, is_a_step, joined
from render.style.layers.layer import Layer
from render.style.margins import MarginType
from render.style.scales.channels import ColourScale, Scale, Theme
from render.style.scales.palettes import PALETTES, PaletteType

Control = dict[str, Any]
# These are about files rather than the picture, and are edited in the YAML.
_LEFT_OUT = ("version", "extends", "set", "sweep", "sample", "sheet", "sort", "top", "edition")


class _Where(NamedTuple):
    """A value's path, and all around it that decides what its control offers.

    `keys` has, for each value with a track, the index of its key at the playhead, or None.
    """

    path: str
    steps: Steps
    focus: Steps
    keys: dict[Steps, int | None]
    panels: Sequence[Panel]
    layers: Sequence[Layer] = ()
    mark: str = ""
    is_in_the_film: bool = True
    affects: Affects = Affects.NOTHING

    def step(self, step: str | int, word: str = "") -> _Where:
        return self._replace(path=inside(self.path, word or str(step)), steps=(*self.steps, step))

    @property
    def is_timed_by_shots(self) -> bool:
        return isinstance(self.panels[0], ShotSettings) or bool(
            getattr(self.panels[0], "shots", ())
        )

    @property
    def key(self) -> str:
        return next((step for step in reversed(self.steps) if isinstance(step, str)), "scene")


def controls(scene: Scene, focus: Steps = (), time: float | None = None) -> list[Control]:
    """Only the shot or panel in `focus` has controls for all that it inherits.

    At a `time` in the film, a value with a track is shown as it is then.
    """
    keys: dict[Steps, int | None] = {}
    holder = keyframes.holder_of((*focus, ""))
    page_settings: PageSettings = scene.shots[int(holder[1])] if holder else scene
    if time is not None and holder:
        time -= scene.timeline.span(int(holder[1])).start
    for steps, typed, track in keyframes.keyed_tracks(page_settings):
        times = [key.time for key in keyframes.keys_of(typed, page_settings.timing)]
        near = (row for row, own in enumerate(times) if abs(own - (time or 0)) < keyframes.NEAR)
        keys[*holder, *steps] = None if time is None else next(near, None)
        if time is not None:
            with suppress(SceneError):
                scene = with_value(
                    scene, (*holder, *steps), keyframes.value_at(track, time), scene.place()
                )
    children: list[Control] = _group(SCENE, scene, _Where("", (), focus, keys, ()))["children"]
    return children


def _control(value_type: ValueType[Any], value: Any, where: _Where) -> Control:
    control = {
        "path": where.path,
        "at": joined(where.steps),
        **_described(value_type, value, where),
    }
    if where.steps in where.keys:
        control["track"] = {"key": where.keys[where.steps]}
    if control["type"] not in ("group", "list"):
        control["canKey"] = where.is_in_the_film and _can_have_keys(value_type, value, where)
    return control


def _described(value_type: ValueType[Any], value: Any, where: _Where) -> Control:
    describe = next((own for base, own in _DESCRIBERS if isinstance(value_type, base)), _typed)
    return describe(value_type, value, where)


def _can_have_keys(value_type: ValueType[Any], value: Any, where: _Where) -> bool:
    own = where.steps[len(keyframes.holder_of(where.steps)) :]
    is_part_of_one = any(own and begins(where.steps[:-1], steps) for steps in where.keys)
    return (
        can_animate(where.affects)
        and not is_part_of_one
        and value_type.can_interpolate(value, value)
    )


def _group(value_type: SectionType[Any], value: Any, where: _Where) -> Control:
    if value is None:
        return {"type": "group", "children": []}
    if isinstance(value, Panel):
        where = where._replace(panels=_panels_of(value), layers=value.layers)
    if isinstance(value, Layer):
        others = [layer for layer in where.layers if layer is not value]
        where = where._replace(mark=value.mark, layers=others)
    tag = (
        getattr(value, value_type.shorthand)
        if isinstance(value_type, OneOf)
        else type(value).__name__.lower()
    )
    children = []
    for name in _keys_with_controls(value, where):
        key = value.settings[name]
        own = where.step(name)._replace(affects=where.affects | key.affects)
        if name == "layers" and _all_have_layers(value, "shots"):
            own = own._replace(is_in_the_film=False)
        if isinstance(value_type, OneOf) and name == value_type.shorthand:
            control = _control(value_type.tags, tag, own)
            control["options"] = list(dict.fromkeys([*_tags(value_type, where), tag]))
        else:
            control = _control(key.value_type, getattr(value, name), own)
        title, rank = titled((tag, "scene" if isinstance(value, Panel) else where.key), name)
        about = {"label": name, "title": title, "rank": rank, "help": key.help, "unit": key.unit}
        children.append({**control, **about})
    return {"type": "group", "children": children}


def _keys_with_controls(section: Any, where: _Where) -> list[str]:
    left_out: set[str] = set()
    if isinstance(section, Animation) and where.is_timed_by_shots:
        left_out.add("duration")
    if isinstance(section, Panel):
        left_out.update(_LEFT_OUT)
        if _all_have_layers(section, "panels"):
            left_out.add("layers")
        if not begins(where.focus, where.steps):
            left_out.update(PageSettings.settings)
    return [name for name in section.settings if name not in left_out]


def _all_have_layers(panel: Panel, parts: str) -> bool:
    """Whether it has such parts, and none of them inherits its layers."""
    inherited = (None, panel.places.get("layers"))
    own = [part.places.get("layers") not in inherited for part in getattr(panel, parts, ())]
    return bool(own) and all(own)


def _panels_of(panel: Panel) -> list[Panel]:
    """All that may inherit from it."""
    parts = [*getattr(panel, "shots", ()), *getattr(panel, "panels", ())]
    return [panel, *(inner for part in parts for inner in _panels_of(part))]


def _tags(value_type: OneOf[Any], where: _Where) -> list[str]:
    if value_type.shorthand != LAYER.shorthand:
        return list(value_type.table)
    if "overlay" in where.steps:
        leads = [panel.first_panel for panel in where.panels if isinstance(panel, PageSettings)]
        each = [menus.marks(value_type.table, [lead], lead.layers) for lead in leads]
        return [mark for mark in value_type.table if all(mark in own for own in each)]
    kinds = {type(panel.simulation): panel for panel in where.panels}
    return menus.marks(value_type.table, list(kinds.values()), where.layers)


def _list(value_type: ListOf[Any], value: Any, where: _Where) -> Control:
    if not isinstance(value_type.item, SectionType):
        return _typed(value_type, value, where)
    names = [
        next((n for key in value_type.naming if (n := getattr(item, key))), "") for item in value
    ]
    noun = where.key.removesuffix("s")
    items = []
    for index, (name, item) in enumerate(zip(names, value, strict=True)):
        is_its_own = is_a_step(name) and list(map(normal, names)).count(normal(name)) == 1
        own = where.step(index, normal(name) if is_its_own else "")
        about = {"label": name or str(index), "title": name or f"{noun} {index + 1}"}
        items.append(
            {
                **_control(value_type.item, item, own),
                **about,
                "isPart": isinstance(value_type, PartList),
            }
        )
    additions = [noun if value_type.naming else "notes"]
    if isinstance(value_type.item, OneOf):
        additions = _tags(value_type.item, where)
    is_full = len(value) >= value_type.most.most
    return {
        "type": "list",
        "children": items,
        "options": [] if is_full else additions,
        "fewest": value_type.fewest,
    }


def _pair(value_type: Pair[Any], value: Any, where: _Where) -> Control:
    if value is None:
        return _typed(value_type, value, where)
    names = value_type.example.strip("[]").split(", ")
    children = [
        {
            **_control(value_type.item, item, where.step(index)),
            "label": name,
            "title": name,
            "rank": index,
        }
        for index, (name, item) in enumerate(zip(names, value, strict=True))
    ]
    return {"type": "pair", "children": children}


def _maybe(value_type: Nullable[Any], value: Any, where: _Where) -> Control:
    inner = _described(value_type.inner, value, where)
    return {**inner, "unset": value_type.word or "none", "isUnset": value is None}


def _either(value_type: Either, value: Any, where: _Where) -> Control:
    if isinstance(value_type, MarginType):
        return _margin(value_type, value, where)
    if isinstance(value_type, PaletteType):
        return {**_typed(value_type, value, where), "swatches": _swatches(), "pictures": "palettes"}
    if value_type.shape is not MappingNode or not _is_channel(
        value_type
    ):  # a word, or a list typed beside it
        return _typed(value_type, value, where)
    if value is not None and value_type.type_of(value) is value_type.rich:
        constant = "#ff9a3c" if isinstance(value_type.simple, ColourType) else 0.3
        return {
            **_described(value_type.rich, value, where),
            "switch": {"label": "fix", "value": constant},
        }
    simple = _described(value_type.simple, value, where)
    varied = {"by": "euclidean"} if where.mark == "fill" else {}
    return {**simple, "switch": {"label": "vary", "value": varied}}


def _margin(value_type: MarginType, value: Any, where: _Where) -> Control:
    control = _described(value_type.type_of(value), value, where)
    if value_type.type_of(value) is value_type.rich:
        return {**control, "switch": {"label": "even", "value": "10%"}}
    sides = dict.fromkeys(("top", "right", "bottom", "left"), value_type.write(value))
    return {**control, "switch": {"label": "sides", "value": sides}}


def _is_channel(value_type: Either) -> bool:
    return isinstance(value_type.rich, Record) and issubclass(value_type.rich.section, Scale)


def _number(value_type: Number | Integer, value: Any, where: _Where) -> Control:
    number = value_type.number if isinstance(value_type, Integer) else value_type
    low, high = number.usual or (max(number.low, 0), min(number.high, 100))
    step = 10.0 ** (math.floor(math.log10(high - low)) - 3)
    if isinstance(value_type, Integer):
        step = float(value_type.stride)
    if isinstance(value, PageLength):
        return {
            "type": "number",
            "text": str(value_type.write(cast(Any, value))),
            "value": None,
            "range": [low, high, step],
        }
    return {"type": "number", "text": _shown(value), "value": value, "range": [low, high, step]}


def _shown(number: float | None) -> str:
    if number is None:
        return ""
    return f"{number:.6g}" if isinstance(number, float) else str(number)


def _amount(value_type: AmountType, value: Any, where: _Where) -> Control:
    control = {"type": "number", "text": "", "value": None, "range": [0, 100, 0.1], "suffix": "%"}
    if value is None:
        return control
    return {**control, "text": str(value_type.write(value)), "value": value.fraction * 100}


def _typed(value_type: ValueType[Any], value: Any, where: _Where) -> Control:
    """A box for one line of YAML, with a menu of whatever words the kind offers."""
    plain = "" if value is None else value_type.write(value)
    if isinstance(plain, list) and len(plain) == 1 and isinstance(plain[0], str):
        plain = plain[0]
    if not isinstance(plain, str):
        plain = yaml_format.inline(to_node(plain, NOWHERE))
    options = menus.words(where.key, _words_of(value_type), where.panels, where.mark)
    control: Control = {"type": "yaml", "text": plain, "options": options}
    return {**control, "pictures": "pieces"} if isinstance(value_type, PieceType) else control


@cache
def _words_of(value_type: ValueType[Any]) -> list[str]:
    def words(schema: dict[str, Any]) -> list[str]:
        inner = [word for form in schema.get("anyOf", ()) for word in words(form)]
        return [word for word in (*schema.get("enum", ()), *inner) if isinstance(word, str)]

    return list(dict.fromkeys(words(value_type.schema())))


def _file(value_type: AssetType, value: Any, where: _Where) -> Control:
    control = {**_typed(value_type, value, where), "takesFile": True}
    return {**control, "text": value.name} if isinstance(value, Asset) else control


def _menu(value_type: Choice, value: Any, where: _Where) -> Control:
    options = menus.words(where.key, value_type.words, where.panels, where.mark)
    return {"type": "menu", "text": value, "options": options}


@cache
def _swatches() -> dict[str, list[str]]:
    plain = Record(ColourScale).default()
    theme = Theme(Colour(0, 0, 0, 255), (), "")
    colours = {
        name: plain.replace(palette=name).colours_at(np.linspace(0, 1, 9), theme)
        for name in PALETTES
    }
    return {name: [Colour(*rgba).hex for rgba in own.tolist()] for name, own in colours.items()}


_DESCRIBERS: list[tuple[Any, Callable[[Any, Any, _Where], Control]]] = [
    (SectionType, _group),
    (Pair, _pair),
    (ListOf, _list),
    (Nullable, _maybe),
    (Either, _either),
    (Number | Integer, _number),
    (AmountType, _amount),
    (Flag, lambda kind, value, where: {"type": "flag", "value": value}),
    (Choice, _menu),
    (ColourType, lambda kind, value, where: {"type": "colour", "text": value.hex if value else ""}),
    (String, lambda kind, value, where: {"type": "text", "text": value or ""}),
    (AssetType, _file),
]
