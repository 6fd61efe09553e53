"""Cases drawn from a model."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from dsep.design.arrays import Floats, Integers
from dsep.design.inference.responses import check_countable
from dsep.design.model.beliefs.kinds import Listed, NoisyOr, Unlisted
from dsep.design.model.beliefs.types import MAX_DIGITS, distinct_rows, setting_of
from dsep.design.model.nodes import Node
from dsep.design.query.variables import Value
from dsep.design.seeds import Seed, generator
from dsep.display import SHOWN_ROWS, Block, Table
from dsep.errors import DsepError, LimitError, at
from dsep.graph import theta
from dsep.results import Result, Row, csv_cell
from dsep.wording import counted

if TYPE_CHECKING:
    import pandas as pd

    from dsep.design.model.causal import CausalModel

MAX_CELLS = 2**28

Column = tuple[Integers, Sequence[Value]]
"""Each case's place in a list of values, and that list."""


@dataclass(frozen=True, repr=False, eq=False)
class Simulation(Result):
    """Simulated cases: a column for each observable node and, if asked, for all that is hidden."""

    cases: int
    data: dict[str, Column]

    @property
    def columns(self) -> Sequence[str]:
        """The nodes in causal order, then their θ nodes."""
        return list(self.data)

    def rows(self, stop: int | None = None) -> Iterator[Row]:
        """One row a case."""
        cells = (
            map(values.__getitem__, codes[:stop].tolist()) for codes, values in self.data.values()
        )
        return (dict(zip(self.data, row, strict=True)) for row in zip(*cells, strict=True))

    def _csv_rows(self) -> Iterator[tuple[Any, ...]]:
        """Each distinct value is made into text once, not once a case."""
        columns = (
            np.array([str(csv_cell(value)) for value in values], dtype=object)[codes]
            for codes, values in self.data.values()
        )
        return zip(*columns, strict=True)

    def blocks(self) -> Iterator[Block]:
        """The first few cases."""
        yield f"{counted(self.cases, 'case')} drawn from the model."
        rows = [list(row.values()) for row in self.rows(SHOWN_ROWS)]
        yield Table(self.columns, rows, self.cases - len(rows))

    def to_frame(self) -> pd.DataFrame:
        """The cases, with named values and types as categories."""
        import pandas as pd

        def series(codes: Integers, values: Sequence[Value]) -> Any:
            if values and isinstance(values[0], str):
                return pd.Categorical.from_codes(codes.astype(int), pd.Index(values), ordered=True)
            return np.array(values)[codes]

        return pd.DataFrame({name: series(*each) for name, each in self.data.items()}, copy=False)


def simulate(
    model: CausalModel,
    cases: int,
    *,
    seed: Seed = None,
    do: Mapping[str, Value] | None = None,
    types: bool = False,
) -> Simulation:
    """Draw each case's types, then let every node respond, in causal order.

    Latent nodes are left out, as from real data. With `types` they are shown, and the same seed
    gives the same cases under any `do`: their potential outcomes.
    """
    if not isinstance(cases, int | np.integer) or cases < 0:
        raise DsepError("The number of cases must be a whole number, 0 or more.")
    if cases > (most := MAX_CELLS // (len(model.nodes) * (1 + types))):
        raise LimitError(f"Simulate at most {most:,} cases of this model at a time.")
    with at("do"):
        fixed = {name: model.node(name).variable for name in do or {}}
        settings = {name: one.level(one.read((do or {})[name])) for name, one in fixed.items()}
    check_countable(*model.nodes.values())
    rng = generator(seed)
    picks: dict[str, Integers] = {}
    responses: dict[str, Integers] = {}
    for name in model.type_order:
        node = model.nodes[name]
        if isinstance(node.beliefs, Listed):
            responses[name] = node.beliefs.types.responses
            picks[name] = _listed_types(node.beliefs, picks, cases, rng)
        elif types:
            responses[name], picks[name] = distinct_rows(_unlisted_types(node, cases, rng))

    levels: dict[str, Integers] = {}
    for name, node in model.nodes.items():
        inputs = [levels[parent] for parent in node.parents]
        if name in settings:
            levels[name] = np.full(cases, settings[name], dtype=np.uint8)
        elif name in picks:
            levels[name] = responses[name][picks[name], setting_of(node.signature.shape, inputs)]
        else:
            assert not isinstance(node.beliefs, Listed)
            levels[name] = _choose(node.beliefs.response_chances(inputs), cases, rng)

    shown = (name for name in model.nodes if types or name not in model.graph.latent)
    data: dict[str, Column] = {n: (levels[n], model.variables[n].values) for n in shown}
    for name in model.nodes if types else ():
        used, codes = np.unique(picks[name], return_inverse=True)
        data[theta(name)] = (
            codes,
            list(map(model.nodes[name].signature.label, responses[name][used])),
        )
    return Simulation(cases, data)


def _listed_types(
    beliefs: Listed, picks: Mapping[str, Integers], cases: int, rng: np.random.Generator
) -> Integers:
    shares = beliefs.shares.reshape(-1, len(beliefs.types))
    small = np.min_scalar_type(len(beliefs.types))
    if not beliefs.classes:
        return rng.choice(len(beliefs.types), cases, p=shares[0]).astype(small)
    classes = [of_type[picks[other]] for other, of_type in beliefs.classes.items()]
    rows = np.ravel_multi_index(classes, beliefs.alpha.shape[:-1])
    types = np.empty(cases, dtype=small)
    for row in np.unique(rows):
        members = np.flatnonzero(rows == row)
        types[members] = rng.choice(len(beliefs.types), len(members), p=shares[row])
    return types


def _unlisted_types(node: Node, cases: int, rng: np.random.Generator) -> Integers:
    """Each case's type, as [case, setting]."""
    beliefs, settings = node.beliefs, math.prod(node.signature.shape)
    if max(cases, 1) * settings > MAX_DIGITS:
        raise LimitError(
            f"A type of {node.name} has {settings:,} digits, too many for {cases:,} cases. "
            "Simulate fewer cases, or without types."
        )
    if isinstance(beliefs, NoisyOr):
        suffices = rng.random((cases, len(beliefs.chances))) < beliefs.chances
        return (suffices @ beliefs.causes_present()).view(np.uint8)
    assert isinstance(beliefs, Unlisted)
    responses = beliefs.allowed.sample(cases, rng)
    if beliefs.named:
        picks = _choose(beliefs.mixture, cases, rng)
        is_named = picks < len(beliefs.named)
        responses[is_named] = beliefs.named.responses[picks[is_named]]
    return responses


def _choose(chances: Floats, cases: int, rng: np.random.Generator) -> Integers:
    """One level a case, from chances that are [case, level] or just [level]."""
    thresholds = chances.cumsum(axis=-1)[..., :-1]
    levels: Integers = (rng.random((cases, 1)) >= thresholds).sum(axis=-1, dtype=np.uint16)
    return levels
