"""The `theories` of a study: each one's keys go over those at the top, and make a model."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Annotated, Any

from pydantic import Field

from dsep.design.limits import MAX_THEORIES
from dsep.design.model.beliefs.spec import NodeSpec
from dsep.design.model.causal import CausalModel
from dsep.design.model.keys import Number
from dsep.design.model.spec import ModelSpec
from dsep.design.studies.model import Model
from dsep.design.value.inquiry import Theory, as_draws
from dsep.errors import DsepError, LimitError, at
from dsep.graph import Graph

BELIEF_KEYS = ({"chances"}, {"strengths", "leak"}, {"keep", "drop", "shares"})
"""The ways of stating a node's beliefs. A theory that uses one sets the others aside."""

REFINING_KEYS = {"coupling", "alpha", "ranges", "when"}
"""These go with the beliefs that they refine."""

SEEKING_KEYS = {"label", "note", "cost", "trip", "source", "sought_when", "censored"}
SEEKING_KEYS |= {"case_column", "count_column", "sheet", "missing"}
"""The keys that state no belief."""

WEIGHT_KEYS = {"alpha", "prior_weight"}


class TheorySpec(ModelSpec):
    """One rival: its prior odds, and any keys about beliefs."""

    weight: Annotated[Number, Field(ge=0, le=1e15)] = 1
    label: str | None = None
    note: str | None = None
    graph: str | None = None
    graph_file: str | None = None
    network_file: str | None = None
    study: str | None = None


def rival_theories(
    stated: object, graph: Graph | None, top: Mapping[str, Any]
) -> dict[str, Theory]:
    """Each theory's model. `graph` and `top` are what the study says above them.

    A theory is a table of keys, whose `graph` may be a `Graph`; or a model, a study or a posterior.
    """
    if not isinstance(stated, Mapping):
        stated = dict(_members(stated))
    if not 0 < len(stated) <= MAX_THEORIES:
        raise LimitError(f"theories: Name at least one, and at most {MAX_THEORIES:,}.")
    theories = {}
    for name, each in stated.items():
        with at(f"theories.{name}"):
            if not (isinstance(name, str) and name.strip() and name.isprintable()):
                raise DsepError("A theory's name is one line of text, not blank.")
            theories[name] = _theory(each, graph, top)
    graphs = [theory.model.graph for theory in theories.values()]
    _check_used(top, graphs if graph is None else [graph, *graphs])
    return theories


def _check_used(top: Mapping[str, Any], graphs: list[Graph]) -> None:
    """Refuse what the top says of a node or an arrow that no graph has."""
    nodes = Graph(nodes=[node for graph in graphs for node in graph.nodes])
    named = {f'maybe."{text}"': Graph.parse(text).edges for text in top.get("maybe", ())}
    with at("nodes"):
        nodes.known(top.get("nodes", ()))
    for name, node in top.get("nodes", {}).items():
        for key, table in _by_parent(_keys(node)):
            named[f"nodes.{name}.{key}"] = tuple((parent, name) for parent in table)
    edges = {edge for graph in graphs for edge in graph.edges}
    for place, arrows in named.items():
        if stray := set(arrows) - edges:
            raise DsepError(f"{place}: No theory has the arrow {' -> '.join(min(stray))}. Add it.")


def _keys(node: NodeSpec | Mapping[str, Any]) -> dict[str, Any]:
    return node.stated() if isinstance(node, NodeSpec) else dict(node)


def _by_parent(keys: Mapping[str, Any]) -> list[tuple[str, Mapping[str, Any]]]:
    return [(k, keys[k]) for k in ("signs", "strengths") if isinstance(keys.get(k), Mapping)]


def _members(family: Any) -> Iterator[tuple[str, dict[str, Any]]]:
    """The graphs of a family, by their panels' numbers, or of any list of them."""
    from dsep.families import Family

    if isinstance(family, str) or not hasattr(family, "__iter__"):
        raise DsepError('Give theories by name, as in {"aid": {"graph": "Aid -> Growth"}}.')
    members = family.members() if isinstance(family, Family) else family
    for place, member in zip(range(1, MAX_THEORIES + 2), members, strict=False):
        yield str(getattr(member, "number", place)), {"graph": getattr(member, "graph", member)}


def _theory(stated: object, graph: Graph | None, top: Mapping[str, Any]) -> Theory:
    if isinstance(stated, Theory):
        return stated
    if isinstance(model := getattr(stated, "model", stated), CausalModel):
        return Theory(model, draws=None if model is stated else as_draws(stated))
    if not isinstance(stated, Mapping):
        raise DsepError("A theory is a table of keys, as in { weight = 2 }, or a Model.")
    keys = dict(stated)
    own_graph, whole = keys.pop("graph", graph), keys.pop("model", None)
    top = _without_beliefs(top) if keys.pop("stands_alone", False) else top
    spec = TheorySpec.checked(keys)
    details: dict[str, Any] = {"weight": spec.weight, "label": spec.label, "note": spec.note}
    if whole is not None:
        return replace(_theory(whole, None, {}), **details)
    if spec.study or spec.graph_file or spec.network_file:
        raise DsepError("Only a study file can name other files. Pass Model.read(...) instead.")
    with at("graph"):
        own_graph = Graph.parse(own_graph) if isinstance(own_graph, str) else own_graph or Graph()
    own = {key: getattr(spec, key) for key in keys.keys() & ModelSpec.model_fields.keys()}
    return Theory(Model(own_graph, **overlaid(_within(own_graph, top), own)), **details)


def overlaid(under: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    """The keys of a model, `over` taking the place of `under` key by key, and node by node."""
    nodes = {name: _keys(node) for name, node in under.get("nodes", {}).items()}
    for name, node in over.get("nodes", {}).items():
        keys = _keys(node)
        used = [way for way in BELIEF_KEYS if way & keys.keys()]
        dropped = set().union(*(way for way in BELIEF_KEYS if used and way not in used))
        dropped |= REFINING_KEYS if dropped & nodes.get(name, {}).keys() else set()
        dropped |= {"signs"} if "chances" in keys else set()
        nodes[name] = _without(nodes.get(name, {}), dropped, keys) | keys
    maybe = {**under.get("maybe", {}), **over.get("maybe", {})}
    return {**_without(under, set(), over), **over, "nodes": nodes, "maybe": maybe}


def _without_beliefs(top: Mapping[str, Any]) -> dict[str, Any]:
    """What a theory from another file takes from the top: how to seek clues and read data."""
    nodes = {name: _keys(node) for name, node in top.get("nodes", {}).items()}
    nodes = {name: {k: keys[k] for k in SEEKING_KEYS & keys.keys()} for name, keys in nodes.items()}
    return {**{key: top[key] for key in SEEKING_KEYS & top.keys()}, "nodes": nodes}


def _without(keys: Mapping[str, Any], dropped: set[str], over: Mapping[str, Any]) -> dict[str, Any]:
    dropped = dropped | WEIGHT_KEYS if WEIGHT_KEYS & over.keys() else dropped
    return {key: value for key, value in keys.items() if key not in dropped}


def _within(graph: Graph, top: Mapping[str, Any]) -> dict[str, Any]:
    """The keys at the top, less what they say of nodes and arrows that this graph lacks."""
    nodes: dict[str, dict[str, Any]] = {}
    for name, node in top.get("nodes", {}).items():
        if name in graph:
            parents, keys = set(graph.parents(name)), nodes.setdefault(name, _keys(node))
            for key, table in _by_parent(keys):
                keys[key] = {parent: to for parent, to in table.items() if parent in parents}
            if set(keys.get("parents") or parents) != parents:
                del keys["parents"]
    edges = set(graph.edges)
    maybe = {a: p for a, p in top.get("maybe", {}).items() if edges >= set(Graph.parse(a).edges)}
    order = [name for name in top.get("order", ()) if name in graph]
    return {**top, "nodes": nodes, "maybe": maybe, "order": order}
