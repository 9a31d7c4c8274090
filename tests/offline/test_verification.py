"""What `evaluate`, `explain` and `try` show of a domain with `[verify]` and a secret."""

import json
import re
from datetime import UTC, datetime
from itertools import islice

import numpy as np
import pytest
from click.testing import CliRunner
from msgspec.structs import replace

from belieftrack import Tracker, encode
from belieftrack.messages import (
    Affirm,
    AsrResult,
    Choose,
    Confirm,
    Context,
    GiveUp,
    Label,
    Request,
)
from belieftrack.offline.evaluate import evaluate
from belieftrack.offline.explain import explain
from belieftrack.offline.logs import read_events, write_events
from belieftrack.offline.pages.explanation import explanation_page
from belieftrack.offline.simulate import Callers
from belieftrack.offline.wording import describe
from belieftrack_worker.cli import main
from tests.calls import inform, request, result
from tests.clinic import SECRETS, small_clinic, spoken

NAME, BORN = ("first last", "Jessica Rowe"), ("born", "November 18, 1977")
SSN4 = ("ssn4", "2962")


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return small_clinic(tmp_path_factory.mktemp("clinic"))


@pytest.fixture(scope="module")
def tracker(path):
    return Tracker.load(path)


def run(*arguments, typed=None):
    return CliRunner().invoke(main, [*map(str, arguments)], typed, catch_exceptions=False)


def text_of(page):
    return " ".join(re.sub(r"<style>.*?</style>|<[^>]*>", " ", page, flags=re.DOTALL).split())


def test_evaluate_reports_verification_and_no_secret(path, tmp_path):
    calls = {
        "genuine": ("rowe", [NAME, BORN, SSN4]),
        "forgetful": ("rowe", [NAME, BORN]),
        "thief": (None, [NAME, BORN, SSN4]),
        **{f"guess{n}": (None, [NAME, ("ssn4", "4098")]) for n in range(3)},
    }
    events = [
        event
        for name, (listing, turns) in calls.items()
        for event in [
            *spoken(*turns, dialog_id=name),
            Label(name, listing=listing, values={"first": "Jessica", "ssn4": turns[-1][1]}),
        ]
    ]
    write_events(tmp_path / "calls.jsonl", events)
    command = ["evaluate", path, tmp_path / "calls.jsonl", "--baselines="]
    summary, table = run(*command, "--json"), run(*command, "--html", tmp_path / "page.html")
    scores = json.loads(summary.stdout)["scores"]["belieftrack"]
    assert (scores["verified"], scores["wrongly_verified"], scores["concepts"]) == (0.5, 0.25, 1)
    assert re.search(r"genuine verified +50.0%\s+others verified +25.0%", table.stdout)
    page = text_of((tmp_path / "page.html").read_text())
    assert "Genuine callers verified 50.0% Others wrongly verified 25.0%" in page
    assert "Hidden, since it may hold a secret" in page
    assert not re.search("|".join([*SECRETS, "4098"]), page + table.output)


def test_explain_shows_context_signals_agreement_and_what_was_verified(tracker):
    events = spoken(
        ("first last", "I'm calling for my son Daniel Keller"),
        ("zip", "19104"),
        ("born", "September 3, 2015"),
        ("ssn4", "8816"),
    )
    events[0] = replace(events[0], context=Context(caller_id="<617 555 0142>", claimed=""))
    html = explanation_page(explain(tracker, events))
    for words in [
        "Context caller ID &lt;617 555 0142&gt;; claims to be listing none",
        "The caller calls about someone else",
        "first: same",
        "zip: differs",
        "accept listing daniel (verified by born and ssn4)",
    ]:
        assert words in text_of(html)


@pytest.mark.parametrize(
    "turn",
    [
        *spoken(("ssn4", "2962"), ("ssn4", "it's 4098 I think"), ("ssn4", "2962, no 4098")),
        *spoken(("zip", "43004, and the last four of my social are 2962"), ("", "my ssn is 2962")),
        *spoken(("born", "2962"), ("first last", "Jessica Rowe 2962")),
        result(0, request("zip"), (0.9, inform(zip="43004", ssn4="4098"))),
        AsrResult("c1", 0, system=[Confirm({"ssn4": "2962"})]),
        AsrResult("c1", 0, system=[Choose("ssn4", ["2962", "4098"])]),
        AsrResult("c1", 0, system=[], context=Context(known={"ssn4": "2962"})),
        AsrResult("c1", 0, system=[Request(["ssn4"])], vendor="vosk", raw={"text": "2962"}),
    ],
)
def test_an_explanation_holds_no_secret(tracker, turn):
    label = Label("c1", listing="rowe", values={"ssn4": "2962"})
    story = explain(tracker, [*spoken(NAME), replace(turn, turn=1), label])
    shown = text_of(explanation_page(story))
    assert "Jessica Rowe" in shown
    assert not re.search(r"(?<![\d.])(2962|4098)", shown + encode(story).decode())


def test_try_gives_the_context_and_prints_no_secret(path, tmp_path):
    options = ["--caller-id", "614 555 0198", "--known", "last=Rowe", "--claimed", "rowe"]
    typed = "Jessica Rowe\n/ask born\nNovember 18 1977\n/ask ssn4\n2962\n"
    printed = run("try", path, *options, "--save", tmp_path / "call.jsonl", typed=typed).output
    context = next(read_events(tmp_path / "call.jsonl")).context
    assert replace(context, now=None) == Context(None, "614 555 0198", {"last": "Rowe"}, "rowe")
    assert abs(datetime.now(UTC) - context.now).total_seconds() < 300
    assert "November 18 1977" in printed
    assert "accept listing rowe (verified by born and ssn4)" in " ".join(printed.split())
    assert "2962" not in printed
    assert "The slots are first" in run("try", path, "--known", "age=3", typed="").output


def test_the_wording_of_advice():
    assert describe(Request(["zip"], more=True)) == "keep listening for zip"
    assert describe(GiveUp("agent")) == "give up: the caller asked for a person"
    assert describe(GiveUp("unverified")) == "give up: the caller could not be verified"


def test_the_exact_baseline_adds_up_a_listings_rows(tracker):
    heard = result(
        0, request("first"), (0.4, inform(first="Jessica")), (0.3, inform(first="Arthur"))
    )
    label = Label("c1", listing="rowe")
    assert len(tracker.domain.directory.rows_of("rowe")) > 1
    assert evaluate(tracker, [heard, label], ["exact"]).scores["exact posterior"].top_listing == 1
    told = replace(heard, context=Context(claimed="rowe"))
    assert "takes no `context`" in evaluate(tracker, [told, label], ["exact"]).notes[0]


def test_a_listing_with_several_rows_rings_no_oftener_and_answers_to_each(tracker):
    drawn = list(islice(iter(Callers(tracker.domain, np.random.default_rng(0)).draw, None), 400))
    hers = [caller for caller in drawn if caller.listing == "rowe"]
    assert len(hers) == pytest.approx(100, abs=25)
    assert {caller.values["last"] for caller in hers} == {"Rowe", "Abbott"}
    assert all(caller.answer([Confirm({"last": "Abbott"})]) == [Affirm()] for caller in hers)
