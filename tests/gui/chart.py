"""A small flowchart: three boxes, and from the left one, which has a word in it, an arrow."""

from gui.driver import box, line

from inkapp.formats import inkml
from inkapp.ink.strokes import Drawing, Piece, Stroke, Symbol

LEFT, RIGHT, LOWER, ARROW, TEXT = range(5)
TAIL, HEAD, WORD, NOWHERE = (205, 50), (395, 50), (80, 50), (100, 300)
ON = {LEFT: (100, 100), RIGHT: (500, 0), LOWER: (500, 350), ARROW: (300, 50), TEXT: WORD}
"""A place on the ink of each symbol."""

STROKES = {LEFT: (0,), RIGHT: (1,), LOWER: (2,), ARROW: (3, 4), TEXT: (5,)}
CLASSES = ("process", "process", "process", "arrow", "text")
_LINES = (
    line((0, 4), (200, 0), (200, 100), (0, 100), (0, 4)),
    box(400, 0, 600, 100),
    box(400, 250, 600, 350),
    line(TAIL, HEAD),
    line((380, 40), HEAD, (380, 60)),
    line((60, 60), (70, 40), WORD, (90, 40), (100, 60)),
)


def ink(symbol):
    return tuple(Piece(stroke, 0, len(_LINES[stroke])) for stroke in STROKES[symbol])


def write_chart(path, *, labelled=False):
    symbols = tuple(Symbol(name, ink(symbol)) for symbol, name in enumerate(CLASSES) if labelled)
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(inkml.serialise(Drawing(tuple(map(Stroke, _LINES)), symbols)))
    return path


def symbol_of(page, symbol):
    """Return what shows for exactly the ink of one of the chart's symbols."""
    (found,) = (each for each in page.shown if each.pieces == ink(symbol))
    return found


def inks(symbols):
    return {each.pieces for each in symbols}
