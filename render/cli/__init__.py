"""The command. Only here is anything printed."""

from __future__ import annotations

import gc
import os
from collections.abc import Sequence

from render.base.errors import RenderError, explained
from render.base.progress import listening
from render.cli.arguments import parse
from render.cli.console import INTERRUPTED, Console


def main(arguments: Sequence[str] | None = None) -> int:
    # We spread the work ourselves; BLAS's own threads would multiply ours, and are slow to start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    console = Console()
    try:
        console.answer_signals()
        with listening(console), explained():
            options = parse(arguments)
            console.quiet = options.quiet
            # Importing makes many objects and no garbage; collecting then, or at exit, is waste.
            gc.disable()
            from render.cli.commands import carry_out

            gc.freeze()
            gc.enable()
            status = carry_out(options, console)
            console.require_output()
            return status
    except (RenderError, KeyboardInterrupt) as error:
        # An interruption inside an import or a compiler can come out as any other error.
        if console.interrupted or isinstance(error, KeyboardInterrupt):
            console.say_interrupted()
            return INTERRUPTED
        console.fail(error)
        return error.exit_status
    finally:
        console.rest()
        gc.freeze()  # numba leaves so many objects that collecting them would delay the exit
