"""Describes what can be dragged on the picture, as JSON.

A *handle* is the box of a panel, text, legend, scale or image, with the path that dragging it
changes. A box is [left, top, width, height], in fractions of the page from its top left corner.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from render.base.lazy import Array, np
from render.draw.picture import Group, Inset, Picture
from render.draw.shapes import Fills, Lines, Photo, Text
from render.draw.viewport import Page, Rect
from render.engine.page import PanelPlacement
from render.scene.page import PageSettings
from render.scene.scene import Scene
from render.scene.shot import PageLevelSettings
from render.schema.nodes import normalise
from render.studio.trees import typed_added_layers
from render.style.layers.layer import Layer
from render.style.positions import POSITIONS

Handle = dict[str, Any]
# For each `align`, the fraction of a text's width at which its `position` lies.
_ALIGNMENTS = {"left": 0, "center": 0.5, "right": 1}


def _box(rect: Rect, page: Page) -> list[float]:
    """Convert a rectangle in pixels to fractions of the page."""
    width, height = page.size
    return [rect.left / width, rect.top / height, rect.width / width, rect.height / height]


def find_handles(
    picture: Picture,
    placements: Sequence[PanelPlacement],
    page_level: PageLevelSettings,
    settings: PageSettings,
) -> list[Handle]:
    """Return the handles of a picture. Their paths start at `settings`, the scene or shot shown."""
    page = picture.page
    page_groups = {group.id: group for group in picture.groups}
    handles = []
    for index, placement in enumerate(placements):
        groups = page_groups
        match page_groups.get(f"panel.{index}"):
            case Group(shapes=(Inset() as inset,)):
                groups = {group.id: group for group in inset.picture.groups}
                handles.append(
                    {
                        "kind": "panel",
                        "path": f"panels.{index}.box",
                        "box": _box(placement.box, page),
                        "title": f"panel {index + 1}",
                        "isPinned": page_level.boxes[index] is not None,
                    }
                )
        layers = placement.state.panel.layers
        drawn = [groups.get(f"{index}.{row}") for row in range(len(layers))]
        handles += _layer_handles(_layer_paths(settings, index), layers, drawn, placement.box, page)
    paths = _item_paths("overlay", page_level.overlay)
    drawn = [page_groups.get(path) for path in paths]
    return [*handles, *_layer_handles(paths, page_level.overlay, drawn, page.trimmed, page)]


def _layer_paths(settings: PageSettings, panel_index: int) -> list[str]:
    """Return the path at which each of a panel's layers is edited, in the order of drawing."""
    added_by_page = _item_paths("add_layers", settings.add_layers)
    if not settings.panels:
        return _item_paths("layers", settings.layers) + added_by_page
    panel = settings.panels[panel_index]
    return [
        *_item_paths(f"panels.{panel_index}.layers", panel.layers),
        *_item_paths(f"panels.{panel_index}.add_layers", typed_added_layers(panel, settings)),
        *added_by_page,
    ]


def _item_paths(list_path: str, layers: Sequence[Layer]) -> list[str]:
    return [f"{list_path}.{index}" for index in range(len(layers))]


def _layer_handles(
    paths: Sequence[str],
    layers: Sequence[Layer],
    groups: Sequence[Group | None],
    frame: Rect,
    page: Page,
) -> Iterator[Handle]:
    """Yield a handle for each layer that its `position` places inside `frame`.

    `groups` has what each layer drew, or None if it drew nothing, as when it is hidden. A text that
    is `below` another is dragged with that one. A callout cannot be dragged, nor can an image that
    covers the frame.
    """
    corners_by_layer: dict[int, list[Array]] = {}
    for index, group in enumerate(groups):
        top_index = _top_of_block(layers, index)
        top = layers[top_index]
        if group and "position" in top.settings and getattr(top, "at", None) is None:
            corners_by_layer.setdefault(top_index, []).extend(_corners(group))
    for index, corners in corners_by_layer.items():
        layer = layers[index]
        if not corners or getattr(layer, "size", 0) == "cover":
            continue
        points = np.concatenate(corners)
        rect = Rect(*points.min(axis=0).tolist(), *np.ptp(points, axis=0).tolist())
        on_page = rect._replace(left=rect.left + frame.left, top=rect.top + frame.top)
        yield {
            "kind": "layer",
            "path": paths[index],
            "title": layer.name or layer.mark,
            "box": _box(on_page, page),
            "frame": _box(frame, page),
            **_numeric_position(layer, rect, frame),
        }


def _top_of_block(layers: Sequence[Layer], index: int) -> int:
    """Follow a layer's `below` upwards, and return the index of the text that places them all."""
    names = [normalise(layer.name or "") for layer in layers]
    while below := getattr(layers[index], "below", None):
        index = names.index(normalise(below))
    return index


def _corners(group: Group) -> Iterator[Array]:
    """Yield N × 2 arrays of points, in pixels, whose bounding box is that of a group's shapes."""
    view = group.view
    for shape in group.shapes:
        if isinstance(shape, Text) and len(shape.ems):
            # A line of text is taken to reach 1 em above its baseline, and 0.3 em below.
            starts = view.to_page(shape.origins)
            ems = shape.ems * view.cell_size
            yield starts + np.stack([np.zeros_like(ems), 0.3 * ems], axis=1)
            yield starts + np.stack([shape.lengths * view.cell_size, -ems], axis=1)
        elif isinstance(shape, Fills | Lines) and shape.paths.figures:
            yield view.to_page(shape.paths.points.reshape(-1, 2))
        elif isinstance(shape, Photo):
            yield np.array(shape.rect(view).corners)


def _numeric_position(layer: Any, rect: Rect, frame: Rect) -> Handle:
    """Return the `position` in numbers that leaves a layer at `rect`, with any `align` it needs.

    A text in a corner is aligned to that corner's side, and must stay so once it is dragged away.
    """
    if not isinstance(layer.position, str):
        return {"position": layer.position}
    across, up = POSITIONS[layer.position]
    is_in_corner = across != 0.5 and up != 0.5
    fraction = 0.5
    alignment = {}
    if "align" in layer.settings and layer.align in _ALIGNMENTS:
        fraction = _ALIGNMENTS[layer.align]
    elif "align" in layer.settings and is_in_corner and not layer.align:
        fraction = across
        alignment = {"align": "right" if across else "left"}
    x = (rect.left + fraction * rect.width) / frame.width
    y = 1 - rect.middle[1] / frame.height
    return {"position": [x, y], **alignment}


def belongs_to_shot(handle: Handle, shown: PageSettings, scene: Scene) -> bool:
    """Return whether a handle's layer or panel is the shown shot's own, and is not inherited.

    An inherited item has the same location in the text as the scene's. A shot's added layers are
    always its own, since the scene has none.
    """
    if shown is scene:
        return False
    list_name, word, *_ = handle["path"].split(".")
    index = int(word)
    scene_items = getattr(scene, list_name)
    if index >= len(scene_items):
        return True
    return bool(scene_items[index].place() != getattr(shown, list_name)[index].place())
