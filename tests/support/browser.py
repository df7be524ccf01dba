"""A studio that the caller starts itself, and a real Chromium to drive it."""

import atexit
import base64
import io
import json
import os
import re
import select
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import yaml
from playwright.sync_api import expect, sync_playwright

import render
from tests.support.helpers import pixels, start, wait_until

expect.set_options(timeout=30_000)
_INTERRUPTED = "interrupted; earlier files are untouched\n"
# The headless shell comes first: it builds no browser window for each tab, so it is much quicker.
_CHROMIUM_COMMANDS = ("chromium-headless-shell", "chromium", "chromium-browser")
_idle_hosts = []


class _StudioHost:
    """A process that runs studios one after another. Each starts afresh, in the current folder."""

    def __init__(self):
        self.environment = _environment()
        self.errors = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        self.process = subprocess.Popen(
            [sys.executable, "-P", Path(__file__).with_name("studio_host.py")],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.errors,
            encoding="utf-8",
            env=self.environment,
            start_new_session=True,
        )

    def start(self, arguments):
        """Start a studio, and return the address that it prints."""
        self.errors.seek(0)
        self.errors.truncate()
        request = [str(Path.cwd()), ["--studio", "--port", "0", "-q", *map(str, arguments)]]
        print(json.dumps(request), file=self.process.stdin, flush=True)
        address = self.process.stdout.readline().strip()
        assert address.startswith("http://"), self._stderr()
        return address

    def interrupt(self):
        """Press Ctrl-C, and return the studio's exit status and all that it wrote to stderr."""
        self.process.send_signal(signal.SIGINT)
        assert select.select([self.process.stdout], [], [], 60)[0], "the studio did not stop"
        return self.process.stdout.readline().strip(), self._stderr()

    def close(self):
        """End the process."""
        self.process.kill()
        self.process.communicate()
        self.errors.close()

    def _stderr(self):
        self.errors.seek(0)
        return self.errors.read().decode()


def _environment():
    return {**os.environ, "BROWSER": "true", "PYTEST_CURRENT_TEST": ""}


@contextmanager
def studio(*arguments):
    """Serve a new studio from a shared process, and give its address. It must stop cleanly."""
    host = next((idle for idle in _idle_hosts if idle.environment == _environment()), None)
    if host:
        _idle_hosts.remove(host)
    else:
        host = _StudioHost()
        atexit.register(host.close)
    address = host.start(arguments)
    try:
        yield address
    finally:
        ending = host.interrupt()
    assert ending == ("130", _INTERRUPTED), ending
    _idle_hosts.append(host)


@contextmanager
def studio_process(*arguments):
    """Like `studio`, but in a process that remembers nothing of earlier studios, and must exit."""
    process = start("--studio", "--port", 0, "-q", *arguments, env={"BROWSER": "true"})
    try:
        yield process.stdout.readline().strip()
    finally:
        process.send_signal(signal.SIGINT)
        _, errors = process.communicate(timeout=60)
    assert (process.returncode, errors) == (130, _INTERRUPTED)


@contextmanager
def chromium():
    """Launch the system's Chromium, or the one that $CHROMIUM names, without a window."""
    installed = filter(None, map(shutil.which, _CHROMIUM_COMMANDS))
    program = os.environ.get("CHROMIUM") or next(installed, None)
    quiet = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=quiet)
        yield browser
        browser.close()


@contextmanager
def opened(page, *arguments):
    """Start a studio, and open it in `page` with its picture and its controls showing."""
    with studio(*arguments) as address:
        page.goto(address)
        # It gets its `alt` once it is decoded, and has its final size on the page.
        page.wait_for_selector('#picture:not([alt=""])')
        page.click("#show-controls")
        yield


def control(page, path):
    """The page's control for the setting at a dotted path."""
    return page.locator(f'[id="{path}"]')


def reveal(page, path):
    """Select the row that has the control at a dotted path, unfold its groups, and return it."""
    page.wait_for_selector("#tree .name", state="attached")
    script = """async (id) => {
        await (await import("./edits.js")).settled();
        await (await import("./inspector.js")).revealControl(id);
    }"""
    page.evaluate(script, path)
    return control(page, path)


def enter(page, path, words):
    """Type into a control, and press Enter."""
    reveal(page, path).fill(words)
    page.keyboard.press("Enter")


def middle(target):
    """The centre of an element in pixels, once it is scrolled into view."""
    target.scroll_into_view_if_needed()
    box = target.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def drag(page, path, right, down=0):
    """Drag a control from its centre, by a number of pixels."""
    x, y = middle(control(page, path))
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + right, y + down, steps=6)
    page.mouse.up()


def drop(page, name, data):
    """Drop a file with this name and these bytes on the page."""
    script = """([name, base64]) => {
        const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([bytes], name));
        document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
    }"""
    page.evaluate(script, [name, base64.b64encode(data).decode()])


def typed(page):
    """The scene's text, as the page's editor holds it."""
    return page.input_value("#yaml")


def wait_for_yaml(page, pattern):
    """Wait until the scene's text matches a pattern, and return it as plain data."""
    expect(page.locator("#yaml")).to_have_value(re.compile(pattern))
    return yaml.safe_load(typed(page))


def shown(page, image_id="picture"):
    """The RGBA pixels of a picture on the page, at its natural size."""
    script = """async (id) => {
        const image = document.getElementById(id);
        const canvas = new OffscreenCanvas(image.naturalWidth || 1, image.naturalHeight || 1);
        canvas.getContext("2d").drawImage(image, 0, 0);
        const reader = new FileReader();
        reader.readAsDataURL(await canvas.convertToBlob());
        return new Promise((resolve) => (reader.onload = () => resolve(reader.result)));
    }"""
    data = page.evaluate(script, image_id)
    return pixels(io.BytesIO(base64.b64decode(data.partition(",")[2])), "RGBA")


def wait_for_picture_of_the_yaml(page, time=None):
    """Wait until the page shows exactly what the API draws for the scene's text."""

    def matches():
        image, scene = shown(page), render.load(yaml.safe_load(typed(page)))
        return np.array_equal(image, render.frame(scene, image.shape[1::-1], time))

    wait_until(matches)
