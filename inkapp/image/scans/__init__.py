"""Binarising scans and photographs of paper."""

from inkapp.image.scans.binarisation import Scan

__all__ = ["Scan"]
