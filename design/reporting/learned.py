"""What a report takes from many cases: the fitted study, the answer before, and the checks."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from dsep.design.seeds import Seed
from dsep.design.studies.study import Study
from dsep.errors import DsepError
from dsep.progress import Progress

if TYPE_CHECKING:
    from dsep.design.checks import Evaluation, TheoryChecks
    from dsep.design.data.cases import Cases
    from dsep.design.data.reading import Data
    from dsep.design.fitting.estimates import Estimates
    from dsep.design.studies.posterior import Posterior


@dataclass(frozen=True, eq=False)
class Learned:
    """The `study` with the draws that the `data` gave it, and about their named `case`, if any.

    Rival theories are each fitted, and have no one `posterior`.
    """

    study: Study
    data: Data | Posterior
    cases: Cases
    posterior: Posterior | None
    case: str | None = None

    @classmethod
    def of(
        cls,
        study: Study,
        data: Data | Posterior | None,
        case: str | None,
        seed: Seed,
        progress: Progress,
    ) -> Learned | None:
        """Fit `study` to any `data`, unless those are a fit already."""
        if data is None:
            if case is not None:
                raise DsepError("A named case is a row of the data, and there are no data.")
            return None
        from dsep.design.data.reading import read_cases
        from dsep.design.studies.posterior import Posterior

        if isinstance(data, Posterior):
            posterior = data.under(study.model)
        else:
            cases = read_cases(study.case().models[0].model, data)
            case = case and cases.known(case)  # before the work of fitting
            if study.has_rivals:
                fitted = study.fit(data, case=case, seed=seed, progress=progress)
                return cls(fitted, data, cases, None, case)
            posterior = study.model.fit(cases, seed=seed, progress=progress)
        fitted = posterior.informing(study) if case is None else posterior.study_of(study, case)
        return cls(fitted, posterior, posterior.cases, posterior, case)

    @property
    def unfitted(self) -> Study:
        """The same question, on the stated beliefs alone."""
        return self.study.replace(draws=None)

    def estimates(self, seed: Seed) -> Estimates | None:
        """Each query's average in the population, before the data and after."""
        from dsep.design.fitting.estimates import prior_estimates

        if self.posterior is None:
            return None
        study = self.unfitted.replace(findings={})
        return prior_estimates(study, seed=seed) + self.posterior.estimates(study)

    def checks(self, seed: Seed, progress: Progress) -> Evaluation | TheoryChecks:
        """The model, or each rival theory, set against the data."""
        from dsep.design.checks import check, check_theories
        from dsep.design.studies.posterior import Posterior

        if isinstance(self.data, Posterior):
            return check(self.unfitted, self.data, seed=seed, progress=progress)
        return check_theories(self.unfitted, self.data, seed=seed, progress=progress)
