"""Callouts keep clear of each other and of the page's edge, in stills and all through films."""

import random
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest

from tests.support.helpers import folder_of_frames, pixels, run, save
from tests.support.marks import scene
from tests.support.pages import frame, where

COLOURS = [(255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 0), (255, 0, 255)]
SIZE = 200


def callouts(*targets, **settings):
    """Callouts that are plain boxes, each in its own colour."""
    box = {"mark": "text", "text": "a callout", "size": 0.04, "color": "transparent", **settings}
    return [
        {**box, "at": target, "background": list(colour)}
        for target, colour in zip(targets, COLOURS, strict=False)
    ]


def boxes_in(image, count):
    return np.array([where(image[..., :3], colour) for colour in COLOURS[:count]])


def assert_clear(boxes):
    """Check that boxes of the same words are all whole, apart, and inside the page."""
    assert np.ptp(boxes[:, 2:] - boxes[:, :2], axis=0).max() <= 1
    assert boxes.min() >= 6
    assert boxes.max() <= SIZE - 6
    for first, second in combinations(boxes, 2):
        assert (first[2:] <= second[:2]).any() or (second[2:] <= first[:2]).any()


@pytest.mark.parametrize("seed", range(8))
def test_crowded_callouts_are_all_whole_and_on_the_page(seed):
    chance = random.Random(seed)
    x, y = (chance.choice([-3.2, 0, 3.2]) for _ in range(2))
    targets = [[x + chance.choice([0, 0.2]), y + chance.uniform(-0.2, 0.2)] for _ in COLOURS]
    assert_clear(boxes_in(frame(scene(*callouts(*targets))), len(targets)))


def test_a_callout_in_nobodys_way_stays_where_it_would_be_alone():
    both = callouts([-1, -1], [1, 1])
    assert where(frame(scene(*both)), COLOURS[1]) == where(frame(scene(both[1])), COLOURS[1])


def test_an_overlays_callout_keeps_clear_of_a_panels():
    first, second = callouts(1, 1)
    for panels in ([], [{"box": [0.1, 0.1, 0.9, 0.9]}]):
        image = frame(scene(first | {"size": "8px"}, overlay=[second], panels=panels))
        assert_clear(boxes_in(image, 2))


@pytest.mark.parametrize("home", ["layers", "overlay", "overlay of panels", "caption"])
def test_a_callout_keeps_clear_of_a_title_or_a_caption(home):
    (callout,) = callouts([0, 2])
    style = {"position": "top", "size": 0.1, "color": "transparent", "background": "#00ff00"}
    title = {"mark": "text", "text": "A long title", **style}
    page = {
        "layers": scene(callout, title),
        "overlay": scene(callout, overlay=[title]),
        "overlay of panels": scene(callout, overlay=[title], panels=[{"box": [0, 0, 1, 1]}]),
        "caption": scene(callout, caption_style=style, animation={"captions": {2: "A long title"}}),
    }[home]
    alone = where(frame(scene(callout)), COLOURS[0])
    moved, fixed = boxes_in(frame(page, time=2 if home == "caption" else None), 2)
    assert (np.array(alone[:2]) < fixed[2:]).all() and (fixed[:2] < alone[2:]).all()
    assert (moved[2:] <= fixed[:2]).any() or (fixed[2:] <= moved[:2]).any()
    assert moved[2:] - moved[:2] == pytest.approx(np.subtract(alone[2:], alone[:2]), abs=1)
    if home == "caption":
        assert where(frame(page, time=0), COLOURS[0]) == alone


@pytest.mark.parametrize("home", ["layers", "overlay"])
@pytest.mark.parametrize(
    "block",
    [{"mark": "legend", "title": "MMMMMMMMMM"}, {"mark": "scale", "background": "#00ff00"}],
    ids=["legend", "scale"],
)
def test_a_callout_keeps_clear_of_a_legend_or_a_scale_bar(block, home):
    (callout,) = callouts([0, 0])
    dots = {"mark": "dots", "width": 0, "color": {"by": "step"}}
    alone = where(frame(scene(dots, callout)), COLOURS[0])
    middle = [(alone[0] + alone[2]) / 2 / SIZE, 1 - (alone[1] + alone[3]) / 2 / SIZE]

    def image(**settings):
        layer = {**block, "position": middle, "size": 0.07, "color": "#00ff00", **settings}
        if home == "layers":
            return frame(scene(dots, callout, layer))
        return frame(scene(dots, callout, overlay=[layer]))

    moved, fixed = boxes_in(image(), 2)
    assert (moved[2:] <= fixed[:2]).any() or (fixed[2:] <= moved[:2]).any()
    assert where(image(hidden=True), COLOURS[0]) == alone


def test_an_offset_places_the_middle_and_the_others_give_way():
    automatic, by_hand = callouts(1, 1)
    image = frame(scene(automatic, by_hand | {"offset": [0.2, 0.15]}))
    left, top, right, bottom = where(image, COLOURS[1])
    assert ((left + right) / 2, (top + bottom) / 2) == pytest.approx((140, 70), abs=1)
    assert_clear(boxes_in(image, 2))


def test_a_ring_has_its_radius_in_cells():
    (callout,) = callouts(1, color="white", size=0.1, text=".", ring=1, offset=[0.4, 0])
    lit = np.flatnonzero(frame(scene(callout), 280)[140, :, 1] > 128)
    assert lit[0] == pytest.approx(140 - 40, abs=2)


def test_callouts_that_never_show_together_share_a_place():
    first, second = callouts(1, 1)
    film = scene(first | {"until": 1}, second | {"from": 1}, animation={"duration": 2})
    assert where(frame(film, time=0.9), COLOURS[0]) == where(frame(film, time=1), COLOURS[1])


@pytest.mark.parametrize(
    "track",
    [{"camera.center": [[-2, -1], [2, 1]]}, {"camera.span": [3, 30]}, {"camera.rotate": [0, 0.5]}],
    ids=["pan", "zoom", "turn"],
)
def test_callouts_glide_and_stay_apart_as_the_camera_moves(track):
    layers = callouts([0, 0], [0.4, 0.1], [0, 0])
    film = scene(*layers, animation={"duration": 5, "tracks": track})
    film["outputs"] = [{"format": "frames", "size": SIZE, "fps": 10, "name": "film"}]
    (folder,) = run(save(film)).stdout.split()
    frames = folder_of_frames(Path(folder))
    boxes = np.array([boxes_in(image, 3) for image in frames])
    for moment in boxes:
        assert_clear(moment)
    # A jump to another side of a callout would be at least its height, which is 20 pixels.
    assert np.abs(np.diff(boxes, 2, axis=0)).max() < 8


def test_callouts_do_not_jump_where_a_loop_starts_again():
    timing = {"duration": 4, "loop": True, "tracks": {"camera.center": [[0, 0], [2, 1], [0, 0]]}}
    film = scene(*callouts([0, 0], [0.4, 0.1], [0, 0]), animation=timing)
    first, last = (boxes_in(frame(film, time=time), 3) for time in (0, 3.99))
    assert np.abs(first - last).max() <= 1
    assert_clear(first)


def test_a_callout_whose_target_is_off_the_page_is_left_out_with_a_warning():
    away = scene(*callouts([9, 0]))
    assert "points beyond the edge" in run(save(away), "-o", "away.png", "--size", "50").stderr
    assert not pixels("away.png").any()


def test_callouts_with_no_room_get_a_warning():
    crowded = scene(*callouts(1, 1, 1, 1, 1, size=0.2))
    assert "has no room" in run(save(crowded), "--size", "50").stderr
