"""The terms on which a plan is made, which a report and a registration both state."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

from dsep.design.planning.plans import Plan
from dsep.design.planning.problem import Problem
from dsep.design.seeds import Seed
from dsep.design.studies.study import Study
from dsep.progress import Progress, quietly


@dataclass(frozen=True)
class Terms:
    """The keywords of `Study.plan`."""

    budget: float | None = None
    price: float | None = None
    until: float | None = None
    loss: str = "variance"

    @classmethod
    def checked(cls, study: Study, **terms: Any) -> Terms:
        """Refuse terms that do not suit the study, before any long work on it."""
        Problem.of(study.case(), (), **terms)
        return cls(**terms)

    def plan(self, study: Study, seed: Seed, progress: Progress = quietly) -> Plan:
        """The study's best plan on these terms."""
        return study.plan(**vars(self), seed=seed, progress=progress)

    def after(self, spent: float) -> Terms:
        """The same terms, with the budget that is left once so much is `spent`."""
        return self if self.budget is None else replace(self, budget=max(self.budget - spent, 0))
