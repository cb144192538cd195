"""An item of either kind in miniature."""

from PySide6.QtGui import QImage

from inkapp.gui.ink.thumbnail import thumbnail
from inkapp.gui.picture.thumbnail import picture_thumbnail
from inkapp.gui.thumbnails import SIZE
from inkapp.project.items import Kind
from inkapp.project.project import Project
from inkapp.tasks.projects import load_page


def item_thumbnail(project: Project, item: int) -> QImage:
    """Read the item's source if need be. Any thread may call this."""
    listed, size = project.item(item), SIZE * 2  # For dense displays.
    if listed.kind is Kind.IMAGE and listed.path:
        return picture_thumbnail(project.folder / listed.path, listed.page, size)
    return thumbnail(load_page(project, item).strokes, size)
