"""The ceiling: the highest answer that any findings could give. See docs/methods.md."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np

from dsep.design.arrays import Floats
from dsep.design.inference.engine import Tables
from dsep.design.model.clues import Clue, Source
from dsep.design.query.expressions import outcomes
from dsep.design.query.variables import Value, Variable, spelled
from dsep.design.tracing.confidence import confidence
from dsep.design.value.answers import Answer
from dsep.design.value.case import Case, ModelCase
from dsep.design.value.losses import NEGLIGIBLE
from dsep.display import Block
from dsep.errors import LimitError
from dsep.results import Result
from dsep.wording import listing, number

MAX_CEILING_FINDINGS = 2**18
"""The most joint findings, times draws of the shares, that are all tried."""

MAX_CLIMBING = 10_000
"""Past that, findings are chosen one pass at a time: at most this many passes times nodes."""

Findings = dict[str, Value]


@dataclass(frozen=True, repr=False)
class Ceiling(Result):
    """The highest `value` that the answer can reach, `findings` that give it, and the `reason`.

    For a which-question it is the chance of the value `of`, which is now the likeliest. Unless it
    is `proven`, there were too many findings to try, and others might give more.
    """

    value: float
    of: str | None
    proven: bool
    findings: Findings = field(hash=False)
    reason: str

    def blocks(self) -> Iterator[Block]:
        """The ceiling and its reason."""
        what = f"the chance of {self.of}" if self.of else "the answer"
        found = listing((f"{clue}={spelled(to)}" for clue, to in self.findings.items()), limit=6)
        if not self.findings:
            opening = f"No finding that is left can raise {what} above {number(self.value)}."
        elif self.proven:
            opening = (
                f"At best, further findings raise {what} to {number(self.value)}: with {found}."
            )
        else:
            opening = (
                f"The best findings that a search turned up raise {what} to {number(self.value)}: "
                f"{found}. There are too many to try them all, so others might give more."
            )
        yield f"{opening} {self.reason}".strip()


def ceiling(now: Answer, clues: Sequence[str]) -> Ceiling:
    """The highest answer over all that `clues` could turn up.

    An answer is the mean of those that one more finding would give, so the highest comes with a
    finding for every clue.
    """
    case = now.case
    unseen = [clue for clue in clues if clue not in case.evidence.known]
    useful = [] if now.settled else list(filter(case.screen(unseen).can_matter, unseen))
    findings = _best_of_all(now, useful)
    proven, findings = findings is not None, _climb(now, useful) if findings is None else findings
    tables = (best := case.after(findings)).pooled()
    value = float(_answers(now, tables, tables.joint))
    if value < now.value + NEGLIGIBLE:
        best, findings, value = case, {}, now.value
    return Ceiling(value, now.likeliest, proven, findings, _reason(now, best, value))


def _answers(now: Answer, tables: Tables, table: Floats) -> Floats:
    """The answer after each finding of a pooled `table`, and minus infinity for impossible ones."""
    names = now.case.scale(tables).names
    payoffs = np.array(names) == now.likeliest if names else tables.values
    chances = table[0].sum(axis=0)
    worth = np.tensordot(payoffs, table[0], 1)
    return np.where(chances > 0, worth / np.where(chances > 0, chances, 1), -np.inf)


def _best_of_all(now: Answer, clues: Sequence[str]) -> Findings | None:
    case, options = _extremes(now.case, clues)
    if math.prod(case.counts(options)) * case.draw_count <= MAX_CEILING_FINDINGS:
        with suppress(LimitError):
            tables = case.pooled(together=list(options))
            answers = _answers(now, tables, tables.joint)[
                tuple(slice(len(o)) for o in options.values())
            ]
            cell = np.unravel_index(answers.argmax(), answers.shape)
            picks = (each[at] for each, at in zip(options.values(), cell, strict=True))
            return {clue: found for pick in picks for clue, found in pick.items()}
    return None


def _extremes(case: Case, clues: Sequence[str]) -> tuple[Case, dict[str, list[Findings]]]:
    """The same case with fewer clues, and the findings that each report of those stands for.

    The answer moves one way with the likelihood ratio of the items about one yes/no subject. So of
    all their findings, only those most for it and those most against it need be tried.
    """
    options = {c: [{c: value} for value in case.clues[c].variable.values] for c in clues}
    if not isinstance(case, ModelCase):
        return case, options
    repeated = {each.about.name for each in case.items.values() if isinstance(each.about, Clue)}
    groups: dict[object, list[Clue]] = {}
    for clue in map(case.clues.__getitem__, clues):
        is_alone = clue.is_item and not clue.informant and clue.name not in repeated
        if is_alone and clue.source and len(clue.source.truths) == 2:
            groups.setdefault(clue.about, []).append(clue)
    merged = {}
    for first, *others in groups.values():
        rates, ends = np.ones((2, 2)), [dict[str, Value](), dict[str, Value]()]
        for clue in (first, *others):
            assert clue.source is not None
            order = np.argsort(clue.source.rates[1] - clue.source.rates[0])
            if np.ptp(clue.source.rates[:, 1]):
                rates = rates * clue.source.rates[:, order]
                ends[0][clue.name], ends[1][clue.name] = order.tolist()
            del options[clue.name]
        assert first.source is not None
        source = Source(first.source.truths, rates / rates.max(axis=0))
        merged[first.name] = replace(first, source=source, variable=Variable(first.name))
        options[first.name] = ends
    return replace(case, items={**case.items, **merged}), options


def _climb(now: Answer, clues: Sequence[str]) -> Findings:
    """Take the finding that raises the answer most, again and again: several, in a large model."""
    findings: Findings = {}
    at_a_time = math.ceil(len(clues) * now.case.effort / MAX_CLIMBING)
    while left := [clue for clue in clues if clue not in findings]:
        case = now.case.after(findings)
        tables = case.pooled(left)
        level = _answers(now, tables, tables.joint)
        after = {c: _answers(now, tables, table) for c, table in tables.each.items()}
        rising = [clue for clue in left if after[clue].max() > level + NEGLIGIBLE]
        rising.sort(key=lambda clue: -after[clue].max())
        picks = {
            clue: case.clues[clue].reports[after[clue].argmax()] for clue in rising[:at_a_time]
        }
        if not picks:
            break
        if not case.after(picks).tables((), (), pool=True).is_possible:
            picks = {rising[0]: picks[rising[0]]}
        findings |= picks
    return findings


def _reason(now: Answer, best: Case, value: float) -> str:
    """What keeps the answer from being higher still."""
    highest = 1 if now.chances else max(value for value, _ in now.distribution)
    if now.settled or value > highest - NEGLIGIBLE:
        return ""
    found = confidence(best, best)
    if (link := found.weakest) is None or link.now > 1 - NEGLIGIBLE:
        return "Even then, what was found could also have come about if that were false."
    about = (each for clue in best.clues.values() for each in outcomes(clue.truth))
    is_tested = any(
        each.node == link.node and isinstance(dict(each.world).get(str(link.cause)), int)
        for each in about
    )
    return f"Even then, the chance that {found.words(link)} would be only {number(link.now)}: " + (
        "the evidence on that link can err." if is_tested else "no evidence is about that link."
    )
