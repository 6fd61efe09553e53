"""A paragraph on the method, to go into a paper."""

import datetime
from collections.abc import Iterator

import dsep
from dsep.design.query.expressions import outcomes
from dsep.design.query.grammar import quoted
from dsep.design.query.variables import spelled
from dsep.design.reporting.parts import Part
from dsep.design.reporting.report import Missing, Report
from dsep.design.reporting.words import Words
from dsep.design.value.losses import LOSSES
from dsep.wording import counted


def methods(report: Report, words: Words) -> Iterator[Part]:
    """What was done, when and with what; and how to read the query as the study writes it."""
    yield " ".join(_sentences(report))
    case = report.study.case()
    said = f"In the study file, the query is written {case.text}."
    for outcome in outcomes(case.models[0].query):
        match outcome.world:
            case [(name, int(level))]:
                value = spelled(words.clues[name].variable.values[level])
                said += (
                    f" There, {quoted(outcome.node)}[{quoted(name)}={value}] is what "
                    f"{words.title(outcome.node)} would be if {words.title(name)} were set to "
                    f"{value}."
                )
                break
    yield said


def long_date(day: datetime.date, month: str = "%B") -> str:
    """A date that nobody can misread.

    >>> long_date(datetime.date(2027, 3, 1))
    '1 March 2027'
    """
    return f"{day.day} {day:{month} %Y}"


def _sentences(report: Report) -> Iterator[str]:
    study, answer = report.study, report.ranking.answer
    yield (
        "This study uses Bayesian process tracing with causal models (Humphreys and Jacobs, "
        "Integrated Inferences, Cambridge University Press, 2023)."
    )
    if study.has_rivals:
        yield f"It weighs {len(answer.case.theories)} rival theories, of which one is true."
    else:
        graph = study.model.graph
        size = f"{counted(len(graph.nodes), 'node')} and {counted(len(graph.edges), 'arrow')}"
        yield f"The theory is a causal graph of {size}, with beliefs about each node's responses."
    if report.learned:
        cases = counted(report.learned.cases.total, "case")
        yield f"The beliefs were updated on {cases} by Markov chain Monte Carlo."
    known = "what is given of the case"
    if study.findings:
        known += f" and on the results of {counted(len(study.findings), 'search', 'searches')}"
    how = f"has a Monte Carlo error of {answer.error:.2g}" if answer.error else "is exact"
    yield f"The answer conditions on {known} by Bayes' rule and, given the beliefs, {how}."
    if not isinstance(plan := report.plan, Missing) and plan.tree.clue is not None:
        proof = "It is proven to be the best" if plan.optimal else "It is the best that was found"
        yield (
            f"The plan chooses each search, in the light of the earlier ones, to reduce "
            f"{LOSSES[plan.problem.loss]}. {proof}{plan.problem.terms()}."
        )
    if report.changes:
        registration = report.changes.registration
        day = long_date(datetime.date.fromisoformat(registration.date))
        yield f"The study was registered on {day}, with the SHA-256 digest {registration.digest}."
    yield f"All figures were computed on {long_date(report.date)} with dsep {dsep.__version__}."
