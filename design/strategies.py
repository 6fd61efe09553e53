"""Hypothesis strategies for models, queries and studies. They need `pip install hypothesis`.

Examples shrink towards few nodes, two values, no confounds and flat beliefs.
"""

import math
from collections.abc import Sequence
from typing import Any

from hypothesis import strategies as st

from dsep.design.query.expressions import COMPARISONS
from dsep.design.query.grammar import quoted
from dsep.design.query.variables import Value, spelled
from dsep.design.studies.model import Model
from dsep.design.studies.study import Study
from dsep.graph import Graph
from dsep.strategies import graphs

MAX_SETTINGS = 9


@st.composite
def models(
    draw: st.DrawFn,
    *,
    max_nodes: int = 5,
    max_values: int = 3,
    confounded: bool = True,
    max_causal_types: int = 20_000,
) -> Model:
    """Models with beliefs of every kind, and `when`, small enough to enumerate."""
    graph = draw(graphs(min_nodes=2, max_nodes=max_nodes, max_confounds=2 * confounded))
    sizes = {node: draw(st.integers(2, max_values)) for node in graph.nodes}
    edges = [(cause, node) for node in graph.nodes for cause in _few(graph, node, sizes)]
    values = {node: {"values": draw(_values(size))} for node, size in sizes.items()}
    model = Model(graph.replace(edges=edges, latent=()), nodes=values)
    room = max_causal_types
    for place, name in enumerate(model.type_order):
        most = max(1, min(int(room ** (1 / (len(sizes) - place))) * 2, room))
        model = _with_beliefs(draw, model, name, most)
        room //= len(model.nodes[name].listed().types)
    return model


@st.composite
def queries(draw: st.DrawFn, model: Model) -> str:
    """The text of a query on `model`: a statement, or a quantity."""
    if draw(st.booleans()):
        return f"{draw(_outcomes(model))} {draw(st.sampled_from('-+*'))} {draw(_outcomes(model))}"
    return draw(statements(model))


@st.composite
def statements(draw: st.DrawFn, model: Model) -> str:
    """The text of something true or false: factual, counterfactual or compound."""
    parts = [draw(_comparisons(model)) for _ in range(draw(st.integers(1, 3)))]
    text = parts.pop()
    for part in parts:
        text = draw(
            st.sampled_from([f"{text} & {part}", f"{text} | {part}", f"!({text}) & {part}"])
        )
    return text


@st.composite
def studies(draw: st.DrawFn, /, **limits: Any) -> Study:
    """Studies with a query, costs, and a `given` that can hold. `limits` go to `models`."""
    model = draw(models(**limits))
    for name in model.graph.nodes:
        model = model.with_node(name, cost=draw(st.sampled_from([1, 2, 0.5, 3])))
    case = model.simulate(1, seed=draw(st.integers(0, 99))).iloc[0]
    seen = draw(st.lists(st.sampled_from(model.graph.nodes), unique=True, max_size=2))
    given = [f"{quoted(node)}=={spelled(model.variables[node].read(case[node]))}" for node in seen]
    if draw(st.booleans()):
        extra = f"({draw(statements(model))})"
        given.append(extra if model.query(extra, " & ".join(given)).value else f"!{extra}")
    return Study(model, draw(queries(model)), " & ".join(given) or None)


def _few(graph: Graph, node: str, sizes: dict[str, int]) -> Sequence[str]:
    """As many of a node's parents as leave its types few enough to list."""
    parents = list(graph.parents(node))
    while math.prod(sizes[parent] for parent in parents) > MAX_SETTINGS:
        parents.pop()
    return parents


def _values(size: int) -> st.SearchStrategy[Sequence[Value]]:
    named = [f"v{level}" for level in range(size)]
    return st.sampled_from([list(range(size)), named, [1.5 * level - 1 for level in range(size)]])


def _with_beliefs(draw: st.DrawFn, model: Model, name: str, most: int) -> Model:
    """State beliefs about one node that leave it at most `most` types."""
    node, share = model.nodes[name], st.sampled_from([0.5, 0.1, 0.9, 0.35])
    signs = {parent: draw(st.sampled_from("?+-")) for parent in node.parents}
    model = model.with_node(name, signs=signs, parents=node.parents)
    tied = node.earlier or any(name in other.earlier for other in model.nodes.values())
    binary = {node.variable.size, *node.signature.shape} == {2}
    if binary and not tied and 2 ** len(signs) < most and draw(st.integers(0, 3)) == 3:
        strengths = {parent: draw(share) for parent in node.parents}
        return model.with_node(name, strengths=strengths, leak=draw(st.just(0) | share))
    if draw(st.integers(0, 3)) == 3:
        tabled = _with_chances(draw, model, name)
        if len(tabled.nodes[name].listed().types) <= most:
            return tabled
    if len(model.nodes[name].listed().types) > most:
        kept = {draw(_labels(model, name)) for _ in range(min(most, 6))}
        model = model.keep(name, *sorted(kept))
    if len(model.nodes[name].listed().types) == 1:
        return model
    if draw(st.booleans()):
        model = model.with_shares(name, {draw(_labels(model, name)): draw(share)})
    for other in node.earlier:
        types, shares = (
            {other: draw(_labels(model, other))},
            {draw(_labels(model, name)): draw(share)},
        )
        model = model.with_when(name, types, shares=shares)
    return model


def _with_chances(draw: st.DrawFn, model: Model, name: str) -> Model:
    """State a table for one node, and another for one type of each confounded node before it."""
    node = model.nodes[name]
    size, settings = node.variable.size, math.prod(node.signature.shape)
    odds = st.lists(st.sampled_from([1, 3, 6, 0]), min_size=size, max_size=size).filter(any)
    rows = odds.map(lambda row: [each / sum(row) for each in row])
    tables = st.lists(rows, min_size=settings, max_size=settings)
    coupling = draw(st.sampled_from(["monotone", "independent"])) if node.parents else None
    model = model.with_node(name, signs=None, chances=draw(tables), coupling=coupling)
    for other in node.earlier:
        model = model.with_when(name, {other: draw(_labels(model, other))}, chances=draw(tables))
    return model


def _labels(model: Model, name: str) -> st.SearchStrategy[str]:
    node = model.nodes[name]
    responses = node.listed().types.responses
    return st.integers(0, len(responses) - 1).map(lambda at: node.signature.label(responses[at]))


@st.composite
def _outcomes(draw: st.DrawFn, model: Model, node: str | None = None, depth: int = 2) -> str:
    node = node or draw(st.sampled_from(model.graph.nodes[::-1]))
    causes = model.graph.ancestors(node) - {node}
    settings = []
    for cause in filter(causes.__contains__, model.graph.nodes if depth else ()):
        if draw(st.booleans()):
            constants = st.sampled_from(model.variables[cause].values).map(spelled)
            nested = _alike(model, cause).flatmap(lambda other: _outcomes(model, other, depth - 1))
            settings.append(f"{quoted(cause)}={draw(constants | nested)}")
    return f"{quoted(node)}[{', '.join(settings)}]" if settings else quoted(node)


@st.composite
def _comparisons(draw: st.DrawFn, model: Model) -> str:
    node = draw(st.sampled_from(model.graph.nodes[::-1]))
    values = model.variables[node].values
    right = (
        st.sampled_from(values).map(spelled)
        | _outcomes(model, node)
        | _alike(model, node).map(quoted)
    )
    return (
        f"{draw(_outcomes(model, node))} {draw(st.sampled_from(list(COMPARISONS)))} {draw(right)}"
    )


def _alike(model: Model, node: str) -> st.SearchStrategy[str]:
    """`node`, or another with the same values."""
    values = model.variables[node].values
    return st.just(node) | st.sampled_from(
        [n for n, v in model.variables.items() if v.values == values]
    )
