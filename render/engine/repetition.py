"""Applies a panel's `symmetry` and `canvas.wrap` to the groups of its layers."""

from __future__ import annotations

from render.base import limits
from render.base.lattices import Box, Points
from render.base.lazy import np
from render.base.named_tuple import NamedTuple
from render.draw.picture import Drawable, Group
from render.draw.placement import cut_polygon
from render.draw.repeats.amounts import count_copies, count_items, painted_area
from render.draw.repeats.symmetry import Rosette
from render.draw.repeats.tiling import Tiling
from render.draw.repeats.translucency import with_alpha_as_opacity
from render.draw.repeats.views import tile_around, view_of_tile
from render.draw.shapes import Instances, Ribbon, Strokes
from render.engine.wrap_advice import LARGER_SPAN
from render.scene.panel import Panel
from render.style.layers import costs
from render.style.layers.costs import Workload
from render.style.layers.layer import DrawnOn, Layer, MarkContext

# A glow reaches this many times its radius.
_GLOW_REACH = 14
# A trial of more lines or dots than this makes only a few of a symmetry's copies, and multiplies up
# what they need, with a margin for error. Seven copies all lie differently on the page's axes.
_MOST_TRIAL_ITEMS = 200_000
_SAMPLE_COPIES = 7
_SAMPLE_MARGIN = 1.1


def rosette_of(panel: Panel) -> Rosette | None:
    """Return a panel's symmetry, or None if it makes no copies of anything."""
    symmetry = panel.symmetry
    if symmetry is None or symmetry.total == 1 or not panel.has_layers_to_copy:
        return None
    return Rosette(symmetry.copies, symmetry.center, symmetry.mirror, symmetry.wedge)


class Repetition(NamedTuple):
    """How layers are repeated: first round a pivot, and then across the page's edges."""

    rosette: Rosette | None = None
    # As in `Canvas`.
    drop: float | None = None
    # Whether only the limits are being tried, so that the picture need not be complete.
    is_trial: bool = False

    @classmethod
    def of(cls, panel: Panel) -> Repetition:
        """Return the repetition of a panel, whose tracks have been applied."""
        panel.check_repeats()  # A track may have added a lens since the scene was checked.
        return cls(rosette_of(panel), panel.canvas.drop)

    def for_layer(self, layer: Layer) -> Repetition:
        """Return as much of it as applies to one layer."""
        if not layer.traits.is_on_board:
            return NO_REPETITION
        return self if layer.traits.follows_symmetry else self._replace(rosette=None)

    @property
    def wraps(self) -> bool:
        """Whether the page is one tile of a repeat."""
        return self.drop is not None

    @property
    def repeats(self) -> bool:
        """Whether it does anything."""
        return self.wraps or self.rosette is not None

    def context_of_original(self, layer: Layer, context: MarkContext) -> MarkContext:
        """Return a layer's context, with a view of all of the original that its copies show.

        A mark may leave out whatever is not in its view.
        """
        view = context.view
        if self.wraps and not layer.covers_endless_board:
            seen = _all_that_is_drawn(layer, context)
        elif self.rosette:
            seen = self.rosette.seen_of_original(view)
        else:
            return context
        return context._replace(view=view_of_tile(tile_around(seen, view), view))

    def notices(self, layer: Layer, context: MarkContext) -> list[str]:
        """Return a warning if a wedge leaves nothing of a layer."""
        if self.rosette is None or not self.rosette.sector or layer.traits.shows_board:
            return []
        if len(cut_polygon(_all_that_is_drawn(layer, context), self.rosette.sector)):
            return []
        return [f"the wedge holds none of {layer.path}: move symmetry.center, or remove wedge"]

    def repeated(self, original: Group, layer: Layer) -> Group:
        """Return a layer's group with all its copies, and with the glow of them all."""
        if not (self.repeats and original.shapes):
            return original
        from render.draw.frame_cache.workload import repays_compiling_alone

        original = with_alpha_as_opacity(original)
        view = original.view
        shapes = original.shapes
        is_cut = layer.covers_endless_board
        self._limit_items(original, layer)
        share = 1.0
        if self.rosette:
            rosette = _sample_of(self.rosette, shapes) if self.is_trial else self.rosette
            share = rosette.copies / self.rosette.copies
            shapes = rosette.repeated(shapes, as_items=self.wraps and not is_cut)

        def tiled(margin: float) -> tuple[Drawable, ...]:
            tiling = Tiling(view, self.drop or 0, margin, layer.place())
            if is_cut:
                return tiling.cut_and_repeated(shapes)
            wrapped = tuple(map(tiling.wrapped, shapes))
            copies = max(map(count_copies, wrapped))
            limits.WRAPPED_SYMMETRY.enforce(copies, LARGER_SPAN, layer.place())
            if share < 1:
                extra = max(map(count_items, wrapped)) - max(map(count_items, shapes))
                estimate = _SAMPLE_MARGIN * extra / share
                limits.WRAPPED_ITEMS.enforce(estimate, LARGER_SPAN, layer.place())
            return wrapped

        group = original._replace(shapes=tiled(0) if self.wraps else shapes)
        if self.wraps and layer.glow and original.effects:
            # Light comes in from the tiles around the page, as far off as a glow ever looks.
            reach = min(_GLOW_REACH * layer.glow.radius * view.cell_size, max(view.visible.size))
            group = layer.glow.apply_to(group, tiled(reach))
        return group._replace(is_heavy=repays_compiling_alone(group))

    def _limit_items(self, original: Group, layer: Layer) -> None:
        """Refuse a layer whose copies would be far too slow to draw, before they are made."""
        copies = 1
        if self.rosette:
            copies = len(self.rosette.placements)
            items = copies * sum(map(count_items, original.shapes))
            fix = f"draw fewer moves or squares in {layer.path}"
            if most := self.rosette.copies * limits.SYMMETRY_ITEMS.most // max(items, 1):
                fix = f"use fewer symmetry.copies, {most} at most, or {fix}"
            limits.SYMMETRY_ITEMS.enforce(items, fix, layer.place())
            if self.rosette.sector:
                copies = 1  # All the wedges together hold about as much as the original.
        if self.wraps and not layer.covers_endless_board:
            # Every point of the art lands on the page exactly once.
            view = original.view
            page_area = view.box.width * view.box.height / view.cell_size**2
            overdraw = copies * sum(map(painted_area, original.shapes)) / page_area
            fix = f"{LARGER_SPAN}, or give {layer.path} a smaller width or a short trail"
            limits.OVERDRAW.enforce(overdraw, fix, layer.place())

    def workload(self, of_original: Workload) -> Workload:
        """Count what a layer's copies hold in memory, from what its original does."""
        copies = len(self.rosette.placements) if self.rosette and not self.rosette.wedge else 1
        for cost, count in of_original:
            yield cost, count * copies if cost in costs.PER_COPY else count


NO_REPETITION = Repetition()


def _sample_of(rosette: Rosette, shapes: tuple[Drawable, ...]) -> Rosette:
    """Return a symmetry with fewer copies, if all of them would make a trial slow."""
    # Only then are the copies joined into one list of items, whose cost grows in step with them.
    are_items = len(shapes) == 1 and isinstance(shapes[0], Strokes | Ribbon | Instances)
    items = len(rosette.placements) * sum(map(count_items, shapes))
    if rosette.wedge or not are_items or items <= _MOST_TRIAL_ITEMS:
        return rosette
    return rosette._replace(copies=min(rosette.copies, _SAMPLE_COPIES))


def _all_that_is_drawn(layer: Layer, context: MarkContext) -> Points:
    """Return a polygon around the run, or around the board if the layer covers a finite one."""
    run = context.run
    box = run.region.bounds if layer.traits.drawn_on is DrawnOn.BOARD else Box.around(run.hull)
    left, bottom, right, top = box.grown(1)
    return run.lattice.to_plane(
        np.array([(left, bottom), (right, bottom), (right, top), (left, top)])
    )
