"""A model as data see it: a product of cells, the chance of each being a sum of shares.

A *block* is a node, or nodes that are all confounded with one another. Its *joint types* give each
member a type. A *cell* is a setting of the block's outside parents with a level for each member.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce

import numpy as np

from dsep.design.arrays import Floats, Integers
from dsep.design.model.beliefs.kinds import MAX_DRAWN, NoisyOr
from dsep.design.model.beliefs.types import levels_at, setting_of
from dsep.design.model.causal import CausalModel
from dsep.design.query.expressions import evaluate, outcomes
from dsep.errors import LimitError
from dsep.wording import listing

IMPOSSIBLE, CERTAIN = 0, 1
"""The two cells whose chance needs no shares. The others are numbered from 2."""

MAX_TABLE = 2**23
"""The most numbers in one table of cells."""


@dataclass(frozen=True, eq=False)
class Factor:
    """`cells` has one axis for each variable in `scope`. It sums to 1 over those in `outputs`."""

    scope: tuple[int, ...]
    outputs: tuple[int, ...]
    cells: Integers


@dataclass(frozen=True, eq=False)
class Block:
    """The chance of a joint type is the product of its `shares`, [joint type, member].

    `cells` is [joint type, setting]: the cell that it leads to.
    """

    shares: Integers
    cells: Integers


@dataclass(eq=False)
class Factoring:
    """The factors of one case. Its first variables are the nodes, in the order of `priors`.

    All the shares stand in one row, node after node; `places` numbers them in their own shape.
    Where cases are censored, the variable `censor` says whether this one is.
    """

    priors: Mapping[str, Floats]
    places: dict[str, Integers] = field(default_factory=dict)
    sizes: list[int] = field(default_factory=list)
    owners: list[str] = field(default_factory=list)
    factors: list[Factor] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)
    cell_count: int = 2
    censor: int | None = None

    def variable(self, owner: str, size: int) -> int:
        """A new variable."""
        self.sizes.append(size)
        self.owners.append(owner)
        return len(self.sizes) - 1

    def slots(self, names: Sequence[str]) -> tuple[int, ...]:
        """The variables of these nodes."""
        return tuple(map(self.owners.index, names))

    def new_cells(self, shape: tuple[int, ...]) -> Integers:
        """A table of cells that have no joint types yet."""
        first, self.cell_count = self.cell_count, self.cell_count + math.prod(shape)
        return np.arange(first, self.cell_count).reshape(shape)

    def share_cells(self, name: str) -> Integers:
        """A cell for each share of a node, for factors that tell its types apart."""
        alpha = self.priors[name]
        cells = np.where(alpha > 0, self.new_cells(alpha.shape), IMPOSSIBLE)
        self.blocks.append(Block(self.places[name][alpha > 0, None], cells[alpha > 0, None]))
        return cells


def factorise(model: CausalModel, priors: Mapping[str, Floats]) -> Factoring:
    """The factors of the nodes in `priors`, which include all that any of them depends on."""
    factoring, start = Factoring(priors), 0
    for name, alpha in priors.items():
        factoring.variable(name, model.variables[name].size)
        factoring.places[name] = start + np.arange(alpha.size).reshape(alpha.shape)
        start += alpha.size
    for members in _confounded_groups(model, priors):
        beliefs = model.nodes[members[0]].beliefs
        if isinstance(beliefs, NoisyOr):
            _add_noisy_or(factoring, model, members[0], beliefs)
        elif len(members) == 1 or _is_one_block(model, members, priors):
            _add_block(factoring, model, members)
        else:
            _add_type_variables(factoring, model, members)
    if model.censored:
        _add_censor(factoring, model)
    return factoring


def _confounded_groups(model: CausalModel, priors: Mapping[str, Floats]) -> list[list[str]]:
    """Nodes that confounds connect, each after those on whose types its own depends."""
    group_of: dict[str, tuple[str, ...]] = {}
    for name in filter(priors.__contains__, model.type_order):
        joined = dict.fromkeys(group_of[other] for other in model.nodes[name].earlier)
        group = (*(member for each in joined for member in each), name)
        group_of.update(dict.fromkeys(group, group))
    return [list(group) for group in dict.fromkeys(group_of.values())]


def _is_one_block(model: CausalModel, members: Sequence[str], priors: Mapping[str, Floats]) -> bool:
    """Whether the joint types are few, and their shares free: no two members are independent."""
    nodes, joint = [model.nodes[name] for name in members], priors[members[-1]].size
    involved = {*members, *(parent for node in nodes for parent in node.parents)}
    return (
        all(len(node.earlier) == place for place, node in enumerate(nodes))
        and joint <= MAX_DRAWN
        and joint * math.prod(model.variables[name].size for name in involved) <= MAX_TABLE
    )


def _add_block(factoring: Factoring, model: CausalModel, members: Sequence[str]) -> None:
    nodes = [model.nodes[name] for name in members]
    outside = list(dict.fromkeys(p for node in nodes for p in node.parents if p not in members))
    shape = tuple(model.variables[name].size for name in outside)
    counts = [factoring.priors[name].shape[-1] for name in members]
    _check_size(math.prod(shape) * math.prod(counts), members)
    types = dict(zip(members, np.indices(counts).reshape(len(members), -1), strict=True))
    index = {n.name: tuple(types[name] for name in (*n.earlier, n.name)) for n in nodes}
    kept = np.all([factoring.priors[name][index[name]] > 0 for name in members], axis=0)

    levels = {name: levels_at(shape, place) for place, name in enumerate(outside)}
    for node in (node for name, node in model.nodes.items() if name in members):
        setting = setting_of(node.signature.shape, [levels[parent] for parent in node.parents])
        levels[node.name] = node.listed().types.responses[types[node.name][kept, None], setting]
    scope = factoring.slots([*outside, *members])
    table = factoring.new_cells(tuple(factoring.sizes[variable] for variable in scope))
    cells = table[tuple(levels[name] for name in (*outside, *members))]  # [joint type, setting]
    shares = np.column_stack([factoring.places[name][index[name]][kept] for name in members])
    factoring.blocks.append(Block(shares, cells))
    table = np.where(np.isin(table, cells), table, IMPOSSIBLE)
    factoring.factors.append(Factor(scope, scope[len(outside) :], table))


def _add_type_variables(factoring: Factoring, model: CausalModel, members: Sequence[str]) -> None:
    """Keep each member's θ as a variable, so that the cost is not the product of their sizes."""
    thetas: dict[str, int] = {}
    for name in members:
        node = model.nodes[name]
        types = node.listed().types
        _check_size(types.responses.size * types.size, [name])
        theta = thetas[name] = factoring.variable(name, len(types))
        scope = (*(thetas[other] for other in node.earlier), theta)
        factoring.factors.append(Factor(scope, (theta,), factoring.share_cells(name)))
        responses = types.responses.reshape(len(types), *types.shape[::-1], 1)
        scope = (theta, *factoring.slots([*node.parents[::-1], name]))
        factoring.factors.append(_rule(scope, responses == np.arange(types.size)))


def _add_noisy_or(factoring: Factoring, model: CausalModel, name: str, beliefs: NoisyOr) -> None:
    """A chain of variables that say whether any cause so far has sufficed."""
    leak, *causes = factoring.share_cells(name)
    steps = [*(factoring.variable(name, 2) for _ in causes), *factoring.slots([name])]
    factoring.factors.append(Factor((steps[0],), (steps[0],), leak))
    parents = factoring.slots(model.nodes[name].parents)
    for place, (parent, present) in enumerate(zip(parents, beliefs.present, strict=True)):
        table = np.where(np.eye(2)[:, None].repeat(2, axis=1), CERTAIN, IMPOSSIBLE)
        table[0, present] = causes[place]
        before, after = steps[place : place + 2]
        factoring.factors.append(Factor((before, parent, after), (after,), table))


def _add_censor(factoring: Factoring, model: CausalModel) -> None:
    names = list(dict.fromkeys(each.node for rule in model.censored for each in outcomes(rule)))
    numbers = [np.array(model.variables[name].numbers, dtype=float) for name in names]
    _check_size(math.prod(map(len, numbers)), names)
    grid = dict(zip(names, np.meshgrid(*numbers, indexing="ij"), strict=True))
    holds = [evaluate(rule, lambda outcome: grid[outcome.node]) != 0 for rule in model.censored]
    censored = reduce(np.logical_or, holds, np.zeros([len(each) for each in numbers], dtype=bool))
    factoring.censor = factoring.variable("", 2)
    scope = (*factoring.slots(names), factoring.censor)
    factoring.factors.append(_rule(scope, np.stack([~censored, censored], axis=-1)))


def _rule(scope: tuple[int, ...], holds: Integers) -> Factor:
    """The factor by which the last variable follows from the others."""
    return Factor(scope, scope[-1:], np.where(holds, CERTAIN, IMPOSSIBLE))


def _check_size(size: int, names: Sequence[str]) -> None:
    if size > MAX_TABLE:
        raise LimitError(
            f"Fitting {listing(names)} would need a table of over {MAX_TABLE:,} numbers. "
            "Keep fewer types, use strengths, or gather some parents into one node."
        )
