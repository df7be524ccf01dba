"""The words on the controls: each setting's title, and the options that its menu offers.

A menu offers only the choices that are valid in the scene at hand.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache

from render.base.errors import SceneError
from render.export.formats import OUTPUT
from render.formulas.formula_type import FormulaType
from render.plugins import registry
from render.scene.panel import LAYER, Panel
from render.schema.nodes import Scalar
from render.sim.board_formulas import SPIRAL_LABEL
from render.sim.run import Feature, Simulation
from render.studio.trees import NOWHERE
from render.style.layers.layer import Layer, bind
from render.style.scales.fields import FIELDS, TIMELESS_FIELDS, plane_fields

# The titles of the settings that are always in view, in the order in which they are shown. A name
# such as "path.width" is for one owner alone: a mark, kind or format, or the enclosing setting.
_COMMON_TITLES = {
    "shots.name": "Name",
    "panels.name": "Name",
    "shots.duration": "Seconds",
    "dissolve": "Dissolve in",
    "caption": "Caption",
    "layers": "Drawing",
    "add_layers": "Added layers",
    "data.image": "Photo",
    "data.text": "Words",
    "equalize": "Even out tones",
    "simulation": "Game",
    "scene.reveal": "Shown",
    "scene.data": "Photo or table",
    "canvas": "Page",
    "overlay": "Text over the page",
    "panels": "Panels",
    "layout": "Panel layout",
    "camera": "View",
    "symmetry": "Symmetry",
    "symmetry.copies": "Copies",
    "symmetry.mirror": "Mirrored",
    "wedge": "Kaleidoscope",
    "symmetry.center": "Pivot",
    "canvas.wrap": "Seamless tile",
    "animation": "Film",
    "caption_style": "Caption style",
    "shots": "Shots",
    "sound": "Sound",
    "outputs": "Files",
    "hidden": "Hidden",
    "text.text": "Words",
    "markup": "Markup",
    "legend.title": "Title",
    "simulation.kind": "Kind",
    "factions.name": "Name",
    "factions.color": "Colour",
    "walkers.name": "Name",
    "walkers.color": "Colour",
    "piece": "Piece",
    "choose": "Goes to",
    "walk.limit": "Most moves",
    "factions": "Sides",
    "board": "Board",
    "board.kind": "Numbering",
    "board.size": "Squares across",
    "board.where": "Only where",
    "board.label": "Each label",
    "file": "File",
    "format": "Format",
    "color": "Colour",
    "palette": "Palette",
    "by": "Follows",
    "wave": "Waves",
    "length": "Length",
    "phase": "Shift",
    "range": "From and to",
    "font": "Font",
    "size": "Size",
    "position": "Place",
    "path.width": "Thickness",
    "links.width": "Thickness",
    "line.width": "Thickness",
    "line.through": "Through",
    "line.arrow": "Arrowheads",
    "line.curve": "Bend",
    "rule.width": "Thickness",
    "outline.width": "Thickness",
    "cells.width": "Size",
    "dots.width": "Size",
    "pieces.width": "Size",
    "shape": "Shape",
    "smooth": "Smoothing",
    "curve": "Round corners",
    "round": "Round corners",
    "outline": "Outline",
    "hatch": "Hatching",
    "hatch.spacing": "Spacing",
    "glow": "Glow",
    "radius": "Reach",
    "strength": "Strength",
    "canvas.background": "Background",
    "margin": "Margin",
    "grain": "Grain",
    "amount": "Amount",
    "layout.columns": "Columns",
    "gap": "Gap",
    "span": "Squares across",
    "rotate": "Turn",
    "lens": "Lens",
    "core": "Core",
    "duration": "Seconds",
    "loop": "Loop",
    "notes": "Scale",
    "volume": "Volume",
    "sound.name": "Name",
    "duck": "Makes room",
    "under": "For the sound",
    "duck.by": "Quieter by",
    "loudness": "Loudness",
    "left": "Left",
    "right": "Right",
    "bottom": "Bottom",
    "margin.top": "Top",
    "margin.outer": "From the edge",
}
# The titles of settings that are folded away under "More". Any other setting is folded away too,
# with its own name as its title.
_RARE_TITLES = {
    "mark": "Drawn as",
    "where": "Only where",
    "of": "Of which",
    "p": "Exponent",
    "domain": "Values spanned",
    "hue": "Hue range",
    "value": "Brightness",
    "steps": "Bands",
    "color.at": "Read at",
    "width.at": "Read at",
    "opacity.at": "Read at",
    "text.at": "Points at",
    "center": "Centre",
    "reveal": "Shown",
    "trail": "Trail",
    "casing": "Gap at crossings",
    "sound.from": "Starts at",
    "sound.until": "Stops at",
    "from": "Appears at",
    "until": "Leaves at",
    "allow": "Only lands on",
    "rank": "Prefers lowest",
    "start": "First square",
    "backtrack": "Backs out",
    "avoids": "Keeps away from",
    "window": "Endless, cropped",
    "first": "Counts from",
    "sum": "Running totals",
    "factions.rotate": "Turned spiral",
    "factions.mirror": "Mirrored spiral",
    "text.gap": "Gap above",
    "leading": "Line spacing",
    "text.spacing": "Letter spacing",
    "text.width": "Wraps at",
    "text.background": "Backing",
    "clip": "Cut to",
    "hold": "Pause at the end",
    "max_bytes": "Size limit",
}
_RANKS = {name: rank for rank, name in enumerate(_COMMON_TITLES)}
# Suggestions for the settings that take any formula or any name.
_EXAMPLES = {
    "where": ["prime(label)", "label % 2", "euclidean < 20", "random < 0.5", "x > y"],
    "label": [SPIRAL_LABEL, "x + 1001 * y"],
    "allow": ["1", "not prime(label)", "label % 5", "random < 0.9"],
    "rank": ["exits", "seen", "-seen", "max(seen, 4)", "divisors(label)", "random"],
    "term": ["label", "x", "y", "visited", "prime(label)"],
    "font": ["sans", "serif", "Source Sans 3"],
}


def title_and_rank(owners: Sequence[str], setting: str) -> tuple[str, int | None]:
    """Return a setting's title, and its index among the common settings, or None if it is rare.

    `owners` are the names that its section goes by, the most specific first.
    """
    for name in (*(f"{owner}.{setting}" for owner in owners), setting):
        if name in _COMMON_TITLES:
            return _COMMON_TITLES[name], _RANKS[name]
        if name in _RARE_TITLES:
            return _RARE_TITLES[name], None
    return setting.replace("_", " ").capitalize(), None


def usable_formats(formats: Iterable[str], simulation: Simulation) -> list[str]:
    """Return the formats in which a simulation can be written."""
    return [name for name in formats if _can_write(simulation, name)]


def _can_write(simulation: Simulation, format_name: str) -> bool:
    try:
        OUTPUT.read(Scalar(format_name, NOWHERE), "").check_simulation(simulation)
    except SceneError:
        return False
    return True


def usable_marks(
    marks: Iterable[str], panels: Sequence[Panel], other_layers: Sequence[Layer]
) -> list[str]:
    """Return the marks that every one of the panels can draw, alongside some other layers."""
    return [mark for mark in marks if all(_can_draw(panel, mark, other_layers) for panel in panels)]


def _can_draw(panel: Panel, mark: str, other_layers: Sequence[Layer]) -> bool:
    if mark in registry.defined("mark"):
        return not panel.camera.lens
    layer = _default_layer(mark)
    if layer is None:
        return False
    try:
        layer = bind(layer, panel.simulation, panel.seed)
        layer.check_references(other_layers)
        if panel.camera.lens:
            layer.check_under_lens()
    except SceneError:
        return False
    return True


@cache
def _default_layer(mark: str) -> Layer | None:
    """Return a layer with every setting at its default.

    A mark that needs a file gives None. The user makes one by dropping that file on the page.
    """
    try:
        layer: Layer = LAYER.read(Scalar(mark, NOWHERE), "")
    except SceneError:
        return None
    return layer


def menu_options(
    setting: str, words: Iterable[str], panels: Sequence[Panel], mark: str
) -> list[str]:
    """Return the options for a setting's menu that are valid in all the panels.

    `words` are those that its value type accepts. `mark` is that of its layer, or "" outside one.
    """
    if setting == "label" and not all(panel.simulation.board.is_custom for panel in panels):
        return []
    if setting == "by":
        fields = {"fill": plane_fields(), "": TIMELESS_FIELDS}.get(mark, list(FIELDS))
        words = [*fields, *_plugin_fields(fields, panels), "noise(x / 16, y / 16)"]
    invalid: set[str] = set()
    for panel in panels:
        invalid.update(_invalid_words(panel, setting, mark))
    return [word for word in (*_EXAMPLES.get(setting, ()), *words) if word not in invalid]


def _plugin_fields(usable: Sequence[str], panels: Sequence[Panel]) -> list[str]:
    """Return the plugins' fields that read only `usable` ones, which suit all the panels."""
    invalid = {word for panel in panels for word in _invalid_words(panel, "by", "")}
    reader = FormulaType([name for name in usable if name not in invalid])
    found = []
    for name in registry.defined("field"):
        with suppress(SceneError):
            found.append(reader.read(Scalar(name, NOWHERE), "by").text)
    return found


def _invalid_words(panel: Panel, setting: str, mark: str) -> list[str]:
    """Return the words that a setting cannot have in one panel."""
    simulation = panel.simulation
    has_moves = simulation.offers(Feature.MOVES)
    invalid = [name for name, field in FIELDS.items() if not field.has_meaning_in(simulation)]
    if panel.data is None:
        invalid.append("data")
    if not has_moves:
        invalid.append("follow")
    if not has_moves and (setting, mark) == ("of", "path"):
        invalid.append("moves")
    if setting == "piece" and (mark or not has_moves):
        invalid.append("anywhere")
    return invalid
