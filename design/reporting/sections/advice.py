"""The one advice, which is the plan's; the form to follow it by; and what each clue could show."""

from collections.abc import Iterator
from dataclasses import replace

from dsep.design.ranking.ranking import Ranking
from dsep.design.reporting.parts import Figure, Form, Part, in_plain_words, left_out, table
from dsep.design.reporting.report import Missing, Report
from dsep.design.reporting.sections import data
from dsep.design.reporting.words import Words
from dsep.design.tracing.ceiling import Ceiling
from dsep.design.value.answers import Answer
from dsep.design.value.losses import LOSSES
from dsep.design.value.standings import in_cell
from dsep.display import Cell, Table
from dsep.wording import listing, number, percent

FOR_THE_AUTHOR = " State your own under "
"""From here on, a note shows what to type into the study file."""


def summary(report: Report, words: Words) -> Iterator[Part]:
    """What to do, and where things stand."""
    yield words.plain(recommendation(report))
    yield from answers(report, words)
    yield from caveats(report, words)


def recommendation(report: Report) -> str:
    """The plan's or, where none could be made, the ranking's."""
    return (report.ranking if isinstance(report.plan, Missing) else report.plan).recommendation()


def answers(report: Report, words: Words) -> Iterator[Part]:
    """The answer to each query, and the chance of each value where one figure does not say all."""
    first, *others = report.answers.answers
    yield words.answer(first)
    if first.chances:
        rows = [(words.title(name), chance) for name, chance in first.chances.items()]
        yield from table([words.query(first.case), "chance"], rows)
    elif not (first.is_yes_no or first.settled):
        yield from table(["value", "chance"], first.distribution)
    for name, each in zip(report.answers.names[1:], others, strict=True):
        yield f"{name}: {words.answer(each)}"


def caveats(report: Report, words: Words) -> Iterator[Part]:
    """What must stand beside the answer: the data's part in it, the registration, and its notes."""
    yield from data.summary(report, words)
    if report.changes:
        yield report.changes.verdict()
    notes = dict.fromkeys(note for each in report.answers.answers for note in each.notes)
    yield from (words.labelled(note.partition(FOR_THE_AUTHOR)[0]) for note in notes)


def plan(report: Report, words: Words) -> Iterator[Part]:
    """The plan in words and as a tree. After findings, also the most that more could show."""
    if isinstance(plan := report.plan, Missing):
        yield from [recommendation(report)] * bool(report.trace)
        yield left_out(plan)
        return
    advised, *trust = plan.conclusion()
    opening = [advised] if report.trace else []  # otherwise the report opens with it
    yield from in_plain_words([*opening, *plan.particulars(), *trust], words)
    if plan.tree.clue is not None:
        problem = replace(plan.problem, answer=worded(plan.answer, words))
        yield "In the figures, 1 stands for yes or found, and 0 for no or not there."
        yield Figure("plan", "The plan as a tree of searches", replace(plan, problem=problem))
    if report.trace and not plan.answer.settled:
        yield _ceiling(report.trace.ceiling, words)


def _ceiling(found: Ceiling, words: Words) -> str:
    what = f"the chance of {words.title(found.of)}" if found.of else "the answer"
    if not found.findings:
        return f"No finding that is left can raise {what}. {found.reason}".strip()
    claims = listing((words.claim(clue, [to]) for clue, to in found.findings.items()), limit=6)
    most = "" if found.proven else ", or higher, since not all could be tried"
    return (
        f"With no limit on cost, the best further findings would raise {what} to "
        f"{number(found.value)}{most}: if {claims}. {found.reason}"
    ).strip()


def form(report: Report, words: Words) -> Iterator[Part]:
    """Every clue that is left, to be ticked."""
    if isinstance(guide := report.guide, Missing):
        yield left_out(guide)
    elif guide.clues:
        rows: list[list[Cell]] = []
        for clue in map(guide.plan.problem.case.clues.__getitem__, guide.clues):
            options = "\n".join(f"☐ {text}" for text in words.options(clue.name).values())
            rows.append([clue.title, words.cost(clue.name), options, ""])
        yield Form(guide, Table(["clue", "cost", "what turned up", "date, source and note"], rows))


def robustness(report: Report) -> Iterator[Part]:
    """The recommended plan, at other shares."""
    if isinstance(found := report.robustness, Missing):
        yield left_out(found)
    elif found is not None:
        yield from (block for block in found.blocks() if isinstance(block, str | Table))


def clues(report: Report, words: Words) -> Iterator[Part]:
    """What each clue would show if it were the only one sought. This gives no advice."""
    ranking = report.ranking
    if useful := [score for score in ranking.scores if score.learning]:
        yield (
            f"A clue's learning is the share of {LOSSES[ranking.loss]} that it is expected to "
            "remove if nothing else is looked for. The plan weighs clues together, and against "
            "their costs, so it need not follow this order."
        )
        yield Figure(
            "clues",
            "Each clue's learning, and the answer after each finding",
            retold(ranking, words),
        )
        rows: list[list[Cell]] = []
        for score in useful:
            lead: list[Cell] = [ranking.title(score), percent(score.learning), score.cost]
            for each in score.findings:
                found = words.finding(score.clues[0], each.found[0])
                answer = in_cell(round(each.answer, 14), each.likeliest)
                rows.append([*lead, found, each.chance, answer])
                lead = ["", "", None]
        yield from table(["clue", "learning", "cost", "finding", "its chance", "answer then"], rows)
    idle = [score for score in ranking.scores if not score.learning]
    why = [[ranking.title(score), words.plain(ranking.reason(score))] for score in idle]
    yield from table(["clue", "why it teaches nothing on its own"], why)


def worded(answer: Answer, words: Words) -> Answer:
    """The same answer, with words for the notation that a figure would quote."""
    return replace(answer, query=words.query(answer.case), given=words.given(answer.case))


def retold(ranking: Ranking, words: Words) -> Ranking:
    """The same ranking, with its answer `worded`."""
    return replace(ranking, answer=worded(ranking.answer, words))
