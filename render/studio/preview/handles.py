"""What can be dragged on the picture, and what its cameras see. Boxes are in shares of the page."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from render.base.lazy import Array, np
from render.draw.picture import Group, Picture
from render.draw.shapes import Fills, Inset, Photo, Text
from render.draw.viewport import Page, Rect
from render.engine.page import PanelPlacement
from render.scene.page import PageSettings
from render.scene.scene import Scene
from render.scene.shot import PageStyle
from render.schema.nodes import normal
from render.style.layers.layer import Layer
from render.style.layers.page_layer import POSITIONS

Handle = dict[str, Any]
_ALIGNMENTS = {"left": 0, "center": 0.5, "right": 1}


def fractions(rect: Rect, page: Page) -> list[float]:
    """Left, top, width and height."""
    return [own / side for own, side in zip(rect, page.size * 2, strict=True)]


def camera(place: PanelPlacement, page: Page) -> Handle:
    """Its `center` is the point of the plane at `anchor`. `cell` is a share of the page's width."""
    _, view, margins = place.state
    x, y = margins.inside(view.box).middle
    return {
        "box": fractions(place.box, page),
        "center": view.to_plane(np.array([x, y])).tolist(),
        "anchor": [(place.box.left + x) / page.width, (place.box.top + y) / page.height],
        "cell": view.cell_size / page.width,
        "span": view.box.shorter / view.cell_size,
        "turns": view.turns,
    }


def handles(
    picture: Picture,
    places: Sequence[PanelPlacement],
    style: PageStyle,
    page_settings: PageSettings,
) -> list[Handle]:
    page = picture.page
    groups = {group.id: group for group in picture.groups}
    found = []
    for index, place in enumerate(places):
        match groups.get(f"panel.{index}"):
            case Group(shapes=(Inset() as inset,)):
                prefix = f"panels.{index}."
                own = {group.id: group for group in inset.picture.groups}
                found.append(
                    {
                        "kind": "panel",
                        "path": f"{prefix}box",
                        "box": fractions(place.box, page),
                        "title": f"panel {index + 1}",
                        "isPinned": style.boxes[index] is not None,
                    }
                )
            case _:
                prefix = ""
                own = groups
        drawn = [own.get(f"{index}.{row}") for row in range(len(place.state.panel.layers))]
        typed = page_settings.all_panels[index]
        paths = [f"{prefix}layers.{row}" for row in range(len(typed.layers))]
        paths += [f"{prefix}add_layers.{row}" for row in range(len(typed.add_layers))]
        found += _of_layers(paths, place.state.panel.layers, drawn, place.box, page)
    rows = range(len(style.overlay))
    drawn = [groups.get(f"overlay.{row}") for row in rows]
    paths = [f"overlay.{row}" for row in rows]
    return [*found, *_of_layers(paths, style.overlay, drawn, page.trimmed, page)]


def _of_layers(
    paths: Sequence[str],
    layers: Sequence[Layer],
    groups: Sequence[Group | None],
    frame: Rect,
    page: Page,
) -> Iterator[Handle]:
    """A text that is below another is dragged with that, and a callout is not dragged at all."""
    corners: dict[int, list[Array]] = {}
    for row, group in enumerate(groups):
        head = _head(layers, row)
        if (
            group
            and "position" in layers[head].settings
            and getattr(layers[head], "at", None) is None
        ):
            corners.setdefault(head, []).extend(_corners(group))
    for row, own in corners.items():
        if not own or getattr(layers[row], "size", 0) == "cover":
            continue
        points = np.concatenate(own)
        left, top = points.min(axis=0).tolist()
        rect = Rect(left, top, *np.ptp(points, axis=0).tolist())
        yield {
            "kind": "layer",
            "path": paths[row],
            "title": layers[row].name or layers[row].mark,
            "box": fractions(rect._replace(left=left + frame.left, top=top + frame.top), page),
            "frame": fractions(frame, page),
            **_position(layers[row], rect, frame),
        }


def _head(layers: Sequence[Layer], row: int) -> int:
    names = [normal(layer.name or "") for layer in layers]
    while below := getattr(layers[row], "below", None):
        row = names.index(normal(below))
    return row


def _corners(group: Group) -> Iterator[Array]:
    view = group.view
    for shape in group.shapes:
        if isinstance(shape, Text) and len(shape.ems):
            starts = view.to_page(shape.origins)
            ems = shape.ems * view.cell_size
            yield starts + np.stack([0 * ems, 0.3 * ems], axis=1)
            yield starts + np.stack([shape.lengths * view.cell_size, -ems], axis=1)
        elif isinstance(shape, Fills) and shape.paths.figures:
            yield view.to_page(shape.paths.points.reshape(-1, 2))
        elif isinstance(shape, Photo):
            yield np.array(shape.rect(view).corners)


def _position(layer: Any, rect: Rect, frame: Rect) -> Handle:
    """The `position` in numbers that leaves it where it is, and the `align` that that needs."""
    if not isinstance(layer.position, str):
        return {"position": layer.position}
    across, up = POSITIONS[layer.position]
    fraction = 0.5
    more = {}
    if "align" in layer.settings and layer.align in _ALIGNMENTS:
        fraction = _ALIGNMENTS[layer.align]
    elif "align" in layer.settings and across != 0.5 and up != 0.5 and not layer.align:
        fraction = across
        more = {"align": "right" if across else "left"}
    x = (rect.left + fraction * rect.width) / frame.width
    return {"position": [x, 1 - rect.middle[1] / frame.height], **more}


def owned(handle: Handle, shown: PageSettings, scene: Scene) -> Handle:
    """Says whether the shot that is `shown` has this as its own, and not from the scene."""
    name, row, *_ = handle["path"].split(".")
    inherited = getattr(scene, name)[int(row) :][:1]
    is_inherited = [own.place() for own in inherited] == [getattr(shown, name)[int(row)].place()]
    return {**handle, "isShotsOwn": shown is not scene and not is_inherited}
