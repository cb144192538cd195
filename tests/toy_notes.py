"""A page of made-up handwriting, whose words and lines are known."""

import numpy as np
from toy_ink import line, whole

from inkapp.formats import inkml
from inkapp.formats.exchange import InkLabels
from inkapp.ink.strokes import Drawing, Stroke, Symbol

_LETTERS = (
    [(0, 0), (0, -1), (0.6, -1), (0.6, 0)],
    [(0, -1), (0.3, 0), (0.6, -1)],
    [(0, -1.7), (0, 0), (0.6, -0.4), (0, -0.9)],
    [(0.6, -0.2), (0, -0.5), (0.6, -1), (0.6, 0.7)],
)


def toy_notes(seed=0, rows=4, across=4, degrees=0):
    """Return it labelled by "words" and by "lines". Each word has a dot, which is added last."""
    random = np.random.default_rng(seed)
    letters, dots = [], []
    for row in range(rows):
        x = 0
        for word in range(row * across, (row + 1) * across):
            for letter in random.integers(len(_LETTERS), size=random.integers(3, 6)):
                letters.append((np.add(line(_LETTERS[letter]), (x, 2.8 * row)), word))
                x += random.uniform(0.75, 0.9)
            dots.append((np.array([[x - 1.4, 2.8 * row - 1.4]]), word))
            x += 1.5
    cos, sin = 20 * np.cos(np.radians(degrees)), 20 * np.sin(np.radians(degrees))
    strokes = tuple(Stroke(points @ [[cos, sin], [-sin, cos]]) for points, _ in letters + dots)
    words = np.array([word for _, word in letters + dots])

    def labelled(numbers):
        groups = (np.flatnonzero(numbers == each).tolist() for each in np.unique(numbers))
        return Drawing(strokes, tuple(Symbol("text", whole(strokes, *own)) for own in groups))

    return {"words": labelled(words), "lines": labelled(words // across)}


def write_unlabelled(path, drawing):
    path.write_bytes(inkml.serialise_labels(InkLabels(drawing.strokes)))
