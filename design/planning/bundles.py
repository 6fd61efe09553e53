"""Bundles: fixed lists of clues, all to be looked for whatever turns up."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from dsep.design.planning.advice import NOTHING_FOUND, Advice, simulated, unproven
from dsep.design.planning.greedy import Simulation
from dsep.design.planning.lattice import Lattice
from dsep.design.planning.problem import Problem
from dsep.design.value.losses import LOSSES, NEGLIGIBLE
from dsep.design.value.sets import ceiling
from dsep.display import Block, Cell, Table
from dsep.results import Row, row_of
from dsep.wording import number, percent


@dataclass(frozen=True, repr=False)
class Bundle(Advice):
    """A fixed list of `clues`, and the share of the loss that it is expected to remove.

    Unless it is proven `optimal`, none has a loss under `bound`. A bound that had to be simulated
    has a standard error, `bound_error`.
    """

    clues: tuple[str, ...]
    expected_variance: float
    expected_loss: float
    learning: float = field(init=False)
    cost: float
    optimal: bool
    bound: float
    problem: Problem = field(compare=False, repr=False)
    bound_error: float = 0.0
    simulation: Simulation = field(default=Simulation(), repr=False)

    def __post_init__(self) -> None:
        vars(self).update(learning=self.problem.learning(self.expected_loss))

    def summary(self) -> Row:
        """The recommendation, its figures, and the answer before any clue."""
        advice = {"recommendation": self.recommendation(), "loss": self.problem.loss}
        return {**advice, **row_of(self), **row_of(self.simulation), **self.answer.summary()}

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

    def conclusion(self) -> Iterator[Block]:
        """The recommendation, and how far it can be trusted."""
        yield self.recommendation()
        if not self.optimal:
            yield unproven(self.problem, self.bound, self.bound_error)
            yield from simulated(self.simulation)

    def particulars(self) -> Iterator[Block]:
        """What each clue and each trip costs."""
        if not self.clues:
            return
        case = self.problem.case
        yield f"The expected {self.problem.loss} afterwards is {number(self.expected_loss)}."
        clues = [case.clues[name] for name in self.clues]
        rows: list[list[Cell]] = [[clue.title, clue.cost] for clue in clues if not clue.trip]
        for trip in dict.fromkeys(clue.trip for clue in clues if clue.trip):
            fare = trip.cost if trip in case.trips(*self.clues) else 0.0
            rows.append([f"on the trip {trip.label or trip.name}:", fare])
            rows += [[f"- {clue.title}", clue.cost] for clue in clues if clue.trip == trip]
        yield Table(["clue", "cost"], rows)


def best_set(lattice: Lattice) -> Bundle:
    """The best set in `lattice`; on a tie the cheaper, then the smaller, then the first by name."""
    problem, losses = lattice.problem, lattice.set_losses
    totals = {group: left + problem.rate * group.costs for group, left in losses.items()}
    level = min(each.min() for each in totals.values()) + NEGLIGIBLE * problem.loss_now
    costs = {group: np.where(each <= level, group.costs, np.inf) for group, each in totals.items()}
    cheapest = ceiling(min(each.min() for each in costs.values()))
    tied = [
        (sorted(problem.clues[at] for at in group.members[row]), group, row)
        for group, each in costs.items()
        for row in (each <= cheapest).nonzero()[0]
    ]
    names, group, row = min(tied, key=lambda each: (len(each[0]), each[0]))
    variance, loss = float(group.of(lattice.outlook.variance)[row].sum()), float(losses[group][row])
    clues = tuple(clue for clue in problem.offered if clue in names)
    return Bundle(clues, variance, loss, problem.cost(*clues), True, loss, problem)
