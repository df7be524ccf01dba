"""A studio that the caller starts itself, and a real Chromium to drive it."""

import os
import shutil
import signal
from contextlib import contextmanager

from helpers import start
from playwright.sync_api import sync_playwright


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
