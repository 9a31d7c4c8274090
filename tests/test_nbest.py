import pytest

from tests.speech import form_tracker, talk

TRACKER = form_tracker(reason={"values": ["billing", "outage"]})


def belief(*scores):
    nbest = [{"text": t, "score": s} for t, s in zip(["billing", "outage"], scores, strict=True)]
    return talk(TRACKER, ("reason", nbest)).concepts


@pytest.mark.parametrize("second", [0.0, 0.9], ids=["unset", "out of order"])
def test_a_confidence_neither_drops_an_entry_nor_reorders_the_list(second):
    assert belief(0.6, second) == belief(0.6, None) != belief(0.6, 0.1)
