"""A model as a pgmpy Bayesian network."""

from __future__ import annotations

import math
from collections.abc import Callable
from operator import getitem
from typing import Any

import numpy as np

from dsep.design.arrays import Floats
from dsep.design.inference.responses import response_table
from dsep.design.limits import MAX_EXPORTED_CELLS
from dsep.design.model.beliefs.types import Types
from dsep.design.model.causal import CausalModel
from dsep.design.query.variables import Value
from dsep.errors import DsepError, LimitError
from dsep.graph import theta


def to_pgmpy(model: CausalModel, *, thetas: bool = False) -> Any:
    """A `DiscreteBayesianNetwork` whose states are the nodes' values and the types' labels.

    Without `thetas` each type is summed out, unless another node's type depends on it: only its
    θ node can carry that confounding.

    >>> from dsep.design import Model
    >>> sorted(to_pgmpy(Model("X -> Y"), thetas=True).edges)
    [('X', 'Y'), ('theta_X', 'X'), ('theta_Y', 'Y')]
    """
    try:
        from pgmpy.factors.discrete import TabularCPD
        from pgmpy.models import DiscreteBayesianNetwork
    except ImportError:
        raise DsepError("This needs pgmpy, which is missing. Run: pip install pgmpy") from None

    tied = {other for node in model.nodes.values() for other in node.beliefs.classes}
    kept = set(model.nodes) if thetas else tied
    typed = {name: node.beliefs.spelled_out() for name, node in model.nodes.items() if name in kept}
    states: dict[str, list[Value]] = {name: list(v.values) for name, v in model.variables.items()}
    for name, (types, _) in typed.items():
        states[theta(name)] = list(map(model.nodes[name].signature.label, types.responses))
    network = DiscreteBayesianNetwork()
    network.add_nodes_from(states)
    network.latents = set(model.theta_graph.latent & states.keys())

    def add(name: str, evidence: list[str], make: Callable[..., Floats], *of: Any) -> None:
        """Add the table `make(*of)`, which is made only if it fits."""
        sizes = [len(states[other]) for other in evidence]
        if math.prod(sizes) * len(states[name]) > MAX_EXPORTED_CELLS:
            cure = (
                "Export without θ nodes" if thetas else "Gather some of its parents into one node"
            )
            raise LimitError(
                f"The table of {name} would hold over {MAX_EXPORTED_CELLS:,} numbers. {cure}."
            )
        table = make(*of).reshape(-1, len(states[name])).T
        names = {other: states[other] for other in [name, *evidence]}
        network.add_edges_from((other, name) for other in evidence)
        network.add_cpds(TabularCPD(name, len(table), table, evidence, sizes, state_names=names))

    for name, node in model.nodes.items():
        parents = list(node.parents[::-1])  # pgmpy's last parent varies fastest
        ties = list(map(theta, classes := node.beliefs.classes))
        if name not in typed and not ties:
            add(name, parents, response_table, model.nodes, name)
            continue
        types, shares = typed.get(name) or node.beliefs.spelled_out()
        by_type = (0, *np.ix_(*classes.values()))  # [type of each earlier node..., type]
        if name in typed:
            add(theta(name), ties, getitem, shares, by_type)
            add(name, [theta(name), *parents], getitem, np.eye(types.size), types.responses)
        else:
            add(name, [*ties, *parents], _summed_out, types, shares, by_type)
    return network


def _summed_out(types: Types, shares: Floats, by_type: tuple[Any, ...]) -> Floats:
    """[type of each earlier node..., setting, level]."""
    return np.stack([shares[by_type] @ (types.responses == at) for at in range(types.size)], -1)
