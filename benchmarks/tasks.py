"""Work that is measured in a process of its own: `python tasks.py NAME ARGUMENT...`.

A task that returns seconds has timed its own core, leaving out imports and set-up.
"""

import contextlib
import io
import json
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


def production(scene, changes=None):
    """With its simulation played."""
    import render

    loaded = render.load(scene, changes or {})
    render.simulate(loaded)
    return loaded._production


def film(ready, size, threads, times=None):
    from render.draw.viewport import Page

    return ready.frames(Page(size, size), 30, times or ready.timeline.frame_times(30), threads)


def our_frames(scene, changes, size, with_preparation):
    from render.machine import cores

    ready = production(scene, changes)
    drain(film(ready, 16 if with_preparation else size, 1, times=[0]))
    return timed(lambda: drain(film(ready, size, cores())))


def cairo_loop(size):
    path = baselines.walk()
    view = baselines.framing(path)
    return timed(
        lambda: drain(baselines.cairo_frame(path, view, size, i / 180) for i in range(180))
    )


def cairo_reveal(moves, frames, every):
    """Draws one frame in `every`, and scales the time up."""
    path = baselines.walk(baselines.by_manhattan, moves)
    view, shown = baselines.framing(path), range(every // 2, frames, every)
    counts = (moves * frame // (frames - 1) for frame in shown)
    return every * timed(
        lambda: drain(baselines.cairo_frame(path, view, 1080, 0, n) for n in counts)
    )


def cairo_png(file, size, repeats=1):
    path = baselines.walk()
    view = baselines.framing(path)

    def draw():
        baselines.cairo_frame(path, view, size).write_to_png(file)

    return sorted(timed(draw) for _ in range(repeats))[repeats // 2]


def zoom_frame(size, span):
    """The mean of ten frames near one span, once the pyramid stands."""
    from render.draw.raster import Painter
    from render.draw.viewport import Page

    tracks = {"camera.span": [span, span * 0.75]}
    ready = production(
        {
            "simulation": {"board": {"size": size}, "kind": "factions"},
            "animation": {"tracks": tracks},
        }
    )

    def draw():
        drain(Painter(ready.still(Page(1080, 1080), i * 0.6)).paint() for i in range(10))

    draw()
    return timed(draw) / 10


def our_simulation(simulation, warm_up):
    """The compiled kernel is loaded first, by `warm_up`, as the compiled baseline's is."""
    if warm_up:
        production({"simulation": warm_up})
    import numpy  # noqa: F401

    return timed(lambda: production({"simulation": simulation}))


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


def ruled_walk():
    simulation = {"rank": "max(seen, 4)"}
    production({"simulation": {**simulation, "limit": 50_000}})  # loads numba
    return timed(lambda: production({"simulation": simulation}))


def plain_ruled_walk():
    return timed(baselines.walk_by_seen)


def python_walk():
    return timed(lambda: baselines.walk(baselines.by_manhattan))


def raw_frames(file, maker):
    """The wavy loop before encoding, as each maker draws it."""
    with Path(file).open("wb") as out:
        if maker == "ours":
            out.writelines(frame.data for frame in film(production("wavy"), 1080, 1))
            return
        figure, style = baselines.matplotlib_figure(1080)
        for frame in range(180):
            style(frame / 180)
            figure.savefig(out, format="rgba")


def _ffmpeg(options):
    import imageio_ffmpeg

    command = [imageio_ffmpeg.get_ffmpeg_exe(), "-y", *options.split()]
    return subprocess.run(command, check=True, capture_output=True, text=True).stderr


def _raw(file, pixels):
    return f"-f rawvideo -pix_fmt {pixels} -s 1080x1080 -framerate 30 -i {file}"


def ffmpeg_alone(raw, file, converted):
    """From ready frames: as they are painted, or already converted as render converts them."""
    import render
    from render.export.motion import TAG_BT709, TO_BT709
    from render.machine import cores

    codec = render.load("wavy")._scene.outputs[1].codec(cores(), loop_frames=180)
    filters = f"-vf {TO_BT709},format=yuv420p,{TAG_BT709}"
    source = f"{_raw(raw, 'bgr0')} {filters}"
    if converted:
        _ffmpeg(f"{source} -f rawvideo frames.yuv")
        source = f"{_raw('frames.yuv', 'yuv420p')} -vf {TAG_BT709}"
    return timed(lambda: _ffmpeg(f"{source} {codec} {file}"))


def ssim(file, raw, pixels):
    """In RGB, against the frames that went into the encoder."""
    graph = "[0]format=gbrp[a];[1]format=gbrp[b];[a][b]ssim"
    said = _ffmpeg(f"-i {file} {_raw(raw, pixels)} -lavfi {graph} -f null -")
    return float(re.search(r"All:([\d.]+)", said)[1])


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

    from render import machine

    named = [0]

    def record(more, task, fix):
        named.append(psutil.Process().memory_info().rss + more)

    machine.require_memory = record  # before the modules that import it
    _command(arguments)
    return max(named) / 1e6


def slider_move():
    """In a real browser: from the slider's event until the new picture is decoded."""
    sys.path.append(str(Path(__file__).parent.parent / "tests"))
    from browser import chromium, studio

    move = """async (phase) => {
        const [slider, image] = ["layers.path.color.wave.phase", "picture"].map(
            (id) => document.getElementById(id));
        const loaded = new Promise((resolve) => image.onload = resolve), began = performance.now();
        slider.value = phase;
        slider.dispatchEvent(new Event("input"));
        await loaded;
        await image.decode();
        return [(performance.now() - began) / 1000, image.naturalWidth];
    }"""
    with studio("wavy") as address, chromium() as browser:
        page = browser.new_page(viewport={"width": 900 + 412, "height": 1200})
        page.goto(address)
        page.wait_for_selector("#picture[src]")
        moves = [page.wait_for_timeout(150) or page.evaluate(move, i / 22) for i in range(1, 22)]
    assert {width for _, width in moves} == {900}
    return sorted(moves)[10][0]


matplotlib_film, matplotlib_sweep = baselines.matplotlib_film, baselines.matplotlib_sweep

if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*json.loads(sys.argv[2]))))
