import csv
import random

import numpy as np
import pytest

from belieftrack import Tracker
from belieftrack.matching import values
from tests.speech import PEOPLE, TYPES, crowd, directory_tracker, talk, turn_of

CALL = ("first last", "Jon Smythe"), ("postcode", "b d 7 1 d b")


@pytest.mark.parametrize("slot", ["last", "postcode", "account"])
def test_the_index_finds_what_a_scan_finds_after_one_error(slot):
    rows, rng = crowd(5_000), random.Random(1)
    tracker = directory_tracker(rows)
    matcher, every, found = tracker.matchers[slot], tracker.domain.directory.values(slot), []
    for row in rows[:40]:
        letters = list(row[list(TYPES).index(slot)].replace(" ", ""))
        letters[rng.randrange(len(letters))] = rng.choice(letters)
        text = ("" if slot == "last" else " ").join(letters)
        [heard] = turn_of(tracker, slot, text).observations[slot]
        offered, scanned = matcher.search(heard.attempt, []), matcher.match(heard.attempt, every)
        found.append(offered.scores.max() == scanned.scores.max())
    assert np.mean(found) >= 0.9


@pytest.mark.parametrize("text", ["uh Garcia Lopez|Garcia", "s m y t h|s m why t", "Lee"])
def test_a_match_does_not_depend_on_the_values_aligned_beside_it(text):
    tracker = directory_tracker([*PEOPLE, ("", "", "", "", ""), ("", "ab" * 50, "", "", "")])
    [heard], matcher = turn_of(tracker, "last", text).observations["last"], tracker.matchers["last"]
    every = [*tracker.domain.directory.values("last"), "Garcia"]
    alone = [matcher.match(heard.attempt, [value]).features[0].tolist() for value in every]
    assert matcher.match(heard.attempt, every).features.tolist() == alone


@pytest.fixture
def domain(tmp_path, monkeypatch):
    monkeypatch.setenv("BELIEFTRACK_CACHE_DIR", str(tmp_path / "cache"))
    with (tmp_path / "rows.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([TYPES, *PEOPLE, *crowd(400)])
    slots = "".join(f'{s} = {{ column = "{s}", type = "{kind}" }}\n' for s, kind in TYPES.items())
    (tmp_path / "domain.toml").write_text(f'[directory]\nsource = "rows.csv"\n[slots]\n{slots}')
    return tmp_path / "domain.toml"


def test_a_cached_index_is_not_built_again(domain, monkeypatch):
    first = talk(Tracker.load(domain), *CALL)
    monkeypatch.delattr(values, "index_keys")
    assert talk(Tracker.load(domain), *CALL) == first
    assert first.listings[0].id == "3"


def test_a_damaged_index_is_built_again(domain):
    tracker = Tracker.load(domain)
    first = talk(tracker, *CALL)
    damaged = list(tracker.domain.directory.folder.glob("text-*/postings.npy"))
    for path in damaged:
        path.unlink()
        path.write_bytes(b"")
    assert damaged
    assert talk(Tracker.load(domain), *CALL) == first


def test_a_new_alias_is_not_hidden_by_the_cache(domain):
    Tracker.load(domain)
    aliased = '"first", aliases = { Thomas = ["Buddy"] }, type'
    domain.write_text(domain.read_text().replace('"first", type', aliased))
    assert talk(Tracker.load(domain), ("first", "Buddy")).listings[0].id == "7"
