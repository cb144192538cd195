"""PNG and PDF, which are the SVG as Qt draws it.

Qt sets text only within an application, made on a main thread. A writer may run on any thread of
any process, so each page is drawn by `painter` in a process of its own.
"""

import os
import subprocess
import sys
from functools import partial
from pathlib import Path

from inkapp.errors import InkappError
from inkapp.formats.diagrams import svg
from inkapp.formats.diagrams.writing import diagram_writer
from inkapp.ink.diagram.layout import Layout

_PAINTER = Path(__file__).with_name("painter.py")


def _draw(kind: str, layout: Layout) -> bytes:
    """-P keeps this folder's modules from standing in for the standard library's."""
    command = [sys.executable, "-P", str(_PAINTER), kind]
    settings = os.environ | {"QT_HASH_SEED": "0"}  # Or a PDF lists its fonts in any order.
    done = subprocess.run(
        command, input=svg.draw(layout), capture_output=True, check=False, env=settings
    )
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        cause = cause or f"it ended with status {done.returncode}"
        raise InkappError(f"Qt could not draw the {kind.upper()} ({cause}). Export SVG instead.")
    return done.stdout


PNG = diagram_writer(".png", partial(_draw, "png"), holds_ink=True)
PDF = diagram_writer(".pdf", partial(_draw, "pdf"), holds_ink=True)
