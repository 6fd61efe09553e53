"""The main job: which clue, or set of clues, is expected to teach most?"""

import math
from collections.abc import Sequence
from itertools import product

import numpy as np

from dsep.design.arrays import Floats
from dsep.design.inference.answers import answer
from dsep.design.inference.case import Case
from dsep.design.ranking.ranking import Ranking
from dsep.design.value.joints import Joints, Members, outcome_counts
from dsep.design.value.losses import checked_loss, loss_now
from dsep.design.value.scores import Score, Verdict, best_first, score
from dsep.design.value.screen import screen
from dsep.design.value.sets import affordable_sets, ceiling, checked_amount, checked_size
from dsep.errors import LimitError
from dsep.progress import Progress, quietly

MAX_FINDINGS = 2**22
"""The most findings that the sets of one ranking may have in all."""


def rank(
    case: Case,
    clues: Sequence[str],
    size: int | None = None,
    *,
    budget: float | None = None,
    loss: str = "variance",
    progress: Progress = quietly,
) -> Ranking:
    """Screen the clues by the graph, tabulate those that pass, score them, and sort.

    With a `size`, sets of up to that many clues are ranked too; with a `budget`, only what it buys.
    """
    nodes, known = case.model.nodes, case.evidence.known
    size, limit = checked_size(size, budget), checked_amount(budget, "budget")
    cap = ceiling(limit)
    clues = [clue for clue in clues if clue in known or nodes[clue].cost <= cap]
    unseen = [clue for clue in clues if clue not in known]
    sets = candidate_sets(case, unseen, size, cap) if size > 1 else []
    reasons = screen(case).reasons(unseen)
    passed = [clue for clue in unseen if reasons.verdict(clue) == "connected"]

    tables = case.tabulate(passed).pooled()
    now = answer(case, tables)
    loss = checked_loss(loss, now)
    joints: dict[tuple[str, ...], Floats] = {(c,): table[0] for c, table in tables.each.items()}
    # A clue that is separated alone can matter beside another, but only beside a connected one.
    connected = {place for place, clue in enumerate(unseen) if clue in tables.each}
    larger = [members for members in sets if len(members) > 1 and connected.intersection(members)]
    for members, table in Joints(case, unseen).tables(larger, progress):
        joints[tuple(unseen[at] for at in members)] = table.reshape(len(tables.values), -1)

    findings = {each: list(product(*(nodes[clue].reports for clue in each))) for each in joints}
    costs = {clue: nodes[clue].cost for clue in clues}
    scores = score(tables.values, joints, findings, costs, loss)
    offered: list[tuple[str, ...]] = [(clue,) for clue in clues]
    offered += [tuple(unseen[at] for at in members) for members in sets if len(members) > 1]
    unchanged = loss_now(now, loss)
    for each in offered:
        if each not in joints:
            verdict: Verdict = "observed" if each[0] in known else "separated"
            cost = math.fsum(map(costs.__getitem__, each))
            scores.append(Score(each, verdict, now.variance, 0.0, cost, (), unchanged))
    return Ranking(best_first(scores), now, case, reasons, loss, limit)


def candidate_sets(case: Case, clues: Sequence[str], size: int, cap: float) -> list[Members]:
    """The sets of one to `size` clues that cost at most `cap`, or a refusal of too many."""
    costs = np.array([case.model.nodes[clue].cost for clue in clues])
    counts = np.array(outcome_counts(case, clues), dtype=float)
    layers = affordable_sets(costs, cap, size)[1:]
    if sum(counts[layer.members].prod(axis=1).sum() for layer in layers) > MAX_FINDINGS:
        raise LimitError(
            f"These sets of clues have over {MAX_FINDINGS:,} findings to list. Ask for smaller "
            "sets, list fewer clues, or ask only for the best bundle within a budget."
        )
    return [tuple(members) for layer in layers for members in layer.members.tolist()]
