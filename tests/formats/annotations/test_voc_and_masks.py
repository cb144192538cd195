from xml.etree.ElementTree import canonicalize, parse

import numpy as np
import pytest
from PIL import Image
from toy_annotations import (
    FRAME,
    RING,
    block,
    export,
    kinds,
    labelled,
    only_labels,
    only_set,
    pixels,
    put,
    put_picture,
    same_pixels,
    thing,
)
from toy_pictures import write_mask

from inkapp.errors import InkappError
from inkapp.formats.annotations.tree import is_mask
from inkapp.formats.masks.png import read_ids
from inkapp.geometry import Box

BOX = "<bndbox><xmin>1</xmin><ymin>3</ymin><xmax>10</xmax><ymax>3</ymax></bndbox>"
XML = f"<annotation><object><name>dog</name><difficult>1</difficult>{BOX}</object></annotation>"


def test_boxes_count_from_1_and_are_inclusive(tmp_path):
    put_picture(tmp_path / "a.jpg")
    (box,) = only_labels(put(tmp_path / "a.xml", XML)).objects
    assert box.shape.points.tolist() == [[0, 2], [10, 3]]
    assert box.traits.attributes == (("difficult", True),)
    export(tmp_path / "out", "voc", labelled(box))
    written = parse(tmp_path / "out/Annotations/a.xml").find("object")
    assert [side.text for side in written.find("bndbox")] == ["1", "3", "10", "3"]
    assert (written.findtext("difficult"), written.find("attributes")) == ("1", None)


def test_instances_are_numbered_as_their_boxes_and_keep_their_attributes(tmp_path):
    objects = [
        thing("dog", Box(np.array([[2.0, 2], [12, 12]])), pose="Left"),
        thing("dog", RING, note='<a href="x">\r\n=1', truncated=True),
        thing("dog", block(12, 2, 14, 12), difficult="maybe"),
    ]
    export(tmp_path, "voc", {("a", "val"): labelled(*objects, void=block(0, 0, 30, 1))})
    assert np.unique(read_ids(tmp_path / "SegmentationObject/a.png")).tolist() == [-1, 0, 2, 3]
    assert (tmp_path / "ImageSets/Segmentation/val.txt").read_text() == "a\n"
    for each, original in zip(only_labels(tmp_path).objects, objects, strict=True):
        assert (type(each.shape), each.traits) == (type(original.shape), original.traits)
        assert same_pixels(each.shape, original.shape)


def test_the_challenges_classes_need_no_list(tmp_path):
    put_picture(tmp_path / "JPEGImages/a.jpg")
    put(tmp_path / "Annotations/a.xml", XML)
    write_mask(tmp_path / "SegmentationClass/a.png", pixels(block(0, 2, 10, 3)) * 12)
    assert kinds(only_labels(tmp_path)) == [("dog", "Mask")]


def test_coloured_masks_are_read_by_their_label_map(tmp_path):
    put_picture(tmp_path / "JPEGImages/a.jpg")
    put(
        tmp_path / "labelmap.txt",
        "# label:color_rgb:parts:actions\ncat:9,8,7::\nbackground:0,0,0::",
    )
    (tmp_path / "SegmentationClass").mkdir()
    colours = pixels(RING)[..., None] * np.uint8([9, 8, 7])
    Image.fromarray(colours).save(tmp_path / "SegmentationClass/a.png")
    (cat,) = only_labels(tmp_path).objects
    assert cat.class_name == "cat"
    assert same_pixels(cat.shape, RING)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('<!DOCTYPE annotation [<!ENTITY a "b">]><annotation>&a;</annotation>', "entities"),
        (XML[:-20], "not well-formed"),
        (XML.replace("10", "ten"), "malformed"),
        ("", "not well-formed"),
    ],
)
def test_one_bad_xml_file_fails_alone(tmp_path, content, message):
    good, bad = (put_picture(tmp_path / name) for name in ("a.jpg", "b.jpg"))
    put(tmp_path / "a.xml", XML)
    put(tmp_path / "b.xml", content)
    readers = only_set(tmp_path).pictures
    assert kinds(readers[good]()) == [("dog", "Box")]
    with pytest.raises(InkappError, match=rf"b\.xml.*{message}"):
        readers[bad]()


def test_a_few_parts_are_an_object_each_and_many_are_one(tmp_path):
    ids = np.zeros(FRAME.shape, int)
    ids[0, :4:2], ids[4::2, ::2] = 1, 2
    put_picture(tmp_path / "images/a.jpg")
    write_mask(tmp_path / "masks/a.png", ids)
    put(tmp_path / "classes.txt", "_Background_\ncat\ncat\n")
    labels = only_labels(tmp_path)
    assert [each.class_name for each in labels.objects] == ["cat", "cat", "cat (2)"]


def test_a_mask_of_another_size_is_refused(tmp_path):
    put_picture(tmp_path / "images/a.jpg")
    write_mask(tmp_path / "masks/a.png", np.zeros((4, 4), int))
    with pytest.raises(InkappError, match=r"a\.png: it labels 4 x 4 pixels"):
        only_labels(tmp_path)


def test_a_folder_named_masks_holds_masks_only_beside_images(tmp_path):
    mask = put_picture(tmp_path / "masks/venice/a.png")
    assert not is_mask(mask)
    assert not is_mask(put_picture(tmp_path / "images/venice/a.png"))
    assert is_mask(mask)


CAME = """<annotation verified="yes"><folder>VOC2012</folder><filename>a.jpg</filename>
<owner><name>Ann</name></owner><size><width>30</width><height>20</height><depth>1</depth></size>
<object><name>person</name><pose>Left</pose><difficult>1</difficult>
<bndbox><xmax>20.5</xmax><xmin>3</xmin><ymax>9</ymax><ymin>2</ymin></bndbox>
<part><name>head</name><bndbox><xmin>4</xmin><ymin>3</ymin><xmax>6</xmax><ymax>5</ymax></bndbox>
</part><actions><jumping>1</jumping></actions></object>
<object><name>cat</name><bndbox><xmin>1</xmin><ymin>1</ymin><xmax>9</xmax><ymax>9</ymax></bndbox>
<polygon><x1>1</x1><y1>1</y1><x2>10</x2><y2>1</y2><x3>1</x3><y3>10</y3></polygon></object>
</annotation>"""


def test_xml_comes_back_as_it_was_and_an_edit_changes_one_object(tmp_path):
    put_picture(tmp_path / "a.jpg")
    labels = only_labels(put(tmp_path / "a.xml", CAME))
    person, cat = labels.objects
    assert cat.shape.points.tolist() == [[0, 0], [9, 0], [0, 9]]

    def written(name, *objects):
        item = labelled(*objects, source=labels.source)
        return export(tmp_path / "out", name, item, ("cat", "person"))

    def xml():
        return canonicalize(from_file=tmp_path / "out/Annotations/a.xml", strip_text=True)

    assert not written("voc", person, cat)
    assert xml() == canonicalize(CAME, strip_text=True)
    assert "person:0,128,0:head:jumping\n" in (tmp_path / "out/labelmap.txt").read_text()
    written("voc", person.edit(shape=Box(np.array([[2.0, 1], [25, 9]]))), cat)
    assert xml() == canonicalize(CAME.replace("20.5", "25"), strip_text=True)
    assert {"parts of objects", "<actions> of objects"} <= written("yolo-boxes", person, cat)


def test_cvat_counts_from_0_and_its_boxes_stay_in_place(tmp_path):
    put_picture(tmp_path / "in/JPEGImages/a.jpg")
    put(tmp_path / "in/Annotations/a.xml", XML.replace("<ymin>3", "<ymin>2"))
    put(tmp_path / "in/labelmap.txt", "background:::\ndog:::")
    labels = only_labels(tmp_path / "in")
    export(tmp_path / "out", "voc", labelled(*labels.objects, source=labels.source))
    for each in (labels, only_labels(tmp_path / "out")):
        assert each.objects[0].shape.points.tolist() == [[1, 2], [10, 3]]


def test_xml_is_read_in_the_encoding_that_it_declares(tmp_path):
    put_picture(tmp_path / "a.jpg")
    text = '<?xml version="1.0" encoding="gb2312"?>' + XML.replace("dog", "狗")
    assert kinds(only_labels(put(tmp_path / "a.xml", text.encode("gb2312")))) == [("狗", "Box")]


def test_subsets_are_those_of_the_image_sets(tmp_path):
    for stem in "abcd":
        put_picture(tmp_path / f"JPEGImages/{stem}.jpg")
        put(tmp_path / f"Annotations/{stem}.xml", XML)
    lists = {"trainval": "a\nb", "val": "b", "test": "c.jpg", "dog_train": "d -1"}
    for name, text in lists.items():
        put(tmp_path / f"ImageSets/Main/{name}.txt", text)
    subsets = [read().subset for read in only_set(tmp_path).pictures.values()]
    assert subsets == ["train", "val", "test", ""]


def test_a_picture_without_xml_is_listed_as_having_no_labels(tmp_path):
    put_picture(tmp_path / "JPEGImages/a.jpg")
    bare = put_picture(tmp_path / "JPEGImages/b.jpg")
    put(tmp_path / "Annotations/a.xml", XML)
    assert only_set(tmp_path).pictures[bare]() is None
