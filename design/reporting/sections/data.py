"""What many cases did to the answer, and whether they speak against the theory."""

from collections.abc import Iterator
from dataclasses import replace

from dsep.design.reporting.parts import Figure, Part, in_plain_words, left_out, table
from dsep.design.reporting.report import Missing, Report
from dsep.design.reporting.words import Words
from dsep.design.sensitivity.relaxing import Relaxations
from dsep.design.value.standings import in_words
from dsep.display import Cell, Heading
from dsep.wording import counted, number


def summary(report: Report, words: Words) -> Iterator[Part]:
    """What the data did to the answer, and the verdict of the checks."""
    if report.learned is None:
        return
    yield _move(report)
    if report.checks is not None and not isinstance(report.checks, Missing):
        yield words.plain(report.checks.verdict())


def lessons(report: Report, words: Words) -> Iterator[Part]:
    """The answer and the shares, before and after. How well the chains mixed comes last."""
    if (learned := report.learned) is None:
        return
    yield _move(report)
    if isinstance(estimates := report.estimates, Missing):
        yield left_out(estimates)
    elif estimates is not None:
        yield "Over all cases like this one, and before any findings in it, the average is:"
        rows: list[list[Cell]] = [
            [
                name if len(set(estimates.names)) > 1 else None,
                "after the data" if each.cases else "before the data",
                each.mean,
                f"{number(each.low)} to {number(each.high)}",
            ]
            for name, each in zip(estimates.names, estimates.estimates, strict=True)
        ]
        yield from table(["query", "when", "average", "95% interval"], rows)
    if learned.posterior is None:
        yield "The data taught each theory its shares, and not its weight."
        yield from learned.cases.notes
        return
    yield Figure("data", "Each share before and after the data", learned.posterior)
    convergence, *rest = learned.posterior.blocks()
    yield from in_plain_words([*rest, convergence], words)


def checks(report: Report, words: Words) -> Iterator[Part]:
    """The checks in their own words, but for their advice on clues, which is the plan's to give."""
    if isinstance(found := report.checks, Missing):
        yield left_out(found)
    if found is None or isinstance(found, Missing):
        return
    from dsep.design.checks import Evaluation

    if not isinstance(found, Evaluation) or not isinstance(found.sensitivity, Relaxations):
        yield from in_plain_words(found.blocks(), words)
        return
    assert report.learned is not None
    blocks = list(replace(found, sensitivity=None, skipped={}).blocks())
    last = max(at for at, block in enumerate(blocks) if isinstance(block, Heading))
    notes = report.learned.cases.notes
    yield from in_plain_words((block for block in blocks[: last + 1] if block not in notes), words)
    yield from _relaxations(found.sensitivity, words)


def _relaxations(found: Relaxations, words: Words) -> Iterator[Part]:
    yield (
        f"As the model is stated, the answer for a new case is {number(round(found.answer, 12))}. "
        f"It was fitted again with each of {counted(len(found.relaxations), 'assumption')} relaxed."
    )
    rows: list[list[Cell]] = [
        [words.plain(each.label), each.answer, f"{each.move:+.3f}", f"{each.error:.3f}"]
        for each in found.relaxations
    ]
    yield from table(["change", "answer", "move", "Monte Carlo error"], rows)
    rows = [[words.plain(each.change), why] for each, why in found.skipped.items()]
    yield from table(["not tried", "why"], rows)


def _move(report: Report) -> str:
    learned = report.learned
    assert learned is not None
    before, now = (
        in_words(round(each.value, 14), each.likeliest)
        for each in (learned.unfitted.answer(), report.ranking.answer)
    )
    cases = f"Data on {counted(learned.cases.total, 'case')}"
    move = (
        f"left the answer at {now}" if before == now else f"moved the answer from {before} to {now}"
    )
    named = f" The case is {learned.case}, one of those, and its row counts only once."
    move += ", with the same findings" * bool(learned.study.findings)
    return f"{cases} {move}.{named * bool(learned.case)}"
