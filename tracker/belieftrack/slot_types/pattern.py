"""A slot's `pattern`, as an automaton: it never backtracks, so no pattern can make a turn slow."""

import re
from collections.abc import Iterator
from math import exp, log
from re import _parser  # type: ignore[attr-defined]
from typing import Any

import numpy as np

from belieftrack.errors import DomainError

MAX_LENGTH, MAX_SIZE, MAX_MOVES = 40, 2_000, 8_000
_CATEGORIES = {"DIGIT": r"\d", "WORD": r"\w", "SPACE": r"\s"}
_CATEGORIES |= {f"NOT_{name}": each.upper() for name, each in _CATEGORIES.items()}
FINAL = 0

Places = frozenset[int]


class Pattern:
    """Thompson's construction. A place has the characters that it takes, and where it leads."""

    def __init__(self, text: str) -> None:
        self._places: list[tuple[re.Pattern[str] | None, list[int]]] = [(None, [])]
        try:
            tree = _parser.parse(text)
        except (re.error, OverflowError, RecursionError) as error:
            raise DomainError(f"`pattern` is no regular expression: {error}") from None
        self._flags = tree.state.flags
        self.start = self._closure([self._build(tree, FINAL)])

    def matches(self, text: str) -> bool:
        places = self.start
        for character in text:
            places = self.after(places, character)
        return FINAL in places

    def after(self, places: Places, character: str) -> Places:
        steps = map(self._places.__getitem__, places)
        return self._closure([to[0] for takes, to in steps if takes and takes.match(character)])

    def _closure(self, open_: list[int]) -> Places:
        reached = set(open_)
        while open_:
            takes, to = self._places[open_.pop()]
            open_ += (fresh := [] if takes else [each for each in to if each not in reached])
            reached.update(fresh)
        return frozenset([each for each in reached if each == FINAL or self._places[each][0]])

    def _add(self, to: list[int], takes: str = "") -> int:
        if len(self._places) > MAX_SIZE:
            raise DomainError(f"`pattern` has over {MAX_SIZE} parts with its repeats written out")
        self._places.append((re.compile(takes, self._flags) if takes else None, to))
        return len(self._places) - 1

    def _build(self, items: Any, then: int) -> int:
        for operation, argument in reversed(items):
            match operation.name:
                case "LITERAL" | "NOT_LITERAL" | "IN" | "ANY":
                    then = self._add([then], _characters(operation, argument))
                case "SUBPATTERN":
                    then = self._build(argument[-1], then)
                case "BRANCH":
                    then = self._add([self._build(each, then) for each in argument[1]])
                case "MAX_REPEAT" | "MIN_REPEAT":
                    then = self._repeat(argument, then)
                case "AT" if "BOUNDARY" not in argument.name:
                    pass  # the whole value is matched in any case
                case _:
                    raise DomainError("`pattern` cannot look around, or refer back to a group")
        return then

    def _repeat(self, argument: tuple[int, int, Any], end: int) -> int:
        (least, most, body), then = argument, end
        if most == _parser.MAXREPEAT:
            then = self._add(to := [end])
            to.append(self._build(body, then))
        else:
            for _ in range(most - least):
                then = self._add([end, self._build(body, then)])
        for _ in range(least):
            then = self._add([self._build(body, then)])
        return then


def _characters(operation: Any, argument: Any) -> str:
    match operation.name:
        case "LITERAL":
            return re.escape(chr(argument))
        case "NOT_LITERAL":
            return f"[^{re.escape(chr(argument))}]"
        case "RANGE":
            return "-".join([re.escape(chr(end)) for end in argument])
        case "CATEGORY":
            return _CATEGORIES[argument.name.removeprefix("CATEGORY_")]
        case "IN":
            return f"[{''.join([_characters(*each) for each in argument])}]"
    return "^" if operation.name == "NEGATE" else "."


class Guide:
    """The keys that a pattern allows, for the decoder to walk, with a prior over them.

    States are numbered so that every move leads to a later one. The prior is even over the
    pattern's shapes, such as two letters and a digit, and then over each shape's symbols.
    """

    def __init__(self, pattern: Pattern, alphabet: str) -> None:
        moves, final = zip(*_states(pattern, alphabet), strict=True)
        shapes = [float(each) for each in final]
        for state in reversed(range(len(moves))):
            shapes[state] += sum([shapes[to] for to in set(moves[state].values())])
        if not shapes[0]:
            raise DomainError(f"`pattern` matches nothing that is made of {alphabet} alone")
        self._moves = [
            {
                symbol: (to, log(shapes[to] / shapes[state] / [*own.values()].count(to)))
                for symbol, to in own.items()
                if shapes[to]
            }
            for state, own in enumerate(moves)
        ]
        self.stops = np.array(
            [-log(n) if f else -np.inf for n, f in zip(shapes, final, strict=True)]
        )
        self.firsts = np.cumsum([0, *map(len, self._moves)])
        flat = [(ord(symbol), *move) for own in self._moves for symbol, move in own.items()]
        self.moves = np.array([each[:2] for each in flat], np.int32).reshape(-1, 2)
        self.log_priors = np.array([each[2] for each in flat])

    def prior(self, key: str) -> float:
        state, total = self._walk(key)
        return exp(total + self.stops.item(state))

    def goes_on(self, key: str) -> bool:
        """Whether this is the start of a value, and not yet a whole one."""
        state, total = self._walk(key)
        return total > -np.inf and self.stops.item(state) == -np.inf

    def _walk(self, key: str) -> tuple[int, float]:
        state, total = 0, 0.0
        for symbol in key:
            state, step = self._moves[state].get(symbol, (0, -np.inf))
            total += step
        return state, total


def _states(pattern: Pattern, alphabet: str) -> Iterator[tuple[dict[str, int], bool]]:
    """Each state's moves, and whether a value may end there. Loops are unrolled."""
    layer, count, size = [pattern.start], 1, 0
    for length in range(MAX_LENGTH + 1):
        following: dict[Places, int] = {}
        for places in layer:
            moves = {
                symbol.lower(): following.setdefault(after, count + len(following))
                for symbol in alphabet * (length < MAX_LENGTH)
                if (after := pattern.after(places, symbol))
            }
            if (size := size + len(moves)) > MAX_MOVES:
                raise DomainError("`pattern` has too many branches to search; simplify it")
            yield moves, FINAL in places
        layer, count = list(following), count + len(following)
