"""Automatic inks in a panel that is not opaque suit the colour that shows through it."""

import pytest

from tests.support.helpers import drawn_as, picture, pixels, run, save

TEXT = {"mark": "text", "text": "Hello", "size": "30%"}
CLEAR = {"canvas": {"background": "transparent"}}


def page(background, *panels, layer=TEXT):
    return {
        "simulation": {"limit": 3},
        "canvas": {"background": background},
        "layers": [layer],
        "panels": list(panels),
    }


@pytest.mark.parametrize(
    "layer", [TEXT, TEXT | {"background": "#00000020"}, {"mark": "labels", "size": 0.6}, "pieces"]
)
@pytest.mark.parametrize("background", ["#101020", "#f4efe4"])
def test_a_transparent_panel_has_the_inks_of_one_in_the_pages_colour(background, layer):
    clear = picture(page(background, CLEAR, layer=layer))
    assert abs(clear - picture(page(background, {}, layer=layer))).max() <= 3


@pytest.mark.parametrize("ending", ["png", "pdf", "svg"])
def test_text_is_light_in_a_faintly_white_panel_on_a_dark_page(ending):
    scene = page("#101020", {"canvas": {"background": "#ffffff20"}})
    assert drawn_as(ending, scene)[..., :3].max() > 240


def test_text_is_light_there_in_a_format_with_no_alpha():
    run(save(page("#101020", CLEAR)), "--size", "200", "-o", "page.jpg")
    assert pixels("page.jpg").max() > 240


def test_a_transparent_inset_suits_the_panel_under_it():
    under = {"canvas": {"background": "white"}, "layers": [], "box": [0, 0, 1, 1]}
    scene = page("black", under, CLEAR | {"box": [0.1, 0.1, 0.8, 0.8]})
    assert picture(scene)[..., :3].min() < 30
