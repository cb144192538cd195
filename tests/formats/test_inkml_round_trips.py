import shutil
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from inkapp import InkappError
from inkapp.__main__ import main
from inkapp.formats.ink.files import parse_ink_labels
from inkapp.formats.inkml import serialise_labels
from inkapp.formats.table import format_named
from inkapp.ink.diagram.parts import Link, LinkKind
from inkapp.ink.strokes import Piece, Stroke
from inkapp.project.edits import symbol_edits
from inkapp.project.objects import InkObject
from inkapp.tasks.projects.opening import load_page, open_project

SOURCE, TARGET, DESCRIBES = LinkKind

FORMULA = """<ink xmlns="http://www.w3.org/2003/InkML" xmlns:m="urn:m" documentID="d">
<annotation type="truth">$1&lt;$</annotation><annotation type="copyright">© ACME</annotation>
<annotationXML type="truth"><m:math><m:mn xml:id="a">1</m:mn><m:mo xml:id="b">&lt;</m:mo></m:math>
</annotationXML><annotationXML><m:above href="#g2"/><m:first href="#7"/></annotationXML>
<trace id="7">10 0, 10 20</trace><trace id="3">20 10, 30 5</trace><trace id="5">20 10, 30 15</trace>
<trace id="9">50 50, 51 51, 52 50</trace>
<traceGroup xml:id="all"><annotation type="truth">Segmentation</annotation>
<traceGroup xml:id="g1"><annotation type="truth">1</annotation><traceView traceDataRef="7"/>
<annotationXML href="a"/><annotation type="before">#g2</annotation></traceGroup>
<traceGroup xml:id="g2"><annotation type="truth">&lt;</annotation><traceView traceDataRef="5"/>
<traceView traceDataRef="3"/><annotationXML href="b"/></traceGroup></traceGroup></ink>"""

CHART = (
    """<ink xmlns="http://www.w3.org/2003/InkML"><annotationXML><flowchart xmlns="urn:f">
<node xml:id="n1" type="data"><text xml:id="p&gt;0">p&gt;0</text></node>
<node xml:id="n2" type="data"/><arrow xml:id="e" source="n1" target="n2"/>
</flowchart></annotationXML>"""
    + "".join(f'<trace id="{n}">{n} 0, {n} 9</trace>' for n in range(4))
    + "".join(
        f'<traceGroup xml:id="g{n}"><annotation type="truth">{name}</annotation>'
        f'<traceView traceDataRef="{n}"/><annotationXML href="{part}"/></traceGroup>'
        for n, (name, part) in enumerate(
            [("data", "n1"), ("data", "n2"), ("arrow", "e"), ("text", "p&gt;0")]
        )
    )
    + "</ink>"
)


def read(text):
    return parse_ink_labels(text.encode(), Path("a.inkml"))


def written(labels):
    return serialise_labels(labels).decode()


def as_data(text):
    """Leave out spacing, the spelling of numbers, and the place of the root's annotations."""

    def plain(element):
        tag, text = element.tag.rpartition("}")[2], (element.text or "").strip()
        if tag == "trace":
            text = [[float(word) for word in point.split()] for point in text.split(",")]
        return tag, element.tag, sorted(element.items()), text, [plain(each) for each in element]

    root = ElementTree.fromstring(text)
    parts = [each for each in map(plain, root) if each[0] != "traceFormat"]
    return root.attrib, sorted(parts, key=lambda p: (p[0], p[2] if p[0] == "annotation" else []))


def edited(labels, index, **changes):
    objects = list(labels.objects)
    objects[index] = objects[index].but(**changes)
    return replace(labels, objects=tuple(objects))


def assert_comes_back(folder, tmp_path):
    assert main(["import", str(tmp_path / "project"), str(folder)]) == 0
    for source in (folder, tmp_path / "project"):
        out = tmp_path / f"from-{source.name}"
        assert main(["export", str(source), "--format", "inkml", "-o", str(out)]) == 0
        copies = {path.name: path for path in out.rglob("*.inkml")}
        for path in folder.iterdir():
            assert as_data(copies[path.name].read_bytes()) == as_data(path.read_bytes()), path


def test_files_come_back_directly_and_through_a_project(tmp_path):
    (folder := tmp_path / "ink").mkdir()
    (folder / "formula.inkml").write_bytes(FORMULA.encode())
    (folder / "chart.inkml").write_bytes(CHART.encode())
    assert_comes_back(folder, tmp_path)


@pytest.mark.parametrize("name", ["maths", "flowcharts/val"])
def test_public_sets_come_back(shared, tmp_path, name):
    (folder := tmp_path / "ink").mkdir()
    for path in sorted((shared / name).glob("*.inkml"))[::10]:
        shutil.copy(path, folder)
    assert_comes_back(folder, tmp_path)


def test_a_file_of_truth_with_loose_ink_is_accepted_as_partial():
    labels = read(FORMULA)
    assert (labels.accepted, labels.partial) == (True, True)


def test_another_format_counts_the_annotations_as_lost():
    labels = read(FORMULA)
    assert not list(format_named("inkml").writer.losses(labels))
    assert "copyright" in next(format_named("jsonl").writer.losses(labels))


def test_an_edit_in_a_project_changes_only_its_symbol(tmp_path):
    (path := tmp_path / "a.inkml").write_bytes(CHART.encode())
    opened = open_project(path)
    with opened.project as project:
        page = load_page(project, opened.item)
        project.save("Class", symbol_edits.set_class(page, page.objects[0].pieces, "process"))
    assert main(["export", str(tmp_path), "--format", "inkml", "-o", str(tmp_path / "out")]) == 0
    origin = '<annotation type="origin">user</annotation>'
    wanted = CHART.replace('"data"', '"process"', 1)
    wanted = wanted.replace("data</annotation>", f"process</annotation>{origin}", 1)
    assert as_data((tmp_path / "out/a.inkml").read_bytes()) == as_data(wanted)


def test_an_edit_changes_only_its_symbol():
    labels = edited(read(FORMULA), 0, class_name="l")
    labels = replace(labels, objects=labels.objects[::-1])
    assert as_data(written(labels)) == as_data(FORMULA.replace('"truth">1<', '"truth">l<'))


def test_moved_ink_keeps_its_id():
    labels = read(FORMULA)
    moved = Stroke(labels.strokes[0].points + 1)
    copy = written(replace(labels, strokes=(moved, *labels.strokes[1:])))
    assert as_data(copy) == as_data(FORMULA.replace("10 0, 10 20", "11 1, 11 21"))


def test_nothing_cites_what_is_gone():
    labels = read(FORMULA)
    assert "g2" not in written(labels.keeping(lambda each: each.class_name == "1"))
    rest = labels.objects[1].but(pieces=(Piece(0, 0, 2), Piece(1, 0, 2)))
    text = written(replace(labels, strokes=labels.strokes[1:], objects=(rest,)))
    assert ('7"' in text, '<trace id="3">20 10, 30 5<' in text) == (False, True)
    assert "traceGroup" not in written(replace(labels, objects=()))


def test_a_new_symbol_joins_the_wrapper():
    labels = read(FORMULA)
    new = InkObject("dot", (Piece(3, 0, 3),))
    (wrapper,) = ElementTree.fromstring(
        written(replace(labels, objects=(*labels.objects, new)))
    ).findall("{*}traceGroup")
    assert [e.text for e in wrapper.iterfind("{*}traceGroup/*[@type='truth']")] == ["1", "<", "dot"]


def test_a_flowchart_gives_texts_and_links():
    labels = read(CHART)
    assert labels.diagram.transcriptions == {3: "p>0"}
    assert set(labels.links) == {(2, SOURCE, 0), (2, TARGET, 1), (3, DESCRIBES, 0)}


def test_a_flowchart_follows_edits():
    labels = read(CHART)
    labels = edited(labels, 3, traits=labels.objects[3].traits.with_attribute("text", "q"))
    links = Link(2, SOURCE, 1), Link(2, TARGET, None), Link(3, DESCRIBES, 2)
    text = written(replace(labels, links=links))
    assert '<arrow xml:id="e" source="n2"><text xml:id="p&gt;0">q</text></arrow>' in text
    assert (set(read(text).links), read(text).diagram.transcriptions) == (set(links), {3: "q"})
    text = written(labels.keeping(lambda each: each is not labels.objects[0]))
    assert "n1" not in text
    assert (read(text).links, read(text).diagram.transcriptions) == (((1, TARGET, 0),), {2: "q"})


@pytest.mark.parametrize(
    ("split", "label", "name", "text", "subset"),
    [("symbols", r"\alpha", r"\alpha", "", ""), ("valid", "x^{2}", "expression", "x^{2}", "val")],
)
def test_a_label_of_the_whole_ink_is_a_symbol(split, label, name, text, subset):
    file = (
        f'<ink xmlns="http://www.w3.org/2003/InkML"><annotation type="label">{label}</annotation>'
        f'<annotation type="splitTagOriginal">{split}</annotation><trace id="0">1 2</trace></ink>'
    )
    labels = read(file)
    (symbol,) = labels.objects
    assert (symbol.class_name, symbol.traits.transcription, labels.subset) == (name, text, subset)
    assert as_data(written(labels)) == as_data(file)
    assert read(written(edited(labels, 0, class_name="y"))).objects[0].class_name == "y"
    assert not read(written(replace(labels, objects=()))).objects


def transformed(mapping, body):
    return read(
        f'<ink><definitions><canvasTransform xml:id="t">{mapping}</canvasTransform>'
        '<context xml:id="c" canvasTransformRef="#t"/><context xml:id="d" contextRef="#c"/>'
        f"</definitions><trace>1 2</trace>{body}</ink>"
    )


@pytest.mark.parametrize(
    "body",
    [
        '<trace contextRef="#d">1 2</trace>',
        '<traceGroup contextRef="#c"><trace>1 2</trace></traceGroup>',
        '<context canvasTransformRef="#t"/><trace>1 2</trace>',
    ],
)
def test_canvas_transforms_place_the_ink(body):
    labels = transformed('<mapping type="affine"><affine>0 2 500, 1 0 0,</affine></mapping>', body)
    for each in (labels, read(written(labels))):
        assert np.concatenate([s.points for s in each.strokes]).tolist() == [[1, 2], [504, 1]]


def test_a_transform_that_cannot_be_applied_is_refused():
    with pytest.raises(InkappError, match="not an affine matrix"):
        transformed('<mapping type="mathml"/>', '<trace contextRef="#c">1 2</trace>')
