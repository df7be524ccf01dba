"""The interface between a mark and the rest of the program.

A *mark* is a way of drawing, such as `path` or `dots`, and is a subclass of `Layer`. A *layer* is
one use of a mark in a scene. For each frame, a layer is given a `MarkContext` and yields shapes.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from enum import Enum, auto
from typing import TYPE_CHECKING, Any, NoReturn, Self, TypeVar, TypeVarTuple

from render.base.cache import require_plain_function
from render.base.colour import Rgba
from render.base.lattices import Box, Points
from render.base.lazy import Array
from render.base.named_tuple import NamedTuple
from render.draw.geometry.curve import Bend
from render.draw.pixels import BLENDS
from render.draw.viewport import Rect, Viewport
from render.formulas.terms import Formula
from render.schema.colours import ColourType
from render.schema.containers import Nullable
from render.schema.scalars import Amount, AmountType, Choice, Flag, Name, String
from render.schema.sections import InterpolatedRecord, Section, optional_setting, setting
from render.schema.value_type import Affects
from render.sim.run import Feature, Run, Simulation
from render.style.layers.costs import Workload
from render.style.layers.effects import Glow
from render.style.layers.visibility import FadeType, Time, TimeType, Visibility
from render.style.margins import Margins
from render.style.scales.channels import FRACTION, ColourScale, PictureColour, Scale, Theme
from render.style.scales.fields import FIELDS, TIME_FIELDS

if TYPE_CHECKING:
    from render.draw.picture import ByValue, Picture
    from render.draw.shapes import Outline, Shape
    from render.plugins.definitions import Definition
    from render.style.camera_state import CameraState
    from render.style.run_samples import RunSamples
    from render.style.samples import Samples

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")


class DrawnOn(Enum):
    """The squares that a layer draws on, and that its automatic domains cover."""

    # The squares that were visited or taken.
    RUN = auto()
    # Every square of the board.
    BOARD = auto()
    # Every square of the board, as one route in the order of the labels.
    SPIRAL = auto()


class TableUse(Enum):
    """When a layer reads the run's table of steps, which a huge game has no room for."""

    NEVER = auto()
    # Only when `reveal` or `trail` leaves out part of the run.
    IF_PARTLY_SHOWN = auto()
    # Only the first rows, as far as its `reveal`.
    UP_TO_REVEAL = auto()
    ALWAYS = auto()


class Traits(NamedTuple):
    """What the rest of the program may assume about a layer. The defaults are always safe."""

    drawn_on: DrawnOn = DrawnOn.RUN
    # False for what is fixed to the page, such as a title. The canvas's clip leaves that alone.
    is_on_board: bool = True
    # False for what is on the board but must stay legible, such as labels. It gets no copies.
    follows_symmetry: bool = True
    # It draws lines, so it can read a field along them, and `direction` always has a meaning.
    draws_lines: bool = False
    # A user who sets `reveal` or `trail` on a layer that does not follow it gets a warning.
    follows_reveal: bool = True
    follows_trail: bool = True
    # The canvas's margin decides where some of it goes.
    uses_margin: bool = False
    # How plainly it shows where the walker is. A camera follows the layers of the highest rank.
    # Pieces have 4, arrows 3, a path 2, and other marks on the visited squares 1.
    walker_rank: int = 0
    # The smoothing and rounding of a line that the walker should keep to.
    walker_bend: Bend | None = None
    table_use: TableUse = TableUse.NEVER
    # It shades wide areas smoothly, so a video must keep them from banding.
    has_gradients: bool = False
    # A further opacity for the whole layer, from 0 to 1.
    alpha: float = 1
    # It reads `context.layers`, or `context.under`. A film redraws it whenever those change.
    reads_other_layers: bool = True
    reads_picture_under: bool = True
    # It must be given each frame's time, with `Layer.at_time`, even if it reads no field of time.
    takes_time: bool = False

    @property
    def shows_board(self) -> bool:
        """Whether it covers the board, so that the camera should fit all of a finite one."""
        return self.drawn_on is not DrawnOn.RUN

    @property
    def ignored_settings(self) -> list[str]:
        """Those of "reveal" and "trail" that make no difference to it."""
        follows = {"reveal": self.follows_reveal, "trail": self.follows_trail}
        return [name for name, is_followed in follows.items() if not is_followed]


class Symbol(NamedTuple):
    """The shape that stands for a layer in a legend."""

    # A figure that is about 1 across and centred on (0, 0), or None for a line.
    outline: Outline | None = None
    is_dashed: bool = False
    has_arrow: bool = False


class Layer(Section):
    """The settings that every layer has, and the base class of the marks.

    To write a mark, declare its settings and implement `shapes`. The other methods that a mark
    may override all have defaults: `traits`, `fitted_to`, `check_references`, `check_under_lens`,
    `room`, `page_block`, `workload`, `legend_symbol` and `drawn_squares`.
    docs/architecture.md has a worked example.
    """

    # The simulation that it draws. `bind` sets this.
    simulation: Simulation
    # The scene's list that it is drawn with: "layers" or "overlay".
    home = "layers"

    mark: str = setting(String(), None, "What the layer draws.", affects=Affects.PATHS)
    name: str | None = setting(
        Nullable(Name(), ""),
        None,
        "A name for the layer, in paths and in SVG.",
        affects=Affects.PATHS,
    )
    opacity: float | Scale = setting(
        FRACTION, 1, "The opacity of the whole layer, from 0 to 1.", affects=Affects.COLOUR
    )
    reveal: Amount | None = setting(
        Nullable(AmountType(), "auto"),
        None,
        "This layer's own reveal. auto follows the scene's.",
        affects=Affects.REVEAL,
    )
    trail: Amount | None = setting(
        Nullable(AmountType(), "auto"),
        None,
        "This layer's own trail. auto follows the scene's.",
        affects=Affects.TRAIL,
    )
    label: str = optional_setting(
        String(), "", "Words that a legend shows beside this layer's colour and shape."
    )
    hidden: bool = optional_setting(
        Flag(), False, "A hidden layer is checked for mistakes, but is not drawn."
    )
    blend: str = optional_setting(
        Choice("blend", BLENDS, {"plus-lighter": "add"}),
        "normal",
        "How the layer is mixed with what is below it. The modes work on sRGB values, as in CSS.",
    )
    glow: Glow | None = optional_setting(
        Nullable(InterpolatedRecord(Glow, "radius")),
        None,
        "Light that spreads from the layer: a radius in cells, or {radius, strength}.",
    )
    # `from` is a Python keyword, so it cannot be assigned in the usual way.
    vars()["from"] = optional_setting(
        Nullable(TimeType(), "start"),
        None,
        'The time at which the layer appears. In a shot, "8 of film" counts from the start of the '
        "film.",
        "seconds",
        affects=Affects.TIMING,
    )
    until: Time | None = optional_setting(
        Nullable(TimeType(), "end"),
        None,
        "The time at which the layer is gone. A still with no time leaves out such a layer.",
        "seconds",
        affects=Affects.TIMING,
    )
    fade: float = optional_setting(
        FadeType(0, 1e6, usual=(0, 2), unit="seconds"),
        0,
        "How long the layer takes to fade in, and to fade out before its until.",
        "seconds",
        affects=Affects.TIMING,
    )

    # What a mark overrides.

    def shapes(self, context: MarkContext) -> Iterator[Shape]:
        """Yield what the layer draws in one frame, from the bottom up. Lengths are in cells."""
        raise NotImplementedError

    @property
    def definitions(self) -> Sequence[Definition]:
        """The plugins' code that it is drawn by, which a built-in mark has none of."""
        return ()

    @property
    def traits(self) -> Traits:
        """What the camera, the caches and the warnings may assume about this layer."""
        return Traits()

    def fitted_to(self, simulation: Simulation) -> Self:
        """Return the layer with the defaults that depend on the simulation filled in.

        This is called once, as the scene is read. Raise `self.error` if the mark cannot draw this
        simulation.
        """
        return self

    def check_references(self, layers: Sequence[Layer]) -> None:
        """Raise `self.error` if a setting names a layer that is not among `layers`."""

    def check_under_lens(self) -> None:
        """Raise `self.error` if it cannot be drawn under the camera's lens."""
        if self.traits.is_on_board:
            refuse_lens(self)

    def room(self, context: MarkContext) -> dict[str, float]:
        """Return the space that it needs in an automatic margin, such as {"top": 0.1}.

        The values are fractions of the page's shorter side.
        """
        return {}

    def clear_depths(self, margins: Margins) -> dict[str, float]:
        """Return how much of the margin it leaves, at each named position where it uses some.

        This is for a layer that writes beside the art, as axes do. A depth is measured in from the
        page's edge, as a fraction of the shorter side.
        """
        return {}

    def margin_leaving(self, side: str, depth: float) -> float:
        """Return the size of margin in which it leaves `depth` clear, on one side of the page."""
        return depth

    def page_block(self, context: MarkContext) -> Rect | None:
        """Return the part of the page that it fills, in pixels, if callouts should keep off it."""
        return None

    def workload(self, context: MarkContext) -> Workload:
        """Count what `shapes` would draw, without drawing it. Only a large mark needs to."""
        yield from ()

    @property
    def legend_symbol(self) -> Symbol:
        """What a legend draws beside its `label`. The default is a line, or else a cell."""
        from render.draw.shapes import Outline

        if self.traits.draws_lines:
            return Symbol()
        return Symbol(Outline.polygon(self.simulation.board.lattice.corners))

    def drawn_squares(self, context: MarkContext) -> tuple[Samples, Array] | None:
        """Return some samples and the indices of those that it draws, for a legend to count.

        This is None if it does not draw on squares.
        """
        return None

    def at_time(self, seconds: float) -> Self:
        """Return the layer as it is at a time in its shot. See `Traits.takes_time`."""
        return self

    # What follows from its settings.

    @property
    def path(self) -> str:
        """What messages call it, such as "layers.path"."""
        return f"{self.home}.{self.name or self.mark}"

    @property
    def pen_advice(self) -> str:
        """What to do if it has too many colours for a plotter, or "" if its colour is no scale."""
        colour = self.scales.get("color")
        return colour.pen_advice if colour else ""

    @property
    def covers_endless_board(self) -> bool:
        """Whether it draws on every square of a board that has no edge."""
        return self.traits.drawn_on is DrawnOn.BOARD and self.simulation.board.size is None

    @property
    def scales(self) -> dict[str, Scale]:
        """Its settings that follow a field, by their paths, such as "outline.color"."""
        return dict(_scales_in(self))

    @property
    def formulas(self) -> dict[str, Formula]:
        """All the formulas that it reads, by their paths."""
        return {f"{path}.by": scale.by for path, scale in self.scales.items()}

    @property
    def fields(self) -> frozenset[str]:
        """The names of all the fields that its formulas read."""
        return frozenset(name for formula in self.formulas.values() for name in formula.names)

    @property
    def visibility(self) -> Visibility:
        """When it shows. With no `from`, it starts on the same clock as its `until`."""
        start = vars(self)["from"] or Time(0, bool(self.until and self.until.of_film))
        return Visibility(start, self.until, self.fade)

    def unused_settings(self) -> dict[str, str]:
        traits = self.traits
        unused = dict.fromkeys(traits.ignored_settings, "it changes nothing that this layer draws")
        unused["label"] = "there is no legend to show it"
        for path, scale in self.scales.items():
            # Automatic colours have `at: along`, so only `middle` is surely the user's choice.
            if scale.at == "middle" and not traits.draws_lines:
                unused[f"{path}.at"] = "only paths and links are read along their lines"
            is_by_player = isinstance(scale, ColourScale) and scale.takes_players_colours
            if is_by_player and self.simulation.has_colours:
                why = "each has its own colour, unless there is a palette or a hue"
                unused |= {f"{path}.{name}": why for name in ("wave", "domain", "steps")}
        return unused

    def warnings(self) -> dict[str, str]:
        warnings = {}
        for path, formula in self.formulas.items():
            for name in sorted(formula.names):
                field = FIELDS[name]
                is_along_own_line = name == "direction" and self.traits.draws_lines
                if not (field.has_meaning_in(self.simulation) or is_along_own_line):
                    ending = field.warning_ending.format(default=self.simulation.default_field)
                    why = f"{self.simulation.in_this_game}, {ending}"
                    warnings[path] = f"reads {name}, but {name} has no meaning {why}"
        return warnings


AnyLayer = TypeVar("AnyLayer", bound=Layer)


def ink_setting(what: str) -> Any:
    """Declare the `color` of a mark that is drawn in one colour. `what` names the parts in it."""
    return setting(
        Nullable(ColourType(), "auto"),
        None,
        f"The colour of {what}. auto is dark or light, to suit the background.",
        affects=Affects.COLOUR,
    )


def _scales_in(section: Section) -> Iterator[tuple[str, Scale]]:
    for name in section.settings:
        value = getattr(section, name)
        if isinstance(value, Scale):
            yield name, value
        elif isinstance(value, Section):
            for inner, scale in _scales_in(value):
                yield f"{name}.{inner}", scale


def map_scales(layer: AnyLayer, change: Callable[[str, Scale], Scale]) -> AnyLayer:
    """Return the layer with each of its scales replaced by `change(path, scale)`."""
    for path, scale in layer.scales.items():
        name, _, inner = path.partition(".")
        changed: Section = change(path, scale)
        if inner:
            changed = getattr(layer, name).replace(**{inner: changed})
        layer = layer.replace(**{name: changed})
    return layer


def attach(layer: Layer, simulation: Simulation) -> Layer:
    """Return the layer with its simulation set, and each `by: auto` filled in."""
    attached = layer.replace(simulation=simulation)
    return map_scales(attached, lambda _, scale: scale.fitted_to(simulation))


def bind(layer: Layer, simulation: Simulation, seed: int) -> Layer:
    """Make a layer that was just read ready to draw, in a panel with this simulation and seed."""
    layer = attach(layer, simulation)
    for scale in layer.scales.values():
        if isinstance(scale, PictureColour):
            scale.require_picture()
    layer = layer.fitted_to(simulation)
    layer = map_scales(layer, lambda _, scale: scale.replace(by=scale.by.seeded(seed)))
    if where := getattr(layer, "where", None):
        # Each scale is told, since its formula need have no value where nothing is drawn.
        where = where.seeded(seed)
        layer = map_scales(layer.replace(where=where), lambda _, scale: scale.replace(where=where))
    return layer


def at_moment(layer: Layer, moment: Mapping[str, float], last_time: float) -> Layer:
    """Return the layer with its formulas at a moment. See `Scale.at_moment`."""

    def timed(path: str, scale: Scale) -> Scale:
        is_timeless = TIME_FIELDS.isdisjoint(scale.names)
        return scale if is_timeless else scale.at_moment(moment, last_time)

    if where := getattr(layer, "where", None):
        layer = layer.replace(where=where.at(moment))
    return map_scales(layer, timed)


def require_moves(layer: Layer, what: str) -> None:
    """Refuse a layer whose simulation makes no moves. `what` names the thing that needs them."""
    if not layer.simulation.offers(Feature.MOVES):
        cause = f"{what} needs a walk, and {layer.simulation.why_no_moves}"
        raise layer.error("mark", cause, "use the marks cells, dots or pieces")


def refuse_lens(layer: Layer) -> NoReturn:
    """Refuse a layer whose mark cannot be drawn under a lens."""
    cause = f"camera.lens draws only cells and callouts on the board, and not {layer.mark}"
    raise layer.error("mark", cause, "use the mark cells in its place, or remove camera.lens")


def domain_samples(layer: Layer, run_samples: RunSamples) -> Samples:
    """Return the samples that the automatic domains of a layer's scales cover."""
    match layer.traits.drawn_on:
        case DrawnOn.RUN:
            return run_samples.rows
        case DrawnOn.BOARD:
            return run_samples.survey
        case DrawnOn.SPIRAL:
            return run_samples.spiral


class MarkContext(NamedTuple):
    """Everything that a layer is given to draw one frame."""

    run_samples: RunSamples
    # Identifies this layer from one frame to the next.
    group_id: str
    view: Viewport
    # The picture that is drawn so far.
    under: Picture
    theme: Theme
    # A mark appends a sentence here for anything that it could not draw as asked.
    notices: list[str]
    margins: Margins
    # This layer's own reveal and trail, or else its panel's.
    reveal: Amount
    trail: Amount | None
    # The smoothing and rounding of the first path of moves, which the walker keeps to.
    bend: Bend
    # All the layers that this one may refer to, hidden ones included.
    layers: tuple[Layer, ...]
    # The facts `n` and `count` of a numbered print.
    edition: Mapping[str, int]
    # In an overlay this is the first panel's camera, whereas `view` covers the whole page.
    camera: CameraState
    # For each callout among `layers` that gives way to others: its index, and a `callouts.Shift`.
    callout_shifts: tuple[tuple[int, tuple[float, float, bool]], ...] = ()

    @property
    def run(self) -> Run:
        """The finished simulation."""
        return self.run_samples.run

    @property
    def step(self) -> float:
        """How many moves or pieces are revealed. The fractional part is a move in progress."""
        return self.reveal.of(self.run.steps)

    @property
    def rows(self) -> slice:
        """The rows of the run's table that `reveal` has reached, and that `trail` still keeps."""
        run = self.run
        end = math.floor(self.step) + run.starts
        if self.trail is None:
            return slice(0, end)
        kept = math.ceil(self.trail.of(run.steps + run.starts))
        return slice(max(0, end - kept), end)

    @property
    def board_in_view(self) -> Box:
        """The cells of the board that the camera can see."""
        return self.run.lattice.box_over(self.view.board_outline).within(self.run.region.bounds)

    def shown(self, total: int) -> tuple[float, float]:
        """Return where the shown part starts and ends, in moves, on a route of `total` moves."""
        last = self.reveal.of(total)
        if self.trail is None:
            return 0, last
        return max(0, last - self.trail.of(total)), last

    def shown_routes(self) -> Iterator[tuple[Samples, float, float]]:
        """Yield each walker's route, with the start and end of its shown part, in moves."""
        run = self.run
        first, last = self.shown(run.steps)
        for walker, route in enumerate(self.run_samples.rows.routes):
            yield route, run.moves_made(walker, first), run.moves_made(walker, last)

    def cached(self, function: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        """Return `function(*arguments)`, reusing this layer's last result if they are the same.

        This is for costly work that most frames of a film share. The function must take all that
        it reads as arguments. Arrays are compared by value.
        """
        from render.draw.picture import ByValue

        require_plain_function(function)
        latest = self.run_samples.cache.subcache((self.group_id, function), 1)
        return latest.call(function, _call_with, ByValue(arguments))  # type: ignore[no-any-return]

    def colours_under(self, points: Points) -> Rgba:
        """Return N × 4 bytes: the colour that is drawn so far at each of N points of the plane.

        Hairlines and tiny type do not count.
        """
        from render.style.layers.underlay import colours_under

        return self.theme.on_backdrop(colours_under(self.under, self.view, points, self.cached))


def _call_with(function: Callable[..., Any], arguments: ByValue) -> Any:
    return function(*arguments.value)
