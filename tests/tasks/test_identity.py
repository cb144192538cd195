"""An item is its content, whatever its file is called and whatever that says about it."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import ExifTags, Image

from inkapp.errors import InkappError
from inkapp.formats.picture_copies import copy_picture
from inkapp.geometry import Box
from inkapp.project.edits import object_edits
from inkapp.project.objects import PictureObject
from inkapp.project.project import PROJECT_FILE, Project
from inkapp.tasks.datasets.dataset import open_datasets
from inkapp.tasks.importing import import_to_folder
from inkapp.tasks.projects.files import find_mismatch
from inkapp.tasks.projects.loading import PictureCache, load_picture
from inkapp.tasks.projects.opening import open_project


def save(path, seed, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    pixels = np.random.default_rng(seed).integers(256, size=(24, 32, 3), dtype=np.uint8)
    Image.fromarray(pixels).save(path, **options)
    return path


def exif(**tags):
    made = Image.Exif()
    made.update({ExifTags.Base[name]: value for name, value in tags.items()})
    return made


def labelme(picture, name):
    shape = {"label": name, "points": [[1, 1], [9, 9]], "shape_type": "rectangle"}
    document = {"version": "5", "shapes": [shape], "imagePath": picture.name, "imageData": None}
    picture.with_suffix(".json").write_text(json.dumps(document))


def swap(first, second):
    aside = first.rename(first.with_name("aside"))
    second.rename(first)
    aside.rename(second)


def labels(folder):
    """Read a project as export, train and evaluate do."""
    before = (folder / PROJECT_FILE).read_bytes()
    with open_datasets([folder]) as (dataset,):
        found = {each.name.as_posix(): each.read() for each in dataset.pictures}
    assert (folder / PROJECT_FILE).read_bytes() == before
    return {name: [o.class_name for o in each.objects] for name, each in found.items() if each}


def paths(folder):
    with Project(folder, read_only=True) as project:
        return [each.path for each in project.items()]


@pytest.fixture(params=["by hand", "beside"])
def pets(tmp_path, request):
    """A cat in a.bmp, a dog in b.bmp, and c.bmp that was never opened. All are of one size."""
    folder, names = tmp_path / "pets", {1: "cat", 2: "dog"}
    pictures = [save(folder / f"{name}.bmp", seed) for seed, name in enumerate("abc")]
    if request.param == "beside":
        for picture, name in zip(pictures, names.values(), strict=False):
            labelme(picture, name)
    with open_project(folder).project as project:
        for item, name in names.items():
            PictureCache(project).get(item)
            if request.param == "by hand":
                box = PictureObject(name, Box(np.array([[1.0, 1], [9, 9]])))
                project.accept(
                    project.save("Add", object_edits.add(project.picture_page(item), box))
                )
    return folder


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (lambda f: swap(f / "a.bmp", f / "b.bmp"), {"b.bmp": ["cat"], "a.bmp": ["dog"]}),
        (lambda f: swap(f / "a.bmp", f / "c.bmp"), {"c.bmp": ["cat"], "b.bmp": ["dog"]}),
        (lambda f: (f / "a.bmp").rename(f / "z.bmp"), {"z.bmp": ["cat"], "b.bmp": ["dog"]}),
        (
            lambda f: ((f / "a.bmp").unlink(), save(f / "sub" / "z.png", 0)),
            {"sub/z.png": ["cat"], "b.bmp": ["dog"]},
        ),
        (
            lambda f: ((f / "a.bmp").rename(f / "z.bmp"), save(f / "a.bmp", 9)),
            {"z.bmp": ["cat"], "b.bmp": ["dog"]},
        ),
    ],
)
def test_labels_follow_their_pixels(pets, change, expected):
    change(pets)
    assert labels(pets) == expected
    with open_project(pets).project as project:
        for each in project.items():
            PictureCache(project).get(each.id)
        assert {each.path for each in project.items()} == {
            file.relative_to(pets).as_posix() for file in pets.rglob("*.[bp][mn][pg]")
        }
    assert labels(pets) == expected


def test_a_new_picture_under_an_old_name_does_not_get_the_labels(pets):
    (pets / "a.bmp").rename(pets / "z.bmp")
    open_project(pets).project.close()
    save(pets / "a.bmp", 9)
    assert labels(pets) == {"z.bmp": ["cat"], "b.bmp": ["dog"]}


def test_a_swap_beside_an_open_window_is_followed(pets):
    with Project(pets) as project:
        before = load_picture(project, 1).rgb
        swap(pets / "a.bmp", pets / "b.bmp")
        assert np.array_equal(PictureCache(project).get(1).picture.rgb, before)


def test_other_pixels_get_the_labels_only_if_the_user_keeps_them(pets):
    save(pets / "a.bmp", 9)
    with pytest.raises(InkappError, match=r"a\.bmp has changed since it was labelled"):
        labels(pets)
    with open_project(pets).project as project:
        PictureCache(project).get(1)
        project.sources.set_fingerprint(1, find_mismatch(project, project.item(1)).fingerprint)
    assert labels(pets)["a.bmp"] == ["cat"]


def test_work_on_an_overwritten_picture_waits_for_the_original(pets, tmp_path):
    (pets / "b.bmp").replace(pets / "a.bmp")
    open_project(pets).project.close()
    assert paths(pets) == ["a (replaced).bmp", "a.bmp", "c.bmp"]
    import_to_folder(pets, [save(tmp_path / "found.bmp", 0)])
    assert labels(pets) == {"a (replaced).bmp": ["cat"], "a.bmp": ["dog"]}


def test_a_change_of_case_is_a_rename_where_the_disk_ignores_case(pets, monkeypatch):
    (pets / "c.bmp").rename(pets / "C.bmp")
    is_file = Path.is_file
    monkeypatch.setattr(Path, "is_file", lambda path: path.name == "c.bmp" or is_file(path))
    with open_project(pets).project as project:
        assert project.item(3).path == "C.bmp"
        assert len(project.items()) == 3


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif"])
def test_metadata_does_not_make_another_picture(tmp_path, suffix):
    folder, name = tmp_path / "project", f"a{suffix}"
    labelme(save(tmp_path / "set" / name, 0), "cat")
    import_to_folder(folder, [tmp_path / "set"])
    save(folder / "set" / name, 0, exif=exif(Artist="Ann"))
    assert labels(folder) == {f"set/{name}": ["cat"]}
    labelme(save(tmp_path / "more" / f"b{suffix}", 0, exif=exif(Artist="Bob")), "dog")
    import_to_folder(folder, [tmp_path / "more"])
    assert [*labels(folder)] == paths(folder) == [f"set/{name}"]


def test_a_turned_photograph_is_known_when_its_export_comes_back(tmp_path):
    photograph = save(tmp_path / "a.jpg", 0, exif=exif(Orientation=6, Artist="Ann"))
    (exported := tmp_path / "out.jpg").write_bytes(copy_picture(photograph).data)
    for each in (photograph, exported, save(tmp_path / "unturned.jpg", 0)):
        import_to_folder(tmp_path / "project", [each])
    assert paths(tmp_path / "project") == ["a.jpg", "unturned.jpg"]


def test_an_import_lands_on_an_item_that_was_never_opened(pets, tmp_path):
    labelme(save(tmp_path / "set" / "other.png", 2), "owl")
    import_to_folder(pets, [tmp_path / "set"])
    assert labels(pets) == {"a.bmp": ["cat"], "b.bmp": ["dog"], "c.bmp": ["owl"]}


def test_duplicates_in_one_source_stay_separate_and_are_listed(tmp_path):
    for name in ("cat", "dog"):
        labelme(save(tmp_path / "set" / f"{name}.png", 0), name)
    (tmp_path / "set" / "notes.doc").write_text("To do")
    shutil.copytree(tmp_path / "set", tmp_path / "again")
    for source in ("set", "again"):
        assert import_to_folder(tmp_path / "project", [tmp_path / source]).notes == (
            "That is 2 pictures, with 2 objects of 2 classes.",
            "Duplicates, kept as separate items: set/dog.png = set/cat.png.",
            "Not read: 1 other file (notes.doc).",
        )
        assert labels(tmp_path / "project") == {"set/cat.png": ["cat"], "set/dog.png": ["dog"]}


def test_the_same_ink_lands_on_its_item_and_brings_its_symbols(tmp_path):
    trace = '<trace id="0">0 0, 10 10</trace>'
    group = '<traceGroup><annotation type="truth">line</annotation><traceView traceDataRef="0"/>'
    for name, text in {"plain": trace, "labelled": f"{trace}{group}</traceGroup>"}.items():
        (file := tmp_path / f"{name}.inkml").write_text(f"<ink>{text}</ink>")
        import_to_folder(tmp_path / "project", [file])
    with open_datasets([tmp_path / "project"]) as (dataset,):
        (drawing,) = dataset.drawings
        assert [each.class_name for each in drawing.read().objects] == ["line"]
