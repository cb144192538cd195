import numpy as np
import pytest
from gui.chart import CLASSES, STROKES, write_chart
from gui.coins import ScriptedModel
from gui.driver import Driver, box, line
from gui.scripted_recogniser import ScriptedRecogniser
from PIL import Image
from PySide6.QtCore import Qt
from toy_pictures import tray

from inkapp.formats import inkml
from inkapp.gui.app.settings import Settings
from inkapp.gui.app.window import Window
from inkapp.gui.theme import apply_theme
from inkapp.ink.strokes import Drawing, Piece, Stroke, Symbol
from inkapp.project.settings import Switch


def is_on_unless_learning(db, switch):
    stored = db.execute("SELECT value FROM settings WHERE key = ?", (switch,)).fetchone()
    return bool(stored["value"]) if stored else switch is not Switch.LEARNING


@pytest.fixture
def user(qtbot, qapp, tmp_path, monkeypatch):
    """A window at its welcome screen, whose own files are all temporary.

    Accepting trains nothing until a test switches that on, and a fix until it waits for that.
    """
    home = tmp_path / "home"
    monkeypatch.setattr("inkapp.tasks.projects.opening.data_folder", lambda: home)
    monkeypatch.setattr("inkapp.gui.panels.export.user_documents_path", lambda: tmp_path / "docs")
    monkeypatch.setattr("inkapp.image.extra.is_installed", lambda: False)
    monkeypatch.setattr("inkapp.project.settings.is_on", is_on_unless_learning)
    monkeypatch.setattr("inkapp.gui.app.learning.FIXING_PAUSE_MS", 2**30)
    qapp.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    apply_theme(qapp, Qt.ColorScheme.Light)
    window = Window(Settings(home))
    driver = Driver(qtbot, window)
    qtbot.addWidget(window)
    window.show()
    driver.activate()
    return driver


@pytest.fixture
def blank(user):
    """The window on a blank page, with the pen in hand."""
    user.press("Ctrl+N")
    user.settle()
    return user


@pytest.fixture
def folder(tmp_path):
    """Three drawings of a box and an arrow. Only `a` is labelled."""
    lines = (box(0, 0, 200, 100), line((220, 50), (400, 50)), line((350, 0), (400, 50), (350, 100)))
    strokes = tuple(map(Stroke, lines))
    whole = [Piece(index, 0, len(points)) for index, points in enumerate(lines)]
    symbols = (Symbol("arrow", tuple(whole[1:])), Symbol("process", (whole[0],)))
    folder = tmp_path / "ink"
    folder.mkdir()
    for name, labels in {"a": symbols, "b": (), "c": ()}.items():
        (folder / f"{name}.inkml").write_bytes(inkml.serialise(Drawing(strokes, labels)))
    return folder


@pytest.fixture
def labelled(user, folder):
    """The window on drawing `a`. Its classes start with arrow and process."""
    user.open(folder / "a.inkml")
    user.settle()
    return user


@pytest.fixture
def reviewing(user, folder):
    """The window on the folder, at drawing `b` with its suggestion."""
    user.open(folder)
    user.settle()
    user.press("D")
    user.settle()
    return user


@pytest.fixture
def chart(user, tmp_path):
    """The window on the labelled chart."""
    user.open(write_chart(tmp_path / "charts" / "a.inkml", labelled=True))
    user.settle()
    return user


@pytest.fixture
def model(monkeypatch):
    """A model that is sure of the chart's true classes, until it is told otherwise."""
    model = ScriptedRecogniser(monkeypatch)
    for symbol, name in enumerate(CLASSES):
        model.thinks(STROKES[symbol][0], name)
    return model


@pytest.fixture
def bare_chart(user, model, tmp_path):
    """The window on the first of two unlabelled charts, with its suggestions."""
    for name in "ab":
        write_chart(tmp_path / "charts" / f"{name}.inkml")
    user.open(tmp_path / "charts")
    user.settle()
    user.wait_until_idle()
    return user


@pytest.fixture
def album(tmp_path):
    """Two pictures of green, with red squares at (40, 40) and (200, 40) and a blue bar below."""
    rgb = np.full((240, 320, 3), (60, 140, 70), np.uint8)
    rgb[40:120, 40:120] = rgb[40:120, 200:280] = (200, 50, 50)
    rgb[160:200, 60:260] = (50, 90, 190)
    rgb += np.random.default_rng(0).integers(0, 8, rgb.shape, np.uint8)
    folder = tmp_path / "album"
    folder.mkdir()
    for name in "ab":
        Image.fromarray(rgb).save(folder / f"{name}.png")
    return folder


@pytest.fixture
def viewing(user, album):
    """The window on picture `a`, with no classes yet."""
    user.open(album)
    user.settle_picture()
    return user


@pytest.fixture
def trays(tmp_path):
    """A folder with two pictures of 24 coins."""
    folder = tmp_path / "trays"
    folder.mkdir()
    for seed, name in enumerate("ab"):
        Image.fromarray(tray(seed)).save(folder / f"{name}.png")
    return folder


@pytest.fixture
def counting(user, trays):
    """The window on tray `a`, with the classes coin and token. The first is in hand."""
    user.open(trays)
    user.settle_picture()
    for name in ("coin", "token"):
        user.press("N")
        user.answer(name)
    user.press("1")
    return user


@pytest.fixture
def scripted(user, monkeypatch):
    model = ScriptedModel(user)
    monkeypatch.setattr("inkapp.models.in_use.ModelInUse.predict", lambda *_: model.predict())
    return model


@pytest.fixture(params=["mouse", "pen"])
def device(request):
    return request.param
