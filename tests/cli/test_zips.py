import json
import stat
from io import BytesIO
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZipFile, ZipInfo

import pytest
from PIL import Image

from inkapp import InkappError
from inkapp.__main__ import main
from inkapp.formats import archives
from inkapp.tasks.projects.opening import open_project


def zipped(path, files, method=ZIP_DEFLATED):
    with ZipFile(path, "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return path


@pytest.fixture(params=["", "Cats v2/", "Cats\\"])
def download(request, tmp_path):
    Image.new("RGB", (80, 60), "grey").save(picture := BytesIO(), "PNG")
    files = {
        "classes.txt": "cat\n",
        "images/é.png": picture.getvalue(),
        "labels/é.txt": "0 0.25 0.3 0.3 0.4\n",
    }
    files = {request.param + name: data for name, data in files.items()}
    return zipped(tmp_path / "cats.ZIP", files | {"__MACOSX/images/é.png": "fork"})


def exported_boxes(source, out):
    assert main(["export", str(source), "--format", "coco", "-o", str(out)]) == 0
    (index,) = out.rglob("instances*.json")
    return [each["bbox"] for each in json.loads(index.read_bytes())["annotations"]]


def test_a_zip_is_exported_again_and_again(download, tmp_path):
    for _ in range(2):
        assert exported_boxes(download, tmp_path / "out") == [[8, 6, 24, 24]]


def test_a_zip_is_imported_once(download, tmp_path):
    for _ in range(2):
        assert main(["import", str(tmp_path / "project"), str(download)]) == 0
    assert exported_boxes(tmp_path / "project", tmp_path / "out") == [[8, 6, 24, 24]]


def test_a_zip_is_the_input_of_a_batch(tmp_path):
    Image.new("L", (40, 30), "white").save(picture := BytesIO(), "PNG")
    scans = zipped(tmp_path / "scans.zip", {"a.png": picture.getvalue()})
    assert main(["denoise", str(scans), "-o", str(tmp_path / "out")]) == 0
    assert (tmp_path / "out/a.png").is_file()


def test_a_zip_opens_as_a_new_folder_beside_it(download, tmp_path):
    (tmp_path / "cats").mkdir()
    for _ in range(2):
        with open_project(download).project as project:
            assert [item.path for item in project.items()] == ["images/é.png"]
    assert {each.name for each in tmp_path.iterdir()} == {"cats.ZIP", "cats", "cats-2"}
    assert not any((tmp_path / "cats").iterdir())


@pytest.mark.parametrize("name", ["../a", "b/../../a", "..\\a", "{}/a", "C:a", "b/C:/a"])
def test_no_path_leaves_the_folder(tmp_path, name):
    path = zipped(tmp_path / "a.zip", {"fine": "", name.format(tmp_path): ""})
    with pytest.raises(InkappError, match="outside its folder"):
        open_project(path)
    assert list(tmp_path.iterdir()) == [path]


def test_links_are_left_out(tmp_path):
    link = ZipInfo("link")
    link.external_attr = stat.S_IFLNK << 16
    with archives.unzipped([zipped(tmp_path / "a.zip", {link: "..", "a": ""})]) as (folder,):
        assert [each.name for each in folder.iterdir()] == ["a"]
    assert not folder.exists()


def test_a_zip_past_a_limit_or_damaged_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "ANY_GROWTH_BYTES", 1000)
    path = tmp_path / "a.zip"
    with pytest.raises(InkappError, match="over the limit"):
        open_project(zipped(path, {"a": bytes(10**6)}))
    with pytest.raises(InkappError, match="another method"):
        open_project(zipped(path, {"a": "a"}, ZIP_BZIP2))
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(InkappError, match="it is damaged"):
        open_project(path)
