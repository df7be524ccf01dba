"""The `Layer` of a plugin's mark."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache
from types import GeneratorType
from typing import Any, ClassVar, Self

from render.base.colour import Colour
from render.base.errors import SceneError, SourceLocation, suggestion
from render.draw.shapes import Shape
from render.draw.text.glyphs import Typeface, built_in_typeface
from render.plugins import registry
from render.plugins.definitions import Definition, Parameter
from render.plugins.faults import FAULTS, fault_in, place_of
from render.schema.colours import ColourType
from render.schema.nodes import normalise, to_node
from render.schema.scalars import Choice, Flag, Number, SteppedInteger, String
from render.schema.sections import Record, setting
from render.schema.value_type import ValueType
from render.sim.public_run import LentRun
from render.sim.run import Run
from render.style.layers import costs
from render.style.layers.costs import Workload
from render.style.layers.layer import Layer, MarkContext, TableUse, Traits
from render.style.plugin_marks.drawing import Drawing
from render.style.plugin_marks.items import Words, shapes_of
from render.style.text.fonts import Font, FontSettings, HasText

# A slider reaches this many times a setting's default.
_SLIDER_REACH = 3
_LARGEST_INTEGER = 10**15


class _Memo:
    """Holds a mark's shapes once it is known that they do not depend on the time."""

    shapes: tuple[Shape | Words, ...] | None = None


def _new_memo(layer: PluginLayer, run: Run, first: int, shown: int) -> _Memo:
    """Return an empty memo. The arguments are there only to be the cache's key."""
    return _Memo()


class PluginLayer(Layer):
    """The base class of the marks that `layer_class` makes from users' functions."""

    definition: ClassVar[Definition]
    # The value of `draw.time`. `at_time` sets this.
    _seconds = 0.0

    def _values(self) -> tuple[Any, ...]:
        return *super()._values(), self._seconds

    def __reduce__(self) -> tuple[Any, ...]:
        return _blank_layer, (self.definition,), vars(self)

    @property
    def definitions(self) -> Sequence[Definition]:
        return [self.definition]

    @property
    def traits(self) -> Traits:
        return Traits(
            walker_rank=1,
            table_use=TableUse.ALWAYS,
            reads_other_layers=False,
            reads_picture_under=False,
            takes_time=True,
        )

    @property
    def fields(self) -> frozenset[str]:
        """The field `time`, if its code reads that. A scene with such a layer is then a film."""
        return self.definition.attributes_read & {"time"}

    def at_time(self, seconds: float) -> Self:
        return self.replace(_seconds=seconds)

    def unused_settings(self) -> dict[str, str]:
        parameters = [parameter.name for parameter in self.definition.parameters]
        unused = super().unused_settings()
        return {name: why for name, why in unused.items() if name not in parameters}

    def workload(self, context: MarkContext) -> Workload:
        yield costs.TABLE_ROW, context.run.unbuilt_rows

    def shapes(self, context: MarkContext) -> Iterator[Shape]:
        rows = context.rows
        memo = context.cached(_new_memo, self.at_time(0), context.run, rows.start, rows.stop)
        shapes = memo.shapes
        if shapes is None:
            drawing = Drawing(float(self._seconds), rows.start, rows.stop)
            self._call(drawing, context.run)
            shapes = shapes_of(drawing._batches)
            if not drawing._was_time_read:
                memo.shapes = shapes
        for shape in shapes:
            yield (
                shape.shape_in(context.view, self._typeface) if isinstance(shape, Words) else shape
            )

    @property
    def _typeface(self) -> Typeface:
        return self.typeface if isinstance(self, FontSettings) else built_in_typeface()

    def _call(self, drawing: Drawing, run: Run) -> None:
        """Call the user's function with this layer's settings."""
        definition = self.definition
        function = registry.function_of(definition)
        settings = {
            parameter.python_name: _python_value(parameter, getattr(self, parameter.name))
            for parameter in definition.parameters
        }
        lent_run = LentRun(run)
        try:
            result = function(drawing, lent_run, **settings)
        except FAULTS as error:
            fix = _fix_for_misspelling(error)
            raise fault_in(function, error, f"{definition.title} failed", fix) from error
        if isinstance(result, GeneratorType):
            cause = f"{definition.title} yields, so none of it is run"
            raise SceneError(cause, "call the methods of draw instead", place_of(function))


class SceneFontLayer(HasText, PluginLayer):
    """A mark that writes text, and has a setting of its own called `font`, `weight` or `italic`.

    That leaves no room for the settings of a font, so its text is always in the scene's.
    """

    # `with_default_font` sets this.
    _scene_font: FontSettings = Record(FontSettings).default()

    def _values(self) -> tuple[Any, ...]:
        return *super()._values(), self._scene_font

    def with_default_font(self, font: Font | None, place: SourceLocation) -> Self:
        """Return it with the scene's font, which was typed at `place`."""
        return self.replace(_scene_font=SceneFontLayer._scene_font.with_default_font(font, place))

    def takes_font(self, font: Font | None) -> bool:
        """Return True, since it cannot name another font than the scene's."""
        return True

    @property
    def _typeface(self) -> Typeface:
        return self._scene_font.typeface


def _fix_for_misspelling(error: BaseException) -> str:
    """Return the fix if a mark has asked its drawing or its run for what they lack, or else ""."""
    if not (isinstance(error, AttributeError) and isinstance(error.obj, Drawing | LentRun)):
        return ""
    offered = (name for name in dir(error.obj) if not name.startswith("_"))
    return suggestion(error.name or "", offered)


def _blank_layer(definition: Definition) -> PluginLayer:
    """Return a layer for `pickle` to fill. This works where the plugin is missing too."""
    return object.__new__(layer_class(definition))


@lru_cache(maxsize=256)
def layer_class(definition: Definition) -> type[PluginLayer]:
    """Return the mark of a definition, with a setting for each of its parameters.

    One that writes text also gets the settings of a font, unless it has taken any of their names.
    """
    members: dict[str, Any] = {"definition": definition, "__doc__": definition.help}
    for parameter in definition.parameters:
        members[parameter.name] = setting(value_type(parameter), parameter.default, parameter.help)
    if "text" not in definition.attributes_read:
        return type(definition.name, (PluginLayer,), members)
    if any(hasattr(FontSettings, each.name) for each in definition.parameters):
        return type(definition.name, (SceneFontLayer,), members)
    return type(definition.name, (FontSettings, PluginLayer), members)


def word_for(choice: object) -> str:
    """Return what is typed in a scene for one value of a `Literal`."""
    return normalise(str(choice))


def value_type(parameter: Parameter) -> ValueType[Any]:
    """Return the value type of a parameter's setting."""
    match parameter.type:
        case "float":
            # A default of 0 is often that of an angle or an offset, which may go either way.
            return Number(usual=_slider_range(parameter.default) if parameter.default else (-1, 1))
        case "int":
            low, high = _slider_range(parameter.default)
            usual = (int(low), max(10, int(high)))
            return SteppedInteger(-_LARGEST_INTEGER, _LARGEST_INTEGER, usual)
        case "choice":
            return Choice(parameter.name, list(map(word_for, parameter.choices)))
    types: dict[str, type[ValueType[Any]]] = {"bool": Flag, "str": String, "colour": ColourType}
    return types[parameter.type]()


def _slider_range(default: float) -> tuple[float, float]:
    """Guess a slider's range from its default."""
    reach = float(f"{_SLIDER_REACH * abs(default):.3g}")
    return -reach if default < 0 else 0, reach


def _python_value(parameter: Parameter, value: Any) -> Any:
    """Return a setting's value as the user's function expects it."""
    if isinstance(value, Colour):
        return value.hex
    if parameter.type == "choice":
        return next(choice for choice in parameter.choices if word_for(choice) == value)
    return value


def checked_default(parameter: Parameter, place: SourceLocation) -> Any:
    """Return a parameter's default as plain data, or raise an error if its type refuses it."""
    default = word_for(parameter.default) if parameter.type == "choice" else parameter.default
    reader = value_type(parameter._replace(default=0))
    where = f"the default of {parameter.python_name}"
    return reader.write(reader.read(to_node(default, place), where))
