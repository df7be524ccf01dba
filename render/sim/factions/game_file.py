"""The file format of a saved game.

A saved game is an uncompressed ZIP archive, whose CRC-32s are its checksums. The member `game.json`
holds the format's version, the rules, the position and a list of the blocks. Each block is a member
of its own, which holds its compressed streams one after another. `docs/interfaces.md` describes
it for other programs.
"""

from __future__ import annotations

import hashlib
import json
import zipfile
import zlib
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import compress
from pathlib import Path
from typing import Any, BinaryIO

from render.base import limits
from render.base.named_tuple import NamedTuple
from render.sim.custom_labelling import CustomLabelling
from render.sim.factions import turns
from render.sim.factions.rules import Position, Rules, Snapshot
from render.sim.region import Region
from render.sim.storage.blocks import BITMAP_CELLS, Block
from render.sim.storage.run_lengths import BITMAP_WORD
from render.sim.storage.territory import Territory

VERSION = 1
_HEADER = "game.json"
_MOST_HEADER_BYTES = 200_000_000
# No piece gets this far, even one that runs far ahead in the largest game.
_FURTHEST_INDEX = 2**58


class DamagedFile(Exception):
    """A saved game cannot be read. The message says why."""


class NewerFile(Exception):
    """A saved game is in the format of a later release."""


class Summary(NamedTuple):
    """What a saved game says about itself."""

    # The rules and the size in words.
    description: str
    size: str
    position: Position


def rules_as_json(rules: Rules) -> dict[str, Any]:
    """Return all that decides a game's result, and nothing else, in one canonical form."""
    factions: list[dict[str, Any]] = [
        {
            "leaps": sorted(map(list, faction.leaps)),
            "lines": sorted(map(list, faction.lines)),
            "avoids": sorted(set(faction.avoids)),
        }
        for faction in rules.factions
    ]
    for entry, faction in zip(factions, rules.factions, strict=True):
        if len(faction.phases) > 1:
            entry["phases"] = [sorted(map(list, leaps)) for leaps in faction.phases]
        if faction.order.is_turned:
            entry["order"] = list(faction.order)
    size = rules.board.bounds.shape[1] if rules.board.finite else None
    plain = {"board": rules.board_kind, "size": size, "limit": rules.limit, "factions": factions}
    return {**plain, **_formulas_as_json(rules.board)}


def _formulas_as_json(board: Region) -> dict[str, Any]:
    """Return a board's formulas, and whatever they read besides the squares."""
    formulas = {"where": board.where}
    if isinstance(board.labelling, CustomLabelling):
        formulas["label"] = board.labelling.rules.label
    plain: dict[str, Any] = {}
    for name, typed in formulas.items():
        if typed:
            plain[name] = typed.formula.text
            for definition in typed.formula.definitions:
                plain[f"function {definition.name}"] = definition.digest
            if typed.formula.is_random:
                plain["seed"] = typed.formula.seed
            if "label" in typed.formula.names:
                plain["first"] = board.first
    if board.data:
        digest = hashlib.sha256((board.data.labels - board.first).astype("<i8").tobytes())
        digest.update(board.data.values.astype("<f8").tobytes())
        plain["data"] = digest.hexdigest()
    return plain


def write(file: BinaryIO, rules: Rules, snapshot: Snapshot) -> None:
    """Write a game to an open file."""
    territory, position = snapshot
    blocks = [
        {
            "stop": block.stop,
            "word_length": block.word_length,
            "counts": block.counts,
            "sizes": list(map(len, block.pieces + block.overviews)),
            "overview_levels": block.overview_levels,
        }
        for block in territory.blocks
    ]
    header = {
        "version": VERSION,
        "description": _describe_rules(rules),
        "size": _describe_size(rules, position),
        "rules": rules_as_json(rules),
        "position": position._asdict(),
        "blocks": blocks,
    }
    # A `ZipInfo` has a fixed date, so the same game gives the same bytes.
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_HEADER), json.dumps(header, separators=(",", ":")))
        for number, block in enumerate(territory.blocks):
            data = b"".join(block.pieces + block.overviews)
            archive.writestr(zipfile.ZipInfo(f"blocks/{number}"), data)


def read_summary(path: Path) -> Summary:
    """Read a saved game's header."""
    with _opened(path) as (_, header):
        return Summary(str(header["description"]), str(header["size"]), _position(header))


def read(path: Path, rules: Rules, end: int) -> Snapshot:
    """Read a game. If its cells below the index `end` are all final, read only their blocks."""
    with _opened(path) as (archive, header):
        position = _position(header)
        _require(header["rules"] == rules_as_json(rules), "it holds another game")
        _require(len(position.cursors) == len(rules.factions))
        _require(position.placed <= (rules.limit or position.placed))
        _require(position.placed == rules.limit or not position.is_at_limit)
        _require(position.placed == sum(sum(entry["counts"]) for entry in header["blocks"]))
        last = header["blocks"][-1]["stop"]
        _require_integers([last], 1, _FURTHEST_INDEX)
        needed = last
        if rules.follows_rings:
            _require(last == min(max(position.cursors), rules.board.end))
            _require(last <= 4 * limits.OTHER_SQUARES.most or not rules.has_riders)
            if min(position.cursors) >= end:
                needed = end
        else:
            # The blocks cover every square that was listed, and a cursor stays among those.
            _require(max(compress(position.cursors, position.playing), default=0) <= last)
        blocks: list[Block] = []
        start = 0
        for number, entry in enumerate(header["blocks"]):
            if start < needed:
                streams = _read_parts(archive, f"blocks/{number}", entry["sizes"])
                blocks.append(_block(rules, start, entry, streams))
                start = blocks[-1].stop
        _require(start <= last)
        return Snapshot(Territory(rules.board.numbering, len(rules.factions), blocks), position)


@contextmanager
def _opened(path: Path) -> Iterator[tuple[zipfile.ZipFile, Any]]:
    """Yield a file's archive and header. Damage found while it is open is a `DamagedFile`."""
    with path.open("rb") as file:
        try:
            archive = zipfile.ZipFile(file)
            size = archive.getinfo(_HEADER).file_size
            _require(size <= _MOST_HEADER_BYTES)
            header = json.loads(_read_parts(archive, _HEADER, [size])[0])
            if header["version"] > VERSION:
                raise NewerFile
            _require(header["version"] == VERSION)
            yield archive, header
        except (zipfile.BadZipFile, zlib.error, EOFError, OSError) as error:
            raise DamagedFile("it is cut short, or its checksum is wrong") from error
        except (LookupError, RuntimeError, TypeError, ValueError) as error:
            raise DamagedFile("its contents make no sense") from error


def _read_parts(archive: zipfile.ZipFile, name: str, sizes: list[int]) -> tuple[bytes, ...]:
    """Read a whole member, which checks its checksum, in parts of these sizes."""
    member = archive.getinfo(name)
    _require_integers(sizes, 1, member.file_size)
    # A compressed member could be far larger than the file.
    _require(sum(sizes) == member.file_size and member.compress_type == zipfile.ZIP_STORED)
    with archive.open(member) as file:
        parts = tuple(map(file.read, sizes))
    _require(list(map(len, parts)) == sizes)
    return parts


def _position(header: Any) -> Position:
    position = Position(**header["position"])
    _require_integers(position.cursors, 0, turns.NEVER)
    _require_integers([position.placed], 0, _FURTHEST_INDEX)
    _require_integers([position.turn], 0, len(position.cursors) - 1)
    _require(list(map(type, position.playing)) == [bool] * len(position.cursors))
    _require(type(position.is_at_limit) is bool)
    return position


def _block(rules: Rules, start: int, entry: Any, streams: tuple[bytes, ...]) -> Block:
    """Return the block that begins at the index `start`, from its entry and its streams."""
    factions = len(rules.factions)
    _require_integers([entry["stop"]], start + 1, _FURTHEST_INDEX)
    _require_integers([entry["word_length"]], BITMAP_WORD, 63)
    _require_integers(entry["overview_levels"], 0, 24)
    _require_integers(entry["counts"], 0, entry["stop"] - start)
    _require(len(entry["counts"]) == factions)
    _require(len(streams) == factions * (1 + len(entry["overview_levels"])))
    block = Block(
        start=start,
        stop=entry["stop"],
        word_length=entry["word_length"],
        counts=tuple(entry["counts"]),
        pieces=streams[:factions],
        overview_levels=tuple(entry["overview_levels"]),
        overviews=streams[factions:],
    )
    if block.is_bitmap:
        _require(start % BITMAP_WORD == 0 and block.stop - start <= BITMAP_CELLS)
    else:
        _require(rules.allows_runs)
    return block


def _require_integers(values: list[Any], low: int, high: int) -> None:
    _require(all(type(value) is int and low <= value <= high for value in values))


def _require(is_sound: bool, cause: str = "its contents make no sense") -> None:
    if not is_sound:
        raise DamagedFile(cause)


def _describe_rules(rules: Rules) -> str:
    """Describe the rules, such as "knight, knight (avoids nobody) on spiral"."""
    parts = []
    for index, faction in enumerate(rules.factions):
        avoids = sorted(set(faction.avoids))
        notes = []
        if avoids != [other for other in range(len(rules.factions)) if other != index]:
            numbers = " and ".join(f"faction {other + 1}" for other in avoids)
            notes.append(f"avoids {numbers or 'nobody'}")
        if faction.order.is_mirrored:
            notes.append("mirrored")
        if faction.order.quarter_turns:
            notes.append(f"rotated {90 * faction.order.quarter_turns}deg")
        parts.append(faction.piece_name + (f" ({', '.join(notes)})" if notes else ""))
    formulas = _formulas_as_json(rules.board)
    if rules.board.data:
        formulas["data"] = f"{rules.board.data.source.name} ({formulas['data'][:6]})"
    names = ("label", "where", "data", "seed", "first")
    board = [f"{name} {formulas[name]}" for name in names if name in formulas]
    return f"{', '.join(parts)} on {', '.join([rules.board_kind, *board])}"


def _describe_size(rules: Rules, position: Position) -> str:
    """Describe how far a game has got, in the words of the settings that it would satisfy."""
    final = min(position.cursors)
    limit = f", limit {rules.limit}" if rules.limit else ""
    if position.is_at_limit:
        size = f"size {rules.board.bounds.shape[1]}" if rules.board.finite else "endless"
        return f"{size}{limit}, which it has reached"
    if rules.board.finite:
        progress = "" if final >= rules.board.end else f", {final / rules.board.end:.0%} played"
        return f"size {rules.board.bounds.shape[1]}{limit}{progress}"
    windows = range(1, limits.BOARD_SIZE.most + 1, 2)
    covered = bisect_right(windows, final, key=lambda size: rules.board.window(size).end)
    return f"window {max(0, 2 * covered - 1)}{limit}"
