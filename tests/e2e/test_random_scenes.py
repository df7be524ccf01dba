"""Every way of drawing a random valid scene gives the same picture. FUZZ=long tries more scenes."""

import math
import re
from functools import reduce

import numpy as np
import pytest

import render
from render.draw.frame_cache import workload
from render.scene.scene import SCENE
from render.schema.value_type import ValueType
from tests.support.effort import IS_LONG
from tests.support.helpers import drawn_as, folder_of_frames, pdf_pixels, pixels, svg_pixels
from tests.support.random_combinations import random_combination
from tests.support.random_scenes import Generator, keys_within, random_scene

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "ignore::UserWarning")

ALL_SEEDS = range(150)
# A few seeds whose scenes together use every setting.
COVERING_SEEDS = [
    *(0, 2, 3, 5, 11, 12, 14, 18, 36, 44, 46, 48, 53, 56, 58, 60, 81, 85),
    *(92, 93, 95, 96, 98, 99, 106, 108, 112, 115, 133, 134, 139, 142, 148),
]
SEEDS = ALL_SEEDS if IS_LONG else COVERING_SEEDS
SIDE = 300
# Rasterisers differ on edges, and PDFium moves a turned image by a pixel or two. So vectors are
# wrong only where a whole patch this wide is.
PATCH = 7

# The usual run has a few seeds for each kind of meeting: casings, several walkers, faint colours
# over others, grain or glow with alpha, and a colour that jumps at a corner.
COMBINATION_SEEDS = range(300) if IS_LONG else [4, 8, 26, 37, 48, 66, 94, 97, 121, 157, 173, 217]
# Inside a turn that is tighter than the line is wide, the two painters put an edge between colours
# in slightly different places.
HAIRPIN_SEEDS = [112]
SMALL_SIDE = 120
SMALL_PATCH = 3


def drawable_scene(seed):
    for index in range(20):
        scene = random_scene(seed, index)
        scene["outputs"] = [
            *({"format": name, "size": SIDE, "time": 0.5} for name in ("png", "svg", "pdf")),
            {"format": "frames", "size": SIDE, "fps": 3},
        ]
        if "x / y" not in str(scene):  # which has no value on the first square
            return scene
    raise AssertionError("no scene could be drawn")


def has_details_below_a_pixel(scene):
    """Whether pixels widen its lines and dots, or leave out labels that a vector file has."""
    spans = map(float, re.findall(r"'span': ([\d.]+)", str(scene)))
    has_glowing_labels = "'labels'" in str(scene) and "glow" in str(scene)
    return max(spans, default=0) > SIDE / 3 or has_glowing_labels


def frames_may_differ(scene):
    """Whether a few pixels of a frame are expected to differ from the still.

    A film clips a cached layer once, and a still clips each line, which differs on the clip's rim.
    A scale bar fades at the speed of the zoom, and three frames zoom faster than a whole film.
    """
    return "'clip'" in str(scene) or "'mark': 'scale'" in str(scene)


def covering_seeds():
    """Work out `COVERING_SEEDS` afresh, as is needed after a change to the settings."""
    unused = {seed: set(keys_within(SCENE, drawable_scene(seed))) for seed in ALL_SEEDS}
    seeds = []
    while any(unused.values()):
        seeds.append(max(unused, key=lambda seed: len(unused[seed])))
        unused = {seed: keys - unused[seeds[-1]] for seed, keys in unused.items()}
    return sorted(seeds)


def over_squares(extreme, image, side):
    """The minimum or maximum over each square of pixels, taken down the rows and then across."""
    height, width = (length - side + 1 for length in image.shape[:2])
    image = reduce(extreme, (image[shift : shift + height] for shift in range(side)))
    return reduce(extreme, (image[:, shift : shift + width] for shift in range(side)))


def premultiplied(image):
    """RGBA with the colour scaled by the alpha, so that an unseen colour does not count."""
    result = image.astype(np.uint16)
    result[..., :3] = (result[..., :3] * result[..., 3:] + 127) // 255
    return result.astype(np.int16)


def worst_patch(image, expected, side):
    """The most levels by which a whole square of pixels is wrong, in its colour or its alpha.

    A pixel may be anywhere among its neighbours: half a pixel is much in a steep gradient.
    """
    image = premultiplied(image)
    padded = np.pad(premultiplied(expected), ((1, 1), (1, 1), (0, 0)), "edge")
    low, high = over_squares(np.minimum, padded, 3), over_squares(np.maximum, padded, 3)
    difference = reduce(np.maximum, np.maximum(low - image, image - high).transpose(2, 0, 1))
    return over_squares(np.minimum, difference, side).max()


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
def test_png_svg_pdf_film_and_recipe_agree(seed):
    scene = drawable_scene(seed)
    png, svg, pdf, frames = render.write(render.load(scene))
    expected = pixels(png, "RGBA")
    # A line that pixels widen gives more light than its true width does in a vector file.
    levels = 20 if "glow" in str(scene) else 12
    if has_details_below_a_pixel(scene):
        levels = 60
    assert worst_patch(svg_pixels(svg, SIDE), expected, PATCH) <= levels, scene
    assert worst_patch(pdf_pixels(pdf, SIDE), expected, PATCH) <= levels, scene
    frame = pixels(sorted(frames.iterdir())[1], "RGBA")
    errors = np.abs(premultiplied(frame) - premultiplied(expected)).max(axis=-1)
    assert (errors <= 2).mean() >= (0.985 if frames_may_differ(scene) else 0.999), scene
    (again,) = render.write(render.load(png), "again.png")
    assert again.read_bytes() == png.read_bytes()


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
    if seed in HAIRPIN_SEEDS:
        errors["kernels"] = worst_patch(images["kernels"], expected, PATCH)
    assert max(errors.values()) <= 12, (errors, scene)


@pytest.mark.parametrize("ending", ["svg", "pdf"])
def test_the_hairlines_of_axes_glow_as_brightly_as_in_a_png(ending):
    axes = {"mark": "axes", "glow": {"radius": 1, "strength": 4}}
    scene = {"simulation": {"limit": 9}, "camera": {"span": 20}, "layers": [axes]}
    image, expected = (drawn_as(each, scene, SMALL_SIDE) for each in (ending, "png"))
    assert worst_patch(image, expected, PATCH) <= 6


@pytest.mark.slow
def test_those_scenes_use_every_key_and_most_show_something():
    scenes = [drawable_scene(seed) for seed in SEEDS]
    used = {key for scene in scenes for key in keys_within(SCENE, scene)}
    unused = set(keys_within(SCENE)) - used
    assert not unused, f"set COVERING_SEEDS to {covering_seeds()}, or else widen ALL_SEEDS"
    frames = (render.frame(render.load(scene), 100, 0.5) for scene in scenes)
    assert sum((frame != frame[0, 0]).any() for frame in frames) > len(scenes) / 2


def test_a_kind_of_value_that_the_generator_does_not_know_is_not_passed_over():
    with pytest.raises(NotImplementedError, match="no random values for ValueType"):
        Generator(0).value(ValueType())
