"""Find the best bundle or plan: exactly where the evidence states are few enough to try."""

from dataclasses import replace

from dsep.design.planning import lookahead
from dsep.design.planning.bounds import lower_bound
from dsep.design.planning.bundles import Bundle, best_set
from dsep.design.planning.induction import best_tree
from dsep.design.planning.lattice import Lattice
from dsep.design.planning.plans import Plan
from dsep.design.planning.problem import Problem
from dsep.errors import LimitError
from dsep.progress import Progress, quietly


def workable_lattice(problem: Problem, progress: Progress = quietly) -> tuple[Lattice, bool]:
    """The lattice over all the candidates or else over a shortlist, and whether it is over all."""
    try:
        return Lattice.of(problem, progress), True
    except LimitError:
        return lookahead.first_shortlist(problem, progress), False


def best_bundle(problem: Problem, progress: Progress = quietly) -> Bundle:
    """The fixed list of clues that leaves least; the cheaper one on a tie."""
    return _bundle(problem, *workable_lattice(problem, progress), progress)


def best_plan(problem: Problem, progress: Progress = quietly) -> Plan:
    """The tree of searches that leaves least; the cheapest in expectation on a tie."""
    lattice, is_whole = workable_lattice(problem, progress)
    bundle = _bundle(problem, lattice, is_whole, progress)
    tree = best_tree(lattice, problem.rate, progress)
    if bundle.optimal:
        return Plan(tree, bundle, True, tree.expected_loss, problem)
    tree = lookahead.improve(problem, tree, progress)
    bound = min(bundle.bound, tree.expected_loss)
    return Plan(tree, bundle, False, bound, problem, bundle.bound_error)


def _bundle(problem: Problem, lattice: Lattice, is_whole: bool, progress: Progress) -> Bundle:
    bundle = replace(best_set(lattice), problem=problem)
    if is_whole:
        return bundle
    bound, error = lower_bound(problem, progress)
    if not problem.learning(bound):  # not even all the clues together teach anything
        return bundle
    return replace(bundle, optimal=False, bound=min(bound, bundle.bound), bound_error=error)
