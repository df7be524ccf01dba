"""The settings of a panel: one simulation, seen through one camera, and drawn as layers."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Self

from render.base import limits
from render.base.colour import Colour
from render.base.errors import SceneError, SourceLocation, near_miss
from render.draw.geometry.curve import STRAIGHT, Bend
from render.draw.viewport import Rect
from render.formulas.terms import Formula
from render.scene.shared_layers import ByIdentity, shared
from render.scene.symmetry import Symmetry, WrapType
from render.schema.colours import ColourType
from render.schema.containers import Either, ListOf, Nullable
from render.schema.nodes import MappingNode, Node, Plain, SequenceNode, word_of
from render.schema.scalars import Amount, AmountType, Choice, Integer, Number
from render.schema.sections import (
    InterpolatedRecord,
    Record,
    S,
    Section,
    optional_setting,
    setting,
)
from render.schema.value_type import Affects, Assignment
from render.sim.games import SIMULATION
from render.sim.run import Feature, Simulation
from render.sim.tables.data import Data, DataSource
from render.sim.tables.numbers import within_scene
from render.sim.tables.picture import BoardPicture
from render.style.data_picture import DataType
from render.style.layer_type import LayerType
from render.style.layers.effects import Grain
from render.style.layers.layer import Layer, bind
from render.style.layers.targets import check_target
from render.style.margins import CanvasSides, MarginType, Sides
from render.style.scales.channels import POINT
from render.style.text.fonts import Font, FontType, HasText

if TYPE_CHECKING:
    from render.draw.shapes import Outline


class _LayerList(ListOf[Layer]):
    """The value type of `layers`. A list that several panels or shots inherit is read once."""

    def read(self, node: Node, where: str) -> tuple[Layer, ...]:
        with suppress(SceneError):
            return shared(_read_layers, ByIdentity(node))
        # The list is at fault. It is read again, so that the error has this list's own path.
        return super().read(node, where)


def _read_layers(node: ByIdentity[Node]) -> tuple[Layer, ...]:
    return ListOf.read(LAYERS, node.value, "layers")


LAYER = LayerType()
LAYERS = _LayerList(LAYER, fewest=0, most=limits.LAYERS, naming=("name", "mark"))

# The span, in cells, of a camera that follows the walker and has no span of its own.
FOLLOWING_SPAN = 15
# The centre or the span of a camera that fits what is revealed so far.
SHOWN = "shown"


class Canvas(Section):
    """What is behind, around and over the picture."""

    background: Colour = setting(
        Nullable(ColourType(), "auto"),
        None,
        "The background's colour, which may be transparent. auto is #0b0d17 for a walk and #f4efe4 "
        "for factions or a colouring.",
        affects=Affects.COLOUR,
    )
    margin: float | Sides = setting(
        MarginType(CanvasSides),
        "10%",
        "The space on every side, as a fraction of the shorter side. It may also be auto, or "
        "{top, right, bottom, left}.",
    )
    clip: str = optional_setting(
        Choice("clip", ("none", "margin", "circle")),
        "none",
        "Cuts the board's layers off at the margins, or at the largest circle inside them.",
    )
    grain: Grain | None = optional_setting(
        Nullable(InterpolatedRecord(Grain, "amount")),
        None,
        "A paper texture over the picture: an amount, or {amount, size}.",
    )
    wrap: str = optional_setting(
        WrapType(),
        False,
        "Makes the page one tile of a seamless repeat: whatever leaves by one edge comes in at the "
        "opposite one, glow and grain included. With half-drop, the tiles to the left and right "
        "are shifted by half the height. Text, legends and axes do not wrap.",
    )

    @property
    def drop(self) -> float | None:
        """The fraction of its height by which the next tile is shifted, or None with no wrap."""
        return {"true": 0, "half-drop": 0.5}.get(self.wrap)

    def clip_outline(self, inner: Rect) -> Outline | None:
        """Return the outline that `clip` cuts at. `inner` is the page inside its margins."""
        from render.draw.shapes import DISC, Outline

        if self.clip == "margin":
            return Outline.polygon(inner.corners)
        if self.clip == "circle":
            return DISC.placed(inner.middle, inner.shorter)
        return None


class LabelledSquare(Section):
    """A camera's centre, given as a square's label."""

    label: int = setting(
        Integer(-limits.LABEL.most, limits.LABEL, usual=(1, 200)), 1, "The square's label."
    )


Center = str | tuple[float, float] | LabelledSquare


class _CenterType(Either):
    """A camera's centre: a word such as follow, a point, or {label: N}."""

    def __init__(self) -> None:
        named = Choice("center", ("auto", "follow", "start", "end", SHOWN))
        word_or_point = Either(named, str, POINT, SequenceNode)
        super().__init__(word_or_point, str | tuple, Record(LabelledSquare), MappingNode)
        self.noun = f"{self.simple.noun}, or {{label: N}}"

    def can_interpolate(self, start: Center, end: Center) -> bool:
        return True  # The camera turns each of them into a point before it blends them.

    def assign_inside(self, node: Node, steps: Sequence[str], edit: Assignment, where: str) -> Node:
        if steps[0] == "label":
            return super().assign_inside(node, steps, edit, where)
        return self.simple.assign_inside(node, steps, edit, where)


class SpanType(Nullable[Any]):
    """A camera's span: a number of cells, auto or shown."""

    def read(self, node: Node, where: str) -> Any:
        word = word_of(node)
        if word == SHOWN:
            return SHOWN
        is_other_word = word.isalpha() and not self.is_unset(node)
        if is_other_word and (meant := near_miss(word, (self.word, SHOWN))):
            raise self.mismatch(node, where, meant)
        return super().read(node, where)

    def write(self, value: Any) -> Plain:
        return value if value == SHOWN else super().write(value)

    def write_briefly(self, value: Any) -> Plain:
        return self.write(value)

    def schema(self) -> dict[str, Any]:
        return {"anyOf": [*super().schema()["anyOf"], {"enum": [SHOWN]}]}

    def can_interpolate(self, start: Any, end: Any) -> bool:
        return True  # The camera turns each word into a number before it blends them.


class CameraLens(Section):
    """Shows every scale of a game in one picture, by magnifying the middle and shrinking the rest.

    The board's edge stays where it was. Only cells and callouts can be drawn on the board.
    """

    core: float = setting(
        Number(0.1, 1e15, usual=(1, 10_000), geometric=True, unit="cells"),
        30,
        "How far from the centre the board is magnified almost evenly. Beyond that, each doubling "
        "of the distance gets the same room. A very large core gives the flat picture.",
        "cells",
    )


class Camera(Section):
    """Which part of the board is seen."""

    center: Center = setting(
        _CenterType(),
        "auto",
        "The point in the middle of the picture. start and end are the walk's first and last "
        "squares. follow keeps the walker in the middle: where the pieces layer shows it, or else "
        "at the tip of the least revealed path. shown is the middle of what is revealed so far.",
        "cells",
    )
    span: float | str | None = setting(
        SpanType(Number(0.1, 1e9, usual=(3, 200), geometric=True, unit="cells"), "auto"),
        None,
        "How much of the board fits across the page's shorter side, with no margin added. auto "
        f"fits the finished simulation, or is {FOLLOWING_SPAN} when the camera follows. "
        "shown fits what is revealed so far inside the margins.",
        "cells",
    )
    rotate: float = setting(
        Number(usual=(-0.5, 0.5), unit="turns"), 0, "Turns the picture counter-clockwise.", "turns"
    )
    lens: CameraLens | None = optional_setting(
        Nullable(InterpolatedRecord(CameraLens, "core")),
        None,
        "A logarithmic lens, which shows single squares in the middle and the whole board around "
        "them: a core in cells, or {core}.",
    )

    @property
    def fixed_span(self) -> float | None:
        """Its span, if that is a number."""
        return None if isinstance(self.span, str) else self.span

    @property
    def fits_shown(self) -> bool:
        """Whether its centre or its span depends on what is revealed so far."""
        return SHOWN in (self.center, self.span)

    def check(self, simulation: Simulation) -> None:
        """Refuse a centre that this simulation does not have."""
        if self.center == "follow" and not simulation.offers(Feature.MOVES):
            cause = f"the camera can follow only a walker, and {simulation.why_no_moves}"
            raise self.error("center", cause, "give a point, like [0, 0]")
        if isinstance(self.center, LabelledSquare):
            check_target(self.center.label, simulation, self.center.place("label"))


def _default_layers(panel: MappingNode) -> Plain:
    """Return the layers of a panel that has none typed: its simulation's default mark."""
    typed = panel.get("simulation") or MappingNode({}, panel.place)
    simulation = SIMULATION.section_for(SIMULATION.mapping_of(typed, "simulation"), "simulation")
    return [{"mark": simulation.default_mark}]


def add_layers_setting(about: str) -> Any:
    """Declare `add_layers`, which an item of `panels` or `shots` has, and the scene does not."""
    return optional_setting(LAYERS, [], about, affects=Affects.PICTURE)


def redirect_to_added_layers(
    steps: Sequence[str], inherited_names: Collection[str], added_names: Collection[str]
) -> Sequence[str]:
    """Turn a path `layers.NAME` into `add_layers.NAME`, if only an added layer is called that."""
    if steps[0] != "layers" or len(steps) < 2:
        return steps
    if steps[1] in added_names and steps[1] not in inherited_names:
        return ["add_layers", *steps[1:]]
    return steps


def _with_font(section: S, font: Font | None, place: SourceLocation | None) -> S:
    """Return a section with a panel's font, which was typed at `place`, if it has text."""
    if not isinstance(section, HasText):
        return section
    return section.with_default_font(font, place or section.place())


def _bind_all(
    layers: ByIdentity[tuple[Layer, ...]],
    simulation: Simulation,
    seed: int,
    font: Font | None,
    font_place: SourceLocation | None,
) -> tuple[Layer, ...]:
    return tuple(
        bind(_with_font(layer, font, font_place), simulation, seed) for layer in layers.value
    )


def _formulas_in(layers: ByIdentity[tuple[Layer, ...]]) -> list[tuple[Formula, SourceLocation]]:
    return [
        (formula, layer.place(path.partition(".")[0]))
        for layer in layers.value
        for path, formula in layer.formulas.items()
    ]


class Panel(Section):
    """The settings that decide one picture of one simulation."""

    # Only an item of `panels` or `shots` declares this as a setting.
    add_layers: tuple[Layer, ...] = ()

    simulation: Simulation = setting(SIMULATION, "walk", "The walk, game or colouring to draw.")
    canvas: Canvas = setting(
        Record(Canvas), None, "The background and the margin.", affects=Affects.PICTURE
    )
    camera: Camera = setting(
        Record(Camera),
        None,
        "Which part of the board is seen.",
        affects=Affects.PICTURE | Affects.VIEW,
    )
    symmetry: Symmetry | None = optional_setting(
        Nullable(InterpolatedRecord(Symmetry, "copies")),
        None,
        "Repeats each layer on the board round a pivot: a number of copies, or {copies, center, "
        "mirror, wedge}.",
        affects=Affects.PICTURE | Affects.VIEW,
    )
    reveal: Amount = setting(
        AmountType(),
        "100%",
        "Shows only the first N moves or pieces, or the first N%. "
        "A value of 2.5 draws half of the third move.",
        affects=Affects.PICTURE | Affects.REVEAL,
    )
    trail: Amount | None = setting(
        Nullable(AmountType()),
        None,
        "Keeps only the last N of the moves or pieces that are revealed.",
        affects=Affects.PICTURE | Affects.TRAIL,
    )
    layers: tuple[Layer, ...] = setting(
        LAYERS,
        _default_layers,
        "What is drawn, from the bottom up. The default is a path for a walk, and cells for "
        "factions or a colouring.",
        affects=Affects.PICTURE,
    )
    font: Font | None = optional_setting(
        Nullable(FontType(), "auto"),
        None,
        "The font of every text, label, legend, axis and caption that names none: sans, serif, "
        "Source Sans 3, an installed family, or a font file. auto is sans.",
    )
    seed: int = optional_setting(
        Integer(0, 10**15, usual=(0, 100)), 0, "Another seed gives other noise, random and grain."
    )
    data: DataSource | None = optional_setting(
        Nullable(DataType()),
        None,
        "Your own values for squares, which formulas read as data. Give a table of label and "
        "value, a table of x, y and value, a list that starts at the first label, or a "
        "picture: its file, {image, span, center} or {text, font, span, center}.",
    )

    def resolved(self) -> Self:
        simulation = self.simulation.given(self._data(), self.seed)
        self.camera.check(simulation)
        limits.LAYERS.enforce(len(self.all_layers), "shorten add_layers", self.place("add_layers"))
        background = self.canvas.background or simulation.default_background
        panel = self.replace(
            simulation=simulation,
            canvas=self.canvas.replace(background=background),
            layers=self._bound(self.layers, simulation),
            add_layers=self._bound(self.add_layers, simulation),
        )
        for layer in panel.all_layers:
            layer.check_references(panel.all_layers)
        panel.check_repeats()
        if self.camera.lens:
            panel._check_lens()
        if self.data is None and (reader := next(panel._readers_of_data(), None)):
            cause = "this formula reads data, and none is given"
            raise SceneError(cause, "add it at the top level, like data: values.csv", reader)
        return panel

    def _bound(self, layers: tuple[Layer, ...], simulation: Simulation) -> tuple[Layer, ...]:
        """Return layers that are ready to draw. Panels that are alike get the very same tuple."""
        font_place = self.places.get("font")
        return shared(_bind_all, ByIdentity(layers), simulation, self.seed, self.font, font_place)

    def with_font(self, section: S) -> S:
        """Return a layer or a style, with the panel's font if it has text and names no font."""
        return _with_font(section, self.font, self.places.get("font"))

    @property
    def all_layers(self) -> tuple[Layer, ...]:
        """Its `layers`, and then its `add_layers`."""
        return self.layers + self.add_layers

    @property
    def visible_layers(self) -> list[Layer]:
        """Those of `all_layers` that are not hidden."""
        return [layer for layer in self.all_layers if not layer.hidden]

    @property
    def walker_bend(self) -> Bend:
        """The smoothing and rounding of its first path of moves, which the walker keeps to."""
        bends = (layer.traits.walker_bend for layer in self.visible_layers)
        return next((bend for bend in bends if bend is not None), STRAIGHT)

    @property
    def has_layers_to_copy(self) -> bool:
        """Whether a symmetry would repeat any of its visible layers."""
        traits = (layer.traits for layer in self.visible_layers)
        return any(each.is_on_board and each.follows_symmetry for each in traits)

    def check_repeats(self) -> None:
        """Refuse a symmetry or a wrap under a lens."""
        if self.camera.lens and self.symmetry and self.symmetry.total > 1:
            cause = "camera.lens cannot draw the copies of a symmetry"
            raise self.error("symmetry", cause, "remove symmetry, or remove camera.lens")
        if self.camera.lens and self.canvas.drop is not None:
            cause = "a picture under camera.lens cannot wrap round the page"
            raise self.canvas.error("wrap", cause, "remove canvas.wrap, or remove camera.lens")

    def _check_lens(self) -> None:
        """Refuse a layer that the lens cannot draw. For the default layer, the lens is at fault."""
        for layer in self.visible_layers:
            try:
                layer.check_under_lens()
            except SceneError as error:
                if "layers" in self.places or layer in self.add_layers:
                    raise
                fix = "add layers: [cells], or remove camera.lens"
                raise self.camera.error("lens", error.cause, fix) from None

    def _data(self) -> Data | None:
        if self.data is None:
            return None
        board = self.simulation.board.given(self.data, self.seed)
        if isinstance(self.data, BoardPicture):
            return board.read_data(self.data)
        try:
            return board.read_data(self.data)
        except SceneError as error:
            if error.place in board.places.values():  # A custom board's own formula is at fault.
                raise
            raise within_scene(error, self.data, self.place("data")) from None

    def _readers_of_data(self) -> Iterator[SourceLocation]:
        """Yield the location of each rule or formula that reads `data`."""
        if "data" in self.simulation.rule_names:
            yield self.simulation.place()
        if self.simulation.board.reads_data:
            yield self.simulation.board.place("where")
        for formula, place in self._formulas_of_layers:
            if "data" in formula.names:
                yield place

    @property
    def _formulas_of_layers(self) -> Iterator[tuple[Formula, SourceLocation]]:
        """Every formula that its layers read, with the place of the setting that holds it."""
        for layers in (self.layers, self.add_layers):
            yield from shared(_formulas_in, ByIdentity(layers))

    @property
    def _layers_and_overlay(self) -> tuple[Layer, ...]:
        """Its layers, and any others that share its page and so its reveal and its margin."""
        return self.all_layers

    def warnings(self) -> dict[str, str]:
        warnings = super().warnings()
        is_wrapped = self.canvas.drop is not None
        if is_wrapped and (cut := self._layers_on_endless_board):
            warnings["canvas.wrap"] = (
                f"cuts {' and '.join(cut)} at the page's edge, since the board is endless, so a "
                "seam may show: give the board a size, or draw only the visited squares"
            )
        return warnings

    @property
    def _layers_on_endless_board(self) -> list[str]:
        return [layer.path for layer in self.visible_layers if layer.covers_endless_board]

    def unused_settings(self) -> dict[str, str]:
        unused: dict[str, str] = {}
        if not self.has_layers_to_copy:
            unused["symmetry"] = "labels, axes and text are not repeated, and nothing else is drawn"
        is_on_board = any(layer.traits.is_on_board for layer in self.visible_layers)
        if not (is_on_board or self.canvas.grain):
            unused["canvas.wrap"] = "nothing is drawn on the board, and there is no grain"
        if not any(self._readers_of_data()):
            unused["data"] = "no formula reads it, as color: {by: data} would"

        formulas = (formula for formula, _ in self._formulas_of_layers)
        is_random = self.simulation.is_random or any(formula.is_random for formula in formulas)
        if not (self.canvas.grain or is_random or self.simulation.board.is_random):
            unused["seed"] = "nothing here uses noise, random or grain"

        layers = self._layers_and_overlay
        if not any(isinstance(layer, HasText) and layer.takes_font(self.font) for layer in layers):
            unused["font"] = "no text is left to take it"
        for name in ("reveal", "trail"):
            inheritors = (layer for layer in layers if getattr(layer, name) is None)
            if all(name in layer.traits.ignored_settings for layer in inheritors):
                unused[name] = "no layer follows it"
        camera_follows = self.camera.center == "follow"
        if camera_follows or self.camera.fits_shown:
            unused.pop("reveal", None)

        uses_margin = (
            isinstance(self.canvas.margin, Section)
            or self.canvas.clip != "none"
            or self.camera.fits_shown
            or any(layer.traits.uses_margin for layer in layers)
        )
        if (camera_follows or self.camera.span) and not uses_margin:
            why = "the camera's span fills the page, and nothing is in the margin"
            unused["canvas.margin"] = why
        return unused


PANEL = Record(Panel)
