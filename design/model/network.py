"""A product of tables over numbered variables. No table is made until it is known to fit."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from dsep.design.arrays import Floats, Integers
from dsep.design.limits import MAX_PASS_CELLS
from dsep.errors import LimitError
from dsep.wording import listing

Slot = int
"""A variable's number or, if negative, a level that is known: see `constant`."""

Copies = Mapping[tuple[Slot, ...], int]
"""A node in several worlds: for each distinct row of inputs, the variable that is its output."""

Factor = Callable[[slice], Floats]
"""Makes a table, as [*scope, draw], for some of the draws. The last axis may have length 1."""


@dataclass(frozen=True, eq=False)
class Mixture:
    """A `Factor` each of whose cells is a sum of one node's shares, so that data can fit them.

    `shares(draws)` is [draw, ..., type], and `spread()` the 0/1 matrix [type, cell]. Without
    one, each type has its own cell.
    """

    shares: Callable[[slice], Floats]
    spread: Callable[[], Any] | None
    shape: tuple[int, ...]

    def __call__(self, draws: slice) -> Floats:
        """[*shape, draw]."""
        shares = self.shares(draws)
        cells = shares.reshape(-1, shares.shape[-1]) @ self.spread() if self.spread else shares
        table: Floats = cells.reshape(len(shares), -1).T.reshape(*self.shape, -1)
        return table


def constant(level: int) -> Slot:
    """The slot that always holds `level`. `~slot` gives the level back."""
    return ~level


@dataclass
class Network:
    """Each variable has a size, and an owner: the node to blame if a table gets too large."""

    sizes: list[int] = field(default_factory=list)
    owners: list[str] = field(default_factory=list)
    factors: list[tuple[tuple[int, ...], Factor]] = field(default_factory=list)
    switches: dict[tuple[str, str], int] = field(default_factory=dict)

    def variable(self, owner: str, size: int) -> int:
        """A new variable."""
        self.sizes.append(size)
        self.owners.append(owner)
        return len(self.sizes) - 1

    def add(self, scope: Sequence[int], table: Factor) -> None:
        """Multiply in a table over distinct variables."""
        self.factors.append((tuple(scope), table))

    def switch(self, cause: str, effect: str, chance: float) -> int:
        """The one variable that is 1 where a doubtful arrow is real, as it is with this chance."""
        if (cause, effect) not in self.switches:
            self.switches[cause, effect] = self.variable(effect, 2)
            self.weigh(self.switches[cause, effect], np.array([1 - chance, chance]))
        return self.switches[cause, effect]

    def weigh(self, slot: Slot, likelihood: Floats) -> None:
        """Multiply in evidence about one slot."""
        if slot < 0:
            self.add((), lambda _: likelihood[[~slot]])
        else:
            self.add((slot,), lambda _: likelihood[:, None])

    def define(self, output: int, function: Integers, inputs: Sequence[Slot]) -> None:
        """Make `output` equal `function[inputs]`."""
        free = variables_in(inputs)

        def table(_: slice) -> Floats:
            values = np.asarray(function[tuple(self.levels(inputs, free))])
            return np.asarray(
                values[..., None, None] == np.arange(self.sizes[output])[:, None], float
            )

        self.add((*free, output), table)

    def gate(self, owner: str, function: Integers, inputs: Sequence[Slot]) -> Slot:
        """A slot that equals `function[inputs]`."""
        if all(slot < 0 for slot in inputs):
            return constant(int(function[tuple(~slot for slot in inputs)]))
        if not function.any():
            return constant(0)
        output = self.variable(owner, int(function.max()) + 1)
        self.define(output, function, inputs)
        return output

    def levels(self, slots: Sequence[Slot], free: Sequence[int]) -> list[Integers]:
        """The level of each slot, over a grid with one axis for each variable in `free`."""
        axes = dict(zip(free, np.indices([self.sizes[v] for v in free], sparse=True), strict=True))
        return [np.array(~slot) if slot < 0 else axes[slot] for slot in slots]


def variables_in(slots: Sequence[Slot]) -> list[int]:
    """The distinct slots that are not constants, in order."""
    return [slot for slot in dict.fromkeys(slots) if slot >= 0]


def too_wide(owners: Iterable[str]) -> LimitError:
    """The refusal of a table over variables with these owners."""
    names = [name for name, _ in Counter(filter(None, owners)).most_common()] or ["the query"]
    return LimitError(
        f"The model is too wide to solve exactly: {listing(names, limit=20)} would have to be "
        f"weighed together, in tables of over {MAX_PASS_CELLS:,} numbers. Remove arrows among "
        "these nodes, add some of them to given, or ask about fewer worlds or clues at once."
    )
