"""Text wraps, finds its font, gets its backing or callout, and stays text in vector files."""

import random
import shutil
import sys
from itertools import accumulate
from xml.etree import ElementTree

import numpy as np
import pypdfium2
import pytest
from fontTools.subset import Subsetter
from fontTools.ttLib import TTCollection, TTFont
from uniseg.linebreak import line_break_units

import render
from render.style.text.paragraphs import _break_opportunities
from tests.support.helpers import ROOT, at, load, pixels, run, save

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

FONTS = ROOT / "render/fonts"


def scene_of(*texts, **more):
    usual = {"mark": "text", "color": "black", "size": "5%", "position": [0.5, 0.5]}
    layers = [{**usual, **text} for text in texts]
    return render.load(
        {"simulation": {"limit": 9}, "canvas": {"background": "white"}, "layers": layers, **more}
    )


def ink(*texts, **more):
    return 1 - render.frame(scene_of(*texts, **more), 600)[..., 1] / 255


def lines_in(image):
    """The top, left and right of each."""
    is_inked = np.r_[False, (image > 0.5).any(axis=1), False]
    spans = np.flatnonzero(np.diff(is_inked)).reshape(-1, 2)
    columns = [np.flatnonzero((image[top:end] > 0.5).any(axis=0)) for top, end in spans]
    return np.array(
        [(top, inked[0], inked[-1]) for (top, _), inked in zip(spans, columns, strict=True)]
    )


def lines_of_pdf(*texts):
    (path,) = render.write(scene_of(*texts), "a.pdf", size=600)
    return pypdfium2.PdfDocument(path)[0].get_textpage().get_text_bounded().splitlines()


def test_text_wraps_at_its_width_and_does_not_shrink():
    lines = lines_in(ink({"text": "HHH " * 12, "width": "50%", "leading": 2}))
    # An H is 0.752 em wide and a space 0.318, so just four words fit in 10 em.
    assert len(lines) == 3
    assert np.diff(lines[:, 0]).tolist() == [60, 60]
    assert lines[:, 1].min() >= 150 and lines[:, 2].max() <= 450


def test_justified_lines_are_flush_except_the_last():
    lines = lines_in(ink({"text": "H HH HHH " * 6 + "H", "width": "55%", "align": "justify"}))
    assert np.ptp(lines[:, 1]) <= 1
    assert np.ptp(lines[:-1, 2]) <= 1
    assert lines[0, 2] == pytest.approx(465, abs=4)


def test_a_justified_paragraph_ends_on_the_side_where_its_lines_start():
    hebrew = "םם םםם ם " * 3 + "HH"
    latin = "HH HHH H " * 3 + "םם"
    for words, flush, ragged in ((hebrew, 2, 1), (latin, 1, 2)):
        lines = lines_in(ink({"text": words, "width": "55%", "align": "justify"}))
        assert abs(lines[-1, flush] - lines[0, flush]) <= 2
        assert abs(lines[-1, ragged] - lines[0, ragged]) > 20


def test_lines_break_where_unicode_allows():
    text = {"width": "24%"}
    assert [line.strip() for line in lines_of_pdf({**text, "text": "10\u00a0000 10\u00a0000"})] == [
        "10 000",
        "10 000",
    ]
    assert lines_of_pdf({**text, "text": "aaaaaa/bbbbbb"}) == ["aaaaaa/", "bbbbbb"]


def test_runs_of_spaces_allow_the_same_breaks_as_in_uniseg():
    chance = random.Random(1)
    for _ in range(100):
        words = "".join(chance.choices([*"a1.(-)«»—!\u0301\u200b\u00a0字", *["  ", " "] * 4], k=10))
        expected = accumulate(map(len, line_break_units(words)), initial=0)
        assert _break_opportunities(words) == list(expected)


def test_weights_of_a_variable_font_grow_darker():
    inks = [
        ink({"text": "Knight", "font": "serif", "weight": w}).sum() for w in (200, 400, 550, 900)
    ]
    assert (np.diff(inks) > 0.05 * inks[0]).all()


@pytest.mark.parametrize("font", ["sans", "serif"])
def test_both_families_have_bold_and_italic(font):
    def drawn(**keys):
        return ink({"text": "H", "size": "40%", "font": font, **keys})

    def lean(image):
        rows, columns = np.nonzero(image > 0.5)
        return -np.polyfit(rows, columns, 1)[0]

    assert drawn(weight="bold").sum() > 1.3 * drawn().sum()
    assert abs(lean(drawn())) < 0.03
    assert lean(drawn(italic=True)) > 0.12
    assert lean(drawn(italic=True, weight="bold")) > 0.12


@pytest.mark.slow
def test_woff2_and_collections_draw_as_their_fonts_do():
    font = TTFont(FONTS / "SourceSerif4Variable-Italic.ttf")

    subsetter = Subsetter()
    subsetter.populate(text="Knight")
    subsetter.subset(font)
    font.save("own.ttf")
    font.flavor = "woff2"
    font.save("own.woff2")
    assert np.array_equal(*(ink({"text": "Knight", "font": f}) for f in ("own.ttf", "own.woff2")))
    collection = TTCollection()
    collection.fonts = [TTFont(FONTS / f"DejaVuSans{face}.ttf") for face in ("", "-Bold")]
    collection.save("own.ttc")
    bold = {"text": "Knight", "weight": 700}
    assert ink({**bold, "font": "own.ttc"}).sum() == pytest.approx(ink(bold).sum(), rel=0.01)


@pytest.mark.skipif(sys.platform != "linux", reason="it installs a font where Linux keeps them")
def test_an_installed_font_is_found_by_name_and_a_missing_one_by_its_nearest(tmp_path):
    font = TTFont(FONTS / "DejaVuSans-Bold.ttf")
    for record in font["name"].names:
        if record.nameID in (1, 16):
            record.string = "Zugzwang Grotesk"
    (tmp_path / ".fonts").mkdir()
    font.save(tmp_path / ".fonts/zg.ttf")
    shutil.copy(tmp_path / ".fonts/zg.ttf", "own.ttf")
    home = {"HOME": str(tmp_path)}

    def made(keys, status=0):
        save(f"layers: [{{mark: text, text: Knight, size: 9%, {keys}}}]")
        return run("scene.yaml", "-o", "a.png", "--size", 200, env=home, status=status).stderr

    made("font: own.ttf")
    expected = pixels("a.png")
    made("font: zugzwang grotesk")
    assert np.array_equal(pixels("a.png"), expected)
    assert 'the nearest are "Zugzwang Grotesk"' in made("font: Zugzwang Grotesque", 2)
    assert "it has 700" in made("font: Zugzwang Grotesk, weight: 300", 2)


def test_a_weight_that_the_font_lacks_is_named():
    with pytest.raises(render.SceneError, match=r"(?s)no weight 300.*400, 700"):
        load("layers: [{mark: text, weight: 300}]")


def test_stacked_texts_are_placed_as_one_block():
    lines = ink({"text": "H", "name": "a", "size": "9%"}, {"text": "H", "below": "a", "size": "9%"})
    rows = np.flatnonzero((lines > 0.5).any(axis=1))
    assert len(lines_in(lines)) == 2
    assert (rows[0] + rows[-1]) / 2 == pytest.approx(300, abs=3)


def test_a_plate_lies_behind_the_words_with_its_padding():
    text = {"text": "H", "width": "50%", "background": "red", "padding": "5%", "leading": 2}
    rows, columns = np.nonzero(ink(text) > 0.5)
    assert (np.ptp(columns) + 1, np.ptp(rows) + 1) == (360, 120)


def test_a_callout_points_at_its_square_wherever_the_camera_is():
    for center in ([0, 0], [4, 1]):
        camera = {"center": center, "span": 12}
        image = ink({"text": "ten", "at": 10}, camera=camera)
        # Square 10 is at (2, -1), and the callout's ring is 0.4 em in radius.
        ring = [
            at(image, 2 + 0.24 * dx, -1 + 0.24 * dy, 12, center) for dx, dy in ((1, 0), (0, -1))
        ]
        assert min(ring) > 0.4


def test_facts_are_formatted_and_their_figures_do_not_jitter():
    text = {"text": "{highest:,} {step:05}"}
    (path,) = render.write(scene_of(text, simulation="walk"), "a.pdf")
    assert pypdfium2.PdfDocument(path)[0].get_textpage().get_text_bounded() == "3,199 02015"
    counter = {"text": "{step}|", "font": "serif", "align": "left"}
    ends = [lines_in(ink(counter, simulation="walk", reveal=n))[0, 2] for n in (111, 880)]
    assert ends[0] == ends[1]


def test_a_pdf_reader_finds_the_title_where_it_is_drawn():
    (path,) = render.write(scene_of({"text": "Três (cavalos) ♞", "font": "serif"}), "a.pdf")
    page = pypdfium2.PdfDocument(path)[0]
    words = page.get_textpage()
    assert words.get_text_bounded() == "Três (cavalos) ♞"
    first, _ = words.search("cavalos").get_next()
    left, bottom, _, _ = words.get_charbox(first, loose=True)
    assert left / page.get_width() == pytest.approx(0.43, abs=0.04)
    assert bottom / page.get_height() == pytest.approx(0.48, abs=0.03)


def test_an_svg_has_the_words_as_a_title_and_they_stay_text():
    words = "<script>a & b</script>"
    (path,) = render.write(scene_of({"text": words}), "a.svg")
    tree = ElementTree.parse(path)
    assert words in [title.text for title in tree.iterfind(".//{*}title")]
    assert tree.find(".//{*}script") is None
