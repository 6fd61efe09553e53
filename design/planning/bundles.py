"""Bundles: fixed lists of clues, all to be looked for whatever turns up."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from dsep.design.planning.lattice import Lattice
from dsep.design.planning.problem import Problem
from dsep.design.value.answers import Answer
from dsep.design.value.losses import LOSSES, NEGLIGIBLE
from dsep.design.value.sets import ceiling
from dsep.display import Block, Table
from dsep.results import Result, Row
from dsep.wording import number, percent

PROOF = ("optimal", "bound", "bound_error")
FIGURES = ("clues", "expected_variance", "expected_loss", "learning", "cost", *PROOF)
NOTHING_FOUND = "The search found no clues worth looking for."


class Advice(Result):
    """A result that solves a planning `problem`."""

    problem: Problem

    @property
    def answer(self) -> Answer:
        """The answer before any clue."""
        return self.problem.answer


@dataclass(frozen=True, repr=False)
class Bundle(Advice):
    """A fixed list of `clues`. Unless it is proven `optimal`, none has a loss under `bound`.

    A bound that had to be simulated has a standard error, `bound_error`.
    """

    clues: tuple[str, ...]
    expected_variance: float
    expected_loss: float
    cost: float
    optimal: bool
    bound: float
    problem: Problem = field(compare=False)
    bound_error: float = 0.0

    @property
    def learning(self) -> float:
        """The share of the loss that the bundle is expected to remove."""
        return self.problem.learning(self.expected_loss)

    @property
    def columns(self) -> Sequence[str]:
        """The keys of the row."""
        return FIGURES

    def rows(self) -> Iterator[Row]:
        """The one row."""
        yield {column: getattr(self, column) for column in FIGURES}

    def summary(self) -> Row:
        """The recommendation, its figures, and the answer before any clue."""
        advice = {"recommendation": self.recommendation(), "loss": self.problem.loss}
        return {**advice, **next(self.rows()), **self.answer.summary()}

    def recommendation(self) -> str:
        """What to do, in a sentence."""
        problem = self.problem
        if not self.clues:
            return problem.why_nothing() if self.optimal else NOTHING_FOUND
        return (
            f"Look for {problem.title(*self.clues)}: the best bundle"
            f"{'' if self.optimal else ' found'}{problem.terms()}. It is expected to remove "
            f"{percent(self.learning)} of {LOSSES[problem.loss]}, at a cost of {number(self.cost)}."
        )

    def blocks(self) -> Iterator[Block]:
        """The recommendation, the answer now, and what each clue costs."""
        problem = self.problem
        yield self.recommendation()
        if not self.optimal:
            yield unproven(problem, self.bound, self.bound_error)
        yield self.answer.sentence()
        if self.clues:
            yield f"The expected {problem.loss} afterwards is {number(self.expected_loss)}."
            yield Table(["clue", "cost"], [[problem.title(c), problem.cost(c)] for c in self.clues])


def unproven(problem: Problem, bound: float, error: float) -> str:
    """What to say of the result of a look-ahead search."""
    limit = (
        f"No search can bring the expected {problem.loss} under {number(bound)}, a learning of "
        f"{percent(problem.learning(bound))}"
    )
    if error:
        margin = percent(error / problem.loss_now)
        limit += f" (simulated, allowing for three standard errors of {margin})"
    return (
        f"This is not proven optimal: {len(problem.clues):,} candidates have too many evidence "
        "states to try, so it comes from a look-ahead search, which may stop while other clues "
        "would still teach something. "
        f"{limit if bound else f'The only bound known on the expected {problem.loss} is 0'}. "
        "For a proof, lower the budget or list fewer clues."
    )


def best_set(lattice: Lattice) -> Bundle:
    """The best set in `lattice`; on a tie the cheaper, then the smaller, then the first by name."""
    problem, outlook = lattice.problem, lattice.outlook
    losses = [block.of(outlook.risk).sum(axis=1) for block in lattice.blocks]
    totals = [left + problem.rate * b.costs for left, b in zip(losses, lattice.blocks, strict=True)]
    level = min(each.min() for each in totals) + NEGLIGIBLE * problem.loss_now
    prices = [
        np.where(t <= level, b.costs, np.inf) for t, b in zip(totals, lattice.blocks, strict=True)
    ]
    cheapest = ceiling(min(each.min() for each in prices))
    tied = [
        (len(block.shape), sorted(problem.clues[c] for c in block.members[row]), at, row)
        for at, block in enumerate(lattice.blocks)
        for row in (prices[at] <= cheapest).nonzero()[0]
    ]
    _, names, at, row = min(tied)
    variance, loss = (
        float(lattice.blocks[at].of(outlook.variance)[row].sum()),
        float(losses[at][row]),
    )
    clues = tuple(clue for clue in problem.offered if clue in names)
    return Bundle(clues, variance, loss, problem.cost(*clues), True, loss, problem)
