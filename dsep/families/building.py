"""Stating a family: the general one, and the book's."""

import math
from decimal import Decimal

from dsep.errors import DsepError, LimitError, at, unknown
from dsep.families.diagram import Diagram, Reach, estimated_size
from dsep.families.family import Family
from dsep.families.rules import CONNECTIVITIES, Pair, Rules
from dsep.graph import Edges, Graph, Names, as_edges, in_order

MAX_GRAPHS = 2_000_000_000
MAX_FAMILY_NODES = 30
MAX_VARIED_NODES = 6
MAX_RELABELLED_CLUES = 6


def graph_family(
    nodes: Names,
    *,
    required: Edges = (),
    forbidden: Edges = (),
    roots: Names = (),
    ancestry: Edges = (),
    connectivity: str = "any",
    labelled: bool = True,
    cause: Names = (),
    outcome: Names = (),
    query: Names = (),
    latent: Names = (),
    clues: Names | None = None,
    over: Names | None = None,
    limit: float = MAX_GRAPHS,
) -> Family:
    """Every DAG on `nodes` that has the `required` edges and none of the `forbidden`.

    Nothing causes a root, and each pair of `ancestry` is joined by a directed path. `connectivity`
    is "any", "no_isolated_node" or "weakly_connected". Unless `labelled`, graphs that differ only
    in the names of the clues count once. `clues` default to the nodes that have no other part, and
    are judged given each subset of `over`, by default the cause and the outcome.

    Graphs are ordered as binary numbers over the edges into the first node, then into the second,
    and so on. A family of over `limit` graphs is refused.

    >>> len(graph_family(["A", "B", "C"])), len(graph_family(["A", "B", "C"], labelled=False))
    (25, 6)
    """
    names = in_order(nodes)
    _check_nodes(len(names))
    if connectivity not in CONNECTIVITIES:
        raise unknown(connectivity, "a kind of connectivity", CONNECTIVITIES)
    blank = Graph(nodes=names)

    def numbers(place: str, chosen: Names) -> tuple[int, ...]:
        with at(place):
            blank.known(listed := in_order(chosen))
        return tuple(map(names.index, listed))

    def pairs(place: str, edges: Edges) -> tuple[Pair, ...]:
        with at(place):
            listed = as_edges(edges)
            blank.known(node for edge in listed for node in edge)
        return tuple((names.index(a), names.index(b)) for a, b in listed)

    musts, paths = pairs("required", required), pairs("ancestry", ancestry)
    everyone = range(len(names))
    barred = {
        *pairs("forbidden", forbidden),
        *((a, b) for b in numbers("roots", roots) for a in everyone),
    }
    for a, b in barred.intersection(musts):
        raise DsepError(
            f"{names[a]} -> {names[b]} is required, yet forbidden or into a root. Drop one rule."
        )
    Graph((names[a], names[b]) for a, b in musts + paths)  # which names any cycle among them
    reach = Reach(len(names))
    settled = reach.closure(musts + paths)
    edges = ((a, b) for b in everyone for a in everyone if not settled & reach.bit(b, a))
    x, y = numbers("cause", cause), numbers("outcome", outcome)
    q, hidden = numbers("query", query), numbers("latent", latent)
    varied = x + y if over is None else numbers("over", over)
    others = tuple(node for node in everyone if node not in x + y + q + hidden + varied)
    rules = Rules(
        nodes=names,
        required=musts,
        optional=tuple(edge for edge in edges if edge not in barred and edge not in musts),
        ancestry=paths,
        connectivity=connectivity,
        labelled=labelled,
        clues=others if clues is None else numbers("clues", clues),
        cause=x,
        outcome=y,
        query=q,
        latent=hidden,
        over=varied,
    )
    _check_parts(rules)
    diagram = _diagram_within(rules, limit)
    if not labelled:
        _check_interchangeable(rules)
    return Family(rules, diagram, rules.clues[:1] if labelled else rules.clues)


def clue_family(
    clues: int = 1,
    *,
    required: Edges = (),
    forbidden: Edges = (),
    connectivity: str = "no_isolated_node",
    labelled: bool = True,
    limit: float = MAX_GRAPHS,
) -> Family:
    """The graphs of Humphreys and Jacobs's Figure 7.4, with one clue K or clues K1, K2, ...

    The query Q is a root and a parent of Y, and X is a direct or indirect cause of Y. `required`
    and `forbidden` edges narrow the family further.

    >>> family = clue_family(clues=1)
    >>> len(family), family[2].edges
    (34, (('K', 'X'), ('Q', 'Y'), ('X', 'Y')))
    """
    if not isinstance(clues, int) or clues < 1:
        raise DsepError(f"A family cannot have {clues!r} clues. Give a whole number, at least 1.")
    _check_nodes(clues + 3)
    names = ["K"] if clues == 1 else [f"K{number}" for number in range(1, clues + 1)]
    return graph_family(
        [*names, "X", "Y", "Q"],
        required=[*as_edges(required), ("Q", "Y")],
        forbidden=forbidden,
        roots="Q",
        ancestry=[("X", "Y")],
        connectivity=connectivity,
        labelled=labelled,
        cause="X",
        outcome="Y",
        query="Q",
        limit=limit,
    )


def _check_nodes(count: int) -> None:
    if not count:
        raise DsepError("A family needs nodes. Name at least one.")
    if count > MAX_FAMILY_NODES:
        power = math.comb(count, 2) * 3 // 10  # the subgraphs of one complete DAG alone
        raise LimitError(
            f"There are over 10^{power} graphs on {count:,} nodes. A family can have up to "
            f"{MAX_FAMILY_NODES} nodes, and past 7 only if most edges are required or forbidden."
        )


def _check_parts(rules: Rules) -> None:
    taken = {*rules.cause, *rules.outcome, *rules.query, *rules.latent}
    for node in taken.intersection(rules.clues) | (set(rules.cause) & set(rules.outcome)):
        raise DsepError(f"{rules.nodes[node]} is given two parts to play. Leave it one.")
    if len(rules.over) > MAX_VARIED_NODES:
        raise LimitError(f"Clues can be judged over at most {MAX_VARIED_NODES} nodes. Name fewer.")


def _check_interchangeable(rules: Rules) -> None:
    if len(rules.clues) > MAX_RELABELLED_CLUES:
        raise LimitError(
            f"At most {MAX_RELABELLED_CLUES} clues can be relabelled. Name fewer as clues."
        )
    kinds = [
        set(rules.required),
        set(rules.optional),
        set(rules.ancestry),
        {(n, n) for n in rules.over},
    ]
    for name in rules.relabellings():
        if any({(name[a], name[b]) for a, b in pairs} != pairs for pairs in kinds):
            raise DsepError(
                "The rules treat the clues differently, so their names cannot be swapped. "
                "Give all clues the same rules, or use the labelled family."
            )


def _diagram_within(rules: Rules, limit: float) -> Diagram:
    """The diagram, unless an estimate, and failing that the exact count, is past the limit."""
    size = estimated_size(rules) if 2 ** len(rules.optional) > limit else 0
    if size <= 3 * limit:
        diagram = Diagram.of(rules)
        if (size := diagram.size) <= limit:
            return diagram
    about = f"{int(float(f'{size:.2g}')):,}" if size < 10**15 else f"{Decimal(size):.0e}"
    raise LimitError(
        f"The family has about {about} labelled graphs, past the limit of {limit:,.0f}. Use fewer "
        "nodes, require or forbid more edges, or raise the limit and share a census among workers."
    )
