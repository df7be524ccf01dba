"""Opens a page of the format html in a browser, and reads what it shows."""

import base64
import io
import re
from pathlib import Path

from tests.support.helpers import pixels

_UNTIL_STILL = """async () => {
    const deadline = performance.now() + 60_000;
    await new Promise(requestAnimationFrame);
    await new Promise(requestAnimationFrame);
    while (document.getElementById("map").ariaBusy !== "false") {
        if (performance.now() > deadline) throw new Error("the map is still busy");
        await new Promise((done) => setTimeout(done, 30));
    }
}"""


class Reader:
    """Someone who has a page open in a tab: by itself, or in a sandboxed iframe that fills it."""

    def __init__(self, tab, path, address="", is_framed=False):
        self.tab = tab
        self.url = Path(path).absolute().as_uri()
        self.is_framed = is_framed
        url = self.url + address
        if is_framed:
            host = Path("host.html").absolute()
            style = "position: fixed; inset: 0; width: 100%; height: 100%; border: 0"
            host.write_text(
                f'<iframe sandbox="allow-scripts" style="{style}" src="{url}"></iframe>'
            )
            url = host.as_uri()
        tab.goto(url)
        self.frame = tab.frames[-1]
        self.settle()

    def settle(self):
        """Wait until the view has stopped moving, and has all its tiles."""
        self.frame.evaluate(_UNTIL_STILL)

    def go(self, center, span):
        """Put a view in the address."""
        url = f"{self.url}#center={center[0]},{center[1]}&span={span}"
        if self.is_framed:
            self.tab.locator("iframe").evaluate("(iframe, url) => (iframe.src = url)", url)
            self.frame.wait_for_url(url)
        else:
            self.tab.goto(url)
        self.settle()

    def view(self):
        """The x and y of the centre, and the span, that the address has."""
        self.settle()
        found = re.search(r"#center=(.+),(.+)&span=(.+)$", self.frame.evaluate("location.href"))
        return tuple(map(float, found.groups()))

    def picture(self):
        """The RGB pixels of the map, without the controls that lie over it."""
        url = self.frame.evaluate("document.getElementById('map').toDataURL()")
        return pixels(io.BytesIO(base64.b64decode(url.partition(",")[2])))

    def readout(self, containing):
        """The words of the readout, once they contain some text."""
        readout = self.frame.locator("#readout", has_text=containing)
        return readout.text_content(timeout=10_000)

    def read_at(self, x, y, cell):
        """Point at a pixel, and return the readout, which must come to name a cell."""
        self.tab.mouse.move(x, y)
        return self.readout(f"({cell[0]}, {cell[1]})")

    def search(self, text):
        """Type into the box for a square, key by key, and press Enter."""
        self.frame.fill("#label", "")
        self.tab.keyboard.type(str(text))
        self.frame.press("#label", "Enter")
