"""An adaptive plan, and how it reads."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

from dsep.design.planning.bundles import NOTHING_FOUND, PROOF, Advice, Bundle, unproven
from dsep.design.planning.problem import Problem
from dsep.design.planning.steps import Outline, Step, outline
from dsep.design.value.losses import LOSSES, NEGLIGIBLE
from dsep.design.value.sets import ceiling
from dsep.display import SHOWN_ROWS, Block, Hint, Verbatim
from dsep.results import Row
from dsep.wording import listing, number, percent

FIGURES = ("expected_variance", "expected_loss", "expected_cost", "learning", *PROOF)
RANGE = "the answer is between"


@dataclass(frozen=True, repr=False)
class Plan(Advice):
    """A `tree` of searches, beside the best `bundle` on the same terms.

    Unless the plan is proven `optimal`, none has an expected loss under `bound`, whose
    standard error is `bound_error`.
    """

    tree: Step
    bundle: Bundle
    optimal: bool
    bound: float
    problem: Problem = field(compare=False)
    bound_error: float = 0.0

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

    @cached_property
    def outline(self) -> Outline:
        """The tree, with branches that call for the same actions merged."""
        return outline(self.tree)

    @property
    def fixed_list_does_as_well(self) -> bool:
        """Whether `bundle` teaches as much or, at a price, is worth as much."""
        problem, bundle = self.problem, self.bundle
        saving = problem.rate * (bundle.cost - self.expected_cost)
        return (
            bundle.expected_loss - self.expected_loss + saving <= 4 * NEGLIGIBLE * problem.loss_now
        )

    @property
    def columns(self) -> Sequence[str]:
        """The keys of each row."""
        return ("found", "chance", "spent", "answer", "variance", "next")

    def rows(self) -> Iterator[Row]:
        """One row a step of the tree: what has been `found`, and the `next` clue (None to stop)."""
        for path, chance, step in self.tree.walk():
            found = dict(path)
            spent = self.problem.cost(*found)
            cells = (found, chance, spent, step.answer, step.variance, step.clue)
            yield dict(zip(self.columns, cells, strict=True))

    def summary(self) -> Row:
        """The recommendation, the plan's figures, and the answer before any clue."""
        return {
            "recommendation": self.recommendation(),
            "loss": self.problem.loss,
            **{name: getattr(self, name) for name in (*FIGURES, "fixed_list_does_as_well")},
            "bundle": next(self.bundle.rows()),
            **self.answer.summary(),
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
        )

    def comparison(self) -> str:
        """Whether adapting pays, in a sentence."""
        bundle, clues = self.bundle, self.problem.title(*self.bundle.clues)
        if not self.fixed_list_does_as_well:
            if not bundle.clues:
                return "Adapting pays: no fixed list of clues is worth its cost."
            return (
                f"Adapting pays: the best fixed list{'' if bundle.optimal else ' found'}, {clues}, "
                f"removes {percent(bundle.learning)} at a cost of {number(bundle.cost)}."
            )
        if bundle.cost <= ceiling(self.expected_cost):
            return f"A fixed list does as well: {clues}."
        return (
            f"A fixed list teaches as much: {clues}. It always costs {number(bundle.cost)}, "
            "where the plan can spend less."
        )

    def blocks(self) -> Iterator[Block]:
        """The recommendation, the answer now, the outline, and the best fixed list."""
        yield self.recommendation()
        if not self.optimal:
            yield unproven(self.problem, self.bound, self.bound_error)
        yield self.answer.sentence()
        if self.tree.clue is None:
            return
        lines, is_whole = self._opening()
        yield Verbatim("\n".join(lines))
        if any(RANGE in line for line in lines):
            yield (
                "A range of answers is no margin of error: the answer depends on what was found "
                "on the way."
            )
            yield Hint("Pass your findings with --found to get yours.")
        if not is_whole:
            yield "The plan goes on at each `...`."
            yield Hint(
                "Plan again with --found, and the budget that is left, as findings come in. "
                "`--format csv` or `.to_frame()` gives all."
            )
        yield self.comparison()

    def _opening(self) -> tuple[list[str], bool]:
        """The outline as deep as there is room for, and whether that is all of it."""
        shown: list[str] = []
        for depth in range(1, len(self.problem.clues) + 2):
            lines = list(islice(self._lines(self.outline, "Look", depth), SHOWN_ROWS + 1))
            if shown and len(lines) > SHOWN_ROWS:
                return shown, False
            shown = lines
        return shown, True

    def _lines(self, part: Outline, opening: str, depth: int) -> Iterator[str]:
        """A part of the outline, down to `depth` choices."""
        run, end = fixed_run(part)
        action = f"{opening} for {self.problem.title(*run[:-1])}, and then" if run[1:] else opening
        if len(end.then) == 1:
            yield f"{opening} for {self.problem.title(*run)}, then {_stop(end.then[0])}"
            return
        yield f"{action} for {self.problem.title(run[-1])}.{' ...' * (not depth)}"
        for each in end.then if depth else ():
            condition = f"If {condition_of(run[-1], each)} ({percent(each.chance / end.chance)}),"
            if each.clue is None:
                yield f"  {condition} {_stop(each)}"
            else:
                yield from (
                    f"  {line}" for line in self._lines(each, f"{condition} look", depth - 1)
                )


def _stop(part: Outline) -> str:
    low, high = (number(round(answer, 14)) for answer in part.answers)
    return f"stop: the answer is {low}." if low == high else f"stop: {RANGE} {low} and {high}."


def fixed_run(part: Outline) -> tuple[list[str], Outline]:
    """The clues looked for in a row from `part`, whatever turns up, and the last one's outline."""
    run = [str(part.clue)]
    while len(part.then) == 1 and part.then[0].clue is not None:
        part = part.then[0]
        run.append(str(part.clue))
    return run, part


def condition_of(clue: str, part: Outline) -> str:
    """The findings that lead to `part`, as in `M=0 or nothing`."""
    return f"{clue}={listing(part.found, last='or')}"
