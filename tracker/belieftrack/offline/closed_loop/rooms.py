"""A room-booking form, after the task of Bohus and Rudnicky (2006)."""

import json
from pathlib import Path

from belieftrack.errors import BeliefTrackError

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
    """Write rooms.toml, and give its path."""
    text = "\n".join(f"[slots.{slot}]\nvalues = {json.dumps(v)}\n" for slot, v in _SLOTS.items())
    path = folder / "rooms.toml"
    if path.exists() and path.read_bytes() != text.encode():
        raise BeliefTrackError(f"{path} would be written over; name it as the domain, or move it")
    path.write_bytes(text.encode())
    return path
