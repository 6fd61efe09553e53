"""Adding, moving and deleting nodes."""

from pydantic import FiniteFloat

from dsep.app.draft import Draft
from dsep.app.editing.arrows import link, unlink
from dsep.app.editing.question import forget, list_clue
from dsep.app.keys import put, table
from dsep.app.layout import positions
from dsep.errors import DsepError
from dsep.graph import MARKS, Graph


def add_node(
    draft: Draft, name: str, x: FiniteFloat, y: FiniteFloat, cause: str | None = None
) -> None:
    """Add a node, as an effect of `cause` if there is one. The other nodes stay where they are."""
    name, graph = free_name(draft, name), draft.graph
    if not graph.nodes and not draft.keys.keys() - {"format", "title"}:
        draft.keys["signs"] = "+"  # shown on each arrow; with no signs, few clues teach anything
    places = {**positions(graph), name: (round(x), round(y))}
    draft.redraw(rebuilt(graph, {node: node for node in places}).replace(positions=places))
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
    """Delete a node, its arrows, and what is plainly said of it."""
    for child in draft.graph.children(name):
        unlink(draft, name, child)
    for parent in draft.graph.parents(name):
        unlink(draft, parent, name)
    if not any(name in rival.graph for rival in draft.rivals()):
        forget(draft, name)
        put(draft.keys, ["nodes", name], None)
    put(draft.keys, [*draft.scope, "nodes", name], None)
    if isinstance(order := draft.stated("order"), list) and name in order:
        put(draft.keys, [*draft.scope, "order"], [node for node in order if node != name] or None)
    draft.redraw(
        rebuilt(draft.pinned(), {node: node for node in draft.graph.nodes if node != name})
    )


def free_name(draft: Draft, typed: str, but: str | None = None) -> str:
    """The name that was typed, if no node or item other than `but` has it."""
    if not (name := " ".join(typed.split())):
        raise DsepError("Type a name.")
    if "`" in name:
        raise DsepError("A name cannot hold a backtick (`). Use an apostrophe.")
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
