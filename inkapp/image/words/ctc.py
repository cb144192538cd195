"""Decoding the output of connectionist temporal classification (Graves et al., 2006)."""

import string
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache, cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from inkapp.arrays import Floats

SURE = 0.8
"""A word whose least likely letter reaches this is never replaced."""

KNOWN_ODDS = 200.0
"""How much likelier a known word is beforehand than some other string."""

MOST_RIVALS, LEAST_LIKENESS = 8, 0.5
"""The known words that are scored against a doubtful one, by difflib's measure."""

BLANK_ODDS = 1.0
RARE_SCRIPT = 0.1
"""The odds of a letter whose script has no sure letter on the page."""


class Transcript(NamedTuple):
    """What some writing says, line by line. `confidence` is that of its least likely letter."""

    text: str
    confidence: float


class Letter(NamedTuple):
    """A character of the best path, with its greatest probability and its first frame."""

    character: str
    probability: float
    frame: int


class Lexicon:
    """Known words, each in its commonest spelling."""

    def __init__(self, texts: Iterable[str] = ()) -> None:
        words = Counter(word.strip(_STOPS) for text in texts for word in text.split())
        self.spellings = {word.lower(): word for word, _ in reversed(words.most_common()) if word}

    def near(self, word: str) -> list[str]:
        found = get_close_matches(word.lower(), self.spellings, MOST_RIVALS, LEAST_LIKENESS)
        return [self.spellings[each] for each in found]


_STOPS = ".,;:!?\"'"


@dataclass(frozen=True, eq=False)
class Frames:
    """The (steps, characters) probabilities along a line. The first character is the blank, ""."""

    probabilities: Floats
    characters: tuple[str, ...]

    @cached_property
    def letters(self) -> list[Letter]:
        """The best path, without its repeats and blanks."""
        best = self.probabilities.argmax(axis=1)
        starts = np.flatnonzero(np.diff(best, prepend=-1))
        peaks = np.maximum.reduceat(self.probabilities.max(axis=1), starts)
        runs = zip(best[starts].tolist(), peaks.tolist(), starts.tolist(), strict=True)
        return [Letter(self.characters[index], *rest) for index, *rest in runs if index]

    @property
    def words(self) -> list["Frames"]:
        spaces = (each.frame for each in self.letters if each.character.isspace())
        cuts = pairwise([0, *spaces, len(self.probabilities)])
        parts = (Frames(self.probabilities[a:b], self.characters) for a, b in cuts if a < b)
        return [each for each in parts if each.transcript.text]

    @cached_property
    def transcript(self) -> Transcript:
        seen = [each.probability for each in self.letters if not each.character.isspace()]
        text = "".join(each.character for each in self.letters).strip()
        return Transcript(text, min(seen, default=0.0))

    def preferring(self, scripts: Collection[str]) -> "Frames":
        """Make the letters of all other scripts less likely."""
        odds = [1 if script_of(each) in ("", *scripts) else RARE_SCRIPT for each in self.characters]
        odds[0] = BLANK_ODDS
        return Frames(self.probabilities * odds, self.characters)

    def likelihood(self, word: str) -> float:
        """Sum over all paths that spell a word in any case, with any spaces: the forward pass."""
        folded = np.array([each.lower().strip() for each in self.characters])
        states = np.array([part for letter in word.lower() for part in ("", letter)] + [""])
        emitted = self.probabilities.astype(float) @ (folded[:, None] == states)
        may_skip = states[2:] != states[:-2]
        reached = np.zeros(len(states))
        reached[0] = 1
        for step in emitted:
            before = reached.copy()
            reached[1:] += before[:-1]
            reached[2:] += before[:-2] * may_skip
            reached *= step
        return float(reached[-2:].sum())


@cache
def script_of(character: str) -> str:
    """Name a letter's script, such as "LATIN". Plain digits and marks belong to none."""
    if character.isascii() and not character.isalpha():
        return ""
    return unicodedata.name(character[0], "").partition(" ")[0]


def decode(line: Frames, lexicon: Lexicon) -> Transcript:
    """Take the best path, but for doubtful words that a known one explains nearly as well."""
    words = [_word(each, lexicon) for each in line.words]
    confidence = min((each.confidence for each in words), default=0.0)
    return Transcript(" ".join(each.text for each in words), confidence)


def _word(frames: Frames, lexicon: Lexicon) -> Transcript:
    """A replaced word keeps the confidence of what was seen, so that it is still looked at."""
    seen = frames.transcript
    bare = seen.text.rstrip(_STOPS)
    if seen.confidence >= SURE or bare.lower() in lexicon.spellings or not _has_letters(bare):
        return seen
    stops = seen.text[len(bare) :]
    scores = {seen.text: frames.likelihood(seen.text)}
    for known in lexicon.near(bare):
        for word in {known, known + stops}:
            scores[word] = KNOWN_ODDS * frames.likelihood(word)
    return Transcript(max(scores, key=scores.__getitem__), seen.confidence)


def _has_letters(word: str) -> bool:
    """One number is no evidence for another."""
    return bool(word.strip(string.digits + string.punctuation))
