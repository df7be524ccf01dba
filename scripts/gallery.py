"""Rebuilds docs/gallery.md, its pictures, and the manual's other pictures except web.webp.

The studio's gallery shows the presets' pictures too. Names pick some of the pictures.
"""

import runpy
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

import render
from render.base.colour import to_bytes, to_linear, to_srgb
from render.scene.presets import about, presets, presets_by_purpose

ROOT = Path(__file__).parent.parent
IMAGES = ROOT / "docs/images"
# The second at which a film is shown. Any other is shown as its still.
MOMENTS = {
    "wavy-draw": 11,
    "story": 10,
    "red-black-9": 12,
    "red-black-corner": 13,
    "red-black-zoom": 7,
    "powers-of-ten": 13.4,
    "trapped-film": 46,
    "red-black-film": 19,
    "reel": 6.5,
}
# The proportions of the pages that are not shown as squares.
SHAPES = {
    **dict.fromkeys(["poster", "atlas", "riso", "queens", "all-scales", "trillion"], (420, 594)),
    **dict.fromkeys(["portrait", "lettering", "worksheet"], (420, 594)),
    **dict.fromkeys(["story", "reel"], (9, 16)),
    **dict.fromkeys(["trapped-film", "red-black-film"], (16, 9)),
    "powers-of-ten": (5, 6),
    "proof": (20, 23),
    **dict.fromkeys(["hilbert", "pawns"], (10, 11)),
    "triptych": (2, 1),
    "plotter": (420, 297),
}
FILMS = [*MOMENTS, "wavy", "wavy-euclidean", "melt", "silk", "tide", "comet"]
# The README's picture has the portrait, and beside it these rows of presets, each with its changes.
QUEENS_WORDS = ("title", "caption", "legend", "entry")
COVER = [
    {"ribbons": {}, "ink": {"canvas.margin": "5%"}, "mandala": {}},
    {
        "all-scales": {"canvas.margin": 0, "layers": ["cells"], "simulation.window": 30001},
        "queens": {"canvas.margin": 0} | {f"layers.{name}.hidden": True for name in QUEENS_WORDS},
        "shards": {"canvas.margin": 0},
    },
]
SIDE, COVER_SIDE, COLUMNS, FINER = 440, 360, 3, 3
OTHER_PICTURES = ["cover", "studio", "truchet"]


def page():
    """Return the text of docs/gallery.md."""
    lines = [
        "# Gallery\n",
        "Each picture is a preset, and `render NAME` makes it. Its name links to its scene, which "
        "you can copy or [extend](scenes.md#starting-from-another-scene).\n",
        " · ".join(f"[{title}](#{anchor(title)})" for title in presets_by_purpose()),
    ]
    for title, names in presets_by_purpose().items():
        lines += [f"\n## {title}\n", "|" + " |" * COLUMNS, "|" + "---|" * COLUMNS]
        for start in range(0, len(names), COLUMNS):
            cells = (
                f'<img src="images/{name}.webp" width="280" alt=""><br>'
                f"[`{name}`](../configs/{name}.yaml){' (a film)' * (name in FILMS)}<br>"
                + about(presets()[name])
                for name in names[start : start + COLUMNS]
            )
            lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines) + "\n"


def anchor(title):
    """Return the anchor that Markdown gives a heading."""
    return title.lower().replace(",", "").replace(" ", "-")


def picture(scene, side, shape=(1, 1), time=None):
    """Draw a scene finer than `side` and average it in linear light, as the eye sees a print."""
    width, height = (round(side * part / max(shape)) for part in shape)
    fine = render.frame(scene, (FINER * width, FINER * height), time)[..., :3]
    light = to_linear(fine / 255).reshape(height, FINER, width, FINER, 3)
    return Image.fromarray(to_bytes(to_srgb(np.mean(light, axis=(1, 3)))))


def cover():
    """Return the README's picture of several presets."""
    rows = []
    for row in COVER:
        tiles = [picture(render.load(name, changes), COVER_SIDE) for name, changes in row.items()]
        rows.append(np.hstack(tiles))
    portrait = picture(render.load("portrait"), len(rows) * COVER_SIDE, SHAPES["portrait"])
    return Image.fromarray(np.hstack([portrait, np.vstack(rows)]))


def truchet():
    """Return the picture that the example of a plugin draws."""
    runpy.run_path(str(ROOT / "examples/truchet/truchet.py"))
    return picture(render.load(ROOT / "examples/truchet/truchet.yaml"), 720)


def screenshot(path):
    """Open the studio in a browser, and return a picture of it."""
    sys.path.insert(0, str(ROOT))  # First, as a library ships a `tests` too.
    from tests.support.browser import chromium, studio

    with studio("comet") as address, chromium() as browser:
        tab = browser.new_page(viewport={"width": 1280, "height": 760})
        tab.goto(address)
        tab.wait_for_selector("#choices img")
        tab.wait_for_selector("#choices img:not([src])", state="detached")
        tab.mouse.move(520, 180)
        tab.wait_for_timeout(500)
        tab.screenshot(path=path)
    return Image.open(path)


def pictures(folder, names):
    """Yield the name and the picture of each of `names`. `folder` is for temporary files."""
    for name in sorted(presets().keys() & names):
        scene = render.load(name)
        if scene._scene.sweep:
            small = "105x148" if name == "edition" else 16
            sheet = Image.open(render.write(scene, f"{folder}/", size=small)[-1])
            sheet.thumbnail((2 * SIDE, 2 * SIDE), Image.Resampling.LANCZOS)
            yield name, sheet
        else:
            yield name, picture(scene, SIDE, SHAPES.get(name, (1, 1)), MOMENTS.get(name))
    if "cover" in names:
        yield "cover", cover()
    if "studio" in names:
        yield "studio", screenshot(f"{folder}/studio.png")
    if "truchet" in names:
        yield "truchet", truchet()


if __name__ == "__main__":
    IMAGES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        for title, image in pictures(scratch, sys.argv[1:] or [*presets(), *OTHER_PICTURES]):
            quality = 62 if title == "cover" else 80  # It is the largest, and is loaded most.
            image.save(IMAGES / f"{title}.webp", quality=quality, method=6, use_sharp_yuv=True)
    (ROOT / "docs/gallery.md").write_text(page(), encoding="utf-8")
