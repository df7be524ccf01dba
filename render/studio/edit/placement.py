"""Finds a place on the page for a new text or panel, or for a copy, so that it covers no other.

Points and boxes are in fractions of the page from its bottom left corner, as in a scene.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

from render.scene.layout import PanelBox, PlacedPanel
from render.schema.nodes import Plain
from render.schema.sections import Section
from render.schema.value_type import Steps
from render.studio.edit.revision import Revision
from render.studio.trees import LAYER_LISTS, parts_inside
from render.style.layers.layer import Layer
from render.style.marks import MARKS
from render.style.positions import POSITIONS

Point = tuple[float, float]
# The places that are tried for a new layer, in order, after its mark's default.
_LAYER_PLACES: tuple[str | Point, ...] = (
    "bottom",
    "top",
    "center",
    *((0.5, up) for up in (0.7, 0.3, 0.8, 0.2, 0.6, 0.4)),
    *product((0.2, 0.8), (0.9, 0.1, 0.7, 0.3, 0.5)),
)
# Two layers whose positions are closer than this, both across and up, are taken to overlap.
_CLEARANCE = (0.28, 0.085)
# A named position at an edge is about this far inside the page.
_INSET = 0.05
# The sides that are tried for a new panel's box, and the number of places along each page's side.
_BOX_SIDES = (0.44, 0.3, 0.2)
_BOX_PLACES = 25
_PAGE_MARGIN = 0.04


def for_new_item(revision: Revision, list_steps: Steps, tag: str) -> dict[str, Plain]:
    """Return the `position` or the `box` that a new item needs, if any."""
    if list_steps[-1] == "panels":
        return _for_panel(revision, list_steps)
    declared = MARKS[tag].settings.get("position") if tag in MARKS else None
    if list_steps[-1] not in LAYER_LISTS or declared is None:
        return {}
    place = _free_place(revision, (declared.default, *_LAYER_PLACES))
    return {} if place == declared.default else {"position": place}


def for_copy(revision: Revision, list_steps: Steps, original: Section) -> dict[str, Plain]:
    """Return the settings that move a copy off its original."""
    if isinstance(original, PlacedPanel) and original.box:
        return {"box": None, **_for_panel(revision, list_steps)}
    if not isinstance(original, Layer):
        return {}
    if point := _point_of(original):
        across, up = point
        step = -0.1 if up > 0.5 else 0.1
        nearby = [(across, round(up + count * step, 3)) for count in range(1, 5)]
        return {"position": _free_place(revision, (*nearby, *_LAYER_PLACES))}
    if getattr(original, "below", None) and original.name:
        return {"below": original.name}
    revision.note("The copy is in the same place as the original, until you change one of them.")
    return {}


# Layers.


def _free_place(revision: Revision, places: Sequence[str | Point]) -> Plain:
    """Return the first of some places that is clear of the other layers, or else the last."""
    taken = [point for layer in _layers_on_page(revision) if (point := _point_of(layer))]

    def is_free(place: str | Point) -> bool:
        across, up = _as_point(place)
        return all(
            abs(across - x) >= _CLEARANCE[0] or abs(up - y) >= _CLEARANCE[1] for x, y in taken
        )

    place = next(filter(is_free, places), places[-1])
    return place if isinstance(place, str) else list(place)


def _layers_on_page(revision: Revision) -> Iterator[Layer]:
    """Yield the visible layers of the revision's scope, and of the parts inside it."""
    scope = revision.old_value(revision.scope)
    for part in (scope, *(part for _, part in parts_inside(scope))):
        for layer in (*part.all_layers, *getattr(part, "overlay", ())):
            if not layer.hidden:
                yield layer


def _point_of(layer: Layer) -> Point | None:
    """Return roughly where a layer is, or None if no `position` in fractions places it."""
    position = getattr(layer, "position", None)
    if position is None or getattr(layer, "below", None) or getattr(layer, "at", None) is not None:
        return None
    return _as_point(position) if isinstance(position, str) or _is_plain(position) else None


def _as_point(place: str | Point) -> Point:
    if not isinstance(place, str):
        return place
    across, up = (_INSET + fraction * (1 - 2 * _INSET) for fraction in POSITIONS[place])
    return round(across, 3), round(up, 3)


def _is_plain(lengths: Sequence[Any]) -> bool:
    """Return whether some lengths are all fractions of the page, and none has a unit."""
    return all(type(length) in (int, float) for length in lengths)


# Panels.


def end_of_grid(revision: Revision, list_steps: Steps) -> int:
    """Return the index after the last panel that the layout places.

    A new panel that goes there is drawn under any inset that has a box of its own.
    """
    panels = revision.old_value(list_steps)
    in_grid = [index for index, panel in enumerate(panels) if panel.box is None]
    return in_grid[-1] + 1 if in_grid else len(panels)


def _for_panel(revision: Revision, list_steps: Steps) -> dict[str, Plain]:
    """Return a box for a new panel, if it would otherwise be alone in the grid and fill the page.

    If the page has no room for one, the other panels lose their boxes and all go in the grid.
    """
    boxes = [panel.box for panel in revision.old_value(list_steps)]
    if not boxes or None in boxes:
        return {}
    if all(map(_is_plain, boxes)) and (box := _empty_box(boxes)):
        return {"box": list(box)}
    for index in range(len(boxes)):
        revision.put((*list_steps, index, "box"), None)
        if revision.node((*list_steps, index, "set", "box")):
            revision.put((*list_steps, index, "set", "box"), None)
    revision.note("The page had no room for another panel, so they are all in a grid again.")
    return {}


def _empty_box(boxes: Sequence[PanelBox]) -> PanelBox | None:
    """Return the first large box, in reading order, that overlaps none of some others."""
    for side in _BOX_SIDES:
        step = (1 - 2 * _PAGE_MARGIN - side) / (_BOX_PLACES - 1)
        starts = [round(_PAGE_MARGIN + index * step, 3) for index in range(_BOX_PLACES)]
        for bottom, left in product(reversed(starts), starts):
            if not any(
                x < left + side and left < x + width and y < bottom + side and bottom < y + height
                for x, y, width, height in boxes
            ):
                return left, bottom, side, side
    return None
