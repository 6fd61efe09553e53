"""Adding, moving and deleting nodes."""

from pydantic import FiniteFloat

from dsep.app.draft import Draft
from dsep.app.editing.arrows import link, unlink
from dsep.app.editing.question import forget, list_clue
from dsep.app.keys import listed, put, table
from dsep.app.layout import positions
from dsep.errors import DsepError
from dsep.graph import MARKS, Graph


def add_node(
    draft: Draft, name: str, x: FiniteFloat, y: FiniteFloat, cause: str | None = None
) -> None:
    """Add a node, as an effect of `cause` if there is one. The other nodes stay where they are.

    Rival theories get it too, with no arrows, since each must say what a clue would turn up.
    """
    name = free_name(draft, name)
    if not draft.graph.nodes and draft.stated("signs") is None:
        draft.keys["signs"] = "+"  # shown on each arrow; with no signs, few clues teach anything
    for each in (*draft.rivals(), draft):
        if name not in each.graph:
            places = {**positions(each.graph), name: (round(x), round(y))}
            each.redraw(rebuilt(each.graph, {n: n for n in places}).replace(positions=places))
    list_clue(draft, name, listed=True)
    if cause is not None:
        link(draft, cause, name)


def move_node(draft: Draft, name: str, x: FiniteFloat, y: FiniteFloat) -> None:
    """Move a node. The others stay where they are."""
    places = {**positions(draft.graph), name: (round(x), round(y))}
    draft.redraw(draft.graph.replace(positions=places))


def tidy(draft: Draft) -> None:
    """Forget the positions, which leaves the whole graph to the automatic layout."""
    if draft.graph.positions:
        draft.redraw(draft.graph.replace(positions={}))


def set_latent(draft: Draft, name: str, latent: bool) -> None:
    """Say whether a node can never be seen."""
    if name in draft.graph.latent and not latent:
        draft.redraw(draft.graph.replace(latent=draft.graph.latent - {name}))
    draft.set_node(name, latent=None)
    if draft.is_latent(name) != latent:
        draft.set_node(name, latent=latent)
    list_clue(draft, name, listed=not latent)


def delete_node(draft: Draft, name: str) -> None:
    """Delete a node, and what is plainly said of it. While a rival links it, only its arrows go."""
    _cut_arrows(draft, name)
    if any(name in pair for rival in draft.rivals() for pair in rival.graph.edges):
        draft.remarks.append("A rival theory links this node, so it stays here with no arrows.")
        return
    forget(draft, name)
    for each in draft.views():
        if name in each.graph and each.has_own_graph():
            _cut_arrows(each, name)
            each.redraw(rebuilt(each.pinned(), {n: n for n in each.graph.nodes if n != name}))
        put(draft.keys, [*each.scope, "nodes", name], None)
        if name in (order := listed(draft.keys, *each.scope, "order")):
            put(draft.keys, [*each.scope, "order"], [n for n in order if n != name] or None)


def free_name(draft: Draft, typed: str, but: str | None = None) -> str:
    """The name that was typed, if no node or item other than `but` has it."""
    if not (name := " ".join(typed.split())):
        raise DsepError("Type a name.")
    if "`" in name:
        raise DsepError("A name cannot hold a backtick (`). Use an apostrophe.")
    if "->" in name or "<-" in name:
        raise DsepError("Name one node here. To type a whole graph, choose Open and paste it.")
    for taken in (*draft.graph.nodes, *table(draft.keys, "evidence")):
        if taken != but and taken.casefold() == name.casefold():
            raise DsepError(f'The name "{taken}" is taken. Choose another.')
    return name


def rebuilt(graph: Graph, names: dict[str, str]) -> Graph:
    """The graph of the nodes in `names`, under their new names. Some may be new to it."""

    def among(pairs: tuple[tuple[str, str], ...]) -> list[tuple[str, str]]:
        return [(names[a], names[b]) for a, b in pairs if a in names and b in names]

    return Graph(
        among(graph.edges),
        nodes=names.values(),
        confounds=among(graph.confounds),
        positions={names[node]: at for node, at in graph.positions.items() if node in names},
        labels={names[node]: label for node, label in graph.labels.items() if node in names},
        **{mark: [names[node] for node in getattr(graph, mark) & names.keys()] for mark in MARKS},
    )


def _cut_arrows(draft: Draft, name: str) -> None:
    graph = draft.graph
    for pairs, confound in ((graph.edges, False), (graph.confounds, True)):
        for first, second in pairs:
            if name in (first, second):
                unlink(draft, first, second, confound)
