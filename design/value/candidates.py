"""Which clues a study offers: those that it lists, or else all that could be looked for."""

from collections.abc import Iterable, Mapping
from contextlib import nullcontext
from itertools import filterfalse

from dsep.design.query.expressions import outcomes
from dsep.design.value.case import ModelCase
from dsep.errors import DsepError, at, unknown
from dsep.wording import listing


def candidates(cases: Mapping[str, ModelCase]) -> tuple[list[str], list[str]]:
    """The clues that every theory lets one look for, and a remark on any that only some do.

    Unless it states a cost, a node is no candidate if it has items, or is itself a which-question.
    """
    clues = dict.fromkeys(name for case in cases.values() for name in _observable(case))
    shared = [name for name in clues if len(cases) == 1 or _fault(name, cases) is None]
    reported = set()
    for case in cases.values():
        for item in case.items.values():
            about = set(outcomes(item.truth)) if item.is_item else set()
            if len(about) == 1 and not (outcome := about.pop()).world:
                reported.add(outcome.node)
        if case.names:
            reported.add(case.text.strip("`"))
    for case in cases.values():
        reported -= {name for name, node in case.model.spec.nodes.items() if node.cost is not None}
    partial = list(filterfalse(set(shared).__contains__, clues))
    remark = f"Not offered, as not every theory has them alike and in sight: {listing(partial)}."
    return [name for name in shared if name not in reported], [remark] * bool(partial)


def check_clues(names: Iterable[str], cases: Mapping[str, ModelCase]) -> None:
    """Refuse a clue that is unknown, latent, or not the same thing under every theory."""
    for name in names:
        if not any(name in case.clues for case in cases.values()):
            every = dict.fromkeys(clue for case in cases.values() for clue in case.clues)
            has_items = any(c.is_item for case in cases.values() for c in case.items.values())
            raise unknown(name, "a node or an item" if has_items else "a node", every)
        if fault := _fault(name, cases):
            with at(f"theories.{fault[0]}") if fault[0] else nullcontext():
                raise DsepError(fault[1])


def _observable(case: ModelCase) -> list[str]:
    return [name for name in case.clues if name not in case.model.graph.latent]


def _fault(name: str, cases: Mapping[str, ModelCase]) -> tuple[str, str] | None:
    """A theory under which `name` cannot be looked for as it can under the others, and why."""
    reports = next(case.clues[name].reports for case in cases.values() if name in case.clues)
    for theory, case in cases.items():
        if name not in case.clues:
            return theory, f"{name} is not in this theory. Add it to its graph, even with no arrow."
        if name in case.model.graph.latent:
            return theory, f"{name} is latent, so it cannot be a clue. Leave it out."
        if case.clues[name].reports != reports:
            return theory, f"{name} has other values here than in the others. Make them alike."
    return None
