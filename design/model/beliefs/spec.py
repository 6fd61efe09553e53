"""The keys that state a node, in a study file and in Python alike."""

from collections.abc import Iterable, KeysView, Mapping, Set
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from dsep.design.model.beliefs.types import Signature
from dsep.design.model.clues import SourceSpec
from dsep.design.model.keys import Cost, Keys, Many, Number, Share
from dsep.design.query.variables import Variable
from dsep.errors import DsepError, at

Sign = Literal["+", "-", "?"]
Weight = Annotated[Number, Field(gt=0, le=1e15)]


def _not_a_set(items: Any) -> Any:
    if isinstance(items, Set) and not isinstance(items, KeysView):
        raise ValueError("the order matters here, and a set has none. Use a list in [brackets]")
    return items


InOrder = BeforeValidator(_not_a_set)


def _as_list(values: Any) -> Any:
    if isinstance(values, list | tuple) and any(isinstance(value, bool) for value in values):
        raise ValueError('write true and false as names: ["no", "yes"]')
    return values


Coupling = Literal["monotone", "independent", "unknown"]

_ByValue = Annotated[tuple[Share, ...], InOrder]
ChanceRows = (
    Share
    | _ByValue
    | Annotated[tuple[_ByValue, ...], InOrder]
    | Mapping[str, Share | _ByValue | Mapping[str, Share]]
)
"""One row, or a row for each setting of the parents: listed, or under statements about them."""


class WhenSpec(Keys):
    """Beliefs about a node in cases where confounded nodes are of certain types."""

    types: Mapping[str, Many]
    alpha: Weight | Mapping[str, Weight] | None = None
    shares: Mapping[str, Share] | None = None
    chances: ChanceRows | None = None


class NodeSpec(Keys):
    """All that can be said of one node."""

    label: str | None = None
    cost: Cost | None = None
    trip: str | None = None
    note: str | None = None
    latent: bool | None = None
    values: Annotated[tuple[int | Number | str, ...], BeforeValidator(_as_list), InOrder] | None = (
        None
    )
    as_listed: bool = False
    parents: Annotated[Many, InOrder] | None = None
    chances: ChanceRows | None = None
    coupling: Coupling | None = None
    signs: Mapping[str, Sign] | Sign | None = None
    drop: Many = ()
    keep: Many | None = None
    alpha: Weight | Mapping[str, Weight] | None = None
    prior_weight: Weight | None = None
    shares: Mapping[str, Share] | None = None
    ranges: Mapping[str, Annotated[tuple[Share, Share], InOrder]] | None = None
    strengths: Mapping[str, Share] | None = None
    leak: Share | None = None
    source: SourceSpec | None = None
    sought_when: str | None = None
    when: tuple[WhenSpec, ...] = ()

    def signs_of(self, parents: Iterable[str]) -> Mapping[str, str]:
        """Its own signs by parent, though one sign may stand for all."""
        signs = self.signs or {}
        return dict.fromkeys(parents, signs) if isinstance(signs, str) else signs

    def variable(self, name: str) -> Variable:
        """The node with its values, checked."""
        if self.values is None:
            return Variable(name)
        with at(f"nodes.{name}.values"):
            return Variable.declared(name, self.values, as_listed=self.as_listed)


@dataclass(frozen=True, eq=False)
class Stated:
    """What a user states about a node: its parents, a sign for each of them, and its keys."""

    signature: Signature
    signs: tuple[str, ...]
    spec: NodeSpec
    doubts: Mapping[int, float] = field(default_factory=dict)
    """For the place of each parent whose arrow may not be real, the chance that it is."""

    @property
    def place(self) -> str:
        """Where the keys stand in a study."""
        return f"nodes.{self.signature.node.name}"

    @property
    def parents(self) -> tuple[str, ...]:
        """The parents' names."""
        return tuple(parent.name for parent in self.signature.parents)

    @property
    def picks_types(self) -> bool:
        """Whether any key but `signs` favours some types over others."""
        spec = self.spec
        return any((spec.drop, spec.keep, spec.shares, spec.when, isinstance(spec.alpha, Mapping)))

    def check_parents(self, names: Iterable[str]) -> None:
        """Refuse any of `names` that is not a parent."""
        for name in names:
            if name not in self.parents:
                cure = "Correct the name, or add the arrow to the graph."
                raise DsepError(f"{self.signature.no_parent(name)} {cure}")
