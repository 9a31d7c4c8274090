"""The names of features, and their numbers.

A name starts with its family. Most features say nothing of which value they describe, so a model
carries over to values and domains that it never saw.
"""

from collections.abc import Iterable

from belieftrack.concepts.mentions import ROLES

_names = ["unknown"]


def _feature(name: str) -> int:
    _names.append(name)
    return len(_names) - 1


# Probabilities. A model sees each as it is, and also on a logarithmic scale.
BELIEF = _feature("initial: belief")
PARSED = _feature("grammar: parsed")
SPOKEN = _feature("grammar: spoken")
DENIED = _feature("grammar: denied")
ANY_PARSED = _feature("grammar: any value parsed")
ANY_SPOKEN = _feature("grammar: any value spoken")
YES = _feature("grammar: yes")
NO = _feature("grammar: no")
SPOKEN_YES = _feature("lexical: yes")
SPOKEN_NO = _feature("lexical: no")
VERBATIM = _feature("lexical: verbatim")
ALIKE = _feature("lexical: alike")
CONFIDENCE = _feature("acoustic: confidence")
ELSEWHERE = _feature("dialog: another slot heard")
PRIOR = _feature("prior: domain")
SHARE = _feature("prior: labels")
POSTERIOR = _feature("evidence: posterior")
MARGINAL = _feature("prior: marginal")
CUED = _feature("confusability: cued")
ANY_CUED = _feature("confusability: any value cued")
GRADED = len(_names) - 1
_names += [f"{name}, log" for name in _names[1:]]

IS_UNSTATED = _feature("initial: unstated")
IS_OTHER = _feature("initial: other")
IS_VALUE = _feature("initial: hypothesis")
PROMPTED = {role: _feature(f"dialog: value in {role}") for role in ROLES}
ECHOED = _feature("dialog: value repeated by the system")
REQUESTED = _feature("dialog: requested")
OPEN = _feature("dialog: open question")
ASKED_ELSEWHERE = _feature("dialog: another slot asked")
CONFIRMED_TOGETHER = _feature("dialog: several values confirmed")
TURN = _feature("dialog: turn")
SPELLED = _feature("dialog: spelling asked")
KEYPAD = _feature("acoustic: keypad")
HAS_PARSES = _feature("grammar: has parses")
HAS_TEXT = _feature("lexical: has text")
LENGTH = _feature("lexical: length")
SMALLNESS = _feature("prior: few values")
FAMILIAR = _feature("confusability: slot has cues")

FIXED = tuple(_names)
UNKNOWN = 0  # stands for every name that a model lacks, and has no weight


def family(name: str) -> str:
    return name.partition(":")[0]


class Vocabulary(dict[str, int]):
    """The fixed features, and then those that training found, such as words."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        super().__init__((name, n) for n, name in enumerate(dict.fromkeys([*FIXED, *names])))

    def __missing__(self, name: str) -> int:
        return UNKNOWN
