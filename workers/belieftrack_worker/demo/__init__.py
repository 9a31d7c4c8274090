"""Example calls, played through a local Kafka and a real worker."""

from pathlib import Path

EXAMPLE = Path(__file__).with_name("example")
