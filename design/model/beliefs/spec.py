"""The keys that state a node, in a study file and in Python alike."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from dsep.design.model.clues import SourceSpec
from dsep.design.model.keys import Keys, Many, Number, Share

Sign = Literal["+", "-", "?"]
Weight = Annotated[Number, Field(gt=0, le=1e15)]


def _as_list(values: Any) -> Any:
    if isinstance(values, list | tuple) and any(isinstance(value, bool) for value in values):
        raise ValueError('write true and false as names: ["no", "yes"]')
    return values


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
