"""The one step by which an output's files are recorded and take their real names."""

from __future__ import annotations

from pathlib import Path

from render.base.progress import listener
from render.export.atomic import move_into_place
from render.export.output import Output
from render.export.recipe import seal


def commit(output: Output, duration: float, staged: Path, path: Path, keep_equal: bool) -> None:
    """With `keep_equal`, earlier files that have the same bytes stay as they are."""
    import filecmp

    moves = list(zip(output.files(staged, duration), output.files(path, duration), strict=True))
    for done, (new, _) in enumerate(moves):
        if done:  # one file is quick, but a film's frames are not
            listener().progress(f"sealing {path.name}", done, len(moves))
        if output.chunking:
            seal(new, type(output).mend)
    listener().progress(path.name, 1, 1)  # the last chance to be cancelled
    if keep_equal and all(old.is_file() and filecmp.cmp(new, old, False) for new, old in moves):
        listener().kept(path)
        return
    if output.is_folder:
        moves = [(staged, path)]
    for new, old in moves:
        listener().wrote(move_into_place(new, old))
