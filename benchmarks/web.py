"""Measures a web page of a billion squares in Chromium, and a Deep Zoom pyramid against a PNG."""

import shutil
import sys
from pathlib import Path

from processes import CHECKOUT, render
from table import row, scene, under, within

import render as api

_SIDE = 31_623
_GAME = {"kind": "factions", "window": _SIDE}
_WINDOW = {"width": 1280, "height": 800}
# From the whole board down to a few squares.
_SPANS = (40_000, 10_000, 5_000, 2_500, 1_000, 400, 100, 20, 4)
# The middle, and borders near two of the board's edges.
_EXACT_CENTERS = ((0, 0), (-15_780, 200), (200, 15_780))
# Resolves to the milliseconds from the start of the load until the map's first frame is drawn.
_FIRST_PICTURE = """window.firstPicture = new Promise((done) => {
    const check = () => document.body?.classList.contains("ready")
        ? requestAnimationFrame(() => done(performance.now()))
        : requestAnimationFrame(check);
    check();
})"""
# Presses an arrow key in every frame for two seconds, to and fro, which pans by 40 pixels each
# time. Resolves to the frames a second, and the milliseconds of the slowest frame.
_PAN = """async () => {
    const frame = () => new Promise(requestAnimationFrame);
    const times = [await frame()];
    while (times.at(-1) - times[0] < 2000) {
        const key = times.at(-1) - times[0] < 1000 ? "ArrowLeft" : "ArrowRight";
        document.getElementById("map").dispatchEvent(new KeyboardEvent("keydown", {key}));
        times.push(await frame());
    }
    const gaps = times.slice(1).map((time, i) => time - times[i]);
    return [(1000 * gaps.length) / (times.at(-1) - times[0]), Math.max(...gaps)];
}"""


def web_page():
    """Red and black on 10^9 squares as a page: its size, its first picture, and panning."""
    sys.path.insert(0, str(CHECKOUT))
    from tests.support.browser import chromium
    from tests.support.web_pages import Reader

    cost = render(scene("billion.json", simulation=_GAME), "-o", "billion.html")
    megabytes = Path("billion.html").stat().st_size / 1e6
    job = "red and black, 10⁹ squares, as a page"
    row(job, cost, "", "", f"{megabytes:.2f} MB", "under 5 MB", megabytes < 5)
    address = Path("billion.html").absolute().as_uri()
    with chromium() as browser:

        def opened(view=""):
            tab = browser.new_page(viewport=_WINDOW)
            tab.add_init_script(_FIRST_PICTURE)
            tab.goto(address + view)
            return tab

        with opened() as tab:
            seconds = tab.evaluate("firstPicture") / 1000
        row("its first picture", "", "", "", f"{seconds:.2f} s", "under 1 s", seconds < 1)
        with opened() as tab:
            wrong, total = _wrong_squares(Reader(tab, "billion.html"))
        row(
            "its squares, against stills",
            "",
            "",
            "",
            f"{wrong} of {total:,} differ",
            "0",
            not wrong,
        )
        for span in _SPANS:
            # The pan runs along the x axis, where the factions meet and no tile is of one colour.
            with opened(f"#center={min(span, 5000)},0&span={span}") as tab:
                tab.evaluate("firstPicture")
                rate, slowest = tab.evaluate(_PAN)
            figure = f"{rate:.0f} frames a second, the slowest in {slowest:.0f} ms"
            row(f"panning it at a span of {span:,}", "", "", "", figure, "30 a second", rate >= 30)


def _wrong_squares(reader):
    """Compare the middle of every square in some views with a still. Count faults, and all."""
    wrong = total = 0
    for x, y in _EXACT_CENTERS:
        reader.go((x + 0.5, y + 0.5), 100)
        camera = {"center": [x + 0.5, y + 0.5], "span": 100}
        still = api.frame(api.load({"simulation": _GAME, "camera": camera}), (160, 100))
        differs = (reader.picture()[4::8, 4::8] != still[..., :3]).any(axis=-1)
        wrong += int(differs.sum())
        total += differs.size
    return wrong, total


def deep_zoom():
    """A pyramid of 40,000² pixels, against a PNG of the same picture."""
    for name in ("wavy", "red-black"):
        pyramid = render(name, "--size", 40_000, "-o", "large.dzi")
        png = render(name, "--size", 40_000, "-o", "large.png")
        within(f"{name} as a 40,000² pyramid", pyramid, "the PNG", png, 4)
        under("the same", pyramid, 500)
        shutil.rmtree("large_files")
