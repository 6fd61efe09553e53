"""The keys that state a model, in a study file and in Python alike."""

from collections.abc import Mapping

from dsep.design.model.beliefs.spec import NodeSpec, Sign, Weight
from dsep.design.model.keys import Keys, Many


class ModelSpec(Keys):
    """All that can be said of a model, beside its graph."""

    signs: Sign = "?"
    alpha: Weight | None = None
    prior_weight: Weight | None = None
    order: Many = ()
    censored: Many = ()
    case_column: str | None = None
    count_column: str | None = None
    sheet: str | None = None
    missing: Many | None = None
    nodes: Mapping[str, NodeSpec] = {}
