"""Says what an item of a list is, in the few words and colours that fit its row in the page."""

from __future__ import annotations

from typing import Any

from render.base.colour import Colour
from render.scene.page import ShotSettings
from render.scene.panel import Panel
from render.schema.assets import Asset
from render.schema.scalars import tidy_number
from render.schema.sections import Section
from render.studio.edit import braces
from render.studio.trees import part_title
from render.style.layers.layer import Layer
from render.style.marks.text import TextMark
from render.style.scales.channels import ColourScale
from render.style.text.markup import Role, parse_markup

_MOST_CHARACTERS = 80


def summary(item: Section, index: int, panel: Panel) -> dict[str, Any]:
    """Describe an item that is inside `panel`.

    - `fingerprint` is equal for items with equal settings, so the page can follow one that moves.
    - `heading` and `detail` are the words on the row of a layer, a panel or a shot.
    - `mark`, `isHidden` and `isOnBoard` are for a layer alone.
    """
    described: dict[str, Any] = {"fingerprint": str(hash(item))}
    if isinstance(item, Layer):
        described.update(mark=item.mark, isHidden=item.hidden, isOnBoard=item.traits.is_on_board)
        described.update(heading=_layer_heading(item, panel), detail=_layer_detail(item))
    elif isinstance(item, Panel):
        described.update(heading=part_title(item, index), detail=_part_detail(item))
    return described


def _layer_heading(layer: Layer, panel: Panel) -> str:
    """Return a text's words, an image's file, or else a layer's name, label or mark."""
    if isinstance(layer, TextMark) and layer.text.strip():
        return " ".join(_bare_words(layer, panel).split())[:_MOST_CHARACTERS]
    file = getattr(layer, "file", None)
    if isinstance(file, Asset):
        return file.name
    name = layer.name or getattr(layer, "label", None) or layer.mark
    return name[0].upper() + name[1:]


def _bare_words(layer: TextMark, panel: Panel) -> str:
    """Return a text without its markup. Its facts and its mathematics stay as they were typed."""
    if not layer.markup:
        return braces.unescaped(layer.text, braces.notation_in(panel, layer))
    forms = {Role.FACT: "{{{}}}", Role.LIST_MARKER: "{} "}
    return "".join(forms.get(role, "{}").format(text) for role, text, _ in parse_markup(layer.text))


def _layer_detail(layer: Layer) -> str:
    """Return what tells a layer from others of its mark: where it is drawn, or its colouring."""
    for name in ("at", "where"):
        if name in layer.settings and not layer.is_default(name):
            plain = layer.settings[name].value_type.write(getattr(layer, name))
            return f"{name} {', '.join(map(str, plain)) if isinstance(plain, list) else plain}"
    colour = getattr(layer, "color", None)
    if isinstance(colour, ColourScale):
        return f"by {colour.settings['by'].value_type.write(colour.by)}"
    return colour.hex if isinstance(colour, Colour) and layer.traits.is_on_board else ""


def _part_detail(part: Panel) -> str:
    """Return a shot's length and caption, or the pieces of a panel's game."""
    pieces = ", ".join(dict.fromkeys(player.piece.name for player in part.simulation.players))
    if isinstance(part, ShotSettings):
        seconds = tidy_number(round(part.duration, 2))
        return f"{seconds} s · {part.caption[:_MOST_CHARACTERS] or pieces}"
    return pieces
