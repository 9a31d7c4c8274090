"""The worker on real Kafka, beside Quix Streams and stock Faust. Run it on a quiet machine."""

from benchmarks.kafka_speed.tables import main

__all__ = ["main"]
