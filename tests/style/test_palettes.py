"""Palettes are read from common file formats, and can be stepped or reversed."""

import struct
from pathlib import Path

import numpy as np
import pytest

import render
from tests.support.helpers import picture, pixels, resolved, run, save

COLOURS = ["#264653", "#2a9d8f", "#e9c46a"]


def swatch(name, model, *values):
    body = struct.pack(">H", len(name) + 1) + f"{name}\0".encode("utf-16-be")
    body += model + struct.pack(f">{len(values)}fH", *values, 2)
    return struct.pack(">HI", 1, len(body)) + body


def exchange(*swatches):
    group = struct.pack(">HIH", 0xC001, 6, 2) + "g\0".encode("utf-16-be")
    header = b"ASEF" + struct.pack(">HHI", 1, 0, len(swatches) + 2)
    return header + group + b"".join(swatches) + struct.pack(">HI", 0xC002, 0)


RGB = [bytes.fromhex(colour[1:]) for colour in COLOURS]
FILES = {
    "a.gpl": b"GIMP Palette\nName: 3 seas\nColumns: 4\n# by me\n 38  70  83\t#1 deep\n"
    b"42\t157\t143 7\n\n233 196 106 Sand\n0 0 0 Untitled\n0 0 0 Untitled\n",
    "b.GPL": "GIMP Palette\r\n38 70 83 Tiefsee ü\r\n42 157 143\r\n233 196 106".encode("utf-16"),
    "c.hex": b"264653\r\n#2A9D8F ; teal\r\n; sand\r\ne9c46a\r\n",
    "d.pal": b"JASC-PAL\r\n0100\r\n5\r\n"
    b"38 70 83\r\n42 157 143\r\n233 196 106\r\n0 0 0\r\n0 0 0\r\n",
    "e.pal": b"RIFF\x20\0\0\0PAL data\x10\0\0\0\0\3\3\0" + b"".join(rgb + b"\0" for rgb in RGB),
    "f.txt": b"\xef\xbb\xbf;paint.net Palette File\n"
    b"FF264653\nFF2A9D8F\nffe9c46a\nFFFFFFFF\nFFFFFFFF\n",
    "g.ase": exchange(*(swatch("é", b"RGB ", *(n / 255 for n in rgb)) for rgb in RGB)),
}


def palette_of(palette):
    scene = resolved({"layers": [{"mark": "path", "color": {"palette": palette}}]})
    return scene["layers"][0]["color"]["palette"]


@pytest.mark.parametrize("name", FILES)
def test_a_palette_file(name):
    Path(name).write_bytes(FILES[name])
    assert palette_of(name) == COLOURS


def test_alpha_and_other_colour_models():
    Path("a.gpl").write_text("GIMP Palette\nChannels: RGBA\n1 2 3 128 half\n0 0 0 255\n")
    assert palette_of("a.gpl") == ["#01020380", "#000000"]
    Path("a.txt").write_text("80010203\n")
    assert palette_of("a.txt") == ["#01020380"]
    # sRGB's red is L 54.29, a 80.81, b 69.89 under D50, by CSS Color 4.
    models = [(b"CMYK", 1, 0, 0, 0), (b"Gray", 0.2), (b"LAB ", 0.5429, 80.81, 69.89)]
    Path("a.ase").write_bytes(exchange(*(swatch("x", *model) for model in models)))
    assert palette_of("a.ase") == ["#00aeef", "#333333", "#ff0000"]


@pytest.mark.parametrize(
    "typed",
    [
        "264653-2a9d8f-e9c46a",
        "#264653-#2A9D8F-#E9C46A",
        "https://example.invalid/palette/264653-2a9d8f-e9c46a",
        "example.invalid/264653-2a9d8f-e9c46a/?ref=1",
    ],
)
def test_pasted_colours(typed):
    assert palette_of(typed) == COLOURS
    assert resolved({"layers": [{"color": typed}]})["layers"][0]["color"]["palette"] == COLOURS


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.gpl", b"GIMP Palette\n1 2 3\n4 five 6\n", 'a.gpl:3:1: "4 five 6" is not a colour'),
        ("a.gpl", b"GIMP Palette\n1 2 300\n", "a.gpl:2:1: this colour has a channel over 255"),
        ("a.gpl", b"GIMP Palette\n", "has no colours"),
        ("a.hex", b"12345\n", "a.hex:1:1"),
        ("a.hex", b"123456\n" * 1025, "1,024 colours"),
        ("a.hex", b" " * 1_000_001, "bytes in a palette file"),
        ("a.pal", bytes(range(256)) * 3, "no JASC-PAL or RIFF header"),
        ("a.pal", FILES["d.pal"][:-14], 'says that it has "5" colours, and has 3'),
        ("a.pal", FILES["e.pal"][:-3], "cut short"),
        ("a.ase", FILES["g.ase"][:-20], "cut short"),
        ("a.ase", b"ASEF\0\1\0\0\xff\xff\xff\xff", "cut short"),
        ("a.ase", exchange(swatch("x", b"RGB ", float("nan"), 0, 0)), "damaged"),
        ("a.ase", b"\x89PNG", "not an Adobe"),
        ("a.aco", b"", "not a kind of palette file"),
        ("b.gpl", None, "cannot read the palette"),
        ("https://example.invalid/seas", None, "never fetches"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_damaged_palette_is_refused_with_its_cause(name, data, cause):
    if data is not None:
        Path(name).write_bytes(data)
    with pytest.raises(render.SceneError) as refusal:
        palette_of(name)
    assert cause in str(refusal.value)


def test_a_recipe_holds_the_colours_of_a_palette_and_of_its_track():
    Path("art").mkdir()
    Path("art/a.gpl").write_bytes(FILES["a.gpl"])
    tracks = {"layers.path.color.palette": ["a.gpl", ["red", "lime", "blue"]]}
    scene = {
        "layers": [{"mark": "path", "color": "a.gpl"}],
        "animation": {"tracks": tracks},
        "outputs": [{"format": "png", "size": 80, "time": 1}],
    }
    run(save(scene, "art/scene.yaml"), "-o", "first.png")
    Path("art/a.gpl").unlink()
    run("first.png", "-o", "again.png")
    assert np.array_equal(pixels("first.png"), pixels("again.png"))


def test_no_output_replaces_a_palette():
    Path("a.hex").write_bytes(FILES["c.hex"])
    Path("a.png").symlink_to("a.hex")
    done = run(save({"layers": [{"color": "a.hex"}]}), "-o", "a.png", status=2)
    assert "its own input" in done.stderr


def bands(**colour):
    """Across 15 squares."""
    layer = {"mark": "cells", "of": "board", "color": {"by": "x", "domain": [-7.5, 7.5], **colour}}
    scene = {"simulation": {"board": {"size": 15}}, "canvas": {"margin": 0}, "layers": [layer]}
    return picture(scene, 15)[0, :, :3]


def test_n_colours_in_n_steps_are_exactly_those_colours():
    assert bands(palette=COLOURS, steps=3).tolist() == [list(rgb) for rgb in RGB for _ in range(5)]
    assert bands(hue=[0, 2 / 3], steps=5)[::3].tolist() == [
        [255, 0, 0],
        [255, 255, 0],
        [0, 255, 0],
        [0, 255, 255],
        [0, 0, 255],
    ]


@pytest.mark.parametrize("name", ["night", "classic"])
def test_a_reversed_palette(name):
    assert np.abs(bands(palette=f"{name}_r") - bands(palette=name)[::-1]).max() <= 1


@pytest.mark.parametrize(
    ("inks", "shown"),
    [((0, 0, 0, 0.5), "939598"), ((0, 0.5, 1, 0), "f7941e"), ((0.5, 0, 1, 0), "8dc63f")],
)
def test_a_cmyk_tint_is_near_what_illustrator_shows(inks, shown):
    Path("a.ase").write_bytes(exchange(swatch("x", b"CMYK", *inks)))
    (colour,) = palette_of("a.ase")
    assert list(bytes.fromhex(colour[1:])) == pytest.approx(list(bytes.fromhex(shown)), abs=24)
