"""Find the best bundle or plan: exactly where the evidence states are few enough to try.

Past that range, the best is taken of an exact plan for a shortlist and several greedy plans.
"""

from dataclasses import replace
from functools import cached_property

from dsep.design.planning.bounds import FullSearches
from dsep.design.planning.bundles import Bundle, best_set
from dsep.design.planning.dissent import dissents
from dsep.design.planning.greedy import Proposal, greedy_list, greedy_plans
from dsep.design.planning.induction import best_tree
from dsep.design.planning.lattice import Lattice
from dsep.design.planning.plans import Plan
from dsep.design.planning.predictive import Predictive, predictive
from dsep.design.planning.problem import Problem
from dsep.design.planning.shortlist import shortlist
from dsep.design.planning.steps import Step
from dsep.design.seeds import generator
from dsep.design.value.losses import NEGLIGIBLE
from dsep.errors import LimitError
from dsep.progress import Progress, quietly


def best_bundle(problem: Problem, progress: Progress = quietly) -> Bundle:
    """The fixed list of clues that leaves least; the cheaper one on a tie."""
    return Planner(problem, progress).bundle()


def best_plan(problem: Problem, progress: Progress = quietly) -> Plan:
    """The tree of searches that leaves least; the cheapest in expectation on a tie."""
    planner = Planner(problem, progress)
    bundle, (tree, simulation, _) = planner.bundle(), planner.plan()
    bound = tree.expected_loss if bundle.optimal else min(bundle.bound, tree.expected_loss)
    plan = Plan(tree, bundle, bundle.optimal, bound, problem, bundle.bound_error, simulation)
    if problem.answer.theories and plan.is_complete:
        theirs = dissents(problem, tree, lambda own: Planner(own, progress).plan().tree)
        return replace(plan, dissents=tuple(theirs))
    return plan


class Planner:
    """The `lattice` is over all the candidates if the search `is_exact`, or else a shortlist."""

    def __init__(self, problem: Problem, progress: Progress = quietly) -> None:
        self.problem, self.progress, self.rng = problem, progress, generator(problem.seed)
        try:
            self.lattice, self.is_exact = Lattice.of(problem, progress), True
        except LimitError:
            self.is_exact = False
        if not self.is_exact:
            self.lattice = shortlist(problem, self._greedy_list.clues, progress)

    def bound(self) -> tuple[float, float]:
        """The loss that seeing every clue would leave, and its standard error."""
        return self._full_searches.bound()

    def bundle(self) -> Bundle:
        """The best bundle found."""
        problem = self.problem
        bundle = replace(best_set(self.lattice), problem=problem)
        if self.is_exact:
            return bundle
        bound, error = self.bound()
        if not problem.learning(bound):  # not even all the clues together teach anything
            return bundle
        tree, simulation, listed = self._greedy_list
        cost = problem.cost(*listed)
        gain = bundle.expected_loss - tree.expected_loss - problem.rate * (cost - bundle.cost)
        if gain > NEGLIGIBLE * problem.loss_now and not set(listed) <= set(self._shortlisted):
            figures = tree.expected_variance, tree.expected_loss, cost
            clues = tuple(clue for clue in problem.offered if clue in listed)
            bundle = Bundle(clues, *figures, False, tree.expected_loss, problem, 0.0, simulation)
        return replace(bundle, optimal=False, bound=min(bound, bundle.bound), bound_error=error)

    def plan(self) -> Proposal:
        """The best plan found."""
        problem = self.problem
        best = Proposal(best_tree(self.lattice, problem.rate, self.progress))
        if self.is_exact:
            return best
        rivals = [self._greedy_list] if problem.until is None else []
        if not problem.is_order_free:
            rivals += greedy_plans(problem, self._predictive, self.rng, self.progress)
        rival = min(rivals, key=lambda each: self._shortfall(each.tree))
        gain = self._shortfall(best.tree) - self._shortfall(rival.tree)
        if set(rival.clues) <= set(self._shortlisted):  # then any gain is simulation error
            return best
        return rival if gain > NEGLIGIBLE * problem.loss_now else best

    def _shortfall(self, tree: Step) -> float:
        """What the plan is to keep low: the loss where it ends unsure, and costs at the price."""
        loss = tree.expected_loss
        if self.problem.until is not None:
            ends = ((chance, step) for _, chance, step in tree.walk() if not step.branches)
            loss = sum(chance * step.expected_loss * (1 - step.confident) for chance, step in ends)
        return loss + self.problem.rate * tree.expected_cost

    @property
    def _shortlisted(self) -> tuple[str, ...]:
        return self.lattice.problem.clues

    @cached_property
    def _predictive(self) -> Predictive:
        return predictive(self.problem, self.rng)

    @cached_property
    def _full_searches(self) -> FullSearches:
        return FullSearches(self.problem, self._predictive, self.rng)

    @cached_property
    def _greedy_list(self) -> Proposal:
        problem = replace(self.problem, until=None)
        tree, simulation, clues = found = greedy_list(
            problem, self._predictive, self.rng, self.progress
        )
        if tree.is_complete:
            return found
        variance, loss, error = self._full_searches.after(clues)
        return Proposal(
            tree._replace(expected_variance=variance, expected_loss=loss),
            simulation._replace(learning_error=error / problem.loss_now),
            clues,
        )
