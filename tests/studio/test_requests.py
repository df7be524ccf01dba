"""Ill-typed requests, the studio's own faults, the wording of messages, and line ends."""

import asyncio
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from render.base.jit import Kernel
from render.batch.plan import planner
from render.sim.walk import rule_driver, rule_kernel
from render.studio.controls.wording import for_export_dialog, in_control_words
from render.studio.edit.revision import load_scene_text
from render.studio.preview import cancellation
from render.studio.preview.cancellation import CancellableRecorder, Cancelled
from render.studio.preview.painter import Preview
from render.studio.server import scene_routes
from render.studio.server.app import application
from render.studio.server.document import Document
from render.studio.server.line_ends import with_line_ends_of, with_unix_line_ends
from render.studio.server.state import Studio
from tests.support.helpers import files, save, wait_until

TEXT = "simulation: {limit: 9}\nanimation: {tracks: {layers.path.width: [0.1, 0.2]}}\n"


@pytest.fixture
def post():
    """Post to a studio's application with no socket, and return the status and the JSON."""
    app = application(Studio(Document(str(save(TEXT))), None), "token")

    def post(route, body):
        sent = []

        async def receive():
            return {"type": "http.request", "body": json.dumps(body).encode()}

        async def send(message):
            sent.append(message)

        scope = {"type": "http", "method": "POST", "path": f"/token/api/{route}"}
        asyncio.run(app({**scope, "headers": [], "query_string": b""}, receive, send))
        return sent[0]["status"], json.loads(sent[1]["body"])

    return post


def edit(**entries):
    return {"text": TEXT, "edits": [entries]}


def test_an_ill_typed_request_is_refused_with_the_entry_that_is_wrong(post):
    for route, body, named in (
        ("scene", [1], "object"),
        ("scene", {}, "`text`"),
        ("scene", {"text": 5}, "$.text"),
        ("scene", edit(value=1), "`path`"),
        ("scene", edit(path="layers", remove="first"), "$.edits[0].remove"),
        ("scene", {"text": TEXT, "time": float("nan")}, "$.time"),
        ("picture", {"text": TEXT, "room": [64]}, "$.room"),
        ("square", {"point": ["a", 1]}, "$.point[0]"),
        ("save", {"text": TEXT}, "`version`"),
        ("thumbnail", {}, "`preset`"),
        ("export", {"text": TEXT, "replace": "no"}, "$.replace"),
        ("disk", {"document": ["a"]}, "$.document"),
    ):
        status, answer = post(route, body)
        assert (status, named in answer["error"]["cause"]) == (400, True), answer


def test_a_request_for_something_that_is_not_there_is_not_our_fault(post):
    for route, body in (
        ("choices", {"text": TEXT, "of": "nothing"}),
        ("thumbnail", {"preset": "nothing"}),
        ("open", {}),
        ("export-plan", {"text": TEXT, "format": "pdf", "pages": "nothing"}),
        ("scene", edit(path="layers", remove=7)),
        ("scene", edit(path="layers", duplicate=7)),
        ("scene", edit(path="layers", move=[7, 0])),
        ("scene", edit(path="layers", look="nothing")),
        ("scene", edit(path="outputs", shape="nothing")),
        ("scene", edit(path="layers.path.width", ease=[7, "linear"])),
        ("scene", edit(path="layers.path.width", **{"move key": [7, 1]})),
        ("scene", edit(path="animation.captions", **{"move caption": [7, 1]})),
        ("scene", edit(path="", value=1)),
    ):
        status, answer = post(route, body)
        assert status == 422, (body, answer)


def test_a_null_index_removes_a_whole_track(post):
    _, answer = post("scene", edit(path="layers.path.width", unkey=None))
    assert "0.2" not in answer["text"]


def test_an_internal_exception_is_logged_and_reported_as_ours(post, monkeypatch, caplog):
    monkeypatch.setattr(scene_routes, "timeline", lambda *_: {}["oops"])
    status, answer = post("scene", {"text": TEXT})
    assert (status, answer["error"]["cause"]) == (500, "internal error: KeyError: 'oops'")
    assert "not in your scene" in answer["error"]["fix"]
    assert "Traceback" in caplog.text
    assert "in edit_scene" in caplog.text


def test_a_search_shows_its_progress_and_keeps_its_files_from_other_exports(post, monkeypatch):
    has_searched, may_go_on = threading.Event(), threading.Event()
    score_variants = planner.score_variants

    def held(*arguments):
        scores = score_variants(*arguments)
        has_searched.set()
        may_go_on.wait(30)
        return scores

    monkeypatch.setattr(planner, "score_variants", held)
    text = "sweep: {simulation.limit: [3, 4, 5, 6]}\nsort: moves\ntop: 1\noutputs: json"
    _, started = post("export", {"text": text})
    assert has_searched.wait(30)
    (running,) = post("exports", {})[1]["exports"]
    assert (running["task"], running["share"]) == ("Searching", 0.75)
    assert "another export" in post("export", {"text": text})[1]["error"]["cause"]
    may_go_on.set()
    wait_until(lambda: not post("export-status", {"export": started["id"]})[1]["running"])
    assert len(files("output")) == post("export-plan", {"text": text})[1]["count"] == 3


def test_an_edit_is_answered_in_the_words_of_the_controls_and_the_yaml_in_its_own(post):
    _, answer = post("scene", edit(path="canvas.margin", yaml="wide"))
    assert answer["error"]["cause"].startswith("Page › Margin")
    _, answer = post("scene", {"text": "canvas: {margin: wide}"})
    assert answer["error"]["cause"].startswith("canvas.margin")


@pytest.mark.parametrize(
    ("message", "reworded"),
    [
        (
            "the track of layers.path.color.wave.phase.",
            "the track of Path › Colour › Waves › Shift.",
        ),
        ("shots.1.layers.0.opacity must be", "Shot 2 › Layer 1 › Opacity must be"),
        ("simulation.factions.red.piece is", "Game › Red › Piece is"),
        ("reveal must be a number", "Shown must be a number"),
        ("/home/me/a.yaml:3: outputs.svg.dpi has no effect", "SVG › Dpi has no effect"),
        ("raise max_bytes for my_film.mp4", "raise Size limit for my_film.mp4"),
        ("add layers: [cells], or remove camera.lens", "add a Cells layer, or remove View › Lens"),
        ("use fps: 33.3, the nearest that works", "set Fps to 33.3, the nearest that works"),
        ("add board: {first: 0}", "set the board's Counts from to 0"),
        ("use sweep: or shots: to vary it", "use shots to vary it"),
        ("add it at the top level, like data: values.csv", "choose a Photo or table, under Game"),
        ("give each a name, like name: small", "give each a name, like small"),
        ("the chequer needs of: board", "the chequer needs Of which set to board"),
        ("use a smaller size or fewer --jobs", "use a smaller size"),
        (
            'write it like board: {kind: custom, label: "x + y"}',
            "give Each label a formula, like x + y",
        ),
        ('"use fps: 5" is too long', None),
        ("cannot read /home/me/art/photo.png", "cannot read photo.png"),
        ('sound.wav, data.csv, canvas.png and "canvas.margin" at 110/3', None),
    ],
)
def test_paths_become_titles_and_the_users_own_words_stay(message, reworded):
    assert in_control_words(message) == (reworded or message)


def test_the_gallery_describes_every_preset_with_no_options(post):
    for preset in post("start", {})[1]["presets"]:
        assert preset["about"] and "--" not in preset["about"]


def test_the_export_dialog_names_its_own_fields():
    assert for_export_dialog("move that, or choose another name with -o") == (
        "move that, or give another Name"
    )


def test_a_newer_picture_does_not_wait_for_the_compiler(monkeypatch):
    release = threading.Event()

    def compile_slowly(*_):
        release.wait(60)

    monkeypatch.setattr(Kernel, "_compile", compile_slowly)
    monkeypatch.setattr(rule_driver, "_WALK", Kernel(rule_kernel.walk))
    monkeypatch.setattr(rule_driver, "pace", lambda *_: (True, 100))
    preview = Preview()
    with_rule, plain = (
        load_scene_text(f"simulation: {{limit: 9, {rule}}}", Path("scene.yaml"))[1]
        for rule in ("rank: exits", "")
    )
    with ThreadPoolExecutor() as threads:
        try:
            slow = threads.submit(preview.paint, with_rule, (16, 16), None)
            wait_until(lambda: "Compiling" in preview.status.get("task", ""))
            assert preview.paint(plain, (16, 16), None).png.startswith(b"\x89PNG")
            assert isinstance(slow.exception(), Cancelled)
        finally:
            release.set()


def test_compiling_does_not_count_towards_a_timeout(monkeypatch):
    clock = SimpleNamespace(monotonic=lambda: 0)
    monkeypatch.setattr(cancellation, "time", clock)
    recorder = CancellableRecorder(lambda: False, timeout=6)
    recorder.wait_for_compiler(lambda: setattr(clock, "monotonic", lambda: 10))
    assert recorder.seconds_left == 6


@given(st.lists(st.sampled_from(["\n", "\r\n", "\r"]), min_size=1, max_size=8), st.data())
def test_a_changed_line_leaves_every_line_end_as_it_was(ends, data):
    original = "".join(f"line {number}{end}" for number, end in enumerate(ends))
    changed = f"line {data.draw(st.integers(0, len(ends) - 1))}"
    edited = with_unix_line_ends(original).replace(changed, "other")
    assert with_line_ends_of(original, edited) == original.replace(changed, "other")
