"""Does the recommended plan survive doubt about the shares? See docs/methods.md.

It is followed unchanged at each draw of them, beside plans that each do without one of its clues.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

from dsep.design.planning.plans import Plan
from dsep.design.planning.steps import Step
from dsep.design.query.variables import Value
from dsep.design.ranking.ranking import Ranking
from dsep.design.ranking.robustness import DRAWS, Robustness, margin
from dsep.design.ranking.trials import Contender, Search, Trials, own_draws
from dsep.design.reporting.terms import Terms
from dsep.design.seeds import Seed
from dsep.design.studies.study import Study
from dsep.design.value.case import Case
from dsep.design.value.joints import Joints
from dsep.design.value.losses import LOSSES
from dsep.design.value.sets import SLACK, ceiling
from dsep.display import Block, Cell, Table
from dsep.errors import LimitError
from dsep.progress import Progress, quietly
from dsep.wording import counted, number, percent

MAX_RIVALS = 4
FEW_CLUES = 10
"""Among more clues than this, planning is slow, and the plan meets just one rival."""

MAX_TESTED_FINDINGS = 2**13
MAX_TESTED_PASSES = 600
"""The most joint findings, and passes of the engine times nodes, at each draw."""

MAX_OVERLOAD = 10
"""How many times over those limits even the first step of each plan may be."""

MAX_ROUNDS = 5
"""How many times `DRAWS` are made at most, where the evidence fits few of them."""


@dataclass(frozen=True, repr=False)
class PlanRobustness(Robustness):
    """The `advice` is called by its first clue, and a rival plan by the clue that it lacks.

    Each is followed only while it has spent no more than `reach`.
    """

    reach: float = math.inf

    def title(self, contender: Contender) -> str:
        """A plan, in a few words."""
        if contender is self.advice:
            return "the recommended plan"
        if not contender.clues:
            return "looking for nothing"
        if contender.clues[1:]:
            return f"a fixed list: {super().title(contender)}"
        return f"the best plan without {super().title(contender)}"

    def blocks(self) -> Iterator[Block]:
        """How the plan fares, how the others do, and what was drawn."""
        advice, others = self.advice, sum(bool(each.clues) for each in self.contenders) - 1
        rivals = counted(others, "other") if others else "looking for nothing"
        yield (
            f"The beliefs are themselves uncertain. Someone who knew the true shares, and could "
            f"choose between the recommended plan and {rivals}, would on average remove a further "
            f"{percent(advice.regret)} (± {margin(advice.regret_error)}) of "
            f"{LOSSES[self.ranking.loss]}. That is the plan's expected regret. It has a "
            f"{percent(advice.best)} (± {margin(advice.best_error)}) chance of doing best, by "
            "however little."
        )
        if self.reach < math.inf:
            yield (
                "The plans are too large to test whole, so each is followed only while it has "
                f"spent no more than {number(self.reach)}."
            )
        rows: list[list[Cell]] = [
            [self.title(each), percent(each.best), percent(each.regret), each.cost]
            for each in self.contenders
        ]
        yield Table(["plan", "chance of doing best", "expected regret", "expected cost"], rows)
        if advice.regret and any(each.clues[1:] and not each.regret for each in self.contenders):
            yield (
                "The fixed list has clues that the plan skips, because they add nothing on the "
                "stated beliefs. With other shares they would add something, so the list does "
                "best, at a higher cost. Look for them too if you doubt those beliefs."
            )
        yield from self.basis()


def plan_robustness(
    study: Study,
    plan: Plan,
    ranking: Ranking,
    terms: Terms,
    *,
    seed: Seed = 0,
    progress: Progress = quietly,
) -> PlanRobustness:
    """Test a `plan` that looks for something, and that was made for `study` on these `terms`."""
    case, problem = study.case(), plan.problem
    trees = [(str(plan.tree.clue), plan.tree)]
    for clue in _likeliest_clues(plan.tree)[: MAX_RIVALS if len(problem.clues) <= FEW_CLUES else 1]:
        rival = terms.plan(study.replace(clues=[c for c in study.clues if c != clue]), seed).tree
        trees += [(clue, rival)] * (rival.clue is not None)
    for reach in _reaches(case, [tree for _, tree in trees]):
        searches = _searches(case, trees, reach) + _fixed_list(plan) * (reach == math.inf)
        trials = Trials(case, searches, problem.loss, seed, problem.price)
        if _load(trials) <= 1:
            break
    if _load(trials) > MAX_OVERLOAD:
        raise LimitError(f"The study is too large to work out {counted(DRAWS, 'time')} over.")
    first = min(own_draws(case) or DRAWS, DRAWS)
    counts = range(first, first + 1 if own_draws(case) else MAX_ROUNDS * DRAWS + 1, DRAWS)
    return replace(PlanRobustness.of(trials, counts, 1, ranking, progress), reach=reach)


def _fixed_list(plan: Plan) -> list[Search]:
    """The best one or, if all can be had, every clue: some may teach only at other shares."""
    problem = plan.problem
    clues = problem.clues if problem.is_order_free else plan.bundle.clues
    is_testable = (
        len(clues) > 1 and 2 * math.prod(problem.case.counts(clues)) <= MAX_TESTED_FINDINGS
    )
    is_the_plan = (
        clues == plan.bundle.clues and plan.outline.is_fixed and plan.fixed_list_does_as_well
    )
    return [Search(clues, problem.cost(*clues))] if is_testable and not is_the_plan else []


def _likeliest_clues(tree: Step) -> list[str]:
    """The plan's clues, by their chance of being looked for: so its first comes first."""
    chances: dict[str, float] = defaultdict(float)
    for _, chance, step in tree.walk():
        if step.clue is not None:
            chances[step.clue] += chance
    return sorted(chances, key=lambda clue: -round(chances[clue], 9))


def _reaches(case: Case, trees: list[Step]) -> Iterator[float]:
    """As far as all the trees are listed; then ever less, while each can take its first step."""
    steps = [(case.cost(*dict(path)), step) for tree in trees for path, _, step in tree.walk()]
    unlisted = (spent for spent, step in steps if step.clue is not None and not step.branches)
    least = max(case.cost(str(tree.clue)) for tree in trees)
    yield (reach := max(min(unlisted, default=math.inf), least))
    reach = min(reach, max(spent for spent, _ in steps))
    while reach > least and reach > SLACK:
        yield (reach := max(float(f"{0.8 * reach:.2g}"), least))


def _searches(case: Case, trees: list[tuple[str, Step]], reach: float) -> list[Search]:
    """Looking for nothing, and then each tree that does not end just as an earlier one does."""
    searches: dict[object, Search] = {(): Search((), 0.0)}
    for name, tree in trees:
        stops = list(_stops(case, tree, reach, {}, 1.0))
        cost = math.fsum(chance * case.cost(*found) for found, chance in stops)
        key = frozenset(frozenset(found.items()) for found, _ in stops)
        searches.setdefault(key, Search((name,), cost, [found for found, _ in stops]))
    return list(searches.values())


def _stops(
    case: Case, step: Step, reach: float, found: dict[str, Value], chance: float
) -> Iterator[tuple[dict[str, Value], float]]:
    if step.clue is None or not step.branches or case.cost(*found, step.clue) > ceiling(reach):
        yield found, chance
        return
    for value, share, following in step.branches:
        yield from _stops(case, following, reach, {**found, step.clue: value}, chance * share)


def _load(trials: Trials) -> float:
    """The work of each draw, as a share of what is allowed."""
    case = trials.case
    passes = max(Joints(case, trials.clues).passes(list(trials.endings)), len(trials.endings) / 4)
    nodes = sum(len(each.model.nodes) + 1 for each in case.models)
    return max(trials.findings / MAX_TESTED_FINDINGS, passes * nodes / MAX_TESTED_PASSES)
