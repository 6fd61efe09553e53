"""What to believe and what to do next, whatever has been found: the table behind a field guide."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from dsep.design.arrays import Flags, Floats, Integers
from dsep.design.limits import MAX_LISTED_EVIDENCE_STATES
from dsep.design.planning.induction import STOP, best_moves
from dsep.design.planning.lattice import Lattice
from dsep.design.planning.problem import Problem
from dsep.design.query.variables import Value
from dsep.design.value.answers import Answer
from dsep.design.value.case import Case
from dsep.design.value.losses import TINY
from dsep.design.value.standings import in_cell
from dsep.display import SHOWN_ROWS, Block, Table
from dsep.errors import LimitError
from dsep.results import Result
from dsep.wording import counted


class EvidenceState(NamedTuple):
    """What has been `found`, what is then believed, and the `next` clue: None to stop."""

    found: dict[str, Value]
    chance: float
    answer: float
    variance: float
    spent: float
    next: str | None
    likeliest: str | None


@dataclass(frozen=True, repr=False, eq=False)
class EvidenceStates(Result):
    """Arrays with one axis a clue. Along it come the clue's `reports`, and last "not looked for".

    `chance` is that of these findings, if just these clues are looked for. Where it is 0, `answer`
    and `variance` are NaN. `next` is the place in `clues` of the best one to look for, or -1 to
    stop. `spent` is the cost of the clues seen, which counts against the budget. For a
    which-question, `likeliest` is a place in `now.scale.names`, and `now` is the answer today.
    """

    row_type = EvidenceState

    clues: tuple[str, ...]
    reports: tuple[tuple[Value, ...], ...]
    chance: Floats
    answer: Floats
    variance: Floats
    next: Integers
    spent: Floats
    now: Answer
    likeliest: Integers | None

    @property
    def possible(self) -> Flags:
        """Whether the model allows each state."""
        return self.chance > 0

    def records(self) -> Iterator[EvidenceState]:
        """One row a possible state, from the one in which nothing has been looked for."""
        names, tables = self.now.scale.names, (self.chance, self.answer, self.variance, self.spent)
        for state in map(tuple, np.argwhere(self.possible)[::-1]):
            seen = zip(self.clues, self.reports, state, strict=True)
            found = {clue: reports[at] for clue, reports, at in seen if at < len(reports)}
            chance, answer, variance, spent = (float(table[state]) for table in tables)
            clue = None if self.next[state] == STOP else self.clues[self.next[state]]
            name = names[self.likeliest[state]] if names and self.likeliest is not None else None
            yield EvidenceState(found, chance, answer, variance, spent, clue, name)

    def blocks(self) -> Iterator[Block]:
        """The first few states."""
        count = int(self.possible.sum())
        yield f"The evidence can be in {counted(count, 'state')}."
        yield from self.now.details(distribution=False)
        rows = [
            [
                ", ".join(f"{clue}={value}" for clue, value in row.found.items()) or "none yet",
                *(row.chance, in_cell(row.answer, row.likeliest), row.variance, row.spent),
                row.next or "stop",
            ]
            for row in islice(self.records(), SHOWN_ROWS)
        ]
        yield Table(self.columns[:-1], rows, count - len(rows))
        yield from self.now.notes


def evidence_states(
    case: Case,
    clues: Sequence[str],
    *,
    budget: float | None = None,
    price: float | None = None,
    until: float | None = None,
    loss: str = "variance",
) -> EvidenceStates:
    """Every evidence state over the clues that are not yet known, with the optimal next step.

    States that the plan never reaches, or that overspend, are there too.

    >>> from dsep.design import Model
    >>> case = Model("X -> M -> Y", signs="+").case("Y[X=1] > Y[X=0]", given="X==1 & Y==1")
    >>> states = evidence_states(case, ["M"])
    >>> states.answer.round(9).tolist(), states.next.tolist()
    ([0.0, 0.25, 0.2], [-1, -1, 0])
    """
    problem = Problem.of(case, clues, budget=budget, price=price, until=until, loss=loss)
    problem = replace(problem, clues=problem.offered)
    shape = [count + 1 for count in problem.counts]
    if math.prod(shape) > MAX_LISTED_EVIDENCE_STATES:
        raise LimitError(
            f"These clues have over {MAX_LISTED_EVIDENCE_STATES:,} evidence states to list. "
            "List fewer clues."
        )
    whole = Lattice.of(replace(problem, cap=math.inf))
    within = whole if problem.cap == math.inf else Lattice.of(problem)
    chosen = best_moves(within, problem.rate)
    places = np.array([*map(problem.clues.index, within.problem.clues)], dtype=int)
    following = np.full(whole.size, STOP)
    following[_cells(within, problem.clues)] = np.append(places[within.moves.clue], STOP)[chosen]

    order, outlook = np.argsort(_cells(whole, problem.clues)), whole.outlook
    spent = np.concatenate([np.repeat(g.costs, math.prod(g.shape)) for g in whole.groups])
    figures = [outlook.answer, outlook.variance / np.maximum(outlook.chance, TINY)]
    answer, variance = np.where(outlook.chance > 0, figures, np.nan)[:, order]
    return EvidenceStates(
        problem.clues,
        tuple(case.clues[clue].reports for clue in problem.clues),
        outlook.chance[order].reshape(shape),
        answer.reshape(shape),
        variance.reshape(shape),
        following.reshape(shape),
        spent[order].reshape(shape),
        problem.answer,
        None if outlook.likeliest is None else outlook.likeliest[order].reshape(shape),
    )


def _cells(lattice: Lattice, clues: Sequence[str]) -> Integers:
    """Where each state of `lattice` stands in a flat array with one axis for each of `clues`."""
    shape = lattice.counts[[lattice.problem.clues.index(clue) for clue in clues]] + 1
    strides = np.array([shape[clues.index(c) + 1 :].prod() for c in lattice.problem.clues], int)
    cells = []
    for group in lattice.groups:
        findings = np.indices(group.shape).reshape(len(group.shape), math.prod(group.shape))
        # Count back from the last cell, in which nothing has been looked for.
        offsets = findings - np.array(group.shape, dtype=int)[:, None]
        cells.append((shape.prod() - 1 + strides[group.members] @ offsets).ravel())
    return np.concatenate(cells)
