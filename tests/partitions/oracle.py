"""Equation 1 over every (row, history), by the rules in docs/partitions.md."""

from collections import defaultdict
from math import prod

VOLUNTEER, REPEAT, REPEAT_CONFIRMED = 0.2, 0.1, 0.02


def read(acts):
    given = {s: v for act in acts if act["act"] == "inform" for s, v in act["values"].items()}
    denied = frozenset(frozenset(act["values"].items()) for act in acts if act["act"] == "deny")
    answers = [act["act"] for act in acts if act["act"] in ("affirm", "negate")]
    return (frozenset(given), answers[0] if answers else None, denied), frozenset(given.items())


def weight(shape, requested, confirmed, history):
    (slots, answer, denied), (stated, agreed) = shape, history
    extra = slots - requested - set(confirmed)
    if extra & agreed:
        return REPEAT_CONFIRMED
    if extra & stated:
        return REPEAT
    if confirmed:
        return 1 if not extra and (answer or denied or slots) else VOLUNTEER
    return 1 if not denied and (not requested or slots == requested) else VOLUNTEER


def fits(row, shape, given, confirmed):
    slots, answer, denied = shape
    has = set(row.items()).issuperset
    if answer == "affirm" and not has((s, v) for s, v in confirmed.items() if s not in slots):
        return False
    if answer == "negate" and has(confirmed.items()):
        return False
    return has(given) and not any(map(has, denied))


def posterior(rows, weights, turns):
    known = {slot: {row[slot] for row in rows} for slot in rows[0]}
    belief = {(row, (frozenset(), frozenset())): w for row, w in enumerate(weights)}
    for [prompt], *entries in turns:
        requested, confirmed = frozenset(prompt.get("slots", ())), prompt.get("values", {})
        heard = defaultdict(float)
        for p, *acts in entries:
            heard[read(acts)] += p
        if not heard:
            continue
        answers = ["affirm", "negate"] if confirmed else [None] if requested else []
        shapes = {(requested, a, frozenset()) for a in answers} | {shape for shape, _ in heard}
        actions = sum(prod(len(known[slot]) for slot in slots) for slots, _, _ in shapes)
        listed = sum(all(value in known[slot] for slot, value in given) for _, given in heard)
        off_list = (1 - sum(heard.values())) / max(actions - listed, 1)

        new = defaultdict(float)
        for (row, history), mass in belief.items():
            stated, agreed = history
            total = max(
                sum(weight(s, requested, confirmed, history) for s in shapes if s[1] != other)
                for other in ("affirm", "negate")
            )
            unseen = 1.0
            for (shape, given), p in heard.items():
                if fits(rows[row], shape, given, confirmed):
                    use = weight(shape, requested, confirmed, history) / total
                    now_agreed = agreed | set(confirmed) if shape[1] == "affirm" else agreed
                    new[row, (stated | shape[0], now_agreed)] += mass * use * p
                    unseen -= use
            new[row, (stated | requested, agreed)] += mass * max(unseen, 0) * off_list
        belief = new
    totals = [sum(m for (r, _), m in belief.items() if r == row) for row in range(len(rows))]
    return [total / sum(totals) for total in totals]
