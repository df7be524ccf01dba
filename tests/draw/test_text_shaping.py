"""Text is shaped and fitted correctly in any script and any font."""

import random
import shutil
import xml.etree.ElementTree as ElementTree

import bidi
import numpy as np
import pytest
from fontTools.ttLib import TTFont
from fontTools.ttLib.tables._g_l_y_f import Glyph

import render
from render.draw.text.directions import directions_of
from tests.support.helpers import ROOT, picture, run, save, warnings_of


def caption(text, **keys):
    layer = {"mark": "text", "text": text, "position": "center", "size": "6%", **keys}
    return {"canvas": {"background": "white"}, "layers": [layer]}


def glyphs(text, **keys):
    """Each glyph's outline and x in ems, line by line from left to right, as an SVG has them."""
    (path,) = render.write(render.load(caption(text, **keys)), "a.svg", size="3000x1000")
    elements = list(ElementTree.parse(path).iter())
    outlines = {e.get("id"): e.get("d") for e in elements if e.tag.endswith("}path")}
    found = []
    for use in (e for e in elements if e.tag.endswith("}use")):
        em, _, _, _, x, y = map(float, use.get("transform")[7:-1].split())
        found.append(
            (round(y / em), x / em, outlines[use.get("{http://www.w3.org/1999/xlink}href")[1:]])
        )
    found.sort()
    return [outline for _, _, outline in found], np.array([x for _, x, _ in found])


@pytest.mark.parametrize(
    ("typed", "left_to_right"),
    [
        ("מלכודת {last}", ["2084", "מלכודת"]),
        ("at מלכודת now", ["at", "מלכודת", "now"]),
        ("שלום trapped knight עולם", ["עולם", "trapped", "knight", "שלום"]),
        ("square مرحبا {last}", ["square", "2084", "مرحبا"]),
        ("אב (cd)", ["(cd)", "אב"]),
        ("مرحبا שלום", ["שלום", "مرحبا"]),
        ("שלום مرحبا", ["مرحبا", "שלום"]),
    ],
)
def test_a_line_is_in_bidi_order_and_each_word_is_shaped_in_its_own_script(typed, left_to_right):
    assert glyphs(typed)[0] == [outline for word in left_to_right for outline in glyphs(word)[0]]


@pytest.mark.parametrize(
    ("typed", "lines"),
    [
        ("מלכודת מלכודת knight שלום", [["מלכודת", "מלכודת"], ["שלום", "knight"]]),
        ("מלכודת מלכודת knight!", [["מלכודת", "מלכודת"], ["!", "knight"]]),
        ("trapped knight שלום now", [["trapped", "knight"], ["שלום", "now"]]),
        # The number belongs to the Latin word before it, though that is on another line.
        ("מלכודת knight 2084 moves", [["knight", "מלכודת"], ["2084", "moves"]]),
        # Each paragraph has a direction of its own.
        ("מלכודת\nknight שלום", [["מלכודת"], ["knight", "שלום"]]),
    ],
)
def test_a_wrapped_line_keeps_the_direction_of_its_paragraph(typed, lines):
    expected = [outline for line in lines for word in line for outline in glyphs(word)[0]]
    assert glyphs(typed, width="16%")[0] == expected


def test_directional_runs_give_the_order_of_the_bidi_algorithm():
    def visible(text):
        # From 0.7, python-bidi also mirrors brackets and moves accents. We leave those to shaping.
        text = text.replace(")", "(").replace("\u0301", "")
        return [character for character in text if character.isprintable()]

    chance = random.Random(0)
    characters = "אב ab اب 12 ٣ .,+$()!\u0301\u200d\xad\u200f\u202b\u202c\u2066\u2069\U000e0031"
    for _ in range(500):
        text = "".join(chance.choices(characters, k=12)) + chance.choice("aא1.")
        parts = (text[start:end][:: -1 if back else 1] for start, end, back in directions_of(text))
        assert visible("".join(parts)) == visible(bidi.get_display(text)), ascii(text)


def test_spacing_keeps_marks_on_their_letters_and_joined_words_whole():
    (outlines, tight), (spaced_outlines, spaced) = (
        glyphs("x̄y مرحبا"),
        glyphs("x̄y مرحبا", spacing=0.4),
    )
    assert spaced_outlines == outlines
    # Two glyphs of x̄, then y, a space, and five joined letters.
    assert np.diff(spaced - tight) == pytest.approx([0, 0.4, 0.8, 0, 0, 0, 0], abs=0.01)


@pytest.mark.slow
def test_a_font_with_no_outlines_falls_back_and_says_what_is_missing():
    font = TTFont(shutil.copy(ROOT / "render/fonts/DejaVuSans.ttf", "bitmaps.ttf"))
    for name in ("two", "zero", "eight", "four"):
        font["glyf"][name] = Glyph()
    font.save("bitmaps.ttf")
    done = run(save(caption("{last}", font="bitmaps.ttf")), "--size", 200)
    assert 'bitmaps.ttf has no "8" (U+0038 DIGIT EIGHT); it is drawn from DejaVu' in done.stderr
    with pytest.warns(UserWarning, match="has no"):
        assert np.array_equal(
            picture(caption("{last}", font="bitmaps.ttf")), picture(caption("2084"))
        )


@pytest.mark.parametrize(
    ("scene", "words"),
    [
        (caption("A long line of text", position=[0.9, 0.5], align="left"), "is cut off"),
        (caption("a\nb\nc\nd", position=[0.5, 0.05]), "is cut off"),
        (caption("All on one line. " * 40), "shrinks past reading"),
    ],
)
def test_text_that_cannot_fit_is_warned_of(scene, words):
    (warning,) = warnings_of(lambda: render.write(render.load(scene), size=400))
    assert f"layers.text {words}" in warning


@pytest.mark.parametrize("position", ["bottom", "center", "top-left"])
def test_many_lines_shrink_to_fit(position):
    image = picture(caption("\n".join("HHHHHHHH"), size=0.12, position=position), 400)
    has_ink = (image[..., 0] < 128).any(axis=1)
    assert np.count_nonzero(np.diff(has_ink)) == 16


def test_text_may_slide_off_the_page_in_a_film():
    tracks = {"layers.text.position": [[0.5, 0.5], [1.5, 0.5]]}
    scene = {
        **caption("Bye", position=[0.5, 0.5]),
        "animation": {"duration": 0.2, "tracks": tracks},
    }
    assert warnings_of(lambda: render.write(render.load(scene), "a.gif", size=99)) == []
