"""What every mark has. A mark declares its keys, and turns a MarkContext into shapes."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any, ClassVar, Self

from render.base.colour import Colour, Rgba
from render.base.lazy import Array, np
from render.draw.geometry.curve import Bend
from render.draw.picture import BLENDS, Group
from render.draw.shapes import Shape
from render.formulas.parser import FormulaType
from render.formulas.terms import Formula
from render.schema.containers import Nullable
from render.schema.nodes import Plain, to_node
from render.schema.scalars import Amount, AmountType, Choice, Name, String, tidy
from render.schema.sections import InterpolatedRecord, Section, optional_setting, setting
from render.sim.run import Rows, Simulation
from render.style.layers import costs
from render.style.layers.context import MarkContext
from render.style.layers.effects import Glow
from render.style.layers.visibility import Fade, Instant, ShotSpan, Time, TimeType
from render.style.run_samples import RunSamples
from render.style.samples import Samples
from render.style.scales import channels
from render.style.scales.channels import (
    COLOUR_CHANNEL,
    FRACTION,
    OPACITY_CHANNEL,
    WAVY,
    ColourScale,
    Scale,
)
from render.style.scales.fields import FIELDS, TABLE_FIELDS, Field


class Layer(Section):
    reads_on_moves: ClassVar[bool] = False
    # Whether the canvas's clip cuts it off.
    is_on_board: ClassVar[bool] = True
    # The list that it is in.
    home = "layers"

    mark: str = setting(String(), None, "What the layer draws.")
    name: str | None = setting(Nullable(Name(), ""), None, "Names the layer in paths and in SVG.")
    opacity: float | Scale = setting(FRACTION, 1, "From 0 to 1, for the layer as a whole.")
    reveal: Amount | None = setting(
        Nullable(AmountType(), "auto"), None, "This layer's own reveal; auto follows the scene's."
    )
    trail: Amount | None = setting(
        Nullable(AmountType(), "auto"), None, "This layer's own trail; auto follows the scene's."
    )
    blend: str = optional_setting(
        Choice("blend", BLENDS, {"plus-lighter": "add"}),
        "normal",
        "How the whole layer meets what is below it, on sRGB values, as in CSS.",
    )
    glow: Glow | None = optional_setting(
        Nullable(InterpolatedRecord(Glow, "radius")),
        None,
        "A radius in cells, or {radius, strength}.",
    )
    vars()["from"] = optional_setting(  # a keyword cannot be assigned
        Nullable(TimeType(), "start"),
        None,
        'It shows from this second on. In a shot, "8 of film" counts from the film\'s start.',
        "seconds",
    )
    until: Time | None = optional_setting(
        Nullable(TimeType(), "end"),
        None,
        "It is gone at this second. A still with no time leaves out a layer that has this.",
        "seconds",
    )
    fade: float = optional_setting(
        Fade(0, 1e6, usual=(0, 2), unit="seconds"),
        0,
        "It fades in for this long, and out again before an until.",
        "seconds",
    )

    @property
    def entrance(self) -> Time:
        """Without a `from`, it is on the same clock as its `until`."""
        return vars(self)["from"] or Time(0, bool(self.until and self.until.of_film))

    @property
    def is_timed(self) -> bool:
        return bool(self.entrance.seconds or self.until or self.fade)

    def presence(self, now: Instant | None, span: ShotSpan) -> float:
        """How much of it shows, from 0 to 1."""
        if now is None:
            return 0 if self.until else 1
        nearest = span.since(self.entrance, now)
        if self.until:
            left = -span.since(self.until, now)
            if left <= 0 and not span.is_the_end(self.until):
                return 0
            nearest = min(nearest, max(left, 0))
        if nearest < 0:
            return 0
        return min(1, nearest / self.fade) if self.fade else 1

    def check_times(self, span: ShotSpan) -> None:
        for name, time in (("from", self.entrance), ("until", self.until)):
            end = span.film_duration if time and time.of_film else span.duration
            if time and time.seconds > end + 1e-9:
                cause = f"{self.called}.{name} is {tidy(time.seconds)} s, which is after the end"
                raise self.error(name, cause, f"use {tidy(end)} at most, or a longer duration")
        start = span.local(self.entrance)
        end = span.film_duration - span.start if self.entrance.of_film else span.duration
        if self.until:
            end = span.local(self.until)
        if self.until and end <= start:
            cause = f"{self.called} would be gone before it comes"
            raise self.error("until", cause, "make until later than from")
        if self.fade > end - start + 1e-9:
            cause = f"the fade is longer than the {tidy(round(end - start, 6))} s that it shows for"
            raise self.error("fade", cause, "use a shorter fade")

    @property
    def called(self) -> str:
        """For messages."""
        return f"{self.home}.{self.name or self.mark}"

    @property
    def scales(self) -> dict[str, Scale]:
        """The channels that follow a field, by their paths."""
        return dict(_scales_in(self))

    def with_scales(self, change: Callable[[str, Scale], Scale]) -> Self:
        """`change` is given each of `scales`, with its path."""
        layer = self
        for path, scale in self.scales.items():
            name, _, inner = path.partition(".")
            changed: Section = change(path, scale)
            if inner:
                changed = getattr(layer, name).replace(**{inner: changed})
            layer = layer.replace(**{name: changed})
        return layer

    @property
    def formulas(self) -> dict[str, Formula]:
        """By their paths."""
        return {f"{path}.by": scale.by for path, scale in self.scales.items()}

    @property
    def shows_board(self) -> bool:
        """Whether the camera should fit the whole of a finite board."""
        return False

    @property
    def shows_walker(self) -> int:
        """How plainly it shows where the walker is, from 0. The camera follows the plainest."""
        return 0

    @property
    def walkers_bend(self) -> Bend | None:
        """For a line that the walker should keep to."""
        return None

    @property
    def has_gradients(self) -> bool:
        """Whether it shades wide areas, which a video must keep from banding."""
        return self.glow is not None

    @property
    def uses_margin(self) -> bool:
        """Whether anything of it is placed by the canvas's margin."""
        return False

    def room(self, context: MarkContext) -> dict[str, float]:
        """What it needs of any margins that it is placed in, as shares of the shorter side."""
        return {}

    def check_among(self, layers: Sequence[Layer], simulation: Simulation) -> None:
        """Refuse a reference to another layer that leads nowhere."""

    @property
    def fields(self) -> set[str]:
        """Those without which it draws nothing on a square."""
        return {name for formula in self.formulas.values() for name in formula.needed_names}

    def samples(self, run_samples: RunSamples) -> Samples:
        """Samples of the kind that its channels are read on."""
        return run_samples.survey if self.shows_board else run_samples.rows

    def reads_rows(self, in_full: bool) -> bool:
        """Whether it needs the run's table, which a huge game has no room for."""
        return False

    @property
    def whole_opacity(self) -> float:
        return 1 if isinstance(self.opacity, Scale) else self.opacity

    def ignores(self, simulation: Simulation) -> tuple[str, ...]:
        """Which of reveal and trail make no difference to it."""
        return ()

    def unused_settings_for(self, simulation: Simulation) -> dict[str, str]:
        """Like `unused_settings`, for those that depend on the simulation."""
        unused = dict.fromkeys(self.ignores(simulation), "it changes nothing that this layer draws")
        for name, scale in self.scales.items():
            # along is what an automatic colour has, so it cannot be held against anyone.
            if scale.at == "middle" and not self.reads_on_moves:
                unused[f"{name}.at"] = "only paths and links are read along their lines"
            if (
                isinstance(scale, ColourScale)
                and scale.takes_players_colours
                and simulation.has_colours
            ):
                why = "each has its own colour, unless there is a palette or a hue"
                unused[f"{name}.wave"] = unused[f"{name}.domain"] = unused[f"{name}.steps"] = why
        return unused

    def meaningless_fields(self, simulation: Simulation) -> dict[str, str]:
        if simulation.has_routes:
            return {
                "faction": "in a walk, where it is always 0: try step",
                "attacked": "in a walk, where it is always 0: try visited",
            }
        return {
            "direction": "for factions, which make no moves: try angle",
            "walker": "for factions, where it is always 0: try faction",
        }

    def warnings_for(self, simulation: Simulation) -> dict[str, str]:
        return {
            path: f"reads {field}, but {field} has no meaning {why}"
            for path, formula in self.formulas.items()
            for field, why in self.meaningless_fields(simulation).items()
            if field in formula.names
        }

    def fitted_to(self, simulation: Simulation) -> Self:
        """Refuse a simulation that this cannot draw, and fill in what depends on it."""
        return self.with_scales(lambda _, scale: scale.fitted_to(simulation))

    def seeded(self, seed: int) -> Self:
        return self.with_scales(lambda _, scale: scale.replace(by=scale.by.seeded(seed)))

    def needs_a_walk(self, simulation: Simulation, what: str) -> None:
        if not simulation.has_routes:
            cause = f"{what} needs a walk, and factions make no moves"
            raise self.error("mark", cause, "use the marks cells, dots or pieces")

    def memory_bytes(self, context: MarkContext, is_recorded: bool) -> float:
        """About what drawing it takes. `is_recorded` if all its shapes are held, as for a PDF."""
        return 0

    def shapes(self, context: MarkContext) -> Iterator[Shape]:
        raise NotImplementedError

    def inputs(self, context: MarkContext) -> MarkContext:
        """The context without what makes no difference to its shapes, so that a film can tell
        when they need not be made again."""
        return context

    def group(self, context: MarkContext, presence: float = 1) -> Group:
        opacity = self.whole_opacity * presence
        shapes = tuple(self.shapes(context)) if opacity else ()
        group = Group(
            id=context.group_id,
            name=self.name or self.mark,
            view=context.view,
            shapes=shapes,
            opacity=opacity,
            blend=self.blend,
            notices=tuple(context.notices),
        )
        return self.glow.added_to(group) if self.glow else group


def _scales_in(section: Section) -> Iterator[tuple[str, Scale]]:
    for name in section.settings:
        value = getattr(section, name)
        if isinstance(value, Scale):
            yield name, value
        elif isinstance(value, Section):
            yield from ((f"{name}.{inner}", scale) for inner, scale in _scales_in(value))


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
        return super().formulas | ({"where": self.where} if self.where else {})

    def seeded(self, seed: int) -> Self:
        layer = super().seeded(seed)
        if self.where is None:
            return layer
        where = self.where.seeded(seed)
        return layer.replace(where=where).with_scales(lambda _, scale: scale.replace(where=where))

    def is_drawn(self, samples: Samples) -> Array:
        """Which samples it draws: those where `where` is true, and its channels have values."""
        chosen = np.ones(len(samples), bool)
        if self.where:
            chosen &= Field(self.where).is_true(samples, self.place("where"))
        for scale in self.scales.values():
            if any(samples.lacks(name) is not None for name in scale.by.names):
                chosen &= ~np.isnan(scale.field.values(samples, scale.place("by")))
        return chosen

    def drawn_rows(self, samples: Samples, rows: Array) -> Array:
        return np.asarray(rows[self.is_drawn(samples)[rows]])


class DataLayer(SelectiveLayer):
    """A mark with one item for each move, square or patch, whose channels can follow fields."""

    opacity = setting(OPACITY_CHANNEL, 1, "From 0 to 1. Overlaps within the layer do not darken.")
    color: Colour | Scale | None = setting(
        Nullable(COLOUR_CHANNEL, "auto"),
        None,
        "auto is the factions' or walkers' colours, or a wave over a lone walk.",
    )

    def reads_rows(self, in_full: bool) -> bool:
        names = (name for formula in self.formulas.values() for name in formula.names)
        return not self.shows_board or any(name in TABLE_FIELDS for name in names)

    @property
    def shows_walker(self) -> int:
        return 0 if self.shows_board else 1

    def ignores(self, simulation: Simulation) -> tuple[str, ...]:
        return ("reveal", "trail") if self.shows_board else ()

    def inputs(self, context: MarkContext) -> MarkContext:
        ignored: dict[str, Any] = dict.fromkeys(self.ignores(context.run.simulation))
        under = context.under if self.looks_under else context.under._replace(groups=())
        return context._replace(layers=(), under=under, **ignored)

    @property
    def looks_under(self) -> bool:
        """Whether its colours depend on what is drawn below it."""
        return False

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
        natural: Plain = {}
        if simulation.has_routes:
            natural = {"by": "walker"} if simulation.has_colours else WAVY
        scale = COLOUR_CHANNEL.read(to_node(natural, self.place()), "")
        return self.replace(color=scale.fitted_to(simulation))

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
