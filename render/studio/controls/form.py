"""Describes a control for each of a scene's settings, from the setting's declaration.

The result is a tree of JSON objects, which page/controls.js turns into elements. Each has:

- `type`: "group", "list" or "pair", which have `children`; or the name of an input in
  page/inputs.js. A value type that has no input of its own gets a box for one line of YAML.
- `path`: its path with items' names, which gives its elements ids that survive a reordering.
- `at`: its path with indices, which edits use.
- `label`, `title` and `rank`: the setting's name, its plain title, and its order if it is common.
- `canKey`: whether it can have keyframes. If it has some, `track.key` is the index of the one at
  the playhead, or null.

An item of a list also has what `summaries.py` says about it, for its row in the layer list.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from typing import Any, cast

from render.base.colour import Colour
from render.base.errors import SceneError
from render.base.lazy import np
from render.base.named_tuple import NamedTuple
from render.export.formats import OUTPUT
from render.scene.animation import Animation, CaptionsType, SoundLength
from render.scene.page import PageSettings, ShotSettings, can_animate
from render.scene.panel import LAYER, Panel
from render.scene.parts import PartList
from render.scene.scene import SCENE, Scene
from render.scene.sound import SOUNDS
from render.schema.assets import Asset, AssetType
from render.schema.colours import ColourType
from render.schema.containers import Either, ListOf, Nullable, Pair
from render.schema.lengths import PageLength
from render.schema.nodes import MappingNode, Scalar, normalise, to_node
from render.schema.paths import with_value
from render.schema.scalars import AmountType, Choice, Flag, Integer, Number, String
from render.schema.sections import OneOf, Record, Section, SectionType
from render.schema.value_type import Affects, Steps, ValueType, join_path
from render.sim.pieces import PieceType
from render.studio.controls.labels import menu_options, title_and_rank, usable_formats, usable_marks
from render.studio.controls.summaries import summary
from render.studio.edit import braces, keyframes, moves
from render.studio.edit.starters import FIRST_SECTIONS
from render.studio.edit.yaml_text import format_flow
from render.studio.trees import (
    NOWHERE,
    dotted,
    is_usable_in_path,
    parts_inside,
    starts_with,
    typed_added_layers,
    value_at,
)
from render.style.data_picture import DataPicture, DataType
from render.style.layers.layer import Layer
from render.style.margins import SIDES, MarginType
from render.style.plugin_marks.layer import PluginLayer
from render.style.scales.channels import ColourScale, Scale, Theme
from render.style.scales.palettes import PALETTES, PaletteType
from render.style.text.fonts import FontSettings

Control = dict[str, Any]
# These settings are about files rather than the picture, and are edited in the YAML.
_YAML_ONLY = ("version", "extends", "set", "sweep", "sample", "sheet", "sort", "top", "edition")


class _FormContext(NamedTuple):
    """Where a value is in the scene, and everything around it that decides what it may become."""

    # The shot or panel that the user is editing, or () for the whole scene.
    focus: Steps
    # For each value that has a track, the index of its keyframe at the playhead, or None.
    tracked: dict[Steps, int | None]
    # The value's path, with names and with indices.
    path: str = ""
    steps: Steps = ()
    # What the settings along that path affect.
    affects: Affects = Affects.NOTHING
    # The innermost scene or part around the value, and then all the parts that inherit from that.
    panels: Sequence[Panel] = ()
    # That scene's or part's layers, apart from the one that the value is in.
    other_layers: Sequence[Layer] = ()
    # The mark of the layer that the value is in, if any.
    mark: str = ""
    # False inside the scene's layers if every shot has its own, so that no frame shows them.
    is_in_film: bool = True

    def child(self, step: str | int, name: str = "") -> _FormContext:
        """Return the context of a value directly inside this one. `name` is an item's name."""
        return self._replace(
            path=join_path(self.path, name or str(step)), steps=(*self.steps, step)
        )

    @property
    def setting(self) -> str:
        """The name of the innermost setting on the path, or "scene" at the top."""
        return next((step for step in reversed(self.steps) if isinstance(step, str)), "scene")

    @property
    def is_timed_by_shots(self) -> bool:
        """Whether the value is in a shot, or in a scene whose shots decide its duration."""
        page = self.panels[0]
        return isinstance(page, ShotSettings) or (isinstance(page, Scene) and bool(page.shots))


def controls(scene: Scene, focus: Steps = (), time: float | None = None) -> list[Control]:
    """Return the controls for a scene's top-level settings, with the rest inside them.

    Only the shot or panel in `focus` has controls for the settings that it inherits. With a `time`,
    in seconds from the start of the film, a value that has a track is shown as it is then.
    """
    shot = keyframes.enclosing_shot((*focus, ""))
    page: PageSettings = value_at(scene, shot)
    if time is not None and shot:
        time -= scene.timeline.span(int(shot[1])).start
    tracked: dict[Steps, int | None] = {}
    for steps_in_page, typed, track in keyframes.resolved_tracks(page):
        steps = (*shot, *steps_in_page)
        tracked[steps] = None
        if time is None:
            continue
        for index, keyframe in enumerate(keyframes.keyframe_timings(typed, page.timing)):
            if abs(keyframe.time - time) < keyframes.TIME_TOLERANCE:
                tracked[steps] = index
                break
        with suppress(SceneError):
            scene = with_value(scene, steps, keyframes.track_value(track, time), scene.place())
    children: list[Control] = _group(SCENE, scene, _FormContext(focus, tracked))["children"]
    return children


def _control(value_type: ValueType[Any], value: Any, context: _FormContext) -> Control:
    """Return one value's control, with its paths and the state of its keyframe button."""
    control: Control = {"path": context.path, "at": dotted(context.steps)}
    control.update(_describe(value_type, value, context))
    if context.steps in context.tracked:
        control["track"] = {"key": context.tracked[context.steps]}
    if control["type"] not in ("group", "list"):
        control["canKey"] = _can_have_keyframes(value_type, value, context)
    return control


def _describe(value_type: ValueType[Any], value: Any, context: _FormContext) -> Control:
    """Return the part of a control that depends on its value type."""
    for base, describe in _DESCRIBERS:
        if isinstance(value_type, base):
            return describe(value_type, value, context)
    return _yaml_box(value_type, value, context)


def _can_have_keyframes(value_type: ValueType[Any], value: Any, context: _FormContext) -> bool:
    if not (context.is_in_film and can_animate(context.affects)):
        return False
    # A value that is inside a tracked one, such as half of a position, moves with that.
    if any(starts_with(context.steps[:-1], steps) for steps in context.tracked):
        return False
    return value_type.can_interpolate(value, value) and _reaches_a_shot(context)


def _reaches_a_shot(context: _FormContext) -> bool:
    """Return False for a value in the scene's layers that every shot has replaced under `set`."""
    scene = context.panels[0]
    if not (isinstance(scene, Scene) and scene.shots and context.steps[0] == "layers"):
        return True
    for shot in scene.shots:
        with suppress(SceneError):
            return bool(shot.targets(Scalar(context.path, NOWHERE)))
    return False


# Sections.


def _group(value_type: SectionType[Any], section: Any, context: _FormContext) -> Control:
    """Describe a section as a group, with a control for each of its settings."""
    if section is None:
        return {"type": "group", "children": []}
    owners = [context.setting]
    if isinstance(section, Panel):
        owners.append("scene")
        panels = [section, *(part for _, part in parts_inside(section))]
        outer = context.panels[:1]
        context = context._replace(panels=panels, other_layers=section.all_layers)
        if outer:
            section = section.replace(add_layers=typed_added_layers(section, outer[0]))
    if isinstance(section, Layer):
        others = [layer for layer in context.other_layers if layer is not section]
        context = context._replace(mark=section.mark, other_layers=others)
    if isinstance(value_type, OneOf):
        owners.insert(0, getattr(section, value_type.shorthand))

    children = []
    for name in _settings_with_controls(section, context):
        declared = section.settings[name]
        value = getattr(section, name)
        inner = context.child(name)._replace(affects=context.affects | declared.affects)
        if name == "layers" and _all_replace_layers(section, "shots"):
            inner = inner._replace(is_in_film=False)
        if isinstance(value_type, OneOf) and name == value_type.shorthand:
            control = _control(value_type.tags, value, inner)
            control["options"] = list(dict.fromkeys([*_usable_tags(value_type, context), value]))
        else:
            control = _control(declared.value_type, value, inner)
        if braces.shows_facts(section, name):
            notation = braces.notation_in(context.panels[0], section)
            control.update(type="words", text=braces.unescaped(value, notation))
        title, rank = title_and_rank(owners, name)
        if isinstance(section, PluginLayer) and name in vars(type(section)):
            # The built-in titles and menus are for other settings of the same names.
            title = name.replace("_", " ").capitalize()
            rank = (title_and_rank(owners, "mark")[1] or 0) + 1
            if isinstance(declared.value_type, Choice):
                control["options"] = list(declared.value_type.words)
        control.update(label=name, title=title, rank=rank, help=declared.help, unit=declared.unit)
        children.append(control)
    return {"type": "group", "children": children}


def _settings_with_controls(section: Section, context: _FormContext) -> list[str]:
    left_out: set[str] = set()
    if isinstance(section, Animation) and context.is_timed_by_shots:
        left_out.add("duration")
    if isinstance(section, DataPicture) and section.image:
        left_out.update(FontSettings.settings)
    if isinstance(section, Panel):
        left_out.update(_YAML_ONLY)
        if _all_replace_layers(section, "panels"):
            left_out.add("layers")
        if not starts_with(context.focus, context.steps):
            # A part that is not in focus shows only what it cannot inherit.
            left_out.update(PageSettings.settings)
            if not section.add_layers:
                left_out.add("add_layers")
    return [name for name in section.settings if name not in left_out]


def _all_replace_layers(page: Panel, list_name: str) -> bool:
    """Return whether a page has "shots" or "panels", and none of them inherits its `layers`."""
    parts = getattr(page, list_name, ())
    inherited = (None, page.places.get("layers"))
    return bool(parts) and all(part.places.get("layers") not in inherited for part in parts)


def _usable_tags(value_type: OneOf[Any], context: _FormContext) -> list[str]:
    """Return the marks, kinds or formats that can be chosen here."""
    tags = list(value_type.table)
    if value_type.shorthand == OUTPUT.shorthand:
        return usable_formats(tags, cast(Scene, context.panels[0]).main_simulation)
    if value_type.shorthand != LAYER.shorthand:
        return tags
    if "overlay" not in context.steps:
        one_of_each_kind = {panel.simulation.kind: panel for panel in context.panels}
        return usable_marks(tags, list(one_of_each_kind.values()), context.other_layers)
    # An overlay is drawn with the first panel of each page that has it.
    for page in context.panels:
        if isinstance(page, PageSettings):
            tags = usable_marks(tags, [page.first_panel], page.first_panel.all_layers)
    return tags


# Lists and alternatives.


def _list(value_type: ListOf[Any], items: Any, context: _FormContext) -> Control:
    """Describe a list of sections, with a group for each and a menu of what can be added."""
    if not isinstance(value_type.item, SectionType):
        return _yaml_box(value_type, items, context)
    noun = context.setting.removesuffix("s")
    names = [_item_name(value_type, item) for item in items]
    path_names = [normalise(name) for name in names]
    children = []
    for index, (name, item) in enumerate(zip(names, items, strict=True)):
        is_unique = is_usable_in_path(name) and path_names.count(normalise(name)) == 1
        inner = context.child(index, normalise(name) if is_unique else "")
        control = _control(value_type.item, item, inner)
        control["label"] = name or str(index)
        control["title"] = name or f"{noun} {index + 1}"
        control["isPart"] = isinstance(value_type, PartList)
        control.update(summary(item, index, context.panels[0]))
        children.append(control)

    if len(items) >= value_type.most.most:
        additions = []
    elif isinstance(value_type.item, OneOf):
        additions = _usable_tags(value_type.item, context)
    elif value_type is SOUNDS:  # Its other sort of item is made by dropping a file.
        additions = ["notes"]
    else:
        additions = [noun]
    return {"type": "list", "children": children, "options": additions, "fewest": value_type.fewest}


def _item_name(value_type: ListOf[Any], item: Section) -> str:
    """Return an item's name, or else its mark or format, or else ""."""
    names = (getattr(item, setting) for setting in value_type.naming)
    return next(filter(None, names), "")


def _pair(value_type: Pair[Any], pair: Any, context: _FormContext) -> Control:
    """Describe a pair as two controls, titled with the names of its values, such as x and y."""
    if pair is None:
        return _yaml_box(value_type, pair, context)
    children = []
    for index, (name, item) in enumerate(zip(value_type.names, pair, strict=True)):
        control = _control(value_type.item, item, context.child(index))
        children.append({**control, "label": name, "title": name, "rank": index})
    return {"type": "pair", "children": children}


def _nullable(value_type: Nullable[Any], value: Any, context: _FormContext) -> Control:
    """Describe a value that may be unset. `unset` is the word for that, such as auto."""
    control = _describe(value_type.inner, value, context)
    if control["type"] == "group":
        control["firstValue"] = FIRST_SECTIONS.get(context.setting, {})
    return {**control, "unset": value_type.word or "none", "isUnset": value is None}


def _either(value_type: Either, value: Any, context: _FormContext) -> Control:
    """Describe a value that has two forms.

    If it is a constant or a scale, its `switch` is a button that sets a value of the other form.
    """
    if value_type.shape is not MappingNode or not _may_follow_field(value_type):
        return _yaml_box(value_type, value, context)
    if isinstance(value, Scale):
        constant = "#ff9a3c" if isinstance(value_type.simple, ColourType) else 0.3
        control = _describe(value_type.type_of(value), value, context)
        return {**control, "switch": {"label": "fix", "value": constant}}
    # A fill can follow only a field of position, which the default field is not.
    scale = {"by": "euclidean"} if context.mark == "fill" else {}
    control = _describe(value_type.simple, value, context)
    return {**control, "switch": {"label": "vary", "value": scale}}


def _may_follow_field(value_type: Either) -> bool:
    return isinstance(value_type.rich, Record) and issubclass(value_type.rich.section, Scale)


def _data(value_type: DataType, value: Any, context: _FormContext) -> Control:
    """Describe a picture as a group, and other data as a file with a `switch` to lettering."""
    control = _describe(value_type.type_of(value) if value else value_type.simple, value, context)
    if isinstance(value, DataPicture):
        return control
    return {**control, "switch": {"label": "words", "value": {"text": "Hello"}}}


def _margin(value_type: MarginType, value: Any, context: _FormContext) -> Control:
    """Describe a margin, with a `switch` between one length and a length for each side."""
    control = _describe(value_type.type_of(value), value, context)
    if value_type.type_of(value) is value_type.rich:
        return {**control, "switch": {"label": "even", "value": "10%"}}
    sides = dict.fromkeys(SIDES, value_type.write(value))
    return {**control, "switch": {"label": "sides", "value": sides}}


# Single values.


def _number(value_type: Number | Integer, value: Any, context: _FormContext) -> Control:
    """Describe a slider and a box. `range` is the slider's least value, greatest value and step."""
    number = value_type.number if isinstance(value_type, Integer) else value_type
    low, high = number.usual or (max(number.low, 0), min(number.high, 100))
    if value_type.stride:
        step = float(value_type.stride)
    else:  # A power of ten that gives the slider at least 1,000 steps.
        step = 10.0 ** (math.floor(math.log10(high - low)) - 3)

    if isinstance(value, PageLength):  # It has a unit, so the slider cannot show it.
        text = str(value_type.write(cast(Any, value)))
        value = None
    elif isinstance(value, str):  # It is a word, such as a camera's shown.
        text = value
        value = None
    elif isinstance(value, SoundLength):
        text = str(number.write(value))
    elif isinstance(value, float):
        text = f"{value:.6g}"
    else:
        text = "" if value is None else str(value)
    control = {"type": "number", "text": text, "value": value, "range": [low, high, step]}
    # Such a slider gives each power of ten the same room.
    control["isLogarithmic"] = number.geometric and low > 0 and high / low > 50
    return control


def _amount(value_type: AmountType, value: Any, context: _FormContext) -> Control:
    """Describe a number of moves or a percentage, with a slider that sets a percentage."""
    control = {"type": "number", "text": "", "value": None, "range": [0, 100, 0.1], "suffix": "%"}
    if value is None:
        return control
    return {**control, "text": str(value_type.write(value)), "value": value.fraction * 100}


def _flag(value_type: Flag, value: Any, context: _FormContext) -> Control:
    return {"type": "flag", "value": value}


def _colour(value_type: ColourType, value: Any, context: _FormContext) -> Control:
    return {"type": "colour", "text": value.hex if value else ""}


def _text(value_type: String, value: Any, context: _FormContext) -> Control:
    return {"type": "text", "text": value or ""}


def _menu(value_type: Choice, value: Any, context: _FormContext) -> Control:
    options = menu_options(context.setting, value_type.words, context.panels, context.mark)
    return {"type": "menu", "text": value, "options": options}


def _yaml_box(value_type: ValueType[Any], value: Any, context: _FormContext) -> Control:
    """Describe a box for one line of YAML, with a menu of any words that the value type accepts."""
    plain = "" if value is None else value_type.write(value)
    if isinstance(plain, list) and len(plain) == 1 and isinstance(plain[0], str):
        plain = plain[0]
    text = plain if isinstance(plain, str) else format_flow(to_node(plain, NOWHERE))
    needs_several = isinstance(value_type, ListOf) and value_type.fewest > 1
    words = [] if needs_several else _accepted_words(value_type)
    options = menu_options(context.setting, words, context.panels, context.mark)
    control: Control = {"type": "yaml", "text": text, "options": options}
    if isinstance(value_type, PieceType):
        control["pictures"] = "pieces"
        control["grid"] = moves.describe_grid(value, context.panels[0].simulation.board.lattice)
    return control


@cache
def _accepted_words(value_type: ValueType[Any]) -> list[str]:
    """Return the words that a value type's JSON Schema lists."""

    def words_in(schema: dict[str, Any]) -> list[str]:
        words = [word for word in schema.get("enum", ()) if isinstance(word, str)]
        for alternative in schema.get("anyOf", ()):
            words += words_in(alternative)
        return words

    return list(dict.fromkeys(words_in(value_type.schema())))


def _captions(value_type: CaptionsType, value: Any, context: _FormContext) -> Control:
    """Describe a box for the captions, or for the name of their file."""
    if isinstance(value, Asset):
        return _file(value_type.file_type, value, context)
    return _yaml_box(value_type, value, context)


def _file(value_type: AssetType, value: Any, context: _FormContext) -> Control:
    """Describe a box for a file's name, with a button that chooses a file."""
    control = {**_yaml_box(value_type, value, context), "takesFile": True}
    if isinstance(value, Asset):
        control["text"] = value.name
    return control


def _palette(value_type: PaletteType, value: Any, context: _FormContext) -> Control:
    """Describe a box for a palette, with a swatch of each named one."""
    control = _yaml_box(value_type, value, context)
    return {**control, "swatches": _swatches(), "pictures": "palettes"}


@cache
def _swatches() -> dict[str, list[str]]:
    """Return nine evenly spaced colours of each named palette, in hexadecimal."""
    scale = Record(ColourScale).default()
    theme = Theme(Colour(0, 0, 0, 255), (), "")
    swatches = {}
    for name in PALETTES:
        colours = scale.replace(palette=name).colours_at(np.linspace(0, 1, 9), theme)
        swatches[name] = [Colour(*rgba).hex for rgba in colours.tolist()]
    return swatches


# The function that describes each class of value type. The first match wins, so a subclass must
# come before its base class.
_DESCRIBERS: list[tuple[Any, Callable[[Any, Any, _FormContext], Control]]] = [
    (SectionType, _group),
    (Pair, _pair),
    (ListOf, _list),
    (Nullable, _nullable),
    (MarginType, _margin),
    (PaletteType, _palette),
    (DataType, _data),
    (Either, _either),
    (Number | Integer, _number),
    (AmountType, _amount),
    (Flag, _flag),
    (Choice, _menu),
    (ColourType, _colour),
    (String, _text),
    (AssetType, _file),
    (CaptionsType, _captions),
]
