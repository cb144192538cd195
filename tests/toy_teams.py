"""Small projects, their copies, and what they hold as values that compare across projects."""

import shutil
from collections import Counter

import numpy as np
from PIL import Image

from inkapp.geometry import Box
from inkapp.ink.strokes import Piece, Stroke, merge_pieces
from inkapp.project.edits import object_edits, stroke_edits
from inkapp.project.items import Kind
from inkapp.project.objects import PictureObject
from inkapp.project.settings import Switch
from inkapp.tasks.projects.loading import load_picture
from inkapp.tasks.projects.opening import open_project


def write_pictures(folder, count, first=0):
    folder.mkdir(parents=True, exist_ok=True)
    for index in range(first, first + count):
        Image.new("RGB", (100, 100), (index, 0, 0)).save(folder / f"{index}.png")


def pictures(folder, count=2):
    write_pictures(folder, count)
    project = open_project(folder).project
    project.settings.turn(Switch.SUGGESTING, False)
    for item in project.items():
        load_picture(project, item.id)
    return project


def copy_of(project, name):
    """Copy the folder as a person would, with the project open."""
    folder = project.folder.with_name(name)
    shutil.copytree(project.folder, folder, ignore=shutil.ignore_patterns(".inkapp", "*-shm"))
    return open_project(folder).project


def box(x, y, side=20):
    return Box(np.array([[x, y], [x + side, y + side]], float))


def edit(project, item, change, *arguments):
    return project.save("Edit", change(project.any_page(item), *arguments))


def label(project, item, class_name, shape):
    edit(project, item, object_edits.add, made := PictureObject(class_name, shape))
    return made.id


def stroke(height, length=10):
    along = np.arange(float(length))
    return Stroke(np.c_[along, 10.0 * height + along**2 / (7 + height)])


def whole(*strokes):
    return [Piece(each, 0, 10) for each in strokes]


def drawn(project, *heights):
    item = project.add_page().id
    for height in heights:
        edit(project, item, stroke_edits.add_stroke, stroke(height))
    return item


def names(project, item):
    return sorted(each.class_name for each in project.any_page(item).confirmed)


def said(objects, strokes):
    def where(each):
        if isinstance(each, PictureObject):
            return repr(each.shape.encode())
        ink = (strokes[s].points[a:b].tobytes() for s, a, b in merge_pieces(each.pieces))
        return tuple(sorted(ink))

    return Counter((o.class_name, o.state, o.traits, o.author, where(o)) for o in objects)


def page_state(project, item):
    page = project.any_page(item.id)
    strokes = page.strokes if item.kind is Kind.INK else ()
    fields = item.status, item.note, item.tags, item.partial, item.subset
    ink = [each.points.tolist() for each in strokes]
    return fields, ink, said((*page.objects, *page.rejected), strokes)


def state(project):
    """All that the user can see, whatever the ids."""
    conflicts = {
        project.item(item).name: [
            (each.topic, [(v.text, said(v.objects, v.strokes)) for v in (each.mine, each.theirs)])
            for each in project.conflicts.of(item)
        ]
        for item in project.conflicts.items()
    }
    pages = {each.name: page_state(project, each) for each in project.items()}
    return pages, conflicts, sorted(each.name for each in project.classes())
