"""A formula has the same value in a kernel's program as on arrays."""

import random

import numpy as np
import pytest

from render.errors import Place, SceneError
from render.formulas import programs
from render.formulas.arrays import evaluate
from render.formulas.operations import FUNCTIONS
from render.formulas.parsing import FormulaKind
from render.schema.nodes import Scalar
from render.sim.compiling import Kernel

NAMES = ["a", "b"]
NOWHERE = Place("")


def parsed(text):
    return FormulaKind(NAMES).read(Scalar(text, NOWHERE), "test")


def random_text(chance, depth):
    if depth == 0:
        return chance.choice([*NAMES, "0", "2", "0.5", "2.5", "pi"])
    first, second = (random_text(chance, chance.randrange(depth)) for _ in range(2))
    if chance.random() < 0.5:
        name = chance.choice(list(FUNCTIONS))
        return f"{name}({', '.join([first, second][: FUNCTIONS[name].arguments])})"
    operator = chance.choice(["+", "-", "*", "/", "//", "%", "^"])
    return f"({chance.choice(['', '-', '+'])}{first} {operator} {second})"


def test_a_formula_knows_only_its_callers_names():
    assert parsed("a + sin(b) * pi").names == {"a", "b"}
    with pytest.raises(SceneError, match='unknown field "manhattan"'):
        parsed("a + manhattan")


@pytest.mark.parametrize("compiled", [False, True])
def test_programs_agree_with_arrays(compiled):
    chance = random.Random(0)
    kernel = Kernel(programs.run)
    with_value = without_value = 0
    for _ in range(3000):
        formula = parsed(random_text(chance, 3))
        values = {name: np.array([float(chance.randint(-4, 6))]) for name in NAMES}
        program = programs.compile_formulas([formula], NAMES)
        program.named[:] = [values[name][0] for name in NAMES]
        has_value = kernel(program, big=compiled)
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
    assert programs.run(program)
    assert program.stack[:3].tolist() == [-4, -2, 2**53]
