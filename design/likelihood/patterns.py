"""The exact chance of what was observed in each case, at each draw of the shares."""

import numpy as np

from dsep.design.arrays import BATCH_CELLS, Flags, Floats
from dsep.design.data.cases import UNSEEN, Cases
from dsep.design.inference.draws import Draws
from dsep.design.likelihood.cells import IMPOSSIBLE, Cells
from dsep.design.likelihood.circuit import Circuit, Gates
from dsep.design.likelihood.gaps import Plan, TooManyGaps
from dsep.design.likelihood.matrices import ones_at, quickest
from dsep.design.limits import MAX_SHARES
from dsep.design.model.causal import CausalModel
from dsep.errors import LimitError

NEVER = -1e30
"""The log of a chance of 0: finite, so that differences of logs are never NaN."""


def log_chances(model: CausalModel, cases: Cases, draws: Draws | None = None) -> Floats:
    """[draw, pattern]: the log chance that a case which enters the data shows these values.

    Without `draws` there is one row, at the mean shares.

    >>> cases = Cases.of("XY", [[1, 1], [1, -1]])
    >>> np.exp(log_chances(CausalModel("X -> Y"), cases)).round(9).tolist()
    [[0.5, 0.25]]
    >>> np.exp(log_chances(CausalModel("X -> Y", censored=["X==0"]), cases)).round(9).tolist()
    [[1.0, 0.5]]
    """
    draws = draws or Draws(model, 1, {})
    if draws.count * len(cases.patterns) > MAX_SHARES:
        raise LimitError(
            f"The chances of {len(cases.patterns):,} patterns at {draws.count:,} draws would not "
            f"fit. Use at most {MAX_SHARES // len(cases.patterns):,} draws."
        )
    return _log_chances(_cells(cases, model, draws), cases, draws)


def ruled_out(model: CausalModel, cases: Cases) -> Flags:
    """[pattern]: whether the beliefs, or censoring, leave it no chance."""
    means = Draws(model, 1, {})
    cells = _cells(cases, model, means)
    if not model.censored and all(IMPOSSIBLE not in table for table in cells.tables[:-1]):
        return np.zeros(len(cases.patterns), dtype=bool)
    impossible: Flags = np.isneginf(_log_chances(cells, cases, means)[0])
    return impossible


def _cells(cases: Cases, model: CausalModel, draws: Draws) -> Cells:
    is_seen = (cases.patterns != UNSEEN).any(axis=0)
    seen = [name for name, is_in in zip(cases.nodes, is_seen, strict=True) if is_in]
    return Cells(
        model, seen, {name: np.ones(each.shape[1:]) for name, each in draws.shares.items()}
    )


def _log_chances(cells: Cells, cases: Cases, draws: Draws) -> Floats:
    """A run of patterns at a time. The runs get shorter until their sums fit."""
    logs = np.empty((draws.count, len(cases.patterns)))
    done, length = 0, max(BATCH_CELLS // len(cells.tables), 1)
    while done < len(cases.patterns):
        run = slice(done, done + length)
        some = Cases(cases.nodes, cases.patterns[run], cases.counts[run])
        try:
            _fill(logs[:, run], Plan(cells, some), draws)
            done += length
        except TooManyGaps:
            if not (length := len(some.patterns) // 4):
                raise
    return logs


def _fill(logs: Floats, plan: Plan, draws: Draws) -> None:
    """Write each pattern's log chance into `logs`, a batch of draws at a time."""
    cells, gates = plan.cells, Gates(plan)
    patterns, tops = map(np.concatenate, zip(*plan.results, strict=True))
    powers = ones_at(patterns, tops, (plan.patterns, plan.gates))[:-1] @ gates.products
    circuit = Circuit(gates, np.flatnonzero(gates.beneath(powers.sum(axis=0) > 0)))
    powers, sums = quickest(powers[:, circuit.gates]), quickest(cells.sums[circuit.cells])
    widest = max(len(circuit.gates) + circuit.terms, plan.patterns, sums.shape[1])
    size = max(BATCH_CELLS // 8 // widest, 8)
    for start in range(0, draws.count, size):
        batch = slice(start, start + size)
        chances = cells.fixed[circuit.cells, None] + sums @ cells.shares.flat(draws.shares, batch)
        with np.errstate(divide="ignore"):
            found = powers @ circuit.up(np.maximum(np.log(chances), NEVER))[0]
        shown, entering = found[:-1], found[-1]
        logs[batch] = np.where(shown > NEVER / 2, shown - entering, -np.inf).T
