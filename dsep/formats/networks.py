"""networkx and pgmpy graphs, and the files that networkx reads: GML and GraphML."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import networkx as nx

from dsep.errors import DsepError
from dsep.formats.attributes import UNDIRECTED, attributed_graph, is_set, position
from dsep.formats.writing import marks_of
from dsep.graph import Graph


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
        node: [name[child] for child in network[node]]
        for node, data in network.nodes.items()
        if is_set(data.get("confound")) and not directed.pred[node] and len(network[node]) == 2
    }
    links = [(name[a], name[b], data) for a, b, data in network.edges(data=True) if a not in hidden]
    links += [(a, b, {"dir": "both"}) for a, b in hidden.values()]
    nodes = {name[node]: data for node, data in network.nodes.items() if node not in hidden}
    return attributed_graph(nodes, links)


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
        network = nx.parse_gml(text, label="id")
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


@contextmanager
def _reading(kind: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # these readers raise whatever a malformed file happens to cause
        raise DsepError(f"This is not valid {kind} ({error}). Export the file again.") from None


def _labelled(network: Any) -> Graph:
    nodes = network.nodes.items()
    names = {node: data.get("name") or data.get("label") or node for node, data in nodes}
    for _, data in nodes:
        drawn = data.get("graphics", data)  # where GML keeps what GraphML has as attributes
        if isinstance(drawn, dict) and (place := position((drawn.get("x"), drawn.get("y")))):
            data.setdefault("pos", place)
    return from_networkx(network, names)
