"""A study that is being worked on, seen through one of its theories."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from dsep.app.desk import Desk
from dsep.app.graph_text import read_graph_text, revised
from dsep.app.keys import Keys, Place, listed, put, table, value_at
from dsep.design.query.variables import Value
from dsep.errors import DsepError, at
from dsep.graph import Graph

GRAPH_KEYS = ("graph", "graph_file")


@dataclass
class Draft:
    """`keys`, which edits change in place. They need not make a valid study.

    With a `theory`, the graph and beliefs are that rival theory's, over those at the top.
    """

    keys: Keys
    desk: Desk
    theory: str | None = None

    def __post_init__(self) -> None:
        if self.theory not in (theories := table(self.keys, "theories")):
            self.theory = next(iter(theories), None)

    @property
    def scope(self) -> Place:
        """Where the theory's own keys are."""
        return [] if self.theory is None else ["theories", self.theory]

    @cached_property
    def graph(self) -> Graph:
        """The theory's graph, which has no nodes if there is none yet."""
        for scope in (self.scope, []):
            for key in GRAPH_KEYS:
                if isinstance(stated := value_at(self.keys, *scope, key), str):
                    with at(".".join([*scope, key])):
                        if key == "graph":
                            return read_graph_text(stated)
                        return Graph.read(self.desk.file(stated))
        return Graph()

    def redraw(self, graph: Graph, renames: dict[str, str] | None = None) -> None:
        """Make `graph` the theory's own. A graph file is left as it is, and no longer used."""
        if value_at(self.keys, *self.scope, "study"):
            raise DsepError("This theory is a study file of its own. Open that to change it.")
        old = self.stated("graph")
        put(self.keys, [*self.scope, "graph_file"], None)
        text = revised(old if isinstance(old, str) else "", graph, renames or {})
        put(self.keys, [*self.scope, "graph"], text)
        self.graph = graph

    def stated(self, *place: str) -> Any:
        """The theory's value at `place`, or else the one at the top."""
        own = value_at(self.keys, *self.scope, *place)
        return value_at(self.keys, *place) if own is None else own

    def node(self, name: str) -> Keys:
        """All that is stated of a node. To change it, use `set_node`."""
        return table(self.keys, "nodes", name) | table(self.keys, *self.scope, "nodes", name)

    def set_node(self, name: str, **keys: Any) -> None:
        """Set a node's keys in this theory. None removes one."""
        for key, value in sorted(keys.items(), key=lambda pair: pair[1] is None):
            put(self.keys, [*self.scope, "nodes", name, key], value)

    def values(self) -> dict[str, list[Value]]:
        """Each node's values, in order."""
        return {name: self._values(name) for name in self.graph.nodes}

    def is_latent(self, name: str) -> bool:
        """Whether a node can never be seen."""
        return bool(self.node(name).get("latent", name in self.graph.latent))

    def sign(self, cause: str, effect: str) -> str:
        """An arrow's sign: its own, or its node's, or the study's. A table of chances has none."""
        node = self.node(effect)
        signs = node.get("signs")
        own = signs.get(cause) if isinstance(signs, dict) else signs
        if "strengths" in node:
            return "-" if (own or self.stated("signs")) == "-" else "+"
        return str(own or ("?" if "chances" in node else self.stated("signs") or "?"))

    def query_place(self) -> Place:
        """Where the query is: the first, if there are several."""
        return ["query", *list(table(self.keys, "query"))[:1]]

    def _values(self, name: str) -> list[Value]:
        stated = listed(self.node(name), "values")
        return [value for value in stated if isinstance(value, Value)] or [0, 1]
