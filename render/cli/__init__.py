"""The command `render`. This is the only part of the program that prints anything.

`main` is the entry point. `arguments.py` parses the command line, and `commands.py` does what it
asks, with `reference.py` for the options that need no scene. `console.py` writes to the terminal
and handles signals, `progress.py` formats the progress bar, and `watchdog.py` keeps both of those
responsive while the main thread is busy.
"""

from __future__ import annotations

import gc
import os
from collections.abc import Sequence

from render.base.errors import RenderError, as_render_errors
from render.base.lazy import starting_up
from render.base.progress import listening
from render.cli.arguments import parse
from render.cli.console import INTERRUPTED, Console


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command with `arguments`, or else with `sys.argv`, and return its exit status."""
    # We spread the work over the cores ourselves. BLAS's threads would multiply ours, and they are
    # slow to start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    console = Console()
    try:
        console.handle_signals()
        with listening(console), as_render_errors():
            options = parse(arguments)
            console.quiet = options.quiet
            with starting_up():
                from render.cli.commands import run_command
            status = run_command(options, console)
            console.require_stdout()
            return status
    except (RenderError, KeyboardInterrupt) as error:
        # An interruption inside an import or a compiler can come out as any other error.
        if console.interrupted or isinstance(error, KeyboardInterrupt):
            console.report_interruption()
            return INTERRUPTED
        console.report_error(error)
        return error.exit_status
    finally:
        console.end_progress()
        gc.freeze()  # numba leaves so many objects that collecting them would delay the exit.
