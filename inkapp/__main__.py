"""Starts the window or a command."""

import atexit
import gc
import os
import sys
from collections.abc import Sequence

from inkapp.cli.arguments import parse_arguments


def main(words: Sequence[str] | None = None) -> int:
    """Return the exit status. Neither branch pays for the other's imports."""
    options = parse_arguments(sys.argv[1:] if words is None else words)
    if os.path.expanduser("~") == "~":  # noqa: PTH111 (Path raises)
        # A user with no home, as in some containers. Numba would make a folder named "~".
        os.environ["HOME"] = os.devnull
    # Our matrices are small and our own threads fill the cores, so OpenBLAS's would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Numba's many lasting objects make collections slow, and at exit there is no point in any.
    gc.set_threshold(50_000, 20, 100)
    atexit.register(gc.freeze)
    if options.command is None:
        from inkapp.gui.app.start import run

        return run(options.path)

    from inkapp.cli.commands import run_command

    return run_command(options)


if __name__ == "__main__":
    sys.exit(main())
