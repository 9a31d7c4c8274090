import pytest

from tests.worker import faults


@pytest.mark.timeout(600)
def test_no_belief_is_missing_or_different_after_every_fault(tmp_path):
    report = faults.run(tmp_path, turns=2_000, rate=100, seed=0, session_timeout=3)
    assert report.turns >= 2_000
    assert (report.missing, report.different) == (0, 0)
    assert report.timeouts >= report.dropped / 2 > 0
