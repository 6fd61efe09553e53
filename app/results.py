"""The requests that are answered in a result's own words: plans, findings, fits and checks."""

import secrets
from dataclasses import dataclass
from typing import Any

from dsep.app.desk import Desk, Fits, by_theory
from dsep.app.editing.fields import read
from dsep.app.passages import Passage, passages
from dsep.app.uploads import Upload
from dsep.design import Posterior, Study
from dsep.design.planning.plans import Plan
from dsep.display import Block, Heading
from dsep.errors import DsepError
from dsep.progress import Progress

SEED = 1
"""That of the command line, so that both give the same figures."""


@dataclass(frozen=True)
class Terms:
    """As they were typed: the budget, and the chance at which to stop. Either may be empty."""

    budget: str = ""
    until: str = ""

    def options(self) -> dict[str, Any]:
        """The keywords of a plan that they state."""
        stated = {key: read(typed, "number") for key, typed in vars(self).items() if typed.strip()}
        for value in stated.values():
            if isinstance(value, str):
                raise DsepError(f'"{value}" is no number. Type one such as 0.9, or leave it empty.')
        return stated

    def plan(self, study: Study, progress: Progress) -> Plan:
        """The best plan."""
        return study.plan(**self.options(), seed=SEED, progress=progress)


@dataclass(frozen=True)
class Fitted:
    """A fit in words, and the `ticket` by which later requests can use it."""

    ticket: str
    passages: list[Passage]


def plan(desk: Desk, text: str, terms: Terms, fit: str | None = None) -> list[Passage]:
    """The best plan on these terms."""
    return passages(terms.plan(desk.study(text, fit), desk.progress).blocks())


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


def _fit_blocks(desk: Desk, study: Study, posterior: Posterior) -> list[Block]:
    """The estimates, and then the fit. Under one theory of several, the query may be trivial."""
    blocks = list(posterior.blocks())
    if study.theories or not study.query_names:
        return blocks
    estimates = posterior.estimates(study, progress=desk.progress).blocks()
    return [*(block for block in estimates if block not in blocks), *blocks]


def _heading(theory: str) -> list[Block]:
    return [Heading(f"Under {theory}")] if theory else []
