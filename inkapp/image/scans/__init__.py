"""Finding the ink and the page in scans and photographs of paper."""

from inkapp.image.scans.binarisation import Scan
from inkapp.image.scans.sketches import FoundInk, find_ink

__all__ = ["FoundInk", "Scan", "find_ink"]
