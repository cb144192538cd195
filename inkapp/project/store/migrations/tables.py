"""Bringing a file's tables, indexes and triggers into line with a schema."""

import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager

_PARTS = "SELECT type, name, tbl_name, sql FROM sqlite_master WHERE name NOT LIKE 'sqlite%'"


@contextmanager
def replacing(
    db: sqlite3.Connection, schema: str, left_empty: Collection[str] = ()
) -> Iterator[None]:
    """Make the schema's tables, with all the columns that they share with those they replace.

    Inside the block, each table that was replaced or has no successor is still `old_<name>`.
    """
    with closing(sqlite3.connect(":memory:")) as new:
        wanted = new.executescript(schema).execute(_PARTS).fetchall()
    present = list(map(tuple, db.execute(_PARTS)))
    counters = db.execute("SELECT seq, name FROM sqlite_sequence").fetchall()
    replaced = [each[1] for each in present if each[0] == "table" and each not in wanted]
    kept = [each for each in present if each in wanted and each[2] not in replaced]
    for sort, name, *_ in (each for each in present if each not in kept):
        if sort != "table":
            db.execute(f"DROP {sort} {name}")
    for table in replaced:
        db.execute(f"ALTER TABLE {table} RENAME TO old_{table}")
    for _, name, _, sql in (each for each in wanted if each not in kept):
        db.execute(sql)
        if name in replaced and name not in left_empty:
            shared = ", ".join(_columns(db, name) & _columns(db, f"old_{name}"))
            db.execute(f"INSERT INTO {name} ({shared}) SELECT {shared} FROM old_{name}")
    for counter, table in counters:
        count_from(db, table, counter)
    yield
    for table in replaced:
        db.execute(f"DROP TABLE old_{table}")


def count_from(db: sqlite3.Connection, table: str, counter: int) -> None:
    """Keep new rows from taking the id of one that the history may bring back."""
    db.execute("DELETE FROM sqlite_sequence WHERE name = ?", (table,))
    db.execute("INSERT INTO sqlite_sequence VALUES (?, ?)", (table, counter))


def _columns(db: sqlite3.Connection, table: str) -> set[str]:
    return {name for (name,) in db.execute("SELECT name FROM pragma_table_info(?)", (table,))}
