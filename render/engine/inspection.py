"""Describes a picture's panels to a browser, which then knows the square under any point."""

from __future__ import annotations

from typing import Any

from render.base.colour import Colour
from render.base.lazy import np
from render.draw.picture import Group, Inset, Picture
from render.draw.pixels import premultiply, unpremultiply
from render.draw.shapes import Grid, Image, Outline
from render.draw.viewport import Page
from render.engine.page import PageRenderer, PanelPlacement
from render.engine.repetition import Repetition
from render.export.panel_view import PanelView, PlainSquares
from render.style.layers.layer import TableUse
from render.style.layers.visibility import Instant


def describe_camera(placement: PanelPlacement, page: Page) -> dict[str, Any]:
    """Return what a browser needs to turn a point on the screen into a point of a panel's plane.

    `box` is the panel's left, top, width and height, in fractions of the page. The point `center`
    of the plane is at `anchor` on the page. `cell` is a cell's width as a fraction of the page's,
    and `span` is the number of cells across the panel's shorter side. `lens` has the `core` and the
    `span` of any lens, whose centre is `center`.
    """
    _, view, margins = placement.state
    box = placement.box
    width, height = page.size
    x, y = margins.inside(view.box).middle
    return {
        "box": [box.left / width, box.top / height, box.width / width, box.height / height],
        "center": view.to_plane(np.array([x, y])).tolist(),
        "anchor": [(box.left + x) / width, (box.top + y) / height],
        "cell": view.cell_size / width,
        "span": view.box.shorter / view.cell_size,
        "turns": view.turns,
        "lens": view.lens and {"core": view.lens.core, "span": view.lens.span},
    }


def panel_views(renderer: PageRenderer, picture: Picture, now: Instant | None) -> list[PanelView]:
    """Describe each panel of a picture, which `renderer` drew at the time `now`."""
    views = []
    for index, placement in enumerate(renderer.placements(picture.page, now)):
        panel = renderer.panels[index]
        run = panel.run_samples.run
        rows = int(panel.camera.steps_shown(now)) + run.starts
        squares = _plain_squares(picture, index, placement)
        if squares:  # Its layer may have a reveal of its own, which shows the whole game.
            rows = run.steps
        views.append(PanelView(describe_camera(placement, picture.page), run, rows, squares))
    return views


def _plain_squares(whole: Picture, index: int, placement: PanelPlacement) -> PlainSquares | None:
    """Describe the topmost layer of a panel that shows just the owner of every square, if any."""
    from render.draw.cells.colours import ByChannel

    panel = placement.state.panel
    is_dissolving = bool(whole.post_effects)
    if is_dissolving or Repetition.of(panel).repeats:
        return None
    groups = [group for group in whole.groups if not group.only_shape(Inset)]
    background = whole.background
    for group in whole.groups:
        if group.id == f"panel.{index}" and (inset := group.only_shape(Inset)):
            groups += inset.picture.groups
            background = inset.picture.background.over(background)
    drawn = {group.id: group for group in groups if group.shapes or group.effects}
    layers = {f"{index}.{row}": layer for row, layer in enumerate(panel.layers)}
    on_board = [name for name in layers if name in drawn and layers[name].traits.is_on_board]
    for name in reversed(on_board):
        group = drawn[name]
        grid = group.only_shape(Grid)
        # Of the grids with a few colours, only a game's own can do without the table.
        reads_territory = layers[name].traits.table_use is TableUse.IF_PARTLY_SHOWN
        if grid and isinstance(grid.colouring, ByChannel) and reads_territory:
            return PlainSquares(
                colours=_as_composited(grid.colouring.colours, group, background),
                clip=_svg_path(group.clip, placement) if group.clip else "",
                has_other_marks=len(on_board) > 1 or bool(group.effects),
                has_page_marks=len(drawn) > len(on_board),
            )
    return None


def _as_composited(colours: Any, group: Group, background: Colour) -> list[Colour]:
    """Return the background, and then each RGBA colour on it with a group's opacity and blend."""
    from render.draw.raster.painter import Painter

    swatches = premultiply(np.concatenate([np.zeros((1, 4), np.uint8), colours])[None])
    page = Page(swatches.shape[1], 1)
    sample = group._replace(shapes=(Image(swatches, page.whole),), effects=(), clip=None)
    pixels = Painter(Picture(page, background, (sample,))).paint()
    return [Colour(*rgba) for rgba in unpremultiply(pixels, alpha=True)[0].tolist()]


def _svg_path(outline: Outline, placement: PanelPlacement) -> str:
    """Return an outline on a panel's own page as an SVG path on the whole page."""
    moved = outline.placed((placement.box.left, placement.box.top), 1)
    return "".join(
        command + " ".join(f"{number:.4f}" for number in numbers)
        for command, numbers in moved.commands
    )
