"""The settings under `animation`: the duration, the tracks and the captions."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING, Any, Self

from render.base.errors import SceneError, SourceLocation, counted
from render.base.named_tuple import NamedTuple
from render.export.sizes import round_half_up
from render.export.video.film import frame_count
from render.scene.keyframes import EASES, INSTANT, Keyframe, KeyframeTrack, evenly_spaced
from render.scene.subtitles import Subtitle, SubtitleFileType, is_in_unknown_encoding, subtitles_in
from render.schema.assets import Asset, assets_in, name_by_hash
from render.schema.containers import ByPath, ListOf, Nullable, Verbatim, VerbatimType, in_long_form
from render.schema.nodes import (
    MappingNode,
    Node,
    Plain,
    Scalar,
    SequenceNode,
    is_null,
    to_node,
    to_text,
    word_of,
)
from render.schema.paths import steps_of
from render.schema.scalars import (
    UNITS,
    Choice,
    Flag,
    Number,
    String,
    parse_number,
    split_unit,
    tidy_number,
)
from render.schema.sections import Record, Section, names_that_affect, optional_setting, setting
from render.schema.value_type import Affects, ValueRef, ValueType
from render.style.layers.visibility import SECONDS

if TYPE_CHECKING:
    from render.style.text.wording import Wording

# Other spellings that people use, such as ease-in and in_out.
_EASE_NAMES = {
    spelling: ease
    for ease in ("in", "out", "in-out")
    for spelling in (f"ease-{ease}", ease.replace("-", "_"), f"ease-{ease}".replace("-", "_"))
}
_EASE = Choice("ease", EASES, _EASE_NAMES)

# With shots, `animation.duration` has no effect, so a hint must not simply name that.
MAKE_IT_LONGER = "make the film or the shot longer"


class Stop(NamedTuple):
    """The time of one keyframe as it was typed, in seconds, with its own ease if it has one."""

    time: float
    place: SourceLocation
    ease: str | None = None


class TrackFiles(NamedTuple):
    """What a track keeps if its values name files, such as images or fonts."""

    # Its values as they were read, which hold the `assets`.
    values: tuple[Any, ...]
    assets: tuple[Asset, ...]
    # Its values as a recipe has them.
    by_hash: tuple[Verbatim, ...]


class Track(Section):
    """How one setting changes over time. A track is a list of values, or a mapping from seconds to
    values. A value in a mapping may be written as {value, ease}.
    """

    # The path of the setting that it moves.
    path: Scalar
    # The time of each value. This is empty if the values are evenly spaced.
    stops: tuple[Stop, ...] = ()
    files: TrackFiles | None = None
    values: tuple[Verbatim, ...] = setting(
        ListOf(VerbatimType()),
        [],
        "The values that it passes through, evenly spaced over the film.",
    )
    ease: str = setting(
        _EASE,
        "linear",
        "How it moves from each value to the next. step holds a value, and then jumps. It can "
        "switch words, formulas and other values that cannot be blended.",
    )

    def _values(self) -> tuple[Any, ...]:
        stops = ((stop.time, stop.ease) for stop in self.stops)
        return self.path.text, self.files, *stops, *super()._values()

    @property
    def eases(self) -> list[str]:
        """The ease that leads to each of its values."""
        if not self.stops:
            return [self.ease] * len(self.values)
        return [stop.ease or self.ease for stop in self.stops]

    @property
    def is_of_sound(self) -> bool:
        """Whether its path leads into `sound`, and not into the picture."""
        return self.path.text.partition(".")[0] == "sound"

    @property
    def has_steps(self) -> bool:
        """Whether it jumps to any of its values."""
        return "step" in self.eases

    def for_target(self, target: ValueRef, seconds: float) -> KeyframeTrack:
        """Read its values as the target's type. A plain list of them is spread over `seconds`."""
        value_type = target.value_type
        values = self._read(value_type)
        eases = self.eases
        switches = False
        for index, (before, value) in enumerate(pairwise([values[0], *values])):
            if value_type.can_interpolate(before, value):
                continue
            if eases[index] != "step" and not (before == value and self.has_steps):
                raise self._unblendable()
            eases[index] = "step"
            switches = True
        if self.stops:
            keyframes = list(map(Keyframe, (stop.time for stop in self.stops), values, eases))
        else:
            keyframes = evenly_spaced(values, seconds, self.ease)
        track = KeyframeTrack(target, keyframes, self.path.place, is_listed=not self.stops)
        track.switches = switches
        return track

    def _read(self, value_type: ValueType[Any]) -> tuple[Any, ...]:
        if self.files:
            return self.files.values
        return tuple(value_type.read(value.node, self.path.text) for value in self.values)

    def _unblendable(self) -> SceneError:
        fix = (
            "a track moves between numbers, colours, palettes, or lists of them of one length; to "
            "switch between anything else, write it like {0: a, 2: b, ease: step}"
        )
        return SceneError(
            f"these values of {self.path.text} cannot be blended", fix, self.path.place
        )

    def self_contained(self, value_type: ValueType[Any]) -> Track:
        """Return the track with its files read in, so that using it opens none."""
        list_type = ListOf(value_type)
        read = self._read(value_type)
        assets = assets_in(list_type, read)
        if not assets:
            values = (Verbatim(value_type.self_contained(value.node)) for value in self.values)
            return self.replace(values=tuple(values))

        def as_typed(plain: Plain) -> tuple[Verbatim, ...]:
            pairs = zip(plain, self.values, strict=True)
            return tuple(Verbatim(to_node(item, typed.node.place)) for item, typed in pairs)

        by_hash = list_type.write(read)
        name_by_hash(list_type, read, by_hash)
        files = TrackFiles(read, tuple(assets), as_typed(by_hash))
        return self.replace(values=as_typed(list_type.write(read)), files=files)


TRACK = Record(Track)


def _starts_like_a_number(text: str) -> bool:
    return bool(re.match(r"[-+.\d]", text))


def _in_order(mapping: MappingNode, where: str) -> Iterator[tuple[Stop, Node]]:
    """Yield the entries of a mapping whose keys are seconds. Refuse times that do not rise."""
    before = None
    for typed, value in mapping.entries.values():
        time = SECONDS.read(typed, f"each time in {where}")
        if before is not None and time <= before:
            disorder = f"{tidy_number(time)} comes after {tidy_number(before)}"
            cause = f"the times in {where} are out of order: {disorder}"
            raise SceneError(cause, "list them from the earliest, each only once", typed.place)
        before = time
        yield Stop(time, typed.place), value


def _read_track(path: Scalar, node: Node, where: str) -> Track:
    """Read a track that is a list, a mapping of `values` and `ease`, or a mapping from seconds."""
    if not isinstance(node, SequenceNode | MappingNode):
        amounts = names_that_affect(Affects.REVEAL) | names_that_affect(Affects.TRAIL)
        end = "100%" if path.text.rpartition(".")[2] in amounts else "1"
        fix = f"write it like [0, {end}], or with seconds, like {{0: 0, 2.5: {end}}}"
        raise SceneError(f"the track {path.text} needs a list of values", fix, node.place)
    path = path._replace(text=".".join(steps_of(path.text, path.place)))
    if isinstance(node, SequenceNode) or not any(map(_starts_like_a_number, node.entries)):
        return TRACK.read(in_long_form(node), where).replace(path=path)
    stops = []
    values = []
    for stop, value in _in_order(node.without("ease"), where):
        if isinstance(value, MappingNode) and value.entries.keys() & {"value", "ease"}:
            keyframe = _KEYFRAME.read(value, f"{where}.{tidy_number(stop.time)}")
            stop = stop._replace(ease=keyframe.ease)
            value = keyframe.value.node
        if is_null(value) and not word_of(value):
            raise SceneError(f"a keyframe of {path.text} has no value", "give it one", stop.place)
        stops.append(stop)
        values.append(value)
    listed = node.without(*node.entries.keys() - {"ease"})
    track = TRACK.read(listed.put("values", SequenceNode(tuple(values), node.place)), where)
    return track.replace(path=path, stops=tuple(stops))


class _TypedKeyframe(Section):
    """A keyframe in its long form, {value, ease}."""

    value: Verbatim = setting(VerbatimType(), "", "")
    ease: str | None = setting(Nullable(_EASE, ""), None, "")


_KEYFRAME = Record(_TypedKeyframe)


def _write_track(track: Track) -> tuple[str, Plain]:
    """Return a track's path, and data that reads back as the same track."""
    if not track.stops:
        return track.path.text, TRACK.write(track)
    keyframes = {}
    for stop, value in zip(track.stops, track.values, strict=True):
        ease = stop.ease or track.ease
        plain = value.plain if ease == "linear" else {"value": value.plain, "ease": ease}
        keyframes[tidy_number(stop.time)] = plain
    return track.path.text, keyframes


class _TracksType(ByPath[Track]):
    """The value type of `animation.tracks`."""

    def schema(self) -> dict[str, Any]:
        keyed = {"type": "object", "propertyNames": {"pattern": r"^([.\d]|ease$)"}}
        forms = [{"type": "array"}, TRACK.schema(), keyed]
        return {"type": "object", "additionalProperties": {"anyOf": forms}}


class Caption(NamedTuple):
    """Words that show from `time`, in seconds, until the next caption."""

    time: float
    words: Verbatim
    # Braces in a subtitle file are words, and name no facts.
    has_facts: bool = True
    # Its own `markup` setting, if it has one.
    markup: bool | None = None
    # Its words as markup, if a subtitle file's tags make some of them italic or bold.
    emphasised: str = ""

    def wording(self, style_has_markup: bool) -> Wording:
        """Return its words. They have markup if it says so, or else if the captions' style does."""
        from render.style.text.wording import Wording

        has_markup = style_has_markup if self.markup is None else self.markup
        # Words that have markup of their own could clash with that of their tags.
        has_own_markup = has_markup and re.search(r"[*$\\]|\]\(", self.text)
        if self.emphasised and not has_own_markup:
            return Wording(self.emphasised, has_markup=True, has_facts=False)
        return Wording(self.text, has_markup, self.has_facts)

    @property
    def text(self) -> str:
        """Its words, with their facts not yet filled in. An empty text clears the caption."""
        return "" if is_null(self.words.node) else to_text(self.words.node)


class _TypedCaption(Section):
    """A caption in its long form, {text, markup}."""

    text: Verbatim = setting(VerbatimType(), "", "")
    markup: bool | None = setting(Nullable(Flag(), "auto"), None, "")


def _read_caption(time: float, node: Node, where: str) -> Caption:
    """Read a caption that is just its words, or is in the long form."""
    caption = Caption(time, Verbatim(node))
    if isinstance(node, MappingNode) and node.entries.keys() & {"text", "markup"}:
        typed = Record(_TypedCaption).read(node, f"{where}.{tidy_number(time)}")
        caption = Caption(time, typed.text, markup=typed.markup)
    String().read(caption.words.node, where)
    return caption


def _write_caption(caption: Caption) -> Plain:
    if caption.markup is None:
        return caption.text
    return {"text": caption.text, "markup": caption.markup}


@lru_cache(maxsize=8)
def _captions_from(subtitles: tuple[Subtitle, ...], duration: float) -> tuple[Caption, ...]:
    """Return the captions for those of a file's subtitles that start within `duration` seconds."""
    captions = {}
    for subtitle in subtitles:
        start, end, words, place, marked_up = subtitle
        emphasised = marked_up if subtitle.has_emphasis else ""
        typed = Verbatim(Scalar(words, place, quoted=True))
        captions[start] = Caption(start, typed, has_facts=False, emphasised=emphasised)
        captions[end] = Caption(end, Verbatim(Scalar("", place, quoted=True)))
    return tuple(caption for time, caption in captions.items() if time < duration - INSTANT)


class CaptionsType(ValueType[tuple[Caption, ...] | Asset]):
    """The value type of `animation.captions`: the captions themselves, or a subtitle file."""

    noun = "a mapping from seconds to words, or a subtitle file"
    is_heading = True
    example = '{0: Number the squares., 8: ""}'
    file_type = SubtitleFileType()

    def read(self, node: Node, where: str) -> tuple[Caption, ...] | Asset:
        if is_null(node) or word_of(node) == "none":
            return ()
        if _names_a_file(node):
            return self.file_type.read(node, where)
        if not isinstance(node, MappingNode):
            raise self.mismatch(node, where)
        for typed, value in node.entries.values():
            if is_null(value) and not _starts_like_a_number(typed.text):
                cause = "this caption is cut at a comma, since it is inside brackets"
                raise SceneError(cause, "put its words in quotes", typed.place)
        return tuple(_read_caption(stop.time, each, where) for stop, each in _in_order(node, where))

    def write(self, value: tuple[Caption, ...] | Asset) -> Plain:
        if isinstance(value, Asset):
            return self.file_type.write(value)
        return {tidy_number(caption.time): _write_caption(caption) for caption in value}

    def schema(self) -> dict[str, Any]:
        caption = {
            "anyOf": [{"type": ["string", "number", "null"]}, Record(_TypedCaption).schema()]
        }
        typed = {"type": "object", "additionalProperties": caption}
        return {"anyOf": [typed, self.file_type.schema()]}


def _names_a_file(node: Node) -> bool:
    """Return whether a node is a file's path or a recipe's hash, and not a caption with no time."""
    if isinstance(node, MappingNode):
        return "sha256" in node.entries
    return isinstance(node, Scalar) and bool(re.search(r"\.\w+$|[/\\]", node.text.strip()))


class SoundLength(float):
    """A duration that was typed as `sound`. It is 0 until its scene or shot has been resolved."""


class DurationType(Number):
    """The value type of the duration of a film or a shot: seconds, or the word `sound`."""

    noun = "a number, or sound"

    def __init__(self) -> None:
        super().__init__(0.001, 1e6, usual=(1, 30), unit="seconds")

    def read(self, node: Node, where: str) -> float:
        return SoundLength() if word_of(node) == "sound" else super().read(node, where)

    def write(self, value: float) -> Plain:
        return "sound" if isinstance(value, SoundLength) else super().write(value)


class _ShutterType(Number):
    """The value type of `shutter`. Film makers know it as an angle, so its hint converts one."""

    def __init__(self) -> None:
        super().__init__(0, 1, fraction=True, usual=(0, 1))

    def read(self, node: Node, where: str) -> float:
        try:
            return super().read(node, where)
        except SceneError as error:
            digits, unit = split_unit(word_of(node))
            angle = parse_number(digits) or 0
            if not 1 < angle <= 360 or (unit and UNITS[unit] != UNITS["deg"]):
                raise
            fix = f"for a shutter angle of {digits}°, write {angle / 360:.3g}"
            if angle <= 100 and not unit:
                fix = f"{error.fix} Or {fix}"
            raise SceneError(error.cause, fix, error.place) from None


class Animation(Section):
    """What changes over time. A film has round(duration × fps) frames."""

    duration: float = setting(
        DurationType(),
        6,
        "How long the whole film lasts. sound is as long as the last sound file takes to finish.",
        "seconds",
    )
    loop: bool = setting(
        Flag(),
        False,
        "Makes a seamless loop: the last frame leads into the first, and neither is repeated.",
    )
    hold: float = setting(
        Number(0, 1e6, usual=(0, 5), unit="seconds"),
        0,
        "How long the film stays on its last frame. This is part of the duration.",
        "seconds",
    )
    shutter: float | None = optional_setting(
        Nullable(_ShutterType(), "auto"),
        None,
        "Motion blur, from 0 to 1. Each frame is the mean, in linear light, over this fraction of "
        "the time until the next one. auto is 0, or in a shot is the scene's shutter.",
    )
    tracks: tuple[Track, ...] = setting(
        _TracksType(_read_track, _write_track, "{layers.path.width: [0.1, 0.4]}", TRACK),
        {},
        "The settings that change. Each entry is a setting's path, with the values that it "
        "passes through. A camera's span changes by a constant factor, so that a zoom looks "
        "even.",
    )
    captions: tuple[Caption, ...] | Asset = optional_setting(
        CaptionsType(),
        {},
        "Captions, as a mapping from seconds to words. Each shows until the next one. One that is "
        "written as {text, markup} has its own markup setting. This may also be an SRT or WebVTT "
        "file, whose captions end when it says.",
    )

    @property
    def typed_captions(self) -> tuple[Caption, ...]:
        """The captions that are typed in the scene. There are none if they come from a file."""
        return () if isinstance(self.captions, Asset) else self.captions

    @property
    def timed_captions(self) -> tuple[Caption, ...]:
        """Its captions by rising time, whether they are typed or come from a file."""
        if isinstance(self.captions, Asset):
            return _captions_from(subtitles_in(self.captions), self.duration)
        return self.captions

    def lasting(self, duration: float) -> Self:
        """Return the animation with another duration, such as that of its shot."""
        return self.replace(duration=duration).checked()

    @property
    def assets(self) -> list[Asset]:
        """The files that its tracks name."""
        return [asset for track in self.tracks if track.files for asset in track.files.assets]

    def with_files_by_hash(self) -> Self:
        """Return the animation as a recipe has it, with no path to a file in its tracks."""
        tracks = (
            track.replace(values=track.files.by_hash) if track.files else track
            for track in self.tracks
        )
        return self.replace(tracks=tuple(tracks))

    def checked(self) -> Self:
        """Return the animation, after refusing a hold that leaves no time to move."""
        if self.hold >= self.duration:
            duration = tidy_number(self.duration)
            cause = f"a hold of {tidy_number(self.hold)} s leaves none of the {duration} s duration"
            raise self.error("hold", cause, "use a shorter hold: it is part of the duration")
        return self

    def check_times(self) -> None:
        """Refuse a keyframe or a caption that comes after the end."""
        typed = [(stop.time, stop.place) for track in self.tracks for stop in track.stops]
        typed += [(caption.time, caption.words.node.place) for caption in self.typed_captions]
        for time, place in typed:
            if time > self.duration + INSTANT:
                end = tidy_number(round(self.duration, 10))
                cause = f"the time {tidy_number(time)} is after the end, at {end} s"
                raise SceneError(cause, f"use {end} at most, or {MAKE_IT_LONGER}", place)

    def warnings(self) -> dict[str, str]:
        file = self.captions
        if not isinstance(file, Asset):
            return {}
        if is_in_unknown_encoding(file):
            return {"captions": f"may be garbled, as {file.name} is not Unicode: save it as UTF-8"}
        late = {entry.place for entry in subtitles_in(file) if entry.start >= self.duration}
        late -= {entry.place for entry in subtitles_in(file) if entry.start < self.duration}
        if not late:
            return {}
        end = tidy_number(round(self.duration, 3))
        left_out = f"leaves out {counted(len(late), 'subtitle')} of {file.name}"
        return {"captions": f"{left_out}, after the end at {end} s: {MAKE_IT_LONGER}"}

    def unused_settings(self) -> dict[str, str]:
        return {"loop": "a film with a hold ends on its last values"} if self.hold else {}

    @property
    def loops(self) -> bool:
        """Whether the last frame leads into the first. A film with a hold does not loop."""
        return self.loop and not self.hold

    def moving_seconds(self, fps: float | None = None) -> float:
        """Return the seconds that a plain list of values is spread over.

        In a film at `fps` that does not loop, the last value must fall on a frame, which is the
        last one before the hold. With no `fps`, this is for stills.
        """
        if fps is None:
            return self.duration - self.hold
        frames = frame_count(self.duration, fps)
        if self.loops:
            return frames / fps
        return max(0, frames - round_half_up(self.hold * fps) - 1) / fps
