"""How the data were sought: what decided whether each node was observed in a case.

Clues are often looked for only in some cases, such as those with the outcome. A test on the cases
that have a clue is then conditional on whatever decided that, and a replicate of the data has to
seek the clue by the same rule.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations

import numpy as np

from dsep.design.arrays import Flags, Floats, Integers
from dsep.design.data.cases import UNSEEN, Cases, group_rows
from dsep.design.data.seeking import check_seeking, settled
from dsep.design.query.expressions import Expression, mentioned
from dsep.design.query.variables import Variable
from dsep.design.studies.model import Model
from dsep.wording import listing, percent

EVIDENT = 0.01
"""The p-value under which a node's absence is taken to follow other nodes."""

MAX_PAIRED = 24
"""Up to this many signals, pairs are tried too, which finds rules such as `X==Y`."""

MAX_REORDERINGS = 4
"""How many other orders of seeking are tried. Suspects that are left still count as selectors."""

Signal = tuple[str, bool]
"""A node, and whether its value counts, or only whether it was observed."""


@dataclass(frozen=True, eq=False)
class Rule:
    """`node` is sought only where `stated` holds, and there at a rate that depends on `signals`.

    `rates` is [setting], for the `settings` [setting, signal] that occur in the data. At any other,
    the rate is `usual`. `suspects` are further nodes whose values, where they were seen, go with
    its gaps. `misfit` is the deviance plus a penalty for each rate.
    """

    node: str
    stated: Expression | None
    signals: tuple[Signal, ...]
    settings: Integers
    rates: Floats
    usual: float
    suspects: tuple[str, ...]
    misfit: float

    def chances(
        self, seen: Mapping[str, Integers], variables: Mapping[str, Variable], rows: int
    ) -> Floats:
        """The chance that the node is sought in each row, from the levels `seen` there."""
        known = len(self.settings)
        _, which = group_rows(np.concatenate([self.settings, _settings(self.signals, seen, rows)]))
        rates = np.full(which.max() + 1, self.usual)
        rates[which[:known]] = self.rates
        allowed = True if self.stated is None else settled(self.stated, seen, variables, rows)[0]
        return np.asarray(rates[which[known:]] * allowed)

    def sentence(self, variables: Mapping[str, Variable]) -> str:
        """What was inferred from the data; empty if nothing was."""
        if not self.signals:
            return ""
        sought = self.settings[self.rates > 0]
        if len(sought) > 3 or (self.rates > 0).all():
            names = listing(dict.fromkeys(name for name, _ in self.signals))
            return f"Whether {self.node} was observed depends on {names}."
        places = (
            listing(_words(*each, variables) for each in zip(self.signals, row, strict=True))
            + (f" (in {percent(rate)} of such cases)" if rate < 1 else "")
            for row, rate in zip(sought.tolist(), self.rates[self.rates > 0], strict=True)
        )
        return f"{self.node} was observed only where {', or '.join(places)}."


@dataclass(frozen=True, eq=False)
class Seeking:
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
            direct = {other for other, by_value in rule.signals if by_value}
            # Whatever decided that those nodes were observed has a say too.
            indirect = (deciders.get(other, ()) for other in (*stated, *dict(rule.signals)))
            deciders[name] = stated.union(direct, rule.suspects, *indirect)
        return set(filter(None, map(deciders.get, names)))


def how_sought(model: Model, cases: Cases) -> Seeking:
    """Each node's `sought_when`, and whatever else its absence evidently follows.

    >>> cases = Cases.of("XMY", [[0, -1, 0], [1, -1, 0], [0, 0, 1], [1, 1, 1]], [9, 9, 9, 9])
    >>> how_sought(Model("X -> M -> Y"), cases).rules["M"].sentence(Model("X -> M -> Y").variables)
    'M was observed only where Y=1.'
    """
    check_seeking(model, cases, ignorable=False)
    kept = cases.counts > 0
    columns = dict(zip(cases.nodes, cases.patterns[kept].T, strict=True))
    counts = cases.counts[kept]
    absent = {name: int(counts[column == UNSEEN].sum()) for name, column in columns.items()}

    def in_order(order: Sequence[str]) -> dict[str, Rule]:
        signals: list[Signal] = []
        rules = {}
        for name in order:
            if absent[name] or model.nodes[name].sought_when is not None:
                rules[name] = _rule(model, name, columns, counts, signals)
            signals += [(name, False)] * bool(absent[name]) + [(name, True)]
        return rules

    # A node can follow only those sought before it, which usually have fewer gaps. Where its gaps
    # go with a later node, that one is put first if this explains all the gaps better.
    order = _deciders_first(model, sorted(columns, key=absent.__getitem__))
    rules, tried = in_order(order), set[tuple[str, ...]]()
    for _ in range(MAX_REORDERINGS):
        rule = next((r for r in rules.values() if r.suspects and r.suspects not in tried), None)
        if rule is None:
            break
        tried.add(rule.suspects)
        place = order.index(rule.node)
        moved = order[:place] + sorted(order[place:], key=lambda name: name not in rule.suspects)
        others = in_order(moved := _deciders_first(model, moved))
        if sum(r.misfit for r in others.values()) < sum(r.misfit for r in rules.values()):
            order, rules = moved, others
    inferred = " ".join(filter(None, (rule.sentence(model.variables) for rule in rules.values())))
    note = f"Inferred from the data: {inferred} The checks allow for this."
    return Seeking(rules, (note,) * bool(inferred))


def _deciders_first(model: Model, order: list[str]) -> list[str]:
    """`order`, but with each node after those that its `sought_when` names."""
    deciders = {name: mentioned(model.nodes[name].sought_when) for name in order}
    if not any(deciders.values()):
        return order
    import networkx as nx

    waits = nx.DiGraph({name: sorted(each & deciders.keys()) for name, each in deciders.items()})
    return list(nx.dfs_postorder_nodes(waits))


def _rule(
    model: Model,
    name: str,
    columns: Mapping[str, Integers],
    counts: Integers,
    signals: Sequence[Signal],
) -> Rule:
    stated, is_seen = model.nodes[name].sought_when, columns[name] != UNSEEN
    if stated is not None:
        # Rates are among the cases in which the rule is known to hold.
        eligible = is_seen | settled(stated, columns, model.variables, len(counts))[0]
        columns = {other: column[eligible] for other, column in columns.items()}
        counts, is_seen = counts[eligible], is_seen[eligible]
    chosen = _evident(signals, columns, counts, is_seen) if not is_seen.all() else ()
    settings = _settings(chosen, columns, len(counts))
    first, which = group_rows(settings)
    rates = np.bincount(which, counts * is_seen) / np.bincount(which, counts)
    usual = float(counts @ is_seen / max(counts.sum(), 1))
    later = [other for other in columns if other != name and (other, True) not in signals]
    suspects = _suspects(name, later, chosen, columns, counts)
    deviance, strata = _fit(chosen, columns, counts, is_seen)
    misfit = deviance + strata * math.log(max(counts.sum(), 1))
    return Rule(name, stated, chosen, settings[first], rates, usual, suspects, misfit)


def _suspects(
    name: str,
    later: Sequence[str],
    chosen: Sequence[Signal],
    columns: Mapping[str, Integers],
    counts: Integers,
) -> tuple[str, ...]:
    """The nodes, alone or in a pair with one of `later`, whose values tell more than `chosen`.

    Only cases that have them count, since two nodes that are missed together tell nothing.
    """
    from scipy.special import chdtrc

    others = [other for other in columns if other != name]
    for size in (1, 2) if 2 * len(others) <= MAX_PAIRED else (1,):
        groups = [group for group in combinations(others, size) if set(group) & set(later)]
        found: list[str] = []
        for group in groups:
            has = np.all([columns[other] != UNSEEN for other in group], axis=0)
            is_seen = columns[name][has] != UNSEEN
            if is_seen.all() or not is_seen.any():
                continue
            more = [*chosen, *((other, True) for other in group)]
            some = {other: columns[other][has] for other, _ in more}
            deviance, strata = _fit(chosen, some, counts[has], is_seen)
            left, finer = _fit(more, some, counts[has], is_seen)
            p_value = chdtrc(finer - strata, max(deviance - left, 0)) if finer > strata else 1
            found += group * bool(p_value < _level(len(groups)))
        if found:
            return tuple(dict.fromkeys(found))
    return ()


def _fit(
    signals: Sequence[Signal], columns: Mapping[str, Integers], counts: Integers, is_seen: Flags
) -> tuple[float, int]:
    """The deviance with one rate for each setting of `signals`, and the number of those rates."""
    from scipy.special import xlogy

    _, which = group_rows(_settings(signals, columns, len(counts)))
    cells = np.array([np.bincount(which, counts * each) for each in (is_seen, ~is_seen)])
    return -2 * float(xlogy(cells, cells / cells.sum(axis=0)).sum()), cells.shape[1]


def _level(tests: int) -> float:
    return min(EVIDENT, 5 * EVIDENT / max(tests, 1))


def _evident(
    signals: Sequence[Signal], columns: Mapping[str, Integers], counts: Integers, is_seen: Flags
) -> tuple[Signal, ...]:
    """Add signals, the most telling first, for as long as a likelihood-ratio test asks for them."""
    from scipy.special import chdtrc

    fit = partial(_fit, columns=columns, counts=counts, is_seen=is_seen)

    def steps(
        chosen: tuple[Signal, ...], size: int
    ) -> Iterator[tuple[float, float, tuple[Signal, ...]]]:
        deviance, strata = fit(chosen)
        for more in combinations([each for each in signals if each not in chosen], size):
            left, finer = fit((*chosen, *more))
            if finer > strata:
                p_value = float(chdtrc(finer - strata, max(deviance - left, 0)))
                yield p_value, left + 2 * finer, (*chosen, *more)

    chosen: tuple[Signal, ...] = ()
    while fit(chosen)[0] > 1e-9:
        for size in (1, 2) if len(signals) <= MAX_PAIRED else (1,):
            level = _level(math.comb(len(signals), size))
            if telling := [step for step in steps(chosen, size) if step[0] < level]:
                chosen = min(telling, key=lambda step: step[1])[2]
                break
        else:
            break
    return chosen


def _settings(signals: Sequence[Signal], columns: Mapping[str, Integers], rows: int) -> Integers:
    """[row, signal]: a level or `UNSEEN`, where 0 stands for any level if only that counts."""
    found = [
        columns[name] if by_value else np.minimum(columns[name], 0) for name, by_value in signals
    ]
    return np.array(found, dtype=np.int16).reshape(len(signals), rows).T


def _words(signal: Signal, level: int, variables: Mapping[str, Variable]) -> str:
    name, by_value = signal
    if level == UNSEEN:
        return f"{name} was not observed"
    return f"{name}={variables[name].values[level]}" if by_value else f"{name} was observed"
