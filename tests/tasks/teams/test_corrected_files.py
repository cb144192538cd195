"""Importing what a colleague has exported or corrected."""

import json

import pytest
from toy_teams import (
    box,
    copy_of,
    drawn,
    edit,
    label,
    names,
    pictures,
    whole,
    write_pictures,
)

from inkapp.cli.arguments import parse_arguments
from inkapp.cli.commands import run_command
from inkapp.project.edits import object_edits, stroke_edits, symbol_edits
from inkapp.project.settings import Switch
from inkapp.tasks.export.job import Export
from inkapp.tasks.importing import import_into
from inkapp.tasks.projects.loading import load_picture
from inkapp.tasks.projects.opening import load_page, open_project


def labelme(folder, **places):
    write_pictures(folder, 1)
    shapes = [
        {"label": name, "shape_type": "rectangle", "points": box(*at).points.tolist()}
        for name, at in places.items()
    ]
    document = {"imagePath": "0.png", "imageWidth": 100, "imageHeight": 100, "shapes": shapes}
    (folder / "0.json").write_text(json.dumps(document))
    return [folder]


def places(project):
    return sorted((o.class_name, *o.shape.points[0].tolist()) for o in project.any_page(1).objects)


@pytest.mark.parametrize("is_touched", [False, True])
def test_a_corrected_file_takes_the_place_of_the_earlier_one(tmp_path, is_touched):
    with pictures(tmp_path / "mine", 1) as mine:
        import_into(mine, labelme(tmp_path / "v1", cat=(0, 0), dog=(30, 0), hen=(60, 0)))
        if is_touched:
            edit(mine, 1, object_edits.set_class, [mine.any_page(1).objects[0].id], "lion")
            label(mine, 1, "zebra", box(70, 70))
        cat, own = ("lion", [("zebra", 70, 70)]) if is_touched else ("cat", [])
        before = places(mine)
        second = labelme(tmp_path / "v2", cat=(2, 2), hen=(60, 0), owl=(0, 60))
        assert "Corrected 1 item" in import_into(mine, second).summary()
        after = sorted([(cat, 2, 2), ("hen", 60, 0), ("owl", 0, 60), *own])
        assert places(mine) == after
        assert import_into(mine, second).fresh == 1
        mine.undo()
        assert places(mine) == before
        mine.redo()
        import_into(mine, labelme(tmp_path / "v3", cat=(2, 2), hen=(60, 0)))
        assert places(mine) == [each for each in after if each[0] != "owl"]
        assert mine.any_page(1).accepted


def test_a_file_of_other_classes_adds_to_the_earlier_one(tmp_path):
    with pictures(tmp_path / "mine", 1) as mine:
        import_into(mine, labelme(tmp_path / "cats", cat=(0, 0)))
        import_into(mine, labelme(tmp_path / "dogs", dog=(50, 50)))
        assert names(mine, 1) == ["cat", "dog"]


def test_a_correction_of_what_the_user_changed_too_is_a_conflict(tmp_path, write_ink):
    write_ink("mine/a.inkml", "box", "box", "box")
    with open_project(tmp_path / "mine").project as mine:
        edit(mine, load_page(mine, 1).item, symbol_edits.set_class, whole(0), "oval")
        edit(mine, 1, stroke_edits.move, whole(1), 5, 5)
        import_into(mine, [write_ink("fixed/a.inkml", "text", "arrow", "box")])
        assert (len(mine.items()), names(mine, 1)) == (1, ["arrow", "box", "oval"])
        assert [(c.mine.text, c.theirs.text) for c in mine.conflicts.of(1)] == [("oval", "text")]


@pytest.mark.parametrize("extra", [0, 1])
@pytest.mark.parametrize("format_name", ["inkml", "jsonl"])
def test_an_export_of_the_same_drawings_adds_no_item(tmp_path, write_ink, format_name, extra):
    for count in 1, 2, 3:
        write_ink(f"mine/{count}.inkml", *["box"] * count)
    with open_project(tmp_path / "mine").project as mine:
        edit(mine, load_page(mine, 2).item, stroke_edits.move, whole(0), 0.1, 0.3)
        mine.settings.turn(Switch.SUGGESTING, False)
        page = drawn(mine, 1)
        with copy_of(mine, "theirs") as theirs:
            for item in [page, *(drawn(theirs, 7) for _ in range(extra))]:
                edit(theirs, item, symbol_edits.set_class, whole(0), "line")
                theirs.accept(theirs.page(item))
        Export(format_name, tmp_path / "out").of_path(tmp_path / "theirs", lambda *_: None)
        for _ in range(2):
            assert not import_into(mine, [tmp_path / "out"]).problems
            assert len(mine.items()) == 4 + extra


def test_the_commands(tmp_path, capsys):
    def inkapp(*words):
        status = run_command(parse_arguments([*map(str, words)]))
        return status, "".join(capsys.readouterr())

    write_pictures(mine := tmp_path / "mine", 4)
    status, said = inkapp("hand-out", mine, "Ann", "Bo", "--overlap", "50", "-o", tmp_path)
    assert (status, said.count("3 items")) == (0, 2)
    assert "there already" in inkapp("hand-out", mine, "Ann", "-o", tmp_path)[1]
    assert "No item" in inkapp("hand-out", mine, "Cy", "--items", "x*", "-o", tmp_path)[1]
    for name in "Ann", "Bo":
        with open_project(tmp_path / f"{name}.inkapp").project as theirs:
            theirs.flag(1, name)
        assert inkapp("hand-back", tmp_path / name, "-o", tmp_path / f"{name}-done.inkapp")[0] == 0
    files = sorted(tmp_path.glob("*-done.inkapp"))
    assert "In conflict: 0.png" in inkapp("merge", mine, *files)[1]
    said = inkapp("export", mine, "--format", "coco", "-o", tmp_path / "out")[1]
    assert ("In conflict: 1 picture." in said, "Awaiting" in said) == (True, False)
    assert "0 in conflict" in inkapp("merge", mine, *files, "--keep", "theirs")[1]
    files[0].write_bytes(files[0].read_bytes()[:500])
    assert "damaged" in inkapp("merge", mine, files[0])[1]


def test_an_export_warns_of_equal_items_in_different_subsets(tmp_path, capsys):
    for subset in "train", "val":
        write_pictures(tmp_path / "mine" / subset, 1)
    with open_project(tmp_path / "mine").project as mine:
        for item in 1, 2:
            load_picture(mine, item)
            label(mine, item, "cat", box(0, 0))
            mine.accept(mine.any_page(item))
    for name, split in ("kept", []), ("split", ["--split", "50,50"]):
        words = ["export", str(mine.folder), "--format", "coco", "-o", str(tmp_path / name)]
        assert run_command(parse_arguments(words + split)) == 0
        assert ("train/0.png = val/0.png" in capsys.readouterr().out) == (not split)
