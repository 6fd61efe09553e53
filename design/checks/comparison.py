"""Several models of the same data, by how well each predicts the cases left out."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dsep.design.checks.loo import LeaveOneOut, leave_one_out, total_error
from dsep.design.data.reading import Data
from dsep.design.seeds import Seed
from dsep.design.sensitivity.rivals import Alternative, fitted
from dsep.design.value.inquiry import Inquiry
from dsep.display import SHOWN_ROWS, Block, Cell, Table, Verbatim
from dsep.errors import look_up
from dsep.progress import Progress, as_progress, quietly
from dsep.results import Result, Row
from dsep.wording import listing

CLEAR = 2
"""A difference is clear if it is over this many of its standard errors..."""

SMALL = 4
"""...and over this much, since the standard error of a smaller one is not to be trusted."""


STACKING_STEPS = 50_000


class ComparedModel(NamedTuple):
    """A row of a `Comparison`. `types` has the log-likelihood of each data type."""

    model: str
    log_likelihood: float
    error: float
    simulation_error: float
    difference: float
    difference_error: float
    clear: bool
    weight: float
    types: dict[str, float]


@dataclass(frozen=True, eq=False)
class Entry:
    """One model's predictions, and how far they fall short of the best model's, case by case."""

    name: str
    loo: LeaveOneOut
    difference: float
    difference_error: float

    @property
    def is_clearly_worse(self) -> bool:
        """Whether the shortfall is more than chance would explain."""
        return -self.difference > max(CLEAR * self.difference_error, SMALL)


@dataclass(frozen=True, repr=False, eq=False)
class Comparison(Result):
    """`entries`, the best first. Their `loo.types` are the same data types in the same order."""

    row_type = ComparedModel

    entries: tuple[Entry, ...]
    of_theories: bool = False

    @cached_property
    def weights(self) -> dict[str, float]:
        """Stacking weights: those of the mixture of the models that predicts best.

        They maximise Σ log Σ w P(case | others, model), after Yao, Vehtari, Simpson and Gelman
        (2018). The sum is concave, and the EM algorithm climbs it.
        """
        logs = np.array([[one.log_likelihood for one in each.loo.types] for each in self.entries])
        chances, cases = np.exp(logs - logs.max(axis=0)), self.best.loo.cases
        weights = np.full(len(logs), 1 / len(logs))
        for _ in range(STACKING_STEPS):
            slopes = chances @ (cases.counts / (weights @ chances)) / cases.total
            weights *= slopes
            if (slopes.max() - 1) * cases.total < 1e-4:  # this bounds all that is left to gain
                break
        return dict(zip((each.name for each in self.entries), weights.tolist(), strict=True))

    def __getitem__(self, name: str) -> Entry:
        return look_up(name, "a model here", {each.name: each for each in self.entries})

    @property
    def best(self) -> Entry:
        """The model that predicts best."""
        return self.entries[0]

    def records(self) -> Iterator[ComparedModel]:
        """One row a model."""
        for each in self.entries:
            own = (each.loo.log_likelihood, each.loo.error, each.loo.simulation_error)
            gaps = (each.difference, each.difference_error, each.is_clearly_worse)
            types = {one.label: one.log_likelihood for one in each.loo.types}
            yield ComparedModel(each.name, *own, *gaps, self.weights[each.name], types)

    def summary(self) -> Row:
        """The conclusion, and the best model."""
        return {"conclusion": self.sentence(), "best": self.best.name}

    def sentence(self) -> str:
        """The conclusion in words."""
        best, *others = self.entries
        if not others:
            return f'There is no other model to compare with "{best.name}".'
        close = [f'"{each.name}"' for each in others if not each.is_clearly_worse]
        opening = f'"{best.name}" predicts the cases left out best'
        if not close:
            return f'{opening}, and clearly: it leads "{others[0].name}" {gap(others[0])}.'
        rivals = (
            "any other model"
            if len(close) == len(others) > 1
            else listing(close, last="or", limit=3)
        )
        return f"{opening}, but not clearly better than {rivals}."

    def blocks(self) -> Iterator[Block]:
        """The conclusion, and each model's figures."""
        yield self.sentence()
        rows: list[list[Cell]] = [
            [
                each.name,
                *(f"{x:,.1f}" for x in (each.loo.log_likelihood, each.loo.error)),
                *(
                    f"{x:,.1f}" * (each is not self.best)
                    for x in (each.difference, each.difference_error)
                ),
                "clearly worse" * each.is_clearly_worse,
            ]
            for each in self.entries[:SHOWN_ROWS]
        ]
        headers = ["model", "log-likelihood", "std. error", "against the best", "std. error", ""]
        yield Table(headers, rows, len(self.entries) - len(rows))
        noise = max(each.loo.simulation_error for each in self.entries)
        yield (
            f"Each case is predicted from all the others. A shortfall is clear if it is over "
            f"{SMALL} and over {CLEAR} standard errors. Simulation adds an error of at most "
            f"{noise:.1g}."
        )
        if self.of_theories:
            yield (
                "The mixture of these theories that predicts best has these stacking weights. To "
                "use them, put each under its theory in the study:"
            )
            lines = (
                f"[theories.{_key(n)}]\nweight = {round(w, 3):g}" for n, w in self.weights.items()
            )
            yield Verbatim("\n\n".join(lines))
        yield from self.best.loo.cases.notes


def compare(
    models: Mapping[str, Alternative] | Inquiry,
    data: Data | None = None,
    *,
    seed: Seed = 0,
    progress: Progress | bool = quietly,
) -> Comparison:
    """Fit each named model to `data`, and rank them by leave-one-out likelihood.

    `models` may be a study with rival theories. A model that is a `Posterior` is not fitted
    again; if one is, `data` may be left out.

    >>> from dsep.design import Model
    >>> data = Model("X -> Y").keep("Y", "Y = X").simulate(40, seed=1)
    >>> compare({"apart": Model("X; Y"), "linked": Model("X -> Y")}, data).best.name
    'linked'
    """
    progress = as_progress(progress)
    if isinstance(models, Inquiry):
        named = {name: theory.model for name, theory in models.theories.items()}
        return replace(compare(named, data, seed=seed, progress=progress), of_theories=True)
    posteriors = fitted(models, data, seed=seed, progress=progress)
    return ranked({name: leave_one_out(each) for name, each in posteriors.items()})


def ranked(found: Mapping[str, LeaveOneOut]) -> Comparison:
    """Set each model against the best. The errors are of paired differences, so they are small."""
    order = sorted(found, key=lambda name: -found[name].log_likelihood)
    best, entries = found[order[0]], []
    for name in order:
        loo = _in_order(found[name], best)
        gaps = [
            a.log_likelihood - b.log_likelihood for a, b in zip(loo.types, best.types, strict=True)
        ]
        error = total_error(np.array(gaps), best.cases)
        entries.append(Entry(name, loo, loo.log_likelihood - best.log_likelihood, error))
    return Comparison(tuple(entries))


def gap(entry: Entry) -> str:
    """A model's shortfall, as a phrase."""
    lead, error = -entry.difference, entry.difference_error
    return f"by {lead:,.1f} in log-likelihood (standard error {error:,.1f})"


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else json.dumps(name, ensure_ascii=False)


def _in_order(loo: LeaveOneOut, like: LeaveOneOut) -> LeaveOneOut:
    """`loo` with its data types in the order of `like`, whose nodes may be in another order."""
    place = {frozenset(loo.cases.seen(at).items()): at for at in range(len(loo.types))}
    places = (place[frozenset(like.cases.seen(at).items())] for at in range(len(like.types)))
    types = (
        replace(loo.types[at], label=one.label) for at, one in zip(places, like.types, strict=True)
    )
    return replace(loo, types=tuple(types), cases=like.cases)
