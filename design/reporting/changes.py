"""What has changed since a registration: in the study, and between the plan and the fieldwork."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, NamedTuple

from dsep.design.query.variables import Value
from dsep.design.reporting.registration import Move, Registration
from dsep.design.reporting.terms import Terms
from dsep.design.reporting.words import Words
from dsep.design.studies.study import Study
from dsep.design.studies.toml import read_toml
from dsep.design.value.answers import Answer
from dsep.design.value.sets import ceiling
from dsep.display import Block, Heading, Table
from dsep.errors import DsepError, at
from dsep.graph import Graph
from dsep.results import Result
from dsep.wording import counted, listing, number

Place = tuple[str, ...]
"""The keys that lead to a value in a study file."""

NAMED_SECTIONS = ("nodes", "evidence")


class Change(NamedTuple):
    """Something that the study stated when it was `registered`, and states `now`."""

    what: str
    registered: str
    now: str


class Fieldwork(NamedTuple):
    """The clues sought on the plan's way, then what it `asked` for (None: to stop), and the `rest`.

    If the last finding that `followed` the plan is one for which it had no step, it is `stranded`.
    """

    followed: tuple[str, ...]
    asked: str | None
    rest: tuple[str, ...]
    stranded: bool = False


@dataclass(frozen=True, repr=False, eq=False)
class Changes(Result):
    """A `registration` beside the `study` as it is now, and its `data` in brief."""

    row_type = Change

    registration: Registration
    study: Study
    data: str = "none"

    @cached_property
    def registered(self) -> Study:
        """The study as it was."""
        with at("the registered study"):
            return Study.parse(self.registration.study)

    @cached_property
    def since(self) -> dict[str, Value]:
        """The findings made after the registration, in their order."""
        return {c: to for c, to in self.study.findings.items() if c not in self.registered.findings}

    @cached_property
    def spent(self) -> float:
        """What those findings cost, at today's costs."""
        earlier = {c: to for c, to in self.study.spec.findings.items() if c not in self.since}
        return self.study.replace(findings=earlier).case().cost(*self.since)

    @property
    def terms_left(self) -> Terms:
        """The registered terms, with the budget that is left."""
        return self.registration.terms.after(self.spent)

    @cached_property
    def fieldwork(self) -> Fieldwork:
        """The findings, day by day, for as long as the plan was sure to ask for them.

        So the order is free among searches that the plan makes whatever the others turn up.
        Findings of one day may come in any order, and those without a date at any time.
        """
        moves, found = self.registration.moves, self.since
        days = {clue: str(self.study.finding(clue).date or "") for clue in found}
        followed: list[str] = []
        for day in [*sorted(set(days.values()) - {""}), ""]:
            known = {clue: to for clue, to in found.items() if not day or days[clue] <= day}
            due = [clue for clue in found if days[clue] == day]
            kept = [clue for clue in _sure_to_ask(moves, known) if clue in due]
            followed += kept
            if len(kept) < len(due):
                break
        rest = tuple(sorted((c for c in found if c not in followed), key=lambda c: days[c] or "z"))
        move = moves[-1]
        while move and (clue := move[0]) in followed:
            if (place := dict(move[1]).get(found[clue])) is None:
                return Fieldwork(tuple(followed), None, rest, stranded=True)
            move = moves[place]
        return Fieldwork(tuple(followed), move[0] if move else None, rest)

    @cached_property
    def as_registered(self) -> Answer | None:
        """The answer that today's findings give on the registered beliefs, if they can be read."""
        with suppress(DsepError):
            if self.data == self.registration.data == "none":
                return self.registered.replace(findings=self.study.spec.findings).answer()
        return None

    def records(self) -> Iterator[Change]:
        """One row for each thing that is stated otherwise, or is new, or is gone."""
        old = dict(_stated(self.registered, {}))
        new = dict(_stated(self.study, self.since))
        old["data",], new["data",] = self.registration.data, self.data
        for place in dict.fromkeys([*old, *new]):
            if old.get(place) != new.get(place):
                cells = (each.get(place, "not stated") for each in (old, new))
                yield Change(self._what(place), *cells)

    def blocks(self) -> Iterator[Block]:
        """The registration, the changes, and the fieldwork."""
        registration, changes = self.registration, list(self.records())
        yield (
            f"The study was registered on {registration.date}, with dsep {registration.version} "
            f"and the digest {registration.digest}."
        )
        yield Heading("The beliefs")
        if changes:
            yield f"The study differs from the registered one in {counted(len(changes), 'place')}."
            yield Table(["what", "as registered", "now"], changes)
            if self.as_registered:
                said = Words(self.registered).answer(self.as_registered)
                yield f"On the registered beliefs, the answer would be this. {said}"
        else:
            yield "Nothing has changed but the findings."
        yield Heading("The fieldwork")
        yield from self._fieldwork()

    def verdict(self) -> str:
        """The changes and the fieldwork, in a sentence."""
        work, count = self.fieldwork, sum(1 for _ in self.records())
        changed = f"has changed in {counted(count, 'place')}" if count else "has not changed"
        kept = "left the plan" if work.rest else "kept to the plan"
        ending = f", and the fieldwork has {kept}" if self.since else ""
        return f"Since it was registered on {self.registration.date}, the study {changed}{ending}."

    def _fieldwork(self) -> Iterator[str]:
        followed, asked, rest, stranded = self.fieldwork
        if not self.since:
            yield "Nothing has been looked for since."
            return
        dates = {c: day for c in self.since if (day := self.study.finding(c).date)}
        if followed:
            steps = "; then ".join(map(self._event, followed))
            yield f"The fieldwork followed the plan for {counted(len(followed), 'step')}: {steps}."
        then = "then " * bool(followed)
        others = listing(map(self._words.title, rest), limit=len(rest))
        if stranded:
            more = f" After it, the fieldwork went on to {others}." * bool(rest)
            yield f"The plan listed no step after that last finding.{more}"
        elif rest:
            wanted = f"asked for {self._old_title(asked)}" if asked else "said to stop"
            yield f"The plan {then}{wanted}. The fieldwork left it here, for {others}."
        elif asked:
            yield f"The plan next asks for {self._old_title(asked)}, which has not been looked for."
        else:
            yield "It stopped where the plan said to."
        if early := [c for c, day in dates.items() if str(day) < self.registration.date]:
            yield f"Dated before the registration: {listing(map(self._words.title, early))}."
        budget = self.registration.terms.budget
        of = "" if budget is None else f", of a budget of {number(budget)}"
        over = ": more than was planned" * (budget is not None and self.spent > ceiling(budget))
        yield f"It has cost {number(self.spent)}{of}{over}."

    @cached_property
    def _words(self) -> Words:
        return Words(self.study)

    def _event(self, clue: str) -> str:
        return self._words.claim(clue, [self.since[clue]])

    def _old_title(self, clue: str) -> str:
        return self.registered.case().title(clue)

    def _what(self, place: Place) -> str:
        """A place, with labels for names and without the sections that only hold names."""
        words = [key for key in place[:-1] if key not in NAMED_SECTIONS] + [place[-1]]
        if place[-2:-1] == ("graph",):
            del words[-2]
        return ": ".join(map(self._words.plain, words))


def _sure_to_ask(moves: Sequence[Move], known: Mapping[str, Value]) -> tuple[str, ...]:
    """The clues that a plan asks for on every way through it that fits the `known` findings."""

    @cache
    def asked_from(place: int) -> tuple[str, ...]:
        if not (move := moves[place]):
            return ()
        clue, branches = move
        ways = [asked_from(to) for found, to in branches if known.get(clue, found) == found]
        return clue, *(c for way in ways[:1] for c in way if all(c in other for other in ways))

    return asked_from(len(moves) - 1)


def _stated(study: Study, since: Mapping[str, Value]) -> Iterator[tuple[Place, str]]:
    """All that a study states, but for the findings made `since`. A graph goes link by link."""
    keys = read_toml(study.to_toml())
    keys["findings"] = {clue: to for clue, to in study.findings.items() if clue not in since}
    return _flattened(keys, ())


def _flattened(keys: Mapping[str, Any], above: Place) -> Iterator[tuple[Place, str]]:
    for key, value in keys.items():
        place = (*above, key)
        if isinstance(value, dict):
            yield from _flattened(value, place)
        elif key == "graph" and (not above or (above[0] == "theories" and len(above) == 2)):
            graph = Graph.parse(value)
            links = [f"{a} -> {b}" for a, b in graph.edges]
            links += [" <-> ".join(sorted(pair)) for pair in graph.confounds]
            yield from (((*place, each), "in the graph") for each in (*graph.nodes, *links))
            for mark in ("latent", "selected"):
                yield from (((*above, node, mark), "yes") for node in sorted(getattr(graph, mark)))
        elif isinstance(value, list):
            yield place, json.dumps(value, ensure_ascii=False, default=str)
        else:
            yield place, f"{value:.15g}" if isinstance(value, float) else str(value)
