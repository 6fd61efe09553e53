"""The engine's tables of one case, with a number for each cell.

What strengths, confounds and other beliefs mean is the engine's business. All that matters here is
that the chance in a cell is either fixed, or a sum of shares from one Dirichlet.
"""

import math
from collections.abc import Iterable, Mapping
from functools import reduce

import numpy as np

from dsep.design.arrays import Floats, Integers
from dsep.design.inference.responses import add_responses
from dsep.design.inference.worlds import Worlds
from dsep.design.likelihood.matrices import Matrix, ones_at
from dsep.design.limits import MAX_PASS_CELLS
from dsep.design.model.causal import CausalModel
from dsep.design.model.network import Mixture, too_wide
from dsep.design.query.expressions import Apply
from dsep.errors import LimitError

IMPOSSIBLE, CERTAIN = 0, 1
"""The numbers of all the cells whose chance is 0, or 1, whatever the shares."""

ABSENT = -1
"""The place of a share whose prior weight is 0."""


class Shares:
    """The shares of some nodes laid end to end, without those whose prior weight is 0.

    `places` numbers each node's shares in their own shape. `alpha` and `dirichlet` are [share]:
    its prior weight, and which Dirichlet it belongs to. `totals` adds up each Dirichlet.
    """

    def __init__(self, priors: Mapping[str, Floats]) -> None:
        self.priors = priors
        self.places: dict[str, Integers] = {}
        alphas, widths, count = [np.zeros(0)], [np.zeros(0, dtype=int)], 0
        for name, alpha in priors.items():
            numbers = count + (alpha > 0).cumsum().reshape(alpha.shape) - 1
            self.places[name] = np.where(alpha > 0, numbers, ABSENT)
            alphas.append(alpha[alpha > 0])
            widths.append((alpha > 0).sum(axis=-1).ravel())
            count += len(alphas[-1])
        self.alpha, width = np.concatenate(alphas), np.concatenate(widths)
        self.dirichlet = np.repeat(np.arange(len(width)), width)
        self.totals = ones_at(self.dirichlet, np.arange(count), (len(width), count))

    def numbers(self, names: Iterable[str]) -> Integers:
        """The places of these nodes' shares."""
        places = [self.places[name].ravel() for name in names]
        return np.concatenate([np.zeros(0, dtype=int), *(at[at != ABSENT] for at in places)])

    def flat(self, drawn: Mapping[str, Floats], draws: slice) -> Floats:
        """[share, draw], from each node's draws in their own shape."""
        columns = [drawn[name][draws][:, at != ABSENT].T for name, at in self.places.items()]
        return np.concatenate(columns) if columns else np.zeros((0, 1))


class Cells:
    """The chance in each cell is `fixed + sums @ shares`. Nodes without `priors` keep their means.

    `tables` has the cells of each factor of `network`, flattened. The variable `real[node]` is that
    node's value and, where cases are censored, `censor` says whether this one is.
    """

    def __init__(
        self, model: CausalModel, observed: Iterable[str], priors: Mapping[str, Floats]
    ) -> None:
        self.model, self.shares = model, Shares(priors)
        worlds = Worlds(model.graph, model.nodes, {})
        worlds.build(observed, model.censored)
        self.network, self.real = worlds.network, worlds.real
        # Each share's place stands in for a draw of it, and so turns up wherever the share is used.
        places = {name: at[None].astype(float) for name, at in self.shares.places.items()}
        add_responses(self.network, model.nodes, worlds.copies, places)
        self.censor = self.network.variable("", 2)
        if model.censored:
            slot, holds = worlds.quantity(reduce(lambda a, b: Apply("|", (a, b)), model.censored))
            self.network.define(self.censor, (holds != 0).astype(int), [slot])
        else:
            self.network.weigh(self.censor, np.array([1.0, 0.0]))

        scopes = [scope for scope, _ in self.network.factors]
        sizes = [math.prod(self.network.sizes[variable] for variable in each) for each in scopes]
        if sum(sizes) > MAX_PASS_CELLS:
            raise too_wide(self.network.owners[variable] for variable in max(scopes, key=len))
        self.owners = [self.network.owners[scope[-1]] for scope in scopes]
        starts = np.cumsum([2, *sizes])
        self.fixed, self.sums = self._chances(starts)
        even = self.fixed + self.sums @ (1 / self.shares.totals.sum(axis=1))[self.shares.dirichlet]
        numbers = np.arange(starts[-1], dtype=np.int32)
        numbers[even == 0], numbers[abs(even - 1) < 1e-12] = IMPOSSIBLE, CERTAIN
        self.tables = np.split(numbers, starts)[1:-1]

    def _chances(self, starts: Integers) -> tuple[Floats, Matrix]:
        fixed = np.zeros(starts[-1])
        fixed[CERTAIN] = 1
        cells, shares = [np.zeros(0, dtype=int)], [np.zeros(0, dtype=int)]
        for number, (_, table) in enumerate(self.network.factors):
            if isinstance(table, Mixture) and self.owners[number] in self.shares.places:
                cell, share = _summands(table, self.owners[number])
                cells.append(starts[number] + cell)
                shares.append(share)
            else:
                fixed[starts[number] : starts[number + 1]] = table(slice(None)).ravel()
        shape = len(fixed), len(self.shares.alpha)
        return fixed, ones_at(np.concatenate(cells), np.concatenate(shares), shape)


def _summands(table: Mixture, name: str) -> tuple[Integers, Integers]:
    """Each pair of a cell and a share that is in it, where places stand in for the shares."""
    places = table.shares(slice(None)).astype(int)
    places = places.reshape(-1, places.shape[-1])  # [Dirichlet, type]
    types, cells = table.spread().nonzero() if table.spread else [np.arange(places.shape[1])] * 2
    if len(places) * len(types) > MAX_PASS_CELLS:
        raise LimitError(
            f"Fitting {name} would need a table of over {MAX_PASS_CELLS:,} numbers. Keep fewer "
            "types, use chances or strengths, or gather some parents into one node."
        )
    cells = cells + np.arange(len(places))[:, None] * (math.prod(table.shape) // len(places))
    present = places[:, types] != ABSENT
    return cells[present], places[:, types][present]
