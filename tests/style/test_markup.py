"""Markup in a text: styles, colours, lists and mathematics, in pictures and in files."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pypdf
import pytest

from render.draw.text.mathematics import typeset
from tests.support.helpers import ROOT, drawn_as, run, save
from tests.support.pages import bounds, frame, pdf_text, where

RED, BLUE = (255, 0, 0), (0, 0, 255)


def page(words, scene=None, **settings):
    """A white page with one black text, whose left end is a tenth of the way across."""
    text = {"mark": "text", "text": words, "markup": True, "color": "black", "size": 0.1}
    text |= {"position": [0.1, 0.5], "align": "left", **settings}
    base = {"simulation": {"limit": 3}, "canvas": {"background": "white"}, "layers": [text]}
    return base | (scene or {})


def ink(image):
    return bounds(image.min(axis=-1) < 128)


@pytest.mark.parametrize(
    ("marked", "plain", "settings"),
    [
        ("*knight*", "knight", {"italic": True}),
        ("**knight**", "knight", {"weight": "bold"}),
        ("***knight***", "knight", {"weight": "bold", "italic": True}),
        ("[knight](rgb(255, 0, 0))", "knight", {"color": "red"}),
        (r"\*a\* \$5 \[b](c)", "*a* $5 [b](c)", {}),
        ("_a_ <b> `c` [d]", "_a_ <b> `c` [d]", {}),
        ("{moves} {{}}", "{moves} {{}}", {}),
    ],
)
def test_markup_equals_the_plain_text_with_those_settings(marked, plain, settings):
    expected = frame(page(plain, markup=False, **settings))
    assert np.abs(frame(page(marked)) - expected).mean() < 0.3
    assert expected.min() < 99


def test_a_factions_name_wins_over_a_css_name():
    factions = [{"name": "red", "color": "blue"}, {"name": "Old Guard", "color": "red"}]
    game = {"simulation": {"kind": "factions", "window": 3, "factions": factions}}
    image = frame(page("[H](red) [H](old guard)", game, size=0.3))
    assert where(image, BLUE)[2] < where(image, RED)[0]


@pytest.mark.parametrize("font", ["sans", "serif", "Source Sans 3"])
def test_mathematics_has_the_baseline_the_height_and_the_colour_of_its_words(font):
    image = frame(page(r"[H](red) [$\mathrm{H}$](blue)", font=font, size=0.3), 400)
    redness = image[..., 0] - image[..., 2]
    _, top, right, bottom = bounds(redness > 100)
    left, math_top, _, math_bottom = bounds(redness < -100)
    assert (math_top, math_bottom) == pytest.approx((top, bottom), abs=1)
    assert left > right


@pytest.mark.parametrize(
    ("tex", "plain"),
    [
        (r"\binom{n}{k_{1}}", "(n, k₁)"),
        (r"\binom{\frac{a}{b}}{\binom{n}{k}}", "(a/b, (n, k))"),
        (r"\binom n2 + \frac{a}{b}", "(n, 2) + a/b"),
        (r"|a||b| + \|x\||y| + \text{a||b}", "|a||b| + ‖x‖|y| + a||b"),
        (r"\begin{array}{c||c} a & b \end{array}", "a b"),
        (r"\begin {aligned} a &= b \end {aligned}", "a = b"),
    ],
)
def test_formulas_are_read_as_tex_reads_them(tex, plain):
    assert typeset(tex, False).text == plain


def test_a_displayed_formula_is_centred_and_clear_of_the_lines_around_it():
    words = r"[Ag](red) $$\color{blue} \sum_{k=1}^{n} \frac{1}{k}$$ [Ag](lime)"
    image = frame(page(words, width=0.8), 400)
    left, top, right, bottom = bounds(image[..., 2] - image[..., 0] > 60)
    assert (left + right) / 2 == pytest.approx(200, abs=4)
    assert where(image, RED)[3] < top < bottom < where(image, (0, 255, 0))[1]


def test_a_formula_that_is_too_wide_shrinks_to_the_width():
    left, _, right, _ = ink(frame(page("$" + "M + " * 8 + "M$", width=0.8), 400))
    assert (left, right) == pytest.approx((40, 360), abs=4)


def test_a_sign_is_closer_to_its_number_than_an_operator_is():
    def width(tex):
        left, _, right, _ = ink(frame(page(f"${tex}$", font="serif"), 400))
        return right - left

    # TeX puts 4/18 of an em on each side of a binary operator, and an em is 40 pixels.
    assert width("()-1)") - width("((-1)") == pytest.approx(2 * 4 / 18 * 40, abs=3)


def test_the_lines_of_a_list_item_hang_beside_its_marker():
    image = frame(page("- [HH](red) [HHHHH](blue)", width=0.6), 400)
    first, second = where(image, RED), where(image, BLUE)
    assert second[1] > first[3]
    assert first[0] == pytest.approx(second[0], abs=1)
    assert ink(image)[0] < first[0] - 20


def test_styles_keep_the_order_of_right_to_left_words():
    image = frame(page("[שלום](red) [עולם](blue)", size=0.16), 400)
    assert where(image, BLUE)[2] < where(image, RED)[0]


def test_vector_files_match_the_picture_and_keep_their_words():
    scene = page(r"The **low**est *new* one is $a_{n+1} = \frac{k}{2}$.", width=0.8)
    expected = drawn_as("png", scene, 300)
    for ending in ("pdf", "svg"):
        assert np.abs(drawn_as(ending, scene, 300) - expected).mean() < 2
        run(save(scene), "-o", f"words.{ending}")
    words = "The lowest new one is aₙ₊₁ = k/2."
    assert " ".join(pdf_text("words.pdf").split()) == words
    assert f"<title>{words}</title>" in Path("words.svg").read_text()
    assert "<image" not in Path("words.svg").read_text()
    assert not pypdf.PdfReader("words.pdf").pages[0].images


def test_a_pen_draws_mathematics_where_the_picture_has_it():
    scene = page(r"a $\sum \sqrt{\beta}$", size=0.2)
    drawn = drawn_as("svg", scene, 300, pens=True, pen="1px")
    inked = (drawn[..., 3] > 128) & (drawn[..., :3].min(axis=-1) < 128)
    assert bounds(inked)[1:] == pytest.approx(ink(frame(scene, 300))[1:], abs=3)


@pytest.mark.parametrize(
    ("words", "message", "fix"),
    [
        (r"$\alpah$", r"unknown TeX command \alpah", r"did you mean \alpha?"),
        (r"$\frac{a}{b$", "a brace that is never closed", "add the }"),
        ("$a}$", "closes a brace that is not open", "remove the }"),
        (r"$\binom{a}$", "a part that is missing", r"like \frac{a}{b}"),
        (r"$\frac{a}$", "a part that is missing", r"like \frac{a}{b}"),
        (r"$\begin{table}a\end{table}$", 'environment "table"', "aligned"),
        ("It costs $5.", "is never closed", r"write \$"),
        ("[a](redd)", "is not a colour or a faction", 'did you mean "red"'),
        (r"$\color{nope} a$", "is not a colour or a faction", "#e0452f"),
        ("*{mvoes}*", 'no fact called "mvoes"', 'did you mean "moves"'),
        ("$\frac12$", "in double quotes", "single quotes"),
        (r"$\input{secret}$", r"\input cannot be used", "without it"),
        (r"$\def\a{\a\a}\a$", r"\def cannot be used", "without it"),
        ("$" + "x" * 1001 + "$", "limit of 1,000 characters", "split it"),
        ("$" + "{" * 400 + "}" * 400 + "$", "limit of 8 levels", "split it"),
        ("$" + r"\sqrt" * 190 + " x$", "limit of 8 levels", "split it"),
        ("$" + r"\sqrt{1+" * 8 + "x" + "}" * 8 + "$", "steps in laying out", "split it"),
        (r"$\left(\rule{1em}{9999999em}\right)$", "limit of 1,000 ems", "smaller spaces"),
        ("[" * 2000, "limit of 8 levels", "fewer styles"),
        ("*" * 999 + "a" + "*" * 999, "limit of 8 levels", "fewer styles"),
    ],
    ids=lambda value: re.sub(r"\W", "", value)[:12],
)
def test_a_check_refuses_bad_markup_with_its_line_and_a_fix(words, message, fix):
    said = run(save(page(words)), "--check", status=2).stderr
    assert re.search(r"scene.yaml:\d+:\d+: ", said)
    assert message in said
    assert fix in said


def test_a_font_file_with_no_bold_face_gets_a_warning():
    shutil.copy(ROOT / "render/fonts/DejaVuSans.ttf", "mine.ttf")
    done = run(save(page("**a**", font="mine.ttf")), "--size", "50")
    assert "mine.ttf has no bolder face" in done.stderr


def test_a_pen_says_that_it_has_no_italics():
    scene = page("*a*", {"outputs": [{"format": "svg", "size": "A6", "pens": True}]})
    assert "a pen has only plain letters" in run(save(scene)).stderr


def test_an_installed_family_supplies_its_bold_face(monkeypatch):
    files = sorted((ROOT / "render/fonts").glob("DejaVu*.ttf"))
    monkeypatch.setattr("render.draw.text.faces.installed_files", lambda: files)
    # With no space, the name is not that of the built-in family.
    scene = page("a **b** *c*", {"font": "DejaVuSans"})
    assert np.abs(frame(scene) - frame(page("a **b** *c*"))).max() == 0


@pytest.mark.parametrize("markup", [True, False])
def test_a_captions_own_markup_setting_wins_over_the_styles(markup, monkeypatch):
    files = sorted((ROOT / "render/fonts").glob("DejaVu*.ttf"))
    monkeypatch.setattr("render.draw.text.faces.installed_files", lambda: files)

    def captioned(caption, markup):
        style = {"markup": markup, "font": "DejaVuSans"}
        film = {"layers": [], "caption_style": style, "animation": {"captions": {0: caption}}}
        return frame(film, time=0)

    own = captioned({"text": "a **b**", "markup": markup}, not markup)
    assert (own == captioned("a **b**", markup)).all()
    assert (own != captioned("a **b**", not markup)).any()


def test_a_plain_text_imports_no_library_for_markup():
    save(page("*a* $b$", markup=False))
    program = (
        "import sys, render; render.frame(render.load('scene.yaml'), 20);"
        "print({'ziamath', 'markdown_it', 'latex2mathml'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"
