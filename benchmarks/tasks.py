"""Work that is measured in a process of its own: `python tasks.py NAME ARGUMENT...`.

A task that returns seconds has timed its own core, leaving out imports and set-up.
"""

import contextlib
import io
import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path

import baselines


def timed(work):
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def drain(frames):
    for _ in frames:
        pass


def played_renderer(scene, changes=None):
    """Return a scene's renderer, with its simulation already played."""
    import render

    loaded = render.load(scene, changes or {})
    render.simulate(loaded)
    return loaded._renderer


def cairo_png(file, size):
    path = baselines.walk()
    view = baselines.framing(path)
    baselines.cairo_frame(path, view, size).write_to_png(file)


def zoom_frame(size, span):
    """The mean of ten frames near one span, once the pyramid stands."""
    from render.draw.raster.painter import Painter
    from render.draw.viewport import Page

    tracks = {"camera.span": [span, span * 0.75]}
    renderer = played_renderer(
        {
            "simulation": {"board": {"size": size}, "kind": "factions"},
            "animation": {"tracks": tracks},
        }
    )

    def draw():
        drain(Painter(renderer.still(Page(1080, 1080), i * 0.6)).paint() for i in range(10))

    draw()
    return timed(draw) / 10


def our_simulation(simulation, warm_up):
    """The compiled kernel is loaded first, by `warm_up`, as the compiled baseline's is."""
    if warm_up:
        played_renderer({"simulation": warm_up})
    import numpy  # noqa: F401

    return timed(lambda: played_renderer({"simulation": simulation}))


def python_factions(size):
    return timed(lambda: baselines.red_black_in_python(size))


def grid_factions(size):
    import numba
    import numpy as np

    compiled = numba.njit(baselines.red_black_on_a_grid)

    def play(size):
        grid = np.zeros((size + 4, size + 4), np.uint8)
        return compiled(grid, np.array(baselines.KNIGHT), np.zeros((2, 2), np.int64))

    assert play(99) == baselines.red_black_in_python(99)
    return timed(lambda: play(size))


def python_colouring(size):
    return timed(lambda: baselines.queens_in_python(size))


def ruled_walk():
    simulation = {"rank": "max(seen, 4)"}
    played_renderer({"simulation": {**simulation, "limit": 50_000}})  # loads numba
    return timed(lambda: played_renderer({"simulation": simulation}))


def plain_ruled_walk():
    return timed(baselines.walk_by_seen)


def python_walk():
    return timed(lambda: baselines.walk(baselines.by_manhattan))


def _mp4_of(scene):
    """Return a scene's MP4 output, and the context that the command would hand to it."""
    from render.base.resources import cores
    from render.engine.export import LocalExportContext

    renderer = played_renderer(scene)
    output = next(output for output in renderer.scene.outputs if output.format == "mp4")
    return output, LocalExportContext(renderer, output, "", cores())


def _ffmpeg(options):
    import imageio_ffmpeg

    command = [imageio_ffmpeg.get_ffmpeg_exe(), "-y", *options.split()]
    return subprocess.run(command, check=True, capture_output=True, text=True).stderr


def _plain_conversion():
    from render.export.video.film import TAG_BT709, TO_BT709

    return f"-vf {TO_BT709},format=yuv420p,{TAG_BT709}"


def reference(scene):
    """Its frames as cairo draws them and ffmpeg converts them, with no loss after that."""
    from render.draw.frame_cache import workload

    workload._LOADING_SECONDS = float("inf")
    output, context = _mp4_of(scene)
    output.encode(context, f"{_plain_conversion()} -c:v rawvideo reference.nut".split())


def psnr(file):
    graph = "[0]settb=1/30,setpts=N[a];[1]settb=1/30,setpts=N,setparams=colorspace=bt709[b]"
    said = _ffmpeg(f"-i {file} -i reference.nut -lavfi {graph};[a][b]psnr -f null -")
    return float(re.search(r"average:([\d.]+)", said)[1])


def raw_frames(scene):
    output, context = _mp4_of(scene)
    with Path("frames.raw").open("wb") as out:
        out.writelines(frame.data for frame in output.frames(context))
        os.fsync(out)


def ffmpeg_alone(scene):
    """From a file of the frames as they are drawn, with the settings that render chooses."""
    output, context = _mp4_of(scene)
    source = " ".join(output.source(context, "bgr0")).replace("pipe:0", "frames.raw")
    return timed(
        lambda: _ffmpeg(f"{source} {_plain_conversion()} {output.codec(context)} alone.mp4")
    )


def warm_render(warm_up, arguments):
    """A whole command, once another has paid for the imports and for loading numba."""
    _command(warm_up)
    return timed(lambda: _command(arguments))


def _command(arguments):
    from render.cli import main

    with contextlib.redirect_stdout(io.StringIO()):
        assert main([*map(str, arguments), "-q"]) == 0


def estimate(arguments):
    """The most that the memory check would name while the command runs, in megabytes."""
    import psutil

    from render.base import resources

    named = [0]

    def record(more, task, fix):
        named.append(psutil.Process().memory_info().rss + more)

    resources.require_memory = record  # before the modules that import it
    _command(arguments)
    return max(named) / 1e6


def slider_move(source=None):
    """In a real browser: from the slider's event until the new picture is decoded.

    `source` is the folder of another version.
    """
    if source:
        os.environ["PYTHONPATH"] = source
    os.environ["XDG_CACHE_HOME"] = str(Path("cache").absolute())
    sys.path.insert(
        0, str(Path(__file__).parent.parent)
    )  # First, as a library ships a `tests` too.
    from tests.support.browser import chromium, studio

    move = """async (phase) => {
        const [slider, image] = ["layers.path.color.wave.phase", "picture"].map(
            (id) => document.getElementById(id));
        const loaded = new Promise((resolve) => image.onload = resolve), began = performance.now();
        slider.value = phase;
        slider.dispatchEvent(new Event("input"));
        await loaded;
        await image.decode().catch(() => {});  // It fails if the next picture has come already.
        return [(performance.now() - began) / 1000, image.naturalWidth];
    }"""
    with studio("wavy") as address, chromium() as browser:
        page = browser.new_page(viewport={"width": 2400, "height": 1400})
        page.goto(address)
        page.wait_for_selector("#picture[src]")
        page.click("#show-controls")
        # Each version leaves the picture a different part of the window.
        page.evaluate("document.getElementById('preview').style.width = '900px'")
        page.wait_for_timeout(1000)
        moves = [page.wait_for_timeout(150) or page.evaluate(move, i / 22) for i in range(1, 22)]
    assert {width for _, width in moves} == {900}
    return sorted(moves)[10][0]


def studio_waits(until):
    """On a board that takes a minute: until progress is `shown`, or from Stop until `idle`."""
    os.environ["XDG_CACHE_HOME"] = str(Path("cache").absolute())
    sys.path.insert(
        0, str(Path(__file__).parent.parent)
    )  # First, as a library ships a `tests` too.
    from tests.support.browser import chromium, enter, opened

    Path("heavy.yaml").write_text("simulation: {kind: factions, board: {size: 9}}")
    with chromium() as browser, opened(page := browser.new_page(), "heavy.yaml"):
        enter(page, "simulation.board.size:box", "150001")
        shown = timed(lambda: page.wait_for_selector("#working:visible"))
        page.wait_for_timeout(3000)
        page.click("#stop")
        idle = timed(lambda: page.wait_for_selector("#preview:not(.busy)"))
    return shown if until == "shown" else idle


matplotlib_film, matplotlib_sweep = baselines.matplotlib_film, baselines.matplotlib_sweep

if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*json.loads(sys.argv[2]))))
