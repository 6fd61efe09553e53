"""The keys that state a model, in a study file and in Python alike."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from dsep.design.model.keys import Keys, Many, Number

Sign = Literal["+", "-", "?"]
Share = Annotated[Number, Field(ge=0, le=1)]
Weight = Annotated[Number, Field(gt=0, le=1e15)]


def _as_list(values: Any) -> Any:
    if isinstance(values, list | tuple) and any(isinstance(value, bool) for value in values):
        raise ValueError('write true and false as names: ["no", "yes"]')
    return values


class SourceSpec(Keys):
    """How a source errs, and how often it has nothing to say."""

    sensitivity: Share | None = None
    false_positive: Share | None = None
    availability: Share = 1
    matrix: tuple[tuple[Share, ...], ...] | None = None


class WhenSpec(Keys):
    """Beliefs about a node in cases where confounded nodes are of certain types."""

    types: Mapping[str, Many]
    alpha: Weight | Mapping[str, Weight] | None = None
    shares: Mapping[str, Share] | None = None


class NodeSpec(Keys):
    """All that can be said of one node."""

    label: str | None = None
    cost: Annotated[Number, Field(ge=0, le=1e15)] = 1
    latent: bool | None = None
    values: Annotated[tuple[int | Number | str, ...], BeforeValidator(_as_list)] | None = None
    parents: Many | None = None
    signs: Mapping[str, Sign] | Sign | None = None
    drop: Many = ()
    keep: Many | None = None
    alpha: Weight | Mapping[str, Weight] | None = None
    prior_weight: Weight | None = None
    shares: Mapping[str, Share] | None = None
    ranges: Mapping[str, tuple[Share, Share]] | None = None
    strengths: Mapping[str, Share] | None = None
    leak: Share | None = None
    source: SourceSpec | None = None
    sought_when: str | None = None
    when: tuple[WhenSpec, ...] = ()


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
