"""How plugins are loaded, by the command, its workers and the studio; and the examples."""

import json
import signal
import sys
import threading
from pathlib import Path

import jsonschema
import numpy as np
import pytest

from render.plugins import registry
from tests.studio.test_server import call
from tests.support.browser import studio
from tests.support.helpers import ROOT, not_on_windows, pixels, run, save, start, wait_until
from tests.support.plugins import RINGS, STARS, install, install_rings

SCENE = {"simulation": {"limit": 0}, "layers": ["blot"], "outputs": [{"size": 9}]}
BLOT = """import render
from inks import INK
print("loading")
@render.mark
def blot(draw, run, *, size: float = 2):
    draw.circles((0, 0), size, INK)
"""


def save_blot(ink="red"):
    """Save a plugin that is called like a standard module, and a module beside it."""
    save(f"INK = {ink!r}", "code/inks.py")
    return "--plugin", save(BLOT, "code/random.py")


def middle(path="output/scene.png"):
    return pixels(path)[4, 4].tolist() if Path(path).exists() else None


@pytest.fixture
def site(monkeypatch):
    """A folder in which packages count as installed."""
    Path("site").mkdir()
    monkeypatch.syspath_prepend(Path("site").absolute())
    yield "site"
    for name in ("render_rings", "broken", "rival"):
        sys.modules.pop(name, None)


def test_only_the_flag_loads_a_file_and_a_recipe_names_what_it_lacks():
    plugin = save_blot()
    assert "add --plugin" in run(save(SCENE), status=2).stderr
    assert run("scene.yaml", *plugin).stdout.splitlines() == [str(Path("output/scene.png"))]
    message = run("output/scene.png", "-o", "again.png", status=2).stderr
    assert 'the mark "blot", from the plugin "random.py"' in message
    assert "warning" not in run("output/scene.png", *plugin, "-o", "again.png").stderr
    assert Path("again.png").read_bytes() == Path("output/scene.png").read_bytes()
    assert "another version" in run("output/scene.png", *save_blot("blue"), "-o", "b.png").stderr


def test_resume_renders_again_after_a_plugin_or_its_helper_changes():
    run(save(SCENE), *save_blot())
    assert "skipped 1" in run("scene.yaml", *save_blot(), "--resume").stderr
    assert "skipped 0" in run("scene.yaml", *save_blot("tan"), "--resume").stderr
    assert middle() == [210, 180, 140]


def test_lists_the_schema_and_print_know_plugins():
    plugin = ("--plugin", save(STARS, "stars.py"))
    for what, line in [
        ("marks", "A diamond"),
        ("fields", "Rises along"),
        ("functions", "Steps of"),
    ]:
        assert line in run("--list", what, *plugin).stdout.splitlines()[-1]
    assert "the mark diamonds" in run("--list", "plugins", *plugin).stdout
    schema = json.loads(run("--schema", *plugin).stdout)
    validator = jsonschema.Draft7Validator(schema)
    assert validator.is_valid({"layers": [{"mark": "diamonds", "size": 1}]})
    assert not validator.is_valid({"layers": [{"mark": "diamonds", "rays": 1}]})
    printed = run(save({"layers": ["diamonds"]}), "--print", *plugin).stdout
    assert printed.startswith("# Needs the plugin stars.py\n")
    assert "size: 0.4" in printed


@pytest.mark.slow
@pytest.mark.parametrize("threads", [1, 2], ids=["fork", "spawn"])
def test_a_sweep_runs_in_workers(monkeypatch, threads):
    monkeypatch.setattr(threading, "active_count", lambda: threads)
    run(save({**SCENE, "sweep": {"layers.blot.size": [0, 9]}}), *save_blot(), "--jobs", 2)
    assert middle("output/scene/size=9.png") == [255, 0, 0] != middle("output/scene/size=0.png")


@pytest.mark.slow
@not_on_windows
def test_a_plugin_may_start_a_process_of_its_own_in_a_worker():
    plugin = """
import multiprocessing, os, render

@render.field
def elsewhere(x):
    helper = multiprocessing.get_context("fork").Process(target=os._exit, args=(3,))
    helper.start()
    helper.join()
    return x * helper.exitcode
"""
    scene = {"simulation": {"limit": 3}, "layers": [{"color": {"by": "elsewhere"}}]}
    save({**scene, "sweep": {"simulation.start": [1, 2]}, "outputs": {"size": 8}})
    run("scene.yaml", "--plugin", save(plugin, "helper.py"), "--jobs", 2)


@pytest.mark.slow
@not_on_windows
def test_watch_loads_a_plugin_again_and_survives_its_mistakes():
    process = start(save(SCENE), *save_blot(), "--watch")
    try:
        wait_until(lambda: middle() == [255, 0, 0])
        save("INK = (", "code/inks.py")
        wait_until(lambda: "inks.py:1" in process.stderr.readline())
        save("INK = 'blue'", "code/inks.py")
        wait_until(lambda: middle() == [0, 0, 255])
    finally:
        process.send_signal(signal.SIGINT)
        process.communicate()


def controls_in(control):
    yield control
    for child in control.get("children", ()):
        yield from controls_in(child)


@not_on_windows
@pytest.mark.slow
def test_the_studio_has_controls_for_a_plugin_and_follows_its_file():
    def controls(address, **body):
        status, answer = call(address, "api/scene", {"text": "layers: [diamonds, path]", **body})
        assert status == 200, answer
        found = controls_in({"children": json.loads(answer)["controls"]})
        return {control.get("path"): control for control in found}

    with studio(save("layers: [diamonds]"), "--plugin", save(STARS, "stars.py")) as address:
        found = controls(address)
        size = found["layers.diamonds.size"]
        assert (size["type"], size["range"][:2], size["canKey"]) == ("number", [0, 1.2], True)
        assert size["rank"] is not None
        assert found["layers.diamonds.color"]["type"] == "colour"
        assert "diamonds" in found["layers"]["options"]
        assert "saddle" in found["layers.path.color.by"]["options"]
        save(STARS + "\nmistake", "stars.py")
        call(address, "api/disk", {})
        assert b"NameError" in call(address, "api/scene", {"text": "layers: [diamonds]"})[1]
        save(STARS.replace("0.4", "0.25"), "stars.py")
        call(address, "api/disk", {})
        assert controls(address)["layers.diamonds.size"]["value"] == 0.25


def test_installed_plugins_are_not_touched_until_a_name_is_missing(site):
    install_rings(site)
    install(site, "broken", {"broken.py": "import sys\nsys.exit('no')"}, {"a": "broken"})
    run(save({"layers": [{"color": {"by": "abs(x) + pi"}}]}), "--check")
    assert registry._state.failures is None
    assert "warning" not in run(RINGS / "rings.yaml", "--size", 40, "-o", "a.png").stderr
    assert len(np.unique(pixels("a.png"))) > 50
    assert "broken.py:2" in run(save({"layers": ["lost"]}), status=2).stderr
    listed = run("--list", "plugins")
    assert listed.stdout.startswith("render-rings")
    assert "cannot load the installed plugin broken" in listed.stderr


def test_an_entry_point_may_name_extras(site):
    source = (RINGS / "render_rings.py").read_text()
    install(site, "with-extras", {"with_extras.py": source}, {"a": "with_extras [fast]"})
    run(save({"layers": ["ripples"]}), "--check")


def test_two_installed_plugins_with_one_name_are_not_chosen_between(site):
    install_rings(site)
    install(site, "rival", {"rival.py": (RINGS / "render_rings.py").read_text()}, {"a": "rival"})
    assert "render-rings and rival" in run(save({"layers": ["ripples"]}), status=2).stderr
    run("scene.yaml", "--check", "--plugin", RINGS / "render_rings.py")


def test_the_collatz_example_writes_its_sequence():
    folder = ROOT / "examples/collatz"
    run(folder / "collatz.yaml", "--plugin", folder / "collatz.py", "--size", 40)
    assert Path("output/b364247.txt").read_text().splitlines()[-1] == "511 6619"


def test_the_truchet_examples_arcs_meet_at_the_middles_of_the_sides():
    folder = ROOT / "examples/truchet"
    arguments = ("--plugin", folder / "truchet.py", "--set", "camera={span: 4, center: [0, 0]}")
    run(folder / "truchet.yaml", *arguments, "--size", 160, "-o", "a.png")
    is_inked = (pixels("a.png") != (0x10, 0x18, 0x2B)).any(axis=-1)
    assert is_inked[40::40, 20::40].all()
    assert is_inked[20::40, 40::40].all()
    assert not is_inked[20::40, 20::40].any()


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("@render.mark\ndef dots(draw, run): ...", "a.py:3:1: the mark dots has a built-in name"),
        ("@render.field\ndef Prime(x): ...", "built-in name"),
        ("@render.function\ndef exits(x): ...", "built-in name"),
        ("@render.mark\ndef a(draw, run, size=1): ...", "a * before any settings"),
        ("@render.mark\ndef a(draw, run, *, size: float): ...", "no default"),
        ("@render.mark\ndef a(draw, run, *, size=[1]): ...", "annotate it as"),
        ("@render.mark\ndef a(draw, run, *, glow=1): ...", "every layer has already"),
        ("@render.mark\ndef a(draw, run, *, shapes=1): ...", "cannot have a setting called"),
        ("@render.mark\ndef a(d, r, *, ink: render.Color = 'glod'): ...", 'mean "gold"'),
        ("@render.field\ndef a(*x): ...", "fixed list"),
        ("render.function(lambda x: x)", "use def"),
        ("@render.mark()\ndef a(draw, run): ...", "remove the brackets"),
        ("def a(:", "a.py:2:7: cannot load the plugin a.py: SyntaxError"),
        ("import nothing_of_the_kind", "a.py:2:1: cannot load the plugin a.py: ModuleNotFound"),
    ],
)
def test_a_plugin_that_cannot_work_is_refused_at_its_own_line(source, words):
    plugin = save(f"import render\n{source}\n", "a.py")
    assert words in run("wavy", "--check", "--plugin", plugin, status=2).stderr


def test_a_plugin_that_is_given_as_a_scene_is_explained():
    assert "add --plugin stars.py" in run(save(STARS, "stars.py"), status=2).stderr


def test_a_missing_file_and_an_empty_one_are_explained():
    save("", "stars.py")
    assert 'mean "stars.py"' in run("wavy", "--check", "--plugin", "star.py", status=2).stderr
    assert "defines nothing" in run("wavy", "--check", "--plugin", "stars.py").stderr
