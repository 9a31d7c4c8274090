"""What a caller is asked, and which answers verify them."""

from collections import defaultdict

from belieftrack.domain.spec import VerifySpec
from belieftrack.offline.draft.groups import Group
from belieftrack.offline.draft.roles import NAMES, Role

_PROOFS = (Role.BORN, Role.SECRET, Role.POSTCODE)
_LEAST_FILL = 0.5
_ENOUGH_QUESTIONS = 4


def propose_verify(groups: dict[str, Group]) -> VerifySpec | None:
    """Needs a slot that tells a person from their household, and takes one at most that cannot."""
    filled = {name: group for name, group in groups.items() if group.fill >= _LEAST_FILL}
    proofs = [name for role in _PROOFS if (name := _first(filled, role))]
    shared = [name for name in proofs if _is_shared(groups[name], groups)]
    slots = [name for name in proofs if name not in shared[1:]]
    return VerifySpec(slots, need=min(len(slots), 2)) if len(proofs) > len(shared) else None


def _is_shared(group: Group, groups: dict[str, Group]) -> bool:
    """A postcode is a household's, and so is an account's PIN if those who live together agree."""
    home = _first(groups, Role.STREET, Role.PHONE)
    if group.role is not Role.SECRET or not home:
        return group.role is Role.POSTCODE
    secrets = defaultdict(list)
    for place, secret in zip(groups[home].columns[0].cells, group.columns[0].cells, strict=True):
        if place and secret:
            secrets[place].append(secret)
    agree = [len(set(each)) == 1 for each in secrets.values() if each[1:]]
    return sum(agree) > len(agree) / 2


def propose_questions(groups: dict[str, Group], verify: VerifySpec | None) -> list[list[str]]:
    """The name in one breath, then what verifies it, and then the best of the rest."""
    names = [name for name, group in groups.items() if group.role in NAMES]
    proofs = verify.slots if verify else []
    rest = [[n] for n, g in groups.items() if n not in names + proofs and g.role is not Role.SECRET]
    identifying, *others = ([names] if names else []) + rest or [[]]
    questions = [*filter(None, [identifying]), *([slot] for slot in proofs)]
    # Under [verify], another is asked only of a caller who cannot answer the first.
    return questions + others[: max(_ENOUGH_QUESTIONS - len(questions), 1)]


def _first(groups: dict[str, Group], *roles: Role) -> str | None:
    return next((name for role in roles for name in groups if groups[name].role is role), None)
