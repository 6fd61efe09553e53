"""What a model believes after seeing many cases."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from dsep.design.fitting.convergence import MIN_ESS, Convergence
from dsep.design.fitting.estimates import Estimate, Estimates, estimate
from dsep.design.fitting.fit import fitted_nodes, sample
from dsep.design.fitting.weights import observed, total_weight, weight_notes
from dsep.design.inference.draws import Draws
from dsep.design.seeds import Seed, generator
from dsep.design.value.case import ModelCase
from dsep.display import SHOWN_ROWS, Block, Table
from dsep.errors import DsepError
from dsep.files import FilePath
from dsep.progress import Progress, quietly
from dsep.results import Result, Row
from dsep.wording import counted, number

if TYPE_CHECKING:
    from dsep.design.checks.loo import LeaveOneOut
    from dsep.design.data.cases import Cases
    from dsep.design.data.reading import Data
    from dsep.design.studies.model import Model
    from dsep.design.studies.study import Study


@dataclass(frozen=True, repr=False, eq=False)
class Posterior(Result):
    """Joint `draws` of the shares, chain after chain, and the model and cases that they came from.

    `rhat` and `ess` are those of the slowest share. `seed` and `effort` serve any further sampling.

    >>> import pandas as pd
    >>> from dsep.design import Model
    >>> cases = pd.DataFrame({"X": [0, 1], "Y": [0, 1], "count": [20, 20]})
    >>> posterior = Model("X -> Y").fit(cases, seed=1)
    >>> round(posterior.query("Y[X=1] - Y[X=0]").mean, 1)
    0.9
    """

    model: Model
    cases: Cases
    draws: Draws
    chains: int
    rhat: float
    ess: float
    seed: int
    effort: float = 1

    @classmethod
    def read(cls, path: FilePath) -> Posterior:
        """Open a saved fit."""
        from dsep.design.fitting.saving import read_fit

        return read_fit(path)

    def save(self, path: FilePath) -> None:
        """Write the model, the data's counts and the draws to one file."""
        from dsep.design.fitting.saving import write_fit

        write_fit(self, path)

    def query(self, query: str, given: str | None = None) -> Estimate:
        """The query's average over cases where `given` holds, and its answer for one new case."""
        found = self.estimate(self.model.case(query, given))
        return replace(found, notes=tuple(weight_notes(self.model, self.cases)))

    def estimate(self, case: ModelCase, *, progress: Progress = quietly) -> Estimate:
        """Like `query`. Where these draws are too few for this question, it samples for longer."""

        def over(draws: Draws, chains: int) -> Estimate:
            return estimate(replace(case, draws=draws), chains, "posterior")

        def watch(draws: Draws, chains: int) -> Convergence:
            return over(draws, chains).convergence

        found = over(self.draws, self.chains)
        if found.convergence.shortfall() < 1:
            return found
        rng, effort = generator(self.seed), self.effort
        draws, chains, _ = sample(
            self.model, self.cases, rng, ess=MIN_ESS, effort=effort, watch=watch, progress=progress
        )
        return over(draws, chains)

    def estimates(self, study: Study, *, progress: Progress = quietly) -> Estimates:
        """The estimates of all of a study's queries."""
        posterior = self.under(study.model)
        study.case()
        cases = map(study.case, study.query_names)
        found = (posterior.estimate(case, progress=progress) for case in cases)
        return Estimates(study.query_names, tuple(found), self.cases.notes)

    def loo(
        self, *, refit: bool = False, seed: Seed = None, progress: Progress = quietly
    ) -> LeaveOneOut:
        """How well the model predicts each case from the others."""
        from dsep.design.checks.loo import leave_one_out

        return leave_one_out(self, refit=refit, seed=seed, progress=progress)

    def under(self, model: Model) -> Posterior:
        """This fit for a model that differs only in such things as labels, costs and sources."""
        from dsep.design.fitting.matching import difference

        if (found := difference(self.model, model)) is not None:
            raise DsepError(f"This fit is of another model: {found}. Fit the data again.")
        return replace(self, model=model)

    def to_arviz(self) -> dict[str, Any]:
        """The arguments with which `arviz.from_dict(**...)` makes its data set of the draws."""
        from dsep.design.fitting.saving import arviz_arguments

        return arviz_arguments(self)

    @property
    def columns(self) -> Sequence[str]:
        """The keys of each row."""
        return ("node", "label", "observed", "prior_weight", "shares")

    def rows(self) -> Iterator[Row]:
        """For each node, the cases that show it beside the cases that its prior is worth."""
        for name, node in self.model.nodes.items():
            drawn = "prior" if name in self.draws.shares else "held fixed"
            yield {
                "node": name,
                "label": node.spec.label or name,
                "observed": self._observed[name],
                "prior_weight": total_weight(self.model, name),
                "shares": "fitted" if name in self._fitted else drawn,
            }

    def summary(self) -> Row:
        """The size of the data and of the sample, and how well the chains converged."""
        return {
            "cases": self.cases.total,
            "patterns": len(self.cases.patterns),
            "draws": self.draws.count,
            "chains": self.chains,
            "rhat": self.rhat,
            "ess": self.ess,
            "notes": self.cases.notes,
        }

    def sentence(self) -> str:
        """What was fitted, and how well."""
        return (
            f"Fitted to {counted(self.cases.total, 'case')}: {counted(self.draws.count, 'draw')} "
            f"from {self.chains} chains, with R-hat at most {self.rhat:.3f} and an effective "
            f"sample size of at least {number(self.ess)}."
        )

    def caveat(self) -> str:
        """What to say beside any result that was computed from these draws."""
        return (
            f"The shares were fitted to {counted(self.cases.total, 'case')}. The figures average "
            f"over {counted(self.draws.count, 'draw')}, so each has a Monte Carlo error: for a "
            f"chance, at most {0.5 * self.ess**-0.5:.1g}."
        )

    def blocks(self) -> Iterator[Block]:
        """The fit in a sentence, how the data were read, and each node's data beside its prior."""
        yield self.sentence()
        yield from self.cases.notes
        rows = [
            [self.model.nodes[row["node"]].title, *(row[key] for key in self.columns[2:])]
            for row in self.rows()
        ]
        headers = ("node", "cases observed", "prior weight", "shares")
        yield Table(headers, rows[:SHOWN_ROWS], len(rows[SHOWN_ROWS:]))

    @cached_property
    def _observed(self) -> Counter[str]:
        return observed(self.cases)

    @cached_property
    def _fitted(self) -> frozenset[str]:
        return frozenset(fitted_nodes(self.model, self.cases))


def fit(
    model: Model,
    data: Data,
    *,
    seed: Seed = None,
    ess: int = MIN_ESS,
    effort: float = 1,
    progress: Progress = quietly,
) -> Posterior:
    """Read the data, and sample until the chains have converged. See `Model.fit`."""
    from dsep.design.data.reading import read_cases

    if not ess >= MIN_ESS:
        raise DsepError(f"ess must be at least {MIN_ESS:,}: fewer draws are not to be trusted.")
    if not 0 < effort <= 1e6:
        raise DsepError("effort must be above 0, and at most a million. The default is 1.")
    cases = read_cases(model, data)
    own_seed = int(generator(seed).integers(2**53))
    rng = generator(own_seed)
    draws, chains, found = sample(model, cases, rng, ess=int(ess), effort=effort, progress=progress)
    return Posterior(model, cases, draws, chains, found.rhat, found.ess, own_seed, effort)
