"""Measures films with a shutter against the same films with none."""

from processes import render
from table import scene, within

_LAYERS = [{"mark": "path", "curve": 1, "color": {"by": "step"}, "glow": 0.5}]
# Each film's tracks, and the most that its blur may cost.
_FILMS = {
    "nothing moves between two jumps": (
        {"reveal": {0: 500, 1: 1000, 2: 2000, "ease": "step"}},
        1.2,
    ),
    "its colours change": ({"layers.path.color.palette": ["ember", "glacier"]}, None),
    "the line grows": ({"reveal": [1900, 2000]}, None),
}


def motion_blur():
    """A shutter of 0.5, on a still picture, on changing colours and on motion."""
    for name, (tracks, most) in _FILMS.items():
        sharp, blurred = (_film(tracks, shutter) for shutter in (0, 0.5))
        within(f"2 s at 480² with motion blur, where {name}", blurred, "no blur", sharp, most)


def _film(tracks, shutter):
    animation = {"duration": 2, "shutter": shutter, "tracks": tracks}
    outputs = [{"format": "mp4", "size": 480}]
    return render(scene("blur.json", layers=_LAYERS, animation=animation, outputs=outputs), runs=2)
