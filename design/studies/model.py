"""A causal model: a graph, and beliefs about each node's types."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from dsep.design.inference.answers import Answer, answer
from dsep.design.inference.case import Case
from dsep.design.inference.draws import Draws, draw_prior
from dsep.design.inference.evidence import Evidence
from dsep.design.model.nodes import UNSTATED, Node, NodeBuilder, read_data_rule
from dsep.design.model.spec import ModelSpec, NodeSpec
from dsep.design.query.binding import read_conditions, read_query
from dsep.design.query.expressions import Expression
from dsep.design.query.variables import Value, Variable
from dsep.design.seeds import Seed
from dsep.errors import DsepError, at
from dsep.files import FilePath
from dsep.graph import Graph, Names
from dsep.order import causal_order
from dsep.progress import Progress, quietly

if TYPE_CHECKING:
    import pandas as pd

    from dsep.design.data.reading import Data
    from dsep.design.fitting.estimates import Estimate
    from dsep.design.fitting.posterior import Posterior
    from dsep.design.views.description import Description
    from dsep.design.views.nodal_types import NodalTypes


@dataclass(frozen=True, init=False, repr=False)
class Model:
    """A graph with beliefs. The keywords are those of a study file.

    A model never changes: each `with_` method returns a new one.

    >>> model = Model("X -> M -> Y").with_signs("M", {"X": "+"}).with_signs("Y", {"M": "+"})
    >>> round(model.query("Y[X=1] > Y[X=0]", given="X==1 & Y==1").value, 9)
    0.2
    >>> Model("X -> Y", nodes={"Y": {"cost": 2}}) == Model("X -> Y").with_node("Y", cost=2)
    True
    """

    graph: Graph
    spec: ModelSpec = field(hash=False)
    censored: tuple[Expression, ...] = field(compare=False)
    _nodes: dict[str, Node] = field(compare=False, repr=False)
    _variables: dict[str, Variable] = field(compare=False, repr=False)

    def __init__(self, graph: Graph | str, **keys: Any) -> None:
        spec = ModelSpec.checked(keys)
        if spec.alpha and spec.prior_weight:
            raise DsepError("alpha and prior_weight both set the weight of beliefs. Keep one.")
        with at("graph"):
            if not isinstance(graph, Graph | str):
                raise DsepError('Give a Graph, or text such as "X -> M -> Y".')
            graph = Graph.parse(graph) if isinstance(graph, str) else graph
        with at("nodes"):
            graph.known(spec.nodes)
        graph, spec = _latent_marks_moved(graph, spec)
        variables = {name: _variable(name, spec.nodes.get(name, UNSTATED)) for name in graph.nodes}
        with at("censored"):
            censored = tuple(read_data_rule(text, variables) for text in spec.censored)
        state = vars(self)  # the dataclass is frozen
        state.update(graph=graph, spec=spec, censored=censored, _variables=variables)
        built: dict[str, Node] = {}
        builder = NodeBuilder(graph, spec, variables, built)
        for name in self.type_order:
            built[name] = builder.build(name, self._earlier.get(name, ()))
        state["_nodes"] = {name: built[name] for name in graph.nodes}

    @classmethod
    def read(cls, path: FilePath) -> Model:
        """The model of a study file."""
        from dsep.design.studies.study import Study

        return Study.read(path).model

    def save(self, path: FilePath) -> None:
        """Write a study file that reads back as an equal model."""
        from dsep.design.studies.study import Study

        Study(self).save(path)

    @property
    def nodes(self) -> Mapping[str, Node]:
        """Each node, in causal order."""
        return MappingProxyType(self._nodes)

    @property
    def variables(self) -> Mapping[str, Variable]:
        """Each node's values."""
        return MappingProxyType(self._variables)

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

    def replace(self, **keys: Any) -> Model:
        """A model with another `graph`, `signs`, `alpha`, `prior_weight`, `order` or `censored`."""
        return Model(**{"graph": self.graph, **dict(self.spec), **keys})

    def with_node(self, name: str, /, **keys: Any) -> Model:
        """Set any keys of `[nodes.NAME]`, replacing what they held. `None` removes a key.

        >>> Model("X -> Y").with_node("X", label="Aid", cost=2).node("X").title
        'Aid (X)'
        """
        node = self.node(name)
        merged = {**node.spec.stated(), **keys}
        with at(f"nodes.{name}"):
            spec = NodeSpec.checked({key: to for key, to in merged.items() if to is not None})
        nodes = {**self.spec.nodes, name: spec}
        if {"values", "latent"} & keys.keys() or any(
            name in each for each in self._earlier.values()
        ):
            return self.replace(nodes=nodes)
        # No other node can be affected, so a long run of edits stays linear.
        model = copy(self)
        defaults = vars(model)["spec"] = self.spec.model_copy(update={"nodes": nodes})
        builder = NodeBuilder(self.graph, defaults, self._variables, self._nodes)
        vars(model)["_nodes"] = {**self._nodes, name: builder.build(name, node.earlier)}
        return model

    def with_signs(
        self, name: str, signs: Mapping[str, str] | None = None, /, **more: str
    ) -> Model:
        """Sign arrows into a node: "+" rules out negative effects, and "-" positive ones."""
        node = self.node(name)
        old = node.spec.signs or {}
        before = dict.fromkeys(node.parents, old) if isinstance(old, str) else old
        added = dict.fromkeys(node.parents, signs) if isinstance(signs, str) else signs or {}
        return self.with_node(name, signs={**before, **added, **more})

    def with_shares(self, name: str, shares: Mapping[str, float]) -> Model:
        """Give the types that each selector matches this total probability."""
        return self.with_node(name, shares={**(self.node(name).spec.shares or {}), **shares})

    def with_when(self, name: str, types: Mapping[str, str], **keys: Any) -> Model:
        """Add `shares` or `alpha` that hold where confounded nodes are of these types."""
        return self.with_node(name, when=[*self.node(name).spec.when, {"types": types, **keys}])

    def keep(self, name: str, *selectors: str) -> Model:
        """Keep only the types that any of these selectors matches."""
        return self.with_node(name, keep=selectors)

    def drop(self, name: str, *selectors: str) -> Model:
        """Rule out the types that any of these selectors matches."""
        return self.with_node(name, drop=[*self.node(name).spec.drop, *selectors])

    def case(
        self, query: str = "1", given: str | None = None, *, draws: Draws | None = None
    ) -> Case:
        """A question about one case, ready to be tabulated."""
        with at("query"):
            asked = read_query(query, self._variables)
        with at("given"):
            conditions = read_conditions(given, self._variables) if given else ()
        evidence = Evidence.of(self._nodes, [*conditions, *asked.given], {})
        return Case(self, asked.expression, evidence, draws, asked.text)

    def query(self, query: str, given: str | None = None) -> Answer:
        """The expected value of `query` in a case where `given` holds, and its variance."""
        return answer(self.case(query, given))

    def query_prior(
        self, query: str, given: str | None = None, *, draws: int = 4000, seed: Seed = None
    ) -> Estimate:
        """Like `Posterior.query`, before any data: the shares are as uncertain as the prior says.

        >>> round(Model("X -> Y").query_prior("Y[X=1] - Y[X=0]", seed=1).sd, 1)
        0.3
        """
        from dsep.design.fitting.estimates import prior_estimate

        return prior_estimate(self.case(query, given), draws=draws, seed=seed)

    def fit(
        self,
        data: Data,
        *,
        seed: Seed = None,
        ess: int = 1000,
        effort: float = 1,
        progress: Progress = quietly,
    ) -> Posterior:
        """Learn the shares from many cases: a DataFrame, or a CSV, Excel or Stata file.

        Sampling goes on until R-hat is under 1.01 and the effective sample size reaches `ess`.
        If that would take more than `effort` times the usual limit, it raises `NotConverged`.
        """
        from dsep.design.fitting.posterior import fit

        return fit(self, data, seed=seed, ess=ess, effort=effort, progress=progress)

    def draw(self, count: int, *, seed: Seed = None, nodes: Names | None = None) -> Draws:
        """Draws of the shares from the prior: of `nodes`, or of every node."""
        wanted = self.graph.known(self.graph.nodes if nodes is None else nodes)
        return draw_prior(self._nodes, filter(wanted.__contains__, self._nodes), count, seed)

    def types(self, name: str) -> NodalTypes:
        """A node's types in words, with their shares."""
        from dsep.design.views.nodal_types import nodal_types

        return nodal_types(self, name)

    def describe(self) -> Description:
        """What the beliefs imply for each arrow, node and confound."""
        from dsep.design.views.description import describe

        return describe(self)

    def simulate(
        self,
        cases: int,
        *,
        seed: Seed = None,
        do: Mapping[str, Value] | None = None,
        types: bool = False,
    ) -> pd.DataFrame:
        """Cases drawn from the model, with the nodes in `do` set; `types` adds all that is latent.

        >>> Model("X -> Y").keep("Y", "Y = X").simulate(2, do={"X": 1}).Y.tolist()
        [1, 1]
        """
        from dsep.design.inference.simulation import simulate

        return simulate(self, cases, seed=seed, do=do, types=types).to_frame()

    def to_pgmpy(self, *, thetas: bool = False) -> Any:
        """The model as a pgmpy `DiscreteBayesianNetwork`, with or without its θ nodes."""
        from dsep.design.studies.export import to_pgmpy

        return to_pgmpy(self, thetas=thetas)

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


def _variable(name: str, spec: NodeSpec) -> Variable:
    if spec.values is None:
        return Variable(name)
    with at(f"nodes.{name}.values"):
        return Variable.declared(name, spec.values)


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
