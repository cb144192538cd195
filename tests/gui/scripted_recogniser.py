"""A hand on the real recogniser, so that a test decides what it says and when."""

from dataclasses import replace

from gui.coins import stalled

from inkapp.ink.corrections import HasClass
from inkapp.ink.recognise.recogniser import Recogniser
from inkapp.project.pieces import InkSet


class ScriptedRecogniser:
    """The recogniser, with overrides. It groups as ever, and the user's classes still win."""

    def __init__(self, monkeypatch):
        self.problem = None
        self._opinions = {}
        predict = Recogniser.predict

        def scripted(recogniser, strokes, corrections=(), *others, **options):
            if self.problem:
                raise self.problem
            found = predict(recogniser, strokes, corrections, *others, **options)
            said = (each for each in corrections if isinstance(each, HasClass))
            classed = InkSet(piece for each in said for piece in each.pieces)
            return replace(found, symbols=[self._judged(each, classed) for each in found.symbols])

        monkeypatch.setattr(Recogniser, "predict", scripted)

    def thinks(self, stroke, class_name, confidence=0.99):
        """From its next answer on, give this opinion of the symbol that starts with a stroke."""
        self._opinions[stroke] = class_name, confidence

    def busy(self):
        """Hold back every answer until the block ends."""
        return stalled(Recogniser, "predict")

    def _judged(self, symbol, classed):
        opinion = self._opinions.get(min(symbol.pieces).stroke)
        if opinion is None:
            return symbol
        class_name = symbol.class_name if classed.inside(symbol.pieces) else opinion[0]
        return replace(symbol, class_name=class_name, confidence=opinion[1])
