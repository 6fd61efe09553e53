"""A study in the words of a colleague who knows its subject, but none of its notation."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from dsep.design.inference.evidence import FINDING, Fact, Observation
from dsep.design.model.clues import NOTHING, Clue, is_nothing
from dsep.design.query.binding import THEORY, Condition
from dsep.design.query.expressions import (
    Apply,
    ArrowIsReal,
    Constant,
    Expression,
    Outcome,
    is_statement,
)
from dsep.design.query.grammar import quoted, spoken
from dsep.design.query.variables import Value, spelled
from dsep.design.value.answers import Answer
from dsep.design.value.case import Case
from dsep.design.value.inquiry import Inquiry
from dsep.wording import counted, listing, number

IN_VAIN = "could not find out"
ABSENT = "looked, and it is not there"

_EFFECTS = {
    ">": "raises",
    "<": "lowers",
    "!=": "makes a difference to",
    "==": "makes no difference to",
    ">=": "does not lower",
    "<=": "does not raise",
}
_JOINS = {
    "==": "is",
    "!=": "is not",
    ">": "is above",
    "<": "is below",
    ">=": "is at least",
    "<=": "is at most",
    "&": "and",
    "|": "or",
    "+": "plus",
    "*": "times",
}
_BEFORE = {"!": "it is false that", "-": "minus", "abs": "the size of"}

_Rule = tuple[re.Pattern[str], Callable[[re.Match[str]], str]]


class Words:
    """Labels in the place of names, and sentences in the place of symbols.

    >>> from dsep.design import Study
    >>> words = Words(study := Study.example("democracy"))
    >>> words.query(study.case())
    '"Inequality" makes a difference to "Democratization"'
    >>> words.plain("Try: add P <-> M.")
    'Try: add a hidden common cause of "International pressure" and "Mobilization".'
    """

    def __init__(self, study: Inquiry) -> None:
        self.study, case = study, study.case()
        self.clues = {name: clue for each in case.models for name, clue in each.clues.items()}
        self.clues |= case.clues

    def title(self, name: str) -> str:
        """A clue or a theory by its label and name, or else just the text."""
        if name in self.clues:
            return self.clues[name].title
        theory = self.study.theories.get(name)
        return f"{theory.label} ({name})" if theory and theory.label else name

    def finding(self, name: str, found: Value) -> str:
        """What a search turned up. An absence is evidence, and a search in vain is none."""
        clue = self.clues[name]
        if found not in clue.variable.values:
            return IN_VAIN
        if clue.variable.values != (0, 1):
            return str(found)
        return (
            ("found" if found else ABSENT) if clue.is_item else "yes" if found else f"no: {ABSENT}"
        )

    def options(self, name: str) -> dict[Value, str]:
        """All that a search could turn up: any can be in vain, unless a value has that name."""
        values = self.clues[name].variable.values
        in_vain = () if any(map(is_nothing, values)) else (NOTHING,)
        ordered = values[::-1] if values == (0, 1) else values
        return {found: self.finding(name, found) for found in (*ordered, *in_vain)}

    def cost(self, name: str) -> str:
        """What a clue costs, and any trip that is yet to be paid for."""
        trips = self.study.case().trips(name)
        more = (f", and {number(trip.cost)} once for {trip.label or trip.name}" for trip in trips)
        return number(self.clues[name].cost) + "".join(more)

    def claim(self, name: str, values: Sequence[Value]) -> str:
        """That a node, or the search for a clue, has one of these values."""
        clue = self.clues[name]
        return f"{clue.phrase} {listing((_predicate(clue, v) for v in values), last='or')}"

    def query(self, case: Case) -> str:
        """A case's query. One that the theories read differently keeps its notation."""
        if case.text == THEORY:
            return THEORY
        first, *others = (each.query for each in case.models)
        return spoken(case.text) if set(others) - {first} else self.statement(first)

    def subject(self, name: str) -> str | None:
        """What an item is about."""
        clue = self.clues[name]
        versions = {case.clues[name].about for case in self.study.case().models}
        if isinstance(clue.about, Apply | ArrowIsReal) and len(versions) == 1:
            return f"whether {self.statement(clue.about)}"
        return clue.subject

    def given(self, case: Case) -> str:
        """What is known of a case, with its findings by their number."""
        facts = case.evidence.facts
        stated = [self._fact(fact) for fact in facts if not fact.text.startswith(FINDING)]
        known = [f"that {listing(dict.fromkeys(stated))}"] if stated else []
        if count := len(facts) - len(stated):
            known.append(counted(count, "finding"))
        return ", and ".join(known)

    def answer(self, answer: Answer) -> str:
        """The answer, in a sentence."""
        given, query = self.given(answer.case), self.query(answer.case)
        opening = f"Given {given}, the" if given else "The"
        figure = number(round(answer.value, 14))
        figure += f" (Monte Carlo error {answer.error:.2g})" * bool(answer.error)
        if answer.chances:
            top = [name for name, p in answer.chances.items() if np.isclose(p, answer.value, 1e-9)]
            what = THEORY if query == THEORY else f"value of {query}"
            leaders = listing(map(self.title, top) if query == THEORY else top, last="or")
            each = "each with" if top[1:] else "with"
            return f"{opening} likeliest {what} is {leaders}, {each} a chance of {figure}."
        asked = answer.case.models[0].query
        if isinstance(asked, Outcome) and self.clues[asked.node].variable.values == (0, 1):
            return f"{opening} chance that {query} is yes comes to {figure}."
        what = "chance that" if is_statement(asked) else "expected value of"
        return f"{opening} {what} {query} is {figure}."

    def statement(self, expression: Expression, *, is_part: bool = False) -> str:
        """A query or a condition, read out."""
        match expression:
            case Constant(value):
                return number(value)
            case ArrowIsReal(cause, effect):
                return f"{self._arrow(cause, effect)} is real"
            case Outcome(node, ()):
                return self._phrase(node)
            case Outcome(node, world):
                settings = listing(self._setting(name, to) for name, to in world)
                return f"{self._phrase(node)}, with {settings},"
        assert isinstance(expression, Apply)
        if idiom := self._idiom(expression):
            return idiom
        parts = [self.statement(each, is_part=True) for each in expression.operands]
        if not parts[1:]:
            return f"{_BEFORE[expression.operator]} {parts[0]}"
        words = f" {_JOINS[expression.operator]} ".join(parts).replace(" plus minus ", " minus ")
        is_compound = is_part and expression.operator in "&|+"
        return f"({words.rstrip(',')})" if is_compound else words.rstrip(",")

    def plain(self, text: str) -> str:
        """A sentence or a cell of some result, with words for its notation."""
        return self.title(text) if text in self.clues else _rewritten(text, self._rules)

    def labelled(self, text: str) -> str:
        """A note on how findings were typed, with labels for their names."""
        return re.sub(rf'(?<!["[])({self._name})=(?!=)', lambda m: f"{self._phrase(m[1])} = ", text)

    def _idiom(self, expression: Apply) -> str | None:
        """Effects, and the values of nodes, as they are usually spoken of."""
        match expression.operator, expression.operands:
            case "==", (Outcome(node, ()), Constant(value)):
                variable = self.clues[node].variable
                if value in variable.numbers:
                    return self.claim(node, [variable.values[variable.numbers.index(value)]])
            case "+", (Outcome() as high, Apply("-", (Outcome() as low,))):
                if pair := self._contrast(high, low):
                    return f"the effect of {pair[0]} on {pair[1]}"
            case sign, (Outcome() as high, Outcome() as low) if sign in _EFFECTS:
                if pair := self._contrast(high, low):
                    return f"{pair[0]} {_EFFECTS[sign]} {pair[1]}"
        return None

    def _contrast(self, high: Outcome, low: Outcome) -> tuple[str, str] | None:
        """The cause and the effect, if these are one node with and without a yes/no cause."""
        match high.world, low.world:
            case ((cause, 1),), ((same, 0),) if (cause, high.node) == (same, low.node):
                if self.clues[cause].variable.is_yes_no:
                    return self._phrase(cause), self._phrase(high.node)
        return None

    def _setting(self, name: str, to: int | Outcome) -> str:
        if isinstance(to, Outcome):
            return f"{self._phrase(name)} set to the value of {self.statement(to).rstrip(',')}"
        value = _value(self.clues[name], self.clues[name].variable.values[to])
        return f"{self._phrase(name)} set to {value}"

    def _fact(self, fact: Fact) -> str:
        if isinstance(fact, Observation):
            values = self.clues[fact.node].variable.values
            return self.claim(fact.node, [values[at] for at in np.flatnonzero(fact.likelihood)])
        if isinstance(fact, Condition) and not isinstance(fact.statement, Constant):
            return self.statement(fact.statement, is_part=True)
        return spoken(fact.text)

    def _phrase(self, name: str) -> str:
        return self.clues[name if name in self.clues else name[1:-1]].phrase

    def _phrases(self, names: str) -> str:
        return listing(map(self._phrase, re.findall(self._name, names)))

    def _arrow(self, cause: str, effect: str) -> str:
        return f"the arrow from {self._phrase(cause)} to {self._phrase(effect)}"

    @cached_property
    def _name(self) -> str:
        spellings = {each for name in self.clues for each in (name, quoted(name))}
        return rf"(?<![^\W_])(?:{_any_of(spellings)})(?!\w)"

    @cached_property
    def _rules(self) -> list[_Rule]:
        """In order: what an earlier rule matches, no later one sees. So labels stay as typed."""
        name, phrase, phrases = self._name, self._phrase, self._phrases
        labels = {text for c in self.clues.values() if c.label for text in (c.title, c.phrase)}
        values = {NOTHING, *(str(v) for c in self.clues.values() for v in c.variable.values)}
        value = rf'"?(?:{_any_of(values)})"?(?![\w.]\w|\w)'
        names, pair = rf"{name}(?:, {name})*", rf"({name}) -> ({name})"

        def found(match: re.Match[str]) -> str:
            clue = self.clues[match[1] if match[1] in self.clues else match[1][1:-1]]
            known = {str(each): each for each in (NOTHING, *clue.variable.values)}
            typed = [each.strip('"') for each in re.findall(value, match[2])]
            if not known.keys() >= set(typed):
                return match[0]
            return self.claim(clue.name, [known[each] for each in typed])

        def independent(match: re.Match[str]) -> str:
            given = f", given {phrases(match[3])}" if match[3] else ""
            return f"{phrase(match[1])} is independent of {phrases(match[2])}{given}"

        rules: list[tuple[str, Callable[[re.Match[str]], str]]] = [
            (_any_of(labels) or "(?!)", lambda match: match[0]),
            (
                rf'"((?:add|unsign) {name} <?-> {name})"',
                lambda m: f"the change to {self.plain(m[1])}",
            ),
            (rf"cases with(?= {name}=)", lambda _: "cases where"),
            (rf"unsign {pair}", lambda m: f"let {phrase(m[1])} raise or lower {phrase(m[2])}"),
            (rf"(?<=add ){pair}", lambda m: f"an arrow from {phrase(m[1])} to {phrase(m[2])}"),
            (pair, lambda match: self._arrow(match[1], match[2])),
            (
                rf"(The confound |^)?({name}) <-> ({name})",
                lambda m: (
                    f"{'a' if m[1] is None else 'A'} hidden common cause of "
                    f"{phrase(m[2])} and {phrase(m[3])}"
                ),
            ),
            (rf"({name}) _\|\|_ ({names})(?: \| ({names}))?", independent),
            (rf"theta_({name})", lambda match: f"how {phrase(match[1])} responds to its causes"),
            (rf'(?:{FINDING})?(?<!["[])({name})==?({value}(?:(?:, | or ){value})*)(?!\])', found),
            (rf"(?<=correlation of )({name}) and ({name})", lambda match: phrases(match[0])),
        ]
        return [(re.compile(pattern), words) for pattern, words in rules]


def _value(clue: Clue, value: Value) -> str:
    if clue.variable.values != (0, 1):
        return str(value) if isinstance(value, str) else spelled(value)
    return ("not there", "found")[int(value)] if clue.is_item else ("no", "yes")[int(value)]


def _predicate(clue: Clue, value: Value) -> str:
    return f"is {_value(clue, value)}" if value in clue.variable.values else "cannot be found out"


def _any_of(texts: set[str]) -> str:
    return "|".join(map(re.escape, sorted(texts, key=lambda text: (-len(text), text))))


def _rewritten(text: str, rules: Sequence[_Rule]) -> str:
    if not (text and rules):
        return text
    (pattern, words), done, start = rules[0], "", 0
    for match in pattern.finditer(text):
        done += _rewritten(text[start : match.start()], rules[1:]) + words(match)
        start = match.end()
    return done + _rewritten(text[start:], rules[1:])
