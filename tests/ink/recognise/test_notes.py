"""Pages of notes, from the segmentation through corrections and training to the command line."""

from dataclasses import replace

import numpy as np
import pytest
from toy_ink import named, toy_drawing, whole
from toy_notes import toy_notes, write_unlabelled

import inkapp
from inkapp.ink.corrections import Apart, HasClass, Together
from inkapp.ink.handwriting.notes import find_notes, find_writing, style_of
from inkapp.ink.handwriting.style import NoteStyle, Unit
from inkapp.ink.recognise.model import InkModel
from inkapp.ink.recognise.recogniser import Recogniser
from inkapp.ink.recognise.recognition import DOUBTFUL
from inkapp.ink.strokes import Drawing, Stroke, Symbol, merge_pieces
from inkapp.ink.train import training
from inkapp.models.predictor import load_model
from inkapp.tasks.labelling import label

WORDS, LINES = toy_notes().values()


def predict(*arguments, model=None):
    return Recogniser(model or InkModel.built_in()).predict(*arguments).symbols


def grouping(symbols):
    return {each.pieces for each in symbols}


@pytest.mark.parametrize("degrees", [0, 12, -25])
def test_a_page_of_notes_gets_confident_words(degrees):
    page = toy_notes(1, degrees=degrees)["words"]
    found = predict(page.strokes)
    assert named(found) == named(page.symbols)
    assert all(DOUBTFUL < each.confidence < 1 for each in found)
    assert grouping(predict(page.strokes, model=InkModel.prior())) == grouping(page.symbols)


def test_a_cursive_word_is_not_taken_for_a_wire():
    page = toy_notes(rows=6)["words"]
    letters = ([piece.points(page.strokes) for piece in each.pieces[:-1]] for each in page.symbols)
    strokes = [Stroke(np.concatenate(each) * (2, 1)) for each in letters]
    assert [len(line) for line in find_notes(strokes)] == [4] * 6


def test_two_lines_are_notes_only_to_a_model_that_knows_text():
    page, prior = toy_notes(rows=2)["words"], InkModel.prior()
    knowing, plain = prior.renamed({"symbol": "text"}), replace(prior, notes=None)
    assert named(predict(page.strokes, model=knowing)) == named(page.symbols)
    assert predict(page.strokes, model=prior) == predict(page.strokes, model=plain)


def test_a_drawing_beside_notes_is_recognised_as_if_alone():
    chart = inkapp.read_ink("datasets/sample/1-make-tea.inkml").strokes
    below = tuple(Stroke(each.points + 5000) for each in toy_notes(rows=9)["words"].strokes)
    assert not find_notes(chart)
    found = predict(chart + below)
    assert named(s for s in found if s.pieces[0].stroke < len(chart)) == named(predict(chart))
    assert sum(each.pieces[0].stroke >= len(chart) for each in found) == 36


def test_corrections_hold_and_leave_the_other_words_alone():
    first, second, third, fourth, fifth, *rest = (each.pieces for each in WORDS.symbols)
    head, *tail = third
    halves = (head._replace(stop=9),), (head._replace(start=9), *tail)
    said = [Together(first + second), Apart(halves), HasClass(fourth, "name")]
    found = predict(WORDS.strokes, said, [Symbol("title", fifth)])
    texts = (merge_pieces(first + second), *halves, *rest)
    assert named(found) == {("name", fourth), *(("text", each) for each in texts)}


def test_a_word_can_be_joined_to_a_drawing():
    strokes = (*WORDS.strokes, Stroke(np.array([[-300.0, 0], [-300, 400]])))
    joined = WORDS.symbols[0].pieces + whole(strokes, len(strokes) - 1)
    assert grouping(predict(strokes, [Together(joined)])) == {joined, *grouping(WORDS.symbols[1:])}


def test_a_model_takes_up_the_unit_and_class_of_its_notes(monkeypatch):
    monkeypatch.setattr(training, "QUICK_EFFORT", 500)
    lines = replace(LINES, symbols=tuple(replace(s, class_name="row") for s in LINES.symbols))
    model = training.update(InkModel.built_in(), [lines]).renamed({"row": "verse"})
    other = toy_notes(2)["lines"]
    found = predict(other.strokes, model=InkModel.from_bytes(model.to_bytes()))
    assert named(found) == {("verse", each.pieces) for each in other.symbols}


def test_any_other_grouping_of_notes_is_left_to_the_network():
    usual, strokes = NoteStyle(Unit.WORDS, "text"), WORDS.strokes
    letters = tuple(Symbol("text", whole(strokes, each)) for each in range(len(strokes)))
    assert style_of([Drawing(strokes, letters)], usual) is None
    paragraph = Symbol("text", whole(strokes, *range(len(strokes))))
    assert style_of([Drawing(strokes, (paragraph,))], usual) is None
    assert style_of([toy_drawing(0)], usual) == usual


@pytest.mark.parametrize(
    "points", [[[(0, 0)]], [[(0, 0)]] * 30, [[(0, 0), (9, 0)]], [[(0, 0), (0, 9)]] * 30]
)
def test_degenerate_ink_is_no_notes(points):
    strokes = [Stroke(np.array(each, float)) for each in points]
    assert not find_notes(strokes)
    assert len(find_writing(strokes)) <= 1


@pytest.mark.parametrize("unit", ["words", "lines"])
def test_label_groups_even_two_lines_as_it_is_told(tmp_path, unit):
    page = toy_notes(rows=2)[unit]
    write_unlabelled(tmp_path / "page.inkml", page)
    label([tmp_path / "page.inkml"], tmp_path / "out", load_model("flowchart"), notes=unit)
    assert named(inkapp.read_ink(tmp_path / "out" / "page.inkml").symbols) == named(page.symbols)
