"""A causal model as plain data: a graph, and beliefs about each node's types."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property
from types import MappingProxyType
from typing import Any, Self

import numpy as np

from dsep.design.model.beliefs.restrictions import restrict
from dsep.design.model.beliefs.selectors import matching
from dsep.design.model.beliefs.spec import NodeSpec
from dsep.design.model.beliefs.types import Types
from dsep.design.model.clues import Clue
from dsep.design.model.nodes import UNSTATED, Node, NodeBuilder, read_data_rule
from dsep.design.model.spec import ModelSpec, doubtful_arrows
from dsep.design.query.binding import Condition, read_conditions
from dsep.design.query.expressions import Apply, Expression
from dsep.design.query.grammar import quoted
from dsep.design.query.variables import Variable, spelled
from dsep.errors import DsepError, at
from dsep.graph import Edge, Graph, as_graph
from dsep.order import causal_order
from dsep.wording import listing


@dataclass(frozen=True, init=False, repr=False)
class CausalModel:
    """A graph with beliefs, and its edits. The public `Model` adds what can be done with one."""

    graph: Graph
    spec: ModelSpec = field(hash=False)
    censoring: dict[str, Expression] = field(compare=False)
    """What keeps a case out of the data, by its words: `censored`, and selected nodes."""
    doubtful: dict[Edge, float] = field(compare=False)
    _nodes: dict[str, Node] = field(compare=False, repr=False)
    _variables: dict[str, Variable] = field(compare=False, repr=False)

    def __init__(self, graph: Graph | str, **keys: Any) -> None:
        spec = ModelSpec.checked(keys)
        if spec.alpha and spec.prior_weight:
            raise DsepError("alpha and prior_weight both set the weight of beliefs. Keep one.")
        with at("graph"):
            graph = as_graph(graph)
        with at("nodes"):
            graph.known(spec.nodes)
        graph, spec = _latent_marks_moved(graph, _with_labels(spec, graph.labels))
        variables = {name: spec.nodes.get(name, UNSTATED).variable(name) for name in graph.nodes}
        with at("censored"):
            censoring = {text: read_data_rule(text, variables) for text in spec.censored}
        state = vars(self)  # the dataclass is frozen
        state.update(graph=graph, spec=spec, _variables=variables)
        state.update(doubtful=doubtful_arrows(graph, spec.maybe))
        for each in self.selection:
            censoring[f"{each.text} being false"] = Apply("!", (each.statement,))
        state.update(censoring=censoring)
        built: dict[str, Node] = {}
        builder = NodeBuilder(graph, spec, variables, built)
        for name in self.type_order:
            built[name] = builder.build(name, self._earlier.get(name, ()))
        state["_nodes"] = {name: built[name] for name in graph.nodes}

    @property
    def nodes(self) -> Mapping[str, Node]:
        """Each node, in causal order."""
        return MappingProxyType(self._nodes)

    @property
    def variables(self) -> Mapping[str, Variable]:
        """Each node's values."""
        return MappingProxyType(self._variables)

    @property
    def clues(self) -> dict[str, Clue]:
        """Each node as something to look for."""
        return {name: node.clue for name, node in self._nodes.items()}

    @property
    def censored(self) -> tuple[Expression, ...]:
        """The statements that are true of no case in the data."""
        return tuple(self.censoring.values())

    @cached_property
    def selection(self) -> tuple[Condition, ...]:
        """What the graph's selected marks say of every case that is studied: that each is 1."""
        conditions: list[Condition] = []
        for each in map(self._variables.__getitem__, sorted(self.graph.selected)):
            value = 1 if 1 in each.values else each.values[-1]
            conditions += read_conditions(f"{quoted(each.name)}=={spelled(value)}", self._variables)
        return tuple(conditions)

    def arrow_chance(self, edge: Edge) -> float:
        """The chance that an arrow is real: 1 or 0, unless it is doubtful."""
        return self.doubtful.get(edge, float(edge[0] in self.graph.parents(edge[1])))

    @cached_property
    def theta_graph(self) -> Graph:
        """The graph with a θ node for each node's type, and confounds as arrows between those."""
        return self.graph.with_thetas(self.spec.order)

    @cached_property
    def type_order(self) -> tuple[str, ...]:
        """The nodes, each after those on whose types its own may depend."""
        tied = causal_order(self._earlier)
        return tuple(dict.fromkeys([*tied, *self.graph.nodes]))

    @property
    def idle_confounds(self) -> tuple[tuple[str, str], ...]:
        """The confounds that no `when` gives any effect on a single case."""
        nodes = self._nodes
        pairs = self.graph.confounds
        return tuple(
            (a, b) for a, b in pairs if not (nodes[a].depends_on(b) or nodes[b].depends_on(a))
        )

    def node(self, name: str) -> Node:
        """One node, or an error that suggests the nearest name."""
        self.graph.known([name])
        return self._nodes[name]

    def behind(self, names: Iterable[str]) -> list[str]:
        """These nodes, and all on whose values or types they depend, in causal order."""
        found = self.graph.ancestors(names)
        while more := {other for name in found for other in self._earlier.get(name, ())} - found:
            found |= self.graph.ancestors(more)
        return [name for name in self._nodes if name in found]

    def difference(self, other: CausalModel) -> str | None:
        """The first way in which `other` differs, so that draws of this one's shares do not hold.

        Labels, costs, sources and the weight of beliefs do not count.
        """
        if self is other:
            return None
        if self._nodes.keys() != other.nodes.keys():
            return f"its nodes are {listing(self._nodes)}"
        if set(self.censored) != set(other.censored):
            return "other cases are censored or selected"
        if self.doubtful != other.doubtful:
            return "other arrows are doubtful"
        for name, node in self._nodes.items():
            twin = other.nodes[name]
            if node.variable != twin.variable:
                return f"{name} has other values"
            if (name in self.graph.latent) != (name in other.graph.latent):
                return f"{name} is latent in only one of them"
            if node.parents != twin.parents:
                return f"{name} has other parents, or the same in another order"
            if node.earlier != twin.earlier:
                return f"the confounds of {name} differ"
            if node is not twin and not node.beliefs.is_like(twin.beliefs):
                return f"the beliefs about {name} differ"
        return None

    def replace(self, **keys: Any) -> Self:
        """A model with another `graph`, `signs`, `alpha`, `prior_weight`, `order` or `censored`."""
        return type(self)(**{"graph": self.graph, **dict(self.spec), **keys})

    def with_node(self, name: str, /, **keys: Any) -> Self:
        """Set any keys of `[nodes.NAME]`, replacing what they held. `None` removes a key.

        >>> CausalModel("X -> Y").with_node("X", label="Aid", cost=2).node("X").title
        'Aid (X)'
        """
        node = self.node(name)
        merged = {**node.spec.stated(), **keys}
        with at(f"nodes.{name}"):
            spec = NodeSpec.checked({key: to for key, to in merged.items() if to is not None})
        nodes = {**self.spec.nodes, name: spec}
        if {"values", "as_listed", "latent"} & keys.keys() or any(
            name in each for each in self._earlier.values()
        ):
            return self.replace(nodes=nodes)
        # No other node can be affected, so a long run of edits stays linear.
        model = copy(self)
        defaults = vars(model)["spec"] = self.spec.model_copy(update={"nodes": nodes})
        builder = NodeBuilder(self.graph, defaults, self._variables, self._nodes)
        vars(model)["_nodes"] = {**self._nodes, name: builder.build(name, node.earlier)}
        return model

    def with_signs(self, name: str, signs: Mapping[str, str] | None = None, /, **more: str) -> Self:
        """Sign arrows into a node: "+" rules out negative effects, and "-" positive ones."""
        node = self.node(name)
        added = dict.fromkeys(node.parents, signs) if isinstance(signs, str) else signs or {}
        return self.with_node(name, signs={**node.spec.signs_of(node.parents), **added, **more})

    def with_chances(self, name: str, chances: Any, coupling: str | None = None) -> Self:
        """State a node's chances: one, or one for each statement about its parents.

        >>> model = CausalModel("X -> Y").with_chances("Y", {"X==1": 0.6, "otherwise": 0.3})
        >>> model.nodes["Y"].spec.chances["otherwise"]
        0.3
        """
        return self.with_node(name, chances=chances, coupling=coupling)

    def with_shares(self, name: str, shares: Mapping[str, float]) -> Self:
        """Give the types that each selector matches this total probability."""
        return self.with_node(name, shares={**(self.node(name).spec.shares or {}), **shares})

    def with_when(self, name: str, types: Mapping[str, str], **keys: Any) -> Self:
        """Add `shares` or `alpha` that hold where confounded nodes are of these types."""
        return self.with_node(name, when=[*self.node(name).spec.when, {"types": types, **keys}])

    def keep(self, name: str, *selectors: str) -> Self:
        """Of the types that are left, keep only those that any of these selectors matches."""
        node = self.node(name)
        if node.spec.keep is None or not selectors:
            return self.with_node(name, keep=selectors)
        # A list under `keep` is a union, so what both lists leave has to be spelled out.
        signature, earlier = node.signature, NodeSpec.checked({"keep": node.spec.keep})
        types = restrict(signature, node.signs, earlier)
        assert isinstance(types, Types)
        with at(f"nodes.{name}.keep"):
            kept = np.any([matching(text, signature, types) for text in selectors], axis=0)
        labels = list(map(signature.label, types.responses[kept]))
        return self.with_node(name, keep=labels, parents=node.parents or None)

    def drop(self, name: str, *selectors: str) -> Self:
        """Rule out the types that any of these selectors matches."""
        return self.with_node(name, drop=[*self.node(name).spec.drop, *selectors])

    def _repr_svg_(self) -> str | None:
        return self.graph._repr_svg_()

    def __repr__(self) -> str:
        keys = "".join(f", {key}={value!r}" for key, value in self.spec.stated().items())
        return f"Model({self.graph.to_statements()!r}{keys})"

    @cached_property
    def _earlier(self) -> dict[str, tuple[str, ...]]:
        with at("order"):
            pairs: Iterable[tuple[str, str]] = self.graph.directed_confounds(self.spec.order)
        earlier: dict[str, tuple[str, ...]] = {}
        for first, second in sorted(pairs):
            earlier[second] = (*earlier.get(second, ()), first)
        return earlier


def _with_labels(spec: ModelSpec, labels: Mapping[str, str]) -> ModelSpec:
    """A graph file's labels serve wherever the study states none."""
    nodes = {name: spec.nodes.get(name, UNSTATED) for name in labels}
    for name, node in nodes.items():
        nodes[name] = node.model_copy(update={"label": node.label or labels[name]})
    return spec.model_copy(update={"nodes": {**spec.nodes, **nodes}}) if labels else spec


def _latent_marks_moved(graph: Graph, spec: ModelSpec) -> tuple[Graph, ModelSpec]:
    """Keep `latent` in one place: the graph."""
    marks = {name: node.latent for name, node in spec.nodes.items() if node.latent is not None}
    if not marks:
        return graph, spec
    latent = [name for name in graph.nodes if marks.get(name, name in graph.latent)]
    cleared = {name: spec.nodes[name].model_copy(update={"latent": None}) for name in marks}
    return graph.replace(latent=latent), spec.model_copy(
        update={"nodes": {**spec.nodes, **cleared}}
    )
