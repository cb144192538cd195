"""Writers of tidy, connected diagrams."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from inkapp.formats.diagrams import drawio, excalidraw, graphml, mermaid, svg
from inkapp.formats.diagrams.markup import printable
from inkapp.ink.diagram.arranging import lay_out
from inkapp.ink.diagram.layout import Layout
from inkapp.ink.diagram.parts import Diagram

__all__ = ["WRITERS", "Writer"]


@dataclass(frozen=True)
class Writer:
    suffix: str
    draw: Callable[[Layout], bytes]

    def serialise(self, diagram: Diagram) -> bytes:
        """Return the file's contents, which are the same on every run."""
        texts = {symbol: printable(text) for symbol, text in diagram.transcriptions.items()}
        return self.draw(lay_out(replace(diagram, transcriptions=texts)))


WRITERS = {
    "drawio": Writer(".drawio", drawio.draw),
    "excalidraw": Writer(".excalidraw", excalidraw.draw),
    "svg": Writer(".svg", svg.draw),
    "mermaid": Writer(".mmd", mermaid.draw),
    "graphml": Writer(".graphml", graphml.draw),
}
