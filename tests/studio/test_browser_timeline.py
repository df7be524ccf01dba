"""The timeline, the YAML tab and the moving view, in a real Chromium."""

import io
import wave
from pathlib import Path

import numpy as np
import pytest
import yaml
from playwright.sync_api import expect

from tests.support.browser import (
    control,
    drag,
    middle,
    opened,
    reveal,
    typed,
    wait_for_picture_of_the_yaml,
    wait_for_yaml,
)
from tests.support.helpers import pixels, save, wait_until

FILM = """\
simulation: {limit: 40}
sound: tone.wav
shots:
  - name: one
    duration: 4
    animation:
      captions: {1: Hello, 2: ""}
      tracks: {layers.path.width: {1: 0.1, 1.2: 0.5}}
  - {name: two, duration: 4}
  - {name: three, duration: 2, animation: {captions: words.srt}}
outputs: [{size: 60}]
"""


def hold_edits(page):
    """Delay edits, as a slow connection does. Return a function that lets them go."""
    held = []
    page.route("**/api/scene", lambda route: held.append(route))

    def release():
        wait_until(lambda: page.evaluate("true") and held)
        page.unroute("**/api/scene")

    return release


def test_the_timeline_does_what_it_shows_or_says_why_not(tab):
    with wave.open("tone.wav", "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(np.int16(8000 * np.sin(np.arange(48_000))).tobytes())
    Path("words.srt").write_text("1\n00:00:00,500 --> 00:00:01,500\nA {set}\n")
    notes = expect(tab.locator("#notes"))
    with opened(tab, save(FILM)):
        expect(tab.locator("#ticks span").nth(1)).to_have_text("1 s")
        second = tab.locator("#ticks").bounding_box()["width"] / 10
        sound = control(tab, "sound.0:block")
        assert sound.bounding_box()["width"] == pytest.approx(6 * second, abs=1)

        # Quick presses all count, and stay with a keyframe that passes its neighbour.
        control(tab, "shots.0.layers.path.width.0:block").focus()
        release = hold_edits(tab)
        for _ in range(4):
            tab.keyboard.press("ArrowRight")
        release()
        wait_for_yaml(tab, r"\{1.2: 0.5, 1.4: 0.1\}")
        expect(control(tab, "shots.0.layers.path.width.1:block")).to_be_focused()

        drag(tab, "shots.0.layers.path.width.1:block", 4 * second)
        wait_for_yaml(tab, r"1.4: 0.1\}+\n  - \{name: three")
        drag(tab, "shots.0.animation.captions.0:block", 5 * second)
        one, two, _ = wait_for_yaml(tab, r"two.*Hello")["shots"]
        assert one["animation"] == {"tracks": {"layers.path.width": {1.2: 0.5}}}
        assert two["animation"]["captions"] == {2: "Hello", 3: ""}
        drag(tab, "shots.1.animation.captions.0:edge", second / 2)
        moved = wait_for_yaml(tab, r'3.5: ""')

        for key in ("Delete", "Backspace"):
            control(tab, "shots.1.animation.captions.0:block").click()
            tab.keyboard.press(key)
            assert (
                "captions" not in wait_for_yaml(tab, r"^(?![\s\S]*Hello)")["shots"][1]["animation"]
            )
            tab.click("#undo")
            assert wait_for_yaml(tab, "Hello") == moved

        drag(tab, "shots.1:edge", -2 * second)
        shortened = wait_for_yaml(tab, "two, duration: 2")["shots"][1]
        assert shortened["animation"]["captions"] == {1: "Hello", 1.75: ""}
        drag(tab, "shots.0:block", second / 2)
        notes.to_contain_text("Shots follow one another")
        drag(tab, "shots.2.animation.captions.0:block", -second / 2)
        notes.to_contain_text("come from words.srt")
        control(tab, "shots.2.animation.captions.0:block").click()
        tab.click("#copy-captions")
        expect(tab.locator("#caption-words")).to_have_value("A {set}")
        assert yaml.safe_load(typed(tab))["shots"][2]["animation"]["captions"] == {
            0.5: "A {{set}}",
            1.5: "",
        }

        expect(sound.locator("polygon")).to_be_visible()
        drag(tab, "sound.0:edge", second)
        notes.to_contain_text("the end of its file")
        drag(tab, "sound.0:block", 2 * second * 10 / 8)  # The film now lasts 8 s.
        assert wait_for_yaml(tab, "from: 2")["sound"]

        tab.fill("#scrub", "0")
        tab.click("#play")
        wait_until(lambda: not tab.evaluate("sound.paused"))
        tab.click("#open-gallery")
        assert tab.evaluate("sound.paused")


def test_a_caption_that_is_cut_off_joins_the_next_shot_and_a_short_block_is_zoomed_to(tab):
    shots = "shots: [{duration: 4, animation: {captions: {3: Late, 3.1: ''}}}, {duration: 6}]"
    with opened(tab, save(f"simulation: {{limit: 40}}\noutputs: [{{size: 60}}]\n{shots}")):
        expect(tab.locator("#rows .shot")).to_have_text(["Shot 1", "Shot 2"])
        control(tab, "shots.0:block").click()
        tab.fill("#scrub", "3")
        drag(tab, "shots.0:edge", -2 * tab.locator("#ticks").bounding_box()["width"] / 10)
        expect(tab.locator("#notes")).to_contain_text("A caption is now in Shot 2.")
        expect(tab.locator("#clock")).to_have_text("0.0 s")  # The selected shot stays in view.
        caption = control(tab, "shots.1.animation.captions.0:block")
        expect(caption).to_have_accessible_name("Late (3 s to 3.1 s)")
        assert caption.bounding_box()["width"] < 20
        caption.click(position={"x": 1, "y": 10})
        assert caption.bounding_box()["width"] > 40
        expect(caption).to_be_in_viewport(ratio=1)


def test_a_moving_view_is_shown_at_once_and_kept_for_one_moment_of_a_zoom(tab):
    zoom = "animation: {duration: 4, tracks: {camera.span: {0: auto, 2: 10, 4: 20}}}\n"
    with opened(
        tab, save("simulation: {window: 21}\ncanvas: {margin: 0}\noutputs: [{size: 60}]\n" + zoom)
    ):
        tab.fill("#scrub", "2")
        wait_for_picture_of_the_yaml(tab, time=2)
        cell = tab.locator("#picture").bounding_box()["width"] / 10
        tab.route("**/api/picture", lambda route: None)
        x, y = middle(control(tab, "picture"))
        drag(tab, "picture", -cell)
        expect(tab.locator("#stand-in")).to_be_visible()
        # Black's first square, and red's to the right of it, have moved left by one.
        strip = tab.screenshot(clip={"x": x - cell, "y": y, "width": cell, "height": 1})
        assert pixels(io.BytesIO(strip))[0, [0, -1]].tolist() == [[0, 0, 0], [255, 0, 0]]
        tab.unroute("**/api/picture")
        expect(tab.locator("#stand-in")).to_be_hidden()

        tab.click("#keep-view")
        tracks = wait_for_yaml(tab, "camera.center")["animation"]["tracks"]
        assert tracks["camera.span"] == {0: "auto", 2: 10, 4: 20}
        assert tracks["camera.center"] == {0: "auto", 2: pytest.approx([1, 0], abs=0.03), 4: "auto"}

        # With no margin, auto is the 21 squares of the window. Half-way is the geometric mean.
        tab.fill("#scrub", "1")
        reveal(tab, "camera.span:key").click()
        tracks = wait_for_yaml(tab, r"auto, 1: ")["animation"]["tracks"]
        assert tracks["camera.span"][1] == pytest.approx((21 * 10) ** 0.5, abs=0.01)


def test_the_yaml_tab_is_an_editor(tab):
    start = "# Mine\nsimulation: {limit: 40}\nlayers:\n  - mark: path\noutputs: [{size: 60}]\n"
    area, options = tab.locator("#yaml"), tab.locator("#suggestions li:visible")

    def caret():
        return area.evaluate("area => area.selectionStart")

    def put_caret_after(words):
        place = typed(tab).index(words) + len(words)
        area.evaluate("(area, place) => area.setSelectionRange(place, place)", place)
        return place

    with opened(tab, save(start)):
        with tab.expect_response("**/api/schema") as schema:
            tab.click("#show-yaml")
        schema.value.finished()
        expect(tab.locator(".yaml-key")).to_have_text(
            ["simulation", "limit", "layers", "mark", "outputs", "size"]
        )
        expect(tab.locator(".yaml-comment")).to_have_text("# Mine")

        area.focus()
        put_caret_after("path")
        tab.keyboard.type("\nwid")
        expect(options).to_have_text(["width"])
        tab.keyboard.type("\n0.5")
        place = put_caret_after("40")
        before = typed(tab)
        assert before == start.replace("path\n", "path\n    width: 0.5\n")
        tab.keyboard.insert_text(", piece: ze")
        tab.keyboard.press("Control+Space")
        expect(options.first).to_have_text("zebra")
        options.first.click()
        assert "{limit: 40, piece: zebra}" in typed(tab)
        while typed(tab) != before:
            shown = typed(tab)
            tab.keyboard.press("Control+z")
            expect(area).not_to_have_value(shown)
        assert caret() == place

        put_caret_after("wid")
        tab.keyboard.press("Tab")
        expect(tab.locator("#coloured .wrong")).to_have_text("      width: 0.5")
        tab.keyboard.press("Shift+Tab")
        expect(tab.locator("#coloured .wrong")).to_have_count(0)
        assert typed(tab) == before
        tab.keyboard.press("Escape")
        tab.keyboard.press("Tab")
        expect(area).not_to_be_focused()
