"""Channels: a colour, width or opacity that is constant, or follows a field."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple, Self

from render.base.colour import LIGHT_INK, Colour, Rgba, from_hsv, gradient, ink_for
from render.base.lazy import Array, np
from render.formulas.parser import FormulaType
from render.formulas.terms import Formula
from render.schema.colours import ColourType, is_channel_list
from render.schema.containers import Either, Nullable, Pair
from render.schema.lengths import LengthType, PageLength
from render.schema.nodes import MappingNode, Node, SequenceNode
from render.schema.scalars import Choice, Number, SteppedInteger
from render.schema.sections import Record, Section, optional_setting, setting
from render.schema.value_type import Affects
from render.sim.run import Simulation
from render.style.samples import Samples
from render.style.scales.fields import FIELDS, Field, positional_fields
from render.style.scales.palettes import PaletteType, is_palette, named_palette

FRACTION = Number(0, 1, fraction=True, usual=(0, 1))
WIDTH = LengthType(0, 100, usual=(0, 1), unit="cells")
POINT = Pair(Number(-1e9, 1e9, usual=(-40, 40), unit="cells"), "[x, y]")
_CHUNK = 100_000


class Theme(NamedTuple):
    """What colours left at auto depend on."""

    background: Colour
    players: tuple[Colour, ...]
    palette: str

    @property
    def ink(self) -> Colour:
        return Colour(*ink_for(np.array(self.background)).tolist())


def palette_for(background: Colour) -> str:
    is_dark = ink_for(np.array(background)).tolist() == list(LIGHT_INK)
    return "night" if is_dark else "paper"


class Wave(Section):
    """t = (1 + sin(2π · (phase + value / length))) / 2"""

    length: float | None = setting(
        Nullable(Number(1e-6, usual=(2, 120), unit="cells"), "auto"),
        None,
        "From one crest to the next. auto suits the field's range.",
        "the field's units",
    )
    phase: float = setting(Number(usual=(0, 1), unit="turns"), 0, "Shifts the wave.", "turns")


class Scale(Section):
    """Turns a field into t, from 0 to 1."""

    # Its layer's, if that has one.
    where: Formula | None = None

    by: Formula = setting(
        Nullable(FormulaType(FIELDS), "auto"),
        None,
        "A field or a formula. auto is manhattan for a walk, and faction for factions.",
    )
    center: tuple[float, float] = setting(
        POINT, [0, 0], "Where the field is measured from.", "cells", affects=Affects.FIELD
    )
    p: float = setting(
        Number(0.05, 1000, usual=(0.3, 6)), 2, "The exponent of minkowski.", affects=Affects.FIELD
    )
    wave: Wave | None = setting(Nullable(Record(Wave, "length")), None, "Makes t rise and fall.")
    domain: tuple[float, float] | None = setting(
        Nullable(Pair(Number(-1e300, 1e300), "[from, to]"), "auto"),
        None,
        "Without a wave, the values at t = 0 and t = 1. auto is the whole simulation's range.",
    )
    at: str = setting(
        Choice("place", ("start", "middle", "along")),
        "start",
        "Where on a move the field is read.",
        affects=Affects.PATHS,
    )
    steps: int | None = optional_setting(
        Nullable(SteppedInteger(2, 1000, usual=(2, 12))),
        None,
        "Cuts t into this many equal bands. N colours in N steps are exactly those colours.",
    )

    def _values(self) -> tuple[Any, ...]:
        return self.where, *super()._values()

    def resolved(self) -> Self:
        if self.domain and self.domain[0] == self.domain[1]:
            raise self.error("domain", "a domain needs two different ends", "write it like [0, 40]")
        return self

    def unused_settings(self) -> dict[str, str]:
        unused = {}
        if "minkowski" not in self.by.names:
            unused["p"] = f"it is the exponent of minkowski, and by is {self.by.text}"
        if self.by.names.isdisjoint(positional_fields()):
            unused["center"] = f"{self.by.text} is not measured from anywhere"
        if self.wave and self.wave.length:
            unused["domain"] = "a wave with a length repeats for ever, and needs no domain"
        return unused

    def fitted_to(self, simulation: Simulation) -> Self:
        """Return the scale with `by: auto` replaced by the simulation's default field."""
        return self.replace(by=self.by or Formula.named(simulation.default_field))

    @property
    def field(self) -> Field:
        return Field(self.by, self.center, self.p, self.where)

    def extremes(self, samples: Samples) -> tuple[float, float]:
        if self.domain:
            return self.domain
        values = self.field.values(self._span(samples), self.place("by"))
        values = values[~np.isnan(values)]
        return (float(values.min()), float(values.max())) if len(values) else (0, 1)

    def _span(self, samples: Samples) -> Samples:
        if self.by.needed_names == self.by.names:
            return samples.spanned_by(self.by.names)
        return samples.spanned_by(self.by.needed_names - {"faction"})

    def t(self, values: Array, samples: Samples) -> Array:
        return self.to_t(samples)(values)

    def to_t(self, samples: Samples) -> Callable[[Array], Array]:
        """From the field's values to t. It reads no cache, and so is safe on any thread."""
        smooth = self._to_smooth_t(samples)
        steps = self.steps
        if steps is None:
            return smooth
        # A value on the edge of a band may have been rounded to just under it.
        return lambda values: np.minimum(np.floor(smooth(values) * steps + 1e-9) / (steps - 1), 1)

    def _to_smooth_t(self, samples: Samples) -> Callable[[Array], Array]:
        if self.wave and self.wave.length:
            return partial(_wave, self.wave.length, self.wave.phase)
        low, high = self.extremes(samples)
        if self.wave:
            length = _natural_length(high - low, self._span(samples).population)
            return partial(_wave, length, self.wave.phase)
        return partial(_ramp, low, high)

    def spanning(self, uses: Sequence[tuple[Scale, Samples]]) -> Self:
        """With one domain, and so one length of wave, for scales that are read on other samples."""
        if self.domain or (self.wave and self.wave.length):
            return self
        ends = [end for scale, samples in uses for end in scale.extremes(samples)]
        if self.wave is None:
            return self.replace(domain=(min(ends), max(ends)))
        population = max(scale._span(samples).population for scale, samples in uses)
        length = _natural_length(max(ends) - min(ends), population)
        return self.replace(domain=(min(ends), max(ends)), wave=self.wave.replace(length=length))

    def values(self, samples: Samples, theme: Theme) -> Array:
        """Return a colour or a number for each sample."""
        return samples.cached(_scale_values, self, theme)

    def looked_up(self, distinct: Array, rows: Array, samples: Samples, theme: Theme) -> Array:
        """Its values where the field has these rows of `distinct`."""
        distinct = np.nan_to_num(distinct)  # a sample with no value is not drawn
        chunks = (distinct[i : i + _CHUNK] for i in range(0, max(1, len(distinct)), _CHUNK))
        mapped = np.concatenate([self.mapped(chunk, samples, theme) for chunk in chunks])
        return mapped.take(rows, axis=0)

    def t_levels(self, samples: Samples) -> Array:
        return 255 * self.t(np.nan_to_num(self.field.values(samples, self.place("by"))), samples)

    def levels(self, samples: Samples, theme: Theme) -> Array:
        """Its values, from 0 to 255."""
        return self.t_levels(samples)

    def mapped(self, values: Array, samples: Samples, theme: Theme) -> Array:
        raise NotImplementedError


def _scale_values(samples: Samples, scale: Scale, theme: Theme) -> Array:
    # Fields on a board repeat, and a film maps the same field in every frame.
    distinct, rows = scale.field.distinct(samples, scale.place("by"))
    return scale.looked_up(distinct, rows, samples, theme)


def _natural_length(extent: float, population: int) -> float:
    """A wave and a quarter across the trapped knight, and a few more across larger walks."""
    waves = 1.25 * min(3, max(1, population / 2016) ** 0.125)
    return float(max(abs(extent) / waves, 1e-6))


def _ramp(low: float, high: float, values: Array) -> Array:
    with np.errstate(over="ignore"):
        return np.asarray(np.clip((values - low) / (high - low or 1), 0, 1))


def _wave(length: float, phase: float, values: Array) -> Array:
    return np.asarray((1 + np.sin(math.tau * (phase + values / length))) / 2)


class ColourScale(Scale):
    """A colour that follows a field."""

    hue: tuple[float, float] | None = setting(
        Nullable(Pair(Number(-1000, 1000, usual=(0, 1), unit="turns"), "[from, to]")),
        None,
        "The HSV hues at t = 0 and t = 1.",
        "turns",
        replaces="palette",
        affects=Affects.PATHS,
    )
    saturation: float = setting(FRACTION, 1, "Goes with hue.")
    value: float = setting(FRACTION, 1, "Goes with hue.")
    palette: str | tuple[Colour, ...] | None = setting(
        Nullable(PaletteType(), "auto"),
        None,
        "A name, with _r for its reverse; colours to blend in OKLab, as a list or joined by "
        "hyphens; or a .gpl, .ase, .hex, .pal or paint.net .txt file. auto is the factions' own "
        "colours by faction, and otherwise night or paper, to suit the background.",
        replaces="hue",
        affects=Affects.PATHS,
    )

    def resolved(self) -> Self:
        if self.hue and self.palette:
            raise self.error("palette", "a colour takes hue or palette, not both", "remove one")
        return super().resolved()

    @property
    def follows_players(self) -> bool:
        """Whether its field is just the index of a faction or a walker."""
        term = self.by.term
        return isinstance(term, str) and FIELDS[term].is_player

    @property
    def takes_players_colours(self) -> bool:
        """Whether each faction or walker is drawn in its own colour, in place of a palette's."""
        return self.follows_players and not (self.hue or self.palette)

    def unused_settings(self) -> dict[str, str]:
        unused = super().unused_settings()
        if not (self.hue or (isinstance(self.palette, str) and named_palette(self.palette).hues)):
            unused["saturation"] = unused["value"] = (
                "it goes with hue, and this colour has a palette"
            )
        return unused

    def mapped(self, values: Array, samples: Samples, theme: Theme) -> Rgba:
        if self.takes_players_colours and theme.players:
            return np.asarray(np.array(theme.players, np.uint8)[values.astype(int)])
        return self.colours_at(self.t(values, samples), theme)

    def colours_at(self, t: Array, theme: Theme) -> Rgba:
        if isinstance(self.palette, tuple):
            return gradient(self.palette, t)
        palette = named_palette(self.palette or theme.palette)
        if hues := self.hue or palette.hues:
            return self._between(hues, t)
        return gradient(palette.stops, t)

    def levels(self, samples: Samples, theme: Theme) -> Array:
        return self.values(samples, theme)

    def _between(self, hues: tuple[float, float], t: Array) -> Rgba:
        first, last = hues
        return from_hsv(first + t * (last - first), self.saturation, self.value)


class NumberScale(Scale):
    range: tuple[float, float]

    def mapped(self, values: Array, samples: Samples, theme: Theme) -> Array:
        return self.range[0] + self.t(values, samples) * (self.range[1] - self.range[0])


class WidthScale(NumberScale):
    """A width that follows a field."""

    range = setting(
        Pair(WIDTH, "[from, to]"), [0.08, 0.4], "The widths at t = 0 and t = 1.", "cells"
    )


class OpacityScale(NumberScale):
    """An opacity that follows a field."""

    range = setting(Pair(FRACTION, "[from, to]"), [0.1, 1], "The opacities at t = 0 and t = 1.")


class _ColourChannel(Either):
    def expanded(self, node: Node) -> Node:
        """A palette's name, or a list of colours, stands for a colour with that palette."""
        is_list = isinstance(node, SequenceNode) and not is_channel_list(node)
        if is_list or is_palette(node):
            return MappingNode({}, node.place).put("palette", node)
        return node


COLOUR_CHANNEL = _ColourChannel(ColourType(), Colour, Record(ColourScale), MappingNode)
WIDTH_CHANNEL = Either(WIDTH, float | PageLength, Record(WidthScale), MappingNode)
OPACITY_CHANNEL = Either(FRACTION, float, Record(OpacityScale), MappingNode)
WAVY: dict[str, Any] = {"wave": {}, "at": "along"}


def read(channel: Colour | float | Scale, samples: Samples, theme: Theme) -> Array:
    """A value for each sample: RGBA bytes for a colour, or a number."""
    if isinstance(channel, Scale):
        return channel.values(samples, theme)
    constant = np.array(channel, np.uint8 if isinstance(channel, Colour) else np.float64)
    return np.broadcast_to(constant, (len(samples), *constant.shape))


def faded(colours: Rgba, opacities: Array) -> Rgba:
    shape = np.broadcast(colours[..., 3], opacities).shape
    colours = np.array(np.broadcast_to(colours, (*shape, 4)))
    colours[..., 3] = colours[..., 3] * opacities + 0.5
    return colours
