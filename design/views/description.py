"""What a model's beliefs imply, so that a user can see what they have assumed."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dsep.design.inference.elimination import marginals
from dsep.design.inference.responses import add_responses, check_countable
from dsep.design.model.causal import CausalModel
from dsep.design.model.network import Network, constant
from dsep.design.model.nodes import Node
from dsep.design.query.variables import Value
from dsep.design.value.case import ModelCase
from dsep.design.views.chance_tables import ChanceTable, chance_table
from dsep.display import SHOWN_ROWS, Block, Cell, Table
from dsep.errors import LimitError
from dsep.results import Result, Row
from dsep.wording import counted, listing, number, option, percent

EFFECTS = ("positive", "negative", "no_effect")

TABLED_SETTINGS = 16
"""A node whose parents have more settings than this has its table shown only on request."""


@dataclass(frozen=True)
class Arrow:
    """The chances that raising `cause` from its lowest value to its highest moves `effect`.

    The effect's other parents are held still, at a setting picked with equal chances.
    """

    cause: str
    effect: str
    positive: float
    negative: float
    no_effect: float


@dataclass(frozen=True, repr=False)
class Description(Result):
    """Arrows' effects, nodes' base rates (none if the model is too wide), and idle confounds."""

    model: CausalModel
    arrows: tuple[Arrow, ...]
    base_rates: dict[str, tuple[float, ...]]
    idle_confounds: tuple[tuple[str, str], ...]

    @cached_property
    def tables(self) -> dict[str, ChanceTable]:
        """The beliefs as chances, of each node that has parents, but few settings of them."""
        return {
            name: chance_table(self.model, name)
            for name, node in self.model.nodes.items()
            if 1 < math.prod(node.signature.shape) <= TABLED_SETTINGS
        }

    @property
    def columns(self) -> Sequence[str]:
        """The keys of each row."""
        return (
            "kind",
            "node",
            "other",
            *EFFECTS,
            "base_rate",
            "prior_weight",
            "changes_nothing",
            "chances",
        )

    def rows(self) -> Iterator[Row]:
        """A row for each arrow (`other` -> `node`), each node, confound and setting."""
        blank = dict.fromkeys(self.columns)
        for arrow in self.arrows:
            chances = {effect: getattr(arrow, effect) for effect in EFFECTS}
            yield blank | {"kind": "arrow", "node": arrow.effect, "other": arrow.cause} | chances
        for name, node in self.model.nodes.items():
            rates = dict(zip(node.variable.values, self.base_rates.get(name, ()), strict=False))
            figures = {"base_rate": rates, "prior_weight": node.prior_weight}
            yield blank | {"kind": "node", "node": name} | figures
        for pair in self.model.graph.confounds:
            idle = {"changes_nothing": pair in self.idle_confounds}
            yield blank | {"kind": "confound", "node": pair[1], "other": pair[0]} | idle
        for name, table in self.tables.items():
            for where, row in table.settings():
                yield blank | {"kind": "chances", "node": name, "other": where, "chances": row}

    def blocks(self) -> Iterator[Block]:
        """Sentences on what stands out, then the arrows and the nodes."""
        nodes = self.model.nodes
        yield from self._sentences()
        if arrows := self.arrows[:SHOWN_ROWS]:
            rows: list[list[Cell]] = [
                [nodes[a.cause].title, nodes[a.effect].title, a.positive, a.negative, a.no_effect]
                for a in arrows
            ]
            headers = ["cause", "effect", "raises it", "lowers it", "no effect"]
            yield Table(headers, rows, len(self.arrows) - len(arrows))
            yield (
                "These are the chances that raising the cause, from its lowest value to its "
                "highest, directly moves the effect, averaged over the settings of its other "
                "causes."
            )
        shown = list(nodes.values())[:SHOWN_ROWS]
        rows = [[node.title, self._rates(node), _weight(node)] for node in shown]
        yield Table(["node", "base rate", "prior weight, in cases"], rows, len(nodes) - len(shown))
        if not self.base_rates:
            yield "The model is too wide for its base rates to be computed exactly."
        yield from self._chances()
        yield from (clash for node in nodes.values() for clash in node.clashes)

    def _chances(self) -> Iterator[Block]:
        """Each node's table, whole, for as many nodes as there is room."""
        rows: list[list[Cell]] = []
        left = []
        for name, node in self.model.nodes.items():
            if len(rows) < SHOWN_ROWS and 1 < math.prod(node.signature.shape) <= TABLED_SETTINGS:
                settings = chance_table(self.model, name).settings()
                rows += [[node.title, where, _percents(row)] for where, row in settings]
            elif node.parents:
                left.append(node)
        if rows:
            yield Table(["node", "were its causes set to", "chances"], rows)
        if left:
            one = option("node", left[0].name)
            yield f"For the chances of {listing(n.title for n in left)}, name the node: {one}."

    def _sentences(self) -> Iterator[str]:
        nodes = self.model.nodes
        one_way = sum((arrow.positive > 0) != (arrow.negative > 0) for arrow in self.arrows)
        opening = f"Of {counted(len(self.arrows), 'arrow')}, {one_way:,} can work one way only."
        if self.arrows:
            top = max(self.arrows, key=lambda arrow: round(arrow.positive + arrow.negative, 9))
            opening += (
                f" The likeliest to matter is from {nodes[top.cause].title} to "
                f"{nodes[top.effect].title}: it has an effect in "
                f"{percent(1 - top.no_effect)} of cases."
            )
        yield opening
        if flat := [node for node in nodes.values() if node.is_flat]:
            arrow = next(arrow for arrow in self.arrows if arrow.effect == flat[0].name)
            yield (
                f"The beliefs about {listing(node.title for node in flat)} are flat, which is "
                f"itself a strong belief. It says that {nodes[arrow.cause].title} raises "
                f"{flat[0].title} in {percent(arrow.positive)} of cases and lowers it in just as "
                "many, so that its average effect is exactly zero."
            )
        if unknown := [n for n in nodes.values() if n.beliefs.open_coupling == "unknown"]:
            yield (
                f"The arrows into {listing(node.title for node in unknown)} are left out: how "
                "often they have an effect depends on a coupling, and none is stated."
            )
        if rough := [node for node in nodes.values() if node.beliefs.error]:
            yield (
                f"The chances for {listing(node.title for node in rough)} are estimated, to within "
                f"about {max(node.beliefs.error for node in rough):.1g}: there are too many types "
                "to count."
            )
        if doubtful := self.model.doubtful:
            arrows = listing(f"{a} -> {b} ({percent(p)})" for (a, b), p in doubtful.items())
            yield f"All figures allow for the chance that these arrows are real: {arrows}."
        for a, b in self.idle_confounds:
            yield (
                f"The confound {a} <-> {b} is declared but changes nothing: the types of the two "
                "are still independent. Say how they go together with `when`, or fit to data."
            )

    def _rates(self, node: Node) -> str:
        rates = zip(node.variable.values, self.base_rates.get(node.name, ()), strict=False)
        return _percents(dict(rates))


def describe(model: CausalModel) -> Description:
    """What `model` implies.

    >>> from dsep.design import Model
    >>> describe(Model("X -> Y")).arrows
    (Arrow(cause='X', effect='Y', positive=0.25, negative=0.25, no_effect=0.5),)
    """
    check_countable(*model.nodes.values())
    arrows = tuple(
        _arrow(model, cause, effect)
        for cause, effect in model.graph.edges
        if model.nodes[effect].beliefs.open_coupling != "unknown"
    )
    try:
        tables = ModelCase(model).infallible().tabulate(model.graph.nodes).each
    except LimitError:
        tables = {}
    rates = {name: tuple(table[0, 0].tolist()) for name, table in tables.items()}
    return Description(model, arrows, rates, model.idle_confounds)


def _arrow(model: CausalModel, cause: str, effect: str) -> Arrow:
    network, node = Network(), model.nodes[effect]
    low, high = [], []
    for parent in node.signature.parents:
        if parent.name == cause:
            ends = constant(0), constant(parent.size - 1)
        else:
            ends = (network.variable(parent.name, parent.size),) * 2
            network.weigh(ends[0], np.ones(parent.size))
        low.append(ends[0])
        high.append(ends[1])
    copies = {tuple(inputs): network.variable(effect, node.variable.size) for inputs in (low, high)}
    add_responses(network, model.nodes, {effect: copies}, {})
    table = marginals(network, list(copies.values())).joint[0]  # [before, after]
    chances = np.triu(table, 1).sum(), np.tril(table, -1).sum(), table.trace()
    return Arrow(cause, effect, *map(float, chances))


def _percents(chances: Mapping[Value, float]) -> str:
    return ", ".join(f"{value}: {percent(chance)}" for value, chance in chances.items())


def _weight(node: Node) -> str:
    return number(node.prior_weight) if math.isfinite(node.prior_weight) else "too large to count"
