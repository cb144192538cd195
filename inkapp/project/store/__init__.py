"""The SQLite file: its format, history and backups, and pages as its rows."""
