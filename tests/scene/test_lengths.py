"""Every length on the page may be given in mm, cm, in, pt or px."""

import numpy as np
import pytest

import render
from tests.support.helpers import pixels, run, save

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

TEXT = "mark: text, text: a b c d e f, size: 20px"
GAME = "simulation: {kind: factions, board: {size: 5}}"
# On a page of 200 × 100 pixels at 254 dpi, with a span of 10, both a cell and 1 mm are 10 pixels.
# Each scene has a value with units, and the same value in its setting's own unit.
SCENES = {
    "round": (GAME + "\nlayers: {mark: regions, round: @}", "0.4mm", "0.4"),
    "glow": ("layers: {glow: @}", "5px", "0.5"),
    "overlay glow": (f"overlay: {{{TEXT}, glow: @}}", "0.5mm", "0.5"),
    "grain": ("canvas: {grain: {amount: 1, size: @}}", "0.05cm", "0.05"),
    "page grain": ("panels: [{}]\ncanvas: {grain: {amount: 1, size: @}}", "5px", "0.5mm"),
    "width": (f"layers: {{{TEXT}, width: @}}", "5mm", "0.25"),
    "leading": (f"layers: {{{TEXT}, width: 0.4, leading: @}}", "4mm", "2"),
    "spacing": (f"overlay: {{{TEXT}, spacing: @}}", "-2px", "-0.1"),
    "position": (f"layers: {{{TEXT}, position: @}}", "[10mm, 25px]", "[0.5, 0.25]"),
    "points": (
        "overlay: {mark: rule, width: 3px, points: [@, [1, 1]]}",
        "[-5mm, 5mm]",
        "[-0.25, 0.5]",
    ),
    "box": ("panels: [{box: @}]", "[5mm, 25px, 1cm, 0.5]", "[0.25, 0.25, 0.5, 0.5]"),
    "track": (
        f"overlay: {{{TEXT}, position: [0, 0]}}\n"
        f"animation: {{tracks: {{overlay.text.position: @}}}}",
        "[[10mm, 5mm], [0.5, 0.5]]",
        "[[0.5, 0.5], [0.5, 0.5]]",
    ),
}


def drawn(text, value):
    scene = text.replace("@", value) + "\ncamera: {span: 10}"
    scene += "\noutputs: {size: 200x100, dpi: 254" + (", time: 1}" if "tracks" in text else "}")
    if "simulation" not in scene:
        scene += "\nsimulation: {limit: 9}"
    (path,) = render.write(save(scene), "a.png")
    return pixels(path)


@pytest.mark.parametrize("name", SCENES)
def test_a_length_draws_the_same_in_any_unit(name):
    text, with_unit, plain = SCENES[name]
    assert np.abs(drawn(text, plain) - drawn(text, with_unit)).max() <= 1
    assert with_unit.strip("[").split(",")[0] in render.load("a.png").to_yaml()


def test_a_box_with_no_width_is_refused_in_any_unit():
    assert "above 0" in run(save("panels: [{box: [0, 0, 0mm, 1cm]}]"), status=2).stderr
