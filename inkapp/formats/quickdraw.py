"""Quick, Draw!'s ndjson, raw or simplified."""

import re

import msgspec
import numpy as np

from inkapp.errors import InkappError
from inkapp.formats.exchange import InkLabels
from inkapp.formats.ink import limits
from inkapp.formats.ink.lines import line_reader
from inkapp.formats.ink.parsing import parse_json
from inkapp.ink.strokes import Channel, Drawing, Piece, Stroke, Symbol

MOST_LINE_BYTES = 4 * limits.MEGABYTE
"""A drawing is the work of 20 seconds."""


class _Record(msgspec.Struct):
    """One line. A stroke has lists of x, y and, in raw files, times. Test sets lack the word."""

    drawing: list[list[list[float]]]
    word: str = ""


def _parse(line: bytes) -> InkLabels:
    """The word is the class of one symbol, which holds all the ink."""
    limits.check_size(len(line), MOST_LINE_BYTES)
    record = parse_json(line, _Record)
    limits.check_page(len(record.drawing), 0)
    strokes = tuple(_stroke(rows) for rows in record.drawing if any(rows))
    pieces = tuple(Piece(index, 0, len(each.points)) for index, each in enumerate(strokes))
    name = record.word.strip()
    return InkLabels.imported(Drawing(strokes, (Symbol(name, pieces),) if name and pieces else ()))


def _stroke(rows: list[list[float]]) -> Stroke:
    if len(rows) not in (2, 3) or len(set(map(len, rows))) > 1:
        raise InkappError("a stroke is not two or three lists of one length. Correct or remove it.")
    table = np.array(rows)
    channels = {"T": Channel(table[2], {"units": "ms"})} if len(rows) == 3 else {}
    return Stroke(table[:2].T.copy(), channels)


READER = line_reader(re.compile(rb'"drawing"\s*:\s*\[\s*\[\s*\['), _parse)
