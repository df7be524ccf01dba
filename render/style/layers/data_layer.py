"""Base classes for the marks that draw one item for each square, move or patch.

Each adds to the one before. `SelectiveLayer` has `where`, `DataLayer` has a colour and an opacity
that can follow fields, and `SquaresLayer` can draw on the empty squares of the board too.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Self

from render.base import limits
from render.base.colour import Colour, Rgba
from render.base.lattices import Box
from render.base.lazy import Array, np
from render.base.resources import require_memory
from render.formulas.formula_type import FormulaType
from render.formulas.terms import Formula
from render.schema.containers import Nullable
from render.schema.nodes import to_node
from render.schema.sections import optional_setting, setting
from render.schema.value_type import Affects
from render.sim.run import Rows, Run
from render.style.layers import costs
from render.style.layers.costs import Cost, Workload
from render.style.layers.layer import DrawnOn, Layer, MarkContext, TableUse, Traits
from render.style.scales import channels
from render.style.scales.channels import COLOUR_CHANNEL, OPACITY_CHANNEL, Scale, Theme, WidthScale
from render.style.scales.fields import FIELDS, FieldFormula

if TYPE_CHECKING:
    from render.style.run_samples import BoardSamples, RunSamples
    from render.style.samples import Samples


class SelectiveLayer(Layer):
    """A mark that draws something for each square, move or patch, and can leave some out."""

    where: Formula | None = optional_setting(
        Nullable(FormulaType(FIELDS), "all"),
        None,
        "A formula. Only the squares, moves or patches where it is not 0 are drawn. A move is "
        "judged at its start.",
    )

    @property
    def formulas(self) -> dict[str, Formula]:
        formulas = super().formulas
        if self.where:
            formulas["where"] = self.where
        return formulas

    def is_drawn(self, samples: Samples) -> Array:
        """Return, for each sample, whether `where` holds there and every scale has a value."""
        is_drawn = np.ones(len(samples), bool)
        if self.where:
            is_drawn &= FieldFormula(self.where).is_true(samples, self.place("where"))
        for scale in self.scales.values():
            if any(samples.lacks(name) is not None for name in scale.by.names):
                is_drawn &= ~np.isnan(scale.field.values(samples, scale.place("by")))
        return is_drawn

    def drawn_rows(self, samples: Samples, rows: Array) -> Array:
        """Return those of `rows`, which are indices into `samples`, that are drawn."""
        return np.asarray(rows[self.is_drawn(samples)[rows]])


class DataLayer(SelectiveLayer):
    """A mark whose items each take a colour and an opacity, which can follow fields."""

    opacity = setting(
        OPACITY_CHANNEL,
        1,
        "The opacity, from 0 to 1. Overlaps within the layer do not darken.",
        affects=Affects.COLOUR,
    )
    color: Colour | Scale | None = setting(
        Nullable(COLOUR_CHANNEL, "auto"),
        None,
        "The colour. auto is each faction's or walker's own, or a wave over a lone walk.",
        affects=Affects.COLOUR,
    )

    @property
    def _drawn_on(self) -> DrawnOn:
        """A mark with an `of` setting overrides this."""
        return DrawnOn.RUN

    @property
    def traits(self) -> Traits:
        traits = Traits(self._drawn_on, reads_other_layers=False, reads_picture_under=False)
        if not traits.shows_board:
            return traits._replace(walker_rank=1, table_use=TableUse.ALWAYS)
        fields = [FIELDS[name] for name in self.fields]
        if any(field.needs_table for field in fields):
            traits = traits._replace(table_use=TableUse.ALWAYS)
        follows_reveal = any(field.follows_reveal for field in fields)
        return traits._replace(follows_reveal=follows_reveal, follows_trail=False)

    def workload(self, context: MarkContext) -> Workload:
        run = context.run
        yield costs.TABLE_ROW, run.unbuilt_rows
        yield from self._items(self._item_cost, run.steps + run.starts)

    @property
    def _item_cost(self) -> Cost:
        return costs.INSTANCE

    def _items(self, cost: Cost, count: float) -> Workload:
        """Count some items, with the samples at which their scales are read."""
        yield cost, count
        yield costs.SAMPLE, count * len(self.scales) / 2

    def drawn_squares(self, context: MarkContext) -> tuple[Samples, Array] | None:
        if self._drawn_on is not DrawnOn.RUN:
            return None
        samples = context.run_samples.rows
        return samples, self.drawn_rows(samples, np.arange(context.rows.start, context.rows.stop))

    def with_default_colour(self) -> Self:
        """Return the layer with `color: auto` replaced by its simulation's default colour."""
        if self.color is not None:
            return self
        scale = COLOUR_CHANNEL.read(to_node(self.simulation.default_colour, self.place()), "")
        return self.replace(color=scale.fitted_to(self.simulation))

    def colours(self, theme: Theme, samples: Samples, rows: Rows, auto: Rgba | None = None) -> Rgba:
        """Return rows × 4 bytes: the colours of some samples, faded by an opacity scale.

        If the layer's colour is `auto`, the colours in `auto` are used, or else the theme's ink.
        """
        colours = auto
        if self.color is not None or colours is None:
            colours = channels.read(self.color or theme.ink, samples, theme)[rows]
        if isinstance(self.opacity, Scale):
            return channels.faded(colours, self.opacity.values(samples, theme)[rows])
        return colours


def needed_fields(layer: Layer) -> frozenset[str]:
    """Return the names of the fields without which a layer draws nothing on a square."""
    return frozenset(name for formula in layer.formulas.values() for name in formula.needed_names)


def may_overlap(run: Run, widths: Array) -> bool:
    """Return whether items of these widths in cells, one on each step's square, can overlap."""
    return bool(widths.max(initial=0) > 1) or run.revisits


class SquaresLayer(DataLayer):
    """A mark that draws on the visited squares, or with `of: board` on every square in view."""

    of: str
    width: float | WidthScale

    @property
    def _drawn_on(self) -> DrawnOn:
        return DrawnOn.BOARD if self.of == "board" else DrawnOn.RUN

    def drawn_squares(self, context: MarkContext) -> tuple[Samples, Array] | None:
        if self.of != "board":
            return super().drawn_squares(context)
        board = self._board_squares(context)
        return board, self.drawn_rows(board, np.flatnonzero(context.view.sees(board.points, 0)))

    def _board_workload(self, context: MarkContext) -> Workload:
        """Count one item on each square of the board that is in view."""
        squares = self._drawn_box(context).area
        yield costs.SAMPLE, squares
        yield from self._items(self._item_cost, squares)

    def _board_squares(self, context: MarkContext) -> BoardSamples:
        """Return the squares of the board that are in view, and have the fields that it reads."""
        box = self._drawn_box(context)
        memory = costs.memory_bytes(self._board_workload(context._replace(notices=[])))
        return context.cached(_squares_in, context.run_samples, box, needed_fields(self), memory)

    def _drawn_box(self, context: MarkContext) -> Box:
        """Return the cells in view, with enough more that a camera can move a little among them."""
        run = context.run
        widest = max(self.width.range) if isinstance(self.width, WidthScale) else self.width
        in_view = context.board_in_view.grown(int(widest))
        # Rounded outwards to blocks of 8 × 8 cells.
        box = in_view.coarser(3).finer(3).within(run.region.bounds)
        reached = Box.around(run.hull)
        if not context.run_samples.occupied_fields.isdisjoint(needed_fields(self)):
            return box.within(reached)
        if box.area > limits.BOARD_CELLS.most and not run.region.finite:
            context.notices.append(
                f"more than {limits.BOARD_CELLS.most:,} squares are in view, so {self.path} "
                "draws only those near the simulation: use a smaller camera.span"
            )
            return box.within(Box(0, 0, 1, 1).grown(max(map(abs, reached))))
        return box


def _squares_in(
    run_samples: RunSamples, box: Box, fields: frozenset[str], memory: float
) -> BoardSamples:
    require_memory(memory, f"drawing each of {box.area:,} squares", "use a smaller camera.span")
    return run_samples.squares(box.cells().reshape(-1, 2), fields)
