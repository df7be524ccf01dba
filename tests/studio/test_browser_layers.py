"""The layer list and the inspector, in a real Chromium. The tests share one studio and one page."""

import io
import random
from contextlib import contextmanager
from itertools import combinations

import numpy as np
import pytest
import yaml
from PIL import Image
from playwright.sync_api import expect

import render
from tests.support.browser import (
    control,
    drag,
    drop,
    enter,
    middle,
    reveal,
    shown,
    studio,
    typed,
    wait_for_picture_of_the_yaml,
)
from tests.support.helpers import ROOT, save, wait_until

WALK = "simulation: {limit: 30}\n"
GAME = "simulation: {window: 9}\n"
WAVES = """\
simulation: {limit: 30}   # short
layers:
  # The line itself.
  - {mark: path, smooth: 1, color: {wave: {length: 110/3, phase: 0}}}
animation: {tracks: {layers.path.color.wave.phase: [0, 1]}}
outputs: [{format: mp4, fps: 24}]
"""
PLUGIN = """
import render

@render.mark
def blobs(draw: render.Drawing, run: render.Run, *, plumpness: float = 0.4, twist: float = 0):
    "It draws nothing."
"""
SMALLEST_TARGET = 40


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "cache"))
        patch.chdir(tmp_path_factory.mktemp("layers"))
        with studio(save(WALK), "--plugin", save(PLUGIN, "blobs.py")) as address:
            yield address


@contextmanager
def shared_page(browser, address, **options):
    context, problems = browser.new_context(**options), []
    page = context.new_page()
    page.on("pageerror", lambda error: problems.append(error))
    page.route("**/api/thumbnail", lambda route: route.fulfill(status=204))  # They are slow.
    page.goto(address)
    page.wait_for_selector("#picture[src]")
    yield page
    context.close()
    assert problems == []


@pytest.fixture(scope="module")
def page(browser, address):
    with shared_page(browser, address, viewport={"width": 1000, "height": 600}) as page:
        yield page


@pytest.fixture(scope="module")
def phone(browser, address):
    options = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
    with shared_page(browser, address, **options) as page:
        yield page


def begin(page, text):
    """Replace the page's scene, and wait for its picture."""
    script = """async (text) => {
        const {setFocus, setText, settled} = await import("./edits.js");
        await settled();
        setText(text);
        await setFocus("");
        (await import("./messages.js")).showNotes([]);
    }"""
    page.evaluate(script, text)
    page.wait_for_selector("#preview:not(.busy)")


def scene(page):
    """The scene as plain data, once every edit is done."""
    page.evaluate("import('./edits.js').then(({settled}) => settled())")
    return yaml.safe_load(typed(page))


def rows(page):
    return expect(page.locator("#tree .heading"))


def notes(page):
    return expect(page.locator("#notes"))


def selected(page):
    return expect(page.locator("#selected-name"))


def press(page, row, tool):
    control(page, f"{row}:row").hover()
    control(page, f"{row}:{tool}").click()


def handle_boxes(page, kind, count):
    handles = page.locator(f".handle.{kind}")
    expect(handles).to_have_count(count)
    return [handle.bounding_box() for handle in handles.all()]


def assert_apart(boxes):
    for a, b in combinations(boxes, 2):
        gaps = (
            max(a[start], b[start]) - min(a[start] + a[side], b[start] + b[side])
            for start, side in (("x", "width"), ("y", "height"))
        )
        assert max(gaps) > -1, (a, b)


@contextmanager
def slow_connection(page):
    """Hold back the answer to the first edit, so that all the others are made before it comes."""
    held = []
    page.route("**/api/scene", lambda route: held.append(route), times=1)
    yield
    wait_until(lambda: page.evaluate("1") and held)
    held[0].continue_()


# Rows.


def test_rows_are_named_dragged_hidden_duplicated_and_removed(page):
    begin(page, f"{WALK}layers:\n- path  # mine\n- {{text: The walk}}\n- {{mark: dots, at: end}}\n")
    rows(page).to_have_text(["Dots", "The walk", "Path"])
    drag(page, "layers.dots:row", 0, 70)
    rows(page).to_have_text(["The walk", "Path", "Dots"])
    control(page, "layers.dots:row").press("Alt+ArrowUp")
    rows(page).to_have_text(["The walk", "Dots", "Path"])
    expect(control(page, "layers.dots:row")).to_be_focused()

    press(page, "layers.dots", "hide")
    assert scene(page)["layers"][1] == {"mark": "dots", "at": "end", "hidden": True}
    control(page, "layers.dots:row").click()
    expect(control(page, "layers.path.width")).to_have_count(0)
    enter(page, "layers.dots.width:box", "2")
    notes(page).to_contain_text("This layer is hidden")
    control(page, "layers.dots:row").press("Backspace")
    press(page, "layers.text", "duplicate")
    rows(page).to_have_text(["The walk", "The walk", "Path"])
    assert_apart(handle_boxes(page, "layer", 2))
    assert "- path  # mine\n" in typed(page)


def test_on_a_slow_connection_each_action_reaches_its_own_layer(page):
    begin(page, f"{WALK}layers: [dots, path, dots, {{text: A}}, {{text: B}}]")
    with slow_connection(page):
        press(page, "layers.0", "remove")
        press(page, "layers.path", "remove")
        press(page, "layers.3", "hide")
        control(page, "layers.2:row").click()
        control(page, "layers.2.width:box").fill("0.5")
        page.keyboard.press("Enter")
        for _ in range(2):
            control(page, "layers.2:row").press("Alt+ArrowUp")
    dots = {"mark": "dots", "width": 0.5}
    assert scene(page)["layers"] == [{"text": "A", "hidden": True}, {"text": "B"}, dots]
    selected(page).to_have_text("Dots")


def test_quick_nudges_of_a_text_all_count(page):
    begin(page, f"{WALK}layers: [path, {{text: A, position: [0.3, 0.3]}}]")
    with slow_connection(page):
        for _ in range(4):
            control(page, "layers.1:handle").press("ArrowRight")
    assert scene(page)["layers"][1]["position"] == [0.34, 0.3]


def test_a_users_own_mark_has_a_row_and_controls(page):
    begin(page, WALK)
    page.click("#add-layer")
    page.click("#marks [name=blobs]")
    selected(page).to_have_text("Blobs")
    notes(page).to_contain_text("the picture looks the same")
    enter(page, "layers.blobs.plumpness:box", "0.7")
    assert scene(page)["layers"][1] == {"mark": "blobs", "plumpness": 0.7}
    twist = reveal(page, "layers.blobs.twist")
    assert (twist.get_attribute("min"), twist.get_attribute("max")) == ("-1", "1")
    enter(page, "layers.blobs.twist:box", "30")
    expect(twist).to_have_value("30")


def test_a_double_click_removes_one_item(page):
    begin(page, f"{WALK}layers: [path, dots, labels, pieces]")
    control(page, "layers.dots:row").hover()
    page.mouse.dblclick(*middle(control(page, "layers.dots:remove")), delay=120)
    assert scene(page)["layers"] == ["path", "labels", "pieces"]


def test_typing_goes_on_after_a_layer_is_named(page):
    begin(page, f"{WALK}layers: [path, {{text: A}}]")
    reveal(page, "layers.text.name").fill("title")
    control(page, "layers.text.text").click()
    page.keyboard.press("Control+a")
    page.keyboard.type("Still", delay=40)
    assert scene(page)["layers"][1] == {"text": "Still", "name": "title"}


# An edit carries along what depends on it.


def test_each_change_of_kind_gives_a_picture_says_what_went_and_is_one_undo(page):
    begin(page, WAVES)
    for path, option, lost in (
        ("simulation.kind", "factions", "the layer path"),
        ("layers.path.mark", "arrows", "Path › Smoothing"),
        ("outputs.mp4.format", "svg", "MP4 › "),
        ("layers.path.color:fix", None, "the track of Path › Colour › Waves › Shift"),
        ("layers.path.color.wave:clear", None, "the track of Path › Colour › Waves › Shift"),
    ):
        reveal(page, path).select_option(option) if option else reveal(page, path).click()
        notes(page).to_contain_text(lost)
        page.wait_for_selector("#preview:not(.busy)")
        expect(page.locator("#problem")).to_be_hidden()
        page.click("#undo")
        expect(page.locator("#yaml")).to_have_value(WAVES)


def test_names_follow_a_faction_and_tracks_their_layer(page):
    factions = "[{name: rose, avoids: [blue]}, {name: blue, avoids: [rose]}]"
    rest = 'layers: [cells, {text: "{rose}"}]\nanimation: {tracks: {layers.0.width: [0.5, 1]}}'
    begin(page, f"simulation: {{window: 9, factions: {factions}}}\n{rest}")
    enter(page, "simulation.factions.rose.name", "pink")
    assert scene(page)["simulation"]["factions"][1]["avoids"] == ["pink"]
    rows(page).to_have_text(["{pink}", "Cells"])
    control(page, "layers.cells:row").press("Alt+ArrowUp")
    assert list(scene(page)["animation"]["tracks"]) == ["layers.cells.width"]
    control(page, "simulation.factions.pink:remove").click()
    assert scene(page)["simulation"]["factions"] == [{"name": "blue", "avoids": []}]


@pytest.mark.long
def test_random_presses_are_all_undone_byte_for_byte(page):
    begin(page, WAVES)
    reveal(page, "layers.path.width")
    chance, texts = random.Random(1), [WAVES]
    tools = page.locator(":is(#controls, #tree) .small:visible:not(.file-tool, .pictures-tool)")
    while len(texts) < 8:
        tools.nth(chance.randrange(tools.count())).click()
        scene(page)
        texts += [typed(page)] * (typed(page) != texts[-1])
    for text in reversed(texts[:-1]):
        page.click("#undo")
        expect(page.locator("#yaml")).to_have_value(text)


# Panels and shots.


def test_a_panel_is_clicked_overridden_and_reset(page):
    text = f"{WALK}layers: [path]\npanels: [{{}}, {{}}]\n"
    begin(page, text)
    page.mouse.click(*middle(page.locator(".handle.panel").last))
    selected(page).to_have_text("Panel 2")
    page.click("#add-text")
    selected(page).to_have_text("Your words")
    assert list(scene(page)["panels"][1]) == ["add_layers"]
    enter(page, "panels.1.layers.path.width:box", "0.1")
    expect(page.locator(".overridden label")).to_have_text("Thickness")

    enter(page, "layers.path.width:box", "0.5")
    notes(page).to_contain_text("does not reach Panel 2")
    page.locator(".handle.layer").click()
    expect(page.locator("#scope")).to_have_text("Only in Panel 2")
    control(page, "panels.1.layers.path:row").press("Delete")
    notes(page).to_contain_text("hidden here and not removed")
    reveal(page, "panels.1.layers.path.width:reset").click()
    assert scene(page)["panels"][1]["set"] == {"layers.path.hidden": True}
    press(page, "panels.1.layers.path", "reset-all")
    assert list(scene(page)["panels"][1]) == ["add_layers"]


def test_a_choice_that_reaches_no_shot_is_not_marked_as_chosen(page):
    begin(page, f"{WALK}shots: [{{simulation: {{piece: zebra}}, layers: [dots]}}]")
    page.click("#show-pictures")
    page.click("#kinds [name=pieces]")
    page.click("#choices [name=camel]")
    notes(page).to_contain_text("does not reach Shot 1")
    expect(page.locator("#choices [name=camel]")).to_have_attribute("aria-pressed", "false")
    control(page, "shots.0:row").click()
    expect(page.locator("#own-lists")).to_contain_text("its own layers")
    control(page, "shots.0.layers:reset").click()
    control(page, "shots.0.simulation.piece:reset").click()
    assert scene(page)["shots"] == [{}]


def test_new_panels_and_texts_cover_no_others(page):
    begin(page, f"{WALK}panels: [{{box: [0, 0.5, 0.5, 0.5]}}, {{box: [0.5, 0, 0.5, 1]}}]")
    for count in (3, 4):  # There is room for the third, and none for the fourth.
        page.click("#add-panel")
        assert_apart(handle_boxes(page, "panel", count))
    notes(page).to_contain_text("in a grid again")
    begin(page, WALK)
    for _ in range(3):
        page.click("#add-text")
    assert_apart(handle_boxes(page, "layer", 3))


# Words.


def test_a_brace_is_a_brace_and_refused_words_stay(page):
    begin(page, f"{WALK}layers: [path, {{text: A}}]")
    words, box = "Knights of the set {1, 2} and {moves} more", reveal(page, "layers.text.text")
    box.fill(words)
    page.click("#name")
    assert scene(page)["layers"][1]["text"] == "Knights of the set {{1, 2}} and {moves} more"
    rows(page).to_have_text([words, "Path"])
    expect(box).to_have_value(words)

    box.evaluate("box => box.setSelectionRange(0, 8)")
    page.click(".markup [name=bold]")
    text = scene(page)["layers"][1]
    assert (text["text"][:14], text["markup"]) == ("**Knights** of", True)
    rows(page).to_have_text([words, "Path"])
    box.fill(r"Half $\nope$")
    page.click("#name")
    expect(page.locator(".refusal:visible")).to_contain_text("nope")
    expect(box).to_have_value(r"Half $\nope$")
    box.press("Escape")
    expect(page.locator(".refusal:visible")).to_have_count(0)


def test_turning_markup_on_keeps_the_words(page):
    begin(page, f"{WALK}layers: [path, {{text: '2 * 3 for $5 or x^2'}}]")
    reveal(page, "layers.text.markup").click()
    expect(page.locator(".refusal:visible")).to_contain_text("never closed")
    reveal(page, "layers.text.text").evaluate("box => box.setSelectionRange(16, 19)")
    page.click(".markup [name=mathematics]")
    text = scene(page)["layers"][1]
    assert (text["text"], text["markup"]) == (r"2 \* 3 for \$5 or $x^2$", True)
    expect(page.locator(".refusal:visible")).to_have_count(0)


def test_a_dropped_font_reaches_texts_and_captions(page):
    captions = "animation: {captions: {0: Hello}}\ncaption_style: {font: serif}\n"
    begin(page, f"{WALK}layers: [path, {{text: A, font: serif}}]\n{captions}")
    drop(page, "face.ttf", (ROOT / "render/fonts/DejaVuSans-Bold.ttf").read_bytes())
    wait_until(lambda: scene(page).get("font") == "face.ttf")
    assert "serif" not in typed(page)


# Games and looks.


def test_a_faction_keeps_its_colour_and_cannot_take_anothers_name(page):
    factions = "[{name: cream, avoids: [ink]}, {name: rose}, {name: ink}, red]"
    begin(page, f"simulation: {{window: 9, factions: {factions}}}")
    before = render.frame(scene(page), 50)
    enter(page, "simulation.factions.cream.name", "Rose")
    expect(page.locator(".refusal:visible")).to_contain_text("another faction is called rose")
    assert scene(page)["simulation"]["factions"] == yaml.safe_load(factions)
    enter(page, "simulation.factions.red.name", "fire")
    assert np.array_equal(render.frame(scene(page), 50), before)

    colour = reveal(page, "simulation.factions.rose.color:box").input_value()
    control(page, "simulation.factions.rose:raise").click()
    assert scene(page)["simulation"]["factions"][0] == {"name": "rose", "color": colour}


@pytest.mark.parametrize("palette", ["wheel", "twilight"])
def test_a_cyclic_palette_gives_two_factions_two_colours(page, palette):
    begin(page, GAME)
    control(page, "layers.cells:row").click()
    page.click(f'[aria-label="{palette} palette"]')
    assert scene(page)["layers"][0]["color"]["palette"] == palette
    wait_for_picture_of_the_yaml(page)
    picture = shown(page).astype(int)
    middle_row, cell = len(picture) // 2, round(0.8 * len(picture) / 9)
    # The first faction has the middle square, and the second has the one to its right.
    first, second = picture[middle_row, [middle_row, middle_row + cell]]
    assert np.abs(first - second).max() > 100


def test_trying_looks_keeps_the_keyframes(page):
    begin(page, WAVES)
    tracks = scene(page)["animation"]["tracks"]
    page.click("#show-pictures")
    page.click("#kinds [name=looks]")
    page.click("#choices [name=Woodcut]")
    notes(page).to_contain_text("hidden and not removed")
    assert list(scene(page)["animation"]["tracks"].values()) == [[0, 1]]
    page.click("#choices [name=Gallery]")
    assert (len(scene(page)["layers"]), scene(page)["animation"]["tracks"]) == (1, tracks)


def test_moves_are_clicked_on_a_grid(page):
    begin(page, WALK)
    control(page, "@game:row").click()
    expect(page.locator(".board [aria-pressed=true]")).to_have_count(8)
    for square in ("3,1", "-1,2"):
        page.click(f'.board [name="{square}"]')
    assert scene(page)["simulation"]["piece"] == "camel"
    control(page, "simulation.piece:symmetric").uncheck()
    page.click('.board [name="-3,1"]')
    moves = [[-3, -1], [-1, -3], [-1, 3], [1, -3], [1, 3], [3, -1], [3, 1]]
    assert scene(page)["simulation"]["piece"] == {"moves": moves}


def test_symmetry_and_a_previewed_repeat_and_the_lens(page):
    begin(page, WALK)
    control(page, "@repeat:row").click()
    control(page, "symmetry:add").click()
    control(page, "canvas.wrap").select_option("half-drop")
    assert scene(page)["symmetry"] == {"copies": 6}
    wait_for_picture_of_the_yaml(page)
    script = """(canvas) => {
        const [width, height] = [canvas.width / 3, canvas.height / 3];
        const context = canvas.getContext("2d");
        const tile = (x, y) => `${context.getImageData(x * width, y * height, width, height).data}`;
        return [tile(1, 1) === tile(1, 0), tile(1, 1) === tile(2, 0.5), tile(1, 1) === tile(2, 1)];
    }"""
    assert page.locator("#repeat").evaluate(script) == [True, True, False]

    begin(page, WALK)
    reveal(page, "camera.lens:add").click()
    assert scene(page)["layers"] == [{"mark": "cells"}, {"mark": "path", "hidden": True}]
    control(page, "camera.lens.core").fill("2")  # The slider is logarithmic.
    assert scene(page)["camera"] == {"lens": {"core": 100}}


def test_a_dropped_photograph_becomes_a_portrait(page):
    photo, file = Image.new("L", (40, 8), "white"), io.BytesIO()
    photo.paste("black", (0, 0, 20, 8))
    photo.save(file, "png")
    begin(page, GAME)
    drop(page, "me.png", file.getvalue())
    page.get_by_role("button", name="Draw a portrait").click()
    expect(page.locator("#facts")).to_contain_text("visited all", timeout=120_000)
    left, right = np.hsplit(shown(page)[:, : len(shown(page)) // 2 * 2, 0], 2)
    band = slice(round(0.46 * len(left)), round(0.54 * len(left)))
    assert left[band].mean() < right[band].mean() - 50


def test_a_button_acts_on_the_value_that_a_slider_has_just_set(page):
    begin(page, WALK)
    reveal(page, "canvas.margin")
    script = """() => {
        const slider = document.getElementById("canvas.margin");
        slider.value = 0.2;
        slider.dispatchEvent(new Event("input"));
        slider.dispatchEvent(new Event("change"));
        document.getElementById("canvas.margin:sides").click();
    }"""
    page.evaluate(script)
    assert scene(page)["canvas"]["margin"] == dict.fromkeys(("top", "right", "bottom", "left"), 0.2)


def test_a_text_for_one_shots_whole_page_is_typed_and_a_right_button_does_not_drag_it(page):
    begin(page, f"{WALK}panels: [{{}}, {{}}]\nshots: [{{}}, {{}}]")
    control(page, "shots.1:row").click()
    selected(page).to_have_text("Shot 2")
    page.click("#add-text")
    selected(page).to_have_text("Your words")
    page.keyboard.type("Hi")
    page.keyboard.press("Tab")
    typed_in = scene(page)
    assert typed_in["shots"][1]["set"]["overlay.text.text"] == "Hi"
    assert typed_in["overlay"] == [{"mark": "text", "hidden": True}]
    page.wait_for_selector("#preview:not(.busy)")
    x, y = middle(control(page, "overlay.0:handle"))
    page.mouse.move(x, y)
    page.mouse.down(button="right")
    page.mouse.move(x, y - 50)
    page.mouse.up(button="right")
    assert scene(page) == typed_in


# Small screens, and access for everyone.

FILM = f"""{GAME}layers: [cells, {{text: A}}]
panels: [{{}}, {{set: {{layers.text.size: 0.1}}}}]
shots: [{{caption: One}}, {{}}]
animation: {{tracks: {{reveal: [0, 100%]}}}}
"""


def test_a_finger_drags_a_row_by_its_icon(phone):
    begin(phone, f"{WALK}layers: [path, dots]")
    phone.tap("#show-layers")
    x, y = middle(phone.locator("#tree .grip").first)
    link = phone.context.new_cdp_session(phone)
    for kind, down in (("touchStart", 0), ("touchMove", 25), ("touchMove", 55), ("touchEnd", None)):
        points = [] if down is None else [{"x": x, "y": y + down}]
        # An instant swipe is a fling, after which Chromium may take a tap only as a stop.
        phone.wait_for_timeout(150)
        link.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    assert scene(phone)["layers"] == ["dots", "path"]
    control(phone, "layers.dots:row").tap()
    expect(control(phone, "layers.dots.color.palette")).to_be_in_viewport()


@pytest.mark.parametrize(("width", "height"), [(740, 360), (360, 740)])
def test_on_a_phone_the_readout_and_the_controls_are_in_view(phone, width, height):
    phone.set_viewport_size({"width": width, "height": height})
    factions = "[{name: the long-named ones}, red]"
    begin(phone, f"simulation: {{window: 9, factions: {factions}}}\nanimation: {{duration: 2}}")
    phone.locator("#preview").press("+")  # This brings two more buttons beside the readout.
    phone.touchscreen.tap(*middle(phone.locator("#picture")))
    readout = phone.locator("#square")
    expect(readout).to_contain_text("step 0")
    expect(readout).to_be_in_viewport(ratio=1)
    overflows = "(a) => a.scrollWidth > a.clientWidth || a.offsetHeight > a.parentNode.offsetHeight"
    assert not readout.evaluate(overflows)
    phone.tap("#show-controls")
    expect(reveal(phone, "layers.cells.color.palette")).to_be_in_viewport(ratio=0.95)
    expect(phone.locator("#open-export")).to_be_in_viewport(ratio=1)
    assert phone.locator("#picture").bounding_box()["height"] > 100
    phone.tap("#fit")


def assert_accessible(page, region):
    """Check that axe-core finds nothing serious in a region, and that its targets suit a finger."""
    script = """async ([region, least]) => {
        const {violations} = await axe.run(region, {resultTypes: ["violations"]});
        const serious = violations.filter(({impact}) => ["serious", "critical"].includes(impact));
        const pressed = "button, select, input, textarea, summary, a";
        const targets = document.querySelectorAll(`${region} :is(${pressed})`);
        const small = [...targets].filter((target) => {
            const {width, height} = target.getBoundingClientRect();
            return target.checkVisibility() && Math.min(width, height) < least - 0.5;
        });
        return [
            ...serious.flatMap(({id, nodes}) => nodes.map(({html}) => `${id}: ${html}`)),
            ...small.map((target) => `too small: ${target.outerHTML.slice(0, 120)}`),
        ];
    }"""
    faults = page.evaluate(script, [region, SMALLEST_TARGET])
    assert not faults, "\n".join(faults)


def test_the_main_screens_are_accessible(phone):
    phone.set_viewport_size({"width": 1024, "height": 900})  # A tablet shows every region at once.
    phone.evaluate((ROOT / "tests/support/axe-core/axe.min.js").read_text(encoding="utf-8"))
    begin(phone, FILM)
    reveal(phone, "panels.1.layers.text.size")
    phone.tap("#add-layer")
    assert_accessible(phone, "html")
    reveal(phone, "simulation.factions.red.piece:moves")
    assert_accessible(phone, "aside")
    for opener in ("#show-pictures", "#show-yaml"):
        phone.tap(opener)
        assert_accessible(phone, "aside")
    phone.tap("#open-export")
    assert_accessible(phone, "#export")
    phone.keyboard.press("Escape")
    phone.tap("#open-gallery")
    assert_accessible(phone, "#gallery")
    phone.tap("#close-gallery")
