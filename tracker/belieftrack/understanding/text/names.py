"""Which slot gets which words of a name, as they were said and as they were spelled."""

from collections.abc import Iterator
from math import exp

from msgspec.structs import replace

from belieftrack.languages.words import OPEN_ROLES, Word
from belieftrack.matching.graph import ANYTHING, NOTHING, SOMETHING
from belieftrack.slot_types.name import Name
from belieftrack.slot_types.name_parts import Piece, pieces_of, share_out
from belieftrack.understanding.text.mentions import Mention, Scene
from belieftrack.understanding.text.portions import Portion
from belieftrack.understanding.text.roles import Entry

_TURNED, _TURNED_BY_COMMA = -5.0, 4.0  # the log odds that the family name comes first
_CUTS, _CUT_SHORT = 3, -3.0


def name_slots(
    mention: Mention, entry: Entry, scene: Scene, kinds: dict[str, Name]
) -> tuple[str, ...]:
    """A name is for the slots that it is called by, or else those that are due, or else all."""
    cue, (start, end, *_) = mention.named, mention.found
    if named := [slot for slot in kinds if cue and cue.own and slot in cue.slots]:
        return tuple(named)
    if not scene.asked or entry.hint or entry.objects:
        # A lone corrected word is for the slot whose value it is plainly like.
        pieces = pieces_of(entry.words[start:end], kinds[mention.slot].language)
        text = "".join([piece.text for piece in pieces]).lower()
        held = [slot for slot in kinds if slot in scene.held]
        if len(alike := [s for s in held if kinds[s].resembles(text, scene.held[s])]) == 1:
            return tuple(alike)
    if due := [slot for slot in (*scene.asked, *scene.confirmed) if slot in kinds]:
        return tuple(dict.fromkeys(due))
    parts = {kinds[slot].part: slot for slot in reversed(kinds)}
    return tuple([parts[part] for part in ("given", "family") if part in parts] or [parts["whole"]])


def with_neighbour(start: int, end: int, words: list[Word], kind: Name) -> tuple[int, int]:
    """Where two names are due and one is found, a word beside it may well be the other."""

    def could_be(word: Word) -> bool:
        is_open = word.role in OPEN_ROLES and word.text.isalpha()
        return is_open and (kind.could_be(word) or kind.is_listed(word))

    if words[end:] and not words[end].role and could_be(words[end]):
        return start, end + 1
    if start and could_be(words[start - 1]):
        return start - 1, end
    return start, end + bool(words[end:] and could_be(words[end]))


def name_portions(
    words: list[Word], slots: list[str], kinds: dict[str, Name], spell: bool
) -> Iterator[tuple[str, float, Portion]]:
    """Each portion with its slot, and the chance that the slot has any of the words."""
    first = kinds[slots[0]]
    pieces = pieces_of(words, first.language)
    respelled = any(piece.said and piece.spelled for piece in pieces)
    lettered = spell or first.is_spelled(words)
    is_clean = all(piece.spelled or len(piece.text) > 3 for piece in pieces)
    if (
        lettered
        and not respelled
        and (not is_clean or len(pieces) != len(slots) or (spell and not pieces[0].spelled))
    ):
        yield from _run_together(words, pieces, slots, kinds)
        return
    if not pieces:
        return
    slots = _in_order(pieces, slots, kinds)
    spans = share_out(pieces, [kinds[slot] for slot in slots])
    if not slots[1:] and (left := _left_over(pieces, spans[0][0])):
        halves = [
            slot for slot, kind in kinds.items() if {kind.part, first.part} == {"given", "family"}
        ]
        for slot in halves[:1]:
            yield from ((slot, 0.8, each) for each in _portions(pieces, [(0.0, *left)], exact=True))
    for slot, own in zip(slots, spans, strict=True):
        total = sum([exp(odds - own[0][0]) for odds, *_ in own])
        chance = sum([exp(odds - own[0][0]) for odds, start, end in own if start < end]) / total
        is_parted = any(piece.spelled for piece in pieces) or not slots[1:]
        before, after = (NOTHING if slot == end else SOMETHING for end in (slots[0], slots[-1]))
        for portion in _portions(pieces, own, is_parted):
            if not is_parted:
                complete = 0 <= len(pieces) - len(slots) <= 1
                portion = portion._replace(before=before, after=after, complete=complete)
            yield slot, chance, portion


def _portions(
    pieces: list[Piece], spans: list[tuple[float, int, int]], exact: bool
) -> Iterator[Portion]:
    """If not `exact`, a slot gets all the words, and the match finds its own among them."""
    _, start, end = spans[0]
    values = [" ".join([piece.text for piece in pieces[a:b]]) for _, a, b in spans if a < b]
    own = pieces[start:end] if exact else pieces
    if any(piece.spelled for piece in own):
        spelled = [word for piece in own for word in piece.spelled or piece.said]
        yield Portion("spelled", _plain(spelled), values[:1], 1.0, True)
    if own and all(piece.said for piece in own):
        # The other half of a name may be more of this one, as a directory has it.
        sides = (ANYTHING if start else NOTHING, ANYTHING if pieces[end:] else NOTHING)
        said = [
            word
            for piece in (own if any(p.spelled for p in pieces) else pieces)
            for word in piece.said
        ]
        yield Portion(
            "name", _plain(said), values[: 1 if exact else None], 1.0, len(own) <= 2, *sides
        )


def _run_together(
    words: list[Word], pieces: list[Piece], slots: list[str], kinds: dict[str, Name]
) -> Iterator[tuple[str, float, Portion]]:
    """Letters with nothing to show where one name ends. The priors propose the cuts."""
    letters = "".join([piece.text for piece in pieces if piece.spelled]).lower()
    if not all(piece.spelled for piece in pieces):
        letters = "".join(
            [
                (w.readings or [w.text])[0]
                for w in words
                if w.text.isalpha() and (len(w.text) == 1 or not w.role)
            ]
        )
    shares = [[letters]] + [[]] * (len(slots) - 1)
    if len(slots) == 2:
        one, other = (kinds[slot] for slot in slots)
        odds = {
            at: one.log_prior(letters[:at])
            + (other.log_prior(letters[at:]) if letters[at:] else _CUT_SHORT)
            for at in range(2, len(letters) + 1)
        }
        cuts = sorted(odds, key=odds.__getitem__, reverse=True)[:_CUTS]
        shares = [[letters[:at] for at in cuts], [letters[at:] for at in cuts]]
    for slot, values in zip(slots, shares, strict=True):
        before, after = (NOTHING if slot == end else SOMETHING for end in (slots[0], slots[-1]))
        complete = all(piece.spelled for piece in pieces) and len(letters) >= 4 * len(slots) - 1
        names = [value.title() for value in values if value]
        yield slot, 1.0, Portion("spelled", words, names, 1.0, complete, before, after)


def _in_order(pieces: list[Piece], slots: list[str], kinds: dict[str, Name]) -> list[str]:
    """Callers mostly give the given name first, even if they were asked the other way round."""
    if len(pieces) < 2 or {kinds[slot].part for slot in slots} != {"given", "family"} or slots[2:]:
        return slots
    usual = sorted(slots, key=lambda slot: kinds[slot].part != "given")
    comma = not pieces[0].spelled and "," in (pieces[1].said or pieces[1].spelled)[0].gap
    odds = (_TURNED if slots == usual else -1.0) + _TURNED_BY_COMMA * comma
    if slots == usual and not comma:
        return usual
    orders = usual, usual[::-1]
    straight, turned = (share_out(pieces, [kinds[s] for s in order])[0][0][0] for order in orders)
    return orders[turned + odds > straight]


def _left_over(pieces: list[Piece], span: tuple[float, int, int]) -> tuple[int, int] | None:
    _, start, end = span
    return (0, start) if start else (end, len(pieces)) if pieces[end:] else None


def _plain(words: list[Word]) -> list[Word]:
    return [replace(word, role="") if word.role else word for word in words]
