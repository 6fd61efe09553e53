"""In how many cases each node was observed."""

from collections import Counter

from dsep.design.data.cases import UNSEEN, Cases


def observed(cases: Cases) -> Counter[str]:
    """In how many cases each node was observed."""
    columns = zip(cases.nodes, cases.patterns.T, strict=True)
    return Counter({name: int(cases.counts @ (levels != UNSEEN)) for name, levels in columns})


def weight_notes(model: object, cases: Cases) -> tuple[str, ...]:
    """No weight needs a note."""
    return ()
