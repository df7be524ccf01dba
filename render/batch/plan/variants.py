"""Chooses and names the variants of a sweep.

A sweep need not render every combination of its values. Some combinations have no meaning, and a
sample may ask for variants that look different.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from render.base.errors import MeaninglessError, counted
from render.base.progress import listener
from render.scene.scene import Scene
from render.scene.sweep import Axis, at_random, combinations
from render.schema.nodes import Node, SequenceNode, to_text

# Combinations, each with its scene.
_Candidates = Iterator[tuple[int, Scene]]

# A sample gives up after trying this many combinations for each variant that it was asked for.
_TRIES_PER_VARIANT = 20

# The most characters in a variant's name, and in one value that is written out in full.
_LONGEST_NAME = 120
_LONGEST_VALUE = 40
# Text that can go in a file name unchanged. It has no capitals, since many disks ignore case.
_SAFE_TEXT = rf"[a-z0-9.+%#-]{{1,{_LONGEST_VALUE}}}"


# Choosing


class VariantPicker:
    """Picks the combinations of one sweep to render. `scene_of` makes a combination's scene."""

    def __init__(
        self, name: str, scene: Scene, axes: Sequence[Axis], scene_of: Callable[[int], Scene]
    ) -> None:
        self._name = name
        self._sample = scene.sample
        self._axes = axes
        self._scene_of = scene_of
        self._meaningless_count = 0
        self._last_meaningless: MeaninglessError | None = None

    def pick(self, may_draw: bool) -> Sequence[int]:
        """Return the combinations, in rising order. A sample replaces any that are left out.

        Without `may_draw`, variants that look the same are not found.
        """
        sample = self._sample
        unfiltered = combinations(self._axes, sample)
        must_differ = sample and sample.distinct and may_draw
        # Only a simulation's settings can combine into something that has no meaning.
        sweeps_simulation = any("simulation" in path for axis in self._axes for path in axis.paths)
        if not (must_differ or sweeps_simulation):
            return unfiltered
        wanted = len(unfiltered)
        order = at_random(self._axes, sample) if sample else iter(unfiltered)
        candidates = self._skip_meaningless(islice(order, _TRIES_PER_VARIANT * wanted))
        if must_differ:
            candidates = _skip_duplicates(candidates, wanted)
        picked = []
        for combination, _ in islice(candidates, wanted):
            picked.append(combination)
            listener().progress("picking", len(picked), wanted)
        if error := self._last_meaningless:
            if not picked:
                raise error
            count = counted(self._meaningless_count, "combination")
            listener().note(f"{self._name}: left out {count} with no meaning: {error.cause}")
        return sorted(picked)

    def _skip_meaningless(self, order: Iterator[int]) -> _Candidates:
        for combination in order:
            try:
                yield combination, self._scene_of(combination)
            except MeaninglessError as error:
                self._meaningless_count += 1
                self._last_meaningless = error


def _skip_duplicates(candidates: _Candidates, wanted: int) -> _Candidates:
    """Draw each candidate small, and yield it unless it looks like an earlier one.

    The caller stops reading once it has `wanted`, so the warning comes only if there are too few.
    """
    from render.engine.fingerprint import SeenFingerprints, delivery, fingerprint_of
    from render.engine.scene import SceneRenderer

    seen = SeenFingerprints()
    found = 0
    renderer = None
    for combination, scene in candidates:
        renderer = renderer.for_edited(scene) if renderer else SceneRenderer(scene)
        if seen.duplicate_of(combination, fingerprint_of(renderer), delivery(scene)) is None:
            found += 1
            yield combination, scene
    listener().warn(
        f"only {found} variants that look different were found, of the {wanted} asked for: "
        "sweep more values"
    )


# Naming


def shorten_paths(paths: Sequence[str]) -> list[str]:
    """Shorten each dotted path to the fewest last steps that tell it from the other paths.

    A shortened path never starts with an index, so `factions.0.piece` does not become `0.piece`.
    """
    all_steps = [path.split(".") for path in paths]
    shortened = []
    for steps in all_steps:
        for count in range(1, len(steps) + 1):
            tail = steps[-count:]
            is_unique = sum(other[-count:] == tail for other in all_steps) == 1
            if is_unique and not tail[0].isdigit():
                break
        shortened.append(".".join(tail))
    return shortened


def variant_name(short_paths: Sequence[str], values: Sequence[Node]) -> str:
    """Return the stem of a variant's file names, such as `piece=camel_width=0.2`.

    It is legal on every system. It does not depend on the variant's position in the sweep, so
    --resume still finds the file after more values have been added.
    """
    pairs = zip(short_paths, values, strict=True)
    name = "_".join(f"{_slug(path)}={_value_slug(value)}" for path, value in pairs)
    if len(name) <= _LONGEST_NAME:
        return name
    ending = f"~{_digest(name, 12)}"
    return name[: _LONGEST_NAME - len(ending)] + ending


def _value_slug(value: Node) -> str:
    """Spell a value for a file name. A short list of plain items is joined with commas."""
    if isinstance(value, SequenceNode) and len(value.items) > 1:
        items = [to_text(item) for item in value.items]
        joined = ",".join(items)
        if len(joined) <= _LONGEST_VALUE and all(re.fullmatch(_SAFE_TEXT, item) for item in items):
            return joined
    return _slug(to_text(value))


def _slug(text: str) -> str:
    """Make text safe for a file name. If it must change, it gains a hash to keep it distinct."""
    import unicodedata

    if re.fullmatch(_SAFE_TEXT, text):
        return text
    ascii_text = unicodedata.normalize("NFKD", text.lower()).encode("ascii", "ignore").decode()
    readable = re.sub("[^a-z0-9]+", "-", ascii_text).strip("-")[:28]
    return f"{readable}~{_digest(text, 6)}"


def _digest(text: str, length: int) -> str:
    import hashlib

    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:length]
