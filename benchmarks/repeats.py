"""Measures a symmetry of six copies, and a wrap, against the same scene with neither."""

from processes import render
from table import scene, within

# Half of what six renders would take.
_MOST_FOR_SIX = 3
_DISC = {"kind": "walk", "choose": "euclidean"}
_PRINT = {"simulation": _DISC, "outputs": [{"format": "png", "size": "A2"}]}
_FILM = {"outputs": [{"format": "mp4", "size": 1080}]}
_JOBS = {
    "22,325 moves at A2": _PRINT,
    "the same as SVG": {"simulation": _DISC, "outputs": "svg"},
    "the same as PDF": {"simulation": _DISC, "outputs": "pdf"},
    "the trapped knight drawing itself, 4 s at 1080²": _FILM
    | {"animation": {"duration": 4, "tracks": {"reveal": ["0%", "100%"]}}},
}
_SYMMETRIES = {"six copies": 6, "six wedges": {"copies": 6, "wedge": True}}


def repeats():
    """Six copies, and a wrap, against the same picture with neither."""
    for job, settings in _JOBS.items():
        once = render(scene("once.json", **settings), runs=2)
        for name, symmetry in _SYMMETRIES.items():
            six = render(scene("six.json", symmetry=symmetry, **settings), runs=2)
            within(f"{job}, {name}", six, "one copy", once, _MOST_FOR_SIX)
    close_up = _PRINT | {"camera": {"span": 100}}
    cut = render(scene("cut.json", **close_up), runs=2)
    wrapped = render(scene("wrapped.json", canvas={"wrap": True}, **close_up), runs=2)
    within("22,325 moves at A2, wrapped", wrapped, "cut at the edges", cut, 2)
