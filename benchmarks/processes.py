"""Measures the time and the peak memory of a process, with all the processes that it starts."""

import compileall
import io
import json
import os
import signal
import subprocess
import sys
import tarfile
import threading
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

import psutil

FIRST_RELEASE = "7cb2c6c"
LAST_RELEASE = "e9c9ca1"
CHECKOUT = Path(__file__).absolute().parent.parent
_SAMPLE_SECONDS = 0.1


class Cost(NamedTuple):
    """What one run took. `result` is what its task returned, if it was one."""

    seconds: float
    megabytes: float
    result: float | None = None

    def __str__(self):
        took = f"{self.seconds:.2f} s" if self.seconds >= 1 else f"{self.seconds * 1000:.3g} ms"
        return f"{took}, {self.megabytes:.0f} MB"

    def scaled(self, factor):
        """Return the cost of `factor` times as much work, in the same memory."""
        return self._replace(seconds=self.seconds * factor)


def _once(command):
    """Run a command once, and return its cost and what it printed."""
    peak, finished = [0], threading.Event()
    began = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE)

    def sample():
        while not finished.wait(_SAMPLE_SECONDS):
            with suppress(psutil.Error):
                root = psutil.Process(process.pid)
                peak.append(
                    sum(p.memory_info().rss for p in (root, *root.children(recursive=True)))
                )

    threading.Thread(target=sample).start()
    printed = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - began
    finished.set()
    if status:
        raise SystemExit(f"this failed: {command}")
    own_peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(seconds, max(own_peak, *peak) / 1e6), printed


def _median(costs):
    return sorted(costs)[len(costs) // 2]


def command(*words, runs=1):
    """Measure any command, as the median of some runs."""
    return _median([_once(words)[0] for _ in range(runs)])


def render(*arguments, runs=1):
    """Measure the `render` command of this checkout."""
    return command(Path(sys.executable).with_name("render"), "-q", *arguments, runs=runs)


@cache
def release_folder(commit):
    """Unpack a release from this repository's history, and return its folder."""
    folder = Path(f"release-{commit}").absolute()
    archive = subprocess.check_output(["git", "-C", CHECKOUT, "archive", commit])
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
    compileall.compile_dir(folder / "render", quiet=1)
    return folder


def render_from(folder, *arguments, runs=1):
    """Measure the command as the source in `folder` has it."""
    start = f"import sys; sys.path.insert(0, {str(folder)!r}); "
    start += "from render.cli import main; sys.exit(main())"
    return command(sys.executable, "-c", start, "-q", *arguments, runs=runs)


def first_release(*arguments, runs=1):
    """Measure the command as version 0.1 had it."""
    return render_from(release_folder(FIRST_RELEASE), *arguments, runs=runs)


def task(name, *arguments, runs=1, whole=False):
    """Measure a function of tasks.py. With `whole`, its own timing is ignored for the process's."""

    def once():
        script = Path(__file__).with_name("tasks.py")
        cost, printed = _once([sys.executable, script, name, json.dumps(arguments)])
        result = json.loads(printed)
        return Cost(cost.seconds if whole or result is None else result, cost.megabytes, result)

    return _median([once() for _ in range(runs)])


def seconds_to_stop(after, *arguments):
    """Send Ctrl-C `after` seconds into a render, and return how long it takes to end."""
    words = [Path(sys.executable).with_name("render"), "-q", *map(str, arguments)]
    process = subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    time.sleep(after)
    began = time.perf_counter()
    process.send_signal(signal.SIGINT)
    process.wait()
    return time.perf_counter() - began
