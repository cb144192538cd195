import pytest

from inkapp import InkappError, read_ink
from inkapp.formats.table import Family, writable
from inkapp.progress import Cancelled, silent
from inkapp.tasks.batch.running import Report
from inkapp.tasks.export.job import Export
from inkapp.tasks.export.splits import Split
from inkapp.tasks.projects.opening import load_page, open_project


def export_dataset(path, folder, progress=silent, **options):
    return Export("inkml", folder, **options).of_path(path, progress)


def contents(folder):
    paths = (path for path in folder.rglob("*.*ml") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def test_a_project_gives_its_accepted_drawings_under_current_names(tmp_path, write_ink):
    for name in ("1-opened", "2-skipped", "3-unopened"):
        write_ink(f"in/{name}.inkml", "old")
    write_ink("in/4-partial.inkml", "old", None)
    with open_project(tmp_path / "in").project as project:
        opened, skipped, *_ = project.items()
        load_page(project, opened.id)
        project.skip(skipped.id)
        project.rename_class(project.classes()[0].id, "new")
    write_ink("in/5-unlisted.inkml", "old")
    before = contents(tmp_path / "in")

    assert export_dataset(tmp_path / "in", tmp_path / "out") == Report(4, 1, ())
    found = {
        path.stem: read_ink(path).symbols[0].class_name for path in tmp_path.glob("out/*.inkml")
    }
    assert found == dict.fromkeys(["1-opened", "3-unopened", "4-partial", "5-unlisted"], "new")
    assert contents(tmp_path / "in") == before


@pytest.mark.parametrize(
    ("given", "written"),
    [
        ("all/in/part", {"a.inkml": "new"}),
        ("all/in/part/a.inkml", {"a.inkml": "new"}),
        ("all", {"in/part/a.inkml": "new", "in/part2/c.inkml": "new", "loose.inkml": "old"}),
    ],
)
def test_a_projects_work_counts_from_below_and_above(tmp_path, write_ink, given, written):
    for name in ("in/part/a", "in/part/b", "in/part2/c", "loose"):
        write_ink(f"all/{name}.inkml", "old")
    with open_project(tmp_path / "all/in").project as project:
        load_page(project, project.sources.first_item("part/a.inkml"))
        project.skip(project.sources.first_item("part/b.inkml"))
        project.rename_class(project.classes()[0].id, "new")
    export_dataset(tmp_path / given, out := tmp_path / "out")
    assert {name: read_ink(out / name).symbols[0].class_name for name in contents(out)} == written


def test_names_keep_subfolders_and_gain_a_suffix_only_to_avoid_collision(tmp_path, write_ink):
    for name in ("a.inkml", "a.xml", "b.xml", "sub/a.v2.inkml"):
        write_ink(f"in/{name}", "x")
    export_dataset(tmp_path / "in", tmp_path / "out")
    assert set(contents(tmp_path / "out")) == {
        "a.inkml",
        "a.xml.inkml",
        "b.inkml",
        "sub/a.v2.inkml",
    }


def test_only_an_earlier_export_is_replaced(tmp_path, write_ink):
    write_ink("in/a.inkml", "first")
    export_dataset(tmp_path / "in", tmp_path / "out")
    write_ink("in/a.inkml", "second")
    write_ink("in/b.inkml", "second")
    write_ink("out/b.inkml", "theirs")
    (problem,) = export_dataset(tmp_path / "in", tmp_path / "out").problems
    assert "b.inkml was not written by inkapp export" in problem
    found = [read_ink(tmp_path / f"out/{name}.inkml").symbols[0].class_name for name in "ab"]
    assert found == ["second", "theirs"]


def test_another_datasets_file_of_the_same_name_is_kept(tmp_path, write_ink):
    for week in ("week1", "week2"):
        write_ink(f"{week}/a.inkml", week)
        write_ink(f"{week}/same.inkml", "x")
    export_dataset(tmp_path / "week1", tmp_path / "out")
    report = export_dataset(tmp_path / "week2", tmp_path / "out")
    (problem,) = report.problems
    assert "a.inkml is from an export of another dataset" in problem
    assert report.done == 1
    assert read_ink(tmp_path / "out/a.inkml").symbols[0].class_name == "week1"
    (tmp_path / "out/a.inkml").unlink()
    assert export_dataset(tmp_path / "week2", tmp_path / "out") == Report(2, 0, ())


def test_an_input_is_never_replaced_even_if_it_is_an_export(tmp_path, write_ink):
    export_dataset(write_ink("a.inkml", "x"), tmp_path / "out")
    with pytest.raises(InkappError, match="is an input"):
        export_dataset(tmp_path / "out", tmp_path / "out" / ".." / "out")


def test_an_export_inside_the_project_does_not_become_items(tmp_path, write_ink):
    write_ink("a.inkml", "x")
    with open_project(tmp_path).project as project:
        assert Export("inkml", tmp_path / "export").of_project(project).done == 1
    with open_project(tmp_path).project as project:
        assert [item.path for item in project.items()] == ["a.inkml"]


def test_cancelling_leaves_whole_files(tmp_path, write_ink):
    def cancel_half_way(share, _):
        if share >= 0.5:
            raise Cancelled

    write_ink("in/a.inkml", "x")
    write_ink("in/b.inkml", "x")
    with pytest.raises(Cancelled):
        export_dataset(tmp_path / "in", tmp_path / "out", cancel_half_way)
    assert list(contents(tmp_path / "out")) == ["a.inkml"]
    assert read_ink(tmp_path / "out/a.inkml").symbols
    assert [path.name for path in tmp_path.glob("out/[A-Z]*.[mt]*")] == ["INCOMPLETE.txt"]
    export_dataset(tmp_path / "in", tmp_path / "out")
    assert [path.name for path in tmp_path.glob("out/[A-Z]*.[mt]*")] == ["DATASET.md"]


def test_nothing_to_export_is_an_error(tmp_path, write_ink):
    with pytest.raises(InkappError, match="nothing to export"):
        export_dataset(write_ink("a.inkml", None), tmp_path / "out")


def test_a_file_edited_since_the_export_is_kept_and_a_stale_one_is_removed(tmp_path, write_ink):
    sources = [write_ink(f"in/{name}.inkml", "x") for name in "abc"]
    export_dataset(tmp_path / "in", tmp_path / "out")
    edited = write_ink("out/b.inkml", "edited").read_bytes()
    for source in sources[1:]:
        source.unlink()
    export_dataset(tmp_path / "in", tmp_path / "out")
    left = contents(tmp_path / "out")
    assert (sorted(left), left["b.inkml"]) == (["a.inkml", "b.inkml"], edited)


def test_a_split_keeps_folders_together_and_survives_new_items(tmp_path, write_ink):
    def subsets():
        export_dataset(tmp_path / "in", tmp_path / "out", split=Split((60, 20, 20), seed=3))
        return {tuple(name.split("/")[1::-1]) for name in contents(tmp_path / "out")}

    for folder in range(20):
        write_ink(f"in/{folder}/a.inkml", *"x" * (folder + 1))
    first = subsets()
    assert {subset for _, subset in first} == {"train", "val", "test"}
    for folder in range(25):
        write_ink(f"in/{folder}/b.inkml", *"x" * (folder + 30))
    assert len(later := subsets()) == 25
    assert first < later


def test_the_card_counts_classes_and_keeps_their_names_as_text(tmp_path, write_ink):
    export_dataset(write_ink("a.inkml", "<b>|x", "<b>|x", "y"), tmp_path / "out")
    card = (tmp_path / "out/DATASET.md").read_text()
    assert r"| \<b\>\|x | 2 |" in card
    assert "| Imported from files | 3 (100%) |" in card


@pytest.mark.parametrize("name", writable(Family.DIAGRAM))
def test_each_diagram_format_is_written(tmp_path, write_ink, name):
    report = Export(name, tmp_path / "out").of_path(write_ink("a.inkml", "arrow", "text"))
    (path,) = tmp_path.glob("out/a.*")
    assert path.stat().st_size
    assert bool(report.notes) == (name in ("mermaid", "graphml"))


def test_a_bad_file_keeps_its_last_export_but_nothing_else_stale(tmp_path, write_ink):
    damaged, gone, _ = (write_ink(f"in/{name}.inkml", "x") for name in "abc")
    export_dataset(tmp_path / "in", tmp_path / "out")
    damaged.write_text("<ink")
    gone.unlink()
    assert len(export_dataset(tmp_path / "in", tmp_path / "out", split=Split((1, 0))).problems) == 1
    assert sorted(contents(tmp_path / "out")) == ["a.inkml", "train/c.inkml"]


def test_an_export_that_can_write_nothing_leaves_the_last_one_complete(tmp_path, write_ink):
    export_dataset(write_ink("a.inkml", "x"), tmp_path / "out")
    write_ink("out/a.inkml", "edited")
    with pytest.raises(InkappError, match="has changed since"):
        export_dataset(tmp_path / "a.inkml", tmp_path / "out")
    assert [path.name for path in tmp_path.glob("out/[A-Z]*.[mt]*")] == ["DATASET.md"]


def test_a_dataset_is_not_exported_into_itself(tmp_path, write_ink):
    source = write_ink("a.inkml", "x")
    with pytest.raises(InkappError, match="is an input"):
        Export("svg", tmp_path).of_path(tmp_path)
    assert list(tmp_path.iterdir()) == [source]


def test_an_index_is_replaced_only_by_its_own_dataset_even_if_moved(tmp_path, write_ink):
    first, second = (write_ink(f"old/{name}.inkml", name) for name in "ab")
    Export("jsonl", tmp_path / "old/out").of_path(first)
    for name, source in ("jsonl", second), ("coco", first):
        with pytest.raises(InkappError, match="another dataset or in another format"):
            Export(name, tmp_path / "old/out").of_path(source)
    assert export_dataset(second, tmp_path / "old/out").done == 1
    moved = (tmp_path / "old").rename(tmp_path / "new")
    assert Export("jsonl", moved / "out").of_path(moved / "a.inkml").done == 1
