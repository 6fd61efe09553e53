"""What an answer rests on that nobody may have meant: default beliefs, and couplings."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import permutations

from dsep.design.inference.worlds import Worlds
from dsep.design.model.beliefs.coupling import COUPLINGS
from dsep.design.model.beliefs.pasting import example_line, section
from dsep.design.model.nodes import Node
from dsep.design.query.expressions import arrows, mentioned
from dsep.design.value.case import ModelCase
from dsep.wording import listing

NAMED_NODES = 6


def provisos(case: ModelCase) -> Iterator[str]:
    """Sentences on the default beliefs and the couplings that the answer depends on.

    >>> from dsep.design import Model
    >>> model = Model("X -> Y").with_node("Y", chances={"X==0": 0.3, "X==1": 0.6})
    >>> list(provisos(model.case("Y", "X==1")))
    []
    """
    worlds = _worlds_of_each(case)
    nodes = [node for name, node in case.model.nodes.items() if name in worlds]
    is_fitted = case.draws is not None and case.draws.ess is not None
    if not is_fitted and (unstated := [node for node in nodes if node.is_default]):
        yield _on_defaults(unstated)
    # Where a `when` or a doubtful arrow picks among types, even one world depends on the coupling.
    tied = {other for node in nodes for other in node.beliefs.classes}
    tied |= {node.name for node in nodes if node.doubts or any(w.shares for w in node.spec.when)}
    coupled = [node for node in nodes if worlds[node.name] > 1 or node.name in tied]
    for coupling, other in permutations(COUPLINGS):
        if some := [node for node in coupled if node.beliefs.open_coupling == coupling]:
            yield (
                f"The chances of {_titles(some)} do not say what would have happened otherwise. "
                f"The answer takes the {coupling} coupling, in which {COUPLINGS[coupling]}; "
                f'coupling = "{other}" may give another.'
            )


def _worlds_of_each(case: ModelCase) -> dict[str, int]:
    """The nodes whose shares can move the answer, each with the number of its distinct copies.

    What is observed cuts the network apart. Only the parts that hold the query can matter.
    """
    model, evidence = case.model, case.evidence
    expressions = [case.query, *evidence.expressions]
    worlds = Worlds(model.graph, model.nodes, evidence.observed)
    worlds.build([fact.node for fact in evidence.observations], expressions)
    owners, behind = worlds.network.owners, set(model.behind(worlds.copies))
    links = [pair for pair in model.graph.confounds if behind.issuperset(pair)]
    for name, copies in worlds.copies.items():
        links += [(name, owners[slot]) for inputs in copies for slot in inputs if slot >= 0]
    neighbours = defaultdict(set)
    for a, b in links:
        neighbours[a].add(b)
        neighbours[b].add(a)
    pending = [name for each in expressions for name in mentioned(each)]
    pending += [name for name, copies in worlds.copies.items() if len(copies) > 1]
    pending += [arrow.effect for each in expressions for arrow in arrows(each)]
    found: dict[str, int] = {}
    for name in pending:  # grows as it goes
        if name not in found and name in behind:
            found[name] = len(worlds.copies.get(name, ()))
            pending += neighbours[name]
    return found


def _on_defaults(nodes: list[Node]) -> str:
    text = (
        f"The answer rests on default beliefs about {_titles(nodes)}: with no chances stated, "
        "each possible way of responding is as likely as any other."
    )
    links = [node for node in nodes if _is_signed_link(node)]
    if len(links) > 1:
        text += (
            " So each signed link works in only a third of cases, and even a step that is "
            "confirmed would have happened anyway half of the time. A long chain then gets a low "
            "answer, whatever the evidence."
        )
    first = next(iter(links or [node for node in nodes if node.parents] or nodes))
    line = example_line(first.signature, first.signs)
    return f"{text} State your own under {section(first.name)}, as in {line}"


def _is_signed_link(node: Node) -> bool:
    space = node.beliefs.uniform
    return bool(space and space.signed and (space.size, *space.shape) == (2, 2))


def _titles(nodes: list[Node]) -> str:
    return listing((node.title for node in nodes), limit=NAMED_NODES)
