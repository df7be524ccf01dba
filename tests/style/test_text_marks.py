"""The text mark fills in facts, and follows its size, position and font."""

import shutil

import numpy as np
import pytest

import render
from tests.support.helpers import ROOT, picture, run, save
from tests.support.marks import ink, scene


def caption(text, **keys):
    return picture(scene({"mark": "text", "text": text, "size": "8%", **keys}), 400)


def test_captions_fill_in_facts():
    assert np.array_equal(caption("{last} {Moves} {{x}}"), caption("2 7 {{x}}"))
    assert not np.array_equal(caption("{last}"), caption("3"))


def test_text_has_size_alignment_position_and_spacing():
    left, top, right, bottom = ink(caption("HHH", position=[0.5, 0.25]))
    assert ((left + right) / 2, (top + bottom) / 2) == pytest.approx((200, 300), abs=1)
    assert bottom - top == pytest.approx(0.729 * 32, abs=1.5)  # DejaVu Sans's cap height
    assert 200 <= ink(caption("HHH", position=[0.5, 0.25], align="left"))[0] <= 204
    assert 196 <= ink(caption("HHH", position=[0.5, 0.25], align="right"))[2] <= 200
    spaced = ink(caption("HHH", spacing=0.5))
    assert spaced[2] - spaced[0] == pytest.approx(right - left + 32, abs=1)
    assert ink(caption("H" * 80))[0] > 0


def test_a_missing_glyph_is_named():
    done = run(save(scene({"mark": "text", "text": "♞ 馬"})), "--size", 100, "-q")
    assert done.stderr.count("warning") == 1
    assert "U+99AC" in done.stderr


def test_a_font_of_the_users_own():
    import matplotlib

    shutil.copy(f"{matplotlib.get_data_path()}/fonts/ttf/DejaVuSansMono.ttf", "mono.ttf")
    shutil.copy(ROOT / "render/fonts/DejaVuSans.ttf", "same.ttf")
    assert np.array_equal(caption("Will", font="same.ttf"), caption("Will"))
    narrow, wide = (ink(caption(f"|{letter * 4}|", font="mono.ttf")) for letter in "iW")
    assert narrow[::2] == wide[::2]


def test_a_fact_can_have_a_number_of_decimals():
    scene = {"animation": {"captions": {0: "{moves:,.2f}"}}, "outputs": "srt"}
    (file,) = render.write(scene)
    assert "2,015.00" in file.read_text(encoding="utf-8")
