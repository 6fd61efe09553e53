"""Cases drawn from a model: at its mean shares, or each from its own draw of them."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from dsep.design.arrays import Floats, Integers
from dsep.design.inference.responses import check_countable
from dsep.design.model.beliefs.base import Sample
from dsep.design.model.beliefs.types import MAX_DIGITS, setting_of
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

MAX_SIMULATED_VALUES = 2**28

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
    if cases > (most := MAX_SIMULATED_VALUES // (len(model.nodes) * (1 + types))):
        raise LimitError(f"Simulate at most {most:,} cases of this model at a time.")
    with at("do"):
        fixed = {name: model.node(name).variable for name in do or {}}
        settings = {name: one.level(one.read((do or {})[name])) for name, one in fixed.items()}
    which = np.broadcast_to(0, cases)
    levels, drawn = draw_cases(model, which, generator(seed), settings=settings, types=types)
    shown = (name for name in model.nodes if types or name not in model.graph.latent)
    data: dict[str, Column] = {n: (levels[n], model.variables[n].values) for n in shown}
    for name in model.nodes if types else ():
        responses, picks = drawn[name]
        used, codes = np.unique(picks, return_inverse=True)
        data[theta(name)] = codes, list(map(model.nodes[name].signature.label, responses[used]))
    return Simulation(cases, data)


def draw_cases(
    model: CausalModel,
    which: Integers,
    rng: np.random.Generator,
    shares: Mapping[str, Floats] | None = None,
    *,
    settings: Mapping[str, int] | None = None,
    types: bool = False,
) -> tuple[dict[str, Integers], dict[str, tuple[Integers, Integers]]]:
    """One case for each entry of `which`, from that draw of `shares`, or else from the means.

    Returns each node's levels; and the types of listed nodes, or of all if `types` are wanted,
    as [type, setting] with each case's place there. Nodes in `settings` are held at those levels.
    """
    check_countable(*model.nodes.values())
    samples: dict[str, Sample] = {}
    drawn: dict[str, tuple[Integers, Integers]] = {}
    for name in model.type_order:
        node = model.nodes[name]
        earlier = {other: drawn[other][1] for other in node.earlier if other in drawn}
        samples[name] = Sample(rng, which, (shares or {}).get(name), earlier)
        if types and not node.beliefs.types:
            _check_digits(node, len(which))
        if types or node.beliefs.types:
            drawn[name] = node.beliefs.draw_types(samples[name])

    levels: dict[str, Integers] = {}
    for name, node in model.nodes.items():
        inputs = [levels[parent] for parent in node.parents]
        if settings and name in settings:
            levels[name] = np.full(len(which), settings[name], dtype=np.uint8)
        elif name in drawn:
            responses, picks = drawn[name]
            levels[name] = responses[picks, setting_of(node.signature.shape, inputs)]
        else:
            levels[name] = node.beliefs.draw_levels(samples[name], inputs)
    return levels, drawn


def _check_digits(node: Node, cases: int) -> None:
    if max(cases, 1) * (settings := math.prod(node.signature.shape)) > MAX_DIGITS:
        raise LimitError(
            f"A type of {node.name} has {settings:,} digits, too many for {cases:,} cases. "
            "Simulate fewer cases, or without types."
        )
