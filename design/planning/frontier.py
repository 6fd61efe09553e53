"""The frontier of plans: those that no other beats on both expected cost and expected loss."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from dsep.design.planning.advice import PROOF, Advice, unproven
from dsep.design.planning.instructions import condition_of, fixed_run
from dsep.design.planning.problem import Problem
from dsep.design.planning.search import Planner
from dsep.design.planning.steps import Outline, Step, outline
from dsep.design.planning.undominated import hull, on_hull, undominated
from dsep.display import SHOWN_ROWS, Block, Cell, Table
from dsep.progress import Progress, quietly
from dsep.results import Row
from dsep.wording import counted, listing, percent

KINDS = {
    "all": "These are all the plans that no other beats on both counts.",
    "hull": (
        "This is the convex hull only: every plan that is best at some price. The undominated "
        "plans between them are too many to list."
    ),
    "part of hull": (
        "This is part of the convex hull: plans that are each best at some price, spread along "
        "it. The others are too many to list."
    ),
}
MAX_BRIEF_LENGTH = 200


class FrontierPlan(NamedTuple):
    """A plan's figures, its `first` clue, and the whole `plan` in brief."""

    expected_cost: float
    expected_variance: float
    expected_loss: float
    learning: float
    on_hull: bool
    first: str | None
    plan: str


@dataclass(frozen=True, repr=False)
class Frontier(Advice):
    """`plans`, cheapest first, and whether each is `on_hull`. `kind` is a key of `KINDS`.

    Unless it is `optimal`, the frontier is that of a shortlist, and no plan gets under `bound`.
    """

    row_type = FrontierPlan

    plans: tuple[Step, ...]
    on_hull: tuple[bool, ...]
    kind: str
    optimal: bool
    bound: float
    problem: Problem = field(compare=False)
    bound_error: float = 0.0

    def records(self) -> Iterator[FrontierPlan]:
        """One row a plan."""
        for tree, is_on_hull in zip(self.plans, self.on_hull, strict=True):
            figures = (tree.expected_cost, tree.expected_variance, tree.expected_loss)
            learning = self.problem.learning(tree.expected_loss)
            yield FrontierPlan(*figures, learning, is_on_hull, tree.clue, in_brief(tree))

    def summary(self) -> Row:
        """What kind of frontier this is, and the answer before any clue."""
        labels = {name: getattr(self, name) for name in ("kind", *PROOF)}
        return {**labels, "loss": self.problem.loss, **self.answer.summary()}

    @property
    def _is_empty(self) -> bool:
        return len(self.plans) == 1 and self.plans[0].clue is None and self.optimal

    def conclusion(self) -> Iterator[Block]:
        """What is listed."""
        problem, count = self.problem, len(self.plans)
        if self._is_empty:
            yield problem.why_nothing()
            return
        yield (
            f"The frontier of expected cost against expected {problem.loss}{problem.terms()}"
            f"{'' if self.optimal else ', over a shortlist of the clues,'} has "
            f"{counted(count, 'plan')}. {KINDS[self.kind]}"
        )
        if not self.optimal:
            yield unproven(problem, self.bound, self.bound_error)

    def particulars(self) -> Iterator[Block]:
        """The plans."""
        if self._is_empty:
            return
        problem, count = self.problem, len(self.plans)
        rows: list[list[Cell]] = []
        for at in self._shown():
            tree, mark = self.plans[at], "yes" if self.on_hull[at] else "no"
            learning = percent(problem.learning(tree.expected_loss))
            rows.append(
                [tree.expected_cost, tree.expected_loss, learning, mark, in_brief(tree, 45)]
            )
        headers = ["expected cost", f"expected {problem.loss}", "learning", "on hull", "plan"]
        yield Table(headers, rows, count - len(rows))
        yield (
            "A plan on the hull is the best at some price of learning. An expected cost is an "
            "average over findings: some paths cost more."
        )

    def _shown(self) -> list[int]:
        """Every plan if there is room; otherwise those on the hull, evenly thinned if need be."""
        places = np.flatnonzero(np.logical_or(self.on_hull, len(self.plans) <= SHOWN_ROWS))
        evenly = np.linspace(0, len(places) - 1, min(len(places), SHOWN_ROWS)).round().astype(int)
        return list(places[evenly])


def in_brief(tree: Step, limit: int = MAX_BRIEF_LENGTH) -> str:
    """A plan on one line of about `limit` characters, as in `M; if M=1: P`."""
    text = _brief(outline(tree)) if tree.clue else "nothing"
    return text if len(text) <= limit else f"{text[:limit].rpartition(' ')[0]} ..."


def _brief(part: Outline) -> str:
    run, end = fixed_run(part)
    words = [listing(run, limit=len(run))]
    for each in end.then:
        if each.clue is not None:
            rest = _brief(each)
            words.append(
                f"if {condition_of(run[-1], each)}: {rest if each.is_fixed else f'({rest})'}"
            )
    return "; ".join(words)


def frontier(problem: Problem, progress: Progress = quietly) -> Frontier:
    """Every undominated plan if they are few enough, and otherwise those on the convex hull."""
    planner = Planner(problem, progress)
    lattice, is_whole = planner.lattice, planner.is_exact
    plans, kind = undominated(lattice), "all"
    if plans is None:
        plans, is_complete = hull(lattice, progress)
        kind = "hull" if is_complete else "part of hull"
    least = plans[-1].expected_loss
    bound, error = (least, 0.0) if is_whole else planner.bound()
    marks = on_hull(plans, problem.loss_now)
    return Frontier(tuple(plans), marks, kind, is_whole, min(bound, least), problem, error)
