"""The studio, driven in a real Chromium."""

from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

import render
from tests.support.browser import (
    control,
    drop,
    enter,
    opened,
    reveal,
    shown,
    studio,
    studio_process,
    typed,
    wait_for_picture_of_the_yaml,
    wait_for_yaml,
)
from tests.support.effort import only_if_long
from tests.support.helpers import files, pixels, run, save, wait_until

SCENE = """\
# My first piece.
simulation: {kind: walk,   piece: knight}   # the classic

layers:
  # The line itself.
  - mark: path
    width: 0.28     # bold
    color:
      wave: {length: 110/3, phase: 0}
      hue: [0.05, 0.65]
animation:
  duration: 2
  tracks: {reveal: [0, 100%]}
outputs: [{format: png, size: 300}]
"""
PHASE = "layers.path.color.wave.phase"


@pytest.fixture
def page(tab):
    with opened(tab, save(SCENE)):
        expect(tab.locator("#facts")).to_have_text("trapped at 2084 after 2015 moves")
        yield tab


def test_dragging_the_phase_changes_the_picture_and_can_be_undone(page):
    before, slider = shown(page), control(page, PHASE)
    slider.scroll_into_view_if_needed()
    box = slider.bounding_box()
    page.mouse.move(box["x"] + 6, box["y"] + 9)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + 9, steps=25)
    page.mouse.up()
    assert float(slider.input_value()) == pytest.approx(0.5, abs=0.03)
    dragged = SCENE.replace("phase: 0}", f"phase: {slider.input_value()}}}")
    expect(page.locator("#yaml")).to_have_value(dragged)
    wait_for_picture_of_the_yaml(page)
    assert np.abs(shown(page) - before).mean() > 5
    page.keyboard.press("Control+z")
    expect(page.locator("#yaml")).to_have_value(SCENE)
    wait_for_picture_of_the_yaml(page)
    page.click("#redo")
    expect(page.locator("#yaml")).to_have_value(dragged)


def test_another_piece_changes_the_facts_and_a_heavy_one_is_overtaken(page):
    reveal(page, "simulation.piece").select_option("camel")
    expect(page.locator("#facts")).to_have_text("trapped at 7081 after 3722 moves")
    control(page, "simulation.piece").select_option("wazir")  # two million moves
    page.wait_for_selector("#preview.busy")
    control(page, "simulation.piece").select_option("zebra")
    expect(page.locator("#facts")).to_have_text("trapped at 4698 after 4633 moves")


def test_an_error_shows_at_its_line_and_the_last_picture_stays(page):
    before = shown(page)
    page.click("#show-yaml")
    page.fill("#yaml", SCENE.replace("width:", "<img src=x>wdth:"))
    expect(page.locator("#problem")).to_contain_text('Line 7: unknown key "<img src=x>wdth"')
    expect(page.locator("#gutter .wrong")).to_have_text("7")
    assert page.locator("#problem *").count() == 0
    assert np.array_equal(shown(page), before)
    page.fill("#yaml", SCENE.replace("0.28", "0.1"))
    expect(page.locator("#problem")).to_be_hidden()
    expect(control(page, "layers.path.width:box")).to_have_value("0.1")
    wait_for_picture_of_the_yaml(page)


def test_save_writes_only_what_changed_and_respects_the_disk(page):
    def set_width(width):
        reveal(page, "layers.path.width:box").fill(width)
        page.keyboard.press("Control+s")

    set_width("0.15")
    wait_until(lambda: Path("scene.yaml").read_text() == SCENE.replace("0.28", "0.15"))
    expect(page.locator("#saved")).to_have_text("saved")
    theirs = SCENE.replace("knight", "camel")
    save(theirs)
    expect(page.locator("#facts")).to_contain_text("7081")
    reveal(page, "simulation.backtrack").check()
    wait_for_yaml(page, "backtrack: true")
    control(page, "simulation.backtrack").uncheck()
    expect(page.locator("#saved")).to_have_text("edited")
    save(theirs + "# later\n")
    set_width("0.4")
    expect(page.locator("#conflict")).to_be_visible()
    assert Path("scene.yaml").read_text() == theirs + "# later\n"
    page.click("#take-theirs")
    expect(page.locator("#yaml")).to_have_value(theirs + "# later\n")


def test_an_export_equals_the_commands_and_can_be_cancelled(page):
    page.click('[aria-label="paper palette"]')
    page.click("#open-export")
    page.click("#start-export")
    expect(page.locator("#exported")).to_have_text("Wrote output/scene.png")
    run("scene.yaml", "--set", "layers.path.color.palette=paper", "-o", "command.png")
    assert np.array_equal(pixels("output/scene.png"), pixels("command.png"))
    page.select_option("#format", "tiff")
    page.fill("#size", "150000")
    page.click("#start-export")
    expect(page.locator("#exported")).to_contain_text("Drawing")
    page.click("#cancel-export")
    expect(page.locator("#exported")).to_have_text("Cancelled")
    assert files("output") == ["scene.png"]


def test_a_preset_from_the_gallery_is_saved_as_a_copy(tab):
    with studio() as address:
        tab.goto(address)
        expect(tab.locator("#presets h2").first).to_have_text("Prints for the wall")
        wait_until(lambda: tab.locator("#presets img").first.evaluate("(it) => it.naturalWidth"))
        tab.click('[name="red-black-99"]')
        tab.click("#show-controls")
        reveal(tab, "simulation.factions:add").click()
        expect(tab.locator("#facts")).to_contain_text("faction")
        tab.click("#save")
        expect(tab.locator("#name")).to_have_text("red-black-99-copy.yaml")
    counts = render.simulate(render.load("red-black-99-copy.yaml")).facts["counts"]
    assert (list(counts), files()) == (["black", "red", "faction"], ["red-black-99-copy.yaml"])


# Saving changes only the value.


def test_saving_keeps_every_comment_and_untouched_box(tab):
    scene = """\
canvas: {background: navy,  # why
         margin: 5%}
layers:
  - mark: path
    color:
      wave: {length: 110/3}
      hue: [0, 1]  # note

  # Words.
  - {mark: text, text: a}
  - dots
# The next section.
outputs: png
"""
    with opened(tab, save(scene)):
        tab.locator('[aria-label="ember palette"]').first.click()
        control(tab, "layers.dots:row").press("Delete")
        control(tab, "layers.text:row").click()
        control(tab, "layers.text.text").fill("10\xa0km")
        enter(tab, "canvas.background:box", "teal")
        reveal(tab, "layers.path.color.wave.length:box").click()
        tab.keyboard.press("Control+s")
        expect(tab.locator("#saved")).to_have_text("saved")
    for old, new in (("navy", "teal"), ("hue: [0, 1]", "palette: ember"), ("  - dots\n", "")):
        scene = scene.replace(old, new)
    assert Path("scene.yaml").read_text() == scene.replace("text: a", 'text: "10\\u00a0km"')


# The page is not rebuilt under the user's hands.


def test_a_box_keeps_its_own_undo_its_refusal_and_its_words_through_a_reload(page):
    width = control(page, "layers.path.width:box")
    enter(page, f"{PHASE}:box", "0.25")
    wait_for_yaml(page, "phase: 0.25")
    width.click()
    page.keyboard.type("9")
    page.keyboard.press("Control+z")
    expect(width).to_have_value("0.28")
    assert "phase: 0.25" in typed(page)

    width.fill("wide")
    page.keyboard.press("Control+s")
    expect(page.locator(".refusal:visible")).to_contain_text("wide")
    expect(page.locator("#notes")).to_contain_text("Not saved")
    assert Path("scene.yaml").read_text() == SCENE
    page.click("#name")
    expect(width).to_have_value("0.28")

    asked = []
    page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.accept()))
    width.fill("0.12")
    page.reload()
    expect(width).to_have_value("0.12")
    assert asked == ["beforeunload"]
    page.keyboard.press("Enter")
    expect(page.locator("#yaml")).to_have_value(
        SCENE.replace("0.28", "0.12").replace("phase: 0", "phase: 0.25")
    )


# Unsaved work is not lost.


@pytest.mark.parametrize("arguments", [["scene.yaml"], only_if_long([])])
def test_unsaved_work_is_offered_after_a_restart(tab, arguments):
    tab.route("**/api/thumbnail", lambda route: None)  # These are slow to draw.
    with opened(tab, save(SCENE)):
        with tab.expect_response("**/api/draft"):
            drop(tab, "sea.hex", b"264653\ne9c46a")
        edited = typed(tab)
        assert "palette: sea.hex" in edited
    with studio_process(*arguments) as address:
        tab.goto(address)
        tab.get_by_role("button", name="Restore").click()
        expect(tab.locator("#yaml")).to_have_value(edited)
        wait_for_picture_of_the_yaml(tab)
        assert Path("scene.yaml").read_text() == SCENE
        tab.click("#save")
        expect(tab.locator("#saved")).to_have_text("saved")
        with tab.expect_response("**/api/drafts") as left:
            tab.click("#open-gallery")
        assert left.value.json() == {"drafts": []}
    assert Path("scene.yaml").read_text() == edited


def test_set_on_the_command_line_is_an_unsaved_edit(page):
    text = "layers: [{mark: path, width: 0.3}]  # mine\n"
    with opened(page, save(text), "--set", "layers.path.width=0.1"):
        assert typed(page) == text.replace("0.3", "0.1")
        wait_for_picture_of_the_yaml(page)
        assert Path("scene.yaml").read_text() == text
