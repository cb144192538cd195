"""Small labelled drawings that any working model can learn."""

import numpy as np

from inkapp.ink.strokes import Drawing, Piece, Stroke, Symbol

_TURN = np.linspace(0, 2 * np.pi, 13)
SHAPES = {
    "ring": [np.c_[np.cos(_TURN), np.sin(_TURN)]],
    "cross": [[(-1, -1), (1, 1)], [(1, -1), (-1, 1)]],
    "box": [[(-1, -1), (-1, 1), (1, 1)], [(-1, -1), (1, -1), (1, 1)]],
}


def line(corners, steps=12):
    corners = np.asarray(corners, float)
    along = np.linspace(0, len(corners) - 1, steps * (len(corners) - 1) + 1)
    return np.column_stack([np.interp(along, range(len(corners)), axis) for axis in corners.T])


def whole(strokes, *indices):
    return tuple(Piece(index, 0, len(strokes[index].points)) for index in indices)


def toy_drawing(seed, count=9, shapes=SHAPES):
    """Lay out the shapes in turn, three to a row."""
    random = np.random.default_rng(seed)
    strokes, symbols = [], []
    for place, name in enumerate(random.permutation(np.resize(list(shapes), count)).tolist()):
        centre, size = 40 * np.array(divmod(place, 3)), random.uniform(9, 12)
        first = len(strokes)
        for corners in shapes[name]:
            shaken = np.asarray(corners) * size + random.normal(0, 0.3, np.shape(corners))
            strokes.append(Stroke(line(shaken + centre)))
        symbols.append(Symbol(name, whole(strokes, *range(first, len(strokes)))))
    return Drawing(tuple(strokes), tuple(symbols), f"writer {seed}")


def named(symbols):
    return {(symbol.class_name, symbol.pieces) for symbol in symbols}
