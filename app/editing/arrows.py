"""Drawing and deleting arrows and confounds."""

from contextlib import suppress

from dsep.app.draft import Draft
from dsep.app.editing.beliefs import gain_parent, lose_parent
from dsep.app.keys import Place, put, table, value_at
from dsep.errors import DsepError
from dsep.formats.spelling import quoted
from dsep.graph import Edge, Graph


def link(draft: Draft, cause: str, effect: str, confound: bool = False) -> None:
    """Add an arrow, or a confound."""
    graph = draft.pinned()
    graph.known([cause, effect])
    if confound:
        draft.redraw(graph.replace(confounds=[*graph.confounds, (cause, effect)]))
    elif (cause, effect) not in graph.edges:
        draft.redraw(graph.replace(edges=[*graph.edges, (cause, effect)]))
        gain_parent(draft, effect, cause)


def unlink(draft: Draft, cause: str, effect: str, confound: bool = False) -> None:
    """Delete an arrow, or a confound."""
    graph = draft.pinned()
    if confound:
        others = [pair for pair in graph.confounds if {*pair} != {cause, effect}]
        draft.redraw(graph.replace(confounds=others))
    elif (cause, effect) in graph.edges:
        doubt(draft, cause, effect, doubtful=False)
        draft.redraw(graph.replace(edges=[edge for edge in graph.edges if edge != (cause, effect)]))
        lose_parent(draft, effect, cause)


def reverse(draft: Draft, cause: str, effect: str) -> None:
    """Turn an arrow round."""
    unlink(draft, cause, effect)
    link(draft, effect, cause)


def doubt(draft: Draft, cause: str, effect: str, doubtful: bool) -> None:
    """Give an arrow an even chance of being real, or make it certain again."""
    if doubtful and (cause, effect) not in doubts(draft):
        put(draft.keys, [*draft.scope, "maybe", arrow_text(cause, effect)], 0.5)
    while not doubtful and (place := doubts(draft).get((cause, effect))):
        # A doubt at the top is that of the rivals too, who keep it.
        for rival in draft.rivals():
            if doubts(rival).get((cause, effect)) == place and (cause, effect) in rival.graph.edges:
                put(draft.keys, [*rival.scope, *place], value_at(draft.keys, *place))
        put(draft.keys, place, None)


def doubts(draft: Draft) -> dict[Edge, Place]:
    """Each doubtful arrow, and where its chance is stated: for the theory, or else at the top."""
    found: dict[Edge, Place] = {}
    for scope in ([], draft.scope):
        for text in table(draft.keys, *scope, "maybe"):
            with suppress(DsepError):
                found |= {edge: [*scope, "maybe", text] for edge in Graph.parse(text).edges}
    return found


def arrow_text(cause: str, effect: str) -> str:
    """An arrow, as `maybe` names it."""
    return f"{quoted(cause)} -> {quoted(effect)}"
