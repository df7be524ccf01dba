"""A zoom over a huge board, whose levels are plain means that are read in windows."""

import numpy as np
import pytest

import render
from render.base.colour import to_linear
from render.draw.cells import pyramid
from render.sim.storage.territory import Territory
from tests.support.helpers import folder_of_frames, picture, run, save

SIDE = 48
# Its regions are fine stripes, with periods of several squares.
TEXTURED = {
    "simulation": {
        "kind": "factions",
        "window": 801,
        "factions": [
            {"name": "a", "piece": "knight", "color": "#ff0000"},
            {"name": "b", "piece": "dromedary", "color": "#00ff00"},
            {"name": "c", "piece": "wazir", "color": "#0000ff"},
        ],
    },
    "canvas": {"background": "black"},
}


@pytest.fixture
def huge(monkeypatch):
    monkeypatch.setattr(pyramid, "_HUGE_FROM_LEVEL", 0)
    monkeypatch.setattr(pyramid, "_HUGE_FROM_WIDTH", 0)


@pytest.fixture
def reads(monkeypatch):
    """The level of each read of a board."""
    levels = []
    tally = Territory.tally

    def recorded(territory, region, box, level):
        levels.append(level)
        return tally(territory, region, box, level)

    monkeypatch.setattr(Territory, "tally", recorded)
    return levels


def zoom(spans, **camera):
    animation = {"duration": 1, "tracks": {"camera.span": spans}}
    return {**TEXTURED, "camera": {"center": [7, -3], **camera}, "animation": animation}


@pytest.mark.parametrize("rotate", [0, 0.1])
def test_no_zoom_pops(rotate, huge):
    # Levels change at texels of 0.6 pixels, and start to blend at 0.4. Slanted ones count as wider.
    sizes = [size / 2**level for size in (0.3, 0.4) for level in range(3)]
    width = SIDE * (1.15 if rotate else 1)
    spans = [width / size * factor for size in sizes for factor in (0.999999, 1.000001)]
    outputs = [{"format": "frames", "size": SIDE, "fps": len(spans)}]
    run(save({**zoom(spans, rotate=rotate), "outputs": outputs}), "--jobs", 1)
    film = folder_of_frames("output/scene.frames")
    assert film.std(axis=(1, 2)).max(axis=1).min() > 20
    assert abs(film[::2] - film[1::2]).max() <= 2


@pytest.mark.parametrize("span", [900, 1100, 1270, 1290, 2000])
def test_the_mean_colour_is_each_factions_share(span, huge):
    scene = render.load({**TEXTURED, "camera": {"span": span}})
    light = to_linear(render.frame(scene, SIDE)[..., :3] / 255).mean(axis=(0, 1))
    counts = list(render.simulate(scene).facts["counts"].values())
    assert light * span**2 == pytest.approx(counts, rel=0.003)


def test_fine_stripes_look_as_they_do_on_a_smaller_board(request):
    scenes = [{**TEXTURED, "camera": {"span": span}} for span in (161, 321, 641)]
    kept = np.array([picture(scene, SIDE) for scene in scenes])
    request.getfixturevalue("huge")
    read = np.array([picture(scene, SIDE) for scene in scenes])
    assert abs(read - kept).mean(axis=(1, 2, 3)).max() < 2.5


@pytest.mark.parametrize("spans", [[320, 2400], [2400, 320]])
def test_a_zoom_reads_each_level_once(spans, huge, reads):
    scene = {**zoom(spans), "outputs": [{"format": "frames", "size": 160, "fps": 20}]}
    run(save(scene), "--jobs", 1)
    # The first frame cannot know that the camera will move.
    assert sorted(set(reads)) == [0, 1, 2, 3]
    assert len(reads) <= 5
    assert np.array_equal(folder_of_frames("output/scene.frames")[-1], picture(scene, 160, 1))


def test_panels_at_many_zooms_keep_their_windows(huge, reads):
    panels = {"camera.span": [100, 300, 600, 1200, 2400]}
    animation = {"duration": 1, "tracks": {"layers.cells.opacity": [1, 0.5]}}
    scene = {**TEXTURED, "layers": ["cells"], "panels": panels, "animation": animation}
    run(save({**scene, "outputs": [{"format": "frames", "size": 180, "fps": 4}]}), "--jobs", 1)
    assert len(reads) == len(set(reads)) == 5
