"""Looking, dragging, the timeline and delivery, in a real Chromium."""

import re
from pathlib import Path

import numpy as np
import pypdfium2
import pytest
from playwright.sync_api import expect

import render
from tests.support.browser import (
    control,
    drag,
    enter,
    middle,
    opened,
    shown,
    studio,
    studio_process,
    typed,
    wait_for_picture_of_the_yaml,
    wait_for_yaml,
)
from tests.support.helpers import files, pixels, save, video, wait_until

# 50 cells across, with (0, 0) in the middle.
FILM = """\
camera: {center: [0, 0], span: 50}
animation: {duration: 4, tracks: {reveal: {0: 0, 4: 2000}}}
outputs: [{format: png, size: 120}]
"""
PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}


def square(page):
    return expect(page.locator("#square"))


def cell_size(page, span=50):
    return page.locator("#picture").bounding_box()["height"] / span


@pytest.mark.long
def test_looking_changes_nothing_until_the_view_is_kept(tab):
    with opened(tab, save(FILM)):
        tab.fill("#scrub", "2")
        wait_for_picture_of_the_yaml(tab, time=2)
        before, cell = shown(tab), cell_size(tab)
        drag(tab, "picture", -10 * cell, 5 * cell)
        tab.mouse.move(*middle(control(tab, "picture")))
        tab.mouse.wheel(0, -200)
        wait_until(lambda: not np.array_equal(shown(tab), before))
        assert (typed(tab), tab.inner_text("#clock")) == (FILM, "2.0 s")
        tab.click("#fit")
        wait_for_picture_of_the_yaml(tab, time=2)
        assert typed(tab) == FILM
        drag(tab, "picture", -10 * cell, 5 * cell)
        tab.click("#keep-view")
        camera = wait_for_yaml(tab, r"center: \[(9|10)")["camera"]
        assert camera == {"center": pytest.approx([10, 5], abs=0.1), "span": 50}
        wait_for_picture_of_the_yaml(tab, time=2)


def test_the_square_that_is_read_is_the_middle_one_at_that_moment(tab):
    game = FILM.replace("2000", "40").replace("50", "9") + "simulation: {window: 9}"
    with opened(tab, save(game)):
        for _ in range(round(cell_size(tab, 9) / 40)):
            tab.locator("#preview").press("ArrowRight")
        square(tab).to_have_text("square 1 at (1, 0) · red · step 1")
        tab.fill("#scrub", "0.1")  # only Black has played
        square(tab).to_have_text("square 1 at (1, 0)")


def test_a_square_is_read_where_the_lens_draws_it(tab):
    game = "simulation: {window: 101}\ncamera: {lens: 2, rotate: 0.25}\ncanvas: {margin: 0}\n"
    with opened(tab, save(game + "outputs: [{format: png, size: 120}]")):
        x, y = middle(control(tab, "picture"))
        drawn = 50.5 * np.log1p(5 / 2) / np.log1p(50.5 / 2) * cell_size(tab, 101)
        tab.mouse.move(x - drawn * 2 / 5, y - drawn)
        square(tab).to_contain_text("at (5, 2)")


@pytest.mark.parametrize("tab", [PHONE], indirect=True)
def test_on_a_phone_a_tap_reads_and_a_pinch_zooms(tab):
    with opened(tab, save(FILM)):
        box, cell = tab.locator("#picture").bounding_box(), cell_size(tab)
        x, y = middle(control(tab, "picture"))
        tab.touchscreen.tap(x + 10 * cell, y - 23 * cell)
        square(tab).to_have_text("square 2084 at (10, 23) · step 2015")
        assert tab.locator("#picture").bounding_box() == box
        link = tab.context.new_cdp_session(tab)
        for kind, half in (
            ("touchStart", 30),
            ("touchMove", 45),
            ("touchMove", 60),
            ("touchEnd", 0),
        ):
            points = [{"x": x + side * half, "y": y, "id": side + 1} for side in (-1, 1) if half]
            link.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        tab.click("#keep-view")
        camera = wait_for_yaml(tab, r"span: 2\d")["camera"]
        assert camera == {
            "center": pytest.approx([0, 0], abs=0.1),
            "span": pytest.approx(25, abs=0.1),
        }
        assert tab.evaluate("document.documentElement.scrollWidth") == 390


def test_a_heavy_scene_shows_progress_and_can_be_stopped(tab):
    with studio_process(save("simulation: {kind: factions, board: {size: 150001}}")) as address:
        tab.goto(address)
        expect(tab.locator("#task")).to_have_text("Playing the game…")
        wait_until(lambda: tab.evaluate("document.getElementById('share').value") > 0)
        tab.click("#stop")
        expect(tab.locator("#working")).to_be_hidden()
        expect(tab.locator("#offer")).to_contain_text("Stopped")
        expect(tab.locator("#timeline")).to_be_hidden()
        enter(tab, "simulation.board.size:box", "9")
        expect(tab.locator("#facts")).to_contain_text("the board is full")


def test_an_export_is_what_is_on_screen_is_named_and_asks_first(tab):
    with opened(tab, save(FILM.replace("120", "120x160"))):
        tab.fill("#scrub", "1")
        tab.click("#open-export")
        tab.select_option("#format", "tiff")
        tab.fill("#export-name", "mine")
        expect(tab.locator("#export-plan")).to_have_text("output/mine.tiff 120 × 160 pixels")
        tab.click("#start-export")
        with tab.expect_download() as download:
            tab.click("text=Download mine.tiff")
        paused = render.frame("scene.yaml", "120x160", 1)
        assert np.array_equal(pixels(download.value.path(), "RGBA"), paused)

        tab.fill("#size", "60")
        tab.click("#start-export")
        expect(tab.locator("#exported")).to_contain_text("output/mine.tiff is there already")
        assert np.array_equal(pixels("output/mine.tiff", "RGBA"), paused)
        tab.click("#replace")
        expect(tab.locator("#exported")).to_have_text("Wrote output/mine.tiff")
        assert pixels("output/mine.tiff").shape == (60, 60, 3)

        tab.select_option("#format", "mp4")
        tab.fill("#size", "A2")
        expect(tab.locator("#export-warnings")).to_contain_text("applies only to stills")
        for name, plan in (
            ("Square post", "mp4 1080 × 1080"),
            ("9:16 reel", "mp4 1080 × 1920"),
            ("Plotter", "svg A3"),
        ):
            tab.click(f"#destinations >> text={name}")
            expect(tab.locator("#export-plan")).to_contain_text(plan)
        tab.click("#start-export")
        expect(tab.locator("#exported")).to_have_text("Wrote output/mine.svg")
    assert "inkscape:groupmode" in Path("output/mine.svg").read_text()


def test_a_category_that_is_opened_while_a_pick_is_on_its_way_is_shown(tab):
    with studio() as address:
        tab.route("**/api/thumbnail", lambda route: None)  # No category waits for a thumbnail.
        tab.goto(address)
        tab.click("#start-plain")
        tab.wait_for_selector("#choices [name=Gallery]")
        held = []
        tab.route("**/api/scene", lambda route: held.append(route))
        with tab.expect_request("**/api/scene"):
            tab.click("#choices [name=Gallery]")
        tab.click("#kinds [name=pieces]")
        held[0].continue_()
        tab.unroute("**/api/scene")
        expect(tab.locator("#choices [name=camel]")).to_be_visible()


@pytest.mark.long
def test_a_captioned_print_from_nothing(tab):
    with studio() as address:
        tab.goto(address)
        tab.click("#start-plain")
        tab.click("#choices [name=Gallery]")
        tab.click("#kinds [name=pieces]")
        tab.click("#choices [name=camel]")
        tab.click("#kinds [name=variations]")
        expect(tab.locator("#choices img[src]")).to_have_count(9)
        before, first = typed(tab), tab.get_attribute("#choices img", "src")
        tab.click("#choices button")
        expect(tab.locator("#choices img").first).not_to_have_attribute("src", first)
        assert typed(tab) != before
        control(tab, "@page:row").click()
        tab.select_option("#shape", "A2 upright")
        tab.click("#add-text")
        expect(control(tab, "layers.text.text")).to_be_focused()
        tab.keyboard.type("The {piece}")
        wait_for_picture_of_the_yaml(tab)
        sheet = tab.locator("#picture").bounding_box()
        x, y = middle(control(tab, "layers.1:handle"))
        drag(
            tab,
            "layers.1:handle",
            sheet["x"] + sheet["width"] / 4 - x,
            sheet["y"] + sheet["height"] / 10 - y,
        )
        wait_for_yaml(tab, r"position: \[0.2\d*, 0.(9|89)")
        tab.click("#open-export")
        tab.click("text=A2 print")
        tab.click("#start-export")
        expect(tab.locator("#exported")).to_have_text("Wrote output/untitled.pdf")
    page = pypdfium2.PdfDocument("output/untitled.pdf")[0]
    assert np.array(page.get_size()) * 25.4 / 72 == pytest.approx([420, 594], abs=0.1)
    words = page.get_textpage()
    assert words.get_text_range() == "The camel"
    left, bottom, right, top = words.get_rect(0) if words.count_rects() else None
    place = np.array([left + right, bottom + top]) / 2 / page.get_size()
    assert place == pytest.approx([0.25, 0.9], abs=0.015)


@pytest.mark.long
def test_a_film_of_two_shots_from_nothing(tab):
    with studio() as address:
        tab.goto(address)
        tab.click("#start-plain")
        tab.click("#show-controls")
        tab.click("#add-film")
        tab.click("#add-shot")
        expect(tab.locator("#selected-name")).to_have_text("Shot 2")
        control(tab, "shots.shot2.canvas:title").click()
        control(tab, "shots.shot2.canvas.background:key").click()
        wait_for_yaml(tab, "canvas.background")
        tab.fill("#scrub", "8")
        enter(tab, "shots.shot2.canvas.background:box", "white")
        wait_for_yaml(tab, "2: white")
        tab.click("#add-caption")
        expect(tab.locator("#caption-words")).to_be_focused()
        tab.keyboard.type("Dawn, at last")
        tab.keyboard.press("Enter")
        wait_for_yaml(tab, '2: "Dawn, at last"')

        second = tab.locator(".track").first.bounding_box()["width"] / 9
        drag(tab, "shots.1.canvas.background.1:block", -second)
        wait_for_yaml(tab, "1: white")
        drag(tab, "shots.1.animation.captions.0:block", -second / 2)
        wait_for_yaml(tab, '1.5: "Dawn')
        drag(tab, "shots.0:edge", -5 * second)
        wait_for_yaml(tab, r"duration: 1\n")
        expect(tab.locator("#scrub")).to_have_attribute("max", "4")
        drag(tab, "shots.1:block", -5 * second)
        wait_for_yaml(tab, r"shot2[\s\S]*shot1")

        tab.click("#open-export")
        tab.click("text=Square post")
        tab.fill("#size", "96")
        tab.click("#start-export")
        expect(tab.locator("#exported")).to_have_text("Wrote output/untitled.mp4")
    corners = video("output/untitled.mp4")[:, 1, 1, 0]
    assert len(corners) == 120
    assert corners[[0, 30, 89, 90]] == pytest.approx([11, 255, 255, 11], abs=4)
    assert files() == ["output/untitled.mp4"]


def test_a_panel_is_dragged_and_resized_and_the_others_stay(tab):
    scene = "simulation: {limit: 30}\npanels: [{}, {}]\nlayout: {columns: 2, gap: 0, margin: 0}"
    with opened(tab, save(scene)):
        side = tab.locator("#picture").bounding_box()["width"]
        drag(tab, "panels.0.box:corner", 0, -side / 2)
        wait_for_yaml(tab, r"box: \[0, 0.(5|49)")
        wait_for_picture_of_the_yaml(tab)
        drag(tab, "panels.0.box:handle", 0, side / 4)
        panels = wait_for_yaml(tab, r"box: \[0, 0.2(5|4)")["panels"]
        boxes = np.array([panel["box"] for panel in panels])
        assert boxes == pytest.approx(np.array([[0, 0.25, 0.5, 0.5], [0.5, 0, 0.5, 1]]), abs=0.01)
        control(tab, "panels.1.box:handle").click()
        control(tab, "panels.1.simulation.piece").select_option("zebra")
        assert [
            "simulation" in item or "set" in item for item in wait_for_yaml(tab, "zebra")["panels"]
        ] == [False, True]


def test_sound_plays_with_the_picture(tab):
    with opened(tab, save(FILM + "sound: notes")):
        tab.fill("#scrub", "1")
        tab.click("#play")
        expect(tab.locator("#clock")).to_have_text(re.compile(r"^[23]\.\d s"))
        script = "[sound.paused, sound.duration, sound.currentTime - scrub.value]"
        assert tab.evaluate(script) == [False, 4, pytest.approx(0, abs=0.9)]
        tab.click("#play")
        assert tab.evaluate("sound.paused")
