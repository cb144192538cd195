import plistlib
import subprocess
import sys
from configparser import RawConfigParser

import pytest
from PIL import Image

from inkapp.__main__ import main
from inkapp.tasks import launcher


@pytest.fixture(autouse=True)
def applications(tmp_path, monkeypatch):
    monkeypatch.setattr(launcher, "user_applications_path", lambda: tmp_path / "Prögrams 筆")
    monkeypatch.setattr(launcher, "user_data_path", lambda *_, **__: tmp_path / "data")
    return tmp_path / "Prögrams 筆"


@pytest.mark.parametrize("kind", [launcher.LAUNCHER, launcher.BUNDLE], ids=["native", "folder"])
def test_a_launcher_is_added_replaced_and_removed(applications, monkeypatch, capsys, kind):
    monkeypatch.setattr(launcher, "LAUNCHER", kind)
    assert main(["launcher"]) == main(["launcher"]) == 0
    assert list(applications.iterdir()) == [applications / kind.name]
    assert main(["launcher", "--remove"]) == main(["launcher", "--remove"]) == 0
    assert not any(applications.iterdir())
    assert capsys.readouterr().out.splitlines()[-1].startswith("There is no launcher")


def test_a_desktop_entry_escapes_the_interpreter_s_path(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "executable", '/my "env"/$5 or 9%/python')
    launcher.DESKTOP_ENTRY.write(tmp_path / "entry")
    (file := RawConfigParser()).read(tmp_path / "entry", "utf-8")
    entry = file["Desktop Entry"]
    assert entry["Exec"] == r'"/my \\"env\\"/\\$5 or 9%%/python" -P -m inkapp %f'
    with Image.open(entry["Icon"].replace(r"\\", "/")) as icon:
        assert icon.size == (512, 512)


@pytest.mark.skipif(sys.platform == "win32", reason="it runs a shell script")
def test_a_bundle_starts_this_interpreter(tmp_path, monkeypatch):
    (python := tmp_path / "Ann's python").write_text('#!/bin/sh\necho "$@"')
    python.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(python))
    launcher.BUNDLE.write(tmp_path)
    keys = plistlib.loads((tmp_path / "Contents/Info.plist").read_bytes())
    program = tmp_path / "Contents/MacOS" / keys["CFBundleExecutable"]
    assert subprocess.check_output([program]) == b"-P -m inkapp\n"
    with Image.open(tmp_path / "Contents/Resources" / keys["CFBundleIconFile"]) as icon:
        assert icon.format == "ICNS"


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows' shell writes one")
def test_a_shortcut_starts_python_without_a_console(applications):
    from PySide6.QtCore import QFileInfo

    launcher.add_launcher()
    shortcut = applications / "inkapp.lnk"
    assert QFileInfo(str(shortcut)).symLinkTarget().endswith("/pythonw.exe")
    for text in "-P -m inkapp", "inkapp.ico":
        assert text.encode("utf-16-le") in shortcut.read_bytes()
