"""Panels, margins, and what lies over them."""

import re
from pathlib import Path

import numpy as np
import pypdfium2
import pytest
from helpers import drawn_as, files, folder_of_frames, load, pixels, resolved, rows, run, save
from PIL import Image, ImageCms

import render
from render.sim.walk.simulation import Walk

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

SHORT = {"simulation": {"limit": 40}}
BARE = {**SHORT, "layers": [], "canvas": {"background": "white"}}
TIGHT = {"gap": 0, "margin": 0}
RED, BLUE, WHITE = [255, 0, 0], [0, 0, 255], [255, 255, 255]


def frame(scene, size=200, time=None):
    return render.frame(render.load(scene), size, time)[..., :3].astype(int)


def bounds(mask):
    """Left, top, right and bottom."""
    ys, xs = np.nonzero(mask)
    return xs.min(), ys.min(), xs.max() + 1, ys.max() + 1


def where(image, colour):
    return bounds((image == colour).all(axis=-1))


def coloured(*colours):
    return [{"canvas": {"background": colour}} for colour in colours]


def pdf_text(path):
    return pypdfium2.PdfDocument(path)[0].get_textpage().get_text_bounded()


@pytest.mark.parametrize(
    "own",
    [
        {"layers": ["cells", "path", "axes", {"mark": "text", "text": "{last}", "size": "9%"}]},
        {"layers": [{"mark": "path", "glow": 0.5}], "canvas": {"grain": 0.3, "clip": "circle"}},
        {"simulation": {"kind": "factions", "limit": 200}, "layers": ["cells"]},
    ],
)
def test_a_panel_has_the_pixels_of_its_scene_alone(own):
    own = {**SHORT, **own}
    page = frame({"panels": [{**SHORT}, own], "layout": {**TIGHT, "columns": 2}}, (300, 100))
    assert np.array_equal(page[:, 150:], frame(own, (150, 100)))


def test_boxes_are_equal_and_in_reading_order():
    layout = {"columns": 2, "gap": "10%", "margin": {"top": "20%", "bottom": 0, "left": 0}}
    layout["margin"]["right"] = 0
    image = frame({**BARE, "panels": coloured("red", "blue", "black"), "layout": layout}, 200)
    assert where(image, RED) == (0, 40, 90, 110)
    assert where(image, BLUE) == (110, 40, 200, 110)
    assert where(image, [0, 0, 0]) == (0, 130, 90, 200)


def test_the_columns_give_the_squarest_boxes_and_a_box_is_placed_by_hand():
    panels = [
        *coloured("red", "blue", "blue"),
        {"box": [0.5, 0.1, 0.25, 0.5], **coloured("lime")[0]},
    ]
    image = frame({**BARE, "panels": panels, "layout": TIGHT}, (300, 100))
    assert where(image, RED) == (0, 0, 100, 100)
    assert where(image, [0, 255, 0]) == (150, 40, 225, 90)


def test_panels_that_share_a_simulation_play_it_once(monkeypatch):
    played, play = [], Walk.run
    monkeypatch.setattr(Walk, "run", lambda walk: played.append(walk.limit) or play(walk))
    frame({**SHORT, "panels": {"simulation.limit": [5, 6], "camera.rotate": [0, 0.1, 0.2]}})
    assert sorted(played) == [5, 6]


def test_a_path_reaches_every_panel_that_has_it_or_just_one():
    scene = render.load(
        {"panels": [{"name": "left", "set": {"layers.path.width": 0.5}}, {}, {"layers": ["dots"]}]}
    )

    def widths(changes):
        panels = scene.set(changes)._scene.panels
        return [panel.layers[0].width for panel in panels[:2]]

    assert widths({"layers.path.width": 0.1}) == [0.1, 0.1]
    assert widths({"panels.left.layers.path.width": 0.9}) == [0.9, widths({})[1]]
    with pytest.raises(render.SceneError, match="labels"):
        scene.set({"layers.labels.size": 1})


def test_a_track_aims_at_one_panel_or_all():
    panels = [{"name": "a"}, {"name": "b"}]
    tracks = {
        "canvas.background": ["black", "red"],
        "panels.b.canvas.background": ["black", "blue"],
    }
    scene = {
        **BARE,
        "panels": panels,
        "layout": TIGHT,
        "animation": {"duration": 1, "tracks": tracks},
    }
    (path,) = render.write(
        render.load({**scene, "outputs": {"format": "frames", "fps": 2, "size": "40x20"}})
    )
    first, last = folder_of_frames(path)[..., :3]
    assert not first.any()
    assert (last[10, 10].tolist(), last[10, 30].tolist()) == (RED, BLUE)


def test_panels_share_a_scale_and_their_colours():
    layers = [{"mark": "cells", "color": {"by": "step", "palette": ["black", "red"]}}]
    scene = {
        "simulation": {"piece": "wazir"},
        "canvas": {"background": "white", "margin": 0},
        "layers": layers,
        "panels": {"simulation.limit": [8, 80]},
        "layout": {**TIGHT, "share": ["scale", "color"]},
    }
    small, large = np.hsplit(frame(scene, (180, 90)), 2)
    assert bounds((small != 255).any(axis=-1)) == (30, 30, 60, 60)
    assert np.array_equal(small[30:60, 30:60], large[30:60, 30:60])


def test_panels_come_back_from_a_recipe_and_from_print():
    scene = render.load("triptych")
    (path,) = render.write(scene, "a.png", size="300x150")
    (again,) = render.write(render.load(path), "b.png")
    assert again.read_bytes() == path.read_bytes()
    assert resolved(scene.to_yaml()) == resolved(scene)


def test_art_is_fitted_between_margins_by_side():
    margin = {"top": "30%", "bottom": "10%", "left": "40%"}
    scene = {
        "simulation": {"board": {"size": 3}},
        "layers": {"mark": "cells", "of": "board", "color": "red"},
    }
    assert where(frame({**scene, "canvas": {"margin": margin}}), RED) == (80, 70, 180, 170)


def test_an_auto_margin_keeps_the_art_from_under_the_title():
    title = {"mark": "text", "text": "A\nB\nC", "position": "top", "size": "7%", "color": "blue"}
    layers = [{"mark": "cells", "of": "board", "color": "red"}, title]
    scene = {"simulation": {"board": {"size": 3}}, "layers": layers}
    image = frame({**scene, "canvas": {"margin": {"top": "auto"}}}, 400)
    assert where(image, BLUE)[3] < where(image, RED)[1]


@pytest.mark.parametrize("ending", ["png", "svg", "pdf"])
@pytest.mark.parametrize(("clip", "area"), [("margin", 100**2), ("circle", np.pi * 50**2)])
def test_a_clip_cuts_the_board_and_not_the_text(ending, clip, area):
    layers = [{"mark": "dots", "at": "start", "width": 9, "color": "red"}]
    layers.append({"mark": "text", "text": "H", "size": "15%", "color": "blue"})
    canvas = {"background": "white", "margin": "25%", "clip": clip}
    image = drawn_as(ending, {**SHORT, "camera": {"span": 3}, "canvas": canvas, "layers": layers})
    assert (255 - image[:152, :, 1]).sum() / 255 == pytest.approx(area, rel=0.025)
    assert where(image[..., :3], BLUE)[1] > 150


def test_lengths_in_the_units_of_the_page():
    rule = {"mark": "rule", "points": [[0, 0.5], [1, 0.5]], "width": "0.2in", "color": "red"}
    image = drawn_as("png", {**BARE, "overlay": [rule]}, "2x2in", dpi=100)
    assert where(image[..., :3], RED) == (0, 90, 200, 110)


def test_a_rule_with_no_points_frames_the_margins():
    image = frame({**BARE, "overlay": [{"mark": "rule", "width": "2%", "color": "red"}]})
    assert where(image, RED) == (18, 18, 182, 182)
    assert (image[22:178, 22:178] == 255).all()


def test_a_legend_is_a_bar_of_the_layers_colours_with_round_ticks():
    path = {"mark": "path", "opacity": 0, "color": {"by": "step", "palette": ["red", "blue"]}}
    scene = {"canvas": {"background": "white"}, "layers": [path]}
    scene["overlay"] = [{"mark": "legend", "title": "move", "size": "3%"}]
    image = drawn_as("png", scene, 600)[..., :3]
    left, top, right, bottom = bounds(np.ptp(image, axis=-1) > 60)
    bar = image[(top + bottom) // 2]
    assert np.abs(bar[left + 1] - RED).max() < 25
    assert np.abs(bar[right - 2] - BLUE).max() < 25
    drawn_as("pdf", scene)
    words = pdf_text(next(Path().rglob("*.pdf"))).split()
    assert words == ["move", "0", "500", "1,000", "1,500", "2,000"]


def test_a_legend_names_the_factions():
    scene = {"simulation": {"kind": "factions", "limit": 9}, "overlay": ["legend"]}
    (path,) = render.write(render.load(scene), "a.pdf")
    assert pdf_text(path).split() == ["black", "red"]


@pytest.mark.parametrize("ending", ["png", "svg", "pdf"])
def test_an_image_is_turned_as_its_tag_says(ending):
    photo = Image.new("RGB", (80, 40), "red")
    photo.paste("blue", (40, 0, 80, 40))
    exif = Image.Exif()
    exif[0x0112] = 6  # a quarter turn clockwise
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    photo.save("logo.jpg", exif=exif, icc_profile=profile, quality=100)
    logo = {"mark": "image", "file": "logo.jpg", "position": [0.5, 0.5], "size": "20%"}
    image = drawn_as(ending, {**BARE, "overlay": [logo]})[..., :3]
    assert bounds(image[..., 1] < 128) == pytest.approx((80, 60, 120, 140), abs=1)
    assert np.abs(image[75, 100] - RED).max() < 8
    assert np.abs(image[125, 100] - BLUE).max() < 8


def test_an_image_covers_the_page():
    Image.new("RGB", (8, 4), "red").save("scan.png")
    assert (
        frame({**BARE, "layers": [{"mark": "image", "file": "scan.png", "size": "cover"}]}) == RED
    ).all()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("overlay: [path]", "legend"),
        ("overlay: [{mark: legend, of: pth}]", "path"),
        ("overlay: [{mark: image, file: scene.yaml}]", "picture"),
        ("overlay: [{mark: text, below: nobody}]", "no text called"),
        ("panels: [{box: [0, 0, 0, 1]}]", "above 0"),
        ("panels: [{outputs: png}]", "outputs"),
        ("panels: {simulation.start: {from: 1, to: 9999, steps: 9999}}", "fewer"),
    ],
)
def test_refusals_name_the_line(text, words):
    with pytest.raises(render.SceneError) as caught:
        load(f"version: 1\n{text}")
    assert re.search(rf"(?s)scene.yaml:2:.*{words}", str(caught.value))


def test_an_edition_is_numbered_and_its_recipes_remember():
    text = {"mark": "text", "text": "{n:02} of {count}"}
    save({**SHORT, "layers": ["path", text], "sweep": {"simulation.limit": [5, 9, 30]}})
    run("scene.yaml", "--format", "pdf,png", "--size", 300)
    assert pdf_text("output/scene/limit=9.pdf") == "02 of 3"
    assert [row["n"] for row in rows("output/scene/manifest.csv")][::2] == ["1", "2", "3"]
    (again,) = render.write(render.load("output/scene/limit=30.png"), "again.pdf")
    assert pdf_text(again) == "03 of 3"
    (alone,) = render.write(render.load({**SHORT, "layers": [text]}), "alone.pdf")
    assert pdf_text(alone) == "01 of 1"


def test_twins_are_named_even_on_resume():
    save({"sweep": {"simulation.start": [1, 3, 5, 8]}, "outputs": {"size": 100}})
    for more in ([], ["--resume"]):
        said = run("scene.yaml", *more).stderr
        manifest = rows("output/scene/manifest.csv")
        assert list(manifest[0])[-2:] == ["n", "same_as"]
        assert [bool(row["same_as"]) for row in manifest] == [False, False, True, False]
        assert re.search(r"warning:.*start: 5.*same as.*start: 3", said)


def test_a_distinct_sample_draws_again_in_place_of_a_twin():
    # With no path to show it, the width makes no difference.
    sweep = {
        "canvas.background": ["red", "blue", "lime"],
        "layers.path.width": [0.1, 0.2, 0.3, 0.4],
    }
    scene = {**SHORT, "reveal": 0, "layers": {"mark": "path", "opacity": 0}, "sweep": sweep}
    for seed in range(2):
        save({**scene, "sample": {"count": 3, "distinct": True, "seed": seed}})
        run("scene.yaml", "--size", 16, "-o", f"{seed}/")
        made = [f"{seed}/{name}" for name in files(str(seed)) if name.endswith("png")]
        assert sorted(pixels(name)[0, 0].tolist() for name in made) == [BLUE, [0, 255, 0], RED]
