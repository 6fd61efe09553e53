"""The first strategy: do the data obey the model's independencies? (Section 16.1.1)"""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations, islice, product

import numpy as np

from dsep.design.arrays import Integers
from dsep.design.checks.contingency import holm, permutation_test, slopes, varies
from dsep.design.checks.missingness import Missingness, how_sought
from dsep.design.checks.statements import IndependenceTests, Statement, Stratum
from dsep.design.data.cases import UNSEEN, Cases
from dsep.design.data.reading import Data, read_cases
from dsep.design.limits import MAX_PERMUTED_CASES, MAX_TESTED_STATEMENTS
from dsep.design.model.beliefs.types import distinct_rows
from dsep.design.model.causal import CausalModel
from dsep.design.query.expressions import mentioned
from dsep.design.seeds import Seed, generator
from dsep.design.sensitivity.assumptions import Assumption, absent_links
from dsep.design.sensitivity.rivals import Alternative, as_model, observed
from dsep.errors import DsepError, LimitError, at
from dsep.graph import Graph
from dsep.independencies import Independence, implied_independencies, markov_basis
from dsep.progress import Progress, as_progress, quietly
from dsep.separation import d_separated
from dsep.wording import advice, listing

PER_PAIR = 3
"""How many minimal separators of one pair are tested."""

FEW = 3
"""A statement of the Markov condition is tested if it holds at most this many nodes fixed."""

LISTED_STRATA = 64
"""Up to this many strata, the empty ones are listed too."""

REPAIRED = 20
"""How many failures, the clearest first, are given their repairs."""

SHUFFLES = 20_000


def check_independencies(
    model: Alternative,
    data: Data,
    *,
    statements: str | Iterable[str] | None = None,
    level: float = 0.05,
    seed: Seed = 0,
    progress: Progress | bool = quietly,
) -> IndependenceTests:
    """Test what the model's θ graph implies of the columns of `data`, or only these `statements`.

    A statement is written `Y _||_ X | M`. If the model is true, the chance that any of them fails
    is at most `level`.

    >>> from dsep.design import Model
    >>> data = Model("X -> Y; M").keep("Y", "Y = X").simulate(60, seed=1)
    >>> tests = check_independencies(Model("X -> M -> Y"), data)
    >>> [(str(each), each.verdict) for each in tests.statements]
    [('Y _||_ X | M', 'failed')]
    """
    progress = as_progress(progress)
    check_level(level)
    model = as_model(model)
    cases, rng = read_cases(model, data), generator(seed)
    if cases.total > MAX_PERMUTED_CASES:
        raise LimitError(
            f"Independence is tested on at most {MAX_PERMUTED_CASES:,} cases. Take a sample."
        )
    missingness = how_sought(model, cases)
    if statements is None:
        claims = implied(model, cases)
    else:
        texts = [statements] if isinstance(statements, str) else statements
        claims = list(dict.fromkeys(_read(model, text) for text in texts))
    # With fewer shuffles, no p-value could be small enough to survive the adjustment.
    most = max(SHUFFLES, math.ceil(4 * len(claims) / level))
    tested = []
    for done, claim in enumerate(claims):
        progress(done, len(claims))
        tested.append(_test(model, cases, missingness, claim, level, most, rng))
    return IndependenceTests(
        _judged(model, tested, level), level, cases.total, (*cases.notes, *missingness.notes)
    )


def check_level(level: float) -> None:
    """Refuse a level that is no usable chance of a false alarm."""
    if not 0.001 <= level <= 0.5:
        raise DsepError(
            f"The level must be from 0.001 to 0.5, not {level:g}. The usual one is 0.05."
        )


def implied(model: CausalModel, cases: Cases) -> list[Independence[str]]:
    """The statements about observed nodes: minimal ones, then those of the Markov condition."""
    whole = model.theta_graph
    graph = whole.replace(latent=whole.latent | (set(whole.nodes) - set(observed(cases))))
    minimal = list(
        islice(implied_independencies(graph, per_pair=PER_PAIR), MAX_TESTED_STATEMENTS + 1)
    )
    if len(minimal) > MAX_TESTED_STATEMENTS:
        raise LimitError(
            f"The model implies over {MAX_TESTED_STATEMENTS:,} independencies among these "
            "columns. Name the statements to test, or leave some columns out."
        )
    # Independence of several nodes at once is also independence of each, given the others.
    local = (
        Independence(claim.a, b, tuple(sorted({*claim.given, *claim.b} - {b})))
        for claim in markov_basis(graph)
        if len(claim.given) + len(claim.b) <= FEW + 1
        for b in claim.b
    )
    return list(dict.fromkeys(_oriented(model.graph, claim) for claim in (*minimal, *local)))


def _oriented(graph: Graph, claim: Independence[str]) -> Independence[str]:
    """Put an effect before its cause, so that it is the one regressed; or else the later name."""
    b, a = sorted((claim.a, claim.b))
    return Independence(*((b, a) if a in graph.ancestors(b) else (a, b)), claim.given)


def _read(model: CausalModel, text: str) -> Independence[str]:
    with at(f'"{text}"'):
        if not (parts := re.fullmatch(r"(.+?)(?:_\|\|_|⊥|⫫)([^|]+)(?:\|(.*))?", text)):
            raise DsepError("Write a statement as Y _||_ X | M, with commas between the givens.")
        words = (parts[1], parts[2], *filter(str.strip, (parts[3] or "").split(",")))
        a, b, *given = names = [word.strip().strip('`"') for word in words]
        if len(model.graph.known(names)) < len(names):
            raise DsepError("Name each node once.")
        if not d_separated(model.theta_graph, a, b, given=given):
            where = advice(command="`dsep independencies`", python="`implied_independencies`")
            raise DsepError(f"The model does not imply this. {where} lists what it does.")
    return Independence(a, b, tuple(sorted(given)))


def _test(
    model: CausalModel,
    cases: Cases,
    missingness: Missingness,
    claim: Independence[str],
    level: float,
    most: int,
    rng: np.random.Generator,
) -> Statement:
    """One statement's strata and overall test. Its verdict waits for the other statements."""
    names = (claim.a, claim.b, *claim.given)
    statement = Statement(claim.a, claim.b, claim.given)
    if lacking := [name for name in names if name not in cases.nodes]:
        return replace(statement, reason=f"The data have no column for {listing(lacking)}.")
    levels = cases.patterns[:, [cases.nodes.index(name) for name in names]]
    usable = (levels != UNSEEN).all(axis=1) & (cases.counts > 0)
    if not usable.any():
        return replace(statement, reason=f"No case has all of {listing(names)}.")
    levels, counts = levels[usable], cases.counts[usable]
    statement = replace(statement, cases=int(counts.sum()))
    if reason := _spoiled(model, missingness, claim):
        return replace(statement, reason=reason)
    settings, tables = _tables(model, names, levels, counts)
    statement = replace(statement, strata=tuple(_strata(model, claim, settings, tables)))
    if not (varied := varies(tables)).any():
        where = "In every stratum, " if claim.given else "In these cases, "
        return replace(statement, reason=f"{where}{claim.a} or {claim.b} is constant.")
    found = permutation_test(tables[varied], most, rng)
    if found.least > level:
        return replace(statement, reason="The cases are too few for any result to fail it.")
    return replace(
        statement,
        verdict="passed",
        statistic=found.statistic,
        p_value=found.p_value,
        error=found.error,
    )


def _spoiled(model: CausalModel, missingness: Missingness, claim: Independence[str]) -> str:
    """Why the statement need not hold among the cases that have its nodes; empty if it must.

    Being among those cases is a common effect of whatever decided it, and is conditioned on.
    """
    sought = missingness.selectors((claim.a, claim.b, *claim.given))
    groups = [*sought, *map(mentioned, model.censored)]
    marks = {
        f"(selected {at})": group for at, group in enumerate(groups) if group - set(claim.given)
    }
    if not marks:
        return ""
    graph = model.theta_graph
    edges = [(name, mark) for mark, group in marks.items() for name in group]
    if d_separated(
        graph.replace(edges=[*graph.edges, *edges]), claim.a, claim.b, given=[*claim.given, *marks]
    ):
        return ""
    deciders = listing(sorted(frozenset().union(*groups)))
    return (
        f"The cases that have its nodes were selected by {deciders}, which can make {claim.a} and "
        f"{claim.b} dependent even if the model is true."
    )


def _tables(
    model: CausalModel, names: Sequence[str], levels: Integers, counts: Integers
) -> tuple[Integers, Integers]:
    """The settings of the givens, and the counts as [setting, level of a, level of b]."""
    a, b, *given = (model.variables[name].size for name in names)
    every = list(product(*map(range, given))) if math.prod(given) <= LISTED_STRATA else []
    empty = np.array(every, dtype=np.int16).reshape(len(every), len(given))
    settings = np.concatenate([levels[:, 2:], empty])
    distinct, which = distinct_rows(np.column_stack([settings, np.zeros(len(settings), np.int16)]))
    tables = np.zeros((len(distinct), a, b), dtype=np.int64)
    np.add.at(tables, (which[: len(levels)], levels[:, 0], levels[:, 1]), counts)
    return distinct[:, :-1], tables


def _strata(
    model: CausalModel, claim: Independence[str], settings: Integers, tables: Integers
) -> Iterator[Stratum]:
    a, b = (np.array(model.variables[name].numbers, dtype=float) for name in (claim.a, claim.b))
    given = [model.variables[name].values for name in claim.given]
    figures = np.where(varies(tables), slopes(tables, a, b), np.nan).T.tolist()
    constant = np.where(np.count_nonzero(tables.sum(axis=2), axis=1) < 2, claim.a, claim.b)
    for setting, cases, name, (estimate, error, p_value) in zip(
        settings.tolist(), tables.sum(axis=(1, 2)).tolist(), constant, figures, strict=True
    ):
        reason = "" if not math.isnan(estimate) else f"{name} is constant" if cases else "empty"
        values = tuple(each[at] for each, at in zip(given, setting, strict=True))
        yield Stratum(values, cases, estimate, error, p_value, reason)


def _judged(model: CausalModel, statements: list[Statement], level: float) -> tuple[Statement, ...]:
    tested = [at for at, each in enumerate(statements) if each.verdict != "untestable"]
    tested.sort(key=lambda at: (statements[at].p_value, -statements[at].statistic))
    adjusted = holm(np.array([statements[at].p_value for at in tested])).tolist()
    for rank, (place, p_value) in enumerate(zip(tested, adjusted, strict=True)):
        each = replace(statements[place], adjusted=p_value)
        if p_value <= level:
            links = tuple(_repairs(model, each)) if rank < REPAIRED else ()
            repairs = tuple(link.change.removeprefix("add ") for link in links)
            each = replace(each, verdict="failed", repairs=repairs, links=links)
        statements[place] = each
    return tuple(statements)


def _repairs(model: CausalModel, failed: Statement) -> Iterator[Assumption]:
    """The single arrows and confounds with which the model would no longer imply a statement."""
    graph, ends = model.graph, {failed.a, failed.b}
    # A link that opens a path has both of its ends on that path or above a collider of it.
    near = graph.ancestors([*ends, *failed.given]) | ends | set(failed.given)
    near |= {name for pair in graph.confounds for name in pair}
    pairs = combinations(
        [name for name in graph.nodes if name in near or len(graph.nodes) <= 12], 2
    )
    for pair in sorted(pairs, key=lambda pair: -len(ends.intersection(pair)))[:300]:
        for link in absent_links(graph, *pair):
            try:
                looser = link.added_to(graph).with_thetas(model.spec.order)
            except DsepError:  # the arrow runs against the model's stated order
                continue
            if not d_separated(looser, failed.a, failed.b, given=failed.given):
                yield link
