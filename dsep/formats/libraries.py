"""networkx and pgmpy graphs, and the files that networkx reads: GML and GraphML."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any
from xml.etree.ElementTree import fromstring

import networkx as nx

from dsep.errors import DsepError
from dsep.formats.attributes import (
    UNDIRECTED,
    Attributes,
    attributed_graph,
    flags_of,
    position,
    truth,
)
from dsep.graph import Graph, unused_name

GROUPS = "The file holds several graphs, or groups of nodes. Save one plain graph."


def to_networkx(graph: Graph) -> nx.DiGraph[str]:
    """A confound becomes a latent parent, so that networkx finds the same d-separations."""
    digraph: nx.DiGraph[str] = nx.DiGraph()
    for node in graph.nodes:
        digraph.add_node(node, **dict.fromkeys(flags_of(graph, node), True))
    for node, label in graph.labels.items():
        digraph.add_node(node, label=label, name=node)  # or GraphML would call it by its label
    nx.set_node_attributes(digraph, dict(graph.positions), "pos")
    digraph.add_edges_from(graph.edges)
    for a, b in graph.confounds:
        hidden = unused_name(f"{a} <-> {b}", digraph)
        digraph.add_node(hidden, latent=True, confound=True)
        digraph.add_edges_from([(hidden, a), (hidden, b)])
    return digraph


def from_networkx(digraph: Any, names: Mapping[Hashable, object] | None = None) -> Graph:
    """The graph, with each node called by its entry in `names`, or else by its own text."""
    if not isinstance(digraph, nx.Graph):
        raise DsepError(f"A {type(digraph).__name__} is no networkx graph. Pass a DiGraph.")
    if not isinstance(digraph, nx.DiGraph):
        raise DsepError(f"The graph is undirected. {UNDIRECTED} Save it as a directed graph.")
    hidden = {
        node: list(digraph[node])
        for node, data in digraph.nodes.items()
        if truth(data.get("confound")) and not digraph.pred[node] and len(digraph[node]) == 2
    }
    links = [(a, b, data) for a, b, data in digraph.edges(data=True) if a not in hidden]
    links += [(a, b, {"dir": "both"}) for a, b in hidden.values()]
    nodes = {node: data for node, data in digraph.nodes.items() if node not in hidden}
    return attributed_graph(nodes, links, names=names)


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
    """The graph in GML text. A node is called by its name or label, if it has one."""
    with _reading("GML"):  # two nodes may have both an arrow and a confound
        digraph = nx.parse_gml(re.sub(r"graph\s*\[", r"\g<0> multigraph 1 ", text, count=1), "id")
    if any(data.get("isGroup") for data in digraph.nodes.values()):
        raise DsepError(GROUPS)
    by_yed = re.search(r'Creator\s+"yFiles"', text) is not None
    for *_, data in digraph.edges(data=True):
        if isinstance(drawn := data.get("graphics"), dict):
            if "arrow" in drawn:
                data["dir"] = {"last": "forward", "first": "back"}.get(
                    way := str(drawn["arrow"]), way
                )
            elif by_yed or drawn.keys() & {"sourceArrow", "targetArrow"}:
                data |= _arrowheads(drawn.get("sourceArrow"), drawn.get("targetArrow"))
    return _labelled(digraph)


def parse_graphml(text: str) -> Graph:
    """The graph in GraphML text. A node is called by its name or label, if it has one."""
    if len(re.findall(r"<graph[\s>]", text)) > 1:
        raise DsepError(GROUPS)
    with _reading("GraphML"):
        digraph = nx.parse_graphml(text.lstrip(), force_multigraph=True)
        for edge in fromstring(text.lstrip()).iterfind(".//{*}edge"):
            if (arrows := edge.find(".//{*}Arrows")) is not None:  # yEd's, which networkx drops
                parallel = digraph[edge.get("source")][edge.get("target")].values()
                data = next(data for data in parallel if "arrowhead" not in data)
                data |= _arrowheads(arrows.get("source"), arrows.get("target"))
    for data in digraph.nodes.values():
        data |= digraph.graph.get("node_default", {}) | data
    for *_, data in digraph.edges(data=True):
        data |= digraph.graph.get("edge_default", {}) | data
    return _labelled(digraph)


@contextmanager
def _reading(kind: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # these readers raise whatever a malformed file happens to cause
        raise DsepError(f"This is not valid {kind} ({error}). Export the file again.") from None


def _arrowheads(source: object, target: object) -> Attributes:
    """The ends that yEd draws on an edge, in Graphviz's terms."""
    return {"dir": "both", "arrowtail": source or "none", "arrowhead": target or "none"}


def _labelled(digraph: Any) -> Graph:
    names = {}
    for node, data in digraph.nodes.items():
        called = (data.get(key) for key in ("name", "label", "Label"))
        names[node] = next((name for name in called if name and str(name).strip()), node)
        drawn = data.get("graphics", data)  # where GML keeps what GraphML has as attributes
        if isinstance(drawn, dict) and (place := position((drawn.get("x"), drawn.get("y")))):
            data.setdefault("pos", place)
    return from_networkx(digraph, names)
