"""Channels: the colours, widths and opacities that are either constant or follow a field.

A channel that follows a field is a `Scale`, which works in three stages:

1. Its formula, `by`, gives a number at each sample.
2. A ramp over its domain, or a sine wave, turns that number into t, from 0 to 1.
3. A subclass turns t into a colour, a width or an opacity.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Self, cast

from render.base import limits
from render.base.colour import LIGHT_INK, WHITE, Colour, Rgba, blend, from_hsv, gradient, ink_for
from render.base.lazy import Array, np
from render.base.named_tuple import NamedTuple
from render.formulas.formula_type import FormulaType
from render.formulas.terms import Formula
from render.schema.colours import ColourType, is_channel_list
from render.schema.containers import Either, Nullable, Pair
from render.schema.lengths import LengthType, PageLength
from render.schema.nodes import MappingNode, Node, Plain, SequenceNode, to_node, to_text, word_of
from render.schema.scalars import Choice, Number, SteppedInteger
from render.schema.sections import Record, Section, optional_setting, setting
from render.schema.value_type import Affects, ValueType
from render.sim.run import Simulation
from render.sim.tables.picture import BoardPicture
from render.style.scales.fields import (
    CLOCK_FIELDS,
    FIELDS,
    FieldFormula,
    PictureReading,
    moment_of,
    owner_fields,
    positional_fields,
)
from render.style.scales.palettes import PaletteBlend, PaletteType, is_palette, named_palette

if TYPE_CHECKING:
    from render.style.samples import Samples

# Value types that many settings use.
FRACTION = Number(0, 1, fraction=True, usual=(0, 1))
WIDTH = LengthType(0, 100, usual=(0, 1), unit="cells")
POINT = Pair(Number(-1e9, 1e9, usual=(-40, 40), unit="cells"), "[x, y]")

# How many values are mapped at once, which bounds the size of the temporary arrays.
_CHUNK_SIZE = 100_000
# The length of the classic walk, on which the automatic wavelength was tuned.
_TRAPPED_KNIGHT_SQUARES = 2016
# The steps that are suggested for a plotter, and what a colour must be like to be quoted with them.
_FEW_STEPS = 4
_LONGEST_EXAMPLE = 100
_NEEDS_NO_QUOTES = r"[\w\s{}\[\]:,.-]*"
# The fractions of a shot that stand for all of it. No two are a simple fraction apart, so that
# something which repeats does not seem to hold still.
SAMPLED_FRACTIONS = (0, 0.137, 0.382, 0.571, 0.809, 1)


class Theme(NamedTuple):
    """The colours of a panel that every `auto` colour is derived from."""

    background: Colour
    # The colour of each player. It is empty if they have none, as with a lone walker.
    players: tuple[Colour, ...]
    # The name of the palette that a scale uses if it names none.
    palette: str
    # The opaque colour that shows through the background, if the panel lies on a coloured page.
    backdrop: Colour | None = None

    @property
    def ink(self) -> Colour:
        """A dark or a light colour, whichever shows better on the background."""
        return Colour(*ink_for(self.on_backdrop(np.array(self.background))).tolist())

    def ink_on(self, backing: Colour | None) -> Colour:
        """Return a dark or a light colour, whichever shows better on a backing, if there is one."""
        if backing is None or not backing.alpha:
            return self.ink
        behind = self.background.over(self.backdrop or WHITE)
        return self._replace(background=backing.over(behind)).ink

    def on_backdrop(self, colours: Rgba) -> Rgba:
        """Return colours of the panel as they are seen, with the backdrop showing through them."""
        if self.backdrop is None:
            return colours
        alphas = colours[..., 3:] / 255
        seen = np.rint(colours * alphas + np.array(self.backdrop) * (1 - alphas)).astype(np.uint8)
        seen[..., 3] = 255
        return np.asarray(seen)

    def player_colours(self, count: int) -> tuple[Colour, ...]:
        """Return a colour for each of `count` players: their own, or else the ink."""
        return self.players or (self.ink,) * count


def palette_for(background: Colour) -> str:
    """Return the name of the default palette that suits a background."""
    is_dark = ink_for(np.array(background)).tolist() == list(LIGHT_INK)
    return "night" if is_dark else "paper"


class Wave(Section):
    """A sine wave that makes t rise and fall as the field grows.

    t = (1 + sin(2π · (phase + value / length))) / 2
    """

    length: float | None = setting(
        Nullable(Number(1e-6, usual=(2, 120), unit="cells"), "auto"),
        None,
        "The distance from one crest of the wave to the next. auto suits the field's range.",
        "the field's units",
    )
    phase: float = setting(
        Number(usual=(0, 1), unit="turns"),
        0,
        "How far the wave is shifted. A track from 0 to 1 makes it flow through one cycle.",
        "turns",
    )


class Scale(Section):
    """A colour, a width or an opacity can follow a field.

    The field's value first becomes a number t, from 0 to 1, and then t picks the result.
    """

    # Its layer's `where`, if the layer has one. `bind` sets this.
    where: Formula | None = None
    # The value that the field `time` reaches in its shot. `at_moment` sets this.
    last_time: float = 0
    # The scene's picture, if the formula reads that as data. `fitted_to` sets this.
    picture: BoardPicture | None = None

    by: Formula = setting(
        Nullable(FormulaType(FIELDS), "auto"),
        None,
        "The field or formula to follow. auto is manhattan for a walk, faction for factions, and "
        "value for a colouring.",
    )
    center: tuple[float, float] = setting(
        POINT,
        [0, 0],
        "The point that distances and angles are measured from.",
        "cells",
        affects=Affects.FIELD,
    )
    p: float = setting(
        Number(0.05, 1000, usual=(0.3, 6)),
        2,
        "The exponent of the field minkowski.",
        affects=Affects.FIELD,
    )
    wave: Wave | None = setting(
        Nullable(Record(Wave, "length")),
        None,
        "A wave that makes t rise and fall as the field grows: a length, or {length, phase}.",
    )
    domain: tuple[float, float] | None = setting(
        Nullable(Pair(Number(-1e300, 1e300), "[from, to]"), "auto"),
        None,
        "The field's values at t = 0 and t = 1, when there is no wave. auto is the field's range "
        "over the whole simulation.",
    )
    at: str = setting(
        Choice("place", ("start", "middle", "along")),
        "start",
        "Where on each move the field is read: at its start, at its middle, or all along it.",
        affects=Affects.PATHS,
    )
    steps: int | None = optional_setting(
        Nullable(SteppedInteger(2, 1000, usual=(2, 12))),
        None,
        "The number of equal bands that t is cut into. A palette of N colours in N steps gives "
        "exactly those colours.",
    )

    # Checking and completing its settings.

    def _values(self) -> tuple[Any, ...]:
        return self.where, self.last_time, self.picture, *super()._values()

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
        by = self.by or Formula.named(simulation.default_field)
        source = simulation.data.source if simulation.data and "data" in by.names else None
        return self.replace(by=by, picture=source if isinstance(source, BoardPicture) else None)

    def with_common_domain(self, uses: Sequence[tuple[Scale, Samples]]) -> Self:
        """Return the scale with one domain and one wavelength that suit all of `uses`.

        Each use is a scale with the samples that it is read on. This lets several panels give the
        same colour to the same value.
        """
        if self.domain or (self.wave and self.wave.length):
            return self
        ends = [end for scale, samples in uses for end in scale.extremes(samples)]
        low, high = min(ends), max(ends)
        if self.wave is None:
            return self.replace(domain=(low, high))
        population = max(scale._domain_samples(samples).population for scale, samples in uses)
        length = _auto_wavelength(high - low, population)
        return self.replace(domain=(low, high), wave=self.wave.replace(length=length))

    # Pens.

    @property
    def may_need_many_pens(self) -> bool:
        """Whether it is likely to give more colours than a plotter has pens."""
        return False

    @property
    def pen_advice(self) -> str:
        """What the user can do to get fewer colours from it, or "" if it gives none."""
        return ""

    # Time.

    @property
    def names(self) -> frozenset[str]:
        """The fields that its formula and its layer's `where` read."""
        return self.by.names | self.where.names if self.where else self.by.names

    def at_moment(self, moment: Mapping[str, float], last_time: float) -> Self:
        """Return the scale at a moment of a shot, in which `time` runs up to `last_time`."""
        where = self.where and self.where.at(moment)
        return self.replace(by=self.by.at(moment), where=where, last_time=last_time)

    def through_shot(self) -> tuple[Self, ...]:
        """Return the scale at a few moments of its shot, which are the same for every frame.

        A line that is cut up to suit all of these keeps its geometry while its colours change.
        """
        if CLOCK_FIELDS.isdisjoint(self.names):
            return (self,)
        moments = (moment_of(part * self.last_time, part) for part in SAMPLED_FRACTIONS)
        return tuple(self.at_moment(moment, self.last_time) for moment in moments)

    # From samples to t.

    @property
    def field(self) -> FieldFormula:
        """Its formula, with the settings that the formula's values depend on."""
        return FieldFormula(self.by, self.center, self.p, self.where, self.picture_reading)

    @property
    def picture_reading(self) -> PictureReading | None:
        """How it reads the scene's picture between the squares, if it does."""
        return PictureReading(self.picture) if self.picture and self.at == "along" else None

    @property
    def follows_owner(self) -> bool:
        """Whether its formula is just one field that depends on a square's owner alone."""
        term = self.by.term
        return isinstance(term, str) and FIELDS[term].depends_only_on_owner

    def extremes(self, samples: Samples) -> tuple[float, float]:
        """Return the ends of its domain: those that were set, or else the field's range."""
        if self.domain:
            return self.domain
        return self.field_range(samples) or (0, 1)

    def field_range(self, samples: Samples) -> tuple[float, float] | None:
        """Return its field's lowest and highest values, or None if it has no value anywhere."""
        values = self.field.values_in_domain(self._domain_samples(samples), self.place("by"))
        if not len(values):
            return None
        return float(values.min()), float(values.max())

    def _domain_samples(self, samples: Samples) -> Samples:
        """Return the samples that its automatic domain covers, when it is read on `samples`."""
        if self.by.needed_names == self.by.names:
            return samples.domain_for(self.by.names)
        # The formula reads further fields on some squares, so one sample per owner is not enough.
        return samples.domain_for(self.by.needed_names - owner_fields())

    def t_function(self, samples: Samples) -> Callable[[Array], Array]:
        """Return a function from the field's values to t. `samples` decide an automatic domain.

        The function reads no cache, and so is safe on any thread.
        """
        smooth = self._smooth_t_function(samples)
        steps = self.steps
        if steps is None:
            return smooth

        def stepped(values: Array) -> Array:
            # A value on the edge of a band may have been rounded to just under it.
            bands = np.floor(smooth(values) * steps + 1e-9)
            return np.asarray(np.minimum(bands / (steps - 1), 1))

        return stepped

    def _smooth_t_function(self, samples: Samples) -> Callable[[Array], Array]:
        if self.wave and self.wave.length:
            return partial(_wave, self.wave.length, self.wave.phase)
        low, high = self.extremes(samples)
        if self.wave:
            length = _auto_wavelength(high - low, self._domain_samples(samples).population)
            return partial(_wave, length, self.wave.phase)
        return partial(_ramp, low, high)

    # From samples to colours or numbers.

    def values(self, samples: Samples, theme: Theme) -> Array:
        """Return a colour or a number for each sample."""
        return samples.cached(_scale_values, self, theme)

    def map_values(self, values: Array, samples: Samples, theme: Theme) -> Array:
        """Return a colour or a number for each of some values of its field.

        `samples` decide an automatic domain, and need not correspond to `values`.
        """
        raise NotImplementedError

    def map_distinct(
        self, distinct: Array, indices: Array, samples: Samples, theme: Theme
    ) -> Array:
        """Return `map_values` of `distinct[indices]`, mapping each distinct value only once."""
        distinct = np.nan_to_num(distinct)  # A sample that has no value is not drawn.
        starts = range(0, max(1, len(distinct)), _CHUNK_SIZE)
        chunks = (distinct[start : start + _CHUNK_SIZE] for start in starts)
        mapped = np.concatenate([self.map_values(chunk, samples, theme) for chunk in chunks])
        return mapped.take(indices, axis=0)

    def t_levels(self, samples: Samples) -> Array:
        """Return t at each sample, scaled to run from 0 to 255."""
        values = np.nan_to_num(self.field.values(samples, self.place("by")))
        return 255 * self.t_function(samples)(values)

    def levels(self, samples: Samples, theme: Theme) -> Array:
        """Return its results scaled from 0 to 255, so that one tolerance suits every scale."""
        return self.t_levels(samples)


def _scale_values(samples: Samples, scale: Scale, theme: Theme) -> Array:
    # A field's values repeat across a board, and a film maps the same field in every frame.
    distinct, indices = scale.field.distinct(samples, scale.place("by"))
    return scale.map_distinct(distinct, indices, samples, theme)


def _auto_wavelength(extent: float, population: int) -> float:
    """Return a wavelength for a field whose values span `extent`, over `population` squares.

    It fits 1.25 waves across the trapped knight, and up to three times as many across larger runs.
    """
    relative_size = max(1, population / _TRAPPED_KNIGHT_SQUARES)
    waves = 1.25 * min(3, relative_size**0.125)
    return float(max(abs(extent) / waves, 1e-6))


def _ramp(low: float, high: float, values: Array) -> Array:
    """Map values linearly, so that `low` is 0 and `high` is 1, and clamp the result."""
    with np.errstate(over="ignore"):
        return np.asarray(np.clip((values - low) / (high - low or 1), 0, 1))


def _wave(length: float, phase: float, values: Array) -> Array:
    return np.asarray((1 + np.sin(math.tau * (phase + values / length))) / 2)


class ColourScale(Scale):
    """A colour that follows a field, through a palette or a range of hues."""

    hue: tuple[float, float] | None = setting(
        Nullable(Pair(Number(-1000, 1000, usual=(0, 1), unit="turns"), "[from, to]")),
        None,
        "The HSV hues at t = 0 and t = 1, in place of a palette.",
        "turns",
        replaces="palette",
        affects=Affects.PATHS,
    )
    saturation: float = setting(FRACTION, 1, "The HSV saturation of a range of hues, from 0 to 1.")
    value: float = setting(FRACTION, 1, "The HSV brightness of a range of hues, from 0 to 1.")
    palette: str | tuple[Colour, ...] | PaletteBlend | None = setting(
        Nullable(PaletteType(), "auto"),
        None,
        "The colours that t runs through. Give a palette's name, with _r to reverse it; colours to "
        "blend in OKLab, as a list or joined by hyphens; or a .gpl, .ase, .hex, .pal or paint.net "
        ".txt file. auto is the players' own colours for the fields faction and walker, and "
        "otherwise night or paper, to suit the background.",
        replaces="hue",
        affects=Affects.PATHS,
    )

    def resolved(self) -> Self:
        if self.hue and self.palette:
            raise self.error("palette", "a colour takes hue or palette, not both", "remove one")
        return super().resolved()

    def unused_settings(self) -> dict[str, str]:
        unused = super().unused_settings()
        is_palette_of_hues = isinstance(self.palette, str) and named_palette(self.palette).hues
        if not (self.hue or is_palette_of_hues):
            why = "it goes with hue, and this colour has a palette"
            unused["saturation"] = unused["value"] = why
        return unused

    @property
    def follows_players(self) -> bool:
        """Whether its field is just the index of a faction or a walker."""
        term = self.by.term
        return isinstance(term, str) and FIELDS[term].is_player_index

    @property
    def follows_class(self) -> bool:
        """Whether its field is just a whole number that stands for a class of squares."""
        term = self.by.term
        return isinstance(term, str) and FIELDS[term].is_class

    @property
    def may_need_many_pens(self) -> bool:
        changes_steadily = self.by.term in ("step", "label", *positional_fields())
        is_photograph = self.by.term == "data" and self.picture is not None
        has_few_steps = self.steps is not None and self.steps <= limits.PENS.most
        return (changes_steadily or is_photograph) and not has_few_steps

    @property
    def pen_advice(self) -> str:
        if self.steps:
            return f"lower its colour's steps from {self.steps} to {_FEW_STEPS}"
        # The colour may be a default or a shorthand, with no braces to add the steps to.
        stepped = Record(ColourScale).write_briefly(self) | {"steps": _FEW_STEPS}
        example = to_text(to_node(stepped, self.place()))
        advice = f"add steps: {_FEW_STEPS} to its colour"
        if len(example) > _LONGEST_EXAMPLE or not re.fullmatch(_NEEDS_NO_QUOTES, example):
            return advice
        return f"{advice}, as in color: {example}"

    @property
    def takes_players_colours(self) -> bool:
        """Whether each faction or walker is drawn in its own colour, in place of a palette's."""
        return self.follows_players and not (self.hue or self.palette)

    def map_values(self, values: Array, samples: Samples, theme: Theme) -> Rgba:
        if self.takes_players_colours and theme.players:
            return np.asarray(np.array(theme.players, np.uint8)[values.astype(int)])
        return self.colours_at(self.t_function(samples)(values), theme)

    def extremes(self, samples: Samples) -> tuple[float, float]:
        low, high = super().extremes(samples)
        is_cyclic = isinstance(self.palette, str) and named_palette(self.palette).is_cyclic
        if is_cyclic and self.follows_players and not (self.domain or self.wave):
            # The last player stops short of the palette's end, which is the first player's colour.
            return low, high + 1
        return low, high

    def levels(self, samples: Samples, theme: Theme) -> Array:
        return self.values(samples, theme)

    def colours_at(self, t: Array, theme: Theme) -> Rgba:
        """Return N × 4 bytes: the colour at each of N values of t."""
        if isinstance(self.palette, PaletteBlend):
            start, end, fraction = self.palette
            first_colours = self.replace(palette=start).colours_at(t, theme)
            return blend(first_colours, self.replace(palette=end).colours_at(t, theme), fraction)
        if isinstance(self.palette, tuple):
            return gradient(cast(tuple[Colour, ...], self.palette), t)
        palette = named_palette(self.palette or theme.palette)
        if hues := self.hue or palette.hues:
            first, last = hues
            return from_hsv(first + t * (last - first), self.saturation, self.value)
        return gradient(palette.colours, t)


class PictureColour(Scale):
    """The colour of the scene's picture, which is typed as `color: picture`.

    It follows `data` all along each move, and reads that as a colour in place of a luminance.
    """

    def unused_settings(self) -> dict[str, str]:
        return {}

    @property
    def may_need_many_pens(self) -> bool:
        return True

    @property
    def pen_advice(self) -> str:
        return f"replace color: picture with color: {{by: data, steps: {_FEW_STEPS}}}"

    def require_picture(self) -> None:
        """Refuse this colour, once it is fitted, if the scene has no picture."""
        if self.picture is None:
            cause = "this colour is read from a picture, and none is given as data"
            raise self.error("", cause, "give one at the top level, like data: face.jpg")

    @property
    def picture_reading(self) -> PictureReading | None:
        return PictureReading(self.picture, in_colour=True) if self.picture else None

    def map_values(self, values: Array, samples: Samples, theme: Theme) -> Rgba:
        return _unpacked(values)

    def t_levels(self, samples: Samples) -> Array:
        """Return its colours, since it has no t."""
        return _unpacked(np.nan_to_num(self.field.values(samples, self.place()))).astype(float)


def _unpacked(numbers: Array) -> Rgba:
    """Return the opaque colour of each number 0xRRGGBB."""
    words = numbers.astype(np.uint32) << 8 | 255
    return words.astype(">u4").view(np.uint8).reshape(-1, 4)


class NumberScale(Scale):
    """A number that follows a field."""

    # The numbers at t = 0 and t = 1. Each subclass declares this setting.
    range: tuple[float, float]

    def map_values(self, values: Array, samples: Samples, theme: Theme) -> Array:
        first, last = self.range
        return first + self.t_function(samples)(values) * (last - first)


class WidthScale(NumberScale):
    """A width that follows a field."""

    range = setting(
        Pair(WIDTH, "[from, to]"), [0.08, 0.4], "The widths at t = 0 and t = 1.", "cells"
    )


class OpacityScale(NumberScale):
    """An opacity that follows a field."""

    range = setting(Pair(FRACTION, "[from, to]"), [0.1, 1], "The opacities at t = 0 and t = 1.")


class PictureColourType(ValueType[PictureColour]):
    """The value type of the word `picture`, as a colour."""

    noun = "the picture's colour"

    def read(self, node: Node, where: str) -> PictureColour:
        settings = to_node({"by": "data", "at": "along"}, node.place)
        return Record(PictureColour).read(settings, where)

    def write(self, value: PictureColour) -> Plain:
        return "picture"

    def schema(self) -> dict[str, Any]:
        return {"enum": ["picture"]}


_PICTURE_COLOUR = PictureColourType()


class _ColourChannelType(Either):
    """The value type of a colour that is constant, is a scale, or is that of the picture."""

    def type_of(self, value: Any) -> ValueType[Any]:
        return _PICTURE_COLOUR if isinstance(value, PictureColour) else super().type_of(value)

    def read(self, node: Node, where: str) -> Any:
        if word_of(self.expanded(node)) == "picture":
            return _PICTURE_COLOUR.read(node, where)
        return super().read(node, where)

    def schema(self) -> dict[str, Any]:
        return {"anyOf": [*super().schema()["anyOf"], _PICTURE_COLOUR.schema()]}

    def expanded(self, node: Node) -> Node:
        """Treat a palette's name, or a list of colours, as a scale with that palette."""
        is_list_of_colours = isinstance(node, SequenceNode) and not is_channel_list(node)
        if is_list_of_colours or is_palette(node):
            return MappingNode({}, node.place).put("palette", node)
        return node

    def self_contained(self, node: Node) -> Node:
        scale = self.expanded(node)
        if isinstance(scale, MappingNode) and (palette := scale.get("palette")):
            return scale.put("palette", PaletteType().self_contained(palette))
        return node

    def can_interpolate(self, start: Any, end: Any) -> bool:
        if isinstance(start, ColourScale) and isinstance(end, ColourScale):
            return bool(start.palette and end.palette) and start.replace(palette=end.palette) == end
        return super().can_interpolate(start, end)

    def interpolate(self, start: Any, end: Any, t: float) -> Any:
        if isinstance(start, ColourScale):
            return start.replace(palette=PaletteType().interpolate(start.palette, end.palette, t))
        return super().interpolate(start, end, t)


# The value types of the settings that are channels.
COLOUR_CHANNEL = _ColourChannelType(ColourType(), Colour, Record(ColourScale), MappingNode)
WIDTH_CHANNEL = Either(WIDTH, float | PageLength, Record(WidthScale), MappingNode)
OPACITY_CHANNEL = Either(FRACTION, float, Record(OpacityScale), MappingNode)

Channel = Colour | float | Scale


def read(channel: Channel, samples: Samples, theme: Theme) -> Array:
    """Return a channel's value at each of N samples: N × 4 bytes for a colour, or N numbers."""
    if isinstance(channel, Scale):
        return channel.values(samples, theme)
    constant = np.array(channel, np.uint8 if isinstance(channel, Colour) else np.float64)
    return np.broadcast_to(constant, (len(samples), *constant.shape))


def faded(colours: Rgba, opacities: Array) -> Rgba:
    """Return colours with their alphas multiplied by opacities. The two arrays are broadcast."""
    shape = np.broadcast(colours[..., 3], opacities).shape
    colours = np.array(np.broadcast_to(colours, (*shape, 4)))
    colours[..., 3] = colours[..., 3] * opacities + 0.5
    return colours
