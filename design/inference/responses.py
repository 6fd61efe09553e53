"""Summing each node's type out of the network, and tying together the types of confounded ones."""

from collections.abc import Mapping

import numpy as np

from dsep.design.arrays import Floats, Integers
from dsep.design.inference.elimination import marginals
from dsep.design.limits import MAX_SIGNED_PARENTS
from dsep.design.model.beliefs.base import Ties
from dsep.design.model.beliefs.restrictions import compact_forms
from dsep.design.model.beliefs.summing import TypeClass
from dsep.design.model.beliefs.types import distinct_rows
from dsep.design.model.network import Copies, Network
from dsep.design.model.nodes import Node
from dsep.errors import LimitError
from dsep.wording import counted, listing


def add_responses(
    network: Network,
    nodes: Mapping[str, Node],
    copies: Mapping[str, Copies],
    drawn: Mapping[str, Floats],
) -> dict[str, TypeClass]:
    """Add the tables of each node that has copies, and of the nodes that their types depend on.

    Nodes in `drawn` take their shares from it. Returns the classes of types that confounding needs.
    """
    rows = _rows_of_shares(nodes, copies, drawn)
    check_countable(*(nodes[name] for name in rows))
    distinctions: dict[str, list[Integers]] = {}
    for each in rows.values():
        for other, of_type in each.items():
            distinctions.setdefault(other, []).append(of_type)
    classes = {}
    for name, columns in distinctions.items():
        distinct, of_type = distinct_rows(np.column_stack(columns))
        classes[name] = TypeClass(network.variable(name, len(distinct)), of_type)
    for name, each in rows.items():
        earlier = [(classes[n].variable, row[classes[n].examples]) for n, row in each.items()]
        ties = Ties(drawn.get(name), earlier, classes.get(name))
        nodes[name].beliefs.add_to(network, copies.get(name, {}), ties)
    return classes


def response_table(nodes: Mapping[str, Node], name: str) -> Floats:
    """[setting, level]: the chance of each level of a node, were its parents set."""
    network, signature = Network(), nodes[name].signature
    inputs = tuple(network.variable(parent.name, parent.size) for parent in signature.parents)
    for slot in inputs:
        network.weigh(slot, np.ones(network.sizes[slot]))
    output = network.variable(name, signature.node.size)
    add_responses(network, nodes, {name: {inputs: output}}, {})
    table = marginals(network, [*inputs[::-1], output]).joint.reshape(-1, signature.node.size)
    return np.asarray(table / table.sum(axis=1, keepdims=True))


def check_countable(*nodes: Node) -> None:
    """Refuse, all at once, the nodes whose signs allow too many types to count."""
    if not (wide := [node for node in nodes if not node.beliefs.is_solvable]):
        return
    first = wide[0]
    signed = counted(sum(sign != "?" for sign in first.signs), "signed parent")
    others = listing((node.name for node in wide[1:]), limit=30)
    raise LimitError(
        f"{first.name} has {signed}. Signs work on up to {MAX_SIGNED_PARENTS} parents with two "
        "values each, and on fewer where nodes have more values. "
        f"Any one of these lines works in its [nodes] section:\n{compact_forms(first.signature)}"
        + (f"\nThe same goes for {others}." if wide[1:] else "")
    )


def _rows_of_shares(
    nodes: Mapping[str, Node], copies: Mapping[str, Copies], drawn: Mapping[str, Floats]
) -> dict[str, Mapping[str, Integers]]:
    """For each node needed, the row of its shares that each type of each earlier node leads to."""
    rows: dict[str, Mapping[str, Integers]] = {}
    pending = list(copies)
    for name in pending:  # grows as it goes
        if name not in rows:
            node = nodes[name]
            if name in drawn and node.beliefs.types:
                counts = zip(node.earlier, drawn[name].shape[1:-1], strict=True)
                rows[name] = {other: np.arange(count) for other, count in counts}
            else:
                rows[name] = node.beliefs.classes
            pending += rows[name]
    return rows
