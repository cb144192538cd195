import subprocess
import sys

import pytest

from inkapp.formats.annotations.reading import SetReader
from inkapp.formats.ink.pages import InkReader
from inkapp.formats.table import FORMATS, ink_readers, set_readers, writable
from inkapp.formats.writer import Writer


def loaded_by(code):
    listing = f"{code}\nimport sys\nprint(*sys.modules)"
    run = subprocess.run(
        [sys.executable, "-c", listing], capture_output=True, text=True, check=True
    )
    return set(run.stdout.split())


def test_every_line_leads_to_its_code():
    assert len({each.name for each in FORMATS}) == len(FORMATS)
    assert all(isinstance(each.writer, Writer) for each in writable().values())
    assert all(isinstance(each, InkReader) for each in ink_readers())
    assert all(isinstance(each, SetReader) for each in set_readers())


def test_listing_the_formats_loads_none():
    loaded = loaded_by("from inkapp.formats.table import writable; writable()")
    assert "numpy" not in loaded


@pytest.mark.parametrize("readers", ["ink_readers", "set_readers"])
def test_reading_loads_no_compiler(readers):
    assert "numba" not in loaded_by(f"from inkapp.formats import table; table.{readers}()")
