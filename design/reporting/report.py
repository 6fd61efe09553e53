"""All that a report says of a study, worked out before any of it is put in words."""

from __future__ import annotations

import datetime
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from dsep.design.limits import MAX_TIPPED_NUMBERS
from dsep.design.planning.plans import Plan
from dsep.design.ranking.ranking import Ranking
from dsep.design.reporting.changes import Changes
from dsep.design.reporting.guide import Guide, field_guide
from dsep.design.reporting.learned import Learned
from dsep.design.reporting.plan_robustness import PlanRobustness, plan_robustness
from dsep.design.reporting.registration import Registration, data_in_brief
from dsep.design.reporting.source import StudyText
from dsep.design.reporting.terms import Terms
from dsep.design.seeds import Seed
from dsep.design.sensitivity.numbers import numbers
from dsep.design.sensitivity.tipping import TippingPoints, tipping_points
from dsep.design.studies.study import Study
from dsep.design.tracing.trace import Trace
from dsep.design.value.answers import Answers
from dsep.design.views.description import Description, describe
from dsep.errors import DsepError, LimitError
from dsep.files import FilePath
from dsep.progress import Progress, as_progress

if TYPE_CHECKING:
    from dsep.design.checks import Evaluation, TheoryChecks
    from dsep.design.data.reading import Data
    from dsep.design.fitting.estimates import Estimates
    from dsep.design.studies.posterior import Posterior


_Part = TypeVar("_Part")


@dataclass(frozen=True)
class Missing:
    """Stands in for a part that is past one of its limits, so that the others are still given."""

    reason: str


@dataclass(frozen=True, eq=False)
class Report:
    """A part that does not apply is None: `trace` and `tipping` need findings, and so on.

    With data, all but the stated beliefs (each theory's `descriptions`) rest on the posterior.
    """

    study: Study
    text: StudyText
    date: datetime.date
    answers: Answers
    ranking: Ranking
    plan: Plan | Missing
    guide: Guide | Missing
    robustness: PlanRobustness | Missing | None
    descriptions: dict[str, Description | Missing]
    trace: Trace | None
    tipping: TippingPoints | Missing | None
    changes: Changes | None
    learned: Learned | None
    estimates: Estimates | Missing | None
    checks: Evaluation | TheoryChecks | Missing | None


def compile_report(
    study: Study,
    data: Data | Posterior | None = None,
    *,
    case: str | None = None,
    registration: Registration | FilePath | None = None,
    seed: Seed = 0,
    source: str | None = None,
    folder: FilePath = ".",
    progress: Progress | bool = False,
    **terms: Any,
) -> Report:
    """Answer, plan and test the plan; with `data` or a fit, after learning from them.

    `terms` are those of `Study.plan`: by default, what is left of a `registration`'s. `case` names
    a row of the data. `source` is the text of the study's file, which lies in `folder`. It is
    kept, comments and all, if it says just what `study` does.

    >>> report = compile_report(Study.example("democracy"), budget=2.5)
    >>> report.ranking.best.clues, report.plan.tree.clue, report.robustness.advice.clues
    (('P',), 'M', ('M',))
    """
    if not isinstance(study, Study):
        raise DsepError('A report is of a study. Read one first: Study.read("study.toml").')
    terms = {key: value for key, value in terms.items() if value is not None}
    stated, progress, agreed = study, as_progress(progress), Terms.checked(study, **terms)
    if registration is not None and not isinstance(registration, Registration):
        registration = Registration.read(registration)
    learned = Learned.of(study, data, case, seed, progress)
    changes = None
    if registration is not None:
        changes = Changes(registration, stated, data_in_brief(learned))
        agreed = replace(changes.terms_left, **terms)
    study = learned.study if learned else study
    ranking = study.rank(1, loss=agreed.loss)
    plan = _unless_too_large(lambda: agreed.plan(study, seed, progress))
    guide: Guide | Missing
    robustness = None
    if isinstance(plan, Missing):
        guide = plan
    else:
        guide = _unless_too_large(partial(field_guide, plan, seed=seed))
        if plan.tree.clue is not None:
            test = partial(plan_robustness, study, plan, ranking, agreed)
            robustness = _unless_too_large(lambda: test(seed=seed, progress=progress))
    return Report(
        study,
        StudyText.of(stated, source, folder).about(learned.case if learned else None),
        datetime.date.today(),
        study.answers(),
        ranking,
        plan,
        guide,
        robustness,
        {
            name: _unless_too_large(partial(describe, under.model))
            for name, (_, under) in study.case().theories.items()
            if under.model.nodes
        },
        study.trace() if study.findings else None,
        _unless_too_large(lambda: _tipping(study, progress)) if study.findings else None,
        changes,
        learned,
        _unless_too_large(partial(learned.estimates, seed)) if learned else None,
        _unless_too_large(partial(learned.checks, seed, progress)) if learned else None,
    )


def _tipping(study: Study, progress: Progress) -> TippingPoints | None:
    count = sum(each.is_stated for each in numbers(study).values())
    if count > MAX_TIPPED_NUMBERS:
        raise LimitError(
            f"The study states {count:,} numbers, and a report moves up to {MAX_TIPPED_NUMBERS}."
        )
    return tipping_points(study, progress=progress) if count else None


def _unless_too_large(work: Callable[[], _Part]) -> _Part | Missing:
    try:
        return work()
    except LimitError as error:
        return Missing(str(error))
