"""The grain of a large PDF is small, and looks like that of the PNG."""

import numpy as np
import pytest

import render
from tests.support.helpers import pdf_pixels


@pytest.mark.parametrize(
    ("background", "amount"), [("#f2ede0", 0.22), ("white", 0.3), ("#0b0d17", 0.9), ("red", 0.3)]
)
def test_compact_grain_has_the_same_specks_and_mean_colour(background, amount, monkeypatch):
    monkeypatch.setattr("render.draw.vector.compact_grain._FEWEST_PIXELS", 1)
    # The grain is as many pixels across as it is at A2.
    canvas = {"background": background, "grain": {"amount": amount, "size": "2.5%"}}
    layers = [{"mark": "dots", "at": "start", "width": 2, "color": "#4080c0"}]
    scene = {"simulation": {"limit": 7}, "canvas": canvas, "layers": layers}
    scene = render.load({**scene, "outputs": [{"format": "pdf", "size": 300, "dpi": 72}]})
    (path,) = render.write(scene)
    expected = render.frame(scene, 300)[..., :3].astype(int)
    error = pdf_pixels(path, 300)[..., :3] - expected
    assert np.abs(error.mean(axis=(0, 1))).max() < 1
    assert error[:60].std() < 0.3 * 20 * amount
    small = pdf_pixels(path, 75)[..., :3]
    assert small.mean(axis=(0, 1)) == pytest.approx(expected.mean(axis=(0, 1)), abs=1.5)
    assert b"DCTDecode" in path.read_bytes()
