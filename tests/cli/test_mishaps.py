"""What commands leave behind, and say, when things go wrong around them."""

import logging
import os
import subprocess
import sys

import pytest
from toy_teams import write_pictures

from inkapp.tasks.batch.running import Report


def test_a_reader_that_stops_early_gets_no_traceback(tmp_path):
    write_pictures(tmp_path, 1)
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "inkapp", "stats", tmp_path, "--no-duplicates"]
    done = subprocess.run(command, stdout=writing, stderr=subprocess.PIPE, check=False)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.parametrize("project", ["new/project", "there"])
def test_an_import_in_which_all_fails_starts_no_project(inkapp, tmp_path, project):
    (tmp_path / "there").mkdir()
    (tmp_path / "there/notes.txt").write_text("mine")
    (tmp_path / "bad.inkml").write_text("<ink")
    before = sorted(tmp_path.rglob("*"))
    assert inkapp("import", project, "bad.inkml")[0] == 1
    assert sorted(tmp_path.rglob("*")) == before


def test_a_failed_import_keeps_a_project_that_was_there(inkapp, tmp_path):
    write_pictures(tmp_path / "pictures", 1)
    (tmp_path / "bad.inkml").write_text("<ink")
    inkapp("import", "project", "pictures")
    assert inkapp("import", "project", "bad.inkml")[0] == 1
    assert (tmp_path / "project/inkapp.sqlite").exists()


def test_a_failed_download_is_told_once_whatever_its_cause_says(inkapp, monkeypatch):
    def check(_):
        for model, attempt in ("resnet", 1), ("resnet", 2), ("dino", 3):
            logging.getLogger("inkapp.image").warning("Cannot download %s: try %d.", model, attempt)
        return Report(1, 0, ())

    monkeypatch.setattr("inkapp.cli.commands._check", check)
    assert inkapp("check", ".")[2] == [
        "inkapp: Cannot download resnet: try 1.",
        "inkapp: Cannot download dino: try 3.",
    ]
