"""Compiles a user's function with numba, so that it gives Python's own result or none at all.

numba's integers wrap round at 64 bits, and its arithmetic gives NaN where Python would raise. So a
pass of the compiler puts a guard around each operation and call, which raises as soon as a number
is not within ±2^53. In that range, Python's integers, 64-bit integers and floats all agree. After
any exception, the compiled function leaves its result unwritten, and its caller runs the original.

Other guards raise where numba has a meaning of its own: for `~` on a bool, for `round` to some
digits, for the text of a float, and for a variable that is read before it has a value. A function
that asks for a value's type is not compiled, since numba gives each variable one type throughout.
"""

from __future__ import annotations

import dis
import operator
import warnings
from collections.abc import Callable, Sequence
from types import FunctionType
from typing import Any

import numba
from numba import types
from numba.core import analysis, ir
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.untyped_passes import InlineClosureLikes
from numba.extending import overload

from render.formulas.operations import LARGEST_WHOLE
from render.plugins.inspection import codes_in

_NUMBERS = (types.Integer, types.Float)
_TYPE_TESTS = ("isinstance", "type", "hasattr")


def compile_function(function: Callable[..., Any], parameter_types: Sequence[str]) -> Any:
    """Return a C function, whose `address` suits `callbacks.call_at`, or raise any exception.

    It reads one float for each parameter, and writes its result after them. The types are as in
    `Parameter`. With no type, the compiled function takes only whole numbers.
    """
    conversions = {"float": "{}", "bool": "{} != 0", "int": "to_int({})", "": "to_whole({})"}
    arguments = (conversions[name].format(f"values[{n}]") for n, name in enumerate(parameter_types))
    # Only the number of the arguments varies, and numba cannot build a call in a loop.
    source = (
        "def entry(values):\n"
        "    try:\n"
        f"        values[{len(parameter_types)}] = to_result(function({', '.join(arguments)}))\n"
        "    except Exception:\n"
        "        pass\n"
    )
    namespace = {
        "function": _guarded(function, ()),
        "to_int": _to_int,
        "to_whole": _to_whole,
        "to_result": _to_result,
    }
    exec(source, namespace)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return numba.cfunc(types.void(types.CPointer(types.float64)))(namespace["entry"])


def _guarded(function: Any, callers: tuple[FunctionType, ...]) -> Any:
    """Return a copy of a function that compiles with guards, as do the helpers that it calls."""
    if not isinstance(function, FunctionType):
        return function
    if function in callers:  # Python stops a runaway recursion, and compiled code would crash.
        raise TypeError("it is recursive")
    codes = list(codes_in(function.__code__))
    for step in (step for code in codes for step in dis.get_instructions(code)):
        if step.opname == "PUSH_EXC_INFO":  # It could catch a guard's exception.
            raise TypeError("it has a try or a with")
        if step.opname == "LOAD_GLOBAL" and step.argval in _TYPE_TESTS:
            raise TypeError(f"it asks for a value's type, with {step.argval}")
    namespace = {"pow": _power, "round": _round, **function.__globals__}
    for name in {name for code in codes for name in code.co_names} & namespace.keys():
        namespace[name] = _guarded(namespace[name], (*callers, function))
    copy = FunctionType(
        function.__code__, namespace, argdefs=function.__defaults__, closure=function.__closure__
    )
    return numba.njit(copy, pipeline_class=_GuardingCompiler, boundscheck=True)


def _power(base: Any, exponent: Any) -> Any:
    """Stands in for the built-in `pow`, so that it is guarded as `**` is."""
    return base**exponent


_built_in_round = round


def _round(number: Any, ndigits: Any = None) -> Any:
    """Stands in for the built-in `round`. To two digits, 2.675 is 2.67, and numba gives 2.68."""
    if ndigits is not None:
        raise ValueError
    return _built_in_round(number)


# The guards. Each does nothing to values of other kinds than it is meant for.


def _require_exact(value: Any) -> None:
    if not -LARGEST_WHOLE < value < LARGEST_WHOLE:
        raise OverflowError


def _require_product(a: Any, b: Any) -> None:
    if not abs(float(a) * float(b)) < LARGEST_WHOLE:
        raise OverflowError


def _require_power(a: Any, b: Any) -> None:
    if b < 0 or not abs(float(a)) ** float(b) < LARGEST_WHOLE:
        raise OverflowError


def _require_left_shift(a: Any, b: Any) -> None:
    if not (0 <= b < 53 and abs(float(a)) * 2.0**b < LARGEST_WHOLE):
        raise OverflowError


def _require_right_shift(a: Any, b: Any) -> None:
    if not 0 <= b < 63:
        raise OverflowError


def _refuse_inversion(value: Any) -> None:
    raise TypeError  # ~True is -2 in Python, and False in numba.


def _refuse_text(value: Any) -> None:
    raise TypeError  # numba writes every float as "<object type:float64>".


def _require_assigned(is_assigned: Any) -> None:
    if not is_assigned:
        raise UnboundLocalError


def _teach_numba(guard: Callable[..., None], kinds: Any) -> None:
    """Compile a guard for arguments of some kinds, and as nothing for any others."""

    def choose(*arguments: Any) -> Any:
        if all(isinstance(argument, kinds) for argument in arguments):
            return guard
        return (lambda a: None) if len(arguments) == 1 else (lambda a, b: None)

    overload(guard, strict=False)(choose)


_teach_numba(_require_exact, _NUMBERS)
_teach_numba(_refuse_inversion, types.Boolean)
_teach_numba(_refuse_text, types.Float)
_teach_numba(_require_assigned, types.Boolean)
# The operators whose result can wrap round to a small number, and what is checked before each.
_GUARDS = {
    operator.mul: _require_product,
    operator.pow: _require_power,
    operator.lshift: _require_left_shift,
    operator.rshift: _require_right_shift,
}
for _guard in _GUARDS.values():
    _teach_numba(_guard, types.Integer)


@numba.njit  # type: ignore[untyped-decorator]
def _to_int(value: float) -> int:
    _require_exact(value)
    return int(value)


@numba.njit  # type: ignore[untyped-decorator]
def _to_whole(value: float) -> int:
    if value % 1:
        raise ValueError
    return _to_int(value)  # type: ignore[no-any-return]


@numba.njit  # type: ignore[untyped-decorator]
def _to_result(value: Any) -> float:
    result: float = value + 0.0
    _require_exact(result)
    return result


@register_pass(mutates_CFG=False, analysis_only=False)
class _AddGuards(FunctionPass):  # type: ignore[misc]
    """Puts calls of the guards before and after each operation in numba's form of a function."""

    _name = "render_add_guards"

    def __init__(self) -> None:
        FunctionPass.__init__(self)

    def run_pass(self, state: Any) -> bool:
        writers = _names_of_str_and_repr(state.func_ir.blocks)
        for block in state.func_ir.blocks.values():
            block.body = [
                new for old in block.body for new in _with_guards(old, block.scope, writers)
            ]
        _guard_unassigned_variables(state.func_ir.blocks)
        return True


def _guard_call(guard: Callable[..., None], arguments: Any, scope: Any, place: Any) -> list[Any]:
    """Return the statements that call a guard."""
    function = scope.make_temp(place)
    result = ir.Expr.call(function, arguments, (), place)
    return [
        ir.Assign(ir.Global(guard.__name__, guard, place), function, place),
        ir.Assign(result, scope.make_temp(place), place),
    ]


def _names_of_str_and_repr(blocks: dict[int, Any]) -> set[str]:
    """Return the variables that hold `str` or `repr`. An f-string also calls `str`."""
    return {
        statement.target.name
        for block in blocks.values()
        for statement in block.find_insts(ir.Assign)
        if isinstance(statement.value, ir.Global)
        and (statement.value.value is str or statement.value.value is repr)
    }


def _live_at_entry(blocks: dict[int, Any]) -> set[str]:
    """Return the variables that some path through a function reads before it assigns them."""
    uses, assignments = analysis.compute_use_defs(blocks)
    live: dict[int, set[str]] = {}
    latest = uses
    while latest != live:
        live = latest
        latest = {}
        for label, block in blocks.items():
            afterwards = set().union(*(live[each] for each in block.terminator.get_targets()))
            latest[label] = uses[label] | (afterwards - assignments[label])
    return live[min(blocks)]


def _guard_unassigned_variables(blocks: dict[int, Any]) -> None:
    """Guard each variable that might be read before it has a value, which numba does not notice.

    Each gets a flag, which is set by every assignment to it, and checked before every use.
    """
    entry = blocks[min(blocks)]
    flags = {name: entry.scope.make_temp(entry.loc) for name in sorted(_live_at_entry(blocks))}

    def set_flag(name: str, value: bool) -> Any:
        return ir.Assign(ir.Const(value, entry.loc), flags[name], entry.loc)

    for block in blocks.values():
        body = [set_flag(name, False) for name in flags] if block is entry else []
        for statement in block.body:
            names = [variable.name for variable in statement.list_vars()]
            target = statement.target.name if isinstance(statement, ir.Assign) else ""
            if target:
                names.remove(target)
            for name in filter(flags.__contains__, names):
                body += _guard_call(_require_assigned, [flags[name]], block.scope, statement.loc)
            body.append(statement)
            if target in flags:
                body.append(set_flag(target, True))
        block.body = body


def _with_guards(statement: Any, scope: Any, writers: set[str]) -> list[Any]:
    """Return a statement, with any guards that it needs. `writers` hold `str` or `repr`."""
    if not isinstance(statement, ir.Assign):
        return [statement]
    value = statement.value

    def call(guard: Callable[..., None], *arguments: Any) -> list[Any]:
        return _guard_call(guard, arguments, scope, statement.loc)

    if isinstance(value, ir.Const | ir.Global | ir.FreeVar):
        is_large = isinstance(value.value, int) and abs(value.value) >= LARGEST_WHOLE
        return [statement, *(call(_require_exact, statement.target) if is_large else [])]
    kind = value.op if isinstance(value, ir.Expr) else ""
    if kind == "unary" and value.fn is operator.invert:
        return [*call(_refuse_inversion, value.value), statement]
    if kind == "call" and value.func.name in writers and len(value.args) == 1:
        return [*call(_refuse_text, *value.args), statement]
    before = []
    if kind in ("binop", "inplace_binop"):
        guard = _GUARDS.get(value.fn if kind == "binop" else value.immutable_fn)
        before = call(guard, value.lhs, value.rhs) if guard else []
    elif kind not in ("call", "getitem", "static_getitem"):
        return [statement]
    return [*before, statement, *call(_require_exact, statement.target)]


class _GuardingCompiler(CompilerBase):  # type: ignore[misc]
    """numba's usual compiler, with the guards added once inner functions have been inlined."""

    def define_pipelines(self) -> list[Any]:
        passes = DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(_AddGuards, InlineClosureLikes)
        passes.finalize()
        return [passes]
