"""Published Bayesian networks and doubtful arrows, beside pyAgrum. All models are prebuilt."""

import math
import random
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import compress, product
from pathlib import Path

import numpy as np
import pyagrum

from benchmarks.theories import WORKLOADS
from benchmarks.timing import Job
from benchmarks.twins import rank_with_pyagrum, twin_tables
from dsep.design import Model, Study
from dsep.design.model.beliefs.doubts import ignoring
from dsep.design.model.beliefs.types import Signature
from dsep.design.query.grammar import quoted
from dsep.design.studies.networks import network_model
from dsep.design.views.chance_tables import chance_table
from dsep.graph import Edge

NETWORKS = Path(__file__).parents[3] / "shared" / "reference" / "networks"
QUESTIONS = {
    "alarm.bif": ("MINVOLSET", "BP", "HIGH"),
    "alarm.net": ("MINVOLSET", "VENTLUNG", "ZERO"),
    "benefits.xdsl": ("Business_planning", "Project_management", "LOW"),
    "dog.bifxml": ("family-out", "dog-out", "false"),
    "insurance.bif": ("Age", "VehicleYear", "Older"),
    "pigs.bif": ("p750261487", "p82318191", "1"),
    "water.bif": ("CKNI_12_00", "CBODD_12_30", "20_MG_L"),
}
"""For each network, the node asked about, and a node that is seen with its value."""


def jobs(folder: Path, seed: int) -> Iterator[Job]:
    """Each network that is at hand, then doubtful arrows on a web of 50 nodes."""
    for name, question in QUESTIONS.items():
        if (NETWORKS / name).exists():
            yield _network(name, *question)
    study = Study.read(WORKLOADS / "web_50.toml")
    doubted = _doubting(study, _some_arrows(study, 20, seed))
    yield Job("rank, 20 doubtful arrows", "web_50", doubted.rank, {"none": study.rank}, (), "0.2x")
    arrows = _some_arrows(study, 10, seed)
    graphs = [list(compress(arrows, absent)) for absent in product((0, 1), repeat=len(arrows))]
    tables = [twin_tables(_without(study, absent)) for absent in graphs]
    loop = {"pyAgrum": lambda: [rank_with_pyagrum(each, study.clues) for each in tables]}
    yield Job("rank, 10 doubtful arrows", "web_50", _doubting(study, arrows).rank, loop, (), "100x")


def _network(name: str, asked: str, seen: str, value: str) -> Job:
    graph, keys = network_model(NETWORKS / name, {})
    study = Study(Model(graph, **keys), quoted(asked), f'{quoted(seen)}=="{value}"')
    peer = partial(_learning, _in_pyagrum(study.model), asked, {seen: value}, study.clues)
    theirs = peer()
    for score in study.rank().scores:
        assert math.isclose(score.learning, theirs[score.clues[0]], abs_tol=1e-6)
    return Job("rank a network", name, study.rank, {"pyAgrum": peer}, target="2x, on average")


def _in_pyagrum(model: Model) -> pyagrum.BayesNet:
    network = pyagrum.BayesNet()
    for name, node in model.nodes.items():
        network.add(pyagrum.LabelizedVariable(name, "", list(node.variable.values)))
        for parent in node.parents:
            network.addArc(parent, name)
        network.cpt(name).fillWith(chance_table(model, name).table.ravel().tolist())
    return network


def _learning(
    network: pyagrum.BayesNet, asked: str, given: dict[str, str], clues: Sequence[str]
) -> dict[str, float]:
    """The share of Σ p(1 - p) that each clue removes, from one propagation for each value."""
    engine = pyagrum.LazyPropagation(network)
    engine.setNumberOfThreads(1)
    weights, posteriors = [], []
    for value in network.variable(asked).labels():
        engine.setEvidence({**given, asked: value})
        engine.makeInference()
        weights.append(engine.evidenceProbability())
        posteriors.append([engine.posterior(clue).toarray() for clue in clues])
    chances = np.array(weights) / sum(weights)
    learning = {}
    for clue, rows in zip(clues, zip(*posteriors, strict=True), strict=True):
        joint = chances[:, None] * np.array(rows)
        left = 1 - ((joint**2).sum(axis=0) / np.maximum(joint.sum(axis=0), 1e-300)).sum()
        learning[clue] = 1 - left / (1 - chances @ chances)
    return learning


def _some_arrows(study: Study, count: int, seed: int) -> list[Edge]:
    """Arrows at random, without all of which X would still be a cause of Y."""
    graph, chosen = study.model.graph, []
    for edge in random.Random(seed).sample(graph.edges, len(graph.edges)):
        left = [other for other in graph.edges if other not in (*chosen, edge)]
        if len(chosen) < count and "X" in graph.replace(edges=left).ancestors("Y"):
            chosen.append(edge)
    return chosen


def _doubting(study: Study, arrows: Sequence[Edge]) -> Study:
    maybe = {f"{cause} -> {effect}": 0.5 for cause, effect in arrows}
    return study.replace(model=study.model.replace(maybe=maybe))


def _without(study: Study, absent: Sequence[Edge]) -> Study:
    """One of the graphs, with the types that are left written out."""
    model, nodes = study.model, dict(study.model.spec.nodes)
    for name in {effect for _, effect in absent}:
        node, beliefs = model.nodes[name], model.nodes[name].listed()
        is_left = [(parent, name) not in absent for parent in node.parents]
        kept = ignoring(beliefs.types, [place for place, left in enumerate(is_left) if not left])
        cube = beliefs.types.responses[kept].reshape(-1, *beliefs.types.shape[::-1])
        responses = cube[:, *(slice(None) if left else 0 for left in is_left[::-1])]
        signature = Signature(node.variable, tuple(compress(node.signature.parents, is_left)))
        labels = [signature.label(each.ravel()) for each in responses]
        alpha = dict(zip(labels, beliefs.shares[kept].tolist(), strict=True))
        parents = list(compress(node.parents, is_left))
        nodes[name] = {"parents": parents, "keep": labels, "alpha": alpha}
    graph = model.graph.replace(edges=[edge for edge in model.graph.edges if edge not in absent])
    return study.replace(model=model.replace(graph=graph, nodes=nodes))
