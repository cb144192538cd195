"""Saving or copying the drawing in hand as a diagram."""

import os
from collections.abc import Callable
from functools import cache, cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from platformdirs import user_documents_path
from PySide6.QtCore import QMimeData
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QFileDialog, QWidget

from inkapp.formats.table import format_named
from inkapp.gui.app.settings import Settings
from inkapp.gui.commands.actions import Handlers
from inkapp.gui.commands.table import Command
from inkapp.gui.panels.notice import Notice
from inkapp.gui.panels.page_export import PageExportDialog
from inkapp.gui.panels.widgets import ask_for_path
from inkapp.gui.workers import Worker
from inkapp.gui.workspace import Workspace
from inkapp.progress import Progress
from inkapp.project.ink_page import InkPage

if TYPE_CHECKING:
    from inkapp.tasks.export.page import Document

_FORMAT, _FOLDER = "page/format", "page/folder"
_PICTURE = "png"
_AS_TEXT = ("drawio", "excalidraw", "mermaid", "graphml")

_Documents = Callable[[str], "Document"]
"""Gives one snapshot of a page in any format, and remembers it."""


class PageExport:
    """The commands that export and copy this page. `worker` encodes and writes."""

    def __init__(
        self, workspace: Workspace, settings: Settings, notice: Notice, parent: QWidget
    ) -> None:
        self.worker = Worker("export page", parent)
        self._workspace, self._settings, self._notice = workspace, settings, notice
        self._parent = parent
        self._documents: _Documents
        self.worker.failed.connect(notice.warn)

    @cached_property
    def dialog(self) -> PageExportDialog:
        dialog = PageExportDialog(self._parent)
        dialog.formats.currentIndexChanged.connect(lambda: self._describe())
        dialog.accepted.connect(lambda: self._ask_where(self._chosen()))
        dialog.copied.connect(lambda: self._copy(self._chosen()))
        return dialog

    def handlers(self) -> Handlers:
        if (page := self._workspace.page_of(InkPage)) is None or not page.strokes:
            return {}
        acts = {Command.EXPORT_PAGE: self._ask, Command.COPY_PAGE: self._copy}
        return {
            command: partial(self._workspace.attempt, partial(self._start, act))
            for command, act in acts.items()
        }

    def _start(self, act: Callable[[str], object]) -> None:
        def document(format_name: str) -> "Document":
            from inkapp.tasks.export.page import page_document

            assert page is not None
            return page_document(self._workspace.project, page, format_name)

        if (page := self._workspace.page_of(InkPage)) is not None:
            page.require_answer()
            self._documents = cache(document)
            act(self._settings.choice(_FORMAT, _PICTURE))

    def _ask(self, format_name: str) -> None:
        dialog, documents = self.dialog, self._documents

        def show(image: QImage) -> None:
            if documents is self._documents:
                dialog.preview.show_image(image)

        dialog.ask(format_name)
        self._describe()
        self.worker.submit(lambda _: QImage.fromData(documents(_PICTURE).data), show, dialog.fail)

    def _describe(self) -> None:
        dialog, documents, name = self.dialog, self._documents, self.dialog.format_name
        self.worker.submit(
            lambda _: documents(name), lambda made: dialog.tell(made.name, made.losses), dialog.fail
        )

    def _chosen(self) -> str:
        self._settings.save_choice(_FORMAT, self.dialog.format_name)
        return self.dialog.format_name

    def _ask_where(self, format_name: str) -> None:
        def ask(document: "Document") -> None:
            last = self._settings.choice(_FOLDER, str(user_documents_path()))
            start = (Path(last) if os.path.isdir(last) else Path.home()) / document.name  # noqa: PTH112 (never raises)
            save = partial(self._save, document)
            ask_for_path(self._parent, "Save as", QFileDialog.FileMode.AnyFile, save, start)

        documents = self._documents
        self.worker.submit(lambda _: documents(format_name), ask)

    def _save(self, document: "Document", path: Path) -> None:
        def done(_: None) -> None:
            self._settings.save_choice(_FOLDER, str(path.parent))
            reveal = partial(self._notice.reveal, path.parent)
            self._notice.offer(f"Saved {path}", "Show folder", reveal)

        self.worker.submit(lambda _: document.save(self._workspace.project, path), done)

    def _copy(self, format_name: str) -> None:
        """Editors in a browser paste a bitmap rather than the text beside it, so they get none."""
        documents, is_text = self._documents, format_name in _AS_TEXT

        def encode(_: Progress) -> tuple[bytes, QImage | str]:
            data = documents(format_name if is_text else _PICTURE).data
            return documents("svg").data, data.decode() if is_text else QImage.fromData(data)

        def put(encoded: tuple[bytes, QImage | str]) -> None:
            (drawing, main), contents = encoded, QMimeData()
            contents.setData("image/svg+xml", drawing)
            if isinstance(main, str):
                contents.setText(main)
            else:
                contents.setImageData(main)
            QGuiApplication.clipboard().setMimeData(contents)
            form = f"for {format_named(format_name).title}" if is_text else "as a picture"
            self._workspace.announced.emit(f"Copied this page {form}.")

        self.worker.submit(encode, put)
