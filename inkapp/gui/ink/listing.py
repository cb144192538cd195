"""A drawing's symbols as the panel lists them."""

from inkapp.gui.ink.scene import Scene
from inkapp.gui.panels.entries import Entry, suggested_entry
from inkapp.ink.strokes import merge_pieces
from inkapp.project.page import ConfirmedSymbol
from inkapp.project.pieces import Pieces


def object_entries(scene: Scene) -> dict[Pieces, Entry]:
    """List the symbols by their ink: the doubtful ones, worst first, then the rest as drawn."""
    shown = sorted(
        zip(scene.symbols, scene.marks, strict=True),
        key=lambda pair: (pair[0].confidence if pair[1].doubtful else 1, min(pair[0].pieces)),
    )
    entries = {}
    for symbol, mark in shown:
        entries[merge_pieces(symbol.pieces)] = (
            Entry(mark.badge, symbol.class_name, symbol.traits.protection or "confirmed")
            if isinstance(symbol, ConfirmedSymbol)
            else suggested_entry(mark.badge, symbol.class_name, symbol.confidence)
        )
    return entries
