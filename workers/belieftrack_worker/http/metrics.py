"""What the HTTP server exposes on /metrics."""

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector

_BUCKETS = [step * 10.0**power for power in range(-4, 0) for step in (0.5, 1, 2.5)] + [1]


class HttpMetrics:
    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        self.seconds = Histogram(
            "belieftrack_http_step_seconds",
            "Time from a request's body to its response's, where it was answered.",
            buckets=[round(bound, 6) for bound in _BUCKETS],
            registry=self.registry,
        )
        self.turns = Counter("belieftrack_http_turns", "Turns applied.", registry=self.registry)
        self.refused = Counter(
            "belieftrack_http_refused",
            "Requests refused or failed, by status code.",
            ["code"],
            registry=self.registry,
        )
