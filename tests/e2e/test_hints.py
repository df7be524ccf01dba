"""Following the hint of an error or a warning mends the scene."""

# Each row of a table is kept on one line.
# ruff: noqa: E501

import re
import shutil
import wave
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageCms

import render
from render.base.errors import SourceLocation
from render.schema.nodes import Scalar
from render.schema.scalars import Integer, Number
from render.schema.sections import Section
from tests.support import cmyk_profile
from tests.support.helpers import ROOT, load, run, save
from tests.support.in_process import call_main

NUMBER = r"(-?[\d.]+)"
BY_DATA = "layers: [{mark: dots, color: {by: data}}]"
GAME = "simulation: {kind: factions, board: {size: 9}}"
SHOTS = "shots: [{duration: 0.1}, {duration: 0.7}]"  # As floats, these come to less than 0.8.

# Hints that give a value. Each row is a scene with a gap marked @, a bad value for the gap, and a
# pattern that finds in the hint the value to put there. Each of its groups is tried.
VALUES = [
    ("version: @", "one", r"write it like (.+)"),
    ("version: @", "7", r"write version: (\d+)"),
    ("canvas: {@: red}", "backgrund", r'did you mean "(\w+)"'),
    ("canvas: {background: @}", "clear", r'did you mean "(transparent)"'),
    ("layers: [{mark: path, color: @}]", "clear", r'did you mean "(transparent)"'),
    (f"{BY_DATA}\ndata: {{image: @}}", "carved_knight", r'did you mean "(.+)"'),
    (f"{BY_DATA}\ndata: @", "carved_knight", r"write (\{.*\})"),
    ("set: {@: red}", "background", r"use the path (\S+)"),
    ("panels: [{name: b}]\nset: {@: red}", "panels.b.background", r"use the path (\S+)"),
    ("animation: {tracks: {@: [red, blue]}}", "background", r"use the path (\S+)"),
    ("canvas: {background: @}", "[1, 0, 0]", r"like (\[.*?\]) or (\[.*?\])"),
    ("canvas: {background: @}", "[300, 0, 0]", r"like (\[.*\])"),
    ("canvas: {background: @}", '"rgb(1)"', r"like (rgb.*?\)), (hsl.*?\)) or (oklch.*\))"),
    ("canvas:\n  background: @", "#ff0000", r'write ("#\w+")'),
    ("layers: [{mark: path, opacity: @}]", "50", r"did you mean (\d+%)"),
    ("layers: [{mark: path, opacity: @}]", "3deg", r"like (\S+) or (\S+)"),
    ("animation: {shutter: @, tracks: {reveal: [0, 9]}}", "180", r"angle of 180°, write (0\.5)$"),
    ("animation: {shutter: @, tracks: {reveal: [0, 9]}}", "90deg", r"write (0\.25)$"),
    ("animation: {shutter: @, tracks: {reveal: [0, 9]}}", "45", r"mean (45%).* write (0\.125)$"),
    ("sound: {file: music.mp3, volume: @}", "-20dB", r"write (0\.1)$"),
    ("layers: [{mark: path, width: @}]", "-1", rf"use {NUMBER} at least"),
    ("layers: [{mark: path, width: @}]", "-1mm", r"such as (\w\S+), (\S+) or (\S+)"),
    ("layers: [{mark: path, color: {by: step, domain: @}}]", "[1, 1]", r"like (\[.*\])"),
    ("layers: [{mark: dots, color: {by: '@'}}]", "1 / x", r"as in (.+)"),
    ("layers: [{mark: dots, color: {by: '@'}}]", "log(x)", r"as in (.+)"),
    ("layers: [{mark: fill, color: {by: @}}]", "step", r"use (\w+), (\w+)"),
    ("layers: [{mark: text, text: '@'}]", "{moves:q}", r"write (\S+) for thousands, (\S+) for leading zeros, (\S+) for two decimals, or (\S+)"),
    ("layers: [{mark: text, text: a, font: sans, weight: @}]", "300", r"has (\d+), (\d+)"),
    ("layers: [{mark: text, text: a, at: @}]", "0", r"use (\d+) or higher"),
    ("layers: [{mark: text, name: a, text: a, below: @}, {mark: text, name: b, text: b}]", "z", r"of: (\w+)"),
    ("layers: [{mark: image, @}]", "opacity: 1", r"like (file: \S+)"),
    ("layers: [{mark: path, color: @}, legend]", "red", r"like (\{.*\})"),
    (f"{GAME}\nlayers: [@]", "path", r"marks (\w+), (\w+) or (\w+)"),
    (f"{GAME}\ncamera: {{center: @}}", "follow", r"like (\[.*\])"),
    (f"{BY_DATA}\n@", "", r"like (data: \S+)"),
    ("data: values.csv\nlayers: [{mark: dots, @}]", "opacity: 1", r"as (color: \{.*\}) would"),
    ("simulation: {start: @}", "0", r"start on (\d+)"),
    ("simulation: {piece: @}", "[0, 0]", r"like (\[.*\])"),
    ("simulation: {limit: @}", "2.5", r"use (\d+) or (\d+)"),
    ("simulation: {allow: '@'}", "1 / (x - 1)", r"like (if.+)"),
    ("simulation: {board: {kind: hex, size: @}}", "8", r"use (\d+) or (\d+)"),
    ("simulation: {kind: factions, window: @}", "8", r"use (\d+) or (\d+)"),
    ("simulation: {kind: factions, window: @}", "wide", r"like (.+)"),
    ("simulation: {kind: factions, window: 9, board: {size: @}}", "9", r"size to (\w+)"),
    ("simulation: {kind: factions, window: 9, factions: [@]}", "camel", r"write (\{.*\})"),
    ("simulation: {kind: factions, window: 9, factions: [{avoids: @}]}", "[none]", r"write (\[\])"),
    ("simulation: {kind: route, labels: [0, 2], @}", "", r"add (board: .*)"),
    ("simulation: {kind: route, file: three.csv, @}", "", r"like (columns: .*)"),
    ("simulation: {kind: route, file: four.csv, @}", "", r"like (columns: .*)"),
    ("simulation: {kind: route, file: misfit.csv, @}", "", r"like (columns: .*)"),
    ("animation: {tracks: {reveal: @}}", "3", r"like (\[.*\]), .* like (\{.*\})"),
    (f"{SHOTS}\nanimation: {{captions: {{@: a}}}}", "3", rf"use {NUMBER} at most"),
    (f"{SHOTS}\nlayers: [{{mark: path, until: @}}]", "3", rf"use {NUMBER} at most"),
    (f"{SHOTS}\noutputs: [{{size: 8, time: @}}]", "3", r"use (0.8) at most"),
    (f"{SHOTS}\noutputs: [{{format: mp4, range: [0, @]}}]", "3", rf"up to {NUMBER}"),
    ("shots: [{}, {duration: 1/3, dissolve: @}]", "3", rf"use {NUMBER} at most"),
    ("animation: {duration: 0.3}\nsound: {file: music.mp3, from: 0.1, fade: @}", "1", rf"use {NUMBER} at"),
    ("sound: {file: music.mp3, until: 0.3, fade: @}", "1", rf"use {NUMBER} at"),
    ("{sound: notes, outputs: [{format: mp4, loudness: @}]}", "14", r"use (-14)$"),
    ("sound: @", "{volume: 1}", r"like file: (\S+)"),
    ("sound: @", "{file: music.mp3, notes: major}", r"like (\[.*\])"),
    ("outputs: [{format: mp4, size: @}]", "101", r"use (\d+)"),
    ("outputs: [{format: mp4, size: @}]", "huge", r"like (\S+) or (\S+)$"),
    ("outputs: [{format: mp4, size: @}]", "A4", r"like (\S+) or (\S+)$"),
    ("outputs: [{format: mp4, size: '@'}]", "16:9", r"write (\S+)"),
    ("outputs: [{format: gif, size: '@'}]", "1:100", r"write (\S+)"),
    ("outputs: [{format: mp4, size: 3840x2160, fps: @}]", "60", r"use (\d+) at most"),
    ("outputs: [{format: gif, fps: @}]", "60", r"use fps: (\d+)"),
    ("layers: []\noutputs: [{format: svg, pens: true, pen: @}]", "0", r"like (\S+)"),
    ("outputs: [{size: A6, dpi: @}]", "fine", r"like (\S+) or (\S+)"),
    ("outputs: [{name: a.jpg, @}]", "", r"add (format: \w+)"),
    ("outputs: [png, {format: png, @}]", "size: 9", r"like (name: \w+)"),
    ("sweep: {reveal: [1, 2]}\ntop: 1\n@", "", r"like (sort: \w+)"),
    ("sweep: {simulation.piece: @}", "knight", r"like (\[.*?\])"),
    ("sweep: {'simulation.piece, layers.0.width': @}", "[camel]", r"like (\[.*\])"),
]  # fmt: skip

# Hints that say what to do. Each row is a bad scene, words of its hint, and the scene once mended.
ADVICE = [
    ("duration: 9", "indent it under animation", "animation: {duration: 9}"),
    ("canvas: {symmetry: 6}", "out of canvas, to the top level", "symmetry: 6"),
    ("set: {camera.symmetry: 6}", "out of camera, to the top level", "set: {symmetry: 6}"),
    ("animation: {captions: {0: a}, caption_style: {size: 5%}}", "to the top level", "{animation: {captions: {0: a}}, caption_style: {size: 5%}}"),
    ("layers: [{mark: path, color: {by: step, taper: 9}}]", "to layers.path", "layers: [{mark: path, color: {by: step}, taper: 9}]"),
    ("layers: [{mark: text, text: '$a_{10}$'}]", "add markup: true", "layers: [{mark: text, text: '$a_{10}$', markup: true}]"),
    ("simulation: {size: 9}", "indent it under board", "simulation: {board: {size: 9}}"),
    ("layers: [{mark: path, glow.radius: 1}]", "as layers.path.glow.radius", "{layers: [path], set: {layers.path.glow.radius: 1}}"),
    ("data: signature.png", "color: {by: data}", f"data: signature.png\n{BY_DATA}"),
    ("simulation: {kind: route, file: signature.png}", "data: signature.png", f"data: signature.png\n{BY_DATA}"),
    ("data: music.mp3", "use a .csv", f"data: values.csv\n{BY_DATA}"),
    ("simulation: {kind: route, file: signature.png}", "use a .csv", "simulation: {kind: route, file: values.csv}"),
    ("sound: values.csv", "use a .wav, .mp3", "sound: music.mp3"),
    ("sound: font.wav", "export it again", "sound: music.mp3"),
    ("outputs: [{format: tiff, profile: screen.icc}]", "remove profile", "outputs: [tiff]"),
    ("outputs: [{format: tiff, profile: screen.icc}]", "ask the print shop", "outputs: [{format: tiff, profile: press.icc}]"),
    ("layers: [{mark: text, name: a, text: a, below: b}]", "give the other text a name", "layers: [{mark: text, name: a, text: a, below: b}, {mark: text, name: b, text: b}]"),
    ("animation: {tracks: {seed: [1, 2]}}", "use sweep: or shots:", "{canvas: {grain: 0.1}, shots: [{seed: 1}, {seed: 2}]}"),
    ("animation: {tracks: {outputs.0.size: [8, 16]}}", "use sweep: to", "sweep: {outputs.0.size: [8, 16]}"),
    ("animation: {tracks: {sheet: [true, false]}}", "remove this track", "animation: {tracks: {}}"),
    ("{sound: music.mp3, animation: {tracks: {sound.0.skip: [0, 1]}}}", "only a sound's volume", "{sound: music.mp3, animation: {tracks: {sound.0.volume: [0, 1]}}}"),
    ("{sound: music.mp3, shots: [{}], animation: {tracks: {sound.0.fade: [0, 1]}}}", "sweep:", "{sound: music.mp3, shots: [{}], sweep: {sound.0.fade: [0, 1]}}"),
    ("{sound: music.mp3, animation: {tracks: {sound.music.volume: [0, 1]}}}", "add name: music", "{sound: {file: music.mp3, name: music}, animation: {tracks: {sound.music.volume: [0, 1]}}}"),
    ("sound: [music.mp3, {notes: major, duck: song}]", "add name: song", "sound: [{file: music.mp3, name: song}, {notes: major, duck: song}]"),
    ("{sound: notes, animation: {duration: sound}}", "give the scene one", "{sound: [notes, music.mp3], animation: {duration: sound}}"),
    ("{sound: music.mp3, shots: [{duration: sound}]}", "give the shot one", "shots: [{duration: sound, sound: music.mp3}]"),
    ("{sound: music.mp3, shots: [{}], animation: {duration: sound}}", "give a shot its own sound", "shots: [{duration: sound, sound: music.mp3}]"),
    ("sound: {file: music.mp3, from: 2, until: 1}", "later than from", "sound: {file: music.mp3, from: 1, until: 2}"),
    ("{sound: music.mp3, panels: [{sound: notes}]}", "top level", "{sound: [music.mp3, notes], panels: [{}]}"),
    ("panels: [{animation: {duration: 3}}]", "top level", "{panels: [{}], animation: {duration: 3}}"),
    ("{shots: [{duration: 1}], animation: {hold: 2}}", "shorter hold", "{shots: [{duration: 1}], animation: {hold: 0.5}}"),
    ("{shots: [{duration: 1}], sound: {file: music.mp3, from: 2}}", "the shot longer", "{shots: [{duration: 3}], sound: {file: music.mp3, from: 2}}"),
    ("animation: {tracks: {layers.0.glow.radius: [1, 2]}}", "give layers.0.glow a value", "{layers: [{mark: path, glow: 1}], animation: {tracks: {layers.0.glow.radius: [1, 2]}}}"),
]  # fmt: skip


@pytest.fixture(scope="module")
def assets(tmp_path_factory):
    """A folder with the files that the scenes and the hints name."""
    folder = tmp_path_factory.mktemp("assets")
    Image.new("RGB", (4, 4), "red").save(folder / "signature.png")
    with wave.open(str(folder / "music.mp3"), "wb") as file:  # ffmpeg goes by the contents.
        file.setparams((1, 1, 8000, 0, "NONE", ""))
        file.writeframes(np.random.default_rng(1).integers(64, 192, 16_000, np.uint8).tobytes())
    shutil.copy(ROOT / "render/fonts/DejaVuSans.ttf", folder / "font.wav")
    screen = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB"))
    (folder / "screen.icc").write_bytes(screen.tobytes())
    (folder / "press.icc").write_bytes(cmyk_profile.profile())
    save("1,5\n2,6\n", folder / "values.csv")
    save("0,0,0\n1,2,1\n", folder / "three.csv")
    save("0,1,0,0\n1,2,1,0\n", folder / "four.csv")
    save("label,x,y\n1,0,0\n99,1,0\n", folder / "misfit.csv")
    return folder


@pytest.fixture(autouse=True)
def beside_the_assets(assets, in_an_empty_folder, monkeypatch):
    monkeypatch.chdir(assets)


def complaints(text):
    """What a check and then a tiny drawing have to say against a scene."""
    if "simulation" not in text:  # A short walk is quicker to play and to draw.
        short = "simulation: {limit: 20}"
        text = f"{{{short}, {text[1:]}" if text.startswith("{") else f"{short}\n{text}"
    try:
        scene = load(text)
        done = run("scene.yaml", "--check", "-q")
        if "sweep" not in text:
            render.frame(scene, 64)
    except render.SceneError as error:
        return error.fix
    except AssertionError as refusal:  # Only planning the files found the fault.
        return str(refusal)
    return done.stderr


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(("scene", "bad", "pattern"), VALUES)
def test_the_value_that_a_hint_gives_is_accepted(scene, bad, pattern):
    hint = complaints(scene.replace("@", bad))
    found = re.search(pattern, hint)
    assert found, hint
    for value in found.groups():
        quoted = f'"{value}"' if re.match(r"\w+\(", value) and "'@'" not in scene else value
        assert complaints(scene.replace("@", quoted)) == ""


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(("bad", "advice", "mended"), ADVICE)
def test_the_advice_of_a_hint_works(bad, advice, mended):
    assert advice in complaints(bad)
    assert complaints(mended) == ""


PICTURE = "{mark: image, file: lost.png}"


@pytest.mark.parametrize(
    "scene",
    [
        f"layers: [path, {PICTURE}]",
        f"layers: [{PICTURE}, {PICTURE}]",
        f"layers: [{PICTURE}]\npanels: [{{}}, {{}}]",
        f"shots: [{{}}, {{add_layers: [{PICTURE}]}}]",
        "sound: [notes, lost.wav]",
    ],
)
def test_a_file_that_a_recipe_lacks_can_be_given_as_the_hint_says(scene):
    kept = {"lost.png": "signature.png", "lost.wav": "music.mp3"}
    for lost, original in kept.items():
        shutil.copy(original, lost)
    run(save(f"simulation: {{limit: 3}}\n{scene}"), "--size", 16, "-o", "made.png")
    for lost in kept:
        Path(lost).unlink()
    changes = []
    # The hint names one use of the file at a time.
    while (done := call_main(["made.png", "--check", *changes], {})).returncode:
        name, path = re.search(r'(?s)"(lost.\w+)".* --set (\S+)=PATH', done.stderr).groups()
        assert f"{path}={kept[name]}" not in changes
        changes += ["--set", f"{path}={kept[name]}"]
    assert changes


def sections(base=Section):
    for section in base.__subclasses__():
        yield section
        yield from sections(section)


@pytest.mark.parametrize("bad", ["many", "3deg", "3s"])
def test_every_number_accepts_its_own_examples(bad):
    place = SourceLocation("")
    tried = 0
    for name, declared in (item for section in sections() for item in section.settings.items()):
        value_type = getattr(declared.value_type, "inner", declared.value_type)
        if not isinstance(value_type, Number | Integer):
            continue
        try:
            value_type.read(Scalar(bad, place), name)
        except render.SceneError as error:
            for examples in re.findall("write it like (.*)", error.fix):
                for example in re.split(" or |, ", examples):
                    value_type.read(Scalar(example, place), name)
                    tried += 1
    assert tried > 100


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_budget_that_the_sound_alone_exceeds():
    def write(sound, max_bytes):
        output = {"format": "mov", "size": 8, "fps": 2, "quality": 1, "max_bytes": max_bytes}
        scene = {"simulation": {"limit": 1}, "animation": {"duration": 1}, "outputs": [output]}
        return render.write(render.load({**scene, "sound": sound}), "film.mov")

    with pytest.raises(render.RenderError, match=r"its sound alone is 19\d kB") as refusal:
        write("music.mp3", "50kB")  # A second of 16-bit stereo at 48 kHz is 192 kB.
    assert "smaller size" not in refusal.value.fix
    write("music.mp3", re.search(r"max_bytes to (\S+ kB)", refusal.value.fix)[1])
    write(re.search(r"sound: (\w+)", refusal.value.fix)[1], "50kB")
    assert Path("film.mov").stat().st_size <= 50_000
