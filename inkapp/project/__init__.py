"""A project: its items, classes, undoable edits and the SQLite file that keeps them.

`Project` is the way in. It hands out immutable `Page` snapshots. The functions in `edits` turn one
page into another, and `Project.save` stores that as one undo step:

    page = project.save("Group", symbol_edits.group(page, selection))
"""
