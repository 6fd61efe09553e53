"""Items of evidence, with their trips and informants: from a study's keys to clues."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from dsep.design.limits import MAX_REPEATS
from dsep.design.model.beliefs.pasting import toml_text
from dsep.design.model.causal import CausalModel
from dsep.design.model.clues import Clue, Informant, RatesSpec, Source, Trip, yes_no_rates
from dsep.design.model.keys import Cost, Keys, Rate, middle
from dsep.design.query.binding import THEORY, Context, Query, read_query
from dsep.design.query.expressions import Apply, Expression, Outcome, is_statement
from dsep.design.query.grammar import quoted, spoken
from dsep.design.query.variables import Variable, spelled
from dsep.errors import DsepError, LimitError, at, unknown
from dsep.wording import listing


class ItemSpec(RatesSpec):
    """One item of evidence. `chances` are those of finding it, for each value of its subject."""

    about: str
    label: str | None = None
    chances: Mapping[str, Rate] | None = None
    cost: Cost = 1
    trip: str | None = None
    informant: str | None = None
    note: str | None = None


class TripSpec(Keys):
    """A journey, or any other cost that several clues share."""

    cost: Cost
    label: str | None = None
    note: str | None = None


class InformantSpec(Keys):
    """A person or an archive on whose reliability several items rest."""

    reliability: Rate
    otherwise: Rate = 0.5
    label: str | None = None
    note: str | None = None


class EvidenceSpec(Keys):
    """All that a study says of its evidence."""

    evidence: Mapping[str, ItemSpec] = {}
    trips: Mapping[str, TripSpec] = {}
    informants: Mapping[str, InformantSpec] = {}


def study_clues(
    spec: EvidenceSpec, model: CausalModel, context: Context, queries: Mapping[str, Query]
) -> dict[str, Clue]:
    """The clues that a study adds to a model's own: its items, and nodes that need a trip."""
    builder = _ItemBuilder(spec, model, context, queries)
    for name, node in model.spec.nodes.items():
        if node.trip is not None:
            with at(f"nodes.{name}.trip"):
                builder.clues[name] = replace(model.nodes[name].clue, trip=builder.trip(node.trip))
    items = {name: builder.item(name) for name in spec.evidence}
    return {**items, **builder.clues}


@dataclass
class _ItemBuilder:
    spec: EvidenceSpec
    model: CausalModel
    context: Context
    queries: Mapping[str, Query]
    clues: dict[str, Clue] = field(default_factory=dict)
    statements: dict[str, Query] = field(default_factory=dict)

    def trip(self, name: str) -> Trip:
        if name not in self.spec.trips:
            raise _undeclared(name, "trip", self.spec.trips, "cost = 3")
        return Trip(name, **dict(self.spec.trips[name]))

    def informant(self, name: str) -> Informant:
        if name not in self.spec.informants:
            raise _undeclared(name, "informant", self.spec.informants, "reliability = 0.8")
        spec = self.spec.informants[name]
        rates = middle(spec.reliability), middle(spec.otherwise)
        return Informant(name, *rates, spec.label, spec.note)

    def item(self, name: str, copies: tuple[str, ...] = ()) -> Clue:
        """The item of this name, which the `copies` are about, each by way of the next."""
        if name not in self.clues:
            spec = self.spec.evidence[name]
            original = None
            if (about := spec.about.strip().strip("`")) in self.spec.evidence:
                with at(f"evidence.{name}.about"):
                    _check_chain((*copies, name), about)
                original = self.item(about, (*copies, name))
            self.clues[name] = self._item(name, spec, original)
        return self.clues[name]

    def _item(self, name: str, spec: ItemSpec, original: Clue | None) -> Clue:
        place = f"evidence.{name}"
        with at(place):
            if name in self.context.variables(self.model.variables):
                raise DsepError(f'"{name}" is already the name of a node. Rename the item.')
            if not name.strip() or not name.isprintable():
                raise DsepError("An item's name is one line of text, not blank.")
        with at(f"{place}.about"):
            about, subject, words = self._subject(original or spec.about.strip())
        with at(f"{place}.trip"):
            trip = None if spec.trip is None else self.trip(spec.trip)
        with at(f"{place}.informant"):
            informant = None if spec.informant is None else self.informant(spec.informant)
        with at(place):
            rates = yes_no_rates(_chances_of_finding(spec, subject))
        source = Source(subject.numbers, rates, middle(spec.availability))
        details = float(spec.cost), spec.label, spec.note, trip, informant
        return Clue(about, Variable(name), source, *details, subject=words)

    def _subject(self, about: Clue | str) -> tuple[Expression | Clue, Variable, str]:
        """What an item is about, the values that this can have, and its words."""
        if isinstance(about, Clue):
            return about, about.variable, f"the item {about.phrase}"
        asked = self._statement(about)
        return asked.expression, asked.subject or Variable(asked.text), self._in_words(asked)

    def _in_words(self, asked: Query) -> str:
        nodes = self.model.nodes
        match asked.expression:
            case Outcome(node, ()):
                return nodes[node].clue.phrase
            case Apply(">" | "<" as sign, (Outcome(y, ((x, 1),)), Outcome(y0, ((x0, 0),)))) if (
                x,
                y,
                nodes[x].variable.size,
            ) == (x0, y0, 2):
                verb = "raises" if sign == ">" else "lowers"
                return f"whether {nodes[x].clue.phrase} {verb} {nodes[y].clue.phrase}"
        return "which theory is true" if asked.text == THEORY else f"whether {spoken(asked.text)}"

    def _statement(self, text: str) -> Query:
        """What `about` stands for: a node, a named query, or a statement."""
        if text not in self.statements:
            variables = self.model.variables
            if text in self.queries and text not in variables:
                asked = self.queries[text]
            else:
                spelling = quoted(text) if text in variables else text
                asked = read_query(spelling, variables, self.context, others=self.spec.evidence)
            if asked.given:
                raise DsepError("An item is about a statement with no :|:. Join its parts with &.")
            if not (asked.subject or is_statement(asked.expression)):
                raise DsepError(f"{asked.text} is a number. Compare it, as with > 0.")
            self.statements[text] = asked
        return self.statements[text]


def _chances_of_finding(spec: ItemSpec, subject: Variable) -> tuple[float, ...]:
    """One chance for each value of what the item is about."""
    example = ", ".join(f'"{value}" = 0.5' for value in subject.values[:8])
    if spec.chances is None:
        if not subject.has_a_yes or subject.name == THEORY:
            statement = f"{quoted(subject.name)}=={spelled(subject.values[0])}"
            raise DsepError(
                f"Give the chance of finding it for each value of {subject.name}, in place of "
                f"sensitivity and false_positive:\n  chances = {{ {example} }}\n"
                f"Or say which value it is evidence of:\n  about = {toml_text(statement)}"
            )
        return spec.chances_of_yes()
    if spec.has_rates:
        raise DsepError("Give either chances, or sensitivity and false_positive.")
    stated = {subject.read(value): middle(rate) for value, rate in spec.chances.items()}
    if len(stated) < len(spec.chances):
        raise DsepError("Its chances name one value twice. Keep one.")
    if missing := [spelled(value) for value in subject.values if value not in stated]:
        raise DsepError(f"Its chances leave out {listing(missing)}. Give one for each value.")
    return tuple(stated[value] for value in subject.values)


def _check_chain(items: tuple[str, ...], about: str) -> None:
    if about in items:
        circle = items[items.index(about) + 1 :]
        way = f", by way of {listing(circle)}" if circle else ""
        raise DsepError(f"{about} is about itself{way}. Name a node, a statement or another item.")
    if len(items) > MAX_REPEATS:
        raise LimitError(f"Over {MAX_REPEATS} items each repeat the next. Name the first of them.")


def _undeclared(name: str, kind: str, known: Mapping[str, object], example: str) -> DsepError:
    error = unknown(name, f"{'an' if kind == 'informant' else 'a'} {kind} of this study", known)
    return DsepError(f'{error} To declare it, add:\n  [{kind}s."{name}"]\n  {example}')
