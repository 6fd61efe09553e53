"""Each of a study's rival theories, checked against the same data."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from dsep.design.checks.comparison import Comparison, ranked
from dsep.design.checks.independence import check_independencies
from dsep.design.checks.loo import leave_one_out
from dsep.design.checks.predictive import PredictiveChecks, predictive_checks
from dsep.design.checks.statements import IndependenceTests
from dsep.design.data.reading import Data
from dsep.design.seeds import Seed, generator
from dsep.design.sensitivity.rivals import as_study, theory_fits
from dsep.design.value.inquiry import Inquiry
from dsep.display import Block, Heading, Hint, Table
from dsep.errors import DsepError
from dsep.progress import Progress, as_progress, quietly
from dsep.results import Result, Row
from dsep.wording import advice, counted, listing


class TheoryVerdict(NamedTuple):
    """Whether each of the first three strategies finds fault with a theory, and in what words."""

    theory: str
    faulted: bool
    fails_independence: bool
    fails_replication: bool
    predicts_worse: bool
    conclusion: str


@dataclass(frozen=True, repr=False, eq=False)
class TheoryChecks(Result):
    """Each theory's own tests, by its name, and the `comparison` of them all."""

    row_type = TheoryVerdict

    independence: Mapping[str, IndependenceTests]
    predictive: Mapping[str, PredictiveChecks]
    comparison: Comparison

    def records(self) -> Iterator[TheoryVerdict]:
        """One row a theory, the one that predicts best first."""
        for entry in self.comparison.entries:
            tests, replicated = self.independence[entry.name], self.predictive[entry.name]
            faults = (bool(tests.failures), bool(replicated.failures), entry.is_clearly_worse)
            words = f"{tests.sentence()} {replicated.sentence()}"
            yield TheoryVerdict(entry.name, any(faults), *faults, words)

    def summary(self) -> Row:
        """The verdict, and the comparison."""
        comparison = {**self.comparison.summary(), "rows": list(self.comparison.rows())}
        return {"verdict": self.verdict(), "comparison": comparison}

    def verdict(self) -> str:
        """Which theories the data speak against."""
        cases = counted(self.comparison.best.loo.cases.total, "case")
        faulted = [f'"{each.theory}"' for each in self.records() if each.faulted]
        cleared = [f'"{each.theory}"' for each in self.records() if not each.faulted]
        if not faulted:
            return f"These {cases} show no fault in any theory, which is not to prove one."
        rest = f" They show no fault in {listing(cleared, last='or')}." * bool(cleared)
        return f"These {cases} speak against {listing(faulted)}.{rest}"

    def blocks(self) -> Iterator[Block]:
        """The verdict, each theory's tests in a few words, and the comparison."""
        yield self.verdict()
        yield Table(["theory", "its own tests"], [[r.theory, r.conclusion] for r in self.records()])
        pick = advice(command="--theory NAME", python="check(study.under(name), data)")
        yield Hint(f"For the whole check of one theory, use {pick}.")
        yield Heading("Leave-one-out")
        yield from self.comparison.blocks()


def check_theories(
    study: Inquiry,
    data: Data,
    *,
    level: float = 0.05,
    seed: Seed = 0,
    progress: Progress | bool = quietly,
) -> TheoryChecks:
    """Test each rival theory's independencies, replicate the data under each, and compare them."""
    progress = as_progress(progress)
    study, rng = as_study(study), generator(seed)
    if not study.has_rivals:
        raise DsepError("This study has no rival theories. Use check for its one model.")
    fits = theory_fits(study, data, seed=rng, progress=progress)
    return TheoryChecks(
        {n: check_independencies(f.model, f.cases, level=level, seed=rng) for n, f in fits.items()},
        {name: predictive_checks(fit, level=level, seed=rng) for name, fit in fits.items()},
        replace(ranked({n: leave_one_out(f) for n, f in fits.items()}), of_theories=True),
    )
