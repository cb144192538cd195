"""The entry among the user's applications that opens the window, with an icon and no console.

A wheel cannot place one. Each starts this very interpreter, since a desktop knows nothing of
virtual environments, and `-P` keeps the folder that it starts in off the import path.
"""

import ctypes
import os
import platform
import plistlib
import re
import shlex
import shutil
import sys
from collections.abc import Callable
from contextlib import ExitStack
from importlib.resources import files
from io import BytesIO
from pathlib import Path
from typing import NamedTuple
from uuid import UUID

from PIL import Image
from platformdirs import user_applications_path, user_data_path

from inkapp.formats.files import draft_of, remove_file, write_bytes

_ARGUMENTS = "-P -m inkapp"
_SUMMARY = "Annotate pen drawings and images"
_ICON = files("inkapp.resources") / "icons" / "app.png"

_SHELL_LINK = UUID("00021401-0000-0000-c000-000000000046").bytes_le
_I_SHELL_LINK = UUID("000214f9-0000-0000-c000-000000000046").bytes_le
_I_PERSIST_FILE = UUID("0000010b-0000-0000-c000-000000000046").bytes_le
_IN_PROCESS = 1


def add_launcher() -> str:
    """Create or replace the launcher, and return a line that says where it is."""
    path = user_applications_path() / LAUNCHER.name
    LAUNCHER.write(path)
    return f"inkapp is now among your applications, as {path}."


def remove_launcher() -> str:
    """Remove the launcher, and return a line that says what was done."""
    path = user_applications_path() / LAUNCHER.name
    if not path.exists():
        return f"There is no launcher at {path}."
    if path.is_dir():
        shutil.rmtree(path)
    else:
        remove_file(path)
    return f"Removed {path}."


def _write_desktop_entry(path: Path) -> None:
    """Follow freedesktop.org's Desktop Entry Specification, which escapes a command twice."""
    program = re.sub(r'["`$\\]', r"\\\g<0>", sys.executable).replace("%", "%%")
    keys = {
        "Type": "Application",
        "Name": "inkapp",
        "Comment": _SUMMARY,
        "Exec": f'"{program}" {_ARGUMENTS} %f',
        "TryExec": sys.executable,  # Menus hide the entry once the environment is gone.
        "Icon": str(_ICON),
        "Terminal": "false",
        "Categories": "Graphics;2DGraphics;",
        "StartupWMClass": "inkapp",
    }
    escapes = str.maketrans({"\\": r"\\", "\n": r"\n"})
    lines = (f"{key}={value.translate(escapes)}\n" for key, value in keys.items())
    write_bytes(path, os.fsencode("[Desktop Entry]\n" + "".join(lines)))


def _write_bundle(path: Path) -> None:
    """Write the least that macOS takes for an application: a script, an icon and their names."""
    contents = path / "Contents"
    script = f"#!/bin/sh\nexec {shlex.quote(sys.executable)} {_ARGUMENTS}\n"
    write_bytes(contents / "MacOS" / "inkapp", os.fsencode(script))
    (contents / "MacOS" / "inkapp").chmod(0o755)
    write_bytes(contents / "Resources" / "inkapp.icns", _icon_as("ICNS"))
    keys = {
        "CFBundlePackageType": "APPL",
        "CFBundleIdentifier": "local.inkapp",
        "CFBundleName": "inkapp",
        "CFBundleExecutable": "inkapp",
        "CFBundleIconFile": "inkapp.icns",
        # A script has no architecture, and Apple's own chips would start it under Rosetta.
        "LSArchitecturePriority": [platform.machine()],
    }
    write_bytes(contents / "Info.plist", plistlib.dumps(keys))


def _write_shortcut(path: Path) -> None:
    """Have Windows' shell write a shortcut. A COM method is called by its place in the table."""
    if sys.platform != "win32":
        raise OSError("Only Windows writes shortcuts")
    icon = user_data_path("inkapp", appauthor=False) / "inkapp.ico"
    write_bytes(icon, _icon_as("ICO"))
    ole, text, number = ctypes.oledll.ole32, ctypes.c_wchar_p, ctypes.c_int
    link, file = ctypes.c_void_p(), ctypes.c_void_p()

    def method(place: int, name: str, *types: type) -> Callable[..., int]:
        return ctypes.WINFUNCTYPE(ctypes.HRESULT, *types)(place, name)

    with ExitStack() as stack:
        ole.CoInitialize(None)
        stack.callback(ctypes.windll.ole32.CoUninitialize)
        ole.CoCreateInstance(_SHELL_LINK, None, _IN_PROCESS, _I_SHELL_LINK, ctypes.byref(link))
        stack.callback(method(2, "Release"), link)
        query = method(0, "QueryInterface", ctypes.c_char_p, ctypes.c_void_p)
        query(link, _I_PERSIST_FILE, ctypes.byref(file))
        stack.callback(method(2, "Release"), file)

        method(20, "SetPath", text)(link, str(Path(sys.executable).with_name("pythonw.exe")))
        method(11, "SetArguments", text)(link, _ARGUMENTS)
        method(7, "SetDescription", text)(link, _SUMMARY)
        method(17, "SetIconLocation", text, number)(link, str(icon), 0)
        with draft_of(path) as draft:
            path.parent.mkdir(parents=True, exist_ok=True)
            method(6, "Save", text, number)(file, draft, False)


def _icon_as(kind: str) -> bytes:
    with Image.open(BytesIO(_ICON.read_bytes())) as icon:
        icon.save(converted := BytesIO(), kind)
    return converted.getvalue()


class Launcher(NamedTuple):
    """A desktop's kind of launcher: its name in the folder of applications, and its writer."""

    name: str
    write: Callable[[Path], None]


DESKTOP_ENTRY = Launcher("inkapp.desktop", _write_desktop_entry)
BUNDLE = Launcher("inkapp.app", _write_bundle)
SHORTCUT = Launcher("inkapp.lnk", _write_shortcut)
LAUNCHER = {"darwin": BUNDLE, "win32": SHORTCUT}.get(sys.platform, DESKTOP_ENTRY)
