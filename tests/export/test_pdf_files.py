"""A PDF is written whole or not at all, at any size of page."""

import pypdf
import pytest

from tests.support.helpers import files, not_on_windows, run, run_process, save


@not_on_windows
@pytest.mark.slow
def test_a_write_that_fails_part_way_is_reported_and_leaves_nothing():
    import resource

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000))

    scene = save("{simulation: {limit: 30}, outputs: [{format: pdf, size: 300}]}")
    assert "cannot write" in run_process(scene, status=1, preexec_fn=limit_files).stderr
    assert files() == ["scene.yaml"]


def test_the_straight_pieces_of_a_ribbon_are_written_as_lines():
    along = {"by": "step", "at": "along"}
    layer = {"mark": "path", "curve": 0.2, "color": along, "width": {**along, "range": [0.1, 0.4]}}
    run(save({"simulation": {"limit": 8}, "layers": [layer]}), "--size", 300, "-o", "a.pdf")
    (page,) = pypdf.PdfReader("a.pdf").pages
    curves = 0
    end = None
    for numbers, operator in page.get_contents().operations:
        if operator in (b"m", b"l", b"c"):
            start, end = end, complex(*numbers[-2:])
        if operator == b"c":
            handles = [complex(*numbers[:2]), complex(*numbers[2:4])]
            bend = max(abs(((handle - start) / (end - start)).imag) for handle in handles)
            assert abs(end - start) < 2 or bend > 0.001
            curves += 1
    assert curves > 8


def test_a_plate_may_be_smaller_than_three_points():
    run(save("{simulation: {limit: 9}, outputs: [{format: pdf, size: 5, plates: {a: red}}]}"))
    (page,) = pypdf.PdfReader("output/scene.a.pdf", strict=True).pages
    assert page.mediabox.width == pytest.approx(5 / 300 * 72)
