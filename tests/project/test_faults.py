"""Locks, backups, full disks and folders that cannot be written."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from inkapp import InkappError
from inkapp.project.edits import symbol_edits
from inkapp.project.project import PROJECT_FILE, Project
from inkapp.project.search.listing import urgency
from inkapp.project.store import backups
from inkapp.project.store.faults import Damaged, InUse

HOLD = """
import sys, pathlib
from inkapp.project.project import Project
project = Project(pathlib.Path(sys.argv[1]))
print(project.add_page().id, flush=True)
input()
"""

AS_NOBODY = """
import os, sys, pathlib
from inkapp import InkappError
from inkapp.project.project import Project
if os.getuid() == 0:  # Permissions do not bind root.
    os.setuid(65534)
print(len(Project(pathlib.Path(sys.argv[1]), read_only=True).items()))
try:
    Project(pathlib.Path(sys.argv[1]))
except InkappError as error:
    print(error)
"""


def spoil_table(path, table):
    with closing(sqlite3.connect(path)) as db:
        (root,) = db.execute(
            "SELECT rootpage FROM sqlite_master WHERE name = ?", (table,)
        ).fetchone()
        (size,) = db.execute("PRAGMA page_size").fetchone()
    with path.open("r+b") as file:
        file.seek((root - 1) * size)
        file.write(b"\xff" * size)


def test_one_holder_at_a_time_though_reading_goes_on(project, page):
    with pytest.raises(InUse, match="open in another"):
        Project(project.folder)
    with Project(project.folder, read_only=True) as reader:
        project.flag(page.item, "seen")
        assert reader.item(page.item).note == "seen"
        with pytest.raises(InkappError):
            reader.skip(page.item)
    project.close()
    with pytest.raises(InkappError, match="closed"):
        project.skip(page.item)
    Project(project.folder).close()


def test_a_reader_that_came_first_sees_later_edits_and_leaves_nothing(project, page):
    project.close()
    before = set(project.folder.rglob("*"))
    with Project(project.folder, read_only=True) as reader:
        assert reader.item(page.item).note == ""
        with Project(project.folder) as window:
            window.flag(page.item, "later")
        assert reader.item(page.item).note == "later"
    assert set(project.folder.rglob("*")) == before


def test_the_lock_ends_with_its_process(tmp_path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", HOLD, tmp_path], **pipes) as holder:
        item = int(holder.stdout.readline())
        with pytest.raises(InUse):
            Project(tmp_path)
        holder.kill()
    with Project(tmp_path) as project:
        assert [each.id for each in project.items()] == [item]


@pytest.mark.skipif(os.name == "nt", reason="a folder's mode has no effect on Windows")
def test_a_read_only_folder_can_be_read_and_says_why_it_cannot_be_edited():
    with TemporaryDirectory() as name:
        with Project(folder := Path(name)) as project:
            project.add_page()
        for path in (*folder.rglob("*"), folder):
            path.chmod(0o555 if path.is_dir() else 0o444)
        said = subprocess.check_output([sys.executable, "-c", AS_NOBODY, folder], text=True)
    assert said.startswith(f"1\nCannot write in {folder}")


def test_a_full_disk_stores_none_of_an_edit_which_can_be_tried_again(project, page):
    def limit_pages(count):
        with project._database.reading() as db:
            db.execute(f"PRAGMA max_page_count = {count}")

    edited = symbol_edits.set_class(page, page.confirmed[0].pieces, "long" * 10)
    limit_pages(1)
    with pytest.raises(InkappError, match="is full"):
        project.flag(page.item, "note" * 10_000)
    assert (project.page(page.item), project.next_undo()) == (page, None)
    limit_pages(10_000)
    assert project.save("Class", edited).confirmed[0].class_name == "long" * 10


def test_a_backup_never_takes_the_last_of_the_disk(project, page, monkeypatch):
    usage = shutil.disk_usage(project.folder)._replace(free=backups.SPARE_BYTES)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    with pytest.raises(InkappError, match="is full"):
        project.backups.make()
    assert project.backups.is_behind


@pytest.mark.parametrize("keep", [0, 50, 5000, 50_000])
def test_a_file_that_was_cut_short_is_restored_and_kept(project, page, keep):
    project.flag(page.item, "mine")
    project.close()
    path = project.folder / PROJECT_FILE
    path.write_bytes(remains := path.read_bytes()[:keep])
    with pytest.raises(Damaged, match="restore a backup"):
        Project(project.folder)
    assert backups.restore(path).read_bytes() == remains
    with Project(project.folder) as restored:
        assert restored.item(page.item).note == "mine"
        assert len(restored.page(page.item).strokes) == 4
        assert restored.undo().label == "Flag"


def test_hidden_damage_is_found_and_never_reaches_the_backup(project, page):
    project.close()
    path = project.folder / PROJECT_FILE
    sound = backups.backup_of(path).read_bytes()
    spoil_table(path, "blobs")
    with Project(project.folder) as damaged:
        damaged.add_page()
        with pytest.raises(Damaged):
            damaged.backups.make()
    assert backups.backup_of(path).read_bytes() == sound
    assert not list(project.folder.rglob("*.part*"))


def test_starting_afresh_puts_the_old_backup_aside(project, page):
    project.close()
    path = project.folder / PROJECT_FILE
    old = backups.backup_of(path).read_bytes()
    path.unlink()
    with Project(project.folder) as fresh:
        assert fresh.add_page().id == 1
    assert [each.read_bytes() for each in project.folder.rglob("backup-earlier-*")] == [old]


def test_the_listing_agrees_with_the_items(project, page):
    project.add_files(["Straße.tif"], {"Straße.tif": 12_000})
    project.tracings.made_for(2)
    project.add_page()
    project.flag(3, 'a "note"')
    project.item_edits.tag([4], ["É", "two\nlines"])
    items, listing = project.tracings.entries(), project.listing()
    assert listing.ids == [item.id for item in items]
    assert list(listing.urgencies) == list(map(urgency, items))
    near = project.listing(near=9000)
    assert (listing.is_whole, near.is_whole) == (True, False)
    assert near.ids[near.places[9000]] == 9000
