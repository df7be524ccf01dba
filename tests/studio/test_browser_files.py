"""Tabs, drafts, saving, exports and notices, in a real Chromium."""

import io
import re
import wave
from pathlib import Path

import numpy as np
import pypdfium2
import pytest
from playwright.sync_api import expect

import render
from tests.support.browser import drop, opened, reveal, shown, studio, wait_for_yaml
from tests.support.helpers import files, pixels, save, wait_until

SHORT = "simulation: {limit: 30}\n"


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def set_yaml(page, text):
    """Replace the scene's text, as pasting into the YAML tab does."""
    script = """async (text) => {
        const {setText, refresh} = await import("./edits.js");
        setText(text);
        await refresh();
    }"""
    page.evaluate(script, text)


def hold(page, name):
    """Hold back the next request to a route. Return a function that waits for it and gives it."""
    held = []
    page.route(f"**/api/{name}", lambda route: held.append(route), times=1)

    def held_route():
        wait_until(lambda: page.evaluate("true") and held)  # Only a call lets events arrive.
        return held[0]

    return held_route


def duplicate(page):
    """Open a second tab with a copy of the first one's sessionStorage, as Duplicate Tab does."""
    with page.expect_popup() as popup:
        page.evaluate("open(location.href)")
    popup.value.wait_for_selector("#picture[src]")
    return popup.value


def keep(page, text):
    """Change the scene, and wait until the server has its draft."""
    set_yaml(page, text)
    page.evaluate("import('./drafts.js').then(({keepDraft}) => keepDraft())")


def test_a_duplicated_tab_has_its_own_draft_picture_and_copy(tab):
    mine, theirs = SHORT, "simulation: {limit: 30, piece: camel}\n"
    with opened(tab, "walk-5"):
        keep(tab, mine)
        other = duplicate(tab)
        wait_for_yaml(other, "limit: 30}")
        keep(other, theirs)
        wait_for_yaml(other, "camel")
        other.wait_for_selector("#preview:not(.busy)")
        square = "import('./server.js').then(({ask}) => ask('square', {point: [2, -1]}))"
        wait_until(lambda: other.evaluate(square).get("step") is None)
        assert tab.evaluate(square)["step"] == 1  # The knight's first move.

        other.click("#open-gallery")
        expect(other.locator("#unsaved div")).to_contain_text(["open in another tab"])
        expect(other.locator("#unsaved button")).to_have_text(["Open a copy"])
        discard = """import('./server.js').then(async ({ask}) => {
            const {drafts} = await ask('drafts');
            return ask('drafts', {discard: drafts[0].id}).catch((refusal) => refusal.message);
        })"""
        assert other.evaluate(discard) == "that work is open in another tab"
        other.click("#close-gallery")

        for page, name in ((tab, "walk-5-copy.yaml"), (other, "walk-5-copy-2.yaml")):
            page.click("#save")
            expect(page.locator("#name")).to_have_text(name)
        expect(other.locator("#offer")).to_be_hidden()
        assert [Path(name).read_text() for name in files()] == [theirs, mine]

        keep(other, SHORT + "# left behind\n")
        other.goto("about:blank")
        drafts = "import('./server.js').then(({ask}) => ask('drafts'))"
        wait_until(lambda: [one["isOpen"] for one in tab.evaluate(drafts)["drafts"]] == [False])


def test_saving_keeps_each_line_end_and_notices_go_when_they_are_no_longer_true(tab):
    path = Path("scene.yaml")
    path.write_bytes(b"# one\n# two\r\nsimulation: {limit: 30}\n")
    with opened(tab, path):
        keep(tab, "# one\n# 2\nsimulation: {limit: 31}\n# new\n")
        tab.reload()
        expect(tab.locator("#offer")).to_contain_text("Your unsaved changes are back")
        tab.click("#save")
        expect(tab.locator("#offer")).to_be_hidden()
        saved = b"# one\n# 2\r\nsimulation: {limit: 31}\n# new\n"
        assert path.read_bytes() == saved

        path.unlink()
        expect(tab.locator("#saved")).to_have_text("not saved")
        tab.click("#save")
        expect(tab.locator("#saved")).to_have_text("saved")
        expect(tab.locator("#missing")).to_be_hidden()
        assert path.read_bytes() == saved

        # The refusal of a half-typed text comes back only after the typing has been finished.
        tab.evaluate("""async () => {
            const {setText, refresh} = await import("./edits.js");
            setText("simulation: {limit: 4");
            refresh();
            setText("simulation: {limit: 40}\\n");
            const settled = refresh();
            window.notes = [];
            const box = document.getElementById("notes");
            new MutationObserver(() => notes.push(box.textContent)).observe(box, {childList: true});
            await settled;
        }""")
        expect(tab.locator("#facts")).to_contain_text("40 moves")
        assert "Not changed" not in tab.evaluate("notes.join()")

        save("# from another tab\n" + SHORT)
        tab.click("#save-copy")
        expect(tab.locator("#name")).to_have_text("scene-copy.yaml")
        assert path.read_text().startswith("# from another tab")
        assert Path("scene-copy.yaml").read_text() == "simulation: {limit: 40}\n"

        held_picture = hold(tab, "picture")
        set_yaml(tab, SHORT)
        tab.click("#stop")
        held_picture().fulfill(status=204)
        expect(tab.locator("#offer")).to_contain_text("Stopped")
        set_yaml(tab, "simulation: {limit: 32}\n")
        expect(tab.locator("#facts")).to_contain_text("32 moves")
        expect(tab.locator("#offer")).to_be_hidden()

        drop(tab, "mine.csv", b"1\n10\n3\n")
        press(tab, "Draw it as a walk")
        wait_for_yaml(tab, "mine.csv")
        assert "sample" not in tab.text_content("#notes")

        drop(tab, "first.wav", silence(800))
        wait_for_yaml(tab, "first.wav")
        drop(tab, "second.wav", silence(900))
        expect(tab.locator("#offer .answers button")).to_have_text(
            ["Replace first.wav", "Mix it in"]
        )
        press(tab, "Replace first.wav")
        assert "first.wav" not in str(wait_for_yaml(tab, "second.wav"))

        fault = {"error": {"cause": "internal error: KeyError", "fix": "the fault is in render"}}
        tab.route("**/api/save", lambda route: route.fulfill(status=500, json=fault))
        tab.click("#save")
        expect(tab.locator("#notes")).to_contain_text("Not saved: internal error")


def silence(samples):
    data = io.BytesIO()
    with wave.open(data, "wb") as file:
        file.setparams((1, 2, 8000, samples, "NONE", ""))
        file.writeframes(bytes(2 * samples))
    return data.getvalue()


def dialog_colour(page):
    """The colour of the corner of the export dialog's picture."""
    page.wait_for_selector("#export-picture[src]")
    page.evaluate("document.getElementById('export-picture').decode()")
    return shown(page, "export-picture")[1, 1, :3].tolist()


def export(page, result):
    page.click("#start-export")
    expect(page.locator("#exported")).to_contain_text(result)


RED, GREEN, BLUE = [255, 0, 0], [0, 255, 0], [0, 0, 255]
SHOTS = """\
simulation: {limit: 9}
canvas: {background: "#ff0000"}
shots:
  - {duration: 3, canvas: {background: "#00ff00"}}
  - {duration: 3, canvas: {background: "#0000ff"}}
outputs: [{name: big, size: 40}, {name: opening, size: 30, time: 0}]
"""


def test_the_dialog_shows_the_bleed_and_crop_marks(tab):
    output = "{format: png, size: 2x3in, dpi: 60, bleed: 0.1in, crop_marks: true}"
    with opened(tab, save(f"{SHORT}outputs: [{output}]")):
        tab.click("#open-export")
        # Each side has 6 pixels of bleed, and 9 mm for the marks, which round up to 22 pixels.
        expect(tab.locator("#export-plan")).to_contain_text("176 × 236 pixels")
        tab.wait_for_selector("#export-picture[src]")
        export(tab, "Wrote")
        (written,) = Path("output").iterdir()
        assert np.array_equal(shown(tab, "export-picture"), pixels(written, "RGBA"))


def test_the_dialog_shows_what_gets_written(tab):
    with opened(tab, save(SHOTS)):
        tab.evaluate("import('./playback.js').then(({setTime}) => setTime(4))")
        tab.click("#open-export")
        assert dialog_colour(tab) == BLUE
        tab.click("#next-picture")
        assert dialog_colour(tab) == GREEN
        seen = shown(tab, "export-picture")
        export(tab, "Wrote 2 files in output")
        assert np.array_equal(pixels("output/opening.png", "RGBA"), seen)
        expect(tab.locator("#export-result")).to_have_class("done")
        assert pixels("output/big.png")[1, 1].tolist() == BLUE
        assert pixels("output/opening.png")[1, 1].tolist() == GREEN

        export(tab, "output/big.png and 1 more are there already")
        tab.fill("#export-name", "mine")
        tab.select_option("#moment", "still")
        expect(tab.locator("#export-plan b")).to_have_text(
            ["output/mine-big.png", "output/mine-opening.png"]
        )
        assert dialog_colour(tab) == RED
        export(tab, "Wrote 2 files")
        assert pixels("output/mine-big.png")[1, 1].tolist() == RED

        # Nothing of that export is left, even while the next plan is still on its way.
        tab.click("#close-export")
        set_yaml(tab, SHOTS.replace("#0000ff", "#ffffff"))
        held_plan = hold(tab, "export-plan")
        tab.click("#open-export")
        expect(tab.locator("#export-plan")).to_have_text("Checking…")
        for gone in ("#export-picture", "#export-result", "#exports"):
            expect(tab.locator(gone)).to_be_hidden()
        held_plan().continue_()

        tab.select_option("#format", "pdf")
        tab.select_option("#pages", "shots")
        expect(tab.locator("#export-plan")).to_contain_text("2 pages")
        assert dialog_colour(tab) == GREEN
        tab.click("#next-picture")
        assert dialog_colour(tab) == [255, 255, 255]
        export(tab, "Wrote output/mine.pdf")
        pages = [
            np.array(page.render().to_pil()) for page in pypdfium2.PdfDocument("output/mine.pdf")
        ]
        assert [page[1, 1, :3].tolist() for page in pages] == [GREEN, [255, 255, 255]]

        tab.click("#close-export")
        set_yaml(tab, SHORT + "outputs: [{name: big, size: 40}]\n")
        tab.click("#open-export")
        tab.select_option("#format", "dzi")
        export(tab, "Wrote output/mine.dzi")
        tab.click("#destinations >> text=Web page")
        export(tab, "Wrote output/mine.html")
        assert render.simulate(render.load("output/mine.html")).facts["moves"] == 30
        assert Path("output/mine_files/0/0_0.png").exists()

        with tab.expect_response(lambda r: "svg" in r.headers.get("content-type", "")) as plot:
            tab.click("#destinations >> text=Plotter")
        export(tab, "Wrote output/mine.svg")
        lines = re.findall(r"<(?:path|polyline) .*", Path("output/mine.svg").read_text())
        assert lines
        expect(tab.locator("#export-picture")).to_be_visible()
        shown_svg = tab.request.fetch(plot.value.request).text()
        assert re.findall(r"<(?:path|polyline) .*", shown_svg) == lines

        Path("output").rename("earlier")
        Path("output").touch()
        tab.click("#start-export")
        expect(tab.locator("#export-result")).to_have_class("failed")
        expect(tab.locator("#downloads a")).to_have_count(0)

        tab.fill("#export-name", "a/b")
        expect(tab.locator("#export-plan .refused")).to_have_text(re.compile("digits and dashes$"))
        expect(tab.locator("#start-export")).to_be_disabled()


SEARCH = """\
sweep: {simulation.limit: {from: 1, to: 30, steps: 30}}
sort: moves
top: 2
sheet: true
outputs: [{size: 16}]
"""


def test_a_sweep_is_summed_up_and_a_running_export_shows_from_another_scene(tab):
    with studio(save(SEARCH)) as address:
        tab.route("**/api/thumbnail", lambda route: None)
        tab.goto(address)
        tab.wait_for_selector("#picture[src]")
        tab.click("#open-export")
        expect(tab.locator("#export-plan")).to_contain_text(
            "5 files 2 variants, picked from 30", use_inner_text=True
        )
        export(tab, "Wrote 5 files in output/scene")
        for variant in Path("output/scene").glob("*=*"):
            variant.unlink()
        export(tab, "output/scene/manifest.csv and 2 more are there already")

        tab.click("#close-export")
        set_yaml(tab, "outputs: [{format: tiff, size: 150000, name: long}]\n")
        tab.click("#open-export")
        tab.fill("#export-name", "long")
        export(tab, "Drawing")
        tab.click("#close-export")
        tab.click("#open-gallery")
        expect(tab.locator("#gallery #exports")).to_contain_text("Exporting long Drawing")
        tab.click('[name="walk-5"]')
        expect(tab.locator("#name")).to_have_text("walk-5")
        tab.click("#open-export")
        tab.select_option("#format", "csv")
        export(tab, "Wrote output/walk-5.csv")
        tab.click("#close-export")
        press(tab, "Cancel the export of long")
        expect(tab.locator("#messages #exports")).to_contain_text("long: Cancelled")
    assert not Path("output/long.tiff").exists()


def test_other_scripts_keyboards_and_a_dropped_folder(tab):
    with opened(tab, save(SHORT)):
        devtools = tab.context.new_cdp_session(tab)

        def press_with_control(key, code):
            event = {"type": "rawKeyDown", "key": key, "code": code, "modifiers": 2}
            devtools.send("Input.dispatchKeyEvent", event)

        # Escape only closes an input method's list of words.
        box = reveal(tab, "simulation.limit").locator("+ input")
        box.fill("4")
        composition = {"text": "0", "selectionStart": 1, "selectionEnd": 1}
        devtools.send("Input.imeSetComposition", composition)
        devtools.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Escape"})
        assert box.input_value() == "40"
        devtools.send("Input.insertText", {"text": "0"})
        tab.keyboard.press("Enter")
        wait_for_yaml(tab, "limit: 40")

        press_with_control("ы", "KeyS")  # On a Russian keyboard.
        wait_until(lambda: tab.evaluate("true") and "limit: 40" in Path("scene.yaml").read_text())
        box.blur()
        press_with_control("z", "KeyY")  # On a German one.
        wait_for_yaml(tab, "limit: 30")

        Path("photos").mkdir()
        data = {"items": [], "files": [str(Path("photos").absolute())], "dragOperationsMask": 1}
        for step in ("dragEnter", "dragOver", "drop"):
            devtools.send(
                "Input.dispatchDragEvent", {"type": step, "x": 500, "y": 300, "data": data}
            )
        expect(tab.locator("#notes")).to_contain_text("Photos was not taken: it is a folder")


@pytest.mark.long
def test_a_page_with_more_handles_than_a_header_can_hold(tab):
    layers = [{"text": f"Words {number}"} for number in range(8)]
    scene = {"simulation": {"limit": 3}, "panels": [{} for _ in range(144)], "layers": layers}
    with opened(tab, save(scene)):
        expect(tab.locator(".handle.panel")).to_have_count(144)
