"""The missingness mechanism: what decided whether each node was observed in a case.

Clues are often looked for only in some cases, such as those with the outcome. A test on the cases
that have a clue is then conditional on whatever decided that, and a replicate of the data has to
seek the clue by the same rule. A rule that nobody stated is taken from the data where a
likelihood-ratio test makes it evident. See docs/methods.md.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from dsep.design.arrays import Flags, Floats, Integers
from dsep.design.data.cases import UNSEEN, Cases
from dsep.design.data.seeking import check_seeking, settled
from dsep.design.model.beliefs.types import distinct_rows
from dsep.design.model.causal import CausalModel
from dsep.design.query.expressions import Expression, mentioned
from dsep.design.query.variables import Variable
from dsep.wording import listing, percent

EVIDENT = 0.01
"""The p-value under which a node's gaps are taken to follow a rule; less, if many are tried."""

MAX_RULES_TRIED = 300
"""Rules on two predictors, and on three, are tried if there are no more than this many."""

Predictor = tuple[str, bool]
"""A node, and whether its value counts, or only whether it was observed."""


@dataclass(frozen=True, eq=False)
class Rule:
    """`node` is sought only where `stated` holds, and there at a rate set by `predictors`.

    `rates` go with the `settings` [setting, predictor] that occur in the data. At any other, the
    rate is `usual`.
    """

    node: str
    stated: Expression | None
    predictors: tuple[Predictor, ...]
    settings: Integers
    rates: Floats
    usual: float

    def chances(
        self, seen: Mapping[str, Integers], variables: Mapping[str, Variable], rows: int
    ) -> Floats:
        """The chance that the node is sought in each row, from the levels `seen` there."""
        known, settings = len(self.settings), _settings(self.predictors, seen, rows)
        distinct, which = distinct_rows(np.concatenate([self.settings, settings]))
        rates = np.full(len(distinct), self.usual)
        rates[which[:known]] = self.rates
        allowed = True if self.stated is None else settled(self.stated, seen, variables, rows)[0]
        return np.asarray(rates[which[known:]] * allowed)

    def sentence(self, variables: Mapping[str, Variable]) -> str:
        """What was inferred from the data; empty if nothing was."""
        if not self.predictors:
            return ""
        sought = self.settings[self.rates > 0]
        if len(sought) > 3 or (self.rates > 0).all():
            return f"Whether {self.node} was observed depends on {listing(dict(self.predictors))}."
        places = (
            listing(_words(*each, variables) for each in zip(self.predictors, row, strict=True))
            + (f" (in {percent(rate)} of such cases)" if rate < 1 else "")
            for row, rate in zip(sought.tolist(), self.rates[self.rates > 0], strict=True)
        )
        return f"{self.node} was observed only where {', or '.join(places)}."


@dataclass(frozen=True, eq=False)
class Missingness:
    """A rule for each node that was not always observed, each after those that it depends on."""

    rules: Mapping[str, Rule]
    notes: tuple[str, ...]

    def chances(self, cases: Cases, variables: Mapping[str, Variable]) -> Floats:
        """[pattern]: the chance that just these nodes are sought in a case with these values."""
        columns = dict(zip(cases.nodes, cases.patterns.T, strict=True))
        chances = np.ones(len(cases.counts))
        for name, rule in self.rules.items():
            chance = rule.chances(columns, variables, len(chances))
            chances *= np.where(columns[name] == UNSEEN, 1 - chance, chance)
        return chances

    def selectors(self, names: Iterable[str]) -> set[frozenset[str]]:
        """Sets of nodes whose values decide, each set jointly, that all `names` are observed."""
        deciders: dict[str, frozenset[str]] = {}
        for name, rule in self.rules.items():
            stated = mentioned(rule.stated)
            direct = {other for other, by_value in rule.predictors if by_value}
            # Whatever decided that those nodes were observed has a say too.
            indirect = (deciders.get(other, ()) for other in (*stated, *dict(rule.predictors)))
            deciders[name] = stated.union(direct, *indirect)
        return set(filter(None, map(deciders.get, names)))


def how_sought(model: CausalModel, cases: Cases) -> Missingness:
    """Each node's `sought_when`, and whatever else its gaps evidently follow.

    The most evident rules are taken first, but none by which a node would wait on itself.

    >>> model = CausalModel("X -> M -> Y")
    >>> cases = Cases.of("XMY", [[0, -1, 0], [1, -1, 0], [0, 0, 1], [1, 1, 1]], [9, 9, 9, 9])
    >>> how_sought(model, cases).rules["M"].sentence(model.variables)
    'M was observed only where Y=1.'
    """
    check_seeking(model, cases, ignorable=False)
    columns = dict(zip(cases.nodes, cases.patterns.T, strict=True))
    stated = {name: model.nodes[name].sought_when for name in columns}
    tallies = {}  # of the cases in which a node could be sought: [seen or not, pattern]
    for name, rule in stated.items():
        is_seen = columns[name] != UNSEEN
        could = True if rule is None else settled(rule, columns, model.variables, len(is_seen))[0]
        if rule is not None or not is_seen.all():
            tallies[name] = cases.counts * np.array([is_seen, could & ~is_seen])

    waits = {name: set(mentioned(stated[name])) for name in tallies}
    chosen: dict[str, tuple[Predictor, ...]] = {}
    for _, name, predictors in sorted(_evident(columns, tallies)):
        if name not in chosen and name not in _awaited(dict(predictors), waits):
            chosen[name] = predictors
            waits[name].update(dict(predictors))

    rules = {}
    for name in sorted(tallies, key=lambda name: len(_awaited([name], waits))):
        predictors = chosen.get(name, ())
        settings, which = distinct_rows(_settings(predictors, columns, len(cases.counts)))
        seen, unseen = _by_setting(tallies[name], which)
        occurs: Flags = seen + unseen > 0
        rates, usual = (
            seen[occurs] / (seen + unseen)[occurs],
            seen.sum() / max(tallies[name].sum(), 1),
        )
        rules[name] = Rule(name, stated[name], predictors, settings[occurs], rates, float(usual))
    inferred = " ".join(filter(None, (rule.sentence(model.variables) for rule in rules.values())))
    note = f"Inferred from the data: {inferred} The checks allow for this."
    return Missingness(rules, (note,) * bool(inferred))


def _evident(
    columns: Mapping[str, Integers], tallies: Mapping[str, Integers]
) -> Iterator[tuple[float, str, tuple[Predictor, ...]]]:
    """Each rule that fits a node's gaps evidently better than one rate, after its change in BIC."""
    from scipy.special import chdtrc

    partial = {name: tally for name, tally in tallies.items() if tally.any(axis=1).all()}
    every = [(name, False) for name in tallies] + [(name, True) for name in columns]
    sizes = [1, *(size for size in (2, 3) if math.comb(len(every), size) <= MAX_RULES_TRIED)]
    for size in sizes if partial else ():
        level = EVIDENT / max(math.comb(len(every), size) / 5, 1)
        for predictors in combinations(every, size):
            rows = len(columns[predictors[0][0]])
            _, which = distinct_rows(_settings(predictors, columns, rows))
            for name in partial.keys() - dict(predictors).keys():
                table = _by_setting(partial[name], which)
                gain = _deviance(table.sum(axis=1, keepdims=True)) - _deviance(table)
                more = np.count_nonzero(table.sum(axis=0)) - 1
                if more and chdtrc(more, max(gain, 0)) < level:
                    yield (
                        round(more * math.log(table.sum()) - gain, 6) + size / 1e6,
                        name,
                        predictors,
                    )


def _awaited(names: Iterable[str], waits: Mapping[str, set[str]]) -> set[str]:
    """These nodes, and all that have to be sought before them."""
    found = set(names)
    while more := set().union(*(waits.get(name, ()) for name in found)) - found:
        found |= more
    return found


def _by_setting(tally: Integers, which: Integers) -> Floats:
    return np.array([np.bincount(which, counts) for counts in tally])


def _deviance(table: Floats) -> float:
    """Of one rate for each column of `table`, which is [seen or not, setting]."""
    shares = table / np.maximum(table.sum(axis=0), 1)
    return -2 * float(table[table > 0] @ np.log(shares[table > 0]))


def _settings(
    predictors: Sequence[Predictor], columns: Mapping[str, Integers], rows: int
) -> Integers:
    """[row, predictor]: a level or `UNSEEN`, where 0 stands for any level if only that counts."""
    found = [
        columns[name] if by_value else columns[name].clip(max=0) for name, by_value in predictors
    ]
    return np.array(found or [np.zeros(rows)], dtype=np.int16).T


def _words(predictor: Predictor, level: int, variables: Mapping[str, Variable]) -> str:
    name, by_value = predictor
    if level == UNSEEN:
        return f"{name} was not observed"
    return f"{name}={variables[name].values[level]}" if by_value else f"{name} was observed"
