import json

import pytest
from PIL import Image
from PySide6.QtCore import Qt

AUTHOR = "Ada Secret"


@pytest.fixture
def mixed(user, tmp_path):
    """Four labelled photographs, of which the last is skipped, one predicted and one bare."""
    (folder := tmp_path / "set").mkdir()
    exif = Image.Exif()
    exif[0x013B] = AUTHOR
    for number, name in enumerate(["cat1", "cat2", "dog1", "dog2", "guess", "none"]):
        Image.new("RGB", (40, 30), (40 * number, 0, 0)).save(folder / f"{name}.jpg", exif=exif)
        shape = {"label": "pet", "points": [[2, 2], [30, 4], [9, 20]]}
        shape |= {"score": 0.5} if name == "guess" else {}
        labels = {"shapes": [shape], "imagePath": f"{name}.jpg", "imageData": None}
        if name != "none":
            (folder / f"{name}.json").write_text(json.dumps(labels))
    user.open(folder)
    user.settle_picture()
    user.project.skip(4)
    return user


def ask(user, format_name, folder):
    dialog = user.ask_to_export()
    dialog.formats.setCurrentIndex(dialog.formats.findData(format_name))
    dialog.folder.setText(str(folder))
    return dialog


def written(folder):
    return {path.stem: AUTHOR.encode() in path.read_bytes() for path in folder.rglob("*.jpg")}


def test_the_dialog_tells_what_will_happen_and_writes_nothing(mixed, tmp_path):
    dialog = ask(mixed, "yolo-boxes", out := tmp_path / "out")
    going, staying, losses = mixed.export_forecast()
    assert going == "3 pictures: 2 train, 1 val"
    assert staying == "1 awaiting review, 1 not labelled, 1 skipped or flagged"
    assert "boxes (3)" in losses
    dialog.unreviewed.setChecked(True)
    assert mixed.export_forecast()[0] == "4 pictures: 3 train, 1 val"
    assert not out.exists()
    mixed.confirm_export()
    assert (len(written(out / "images/train")), len(written(out / "images/val"))) == (3, 1)


@pytest.mark.parametrize("is_kept", [False, True])
def test_this_item_leaves_with_its_author_only_if_asked(mixed, tmp_path, is_kept):
    dialog = ask(mixed, "coco", tmp_path / "out")
    dialog.items.setCurrentText("This item")
    dialog.keep_metadata.setChecked(is_kept)
    mixed.confirm_export()
    assert written(tmp_path / "out") == {"cat1": is_kept}


def test_selected_rows_are_exported_and_the_open_item_stays(mixed, tmp_path):
    mixed.items.click(2, Qt.KeyboardModifier.ControlModifier)
    assert mixed.item_name == "cat1.jpg"
    assert ask(mixed, "coco", tmp_path / "out").items.currentText() == "Selected items (2)"
    mixed.confirm_export()
    assert {*written(tmp_path / "out")} == {"cat1", "dog1"}


def test_the_filter_is_exported(mixed, tmp_path):
    mixed.items.search("cat")
    ask(mixed, "coco", tmp_path / "out").items.setCurrentText("Items that pass the filter (2)")
    mixed.confirm_export()
    assert {*written(tmp_path / "out")} == {"cat1", "cat2"}


def test_a_dataset_is_offered_in_its_own_format_whatever_other_pictures_went_as(mixed, tmp_path):
    labelled = mixed.folder
    (bare := tmp_path / "bare").mkdir()
    Image.new("RGB", (40, 30)).save(bare / "a.png")
    for folder, offered in (bare, "coco"), (labelled, "labelme"), (labelled, "voc"):
        mixed.close_project()
        mixed.open(folder)
        mixed.settle_picture()
        dialog = mixed.ask_to_export()
        assert dialog.formats.currentData() == offered
        dialog.formats.setCurrentIndex(dialog.formats.findData("voc"))
        mixed.confirm_export()
