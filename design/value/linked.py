"""A case as small groups of weighted states, linked in a tree. See docs/methods.md.

The states of many subjects are too many to list. But they are a product over the cliques of the
engine's own tree, P(state) = Π P(group | its link to the group above), and each of those is small.
Findings are multiplied into their groups, and sums are passed along the links.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dsep.design.arrays import Floats, Integers
from dsep.design.inference.elimination import conditionals
from dsep.design.inference.engine import network_for
from dsep.design.value.case import Case, ModelCase
from dsep.design.value.states import Reading, States, theory_chances
from dsep.errors import LimitError


class Group(NamedTuple):
    """Each state's chance given its link, which is what it shares with the group `above`.

    `links` numbers that for its own states, and `links_above` for those of the group above.
    """

    weights: Floats
    above: int
    links: Integers
    links_above: Integers


@dataclass(frozen=True, eq=False)
class LinkedStates:
    """The states under one theory of this `chance`. Each group comes after the one above it.

    `asked` places the first group's states among the values of the query. Each clue is read from
    the states of one group.
    """

    chance: float
    groups: Sequence[Group]
    asked: Integers
    readings: Mapping[str, tuple[int, Reading]]

    @classmethod
    def of(cls, states: States) -> LinkedStates:
        """States that are listed whole are one group."""
        no_links = np.zeros(0, dtype=int)
        readings = {clue: (0, reading) for clue, reading in states.readings.items()}
        return cls(1.0, [Group(states.weights, 0, no_links, no_links)], states.asked, readings)


def linked_states(case: Case, clues: Sequence[str], *, most: int) -> list[LinkedStates] | None:
    """One tree for each theory that is still possible; or None if they have over `most` states.

    Draws of the shares tie all the groups together, so a case that has any gets None too.

    >>> from dsep.design import Model
    >>> chain = Model(" -> ".join(f"N{n}" for n in range(40)))
    >>> (tree,) = linked_states(ModelCase.of(chain, "N39"), list(chain.nodes), most=1000)
    >>> sum(len(group.weights) for group in tree.groups)
    160
    """
    if any(each.draws for each in case.models):
        return None
    trees, values = [], case.pooled().values
    for chance, under in zip(theory_chances(case).tolist(), case.models, strict=True):
        if chance:
            try:
                trees.append(_tree(chance, under, clues, values, most))
            except LimitError:
                return None
            most -= sum(len(group.weights) for group in trees[-1].groups)
    return trees


def _tree(
    chance: float, case: ModelCase, clues: Sequence[str], values: Floats, most: int
) -> LinkedStates:
    sought = [case.clues[name] for name in clues]
    reports, asked, own_values = network_for(case.model, case.query, case.evidence, None, sought)
    variables, sizes = [*map(reports.finding, sought)], reports.network.sizes
    groups: list[Group] = []
    levels: list[dict[int, Integers]] = []  # of each group's variables, in each of its states
    for above, shared, scope, table in conditionals(reports.network, [asked, *variables]):
        cells = np.nonzero(table)
        own = dict(zip(scope, cells, strict=True))
        links = _numbered(own, shared, sizes)
        links_above = _numbered(levels[above], shared, sizes) if groups else links
        is_reached = np.isin(links, links_above)
        if (most := most - int(is_reached.sum())) < 0:
            raise LimitError("The groups have too many states.")
        used, links_above = np.unique(links_above, return_inverse=True)
        links = used.searchsorted(links[is_reached])
        groups.append(Group(table[cells][is_reached], above, links, links_above))
        levels.append({variable: each[is_reached] for variable, each in own.items()})
    homes = {variable: at for at, each in reversed([*enumerate(levels)]) for variable in each}
    readings = {
        clue.name: (homes[v], Reading(levels[homes[v]][v], np.eye(sizes[v]), clue.reports))
        for clue, v in zip(sought, variables, strict=True)
    }
    return LinkedStates(chance, groups, values.searchsorted(own_values)[levels[0][asked]], readings)


def _numbered(levels: Mapping[int, Integers], shared: Sequence[int], sizes: list[int]) -> Integers:
    """One number for each joint level of the `shared` variables."""
    numbers = np.zeros(len(next(iter(levels.values()))), dtype=int)
    for variable in shared:
        numbers = numbers * sizes[variable] + levels[variable]
    return numbers
