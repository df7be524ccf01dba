"""Films and animated images have the right frames, colours and timing when decoded."""

import re
from pathlib import Path

import numpy as np
import pytest

import render
from tests.support.helpers import (
    ROOT,
    animated_image,
    at,
    files,
    folder_of_frames,
    load,
    pixels,
    probe,
    run,
    save,
    video,
    warnings_of,
)

FADE = {"duration": 1, "tracks": {"layers.cells.color": ["red", "blue"]}}
BLOCK = {
    "simulation": {"limit": 0},
    "camera": {"span": 2},
    "layers": [{"mark": "cells", "color": "red"}],
    "animation": FADE,
}


def write(scene, **output):
    (path,) = render.write(load({**scene, "outputs": [output]}))
    return path


def decoded(path):
    if path.suffix == ".frames":
        return folder_of_frames(path)
    return animated_image(path)[0] if path.suffix in (".gif", ".webp", ".apng") else video(path)


@pytest.mark.slow
def test_the_main_job():
    done = run(ROOT / "configs/wavy.yaml")
    assert done.stdout.split() == ["output/wavy.png", "output/wavy.mp4", "output/wavy.gif"]
    assert files() == sorted(done.stdout.split())
    assert "trapped at 2084 after 2015 moves" in done.stderr
    assert pixels("output/wavy.png").shape == (4320, 4320, 3)
    described = probe("output/wavy.mp4")
    for fact in ("h264", "yuv420p(tv, bt709", "1080x1080", "30 fps", "Duration: 00:00:06.00"):
        assert fact in described
    data = Path("output/wavy.mp4").read_bytes()
    assert data.index(b"moov") < data.index(b"mdat")
    count = data.index(b"stsz") + 12
    assert int.from_bytes(data[count : count + 4]) == 180
    frames, delays, loop = animated_image("output/wavy.gif")
    assert (frames.shape, sum(delays), loop) == ((150, 600, 600, 4), 6000, 0)
    assert frames[0, 0, 0].tolist() == [0x0B, 0x0D, 0x17, 255]
    scene = render.load("wavy")
    for index in (0, 75, 149):
        assert np.abs(frames[index] - render.frame(scene, 600, index / 25)).mean() < 1.5


@pytest.mark.slow
@pytest.mark.parametrize("track", ["layers.path.color.wave.phase", "camera.rotate"])
@pytest.mark.parametrize("ending", ["mp4", "webm", "mov"])
def test_flat_colours_come_back_within_three_levels(ending, track):
    path = {"width": 0.9, "color": {"by": "step", "wave": {"length": 9}, "hue": [0, 0.9]}}
    animation = {"duration": 0.3, "tracks": {track: [0, 0.1]}}
    scene = {"simulation": {"limit": 11}, "layers": [path], "animation": animation}
    frames = video(write(scene, format=ending, size=400, fps=10))
    for frame, time in zip(frames, (0, 0.15, 0.3), strict=True):
        still = render.frame(load(scene), 400, time)
        windows = np.lib.stride_tricks.sliding_window_view(still.view(np.uint32)[..., 0], (25, 25))[
            ::4, ::4
        ]
        flat = (windows == windows[..., :1, :1]).all(axis=(2, 3))
        ours, theirs = (image[12:-12:4, 12:-12:4][flat] for image in (frame, still))
        assert len(np.unique(theirs, axis=0)) >= 6
        assert np.abs(ours - theirs).max() <= 3


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["mp4", "gif", "webm", "webp", "apng", "mov", "frames"])
def test_size_frames_order_and_colour(ending):
    frames = decoded(write(BLOCK, format=ending, size="90x160", fps=10))
    assert frames.shape == (10, 160, 90, 4)
    assert np.abs(frames[[0, -1], 80, 45, :3] - [(255, 0, 0), (0, 0, 255)]).max() <= 6
    assert (np.diff(frames[:, 80, 45, 0]) < 0).all()
    square = frames[0, ..., 0] > 190
    assert abs(square[80].sum() - square[:, 45].sum()) <= 2


@pytest.mark.parametrize("ending", ["gif", "webm", "webp", "apng", "mov", "frames"])
def test_transparency_and_no_ghosts(ending):
    moving = {"duration": 0.3, "tracks": {"camera.center": [[0.5, 0], [-0.5, 0]]}}
    colour = "#ff8040" if ending == "gif" else "#ff804080"
    scene = {**BLOCK, "canvas": {"background": "transparent"}, "animation": moving}
    scene["layers"] = [{"mark": "cells", "color": colour}]
    last = decoded(write(scene, format=ending, size=64, fps=10))[-1]
    assert at(last, -0.6, 0, 2)[3] <= 2
    assert np.abs(at(last, 0.5, 0, 2) - (255, 128, 64, 255 if ending == "gif" else 128)).max() <= 6


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["gif", "webp", "apng"])
@pytest.mark.parametrize(
    ("fps", "hold", "repeat"), [(25, 0, True), (30, 0, False), (30, 0.5, True)]
)
def test_animated_images_last_as_long_as_asked(ending, fps, hold, repeat):
    scene = {**BLOCK, "animation": {**FADE, "duration": 2, "hold": hold}}
    _, delays, loop = animated_image(write(scene, format=ending, size=16, fps=fps, repeat=repeat))
    assert sum(delays) == pytest.approx(2000, abs=0.01)
    assert loop == (0 if repeat else None if ending == "gif" else 1)


@pytest.mark.parametrize("quality", [90, 100])
@pytest.mark.parametrize(("background", "alpha"), [("black", 255), ("transparent", 0)])
def test_a_webp_of_one_frame_has_the_header_that_its_recipe_needs(quality, background, alpha):
    scene = {**BLOCK, "canvas": {"background": background}, "animation": {**FADE, "duration": 0.1}}
    path = write(scene, format="webp", size="32x20", fps=10, quality=quality)
    data = path.read_bytes()
    # The layout is that of "Extended File Format" in the WebP container specification.
    assert data[12:20] == b"VP8X\x0a\0\0\0"
    assert data[20] & 0x10 == (0 if alpha else 0x10)
    assert list(data[24:30]) == [31, 0, 0, 19, 0, 0]
    assert int.from_bytes(data[4:8], "little") == len(data) - 8
    (image,) = decoded(path)
    assert np.abs(image[10, 16] - (0, 0, 255, 255)).max() <= 12
    assert image[0, 0, 3] == alpha


def test_a_gif_lasts_exactly_even_between_frames():
    scene = {**BLOCK, "animation": {**FADE, "duration": 1.03}}
    assert sum(animated_image(write(scene, format="gif", size=16))[1]) == 1030


@pytest.mark.slow
@pytest.mark.parametrize("fps", ["30000/1001", 29.97])
def test_a_fractional_rate(fps):
    path = write(
        {**BLOCK, "animation": {**FADE, "duration": 10.01}}, format="mp4", size=16, fps=fps
    )
    assert len(video(path)) == 300
    assert re.search(r"Duration: 00:00:10.01.*29.97 fps.*30k tbn", probe(path), re.S)


def test_a_gif_of_a_draw_on_has_the_late_colours_and_does_not_flicker():
    colour = {"by": "step", "hue": [0, 0.8]}
    scene = {"simulation": {"limit": 40}, "layers": [{"mark": "cells", "color": colour}]}
    scene["animation"] = {"duration": 1, "tracks": {"reveal": [0, "100%"]}}
    frames = animated_image(write(scene, format="gif", size=100))[0]
    early, last = (render.frame(load(scene), 100, time) for time in (0.5, 1))
    assert np.abs(frames[-1] - last).mean() < 1
    assert (frames[12] == frames[-1])[(early == last).all(axis=-1)].all()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("ending", "share"), [("gif", 0.4), ("mp4", 0.4), ("webm", 0.7), ("webp", 0.7)]
)
def test_a_budget_is_met_and_what_it_cost_is_said(ending, share):
    save(
        {
            "extends": "wavy",
            "animation": {"duration": 0.6},
            "outputs": [{"format": ending, "size": 160}],
        }
    )
    full = Path(run("scene.yaml").stdout.strip()).stat().st_size
    done = run("scene.yaml", "--set", f"outputs.0.max_bytes={full * share / 1000:.1f}kB")
    path = Path(done.stdout.strip())
    assert 0.75 * share * full < path.stat().st_size <= share * full + 50
    assert "in place of" in done.stderr
    assert decoded(path).shape[1:3] == (160, 160)


def test_a_budget_that_cannot_be_met():
    done = run(
        save({**BLOCK, "outputs": [{"format": "gif", "size": 32, "max_bytes": 100}]}), status=1
    )
    assert "no gif of this scene fits in 100 bytes" in done.stderr
    assert files() == ["scene.yaml"]


@pytest.mark.slow
def test_quality_changes_the_file():
    scene = {"extends": "wavy", "animation": {"duration": 0.2}}
    for ending in ("jpg", "mp4", "gif", "webm", "webp", "mov"):
        low, high = (
            write(scene, format=ending, size=128, quality=q).stat().st_size for q in (20, 95)
        )
        assert low < high


def test_a_shorter_film_replaces_all_of_a_folder_of_frames():
    write(BLOCK, format="frames", size=8, fps=10)
    assert files(write(BLOCK, format="frames", size=8, fps=2)) == ["00000.png", "00001.png"]
    Path("output/scene.frames/notes.txt").write_text("mine")
    with pytest.raises(render.SceneError, match="holds other files"):
        write(BLOCK, format="frames", size=8)


@pytest.mark.parametrize("opacity", [0.2, 0.45, 0.7])
def test_partial_transparency_in_a_gif_is_dithered(opacity):
    changes = {"canvas.background": "transparent", "layers.path.opacity": opacity}
    scene = render.load("wavy", {**changes, "animation.duration": 0.2})
    with pytest.warns(UserWarning, match="dithered: webp"):
        frames, _, _ = animated_image(*render.write(scene, "a.gif"))
    true = render.frame(scene, 600, 0)
    assert frames[0, ..., 3].mean() == pytest.approx(true[..., 3].mean(), rel=0.1)
    solid = (frames[0, ..., 3] == 255) & (true[..., 3] > 40)
    assert np.abs(frames[0][solid, :3] - true[solid, :3]).mean() < 8


def test_the_soft_edges_of_solid_lines_are_not_dithered():
    scene = render.load("wavy", {"canvas.background": "transparent", "animation.duration": 0.2})
    assert warnings_of(lambda: render.write(scene, "a.gif")) == []
