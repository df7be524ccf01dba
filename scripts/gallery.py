"""Rebuilds docs/gallery.md and its pictures, the README's picture, and the studio's screenshot.

Names pick some of the pictures.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

import render
from render.base.colour import to_bytes, to_linear, to_srgb
from render.scene.presets import about, presets

ROOT = Path(__file__).parent.parent
IMAGES = ROOT / "docs/images"
CHAPTERS = {
    "Looks": "ribbons ink neon woodcut contours silk embroidery islands primes melt",
    "Pictures and lettering": "portrait lettering",
    "Symmetry and repeats": "mandala wallpaper",
    "The page": "triptych atlas riso plotter edition worksheet",
    "Films": "trapped-film red-black-film reel tide comet",
    "The trapped knight": "wavy wavy-euclidean wavy-draw poster story trapped-plot",
    "How the walk works": "spiral-7 spiral-arrow walk-5 first-move second-move steps proof",
    "Red and black knights": "red-black red-black-99 red-black-9 red-black-corner red-black-zoom",
    "Large games": "trillion all-scales powers-of-ten",
    "Other walks": "antelope long-leaper hex-walk euclidean-walk",
    "Other rules": "rose prime-rook agate labyrinth pinwheel tour",
    "Other factions": "pawns shards three-factions knight-zebra alfil-dromedary hex-chase",
    "Colourings": "queens hilbert",
    "Sweeps": "explore leapers armies",
}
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
COVER = ["ribbons", "ink", "neon", "woodcut", "silk", "contours"]
FILMS = [*MOMENTS, "melt", "silk", "tide", "comet"]
SIDE, COLUMNS, FINER = 440, 3, 3


def page():
    """Return the text of docs/gallery.md."""
    lines = [
        "# Gallery\n",
        "Each is a preset: `render NAME` makes it. `scripts/docs` rebuilds this page.",
    ]
    for title, chapter in CHAPTERS.items():
        names = chapter.split()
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


def picture(scene, side, shape=(1, 1), time=None):
    """Draw a scene finer than `side` and average it in linear light, as the eye sees a print."""
    width, height = (round(side * part / max(shape)) for part in shape)
    fine = render.frame(scene, (FINER * width, FINER * height), time)[..., :3]
    light = to_linear(fine / 255).reshape(height, FINER, width, FINER, 3)
    return Image.fromarray(to_bytes(to_srgb(np.mean(light, axis=(1, 3)))))


def cover():
    """Return the README's picture of six presets."""
    tiles = [np.asarray(picture(render.load(name), 480)) for name in COVER]
    rows = [np.concatenate(tiles[start : start + 3], axis=1) for start in (0, 3)]
    return Image.fromarray(np.concatenate(rows))


def screenshot(path):
    """Open the studio in a browser, and return a picture of it."""
    sys.path.insert(0, str(ROOT))  # First, as a library ships a `tests` too.
    from tests.support.browser import chromium, studio

    with studio("wavy-euclidean") as address, chromium() as browser:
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


if __name__ == "__main__":
    IMAGES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        for title, image in pictures(scratch, sys.argv[1:] or [*presets(), "cover", "studio"]):
            image.save(IMAGES / f"{title}.webp", quality=80, method=6, use_sharp_yuv=True)
    (ROOT / "docs/gallery.md").write_text(page(), encoding="utf-8")
