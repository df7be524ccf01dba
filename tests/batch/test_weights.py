"""`sample.weights` makes some values of a sweep rare."""

from collections import Counter

import pytest

from render.scene.sweep import changes_of, combinations
from tests.support.helpers import files, load, resolved, run, save

SWEEP = {
    "simulation.piece": ["knight", "zebra", "camel"],
    "camera.rotate, reveal": [[0, 1], [0.1, 2]],
}


def picks(sweep, **sample):
    scene = load({"sweep": sweep, "sample": sample})._scene
    axes = scene.axes()
    return [
        tuple(change.value.text for change in changes_of(axes, number))
        for number in combinations(axes, scene.sample)
    ]


def test_values_are_picked_in_proportion_to_the_product_of_their_weights():
    sweep = {"seed": {"from": 1, "to": 10**6, "steps": 10**6}, **SWEEP}
    picked = picks(
        sweep, count=2000, weights={"reveal": [0.75, 0.25], "simulation.piece": [4, 0, 1]}
    )
    assert len(set(picked)) == 2000
    shares = {
        key: count / 2000
        for key, count in Counter((piece, reveal) for _, piece, _, reveal in picked).items()
    }
    expected = {
        ("knight", "1"): 0.6,
        ("knight", "2"): 0.2,
        ("camel", "1"): 0.15,
        ("camel", "2"): 0.05,
    }
    assert shares == pytest.approx(expected, abs=0.03)


def test_rare_values_are_used_once_the_others_run_out_but_a_weight_of_0_never_is():
    weights = {"simulation.piece": [1e9, 1e-9, 0]}
    assert [piece for piece, *_ in picks(SWEEP, count=2, weights=weights)] == ["knight"] * 2
    assert Counter(piece for piece, *_ in picks(SWEEP, count=6, weights=weights)) == {
        "knight": 2,
        "zebra": 2,
    }


def test_the_command_renders_only_what_the_weights_allow():
    sample = {"count": 3, "weights": {"simulation.piece": [0, 1, 0]}}
    scene = {"simulation": {"limit": 3}, "sweep": SWEEP, "sample": sample}
    run(save(scene), "--size", 16, "--jobs", 1, "-o", "out/")
    assert ["piece=zebra" in name for name in files("out") if name.endswith(".png")] == [True] * 2
    assert resolved(scene)["sample"]["weights"] == sample["weights"]


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ({"simulation.peice": [1, 1, 1]}, 'did you mean "simulation.piece"'),
        ({"simulation.piece": [1, 1]}, "has 2 weights, and is swept over 3 values"),
        ({"simulation.piece": [0, 0, 0]}, "nothing can be picked"),
        ({"simulation.piece": [1, -1, 1]}, "-1"),
        ({"simulation.piece": 3}, "needs a list"),
        ({"reveal": [1, 2], "camera.rotate": [1, 2]}, "only one of them"),
    ],
)
def test_weights_that_fit_no_sweep_are_refused(weights, message):
    scene = save({"sweep": SWEEP, "sample": {"count": 2, "weights": weights}})
    assert message in run(scene, "--check", status=2).stderr
