"""The model of docs/evidence.md on dense tables, in probabilities and with no partitions.

It takes each view's likelihood as given, and a stranger's prior. All else is worked out here.
"""

from math import prod

UNLISTED, RELATIVES, STALE, DIFFERS = 0.05, 0.1, 0.01, 0.6
OTHER, NOVEL = "?", "+"  # any known value of which nothing was heard, and any novel one


def both(one, two, echo):
    """Two likelihoods on one channel. The second has the first's errors with the chance `echo`."""
    best_one, best_two = max(one.values()), max(two.values())
    agreed = max(min(one[v], two[v]) for v in one if v != NOVEL)
    joint = {}
    for v in one:
        shared = min(best_one / one[v], best_two / two[v], agreed / min(one[v], two[v]))
        joint[v] = one[v] * two[v] * (1 - echo + echo * max(shared, 1))
    return {v: p / joint[OTHER] for v, p in joint.items()}


def pooled(turns):
    """Each turn is its channel, its chance of an echo, and its views."""
    channels = {}
    for channel, echo, (view, *others) in turns:
        for other in others:
            view = both(view, other, 1.0)
        channels[channel] = both(channels[channel], view, echo) if channel in channels else view
    values = next(iter(channels.values()))
    return {v: prod(each[v] for each in channels.values()) for v in values}


def parse(scores, values):
    """A sender's list over a slot's known values."""
    off_list = (1 - sum(scores.values())) / (len(values) - len(scores))
    return {v: scores.get(v, off_list) / off_list for v in [*values, OTHER, NOVEL]}


def row_weights(rows, likelihoods):
    """Each row's weight, for a caller who means its values."""
    return [prod(likelihoods[slot][row[slot]] for slot in likelihoods) for row in rows]


def posterior(rows, likelihoods, priors):
    """The rows' probabilities and the unlisted caller's, from parses of known values."""
    means = {
        slot: 1 + sum(priors[slot][v] * (table[v] - 1) for v in priors[slot])
        for slot, table in likelihoods.items()
    }
    listed, unlisted = [], UNLISTED * prod(means.values())
    for row, weight in zip(rows, row_weights(rows, likelihoods), strict=True):
        gains = []
        for slot, table in likelihoods.items():
            prior, fit = priors[slot], table[row[slot]]
            others = (means[slot] - prior[row[slot]] * fit) / (1 - prior[row[slot]])
            leader = max(prior, key=lambda v: prior[v] * table[v])
            rare = max(1 / len(prior) - prior[leader], 0) * max(table[leader] - fit, 0)
            gains.append(max((others + rare) / fit - 1, 0))

        def lookalike(chance, gains=gains):
            in_all = prod(chance * gain for gain in gains) * (len(gains) > 1)
            return prod(1 + chance * gain for gain in gains) - 1 - in_all

        plain = (1 - UNLISTED) / len(rows) * weight
        listed.append(plain * (1 + lookalike(STALE)))
        unlisted += plain * RELATIVES * UNLISTED / (1 - UNLISTED) * lookalike(DIFFERS)
    total = sum(listed) + unlisted
    return [p / total for p in listed], unlisted / total
