"""What every kind of belief about a node can do. No other module asks which kind it has.

A kind gives its table of responses, its prior and draws, its words, and the edits that loosen it.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import Any

import numpy as np

from dsep.design.arrays import Floats, Integers
from dsep.design.model.beliefs.restrictions import Restriction, type_restrictions
from dsep.design.model.beliefs.signs import Allowed
from dsep.design.model.beliefs.spec import Stated
from dsep.design.model.beliefs.summing import TypeClass
from dsep.design.model.beliefs.types import Signature, Types, setting_of
from dsep.design.model.beliefs.words import in_words
from dsep.design.model.network import Copies, Network
from dsep.design.query.variables import Variable
from dsep.errors import DsepError, LimitError

MAX_DRAWN = 2**16
"""A node with more types than this is not listed unasked, and is held fixed in draws."""


@dataclass(frozen=True, eq=False)
class Ties:
    """What a node's type hangs on in one network, beside its mean shares.

    `drawn` are draws of its shares. `earlier` has, for each confounded node that they depend on,
    a variable and the row of shares at each level of it. Later nodes read its type from `own`.
    """

    drawn: Floats | None = None
    earlier: Sequence[tuple[int, Integers]] = ()
    own: TypeClass | None = None


@dataclass(frozen=True, eq=False)
class Sample:
    """Cases being simulated. Each is from the draw `which` of the `drawn` shares, if there are any.

    `earlier` has each case's type at each confounded node that comes earlier. `absent` are the
    places of the parents whose doubtful arrows are not real, in all of these cases alike.
    """

    rng: np.random.Generator
    which: Integers
    drawn: Floats | None = None
    earlier: Mapping[str, Integers] = field(default_factory=dict)
    absent: Sequence[int] = ()

    def choose(self, chances: Floats, rows: Integers | int = 0) -> Integers:
        """For each case, a column of `chances`, [..., column], by the chances in its flat row."""
        ends = chances.reshape(-1, chances.shape[-1]).cumsum(axis=1)
        # With row r laid out from r to r + 1, one search serves all.
        ends = ends / ends[:, -1:] + np.arange(len(ends))[:, None]
        rows, width = np.asarray(rows, dtype=int), ends.shape[1]
        found = ends.ravel().searchsorted(rows + self.rng.random(len(self.which)), side="right")
        columns: Integers = np.minimum(found - rows * width, width - 1)
        return columns.astype(np.min_scalar_type(width))


class Beliefs(ABC):
    """Beliefs about how one node responds to its parents."""

    stated: Stated

    weight: float
    """How many cases one of its Dirichlets weighs as much as; the most, if they differ."""

    types: Types | None = None
    """Its types, where its prior is over a list of them. Only such nodes can be tied by `when`."""

    classes: Mapping[str, Integers] = MappingProxyType({})
    """For each confounded node that moves its mean shares, the class of each type of that node."""

    uniform: Allowed | None = None
    """All that its signs allow, if every one of those types has the same share."""

    ranged: Mapping[str, float] = MappingProxyType({})
    """The share, before any `when`, of each selector of types that has a range."""

    open_coupling: str | None = None
    """The coupling, where it is that and not the stated chances that ties its worlds together."""

    is_ordered = False
    """Whether its own signs tie its Dirichlets together, so that they are not independent."""

    is_solvable = True
    """Whether the engine can work with it at all."""

    error = 0.0
    """How far a chance in its table may be off: 0, unless that is estimated."""

    reported: int | slice = slice(None)
    """The shares worth showing, along the last axis of its prior. The rest follow from them."""

    new_signs = "?+-"
    """The signs that a new parent could have."""

    @property
    def signature(self) -> Signature:
        """The node and its parents."""
        return self.stated.signature

    @property
    def name(self) -> str:
        """The node's name."""
        return self.signature.node.name

    # Its table of responses

    @abstractmethod
    def add_to(self, network: Network, copies: Copies, ties: Ties) -> None:
        """Tie the node's copies to their inputs, with its type summed out."""

    def spelled_out(self, drawn: Floats | None = None) -> tuple[Types, Floats]:
        """Every type, and their shares as [draw, ..., type]; or a refusal if they are too many.

        The shares are averaged over whether its doubtful arrows are real.
        """
        raise LimitError(
            f"{self.name} has too many types to list. Restrict them with keep, or give it fewer "
            "parents; queries, rankings and plans need no list."
        )

    # Its prior and draws

    def dirichlets(self, earlier: Mapping[str, Types | None]) -> Floats | None:
        """Prior weights, one Dirichlet along the last axis; None if the shares are held fixed.

        `earlier` has the `types` of each confounded node that comes before this one.
        """
        return None

    def draw_shares(self, alpha: Floats, count: int, rng: np.random.Generator) -> Floats:
        """[draw, ...]: shares from the prior, whose `dirichlets` are `alpha`."""
        rows = [rng.dirichlet(row, count) for row in alpha.reshape(-1, alpha.shape[-1])]
        return np.stack(rows, axis=1).reshape(count, *alpha.shape)

    def axes(self) -> dict[str, list[str]]:
        """The name and labels of each axis of its `reported` shares, after any for `earlier`."""
        return {}

    @abstractmethod
    def draw_types(self, sample: Sample) -> tuple[Integers, Integers]:
        """Some types, as [type, setting], and which of them each case has."""

    def draw_levels(self, sample: Sample, inputs: Sequence[Integers]) -> Integers:
        """Each case's level, where its parents have these. A kind may spare drawing whole types."""
        responses, picks = self.draw_types(sample)
        return responses[picks, setting_of(self.signature.shape, inputs)]

    @abstractmethod
    def is_like(self, other: Beliefs) -> bool:
        """Whether `other` has the same shares, meaning the same, whatever their weight."""

    # Its words

    @abstractmethod
    def overview(self, title: str) -> str:
        """The beliefs in a sentence or two."""

    def shown_types(self) -> tuple[Integers, Floats]:
        """The types worth a row in a table, as [type, setting], and their shares."""
        try:
            types, shares = self.spelled_out()
        except DsepError:  # they are too many, or no coupling says what they are
            return np.zeros((0, 0), dtype=np.uint8), np.zeros(0)
        return types.responses, shares[0]

    def share_in_words(self, cell: tuple[int, ...]) -> str:
        """What the share at this place in its prior is the chance of: here, of that type."""
        return in_words(self.signature, self.shown_types()[0][cell[-1]])

    # Varying and loosening it

    @property
    def adjustable(self) -> Mapping[str, float]:
        """The stated chances that can each be varied freely, by name. Types take selectors."""
        return {}

    def adjusted(self, names: Sequence[str], chances: Floats) -> Floats:
        """Draws of its shares in which some `adjustable` ones are `chances`, [draw, name]."""
        raise LimitError(f"{self.name} has no chances to vary by name. Vary a share of its types.")

    def restrictions(self) -> Iterator[Restriction]:
        """What it rules out, each with the keys that would lift it."""
        return type_restrictions(self.stated, self.types)

    @abstractmethod
    def with_parent(self, parent: Variable, sign: str) -> dict[str, Any]:
        """The keys to change, beside `parents` and `signs`, to carry it over to one more parent."""
