"""Reading the texts of one page together, so that the plain ones help with the rest."""

from collections.abc import Iterator, Sequence
from itertools import count

from inkapp.arrays import Bytes
from inkapp.image.words import SURE
from inkapp.image.words.ctc import Frames, Transcript
from inkapp.image.words.lexicon import Lexicon
from inkapp.image.words.lines import SCALES, Block, likely_turns
from inkapp.image.words.patches import Patch
from inkapp.image.words.recogniser import TRAINED, Recogniser
from inkapp.progress import Progress, silent
from inkapp.threads import in_threads

CONVINCING = 0.9
"""No other layout is tried once the letters are this likely on average."""

BREAK_EVEN = 0.45
"""A likelier letter speaks for its layout, and any other against it."""

SECOND_LOOKS = ((1.4, 0.0), (1.0, 0.1))
"""How a doubtful line is stretched, and the share of its height that is cut from each side."""

STROKES = 2.5
"""The most strokes that a row crosses in a letter, on average."""

_HALF_DARK = 128

Layout = list[Frames]
"""One for each line of a text."""

Views = list[Frames]
"""One for each look at a line, from the plainest."""


def read(
    recogniser: Recogniser,
    patches: Sequence[Patch],
    confirmed: Sequence[str] = (),
    progress: Progress = silent,
) -> list[Transcript]:
    """Say what each patch says. One that shows nothing legible has an empty text.

    Where it is in doubt, the words and scripts of the `confirmed` texts are preferred, and those
    that are plain to read elsewhere among the patches.
    """
    done = count()

    def look(patch: Patch) -> list[Views]:
        progress(next(done) / len(patches), "Reading")
        return _best_layout(recogniser, patch)

    texts = in_threads(look, patches)
    seen = (word.transcript for lines in texts for views in lines for word in views[0].words)
    lexicon = Lexicon(confirmed, (each.text for each in seen if each.confidence >= SURE))
    return [_transcript(lines, lexicon) for lines in texts]


def _best_layout(recogniser: Recogniser, patch: Patch) -> list[Views]:
    """Try one way after another to cut a patch into lines, until one reads well."""
    if not patch.ink.any():
        return []
    tried: list[tuple[Layout, list[Bytes]]] = []
    for lines in _layouts(patch):
        tried.append(([recogniser.frames(line) for line in lines], lines))
        if _is_convincing(tried[-1][0], lines):
            break
    layout, lines = max(tried, key=lambda each: _evidence(each[0]))
    return [_views(recogniser, *each) for each in zip(layout, lines, strict=True)]


def _views(recogniser: Recogniser, frames: Frames, line: Bytes) -> Views:
    """Cramped letters are often plainer once they are stretched, and small ones once enlarged."""
    if frames.transcript.confidence >= SURE:
        return [frames]
    others = (
        recogniser.frames(
            line[(cut := round(trim * len(line))) : len(line) - cut], stretch, TRAINED
        )
        for stretch, trim in SECOND_LOOKS
    )
    return sorted([frames, *others], key=lambda each: -_evidence([each]))


def _layouts(patch: Patch) -> Iterator[list[Bytes]]:
    seen, turns = set(), likely_turns(patch)
    for scale in SCALES:
        for quarters in turns:
            block = Block.of(patch, quarters, scale)
            if (layout := (quarters, block.count, round(block.slope, 1))) not in seen:
                seen.add(layout)
                yield block.lines()
    yield [patch.inside]


def _is_convincing(layout: Layout, lines: Sequence[Bytes]) -> bool:
    """Two lines that were taken for one may give a few sure letters, but too few for the length."""
    probabilities = _probabilities(layout)
    is_plain = sum(probabilities) >= CONVINCING * len(probabilities)
    return is_plain and len(probabilities) > max(len(lines), sum(map(_fewest_letters, lines)))


def _fewest_letters(line: Bytes) -> float:
    """Each stroke that a row crosses belongs to a letter, which has only a few."""
    ink = line < _HALF_DARK
    return float((ink[:, 1:] & ~ink[:, :-1]).sum(axis=1).max()) / STROKES


def _probabilities(layout: Layout) -> list[float]:
    letters = (each for line in layout for each in line.letters)
    return [each.probability for each in letters if not each.character.isspace()]


def _evidence(layout: Layout) -> float:
    probabilities = _probabilities(layout)
    return sum(each - BREAK_EVEN for each in probabilities) if probabilities else -float("inf")


def _transcript(views: Sequence[Views], lexicon: Lexicon) -> Transcript:
    lines = [said for said in map(lexicon.decode, views) if said.text]
    confidence = min((each.confidence for each in lines), default=0.0)
    return Transcript("\n".join(each.text for each in lines), confidence)
