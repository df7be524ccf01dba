"""What every mark has. A mark declares its keys, and turns a MarkContext into shapes."""

from __future__ import annotations

from collections.abc import Iterator
from typing import ClassVar, Self

from render.colour import Colour, Rgba
from render.draw.picture import Group
from render.draw.shapes import Shape
from render.lazy import Array
from render.schema.containers import Maybe
from render.schema.nodes import to_node
from render.schema.scalars import Amount, AmountKind, Name, Text
from render.schema.sections import Section, key
from render.sim.run import Rows, Simulation
from render.style import channels, costs
from render.style.channels import COLOUR_CHANNEL, OPACITY_CHANNEL, SHARE, WAVY, ColourScale, Scale
from render.style.context import MarkContext
from render.style.samples import Samples
from render.style.subject import Subject


class Layer(Section):
    reads_on_moves: ClassVar[bool] = False

    mark: str = key(Text(), None, "What the layer draws.")
    name: str | None = key(Maybe(Name(), ""), None, "Names the layer in paths and in SVG.")
    opacity: float | Scale = key(SHARE, 1, "From 0 to 1, for the layer as a whole.")
    reveal: Amount | None = key(
        Maybe(AmountKind(), "auto"), None, "This layer's own reveal; auto follows the scene's."
    )
    trail: Amount | None = key(
        Maybe(AmountKind(), "auto"), None, "This layer's own trail; auto follows the scene's."
    )

    @property
    def title(self) -> str:
        """For messages."""
        return f"layers.{self.name or self.mark}"

    @property
    def scales(self) -> dict[str, Scale]:
        """The channels that follow a field."""
        values = {name: getattr(self, name) for name in self.keys}
        return {name: value for name, value in values.items() if isinstance(value, Scale)}

    @property
    def shows_board(self) -> bool:
        """Whether the camera should fit the whole of a finite board."""
        return False

    @property
    def shows_walker(self) -> int:
        """How plainly it shows where the walker is, from 0. The camera follows the plainest."""
        return 0

    @property
    def uses_margin(self) -> bool:
        """Whether anything of it is placed by the canvas's margin."""
        return False

    @property
    def fields(self) -> set[str]:
        return {name for scale in self.scales.values() for name in scale.by.names}

    def samples(self, subject: Subject) -> Samples:
        """Samples of the kind that its channels are read on."""
        return subject.survey if self.shows_board else subject.rows

    def reads_rows(self, in_full: bool) -> bool:
        """Whether it needs the run's table, which a huge game has no room for."""
        return False

    @property
    def whole_opacity(self) -> float:
        return 1 if isinstance(self.opacity, Scale) else self.opacity

    def ignores(self, simulation: Simulation) -> tuple[str, ...]:
        """Which of reveal and trail make no difference to it."""
        return ()

    def idle_keys_for(self, simulation: Simulation) -> dict[str, str]:
        """Like `idle_keys`, for those that depend on the simulation."""
        idle = dict.fromkeys(self.ignores(simulation), "it changes nothing that this layer draws")
        for name, scale in self.scales.items():
            # along is what an automatic colour has, so it cannot be held against anyone.
            if scale.at == "middle" and not self.reads_on_moves:
                idle[f"{name}.at"] = "only a path is read along its moves"
            if (
                isinstance(scale, ColourScale)
                and scale.takes_players_colours
                and not simulation.has_routes
            ):
                why = "each faction has its own colour, unless there is a palette or a hue"
                idle[f"{name}.wave"] = idle[f"{name}.domain"] = why
        return idle

    def meaningless_fields(self, simulation: Simulation) -> dict[str, str]:
        if simulation.has_routes:
            return {"faction": "in a walk, where it is always 0: try step"}
        return {"direction": "for factions, which make no moves: try angle"}

    def doubts_for(self, simulation: Simulation) -> dict[str, str]:
        return {
            f"{name}.by": f"reads {field}, but {field} has no meaning {why}"
            for name, scale in self.scales.items()
            for field, why in self.meaningless_fields(simulation).items()
            if field in scale.by.names
        }

    def fitted_to(self, simulation: Simulation) -> Self:
        """Refuse a simulation that this cannot draw, and fill in what depends on it."""
        return self.replace(**{k: v.fitted_to(simulation) for k, v in self.scales.items()})

    def needs_a_walk(self, simulation: Simulation, what: str) -> None:
        if not simulation.has_routes:
            cause = f"{what} needs a walk, and factions make no moves"
            raise self.error("mark", cause, "use the marks cells, dots or pieces")

    def memory_bytes(self, context: MarkContext, is_recorded: bool) -> float:
        """About what drawing it takes. `is_recorded` if all its shapes are held, as for a PDF."""
        return 0

    def shapes(self, context: MarkContext) -> Iterator[Shape]:
        raise NotImplementedError

    def group(self, context: MarkContext) -> Group:
        shapes = tuple(self.shapes(context)) if self.whole_opacity else ()
        return Group(
            id=context.group_id,
            name=self.name or self.mark,
            view=context.view,
            shapes=shapes,
            opacity=self.whole_opacity,
            notices=tuple(context.notices),
        )


class DataLayer(Layer):
    """A mark with one item for each move or square, whose channels can follow fields."""

    opacity = key(OPACITY_CHANNEL, 1, "From 0 to 1. Overlaps within the layer do not darken.")
    color: Colour | Scale | None = key(
        Maybe(COLOUR_CHANNEL, "auto"),
        None,
        "auto is the factions' colours, or a wave over a walk.",
    )

    def reads_rows(self, in_full: bool) -> bool:
        return not self.shows_board or "step" in self.fields

    @property
    def shows_walker(self) -> int:
        return 0 if self.shows_board else 1

    def ignores(self, simulation: Simulation) -> tuple[str, ...]:
        return ("reveal", "trail") if self.shows_board else ()

    def memory_bytes(self, context: MarkContext, is_recorded: bool) -> float:
        rows = context.run.steps + context.run.starts
        return costs.table(context) + self._items_bytes(rows, is_recorded)

    def _items_bytes(self, count: float, is_recorded: bool) -> float:
        each = costs.INSTANCE + costs.SAMPLE * len(self.scales) / 2
        return count * (each + costs.PDF_INSTANCE if is_recorded else each)

    def may_overlap(self, context: MarkContext, widths: Array) -> bool:
        """Whether items of these widths, one for each row of the table, can cover each other."""
        return bool(widths.max(initial=0) > 1) or context.run.revisits

    def with_natural_colour(self, simulation: Simulation) -> Self:
        if self.color is not None:
            return self
        natural = to_node(WAVY if simulation.has_routes else {}, self.place())
        return self.replace(color=COLOUR_CHANNEL.read(natural, "").fitted_to(simulation))

    def colours(
        self, context: MarkContext, samples: Samples, rows: Rows, auto: Rgba | None = None
    ) -> Rgba:
        """The colour of some samples, faded by an opacity that follows a field.

        `auto` is for a layer with no colour of its own, in place of the theme's ink.
        """
        colours = auto
        if self.color is not None or colours is None:
            colours = channels.read(self.color or context.theme.ink, samples, context.theme)[rows]
        if isinstance(self.opacity, Scale):
            return channels.faded(colours, self.opacity.values(samples, context.theme)[rows])
        return colours
