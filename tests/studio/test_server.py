"""The studio's routes and guards, against a studio that each test starts itself."""

import codecs
import http.client
import json
import socket
import subprocess
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import psutil
import pytest
from PIL import Image
from starlette.responses import Response

from render.studio.server.app import ROUTES
from render.studio.server.listener import RequestGuard
from tests.support.browser import studio
from tests.support.helpers import FFMPEG, ROOT, files, run, save, wait_until


def call(address, route, body=None, headers=None, path=None):
    parts = urlsplit(address)
    connection = http.client.HTTPConnection(parts.netloc, timeout=60)
    data = body if body is None or isinstance(body, bytes) else json.dumps(body)
    connection.request(
        "GET" if body is None else "POST", (path or parts.path) + route, data, headers or {}
    )
    response = connection.getresponse()
    return response.status, response.read()


def test_only_its_own_page_is_answered():
    with studio(save("simulation: walk")) as address:
        parts = urlsplit(address)
        listening = [c.laddr.ip for c in psutil.net_connections() if c.laddr.port == parts.port]
        assert set(listening) == {"127.0.0.1"}
        every = [(f"api/{name}", {}) for name in (*ROUTES, "drop")]
        for route, body in (("", None), ("main.js", None), ("api/download", None), *every):
            assert call(address, route, body, {"Origin": f"http://{parts.netloc}"})[0] in (
                200,
                400,
                422,
            )
            assert call(address, route, body, path="/")[0] == 403
            assert call(address, route, body, path="/wrong/")[0] == 403
            assert call(address, route, body, {"Host": f"other.test:{parts.port}"})[0] == 403
            assert call(address, route, body, {"Origin": "http://other.test"})[0] == 403
        assert call(address, "../routes.py")[0] == 404
        assert call(address, "api/scene", [1])[0] == 400


def test_it_reads_and_writes_only_the_scenes_files_and_the_output_folder():
    save("canvas: {background: teal}", "art/base.yaml")
    save("private: words", "art/notes.yaml")
    with studio(save("extends: base.yaml", "art/scene.yaml")) as address:
        version = json.loads(call(address, "api/disk", {})[1])["version"]
        for text in ("extends: base.yaml", "extends: wavy"):
            assert call(address, "api/scene", {"text": text})[0] == 200
        for text in (
            "extends: notes.yaml",
            "extends: notes",
            "layers: [{mark: text, font: notes.yaml}]",
        ):
            for route in ("scene", "picture", "save", "export"):
                body = {"text": text, "version": version, "room": [16, 16]}
                status, answer = call(address, f"api/{route}", body)
                assert (status, b"only the scene's own files" in answer) == (422, True)
        assert call(address, "api/export", {"text": "outputs: [{name: ../up}]"})[0] == 422
        assert call(address, "api/open", {"preset": "art/notes.yaml"})[0] == 422
    assert files() == ["art/base.yaml", "art/notes.yaml", "art/scene.yaml"]


def test_save_keeps_the_files_encoding_line_ends_and_link():
    Path("real.yaml").write_bytes(codecs.BOM_UTF8 + "# é\r\nreveal: 5\r\n".encode())
    Path("scene.yaml").symlink_to("real.yaml")
    with studio("scene.yaml") as address:
        disk = json.loads(call(address, "api/disk", {})[1])
        call(
            address,
            "api/save",
            {"text": disk["text"].replace("5", "6"), "version": disk["version"]},
        )
        stale = call(address, "api/save", {"text": "reveal: 7", "version": disk["version"]})
    assert json.loads(stale[1])["saved"] is False
    assert Path("real.yaml").read_bytes() == codecs.BOM_UTF8 + "# é\r\nreveal: 6\r\n".encode()


def test_a_port_in_use():
    with socket.create_server(("127.0.0.1", 0)) as ours:
        done = run("wavy", "--studio", "--port", ours.getsockname()[1], status=1)
    assert "it is in use" in done.stderr


def ask(address, route, **body):
    status, answer = call(address, f"api/{route}", body)
    assert status == 200, answer
    return json.loads(answer)


def finished(address, **body):
    wait_until(lambda: not ask(address, "export-status", **body)["running"])
    return ask(address, "export-status", **body)


def test_the_released_routes_answer_as_they_did():
    with studio() as address:
        assert ask(address, "start")["disk"] is None
        disk = ask(address, "open", preset="walk-5")["disk"]
        assert ask(address, "start")["disk"] == disk == ask(address, "disk")
        scene = ask(address, "scene", text=disk["text"], edits=[{"path": "reveal", "yaml": "1"}])
        assert scene["text"].endswith("reveal: 1\n")
        (reveal,) = (control for control in scene["controls"] if control["path"] == "reveal")
        assert (reveal["label"], reveal["type"]) == ("reveal", "number")
        assert call(address, "api/picture", {"text": scene["text"], "room": [64, 64]})[
            1
        ].startswith(b"\x89PNG")
        assert call(address, "api/thumbnail", {"preset": "walk-5"})[1].startswith(b"\x89PNG")
        assert ask(address, "square", point=[2, -1]) == {"label": 10, "x": 2, "y": -1, "step": 1}
        for _ in range(2):  # with no name and no question
            ask(address, "export", text=scene["text"], format="jpg", size="32")
            assert finished(address)["files"] == ["output/walk-5.jpg"]
        assert ask(address, "save", text=scene["text"], version=disk["version"])["saved"]
    assert files() == ["output/walk-5.jpg", "walk-5-copy.yaml"]


def test_the_readout_gives_a_custom_boards_labels():
    board = "{kind: custom, size: 5, label: 10*x - 100*y, where: x != 1}"
    text = f"simulation: {{kind: walk, board: {board}, limit: 0}}"
    with studio(save(text)) as address:
        status, answer = call(address, "api/picture", {"text": text, "room": [16, 16]})
        assert status == 200, answer
        assert ask(address, "square", point=[2, -1]) == {"label": 120, "x": 2, "y": -1}
        assert ask(address, "square", point=[1, 0]) == {}


def test_a_choice_for_a_huge_game_is_sketched_on_its_middle():
    text = "simulation: {kind: factions, window: 1000001}\n"
    with studio(save(text)) as address:
        paper, beads = (
            call(
                address,
                "api/thumbnail",
                {"text": text, "edits": [{"path": "layers", "look": look}]},
            )
            for look in ("Paper", "Beads")
        )
    assert paper[1].startswith(b"\x89PNG")
    assert b"a row for each" in beads[1]


def drop(address, name, data):
    status, answer = call(address, f"api/drop?{urlencode({'name': name})}", data)
    return status, json.loads(answer)


def test_a_dropped_file_is_checked_and_replaces_nothing():
    save("simulation: {limit: 9}", "art/scene.yaml")
    save("ffffff\n000000", "art/sea.hex")
    with studio("art/scene.yaml") as address:
        assert drop(address, "sea.hex", b"264653\n2a9d8f") == (200, {"name": "sea-2.hex"})
        assert drop(address, "sea.hex", b"264653\n2a9d8f") == (200, {"name": "sea-2.hex"})
        assert drop(address, "../..\\my: #1.CSV", b"1\n10\n3") == (200, {"name": "my-1.csv"})
        for name, cause in (
            ("a.ttf", "a.ttf is not a font"),
            ("a.mp3", "a.mp3 is not a sound"),
            ("a.png", "a.png is not a"),
            ("a.yaml", "is not a font, a palette"),
            ("a.gpl", "is not a colour"),
        ):
            status, answer = drop(address, name, b"plain words")
            assert (status, cause in str(answer["error"])) == (422, True), answer
        too_large = {"Content-Length": "100000001"}
        assert call(address, "api/drop?name=a.ttf", b"", too_large)[0] == 403
        assert call(address, "api/scene", {"text": "layers: [{color: sea.hex}]"})[0] == 422
        assert call(address, "api/scene", {"text": "layers: [{color: sea-2.hex}]"})[0] == 200
    assert files() == ["art/my-1.csv", "art/scene.yaml", "art/sea-2.hex", "art/sea.hex"]
    assert Path("art/sea.hex").read_text() == "ffffff\n000000"


def test_each_use_of_each_sort_of_file_draws():
    subprocess.run(
        [FFMPEG, "-f", "lavfi", "-i", "sine=d=1", "tone.wav"], capture_output=True, check=True
    )
    Image.new("RGB", (4, 4), "red").save("logo.png")
    given = {
        "face.ttf": (ROOT / "render/fonts/DejaVuSans-Bold.ttf").read_bytes(),
        "sea.hex": b"264653\n2a9d8f",
        "b.txt": b"1 1\n2 10\n3 3\n",
        "tone.wav": Path("tone.wav").read_bytes(),
        "talk.srt": b"1\n00:00:00,000 --> 00:00:01,000\nHello\n",
        "logo.png": Path("logo.png").read_bytes(),
    }
    with studio(save("simulation: walk", "art/scene.yaml")) as address:
        for name, data in given.items():
            assert drop(address, name, data) == (200, {"name": name})
            for text in ("simulation: {limit: 9}", "simulation: {window: 9}"):
                uses = ask(address, "uses", name=name, text=text)["uses"]
                assert len(uses) == 1 + (name in ("b.txt", "logo.png"))
                for use in uses:
                    used = ask(address, "scene", text=text, edits=use["edits"])["text"]
                    assert name in used
                    assert call(address, "api/picture", {"text": used, "room": [64, 64]})[0] == 200


def test_only_what_an_export_wrote_can_be_downloaded():
    with studio(save("simulation: {limit: 3}")) as address:
        document = ask(address, "disk")["id"]
        assert call(address, "api/export", {"text": "reveal: 1", "name": "../up"})[0] == 422
        ask(address, "export", text="reveal: 1", format="csv", name="mine")
        finished(address)
        download = f"api/download?document={document}&file="
        assert call(address, download + "0") == (200, Path("output/mine.csv").read_bytes())
        assert call(address, download + "0.0")[0] == 200
        assert call(address, "api/disk", {"\ud800": 1})[0] == 400
        assert {call(address, download + other)[0] for other in ("1", "-1", "scene.yaml")} == {
            400,
            422,
        }
        assert call(address, "api/draft", {"text": "a", "version": "", "tab": "../up"})[0] == 422
    assert files() == ["output/mine.csv", "scene.yaml"]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["wavy", "red-black-9", "triptych"])
@pytest.mark.long
def test_every_choice_has_a_picture_and_variations_differ(name):
    with studio(name) as address:
        text = ask(
            address,
            "scene",
            text=ask(address, "disk")["text"],
            edits=[{"path": "simulation.limit", "value": 60}],
        )["text"]
        for kind in ("looks", "palettes", "variations"):
            choices = ask(address, "choices", text=text, of=kind, seed=1)["choices"]
            answers = [
                call(address, "api/thumbnail", {"text": text, "edits": item["edits"]})
                for item in choices
            ]
            assert {status for status, _ in answers} == {200}
            assert len(set(answers)) == len(choices) >= 6
        assert len(choices) == 9
        assert choices != ask(address, "choices", text=text, of="variations", seed=2)["choices"]


@pytest.mark.parametrize(("port", "status"), [(80, 200), (8416, 403)])
def test_a_browser_names_no_port_if_that_is_80(port, status):
    headers = [(b"host", b"localhost"), (b"origin", b"http://localhost")]
    scope = {"type": "http", "path": "/token/", "raw_path": b"/token/", "headers": headers}
    sent = []

    async def send(message):
        sent.append(message)

    # Nothing in it waits, so the first step of the coroutine is also its last.
    with pytest.raises(StopIteration):
        RequestGuard(Response(), port, "token")(scope, None, send).send(None)
    assert sent[0]["status"] == status
