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
        if isinstance(symbol, ConfirmedSymbol):
            state = symbol.traits.protection or _state(symbol)
            entry = Entry(mark.badge, symbol.class_name, state, quote=mark.transcription)
        else:
            entry = suggested_entry(mark.badge, symbol.class_name, symbol.confidence)
        entries[merge_pieces(symbol.pieces)] = entry
    return entries


def _state(symbol: ConfirmedSymbol) -> str:
    return "tidied" if symbol.segments else "fitted" if symbol.curves else "confirmed"
