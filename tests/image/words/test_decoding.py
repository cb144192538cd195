"""CTC's forward pass against brute force, and what the lexicon may and may not change."""

from collections import Counter
from itertools import groupby, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from inkapp.image.words.ctc import Frames, code_points
from inkapp.image.words.lexicon import Lexicon


def frames_of(*steps):
    """Each step is a sure character, or the probabilities of several."""
    steps = [each if isinstance(each, dict) else {each: 1} for each in steps]
    characters = ("", *sorted({c for each in steps for c in each}))
    rows = [[each.get(c, 0) for c in characters] for step in steps for each in (step, {"": 1})]
    return Frames(np.array(rows, float), characters)


def decoded(known, *steps):
    return Lexicon(known).decode([frames_of(*steps)])


@given(st.integers(0, 999), st.integers(1, 5), st.integers(1, 3), st.sampled_from([0, 0.01, 0.1]))
def test_the_forward_pass_sums_every_path(seed, steps, length, least):
    characters = ("", "a", "A", "b", " ")
    probabilities = np.random.default_rng(seed).dirichlet(np.ones(5) / 2, steps)
    totals = Counter()
    for path in product(range(5), repeat=steps):
        spelled = groupby(characters[each].lower().strip() for each in path)
        totals["".join(each for each, _ in spelled)] += probabilities[range(steps), path].prod()
    words = ["".join(each) for each in product("abc", repeat=length)]
    found = Frames(probabilities, characters).likelihoods(code_points(words), least)
    for word, likelihood in zip(words, found, strict=True):
        assert likelihood == pytest.approx(totals[word]) or likelihood == 0 <= totals[word] < least


def test_a_confirmed_word_settles_a_doubtful_one_which_stays_doubtful():
    steps = "Z", {"o": 0.6, "a": 0.4}, "r", "k", "?"
    assert decoded([], *steps) == ("Zork?", 0.6)
    assert decoded(["ask Zark"], *steps) == ("Zark?", 0.6)


def test_a_sure_word_is_never_replaced():
    assert decoded(["Zark"] * 99, "Z", {"o": 0.85, "a": 0.15}, "r", "k").text == "Zork"


def test_one_number_is_no_evidence_for_another():
    assert decoded(["100", "x=7"], "1", {"8": 0.6, "0": 0.4}, "0").text == "180"
    assert decoded(["100", "x=7"], "x", "=", {"1": 0.6, "7": 0.4}).text == "x=1"


def test_english_is_expected_unless_the_known_words_are_not():
    steps = "S", "t", {"o": 0.6, "a": 0.4}, "r", "t"
    assert decoded(["send the order"], *steps).text == "Start"
    assert decoded(["Rechnung prüfen"], *steps).text == "Stort"


def test_the_script_of_the_page_is_preferred():
    step = {"口": 0.6, "O": 0.4}
    assert decoded(["order"], step).text == "O"
    assert decoded(["入口和出口"], step).text == "口"
