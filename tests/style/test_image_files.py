"""Picture files are decoded as their formats' specifications say."""

import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image

import render
from tests.support.helpers import picture

BLUE = [0, 0, 255]


def shown(name):
    """The colours of the left and the right of a picture, over a blue page."""
    layer = {"mark": "image", "file": name, "size": "cover"}
    image = picture(
        {"simulation": {"limit": 1}, "canvas": {"background": "blue"}, "layers": layer}, 16
    )
    return image[8, [2, 13], :3].tolist()


def png(bits, left, right, *chunks):
    """Write a PNG of 16 × 16 pixels, in two halves that are each grey or each RGB."""
    digits = "".join(f"{sample:0{bits}b}" for sample in [*left * 8, *right * 8])
    row = b"\0" + int(digits, 2).to_bytes(len(digits) // 8)
    header = struct.pack(">IIBB3x", 16, 16, bits, 2 if len(left) == 3 else 0)
    data = b"\x89PNG\r\n\x1a\n"
    for chunk in (b"IHDR" + header, *chunks, b"IDAT" + zlib.compress(row * 16), b"IEND"):
        data += struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
    Path("a.png").write_bytes(data)
    return "a.png"


@pytest.mark.parametrize(
    ("bits", "clear", "solid", "level"),
    [
        (16, [0x8000], [0x8001], 128),
        (8, [7], [8], 8),
        (4, [1], [2], 34),
        (2, [1], [2], 170),
        (1, [1], [0], 0),
        (16, [0x8040] * 3, [0x4040] * 3, 64),
        (8, [1, 2, 3], [2] * 3, 2),
    ],
)
def test_a_transparent_colour_at_every_depth(bits, clear, solid, level):
    key = b"tRNS" + struct.pack(f">{len(clear)}H", *clear)
    assert shown(png(bits, clear, solid, key)) == [BLUE, [level] * 3]


def test_gamma_is_applied_unless_the_file_is_srgb():
    linear, usual = (b"gAMA" + struct.pack(">I", gamma) for gamma in (100_000, 45_455))
    # 255 × (128 / 255) ^ (1 / 2.2) is 186.
    assert shown(png(8, [128], [255], linear)) == [[186] * 3, [255] * 3]
    assert shown(png(8, [128], [3], usual)) == [[128] * 3, [3] * 3]
    assert shown(png(8, [128], [0], linear, b"sRGB\0"))[0] == [128] * 3


def test_a_png_with_megabytes_of_metadata():
    xmp = b"iTXtXML:com.adobe.xmp\0\1\0\0\0" + zlib.compress(b" " * 3_000_000)
    assert shown(png(8, [10], [20], xmp)) == [[10] * 3, [20] * 3]


@pytest.mark.parametrize("ending", ["webp", "tiff", "gif", "bmp"])
def test_other_formats(ending):
    image = Image.new("RGBA", (16, 16), "red")
    image.paste((0, 0, 255, 0), (8, 0, 16, 16))
    image.save(f"a.{ending}", lossless=True)
    assert shown(f"a.{ending}") == [[255, 0, 0], BLUE]


@pytest.mark.parametrize("grey", [np.uint16(0x4040), np.float32(64 / 255)])
def test_a_deep_grey_tiff(grey):
    Image.fromarray(np.full((16, 16), grey)).save("a.tif")
    assert shown("a.tif")[0] == [64] * 3


@pytest.mark.parametrize(
    ("grey", "photometric", "level"),
    [
        (np.uint32(0x4040_4040), "minisblack", 64),
        (np.uint32(0xC0C0_C0C0), "minisblack", 192),
        (np.uint16(0x4040), "miniswhite", 191),
        (np.float32(64 / 255), "miniswhite", 191),
    ],
)
def test_a_tiffs_tags_say_which_value_is_white(grey, photometric, level):
    tifffile.imwrite("a.tif", np.full((16, 16), grey), photometric=photometric)
    assert shown("a.tif")[0] == [level] * 3


def test_a_tiff_of_twelve_bits():
    tifffile.imwrite("a.tif", np.full((16, 24), 0x44, np.uint8))
    with tifffile.TiffFile("a.tif", mode="r+") as file:
        file.pages[0].tags["BitsPerSample"].overwrite(12)
        file.pages[0].tags["ImageWidth"].overwrite(16)
    assert shown("a.tif")[0] == [0x44] * 3


def test_damaged_exif_is_passed_over_in_silence(recwarn):
    cut_short = b"eXIfII*\0\x08\0\0\0\x05\0\x12\x01\x03\0"
    assert shown(png(8, [10], [20], cut_short)) == [[10] * 3, [20] * 3]
    assert not recwarn


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b'<?xml version="1.0"?>\n<svg/>', "an SVG file"),
        (b"%PDF-1.7\n", "a PDF file"),
        (b"\0\0\0\x18ftypheic", "a HEIC file"),
        (b"II*\0\xff\xff", "damaged"),
    ],
)
def test_a_file_that_cannot_be_placed_is_named_for_what_it_is(data, words):
    Path("logo").write_bytes(data)
    with pytest.raises(render.SceneError, match=words):
        shown("logo")
