"""The statistics tab."""

import pytest

from inkapp.gui.commands.table import Command


@pytest.fixture
def counted(user, folder, tmp_path, monkeypatch):
    """The tab on three equal drawings, of which two are labelled, in two subsets."""
    monkeypatch.setenv("INKAPP_CACHE", str(tmp_path / "cache"))
    (folder / "c.inkml").write_bytes((folder / "a.inkml").read_bytes())
    for name in "train/a.inkml", "train/b.inkml", "val/c.inkml":
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / (folder / name).name).rename(folder / name)
    user.open(folder)
    user.choose(Command.KEEP_SUGGESTING)
    user.statistics.show()
    return user


def test_the_figures_follow_the_project(counted):
    user = counted
    user.wait(lambda: user.statistics.headline == "3 items, with 4 labels of 2 classes")
    assert user.statistics.classes == ["arrow: 1 train, 1 val", "process: 1 train, 1 val"]
    arrow, process = user.project.classes()
    user.project.merge_class(arrow.id, process.id)
    user.wait(lambda: user.statistics.classes == ["process: 2 train, 2 val"])


def test_a_duplicate_leads_to_its_item(counted):
    user = counted
    assert user.statistics.wait_for_duplicates() == (
        "3 items in 1 group, 1 across subsets",
        ["train/a.inkml", "train/b.inkml", "val/c.inkml"],
    )
    user.statistics.click_duplicate(2)
    assert (user.item_name, user.statistics.is_shown) == ("val/c.inkml", False)


def test_a_class_leads_to_its_objects(counted):
    user = counted
    user.statistics.sort("Fewest first")
    user.statistics.click_class(0)
    assert not user.statistics.is_shown
    user.gallery.settle()
    assert user.gallery.names == ["process", "process"]
