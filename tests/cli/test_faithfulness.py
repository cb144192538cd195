"""What files say beside their labels, through an import and an export."""

import json

import pytest
from PIL import Image

from inkapp.geometry import Box, Polygon
from inkapp.project.edits import symbol_edits
from inkapp.project.project import Project


def write_lines(path, *names):
    symbols = [{"class": "dash", "ranges": [[0, 0, 2]]}]
    records = (
        {"format": "inkapp-ink", "name": name, "symbols": symbols}
        | {"strokes": [{"points": [[0, 0], [9, height]]}]}
        for height, name in enumerate(names)
    )
    path.parent.mkdir()
    path.write_text("\n".join(map(json.dumps, records)))


def names_in(folder):
    return [json.loads(line)["name"] for line in (folder / "data.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("dataset", ["lines", "project"])
def test_each_json_line_keeps_its_name(inkapp, tmp_path, dataset):
    write_lines(tmp_path / "lines/data.jsonl", "week1/chart", "week2/chart", "v1.2", "../out", "")
    inkapp("import", "project", "lines")
    for form in "jsonl", "inkml":
        assert inkapp("export", dataset, "--format", form, "-o", form)[0] == 0
    names = names_in(tmp_path / "jsonl")
    assert names[:3] == ["week1/chart", "week2/chart", "v1.2"]
    assert [name.removeprefix("lines/") for name in names[3:]] == ["data", "data-2"]
    assert all((tmp_path / "inkml" / f"{name}.inkml").exists() for name in names)


def test_a_json_lines_name_is_its_title_until_the_user_gives_another(inkapp, tmp_path):
    write_lines(tmp_path / "project/data.jsonl", "week1/chart", "plan")
    inkapp("import", "project", "project")
    with Project(tmp_path / "project") as project:
        assert [each.name for each in project.items()] == ["chart", "plan"]
        project.item_edits.rename([1], "mine")
    lines = tmp_path / "project/data.jsonl"
    lines.write_text(lines.read_text().replace("chart", "graph").replace("plan", "map"))
    inkapp("import", "project", "project")
    inkapp("export", "project", "--format", "jsonl", "-o", "out")
    assert names_in(tmp_path / "out") == ["mine", "map"]


def test_mit_labelme_is_not_taken_for_voc(inkapp, tmp_path):
    def shape(name, inner, *points):
        corners = "".join(f"<pt><x>{x}</x><y>{y}</y></pt>" for x, y in points)
        return f"<object><name>{name}</name>{inner}<polygon>{corners}</polygon></object>"

    (folder := tmp_path / "set").mkdir()
    Image.new("RGB", (60, 40)).save(folder / "a.jpg")
    corners = (5, 5), (30, 5), (30, 20), (5, 20)
    objects = (
        shape("cat", "<deleted>0</deleted><occluded>no</occluded>", *corners[:3]),
        shape("mistake", "<deleted>1</deleted>", *corners),
        shape("dog", "<type>bounding_box</type><occluded>yes</occluded>", *corners),
    )
    size = "<imagesize><nrows>40</nrows><ncols>60</ncols></imagesize>"
    text = f"<annotation><filename>a.jpg</filename>{size}{''.join(objects)}</annotation>"
    (folder / "a.xml").write_text(text)
    assert inkapp("import", "project", "set")[0] == 0
    with Project(tmp_path / "project") as project:
        found = project.any_page(1).objects
    assert [
        (o.class_name, type(o.shape), o.shape.points.tolist(), o.traits.attributes) for o in found
    ] == [
        ("cat", Polygon, [[5, 5], [30, 5], [30, 20]], ()),
        ("dog", Box, [[5, 5], [30, 20]], (("occluded", True),)),
    ]


def test_an_export_says_when_a_formulas_truth_is_out_of_date(inkapp, tmp_path):
    (tmp_path / "x.inkml").write_text(
        """<ink><annotation type="truth">$x$</annotation>
        <annotationXML type="truth"><math><mi xml:id="x_1">x</mi></math></annotationXML>
        <trace id="0">0 0, 9 9</trace><traceGroup xml:id="g"><annotation type="truth">x</annotation>
        <traceView traceDataRef="0"/><annotationXML href="x_1"/></traceGroup></ink>"""
    )
    inkapp("import", "project", "x.inkml")
    assert "LaTeX" not in inkapp("export", "project", "--format", "inkml", "-o", "out")[1]
    with Project(tmp_path / "project") as project:
        page = project.page(1)
        project.save("Edit", symbol_edits.set_class(page, page.objects[0].pieces, "y"))
    assert "LaTeX" in inkapp("export", "project", "--format", "inkml", "-o", "out")[1]
