"""What release 0.1.0 stored: calls under way, with what it believed of them, and a model."""

import json
from base64 import b64decode
from pathlib import Path

from tests.speech import PEOPLE, TYPES, crowd, directory_tracker

FOLDER = Path(__file__).parent
ALONE = {"reason": {"values": ["billing", "outage"]}, "note": {"type": "name"}}
CALLS = {
    call["name"]: call | {k: b64decode(call[k]) for k in ("state", "record", "sealed") if k in call}
    for call in map(json.loads, (FOLDER / "states-1.jsonl").read_text().splitlines())
}


def tracker():
    return directory_tracker(**ALONE)


def write_domain(folder):
    rows = [TYPES, *PEOPLE, *crowd(400)]
    (folder / "rows.csv").write_text("".join(",".join(row) + "\n" for row in rows), "utf-8")
    slots = "".join(f'{s} = {{ column = "{s}", type = "{kind}" }}\n' for s, kind in TYPES.items())
    (folder / "domain.toml").write_text(f'[directory]\nsource = "rows.csv"\n[slots]\n{slots}')
    return folder / "domain.toml"
