"""A scene that exceeds a limit is refused with a message that names the limit."""

import re

import pytest

import render
from render.base import limits
from tests.support.helpers import files, not_on_windows, picture, run, run_process, save
from tests.support.past_limits import AFTER_A_LARGE_RUN, WHEN_CHECKED, WHEN_RENDERED, scene_text

ALIASES = "x-0: &a0 [1, 1, 1, 1, 1, 1, 1, 1, 1]\n" + "".join(
    f"x-{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12)
)
FAR_PAST = {
    "NESTING": "layers: " + "[" * 5000,
    "VALUES": ALIASES,
    "MOVES": "simulation: {limit: 1e9, backtrack: true}",
    "STILL_SIDE": "outputs: [{size: A0, dpi: 9600}]",
    "VARIANTS": "sweep: {canvas.margin: &a {to: 0.4, steps: 1e6}, camera.rotate: *a}",
}
JUST_PAST = WHEN_CHECKED | WHEN_RENDERED | AFTER_A_LARGE_RUN
# These are not met by a scene's text, or give a warning and no error.
OTHER_LIMITS = {
    *["ARRAY_NUMBERS", "DROPPED_BYTES", "STUDIO_SOUND_SECONDS", "DOCUMENT_RECIPE"],
    *["LABELS_OFF_BOARD", "SQUARES_IN_PLAY", "LABELS", "BOARD_CELLS"],
}


def message_of(name):
    limit = getattr(limits, name)
    return f"limit of {limit.most:,} {limit.what}"


def test_every_limit_has_a_case():
    stated = {name for name, value in vars(limits).items() if isinstance(value, limits.Limit)}
    assert stated == {*JUST_PAST, *OTHER_LIMITS}


@pytest.mark.parametrize(
    ("name", "case"), [*WHEN_CHECKED.items(), *FAR_PAST.items()], ids=[*WHEN_CHECKED, *FAR_PAST]
)
def test_checking_a_scene_names_the_limit_that_it_is_past(name, case):
    assert message_of(name) in run(save(scene_text(case)), "--check", status=2).stderr


@pytest.mark.parametrize("name", WHEN_RENDERED)
def test_a_render_names_the_limit_that_it_passes_and_writes_nothing(name):
    assert message_of(name) in run(save(WHEN_RENDERED[name]), status=2).stderr
    assert files() == ["scene.yaml"]


@pytest.mark.long
@not_on_windows
@pytest.mark.parametrize("name", JUST_PAST)
def test_a_refusal_needs_little_memory_and_time(name):
    import resource

    gigabytes, seconds = (4, 60) if name in AFTER_A_LARGE_RUN else (2, 10)

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (gigabytes << 30, gigabytes << 30))
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))

    scene = save(scene_text(JUST_PAST[name]))
    assert message_of(name) in run_process(scene, "--jobs", 1, status=2, preexec_fn=cap).stderr


def test_the_limit_on_pages_counts_only_the_top_of_a_sweep(monkeypatch):
    monkeypatch.setattr(limits, "PAGES", limits.PAGES._replace(most=2))
    scene = {"sweep": {"reveal": [1, 2, 3]}, "sort": "moves", "outputs": {"pages": "variants"}}
    scene["outputs"]["format"] = "pdf"
    assert "limit of 2 pages" in run(save(scene), "--check", status=2).stderr
    run(save({**scene, "top": 2}), "--check")


def test_a_document_whose_recipe_is_too_long_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "DOCUMENT_RECIPE", limits.DOCUMENT_RECIPE._replace(most=500))
    output = {"format": "pdf", "size": 20, "pages": "variants"}
    scene = save({"simulation": {"limit": 3}, "sweep": {"reveal": [1, 2]}, "outputs": output})
    assert message_of("DOCUMENT_RECIPE") in run(scene, "--jobs", 1, status=2).stderr


@pytest.mark.parametrize(
    ("layer", "span", "words"),
    [
        ({"mark": "labels", "size": 1}, 502, "more than 250,000 squares are in view"),
        ({"mark": "dots", "of": "board"}, 2001, "more than 4,000,000 squares are in view"),
    ],
)
def test_too_many_squares_in_view_are_left_out_with_a_warning(layer, span, words):
    scene = {"simulation": {"limit": 1}, "camera": {"span": span}, "layers": [layer]}
    assert words in run(save(scene), "--format", "svg").stderr


def test_too_many_pens_are_blamed_on_a_layer():
    layers = [{"color": "red"}, {"mark": "dots", "name": "beads", "color": {"by": "step"}}]
    scene = {"simulation": {"limit": 30}, "layers": layers, "outputs": {"format": "svg", "pens": 1}}
    assert "in the layer beads, add steps: 4" in run(save(scene), status=2).stderr


def test_a_scene_from_python_that_holds_itself_is_refused():
    layers = []
    layers.append(layers)
    with pytest.raises(render.SceneError, match=message_of("NESTING")):
        render.load({"layers": layers})


@pytest.mark.parametrize(
    ("scene", "words"),
    [
        ("simulation: {start: 1e14, limit: 1}\nlayers: [{mark: path, of: spiral}]", "of memory"),
        ("simulation: {kind: factions, window: 200001}\nlayers: [dots]", "of memory"),
    ],
)
def test_a_job_too_large_for_any_machine_is_refused_with_an_estimate(scene, words):
    message = run_process(save(scene), status=1, timeout=30).stderr
    assert "needs about" in message
    assert words in message
    assert files() == ["scene.yaml"]


def test_a_job_too_large_for_the_disk_is_refused_with_an_estimate(monkeypatch):
    import shutil

    usage = shutil.disk_usage(".")._replace(free=10**6)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    with pytest.raises(render.RenderError, match=r"needs about 4.8 MB of disk, and 1 MB is free"):
        render.write(render.load("wavy"), "big.png", size=40_000)
    assert files() == []


@pytest.mark.parametrize(
    "layers",
    [
        [{"width": 0.8}],
        [{"width": "5px"}],
        ["fill"],
        [{"width": 0.8}, {"mark": "dots", "width": 9}],
    ],
)
def test_a_refused_wrap_says_by_how_much_and_names_a_span_that_works(layers):
    def scene(span):
        keys = {"symmetry": 12, "canvas": {"wrap": True}, "camera": {"span": span}}
        return {"simulation": {"limit": 40}, "layers": layers, **keys}

    with pytest.raises(render.SceneError) as refusal:
        picture(scene(0.2), 20)
    most, needed = re.search(r"of ([\d,]+) .* needs ([\d,]+)", refusal.value.cause).groups()
    assert int(needed.replace(",", "")) > int(most.replace(",", ""))
    span = float(re.search(r"such as ([\d.]+), or fewer symmetry.copies", refusal.value.fix)[1])
    picture(scene(span), 20)
    with pytest.raises(render.SceneError):
        picture(scene(span / 2), 20)


def test_a_span_that_is_found_from_a_sample_of_the_copies_works_for_them_all(monkeypatch):
    monkeypatch.setattr("render.engine.repetition._MOST_TRIAL_ITEMS", 0)
    few = limits.WRAPPED_ITEMS._replace(most=30_000)
    monkeypatch.setattr(limits, "WRAPPED_ITEMS", few)
    monkeypatch.setattr("render.engine.wrap_advice.WRAP_LIMITS", (few,))
    monkeypatch.setattr("render.engine.page.WRAP_LIMITS", (few,))
    scene = (
        "simulation: {limit: 500}\nsymmetry: 40\ncanvas: {wrap: true}\nlayers: [{width: 0.01}]\n"
    )
    with pytest.raises(render.SceneError) as refusal:
        picture(scene + "camera: {span: 1}", 100)
    span = re.search(r"such as ([\d.]+)", refusal.value.fix)[1]
    assert picture(scene + f"camera: {{span: {span}}}", 100).shape == (100, 100, 4)
