"""What imported files said of items, classes and the dataset. None of it is in the history."""

import json
import sqlite3

from inkapp.ink.diagram.parts import default_role
from inkapp.project.attributes import encode_attributes
from inkapp.project.class_list import ClassList
from inkapp.project.classes import ClassTable, set_skeleton
from inkapp.project.objects import SourceFields
from inkapp.project.store.database import select_row, update_row
from inkapp.project.store.history import Recorder


def of_item(db: sqlite3.Connection, item: int) -> SourceFields:
    source: SourceFields = json.loads(select_row(db, "items", item, "source")["source"])
    return source


def write_item(db: sqlite3.Connection, item: int, source: SourceFields, note: str) -> None:
    """Replace what these formats said before. What others did stays, and so does a note."""
    if note:
        db.execute("UPDATE items SET note = ? WHERE id = ? AND note = ''", (note, item))
    if source:
        update_row(db, "items", item, {"source": json.dumps({**of_item(db, item), **source})})


def class_list(db: sqlite3.Connection) -> ClassList:
    """List the dataset's classes. One that took in others has only its own source."""
    table = ClassTable(db)
    rows = dict(map(tuple, db.execute("SELECT id, source FROM classes WHERE source != '{}'")))
    dataset = db.execute("SELECT value FROM settings WHERE key = 'source'").fetchone()
    return ClassList(
        (each.name for each in table),
        skeletons={each.name: each.skeleton for each in table if each.skeleton},
        sources={each.name: json.loads(rows[each.id]) for each in table if each.id in rows},
        geometries={each.name: each.geometry for each in table if each.geometry},
        attributes={each.name: each.attributes for each in table if each.attributes},
        roles={c.name: c.role for c in table if c.role is not default_role(c.name)},
        fixed=(each.name for each in table if each.fixed_id),
        dataset_source=dataset and json.loads(dataset["value"]),
    )


def write_classes(db: sqlite3.Connection, classes: ClassList) -> None:
    """Add to what is known of classes that are listed. What an earlier file said stays."""
    if not any(vars(classes).values()):
        return
    table, known = ClassTable(db), class_list(db)
    united = ClassList.united([known, classes.renamed({n: table.name_now(n) for n in classes})])
    for each in table:
        if (source := united.sources.get(each.name)) != known.sources.get(each.name):
            update_row(db, "classes", each.id, {"source": json.dumps(source)})
        if (skeleton := united.skeletons.get(each.name)) and skeleton != each.skeleton:
            set_skeleton(Recorder(db), each.id, skeleton)
        if (geometry := united.geometries.get(each.name)) != each.geometry:
            update_row(db, "classes", each.id, {"geometry": geometry})
        if not each.attributes and (defined := united.attributes.get(each.name)):
            update_row(db, "classes", each.id, {"attributes": encode_attributes(defined)})
    if united.dataset_source != known.dataset_source:
        query = "REPLACE INTO settings VALUES ('source', ?)"
        db.execute(query, (json.dumps(united.dataset_source),))
