"""A film's sound, for the page to play."""

from __future__ import annotations

import io
import tempfile
import wave
from pathlib import Path

from render.base import limits
from render.base.lazy import np
from render.engine.export import require_room
from render.engine.scene import SceneRenderer
from render.engine.soundtrack import write_sound
from render.export.video.audio import RATE
from render.export.video.film import frame_count
from render.scene.scene import Scene

_FPS = 30


def soundtrack(scene: Scene) -> bytes:
    """As WAV."""
    seconds = scene.timeline.duration
    limits.HEARD_SECONDS.enforce(seconds, "export it to hear it")
    require_room(scene, [], 1)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "sound")
        write_sound(SceneRenderer(scene), _FPS, range(frame_count(seconds, _FPS)), path)
        samples = (np.fromfile(path, np.float32) * 32767).astype("<i2")
    data = io.BytesIO()
    with wave.open(data, "wb") as file:
        file.setparams((2, 2, RATE, 0, "NONE", ""))
        file.writeframes(samples.tobytes())
    return data.getvalue()
