"""A study as the page shows it. A study that is not yet valid has an outline too."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal

from dsep.app.desk import Desk
from dsep.app.draft import Draft
from dsep.app.editing.arrows import doubts
from dsep.app.editing.beliefs import missing_rows, sign_of
from dsep.app.keys import Keys, Place, table, value_at
from dsep.app.layout import positions
from dsep.app.problems import Problem, located
from dsep.app.statements import (
    Form,
    Setting,
    Values,
    conjunction,
    effect_query,
    read_conjunction,
    read_effect_query,
)
from dsep.design.query.grammar import quoted
from dsep.design.query.variables import Value
from dsep.design.studies.toml import read_toml, write_toml
from dsep.errors import DsepError

Beliefs = Literal["signs", "chances", "strengths"]

UNCONTROLLED = ("keep", "drop", "shares", "ranges", "alpha", "when", "source", "sought_when")
"""The keys of a node that the page mentions, and leaves to the study's text."""


@dataclass(frozen=True)
class ChanceRow:
    """A row of a node's table of chances: where it is, and the `setting` of parents, if plain."""

    place: Place
    setting: Setting | None


@dataclass(frozen=True)
class Node:
    """A node, and where it is drawn. `others` are stated keys that the page has no control for."""

    name: str
    label: str
    x: float
    y: float
    values: list[Value]
    has_a_yes: bool
    latent: bool
    parents: list[str]
    beliefs: Beliefs
    rows: list[ChanceRow]
    others: list[str]


@dataclass(frozen=True)
class Arrow:
    """An arrow or a confound. If it is doubtful, its chance of being real is at `doubt`."""

    cause: str
    effect: str
    confound: bool = False
    sign: str = "?"
    doubt: Place | None = None


@dataclass(frozen=True)
class Question:
    """A query that the plain questions can state."""

    form: Form
    cause: str
    outcome: str


@dataclass(frozen=True)
class Searchable:
    """A node or an item of evidence, what looking for it can turn up, and what it did."""

    name: str
    label: str
    reports: list[Value]
    found: str | None


@dataclass(frozen=True)
class Subject:
    """Something that an item of evidence can be `about`, and the `words` for it."""

    about: str
    words: str


@dataclass(frozen=True)
class Outline:
    """All that the editors show. `known` is None if `given` is more than nodes and their values.

    With a `problem`, the text or its graph cannot be read, and the rest may be empty.
    """

    keys: Keys
    problem: Problem | None = None
    theory: str | None = None
    filed_in: str | None = None
    nodes: list[Node] = field(default_factory=list)
    arrows: list[Arrow] = field(default_factory=list)
    query_place: Place = field(default_factory=lambda: ["query"])
    question: Question | None = None
    known: Setting | None = None
    searchable: list[Searchable] = field(default_factory=list)
    subjects: list[Subject] = field(default_factory=list)


def outline(desk: Desk, text: str, theory: str | None) -> Outline:
    """The outline of a study's text, with the graph and beliefs of one of its theories."""
    keys: Keys = {}
    try:
        draft = Draft.of(desk, keys := read_toml(text), theory)
        values = draft.values
    except DsepError as error:
        return Outline(keys, located(error, text))
    asked = read_effect_query(value_at(keys, *draft.query_place()), values)
    return Outline(
        keys,
        theory=draft.theory,
        filed_in=draft.filed_in(),
        nodes=list(_nodes(draft, values)),
        arrows=list(_arrows(draft)),
        query_place=draft.query_place(),
        question=Question(*asked) if asked else None,
        known=read_conjunction(keys.get("given"), values),
        searchable=list(_searchable(draft, values)),
        subjects=_all_subjects(draft),
    )


def _nodes(draft: Draft, values: Values) -> Iterator[Node]:
    places = positions(draft.graph)
    for name in draft.graph.nodes:
        stated = draft.node(name)
        beliefs: Beliefs = "signs"
        if "strengths" in stated:
            beliefs = "strengths"
        elif "chances" in stated:
            beliefs = "chances"
        place = [*draft.scope, "nodes", name, "chances"]
        rows = [
            ChanceRow([*place, statement], read_conjunction(statement, values))
            for statement in [
                *table(stated, "chances"),
                *map(conjunction, missing_rows(draft, name)),
            ]
        ]
        yield Node(
            name,
            draft.label(name),
            *places[name],
            values=list(values[name]),
            has_a_yes=draft.variable(name).has_a_yes,
            latent=draft.is_latent(name),
            parents=list(draft.graph.parents(name)),
            beliefs=beliefs,
            rows=rows or [ChanceRow(place, {})],
            others=[key for key in UNCONTROLLED if key in stated],
        )


def _arrows(draft: Draft) -> Iterator[Arrow]:
    doubtful = doubts(draft)
    for cause, effect in draft.graph.edges:
        yield Arrow(
            cause, effect, False, sign_of(draft, cause, effect), doubtful.get((cause, effect))
        )
    for first, second in draft.graph.confounds:
        yield Arrow(first, second, confound=True)


def _searchable(draft: Draft, values: Values) -> Iterator[Searchable]:
    findings = table(draft.keys, "findings")

    def entry(name: str, stated: Keys, reports: list[Value]) -> Searchable:
        found = table(findings, name).get("found", findings.get(name))
        label = str(stated.get("label") or name)
        return Searchable(name, label, reports, None if found is None else str(found))

    items = table(draft.keys, "evidence")
    if "evidence_file" in draft.keys:
        with suppress(DsepError):
            filed = draft.desk.study(write_toml(draft.keys)).spec.evidence
            items = {name: {"label": item.label} for name, item in filed.items()}
    for name in items:
        yield entry(name, table(items, name), [0, 1])
    for name in draft.graph.nodes:
        if name in findings or not draft.is_latent(name):
            yield entry(name, {"label": draft.label(name)}, list(values[name]))
    for name in findings:
        if name not in items and name not in values:
            yield entry(name, {}, [0, 1])


def _all_subjects(draft: Draft) -> list[Subject]:
    """Evidence may be about a link of any theory. A rival whose graph is wrong offers none."""
    subjects: dict[str, Subject] = {}
    for each in (draft, *draft.rivals()):
        with suppress(DsepError):
            for subject in _subjects(each):
                subjects.setdefault(subject.about, subject)
    return list(subjects.values())


def _subjects(draft: Draft) -> Iterator[Subject]:
    if draft.theory is not None:
        yield Subject("theory", "Which theory is right")
    for name in draft.graph.nodes:
        yield Subject(quoted(name), draft.label(name))
    for cause, effect in draft.graph.edges:
        form: Form = "lowered" if sign_of(draft, cause, effect) == "-" else "raised"
        words = f"{draft.label(cause)} {form} {draft.label(effect)}"
        yield Subject(effect_query(form, cause, effect, draft.values), words)
