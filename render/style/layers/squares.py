"""What the marks share that draw something on the visited squares, or on each of the board's."""

from __future__ import annotations

from render.base import limits
from render.base.lattices import Box
from render.base.resources import require_memory
from render.style.layers import costs
from render.style.layers.context import MarkContext
from render.style.layers.layer import DataLayer
from render.style.run_samples import BoardSamples
from render.style.scales.channels import WidthScale


class SquaresLayer(DataLayer):
    of: str
    width: float | WidthScale

    @property
    def shows_board(self) -> bool:
        return self.of == "board"

    def board_bytes(self, context: MarkContext, is_recorded: bool) -> float:
        squares = self.drawn_box(context).area
        return costs.SAMPLE * squares + self._items_bytes(squares, is_recorded)

    def board_squares(self, context: MarkContext) -> BoardSamples:
        box = self.drawn_box(context)
        fields = frozenset(self.fields)

        def find() -> BoardSamples:
            task = f"drawing each of {box.area:,} squares"
            require_memory(self.memory_bytes(context, False), task, "use a smaller camera.span")
            return context.run_samples.squares(box.cells().reshape(-1, 2), fields)

        return context.latest((box, fields), find)

    def drawn_box(self, context: MarkContext) -> Box:
        """The squares in view, and enough more that a camera can move a little within them."""
        run = context.run
        widest = max(self.width.range) if isinstance(self.width, WidthScale) else self.width
        box = context.board_in_view.grown(int(widest)).coarser(3).finer(3).within(run.region.bounds)
        reached = Box.around(run.hull)
        if not context.run_samples.occupied_fields.isdisjoint(self.fields):
            return box.within(reached)
        if box.area > limits.BOARD_CELLS.most and not run.region.finite:
            context.notices.append(
                f"more than {limits.BOARD_CELLS.most:,} squares are in view, so {self.called} "
                "draws only those near the simulation: use a smaller camera.span"
            )
            return box.within(Box(0, 0, 1, 1).grown(max(map(abs, reached))))
        return box
