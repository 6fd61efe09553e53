"""The peers' way to rank clues for `Y[X=1] > Y[X=0]` given `X==1 & Y==1`: a twin network.

It has the real world, a copy of X's descendants under X=0, and one θ parent for each pair. A peer
is timed from ready tables: it builds the network, then propagates once for each value of the query.
"""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyagrum

from dsep.design import Study

with warnings.catch_warnings(action="ignore"):
    from pgmpy.factors.discrete import TabularCPD
    from pgmpy.inference import VariableElimination
    from pgmpy.models import DiscreteBayesianNetwork

TWIN_Y = "Y_0"


@dataclass(frozen=True)
class Table:
    """`chances` is [*parents, node]."""

    node: str
    parents: list[str]
    chances: np.ndarray


def twin_tables(study: Study) -> list[Table]:
    """Every table of the twin network. A node without a twin has its θ summed out."""
    model, tables = study.model, []
    twinned = model.graph.descendants("X") & model.graph.ancestors("Y") - {"X"}
    for name, node in model.nodes.items():
        beliefs, parents = node.listed(), list(node.parents[::-1])
        responses = np.eye(2)[beliefs.types.responses].reshape(-1, *[2] * len(parents), 2)
        if name not in twinned:
            tables.append(Table(name, parents, np.tensordot(beliefs.shares, responses, 1)))
            continue
        theta = f"theta_{name}"
        untreated = responses[(slice(None), *(0 if p == "X" else slice(None) for p in parents))]
        twins = [f"{p}_0" if p in twinned else p for p in parents if p != "X"]
        tables += [
            Table(theta, [], beliefs.shares),
            Table(name, [theta, *parents], responses),
            Table(f"{name}_0", [theta, *twins], np.ascontiguousarray(untreated)),
        ]
    return tables


def pyagrum_network(tables: Sequence[Table]) -> pyagrum.BayesNet:
    """The twin network in pyAgrum."""
    network = pyagrum.BayesNet()
    for table in tables:
        network.add(pyagrum.RangeVariable(table.node, "", 0, table.chances.shape[-1] - 1))
        for parent in table.parents[::-1]:  # pyAgrum's first axis is its last parent
            network.addArc(parent, table.node)
        network.cpt(table.node).fillWith(table.chances.ravel().tolist())
    return network


def rank_with_pyagrum(tables: Sequence[Table], clues: Sequence[str]) -> dict[str, float]:
    """Each clue's expected variance, by `LazyPropagation` on one thread."""
    engine = pyagrum.LazyPropagation(pyagrum_network(tables))
    engine.setNumberOfThreads(1)
    joint = []
    for untreated in (0, 1):
        engine.setEvidence({"X": 1, "Y": 1, TWIN_Y: untreated})
        engine.makeInference()
        chance = engine.evidenceProbability()
        joint.append([chance * engine.posterior(clue).toarray() for clue in clues])
    return _expected_variances(clues, np.array(joint))


def rank_with_pgmpy(tables: Sequence[Table], clues: Sequence[str]) -> dict[str, float]:
    """Each clue's expected variance, by `VariableElimination`."""
    network = DiscreteBayesianNetwork([(p, table.node) for table in tables for p in table.parents])
    for table in tables:
        *sizes, size = table.chances.shape
        values = table.chances.reshape(-1, size).T
        network.add_cpds(TabularCPD(table.node, size, values, table.parents, sizes))
    engine, given = VariableElimination(network), {"X": 1, "Y": 1}
    joint = [engine.query([TWIN_Y, clue], given, show_progress=False).values for clue in clues]
    return _expected_variances(clues, np.array(joint).swapaxes(0, 1))


def _expected_variances(clues: Sequence[str], joint: np.ndarray) -> dict[str, float]:
    """From weights that are [value of the query, clue, finding]."""
    yes, no = joint / joint.sum(axis=(0, 2), keepdims=True)
    variances = (yes * no / np.maximum(yes + no, 1e-300)).sum(axis=-1)
    return dict(zip(clues, variances.tolist(), strict=True))
