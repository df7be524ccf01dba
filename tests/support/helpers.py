"""Running the command as a user does, and reading back what it wrote."""

import csv
import io
import os
import re
import subprocess
import sys
import time
import warnings
from pathlib import Path

import imageio_ffmpeg
import numpy as np
import psutil
import pypdfium2
import pytest
import yaml
from PIL import Image

import render
from tests.support.in_process import call_main

ROOT = Path(__file__).parents[2]
FROZEN = ROOT / "tests/frozen"
COMMAND = [sys.executable, "-m", "render"]
FFMPEG = imageio_ffmpeg.get_ffmpeg_exe()
not_on_windows = pytest.mark.skipif(sys.platform == "win32", reason="it needs POSIX")
# The trapped knight's first squares, from OEIS A316667.
FIRST_SQUARES = [(0, 0), (2, -1), (1, 1), (-1, 0), (1, -1), (0, 1), (-1, -1), (1, 0)]


def run(*arguments, status=0, env=None):
    """Run the command in this process, and check its exit status and that it did not crash.

    `env` holds extra environment variables. The result has `stdout` and `stderr`, as text.
    """
    return _checked(call_main(list(map(str, arguments)), env or {}), status)


def run_process(*arguments, status=0, env=None, **options):
    """Like `run`, but in a process of its own, which is slower. `options` go to `subprocess.run`.

    Use this to test imports, encodings, limits, closed streams, or anything read only at start-up.
    """
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "timeout": 240, **options}
    command = [*COMMAND, *map(str, arguments)]
    done = subprocess.run(command, encoding="utf-8", env={**os.environ, **(env or {})}, **options)
    return _checked(done, status)


def _checked(done, status):
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    assert "internal error" not in done.stderr
    return done


def start(*arguments, env=None):
    """Start the command in a new process group, and return the process without waiting."""
    return subprocess.Popen(
        [*COMMAND, *map(str, arguments)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        env={**os.environ, **(env or {})},
        start_new_session=True,
    )


def wait_until(condition, seconds=60):
    """Poll a function until its result is true, and return that result."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.01)
    return result


def encoders_of(process):
    """The ffmpeg processes that a command is feeding with frames."""
    try:
        return [c for c in psutil.Process(process.pid).children(True) if "pipe:0" in c.cmdline()]
    except psutil.NoSuchProcess:  # ffmpeg is first run for a moment, to see that it works
        return []


def is_gone(process):
    """Whether a psutil process has ended."""
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def save(scene, name="scene.yaml"):
    """Write text, or plain data as YAML, to a file, and return its path."""
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    text = scene if isinstance(scene, str) else yaml.safe_dump(scene, sort_keys=False)
    path.write_text(text, encoding="utf-8")
    return path


def load(text):
    """Save a scene as scene.yaml, and load it from there."""
    return render.load(save(text))


def resolved(scene):
    """Every value of a scene, as --print gives it."""
    return yaml.safe_load((load(scene) if isinstance(scene, str | dict) else scene).to_yaml())


def picture(scene, size=200, time=None):
    """Draw a scene's text or plain data, as rows × columns × RGBA integers."""
    return render.frame(load(scene), size, time).astype(int)


def pixels(path, mode="RGB"):
    """Read an image file as rows × columns × channels integers."""
    with Image.open(path) as image:
        return np.asarray(image.convert(mode)).astype(int)


def pdf_pixels(path, width):
    """Draw a PDF's first page with PDFium, as RGBA integers."""
    page = pypdfium2.PdfDocument(path)[0]
    bitmap = page.render(scale=(width - 0.01) / page.get_width(), fill_color=(255, 255, 255, 0))
    return np.asarray(bitmap.to_pil().convert("RGBA")).astype(int)


def svg_pixels(path, width):
    """Draw an SVG with resvg, as RGBA integers."""
    import resvg_py  # here, since Wine 8 cannot load it

    png = resvg_py.svg_to_bytes(svg_path=str(path), width=width, dpi=96)
    return pixels(io.BytesIO(bytes(png)), "RGBA")


def seen_on_grey(rgba):
    """Composite RGBA pixels over mid grey, so that transparent images can be compared."""
    return rgba[..., :3] * (rgba[..., 3:] / 255) + 128 * (1 - rgba[..., 3:] / 255)


def at(image, x, y, span, center=(0, 0)):
    """The pixel that shows a point, in a picture whose camera is given."""
    height, width = image.shape[:2]
    scale = min(height, width) / span
    row, column = height / 2 - (y - center[1]) * scale, width / 2 + (x - center[0]) * scale
    return image[int(row), int(column)]


def rows(path):
    """Read a CSV file as a list of mappings from column to text."""
    with Path(path).open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def files(folder="."):
    """The sorted relative paths of all the files under a folder."""
    return sorted(
        p.relative_to(folder).as_posix() for p in Path(folder).rglob("*") if not p.is_dir()
    )


def probe(path):
    """What ffmpeg says about a file's streams."""
    return subprocess.run([FFMPEG, "-i", f"file:{path}"], capture_output=True, text=True).stderr


def video(path):
    """Decode a video to frames × rows × columns × RGBA, converted as its tags say."""
    width, height = map(int, re.search(r"Video:.*?, (\d+)x(\d+)", probe(path)).groups())
    decoder = ["-c:v", "libvpx-vp9"] if str(path).endswith("webm") else []
    options = "-fps_mode passthrough -sws_flags accurate_rnd+full_chroma_int -pix_fmt rgba"
    command = [FFMPEG, "-v", "error", *decoder, "-i", f"file:{path}", *options.split()]
    data = subprocess.run([*command, "-f", "rawvideo", "-"], capture_output=True, check=True).stdout
    return np.frombuffer(data, np.uint8).reshape(-1, height, width, 4).astype(np.int16)


def animated_image(path):
    """Read a GIF, WebP or APNG as its frames, their delays in milliseconds, and its loop count."""
    frames, delays = [], []
    with Image.open(path) as image:
        loop = image.info.get("loop")
        for index in range(image.n_frames):
            image.seek(index)
            frames.append(np.asarray(image.convert("RGBA")).astype(int))
            delays.append(image.info["duration"])
    return np.array(frames), delays, loop


def folder_of_frames(path):
    """Read a folder of images as frames × rows × columns × RGBA."""
    return np.array([pixels(file, "RGBA") for file in sorted(Path(path).iterdir())])


def warnings_of(work):
    """Call a function, and return the messages of the API's warnings."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        work()
    return [str(warning.message) for warning in caught if warning.category is UserWarning]


def drawn_as(ending, scene, size=200, **output):
    """A scene's still as RGBA, by way of a file of that format."""
    scene = {**scene, "outputs": [{"format": ending, "size": size, **output}]}
    (path,) = render.write(render.load(scene))
    if ending in ("pdf", "svg"):
        return (pdf_pixels if ending == "pdf" else svg_pixels)(path, size)
    return pixels(path, "RGBA")
