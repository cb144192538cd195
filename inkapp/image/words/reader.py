"""Reading the texts of one page together, so that the plain ones help with the rest."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count

from inkapp.arrays import Bytes
from inkapp.image.words.ctc import SURE, Frames, Lexicon, Transcript, decode, script_of
from inkapp.image.words.lines import Block
from inkapp.image.words.patches import Patch
from inkapp.image.words.recogniser import Recogniser
from inkapp.progress import Progress, silent
from inkapp.threads import in_threads

CONVINCING = 0.9
"""No other layout is tried once the letters are this likely on average."""

BREAK_EVEN = 0.6
"""A likelier letter speaks for its layout, and any other against it."""

ELONGATED = 1.5
"""Text may be turned if its lines would then be this many times as long as high."""

UP, DOWN = -1, 1
"""The quarter turns that level a text which runs upwards, or downwards."""

SCALES = 0.6, 0.35, 1.0
"""Of the measured height of the letters, in the order in which lines are looked for."""

STRETCHES = (1.4,)
STROKES = 2.5

_HALF_DARK = 128

Layout = list[Frames]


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

    def look(patch: Patch) -> Layout:
        progress(next(done) / len(patches), "Reading")
        return _best_layout(recogniser, patch)

    layouts = in_threads(look, patches)
    seen = (word.transcript for layout in layouts for line in layout for word in line.words)
    known = [*confirmed, *(each.text for each in seen if each.confidence >= SURE)]
    lexicon, scripts = Lexicon(known), _scripts(known)
    return [_transcript(layout, lexicon, scripts) for layout in layouts]


def likeliest_block(patch: Patch) -> Block:
    """Lay out a patch that has ink by its shape alone."""
    return Block.of(patch, _turns(patch)[0], SCALES[0])


def _best_layout(recogniser: Recogniser, patch: Patch) -> Layout:
    """Try one way after another to cut a patch into lines, until one reads well."""
    if not patch.ink.any():
        return []
    tried: list[tuple[Layout, list[Bytes]]] = []
    for lines in _layouts(patch):
        tried.append(([recogniser.frames(line) for line in lines], lines))
        if _is_convincing(tried[-1][0], lines):
            break
    layout, lines = max(tried, key=lambda each: _evidence(each[0]))
    return [_second_look(recogniser, *each) for each in zip(layout, lines, strict=True)]


def _second_look(recogniser: Recogniser, frames: Frames, line: Bytes) -> Frames:
    """Cramped letters are often plainer once they are stretched."""
    if frames.transcript.confidence >= SURE:
        return frames
    others = (recogniser.frames(line, stretch) for stretch in STRETCHES)
    return max(frames, *others, key=lambda each: _evidence([each]))


def _turns(patch: Patch) -> tuple[int, ...]:
    """List the quarter turns that may level the text, from the likeliest."""
    level = Block.of(patch).elongation
    turned = Block.of(patch, UP).elongation if level < 2 * ELONGATED else 0
    if turned <= max(ELONGATED, level):
        return (0,)
    return (UP, DOWN, 0) if turned > 2 * max(level, 1) else (0, UP, DOWN)


def _layouts(patch: Patch) -> Iterator[list[Bytes]]:
    seen, turns = set(), _turns(patch)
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


def _scripts(texts: Sequence[str]) -> set[str]:
    """A single letter, however sure, may be a mark that only looks like one."""
    counts = Counter(map(script_of, "".join(texts)))
    return {script for script, number in counts.items() if script and number > 2}


def _transcript(layout: Layout, lexicon: Lexicon, scripts: set[str]) -> Transcript:
    decoded = (decode(each.preferring(scripts) if scripts else each, lexicon) for each in layout)
    lines = [each for each in decoded if each.text]
    confidence = min((each.confidence for each in lines), default=0.0)
    return Transcript("\n".join(each.text for each in lines), confidence)
