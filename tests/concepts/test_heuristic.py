"""The hand-written rule, against figures worked out on paper."""

import pytest
from msgspec.structs import replace

from belieftrack.concepts import HEURISTIC
from tests.calls import NO, YES, confirm, deny, inform, play, request
from tests.concepts.forms import CITIES, form_tracker, shares

HEARD = (request("reason"), (0.6, inform(reason="billing")), (0.3, inform(reason="outage")))


def after(*turns, model=HEURISTIC):
    return play(form_tracker(model), turns)[1]


def test_the_first_hearing_is_taken_at_its_word():
    assert shares(after(HEARD), "reason") == pytest.approx({"billing": 0.6, "outage": 0.3})


def test_a_yes_sets_the_confirmed_value_to_95_percent():
    belief = after(HEARD, (confirm(reason="outage"), (0.7, YES)))
    assert shares(belief, "reason") == {"outage": 0.95}
    assert belief.concepts["reason"].other == pytest.approx(0.05)


@pytest.mark.parametrize("act", [NO, deny(reason="billing")])
def test_a_no_or_a_denial_deletes(act):
    belief = after(HEARD, (confirm(reason="billing"), (0.7, act)))
    assert shares(belief, "reason") == pytest.approx({"outage": 0.3})


def test_a_new_value_is_multiplied_in():
    belief = after(HEARD, (request("reason"), (0.8, inform(reason="outage"))))
    products = {"outage": 0.3 * 0.8, "billing": 0.6 * 0.1}
    total = sum(products.values()) + 0.1 * 0.1
    scale = min(1 / total, 0.95 / sum(products.values()))
    assert shares(belief, "reason") == pytest.approx({v: p * scale for v, p in products.items()})


def test_an_update_keeps_m_hypotheses_and_takes_n():
    def listing(cities):
        return (
            request("city"),
            *((p, inform(city=c)) for p, c in zip((0.4, 0.3, 0.2), cities, strict=True)),
        )

    belief = after(listing(CITIES[:3]), listing(CITIES[3:6]), model=replace(HEURISTIC, m=1, n=2))
    assert set(shares(belief, "city")) == {CITIES[0], CITIES[3], CITIES[4]}
