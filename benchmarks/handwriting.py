"""Words and lines of notes, against the network alone: `python -m benchmarks.handwriting`."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

import inkapp
from benchmarks.drawings import read
from benchmarks.figures import DATA, seconds, show
from benchmarks.note_pages import NotePage, note_pages
from inkapp.ink.handwriting.notes import find_notes
from inkapp.ink.handwriting.style import NoteStyle, Unit
from inkapp.ink.recognise.model import InkModel
from inkapp.ink.recognise.recogniser import Recogniser
from inkapp.ink.recognise.recognition import DOUBTFUL

NO_NOTES = ("flowcharts/val", "circuits/val", "homework/val", "formulas/val")


def measure(name: str, pages: Sequence[NotePage], notes: NoteStyle | None) -> None:
    recogniser = Recogniser(replace(InkModel.built_in(), notes=notes))
    unit = notes.unit if notes else Unit.WORDS
    right, crossing = [], []
    for page in pages:
        symbols = recogniser.predict(page.strokes).symbols
        found = {frozenset(piece.stroke for piece in each.pieces) for each in symbols}
        right += [each in found for each in (page.words if unit is Unit.WORDS else page.lines)]
        met = [sum(bool(each & line) for line in page.lines) for each in found]
        crossing += [count > 1 for count in met if count]
    show(f"{name}: {unit} right, of {len(right)}", 100 * np.mean(right), "%")
    show(f"{name}: suggestions that cross lines", 100 * np.mean(crossing), "%")


def measure_real_page() -> None:
    """It has 24 lines and 141 words and dashes, but no labels. The settings were chosen on it."""
    strokes = inkapp.read_ink(DATA / "ink-files" / "svg" / "The_Zen_of_Python.svg").strokes
    model = InkModel.built_in()
    found = Recogniser(model).predict(strokes).symbols
    taken = seconds(lambda: Recogniser(model).predict(strokes), repeats=3)
    show("The Zen of Python: lines, of 24", len(find_notes(strokes)), "")
    show("The Zen of Python: suggestions, for 141 words", len(found), "")
    show("The Zen of Python: doubtful", sum(each.confidence < DOUBTFUL for each in found), "")
    show(f"The Zen of Python: {len(strokes)} strokes", 1000 * taken, "ms")


def main() -> None:
    for name, with_drawing in ("notes", False), ("notes beside a chart", True):
        pages = note_pages("val", with_drawing)
        measure(f"{name}, network alone", pages, None)
        for unit in Unit:
            measure(name, pages, NoteStyle(unit, "text"))
    measure_real_page()
    for folder in NO_NOTES:
        taken = [bool(find_notes(each.strokes)) for each in read(folder)]
        show(f"{folder}: pages taken for notes, of {len(taken)}", sum(taken), "", most=0)


if __name__ == "__main__":
    main()
