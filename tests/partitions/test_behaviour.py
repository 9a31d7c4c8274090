import pytest

from tests.calls import NO, YES, chances, confirm, deny, inform, play, request, tracker_of

PEOPLE = [(first, last) for first in ("Ann", "Bob", "Cy") for last in ("Smith", "Smythe", "Ng")]
CROWD = [(f"first{row % 40}", f"last{row % 59}") for row in range(400)]


def test_figure_1_jason_williams_beats_jason_wilson_despite_the_lower_score():
    named = [("Jason", "Wilson"), ("Jason", "Williams"), ("Jason", "Lee")]
    weights = [1, 10, 9] + [980 / 400] * 400
    tracker = tracker_of(named + CROWD, weights=weights, partitions={"limit": 3})
    state, belief = play(
        tracker,
        [
            (request("first"), (0.8, inform(first="Jason"))),
            (request("last"), (0.6, inform(last="Wilson")), (0.1, inform(last="Williams"))),
        ],
    )
    tree = tracker.tree(state)
    assert [(branch.parent, branch.partition.equals) for branch in tree] == [
        (None, {}),
        (0, {"first": "Jason"}),
        (1, {"first": "Jason", "last": "Williams"}),
    ]
    assert tree[2].prior == pytest.approx(0.01)
    assert belief.partitions[0].equals == {"first": "Jason", "last": "Williams"}
    assert belief.listings[0].id == "2"


def test_equals_holds_heard_values_only_even_where_the_parent_is_left_empty():
    tracker = tracker_of([("Ann", "Ng"), *CROWD])
    state, belief = play(tracker, [(request("first"), (0.99, inform(first="Ann")))])
    assert belief.partitions[0].equals == {"first": "Ann"}
    assert belief.partitions[1].excludes == {"first": ["Ann"]}
    _, belief = play(tracker, [(request("last"), (0.9, inform(last="Ng")))], state)
    assert belief.partitions[0].equals == {"first": "Ann", "last": "Ng"}


@pytest.mark.parametrize(("answer", "odds"), [(YES, 9), (NO, 1 / 9)])
def test_an_answer_to_a_confirmation_moves_the_odds_by_its_score(answer, odds):
    tracker = tracker_of(PEOPLE[:4])
    _, belief = play(tracker, [(confirm(first="Ann", last="Smith"), (0.9, answer))])
    assert chances(belief)["1"] / chances(belief)["2"] == pytest.approx(odds)


def test_callers_who_answer_wrongly_weaken_a_yes():
    tracker = tracker_of(PEOPLE[:2], user={"wrong_answer": 0.1})
    _, belief = play(tracker, [(confirm(last="Smith"), (0.9, YES))])
    assert chances(belief)["1"] == pytest.approx(0.9 * 0.9 + 0.1 * 0.1)


@pytest.mark.parametrize("rejection", [NO, deny(last="Smith")])
def test_a_correction_overturns_the_leader(rejection):
    _, belief = play(
        tracker_of(PEOPLE),
        [
            (request("first", "last"), (0.6, inform(first="Ann", last="Smith"))),
            (request("first"), (0.8, inform(first="Ann"))),
            (confirm(last="Smith"), (0.9, rejection, inform(last="Smythe"))),
        ],
    )
    assert belief.listings[0].id == "2"


def test_silence_changes_nothing():
    tracker = tracker_of(PEOPLE, unlisted=0.05)
    state, before = play(tracker, [(request("first"), (0.6, inform(first="Bob")))])
    _, after = play(tracker, [(request("last"),)], state)
    assert (after.listings, after.unlisted) == (before.listings, before.unlisted)


def test_a_weak_entry_beside_talk_of_something_else_stays_weak():
    tracker = tracker_of(CROWD, alone={"reason": {}})
    turn = request("reason"), (0.9, inform(reason="billing")), (0.05, inform(last="last3"))
    _, belief = play(tracker, [turn])
    assert 0.03 < next(x.p for x in belief.partitions if x.equals == {"last": "last3"}) < 0.12


def test_awkward_lists_are_ordinary_input():
    tracker = tracker_of([("Pat", "O'Brien"), *PEOPLE], unlisted=0.05)
    entries = [(0.9, "O'Brien"), (0.8, "Unheard-of"), (0.7, "O'Brien"), (0.0, "Ng")]
    _, belief = play(tracker, [(request("last"), *[(p, inform(last=v)) for p, v in entries])])
    assert belief.listings[0].id == "1"
    assert all(listing.p > 0 for listing in belief.listings)


def test_certain_entries_that_contradict_each_other_leave_a_belief():
    turns = [(request("last"), (1.0, inform(last=last))) for last in ("Ng", "Smith", "Smith")]
    _, belief = play(tracker_of(PEOPLE), turns)
    assert belief.partitions[0].equals == {"last": "Smith"}
    assert belief.partitions[0].p == pytest.approx(1)


def test_a_goal_change_lets_a_new_value_win():
    turns = [(request("last"), (0.9, inform(last=last))) for last in ("Ng", "Ng", "Smith")]
    assert play(tracker_of(PEOPLE), turns)[1].partitions[0].equals == {"last": "Ng"}
    changing = tracker_of(PEOPLE, user={"goal_change": 0.3})
    assert play(changing, turns)[1].partitions[0].equals == {"last": "Smith"}


def test_a_restart_forgets_the_goal():
    turns = [(request("last"), (0.9, inform(last="Ng"))), ([{"act": "restart"}],)]
    assert play(tracker_of(PEOPLE), turns)[1].listings[0].p == pytest.approx(1 / 9)


def test_a_combination_that_no_row_has_ends_unlisted():
    tracker = tracker_of([("Ann", "Ng"), *CROWD], unlisted=0.05, directory={"stale": 0})
    turns = [
        (request(s), (0.9999, inform(**{s: v}))) for s, v in [("first", "Ann"), ("last", "last3")]
    ]
    assert play(tracker, turns)[1].unlisted > 0.95


def test_repeating_a_shared_name_does_not_make_a_stranger_into_a_customer():
    tracker, turn = tracker_of(CROWD, unlisted=0.05), (request("last"), (0.9, inform(last="last3")))
    once, often = (play(tracker, [turn] * times)[1].unlisted for times in (1, 6))
    assert 0.035 < often == pytest.approx(once, abs=0.003)


def test_an_empty_cell_neither_helps_nor_rules_out():
    tracker = tracker_of([("Ann", ""), ("Ann", "last1"), ("Ann", "last2"), *CROWD], unlisted=0.05)
    turns = [(request("first"), (0.99, inform(first="Ann")))] * 2
    _, belief = play(tracker, turns + [(request("last"), (0.9, inform(last="last1")))] * 2)
    assert [listing.id for listing in belief.listings[:2]] == ["2", "1"]
    assert chances(belief)["1"] / chances(belief)["2"] == pytest.approx(8 / 402, rel=0.25)
    assert (belief.partitions[1].equals, belief.partitions[1].blank) == ({"first": "Ann"}, ["last"])


def test_a_live_call_moves_to_a_new_directory():
    turns = [(request("last"), (0.7, inform(last="Ng")), (0.2, inform(last="Smith")))]
    before = {"a": ("Ann", "Ng"), "b": ("Bob", "Smith"), "c": ("Cy", "Smythe")}
    after = {"d": ("Di", "Ng"), "c": ("Cy", "Smythe"), "a": ("Ann", "Ng")}
    old, new = (tracker_of(list(rows.values()), ids=list(rows)) for rows in (before, after))
    state, _ = play(old, turns)
    _, belief = play(new, [(request("first"),)], state)
    assert chances(belief) == pytest.approx({"a": 7 / 15, "d": 7 / 15, "c": 1 / 15})
    assert "Smith" not in str(belief.partitions)


def test_a_live_call_survives_a_change_of_slots():
    state, before = play(tracker_of(PEOPLE), [(request("last"), (0.7, inform(last="Ng")))])
    wider = tracker_of([(last, "x", first) for first, last in PEOPLE], ("last", "city", "first"))
    assert chances(play(wider, [(request("city"),)], state)[1]) == pytest.approx(chances(before))


def test_a_full_name_that_no_row_has_may_well_have_been_misheard():
    common = [("Ann", f"last{row}") for row in range(200)] + [
        (f"first{row}", "Ng") for row in range(200)
    ]
    turn = request("first", "last"), (0.8, inform(first="Ann", last="Ng"))
    _, belief = play(
        tracker_of(common, unlisted=0.05, directory={"relatives": 0, "stale": 0}), [turn]
    )
    assert belief.unlisted == pytest.approx(0.05 / (0.05 + 0.95 * 0.2))


def household(relatives=0.1):
    rows = [(f"first{row % 40}", f"last{row}", f"code{row}") for row in range(2000)]
    return tracker_of(
        rows, ("first", "last", "code"), unlisted=0.05, directory={"relatives": relatives}
    )


HOME = [(request(s), (0.9999, inform(**{s: f"{s}7"}))) for s in ("last", "code")]


def test_a_caller_who_keeps_giving_another_first_name_is_a_relative():
    tracker, other = household(), (request("first"), (0.98, inform(first="first8")))
    spelled = [{"act": "request", "slots": ["first"], "spell": True}], other[1]
    once, twice, also_spelled = (
        play(tracker, [*HOME, other, *more])[1] for more in ([], [other], [spelled])
    )
    assert once.listings[0].id == also_spelled.listings[0].id == "8"
    assert 0.99 > once.listings[0].p > twice.listings[0].p > also_spelled.listings[0].p
    assert once.agreement == {"first": "differs", "last": "same", "code": "same"}
    assert play(household(relatives=0), [*HOME, other, spelled])[1].listings[0].p > 0.95


def test_the_odds_of_a_relative_follow_from_their_share():
    _, belief = play(household(), [*HOME, (request("first"), (0.99, inform(first="first8")))])
    gain = 0.99 / 0.01  # what another first name explains better
    relative, stale = 0.1 * 0.05 / 0.95 * 0.6 * gain, 0.01 * gain
    assert belief.unlisted == pytest.approx(relative / (1 + stale + relative), rel=0.03)


def test_relatives_take_nothing_from_a_customer_who_fits():
    turns = [*HOME, (request("first"), (0.9, inform(first="first7")))]
    with_them, without = (play(household(share), turns)[1].listings[0] for share in (0.1, 0))
    assert with_them.p == pytest.approx(without.p, abs=1e-6)


def test_long_values_names_and_ids_come_out_whole():
    slots, rows = (
        ("é" * 300, "b" * 300),
        [(f"{n}" + "ż" * 250, f"{n % 3}\0" * 99) for n in range(60)],
    )
    tracker = tracker_of(rows, slots, ids=[f"{n}" * 5000 for n in range(60)])
    entries = [
        (0.5 / (n + 1) ** 2, inform(**dict(zip(slots, rows[n], strict=True)))) for n in range(60)
    ]
    _, belief = play(tracker, [(request(*slots), *entries)])
    assert belief.listings[0].id == "0" * 5000
    assert belief.partitions[0].equals == dict(zip(slots, rows[0], strict=True))
