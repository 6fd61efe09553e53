"""Cases drawn from a model: at its mean shares, or each from its own draw of them."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from dsep.design.arrays import BATCH_CELLS, Floats, Integers
from dsep.design.inference.responses import check_countable
from dsep.design.limits import MAX_LISTED_DIGITS, MAX_SIMULATED_VALUES, MAX_TRIES_PER_CASE
from dsep.design.model.beliefs.base import Sample
from dsep.design.model.beliefs.types import distinct_rows, setting_of
from dsep.design.model.nodes import Node
from dsep.design.query.expressions import holds
from dsep.design.query.variables import Value
from dsep.design.seeds import Seed, generator
from dsep.display import SHOWN_ROWS, Block, Table
from dsep.errors import DsepError, LimitError, at
from dsep.graph import Edge, theta
from dsep.results import Result, Row, csv_cell
from dsep.wording import counted, listing

if TYPE_CHECKING:
    import pandas as pd

    from dsep.design.model.causal import CausalModel


Column = tuple[Integers, Sequence[Value]]
"""Each case's place in a list of values, and that list."""


class DrawnCases(NamedTuple):
    """Each node's level in each case; and some nodes' types, [type, setting], with each case's."""

    levels: dict[str, Integers]
    types: dict[str, tuple[Integers, Integers]]

    def take(self, chosen: Integers) -> DrawnCases:
        """Some of the cases, and only the types that they have."""
        types: dict[str, tuple[Integers, Integers]] = {}
        for name, (responses, picks) in self.types.items():
            used, places = np.unique(picks[chosen], return_inverse=True)
            types[name] = responses[used], places
        return DrawnCases({name: each[chosen] for name, each in self.levels.items()}, types)

    @classmethod
    def joined(cls, parts: Sequence[DrawnCases]) -> DrawnCases:
        """The cases of all `parts`, in turn."""
        levels = {n: np.concatenate([part.levels[n] for part in parts]) for n in parts[0].levels}
        types = {}
        for name in parts[0].types:
            lists, picks = zip(*(part.types[name] for part in parts), strict=True)
            responses, places = distinct_rows(np.concatenate(lists))
            starts = np.cumsum([0, *map(len, lists[:-1])])
            types[name] = responses, places[np.concatenate(list(map(np.add, starts, picks)))]
        return cls(levels, types)


@dataclass(frozen=True, repr=False, eq=False)
class Simulation(Result):
    """Simulated cases: a column for each observable node and, if asked, for all that is hidden."""

    cases: int
    data: dict[str, Column]
    absent: tuple[Edge, ...] = ()
    """The doubtful arrows that were drawn as not real, for all of these cases alike."""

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
        if self.absent:
            arrows = listing(f"{cause} -> {effect}" for cause, effect in self.absent)
            yield f"In all of them, these doubtful arrows came out as not real: {arrows}."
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
    gives the same cases under any `do`: their potential outcomes. Only cases that meet any selected
    marks are kept. A doubtful arrow is drawn once, for all the cases.
    """
    if not isinstance(cases, int | np.integer) or cases < 0:
        raise DsepError("The number of cases must be a whole number, 0 or more.")
    if cases > (most := MAX_SIMULATED_VALUES // (len(model.nodes) * (1 + types))):
        raise LimitError(f"Simulate at most {most:,} cases of this model at a time.")
    with at("do"):
        fixed = {name: model.node(name).variable for name in do or {}}
        settings = {name: one.level(one.read((do or {})[name])) for name, one in fixed.items()}
    rng = generator(seed)
    absent = tuple(edge for edge, chance in model.doubtful.items() if rng.random() >= chance)

    def draw(count: int) -> DrawnCases:
        which = np.broadcast_to(0, count)
        return draw_cases(model, which, rng, settings=settings, absent=absent, types=types)

    levels, drawn = _selected(model, cases, draw) if model.selection else draw(cases)
    shown = (name for name in model.nodes if types or name not in model.graph.latent)
    data: dict[str, Column] = {n: (levels[n], model.variables[n].values) for n in shown}
    for name in model.nodes if types else ():
        responses, picks = drawn[name]
        used, codes = np.unique(picks, return_inverse=True)
        data[theta(name)] = codes, list(map(model.nodes[name].signature.label, responses[used]))
    return Simulation(cases, data, absent)


def draw_cases(
    model: CausalModel,
    which: Integers,
    rng: np.random.Generator,
    shares: Mapping[str, Floats] | None = None,
    *,
    settings: Mapping[str, int] | None = None,
    absent: Collection[Edge] = (),
    types: bool = False,
) -> DrawnCases:
    """One case for each entry of `which`, from that draw of `shares`, or else from the means.

    Nodes in `settings` are held at those levels, and the doubtful arrows in `absent` are not real.
    Listed nodes get types, and all do if `types` are wanted.
    """
    check_countable(*model.nodes.values())
    samples: dict[str, Sample] = {}
    drawn: dict[str, tuple[Integers, Integers]] = {}
    for name in model.type_order:
        node = model.nodes[name]
        earlier = {other: drawn[other][1] for other in node.earlier if other in drawn}
        ignored = [place for place, parent in enumerate(node.parents) if (parent, name) in absent]
        samples[name] = Sample(rng, which, (shares or {}).get(name), earlier, ignored)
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
    return DrawnCases(levels, drawn)


def _selected(model: CausalModel, count: int, draw: Callable[[int], DrawnCases]) -> DrawnCases:
    """The first `count` cases that meet the graph's selected marks, by rejection."""
    parts: list[DrawnCases] = []
    found, tried = 0, 0
    while found < count or not parts:
        if tried > MAX_TRIES_PER_CASE * (found + 100):
            marks = listing(each.text for each in model.selection)
            raise DsepError(
                f"Only cases with {marks} are selected, and next to none are like that. "
                "Check the beliefs, or remove the mark."
            )
        size = min(max(count, 10_000), BATCH_CELLS)
        part = draw(size)
        passes = [holds(each.statement, part.levels, model.variables) for each in model.selection]
        chosen = np.flatnonzero(np.all(passes, axis=0))[: count - found]
        parts.append(part.take(chosen))
        found, tried = found + len(chosen), tried + size
    return DrawnCases.joined(parts)


def _check_digits(node: Node, cases: int) -> None:
    if max(cases, 1) * (settings := math.prod(node.signature.shape)) > MAX_LISTED_DIGITS:
        raise LimitError(
            f"A type of {node.name} has {settings:,} digits, too many for {cases:,} cases. "
            "Simulate fewer cases, or without types."
        )
