"""Slow, plainly right twins of the planners, and the studies to compare them on."""

import math
from functools import cache
from itertools import combinations, product
from pathlib import Path

import numpy as np
from hypothesis import strategies as st

from dsep.design import Model, Study, strategies
from dsep.design.query.expressions import Outcome
from tests.oracle import Enumeration

REFERENCE = Path(__file__).parents[1] / "reference"
EFFECT = "Y[X=1] > Y[X=0]"

budgets = st.sampled_from([None, 2, 1, 3.5, 0.3, 0])


def reference(name, **keys):
    return Study.read(next(REFERENCE.glob(f"*/{name}.toml")), **keys)


def documents(count, seed=0):
    """A chain of two mediators, and `count` documents that each bear on one of them."""
    rng = np.random.default_rng(seed)
    names = [f"K{at:02}" for at in range(count)]
    nodes = {
        name: {"shares": {"01": float(rng.uniform(0.2, 0.8))}, "cost": int(rng.integers(1, 4))}
        for name in names
    }
    arrows = "".join(f"; {'AB'[at % 2]} -> {name}" for at, name in enumerate(names))
    model = Model(f"X -> A -> B -> Y{arrows}", signs="+", nodes=nodes)
    return Study(model, EFFECT, "X==1 & Y==1", clues=names)


@st.composite
def studies(draw, max_nodes=4, **limits):
    """Studies in which some clues are free, cost tenths, or come from a fallible source."""
    study = draw(strategies.studies(max_nodes=max_nodes, max_causal_types=1500, **limits))
    model = study.model
    for name in study.clues:
        model = model.with_node(name, cost=draw(st.sampled_from([1, 2, 0.1, 0.2, 0])))
        if draw(st.integers(0, 2)) == 2:
            size = model.variables[name].size
            matrix = (0.75 * np.eye(size) + 0.25 / size).tolist()
            source = {"matrix": matrix, "availability": draw(st.sampled_from([1, 0.5]))}
            model = model.with_node(name, source=source)
    return study.replace(model=model)


class Exhaustive:
    """Plans by trying everything, on the list of all causal types."""

    def __init__(self, study, loss="variance"):
        case, types = study.case(), Enumeration(study.model)
        self.values, self.kind = types.value(case.query), loss
        self.start = types.weights(case.evidence) / types.weights(case.evidence).sum()
        self.costs = {clue: study.model.nodes[clue].clue.cost for clue in study.clues}
        self.likelihoods = {}
        for clue in study.clues:
            node = study.model.nodes[clue]
            chances = node.clue.source.chances if node.clue.source else np.eye(node.variable.size)
            columns = chances[types.level(Outcome(clue))].T
            self.likelihoods[clue] = dict(zip(node.clue.reports, columns, strict=True))
        self.risk, self.best, self.front = map(cache, (self.risk, self.best, self.front))

    def weights(self, found):
        return math.prod((self.likelihoods[clue][to] for clue, to in found), start=self.start)

    def risk(self, found):
        """The chance of these findings, and the loss after them times that chance."""
        weights = self.weights(found)
        if not (chance := weights.sum()):
            return 0.0, 0.0
        if self.kind == "variance":
            return chance, weights @ (self.values - weights @ self.values / chance) ** 2
        masses = [weights[self.values == value].sum() for value in set(self.values)]
        if self.kind == "error":
            return chance, chance - max(masses)
        return chance, -sum(mass * math.log2(mass / chance) for mass in masses if mass)

    def cost(self, clues):
        return sum(self.costs[clue] for clue in clues)

    def bundles(self, budget):
        """The expected loss of each set that the budget buys."""
        sets = (s for k in range(len(self.costs) + 1) for s in combinations(self.costs, k))
        return {
            clues: sum(
                self.risk(frozenset(zip(clues, found, strict=True)))[1]
                for found in product(*(self.likelihoods[clue] for clue in clues))
            )
            for clues in sets
            if budget is None or self.cost(clues) <= budget + 1e-9
        }

    def searches(self, found, budget):
        """Each clue still within reach: its expected cost, and the states it can lead to."""
        for clue in self.costs.keys() - dict(found):
            if budget is None or self.cost([*dict(found), clue]) <= budget + 1e-9:
                following = [found | {(clue, to)} for to in self.likelihoods[clue]]
                cost = self.cost([*dict(found), clue]) - self.cost(dict(found))
                yield clue, cost * self.risk(found)[0], following

    def best(self, budget, rate=0.0, found=frozenset()):
        """The least loss with costs charged at `rate`, and the least expected cost that gets it."""
        options = [(self.risk(found)[1], 0.0)]
        for _, cost, following in self.searches(found, budget):
            total, spent = np.sum([self.best(budget, rate, state) for state in following], axis=0)
            options.append((total + rate * cost, spent + cost))
        least = min(total for total, _ in options)
        return least, min(cost for total, cost in options if total < least + 1e-13)

    def front(self, budget, found=frozenset()):
        """The expected cost and loss of every plan there is."""
        points = {(0.0, self.risk(found)[1])}
        for _, cost, following in self.searches(found, budget):
            for parts in product(*(self.front(budget, state) for state in following)):
                points.add((cost + sum(c for c, _ in parts), sum(loss for _, loss in parts)))
        return points


def walked(study, tree):
    """A tree's expected variance, expected cost and dearest path, by asking anew at each leaf."""
    variance = cost = dearest = 0.0
    for path, chance, step in tree.walk():
        if step.clue is None:
            spent = sum(study.model.nodes[clue].clue.cost for clue, _ in path)
            answer = study.replace(findings={**study.spec.findings, **dict(path)}).answer()
            assert math.isclose(answer.value, step.answer, abs_tol=1e-9)
            variance, cost = variance + chance * answer.variance, cost + chance * spent
            dearest = max(dearest, spent)
    return variance, cost, dearest
