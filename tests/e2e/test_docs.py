"""Every scene and command in the manual is run, and its generated pages are current."""

import os
import re
import runpy
import shlex
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from render.scene.presets import presets
from render.style.marks import MARKS
from tests.support.effort import only_if_long
from tests.support.helpers import ROOT, at, drawn_as, run, run_process, save
from tests.support.sounds import sine, wav_file

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# These start a cluster, play large games and render sweeps.
SLOW_PAGES = ("cookbook", "large-games", "sweeps")
BLOCK = re.compile(r"^```(yaml|sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)
PATH = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
OPTIONS = {"shell": True, "text": True, "env": {**os.environ, "PATH": PATH, "BROWSER": "true"}}


def run_small(*arguments):
    """Check a `render` command at its true size, then run it as a draft, which must write files.

    Each draft is copied to the name of the full-sized file, since later examples read those.
    Return what the check and the run wrote to stderr.
    """
    checked = run(*arguments, "--check")
    done = run(*arguments, "--draft")
    written = done.stdout.splitlines()
    assert written or "--resume" in arguments
    for name in written:
        assert Path(name).is_dir() or Path(name).stat().st_size
        full_sized = Path(name.replace(".draft", ""))
        if Path(name).is_file() and full_sized != Path(name):
            full_sized.parent.mkdir(exist_ok=True)
            shutil.copy(name, full_sized)
    return checked.stderr + done.stderr


def run_command(command, servers):
    """Run one line of a shell example. A line that ends in & joins the list of `servers`."""
    program, *arguments = shlex.split(command)
    if command.endswith("&"):
        quiet = {"stderr": subprocess.PIPE, "start_new_session": True}
        servers.append(subprocess.Popen(f"exec {command[:-1]}", **quiet, **OPTIONS))
        assert any(re.search("Scheduler at|Registered to", said) for said in servers[-1].stderr)
    elif "--studio" in arguments or "--watch" in arguments:
        process = subprocess.Popen(f"exec {command}", stderr=subprocess.PIPE, **OPTIONS)
        assert any("Ctrl-C stops" in said for said in process.stderr)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    elif "--scheduler" in arguments:
        assert run_process(*arguments, "--draft").stdout
    elif Path(program).name != "render" or {">", "|", "&&"} & set(arguments):
        done = subprocess.run(command, capture_output=True, **OPTIONS)
        assert done.returncode == 0, done.stderr
    elif {"--print", "--check", "--list", "--new", "--help"} & set(arguments):
        run(*arguments)
    else:
        if program != "render":  # the script that sets up a checkout, and then runs the command
            subprocess.run([program, *arguments, "--check"], check=True)
        run_small(*arguments)


def run_commands(block):
    """Run a shell example, on a free port, and stop any servers that it starts."""
    with socket.create_server(("127.0.0.1", 0)) as ours:
        port = str(ours.getsockname()[1])
    servers = []
    try:
        for line in block.replace("8786", port).splitlines():
            command = line.split(" #")[0].strip()
            if command and not command.startswith("scripts/test"):  # which is running now
                run_command(command, servers)
    finally:
        for server in servers:
            os.killpg(server.pid, signal.SIGKILL)
            server.wait()


@pytest.mark.slow
@pytest.mark.parametrize(
    "page",
    [only_if_long(p) if p.stem in SLOW_PAGES else p for p in PAGES if BLOCK.search(p.read_text())],
    ids=lambda p: p.stem,
)
def test_the_examples_run(page):
    Path("configs").symlink_to(ROOT / "configs")
    # These stand for the reader's own files.
    wav_file("voice.wav", sine(0.2, 1))
    wav_file("music.mp3", sine(0.1, 3))
    save("1\n00:00:00,200 --> 00:00:00,900\nHello\n", "talk.srt")
    for language, block in BLOCK.findall(page.read_text()):
        if language == "yaml":
            name, *options = block.split("\n")[0].removeprefix("# ").split()
            assert "warning" not in run_small(save(block, name), *options)
        elif language == "sh":
            run_commands(block.replace("scripts/render", f"{ROOT}/scripts/render"))
        elif plugin := re.match(r"# (\S+\.py)\n", block):
            save(block, plugin[1])
        else:
            subprocess.run([sys.executable, "-c", block], check=True)


def test_the_worked_example_of_a_mark_draws_stars(monkeypatch):
    blocks = BLOCK.findall((ROOT / "docs/architecture.md").read_text())
    (source,) = (block for language, block in blocks if language == "python")
    monkeypatch.setitem(
        MARKS.entries, "stars", runpy.run_path(save(source, "stars.py"))["StarsMark"]
    )
    scene = {
        "simulation": {"limit": 0},
        "camera": {"span": 1},
        "canvas": {"background": "white"},
        "layers": [{"mark": "stars", "rays": 4, "color": "red"}],
    }
    for ending in ("png", "pdf", "svg"):
        image = drawn_as(ending, scene)
        assert tuple(at(image, 0, 0.3, span=1)) == (255, 0, 0, 255)  # on the upper ray
        assert tuple(at(image, 0.2, 0.2, span=1)) == (255, 255, 255, 255)  # between two rays


def test_the_reference_is_current():
    fresh = subprocess.check_output([sys.executable, ROOT / "scripts/reference.py"], text=True)
    assert (ROOT / "docs/reference.md").read_text() == fresh, "run scripts/docs"


def test_the_gallery_is_current_and_has_every_preset():
    fresh = runpy.run_path(str(ROOT / "scripts/gallery.py"))["page"]()
    assert (ROOT / "docs/gallery.md").read_text() == fresh, "run scripts/docs"
    shown = re.findall(r"configs/(.*?)\.yaml", fresh)
    assert sorted(shown) == sorted(presets()), "give each preset a purpose in scene/presets.py"


def anchors(page):
    """Return the anchors that Markdown gives a page's headings."""
    headings = re.findall(r"(?m)^#+ (.*)", BLOCK.sub("", page.read_text()))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]+`", "", BLOCK.sub("", page.read_text()))
    for file, anchor in re.findall(r'(?:\]\(|src=")([^)"#]*)#?([^)"]*)', prose):
        target = page.parent / file if file else page
        assert target.exists()
        assert not anchor or anchor in anchors(target), f"{file} has no heading #{anchor}"


def test_the_readme_lists_every_page():
    readme, *pages = PAGES
    listed = re.findall(r"(?m)^\| \[(.*?)\]\(docs/(.*?)\)", readme.read_text())
    titles = [(page.read_text().partition("\n")[0].removeprefix("# "), page.name) for page in pages]
    assert sorted(listed) == sorted(titles)
