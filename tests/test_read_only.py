"""An installation that cannot be written to, used by someone whose home cannot either.

Files stand where the folders should, since no mode keeps root out.
"""

import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="its folders are not under HOME")

KERNELS = """
from inkapp.compiled import kernel, tight_kernel

@kernel
def double(x):
    return 2 * x

@tight_kernel
def triple(x):
    return 3 * x

print(double(1), triple(1))
"""

WINDOW = """
from inkapp.gui.app import start
from inkapp.gui.panels.notice import Notice
from PySide6.QtCore import QTimer

class Window(start.Window):
    def showEvent(self, event):
        QTimer.singleShot(0, self.close)

start.Window, Notice.warn = Window, print
raise SystemExit(start.run(None))
"""

NO_HOME = """
import os, pwd
from inkapp.__main__ import main

del os.environ["HOME"]
pwd.getpwuid = {}.__getitem__
main(["launcher"])
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    for name in "NUMBA_CACHE_DIR", "XDG_CACHE_HOME", "XDG_DATA_HOME":
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    (tmp_path / "home").touch()
    (tmp_path / "__pycache__").touch()

    def run(code):
        (script := tmp_path / "script.py").write_text(code)
        return subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)

    return run


def test_kernels_run_and_one_line_says_how_to_keep_them(run):
    done = run(KERNELS)
    assert done.stdout == "2 3\n"
    (line,) = done.stderr.splitlines()
    assert "NUMBA_CACHE_DIR" in line


def test_the_window_opens_and_says_what_it_cannot_keep(run):
    assert "preferences will not be kept" in run(WINDOW).stdout


def test_having_no_home_is_like_having_one_that_cannot_be_written_to(run):
    assert run(NO_HOME).stderr.startswith("inkapp: Cannot write")
