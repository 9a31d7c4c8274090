import random
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from belieftrack import Tracker, decode_state, encode_state, replay
from belieftrack.errors import DomainError
from belieftrack.offline.logs import read_events
from tests.calls import NO, confirm, inform, play, request, tracker_of

ROOMS = Path(__file__).parents[2] / "examples" / "rooms"
GRID = """
from dataclasses import dataclass

@dataclass(frozen=True)
class Grid:
    cells: frozenset = frozenset((a, b) for a in "wxyz" for b in "wxyz")

    def split(self, values):
        fit = {(a, b) for a, b in self.cells if values.get("a", a) == a and values.get("b", b) == b}
        return Grid(frozenset(fit)), Grid(self.cells - fit)

    def recombine(self, child):
        return Grid(self.cells | child.cells)

    def prior(self):
        return sum(ord(a) * 7 % 11 + ord(b) ** 2 % 13 + 1 for a, b in self.cells)

    def alternatives(self, slot):
        return 4
"""


@pytest.fixture(scope="module")
def rooms():
    return Tracker.load(ROOMS / "domain.toml")


@pytest.fixture(scope="module")
def grid(tmp_path_factory):
    folder = tmp_path_factory.mktemp("grid")
    (folder / "grid_goals.py").write_text(GRID)
    domain = '[partitions]\nroot = "grid_goals:Grid"\nlimit = 100\n[slots.a]\n[slots.b]\n'
    (folder / "domain.toml").write_text(domain)
    return Tracker.load(folder / "domain.toml")


def test_an_earlier_range_outweighs_a_better_score(rooms):
    *_, belief = replay(rooms, read_events(ROOMS / "call.jsonl"))
    assert belief.partitions[0].equals == {"day": "Tuesday", "start": "14:00"}
    assert belief.listings == []


def test_a_value_that_the_class_cannot_read_fits_nothing(rooms):
    _, belief = play(rooms, [(request("start"), (0.9, inform(start="banana")))])
    assert [(x.equals, x.p) for x in belief.partitions] == [({}, pytest.approx(1))]


@given(st.integers(0, 2**32))
@settings(max_examples=20)
def test_a_class_and_a_directory_of_the_same_goals_agree(grid, seed):
    rng, rows = random.Random(seed), [(a, b) for a in "wxyz" for b in "wxyz"]
    weights = [ord(a) * 7 % 11 + ord(b) ** 2 % 13 + 1 for a, b in rows]
    listed = tracker_of(
        rows, ("a", "b"), weights, partitions={"limit": 100}, user={"errors_repeat": 0}
    )
    turns = [
        (
            request(slot),
            *[(rng.uniform(0.05, 0.3), inform(**{slot: v})) for v in rng.sample("wxyz", 3)],
        )
        for slot in "aba"
    ] + [(confirm(a="x", b="y"), (0.8, NO))]
    ours, theirs = (play(tracker, turns)[1].partitions for tracker in (grid, listed))
    assert [x.equals for x in ours] == [x.equals for x in theirs]
    assert [x.p for x in ours] == pytest.approx([x.p for x in theirs])


def test_the_objects_keep_step_with_the_tree_through_recombination(rooms):
    rng, state = random.Random(3), None
    values = ["morning", "lunchtime", "afternoon", "09:00-11:00", "10:00", "13:30", "16:00"]
    for _ in range(30):
        entries = [(0.2, inform(start=start)) for start in rng.sample(values, 3)]
        entries.append((0.2, inform(day=rng.choice(["Monday", "Friday"]))))
        state, _ = play(rooms, [(request(), *entries)], state)
        state = decode_state(encode_state(state))
        tree = rooms.tree(state)
        assert len(tree) <= 32
        assert min(branch.prior for branch in tree) >= 0
        assert sum(branch.partition.p for branch in tree) == pytest.approx(1)


@pytest.mark.parametrize(
    ("root", "cause"), [("nowhere:X", "No module"), ("builtins:dict", "methods")]
)
def test_a_wrong_class_is_refused_by_name(tmp_path, root, cause):
    (tmp_path / "domain.toml").write_text(f'[partitions]\nroot = "{root}"\n[slots.a]\n')
    with pytest.raises(DomainError, match=cause):
        Tracker.load(tmp_path / "domain.toml")


def test_a_correction_replaces_the_value_that_was_put(rooms):
    turn = confirm(start="10:00"), (0.9, NO, inform(start="14:00"))
    assert play(rooms, [turn])[1].partitions[0].equals == {"start": "14:00"}
