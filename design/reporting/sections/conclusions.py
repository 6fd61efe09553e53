"""What the findings come to: the answer, their log, the steps, and what would overturn it."""

import datetime
import math
from collections.abc import Iterator
from dataclasses import replace

from dsep.design.reporting.changes import Changes
from dsep.design.reporting.parts import Figure, Part, left_out, table
from dsep.design.reporting.report import Missing, Report
from dsep.design.reporting.sections import advice
from dsep.design.reporting.sections.methods import long_date
from dsep.design.reporting.words import Words
from dsep.design.sensitivity.tipping import TippingPoint, TippingPoints
from dsep.design.tracing.confidence import Claim
from dsep.design.tracing.trace import Belief, Trace
from dsep.display import Cell, Heading, Table
from dsep.wording import counted, number

_NUMBERS = {
    "sensitivity": "the chance of finding {} if what it is about is so",
    "false_positive": "the chance of finding {} if what it is about is not so",
    "availability": "the chance of finding out about {} at all",
    "leak": "the chance of {} without any of its causes",
    "reliability": "the reliability of {}",
    "otherwise": "the chance that {}, if unreliable, says yes",
    "weight": "the prior weight of {}",
}


def summary(report: Report, trace: Trace, words: Words) -> Iterator[Part]:
    """The answer, what moved it most, its weakest link, and how firm it is."""
    yield from advice.answers(report, words)
    start, *steps = trace.path(trace.beliefs[0].name)
    moves = [b.answer - a.answer for a, b in zip([start, *steps], steps, strict=False)]
    move, most = max(zip(moves, steps, strict=True), key=lambda each: abs(each[0]))
    what = f"the chance of {words.title(start.of)}" if start.of else "the answer"
    said = (
        f"Before the {'findings' if steps[1:] else 'finding'}, {what} was {_figure(start.answer)}."
    )
    if steps[1:] and abs(move) > 1e-12:
        clue = str(most.clue)
        said += (
            f" The largest move, {'up' if move > 0 else 'down'} by {number(abs(move))}, came with "
            f"the finding that {words.claim(clue, [trace.study.findings[clue]])}."
        )
    yield said
    if link := trace.confidence.weakest:
        claim = trace.confidence.words(link)
        yield f"The weakest link is that {claim}: its chance is {_figure(link.now)}."
    if isinstance(report.tipping, TippingPoints):
        yield _nearest_tip(report.tipping, words)
    yield from advice.caveats(report, words)


def log(trace: Trace, words: Words) -> Iterator[Part]:
    """Each finding with its weight, and then with its source and its note."""
    for name, answer in trace.answers.items():
        path = trace.path(name)
        if len(trace.answers) > 1:
            yield Heading(f"{name}: {words.query(answer.case)}")
        after = f"chance of {words.title(path[0].of)}" if path[0].of else "answer"
        rows: list[list[Cell]] = [
            [_day(each.date), *_event(each, words), each.decibels, round(each.answer, 14)]
            for each in path
        ]
        yield from table(["date", "clue", "finding", "weight (decibels)", after], rows)
    if any(each.decibels for each in trace.beliefs):
        yield (
            "A finding's weight is how far it moves the odds, given the findings above it. Weights "
            "add up: 3 decibels double the odds, and -10 divide them by ten."
        )
    yield Figure("findings", "The answer after each finding", _retold(trace, words))
    rows = []
    for clue in map(words.clues.__getitem__, trace.study.findings):
        sources = (each.label or each.name for each in (clue.informant, clue.trip) if each)
        cells = [words.subject(clue.name), "; ".join(sources), trace.study.finding(clue.name).note]
        rows += [[clue.title, *cells]] * any(cells)
    yield from table(["clue", "what it is about", "source", "note"], rows)


def confidence(trace: Trace, words: Words) -> Iterator[Part]:
    """The chance of each step and of each link, before the findings and now."""
    found = trace.confidence

    def row(text: str, claim: Claim) -> list[Cell]:
        return [text, round(claim.before, 14), round(claim.now, 14)]

    steps = [row(words.claim(each.node, [each.claim]), each) for each in found.steps]
    links = [row(found.words(each), each) for each in found.links]
    yield from table(["step", "before the findings", "now"], steps)
    yield from table(["link, in this case", "before the findings", "now"], links)
    if found.left_out:
        yield f"Too many causes meet to work out {counted(len(found.left_out), 'other link')}."


def tipping(report: Report, words: Words) -> Iterator[Part]:
    """How far each stated number would have to move to change the conclusion."""
    if isinstance(found := report.tipping, Missing):
        yield left_out(found)
    elif found is not None:
        yield _nearest_tip(found, words)
        moving = [p for p in found.points if p.distance < math.inf or _swing(p) >= 0.0005]
        moving.sort(key=lambda point: (point.distance, -_swing(point)))
        rows: list[list[Cell]] = [
            [
                _number(each.number, words),
                each.stated,
                each.conclusion_tips_at if each.distance < math.inf else None,
                f"{each.low:g} to {each.high:g}",
                "\xa0to\xa0".join(number(round(answer, 4)) for answer in each.answers),
            ]
            for each in moving
        ]
        yield from table(
            ["number", "stated", "tips at", "as it goes from", "the answer goes"], rows
        )
        said = "Each number moves alone. Where none is given to tip at, no value would do it."
        if rest := len(found.points) - len(moving):
            said += f" The answer moves by under 0.0005 with {counted(rest, 'other number')}."
        if not all(each.exact for each in moving):
            said += " Some figures are interpolated, to about 0.01."
        yield said
        yield from found.omissions()


def changes(found: Changes) -> Iterator[Part]:
    """They are in plain words already."""
    yield from (block for block in found.blocks() if isinstance(block, str | Heading | Table))


def _retold(trace: Trace, words: Words) -> Trace:
    """The same trace, with words for the findings and queries that its figure would quote."""
    beliefs = tuple(replace(each, found=_event(each, words)[1]) for each in trace.beliefs)
    answers = {name: advice.worded(each, words) for name, each in trace.answers.items()}
    return replace(trace, beliefs=beliefs, probative=replace(trace.probative, answers=answers))


def _day(date: str | None) -> str | None:
    """A date that stays on one line."""
    return date and long_date(datetime.date.fromisoformat(date), month="%b").replace(" ", "\xa0")


def _event(belief: Belief, words: Words) -> list[str | None]:
    if belief.clue is None or belief.found is None:
        return ["before the findings", None]
    return [words.title(belief.clue), words.finding(belief.clue, belief.found)]


def _nearest_tip(found: TippingPoints, words: Words) -> str:
    if not found.points:
        return "None of the numbers that the study states can be moved alone."
    change = "another value the likeliest"
    if found.confidence is not None:
        side = "rise above" if found.answer < found.confidence else "fall below"
        change = f"the answer {side} {number(found.confidence)}"
    nearest, total = found.points[0], counted(len(found.points), "number")
    if nearest.distance == math.inf:
        return f"The study states {total}. None, moved alone, could make {change}."
    return (
        f"The study states {total}. The least change in one that would make {change} is in "
        f"{_number(nearest.number, words)}: from {number(nearest.stated)} to "
        f"{number(nearest.conclusion_tips_at)}."
    )


def _number(label: str, words: Words) -> str:
    """What a stated number is."""
    owner, _, name = label.rpartition(": ")
    informant, clue = words.study.spec.informants.get(owner), words.clues.get(owner)
    whose = clue.phrase if clue else (informant and informant.label) or words.title(owner)
    if name in _NUMBERS:
        return _NUMBERS[name].format(whose)
    if clue is None:
        theory, _, node = owner.partition(".")
        if theory in words.study.theories:
            return f"{_number(f'{node}: {name}', words)}, under {words.title(theory)}"
        return f"the number for {words.plain(owner)} ({words.plain(name)})"
    if name in words.clues:
        return f"the strength of {words.clues[name].phrase} as a cause of {whose}"
    if clue.is_item:
        return f"the chance of finding {whose} if the truth is {words.title(name)}"
    if values := [value for value in clue.variable.values if name == str(value)]:
        return f"the chance that {words.claim(owner, values)}"
    return f"the chance stated for {whose} ({words.plain(name).replace(' & ', ', ')})"


def _swing(point: TippingPoint) -> float:
    return abs(point.answer_at_high - point.answer_at_low)


def _figure(value: float) -> str:
    return number(round(value, 14))
