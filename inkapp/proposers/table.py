"""The table of proposers. Importing this loads none of them."""

from dataclasses import dataclass

from inkapp.project.items import Kind
from inkapp.project.page import PREDICT
from inkapp.project.picture_page import CARRY, SEGMENT, SIMILAR

EXACT, CLEAN, COLOURS, FIT, TRACE = "exact", "clean", "colours", "fit", "trace"
WORDS, LINES = "words", "lines"

READING, TRANSCRIBE = "reading", "transcribe"

INK = "ink"
"""The class that cleaning a scan starts with."""


@dataclass(frozen=True)
class ProposerEntry:
    """A proposer, as far as it is known without loading it.

    Attributes:
        location: Its module and class.
        doing: What the status line says while it works.
        step: The label of the undo step in which its suggestions are held. One with none answers
            the page's question instead, again after each edit.
    """

    location: str
    doing: str
    step: str = ""


_TRANSCRIBE = ProposerEntry("transcribe:Transcribe", "Reading…", "Read")

PROPOSERS = {
    Kind.INK: {
        PREDICT: ProposerEntry("recognise:Recognise", "Looking at the ink…"),
        READING: ProposerEntry("read_again:ReadAgain", "Reading it again…", "Next reading"),
        FIT: ProposerEntry("fit_ink:FitInk", "Fitting lines, arcs and circles…", "Fit shapes"),
        WORDS: ProposerEntry("handwriting:GroupWriting", "Finding words…", "Group into words"),
        LINES: ProposerEntry("handwriting:GroupWriting", "Finding lines…", "Group into lines"),
        TRANSCRIBE: _TRANSCRIBE,
    },
    Kind.IMAGE: {
        PREDICT: ProposerEntry("predict:Predict", "Looking at the picture…"),
        SEGMENT: ProposerEntry("segment:Segment", "Segmenting…"),
        EXACT: ProposerEntry("segment:SolveExactly", "Solving exactly…"),
        CLEAN: ProposerEntry("clean:Clean", "Cleaning the scan…"),
        SIMILAR: ProposerEntry("similar:FindSimilar", "Finding the others…"),
        CARRY: ProposerEntry("carry:Carry", "Carrying labels…", "Carry labels"),
        COLOURS: ProposerEntry("colours:MainColours", "Finding the main colours…", "Main colours"),
        FIT: ProposerEntry("fit_edges:FitEdges", "Fitting lines, arcs and circles…", "Fit shapes"),
        TRACE: ProposerEntry("trace:TracedLabels", "Labelling the picture…", "Trace"),
        TRANSCRIBE: _TRANSCRIBE,
    },
}

FIRST_ASKED = {Kind.INK: PREDICT, Kind.IMAGE: SEGMENT}
"""The proposer that the user's first gesture on an item is likely to ask."""
