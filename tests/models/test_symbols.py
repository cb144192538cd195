from dataclasses import replace
from pathlib import Path

import pytest
from PIL import Image
from toy_ink import toy_drawing

from inkapp import read_ink
from inkapp.__main__ import main
from inkapp.formats import inkml
from inkapp.ink.recognise.model import InkModel
from inkapp.ink.rendering import render
from inkapp.ink.strokes import Piece, Symbol
from inkapp.models.measures import Tally, pooled
from inkapp.models.symbols import measure, suggestible

A, B, C, UNLABELLED = (Piece(stroke, 0, 10) for stroke in range(4))
TRUTH = [Symbol("box", (A, B)), Symbol("box", (C,))]


def boxes(*groups):
    return [Symbol("box", tuple(pieces)) for pieces in groups]


@pytest.mark.parametrize(
    ("predicted", "strokes", "symbols"),
    [
        pytest.param(TRUTH, 3, 2, id="right"),
        pytest.param([], 0, 0, id="nothing"),
        pytest.param([TRUTH[0], Symbol("text", (C,))], 2, 1, id="wrong class"),
        pytest.param(boxes([A], [B], [C]), 3, 1, id="split"),
        pytest.param(boxes([A, B, C]), 3, 0, id="merged"),
        pytest.param(boxes([A, B], [C, UNLABELLED]), 3, 2, id="unlabelled ink"),
        pytest.param(boxes([A, B, Piece(2, 0, 2)], [Piece(2, 2, 10)]), 3, 2, id="80%"),
        pytest.param(boxes([A, B, Piece(2, 0, 3)], [Piece(2, 3, 10)]), 2, 1, id="70%"),
        pytest.param(boxes([A, B], [Piece(2, 0, 4), Piece(2, 6, 10)]), 3, 2, id="80% in parts"),
    ],
)
def test_measures(predicted, strokes, symbols):
    expected = [Tally(strokes, 3), Tally(symbols, 2), Tally(int(symbols == 2), 1)]
    assert [*measure(TRUTH, predicted).tallies.values()] == expected


def test_each_cited_part_of_a_stroke_is_a_piece():
    truth = [Symbol("box", (Piece(0, 0, 3), Piece(0, 3, 6))), Symbol("wire", (Piece(0, 6, 10),))]
    assert [*measure(truth, boxes([A])).tallies.values()] == [Tally(2, 3), Tally(0, 2), Tally(0, 1)]


def test_drawings_pool_by_count():
    total = pooled([measure(TRUTH, TRUTH), measure(TRUTH[1:], [])])
    assert (total["strokes"].share, total["diagrams"].share) == (0.75, 0.5)


def test_a_model_offers_the_classes_of_the_one_that_it_was_trained_on_top_of():
    flowchart = InkModel.built_in()
    on_top = replace(InkModel.prior(), outputs=("ring",), earlier=flowchart)
    assert suggestible(on_top) == ("ring", *flowchart.classes)
    assert not suggestible(InkModel.prior())


@pytest.mark.parametrize("command", ["label", "trace"])
def test_a_model_that_only_groups_writes_groups_with_no_class(tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    Path("prior.model").write_bytes(InkModel.prior().to_bytes())
    drawing = toy_drawing(0, 6)
    Path("label.inkml").write_bytes(inkml.serialise(drawing))
    Image.fromarray(render(drawing).rgb).save("trace.png")
    (source,) = map(str, Path().glob(f"{command}.*"))
    assert main([command, source, "--model", "prior.model", "-o", "out"]) == 0
    written = Path(f"out/{command}.inkml")
    assert "<traceGroup" in written.read_text("utf-8")
    assert 'type="truth"' not in written.read_text("utf-8")
    assert not any(each.class_name for each in read_ink(written).symbols)
