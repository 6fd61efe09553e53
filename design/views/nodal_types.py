"""A node's types, in words, with their shares."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from dsep.design.arrays import Flags, Floats, Integers
from dsep.design.inference.elimination import marginals
from dsep.design.inference.responses import add_responses, check_countable
from dsep.design.model.beliefs.listed import Listed
from dsep.design.model.beliefs.words import in_words
from dsep.design.model.causal import CausalModel
from dsep.design.model.network import Network
from dsep.design.model.nodes import Node
from dsep.display import SHOWN_ROWS, Block, Table
from dsep.results import Result, Row
from dsep.wording import listing, percent

SHOWN_CONDITIONS = 16
SHOWN_DIGITS = 32


@dataclass(frozen=True, repr=False, eq=False)
class NodalTypes(Result):
    """`responses` is [type, setting]. `shares` has the overall share, then one for each `when`."""

    node: Node
    responses: Integers
    shares: dict[str, Floats]

    @property
    def columns(self) -> Sequence[str]:
        """The keys of each row."""
        return ("node", "type", "meaning", *self.shares)

    def rows(self) -> Iterator[Row]:
        """One row a type, in the book's order."""
        return map(self._row, range(len(self.responses)))

    def summary(self) -> Row:
        """The order of the digits, and the beliefs in a sentence."""
        return {"node": self.node.name, "parents": self.node.parents, "beliefs": self._overview()}

    def blocks(self) -> Iterator[Block]:
        """How to read a label, and the likeliest types."""
        yield self._overview()
        if not len(self.responses):
            return
        if self.node.parents:
            yield self._how_to_read()
        likeliest = np.argsort(-self.shares["share"].round(12), kind="stable")[:SHOWN_ROWS]
        rows = [list(self._row(place).values())[1:] for place in sorted(likeliest)]
        for row in rows:
            row[0] = row[0] if len(row[0]) <= SHOWN_DIGITS else f"{row[0][:SHOWN_DIGITS]}..."
        headers = ["type", self.node.name, *self.shares]
        yield Table(headers, rows, len(self.responses) - len(rows))

    def _row(self, place: int) -> Row:
        signature, responses = self.node.signature, self.responses[place]
        names = {"type": signature.label(responses), "meaning": in_words(signature, responses)}
        shares = {column: float(each[place]) for column, each in self.shares.items()}
        return {"node": self.node.name, **names, **shares}

    def _overview(self) -> str:
        node = self.node
        if not node.doubts:
            return node.beliefs.overview(node.title)
        arrows = listing(f"{parent} ({percent(chance)})" for parent, chance in node.doubts.items())
        return (
            f"{node.beliefs.overview(node.title)} Its shares are averaged over whether it depends "
            f"at all on {arrows}."
        )

    def _how_to_read(self) -> str:
        parents = self.node.signature.parents
        settings = (row[::-1] for row in product(*(parent.listed for parent in parents[::-1])))
        shown = [
            f"({', '.join(map(str, row))})" for row, _ in zip(settings, range(8), strict=False)
        ]
        more = ", and so on" if math.prod(self.node.signature.shape) > len(shown) else ""
        return (
            f"A type's digits give {self.node.name} at ({', '.join(self.node.parents)}) = "
            f"{', '.join(shown)}{more}."
        )


def nodal_types(model: CausalModel, name: str) -> NodalTypes:
    """The types of one node.

    >>> from dsep.design import Model
    >>> [row["type"] for row in nodal_types(Model("X -> Y", signs="+"), "Y").rows()]
    ['00', '01', '11']
    """
    node = model.node(name)
    check_countable(node)
    responses, shares = node.beliefs.shown_types()
    if node.beliefs.classes:
        return NodalTypes(node, responses, _by_condition(model, name, node.listed()))
    return NodalTypes(node, responses, {"share": shares})


def _by_condition(model: CausalModel, name: str, beliefs: Listed) -> dict[str, Floats]:
    network, (_, by_class) = Network(), beliefs.spelled_out()
    classes = add_responses(network, model.nodes, {name: {}}, {})
    chances = marginals(network, [classes[other].variable for other in beliefs.classes]).joint[0]
    rows = np.ix_(*(of_type[classes[n].examples] for n, of_type in beliefs.classes.items()))
    shares = {"share": np.tensordot(chances, by_class[0][rows], chances.ndim)}
    if math.prod(beliefs.alpha.shape[:-1]) <= SHOWN_CONDITIONS:
        for cell in np.ndindex(beliefs.alpha.shape[:-1]):
            members = zip(beliefs.classes.items(), cell, strict=True)
            clauses = (_class_in_words(model.nodes[n], of == at) for (n, of), at in members)
            shares[f"share if {' and '.join(clauses)}"] = by_class[0, *cell]
    return shares


def _class_in_words(node: Node, members: Flags) -> str:
    labels = map(node.signature.label, node.listed().types.responses[members])
    return f"{node.name} is of type {listing(labels, last='or', limit=3)}"
