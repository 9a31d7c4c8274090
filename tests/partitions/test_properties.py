import math
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from belieftrack import decode_state, encode, encode_state
from tests.calls import NO, YES, confirm, deny, inform, play, request, result, tracker_of
from tests.partitions.oracle import posterior

SLOTS = ("a", "b", "c")
seeds = st.integers(0, 2**32)


def directory(rng, size, values="wxyz"):
    rows = [tuple(rng.choice(values) for _ in SLOTS) for _ in range(size)]
    return rows, rng.choice([None, [rng.choice([1, 2, 5, 40]) for _ in rows]])


def turn(rng, values="vwxyz", longest=5):
    def some():
        return {slot: rng.choice(values) for slot in rng.sample(SLOTS, rng.choice([1, 1, 1, 2, 3]))}

    prompt = rng.choice([request(), request(*some()), request(*some()), confirm(**some())])
    entries = []
    for _ in range(length := rng.randint(0, longest)):
        acts = rng.choice(
            [[inform(**some())]] * 4 + [[deny(**some())], [deny(**some()), inform(**some())]]
        )
        if prompt[0]["act"] == "confirm":
            acts = rng.choice([[YES], [NO], [NO, *acts], [YES, *acts], acts])
        entries.append((rng.uniform(0.01, 0.99) / length, *acts))
    return prompt, *entries


def every_row(tracker, state, size):
    beliefs = tracker.probabilities(state, range(size))
    return dict(zip(tracker.domain.directory.listing_ids(), beliefs, strict=True))


@given(seeds)
@settings(max_examples=200)
def test_with_nothing_recombined_it_is_the_exact_posterior(seed):
    rng = random.Random(seed)
    rows, weights = directory(rng, rng.randint(1, 30))
    turns = [turn(rng) for _ in range(rng.randint(1, 3))]
    whole = {"recombination": "none", "histories": 16}
    tracker = tracker_of(rows, SLOTS, weights, partitions=whole, user={"errors_repeat": 0})
    state, belief = play(tracker, turns)

    exact = posterior(
        [dict(zip(SLOTS, r, strict=True)) for r in rows], weights or [1] * len(rows), turns
    )
    expected = {str(row + 1): p for row, p in enumerate(exact)}
    assert every_row(tracker, state, len(rows)) == pytest.approx(expected, abs=1e-9)
    assert [x.p for x in belief.listings] == pytest.approx(sorted(exact)[::-1][:5], abs=1e-9)
    assert all(x.p == pytest.approx(expected[x.id], abs=1e-9) for x in belief.listings)

    for partition in belief.partitions:
        ruled_out = [{s: v} for s, values in partition.excludes.items() for v in values]
        inside = 0
        for row, p in zip(rows, exact, strict=True):
            has = set(zip(SLOTS, row, strict=True)).issuperset
            excluded = any(has(x.items()) for x in ruled_out + partition.excludes_together)
            inside += p * (has(partition.equals.items()) and not excluded)
        assert partition.p == pytest.approx(inside, abs=1e-9)


@given(seeds, st.integers(2, 8), st.sampled_from(["incremental", "final"]))
@settings(max_examples=100)
def test_recombination_conserves_mass_and_keeps_to_the_limit(seed, limit, recombination):
    rng = random.Random(seed)
    rows, weights = directory(rng, 40, rng.choice(["wxyz", ["x", "y", "z", ""]]))
    sections = {
        "partitions": {"limit": limit, "recombination": recombination},
        "user": {"goal_change": rng.choice([0, 0.1]), "wrong_answer": rng.choice([0, 0.05])},
    }
    tracker, state = tracker_of(rows, SLOTS, weights, unlisted=0.05, **sections), None
    for _ in range(8):
        state, belief = play(tracker, [turn(rng)], state)
        tree = tracker.tree(state)
        beliefs = every_row(tracker, state, len(rows))
        assert len(tree) <= limit
        assert sum(branch.prior for branch in tree) == pytest.approx(1)
        assert sum(branch.partition.p for branch in tree) + belief.unlisted == pytest.approx(1)
        # This holds only if each stored prior is still the weight of the rows that it stands for.
        assert sum(beliefs.values()) + belief.unlisted == pytest.approx(1)
        assert [x.p for x in belief.listings] == pytest.approx(sorted(beliefs.values())[::-1][:5])


@given(seeds)
@settings(max_examples=30)
def test_saving_and_restoring_after_every_turn_changes_nothing(seed):
    rng = random.Random(seed)
    rows, weights = directory(rng, 40)
    tracker, elsewhere = (tracker_of(rows, SLOTS, weights, unlisted=0.05) for _ in range(2))
    kept = stored = None
    for number in range(8):
        event = result(number, *turn(rng))
        kept, expected = tracker.step(kept, event)
        state, beliefs = elsewhere.step(stored and decode_state(stored), event)
        stored = encode_state(state)
        assert encode(beliefs) == encode(expected)


def test_a_dialog_of_1000_turns_stays_finite_and_its_state_bounded():
    rng, values = random.Random(1), [f"v{number}" for number in range(30)]
    rows, _ = directory(rng, 3000, values)
    tracker, state, sizes = tracker_of(rows, SLOTS, unlisted=0.05), None, []
    for _ in range(1000):
        state, belief = play(tracker, [turn(rng, values, longest=20)], state)
        sizes.append(len(encode_state(state)))
        assert all(0 <= listing.p <= 1 for listing in belief.listings)
        assert math.isfinite(belief.unlisted)
    assert sum(every_row(tracker, state, 3000).values()) + belief.unlisted == pytest.approx(1)
    assert max(sizes) < 32_000
