"""The routes that edit a scene and show it. The page sends the scene's `text` with each request."""

from __future__ import annotations

import io
import json
from typing import Any, TypeVar

from starlette.responses import Response

from render.base.errors import SceneError, suggestion
from render.engine.export import require_room_for_table
from render.scene.loader import Source
from render.scene.panel import Panel
from render.scene.presets import PICTURES, presets
from render.scene.scene import SCENE, Scene
from render.schema.json_schema import with_shared_definitions
from render.schema.nodes import to_node
from render.schema.paths import Change
from render.schema.value_type import Steps
from render.sim.run import Feature
from render.studio.controls.choices import CHOICES, ChoiceRequest
from render.studio.controls.form import controls
from render.studio.controls.reach import reach_of
from render.studio.controls.timeline import timeline
from render.studio.controls.wording import in_control_words, rewording_errors
from render.studio.edit.operations import apply_edits
from render.studio.edit.overrides import find_overrides
from render.studio.preview.inspection import describe_square, with_view
from render.studio.preview.painter import Preview
from render.studio.preview.sound import soundtrack_wav, waveforms
from render.studio.server.requests import (
    ChoicesRequest,
    EditsRequest,
    MalformedRequestError,
    PictureRequest,
    ProgressRequest,
    Request,
    SceneRequest,
    SquareRequest,
    SuggestionsRequest,
    ThumbnailRequest,
)
from render.studio.server.state import Body, Studio
from render.studio.trees import PART_LISTS, canonical_steps, dotted, enclosing_part

AnyPanel = TypeVar("AnyPanel", bound=Panel)

# The longest side, in pixels, of the main picture, of a preset's thumbnail, and of a choice.
_LARGEST_PICTURE = 2400
_PRESET_THUMBNAIL = 360
_CHOICE_THUMBNAIL = 260
# The most moves in the thumbnail of a walk that has no limit of its own.
_THUMBNAIL_MOVES = 25_000
# The window of a huge game in the thumbnail of a choice that would have to play it.
_THUMBNAIL_WINDOW = 4001
# A choice's game that has more steps than this could never be played in the time allowed.
_MOST_SKETCHED_STEPS = 10**10
# Chromium drops a response whose headers are over 256 KiB.
_MOST_HEADER_BYTES = 250_000


def requested_time(body: SceneRequest | ThumbnailRequest) -> float | None:
    """Return a request's time in the film, in seconds, or None for the scene's own values."""
    time = body.get("time")
    return None if time is None else max(0, float(time))


def _requested_scene(studio: Studio, body: SceneRequest) -> Scene:
    _, scene = studio.document(body).load(body["text"])
    return scene


def _requested_focus(scene: Scene, body: SceneRequest) -> Steps:
    """Return the part that a request has in focus, or as much of its path as still exists."""
    focus = body.get("focus")
    if not focus:
        return ()
    return enclosing_part((*canonical_steps(scene, focus), ""))


def choice_request(studio: Studio, body: SuggestionsRequest) -> ChoiceRequest:
    """Read a request for choices, or for the uses of a dropped file."""
    focus = _requested_focus(_requested_scene(studio, body), body)
    load = studio.document(body).load
    return ChoiceRequest(body["text"], load, focus, body.get("path"), body.get("seed", 0))


def _bounded(value: float) -> float:
    """Return a number of cells from a request, limited to a finite range."""
    return max(-1e9, min(1e9, float(value)))


def edit_scene(studio: Studio, body: EditsRequest) -> Body:
    """Make any edits, and return the new text with its timeline and controls.

    A `brief` request, as the page sends during a drag, gets no controls.
    """
    document = studio.document(body)
    document.load(body["text"])  # An error in the text itself keeps the words of the YAML.
    edits = [dict(edit) for edit in body.get("edits", ())]
    with document.guarded(), rewording_errors(in_control_words):
        text, notes = apply_edits(body["text"], edits, document.load)
    source, scene = document.load(text)
    overrides = list(find_overrides(source.tree, scene))
    reach = reach_of(edits, scene, overrides)
    answer: Body = {
        "text": text,
        "notes": [in_control_words(note) for note in (*notes, *reach.notes)],
        "hasEffect": reach.has_effect,
        "duration": scene.duration if scene.changes_in_time else 0,
        "timeline": timeline(scene),
    }
    if not body.get("brief"):
        focus = _requested_focus(scene, body)
        answer["focus"] = dotted(focus)
        answer["overrides"] = [dotted(override.target) for override in overrides]
        answer["controls"] = controls(scene, focus, requested_time(body))
    return answer


def paint_picture(studio: Studio, body: PictureRequest) -> Response:
    """Return the main picture as a PNG that fits in `room`. `look` is the user's pan and zoom."""
    scene = _requested_scene(studio, body)
    if view := body.get("look"):
        x, y = map(_bounded, view["center"])
        scene = with_view(scene, int(view["panel"]), (x, y), max(0.1, _bounded(view["span"])))
    width, height = (max(16, min(_LARGEST_PICTURE, int(side))) for side in body["room"])
    preview = studio.tab(body).picture
    with rewording_errors(in_control_words):
        image = preview.paint(scene, (width, height), requested_time(body), bool(body.get("hurry")))
    about = {**image.about, "warnings": list(map(in_control_words, image.about["warnings"]))}
    return Response(image.png, media_type="image/png", headers={"X-About": _as_header(about)})


def _as_header(about: Body) -> str:
    """Return a picture's description as JSON. If that is too long, the layers get no handles."""
    text = json.dumps(about)
    if len(text) <= _MOST_HEADER_BYTES:
        return text
    handles = [handle for handle in about["handles"] if handle["kind"] == "panel"]
    return json.dumps({**about, "handles": handles})


def picture_progress(studio: Studio, body: ProgressRequest) -> Body:
    """Return how far the tab's picture has got. With `stop`, cancel it."""
    preview = studio.tab(body).picture
    if body.get("stop"):
        preview.stop()
    return preview.status


def read_square(studio: Studio, body: SquareRequest) -> Body:
    """Describe the square at a point of the tab's last picture."""
    shown = studio.tab(body).picture.shown
    x, y = map(_bounded, body["point"])
    if shown is None:
        return {}
    return describe_square(shown, int(body.get("panel", 0)), x, y)


def mix_sound(studio: Studio, body: SceneRequest) -> Response:
    """Return the film's whole soundtrack as a WAV, for the page to play."""
    with rewording_errors(in_control_words):
        return Response(soundtrack_wav(_requested_scene(studio, body)), media_type="audio/wav")


def measure_sounds(studio: Studio, body: SceneRequest) -> Body:
    """Return the `peaks` of each of the timeline's sounds."""
    with rewording_errors(in_control_words):
        return {"peaks": waveforms(_requested_scene(studio, body))}


def describe_schema(studio: Studio, body: Request) -> Body:
    """Return the JSON Schema of a scene, with the loaded plugins and the names of the presets."""
    schema = SCENE.schema()
    extends = schema["properties"]["extends"]
    with_presets = {
        "anyOf": [{"enum": list(presets())}, extends],
        "description": extends["description"],
    }
    return with_shared_definitions(
        {**schema, "properties": {**schema["properties"], "extends": with_presets}}
    )


def list_choices(studio: Studio, body: ChoicesRequest) -> Body:
    """Return the looks, palettes, pieces or variations for a scene, each with its edits."""
    if body["of"] not in CHOICES:
        raise SceneError("there are no such choices", suggestion(body["of"], CHOICES))
    with studio.document(body).guarded():
        choices = CHOICES[body["of"]](choice_request(studio, body))
        return {"choices": [choice._asdict() for choice in choices]}


def paint_thumbnail(studio: Studio, body: ThumbnailRequest) -> Response:
    """Return a small PNG of a preset, or of the page's own scene with some edits made."""
    if "preset" in body:
        if body["preset"] not in presets():
            raise SceneError("there is no such preset")
        return Response(_preset_thumbnail(body["preset"]), media_type="image/png")
    if "text" not in body:
        raise MalformedRequestError("it has neither `preset` nor `text`")
    document = studio.document(body)
    edits = [dict(edit) for edit in body.get("edits", ())]
    with document.guarded(), rewording_errors(in_control_words):
        source, scene = document.load(apply_edits(body["text"], edits, document.load).text)
        if _needs_long_game(scene, studio.tab(body).picture):
            require_room_for_table(scene.first_panel)  # So it shows nothing that cannot be picked.
            scene = _with_small_game(source)
    size = (_CHOICE_THUMBNAIL, _CHOICE_THUMBNAIL)
    image = studio.tab(body).thumbnails.paint(_with_short_walks(scene), size, requested_time(body))
    return Response(image.png, media_type="image/png")


def _needs_long_game(scene: Scene, picture: Preview) -> bool:
    """Return whether a scene has a huge window on a game that the tab's picture has not played."""
    simulation = scene.main_simulation
    shown = picture.shown
    if shown and shown.page_renderer.panels[0].panel.simulation == simulation:
        return False
    has_window = bool(getattr(simulation, "window", None))
    return has_window and simulation.fewest_steps > _MOST_SKETCHED_STEPS


def _with_short_walks(panel: AnyPanel) -> AnyPanel:
    """Give a low `limit` to each walk in a scene that has none.

    A piece that is never trapped would otherwise walk for millions of moves.
    """
    changes: dict[str, Any] = {}
    for name in PART_LISTS:
        if name in panel.settings:
            changes[name] = tuple(map(_with_short_walks, getattr(panel, name)))
    simulation = panel.simulation
    can_walk_far = simulation.offers(Feature.MOVES) and "limit" in simulation.settings
    if can_walk_far and simulation.is_default("limit"):
        changes["simulation"] = simulation.replace(limit=_THUMBNAIL_MOVES)
    return panel.replace(**changes)


def _with_small_game(source: Source) -> Scene:
    """Return a scene, with its huge game cut down so that its thumbnail need not wait."""
    place = source.scene().place()
    window = Change("simulation.window", to_node(_THUMBNAIL_WINDOW, place), place)
    return source.changed([window]).scene()


def _preset_thumbnail(name: str) -> bytes:
    """Return a preset's stored picture as a PNG."""
    import PIL.Image

    data = io.BytesIO()
    with PIL.Image.open(PICTURES / f"{name}.webp") as image:
        image.thumbnail((_PRESET_THUMBNAIL, _PRESET_THUMBNAIL))
        image.save(data, "PNG")
    return data.getvalue()
