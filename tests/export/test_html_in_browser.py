"""The format html in a real Chromium, against the command's own pictures and tables."""

import math
from functools import cache
from pathlib import Path

import numpy as np
import pytest
import yaml

import render
from tests.support.helpers import picture, pixels, rows, run, save
from tests.support.web_pages import Reader

LOCAL = ("file:", "data:", "blob:")
SIDE = 360
MIDDLE = SIDE / 2
WALK = {
    "simulation": {"limit": 300},
    "camera": {"span": 30, "center": [0, 0]},
    "layers": [{"mark": "path", "width": 0.3}],
}
GAME = {"simulation": {"kind": "factions", "board": {"size": 61}}}
HEXAGONS = {**GAME, "simulation": {"kind": "factions", "board": {"kind": "hex", "size": 61}}}
PANELS = {
    "canvas": {"background": "ivory"},
    "camera": {"span": 30, "center": [0, 0]},
    "layout": {"columns": 2, "gap": 0, "margin": 0},
    "panels": [
        {"simulation": {"piece": "zebra", "limit": 200}},
        {"simulation": {"kind": "factions", "board": {"size": 29}}},
    ],
}


@pytest.fixture(scope="module")
def tabs(browser):
    """Gives the one tab that has some options, and a list of all that has gone wrong."""
    problems = []

    @cache
    def tab_with(width=SIDE, height=SIDE, **options):
        viewport = {"width": width, "height": height}
        tab = browser.new_page(viewport=viewport, **{"reduced_motion": "reduce"} | options)
        tab.on("pageerror", lambda error: problems.append(error))
        tab.on("console", lambda line: line.type != "error" or problems.append(line.text))
        tab.on("request", lambda it: it.url.startswith(LOCAL) or problems.append(it.url))
        return tab

    return tab_with, problems


@pytest.fixture
def new_tab(tabs):
    """Gives tabs that must raise no error, break no policy and make no request to a network."""
    tab_with, problems = tabs
    problems.clear()
    yield tab_with
    assert problems == []


def page_of(scene, size, name="page", **settings):
    """Write a scene's page and its CSV. Return the page's path, and the table's rows."""
    outputs = [{"format": "html", "size": size, **settings}, {"format": "csv"}]
    run(save({**scene, "outputs": outputs}, f"{name}.yaml"), "-o", "./")
    return f"{name}.html", rows(f"{name}.csv")


def drawn(scene, center, span, **camera):
    """The command's own picture of a view."""
    camera |= {"center": list(center), "span": span}
    return picture({**scene, "camera": camera}, SIDE)[..., :3]


def assert_alike(seen, expected, most=4):
    assert expected.std(axis=(0, 1)).max() > 10, "a flat picture would prove nothing"
    assert np.abs(seen - expected).mean() < most


def words_for(row):
    """The readout for a row of a CSV file."""
    parts = [f"square {row['label']}", f"({row['x']}, {row['y']})", row.get("faction")]
    parts += [f"value {row['value']}" if "value" in row else None, f"step {row['step']}"]
    return " ".join(filter(None, parts))


def cell_of(row):
    return int(row["x"]), int(row["y"])


@pytest.mark.parametrize("is_framed", [False, True], ids=["file", "iframe"])
@pytest.mark.parametrize(
    ("scene", "size", "views"),
    [
        (WALK, 1300, [((0, 0), 30), ((3, -2), 14), ((-4.5, 5), 8.5)]),
        (HEXAGONS, 360, [((0, 0), 70), ((11, -7.5), 24), ((-1.3, 2), 3)]),
    ],
    ids=["walk", "hexagons"],
)
def test_views_are_the_commands_pictures_and_the_readout_is_its_table(
    new_tab, scene, size, views, is_framed
):
    path, table = page_of(scene, size)
    reader = Reader(new_tab(), path, is_framed=is_framed)
    for center, span in views:
        reader.go(center, span)
        assert_alike(reader.picture(), drawn(scene, center, span), 9 if span > 60 else 4)
        assert reader.view() == pytest.approx((*center, span), abs=0.01)
    reader.go((0, 0), 24)
    skew, row_height = (0.5, math.sqrt(3) / 2) if scene is HEXAGONS else (0, 1)
    for row in table[5:70:25]:
        x, y = cell_of(row)
        across, up = 15 * (x + skew * y + 0.3), 15 * (y * row_height - 0.3)
        assert reader.read_at(MIDDLE + across, MIDDLE - up, (x, y)) == words_for(row)


@pytest.mark.parametrize("is_framed", [False, True], ids=["file", "iframe"])
def test_each_panel_has_its_own_board(new_tab, is_framed):
    path, walk = page_of(PANELS, "720x360")
    _, game = page_of(PANELS["panels"][1], 8, "game")
    tab = new_tab(width=2 * SIDE)
    reader = Reader(tab, path, is_framed=is_framed)
    assert_alike(reader.picture(), picture(PANELS, (2 * SIDE, SIDE))[..., :3], 6)
    for middle, table in ((MIDDLE, walk), (3 * MIDDLE, game)):
        for row in table[7:40:20]:
            x, y = cell_of(row)
            assert reader.read_at(middle + 12 * x, MIDDLE - 12 * y, (x, y)) == words_for(row)
    # The address goes on from the first panel's plane, so the second's middle is at x = 30.
    reader.go((32, 1), 4)
    alone = {**PANELS["panels"][1], "canvas": PANELS["canvas"]}
    assert_alike(reader.picture()[:, SIDE // 2 : -SIDE // 2], drawn(alone, (2, 1), 4))


def test_a_game_is_exact_far_past_its_stored_size_and_beyond_its_camera(new_tab):
    scene = {**GAME, "simulation": {"kind": "factions", "board": {"size": 141}}}
    path, table = page_of({**scene, "camera": {"span": 50, "rotate": 0.1}}, 40)
    reader = Reader(new_tab(), path)
    for center, span, most in (((-31, 27), 20, 3), ((3, 20), 400, 8)):
        reader.go(center, span)
        assert_alike(reader.picture(), drawn(scene, center, span, rotate=0.1), most)
    reader.search(table[-1]["label"])
    assert reader.readout("square") == words_for(table[-1])
    assert reader.view()[:2] == cell_of(table[-1])


def test_a_lens_is_zoomed_as_it_is_drawn(new_tab):
    scene = {"simulation": {"kind": "factions", "window": 21}, "camera": {"lens": {"core": 4}}}
    path, table = page_of(scene, 40)
    reader = Reader(new_tab(), path)
    assert_alike(reader.picture(), picture(scene, SIDE)[..., :3], 6)
    reader.search(table[-50]["label"])
    reader.settle()
    assert reader.view()[:2] == pytest.approx(cell_of(table[-50]), abs=0.01)
    assert reader.read_at(MIDDLE, MIDDLE, cell_of(table[-50])) == words_for(table[-50])


def test_labels_are_found_on_every_kind_of_board(new_tab):
    tab = new_tab()
    boards = [{"kind": kind} for kind in ("diagonal", "hilbert")]
    boards += [
        {"kind": "diamond", "first": -7},
        {"kind": "custom", "label": "x * 100 + 3 * y", "size": 17},
    ]
    for number, board in enumerate(boards):
        simulation = {"kind": "colouring", "piece": "king", "window": 17, "board": board}
        path, table = page_of({"simulation": simulation}, 100, f"board{number}")
        reader = Reader(tab, path)
        for row in (table[111], table[-1]):
            reader.search(row["label"])
            assert reader.readout(f"square {row['label']} ") == words_for(row)
    reader.search(1)
    assert reader.readout("No square") == "No square of this board has the label 1."


def test_the_keyboard_alone_moves_the_view_finds_squares_and_reaches_every_control(new_tab):
    path, _ = page_of(GAME, 40)
    tab = new_tab()
    reader = Reader(tab, path, "#center=0,0&span=36")
    tab.keyboard.press("ArrowRight")
    assert reader.view() == pytest.approx((4, 0, 36), abs=0.01)
    # The spiral has (2n + 1)² - 1 at (n, -n), and (2n)² at (-n, n).
    for typed, words in (
        ("3,-3", "square 48 (3, -3)"),
        ("1,024", "square 1024 (-16, 16)"),
        ("(−2, 2)", "square 16 (-2, 2)"),
        ("1, 240", "This board has no square at (1, 240)."),
    ):
        reader.search(typed)
        assert reader.readout(words).startswith(words)
    for control in ("go", "zoom-in", "zoom-out", "home"):
        tab.keyboard.press("Tab")
        assert tab.evaluate("document.activeElement.id") == control


def test_over_budget_the_middle_is_still_exact(new_tab):
    simulation = {"kind": "factions", "board": {"size": 131, "where": "random < 0.6"}}
    scene = {"simulation": simulation}
    # The least that a page takes is that of a scene with almost no board.
    least, _ = page_of({"simulation": {**simulation, "board": {"size": 3}}}, 8)
    budget = Path(least).stat().st_size + 3000
    outputs = [{"format": "html", "size": 8, "max_bytes": budget}]
    done = run(save({**scene, "outputs": outputs}), "-o", "cut.html")
    assert "keeps only the central" in done.stderr
    assert Path("cut.html").stat().st_size <= budget
    reader = Reader(new_tab(), "cut.html", "#center=3,-2&span=18")
    assert_alike(reader.picture(), drawn(scene, (3, -2), 18))
    # Beyond that part a square has its label, and is not wrongly said to be empty.
    reader.search(131**2 - 1)
    assert reader.readout("square") == "square 17160 (65, -65)"


def test_the_mouse_and_the_keyboard_move_the_view_smoothly(new_tab):
    path, _ = page_of(GAME, 200)
    tab = new_tab(reduced_motion="no-preference")
    reader = Reader(tab, path, "#center=0,0&span=36")
    # The point (9, 3) stays under the pointer.
    tab.mouse.move(MIDDLE + 90, MIDDLE - 30)
    tab.mouse.wheel(0, -200)
    x, y, span = reader.view()
    assert span == pytest.approx(36 / math.exp(1 / 3), rel=1e-4)
    assert (x + 90 * span / SIDE, y + 30 * span / SIDE) == pytest.approx((9, 3), abs=0.02)
    reader.go((0, 0), 36)
    assert tab.text_content("#scale-words") == "10 squares"
    assert tab.locator("#scale-bar").bounding_box()["width"] == pytest.approx(100, abs=0.1)

    tab.keyboard.press("Tab")
    assert tab.evaluate("document.activeElement.id") == "map"
    for key in ("ArrowRight", "ArrowRight", "ArrowUp", "+"):
        tab.keyboard.press(key)
    assert reader.view() == pytest.approx((8, 4, 28.8), abs=0.01)
    # Ring 8 of the spiral begins with the label 225, at (8, -7).
    assert reader.readout("(8, 4)").startswith("square 236 ")
    for name in ("Zoom in", "Zoom out", "Show the whole picture"):
        assert tab.get_by_role("button", name=name).is_visible()


def test_on_a_phone_a_tap_reads_and_a_pinch_zooms(new_tab):
    path, table = page_of(GAME, 200)
    tab = new_tab(height=640, has_touch=True, is_mobile=True)
    reader = Reader(tab, path, "#center=0,0&span=12")
    tab.touchscreen.tap(180 + 30, 320)
    assert reader.readout("(1, 0)") == words_for(table[1])
    device = tab.context.new_cdp_session(tab)
    for kind, reach in (("touchStart", 40), ("touchMove", 60), ("touchMove", 120)):
        fingers = [{"x": 180 + side * reach, "y": 320, "id": side + 1} for side in (-1, 1)]
        device.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    device.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    assert reader.view() == pytest.approx((0, 0, 4), abs=0.05)
    for box in (element.bounding_box() for element in tab.locator(".card:visible").all()):
        assert 0 <= box["x"] <= box["x"] + box["width"] <= 360
    # The box lies under its icon. A second label replaces the first.
    for row in (table[7], table[3]):
        tab.touchscreen.tap(328, 32)
        tab.keyboard.type(row["label"])
        tab.tap("#go")
        assert reader.readout(f"square {row['label']} ") == words_for(row)


def test_with_scripts_off_it_shows_the_picture(new_tab):
    path, _ = page_of(WALK, SIDE, description="A tangle")
    tab = new_tab(java_script_enabled=False)
    tab.goto(Path(path).absolute().as_uri())
    Path("shot.png").write_bytes(tab.screenshot())
    assert np.array_equal(pixels("shot.png")[80:], picture(WALK, SIDE)[80:, :, :3])
    assert tab.get_by_role("img", name="A tangle").is_visible()
    assert not tab.locator("#zoom").is_visible()


def test_text_stays_text_and_the_film_plays_with_sound_and_captions(new_tab):
    words = '</script></title></pre><img src=x onerror="document.title=1"> & <!-- $data é'
    factions = [{"name": "<b>&amp;"}, {"name": "red"}]
    animation = {"duration": 0.4, "tracks": {"reveal": [0, 20]}, "captions": {0: words}}
    scene = {
        "simulation": {"kind": "factions", "board": {"size": 5}, "factions": factions},
        "animation": animation,
        "sound": "notes",
    }
    path, _ = page_of(scene, 64, title=words, description=words)
    tab = new_tab()
    reader = Reader(tab, path)
    assert tab.title() == tab.text_content("h1") == tab.get_attribute("#poster", "alt") == words
    assert tab.locator("img").count() == 1
    assert reader.read_at(MIDDLE, MIDDLE, (0, 0)) == "square 0 (0, 0) <b>&amp; step 0"
    offered = render.load(yaml.safe_load(tab.text_content("#scene")))
    assert offered.to_yaml() == render.load("page.yaml").to_yaml()

    tab.get_by_role("button", name="Film").click()
    facts = tab.locator("#film").evaluate("""async (film) => {
        while (!film.ended && !film.error) await new Promise((done) => setTimeout(done, 20));
        const caption = film.textTracks[0].cues[0].getCueAsHTML().textContent;
        return [film.videoWidth, film.duration, film.webkitAudioDecodedByteCount > 0, caption];
    }""")
    assert facts == [64, pytest.approx(0.4, abs=0.05), True, words]
    tab.get_by_role("button", name="Picture").click()
    assert tab.locator("#map").is_visible()
