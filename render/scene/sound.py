"""The settings under `sound`. `engine/soundtrack.py` mixes what they describe."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Self

from render.base import limits
from render.base.errors import SceneError
from render.export.video import audio
from render.formulas.parser import FormulaType
from render.formulas.terms import Formula
from render.scene.animation import MAKE_IT_LONGER
from render.scene.keyframes import INSTANT
from render.schema.assets import Asset, AssetType
from render.schema.containers import ListOf, Nullable
from render.schema.nodes import MappingNode, Node, Scalar, word_of
from render.schema.scalars import Choice, Number, tidy_number
from render.schema.sections import Record, Section, SectionType, setting
from render.style.layers.visibility import SECONDS
from render.style.scales.fields import TIMELESS_FIELDS

# The notes of one octave of each scale, in semitones above its first.
SCALES = {
    "pentatonic": (0, 2, 4, 7, 9),
    "major": (0, 2, 4, 5, 7, 9, 11),
    "minor": (0, 2, 3, 5, 7, 8, 10),
}
_VOLUME = Number(0, 10, fraction=True, usual=(0, 1))


class SoundType(AssetType):
    """The value type of a sound file, which ffmpeg must be able to read."""

    noun = "a sound file"
    example = "music.mp3"
    what = "sound"
    endings = ".wav, .mp3, .m4a, .flac or .ogg"
    limit = limits.SOUND_BYTES

    def accepts(self, data: bytes) -> bool:
        return audio.measure(data) is not None

    def refusal(self, asset: Asset) -> tuple[str, str]:
        cause, fix = super().refusal(asset)
        return f"{cause} that ffmpeg can play", fix


class Recording(Section):
    """A sound file of your own, in any format that ffmpeg reads."""

    file: Asset = setting(
        Nullable(SoundType(), ""), None, "The file's path, relative to the scene."
    )
    vars()["from"] = setting(
        SECONDS, 0, "The time in the film at which the sound starts.", "seconds"
    )
    skip: float = setting(SECONDS, 0, "How much of the start of the file to leave out.", "seconds")
    volume: float = setting(
        _VOLUME, 1, "A factor for its loudness. At 1 it plays as it was recorded."
    )
    fade: float = setting(SECONDS, 0, "How long it takes to fade in, and to fade out.", "seconds")

    @property
    def entrance(self) -> float:
        """The second of the film at which it starts. This is its `from`."""
        return float(vars(self)["from"])

    def resolved(self) -> Self:
        if self.file is None:
            raise self.error("", "this sound has no file", "add one, like file: music.mp3")
        measurements = audio.measure(self.file.data)
        if measurements and self.skip >= measurements.seconds:
            length = f"{measurements.seconds:.4g} s"
            cause = f"{self.file.name} lasts only {length}, so that would skip all of it"
            raise self.error("skip", cause, "use a smaller skip")
        return self

    def check_duration(self, duration: float) -> None:
        """Refuse a start or a fade that does not fit a film of this many seconds."""
        if self.entrance >= duration:
            end = tidy_number(round(duration, 10))
            cause = f"this sound would enter after the film ends, at {end} s"
            raise self.error("from", cause, f"use an earlier time, or {MAKE_IT_LONGER}")
        rest = duration - self.entrance
        if self.fade > rest + INSTANT:
            cause = "the fade is longer than the rest of the film"
            raise self.error("fade", cause, f"use {tidy_number(round(rest, 10))} at most")


class Notes(Section):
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
    volume: float = setting(
        _VOLUME, 1, "A factor for their loudness. The whole mix is turned down if it would clip."
    )

    def check_duration(self, duration: float) -> None:
        """Do nothing, since notes suit a film of any length."""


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


class _Sounds(ListOf[Recording | Notes]):
    """The value type of `sound`: one sound, a list of them, or none."""

    def items_of(self, node: Node) -> tuple[Node, ...]:
        return () if word_of(node) == "none" else super().items_of(node)


SOUNDS = _Sounds(_Sound(), fewest=0, most=limits.SOUNDS)
