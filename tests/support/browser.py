"""A studio that the caller starts itself, and a real Chromium to drive it."""

import base64
import io
import os
import re
import shutil
import signal
from contextlib import contextmanager

import numpy as np
import yaml
from playwright.sync_api import expect, sync_playwright

import render
from tests.support.helpers import pixels, start, wait_until

expect.set_options(timeout=30_000)


@contextmanager
def studio(*arguments):
    """Gives the address that it printed."""
    process = start("--studio", "--port", 0, "-q", *arguments, env={"BROWSER": "true"})
    try:
        yield process.stdout.readline().strip()
    finally:
        process.send_signal(signal.SIGINT)
        _, errors = process.communicate(timeout=60)
    assert (process.returncode, errors) == (130, "interrupted; earlier files are untouched\n")


@contextmanager
def chromium():
    program = (
        os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    )
    quiet = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=quiet)
        yield browser
        browser.close()


@contextmanager
def opened(page, *arguments):
    """With a studio's picture and its controls showing."""
    with studio(*arguments) as address:
        page.goto(address)
        page.wait_for_selector("#picture[src]")
        page.click("#show-controls")
        yield


def control(page, path):
    return page.locator(f'[id="{path}"]')


def enter(page, path, words):
    control(page, path).fill(words)
    page.keyboard.press("Enter")


def middle(target):
    target.scroll_into_view_if_needed()
    box = target.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def drag(page, path, right, down=0):
    x, y = middle(control(page, path))
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + right, y + down, steps=6)
    page.mouse.up()


def drop(page, name, data):
    script = """([name, bytes]) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
        document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
    }"""
    page.evaluate(script, [name, list(data)])


def typed(page):
    return page.input_value("#yaml")


def wait_for_yaml(page, pattern):
    expect(page.locator("#yaml")).to_have_value(re.compile(pattern))
    return yaml.safe_load(typed(page))


def shown(page):
    """The picture's own pixels."""
    data = page.evaluate("""async () => {
        const image = document.getElementById("picture");
        const canvas = new OffscreenCanvas(image.naturalWidth || 1, image.naturalHeight || 1);
        canvas.getContext("2d").drawImage(image, 0, 0);
        const reader = new FileReader();
        reader.readAsDataURL(await canvas.convertToBlob());
        return new Promise((resolve) => (reader.onload = () => resolve(reader.result)));
    }""")
    return pixels(io.BytesIO(base64.b64decode(data.partition(",")[2])), "RGBA")


def wait_for_picture_of_the_yaml(page, time=None):
    def matches():
        image, scene = shown(page), render.load(yaml.safe_load(typed(page)))
        return np.array_equal(image, render.frame(scene, image.shape[1::-1], time))

    wait_until(matches)
