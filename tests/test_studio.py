"""The studio, driven in a real Chromium."""

import io
from pathlib import Path

import numpy as np
import pytest
import yaml
from browser import chromium, studio
from helpers import files, load, pixels, run, save, wait_until
from playwright.sync_api import expect

import render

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
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def tab(browser):
    page, problems = browser.new_page(viewport={"width": 1100, "height": 640}), []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("request", lambda r: "//127.0.0.1:" in r.url or problems.append(r.url))
    yield page
    page.close()
    assert problems == []


@pytest.fixture
def page(tab):
    with studio(save(SCENE)) as address:
        tab.goto(address)
        expect(tab.locator("#facts")).to_have_text("trapped at 2084 after 2015 moves")
        yield tab


def control(page, path):
    return page.locator(f'[id="{path}"]')


def typed(page):
    return page.input_value("#yaml")


def shown(page):
    """The picture's own pixels."""
    data = page.evaluate("""async () => {
        const image = document.getElementById("picture");
        const canvas = new OffscreenCanvas(image.naturalWidth || 1, image.naturalHeight || 1);
        canvas.getContext("2d").drawImage(image, 0, 0);
        return [...new Uint8Array(await (await canvas.convertToBlob()).arrayBuffer())].join();
    }""")
    return pixels(io.BytesIO(bytes(map(int, data.split(",")))), "RGBA")


def wait_for_picture_of_the_yaml(page, time=None):
    def matches():
        image, scene = shown(page), render.load(yaml.safe_load(typed(page)))
        return np.array_equal(image, render.frame(scene, image.shape[1::-1], time))

    wait_until(matches)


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
    while page.is_enabled("#undo"):
        page.keyboard.press("Control+z")
    assert typed(page) == SCENE
    wait_for_picture_of_the_yaml(page)
    while page.is_enabled("#redo"):
        page.click("#redo")
    assert typed(page) == dragged


def test_another_piece_changes_the_facts_and_a_heavy_one_is_overtaken(page):
    control(page, "simulation.piece").select_option("camel")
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
        control(page, "layers.path.width:box").fill(width)
        page.keyboard.press("Control+s")

    set_width("0.15")
    wait_until(lambda: Path("scene.yaml").read_text() == SCENE.replace("0.28", "0.15"))
    expect(page.locator("#saved")).to_have_text("saved")
    theirs = SCENE.replace("knight", "camel")
    save(theirs)
    expect(page.locator("#facts")).to_contain_text("7081")
    control(page, "simulation.backtrack").check()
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


def test_the_timeline_pointing_panning_and_zooming(page):
    page.fill("#scrub", "0.5")
    wait_for_picture_of_the_yaml(page, time=0.5)
    page.click("#play")
    expect(page.locator("#clock")).not_to_have_text("0.5 s")
    page.click("#still")
    box = page.locator("#picture").bounding_box()
    cell = box["width"] * 0.8 / 57
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(x + 10.5 * cell, y - 23 * cell)
    expect(page.locator("#square")).to_have_text("square 2084 at (10, 23) · step 2015")
    page.mouse.down()
    page.mouse.move(x, y)
    page.mouse.up()
    page.mouse.wheel(0, -200)
    camera = wait_until(
        lambda: (c := yaml.safe_load(typed(page)).get("camera")) and c["span"] < 60 and c
    )
    assert camera["center"] == pytest.approx([10, 23], abs=0.3)
    page.locator("#preview").press("ArrowLeft")
    wait_until(lambda: yaml.safe_load(typed(page))["camera"]["center"][0] < 8)
    wait_for_picture_of_the_yaml(page)


def test_layers_are_added_reordered_and_removed(page):
    def marks():
        return [layer["mark"] for layer in yaml.safe_load(typed(page))["layers"]]

    control(page, "layers:new").select_option("cells")
    control(page, "layers:add").click()
    control(page, "layers.cells:raise").click()
    wait_until(lambda: marks() == ["cells", "path"])
    control(page, "layers.cells:remove").click()
    wait_until(lambda: marks() == ["path"])
    assert load(typed(page)) == load(SCENE)
    assert "# bold" in typed(page)


def test_a_preset_from_the_gallery_is_saved_as_a_copy(tab):
    with studio() as address:
        tab.goto(address)
        tab.click('[name="red-black-99"]')
        control(tab, "simulation.factions:add").click()
        expect(tab.locator("#facts")).to_contain_text("faction")
        tab.click("#save")
        expect(tab.locator("#name")).to_have_text("red-black-99-copy.yaml")
    counts = render.simulate(render.load("red-black-99-copy.yaml")).facts["counts"]
    assert (list(counts), files()) == (["black", "red", "faction"], ["red-black-99-copy.yaml"])
