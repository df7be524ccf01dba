"""Scenes as people really type and save them give the clean scene's result."""

import codecs
import json
from pathlib import Path

import pytest
import yaml

import render
from tests.support.helpers import files, load, not_on_windows, run, save

CLEAN = """\
simulation: {kind: walk, limit: 1000000}
canvas:
  background: "#0b0d17"
  margin: 10%
camera: {rotate: -0.25}
layers:
  - mark: path
    color: {by: manhattan, palette: ['#112233', red]}
  - {mark: text, text: "Café × 2"}
outputs:
  - {format: png, size: 1920x1080}
"""
MERGED = CLEAN.replace("canvas:\n", "x-base: &base {margin: 10%}\ncanvas:\n  <<: *base\n")
SAVED = {
    "BOM": codecs.BOM_UTF8 + CLEAN.encode(),
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-16 big-endian": codecs.BOM_UTF16_BE + CLEAN.encode("utf-16-be"),
    "UTF-16 with no mark": CLEAN.encode("utf-16-le"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "non-breaking spaces": CLEAN.replace(" ", "\xa0"),
    "zero-width spaces": CLEAN.replace(": ", ": \u200b"),
    "curly double quotes": CLEAN.replace(' "', " “").replace('"', "”"),
    "curly single quotes": CLEAN.replace("'#112233'", "‘#112233’"),
    "typographic dashes": CLEAN.replace("- ", "– ").replace("-0.25", "−0.25"),
    "document marks": f"%YAML 1.1\n---\n{CLEAN}---\n",
    "a Markdown fence": f"```yaml\n{CLEAN}```\n",
    "full-width letters": CLEAN.replace("walk", "ｗａｌｋ").replace("manhattan", "ｍanhattan"),
    "an end mark": CLEAN + "...\n",
    "tabs after colons": CLEAN.replace(": ", ":\t").replace("\n", " \t\n"),
    "all indented": "  " + CLEAN.replace("\n", "\n  "),
    "anchors and merge keys": MERGED.replace("  margin: 10%\n", ""),
    "any case": CLEAN.replace("manhattan", "Manhattan")
    .replace("png", "PNG")
    .replace("canvas", "Canvas"),
    "a times sign": CLEAN.replace("1920x1080", "1920×1080"),
    "a spaced size": CLEAN.replace("1920x1080", "1920 X 1080 px"),
    "a spaced percentage": CLEAN.replace("10%", "10 %"),
    "an exponent": CLEAN.replace("1000000", "1e6"),
    "underscores": CLEAN.replace("1000000", "1_000_000"),
    "quoted numbers": CLEAN.replace("1000000", '"1000000"'),
    "JSON": json.dumps(yaml.safe_load(CLEAN), separators=(",", ":")),
    "JSON with tabs": json.dumps(yaml.safe_load(CLEAN), indent="\t"),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_saved_form_is_the_same_scene(form):
    data = SAVED[form]
    Path("saved.yml").write_bytes(data if isinstance(data, bytes) else data.encode())
    assert render.load("saved.yml") == load(CLEAN)


def test_curly_quotes_inside_text_are_kept():
    words = "He said: “go”"
    for typed in (f'"{words}"', f"|-\n    {words}"):
        scene = load(f"layers:\n- mark: text\n  text: {typed}\n")
        assert scene == render.load({"layers": [{"mark": "text", "text": words}]})


@pytest.mark.slow
@pytest.mark.parametrize(
    "name",
    ["my scene", pytest.param("a:b", marks=not_on_windows), "100%d", "été", "-x", "a.b", "$(x);'"],
)
def test_any_file_name_works(name):
    scene = {
        "simulation": {"limit": 9},
        "animation": {"duration": 0.1, "tracks": {"reveal": [0, 9]}},
        "outputs": [{"format": ending, "size": 32} for ending in ("png", "mp4", "gif")],
    }
    run(save(scene, f"{name}.yaml"), "-o", f"./{name}/")
    assert files(name) == [f"{name}.{ending}" for ending in ("gif", "mp4", "png")]
