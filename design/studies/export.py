"""A model as a pgmpy Bayesian network."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from dsep.design.arrays import Floats
from dsep.design.inference.responses import response_table
from dsep.design.model.beliefs.listed import Listed
from dsep.design.model.causal import CausalModel
from dsep.design.model.nodes import Node
from dsep.design.query.variables import Value
from dsep.errors import LimitError
from dsep.graph import theta

MAX_EXPORTED_CELLS = 2**24


def to_pgmpy(model: CausalModel, *, thetas: bool = False) -> Any:
    """A `DiscreteBayesianNetwork` whose states are the nodes' values and the types' labels.

    Without `thetas` each type is summed out, unless another node's type depends on it: only its
    θ node can carry that confounding.

    >>> from dsep.design import Model
    >>> sorted(to_pgmpy(Model("X -> Y"), thetas=True).edges)
    [('X', 'Y'), ('theta_X', 'X'), ('theta_Y', 'Y')]
    """
    from pgmpy.factors.discrete import TabularCPD
    from pgmpy.models import DiscreteBayesianNetwork

    tied = {other for node in model.nodes.values() for other in node.beliefs.classes}
    kept = set(model.nodes) if thetas else tied
    typed = {name: _typed(node) for name, node in model.nodes.items() if name in kept}
    states: dict[str, list[Value]] = {name: list(v.values) for name, v in model.variables.items()}
    for name, beliefs in typed.items():
        states[theta(name)] = list(map(model.nodes[name].signature.label, beliefs.types.responses))
    network = DiscreteBayesianNetwork()
    network.add_nodes_from(states)
    network.latents = set(model.theta_graph.latent & states.keys())

    def add(name: str, evidence: list[str], make: Any) -> None:
        sizes = [len(states[other]) for other in evidence]
        if math.prod(sizes) * len(states[name]) > MAX_EXPORTED_CELLS:
            cure = (
                "Export without θ nodes" if thetas else "Gather some of its parents into one node"
            )
            raise LimitError(
                f"The table of {name} would hold over {MAX_EXPORTED_CELLS:,} numbers. {cure}."
            )
        table = make().reshape(-1, len(states[name])).T
        names = {other: states[other] for other in [name, *evidence]}
        network.add_edges_from((other, name) for other in evidence)
        network.add_cpds(TabularCPD(name, len(table), table, evidence, sizes, state_names=names))

    for name, node in model.nodes.items():
        parents = list(node.parents[::-1])  # pgmpy's last parent varies fastest
        ties = list(map(theta, node.beliefs.classes))
        if name in typed:
            add(theta(name), ties, lambda own=typed[name]: _shares_by_type(own))
            add(name, [theta(name), *parents], lambda own=typed[name]: _responses(own))
        else:
            add(name, [*ties, *parents], lambda node=node: _summed_out(model.nodes, node))
    return network


def _typed(node: Node) -> Listed:
    """Its beliefs over listed types, averaged over whether its doubtful arrows are real."""
    types, shares = node.beliefs.spelled_out()
    return Listed(node.beliefs.stated, types, shares[0], node.beliefs.classes)


def _shares_by_type(beliefs: Listed) -> Floats:
    """[type of each earlier node..., type]."""
    return beliefs.shares[np.ix_(*beliefs.classes.values())]


def _responses(beliefs: Listed) -> Floats:
    """[type, setting, level], all 0 or 1."""
    return np.eye(beliefs.types.size)[beliefs.types.responses]


def _summed_out(nodes: Mapping[str, Node], node: Node) -> Floats:
    """[type of each earlier node..., setting, level]."""
    if not node.beliefs.classes:
        return response_table(nodes, node.name)
    beliefs = _typed(node)
    shares, responses = _shares_by_type(beliefs), beliefs.types.responses
    return np.stack([shares @ (responses == level) for level in range(node.variable.size)], -1)
