"""A family of graphs as a page sees it: shapes drawn once, and a card of tags for each graph.

Python decides which tags a graph has. The page only shows the cards that have all those asked for.
"""

import cmath
import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import permutations

from dsep import ROLES, Member, clue_family
from dsep.graph import Edge
from dsep.informativeness import conditions_label

OBSERVED = {(): "nothing", ("X",): "X", ("Y",): "Y", ("X", "Y"): "X and Y"}

RING, RADIUS, HEAD = 46, 11, 7
"""The radius of the ring that the nodes stand on, that of a node, and an arrowhead's length."""


@dataclass(frozen=True)
class Card:
    """One graph. `tags` are such as `K:mediator` and `K:can-XY`."""

    number: int
    edges: list[Edge]
    labels: dict[str, str]
    roles: dict[str, tuple[str, ...]]
    tags: tuple[str, ...]


@dataclass(frozen=True)
class FamilyPage:
    """The book's family with some `clues`. Places are complex numbers, as x + iy with y down."""

    clues: tuple[str, ...]
    places: dict[str, complex]
    cards: list[Card]

    @classmethod
    def of(cls, count: int) -> "FamilyPage":
        """The family with `count` clues, each of them judged.

        >>> FamilyPage.of(1).cards[2].tags
        ('K:instrument', 'K:cannot-0', 'K:cannot-X', 'K:can-Y', 'K:cannot-XY')
        """
        family = clue_family(clues=count)
        clues = tuple(node for node in family.nodes if node.startswith("K"))
        ring = ["X", "Y", "Q", *reversed(clues)]  # anticlockwise from the lower left, as in print
        turn = 2 * math.pi / len(ring)
        places = {
            node: cmath.rect(RING, math.pi / 2 - turn * (step - 0.5))
            for step, node in enumerate(ring)
        }
        views = zip(*(family.about(clue).members() for clue in clues), strict=True)
        return cls(clues, places, [_card(dict(zip(clues, view, strict=True))) for view in views])

    @property
    def roles(self) -> dict[str, str]:
        """The roles that occur in the family, and what each means."""
        played = {role for card in self.cards for roles in card.roles.values() for role in roles}
        return {role: meaning for role, meaning in ROLES.items() if role in played}

    def arrows(self) -> Iterator[tuple[Edge, str, str]]:
        """Each possible edge, with the points of its shaft and of its head."""
        for cause, effect in permutations(self.places, 2):
            start, end = self.places[cause], self.places[effect]
            along = (end - start) / abs(end - start)
            tip = end - (RADIUS + 1) * along
            neck, wing = tip - HEAD * along, 0.38j * HEAD * along
            shaft = _points(start + RADIUS * along, neck)
            yield (cause, effect), shaft, _points(tip, neck + wing, neck - wing)


def tag(text: str) -> str:
    """`text` as one word."""
    return text.replace(" ", "-")


def _card(views: dict[str, Member]) -> Card:
    tags = []
    for clue, member in views.items():
        tags += [f"{clue}:{tag(role)}" for role in member.roles]
        for seen in OBSERVED:
            verdict = "can" if seen in member.conditions[clue] else "cannot"
            tags.append(f"{clue}:{verdict}-{conditions_label([seen])}")
    return Card(
        member.number,
        sorted(member.edges, key=sorted, reverse=True),  # so that the same edge always gives way
        {clue: each.label for clue, each in views.items()},
        {clue: each.roles for clue, each in views.items()},
        tuple(tags),
    )


def _points(*points: complex) -> str:
    return " ".join(f"{point.real:.1f},{point.imag:.1f}" for point in points)
