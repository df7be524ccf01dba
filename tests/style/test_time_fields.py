"""The fields `time`, `progress` and `age`, and noise that goes round a circle in time."""

import numpy as np
import pytest

import render
from render.draw.frame_cache.recolour import RecolourCache
from render.draw.viewport import Page
from render.engine.scene import SceneRenderer
from render.formulas.noise import noise
from tests.support.helpers import at, load, picture, resolved, run, save
from tests.support.small_films import LINE, film


def lit(by, **scale):
    """A scene of white cells on black, whose level is 255 t."""
    opacity = {"by": by, "range": [0, 1], **scale}
    return {**LINE, "layers": [{"mark": "cells", "color": "white", "opacity": opacity}]}


def levels(scene, fps=5):
    return [at(frame, 0, 0, 10, (4.5, 0))[0] for frame in film(scene, fps)]


def along_line(image):
    return [at(image, x, 0, 10, (4.5, 0))[0] for x in range(10)]


def near(fractions):
    return pytest.approx([255 * fraction for fraction in fractions], abs=1)


@pytest.mark.parametrize(
    ("by", "animation", "expected"),
    [
        ("progress", {}, [0, 0.25, 0.5, 0.75, 1]),
        ("progress", {"loop": True}, [0, 0.2, 0.4, 0.6, 0.8]),
        ("progress", {"hold": 0.4}, [0, 0.5, 1, 1, 1]),
        ("time", {}, [0, 0.2, 0.4, 0.6, 0.8]),
    ],
)
def test_each_frame_has_its_own_time_and_progress(by, animation, expected):
    assert levels({**lit(by), "animation": {"duration": 1, **animation}}) == near(expected)


def test_the_clock_starts_again_in_a_shot_that_begins_between_two_frames():
    shots = [{"duration": 0.5}, {"duration": 0.9}]
    assert levels({**lit("progress"), "shots": shots}) == near([0, 0.5, 1, 0, 1 / 3, 2 / 3, 1])
    times = levels({**lit("time", domain=[0, 1]), "shots": shots})
    assert times == near([0, 0.2, 0.4, 0.1, 0.3, 0.5, 0.7])


def test_a_scene_that_reads_the_clock_is_a_film_with_no_animation_typed():
    scene = lit("time")
    assert [output["format"] for output in resolved(scene)["outputs"]] == ["png", "mp4"]
    assert along_line(picture(scene, 20)) == near([0] * 10)
    assert along_line(picture(scene, 20, time=1.5)) == near([0.25] * 10)
    assert len(resolved(lit("age"))["outputs"]) == 1


def test_an_automatic_domain_covers_a_formula_that_repeats_in_step_with_even_times():
    scene = {**lit("sin(tau * time)"), "animation": {"duration": 16}}
    found = [along_line(picture(scene, 20, time))[0] for time in (0, 0.25, 0.75)]
    assert found == near([0.5, 1, 0])


def test_panels_that_share_their_colours_share_the_whole_shot():
    colour = {"by": "time", "palette": ["black", "white"], "steps": 2}
    scene = {**LINE, "layers": [{"mark": "cells", "color": colour}], "panels": [{}, {}]}
    scene |= {"layout": {"share": ["color"]}, "animation": {"duration": 4}}
    assert [picture(scene, 80, time)[..., 0].max() for time in (1.9, 2.1)] == [0, 255]


def test_where_reads_the_clock():
    layer = {"mark": "cells", "color": "white", "where": "x <= 10 * time"}
    frames = film({**LINE, "layers": [layer], "animation": {"duration": 1}}, 5)
    assert [along_line(frame).count(255) for frame in frames] == [1, 3, 5, 7, 9]


def test_age_counts_back_from_the_layers_own_reveal_over_one_domain():
    scene = lit("age")
    scene["animation"] = {"duration": 1, "tracks": {"layers.cells.reveal": [0, 8]}}
    assert along_line(film(scene, 5)[2]) == near([4 / 8, 3 / 8, 2 / 8, 1 / 8] + [0] * 6)


def test_a_formula_need_have_no_value_on_moves_that_are_still_to_come():
    scene = {**lit("sqrt(age)", domain=[0, 2]), "reveal": 4}
    assert along_line(picture(scene, 20))[:4] == near(np.sqrt([4, 3, 2, 1]) / 2)


def test_only_a_layer_can_read_the_clock():
    for scene in ({"sound": {"by": "time"}}, {"outputs": [{"format": "bfile", "term": "time"}]}):
        assert 'field "time"' in run(save(scene), "--check", status=2).stderr


def test_a_path_that_only_changes_colour_is_recoloured_and_matches_its_stills():
    colour = {"by": "sin(x / 2 + tau * progress)", "at": "along"}
    scene = {"simulation": {"limit": 30}, "layers": [{"mark": "path", "color": colour}]}
    loaded = load({**scene, "animation": {"duration": 1, "loop": True}})
    renderer = SceneRenderer(loaded._scene)
    frames = list(renderer.frames(Page(60, 60), 4, [0.75, 0.25, 0.5], 1))
    (compositor,) = renderer._compositors.values()
    assert isinstance(compositor.caches[0], RecolourCache)
    assert compositor.misses == 0
    still = render.frame(loaded, 60, 0.5).astype(int)
    assert np.abs(frames[2][..., 2::-1] - still[..., :3]).mean() < 0.5
    assert np.abs(frames[1][..., 2::-1] - still[..., :3]).mean() > 2


def test_noise_along_its_fourth_axis_is_smooth_even_and_starts_as_it_is_without_one():
    a, b, c = np.random.default_rng(1).uniform(-99, 99, (3, 4000))
    plain = noise(a, b, c, 0, 7, False)
    assert np.array_equal(noise(a, b, c, 0, 7, True), plain)
    speed = np.abs(noise(a + 0.01, b, c, 0, 7, False) - plain).mean()
    for d in (0, 0.25, 0.5, 1, -3.7):
        values = noise(a, b, c, d, 7, True)
        assert values.std() == pytest.approx(plain.std(), rel=0.06)
        change = np.abs(noise(a, b, c, d + 0.01, 7, True) - values).mean()
        assert change == pytest.approx(speed, rel=0.25)
    assert abs(np.corrcoef(values, plain)[0, 1]) < 0.15
