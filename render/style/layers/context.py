"""What a mark is given to draw one frame."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from render.base.cache import Cache
from render.base.colour import Rgba
from render.base.lattices import Box, Points
from render.base.lazy import Array, np
from render.draw.geometry.curve import Bend
from render.draw.picture import Exactly, Picture
from render.draw.pixels import from_words, to_words, unpremultiply
from render.draw.viewport import Page, Viewport
from render.schema.scalars import Amount
from render.sim.run import Run
from render.style.margins import Margins
from render.style.run_samples import RunSamples
from render.style.samples import Samples
from render.style.scales.channels import Theme

if TYPE_CHECKING:
    from render.style.layers.layer import Layer

T = TypeVar("T")

_PROBE_CELL_SIZE = 8
_PROBE_SIDE = 2048


class MarkContext(NamedTuple):
    """`under` is the picture so far. `reveal` and `trail` are this layer's.

    `bend` is that of the first path of moves, which the walker keeps to. `layers` are all
    that this one may refer to, and `edition` holds the facts `n` and `count`.
    A mark adds to `notices` whatever it could not draw as asked.
    """

    run_samples: RunSamples
    group_id: str
    view: Viewport
    under: Picture
    theme: Theme
    notices: list[str]
    margins: Margins
    reveal: Amount
    trail: Amount | None
    bend: Bend
    layers: tuple[Layer, ...]
    edition: Mapping[str, int]

    @property
    def run(self) -> Run:
        return self.run_samples.run

    @property
    def step(self) -> float:
        return self.reveal.of(self.run.steps)

    def latest(self, look: Hashable, make: Callable[[], T], work: str = "shapes") -> T:
        """For work that is too large to keep more than one of for each layer."""
        own = self.run_samples.cache.get((work, self.group_id), lambda: Cache(1))
        return own.get(look, make)

    def stretches(self) -> Iterator[tuple[Samples, float, float]]:
        """Each walker's route, with the moves of its own at which it begins and ends."""
        run = self.run
        first, last = self.shown(run.steps)
        for walker, route in enumerate(self.run_samples.rows.routes):
            yield route, run.moves_made(walker, first), run.moves_made(walker, last)

    def shown(self, total: int) -> tuple[float, float]:
        """The first and the last moment that is shown, out of `total` moves."""
        last = self.reveal.of(total)
        if self.trail is None:
            return 0, last
        return max(0, last - self.trail.of(total)), last

    @property
    def rows(self) -> slice:
        """The rows of the run's table that are reached, and not yet left behind."""
        run = self.run
        end = math.floor(self.step) + run.starts
        if self.trail is None:
            return slice(0, end)
        kept = math.ceil(self.trail.of(run.steps + run.starts))
        return slice(max(0, end - kept), end)

    @property
    def squares_shown(self) -> Array:
        """Those of `rows` that are the first of them on their squares, by rising label."""
        return self.run_samples.rows.first_visits(np.arange(self.rows.start, self.rows.stop))

    @property
    def board_in_view(self) -> Box:
        region = self.run.region
        seen = self.run.lattice.box_over(self.view.to_plane(self.view.visible.corners))
        return seen.within(region.bounds)

    def colours_under(self, points: Points) -> Rgba:
        """The RGBA at each point of what is drawn so far, from a small picture of it."""
        from render.draw.raster.painter import Painter

        view = self.view
        if not any(group.shapes for group in self.under.groups):
            return np.broadcast_to(np.array(self.under.background, np.uint8), (len(points), 4))
        size = view.visible.size
        zoom = min(1, _PROBE_CELL_SIZE / view.cell_size, _PROBE_SIDE / max(size))
        width, height = (max(4, math.ceil(side * zoom)) for side in size)
        page = Page(width, height)
        small = Viewport(page.trimmed, view.center, view.cell_size * zoom, view.turns)
        groups = (group._replace(view=small, effects=(), clip=None) for group in self.under.groups)
        probe = Picture(page, self.under.background, tuple(groups))
        pixels = self.latest(Exactly(probe), lambda: Painter(probe).paint(), "under")
        x, y = np.clip(small.to_page(points), 1.5, np.array(page.size) - 1.5).astype(int).T
        places = y * width + x + np.add.outer([-width, 0, width], [-1, 0, 1]).reshape(9, 1)
        around = from_words(to_words(pixels).take(places))
        return unpremultiply(
            (around.sum(axis=0, dtype=np.uint16) // 9).astype(np.uint8), alpha=True
        )
