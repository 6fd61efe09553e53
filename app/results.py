"""The requests that are answered in a result's own words: plans, findings, fits and checks."""

import secrets
from dataclasses import dataclass

from dsep.app.desk import Desk, Fits, by_theory
from dsep.app.editing.fields import read
from dsep.app.passages import Passage, passages
from dsep.app.uploads import Upload
from dsep.design import Posterior, Study
from dsep.display import Block, Heading
from dsep.errors import DsepError

SEED = 1
"""That of the command line, so that both give the same figures."""


@dataclass(frozen=True)
class Fitted:
    """A fit in words, and the `ticket` by which later requests can use it."""

    ticket: str
    passages: list[Passage]


def plan(desk: Desk, text: str, budget: str, fit: str | None = None) -> list[Passage]:
    """The best plan within the budget typed, or with no limit."""
    study = desk.study(text, fit)
    return passages(study.plan(read_budget(budget), seed=SEED, progress=desk.progress).blocks())


def trace(desk: Desk, text: str, fit: str | None = None) -> list[Passage]:
    """The answer after each finding, and what the other clues could show."""
    return passages(desk.study(text, fit).trace().blocks())


def fit(desk: Desk, text: str, data: Upload) -> Fitted:
    """Learn from a file of cases, and estimate the study's queries."""
    fits: Fits = {}
    blocks: list[Block] = []
    with data.on_disk() as file:
        for name, study in by_theory(desk.study(text)).items():
            fits[name] = study.model.fit(file, seed=SEED, progress=desk.progress)
            blocks += [*_heading(name), *_fit_blocks(desk, study, fits[name])]
    desk.keep(ticket := secrets.token_hex(8), fits)
    return Fitted(ticket, passages(blocks))


def check(desk: Desk, text: str, fit: str) -> list[Passage]:
    """Check each theory against the data that it was fitted to."""
    from dsep.design import checks

    fits = desk.posteriors(fit, whole := desk.study(text))
    blocks: list[Block] = []
    for name, study in by_theory(whole).items():
        evaluation = checks.check(study, fits[name], seed=SEED, progress=desk.progress)
        blocks += [*_heading(name), *evaluation.blocks()]
    return passages(blocks)


def read_budget(typed: str) -> float | None:
    """A budget as it was typed. An empty field sets no limit."""
    if not typed.strip():
        return None
    if isinstance(budget := read(typed, "number"), str):
        raise DsepError("Type the budget as a number, such as 2.5, or leave it empty for no limit.")
    return float(budget)


def _fit_blocks(desk: Desk, study: Study, posterior: Posterior) -> list[Block]:
    """The estimates, and then the fit. Under one theory of several, the query may be trivial."""
    blocks = list(posterior.blocks())
    if study.theories or not study.query_names:
        return blocks
    estimates = posterior.estimates(study, progress=desk.progress).blocks()
    return [*(block for block in estimates if block not in blocks), *blocks]


def _heading(theory: str) -> list[Block]:
    return [Heading(f"Under {theory}")] if theory else []
