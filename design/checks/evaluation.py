"""All four strategies at once, under a verdict in words."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from dsep.design.checks.comparison import Comparison, gap, ranked
from dsep.design.checks.independence import check_independencies
from dsep.design.checks.loo import leave_one_out
from dsep.design.checks.predictive import PredictiveChecks, predictive_checks
from dsep.design.checks.statements import IndependenceTests
from dsep.design.checks.statistics import Function
from dsep.design.data.reading import Data, read_cases
from dsep.design.fitting.fit import Fit
from dsep.design.model.causal import CausalModel
from dsep.design.seeds import Seed, generator
from dsep.design.sensitivity.alternatives import AS_STATED, SideBySide, side_by_side
from dsep.design.sensitivity.assumptions import Assumption
from dsep.design.sensitivity.numbers import numbers
from dsep.design.sensitivity.ranges import Bounds, bounds
from dsep.design.sensitivity.relaxing import (
    REFITTED,
    Relaxations,
    from_fits,
    nearest,
)
from dsep.design.sensitivity.rivals import (
    Alternative,
    as_study,
    check_named,
    fitted,
    observed,
    theories_of,
)
from dsep.design.sensitivity.variants import refitted
from dsep.design.value.inquiry import Inquiry
from dsep.display import Block, Heading, Table
from dsep.errors import DsepError
from dsep.progress import Progress, as_progress, quietly
from dsep.results import Result, Row
from dsep.wording import counted, listing

TITLES = ("Conditional independence", "Bayesian p-values", "Leave-one-out", "Sensitivity")


class Strategy(NamedTuple):
    """A row of an `Evaluation`. Whether it `finds_fault` is None if it could test nothing."""

    strategy: str
    finds_fault: bool | None
    conclusion: str


@dataclass(frozen=True, repr=False, eq=False)
class Evaluation(Result):
    """The result of each strategy. In `comparison`, the model itself is called "as stated".

    `sensitivity` is None without a query, and `bounds` without ranges. `skipped` are the
    relaxations that could not be fitted.
    """

    row_type = Strategy

    independence: IndependenceTests
    predictive: PredictiveChecks
    comparison: Comparison
    sensitivity: Relaxations | SideBySide | None
    bounds: Bounds | None
    posterior: Fit
    skipped: Mapping[str, str]

    @property
    def faults(self) -> tuple[bool, bool, bool]:
        """Whether each of the first three strategies finds fault. The fourth judges nothing."""
        is_beaten = self.comparison[AS_STATED].is_clearly_worse
        return bool(self.independence.failures), bool(self.predictive.failures), is_beaten

    @property
    def too_heavy(self) -> tuple[str, ...]:
        """Where no independence fails, the nodes whose prior weight may account for the faults.

        A weight w pulls a chance by up to w / n, which then exceeds its sampling error of 1 / √n.
        """
        if self.independence.failures or not any(self.faults):
            return ()
        seen, nodes = observed(self.posterior.cases), self.posterior.model.nodes
        return tuple(name for name, n in seen.items() if nodes[name].prior_weight > 2 * n**0.5)

    def records(self) -> Iterator[Strategy]:
        """One row a strategy."""
        independence, predictive, is_beaten = self.faults
        is_tested = independence or bool(self.independence.having("passed"))
        faults = (
            independence if is_tested else None,
            predictive,
            is_beaten if self._rivals else None,
            None,
        )
        sensitivity = self.sensitivity.sentence() if self.sensitivity else "There is no query."
        sentences = (
            self.independence.sentence(),
            self.predictive.sentence(),
            self._standing(),
            sensitivity,
        )
        return map(Strategy, TITLES, faults, sentences)

    def summary(self) -> Row:
        """The verdict, and each strategy's whole result."""
        names = ("independence", "predictive", "comparison", "sensitivity", "bounds")
        parts: dict[str, Result | None] = {name: getattr(self, name) for name in names}
        whole = {
            name: part and {**part.summary(), "rows": list(part.rows())}
            for name, part in parts.items()
        }
        return {
            "verdict": self.verdict(),
            "faulted": any(self.faults),
            "too_heavy": self.too_heavy,
            **whole,
            "skipped": self.skipped,
        }

    def verdict(self) -> str:
        """What the checks come to, and what to try."""
        cases = counted(self.posterior.cases.total, "case")
        failures, unusual = self.independence.failures, self.predictive.failures
        if not any(self.faults):
            untested = len(self.independence.having("untestable"))
            but = f" But they cannot test {untested:,} of its independencies." * bool(untested)
            model, seen = self.posterior.model, observed(self.posterior.cases)
            if blank := [n for n in model.nodes if n not in seen and n not in model.graph.latent]:
                but += f" They hold no data on {listing(blank)}."
            return f"These {cases} show no fault in the model, which is not to prove it.{but}"
        charges = [f"they contradict its claim that {each.words}" for each in failures[:1]]
        charges += [f"it cannot reproduce the {each.title}" for each in unusual[:1]]
        charges += [f'"{self.comparison.best.name}" predicts them clearly better'] * self.faults[2]
        verdict = f"These {cases} speak against the model: {'; '.join(charges)}."
        if failures and (repairs := failures[0].repairs):
            places = {each.name: at for at, each in enumerate(self.comparison.entries)}
            repair = min(repairs, key=lambda link: places.get(f"add {link}", len(places)))
            verdict += f" Consider adding {repair}, and test the amended model on other cases."
        if self.too_heavy:
            verdict += (
                f" The prior weight of {listing(self.too_heavy)} may be to blame, and not the "
                "arrows: so few cases cannot outweigh it."
            )
        return verdict

    def blocks(self) -> Iterator[Block]:
        """The verdict, each strategy's conclusion, and then their details."""
        yield self.verdict()
        if self.sensitivity:
            yield self.sensitivity.sentence()
        yield Heading(f"1. {TITLES[0]}")
        yield from self.independence.blocks()
        yield Heading(f"2. {TITLES[1]}")
        yield from (b for b in self.predictive.blocks() if b not in self.predictive.notes)
        yield Heading(f"3. {TITLES[2]}")
        yield self._standing()
        said = (self.comparison.sentence(), *self.posterior.cases.notes)
        yield from (block for block in self.comparison.blocks() if block not in said)
        if self.skipped and not self.sensitivity:
            yield Table(["not tried", "why"], list(self.skipped.items()))
        yield Heading(f"4. {TITLES[3]}")
        if self.sensitivity:
            yield from self.sensitivity.blocks()
        else:
            yield "There is no query whose answer could move."
        if self.bounds:
            yield f"Leaving the data aside: {self.bounds.sentence()}"

    @property
    def _rivals(self) -> int:
        return len(self.comparison.entries) - 1

    def _standing(self) -> str:
        """Where the model itself stands among its rivals."""
        own, best = self.comparison[AS_STATED], self.comparison.best
        rivals = counted(self._rivals, "other model")
        if not self._rivals:
            return "No other model was fitted, so there is none to compare with."
        if own is best:
            return f"The model predicts the cases left out better than {rivals}."
        lead = f'"{best.name}" leads it {gap(own)}'
        if own.is_clearly_worse:
            return f"Set against {rivals}, the model predicts clearly worse than the best: {lead}."
        return f"Set against {rivals}, the model is not clearly beaten: {lead}."


def check(
    study: Inquiry | CausalModel,
    data: Data | Fit,
    *,
    rivals: Mapping[str, Alternative] | None = None,
    statistics: Mapping[str, Function] | None = None,
    level: float = 0.05,
    most: int | None = None,
    seed: Seed = 0,
    progress: Progress | bool = quietly,
) -> Evaluation:
    """Test the independencies, fit, replicate the data, and set the model against others.

    The others are the named `rivals` or else its `most` nearest relaxations, led by those that
    would repair a failed independence. `data` may be a fit of this model that is already made.

    >>> from dsep.design import Model
    >>> data = Model("X -> Y; M").keep("Y", "Y = X").simulate(60, seed=1)
    >>> check(Model("X -> M -> Y"), data, most=1).faults
    (True, True, True)
    """
    progress = as_progress(progress)
    study = as_study(study).replace(draws=None)
    if study.has_rivals:
        raise DsepError(
            "This checks one model. Use check_theories for all of a study's rivals, or pick one "
            "with study.under(name)."
        )
    model, rng = study.model, generator(seed)
    if rivals:
        if most is not None:
            raise DsepError(
                "Named rivals take the place of relaxations. Give rivals or most, not both."
            )
        check_named(rivals)
        if AS_STATED in rivals:
            raise DsepError(f'"{AS_STATED}" is the name of the model itself. Rename that rival.')
    if isinstance(data, Fit):
        data = data.under(model)
    cases = data.cases if isinstance(data, Fit) else read_cases(model, data)
    independence = check_independencies(model, cases, level=level, seed=rng)
    cures = (link for failure in independence.failures for link in failure.links[:3])
    chosen, is_complete = nearest(study, 0 if rivals else REFITTED if most is None else most, cures)

    own, source = (data, None) if isinstance(data, Fit) else (model, data)
    named = {AS_STATED: own, **(rivals or {})}
    fits = fitted(named, source if rivals else cases, seed=rng, progress=progress)
    posterior = fits[AS_STATED]
    predictive = predictive_checks(posterior, statistics, level=level, seed=rng)
    loos, skipped = {name: leave_one_out(fit) for name, fit in fits.items()}, {}
    own_fit = dict.fromkeys(theories_of(study), posterior)

    def looser() -> Iterator[tuple[Assumption, Fit | str]]:
        """One fit at a time, since each may take a gigabyte."""
        for each, fit in refitted(own_fit, chosen, rng, progress):
            if isinstance(fit, str):
                skipped[each.change] = fit
            else:
                loos[each.change] = leave_one_out(fit)
            yield each, fit

    sensitivity: Relaxations | SideBySide | None = None
    if not study.query_names:
        deque(looser(), maxlen=0)
    elif rivals:
        sensitivity = side_by_side(study, {n: _fitted(named[n], fit) for n, fit in fits.items()})
    else:
        sensitivity = from_fits(study, own_fit, looser(), is_complete)
    has_ranges = study.query_names and any(each.ends for each in numbers(study).values())
    limits = bounds(study, seed=rng) if has_ranges else None
    return Evaluation(
        independence, predictive, ranked(loos), sensitivity, limits, posterior, skipped
    )


def _fitted(rival: Alternative, fit: Fit) -> Inquiry:
    return as_study(rival).replace(draws=fit.draws)
