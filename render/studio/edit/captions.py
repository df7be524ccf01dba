"""Edits of captions.

A caption shows until the next entry of `animation.captions`. An entry with no words only ends the
caption before it, so it is moved and removed along with that caption.
"""

from __future__ import annotations

from render.base.errors import SceneError
from render.base.named_tuple import NamedTuple
from render.schema.assets import Asset
from render.schema.nodes import MappingNode, Node, is_null, to_text
from render.schema.value_type import Steps
from render.studio.edit import braces
from render.studio.edit.revision import Revision
from render.studio.edit.timed_entries import (
    TimedEntry,
    clamp_time,
    destination,
    free_time,
    mapping_by_time,
    new_entry,
    remove_if_empty,
    scope_timing,
    shot_name,
    working_in,
)
from render.studio.trees import NOWHERE, require_index
from render.style.text.facts import check_facts

# No edit leaves a caption less time than this, in seconds, so it is in some frame of the film.
SHORTEST_CAPTION = 0.1


class _Lifted(NamedTuple):
    """A caption that has been taken out. Its `length` is None if it lasted until the next one."""

    time: float
    words: Node
    length: float | None


def set_caption(revision: Revision, steps: Steps, change: tuple[float, str | None]) -> None:
    """Add or change a caption. `change` is its time and its words, which are None to remove it."""
    time, words = change
    captions = _typed_captions(revision)
    index = next((index for index, other in enumerate(captions) if other.is_at(time)), None)
    if words is None:
        if index is not None:
            _lift(revision, captions, index)
    elif index is not None:
        captions[index] = _reworded(revision, captions, index, str(words))
    elif words:
        _insert(revision, captions, _Lifted(time, _words_node(revision, str(words)), None), time)
    else:
        captions.append(new_entry(revision, clamp_time(revision, time), revision.new_node("")))
    _write(revision, captions)


def move_caption(revision: Revision, steps: Steps, move: tuple[int, float]) -> None:
    """Move a caption. `move` is its index and its new time, which may be in another shot."""
    index, time = move
    captions = _typed_captions(revision)
    require_index(captions, index)
    caption = _lift(revision, captions, index)
    scope, new_time = destination(revision, float(time), keeps_end=False)
    if scope == revision.scope:
        _insert(revision, captions, caption, new_time)
        _write(revision, captions)
        return
    _write(revision, captions)
    with working_in(revision, scope):
        captions = _typed_captions(revision)
        _insert(revision, captions, caption._replace(time=caption.time + new_time - time), new_time)
        _write(revision, captions)
    revision.note(f"The caption is now in {shot_name(revision.scene, int(scope[1]))}.")


def is_cut_off(start: float, duration: float) -> bool:
    """Return whether a caption starts too late to be seen in a shot or a film of some duration."""
    return start > max(0, duration - SHORTEST_CAPTION) + 1e-9


def cut_short(revision: Revision, seconds: float) -> bool:
    """Fit the captions of the scope's shot to a shorter duration, at their moments of the film.

    Those that are cut off join the shots that will then be there. Return False, and change
    nothing, if one of them would be past the film's end, or in a shot that has a subtitle file.
    """
    if not scope_timing(revision).typed_captions:
        return True
    captions = _typed_captions(revision)
    leaving: dict[Steps, list[_Lifted]] = {}
    # From the last, so that the indices of the others stay right.
    for index in reversed(range(len(captions))):
        if not (_has_words(captions[index]) and is_cut_off(captions[index].time, seconds)):
            continue
        caption = _lift(revision, captions, index)
        # The later shots will start earlier, by as much as this one loses.
        old_time = scope_timing(revision).duration + max(0, caption.time - seconds)
        shot, time = destination(revision, old_time, keeps_end=False)
        timing = revision.old_value(shot).timing
        is_past_film = shot == revision.scope or time >= timing.duration
        if is_past_film or isinstance(timing.captions, Asset):
            return False
        leaving.setdefault(shot, []).insert(0, caption._replace(time=time))

    edited = revision.edited
    staying = [caption for caption in captions if caption.time <= seconds]
    if leaving or staying != captions:
        _write(revision, staying)
    for shot, arrivals in reversed(leaving.items()):
        with working_in(revision, shot):
            captions = _typed_captions(revision)
            for caption in arrivals:
                _insert(revision, captions, caption, caption.time)
            _write(revision, captions)
        subject = "A caption is" if len(arrivals) == 1 else f"{len(arrivals)} captions are"
        revision.note(f"{subject} now in {shot_name(revision.scene, int(shot[1]))}.")
    revision.edited = edited
    return True


def _reworded(revision: Revision, captions: list[TimedEntry], index: int, words: str) -> TimedEntry:
    """Return a caption with new words. One that is written as {text, markup} keeps its markup."""
    caption = captions[index]
    typed = caption.entry.value
    node = _words_node(revision, words, scope_timing(revision).typed_captions[index].markup)
    if words and isinstance(typed, MappingNode):
        node = typed.put("text", node)
    return caption.with_value(node)


def _words_node(revision: Revision, words: str, has_markup: bool | None = None) -> Node:
    """Return a node for a caption's words. If a brace encloses no fact, it is taken literally.

    `has_markup` is the caption's own setting, if it has one.
    """
    page = revision.old_value(revision.scope)
    notation = braces.notation_in(page, page)
    if has_markup is not None:
        notation = notation._replace(has_markup=has_markup)
    try:
        check_facts(words, notation.facts, NOWHERE)
    except SceneError:
        words = braces.escaped(words, notation)
    return revision.new_node(words)


def _has_words(caption: TimedEntry) -> bool:
    words = caption.entry.value
    return not is_null(words) and bool(to_text(words))


def _typed_captions(revision: Revision) -> list[TimedEntry]:
    captions = scope_timing(revision).captions
    if isinstance(captions, Asset):
        raise SceneError(f"these captions come from {captions.name}", "edit them in that file")
    typed = revision.node((*revision.scope, "animation", "captions"))
    entries = typed.entries.values() if isinstance(typed, MappingNode) else ()
    times = [caption.time for caption in captions]
    return [TimedEntry(*pair) for pair in zip(times, entries, strict=True)]


def _lift(revision: Revision, captions: list[TimedEntry], index: int) -> _Lifted:
    """Take a caption out of a list. Its end goes too, unless an earlier caption now ends there."""
    caption = captions.pop(index)
    length = None
    if _has_words(caption) and index < len(captions) and not _has_words(captions[index]):
        length = captions[index].time - caption.time
        shots_caption = getattr(revision.old_value(revision.scope), "caption", "")
        follows_words = _has_words(captions[index - 1]) if index else bool(shots_caption)
        if not follows_words:
            del captions[index]
    return _Lifted(caption.time, caption.entry.value, length)


def _insert(revision: Revision, captions: list[TimedEntry], caption: _Lifted, time: float) -> None:
    """Put a caption into a list, as near to a time as leaves it and the others room to show."""
    duration = scope_timing(revision).duration
    latest = max(0, duration - SHORTEST_CAPTION)
    starts = [other.time for other in captions if _has_words(other)]
    wanted = min(max(0, time), latest)
    nearest = (
        free_time(starts, wanted, side, SHORTEST_CAPTION) for side in (caption.time, -1, duration)
    )
    start = next((start for start in nearest if -1e-9 < start < latest + 1e-9), None)
    if start is None:
        raise SceneError("there is no room for another caption here", "make the shot longer")

    # An earlier caption's end must not cut this one short.
    end = start + (caption.length or SHORTEST_CAPTION)
    next_start = min((other for other in starts if other > start), default=duration)
    last_cleared = next_start if caption.length else min(end, next_start) - 1e-6
    captions[:] = [
        other
        for other in captions
        if _has_words(other) or not (other.is_at(start) or start < other.time <= last_cleared)
    ]
    captions.append(new_entry(revision, start, caption.words))
    if caption.length and round(end, 3) < round(next_start, 3):
        captions.append(new_entry(revision, end, revision.new_node("")))


def _write(revision: Revision, captions: list[TimedEntry]) -> None:
    steps = (*revision.scope, "animation", "captions")
    revision.edited = steps
    revision.put(steps, mapping_by_time(revision, captions))
    remove_if_empty(revision, steps)
