"""A formula has the same value in a kernel's program as on arrays."""

import math
import random

import numpy as np
import pytest

from render.base.errors import SceneError, SourceLocation
from render.base.jit import Kernel
from render.formulas import programs
from render.formulas.arrays import evaluate
from render.formulas.formula_type import FormulaType
from render.formulas.operations import FUNCTIONS
from render.schema.nodes import Scalar

NAMES = ["a", "b"]
NOWHERE = SourceLocation("")


def parsed(text):
    return FormulaType(NAMES).read(Scalar(text, NOWHERE), "test")


def random_text(chance, depth):
    if depth == 0:
        return chance.choice([*NAMES, "0", "2", "0.5", "2.5", "pi"])
    first, second, third = (random_text(chance, chance.randrange(depth)) for _ in range(3))
    if chance.random() < 0.5:
        name = chance.choice(list(FUNCTIONS))
        return f"{name}({', '.join([first, second, third, first][: FUNCTIONS[name].arguments])})"
    operator = chance.choice(
        ["+", "-", "*", "/", "//", "%", "^", "<", "<=", ">", ">=", "==", "!=", "and", "or"]
    )
    return f"({chance.choice(['', '-', '+', 'not '])}{first} {operator} {second})"


def test_a_formula_knows_only_its_callers_names():
    assert parsed("a + sin(b) * pi").names == {"a", "b"}
    with pytest.raises(SceneError, match='unknown field "manhattan"'):
        parsed("a + manhattan")


@pytest.mark.slow
@pytest.mark.parametrize("compiled", [False, True])
def test_programs_agree_with_arrays(compiled):
    chance = random.Random(0)
    kernel = Kernel(programs.run)
    with_value = without_value = 0
    for _ in range(3000):
        formula = parsed(random_text(chance, 3)).seeded(7)
        values = {name: np.array([float(chance.randint(-4, 6))]) for name in NAMES}
        program = programs.compile_formulas([formula], NAMES)
        program.named[:] = [values[name][0] for name in NAMES]
        if compiled:
            programs.link_compiled(program, [formula])
            assert program.callees[programs.COMPILED :: 3].all()
        has_value = kernel(program, 0, 1, big=compiled)
        try:
            expected = evaluate(formula, values.get, NOWHERE)
        except SceneError:
            assert not has_value, (formula, values)
            without_value += 1
        else:
            assert has_value, (formula, values)
            assert program.stack[0] == pytest.approx(expected.item(), 1e-9), (formula, values)
            with_value += 1
    assert with_value > 2000
    assert without_value > 100


def test_several_formulas_leave_their_results_in_order():
    program = programs.compile_formulas([parsed("a // 2"), parsed("b % -3"), parsed("2^53")], NAMES)
    program.named[:] = [-7, 7]
    assert programs.run(program, 0, 3)
    assert program.stack[:3].tolist() == [-4, -2, 2**53]


def on_arrays(text, a, b=0, seed=0):
    a, b = np.broadcast_arrays(np.array(a, float, ndmin=1), np.array(b, float, ndmin=1))
    return np.broadcast_to(
        evaluate(parsed(text).seeded(seed), {"a": a, "b": b}.get, NOWHERE), len(a)
    )


def in_a_kernel(compiled):
    kernel = Kernel(programs.run)

    def values(text, a, b=0):
        program = programs.compile_formulas([parsed(text)], NAMES)
        if compiled:
            programs.link_compiled(program, [parsed(text)])
        results = []
        for pair in np.broadcast(a, b):
            program.named[:] = pair
            assert kernel(program, 0, 1, big=compiled)
            results.append(program.stack[0])
        return np.array(results)

    return values


every_way = pytest.mark.parametrize(
    "values",
    [on_arrays, in_a_kernel(False), pytest.param(in_a_kernel(True), marks=pytest.mark.slow)],
    ids=["arrays", "plain", "numba"],
)


@every_way
@pytest.mark.parametrize(
    "text",
    [
        "-1 < a <= b < 3",
        "not a == b",
        "a > 0 or b > 0 and a != -2",
        "not a or b >= 1",
        "a < b == 2",
        "(a < b) + (a > b) * 2",
        "a and 1 / a > 0.4",
        "not a or 1 / a > 0.4",
        "0 < a < 3 / a",
    ],
)
def test_conditions_bind_and_chain_as_in_python(values, text):
    a, b = np.mgrid[-2:4, -2:4].reshape(2, -1).tolist()
    expected = [eval(text, {"a": x, "b": y}) for x, y in zip(a, b, strict=True)]
    assert values(text, a, b).tolist() == expected


@every_way
def test_truth_is_one_or_zero_and_the_side_not_needed_cannot_fail(values):
    assert values("a and b", [5, 0, 5], [7, 7, 0]).tolist() == [1, 0, 0]
    assert values("a or b", [5, 0, 0], [7, -7, 0]).tolist() == [1, 1, 0]
    assert values("if(a, 6 / a, log(b))", [3, 0], [-1, 1]).tolist() == [2, 0]
    assert values("if (1 ≤ 2, 4, 1 / 0)", [0]).tolist() == [4]


@every_way
def test_number_theory_by_its_definitions(values):
    numbers = list(range(400))
    counts = [sum(n % d == 0 for d in range(1, n + 1)) for n in numbers]
    assert values("divisors(a)", numbers).tolist() == counts
    assert values("prime(-a - 0.7)", numbers).tolist() == [count == 2 for count in counts]
    assert values("digitsum(a * 37)", numbers).tolist() == [
        sum(map(int, str(37 * n))) for n in numbers
    ]
    assert values("gcd(a, -60)", numbers).tolist() == [math.gcd(n, 60) for n in numbers]
    assert values("gcd(a, 0)", numbers).tolist() == numbers
    for base, form in ((2, "b"), (10, "d"), (16, "x")):
        expected = [len(set(f"{n:{form}}") & set(f"{n * n % 977:{form}}")) for n in numbers]
        assert values(f"shared(a, a^2 % 977, {base})", numbers).tolist() == expected


@every_way
def test_large_whole_numbers_are_exact(values):
    # The largest primes under 2^53 and 10^15, and the strong pseudoprimes of OEIS A014233.
    assert values("prime(a)", [2**53 - 111, 10**15 - 11]).tolist() == [1, 1]
    pseudoprimes = [1373653, 25326001, 3215031751, 2152302898747, 3474749660383, 341550071728321]
    assert not values("prime(a)", pseudoprimes).any()
    numbers = [2**53, 10**15, 1000003**2, 999983 * 1000003, 6 * 1000003]
    assert values("divisors(a)", numbers).tolist() == [54, 256, 3, 4, 8]
    bases, powers = [3, 7, 10, 23, -5, 94906265], [33, 18, 15, 11, 21, 2]
    assert values("a ^ b", bases, powers).tolist() == list(map(pow, bases, powers))


def test_noise_is_smooth_fills_its_range_and_shows_no_grid():
    x, y = np.mgrid[:200, :200].reshape(2, -1)
    on_squares = on_arrays("noise(a, b)", x, y)
    between = on_arrays("noise(a + 0.5, b + 0.5)", x, y)
    for values in (on_squares, between):
        assert 0 < values.min() < 0.1 and 0.9 < values.max() < 1
        assert values.mean() == pytest.approx(0.5, abs=0.01)
    assert on_squares.std() == pytest.approx(between.std(), rel=0.05)

    def likeness(dx, dy):
        return np.corrcoef(on_squares, on_arrays("noise(a, b)", x + dx, y + dy))[0, 1]

    assert likeness(0.02, 0) > 0.99
    assert likeness(0.4, 0) == pytest.approx(likeness(0.283, 0.283), abs=0.05)
    assert abs(likeness(1, 0)) < 0.2
    assert abs(np.corrcoef(on_squares, on_arrays("noise(a, b)", x, y, seed=1))[0, 1]) < 0.03


@pytest.mark.parametrize(
    ("text", "fix"),
    [
        ("a = 3", "write == to compare"),
        ("a > 1 && b > 1", "write and"),
        ("!prime(a)", "write not"),
        ("a if b else 0", "like if"),
        ("noise()", "noise takes 1 to 4"),
        ("shared(a, b)", r"shared\(a, b, base\)"),
        ("(0<" * 40 + "a" + "<1)" * 40, "steps in working out"),
    ],
)
def test_a_mistyped_formula_gets_its_fix(text, fix):
    with pytest.raises(SceneError, match=fix):
        parsed(text)


@pytest.mark.parametrize("text", ["prime(2^60)", "shared(a, b, 1)"])
def test_number_theory_refuses_what_it_cannot_know(text):
    with pytest.raises(SceneError, match=r"2\^53|base under 2"):
        on_arrays(text, 1)
