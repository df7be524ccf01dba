"""The settings under `sound`. `engine/soundtrack.py` mixes what they describe."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, Self

from render.base import limits
from render.base.errors import SceneError, SourceLocation
from render.formulas.formula_type import FormulaType
from render.formulas.terms import Formula
from render.scene.animation import MAKE_IT_LONGER, DurationType, SoundLength
from render.scene.keyframes import INSTANT
from render.schema.assets import Asset, AssetType
from render.schema.containers import ListOf, Nullable
from render.schema.nodes import MappingNode, Node, Scalar, normalise, word_of
from render.schema.scalars import Choice, Name, Number, parse_number, split_unit, tidy_number
from render.schema.sections import Record, Section, SectionType, optional_setting, setting
from render.schema.value_type import Affects
from render.style.layers.visibility import SECONDS
from render.style.scales.fields import TIMELESS_FIELDS

# The notes of one octave of each scale, in semitones above its first.
SCALES = {
    "pentatonic": (0, 2, 4, 7, 9),
    "major": (0, 2, 4, 5, 7, 9, 11),
    "minor": (0, 2, 3, 5, 7, 8, 10),
}


class SoundType(AssetType):
    """The value type of a sound file, which ffmpeg must be able to read."""

    noun = "a sound file"
    example = "music.mp3"
    what = "sound"
    endings = ".wav, .mp3, .m4a, .flac or .ogg"
    limit = limits.SOUND_BYTES

    def accepts(self, data: bytes) -> bool:
        from render.export.video import audio

        return audio.measure(data) is not None

    def refusal(self, asset: Asset) -> tuple[str, str]:
        cause, fix = super().refusal(asset)
        return f"{cause} that ffmpeg can play", fix


class _DepthType(Number):
    """The value type of how far a sound ducks. 12dB and -12dB both mean 12 dB quieter."""

    def read(self, node: Node, where: str) -> float:
        return abs(super().read(node, where))


class _VolumeType(Number):
    """The value type of a volume. It is a factor, and its hint converts decibels to one."""

    def read(self, node: Node, where: str) -> float:
        try:
            return super().read(node, where)
        except SceneError as error:
            digits, unit = split_unit(word_of(node))
            decibels = parse_number(digits)
            if unit == "db" and decibels is not None and -60 <= decibels <= 20:
                error.fix = f"for {digits} dB, write {10 ** (decibels / 20):.3g}"
            raise


class Duck(Section):
    """Makes a sound quieter while another is above -45 dBFS, measured over 50 ms. It falls over the
    0.2 s before, and rises over 0.5 s after.
    """

    under: str | None = setting(
        Nullable(Name(), ""),
        None,
        "The name of the sound to make room for. With no name, it is every sound that has no duck.",
        refers_to="sound",
    )
    by: float = setting(
        _DepthType(-120, 120, usual=(0, 30), unit="decibels"),
        12,
        "How much quieter it becomes.",
        "decibels",
    )

    def yields_to(self, other: Sound) -> bool:
        """Return whether another sound is one that it makes room for."""
        return other.is_called(self.under) if self.under else other.duck is None


class Sound(Section):
    """The settings that every sound has. In a shot, their times count from the shot's start."""

    name: str | None = setting(
        Nullable(Name(), ""),
        None,
        "A name for the sound, for duck and for paths such as sound.music.volume.",
        affects=Affects.PATHS,
    )
    vars()["from"] = setting(SECONDS, 0, "The time at which the sound starts.", "seconds")
    until: float | None = optional_setting(
        Nullable(SECONDS, "end"), None, "The time at which it stops.", "seconds"
    )
    volume: float = setting(
        _VolumeType(0, 10, fraction=True, usual=(0, 1)),
        1,
        "A factor for its loudness, which can have a track. At 1 a file plays as it was recorded.",
        affects=Affects.SOUND,
    )
    duck: Duck | None = optional_setting(
        Nullable(Record(Duck, "under")), None, "Turns it down while another sound plays."
    )

    @property
    def entrance(self) -> float:
        """The second of the film or the shot at which it starts. This is its `from`."""
        return float(vars(self)["from"])

    def stop(self, duration: float) -> float:
        """Return the second at which it is cut, in a film or a shot of this duration."""
        return duration if self.until is None else min(self.until, duration)

    def end(self, duration: float = math.inf) -> float:
        """Return the second at which it falls silent, because it is cut or has run out."""
        return self.stop(duration)

    def is_called(self, name: str) -> bool:
        """Return whether it has a name, as a path would spell it."""
        return self.name is not None and normalise(self.name) == normalise(name)

    def resolved(self) -> Self:
        if self.until is not None and self.until <= self.entrance:
            cause = "this sound would stop before it starts"
            raise self.error("until", cause, "make until later than from")
        return self

    def check_duration(self, duration: float, owner: str) -> None:
        """Refuse times that do not fit the duration of its `owner`, which is "film" or "shot"."""
        if self.entrance >= duration:
            end = tidy_number(round(duration, 10))
            cause = f"this sound would enter after the {owner} ends, at {end} s"
            raise self.error("from", cause, f"use an earlier time, or {MAKE_IT_LONGER}")


class Recording(Sound):
    """A sound file of your own, in any format that ffmpeg reads."""

    file: Asset = setting(
        Nullable(SoundType(), ""), None, "The file's path, relative to the scene."
    )
    skip: float = setting(SECONDS, 0, "How much of the start of the file to leave out.", "seconds")
    fade: float = setting(SECONDS, 0, "How long it takes to fade in, and to fade out.", "seconds")

    @property
    def file_seconds(self) -> float:
        """How long the whole file lasts."""
        from render.export.video import audio

        measurements = audio.measure(self.file.data)
        return measurements.seconds if measurements else 0

    def end(self, duration: float = math.inf) -> float:
        return min(self.stop(duration), self.entrance + self.file_seconds - self.skip)

    def resolved(self) -> Self:
        if self.file is None:
            raise self.error("", "this sound has no file", "add one, like file: music.mp3")
        if self.skip >= self.file_seconds:
            length = f"{self.file_seconds:.4g} s"
            cause = f"{self.file.name} lasts only {length}, so that would skip all of it"
            raise self.error("skip", cause, "use a smaller skip")
        return super().resolved()

    def check_duration(self, duration: float, owner: str) -> None:
        super().check_duration(duration, owner)
        rest = self.stop(duration) - self.entrance
        if self.fade > rest + INSTANT:
            is_stopped = self.stop(duration) < duration
            room = "the time until it stops" if is_stopped else f"the rest of the {owner}"
            fix = f"use {tidy_number(round(rest, 10))} at most"
            raise self.error("fade", f"the fade is longer than {room}", fix)


class Notes(Sound):
    """Plays a soft note as each move lands or each piece is placed. Where those come too fast, some
    are left out.
    """

    notes: str = setting(
        Choice("scale", SCALES), "pentatonic", "The musical scale that the notes are taken from."
    )
    by: Formula = setting(
        FormulaType(TIMELESS_FIELDS),
        "euclidean",
        "A field or a formula. The pitch rises with its value.",
    )


def length_of(sounds: Sequence[Sound], owner: str, place: SourceLocation) -> SoundLength:
    """Return when the last file among the sounds of a "scene" or a "shot" finishes.

    `place` is where `duration: sound` was typed.
    """
    ends = [sound.end() for sound in sounds if isinstance(sound, Recording)]
    if not ends:
        cause = f"the duration is that of the sound, and this {owner} has no sound file"
        fix = f"give the {owner} one, like sound: voice.wav, or give the duration in seconds"
        raise SceneError(cause, fix, place)
    return SoundLength(max(DurationType().low, round(max(ends), 9)))


class _Sound(SectionType[Any]):
    """The value type of one sound: a `Recording` or `Notes`, told apart by their settings."""

    noun = "a file, notes, or a mapping"
    is_heading = False
    forms: Sequence[type[Section]] = (Recording, Notes)

    def mapping_of(self, node: Node, where: str) -> MappingNode:
        empty = MappingNode({}, node.place)
        if word_of(node) == "notes":
            return empty.put("notes", Scalar("pentatonic", node.place))
        if word_of(node) in SCALES:
            return empty.put("notes", node)
        return empty.put("file", node) if word_of(node) else super().mapping_of(node, where)

    def section_for(self, mapping: MappingNode, where: str) -> type[Section]:
        if {"file", "notes"} <= mapping.entries.keys():
            cause = "a sound is a file or notes, and this is both"
            raise SceneError(cause, "list them apart, like [music.mp3, notes]", mapping.place)
        return Notes if mapping.entries.keys() & {"notes", "by"} else Recording

    def schema(self) -> dict[str, Any]:
        return {"anyOf": [{"type": "string"}, *(Record(form).schema() for form in self.forms)]}


class _Sounds(ListOf[Sound]):
    """The value type of `sound`: one sound, a list of them, or none."""

    def items_of(self, node: Node) -> tuple[Node, ...]:
        return () if word_of(node) == "none" else super().items_of(node)

    def names_of(self, item: Node) -> list[str]:
        # A sound that is typed as one word is a file or a scale, and that word is not its name.
        return super().names_of(item) if isinstance(item, MappingNode) else []


SOUNDS = _Sounds(_Sound(), fewest=0, most=limits.SOUNDS, naming=("name",))
