"""What controls do to a scene's text, with no browser and no drawing."""

import random
from collections import defaultdict
from functools import cache
from pathlib import Path

import pytest
import yaml

import render
from render.base.errors import SceneError
from render.studio.controls.form import controls
from render.studio.edit.operations import apply_edit, apply_edits
from tests.support.effort import IS_LONG, only_if_long, seeds
from tests.support.helpers import ROOT, save
from tests.support.studio_edits import (
    LOADER,
    assert_is_set,
    flattened,
    identity_of,
    loader,
    made,
    presses,
)

PRESETS = sorted(path.stem for path in (ROOT / "configs").glob("*.yaml"))
FILE = Path("scene.yaml")
REFUSED_UNDER_A_LENS = ("layers.0.width", "layers.0.vector", "canvas.wrap")


@pytest.fixture
def quick_parser(monkeypatch):
    """Parsing would be a third of the time."""
    monkeypatch.setattr(yaml, "BaseLoader", LOADER)


def preset(name):
    return (ROOT / f"configs/{name}.yaml").read_text(encoding="utf-8").replace(".yaml", "")


def after(text, *edits):
    """The new text as plain data, and the notes."""
    text, notes = apply_edits(text, edits, loader(FILE))
    return yaml.safe_load(text), " ".join(notes)


def offered_edits(scene):
    """Every edit that the page offers, for the scene and for its last shot or panel."""
    edits = presses(scene)
    for parts in ("shots", "panels"):
        if count := len(getattr(scene, parts)):
            edits += presses(scene, (parts, count - 1))
    assert 0.8 * len(edits) > 100
    return edits


@cache
def edits_by_preset():
    """Give each distinct edit to just one of the presets that offer it, chosen at random.

    The usual run keeps one edit in eight.
    """
    offers = defaultdict(list)
    for name in PRESETS:
        scene = loader(FILE)(preset(name))[1]
        for edit in offered_edits(scene):
            if scene.camera.lens and edit["path"] in REFUSED_UNDER_A_LENS:
                continue
            offers[identity_of(edit, scene, name)].append((name, edit))
    chance = random.Random(0)
    chosen = defaultdict(list)
    for candidates in offers.values():
        # Short scenes are quicker to edit.
        name, edit = min(chance.choices(candidates, k=2), key=lambda offer: len(preset(offer[0])))
        if chance.random() < 1 / 8 or IS_LONG:
            chosen[name].append(edit)
    return chosen


@pytest.mark.slow
@pytest.mark.parametrize("name", PRESETS)
def test_every_menu_option_and_button_works(name, quick_parser):
    text, load = preset(name), loader(FILE)
    edits = edits_by_preset()[name]
    changed = 0
    for edit in edits:
        new_text = made(text, edit, load)
        changed += new_text != text
        if "value" in edit:
            assert_is_set(*load(new_text), edit["path"], edit["value"])
    assert changed >= 0.8 * len(edits) - 1


def test_a_lens_gives_way_to_a_look_or_a_game_that_it_cannot_draw():
    text = "simulation: {window: 9}\ncamera: {lens: 8}\n"
    assert after(text, {"path": "layers", "look": "Night"})[0]["camera"] == {"lens": 8}
    for edit in ({"path": "layers", "look": "Beads"}, {"path": "simulation.kind", "value": "walk"}):
        scene, notes = after(text, edit)
        assert "lens" not in scene.get("camera", {})
        assert "draws only cells" in notes


def test_an_edit_keeps_a_sweep_whose_first_variant_means_nothing():
    scene, notes = after(preset("armies"), {"path": "canvas.margin", "value": "6%"})
    assert (len(scene["simulation"]["factions"]), notes) == (3, "")


STYLES = {
    "block": """\
# Title.
---
simulation:   # the game
  kind: walk
  # Which piece.
  piece: knight

  limit: 300  # short
layers:
  # The line.
  - mark: path   # one
    color:
      hue: [0, 1]  # note

      # Loose.
      wave: {length: 110/3}
  # The ends.
  - dots  # two
  -
    mark: text
    text: |  # words
      Two lines,
      and {moves} moves.

# The film.
animation:
  duration: 4
  tracks:
    # Flowing.
    layers.path.color.wave.phase: [0, 1]  # once round
    reveal:
      0: 0   # nothing
      3: 100%
# The end.
""",
    "flow": """\
simulation: {kind: factions,   # a game
             board: {size: 21},
             factions: [{name: rose, avoids: [blue]},  # first
                        {name: blue, avoids: rose},  # second
                        ],
             }
layers: [cells,  # under
  {mark: text, name: title, text: "{rose} to {blue}", size: 3%}, # over
  {mark: text, below: title, text: 'It''s so'}]
canvas: { background: 001100 , margin: 5% }    # spaced
animation: {duration: 3, captions: {0: One, 2: Two}}  # last""",
    "inherited": """\
# A child.
extends: wavy-draw  # its parent
Canvas:
    Margin: 1%   # upper case, and four spaces
set:
    # Thin.
    layers.path.width: 0.1  # why
    simulation.limit: 200
""",
    "parts": """\
x-line: &line {mark: path, width: 0.2}   # shared
simulation: {limit: 99}
layers:
- *line  # an alias
- <<: *line  # merged
  name: second
  color: red
shots:
- name: one  # first shot
  duration: 2
  set: {layers.second.color: blue}  # its own
# Between.
- duration: 3
  panels: [{}, {simulation: {piece: zebra}}]  # two
  animation: {tracks: {reveal: {0: 0, 3: 100%}}}
""",
}


@pytest.mark.slow
@pytest.mark.parametrize("seed", seeds(1, 12))
@pytest.mark.parametrize("style", STYLES)
def test_random_runs_of_edits(style, seed):
    chance, text, load = random.Random(seed), STYLES[style], loader(FILE)
    for _ in range(25):
        scene = load(text)[1]
        parts = [
            (name, row) for name in ("shots", "panels") for row in range(len(getattr(scene, name)))
        ]
        focus = chance.choice([(), *parts])
        by_kind = {}
        for edit in presses(scene, focus):
            by_kind.setdefault(tuple(edit), []).append(edit)
        edit = chance.choice(chance.choice([*by_kind.values(), by_kind["path", "value"]]))
        try:
            text = made(text, edit, load, has_aliases="*line" in text)
        except SceneError as error:  # The studio refuses this rather than lose the user's work.
            assert error.cause == "this look would delete keyframes"


def test_a_panel_can_be_edited_when_a_shot_changes_what_it_inherits():
    text = "layers: [path]\nshots: [{set: {layers.path.width: 0.5}}]\npanels: [{name: a}, {}]\n"
    after = made(text, {"path": "panels.0.reveal", "value": 9}, loader(FILE))
    assert after == text.replace("{name: a}", "{name: a, reveal: 9}")


@pytest.mark.parametrize(
    ("before", "edit", "expected"),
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
            "layers:\n# A.\n- dots  # a\n- path  # b\n# Next.\nseed: 1",
            {"path": "layers", "move": [1, 0]},
            "layers:\n- path  # b\n# A.\n- dots  # a\n# Next.\nseed: 1",
        ),
        (
            "layers: [path]\n",
            {"path": "layers", "add": "path"},
            "layers: [path, {mark: path, name: path2}]\n",
        ),
        (
            "layers:\n  - color:\n      hue: [0, 1]  # note\n\n# Next.\nseed: 1\n",
            {"path": "layers.0.color.palette", "value": "ember"},
            "layers:\n  - color:\n      palette: ember  # note\n\n# Next.\nseed: 1\n",
        ),
        (
            "canvas: {background: red,  # why\n         margin: 5%}\n",
            {"path": "canvas.background", "value": "#123456"},
            'canvas: {background: "#123456",  # why\n         margin: 5%}\n',
        ),
        (
            "layers:\n  - path\n  - dots\n\n# Next.\nseed: 1\n",
            {"path": "layers", "remove": 1},
            "layers:\n  - path\n\n# Next.\nseed: 1\n",
        ),
        (
            "layers:\n  - mark: path\n# Next.\nseed: 1\n",
            {"path": "layers.0.width", "value": 1},
            "layers:\n  - mark: path\n    width: 1\n# Next.\nseed: 1\n",
        ),
        (
            "camera:\n  span: 9  # near\n  rotate: 0.1\n",
            {"path": "camera.span", "yaml": ""},
            "camera:\n  # near\n  rotate: 0.1\n",
        ),
        (
            "\u200bseed: 1\nlayers: [{text: “a”}]",
            {"path": "layers.0.text", "value": "10\xa0km: “far” # 1\n"},
            '\u200bseed: 1\nlayers: [{text: "10\\u00a0km: “far” # 1\\n"}]',
        ),
        (
            "layers: [path]\nshots: [{duration: 1}, {duration: 2}]",
            {"path": "shots.1.layers.0.width", "value": 1},
            "layers: [path]\nshots: [{duration: 1}, {duration: 2, set: {layers.path.width: 1}}]",
        ),
    ],
)
def test_an_edit_touches_only_its_own_line(before, edit, expected):
    assert apply_edit(before, FILE, edit) == expected


@pytest.mark.slow
@pytest.mark.parametrize(
    "name",
    ["wavy-draw", "red-black-zoom", *map(only_if_long, ["wavy-euclidean", "walk-5", "poster"])],
)
def test_a_slider_does_what_set_does(name):
    text = preset(name)
    scene = render.load(save(text))
    for slider in (item for item in flattened(controls(scene._scene)) if item["type"] == "number"):
        value = f"{slider['range'][1]:g}{slider.get('suffix', '')}"
        try:
            expected = scene.set({slider["path"]: value})
        except render.SceneError:  # such as a hold that is longer than the film
            continue
        moved = apply_edit(text, FILE, {"path": slider["path"], "yaml": value})
        assert loader(FILE)(moved)[1] == expected._scene


def test_a_board_becomes_custom_and_back():
    def board(kind):
        return {"path": "simulation.board.kind", "value": kind}

    text = "simulation: {kind: walk, limit: 7, board: {size: 9, first: 0, where: x < 4}}"
    custom, notes = after(text, board("custom"))
    assert render.simulate(custom).labels.tolist() == [1, 10, 3, 6, 9, 4, 7, 2]  # OEIS A316667
    assert "first" in notes
    plain, _ = after(text, board("custom"), board("hilbert"))
    assert plain["simulation"]["board"] == {"kind": "hilbert", "size": 9, "where": "x < 4"}
    route, _ = after(text, board("custom"), {"path": "simulation.kind", "value": "route"})
    assert render.simulate(route).labels.tolist() == list(range(1, 11))


def test_a_walk_becomes_a_game_and_back():
    text = preset("wavy") + "overlay: [{text: 'After {moves:,} moves'}]\ncamera: {center: follow}"
    game, notes = after(text, {"path": "simulation.kind", "value": "factions"})
    assert game["simulation"] == {"kind": "factions"}
    assert game["layers"] == [{"mark": "cells"}]
    assert game["overlay"] == [{"text": "After … moves"}]
    assert not game["animation"].get("tracks")
    assert game["canvas"] == {"margin": "10%"}
    for lost in (
        "piece",
        "the layer path",
        "the track of layers.path",
        "{moves:,}",
        "camera.center",
    ):
        assert lost in notes
    walk, _ = after(preset("red-black-9"), {"path": "simulation.kind", "value": "walk"})
    assert "path" in [layer["mark"] for layer in walk["layers"]]


@pytest.mark.parametrize(
    ("path", "value"), [("color", "red"), ("color.wave", None), ("mark", "arrows")]
)
def test_a_track_goes_with_its_value(path, value):
    scene, notes = after(preset("wavy"), {"path": f"layers.path.{path}", "value": value})
    assert not scene["animation"].get("tracks")
    assert "the track of layers." in notes


def test_a_look_keeps_the_words_and_the_tracks_that_it_can():
    text = preset("wavy").replace("animation:", "  - {text: Hi, color: white}\nanimation:")
    scene, notes = after(text, {"path": "layers", "look": "Gallery"})
    assert scene["layers"][0]["color"]["palette"] == "paper"
    assert scene["layers"][1] == {"text": "Hi"}
    assert scene["animation"]["tracks"] == {"layers.path.color.wave.phase": [0, 1]}
    assert notes == "The words take their colour from the new background."


def test_avoids_and_captions_follow_a_faction():
    text = preset("hex-chase") + "layers: [cells, {text: '{rose:,} and {{rose}}, {blue}'}]"
    renamed, _ = after(text, {"path": "simulation.factions.rose.name", "value": "pink"})
    assert [item["avoids"] for item in renamed["simulation"]["factions"]] == [
        ["blue"],
        ["pink"],
        ["cream"],
    ]
    assert renamed["layers"][1]["text"] == "{pink:,} and {{rose}}, {blue}"
    fewer, notes = after(text, {"path": "simulation.factions", "remove": 0})
    assert [item["avoids"] for item in fewer["simulation"]["factions"]] == [[], ["cream"]]
    assert "avoided rose" in notes


def test_a_colour_in_markup_follows_a_faction():
    text = preset("hex-chase") + "layers: [cells, {text: '[a](rose) (rose)', markup: true}]"
    renamed, _ = after(text, {"path": "simulation.factions.rose.name", "value": "ruby"})
    assert renamed["layers"][1]["text"] == "[a](ruby) (rose)"


WALKERS = "simulation: {limit: 9, walkers: [{name: a}, {name: bob}, {name: cy}]}\n"


def test_a_text_follows_a_walker_and_outlasts_one():
    text = WALKERS + r"layers: [path, {text: '[A](a) {a.moves} $\frac{a}{2}$', markup: true}]"
    renamed, _ = after(text, {"path": "simulation.walkers.0.name", "value": "di"})
    assert renamed["layers"][1]["text"] == r"[A](di) {di.moves} $\frac{a}{2}$"
    fewer, _ = after(text, {"path": "simulation.walkers", "remove": 0})
    assert fewer["layers"][1]["text"] == r"A … $\frac{a}{2}$"


def test_a_new_name_leaves_alone_what_refers_to_a_namesake():
    text = "layers: [{text: A, name: t}, {text: B, below: t}]\noverlay: [{text: C, name: t}]"
    scene, _ = after(text, {"path": "overlay.0.name", "value": "u"})
    assert scene["layers"][1]["below"] == "t"
    panel = "{simulation: {factions: [ann, cy]}, add_layers: [{text: '{ann}'}]}"
    text = f"simulation: {{window: 9, factions: [ann, bob]}}\npanels: [{{}}, {panel}]"
    scene, _ = after(text, {"path": "simulation.factions.0.name", "value": "di"})
    assert scene["panels"][1]["add_layers"] == [{"text": "{ann}"}]


def test_a_lens_hides_an_overlays_layer_and_a_shots_and_removes_neither():
    text = "simulation: {window: 9}\noverlay: [scale]\nshots: [{}, {add_layers: [labels]}]"
    scene, _ = after(text, {"path": "camera.lens", "value": {}})
    assert scene["overlay"] == [{"mark": "scale", "hidden": True}]
    assert scene["shots"][1]["add_layers"] == [{"mark": "labels", "hidden": True}]


TRACKED = """
layers: [{mark: dots, name: a}, dots, path, {text: A, name: head}, {text: B, below: head}]
animation: {tracks: {layers.1.width: [0, 1], layers.a.width: [1, 2], layers.path.width: [2, 3]}}
sweep: {"layers.a.opacity,layers.2.opacity": [[1, 1]]}
"""


@pytest.mark.parametrize(
    ("edit", "names"),
    [
        ({"path": "layers.0.name", "value": "b"}, ["1", "b", "path"]),
        ({"path": "layers.2.name", "value": "line"}, ["1", "a", "path"]),
        ({"path": "layers.2.mark", "value": "cells"}, ["1", "a", "cells"]),
        ({"path": "layers", "move": [1, 2]}, ["dots", "a", "path"]),
        ({"path": "layers", "remove": 0}, ["dots", None, "path"]),
        ({"path": "layers", "remove": 1}, [None, "a", "path"]),
    ],
)
def test_a_track_stays_with_its_layer(edit, names):
    scene, _ = after(TRACKED, edit)
    expected = {f"layers.{name}.width": [row, row + 1] for row, name in enumerate(names) if name}
    assert scene["animation"]["tracks"] == expected


def test_other_references_follow_a_layer():
    renames = (
        {"path": f"layers.{old}.name", "value": new} for old, new in (("head", "top"), ("a", "b"))
    )
    scene, _ = after(TRACKED, *renames)
    assert scene["layers"][4]["below"] == "top"
    assert list(scene["sweep"]) == ["layers.b.opacity,layers.2.opacity"]
    film = """
    layers: [{mark: path, name: a}]
    shots: [{set: {layers.a.width: 1}}, {layers: [{name: a}], set: {layers.a.width: 2}}]
    """
    scene, _ = after(film, {"path": "layers.a.name", "value": "b"})
    assert [shot["set"] for shot in scene["shots"]] == [
        {"layers.b.width": 1},
        {"layers.a.width": 2},
    ]


def test_a_rival_key_gives_way_but_a_wrong_value_is_refused():
    game = "simulation: {kind: factions, board: {size: 9}}"
    scene, notes = after(game, {"path": "simulation.window", "value": 11})
    assert scene["simulation"] == {"kind": "factions", "board": {}, "window": 11}
    assert "simulation.board.size" in notes
    with pytest.raises(SceneError, match="wide"):
        after(game, {"path": "simulation.board.size", "yaml": "wide"})


def test_keys_are_made_changed_moved_and_removed():
    def tracks(*edits):
        return after(preset("wavy"), *edits)[0]["animation"].get("tracks")

    phase = "layers.path.color.wave.phase"
    assert tracks({"path": phase, "key": 1.5}) == {phase: {0: 0, 1.5: 0.25, 6: 1}}
    assert tracks({"path": phase, "value": 2, "at": 6}) == {phase: {0: 0, 6: 2}}
    assert tracks({"path": phase, "move key": [0, 99]}) == {phase: {5.99: 0, 6: 1}}
    assert tracks({"path": phase, "ease": [1, "in"]}) == {
        phase: {0: 0, 6: {"value": 1, "ease": "in"}}
    }
    assert tracks({"path": phase, "unkey": 0}, {"path": phase, "unkey": 0}) is None
    ground = {"path": "canvas.background"}
    keyed = tracks({**ground, "key": 0}, {**ground, "value": "white", "at": 2})
    assert keyed["canvas.background"] == {0: "#0b0d17", 2: "white"}
    hue = tracks(
        {"path": "layers.0.color.hue", "key": 0},
        {"path": "layers.0.color.hue.1", "value": 1, "at": 3},
    )
    assert hue["layers.path.color.hue"] == {0: [0.05, 0.65], 3: [0.05, 1]}


def test_keys_and_captions_keep_their_shares_of_a_shorter_shot():
    film = (
        "shots: [{duration: 8, animation: {tracks: {reveal: {2: 0, 8: 9}}, captions: {4: Half}}}]"
    )
    scene, notes = after(film, {"path": "shots.0.duration", "value": 2})
    assert scene["shots"][0]["animation"] == {
        "tracks": {"reveal": {0.5: 0, 2: 9}},
        "captions": {1: "Half"},
    }
    assert "closer" in notes


def test_common_controls_come_first_in_plain_words():
    described = flattened(controls(render.load("wavy")._scene))
    colour = next(item for item in described if item["path"] == "layers.path.color")["children"]
    first = sorted(
        (item for item in colour if item["rank"] is not None), key=lambda item: item["rank"]
    )
    assert [item["title"] for item in first] == ["Palette", "Follows", "Waves"]
