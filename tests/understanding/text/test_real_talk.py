"""The held-out parts of two public corpora, where BELIEFTRACK_DATA has them."""

from collections import Counter

import pytest

from benchmarks.conversation.corpora import bookings, intents
from benchmarks.conversation.scores import accepted, f1_scores


def test_only_a_yes_accepts_a_read_back():
    if not (replies := intents(held_out=True)):
        pytest.skip("BELIEFTRACK_DATA has no clinc150/")
    counts = Counter(intent for _, intent in replies)
    accepts = {intent: len(texts) for intent, texts in accepted(replies).items()}
    assert accepts.pop("yes") >= 0.85 * counts["yes"]
    assert accepts["no"] == accepts["maybe"] == 0
    assert sum(accepts.values()) - accepts["thank_you"] <= 0.001 * counts.total()


def test_values_are_found_among_talk():
    if not (turns := bookings()):
        pytest.skip("BELIEFTRACK_DATA has no restaurants8k/")
    assert min(f1_scores([each for each in turns if each.held_out]).values()) >= 0.9
