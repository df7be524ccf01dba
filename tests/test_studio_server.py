"""The studio's routes and guards, against a studio that each test starts itself."""

import codecs
import http.client
import json
import socket
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest
from browser import studio
from helpers import ROOT, files, run, save

import render
from render.scene.loading import load_text
from render.studio import editing
from render.studio.controls import controls


def call(address, route, body=None, headers=None, path=None):
    parts = urlsplit(address)
    connection = http.client.HTTPConnection(parts.netloc, timeout=60)
    data = None if body is None else json.dumps(body)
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
        for route, body in (("", None), ("main.js", None), ("api/disk", {})):
            assert call(address, route, body, {"Origin": f"http://{parts.netloc}"})[0] == 200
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
                status, answer = call(address, f"api/{route}", {"text": text, "version": version})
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


@pytest.mark.parametrize(
    ("before", "edit", "after"),
    [
        (
            "simulation: walk  # mine\n",
            {"path": "reveal", "yaml": "50%"},
            "simulation: walk  # mine\nreveal: 50%\n",
        ),
        (
            "Canvas:\n    Margin: 1%\n",
            {"path": "canvas.background", "value": "#001100"},
            'Canvas:\n    Margin: 1%\n    background: "#001100"\n',
        ),
        (
            "canvas: { background: 001100 }\nreveal: 1\n",
            {"path": "reveal", "value": 2},
            "canvas: { background: 001100 }\nreveal: 2\n",
        ),
        (
            "extends: wavy\n",
            {"path": "layers.path.width", "value": 0.1},
            "extends: wavy\nset:\n  layers.path.width: 0.1\n",
        ),
        ("set: {reveal: 1}\n", {"path": "reveal", "value": 2}, "set: {reveal: 2}\n"),
        (
            "layers:\n- dots  # a\n- path  # b\n",
            {"path": "layers", "move": [1, 0]},
            "layers:\n- path  # b\n- dots  # a\n",
        ),
        (
            "layers: [path]\n",
            {"path": "layers", "add": "path"},
            "layers: [path, {mark: path, name: path2}]\n",
        ),
    ],
)
def test_an_edit_touches_only_its_own_line(before, edit, after):
    assert editing.apply(before, Path("scene.yaml"), edit) == after


def flattened(described):
    return [c for control in described for c in (control, *flattened(control.get("children", [])))]


@pytest.mark.parametrize(
    "name", ["wavy-euclidean", "wavy-draw", "walk-5", "red-black-zoom", "poster"]
)
def test_every_slider_and_remove_button_of_a_preset_works(name):
    path = ROOT / f"configs/{name}.yaml"
    text, scene = path.read_text(), render.load(path)
    described = flattened(controls(scene._scene))
    for slider in (control for control in described if control["type"] == "number"):
        value = f"{slider['range'][1]:g}{slider.get('suffix', '')}"
        try:
            expected = scene.set({slider["path"]: value})
        except render.SceneError:  # such as a hold that is longer than the film
            continue
        edited = editing.apply(text, path, {"path": slider["path"], "yaml": value})
        assert load_text(edited, path).scene() == expected._scene
        assert edited.count("# ") == text.count("# ")
    shorter = load_text(editing.apply(text, path, {"path": "layers", "remove": 0}), path).scene()
    assert shorter.layers == scene._scene.layers[1:]
