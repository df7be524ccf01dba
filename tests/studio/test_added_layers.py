"""Added and hidden layers in the studio, and what it learns from settings' declarations."""

import io
import json
from pathlib import Path

import pytest
import yaml
from PIL import Image

from render.base.colour import WHITE
from render.scene.loader import load_text
from render.sim.games import SIMULATIONS
from render.sim.pieces import Piece
from render.sim.run import Player, Simulation
from render.studio.server import file_routes
from render.studio.server.app import ROUTES
from render.studio.server.document import Document
from render.studio.server.export_plan import ExportChoices, PreparedExport
from render.studio.server.state import Studio
from tests.support.helpers import save
from tests.support.studio_edits import flattened, loader, made, presses

WALK = "simulation: {limit: 30}\nlayers: [{mark: path, color: {by: step}}]\n"
TITLE = "{mark: text, name: title, text: Hello, position: [0.5, 0.5]}"
# A shot that adds a text to both of its panels, of which the second adds one of its own.
SHOT_WITH_PANELS = f"""{WALK}shots:
- add_layers: [{TITLE}]
  panels: [{{}}, {{add_layers: [{{mark: text, name: note, text: Note}}]}}]
"""
each_part = pytest.mark.parametrize("parts", ["shots", "panels"])


class Client:
    """Calls the routes as the page does, and keeps the text that they return."""

    def __init__(self, text):
        self.text = text
        self.notes = []
        self.studio = Studio(Document(str(save(text))), None)

    def call(self, route, **body):
        return ROUTES[route](self.studio, {"text": self.text, **body})

    def edit(self, *edits):
        """Make the edits, and return the new text as plain data."""
        answer = self.call("scene", edits=edits)
        self.text, self.notes = answer["text"], answer["notes"]
        return yaml.safe_load(self.text)

    @property
    def scene(self):
        return load_text(self.text, Path("scene.yaml")).scene()

    def controls(self, **body):
        return {
            control["at"]: control for control in flattened(self.call("scene", **body)["controls"])
        }

    def handles(self, time=None):
        about = json.loads(self.call("picture", room=[200, 200], time=time).headers["X-About"])
        return [handle for handle in about["handles"] if handle["kind"] == "layer"]

    def pick(self, category, name, focus=""):
        choices = self.call("choices", of=category, focus=focus)["choices"]
        return self.edit(*next(choice["edits"] for choice in choices if choice["name"] == name))


def with_second(parts, second="{}"):
    return Client(f"{WALK}{parts}: [{{}}, {second}]\n")


def marks(layers):
    return [layer.mark for layer in layers]


@pytest.mark.parametrize("addition", [{"add": "text"}, {"duplicate": 0}])
def test_a_shot_that_adds_to_the_overlay_goes_on_inheriting_it(addition):
    client = Client(f"{WALK}overlay: [{{text: Old}}]\npanels: [{{}}, {{}}]\nshots: [{{}}, {{}}]\n")
    client.edit(
        {"path": "shots.1.overlay", **addition},
        {"path": "shots.1.overlay.1.text", "words": "Second"},
        {"path": "overlay.0.text", "words": "New"},
        {"path": "overlay", "add": "text"},
    )
    shown = [[text.text for text in shot.overlay if not text.hidden] for shot in client.scene.shots]
    assert shown == [["New", "Your words"], ["New", "Second", "Your words"]]


def test_a_legend_that_only_one_shot_can_have_goes_into_that_shots_own_overlay():
    client = Client(f"{WALK}shots: [{{layers: [{{color: red}}]}}, {{panels: [{{}}, {{}}]}}]\n")
    client.edit({"path": "shots.1.overlay", "add": "legend"})
    assert [marks(shot.overlay) for shot in client.scene.shots] == [[], ["legend"]]


@each_part
def test_a_new_layer_is_added_and_the_scenes_edits_still_reach_the_part(parts):
    client = with_second(parts, "{set: {layers.path.opacity: 0.5}}")
    second = client.edit({"path": f"{parts}.1.layers", "add": "text"})[parts][1]
    assert list(second) == ["set", "add_layers"]
    assert [layer["mark"] for layer in second["add_layers"]] == ["text"]

    client.edit({"path": "layers.0.width", "value": 0.7}, {"path": "layers", "add": "dots"})
    client.pick("palettes", "ember")
    part = getattr(client.scene, parts)[1]
    assert marks(part.all_layers) == ["path", "dots", "text"]
    assert (part.layers[0].width, part.layers[0].color.palette) == (0.7, "ember")
    client.pick("looks", "Woodcut")
    assert marks(getattr(client.scene, parts)[1].all_layers) == ["dots", "fill", "text"]


@each_part
def test_a_part_inherits_even_the_default_layers(parts):
    client = Client(f"{parts}: [{{}}, {{set: {{layers.path.width: 0.1}}}}]")
    second = client.edit({"path": f"{parts}.1.layers", "add": "path"})[parts][1]
    assert second["add_layers"] == [{"mark": "path", "name": "path2"}]
    assert "layers" not in second


@each_part
def test_a_part_with_its_own_layers_gets_the_new_one_on_top(parts):
    add = {"path": f"{parts}.1.layers", "add": "dots"}
    second = with_second(parts, "{layers: [cells]}").edit(add)[parts][1]
    assert second == {"layers": ["cells", {"mark": "dots"}]}
    second = with_second(parts, "{layers: [cells], add_layers: path}").edit(add)[parts][1]
    assert second == {"layers": ["cells"], "add_layers": ["path", {"mark": "dots"}]}


@each_part
def test_a_dropped_image_is_an_added_layer(parts):
    client = Client(f"{WALK}overlay: [{TITLE}]\n{parts}: [{{}}, {{}}]\n")
    png = io.BytesIO()
    Image.new("RGB", (4, 4), "red").save(png, "png")
    file_routes.receive_file(client.studio, {"name": "logo.png", "data": png.getvalue()})
    _, use = client.call("uses", name="logo.png", focus=f"{parts}.1")["uses"]
    second = client.edit(*use["edits"])[parts][1]
    assert second == {"add_layers": [{"mark": "image", "file": "logo.png"}]}


@each_part
def test_an_added_layer_is_dragged_moved_and_removed(parts):
    client = with_second(parts, f"{{add_layers: [dots, {TITLE}]}}")
    (handle,) = client.handles(7 if parts == "shots" else None)
    prefix = "shots.1." if handle["isShotsOwn"] else ""
    assert prefix + handle["path"] == f"{parts}.1.add_layers.1"

    added = f"{parts}.1.add_layers"
    drag = {"path": f"{added}.1.position", "value": [0.2, 0.3]}
    second = client.edit(drag, {"path": added, "move": [1, 0]})[parts][1]
    assert second == {"add_layers": [{**yaml.safe_load(TITLE), "position": [0.2, 0.3]}, "dots"]}
    assert client.edit({"path": added, "remove": 0}, {"path": added, "remove": 0})[parts][1] == {}


@each_part
def test_keyframes_and_names_follow_an_added_layer(parts):
    client = with_second(parts, f"{{add_layers: [{TITLE}, {{text: More, below: title}}]}}")
    added = f"{parts}.1.add_layers"
    assert client.controls(focus=f"{parts}.1")[f"{added}.0.opacity"]["canKey"]
    client.edit(
        {"path": f"{added}.0.opacity", "key": 0},
        {"path": f"{added}.0.opacity", "value": 0.5, "at": 2},
        {"path": f"{added}.0.name", "value": "head"},
    )
    typed = client.edit({"path": added, "move": [0, 1]})
    assert typed[parts][1]["add_layers"][0]["below"] == "head"
    (track,) = client.call("scene")["timeline"]["tracks"]
    assert track["path"] == f"{added}.head.opacity"
    assert track["title"].endswith("head · Opacity")
    opacity = client.controls(focus=f"{parts}.1", time=track["start"] + 2)[f"{added}.1.opacity"]
    assert (opacity["value"], opacity["track"]) == (0.5, {"key": 1})

    client.edit({"path": added, "remove": 1})
    assert "below" not in client.text
    assert "opacity" not in client.text


def test_a_track_that_reaches_an_added_layer_through_layers_stays_with_it():
    second = "{add_layers: [dots], animation: {tracks: {layers.dots.width: [0, 1]}}}"

    def tracks(edit):
        return with_second("shots", second).edit(edit)["shots"][1]["animation"]["tracks"]

    width = "shots.1.add_layers.0.width"
    assert "track" in with_second("shots", second).controls(focus="shots.1")[width]
    assert tracks({"path": width, "value": 2, "at": 6}) == {"layers.dots.width": {0: 0, 6: 2}}
    assert list(tracks({"path": "layers", "add": "dots"})) == ["add_layers.dots.width"]
    change = {"path": "shots.1.add_layers.0.mark", "value": "path"}
    assert list(tracks(change)) == ["add_layers.path.width"]


def test_a_shots_added_layers_are_edited_in_the_shot_and_not_in_its_panels():
    client = Client(SHOT_WITH_PANELS)
    controls = client.controls(focus="shots.0.panels.1")
    titles = [item["title"] for item in controls["shots.0.panels.1.add_layers"]["children"]]
    assert titles == ["note"]
    paths = [handle["path"] for handle in client.handles(1) if handle["isShotsOwn"]]
    assert paths == ["add_layers.0", "panels.1.add_layers.0", "add_layers.0"]

    (shot,) = client.edit(
        {"path": "shots.0.panels.0.layers", "add": "text"},
        {"path": "shots.0.panels.1.add_layers.title.size", "key": 0},
        {"path": "shots.0.panels.1.add_layers.title.text", "value": "Both"},
        {"path": "shots.0.panels.1.add_layers.0.name", "value": "aside"},
        {"path": "shots.0.panels.1.add_layers", "remove": 0},
    )["shots"]
    assert [layer["text"] for layer in shot["add_layers"]] == ["Both"]
    assert [len(panel.get("add_layers", ())) for panel in shot["panels"]] == [1, 0]
    assert list(shot["animation"]["tracks"]) == ["panels.1.add_layers.title.size"]


@pytest.mark.parametrize("focus", [("shots", 0), ("shots", 0, "panels", 1)])
def test_the_buttons_of_added_layers_all_work(focus):
    client = Client(SHOT_WITH_PANELS)
    prefix = ".".join(map(str, focus))
    load = loader(Path("scene.yaml"))
    controls = client.controls(focus=prefix)
    edits = [{"path": f"{prefix}.layers", "look": "Gallery"}]
    for mark in controls[f"{prefix}.add_layers"]["options"]:
        edits.append({"path": f"{prefix}.add_layers", "add": mark})
    for mark in controls[f"{prefix}.add_layers.0.mark"]["options"]:
        edits.append({"path": f"{prefix}.add_layers.0.mark", "value": mark})
    changed = [made(client.text, edit, load) != client.text for edit in edits]
    assert changed.count(False) == 1  # The text's mark is set to text.


def test_a_change_of_game_removes_an_added_layer_that_cannot_draw_it():
    client = with_second("panels", "{add_layers: [path, dots]}")
    typed = client.edit({"path": "simulation.kind", "value": "factions"})
    assert typed["panels"][1] == {"add_layers": ["dots"]}


def test_a_legend_is_offered_for_an_added_layer():
    client = Client("layers: [{color: red}]\npanels: [{}, {add_layers: [{color: {by: step}}]}]")
    for index, is_offered in enumerate([False, True]):
        options = client.controls(focus=f"panels.{index}")[f"panels.{index}.layers"]["options"]
        assert ("legend" in options) == is_offered


def test_a_palette_reaches_added_layers_and_skips_hidden_ones():
    added = "[{mark: dots, color: {by: x}}, {mark: cells, color: {by: y}, hidden: true}]"
    client = with_second("shots", f"{{add_layers: {added}}}")
    second = client.pick("palettes", "ember", focus="shots.1")["shots"][1]
    assert second["set"] == {"layers.path.color.palette": "ember"}
    assert [layer["color"].get("palette") for layer in second["add_layers"]] == ["ember", None]


def test_a_look_replaces_a_parts_added_marks_and_keeps_added_words_legible():
    added = "{add_layers: [dots, {mark: text, text: Hi, color: white}]}"
    words = {"mark": "text", "text": "Hi"}
    typed = with_second("shots", added).pick("looks", "Gallery")
    assert typed["shots"][1] == {"add_layers": ["dots", words]}
    typed = with_second("shots", added).pick("looks", "Gallery", focus="shots.1")
    assert typed["shots"][1]["add_layers"] == [words]


def test_a_plotter_gets_pens_for_added_layers():
    dots = "[{mark: dots, color: {by: x}}]"
    text = f"{WALK}shots: [{{add_layers: {dots}, panels: [{{}}, {{add_layers: {dots}}}]}}]"
    choices = ExportChoices("svg", "A4", time=1, pens=True)
    scene = PreparedExport(load_text(text, Path("scene.yaml")), choices, None).source.scene()
    assert [layer.color.steps for layer in scene.shots[0].panels[1].all_layers] == [4, 4, 4]


def test_hidden_comes_first_and_hides_a_layer_in_one_panel():
    client = Client(f"simulation: {{limit: 30}}\nlayers: [{TITLE}]\npanels: [{{}}, {{}}]")
    common = [child for child in client.controls()["layers.0"]["children"] if child["rank"]]
    first = min(common, key=lambda control: control["rank"])
    assert (first["title"], first["type"]) == ("Hidden", "flag")
    second = client.edit({"path": "panels.1.layers.0.hidden", "value": True})["panels"][1]
    assert second == {"set": {"layers.title.hidden": True}}
    assert [handle["path"] for handle in client.handles()] == ["panels.0.layers.0"]


def test_a_layer_that_no_shot_shows_has_no_keyframe_button():
    replaced = "{set: {layers.path: dots}}"
    for shots, can_have_keyframes in ((replaced, False), (f"{replaced}, {{}}", True)):
        controls = Client(f"{WALK}shots: [{shots}]").controls()
        assert controls["layers.0.width"]["canKey"] == can_have_keyframes


def test_only_a_setting_that_refers_to_layers_follows_a_layers_name():
    client = Client(
        "layers:\n"
        "- {mark: dots, name: board, of: board, color: {by: x}}\n"
        "- {mark: legend, of: board}\n"
        "shots: [{name: board}]"
    )
    typed = client.edit({"path": "shots.0.name", "value": "opening"})
    assert [layer["of"] for layer in typed["layers"]] == ["board", "board"]
    typed = client.edit({"path": "layers.0.name", "value": "grid"})
    assert [layer["of"] for layer in typed["layers"]] == ["board", "grid"]


def test_titles_come_from_the_names_of_settings():
    controls = Client("simulation: factions\nshots: [{}]").controls()
    for path, title in (("shots.0.duration", "Seconds"), ("simulation.factions.0.name", "Name")):
        assert controls[path]["title"] == title
        assert controls[path]["rank"] is not None
    assert controls["shots.0.duration"]["rank"] < controls["shots.0.dissolve"]["rank"]


class PlainGame(Simulation):
    """A kind of game that has neither moves nor factions. Its controls never play it."""

    default_mark = "cells"
    default_field = "label"
    default_background = WHITE
    players = (Player("", Piece(("king",)), None),)
    fact_names = ()

    def resolved(self):
        return self.replace(board=self.board.counting_from(1))


def test_a_third_kind_of_game_has_controls_and_choices(monkeypatch):
    monkeypatch.setitem(SIMULATIONS.entries, "plain", PlainGame)
    client = Client("simulation: plain\nlayers: [cells]\n")
    controls = client.controls()
    assert "path" not in controls["layers"]["options"]
    assert "faction" not in controls["layers.0.color.by"]["options"]
    assert client.call("choices", of="pieces")["choices"] == []
    assert client.call("choices", of="variations")["choices"]
    load = loader(Path("scene.yaml"))
    for edit in presses(client.scene):
        if "look" in edit or edit["path"] in ("layers", "simulation.kind"):
            assert "by: faction" not in made(client.text, edit, load)
