import errno
import os

import pytest

from inkapp import InkappError
from inkapp.formats.files import IGNORE_FILE, write_bytes
from inkapp.formats.ink.files import find_ink_files


def test_a_full_disk_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def fail(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    write_bytes(tmp_path / "a", b"old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(InkappError, match="No space left"):
        write_bytes(tmp_path / "a", b"new")
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [("a", b"old")]


def test_a_folder_lists_its_ink_in_natural_order(tmp_path):
    ink = ["a2.inkml", "A10.InkML", "office.xml", "sub/b.inkml"]
    passed_over = ["._a2.inkml", ".git/c.inkml", "out/d.inkml", f"out/{IGNORE_FILE}", "e.txt"]
    for name in (*ink, *passed_over):
        write_bytes(tmp_path / name, b"<ink/>")
    write_bytes(tmp_path / "voc.xml", b"<annotation/>")
    write_bytes(tmp_path / "empty.xml", b"")
    assert find_ink_files(tmp_path) == [tmp_path / name for name in ink]
    assert find_ink_files(tmp_path / "out") == [tmp_path / "out/d.inkml"]
