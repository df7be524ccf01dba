"""The studio's main jobs in a second engine, Firefox.

Playwright drives only its own build of Firefox, so this speaks WebDriver BiDi itself.
"""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from websockets.sync.client import connect

from tests.support.browser import studio
from tests.support.helpers import pixels, save, wait_until

FIREFOX = os.environ.get("FIREFOX") or shutil.which("firefox") or shutil.which("firefox-esr")
pytestmark = pytest.mark.browser
ENTER, CONTROL = "\ue007", "\ue009"


class Page:
    def __init__(self, link):
        self.link = link
        self.send("session.new", capabilities={})
        self.context = self.send("browsingContext.getTree")["contexts"][0]["context"]

    def send(self, method, **params):
        self.link.send(json.dumps({"id": 1, "method": method, "params": params}))
        answer = json.loads(self.link.recv(timeout=60))
        assert answer["type"] == "success", answer
        return answer["result"]

    def go(self, address):
        self.send("browsingContext.navigate", context=self.context, url=address, wait="complete")

    def read(self, name, expression):
        """Of the element with that id, or None while there is none."""
        script = f"JSON.stringify(document.getElementById({name!r})?.{expression} ?? null)"
        target = {"context": self.context}
        answer = self.send("script.evaluate", expression=script, target=target, awaitPromise=False)
        return json.loads(answer["result"]["value"])

    def wait_for(self, words, name="yaml", expression="value"):
        wait_until(lambda: re.search(words, str(self.read(name, expression))), 30)

    def act(self, kind, actions):
        source = {"type": kind, "id": kind, "actions": actions}
        self.send("input.performActions", context=self.context, actions=[source])

    def click(self, name, drag_by=None):
        wait_until(lambda: self.read(name, "offsetWidth"), 30)
        self.read(name, "scrollIntoView({block: 'nearest'})")
        box = self.read(name, "getBoundingClientRect()")
        x, y = round(box["x"] + box["width"] / 2), round(box["y"] + box["height"] / 2)
        moves = (
            [{"type": "pointerMove", "x": x + drag_by[0], "y": y + drag_by[1], "duration": 100}]
            if drag_by
            else []
        )
        down, up = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        self.act("pointer", [{"type": "pointerMove", "x": x, "y": y}, down, *moves, up])

    def type(self, keys, held=""):
        pressed = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        around = [[{"type": kind, "value": key} for key in held] for kind in ("keyDown", "keyUp")]
        self.act("key", [*around[0], *pressed, *around[1]])


@pytest.fixture
def page(tmp_path_factory):
    assert FIREFOX, "Firefox is not installed: scripts/test installs it"
    profile = tmp_path_factory.mktemp("profile")
    options = ["--headless", "--no-remote", "--remote-debugging-port=0", "--profile", profile]
    with subprocess.Popen(
        [FIREFOX, *options], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        try:
            found = profile / "WebDriverBiDiServer.json"
            wait_until(lambda: found.exists() and found.stat().st_size)
            port = json.loads(found.read_text())["ws_port"]
            with connect(f"ws://127.0.0.1:{port}/session", proxy=None) as link:
                yield Page(link)
        finally:
            process.terminate()


def test_editing_undoing_dragging_keeping_saving_and_exporting(page):
    scene = """
    simulation: {limit: 50}  # short
    animation: {duration: 4, tracks: {reveal: {0: 0, 2: 100%}}}
    outputs: [{size: 90}]
    """
    with studio(save(scene)) as address:
        page.go(address)
        page.wait_for("50 moves", "facts", "textContent")
        page.click("layers.path.width", drag_by=(30, 0))
        page.wait_for(r"width: 0\.[6-9]")
        page.type("z", held=CONTROL)
        page.wait_for(r"^(?![\s\S]*width)")

        page.click("add-text")
        page.wait_for("TEXTAREA", "layers.text.text", "ownerDocument.activeElement.tagName")
        page.type("Hello")
        page.wait_for("text: Hello")
        page.wait_for("None", "preview", "className.match(/busy/)")
        page.click("layers.1:handle", drag_by=(0, -120))
        page.wait_for(r"position: \[0.5, 0\.[2-5]")
        page.click("reveal.1:block", drag_by=(100, 0))
        page.wait_for(r"0: 0, 2\.\d+: 100%")

        edited = page.read("yaml", "value")
        page.click("picture", drag_by=(40, 40))
        page.wait_for("False", "fit", "hidden")
        page.go("about:blank")
        page.go(address)
        page.wait_for(f"^{re.escape(edited)}$")
        page.click("save")
        wait_until(lambda: Path("scene.yaml").read_text() == edited)
        page.click("open-export")
        page.click("start-export")
        page.wait_for("Download scene.png", "downloads", "textContent")
    assert pixels("output/scene.png").shape == (90, 90, 3)
