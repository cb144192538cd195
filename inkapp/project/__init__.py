"""Items, classes, undoable edits and the SQLite store."""
