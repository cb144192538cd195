"""Choosing what a line says, given the words that are to be expected."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from inkapp.arrays import Floats, Ints
from inkapp.image.words import SURE
from inkapp.image.words.ctc import Frames, Transcript, code_points, script_of

CONFIRMED_ODDS, SEEN_ODDS = 30.0, 4.0
ENGLISH_ODDS = 1.0, 0.3, 0.03
GROWTH = 4.0
"""A word is likelier than some other string by its odds, times `GROWTH` for each of its letters.

English words have odds by how common they are.
"""

LEAST_ENGLISH = 0.3
"""English is expected if this share of the known words is, by Laplace's rule of succession."""

LONGER = 3
"""A word may have up to so many more letters than were seen, or fewer."""

_STOPS = ".,;:!?\"'"
_SHORTEST_TELLING, _LONGEST = 4, 20
_UNLIKELY = 1e-300


class Scored(NamedTuple):
    """A word, with its likelihood times its odds."""

    score: float
    word: str


class Vocabulary:
    """Words in lower case with their odds, arranged to be scored all at once."""

    def __init__(self, odds: Mapping[str, float]) -> None:
        self.odds = {word: each * GROWTH ** min(len(word), _LONGEST) for word, each in odds.items()}
        lengths = defaultdict(list)
        for word in sorted(odds):
            lengths[len(word)].append(word)
        self._lengths: dict[int, tuple[list[str], Ints, Floats]] = {
            length: (words, code_points(words), np.array([self.odds[each] for each in words]))
            for length, words in lengths.items()
        }

    def likeliest(self, frames: Frames, rival: Scored) -> Scored:
        """Return the word that best explains some frames, or the `rival` if none beats that."""
        best, length = rival, len(rival.word)
        for each in self._lengths.keys() & range(length - LONGER, length + LONGER + 1):
            words, codes, odds = self._lengths[each]
            scores = odds * frames.likelihoods(codes, best.score / odds.max())
            if scores.max() > best.score:
                best = Scored(float(scores.max()), words[scores.argmax()])
        return best


@cache
def english() -> Vocabulary:
    levels = (files("inkapp.resources") / "english.txt").read_text("ascii").split("\n\n")
    pairs = zip(levels, ENGLISH_ODDS, strict=True)
    return Vocabulary({word: odds for level, odds in pairs for word in level.split()})


class Lexicon:
    """The words of some known texts, their scripts, and if they seem to be English, all of that."""

    def __init__(self, confirmed: Iterable[str], seen: Iterable[str] = ()) -> None:
        """The texts that were `seen` are the reader's own sure ones, and so count for less."""
        trusted = _counted(confirmed)
        words = trusted + _counted(seen)
        odds, self._spellings = {}, {}
        for word in sorted(filter(_is_wordlike, words), key=lambda w: (trusted[w], words[w])):
            odds[word.lower()] = CONFIRMED_ODDS if trusted[word] else SEEN_ODDS
            self._spellings[word.lower()] = word
        self._vocabularies = [Vocabulary(odds)]
        telling = [word for word in odds if len(word) >= _SHORTEST_TELLING and word.isalpha()]
        if sum(word in english().odds for word in telling) + 1 >= LEAST_ENGLISH * (
            len(telling) + 2
        ):
            self._vocabularies.append(english())
        # A single letter, however sure, may be a mark that only looks like one.
        scripts = Counter(map(script_of, "".join(words.elements())))
        self._scripts = {script for script, count in scripts.items() if script and count > 2}

    def decode(self, views: Sequence[Frames]) -> Transcript:
        """Read each view of a line, and take the reading that all of them together support best."""
        views = [each.preferring(self._scripts) for each in views]

        def support(said: Transcript) -> float:
            fit = np.mean([math.log(each.likelihood(said.text) + _UNLIKELY) for each in views])
            return float(fit) + sum(map(self._log_odds, said.text.split()))

        readings = [self._line(each) for each in views]
        return max(readings, key=support) if len(views) > 1 else readings[0]

    def _line(self, line: Frames) -> Transcript:
        words = [self._word(each) for each in line.words]
        confidence = min((each.confidence for each in words), default=0.0)
        return Transcript(" ".join(each.text for each in words), confidence)

    def _word(self, frames: Frames) -> Transcript:
        """A replaced word keeps the confidence of what was seen, so that it is still looked at."""
        seen = frames.transcript
        bare = seen.text.rstrip(_STOPS)
        if seen.confidence >= SURE or not _is_wordlike(bare):
            return seen
        stops = seen.text[len(bare) :]
        letters = frames.before_last(len(stops))
        best = Scored(letters.likelihood(bare), bare.lower())
        for vocabulary in self._vocabularies:
            best = vocabulary.likeliest(letters, best)
        if best.word == bare.lower():
            return seen
        return Transcript(self._spelled(best.word, bare) + stops, seen.confidence)

    def _log_odds(self, word: str) -> float:
        bare = word.strip(_STOPS).lower()
        return math.log(max(each.odds.get(bare, 1) for each in self._vocabularies))

    def _spelled(self, word: str, seen: str) -> str:
        if 2 * sum(map(str.isupper, seen)) > len(seen) + 1:
            return word.upper()
        return self._spellings.get(word) or (word.capitalize() if seen[0].isupper() else word)


def _counted(texts: Iterable[str]) -> Counter[str]:
    return Counter(word.strip(_STOPS) for text in texts for word in text.split())


def _is_wordlike(word: str) -> bool:
    """One number, or one single letter, is no evidence for another."""
    return sum(map(str.isalpha, word)) > max(1, len(word) / 3)
