"""The likelihood of all the data, as a product of parts that have no node in common.

The priors of nodes are independent, so each part has a posterior of its own. A node that is
observed whenever its parents are is a part by itself. Gaps, confounds and censoring join nodes.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.sparse import vstack

from dsep.design.arrays import Floats, Integers
from dsep.design.data.cases import Cases
from dsep.design.likelihood.cells import CERTAIN, IMPOSSIBLE, Cells, Shares
from dsep.design.likelihood.circuit import Circuit, Gates, multinomial
from dsep.design.likelihood.gaps import Plan
from dsep.design.likelihood.matrices import ones_at, quickest
from dsep.design.model.beliefs.types import distinct_rows
from dsep.design.model.causal import CausalModel
from dsep.design.model.network import Mixture

TINY = 1e-200
"""Added to each sum, so that every log and ratio is finite."""


class _Whole(NamedTuple):
    """`powers` counts each gate as a factor: in the data, a case that enters, and one censored."""

    cells: Cells
    gates: Gates
    powers: Floats
    data: Cases


class Likelihood:
    """One part, as a function of the logs of `sums`, which are [sum, chain].

    The shares may be weights that are not normalised. `to_sums` adds them up: first for each cell,
    and then for each Dirichlet. A cell's chance is its own sum over its Dirichlet's.
    """

    def __init__(self, whole: _Whole, names: list[str], gates: Integers) -> None:
        self.cells, self.data, self.cases = whole.cells, whole.data, whole.data.total
        self.shares = Shares({name: self.cells.shares.priors[name] for name in names})
        self.circuit = circuit = Circuit(whole.gates, gates)
        self._shown, self._entering, self._censored = whole.powers[:, circuit.gates, None]
        self._whole, self._powers = whole, self._shown - self.cases * self._entering

        self._in_cells = self.cells.sums[circuit.cells][:, self.cells.shares.numbers(names)]
        self.to_sums = vstack([self._in_cells, self.shares.totals], format="csr")
        own = np.arange(CERTAIN + 1, len(circuit.cells))
        totals = self.shares.dirichlet[self._in_cells.indices[self._in_cells.indptr[own]]]
        shape = len(circuit.cells), self.to_sums.shape[0]
        ratios = ones_at(own, own, shape) - ones_at(own, shape[0] + totals, shape)
        self._to_chances, self._from_chances = quickest(ratios), quickest(ratios.T)

    def times(self, *others: Likelihood) -> Likelihood:
        """Several parts of one likelihood, taken as one."""
        names = [name for part in (self, *others) for name in part.shares.places]
        gates = np.concatenate([part.circuit.gates for part in (self, *others)])
        return Likelihood(self._whole, names, gates)

    def log(self, log_sums: Floats) -> Floats:
        """[chain]: the log chance of the data."""
        return np.asarray(self._powers[:, 0] @ self.circuit.up(self.log_chances(log_sums))[0])

    def log_chances(self, log_sums: Floats) -> Floats:
        """[cell, chain]."""
        return np.asarray(self._to_chances @ log_sums)

    def gradient(self, sums: Floats) -> Floats:
        """By the log of each sum: the cases expected in a cell, and minus those in a Dirichlet."""
        parts = self.circuit.up(self._to_chances @ np.log(sums))[1] if self.circuit.layers else ()
        return np.asarray(self._from_chances @ self.circuit.down(parts, self._powers, np.multiply))

    def imputed(self, sums: Floats, rng: np.random.Generator) -> Floats:
        """The `gradient` of complete data, whose missing values and censored cases are drawn."""
        logs, parts = self.circuit.up(self.log_chances(np.log(sums)))
        enters = np.exp(self._entering[:, 0] @ logs).clip(self.cases * 1e-15, 1)
        counts = self._shown + self._censored * rng.negative_binomial(self.cases, enters)
        in_cells = self.circuit.down(parts, counts, partial(multinomial, rng=rng))
        return np.asarray(self._from_chances @ in_cells)

    def type_counts(self) -> Floats | None:
        """[share]: how many cases have each type, if the data settle that. It is then conjugate."""
        counts, widths = self._powers[: len(self.circuit.cells), 0], self._in_cells.sum(axis=1)
        if self._powers[len(counts) :].any() or (widths[counts != 0] > 1).any():
            return None
        return np.asarray(counts @ self._in_cells)

    def cells_of(self, name: str) -> Integers | None:
        """[setting, level, Dirichlet]: the sums of a node that has one plain table of its types.

        A cell that the data have no use for is given as `IMPOSSIBLE`, whose sum nothing reads.
        """
        network, signature = self.cells.network, self.cells.model.nodes[name].signature
        for (scope, table), cells in zip(network.factors, self.cells.tables, strict=True):
            if scope[-1] == self.cells.real.get(name) and isinstance(table, Mixture):
                places = table.shares(slice(None)).max(axis=-1).ravel()
                own = np.where(np.isin(cells, self.circuit.cells), cells, IMPOSSIBLE)
                own = own.reshape(len(places), -1, signature.node.size)[places.argsort()]
                settings = np.arange(own.shape[1]).reshape(signature.shape).T.ravel()
                sums: Integers = np.searchsorted(self.circuit.cells, own[:, settings])
                return sums.transpose(1, 2, 0)
        return None

    def totals_of(self, name: str) -> Integers:
        """[Dirichlet]: the sums that are a node's totals."""
        firsts = self.shares.places[name].max(axis=-1).ravel()
        return np.asarray(len(self.circuit.cells) + self.shares.dirichlet[firsts])

    def is_same(self, other: Likelihood) -> bool:
        """Whether both give the same posterior. Polynomials that agree at random are the same."""
        ours, theirs = self.shares, other.shares
        if list(ours.priors) != list(theirs.priors):
            return False
        if not all(map(np.array_equal, ours.priors.values(), theirs.priors.values())):
            return False
        weights = np.random.default_rng(0).random((len(ours.alpha), 3))
        one, two = (each.log(np.log(each.to_sums @ weights + TINY)) for each in (self, other))
        return np.allclose(one, two, rtol=1e-12, atol=0)


def parts(model: CausalModel, cases: Cases, priors: Mapping[str, Floats]) -> Iterator[Likelihood]:
    """The parts of the likelihood. `priors` are those of every node that the data bear on."""
    cells = Cells(model, [name for name in cases.nodes if name in priors], priors)
    plan = Plan(cells, cases)
    gates = Gates(plan)
    counts = np.zeros((3, plan.patterns))
    counts[0, :-2], counts[1, -2], counts[2, -1] = cases.counts, 1, 1
    powers = np.zeros((3, plan.gates))
    for patterns, tops in plan.results:
        for row, count in zip(powers, counts, strict=True):
            np.add.at(row, tops, count[patterns])
    powers = powers @ gates.products
    powers[:, : CERTAIN + 1] = 0

    reached = np.flatnonzero(gates.beneath(powers.any(axis=0)))
    of_node, of_gate = _components(cells, gates, reached, np.flatnonzero(powers[1:].any(axis=0)))
    for part in dict.fromkeys(of_node):
        names = [name for name, own in zip(priors, of_node, strict=True) if own == part]
        yield Likelihood(
            _Whole(cells, gates, powers, cases), names, reached[of_gate[reached] == part]
        )


def _components(
    cells: Cells, gates: Gates, reached: Integers, censoring: Integers
) -> tuple[Integers, Integers]:
    """The part of each node and of each gate.

    Nodes are joined if they meet in a sum, or in the gates of `censoring`.
    """
    number = {name: place for place, name in enumerate(cells.shares.places)}
    nodes = np.full(len(gates.widths), -1)  # for each gate, one node that it depends on
    for owner, table in zip(cells.owners, cells.tables, strict=True):
        nodes[table[table > CERTAIN]] = number.get(owner, -1)
    terms, factors = gates.factors.nonzero()
    is_used = np.isin(gates.home[terms], reached)
    sums, factors = gates.home[terms[is_used]], factors[is_used]
    for _ in range(gates.depths.max()):
        np.maximum.at(nodes, sums, nodes[factors])
    pairs = nodes[np.hstack([[sums, factors], [censoring[1:], censoring[:-1]]])].T
    of_node = np.arange(len(number))
    for one, other in distinct_rows(pairs[pairs.min(axis=1) >= 0])[0]:
        of_node[of_node == of_node[one]] = of_node[other]
    return of_node, np.where(nodes < 0, -1, of_node[nodes])
