"""Measures films as whole commands: against version 0.1, against the encoder alone, and by effort.

Quality is PSNR in YUV, against cairo's frames as ffmpeg converts them by default. So the compiled
rasteriser's differences count as errors, and so does the extra weight that we give to red in the
chroma. "ffmpeg alone" has our encoder settings, and reads the frames as RGB from a file, which
needs up to 15 GB of disk.
"""

from pathlib import Path

from processes import first_release, render, task
from table import faster, row, scene, within

MP4_PRESETS = [
    "wavy",
    "red-black-9",
    "red-black-corner",
    "melt",
    "silk",
    "wavy-draw",
    "red-black-zoom",
    "story",
    "reel",
    "trapped-film",
    "red-black-film",
]


def _megabytes(file):
    return Path(file).stat().st_size / 1e6


def _described(cost, file):
    return f"{cost.seconds:.2f} s; {_megabytes(file):.2f} MB at {task('psnr', file).result:.2f} dB"


def _against_the_release(name):
    """Return our cost and version 0.1's, and then a description of each MP4."""
    task("reference", name)
    ours = render(name, "-o", "ours.mp4", runs=5)
    theirs = first_release(name, "-o", "theirs.mp4", runs=3)
    return ours, theirs, _described(ours, "ours.mp4"), _described(theirs, "theirs.mp4")


def films():
    """Films that move in different ways, against version 0.1."""
    turning = scene(
        "turning.json",
        extends="euclidean-walk",
        set={"layers.path.color.at": "along"},
        animation={"duration": 3, "tracks": {"camera.rotate": [0, 0.25]}},
        outputs="mp4",
    )
    arrow = scene("arrow.json", extends="wavy", set={"layers.path.arrow": True})
    cased = scene(
        "cased.json",
        simulation={"choose": "manhattan", "limit": 20_000},
        layers=[{"mark": "path", "name": "under", "width": 0.6, "color": "#223"}, "path"],
        animation={"duration": 6, "tracks": {"reveal": [0, "100%"]}},
        outputs="mp4",
    )
    for job, name, least in (
        ("`euclidean-walk`, flowing and turning for 3 s", turning, 5),
        ("`wavy` with an arrowhead", arrow, 3),
        ("20,000 moves drawn on over a wider copy", cased, 3),
        *(
            (f"`{preset}`", preset, 2)
            for preset in ("red-black-9", "red-black-corner", "red-black-zoom")
        ),
    ):
        ours, theirs, *described = _against_the_release(name)
        faster(job, ours, "0.1", theirs, least, shown=described)
    for name, most in (("wavy", 1.25), ("story", 1)):
        ours, theirs, *described = _against_the_release(name)
        within(f"`{name}`", ours, "0.1", theirs, most, shown=described)
        ratio = _megabytes("ours.mp4") / _megabytes("theirs.mp4")
        gain = task("psnr", "ours.mp4").result - task("psnr", "theirs.mp4").result
        figure = f"{ratio:.2f}× the bytes, {gain:+.2f} dB"
        row("the same", "", "0.1", "", figure, "0.55×, −0.3 dB", ratio <= 0.55 and gain >= -0.3)


def efforts():
    """The time, size and quality that each `effort` gives."""
    for name, ending in (("wavy", "mp4"), ("story", "mp4"), ("wavy", "webm")):
        task("reference", name)
        for effort in ("fast", "normal", "small"):
            size = "1080x1920" if name == "story" else 1080
            outputs = f"outputs=[{{format: {ending}, size: {size}, effort: {effort}}}]"
            cost = render(name, "--set", outputs, "-o", f"ours.{ending}", runs=3)
            job = f"`{name}` as {ending}, `effort: {effort}`"
            row(job, _described(cost, f"ours.{ending}"), "", "", "", "", None)


def encoder():
    """Each preset's film, against ffmpeg encoding frames that are already drawn."""
    for name in MP4_PRESETS:
        ours = render(name, "-o", "ours.mp4", runs=3)
        task("raw_frames", name)
        alone = task("ffmpeg_alone", name, runs=3)
        Path("frames.raw").unlink()
        shown = (f"{ours.seconds:.2f} s; {_megabytes('ours.mp4'):.2f} MB", f"{alone.seconds:.2f} s")
        most = 1.25 if ours.seconds > 3 else None
        within(f"`{name}`", ours, "ffmpeg alone", alone, most, shown=shown)
