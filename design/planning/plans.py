"""An adaptive plan, and how it reads."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from dsep.design.planning.advice import NOTHING_FOUND, PROOF, Advice, simulated, unproven
from dsep.design.planning.bundles import Bundle
from dsep.design.planning.dissent import PlanDissent
from dsep.design.planning.greedy import Simulation
from dsep.design.planning.instructions import GOES_ON, RANGE, instructions
from dsep.design.planning.problem import NEXT_TO_NOTHING, Problem
from dsep.design.planning.steps import Outline, Step, outline
from dsep.design.query.variables import Value
from dsep.design.value.losses import LOSSES, NEGLIGIBLE
from dsep.design.value.sets import ceiling
from dsep.display import SHOWN_ROWS, Block, Hint, Table, Verbatim, all_rows
from dsep.results import Row, row_of
from dsep.wording import advice, number, percent

FIGURES = ("expected_variance", "expected_loss", "expected_cost", "learning", "confident", *PROOF)


class PlanStep(NamedTuple):
    """What has been `found`, what is then believed, and the `next` clue: None to stop."""

    found: dict[str, Value]
    chance: float
    spent: float
    answer: float
    variance: float
    next: str | None
    likeliest: str | None


@dataclass(frozen=True, repr=False)
class Plan(Advice):
    """A `tree` of searches, beside the best `bundle` on the same terms.

    Unless the plan is proven `optimal`, none has an expected loss under `bound`, whose standard
    error is `bound_error`. Under rival theories, `dissents` say what each loses by this plan.
    """

    row_type = PlanStep

    tree: Step
    bundle: Bundle
    optimal: bool
    bound: float
    problem: Problem = field(compare=False)
    bound_error: float = 0.0
    simulation: Simulation = field(default=Simulation())
    dissents: tuple[PlanDissent, ...] = ()

    @property
    def expected_variance(self) -> float:
        """The variance of the query that the plan is expected to leave."""
        return self.tree.expected_variance

    @property
    def expected_loss(self) -> float:
        """The loss that it is expected to leave: by default, the variance."""
        return self.tree.expected_loss

    @property
    def expected_cost(self) -> float:
        """What it is expected to cost."""
        return self.tree.expected_cost

    @property
    def learning(self) -> float:
        """The share of the loss that it is expected to remove."""
        return self.problem.learning(self.expected_loss)

    @property
    def confident(self) -> float | None:
        """The chance that it reaches the confidence to stop at, if one is stated."""
        return None if self.problem.until is None else min(self.tree.confident, 1.0)

    @cached_property
    def is_complete(self) -> bool:
        """Whether the tree lists every branch to its end."""
        return self.optimal or self.tree.is_complete

    @cached_property
    def outline(self) -> Outline:
        """The tree with like branches merged, and without last searches that add next to nothing.

        On the way to a confidence, the smallest step may be the one that gets there, so all stay.
        So they do where the gains of single branches are only simulated.
        """
        taught = self.problem.loss_now - self.expected_loss
        is_lean = self.is_complete and self.problem.until is None
        return outline(self.tree, NEXT_TO_NOTHING * taught if is_lean else 0)

    @property
    def fixed_list_does_as_well(self) -> bool:
        """Whether `bundle` teaches as much or, at a price, is worth as much."""
        problem, bundle = self.problem, self.bundle
        saving = problem.rate * (bundle.cost - self.expected_cost)
        return (
            bundle.expected_loss - self.expected_loss + saving <= 4 * NEGLIGIBLE * problem.loss_now
        )

    def records(self) -> Iterator[PlanStep]:
        """One row a step of the tree."""
        for path, chance, step in self.tree.walk():
            spent = self.problem.cost(*(found := dict(path)))
            beliefs = step.answer, step.variance
            yield PlanStep(found, chance, spent, *beliefs, step.clue, step.likeliest)

    def summary(self) -> Row:
        """The recommendation, the plan's figures, and the answer before any clue."""
        names = *FIGURES, "is_complete", "fixed_list_does_as_well"
        return {
            "recommendation": self.recommendation(),
            "loss": self.problem.loss,
            "until": self.problem.until,
            **{name: getattr(self, name) for name in names},
            **row_of(self.simulation),
            "bundle": row_of(self.bundle),
            **self.answer.summary(),
            **({"dissents": list(map(row_of, self.dissents))} if self.dissents else {}),
        }

    def recommendation(self) -> str:
        """What to do first, and what the whole plan is worth."""
        problem = self.problem
        if self.tree.clue is None:
            return problem.why_nothing() if self.optimal else NOTHING_FOUND
        return (
            f"Look for {problem.title(self.tree.clue)} first. The best plan"
            f"{'' if self.optimal else ' found'}{problem.terms()} is expected to remove "
            f"{percent(self.learning)} of {LOSSES[problem.loss]}, leaving "
            f"{number(self.expected_loss)}, at an expected cost of {number(self.expected_cost)}."
            f"{self.prospect()}"
        )

    def comparison(self) -> str:
        """Whether adapting pays, in a sentence."""
        bundle, clues = self.bundle, self.problem.title(*self.bundle.clues)
        best = (
            f"the best fixed list{'' if bundle.optimal else ' found'}, {clues}, removes "
            f"{percent(bundle.learning)} at a cost of {number(bundle.cost)}."
        )
        if not bundle.clues:
            return "Adapting pays: no fixed list of clues is worth its cost."
        errors = self.simulation.learning_error + bundle.simulation.learning_error
        if self.confident or 0 < abs(self.learning - bundle.learning) < 2 * errors:
            return f"For comparison, {best}"
        if not self.fixed_list_does_as_well:
            return f"Adapting pays: {best}"
        if bundle.cost <= ceiling(self.expected_cost):
            return f"A fixed list does as well: {clues}."
        return (
            f"A fixed list teaches as much: {clues}. It always costs {number(bundle.cost)}, "
            "where the plan can spend less."
        )

    def conclusion(self) -> Iterator[Block]:
        """The recommendation, and how far it can be trusted."""
        yield self.recommendation()
        if not self.optimal:
            yield unproven(self.problem, self.bound, self.bound_error)
            yield from simulated(self.simulation)

    def particulars(self) -> Iterator[Block]:
        """The outline, the best fixed list, and each theory's own plan."""
        if self.tree.clue is not None:
            yield from self._steps()
            yield self.comparison()
        yield from self._by_theory()

    def prospect(self) -> str:
        """How likely it is to reach the confidence to stop at, as a sentence to append."""
        if self.confident is None:
            return ""
        goal = f"a confidence of {self.problem.until:g}"
        if not self.confident:
            return f" It {'cannot' if self.optimal else 'is not expected to'} reach {goal}."
        return f" It stops at {goal}, which it reaches with a chance of {percent(self.confident)}."

    def _steps(self) -> Iterator[Block]:
        lines, part = instructions(self.problem.case, self.outline), self.outline
        findings = advice(command="--found", python="`findings`")
        yield Verbatim("\n".join(lines))
        if part.gain_left_out:
            yield (
                "Left out above are searches that add next to nothing: a learning of "
                f"{percent(part.gain_left_out / self.problem.loss_now)} in all, for an expected "
                f"cost of {number(part.cost_left_out)}. The plan's figures include them."
            )
        if any(RANGE in line.partition("stop: ")[2] for line in lines):
            yield (
                "A range of answers is no margin of error: the answer depends on what was found "
                "on the way."
            )
            yield Hint(f"Pass your findings with {findings} to get yours.")
        if any(line.endswith(GOES_ON) for line in lines):
            yield "The plan goes on at each `...`."
            yield Hint(
                f"Plan again with {findings}, and the budget that is left, as findings come in."
                + f" Some steps are not shown. {all_rows()}" * self.is_complete
            )

    def _by_theory(self) -> Iterator[Block]:
        title, rivals = self.problem.title, self.answer.theories
        rows = [
            [theory, title(first) if first else "nothing", percent(learning), percent(regret)]
            for theory, first, learning, regret in self.dissents[:SHOWN_ROWS]
        ]
        if rows:
            headers = ["if the truth is", "its own plan starts with", "would remove"]
            yield Table([*headers, "this plan loses"], rows, len(self.dissents) - len(rows))
        elif rivals and not rivals.is_asked:
            yield "The plan is too large to follow under each theory. For that, lower the budget."
