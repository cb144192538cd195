"""Exporting and copying the page in hand."""

import pypdfium2
import pytest
from PySide6.QtWidgets import QApplication


@pytest.fixture
def clipboard(qapp):
    yield QApplication.clipboard()
    QApplication.clipboard().clear()


def save(user, format_name, path):
    dialog = user.preview_page(format_name)
    assert not dialog.preview.image.isNull(), dialog.remark.text()
    dialog.save.click()
    user.wait_for_page_export()
    user.choose_path(path)
    user.wait_for_page_export()


def test_the_page_in_hand_is_saved_as_it_shows_without_being_accepted(bare_chart, tmp_path):
    before = bare_chart.statuses()
    save(bare_chart, "pdf", tmp_path / "slide.pdf")
    with pypdfium2.PdfDocument(tmp_path / "slide.pdf") as document:
        assert len(document) == 1
    assert bare_chart.statuses() == before


def test_a_file_of_the_project_is_not_overwritten(chart, monkeypatch):
    monkeypatch.setattr("PySide6.QtWidgets.QFileDialog.accept", lambda dialog: _choose(dialog))
    path = chart.folder / "a.inkml"
    before = path.read_bytes()
    save(chart, "svg", path)
    assert (path.read_bytes(), "was kept" in chart.notice) == (before, True)


def _choose(dialog):
    """Agree to replace the file."""
    dialog.fileSelected.emit(dialog.selectedFiles()[0])
    dialog.reject()


def test_the_clipboard_gets_a_picture_or_the_text_of_the_last_format(chart, clipboard):
    chart.press("Ctrl+Shift+C")
    chart.wait_for_page_export()
    assert not clipboard.image().isNull()
    assert b"<svg" in clipboard.mimeData().data("image/svg+xml").data()
    chart.preview_page("mermaid").copy.click()
    chart.activate()
    chart.wait_for_page_export()
    clipboard.clear()
    chart.press("Ctrl+Shift+C")
    chart.wait_for_page_export()
    assert clipboard.text().startswith("flowchart")
