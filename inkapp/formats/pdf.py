"""The pages of a PDF, rendered as the frames of a Pillow image."""

import math
from threading import Lock
from typing import Any

import pypdfium2 as pdfium
from PIL.ImageFile import ImageFile

from inkapp.errors import InkappError

DOTS_PER_INCH = 200
MOST_PAGES = 10_000

_POINTS_PER_INCH = 72
_SLACK = 0.01
"""The share by which the picture of a scanned page may differ from the page in size."""

_LOCK = Lock()
"""PDFium allows one call at a time, even for different documents."""


class PdfImageFile(ImageFile):
    """An open PDF. No script or form of its is run."""

    format = "PDF"
    format_description = "Portable Document Format"

    def _open(self) -> None:
        self._file, self._mode, self._page = self.fp, "RGB", -1
        self._name = getattr(self.fp, "name", "The PDF")
        self.seek(0)

    def seek(self, frame: int) -> None:
        if frame != self._page:
            with _LOCK, self._document() as document:
                self.n_frames = len(document)
                if self.n_frames > MOST_PAGES:
                    raise InkappError(f"{self._name} has over {MOST_PAGES:,} pages. Split it.")
                page = document[frame]
                scale = _scale(page)
                width, height = (max(round(side * scale), 1) for side in page.get_size())
            self._page, self._size, self._is_rendered = frame, (width, height), False

    def tell(self) -> int:
        return self._page

    def load(self) -> Any:
        if not self._is_rendered:
            with _LOCK, self._document() as document:
                self.im = _rendered(document[self._page], *self.size)
            self._is_rendered = True
        return super(ImageFile, self).load()

    def _document(self) -> pdfium.PdfDocument:
        try:
            return pdfium.PdfDocument(self._file)
        except pdfium.PdfiumError as error:
            if error.err_code == pdfium.raw.FPDF_ERR_PASSWORD:
                raise InkappError(f"{self._name} needs a password. Save it without one.") from error
            raise


def _scale(page: pdfium.PdfPage) -> float:
    """Return the pixels to a point. A page that is just one picture keeps that one's pixels."""
    if pdfium.raw.FPDFPage_CountObjects(page) == 1:
        only = next(page.get_objects(max_depth=1))
        left, bottom, right, top = only.get_bounds()
        area = math.prod(page.get_size())
        is_whole = math.isclose((right - left) * (top - bottom), area, rel_tol=_SLACK)
        if isinstance(only, pdfium.PdfImage) and is_whole and area:
            return math.sqrt(math.prod(only.get_px_size()) / area)
    return DOTS_PER_INCH / _POINTS_PER_INCH


def _rendered(page: pdfium.PdfPage, width: int, height: int) -> Any:
    """Return Pillow's core image. `PdfPage.render` would round the size up, and so blur a scan."""
    bitmap = pdfium.PdfBitmap.new_native(width, height, pdfium.raw.FPDFBitmap_BGR)
    try:
        bitmap.fill_rect((255, 255, 255, 255), 0, 0, width, height)
        pdfium.raw.FPDF_RenderPageBitmap(
            bitmap, page, 0, 0, width, height, 0, pdfium.raw.FPDF_ANNOT
        )
        return bitmap.to_pil().convert("RGB").im
    finally:
        bitmap.close()
