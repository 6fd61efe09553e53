"""A query's answer when the shares are uncertain: for the population, and for one case."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from dsep.design.arrays import Floats
from dsep.design.fitting.convergence import Convergence, diagnose
from dsep.design.inference.draws import draw_prior
from dsep.design.query.expressions import Apply, Constant
from dsep.design.query.grammar import spoken
from dsep.design.query.variables import spelled
from dsep.design.seeds import Seed
from dsep.design.value.case import ModelCase
from dsep.design.value.inquiry import Inquiry
from dsep.display import Block, Table
from dsep.errors import DsepError
from dsep.results import Result, Row, columns_of, row_of
from dsep.wording import counted, listing, number

PRIOR_DRAWS = 4000


@dataclass(frozen=True, repr=False, eq=False)
class Estimate(Result):
    """`values` is the query's average over the cases where `given` holds, at each draw.

    `mean`, `sd` and the central 95% from `low` to `high` describe those. `case_level` is the answer
    for one new case, whose being as given also says something about the shares. Each `mcse` is a
    Monte Carlo standard error. `using` is "prior", or "posterior" from so many `cases`. `fixed`
    nodes were not drawn.
    """

    query: str
    given: str
    using: str
    mean: float
    sd: float
    low: float
    high: float
    mcse: float
    case_level: float
    case_level_mcse: float
    ess: float
    rhat: float
    values: Floats = field(repr=False)
    fixed: tuple[str, ...] = field(default=(), repr=False)
    cases: int = field(default=0, repr=False)

    @property
    def interval(self) -> tuple[float, float]:
        """The central 95% credible interval of the population answer."""
        return self.low, self.high

    @property
    def convergence(self) -> Convergence:
        """How well the draws of this query converged."""
        return Convergence(self.rhat, self.ess)

    def summary(self) -> Row:
        """The same figures as the row, and the number of cases behind them."""
        return {**row_of(self), "cases": self.cases}

    def sentence(self) -> str:
        """The population answer in words."""
        among = f"among cases where {spoken(self.given)}" if self.given else "in the population"
        using = f"posterior from {counted(self.cases, 'case')}" if self.cases else self.using
        return (
            f"On the {using}, {spoken(self.query)} averages {number(self.mean)} {among} "
            f"(sd {number(self.sd)}; 95% interval {number(self.low)} to {number(self.high)})."
        )

    def blocks(self) -> Iterator[Block]:
        """The population answer, the case-level one, and their Monte Carlo errors."""
        yield self.sentence()
        errors = f"{self.mcse:.2g}"
        if self.given:
            yield f"For one new case of that kind, the answer is {number(self.case_level)}."
            errors += f" on the average and {self.case_level_mcse:.2g} on the case"
        yield (
            f"The Monte Carlo error is {errors}, from {counted(len(self.values), 'draw')} "
            f"(effective sample size {number(self.ess)}, R-hat {self.rhat:.3f})."
        )
        if self.fixed:
            yield (
                f"The shares of {listing(self.fixed)} cannot be drawn and are held at their means, "
                "so the sd and the interval leave out any doubt about them."
            )


@dataclass(frozen=True, repr=False, eq=False)
class Estimates(Result):
    """Named queries side by side. `notes` say how the data were read."""

    names: tuple[str, ...]
    estimates: tuple[Estimate, ...]
    notes: tuple[str, ...] = ()

    def __add__(self, other: Estimates) -> Estimates:
        estimates = self.estimates + other.estimates
        return Estimates(self.names + other.names, estimates, self.notes + other.notes)

    @property
    def columns(self) -> Sequence[str]:
        """The keys of each row."""
        return ("name", *columns_of(Estimate))

    def rows(self) -> Iterator[Row]:
        """One row a query."""
        for name, each in zip(self.names, self.estimates, strict=True):
            yield {"name": name, **row_of(each)}

    def summary(self) -> Row:
        """The estimate of the first query."""
        return {**self.estimates[0].summary(), "notes": self.notes}

    def blocks(self) -> Iterator[Block]:
        """The first estimate in words, then all of them."""
        yield from self.estimates[0].blocks()
        if len(self.estimates) > 1:
            shown = ("name", "using", "mean", "sd", "low", "high", "case_level", "mcse")
            headers = (*shown[:4], "2.5%", "97.5%", "one case", "Monte Carlo error")
            yield Table(headers, [[row[column] for column in shown] for row in self.rows()])
        yield from self.notes


def estimate(case: ModelCase, chains: int, cases: int = 0) -> Estimate:
    """The answer over the draws of `case`: chain after chain, and fitted to so many `cases`."""
    assert case.draws is not None
    tables = case.tabulate()
    possible = np.isfinite(tables.log_evidence)
    values = tables.joint @ tables.values
    values[~possible] = values[possible].mean()  # shares so small that they round to 0
    found = diagnose(values.reshape(1, chains, -1))
    low, high = np.quantile(values[possible], [0.025, 0.975]).tolist()
    return Estimate(
        case.text,
        case.evidence.text,
        "posterior" if cases else "prior",
        mean=float(values.mean()),
        sd=float(values[possible].std()),
        low=low,
        high=high,
        mcse=float(case.draws.error(values)),
        case_level=float(tables.weights @ values),
        case_level_mcse=float(case.draws.error(values, tables.log_evidence)),
        ess=found.ess,
        rhat=found.rhat,
        values=values[possible],
        fixed=tuple(name for name in case.relevant() if name in case.draws.fixed),
        cases=cases,
    )


def prior_estimate(case: ModelCase, *, draws: int = PRIOR_DRAWS, seed: Seed = None) -> Estimate:
    """The answer over independent draws from the prior."""
    if draws < 100:
        raise DsepError("Ask for at least 100 draws.")
    drawn = draw_prior(case.model, draws - draws % 2, seed=seed, nodes=case.relevant())
    return estimate(replace(one_figure(case), draws=drawn), 2)


def prior_estimates(study: Inquiry, *, seed: Seed = None) -> Estimates:
    """The estimates of all of a study's queries, on the prior."""
    cases = figures_of(study)
    return Estimates(
        tuple(cases), tuple(prior_estimate(case, seed=seed) for case in cases.values())
    )


def figures_of(study: Inquiry) -> dict[str, ModelCase]:
    """A study's queries by name. One that asks which value holds has a figure for each value."""
    study.case()
    cases: dict[str, ModelCase] = {}
    for name in study.query_names:
        case = study.model_case(name)
        cases |= {f"{name}: {v}": _chance_of(case, v) for v in case.names or ()} or {name: case}
    return cases


def one_figure(case: ModelCase) -> ModelCase:
    """A case whose query has a mean. Of two named values, that is the chance of the second."""
    if not case.names:
        return case
    last = _chance_of(case, case.names[-1])
    if len(case.names) > 2:
        raise DsepError(
            f"{case.text} has named values, and so no average. Ask for one: {last.text}."
        )
    return last


def _chance_of(case: ModelCase, value: str) -> ModelCase:
    assert case.names
    query = Apply("==", (case.query, Constant(case.names.index(value))))
    return replace(case, query=query, names=None, text=f"{case.text}=={spelled(value)}")
