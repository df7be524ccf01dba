"""`render.field`, `render.function` and `render.mark`, which add a user's function to the scenes.

Each reads the function's signature, refuses one that could not work, and registers a `Definition`.
"""

from __future__ import annotations

import inspect
import re
import typing
from collections.abc import Callable
from numbers import Real
from types import SimpleNamespace
from typing import Any, Literal, TypeVar

from render.base.errors import SceneError
from render.formulas.operations import CONSTANTS, FUNCTIONS
from render.plugins import registry
from render.plugins.definitions import Definition, Kind, Parameter
from render.plugins.faults import place_of
from render.schema.nodes import normalise
from render.sim.walk.rule_variables import RULE_NAMES, TIMES_AT
from render.style.marks import MARKS
from render.style.plugin_marks.drawing import Color
from render.style.plugin_marks.layer import PluginLayer, checked_default, word_for
from render.style.scales.fields import FIELDS

Function = TypeVar("Function", bound=Callable[..., Any])

_NAME = "[a-z_][a-z0-9_]*"
# Words that a formula, or a setting that takes one, reads in some other way.
_RESERVED_IN_FORMULAS = ("if_", "auto", "all", "none", "null", TIMES_AT.function)
# The attributes that the engine sets on a layer, or looks for on any layer.
_RESERVED_IN_LAYERS = ("definition", "simulation", "places", "where", "below")
_SCALARS = {float: "float", int: "int", bool: "bool"}
_POSITIONAL = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)
_EMPTY = inspect.Parameter.empty


def field(definition: Function) -> Function:
    """Make a function a field. Its parameters are the names of other fields. It is given an array
    for each, and returns an array.
    """
    signature = _Signature("field", definition)
    names = [parameter.name for parameter in signature.positional_only("fields")]
    if not names:
        raise signature.error("has no parameters", "name the fields that it reads, like (x, y)")
    signature.define([Parameter(normalise(name), name) for name in names])
    return definition


def function(definition: Function) -> Function:
    """Make a function of numbers available in every formula, including `allow` and `rank`."""
    signature = _Signature("function", definition)
    parameters = []
    for parameter in signature.positional_only("numbers"):
        default = None if parameter.default is _EMPTY else parameter.default
        if parameter.default is not _EMPTY and not isinstance(default, Real):
            cause = f"has a default for {parameter.name} that is not a number"
            raise signature.error(cause, "keep other values outside the function")
        annotation = signature.annotation(parameter)
        type_name = next((name for each, name in _SCALARS.items() if annotation is each), "")
        parameters.append(Parameter(parameter.name, parameter.name, type_name, default))
    signature.define(parameters)
    return definition


def mark(definition: Function) -> Function:
    """Make a function a mark. It is called with a `Drawing` and a `Run`, and its keyword-only
    parameters become its settings.
    """
    signature = _Signature("mark", definition)
    keywords = [each for each in signature.parameters if each.kind is each.KEYWORD_ONLY]
    others = [each for each in signature.parameters if each.kind is not each.KEYWORD_ONLY]
    if len(others) != 2 or any(each.kind not in _POSITIONAL for each in others):
        fix = f"write it like {definition.__name__}(draw, run, *, size: float = 0.4)"
        raise signature.error(
            "must take a drawing and a run, and then a * before any settings", fix
        )
    settings = [_setting(signature, parameter) for parameter in keywords]
    if len({each.name for each in settings}) < len(settings):
        raise signature.error("has two settings that a scene would spell alike", "rename one")
    signature.define(settings)
    return definition


def _setting(signature: _Signature, parameter: inspect.Parameter) -> Parameter:
    """Describe one keyword-only parameter of a mark."""
    python_name = parameter.name
    name = normalise(python_name)
    # A mark may well write a label of its own, and a legend can show the same words.
    is_label = name == "label" and signature.annotation(parameter) in (str, _EMPTY)
    is_label = is_label and isinstance(parameter.default, str)
    if name in PluginLayer.settings and not is_label:
        cause = f"has the setting {python_name}, which every layer has already"
        raise signature.error(cause, "remove it, or rename it")
    if (hasattr(PluginLayer, name) and not is_label) or name in _RESERVED_IN_LAYERS:
        raise signature.error(f"cannot have a setting called {python_name}", "rename it")
    if parameter.default is _EMPTY or parameter.default is None:
        cause = f"has no default for its setting {python_name}"
        raise signature.error(cause, "give it one, like size: float = 0.4")

    annotation = signature.annotation(parameter)
    if annotation is _EMPTY:
        annotation = type(parameter.default)
    choices = typing.get_args(annotation) if typing.get_origin(annotation) is Literal else ()
    types = [*_SCALARS.items(), (str, "str"), (Color, "colour")]
    type_name = "choice" if choices else next((n for each, n in types if annotation == each), "")
    if not type_name:
        fix = "annotate it as float, int, bool, str, Literal[...] or render.Color"
        raise signature.error(f"has a setting, {python_name}, of a type that scenes lack", fix)
    if len(set(map(word_for, choices))) < len(choices):
        cause = f"has two choices for {python_name} that a scene would spell alike"
        raise signature.error(cause, "rename one")

    described = re.search(rf"(?m)^ *{python_name}: +(.+)", signature.docstring)
    about = described[1] if described else f"A setting of {signature.title}."
    setting = Parameter(name, python_name, type_name, parameter.default, choices, about)
    return setting._replace(default=checked_default(setting, place_of(signature.function)))


class _Signature:
    """The name, the parameters and the docstring of a function that is being defined."""

    def __init__(self, kind: Kind, function: Any) -> None:
        if not (callable(function) and hasattr(function, "__name__")):
            raise TypeError(f"@render.{kind} goes above a function, with no brackets after it")
        self.kind = kind
        self.function = function
        self.name = normalise(function.__name__)
        self.title = f"the {kind} {self.name}"
        self.docstring = inspect.getdoc(function) or ""
        built_in: tuple[str, ...] = (*MARKS, "null")
        if kind != "mark":
            built_in = (*FIELDS, *FUNCTIONS, *CONSTANTS, *RULE_NAMES, *_RESERVED_IN_FORMULAS)
        if self.name in built_in:
            raise self.error("has a built-in name, which cannot be replaced", "rename it")
        if not re.fullmatch(_NAME, self.name):
            fix = "use def, and a name of the letters a to z, digits and _"
            raise self.error("has a name that a scene cannot use", fix)
        self.parameters = list(inspect.signature(function).parameters.values())

    def error(self, cause: str, fix: str) -> SceneError:
        """Return an error that points at the function. `cause` follows its title."""
        return SceneError(f"{self.title} {cause}", fix, place_of(self.function))

    def positional_only(self, what: str) -> list[inspect.Parameter]:
        """Return its parameters, or raise an error unless each can be given by position."""
        if any(parameter.kind not in _POSITIONAL for parameter in self.parameters):
            raise self.error(f"must take a fixed list of {what}", "remove the * or the **")
        return self.parameters

    def annotation(self, parameter: inspect.Parameter) -> Any:
        """Return a parameter's annotation, which may have been written as text."""
        if not isinstance(parameter.annotation, str):
            return parameter.annotation
        holder = SimpleNamespace(__annotations__={"it": parameter.annotation})
        namespace = getattr(inspect.unwrap(self.function), "__globals__", {})
        try:
            return typing.get_type_hints(holder, namespace, include_extras=True)["it"]
        except Exception as error:
            cause = f"has an annotation for {parameter.name} that cannot be read: {error}"
            raise self.error(cause, "import what it names at the top of the file") from None

    def define(self, parameters: list[Parameter]) -> None:
        """Register the function."""
        summary = " ".join(self.docstring.partition("\n\n")[0].split())
        registry.define(Definition(self.kind, self.name, self.function, tuple(parameters), summary))
