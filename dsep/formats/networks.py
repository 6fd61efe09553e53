"""networkx and pgmpy graphs, and the files that those libraries read: GML, GraphML and BIF."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import networkx as nx

from dsep.errors import DsepError
from dsep.formats.writing import marks_of
from dsep.graph import MARKS, Edge, Graph, Position

UNDIRECTED = "An edge without a direction makes this no DAG."


def to_networkx(graph: Graph) -> nx.DiGraph[str]:
    """A confound becomes a latent parent, so that networkx finds the same d-separations."""
    network: nx.DiGraph[str] = nx.DiGraph()
    for node in graph.nodes:
        network.add_node(node, **dict.fromkeys(marks_of(graph, node), True))
    nx.set_node_attributes(network, dict(graph.positions), "pos")
    network.add_edges_from(graph.edges)
    for a, b in graph.confounds:
        hidden = f"{a} <-> {b}"
        while hidden in network:
            hidden += "'"
        network.add_node(hidden, latent=True, confound=True)
        network.add_edges_from([(hidden, a), (hidden, b)])
    return network


def from_networkx(network: Any, names: Mapping[Hashable, object] | None = None) -> Graph:
    """The graph, with each node called by its entry in `names`, or else by its own text."""
    if not isinstance(network, nx.Graph):
        raise DsepError(f"A {type(network).__name__} is no networkx graph. Pass a DiGraph.")
    if not network.is_directed():
        raise DsepError(f"The graph is undirected. {UNDIRECTED} Save it as a directed graph.")
    directed: Any = network
    name = {node: str((names or {}).get(node, node)) for node in network}
    for text, count in Counter(name.values()).items():
        if count > 1:
            raise DsepError(f'{count} nodes are called "{text}". Give each its own name.')
    hidden = {
        node: [name[child] for child in directed.succ[node]]
        for node, data in network.nodes.items()
        if _is_set(data.get("confound")) and not directed.pred[node] and len(network[node]) == 2
    }
    edges: list[Edge] = []
    confounds = [(a, b) for a, b in hidden.values()]
    for tail, head, data in network.edges(data=True):
        if tail not in hidden:
            a, b = name[tail], name[head]
            kind = _edge_kind(a, b, data)
            (confounds if kind == "both" else edges).append((b, a) if kind == "back" else (a, b))
    nodes = {name[node]: data for node, data in network.nodes.items() if node not in hidden}
    marks = {mark: [node for node in nodes if _has(nodes[node], mark)] for mark in MARKS}
    places = {node: _position(node, data["pos"]) for node, data in nodes.items() if "pos" in data}
    return Graph(edges, nodes=nodes, confounds=confounds, positions=places, **marks)


def from_pgmpy(model: Any) -> Graph:
    """The structure of a pgmpy graph or network, with its latents, exposures and outcomes."""
    for a, b in getattr(model, "undirected_edges", ()):
        raise DsepError(f"{a} -- {b}: {UNDIRECTED} Direct it first.")
    graph = from_networkx(model)
    roles = {"latent": "latents", "exposure": "exposures", "outcome": "outcomes"}
    marks: dict[str, Any] = {
        mark: getattr(graph, mark).union(map(str, getattr(model, role, ())))
        for mark, role in roles.items()
    }
    return graph.replace(**marks)


def parse_gml(text: str) -> Graph:
    """The graph in GML text. A node is called by its label, if it has one."""
    with _reading("GML"):
        network = nx.parse_gml(text, label=None)
    return _labelled(network)


def parse_graphml(text: str) -> Graph:
    """The graph in GraphML text. A node is called by its name or label, if it has one."""
    if len(re.findall(r"<graph[\s>]", text)) > 1:
        raise DsepError("The file holds several graphs, or groups of nodes. Save one plain graph.")
    with _reading("GraphML"):
        network = nx.parse_graphml(text)
    defaults = network.graph.get("node_default", {})
    for data in network.nodes.values():
        data.update(defaults | data)
    return _labelled(network)


def parse_bif(text: str) -> Graph:
    """The structure of a Bayesian network in BIF. Its probabilities are not read."""
    from pgmpy.readwrite import BIFReader

    with _reading("BIF"):
        reader = BIFReader(string=text)
        nodes, parents = reader.variable_names, reader.variable_parents
    # The reader passes over any block that it cannot match.
    bare = re.sub(r'"[^"\n]*"|//[^\n]*|/\*.*?\*/', "_", text, flags=re.S)
    declared = len(re.findall(r"\bvariable\s+[^\s{;]+\s*\{", bare))
    tables = len(re.findall(r"\bprobability\s*\(", bare))
    named = set(parents).union(*parents.values())
    if odd := (named ^ set(nodes)) | (named - set(parents)):
        raise DsepError(f'{min(odd)} needs a "variable" block and a "probability" block. Add it.')
    if not declared == tables == len(nodes):
        raise DsepError("Some blocks are repeated or are not valid BIF. Export the file again.")
    return Graph([(cause, node) for node in parents for cause in parents[node]], nodes=nodes)


@contextmanager
def _reading(kind: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # these readers raise whatever a malformed file happens to cause
        raise DsepError(f"This is not valid {kind} ({error}). Export the file again.") from None


def _labelled(network: Any) -> Graph:
    nodes = network.nodes.items()
    names = {node: data.get("name") or data.get("label") or node for node, data in nodes}
    return from_networkx(network, names)


def _edge_kind(a: str, b: str, data: Mapping[str, Any]) -> str:
    """Whether an edge points "forward", "back" or "both" ways, in Graphviz's or pgmpy's terms."""
    if data.get("type") == "bidirected":
        return "both"
    kind = str(data.get("dir") or "forward")
    if kind not in ("forward", "back", "both") or data.get("arrowhead") == "none" != kind != "back":
        raise DsepError(f"{a} -- {b}: {UNDIRECTED} Direct it, or use dir=both for a confound.")
    if "invis" in str(data.get("style")):
        raise DsepError(f"{a} -> {b} is invisible. Remove it, or its style if it is a real arrow.")
    return kind


def _is_set(value: object) -> bool:
    return str(value).lower() in ("true", "yes", "1", "1.0")


def _has(data: Mapping[str, Any], mark: str) -> bool:
    unobserved = str(data.get("observed")).lower() in ("no", "false", "0")  # as DoWhy marks it
    return _is_set(data.get(mark)) or (mark == "latent" and unobserved)


def _position(node: str, value: Any) -> Position:
    try:
        x, y = map(float, value.rstrip("!").split(",") if isinstance(value, str) else value)
    except (TypeError, ValueError):
        x = y = math.nan
    if not (math.isfinite(x) and math.isfinite(y)):
        raise DsepError(f'The position of {node} is not two numbers. Write it as pos="1,2".')
    return x, y
