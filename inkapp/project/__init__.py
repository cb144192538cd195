"""A project: its items, classes, undoable edits and the SQLite file that keeps them.

`Project` is the way in. It hands out immutable `Page` snapshots. The functions of `stroke_edits`
and `symbol_edits` turn one page into another, and `Project.save` stores that as one undo step:

    page = project.save("Group", symbol_edits.group(page, selection))

Those of `diagram_edits` link and tidy symbols, and those of `shape_edits` correct fitted shapes.
A picture's snapshot is a `PicturePage`, and its edits are in `hint_edits` and `object_edits`.
"""
