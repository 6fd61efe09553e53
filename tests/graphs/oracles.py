"""Slow and plainly right versions of the graph algorithms."""

from itertools import chain, combinations, pairwise

import networkx as nx


def subsets(items):
    items = sorted(items)
    return chain.from_iterable(combinations(items, size) for size in range(len(items) + 1))


def as_dag(graph):
    """The graph with a hidden parent for each confound."""
    dag = nx.DiGraph(graph.edges)
    dag.add_nodes_from(graph.nodes)
    dag.add_edges_from((pair, node) for pair in graph.confounds for node in pair)
    return dag


def separated(graph, a, b, given):
    """Lauritzen's criterion: take the ancestors, marry their parents, and remove what is given."""
    dag, a, b = as_dag(graph), set(a), set(b)
    asked = a | b | set(given)
    moral = nx.moral_graph(dag.subgraph(asked.union(*(nx.ancestors(dag, n) for n in asked))))
    moral.remove_nodes_from(given)
    return not any(part & a and part & b for part in nx.connected_components(moral))


def is_open(graph, path, given):
    """Whether a path is in the graph, repeats no node, and is open by the textbook's definition."""
    links = {(a, "->", b) for a, b in graph.edges} | {(b, "<-", a) for a, b in graph.edges}
    links |= {(a, "<->", b) for pair in graph.confounds for a, b in (pair, pair[::-1])}
    steps = zip(pairwise(path.nodes), path.arrows, strict=True)
    if not all((a, arrow, b) in links for (a, b), arrow in steps):
        return False
    for node, (before, after) in zip(path.nodes[1:-1], pairwise(path.arrows), strict=True):
        if before.endswith(">") and after.startswith("<"):
            if not graph.descendants(node) & set(given):
                return False
        elif node in given:
            return False
    ends = {path.nodes[0], path.nodes[-1]}
    return len(set(path.nodes)) == len(path.nodes) and not ends & set(given)


def all_separators(graph, a, b):
    others = set(graph.nodes) - graph.latent - {a, b}
    return [frozenset(given) for given in subsets(others) if separated(graph, [a], [b], given)]


def roles(graph, clue, x, y, q):
    dag = as_dag(graph)

    def leads(a, b, avoiding=None):
        return a != avoiding and nx.has_path(dag.subgraph(set(dag) - {avoiding}), a, b)

    hidden = graph.latent.union(graph.confounds) - {x}

    def confounded(node):
        return any(leads(u, node, x) and leads(u, y, x) for u in hidden)

    def instrument(node):
        return leads(node, x) and not leads(node, y, x) and not confounded(node)

    instruments = list(filter(instrument, hidden))
    outside = not leads(clue, x) and not leads(clue, y) and not confounded(clue)
    holds = {
        "mediator": leads(x, clue) and leads(clue, y),
        "moderator": leads(clue, y) and not leads(clue, x) and not leads(x, clue),
        "symptom": leads(q, clue),
        "surrogate of the cause": leads(x, clue) and not leads(clue, y) and not leads(y, clue),
        "surrogate of the outcome": leads(y, clue) and not leads(x, clue, y),
        "double surrogate": leads(y, clue) and leads(x, clue, y),
        "instrument": instrument(clue),
        "surrogate instrument": outside and any(leads(u, clue, x) for u in instruments),
        "confounder": leads(clue, x) and leads(clue, y, x),
    }
    return tuple(role for role in holds if holds[role])
