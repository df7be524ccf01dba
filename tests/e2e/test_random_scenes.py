"""Every way of drawing a random valid scene gives the same picture.

FUZZ=long tries 400 scenes. With RANDOM_SCENES=1000-4000, it is those seeds' scenes that are tried.
"""

import math
import os
from pathlib import Path

import pytest

import render
from render.draw.frame_cache import workload
from render.plugins import registry
from render.scene.scene import SCENE
from render.schema.value_type import ValueType
from tests.support.comparisons import LEVELS, Case, Comparisons, with_timed_tracks, worst_patch
from tests.support.effort import IS_LONG
from tests.support.format_comparisons import FormatComparisons
from tests.support.helpers import (
    ROOT,
    drawn_as,
    files,
    folder_of_frames,
    pdf_pixels,
    pixels,
    run,
    save,
    svg_pixels,
)
from tests.support.random_combinations import random_combination, random_wide_line
from tests.support.random_features import FEATURES, random_features
from tests.support.random_scenes import Generator, keys_within, random_scene

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "ignore::UserWarning")

PLUGIN = ROOT / "tests/support/random_plugin.py"
ALL_SEEDS = range(150)
# A few seeds whose scenes together use every setting.
COVERING_SEEDS = [
    *(0, 2, 3, 8, 10, 11, 12, 14, 18, 25, 28, 36, 39, 42, 44, 46, 48, 53),
    *(56, 60, 66, 71, 75, 81, 85, 92, 93, 95, 99, 105, 106, 112, 116, 117, 133, 139),
    *(141,),
]
# A few seeds whose scenes together have every one of `FEATURES`.
FEATURE_SEEDS = [9, 13, 15, 30, 32, 72, 95, 143]
# A line whose width changes at a cusp, and a move whose casing starts just past a crossing.
RARE_SEEDS = [22712, 24341]
SIDE = 300
# PDFium moves a turned image by a pixel or two, which a patch must be wider than.
PATCH = 7

# The usual run has a few seeds with casings, several walkers, translucency, grain and glow.
COMBINATION_SEEDS = range(300) if IS_LONG else [4, 26, 48, 94, 112, 121, 173]
SMALL_SIDE = 120
SMALL_PATCH = 3


@pytest.fixture
def plugin(monkeypatch):
    monkeypatch.setattr(registry, "_state", registry._Registry())
    registry.load_files([PLUGIN])


def drawable_scene(seed):
    for index in range(20):
        scene = random_scene(seed, index)
        if "x / y" not in str(scene):  # which has no value on the first square
            return scene
    raise AssertionError("no scene could be drawn")


def any_settings(seed, side=SIDE):
    """A scene that is drawn from the whole schema."""
    return Case(with_timed_tracks(drawable_scene(seed)), {"size": side}, PATCH, seed % 3 == 2)


def any_settings_small(seed):
    """The same, at a size that is quicker, and with cairo alone."""
    return any_settings(seed, SMALL_SIDE)._replace(is_compiled=False)


def meeting_features(seed):
    """A small scene in which a few features overlap."""
    scene, still, _ = random_features(seed)
    return Case(with_timed_tracks(scene), still, SMALL_PATCH, seed % 3 == 2)


def mixed_cases(seeds):
    return [(any_settings if seed % 8 == 4 else meeting_features, seed) for seed in seeds]


def asked_seeds():
    asked = os.environ.get("RANDOM_SCENES")
    return range(*map(int, asked.split("-"))) if asked else ()


def chosen_cases():
    if asked_seeds():
        return mixed_cases(asked_seeds())
    cases = [(any_settings_small, seed) for seed in COVERING_SEEDS]
    cases += [(meeting_features, seed) for seed in FEATURE_SEEDS + RARE_SEEDS]
    return list(dict.fromkeys(cases + mixed_cases(range(400 if IS_LONG else 0))))


def fewest_seeds(uses):
    """Return a few seeds that together use everything, given what each seed uses."""
    seeds = []
    while any(uses.values()):
        seeds.append(max(uses, key=lambda seed: len(uses[seed])))
        uses = {seed: used - uses[seeds[-1]] for seed, used in uses.items()}
    return sorted(seeds)


def covering_seeds():
    """Work out `COVERING_SEEDS` afresh, as is needed after a change to the settings."""
    return fewest_seeds({seed: set(keys_within(SCENE, drawable_scene(seed))) for seed in ALL_SEEDS})


def feature_seeds():
    """Work out `FEATURE_SEEDS` afresh, as is needed after a change to the features."""
    return fewest_seeds({seed: set(random_features(seed).features) for seed in ALL_SEEDS})


@pytest.mark.slow
@pytest.mark.usefixtures("plugin")
@pytest.mark.parametrize(("make_case", "seed"), chosen_cases())
def test_every_way_of_drawing_a_scene_agrees(make_case, seed):
    case = make_case(seed)
    try:
        comparisons = Comparisons(case)
    except render.RenderError as error:
        if "the margins leave no room" in str(error):
            pytest.skip("this seed's text fills its small page")
        raise
    assert comparisons.differences() == {}, case


@pytest.mark.slow
@pytest.mark.ghostscript
@pytest.mark.usefixtures("plugin")
@pytest.mark.parametrize(
    "seed", asked_seeds() or (range(100) if IS_LONG else [30002, 30030, 30031])
)
def test_every_other_format_shows_the_scene(seed):
    case = meeting_features(seed)
    assert FormatComparisons(case, seed).differences() == {}, case


@pytest.mark.parametrize(
    ("page", "panel", "expected"),
    [("navy", "transparent", (0, 0, 128)), ("#0000ff80", "#ff000080", (191, 63, 127))],
)
def test_the_page_shows_through_a_panel_in_a_format_with_no_alpha(page, panel, expected):
    panels = [{"canvas": {"background": panel}}] * 2
    scene = {"canvas": {"background": page}, "layers": [{"opacity": 0}], "panels": panels}
    assert drawn_as("jpg", scene, 80)[40, 20, :3] == pytest.approx(expected, abs=3)


def test_a_clear_inset_shows_the_panel_under_it_in_a_format_with_no_alpha():
    inset = {"box": [0.25, 0.25, 0.5, 0.5]}
    panels = [{"box": [0, 0, 1, 1], "canvas": {"background": "navy"}}, inset]
    scene = {"canvas": {"background": "transparent"}, "layers": [{"opacity": 0}], "panels": panels}
    assert drawn_as("jpg", scene, 80)[40, 40, :3] == pytest.approx((0, 0, 128), abs=3)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(500) if IS_LONG else [0, 19, 42, 62, 150, 152])
def test_formats_and_painters_colour_a_wide_line_alike(seed):
    case = Case(random_wide_line(seed), {"size": 128, "dpi": 72}, SMALL_PATCH, is_compiled=True)
    assert Comparisons(case).differences(["svg", "pdf", "frame"]) == {}, case


@pytest.mark.long
@pytest.mark.usefixtures("plugin")
def test_a_pool_of_workers_writes_the_same_files_as_one_process():
    for make_case, seed in mixed_cases(range(60)):
        case = make_case(seed)
        save({**case.scene, "outputs": case.outputs}, f"scene{seed}.yaml")
    for jobs in (1, 2):
        run("scene*.yaml", "--plugin", PLUGIN, "--jobs", jobs, "-o", f"jobs{jobs}/")
    assert len(files("jobs1")) == 60 * 6
    for name in files("jobs1"):
        assert Path("jobs1", name).read_bytes() == Path("jobs2", name).read_bytes(), name


@pytest.mark.slow
@pytest.mark.parametrize("seed", COMBINATION_SEEDS)
def test_formats_and_painters_agree_where_features_meet(seed, monkeypatch):
    scene = random_combination(seed)
    # At 72 dpi a pixel is a point, so that PDFium need not resample an effect's image.
    still = {"size": SMALL_SIDE, "time": 0.5, "dpi": 72}
    outputs = [{"format": name, **still} for name in ("png", "svg", "pdf")]
    png, svg, pdf = render.write({**scene, "outputs": outputs})
    images = {"svg": svg_pixels(svg, SMALL_SIDE), "pdf": pdf_pixels(pdf, SMALL_SIDE)}
    film = render.load({**scene, "outputs": {"format": "frames", "size": SMALL_SIDE, "fps": 3}})
    for painter, loading_seconds in (("cairo", math.inf), ("kernels", -1)):
        monkeypatch.setattr(workload, "_LOADING_SECONDS", loading_seconds)
        images[painter] = folder_of_frames(*render.write(film))[1]
    expected = pixels(png, "RGBA")
    errors = {name: worst_patch(image, expected, SMALL_PATCH) for name, image in images.items()}
    assert max(errors.values()) <= LEVELS, (errors, scene)


@pytest.mark.parametrize("ending", ["svg", "pdf"])
def test_the_hairlines_of_axes_glow_as_brightly_as_in_a_png(ending):
    axes = {"mark": "axes", "glow": {"radius": 1, "strength": 4}}
    scene = {"simulation": {"limit": 9}, "camera": {"span": 20}, "layers": [axes]}
    image, expected = (drawn_as(each, scene, SMALL_SIDE) for each in (ending, "png"))
    assert worst_patch(image, expected, PATCH) <= 6


@pytest.mark.parametrize("ending", ["png", "svg"])
def test_a_hairline_under_a_label_does_not_decide_its_colour(ending):
    # On this grey a label is light, but only just. Pixels widen the white grid that crosses it.
    layers = [{"mark": "axes", "color": "white"}, {"mark": "labels", "size": 1}]
    camera = {"span": 11, "center": [0, 0]}
    scene = {"simulation": {"limit": 1}, "canvas": {"background": "#767676"}, "camera": camera}
    image = drawn_as(ending, scene | {"layers": layers}, SMALL_SIDE)
    assert image[55:65, 55:65, 0].min() >= 0x76


def test_turned_cells_over_another_layer_have_no_dark_fringe_in_a_pdf():
    paper = {"mark": "cells", "of": "board", "shades": ["yellow", "yellow"]}
    layers = [paper, {"mark": "cells", "color": "#ffff80"}]
    scene = {"simulation": {"limit": 9}, "camera": {"span": 6.3, "rotate": 0.1}, "layers": layers}
    assert drawn_as("pdf", scene, 50)[..., :2].min() >= 250


def test_a_second_blend_inside_crop_marks_is_kept_in_a_pdf():
    # cairo clips these two layers differently. Multiplied with black, neither of them can show.
    labels = {"mark": "labels", "size": 1.2, "opacity": 0.6}
    layers = [layer | {"blend": "multiply"} for layer in ({"mark": "path"}, labels)]
    scene = {"simulation": {"board": "hex", "limit": 14}, "camera": {"span": 4}, "layers": layers}
    output = {"format": "pdf", "size": "50x60mm", "dpi": 50.8, "crop_marks": True}
    (path,) = render.write(scene | {"canvas": {"background": "black"}, "outputs": output})
    assert pdf_pixels(path, 136)[20:-20, 20:-20, :3].max() == 0


@pytest.mark.parametrize(
    ("path", "copies"),
    [({"casing": 0.1, "arrow": True}, 2), ({"curve": 0.5, "opacity": {"by": "manhattan"}}, 1)],
    ids=["arrowheads in copies", "varying alpha"],
)
def test_the_lines_of_several_walkers_are_the_same_in_an_svg(path, copies):
    layers = [{"mark": "path", "width": 0.7, **path}]
    scene = {"simulation": {"limit": 18, "walkers": [{}] * 3}, "symmetry": copies, "layers": layers}
    image, expected = (drawn_as(each, scene, 200) for each in ("svg", "png"))
    assert worst_patch(image, expected, SMALL_PATCH) <= LEVELS


@pytest.mark.slow
def test_those_scenes_use_every_setting_and_most_show_something():
    scenes = [drawable_scene(seed) for seed in COVERING_SEEDS]
    used = {key for scene in scenes for key in keys_within(SCENE, scene)}
    unused = set(keys_within(SCENE)) - used
    assert not unused, f"set COVERING_SEEDS to {covering_seeds()}, or else widen ALL_SEEDS"
    frames = (render.frame(scene, 40, 0.5) for scene in scenes[::3])
    assert sum((frame != frame[0, 0]).any() for frame in frames) > len(scenes[::3]) / 2


@pytest.mark.usefixtures("plugin")
def test_those_scenes_have_every_feature():
    used = {name for seed in FEATURE_SEEDS for name in random_features(seed).features}
    assert len(used) == len(FEATURES), f"set FEATURE_SEEDS to {feature_seeds()}"


def test_a_kind_of_value_that_the_generator_does_not_know_is_not_passed_over():
    with pytest.raises(NotImplementedError, match="no random values for ValueType"):
        Generator(0).value(ValueType())
