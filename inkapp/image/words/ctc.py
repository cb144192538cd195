"""Decoding the output of connectionist temporal classification (Graves et al., 2006)."""

import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from inkapp.arrays import Floats, Ints
from inkapp.compiled import inlined, tight_kernel

RARE_SCRIPT = 0.01
"""The odds of a letter whose script has no sure letter on the page."""

_IN_LETTER, _IN_BLANK = 0, 1


class Transcript(NamedTuple):
    """What some writing says, line by line. `confidence` is that of its least likely letter."""

    text: str
    confidence: float


class Letter(NamedTuple):
    """A character of the best path, with its greatest probability and its first frame."""

    character: str
    probability: float
    frame: int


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

    def before_last(self, count: int) -> "Frames":
        """Cut off so many of the last letters."""
        stop = self.letters[-count].frame if count else None
        return Frames(self.probabilities[:stop], self.characters)

    def preferring(self, scripts: Collection[str]) -> "Frames":
        """Make the letters of all other scripts less likely, if there are any to prefer."""
        is_rare = [bool(scripts) and script_of(c) not in ("", *scripts) for c in self.characters]
        return Frames(self.probabilities * np.where(is_rare, RARE_SCRIPT, 1), self.characters)

    def likelihood(self, text: str) -> float:
        """Return the probability of a text, in any case and with any spaces."""
        return float(self.likelihoods(code_points(["".join(text.lower().split())]))[0])

    def likelihoods(self, words: Ints, least: float = 0) -> Floats:
        """Sum over all the paths that spell each of some `code_points`.

        A word that is less likely than `least` may be given 0. Sorted words are much quicker.
        """
        codes, emitted = self._folded
        ends = np.zeros((words.shape[1] + 1, 2, len(self.probabilities) + 1))
        ends[0, _IN_BLANK] = np.cumprod([1, *emitted[0]])
        likelihoods = np.zeros(len(words))
        _forward(emitted, codes, words, float(least), ends, likelihoods)
        return likelihoods

    @cached_property
    def _folded(self) -> tuple[Ints, Floats]:
        """The code points in lower case, with a row of probabilities each. A space is a blank."""
        folded = np.array([ord(each.lower().strip()[:1] or "\0") for each in self.characters])
        codes = np.unique(folded)
        return codes, (codes[:, None] == folded) @ self.probabilities.T.astype(float)


@cache
def script_of(character: str) -> str:
    """Name a letter's script, such as "LATIN". Plain digits and marks belong to none."""
    if character.isascii() and not character.isalpha():
        return ""
    return unicodedata.name(character[0], "").partition(" ")[0]


def code_points(words: Sequence[str]) -> Ints:
    """Return the (words, letters) code points of some words of one length."""
    return np.frombuffer("".join(words).encode("utf-32-le", "replace"), "<u4").reshape(
        len(words), -1
    )


@tight_kernel
def _forward(
    emitted: Floats, codes: Ints, words: Ints, least: float, ends: Floats, likelihoods: Floats
) -> None:
    """The forward pass, a letter at a time, so that a word reuses what it shares with the last.

    `ends[n, :, t]` is the probability that the first t frames spell the word's first n letters, and
    end in the letter or in a blank. That holds for n up to `known`. If `is_hopeless`, no word that
    also shares the next letter can reach `least`.
    """
    length, known, is_hopeless = words.shape[1], 0, False
    for index in range(len(words)):
        word, shared = words[index], 0
        while index and shared < length and word[shared] == words[index - 1, shared]:
            shared += 1
        if is_hopeless and shared > known:
            continue
        known, is_hopeless = min(known, shared), False
        while known < length and not is_hopeless:
            row = _row_of(codes, word[known])
            repeats = known > 0 and word[known] == word[known - 1]
            is_hopeless = row < 0 or _extend(emitted, row, repeats, ends, known) < least
            known += 0 if is_hopeless else 1
        if not is_hopeless:
            likelihoods[index] = ends[length, _IN_LETTER, -1] + ends[length, _IN_BLANK, -1]


@inlined
def _row_of(codes: Ints, code: int) -> int:
    for row in range(len(codes)):
        if codes[row] >= code:
            return row if codes[row] == code else -1
    return -1


@inlined
def _extend(emitted: Floats, row: int, repeats: bool, ends: Floats, known: int) -> float:
    """Add a letter, and return the probability of all the texts that start so."""
    before, after, total = ends[known], ends[known + 1], 0.0
    for t in range(emitted.shape[1]):
        entering = before[_IN_BLANK, t] + (0.0 if repeats else before[_IN_LETTER, t])
        total += entering * emitted[row, t]
        after[_IN_LETTER, t + 1] = (after[_IN_LETTER, t] + entering) * emitted[row, t]
        after[_IN_BLANK, t + 1] = (after[_IN_LETTER, t] + after[_IN_BLANK, t]) * emitted[0, t]
    return total
