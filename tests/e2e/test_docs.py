"""Every scene and command in the manual is run, and its generated pages are current."""

import os
import re
import runpy
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from render.scene.presets import presets
from tests.support.helpers import ROOT, files, run, save

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(yaml|sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)
PATH = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
OPTIONS = {"shell": True, "text": True, "env": {**os.environ, "PATH": PATH, "BROWSER": "true"}}


def run_commands(block):
    with socket.create_server(("127.0.0.1", 0)) as ours:
        port = str(ours.getsockname()[1])
    servers = []
    try:
        for line in block.replace("8786", port).splitlines():
            command = line.split(" #")[0].strip()
            if command == "scripts/test":  # is what is running now
                continue
            if command.endswith("&"):
                quiet = {"stderr": subprocess.PIPE, "start_new_session": True}
                servers.append(subprocess.Popen(f"exec {command[:-1]}", **quiet, **OPTIONS))
                assert any(
                    re.search("Scheduler at|Registered to", said) for said in servers[-1].stderr
                )
            elif "--studio" in command or "--watch" in command:
                process = subprocess.Popen(f"exec {command}", stderr=subprocess.PIPE, **OPTIONS)
                assert any("Ctrl-C stops" in said for said in process.stderr)
                process.send_signal(signal.SIGINT)
                assert process.wait(60) == 130
            else:
                done = subprocess.run(command, capture_output=True, **OPTIONS)
                assert done.returncode == 0, done.stderr
    finally:
        for server in servers:
            os.killpg(server.pid, signal.SIGKILL)
            server.wait()


@pytest.mark.parametrize(
    "page", [p for p in PAGES if BLOCK.search(p.read_text())], ids=lambda p: p.stem
)
def test_the_examples_run(page):
    Path("configs").symlink_to(ROOT / "configs")
    blocks = BLOCK.findall(page.read_text())
    for (language, block), (_, following) in zip(blocks, [*blocks[1:], ("", "")], strict=True):
        if language == "yaml":
            name = block.split("\n")[0].removeprefix("# ")
            save(block, name)
            if not following.startswith(f"render {name}\n"):
                done = run(name)
                assert "warning" not in done.stderr
                assert files("output")
        elif language == "sh":
            run_commands(block.replace("scripts/render", f"{ROOT}/scripts/render"))
        else:
            subprocess.run([sys.executable, "-c", block], check=True)


def test_the_reference_is_current():
    fresh = subprocess.check_output([sys.executable, ROOT / "scripts/reference.py"], text=True)
    assert (ROOT / "docs/reference.md").read_text() == fresh, "run scripts/docs"


def test_the_gallery_is_current_and_has_every_preset():
    fresh = runpy.run_path(str(ROOT / "scripts/gallery.py"))["page"]()
    assert (ROOT / "docs/gallery.md").read_text() == fresh, "run scripts/docs"
    assert sorted(re.findall(r"configs/(.*?)\.yaml", fresh)) == sorted(presets())


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    links = re.findall(r'(?:\]\(|src=")([^)"#]+)', page.read_text())
    assert [link for link in links if not (page.parent / link).exists()] == []
