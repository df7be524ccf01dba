"""The format html as a file: its recipe, its budget, and what it may replace."""

import base64
import io
import json
import re
from pathlib import Path

import numpy as np
import pytest

from tests.support.helpers import picture, pixels, run, save

WALK = {"simulation": {"limit": 60}}


def data_of(path):
    return json.loads(re.search(r'id="data">(.*?)</script>', Path(path).read_text("utf-8"))[1])


def poster_of(path):
    text = re.search(r'src="data:image/webp;base64,(.*?)"', Path(path).read_text("utf-8"))[1]
    return pixels(io.BytesIO(base64.b64decode(text)))


def with_page(scene, **settings):
    return save({**scene, "outputs": [{"format": "html", "size": 64, **settings}]})


def test_a_page_is_a_scene_and_makes_itself_again():
    run(with_page(WALK, title='{"generator":"knight-render","seal":"'), "-o", "board.html")
    run("board.html", "-o", "again.html")
    assert Path("again.html").read_bytes() == Path("board.html").read_bytes()
    run("board.html", "-o", "board.png")
    assert np.array_equal(pixels("board.png"), poster_of("board.html"))
    text = Path("board.html").read_text("utf-8")
    assert "default-src 'none'" in text
    assert not re.search(r"https?:|unsafe-inline|" + re.escape(str(Path.cwd())), text)


def test_a_page_of_the_users_is_replaced_only_if_it_is_named():
    mine = save("<p>My own page", "output/scene.html")
    assert "which render did not write" in run(with_page(WALK), status=2).stderr
    assert mine.read_text() == "<p>My own page"
    run("scene.yaml", "-o", mine)
    run("scene.yaml")


def test_a_picture_gives_up_quality_and_then_pixels_to_fit():
    grainy = {**WALK, "canvas": {"grain": 0.3}}
    assert "to fit" not in run(with_page(grainy, size="1300x200"), "-o", "a.html").stderr
    for loss in ("has lossy compression", "has only 650 × 100 pixels"):
        budget = Path("a.html").stat().st_size - 2000
        done = run(with_page(grainy, size="1300x200", max_bytes=budget), "-o", "a.html")
        assert loss in done.stderr
        assert Path("a.html").stat().st_size <= budget


def test_a_budget_that_nothing_fits_has_a_hint_that_works():
    done = run(with_page(WALK, max_bytes="1kB"), "-o", "a.html", status=1)
    assert not Path("a.html").exists()
    budget = re.search(r"raise max_bytes to ([\d.]+) kB", done.stderr)[1]
    run(with_page(WALK, max_bytes=f"{budget}kB"), "-o", "a.html")
    assert Path("a.html").stat().st_size <= 1000 * float(budget)


def test_a_film_can_be_left_out():
    scene = {**WALK, "animation": {"duration": 0.1, "tracks": {"reveal": [0, 9]}}}
    run(with_page(scene, film=False), "-o", "a.html")
    assert data_of("a.html")["film"] is None


@pytest.mark.parametrize(("ink", "backdrop"), [("white", [20, 22, 29]), ("navy", [255] * 3)])
def test_a_transparent_picture_is_put_on_what_shows_its_ink(ink, backdrop):
    scene = {**WALK, "canvas": {"background": "transparent"}, "layers": [{"color": ink}]}
    assert "transparent background" in run(with_page(scene), "-o", "a.html").stderr
    rgba = picture(scene, 64)
    alpha = rgba[..., 3:] / 255
    assert np.abs(poster_of("a.html") - (rgba[..., :3] * alpha + (1 - alpha) * backdrop)).max() < 4


def test_a_game_that_cannot_be_exact_says_so():
    scene = {"simulation": {"kind": "factions", "board": {"size": 99}}, "symmetry": 2}
    assert "cannot zoom down to single squares" in run(with_page(scene), "-o", "a.html").stderr
    assert data_of("a.html")["panels"][0]["squares"] is None


def test_a_sweeps_index_links_to_its_pages_by_their_pictures():
    run(with_page({**WALK, "sweep": {"simulation.piece": ["camel", "zebra"]}}), "--jobs", 1)
    index = Path("output/scene/index.html").read_text()
    links = re.findall(r'<a href="(.*?)"><img loading="lazy" src="(.*?)"', index)
    assert [page for page, _ in links] == ["piece=camel.html", "piece=zebra.html"]
    assert all(Path("output/scene", name).is_file() for link in links for name in link)
    assert "<title>The walk of the camel<" in Path("output/scene/piece=camel.html").read_text()
