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


def test_a_plate_may_be_smaller_than_three_points():
    run(save("{simulation: {limit: 9}, outputs: [{format: pdf, size: 5, plates: {a: red}}]}"))
    (page,) = pypdf.PdfReader("output/scene.a.pdf", strict=True).pages
    assert page.mediabox.width == pytest.approx(5 / 300 * 72)
