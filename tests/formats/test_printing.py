"""Diagrams as PNG and PDF, from the command line."""

import sys

import numpy as np
import pypdfium2
import PySide6
from PIL import Image
from toy_ink import toy_drawing

from inkapp.__main__ import main
from inkapp.formats import inkml
from inkapp.formats.exchange import InkLabels
from inkapp.project.objects import TRANSCRIPTION, Traits


def test_the_png_and_the_pdf_show_the_same_and_need_no_display(tmp_path, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    if sys.platform == "linux":
        monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
    labels = InkLabels.imported(toy_drawing(0, 4))
    traits = Traits().with_attribute(TRANSCRIPTION, "<b>&co")
    objects = tuple(each.but(traits=traits) for each in labels.objects)
    (tmp_path / "a.inkml").write_bytes(inkml.serialise_labels(InkLabels(labels.strokes, objects)))
    for name in ("png", "pdf"):
        command = [
            "export",
            str(tmp_path / "a.inkml"),
            "--format",
            name,
            "-o",
            str(tmp_path / name),
        ]
        assert main(command) == 0
    picture = Image.open(tmp_path / "png/a.png").convert("L")
    with pypdfium2.PdfDocument(tmp_path / "pdf/a.pdf") as document:
        if PySide6.__version_info__ >= (6, 9, 3):  # Older ones draw the letters as outlines.
            assert "<b>&co" in document[0].get_textpage().get_text_range()
        page = document[0].render(192 / 72).to_pil().convert("L")
    assert np.allclose(page.size, picture.size, atol=4)
    first, second = (255 - np.asarray(each.resize((40, 40)), float) for each in (page, picture))
    assert np.corrcoef(first.ravel(), second.ravel())[0, 1] > 0.9
