"""A line in the table is all that the commands need of a new kind of model."""

import json

import pytest
import toy_model
from toy_ink import toy_drawing

from inkapp import read_ink
from inkapp.__main__ import main
from inkapp.formats import inkml
from inkapp.models import kinds


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.inkml").write_bytes(inkml.serialise(toy_drawing(0, 6)))
    (tmp_path / "old.model").write_bytes(toy_model.Memory(("aardvark",)).to_bytes())


def test_a_new_kind_trains_labels_and_is_evaluated(monkeypatch, capsys):
    monkeypatch.setattr(kinds, "KINDS", (*kinds.KINDS, toy_model.KIND))
    assert main(["train", "a.inkml", "--from", "old.model", "-o", "new.model"]) == 0
    assert main(["label", "a.inkml", "--model", "new.model", "-o", "out"]) == 0
    assert [each.class_name for each in read_ink("out/a.inkml").symbols] == ["aardvark"]
    capsys.readouterr()
    assert main(["evaluate", "a.inkml", "--model", "new.model", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["marks"] == 0.5


def test_a_model_of_an_unknown_kind_is_refused(capsys):
    assert main(["evaluate", "a.inkml", "--model", "old.model"]) == 1
    assert "needs a newer inkapp" in capsys.readouterr().err
