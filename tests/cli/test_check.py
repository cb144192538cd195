import json
from dataclasses import replace

import pytest
import toy_model
from toy_ink import toy_drawing

from inkapp.formats import inkml


@pytest.fixture
def toys(tmp_path, monkeypatch):
    """Three drawings, in the last of which a ring is called a box. Return that ring's stroke."""
    monkeypatch.setattr("inkapp.models.kinds.KINDS", (toy_model.KIND,))
    monkeypatch.setenv("INKAPP_CACHE", str(tmp_path / ".cache"))
    *drawings, last = (toy_drawing(seed) for seed in range(3))
    ring = next(each for each in last.symbols if each.class_name == "ring")
    wrong = [replace(each, class_name="box") if each is ring else each for each in last.symbols]
    (tmp_path / "toys").mkdir()
    for index, drawing in enumerate([*drawings, replace(last, symbols=tuple(wrong))]):
        (tmp_path / "toys" / f"{index}.inkml").write_bytes(inkml.serialise(drawing))
    return ring.pieces[0].stroke


def test_a_folder_is_checked_and_left_as_it_is(inkapp, toys, tmp_path):
    status, out, _ = inkapp("check", "toys")
    summary, line = out.splitlines()
    assert (status, summary) == (0, "Checked 3 drawings: 1 possible mistake.")
    assert line.endswith(f"2.inkml: box, strokes {toys}: Looks like “ring”")
    assert len(list((tmp_path / "toys").iterdir())) == 3


def test_a_project_gives_its_findings_as_json(inkapp, toys):
    inkapp("import", "project", "toys")
    (finding,) = json.loads(inkapp("check", "project", "--json")[1])["findings"]
    assert finding["fault"] == "class"
    assert finding["opinion"] == [{"class": "ring", "strokes": [toys]}]


@pytest.mark.parametrize(
    ("path", "problem"), [("toys/0.inkml", "needs two"), ("no", "There is no")]
)
def test_too_little_to_check_is_refused(inkapp, toys, path, problem):
    status, _, (line,) = inkapp("check", path)
    assert status
    assert problem in line
