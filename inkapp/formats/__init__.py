"""Readers and writers: a module or package for each file format, listed in `table`."""
