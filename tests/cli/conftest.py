import pytest

from inkapp.__main__ import main


@pytest.fixture
def inkapp(capsys, tmp_path, monkeypatch):
    """Run a command in an empty folder, and give its status, output and lines of error."""
    monkeypatch.chdir(tmp_path)

    def run(*words):
        try:
            status = main([str(word) for word in words])
        except SystemExit as stop:
            status = stop.code
        out, err = capsys.readouterr()
        return status, out, err.splitlines()

    return run
