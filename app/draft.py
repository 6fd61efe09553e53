"""A study that is being worked on, seen through one of its theories."""

from contextlib import suppress
from functools import cached_property
from typing import Any

from dsep.app.desk import Desk
from dsep.app.graph_text import read_graph_text, revised
from dsep.app.keys import Keys, Place, listed, put, table, value_at
from dsep.app.layout import positions
from dsep.design import Model
from dsep.design.query.variables import Value, Variable
from dsep.design.studies.file import GRAPH_KEYS, graph_text
from dsep.design.studies.theories import overlaid
from dsep.design.studies.toml import write_toml
from dsep.errors import DsepError, at
from dsep.graph import Graph


class Draft:
    """`keys`, which edits change in place. They need not make a valid study.

    With a `theory`, the graph and beliefs are that rival theory's, over those at the top.
    `remarks` tell the user of what an edit did beside what was asked.
    """

    def __init__(self, keys: Keys, desk: Desk, theory: str | None = None) -> None:
        self.keys, self.desk, self.theory = keys, desk, theory
        self.remarks: list[str] = []

    @classmethod
    def of(cls, desk: Desk, keys: Keys, theory: str | None) -> "Draft":
        """The draft with this theory in view; or the first, if the study has no such theory."""
        theories = table(keys, "theories")
        return cls(keys, desk, theory if theory in theories else next(iter(theories), None))

    def rivals(self) -> list["Draft"]:
        """The same draft, through each of its other theories."""
        others = (name for name in table(self.keys, "theories") if name != self.theory)
        return [Draft(self.keys, self.desk, name) for name in others]

    def views(self) -> list["Draft"]:
        """The same draft through each of its theories, and then through the keys at the top."""
        return [Draft(self.keys, self.desk, name) for name in (*table(self.keys, "theories"), None)]

    def has_own_graph(self) -> bool:
        """Whether the theory states a graph, and does not just take the one at the top."""
        return not table(self.keys, *self.scope).keys().isdisjoint([*GRAPH_KEYS, "study"])

    def model(self) -> Model | None:
        """The theory's model, if the study is valid."""
        with suppress(DsepError):
            return self.desk.model(write_toml(self.keys), self.theory)
        return None

    @property
    def scope(self) -> Place:
        """Where the theory's own keys are."""
        return [] if self.theory is None else ["theories", self.theory]

    @cached_property
    def graph(self) -> Graph:
        """The theory's graph, which has no nodes if there is none yet."""
        if self.stated("study") and self._filed_model:
            return self._filed_model.graph
        for scope in (self.scope, []):
            for key in GRAPH_KEYS:
                if isinstance(stated := value_at(self.keys, *scope, key), str):
                    with at(".".join([*scope, key])):
                        if key == "graph":
                            return read_graph_text(stated)
                        return Graph.read(self.desk.file(stated))
        return Graph()

    def pinned(self) -> Graph:
        """The graph with each node where it is now drawn, so that a change to it moves none."""
        return self.graph.replace(positions=positions(self.graph))

    def redraw(self, graph: Graph, renames: dict[str, str] | None = None) -> None:
        """Make `graph` the theory's own. A graph file is left as it is, and no longer used."""
        self.take_in()
        old = self.stated("graph")
        put(self.keys, [*self.scope, "graph_file"], None)
        text = revised(old if isinstance(old, str) else "", graph, renames or {})
        put(self.keys, [*self.scope, "graph"], text or None)
        self.graph = graph
        self.values = {name: list(self.variable(name).values) for name in graph.nodes}

    def filed_in(self) -> str | None:
        """The file that states the theory's beliefs, if one does: a network, or another study."""
        keys = table(self.keys, *self.scope) if self.has_own_graph() else self.keys
        name = keys.get("study") or keys.get("network_file")
        return name if isinstance(name, str) else None

    def take_in(self) -> None:
        """Copy such a file's graph and beliefs into the study, where they can be changed."""
        if self.filed_in() is None:
            return
        if (model := self._filed_model) is None:
            raise DsepError(f"Mend the study first: {self.filed_in()} cannot be copied into it.")
        own = table(self.keys, *self.scope)
        own |= {"graph": graph_text(model.graph)} | model.spec.stated()
        for key in ("study", "network_file"):
            own.pop(key, None)

    def stated(self, *place: str) -> Any:
        """The theory's value at `place`, or else the one at the top."""
        own = value_at(self.keys, *self.scope, *place)
        return value_at(self.keys, *place) if own is None else own

    def node(self, name: str) -> Keys:
        """All that is stated of a node. To change it, use `set_node`."""
        top, own = (table(self.keys, *scope, "nodes", name) for scope in ([], self.scope))
        if self.theory is None:
            return top
        return table(overlaid({"nodes": {name: top}}, {"nodes": {name: own}}), "nodes", name)

    def set_node(self, name: str, **keys: Any) -> None:
        """Set a node's keys in this theory. None removes one."""
        for key, value in sorted(keys.items(), key=lambda pair: pair[1] is None):
            put(self.keys, [*self.scope, "nodes", name, key], value)

    @cached_property
    def values(self) -> dict[str, list[Value]]:
        """Each node's values, in order."""
        return {name: list(self.variable(name).values) for name in self.graph.nodes}

    def label(self, name: str) -> str:
        """What to call a node."""
        return str(self.node(name).get("label") or self.graph.labels.get(name, name))

    def is_latent(self, name: str) -> bool:
        """Whether a node can never be seen."""
        return bool(self.node(name).get("latent", name in self.graph.latent))

    def query_place(self) -> Place:
        """Where the query is: the first, if there are several."""
        return ["query", *list(table(self.keys, "query"))[:1]]

    @cached_property
    def _filed_model(self) -> Model | None:
        """The model, where the keys alone do not tell its nodes because a file states them."""
        return self.model() if self.filed_in() else None

    def variable(self, name: str) -> Variable:
        """A node's values in order; or 0 and 1, while those that it states are wrong."""
        if self._filed_model and name in self._filed_model.variables:
            return self._filed_model.variables[name]
        if stated := tuple(v for v in listed(self.node(name), "values") if isinstance(v, Value)):
            with suppress(DsepError):
                return Variable.declared(name, stated)
        return Variable(name)
