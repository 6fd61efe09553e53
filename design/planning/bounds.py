"""A loss that no plan can get under, since it is that of knowing more than any plan can."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np

from dsep.design.arrays import Floats
from dsep.design.planning.problem import Problem
from dsep.design.query.expressions import deciding_nodes
from dsep.design.seeds import generator
from dsep.design.value.case import ModelCase
from dsep.design.value.losses import TINY
from dsep.errors import LimitError
from dsep.progress import Progress, quietly
from dsep.separation import d_connected_to

MAX_CELLS = 2**23
"""The most numbers in the table behind an exact bound."""

GROUP_FINDINGS = 2**10
"""A simulated search takes the clues in groups with at most this many joint findings."""

SEARCHES = range(30, 201)
SEARCH_WORK = 50_000
"""The most simulated searches, times the groups of clues, times the nodes of the model."""


def lower_bound(problem: Problem, progress: Progress = quietly) -> tuple[float, float]:
    """The bound, and its standard error, which is 0 if it is exact.

    It is the loss after every clue's finding or, if those are too many to tabulate, after the truth
    about nodes that screen the query off from them. Failing both, the first is simulated, less
    three standard errors. In a model too large even for that, the bound is 0.
    """
    searches = [(problem.case, list(problem.clues))]
    if len(models := problem.case.models) == 1:
        searches.append((models[0].infallible(), _screening_nodes(models[0], problem.clues)))
    for case, clues in searches:
        if math.prod(case.counts(clues)) * len(problem.possible) * case.draw_count <= MAX_CELLS:
            with suppress(LimitError):
                table = case.pooled(together=clues).joint[0, problem.possible]
                return float(problem.scale.weigh(table, problem.loss).risk.sum()), 0.0
    groups = list(_groups(problem))
    count = min(int(SEARCH_WORK / (len(groups) * problem.case.effort)), SEARCHES[-1])
    with suppress(LimitError):
        if count in SEARCHES:
            rng, gains = generator(problem.seed), []
            for done in range(count):
                progress(done, count)
                gains.append(_simulated_gain(problem, groups, rng))
            # A rare finding that settles the query may not have come up, hence the floor.
            error = max(float(np.std(gains, ddof=1)) / math.sqrt(count), problem.loss_now / count)
            return max(problem.loss_now - float(np.mean(gains)) - 3 * error, 0.0), error
    return 0.0, 0.0


def _screening_nodes(case: ModelCase, clues: Sequence[str]) -> list[str]:
    """The nodes that decide the query, their parents, and any clue that those leave connected."""
    graph, seen = case.model.graph, case.screen(clues)
    deciding = deciding_nodes(graph, case.query)
    known = seen.given.union(deciding, *map(graph.parents, deciding))
    while leaks := d_connected_to(seen.graph, seen.query, given=known) & {*clues} - known:
        known |= leaks
    return [node for node in graph.nodes if node in known - seen.given]


def _groups(problem: Problem) -> Iterator[list[str]]:
    group: list[str] = []
    findings = 1
    for clue, count in zip(problem.clues, problem.counts, strict=True):
        if (findings := findings * count) > GROUP_FINDINGS and group:
            yield group
            group, findings = [], count
        group.append(clue)
    yield group


def _simulated_gain(
    problem: Problem, groups: Sequence[list[str]], rng: np.random.Generator
) -> float:
    """What one search for every clue teaches. The last group's findings are averaged, not drawn."""
    now, clues = problem, problem.case.clues
    for group in groups[:-1]:
        chances = now.case.pooled(together=group).joint[0].sum(axis=0)
        cell = np.unravel_index(rng.choice(chances.size, p=chances.ravel()), chances.shape)
        now = now.after(
            {clue: clues[clue].reports[at] for clue, at in zip(group, cell, strict=True)}
        )
    joint = now.case.pooled(together=groups[-1]).joint[0]
    return _gain(problem, joint.reshape(len(joint), -1)[problem.possible])


def _gain(problem: Problem, table: Floats) -> float:
    """The loss of keeping to today's beliefs after these findings, less that of updating them.

    Its mean is the fall in the loss, and it varies far less than the loss itself.
    """
    values, prior = np.array(problem.answer.distribution).T
    penalties = {
        "variance": (values - problem.answer.value) ** 2,
        "entropy": -np.log2(np.maximum(prior, TINY)),
        "error": 1.0 * (values != values[prior.argmax()]),
    }
    kept = penalties[problem.loss] @ table.sum(axis=1)
    return float(kept - problem.scale.weigh(table, problem.loss).risk.sum())
