"""The main job: which clue is expected to teach most?"""

from collections.abc import Sequence

from dsep.design.answers import answer
from dsep.design.inference.case import Case
from dsep.design.ranking.ranking import Ranking
from dsep.design.ranking.scores import Score, Verdict, best_first, score
from dsep.design.ranking.screen import screen


def rank(case: Case, clues: Sequence[str]) -> Ranking:
    """Screen the clues by the graph, tabulate those that pass, score them, and sort."""
    nodes, known = case.model.nodes, case.evidence.known
    reasons = screen(case).reasons(clue for clue in clues if clue not in known)
    passed = [c for c in clues if c not in known and reasons.verdict(c) == "connected"]

    tables = case.tabulate(passed).pooled()
    now = answer(case, tables)
    scores = score(
        tables.values,
        {(clue,): table[0] for clue, table in tables.each.items()},
        {(clue,): [(report,) for report in nodes[clue].reports] for clue in passed},
        {clue: nodes[clue].cost for clue in passed},
    )
    for clue in clues:
        if clue not in tables.each:
            verdict: Verdict = "observed" if clue in known else "separated"
            scores.append(Score((clue,), verdict, now.variance, 0.0, nodes[clue].cost))
    return Ranking(best_first(scores), now, case, reasons)
