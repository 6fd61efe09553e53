"""How far the data moved each share."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dsep.design.fitting.fit import Fit
from dsep.design.fitting.priors import fitted_nodes
from dsep.design.inference.draws import dirichlet
from dsep.design.model.causal import CausalModel

ENDS = (0.025, 0.975)


class Spread(NamedTuple):
    """A mean, and the ends of the central 95% interval."""

    mean: float
    low: float
    high: float


@dataclass(frozen=True)
class Shift:
    """One share of `node` before the data, exactly, and after, over the posterior's draws."""

    node: str
    label: str
    prior: Spread
    posterior: Spread


def share_shifts(posterior: Fit, most: int) -> tuple[list[Shift], int]:
    """The `most` fitted shares whose means moved furthest, in order, and how many there are.

    >>> import pandas as pd
    >>> from dsep.design import Model
    >>> cases = pd.DataFrame({"X": [0, 1], "Y": [0, 1], "count": [20, 20]})
    >>> (shift,), total = share_shifts(Model("X -> Y").fit(cases, seed=1), 1)
    >>> shift.label, shift.prior.mean, total
    ('Y: 1 if X is 1; otherwise 0 (a positive effect)', 0.25, 6)
    """
    from scipy.special import betaincinv

    model, shares = posterior.model, posterior.draws.shares
    found, total = [], 0
    for order, name in enumerate(fitted_nodes(model, posterior.cases)):
        if name not in shares or (alpha := dirichlet(model.nodes, name)) is None:
            continue
        rest = alpha.sum(axis=-1, keepdims=True) - alpha
        moved = np.abs(shares[name].mean(axis=0) - alpha / (alpha + rest))
        shown, reported = np.zeros(alpha.shape, dtype=bool), model.nodes[name].beliefs.reported
        shown[..., reported] = alpha[..., reported] > 0
        cells = np.argwhere(shown)
        total += len(cells)
        for cell in map(tuple, cells[np.argsort(-moved[shown], kind="stable")[:most]].tolist()):
            found.append((-moved[cell], order, cell, name, float(alpha[cell]), float(rest[cell])))
    shifts = []
    for _, _, cell, name, a, b in sorted(sorted(found)[:most], key=lambda each: each[1:3]):
        drawn = shares[name][:, *cell]
        before = betaincinv(a, b, ENDS).tolist() if b else (1.0, 1.0)
        after = Spread(float(drawn.mean()), *np.quantile(drawn, ENDS).tolist())
        shifts.append(Shift(name, _label(model, name, cell), Spread(a / (a + b), *before), after))
    return shifts, total


def _label(model: CausalModel, name: str, cell: tuple[int, ...]) -> str:
    node = model.nodes[name]
    text = f"{name}: {node.beliefs.share_in_words(cell)}"
    for other, at in zip(map(model.node, node.earlier), cell, strict=False):
        text += f", where {other.name} is of type "
        text += other.signature.label(other.listed().types.responses[at])
    return text
