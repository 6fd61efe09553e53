"""All that a report says of a study, worked out before any of it is set on a page."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, TypeVar

import tomli

from dsep.design.planning.plans import Plan
from dsep.design.ranking.ranking import Ranking
from dsep.design.ranking.robustness import Robustness
from dsep.design.reporting.guide import Guide, field_guide
from dsep.design.seeds import Seed
from dsep.design.studies.study import Study
from dsep.design.tracing.trace import Trace
from dsep.design.value.answers import Answers
from dsep.design.views.description import Description
from dsep.design.views.nodal_types import NodalTypes
from dsep.errors import DsepError, LimitError
from dsep.progress import Progress, quietly

if TYPE_CHECKING:
    from dsep.design.checks import Evaluation
    from dsep.design.data.reading import Data
    from dsep.design.fitting.estimates import Estimates
    from dsep.design.studies.posterior import Posterior

MAX_NODES = 40
"""How many nodes' beliefs are put in words."""

_Part = TypeVar("_Part")


@dataclass(frozen=True)
class Missing:
    """Stands in for a part that is past one of its limits, so that the others are still given."""

    reason: str


@dataclass(frozen=True, eq=False)
class Learned:
    """What the data add: the fit, each query before and after it, and the checks of the model."""

    posterior: Posterior
    estimates: Estimates
    checks: Evaluation | Missing


@dataclass(frozen=True, eq=False)
class Report:
    """With data, all but the stated beliefs (`description`, `types`) rest on the posterior.

    `source` is the text of a study file that stands alone.
    """

    study: Study
    answers: Answers
    ranking: Ranking
    plan: Plan | Missing
    guide: Guide | Missing
    trace: Trace | None
    description: Description | Missing
    types: dict[str, NodalTypes | Missing]
    robustness: Robustness | Missing
    learned: Learned | None
    source: str


def compile_report(
    study: Study,
    data: Data | Posterior | None = None,
    *,
    budget: float | None = None,
    price: float | None = None,
    loss: str = "variance",
    seed: Seed = 0,
    source: str | None = None,
    progress: Progress = quietly,
) -> Report:
    """Rank, plan and test the advice; with `data` or a fit, after learning from them.

    `source` is the study's file. It is quoted, comments and all, if it says just what `study` does.

    >>> report = compile_report(Study.example("democracy"), budget=2.5)
    >>> report.ranking.best.clues, report.plan.tree.clue
    (('P',), 'M')
    """
    if not isinstance(study, Study):
        raise DsepError('A report is of a study. Read one first: Study.read("study.toml").')
    ranking = study.rank(1, budget=budget, loss=loss)  # bad options are refused before any fitting
    learned = None if data is None else _learned(study, data, seed, progress)
    if learned is not None:
        study = study.replace(draws=learned.posterior.draws)
        ranking = study.rank(1, budget=budget, loss=loss)
    model = study.model
    plan = _unless_too_large(
        lambda: study.plan(budget, price=price, loss=loss, seed=seed, progress=progress)
    )
    return Report(
        study,
        study.answers(),
        ranking,
        plan,
        plan if isinstance(plan, Missing) else _unless_too_large(lambda: field_guide(plan)),
        study.trace() if study.spec.findings else None,
        _unless_too_large(model.describe),
        {n: _unless_too_large(partial(model.types, n)) for n in model.graph.nodes[:MAX_NODES]},
        _unless_too_large(
            lambda: study.robustness(1, budget=budget, loss=loss, seed=seed, progress=progress)
        ),
        learned,
        source if source is not None and _states(source, study) else study.to_toml(),
    )


def _learned(study: Study, data: Data | Posterior, seed: Seed, progress: Progress) -> Learned:
    from dsep.design.checks import check
    from dsep.design.fitting.estimates import prior_estimates
    from dsep.design.studies.posterior import Posterior

    if isinstance(data, Posterior):
        posterior = data.under(study.model)
    else:
        posterior = study.model.fit(data, seed=seed, progress=progress)
    estimates = posterior.estimates(study) + prior_estimates(study, seed=seed)
    checks = _unless_too_large(lambda: check(study, posterior, seed=seed, progress=progress))
    return Learned(posterior, estimates, checks)


def _unless_too_large(work: Callable[[], _Part]) -> _Part | Missing:
    try:
        return work()
    except LimitError as error:
        return Missing(str(error))


def _states(source: str, study: Study) -> bool:
    """Whether `source` alone reads as `study`: options and other files may have added to it."""
    try:
        if "graph_file" in tomli.loads(source):
            return False
        return Study.parse(source).to_toml() == study.to_toml()
    except (DsepError, ValueError):
        return False
