"""Calls the fields and functions of plugins, for both evaluators, and checks what they return.

A function always starts as plain Python. Once there is enough work, it is also compiled, by
`exact_compiler`. The compiled code is then tried first, and Python answers any call that it cannot.
"""

from __future__ import annotations

import time
from collections.abc import Iterable, Sequence
from functools import cache
from numbers import Real
from typing import Any

from render.base.callbacks import address_of, call_at
from render.base.errors import SceneError
from render.base.jit import Kernel
from render.base.lazy import Array, np
from render.base.progress import listener
from render.plugins.definitions import Definition
from render.plugins.faults import FAULTS, fault_in, place_of
from render.plugins.registry import function_of
from render.schema.scalars import tidy_number

# A function is compiled for arrays once plain Python would have spent this long on it.
_PLAIN_SECONDS = 2.0
# How many calls are made between two looks at the clock.
_BATCH = 1024
# What numpy says when an array is used as one number, as in `if x > 0` or `math.sin(x)`.
_ARRAY_AS_NUMBER = ("truth value of an array", "converted to Python scalars")
_USE_ARRAYS = (
    "a field is given arrays, so use np.where, np.sin and the like, or make it a @render.function"
)


def apply_to_arrays(definition: Definition, *arguments: Array) -> Array:
    """Return a field's or a function's value on each of N squares."""
    columns = np.broadcast_arrays(*arguments)
    if columns and not len(columns[0]):
        return np.zeros(0)
    if definition.kind == "field":
        return _field_values(definition, columns)
    function = user_function(definition)
    if len(columns) == 1:
        distinct, rows = np.unique(columns[0], return_inverse=True)
        return np.asarray(function.on_rows(distinct[:, None])[rows])
    return function.on_rows(np.stack(columns, axis=1) if columns else np.zeros((1, 0)))


def _field_values(definition: Definition, columns: Sequence[Array]) -> Array:
    function = function_of(definition)
    count = len(columns[0])

    def refusal(cause: str, fix: str) -> SceneError:
        return SceneError(f"{definition.title} {cause}", fix, place_of(function))

    try:
        # A NaN on the way is no fault, as in np.where(x > 0, np.log(x), 0).
        with np.errstate(all="ignore"):
            result = function(*(column.copy() for column in columns))
            values = np.asanyarray(result)
    except FAULTS as error:
        wants_one_number = any(words in str(error) for words in _ARRAY_AS_NUMBER)
        fix = _USE_ARRAYS if wants_one_number else ""
        raise fault_in(function, error, f"{definition.title} failed", fix) from error
    fix = "return an array with one number for each square, like its arguments"
    if values.dtype.kind not in "biuf":
        what = "None" if result is None else f"values of the type {values.dtype}"
        raise refusal(f"returned {what}, and not real numbers", fix)
    if values.shape != (count,):
        raise refusal(f"returned the shape {values.shape} for arrays of the shape ({count},)", fix)
    values = np.ma.filled(values.astype(np.float64), np.nan)
    if not np.isfinite(values).all():
        row = int(np.isfinite(values).argmin())
        pairs = zip(definition.parameters, columns, strict=True)
        where = ", ".join(f"{parameter.name} is {column[row]:g}" for parameter, column in pairs)
        fix = "give every square a finite value, as with np.where"
        raise refusal(f"returned {values[row]} where {where}", fix)
    return np.asarray(values)


def _whole_if_possible(value: float) -> float:
    return int(value) if value.is_integer() else value


_CONVERSIONS = {"int": int, "float": float, "bool": bool, "": _whole_if_possible}


class UserFunction:
    """A plugin's function, as Python and perhaps as machine code."""

    def __init__(self, definition: Definition) -> None:
        self._definition = definition
        self._function = function_of(definition)
        self._conversions: list[Any] = [_CONVERSIONS[each.type] for each in definition.parameters]
        self._plain_seconds = 0.0
        # The compiled code, which must be kept alive; and why there is none, once that is known.
        self._compiled: Any = None
        self._obstacle = ""

    def __call__(self, values: Iterable[float]) -> float:
        """Call the Python function, and return a finite number or raise an error."""
        arguments = [to_type(n) for to_type, n in zip(self._conversions, values, strict=True)]
        try:
            result = self._function(*arguments)
        except FAULTS as error:
            raise fault_in(self._function, error, f"{self._call(arguments)} failed") from error
        fix = "return a finite number for every square"
        if not isinstance(result, int | float | Real | np.bool_):
            what = "None" if result is None else f"a {type(result).__name__}"
        elif abs(result) < 1e290:  # type: ignore[operator]
            return float(result)
        elif isinstance(result, int):
            what = "a number too large for a formula"
            fix = "return its remainder or its logarithm"
        else:
            what = str(result)
        cause = f"{self._call(arguments)} returned {what}"
        raise SceneError(cause, fix, place_of(self._function))

    def _call(self, arguments: Sequence[float]) -> str:
        """Return a call as it would be written, such as "collatz(27)"."""
        return f"{self._definition.name}({', '.join(str(tidy_number(n)) for n in arguments)})"

    @property
    def python_address(self) -> int:
        """The address at which a kernel on this thread calls the Python function."""
        return address_of(self._answer)

    def _answer(self, values: Any) -> None:
        """Read the arguments from some floats, and write the result after them."""
        count = len(self._conversions)
        values[count] = self(values[:count])

    def compiled_address(self) -> int:
        """Compile the function once, and return its address, or 0 if numba cannot."""
        if not (self._compiled or self._obstacle):
            try:
                from render.formulas.exact_compiler import compile_function

                types = [parameter.type for parameter in self._definition.parameters]
                self._compiled = compile_function(self._function, types)
            except Exception as error:  # numba refuses code with exceptions of many types.
                self._obstacle = _reason(error)
        return int(self._compiled.address) if self._compiled else 0

    def warn_if_plain(self) -> None:
        """Tell the user if the function could not be compiled."""
        if self._obstacle:
            place = place_of(self._function)
            listener().warn(
                f"{place.source}:{place.line}: numba cannot compile {self._definition.title}, so "
                f"it runs in plain Python, which is slower: {self._obstacle}"
            )

    def on_rows(self, arguments: Array) -> Array:
        """Return the result for each row of arguments."""
        results = np.full(len(arguments), np.nan)
        for first in range(0, len(arguments), _BATCH):
            if self._compiled:
                results[first:] = self._compiled_results(arguments[first:])
                break
            began = time.perf_counter()
            batch = slice(first, first + _BATCH)
            results[batch] = list(map(self, arguments[batch].tolist()))
            seconds = time.perf_counter() - began
            self._plain_seconds += seconds
            batches_left = (len(arguments) - first) // _BATCH
            if batches_left and self._plain_seconds + batches_left * seconds > _PLAIN_SECONDS:
                self.compiled_address()
        unanswered = np.isnan(results)
        results[unanswered] = list(map(self, arguments[unanswered].tolist()))
        return results

    def _compiled_results(self, arguments: Array) -> Array:
        """Return the compiled function's result for each row, or NaN where it has none."""
        table = np.full((len(arguments), arguments.shape[1] + 1), np.nan)
        table[:, :-1] = arguments
        _CALL_ON_ROWS(self._compiled.address, table.reshape(-1), table.shape[1], big=True)
        return table[:, -1]


def _call_on_rows(address: int, values: Any, width: int) -> int:
    """Call a compiled function on each row of a flattened table. This is a kernel."""
    for first in range(0, len(values), width):
        call_at(address, values, first)
    return 0


_CALL_ON_ROWS = Kernel(_call_on_rows)


@cache
def user_function(definition: Definition) -> UserFunction:
    """Return the one `UserFunction` of a definition. Kernels hold its addresses, so it is kept."""
    return UserFunction(definition)


def _reason(error: Exception) -> str:
    """Return the line of an error from numba that says what it could not compile."""
    import re

    lines = (line.strip() for line in re.sub(r"\x1b\[\d*m", "", str(error)).splitlines())
    reason = next((line for line in lines if line and not line.startswith("Failed in")), "")
    return (reason or type(error).__name__).partition(": Cannot")[0].rstrip(".:")[:160]
