"""The pages, as headless Chromium shows them."""

import shutil

import pytest
from click.testing import CliRunner
from msgspec.structs import replace
from playwright.sync_api import sync_playwright

from belieftrack import Domain, Tracker
from belieftrack.domain import DomainSpec, Slot
from belieftrack.messages import AsrResult, Hypothesis, Label
from belieftrack.offline.evaluate import evaluate
from belieftrack.offline.explain import explain
from belieftrack.offline.logs import write_events
from belieftrack.offline.pages.evaluation import evaluation_page
from belieftrack.offline.pages.explanation import explanation_page
from belieftrack.offline.simulate import Noise, simulate, write_domain
from belieftrack_worker.cli import main
from tests.calls import confirm, inform, request, result, tracker_of
from tests.offline.test_explain import CALL, PEOPLE

MARKUP = """'"></title></style><img src=x onerror="document.title=1">{{7*7}}&amp;"""


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs Debian's package `chromium`")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])


@pytest.fixture
def show(browser, tmp_path):
    """Opens a page, and checks afterwards that it asked for nothing else and raised no error."""
    page, faults, path = browser.new_page(offline=True), [], tmp_path / "page.html"
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda asked: asked.url == path.as_uri() or faults.append(asked.url))

    def open_(html):
        path.write_text(html, encoding="utf-8")
        page.goto(path.as_uri())
        return page

    yield open_
    page.close()
    assert faults == []


def test_an_explanation_shows_the_turns_the_tree_and_a_waterfall_for_each_rival(show):
    page = show(explanation_page(explain(tracker_of(PEOPLE), CALL)))
    assert page.inner_text("h1") == "Ann · Ray 70.6%"
    assert "ask for last" in page.inner_text("#call-turn-1 h2")
    assert page.locator("mark").all_inner_texts() == ["first = Ann", "last = Ray"]
    assert "last = Ray" in page.inner_text("#call-turn-1 .tree li li li")

    waterfall = page.locator(".waterfall:visible")
    assert waterfall.locator("td:last-child").all_inner_texts() == [
        *("25.0%", "44.4%", "70.6%", "70.6%")
    ]
    first, second = (bar.bounding_box() for bar in waterfall.locator(".move").all())
    assert first["x"] + first["width"] == pytest.approx(second["x"], abs=1)
    page.click("label:has-text('Ann · Lee')")
    assert "Ann · Lee" in waterfall.inner_text()
    assert waterfall.locator(".move.down").count() == 1


def test_users_text_stays_text_and_fits_a_telephone(show):
    long = MARKUP + "x" * 150
    tracker = tracker_of([(long, "Lee"), *PEOPLE], ids=[MARKUP, *"abcd"], alone={MARKUP: {}})
    turn = result(0, confirm(first=long), (0.9, inform(**{"first": long, MARKUP: MARKUP})))
    events = [
        replace(turn, dialog_id=MARKUP, nbest=[Hypothesis(long, 0.5)]),
        AsrResult(MARKUP, 2),
        Label(MARKUP, listing="d"),
    ]
    pages = (
        explanation_page(explain(tracker, events)),
        evaluation_page(tracker, evaluate(tracker, events)),
    )
    for html in pages:
        page = show(html)
        assert page.locator("img").count() == 0
        assert MARKUP in page.inner_text("main")
        page.set_viewport_size({"width": 375, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_an_evaluation_links_to_its_worst_calls(show, tmp_path):
    domain, calls, out = write_domain(tmp_path, 300), tmp_path / "calls.jsonl", tmp_path / "e.html"
    write_events(calls, simulate(Domain.load(domain), 30, noise=Noise(length=5, top=0.3)))
    arguments = ["evaluate", domain, calls, "--baselines", "first", "--html", out]
    assert CliRunner().invoke(main, list(map(str, arguments))).exit_code == 0

    page = show(out.read_text("utf-8"))
    assert page.locator("#reliability-of-listings circle").count() > 1
    assert page.locator("#trade-off .series.c1").count() == 1
    assert page.locator("article:visible").count() == 0
    dialog_id = page.inner_text("#worst a")
    page.click("#worst a")
    page.click("article:visible .waterfall:visible a")
    assert dialog_id in page.locator("article:visible").inner_text()
    assert not page.is_visible("#overview")
    page.click("article:visible nav a")
    assert page.is_visible("#overview")


def test_an_evaluation_without_a_directory_links_to_wrong_values(show):
    tracker = Tracker(Domain(DomainSpec({"reason": Slot(values=["bill", "move"])})))
    turn = result(0, request("reason"), (0.9, inform(reason="bill")))
    events = [turn, Label("c1", values={"reason": "move"})]
    page = show(evaluation_page(tracker, evaluate(tracker, events)))
    assert "reason = move" in page.inner_text("#worst")
    page.click("#worst a")
    assert page.inner_text("article h1").startswith("reason = bill")
