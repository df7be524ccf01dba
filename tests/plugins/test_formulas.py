"""Fields and functions from Python work in every formula, with Python's own results."""

import ctypes
import math
import signal
import sys
from pathlib import Path

import numpy as np
import pytest

import render
from render.base.jit import Kernel
from render.formulas import plugin_calls
from render.sim.walk import plain_driver, rule_driver
from tests.support.helpers import picture, run, save, warnings_of
from tests.support.plugins import STARS

KING = {"piece": "king", "rank": "collatz(label)"}
# OEIS A006577, from n = 1.
COLLATZ_STEPS = [0, 1, 7, 2, 5, 8, 16, 3, 19]


@pytest.fixture(autouse=True)
def stars(with_no_plugins):
    exec(STARS, {"__name__": "stars"})


def use_kernels(monkeypatch, compiled):
    """Have every walk run compiled, or not, whatever earlier tests have loaded."""
    for driver in (plain_driver, rule_driver):
        kernel = Kernel(driver._WALK.function)
        monkeypatch.setattr(driver, "_WALK", kernel)
    monkeypatch.setattr(plain_driver, "_LEAPS_BEFORE_COMPILING", 0 if compiled else 10**9)


def labels(**simulation):
    return render.simulate({"simulation": simulation}).labels.tolist()


def terms(term, **simulation):
    simulation = {"piece": [0, 1], "limit": 8, **simulation}  # It follows the spiral.
    (path,) = render.write(
        {"simulation": simulation, "outputs": [{"format": "bfile", "term": term}]}
    )
    return [int(line.split()[1]) for line in path.read_text().splitlines()]


@pytest.mark.parametrize("compiled", [False, True])
def test_the_collatz_king_is_trapped_as_in_a364247(monkeypatch, compiled):
    use_kernels(monkeypatch, compiled)
    route = []
    assert warnings_of(lambda: route.extend(labels(**KING))) == []
    assert (len(route), route[-1]) == (511, 6619)


def test_a_function_that_numba_refuses_runs_in_python_and_says_so(monkeypatch):
    @render.function
    def ones(n, base=2):
        return np.base_repr(n, base).count("1")

    @render.function
    def fussy(n: int):
        return {1: 0}[n]

    use_kernels(monkeypatch, compiled=True)
    route = []
    (warning,) = warnings_of(
        lambda: route.extend(labels(piece="king", rank="ones(label)", limit=3))
    )
    assert "test_formulas.py" in warning
    assert "cannot compile the function ones, so it runs in plain Python" in warning
    assert route == [1, 2, 4, 16]
    with pytest.raises(render.SceneError, match=r"fussy\(\d+\) failed: KeyError"):
        labels(rank="fussy(label)")


@pytest.mark.skipif(sys.platform == "win32", reason="it has no interval timer")
def test_ctrl_c_in_a_compiled_walk_is_not_taken_for_a_fault(monkeypatch):
    @render.function
    def timed(n):
        if n == 300:
            signal.setitimer(signal.ITIMER_REAL, 0.01)
        return 1

    use_kernels(monkeypatch, compiled=True)
    monkeypatch.setattr(plugin_calls.UserFunction, "compiled_address", lambda self: 0)
    earlier = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            labels(choose="manhattan", limit=10**6, allow="timed(step) + exits + seen")
    finally:
        signal.signal(signal.SIGALRM, earlier)


def fourth_power(n):
    return n * n * n * n


def treacherous(case: int, n: int) -> float:
    """In each case, numba's own arithmetic would differ from Python's for some n."""
    if case == 0:
        return fourth_power(fourth_power(n)) % 1009
    if case == 1:
        return (1 << n) % 1009
    if case == 2:
        return pow(n, 9) % 1009 + 2**-n
    return 1 if math.sqrt(n - 50) > 2 else 0


def test_compiled_code_gives_pythons_result_or_leaves_the_call_to_python():
    from render.formulas.exact_compiler import compile_function

    compiled = compile_function(treacherous, ["int", "int"])
    answered = set()
    for case in range(4):
        for n in (0, 3, 40, 64, 256, 999):
            values = (ctypes.c_double * 3)(case, n, math.nan)
            compiled.ctypes(values)
            if not math.isnan(values[2]):
                assert values[2] == treacherous(case, n)
                answered.add(case)
    assert answered == {0, 1, 2, 3}


def unlike_in_numba(case: int, n: int) -> float:
    """Only with an n of 0 is each case the same in numba as in Python."""
    if case == 0:
        return ~(n > 0) if n else ~n
    if case == 1:
        return round(2.675 * n, 2) if n else round(2.5)
    if case == 2:
        return len(f"{n / 2}") if n else len(str(10))
    for step in range(1 - n):
        last = step + 3
    return last


def test_what_numba_defines_in_another_way_is_left_to_python():
    from render.formulas.exact_compiler import compile_function

    compiled = compile_function(unlike_in_numba, ["int", "int"])

    def result(case, n):
        values = (ctypes.c_double * 3)(case, n, math.nan)
        compiled.ctypes(values)
        return values[2]

    assert [result(case, 0) for case in range(4)] == [-1, 2, 2, 3]
    assert [math.isnan(result(case, 1)) for case in range(4)] == [True] * 4


@pytest.mark.parametrize(
    "function",
    [
        lambda n: isinstance(n / 2 if n % 2 else n // 2, int),
        lambda n: type(n / 2 if n % 2 else n // 2) is int,
    ],
)
def test_a_function_that_tests_a_type_is_not_compiled(function):
    from render.formulas.exact_compiler import compile_function

    with pytest.raises(TypeError, match="asks for a value's type"):
        compile_function(function, ["int"])


def test_many_squares_are_compiled_with_the_same_results(monkeypatch):
    @render.function
    def wraps(n: int) -> int:
        return n**7 % 1009

    monkeypatch.setattr(plugin_calls, "_PLAIN_SECONDS", 0)
    monkeypatch.setattr(plugin_calls, "_BATCH", 10)
    assert terms("wraps(label)", limit=999) == [n**7 % 1009 for n in range(1, 1001)]


def test_functions_and_fields_give_a_b_files_terms():
    @render.field
    def doubled(saddle, label):
        return 2 * saddle + 0 * label

    assert terms("collatz(label)") == COLLATZ_STEPS
    assert terms("doubled") == [0, 0, 2, 0, -2, 0, 2, 0, -2]


@pytest.mark.parametrize("mark", ["path", "cells", "fill"])
def test_a_field_draws_what_its_formula_does(mark):
    @render.field
    def swell(x, time):
        x += time
        return x

    def drawn(by):
        layer = {"mark": mark, "color": {"by": by, "center": [1, 2]}}
        return picture({"simulation": {"limit": 30}, "layers": [layer], "animation": {}}, 40, 1)

    assert np.array_equal(drawn("saddle + swell + x"), drawn("x * y + (x + time) + x"))
    assert "mp4" in render.load({"layers": [{"color": {"by": "swell"}}]}).to_yaml()


def test_functions_shape_and_number_a_board(monkeypatch):
    @render.function
    def inside(x: int, y: int) -> bool:
        return x * x + y * y < 30

    @render.function
    def number(x, y):
        assert max(abs(x), abs(y)) <= 4  # A walk also looks past the edge.
        return x + 9 * y

    use_kernels(monkeypatch, compiled=False)
    assert labels(board={"where": "inside(x, y)"}) == labels(board={"where": "x^2 + y^2 < 30"})
    board = {"kind": "custom", "size": 9}
    theirs = []
    warnings_of(lambda: theirs.extend(labels(board={**board, "label": "x + 9 * y"})))
    assert labels(board={**board, "label": "number(x, y)"}) == theirs
    with pytest.raises(render.SceneError, match=r"number\(.*\) failed: AssertionError"):
        labels(board={"where": "number(x, y) + 99"})


def test_a_saved_game_is_not_used_for_other_code():
    save({"simulation": {"kind": "factions", "board": {"size": 9, "where": "keep(x)"}}})
    for bound in (0, 2):
        source = f"import render\n@render.function\ndef keep(x):\n    return x <= {bound}\n"
        run("scene.yaml", "--plugin", save(source, "a.py"), "--games", "games", "-o", "a.csv")
        assert np.loadtxt("a.csv", delimiter=",", skiprows=1, usecols=2).max() == bound
    assert len(list(Path("games").glob("*.game"))) == 2


def test_a_changed_global_is_not_hidden_by_a_cache():
    notebook = {"__name__": "notebook", "render": render, "LEAST": 2}
    exec("@render.function\ndef keep(n):\n    return n >= LEAST", notebook)
    scene = render.load({"simulation": {"board": {"where": "keep(label)"}, "limit": 0}})
    assert render.simulate(scene).labels.tolist() == [2]
    notebook["LEAST"] = 5
    assert render.simulate(scene).labels.tolist() == [5]


def test_a_track_may_switch_to_a_field_and_a_legend_shows_it():
    def drawn(by):
        track = {0: "x", 1: by, "ease": "step"}
        layers = [{"mark": "cells", "color": {"by": "x"}}, {"mark": "legend", "title": "t"}]
        scene = {"simulation": {"limit": 30}, "layers": layers}
        scene["animation"] = {"duration": 2, "tracks": {"layers.cells.color.by": track}}
        return render.load(scene).set({"outputs": [{"format": "png", "time": 1.5, "size": 300}]})

    assert np.array_equal(*(render.frame(drawn(by), 300, 1.5) for by in ("saddle", "x * y")))
    assert b'"name":"saddle"' in render.write(drawn("saddle"))[0].read_bytes()


@pytest.mark.parametrize(
    ("kind", "result", "words"),
    [
        ("field", "x[:1]", "bad.py:3:1: the field bad returned the shape (1,)"),
        ("field", "1 / x", "returned inf where x is 0"),
        ("field", "None", "returned None"),
        ("field", "x.nope", "bad.py:4:12: the field bad failed: AttributeError"),
        ("field", "x if x > 0 else 0", "a field is given arrays"),
        ("field", "float(x)", "a field is given arrays"),
        ("function", "float('nan')", "bad(0) returned nan"),
        ("function", "'a'", "returned a str"),
        ("function", "10**400", "too large"),
        ("function", "exit()", "failed: "),
    ],
)
def test_a_bad_result_is_reported_against_the_plugin(kind, result, words):
    source = f"import render\n@render.{kind}\ndef bad(x):\n    return {result}\n"
    layer = {"mark": "dots", "color": {"by": "bad" if kind == "field" else "bad(x * x)"}}
    scene = save({"simulation": {"limit": 5}, "layers": [layer]})
    assert words in run(scene, "--plugin", save(source, "bad.py"), "--size", 8, status=2).stderr


@pytest.mark.parametrize(
    ("scene", "words"),
    [
        ({"simulation": {"rank": "saddle"}}, "@render.function"),
        ({"simulation": {"rank": "collatz"}}, r"write collatz\(n\)"),
        ({"simulation": {"rank": "collatz(1, 2)"}}, "takes 1 value"),
        ({"simulation": {"rank": "colatz(1)"}}, 'did you mean "collatz"'),
        ({"layers": [{"where": "saddle(x, y)"}]}, "write just saddle"),
        ({"layers": [{"where": "circular"}]}, "reads itself"),
        ({"layers": [{"where": "lost"}]}, "reads nowhere, which is not a field"),
        ({"layers": [{"where": "zzz"}]}, "--plugin"),
    ],
)
def test_a_misused_name_is_explained(scene, words):
    @render.field
    def circular(circular): ...

    @render.field
    def lost(nowhere): ...

    with pytest.raises(render.SceneError, match=words):
        render.load(scene)
