"""A room-booking form, after the task of Bohus and Rudnicky (2006)."""

import json
from pathlib import Path

_SLOTS = {
    "day": [f"{month} {day}" for month in ("March", "April") for day in range(1, 31)],
    "start": [f"{hour}:{minute}" for hour in range(8, 20) for minute in ("00", "30")],
    "length": [f"{minutes} minutes" for minutes in range(15, 181, 15)],
    "building": [
        f"{side} {kind}"
        for side in ("North", "South", "East", "West")
        for kind in ("Hall", "Wing", "Tower")
    ],
    "seats": [str(seats) for seats in (4, 6, 8, 10, 12, 15, 20, 30, 40, 50)],
}


def write_room_domain(folder: Path) -> Path:
    """Write domain.toml, and give its path."""
    sections = [
        f"[slots.{slot}]\nvalues = {json.dumps(values)}\n" for slot, values in _SLOTS.items()
    ]
    path = folder / "domain.toml"
    path.write_text("\n".join(sections), encoding="utf-8")
    return path
