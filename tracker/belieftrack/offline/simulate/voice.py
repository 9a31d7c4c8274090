"""A clinic's caller in words, as the simulated recogniser hears them."""

from datetime import date

from msgspec.structs import replace

from belieftrack.messages import Affirm, AsrResult, Context, Hypothesis, Inform, UserAct
from belieftrack.offline.simulate.patients import ClinicCaller
from belieftrack.offline.simulate.recogniser import Noise, Recogniser

# The paper's error rates, on a list of the length that vendors give.
CLINIC_NOISE = Noise(length=5, confusions="sound-alike")


class Voice:
    """Values are misheard, and the words around them are not."""

    def __init__(self, caller: ClinicCaller, recogniser: Recogniser) -> None:
        self._caller, self._recogniser = caller, recogniser
        self._introduced = False

    def hear(self, dialog_id: str, turn: int, said: UserAct, spelled: bool) -> AsrResult:
        caller = self._caller
        if not self._introduced and isinstance(said, Inform) and "first" in said.values:
            self._introduced, texts = True, self._introduction(said.values)
        else:
            entries = self._recogniser.hear(dialog_id, turn, [said]).interpretations
            texts = [Hypothesis(_words(each.acts[0], spelled), each.p) for each in entries]
        result = AsrResult(dialog_id, turn, texts, "probability")
        if turn == 0 and caller.caller_id:
            return replace(result, context=Context(caller_id=caller.caller_id))
        return result

    def _introduction(self, name: dict[str, str]) -> list[Hypothesis]:
        wording, own = self._caller.introduction, self._caller.own_name
        given = {slot: value for slot, value in name.items() if f"{{{slot}}}" in wording}
        owns = [(" ".join(heard.values()), p) for heard, p in self._heard(own)] if own else []
        if not given:
            return [Hypothesis(wording.format(own=heard), p) for heard, p in owns]
        first_own = owns[0][0] if owns else ""
        return [Hypothesis(wording.format(own=first_own, **v), p) for v, p in self._heard(given)]

    def _heard(self, values: dict[str, str]) -> list[tuple[dict[str, str], float]]:
        entries = self._recogniser.hear("", 0, [Inform(values)]).interpretations
        return [(act.values, e.p) for e in entries for act in e.acts if isinstance(act, Inform)]


def _words(act: UserAct, spelled: bool) -> str:
    if not isinstance(act, Inform):
        return "Yes" if isinstance(act, Affirm) else "No"
    if "born" in act.values:
        born = date.fromisoformat(act.values["born"])
        return f"{born:%B} {born.day}, {born.year}"
    if spelled:
        return ", ".join(" ".join(filter(str.isalnum, v.upper())) for v in act.values.values())
    return " ".join(act.values.values())
