"""What the window remembers between runs, and where it keeps its own files."""

from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings

MOST_RECENT = 6


class Settings:
    """The user's preferences, which apply to every project.

    Everything lives under `home`: the settings, the log, the sample and loose drawings.
    """

    def __init__(self, home: Path) -> None:
        self.home = home
        self.log = home / "inkapp.log"
        self._file = QSettings(str(home / "window.ini"), QSettings.Format.IniFormat)

    def flush(self) -> None:
        self._file.sync()

    def author(self) -> str | None:
        """Return the user's name: empty if they gave none, and None until they answer."""
        name = self._file.value("author")
        return None if name is None else str(name)

    def save_author(self, name: str) -> None:
        self._file.setValue("author", name)

    def layout(self, name: str) -> QByteArray:
        """Return a widget's saved state. It is empty at first, which Qt takes for no change."""
        state = self._file.value(f"layout/{name}")
        return state if isinstance(state, QByteArray) else QByteArray()

    def save_layout(self, name: str, state: QByteArray) -> None:
        self._file.setValue(f"layout/{name}", state)

    def tool_size(self, tool: str, default: float) -> float:
        size = self._file.value(f"size/{tool}", default, float)
        return size if isinstance(size, float) and size > 0 else default

    def save_tool_size(self, tool: str, size: float) -> None:
        self._file.setValue(f"size/{tool}", size)

    def opacity(self, default: float) -> float:
        opacity = self._file.value("opacity", default, float)
        return opacity if isinstance(opacity, float) and 0 <= opacity <= 1 else default

    def save_opacity(self, opacity: float) -> None:
        self._file.setValue("opacity", opacity)

    def choice(self, name: str, default: str) -> str:
        return str(self._file.value(f"choice/{name}", default))

    def save_choice(self, name: str, choice: str) -> None:
        self._file.setValue(f"choice/{name}", choice)

    def is_shown(self, panel: str) -> bool:
        return bool(self._file.value(f"shown/{panel}", False, bool))

    def save_shown(self, panel: str, shown: bool) -> None:
        self._file.setValue(f"shown/{panel}", shown)

    def recent(self) -> list[str]:
        """Return the paths that were opened, the latest first."""
        paths = self._file.value("recent", [], list)
        assert isinstance(paths, list)
        return paths

    def add_recent(self, path: Path) -> None:
        paths = dict.fromkeys([str(path), *self.recent()])
        self._file.setValue("recent", list(paths)[:MOST_RECENT])
