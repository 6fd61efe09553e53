"""The main job: which clue, or set of clues, is expected to teach most?"""

from collections.abc import Sequence

import numpy as np

from dsep.design.arrays import Floats
from dsep.design.limits import MAX_FINDINGS
from dsep.design.ranking.ranking import Ranking
from dsep.design.value.answers import answer
from dsep.design.value.case import Case
from dsep.design.value.joints import Joints, Members
from dsep.design.value.scores import Score, Verdict, best_first, score
from dsep.design.value.sets import Costs, affordable_sets, ceiling, checked_amount, checked_size
from dsep.errors import LimitError
from dsep.progress import Progress, quietly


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
    size, limit = checked_size(size, budget), checked_amount(budget, "budget")
    cap, known = ceiling(limit), case.evidence.known
    unseen = [clue for clue in clues if clue not in known and case.cost(clue) <= cap]
    sets = (
        [each for each in candidate_sets(case, unseen, size, cap) if each[1:]] if size > 1 else []
    )

    screen = case.screen(unseen)
    tables = case.pooled(list(filter(screen.is_connected, unseen)))
    now = answer(case, tables)
    loss = now.checked_loss(loss)

    joints: dict[tuple[str, ...], Floats] = {(c,): table[0] for c, table in tables.each.items()}
    # A clue that is separated alone can matter beside another, but only beside a connected one.
    larger = [members for members in sets if any(unseen[at] in tables.each for at in members)]
    for members, table in Joints(case, unseen).tables(larger, progress):
        joints[tuple(unseen[at] for at in members)] = table.reshape(len(tables.values), -1)
    scores = list(score(case, case.scale(tables), joints, loss))

    offered = [(clue,) for clue in (*filter(known.__contains__, clues), *unseen)]
    unchanged = now.loss(loss)
    for each in (*offered, *(tuple(unseen[at] for at in members) for members in sets)):
        if each not in joints:
            verdict: Verdict = "observed" if each[0] in known else "separated"
            scores.append(Score(each, verdict, now.variance, 0.0, case.cost(*each), (), unchanged))
    return Ranking(best_first(scores), now, case, screen, loss, limit)


def candidate_sets(case: Case, clues: Sequence[str], size: int, cap: float) -> list[Members]:
    """The sets of one to `size` clues that cost at most `cap`, or a refusal of too many."""
    counts = np.array(case.counts(clues), dtype=float)
    layers = affordable_sets(Costs.of(case, clues), cap, size)[1:]
    if sum(counts[layer.members].prod(axis=1).sum() for layer in layers) > MAX_FINDINGS:
        raise LimitError(
            f"These sets of clues have over {MAX_FINDINGS:,} findings to list. Ask for smaller "
            "sets, list fewer clues, or ask only for the best bundle within a budget."
        )
    return [tuple(members) for layer in layers for members in layer.members.tolist()]
