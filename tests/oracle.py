"""The book's method, taken literally: list every causal type, and add up (section 7.2)."""

import math
from itertools import product

import numpy as np

from dsep.design.inference.evidence import Observation
from dsep.design.query.expressions import Outcome, evaluate


class Enumeration:
    """Every causal type of a model. `shares` optionally replaces the means by one draw."""

    def __init__(self, model, shares=None):
        self.model = model
        self.listed = {name: node.listed() for name, node in model.nodes.items()}
        counts = [len(beliefs.types) for beliefs in self.listed.values()]
        self.types = dict(
            zip(self.listed, np.indices(counts).reshape(len(counts), -1), strict=True)
        )
        self.prior = np.ones(math.prod(counts))
        for name, beliefs in self.listed.items():
            if shares and name in shares:
                rows = [self.types[other] for other in model.nodes[name].earlier]
                self.prior *= shares[name][(*rows, self.types[name])]
            else:
                rows = [classes[self.types[other]] for other, classes in beliefs.classes.items()]
                self.prior *= beliefs.shares[(*rows, self.types[name])]

    def level(self, outcome):
        """The level that each causal type gives an outcome."""
        world = dict(outcome.world)
        if outcome.node in world:
            to = world[outcome.node]
            return self.level(to) if isinstance(to, Outcome) else np.full(len(self.prior), to)
        setting, stride = 0, 1
        for parent in self.model.nodes[outcome.node].parents:
            setting = setting + stride * self.level(Outcome(parent, outcome.world))
            stride *= self.model.variables[parent].size
        responses = self.listed[outcome.node].types.responses
        return responses[self.types[outcome.node], setting].astype(int)

    def value(self, expression):
        """The value that each causal type gives an expression."""

        def lookup(outcome):
            return np.array(self.model.variables[outcome.node].numbers)[self.level(outcome)]

        return np.broadcast_to(evaluate(expression, lookup), self.prior.shape)

    def weights(self, evidence):
        """Each causal type's chance jointly with the evidence."""
        weights = self.prior.copy()
        for fact in evidence.facts:
            if isinstance(fact, Observation):
                weights *= fact.likelihood[self.level(Outcome(fact.node))]
            else:
                weights *= self.value(fact.statement)
        return weights

    def answer(self, case):
        """The query's mean and variance."""
        return mean_and_variance(self.value(case.query), self.weights(case.evidence))

    def expected_variance(self, case, clues):
        """The query's variance, averaged over all that the clues' sources could report."""
        values, weights = self.value(case.query), self.weights(case.evidence)
        likelihoods = []
        for clue in clues:
            node = self.model.nodes[clue]
            chances = node.clue.source.chances if node.clue.source else np.eye(node.variable.size)
            likelihoods.append(chances[self.level(Outcome(clue))].T)
        total = 0.0
        for reports in product(*likelihoods):
            joint = weights * np.prod(reports, axis=0)
            if joint.any():
                total += joint.sum() * mean_and_variance(values, joint)[1]
        return total / weights.sum()


def mean_and_variance(values, weights):
    mean = np.average(values, weights=weights)
    return mean, np.average((values - mean) ** 2, weights=weights)
