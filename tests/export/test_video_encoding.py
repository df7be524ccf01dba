"""Video encoding keeps colours true, and trades time for bytes as `effort` asks."""

import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

import render
from render.draw.pixels import Indexed, to_words
from render.export.output import EncoderHints
from render.export.video import yuv
from tests.support.effort import only_if_long
from tests.support.helpers import (
    FFMPEG,
    folder_of_frames,
    run,
    save,
    video,
)

pytestmark = pytest.mark.slow

FILMS = {
    "recolouring": {"layers.path.color.wave.phase": [0, 0.2]},
    "adding": {"reveal": ["10%", "100%"]},
    "moving": {"camera.span": [12, 16], "camera.center": [[0, 0], [0, 4]]},
}


def film(tracks, *outputs):
    return {
        "simulation": {"limit": 300},
        "layers": [{"mark": "path", "color": {"wave": {"length": 30}, "hue": [0.1, 0.6]}}],
        "animation": {"duration": 1, "tracks": tracks},
        "outputs": [{"size": 320, **output} for output in outputs],
    }


def ffmpeg(options):
    return subprocess.run([FFMPEG, *options.split()], capture_output=True, text=True, check=True)


def as_released(frames, quality=80):
    """The lossless planes, and the video that version 0.1 made of them."""
    Path("frames.raw").write_bytes(frames.astype(np.uint8).tobytes())
    ffmpeg(
        "-y -f rawvideo -pix_fmt rgba -s {1}x{0} -r 30 -i frames.raw ".format(*frames.shape[1:])
        + "-vf scale=out_color_matrix=bt709:out_range=tv:flags=area,format=yuv420p,"
        "setparams=colorspace=bt709:range=tv -c:v ffv1 planes.mkv"
    )
    ffmpeg(
        "-y -i planes.mkv -c:v libx264 -preset ultrafast -x264-params deblock=1:aq-mode=1 "
        f"-crf {51 - 0.4 * quality} released.mp4"
    )
    return Path("released.mp4")


def psnr(path):
    graph = "[0]settb=1/30,setpts=N[a];[1]settb=1/30,setpts=N[b];[a][b]psnr"
    said = ffmpeg(f"-i {path} -i planes.mkv -lavfi {graph} -f null -").stderr
    return float(re.search(r"average:([\d.]+)", said)[1])


@pytest.mark.parametrize("quality", [55, 80])
@pytest.mark.parametrize("kind", FILMS)
@pytest.mark.long
def test_more_effort_gives_fewer_bytes_at_the_released_quality(kind, quality):
    efforts = ("fast", "normal", "small")
    videos = (
        {"format": "mp4", "name": effort, "effort": effort, "quality": quality}
        for effort in efforts
    )
    frames, *paths = render.write(render.load(film(FILMS[kind], {"format": "frames"}, *videos)))
    released = as_released(folder_of_frames(frames), quality)
    for path in paths:
        assert -1 < psnr(path) - psnr(released) < 3, path
    fast, normal, small = (path.stat().st_size / released.stat().st_size for path in paths)
    assert small < normal < fast < 1.25
    assert normal < (0.95 if kind == "adding" else 0.7)


@pytest.mark.long
def test_effort_in_webm():
    videos = (
        {"format": "webm", "name": effort, "effort": effort}
        for effort in ("fast", "normal", "small")
    )
    frames, *paths = render.write(render.load(film(FILMS["moving"], {"format": "frames"}, *videos)))
    as_released(folder_of_frames(frames))
    assert np.ptp([psnr(path) for path in paths]) < 2
    fast, normal, small = (path.stat().st_size for path in paths)
    assert small < normal < fast


@pytest.mark.parametrize("kind", [only_if_long(k) if k == "moving" else k for k in FILMS])
def test_the_bytes_do_not_depend_on_the_jobs(kind):
    outputs = [
        {"format": ending, "name": effort, "effort": effort}
        for ending in (("mp4", "webm") if kind == "moving" else ("mp4",))
        for effort in ("fast", "normal", "small")
    ]
    save(
        {
            **film(FILMS[kind], *outputs, {"format": "mov", "fps": 3}),
            "set": {"animation.loop": True},
        }
    )
    made = {
        jobs: run("scene.yaml", "--jobs", jobs, "-o", f"{jobs}/").stdout.split() for jobs in (1, 6)
    }
    for one, six in zip(*made.values(), strict=True):
        assert Path(one).read_bytes() == Path(six).read_bytes(), one


def test_an_unknown_effort_is_answered_with_the_choices():
    save("animation: {duration: 1}\noutputs: [{format: mp4, effort: smal}]")
    said = run("scene.yaml", "--check", status=2).stderr
    assert "scene.yaml:2" in said
    assert "small" in said


@pytest.mark.parametrize("ground", ["black", "white"])
@pytest.mark.parametrize(
    "tracks", [{"camera.rotate": [0, 0.01]}, {"layers.path.color": ["red", "#fe0000"]}]
)
@pytest.mark.long
def test_thin_red_lines_stay_redder_than_a_plain_mean_leaves_them(ground, tracks):
    scene = film(tracks, {"format": "frames"}, {"format": "mp4"})
    scene["layers"] = [{"mark": "path", "color": "red", "width": 0.1}]
    frames, path = render.write(render.load({**scene, "canvas": {"background": ground}}))
    frames = folder_of_frames(frames)
    is_line = frames[..., 0] - frames[..., 1] > 200

    def redness(path):
        red, green, *_ = video(path)[is_line].mean(axis=0)
        return red - green

    assert redness(path) > redness(as_released(frames)) + 15


@pytest.mark.long
def test_a_dark_glow_has_less_banding_than_it_had():
    scene = film({"camera.rotate": [0, 0.01]}, {"format": "frames"}, {"format": "mp4"})
    scene["layers"] = [{"mark": "path", "width": 0.09, "color": "#7a5cff", "glow": {"radius": 1.2}}]
    scene |= {
        "simulation": {"limit": 12},
        "camera": {"span": 14},
        "canvas": {"background": "#030208"},
    }
    frames, path = render.write(render.load(scene))
    frames = folder_of_frames(frames)

    def blocks(frames):
        return frames[..., :3].reshape(-1, 40, 8, 40, 8, 3).mean(axis=(2, 4))

    def banding(path):
        """The error that is left once an eye has averaged the dither away."""
        return (blocks(video(path)) - blocks(frames))[blocks(frames).max(axis=-1) < 50].std()

    assert banding(path) < 0.8 * banding(as_released(frames))


@pytest.mark.parametrize("ending", ["mp4", "webm"])
def test_a_video_says_that_its_chroma_is_centred(ending):
    run("wavy", "--size", 16, "--set", "animation.duration=0.1", "-o", f"a.{ending}")
    assert " cl:center " in ffmpeg(f"-i a.{ending} -vf showinfo -f null -").stderr


def test_planes_have_the_levels_of_bt709():
    bars = {
        (255, 255, 255): [235, 128, 128],
        (0, 0, 0): [16, 128, 128],
        (255, 0, 0): [63, 102, 240],
        (0, 255, 0): [173, 42, 26],
        (0, 0, 255): [32, 240, 118],
    }
    for (red, green, blue), levels in bars.items():
        frame = np.full((2, 2, 4), (blue, green, red, 255), np.uint8)
        (planes,) = yuv.planes_of([frame], 1, EncoderHints(False, False, False), threads=1)
        assert planes[3:].tolist() == levels


@pytest.mark.parametrize("seed", range(8))
def test_every_converter_gives_the_same_planes(seed):
    chance = np.random.default_rng(seed)
    height, width = 2 * chance.integers(1, 40, 2)
    frames = [chance.integers(0, 256, (height, width, 4), np.uint8)]
    frames[0][..., 2] *= seed % 2  # half have no red at all
    frames[0][2 : height // 2] = frames[0][0]  # rows that repeat
    for _ in range(3):
        frames.append(frames[-1].copy())
        frames[-1][chance.random((height, width)) < 0.1, :2] //= 2
    for is_dithered in (False, True):
        planes = yuv.planes_of(
            frames, len(frames), EncoderHints(False, False, is_dithered), threads=1
        )
        for frame, converted in zip(frames, planes, strict=True):
            assert np.array_equal(converted, yuv.by_kernel(frame, is_dithered))
    entries = chance.integers(0, min(3, width), (height, width))
    table = to_words(frames[0])[0]
    expected = yuv.by_kernel(frames[0][0][entries], is_dithered=False)
    assert np.array_equal(next(yuv.planes_of_tables([Indexed(table, entries)], 1)), expected)


def test_a_gif_is_the_same_whether_its_frames_are_kept_or_drawn_again(monkeypatch):
    scene = render.load(film(FILMS["recolouring"], {"format": "gif", "fps": 10, "size": 64}))
    kept = render.write(scene)[0].read_bytes()
    # There is room for the entries of 64 × 64 pixels, and for only some of the tables.
    monkeypatch.setattr("render.export.formats.gif._KEPT_BYTES", 64 * 64 * 8 + 40_000)
    assert render.write(scene)[0].read_bytes() == kept


@pytest.mark.parametrize("ending", ["mp4", "gif"])
def test_an_arrowhead_changes_colour_with_its_line(ending):
    scene = film({"layers.path.color": ["cyan", "yellow"]}, {"format": ending, "fps": 5})
    scene |= {
        "simulation": {"limit": 2},
        "layers": [{"mark": "path", "color": "cyan", "arrow": True}],
    }
    scene = render.load(scene)
    for index, frame in enumerate(video(*render.write(scene))):
        off = np.abs(frame - render.frame(scene, 320, index / 4))[..., :3].max(axis=-1)
        assert (off > 100).mean() < 0.002  # the head is 2% of the picture


@pytest.mark.parametrize("budget", ["none", "5MB"])
@pytest.mark.long
def test_the_seam_of_an_mp4_loop_is_like_any_other_step(budget):
    outputs = [{"format": "mp4", "size": 480, "max_bytes": budget}]
    scene = render.load("wavy-euclidean", {"animation.duration": 3, "outputs": outputs})
    frames = video(*render.write(scene))[..., :3]
    steps = np.abs(frames - np.roll(frames, -1, axis=0)).mean(axis=(1, 2, 3))
    assert steps[-1] < 1.12 * np.median(steps)
    assert steps.max() < 1.25 * np.median(steps)
