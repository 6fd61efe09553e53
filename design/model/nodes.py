"""A model's nodes, each built from its keys and checked against the graph."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from dsep.design.model.beliefs.base import Beliefs
from dsep.design.model.beliefs.clashes import clashes
from dsep.design.model.beliefs.listed import Listed
from dsep.design.model.beliefs.resolve import resolve
from dsep.design.model.beliefs.spec import NodeSpec, Stated
from dsep.design.model.beliefs.types import Signature, Types
from dsep.design.model.clues import Clue, Source
from dsep.design.model.spec import ModelSpec, doubtful_arrows
from dsep.design.query.binding import read_statement
from dsep.design.query.expressions import Expression, Outcome, outcomes
from dsep.design.query.variables import Variable
from dsep.errors import DsepError, LimitError, at
from dsep.graph import Edge, Graph
from dsep.wording import listing

UNSTATED = NodeSpec.model_construct()


@dataclass(frozen=True, eq=False)
class Node:
    """One node of a model.

    `parents` are in the order of a label's digits, and `signs` go with them. `earlier` are the
    nodes that it is confounded with and comes after, on whose types its own may depend.
    """

    name: str
    parents: tuple[str, ...]
    signs: tuple[str, ...]
    earlier: tuple[str, ...]
    signature: Signature
    beliefs: Beliefs
    clue: Clue
    sought_when: Expression | None
    spec: NodeSpec
    clashes: tuple[str, ...] = ()
    """Sentences on keys that disagree or go unused, for every result to show."""

    @property
    def variable(self) -> Variable:
        """Its name and values."""
        return self.signature.node

    @property
    def title(self) -> str:
        """How it is shown to people: its label and name, or its name alone."""
        return self.clue.title

    @property
    def is_flat(self) -> bool:
        """Whether it has parents, and every way of responding to them is as likely as any other."""
        space = self.beliefs.uniform
        return bool(self.parents and space and not space.signed)

    @property
    def doubts(self) -> dict[str, float]:
        """The parents whose arrows may not be real, each with the chance that it is."""
        return {self.parents[at]: chance for at, chance in self.beliefs.stated.doubts.items()}

    @property
    def is_default(self) -> bool:
        """Whether its types have equal shares only because no key gives it any number."""
        spec, types = self.spec, self.beliefs.types
        numbers = (spec.chances, spec.strengths, spec.leak, spec.shares, spec.ranges, spec.alpha)
        return numbers.count(None) == len(numbers) and not (spec.when or (types and len(types) < 2))

    @property
    def prior_weight(self) -> float:
        """How many cases the beliefs weigh as much as; the most, if `when` makes it vary."""
        return self.beliefs.weight

    def depends_on(self, other: str) -> bool:
        """Whether its mean shares differ with the type of a confounded node."""
        if other not in self.beliefs.classes:
            return False
        axis = list(self.beliefs.classes).index(other)
        return bool(np.ptp(self.listed().shares, axis=axis).max() > 1e-12)

    def listed(self) -> Listed:
        """The beliefs with every type spelled out, if all arrows are real; or a refusal."""
        return Listed.of(self.beliefs)

    def with_parent(self, parent: Variable, sign: str) -> dict[str, Any]:
        """The keys to change so that its beliefs carry over to one more parent, with this sign."""
        parents = [*self.parents, parent.name]
        signs = dict(zip(parents, (*self.signs, sign), strict=True))
        return {"parents": parents, "signs": signs, "ranges": None} | self.beliefs.with_parent(
            parent, sign
        )


@dataclass(frozen=True)
class NodeBuilder:
    """What every node is built against. `built` holds the nodes that come earlier."""

    graph: Graph
    defaults: ModelSpec
    variables: Mapping[str, Variable]
    built: Mapping[str, Node]

    def build(self, name: str, earlier: tuple[str, ...]) -> Node:
        """Check one node's keys and resolve its beliefs."""
        spec = self.defaults.nodes.get(name, UNSTATED)
        parents = self.graph.parents(name)
        if spec.parents is not None:
            if sorted(spec.parents) != sorted(parents):
                with at(f"nodes.{name}.parents"):
                    raise DsepError(f"List each parent of {name} once: {listing(parents)}.")
            parents = spec.parents
        signature = Signature(
            self.variables[name],
            tuple(self.variables[parent] for parent in parents),
            order_is_stated=spec.parents is not None or len(parents) < 2,
        )
        stated = self._stated(signature, spec)
        types_of = partial(self._types, name=name, earlier=earlier)
        beliefs = resolve(stated, self.defaults, types_of, is_tied=name in self._confounded)
        source = sought_when = None
        if spec.source is not None:
            with at(f"nodes.{name}.source"):
                source = Source.declared(signature.node, spec.source)
        if spec.sought_when is not None:
            with at(f"nodes.{name}.sought_when"):
                sought_when = read_data_rule(spec.sought_when, self.variables)
        cost = 1.0 if spec.cost is None else float(spec.cost)
        clue = Clue(Outcome(name), signature.node, source, cost, spec.label, spec.note)
        found = tuple(clashes(stated, beliefs, self.defaults, is_latent=name in self.graph.latent))
        signs = beliefs.stated.signs
        return Node(
            name, parents, signs, earlier, signature, beliefs, clue, sought_when, spec, found
        )

    @cached_property
    def _confounded(self) -> set[str]:
        return {name for pair in self.graph.confounds for name in pair}

    @cached_property
    def _doubtful(self) -> dict[Edge, float]:
        return doubtful_arrows(self.graph, self.defaults.maybe)

    def _stated(self, signature: Signature, spec: NodeSpec) -> Stated:
        parents = [parent.name for parent in signature.parents]
        own = spec.signs_of(parents)
        signs = tuple(own.get(parent, self.defaults.signs) for parent in parents)
        chances = (self._doubtful.get((parent, signature.node.name), 1) for parent in parents)
        doubts = {place: chance for place, chance in enumerate(chances) if chance < 1}
        stated = Stated(signature, signs, spec, doubts)
        with at(f"{stated.place}.signs"):
            stated.check_parents(own)
        return stated

    def _types(self, other: str, name: str, earlier: tuple[str, ...]) -> tuple[Signature, Types]:
        """The types of `other`, on which a `when` of `name` wants to depend."""
        self.graph.known(other)
        if (min(name, other), max(name, other)) not in self.graph.confounds:
            raise DsepError(f"{other} and {name} are not confounded. Add {other} <-> {name}.")
        if other not in earlier:
            cure = f"State it as a when of {other}, depending on the type of {name}"
            if name not in self.graph.ancestors(other):
                cure += f', or put this at the top of the study:\n  order = ["{other}", "{name}"]'
            raise DsepError(f"{name} comes before {other}, so cannot depend on its type. {cure}")
        node = self.built[other]
        if node.beliefs.types is None:
            raise LimitError(
                f"The types of {other} are not listed, so nothing can depend on them. "
                f"List them with keep, or give {other} and {name} a latent common cause."
            )
        return node.signature, node.beliefs.types


def read_data_rule(text: str, variables: Mapping[str, Variable]) -> Expression:
    """A statement about what is seen in a case, as `sought_when` and `censored` need."""
    statement = read_statement(text, variables)
    if any(outcome.world for outcome in outcomes(statement)):
        raise DsepError(f'"{text}" is counterfactual. Use only values that can be seen, as X==1.')
    return statement
