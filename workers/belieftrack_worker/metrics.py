"""The catalogue of metrics. It feeds both /metrics and docs/metrics.md.

Only the event loop records, so a sample is a plain addition with no lock. Labels are fixed words
and fingerprints, never anything from a call.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import ClassVar, Generic, TypeVar

from prometheus_client.core import Metric as Family
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString

SECONDS = (
    *(50e-6, 100e-6, 250e-6, 500e-6, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5),
    *(1, 2.5, 5, 10, 30, 60, 300),
)
PROBABILITIES = (0.01, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.99, 1)
BYTES = tuple(256 * 2**power for power in range(13))
COUNTS = (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000)

Sample = tuple[str, dict[str, str], float]


class Value:
    __slots__ = ("value",)

    def __init__(self) -> None:
        self.value = 0.0

    def samples(self) -> Iterator[Sample]:
        yield "", {}, self.value


class Buckets:
    __slots__ = ("bounds", "counts", "total")

    def __init__(self, bounds: Sequence[float]) -> None:
        self.bounds = tuple(map(float, bounds))
        self.counts = [0] * (len(bounds) + 1)
        self.total = 0.0

    def observe(self, value: float) -> None:
        self.counts[bisect_left(self.bounds, value)] += 1
        self.total += value

    def samples(self) -> Iterator[Sample]:
        counts = list(accumulate(self.counts))
        for bound, count in zip((*self.bounds, float("inf")), counts, strict=True):
            yield "_bucket", {"le": floatToGoString(bound)}, count  # type: ignore[no-untyped-call]
        yield "_count", {}, counts[-1]
        yield "_sum", {}, self.total


Cell = TypeVar("Cell", Value, Buckets)


class Metric(Generic[Cell]):
    """A cell for each word of one label. All exist from the start, so rates are right at once."""

    kind: ClassVar[str]
    name: str
    meaning: str
    label: str

    def __init__(self, name: str, meaning: str, **label: Sequence[str]) -> None:
        self.name, self.meaning = f"belieftrack_{name}", meaning
        self.label, words = next(iter(label.items()), ("", [""]))
        self.cells: dict[str, Cell] = {word: self._new_cell() for word in words}
        CATALOGUE.append(self)

    def _new_cell(self) -> Cell:
        raise NotImplementedError

    def samples(self) -> Iterator[Sample]:
        for word, cell in self.cells.items():
            for suffix, labels, value in cell.samples():
                yield suffix, {self.label: word, **labels} if word else labels, value


class Gauge(Metric[Value]):
    kind = "gauge"

    def _new_cell(self) -> Value:
        return Value()

    def set(self, value: float, word: str = "") -> None:
        self.cells[word].value = value

    def get(self) -> float:
        return self.cells[""].value


class Counter(Metric[Value]):
    kind = "counter"

    def _new_cell(self) -> Value:
        return Value()

    def add(self, amount: float = 1, word: str = "") -> None:
        self.cells[word].value += amount


class Histogram(Metric[Buckets]):
    kind = "histogram"

    def __init__(
        self, name: str, meaning: str, bounds: Sequence[float], /, **label: Sequence[str]
    ) -> None:
        self.bounds = bounds
        super().__init__(name, meaning, **label)

    def _new_cell(self) -> Buckets:
        return Buckets(self.bounds)

    def observe(self, value: float, word: str = "") -> None:
        self.cells[word].observe(value)


class Info(Gauge):
    """Always 1. Its labels carry the news."""

    labels: dict[str, str] = {}

    def samples(self) -> Iterator[Sample]:
        if self.labels:
            yield "", self.labels, 1


class Catalogue(list[Metric[Value] | Metric[Buckets]], Collector):
    __hash__ = object.__hash__  # type: ignore[assignment]

    def collect(self) -> Iterator[Family]:
        for metric in self:
            family = Family(metric.name.removesuffix("_total"), metric.meaning, metric.kind)
            for suffix, labels, value in metric.samples():
                family.add_sample(metric.name + suffix, labels, value)
            yield family

    def markdown(self) -> str:
        rows = ["| metric | type | label | meaning |", "| --- | --- | --- | --- |"]
        for metric in self:
            words = ", ".join(metric.cells)
            label = f"`{metric.label}`: {words}" if metric.label else ""
            rows.append(f"| `{metric.name}` | {metric.kind} | {label} | {metric.meaning} |")
        return "\n".join(rows) + "\n"


CATALOGUE = Catalogue()

EVENT_TO_BELIEF = Histogram(
    "event_to_belief_seconds",
    "From the timestamp of the record that completed a turn until its belief was sent to Kafka.",
    SECONDS,
)
STAGE = Histogram(
    "stage_seconds",
    "Time in a stage. decode, load, step and encode are timed for each event; "
    "changelog, store and publish for each batch. A publish overlaps the next batch.",
    SECONDS,
    stage=("decode", "load", "step", "encode", "changelog", "store", "publish"),
)
BATCH = Histogram("batch_events", "Events in a batch.", COUNTS)
LAG = Gauge(
    "lag_events",
    "Events in this worker's partitions that it has not yet handled.",
    input=("system-actions", "asr-results"),
)

EVENTS = Counter("events_total", "Records read from the input topics.")
TURNS = Counter("turns_total", "Turns applied. Each gives one belief.")
REPEATED = Counter("repeated_events_total", "Events that had been applied before.")
LATE = Counter("late_events_total", "Events that came after their timeout.")
REROUTED = Counter("rerouted_events_total", "Events copied to their own topic and partition.")
DEAD_LETTERS = Counter(
    "dead_letters_total",
    "Events sent to the dead-letter topic. An internal one met a fault in belieftrack.",
    reason=("invalid", "late", "internal"),
)
TIMEOUTS = Counter(
    "turn_timeouts_total",
    "Timeouts written for events that did not come.",
    missing=("system_action", "asr_result"),
)
REPUBLISHED = Counter(
    "republished_beliefs_total",
    "Stored beliefs sent again, as an earlier owner may have failed to.",
)

LIVE_DIALOGS = Gauge("live_dialogs", "Dialogs that have neither ended nor expired.")
STORED_DIALOGS = Gauge("stored_dialogs", "Dialogs in the table, ended ones included.")
WAITING_DIALOGS = Gauge("waiting_dialogs", "Dialogs held up by a missing event.")
EXPIRED = Counter("expired_dialogs_total", "Idle dialogs deleted from the table.")
STATE_SIZE = Histogram("state_bytes", "Size of a dialog's record, each time it is written.", BYTES)
STORE_SIZE = Gauge("store_bytes", "Size of this worker's RocksDB files and write buffers.")

READY = Gauge("ready", "1 when the worker has joined its group and restored its partitions.")
PROGRESS = Gauge(
    "last_progress_timestamp_seconds",
    "When the worker last finished a batch, or heard from Kafka that there was nothing to do.",
)
PARTITIONS = Gauge("assigned_partitions", "Partitions that this worker owns.")
REBALANCES = Counter("rebalances_total", "Assignments received.")
RECOVERY = Histogram(
    "recovery_seconds", "From an assignment until all its partitions are served.", SECONDS
)
RECOVERY_REMAINING = Gauge("recovery_remaining_records", "Changelog offsets still to be read.")
RESTORED = Counter("restored_records_total", "Changelog records read in recovery.")
FENCED = Counter("fenced_total", "Times this worker found that it had lost its partitions.")

VERSIONS = Info(
    "version_info", "Its labels are the `release`, and the `directory` and `model` fingerprints."
)
DIRECTORY_ROWS = Gauge("directory_rows", "Listings in the directory in use.")
RELOADS = Counter(
    "reloads_total", "Attempts to take up a new directory or model.", outcome=("ok", "failed")
)
RELOAD_FAILED = Gauge("reload_failed", "1 while a broken file leaves the old version serving.")

TOP_BELIEF = Histogram(
    "top_belief",
    "Probability of the best listing after a turn; with no listings, of the best concept value.",
    PROBABILITIES,
)
UNLISTED = Histogram(
    "unlisted_belief", "Probability that the caller is in no row, after a turn.", PROBABILITIES
)
LIST_LENGTH = Histogram("list_entries", "Entries in a result's list.", COUNTS)
EMPTY_LISTS = Counter("empty_lists_total", "Results with no text and no interpretation.")
ADVICE = Counter(
    "advice_total", "Beliefs by their advice.", act=("request", "confirm", "accept", "give_up")
)

HTTP_STEP = Histogram(
    "http_step_seconds", "`serve` only: from a request's body to its answer's.", SECONDS
)
HTTP_REFUSED = Counter(
    "http_refused_total",
    "`serve` only: requests refused or failed.",
    code=("400", "401", "403", "404", "405", "408", "409", "413", "500"),
)

if __name__ == "__main__":
    print(CATALOGUE.markdown(), end="")
