"""The keys that state a model, in a study file and in Python alike."""

from collections.abc import Mapping
from typing import Annotated, Literal

from dsep.design.model.beliefs.spec import InOrder, NodeSpec, Sign, Weight
from dsep.design.model.keys import Keys, Many, Share
from dsep.errors import DsepError, at
from dsep.graph import Edge, Graph


class ModelSpec(Keys):
    """All that can be said of a model, beside its graph."""

    signs: Sign = "?"
    alpha: Weight | None = None
    prior_weight: Weight | None = None
    coupling: Literal["monotone", "independent"] | None = None
    order: Annotated[Many, InOrder] = ()
    censored: Many = ()
    maybe: Mapping[str, Share] = {}
    case_column: str | None = None
    count_column: str | None = None
    sheet: str | None = None
    missing: Many | None = None
    nodes: Mapping[str, NodeSpec] = {}


def doubtful_arrows(graph: Graph, maybe: Mapping[str, float]) -> dict[Edge, float]:
    """The arrows that the key `maybe` names, each with its chance of being real.

    >>> doubtful_arrows(Graph.parse("A -> Y <- B"), {"Y <- B": 0.5})
    {('B', 'Y'): 0.5}
    """
    arrows: dict[Edge, float] = {}
    for text, chance in maybe.items():
        with at(f'maybe."{text}"'):
            named = Graph.parse(text)
            if not named.edges or named.confounds:
                raise DsepError('Name an arrow of the graph, as in maybe = { "A -> B" = 0.5 }.')
            for cause, effect in named.edges:
                graph.known([cause, effect])
                if cause not in graph.parents(effect):
                    raise DsepError(
                        f"The graph has no arrow {cause} -> {effect}. Add it there too."
                    )
                if (cause, effect) in arrows:
                    raise DsepError(f"{cause} -> {effect} is named twice. Keep one.")
                arrows[cause, effect] = chance
    return arrows
