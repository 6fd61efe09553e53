"""A study as plain data: its theories, its questions, what is known, and the clues within reach."""

from __future__ import annotations

import datetime
import math
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from typing import Any, Self

from dsep.design.inference.draws import Draws
from dsep.design.inference.evidence import Evidence
from dsep.design.model.causal import CausalModel
from dsep.design.model.clues import is_nothing
from dsep.design.model.items import EvidenceSpec, ItemSpec, study_clues
from dsep.design.model.keys import Keys, Many, Number
from dsep.design.query.binding import THEORY, Context, Query, read_conditions, read_query
from dsep.design.query.expressions import Constant
from dsep.design.query.variables import Value
from dsep.design.value.candidates import candidates, check_clues
from dsep.design.value.case import Case, ModelCase
from dsep.design.value.rivals import RivalCase
from dsep.errors import DsepError, at, unknown
from dsep.wording import advice, counted, listing


class FindingSpec(Keys):
    """What a search turned up, when, and where it is written down."""

    found: int | Number | str
    date: datetime.date | None = None
    note: str | None = None


class StudySpec(EvidenceSpec):
    """What a study says beside its model or its theories."""

    title: str | None = None
    query: str | Mapping[str, str] | None = None
    given: str | None = None
    findings: Mapping[str, int | Number | str | FindingSpec] = {}
    clues: Many | None = None


@dataclass(frozen=True)
class Theory:
    """A model, its prior odds against its rivals, and any draws of its shares."""

    model: CausalModel
    weight: float = 1
    label: str | None = None
    note: str | None = None
    draws: Draws | None = None


@dataclass(frozen=True, init=False, repr=False)
class Inquiry:
    """Theories put to work on one case. The public `Study` adds what can be done with them.

    A study of one model has one theory, with no name. `remarks` say how its files were read.
    """

    _theories: dict[str, Theory] = field(hash=False)
    spec: StudySpec = field(hash=False)
    clues: tuple[str, ...] = field(compare=False)
    """The candidates: those listed, or else all that could be looked for and are not known."""
    findings: dict[str, Value] = field(compare=False)
    """What each search turned up: by date if all have one, and otherwise as listed."""
    remarks: tuple[str, ...] = field(compare=False)
    _cases: dict[str, Case] = field(compare=False)

    def __init__(
        self, theories: Mapping[str, Theory], spec: StudySpec, remarks: Iterable[str] = ()
    ) -> None:
        state = vars(self)  # the dataclass is frozen
        state.update(_theories=dict(theories), spec=spec, remarks=tuple(remarks))
        live = {name: theory for name, theory in theories.items() if theory.weight}
        if not live:
            raise DsepError(f"theories: {listing(theories)} all have the weight 0. Raise one.")
        if len({theory.model.graph.selected for theory in live.values()}) > 1:
            raise DsepError(
                "theories: Their graphs mark different nodes as selected. Mark them alike."
            )
        under = {name: self._cases_under(name) for name in live}
        total = math.fsum(theory.weight for theory in live.values())
        first = {name: next(iter(cases.values())) for name, cases in under.items()}
        offered, left_out = candidates(first) if spec.clues is None else (list(spec.clues), [])
        with at("clues"):
            check_clues(spec.clues or (), first)
        found = {}
        for name in _chronological(spec):
            with at(f"findings.{name}"):
                check_clues([name], first)
                found[name] = next(iter(first.values())).clues[name].read(self.finding(name).found)

        def case(query: str) -> Case:
            rivals = {name: (live[name].weight / total, under[name][query]) for name in live}
            (_, only), *others = rivals.values()
            for name, (_, each) in rivals.items():
                if each.names != only.names:
                    raise DsepError(
                        f"theories.{name}: {each.text} has other values here than in the other "
                        "theories, or the same in another order. List them alike."
                    )
            return RivalCase(rivals, (*self.remarks, *left_out)) if others else only

        cases = {query: case(query).after(found) for query in next(iter(under.values()))}
        if spec.clues is None:
            known = next(iter(cases.values())).evidence.known
            offered = [clue for clue in offered if clue not in known]
        state.update(clues=tuple(dict.fromkeys(offered)), findings=found, _cases=cases)

    def _cases_under(self, name: str) -> dict[str, ModelCase]:
        """Each query under one theory, before any finding. A study with none asks a trivial one."""
        spec, theory, names = self.spec, self._theories[name], tuple(self.theories)
        model = theory.model
        context = Context(model.arrow_chance, names, names.index(name) if name else 0)
        with at_theory(name):
            if name and THEORY in model.nodes:
                raise DsepError(f'"{THEORY}" asks which theory is true. Rename that node.')
            if theory.draws and (difference := theory.draws.model.difference(model)):
                raise DsepError(f"The draws are of another model: {difference}. Fit this one.")
            with at("given"):
                conditions = read_conditions(spec.given, model.variables, context)
            queries = _queries(model, spec, context)
            items = study_clues(spec, model, context, queries)
        seen = [  # a node that is found beyond doubt overrules its mark as selected
            node
            for node in model.graph.selected.intersection(spec.findings)
            if not (model.nodes[node].clue.source or is_nothing(self.finding(node).found))
        ]
        return {
            key: ModelCase(
                model,
                asked.expression,
                Evidence.given([*conditions, *asked.given], model, seen),
                theory.draws,
                asked.text,
                items,
                asked.names,
                self.remarks,
            )
            for key, asked in (queries or {"": Query("", Constant(1))}).items()
        }

    @property
    def theories(self) -> dict[str, Theory]:
        """The rival theories, by name. There are none in a study of one model."""
        return {name: theory for name, theory in self._theories.items() if name}

    @property
    def has_rivals(self) -> bool:
        """Whether more than one theory has any weight."""
        return sum(bool(theory.weight) for theory in self._theories.values()) > 1

    @property
    def model(self) -> CausalModel:
        """The one model. A study with rivals has none: see `under`."""
        return self._theories[_only(self._theories)].model

    @property
    def draws(self) -> Draws | None:
        """The draws of the one model's shares, if it has any."""
        is_drawn = any(theory.draws for theory in self._theories.values())
        return self._theories[_only(self._theories)].draws if is_drawn else None

    @property
    def title(self) -> str | None:
        """The study's title, if it has one."""
        return self.spec.title

    @property
    def query_names(self) -> tuple[str, ...]:
        """The names of the queries, the one planned for first. A lone query is called "query"."""
        return tuple(self._cases) if self.spec.query else ()

    def finding(self, clue: str) -> FindingSpec:
        """A finding as it was stated, with its `date` and `note`."""
        stated = self.spec.findings[clue]
        return stated if isinstance(stated, FindingSpec) else FindingSpec(found=stated)

    def case(self, name: str | None = None) -> Case:
        """The first query, or a named one, with all that is known."""
        if not self.spec.query:
            example = THEORY if self.theories else "Y[X=1] > Y[X=0]"
            raise DsepError(
                f'There is no query. Add one such as query = "{example}" at the top of the study '
                f"file{advice(command=', or pass --query', python='')}."
            )
        if name is not None and name not in self._cases:
            raise unknown(name, "a query of this study", self._cases)
        return self._cases[self.query_names[0] if name is None else name]

    def model_case(self, name: str | None = None) -> ModelCase:
        """`case`, for work that needs one model."""
        _only(self._theories)
        return self.case(name).models[0]

    def under(self, theory: str) -> Self:
        """The same study, were this theory known to be the true one."""
        if theory not in self.theories:
            raise unknown(theory, "a theory of this study", self.theories)
        weighted = {n: replace(t, weight=float(n == theory)) for n, t in self.theories.items()}
        return self.of(weighted, self.spec, self.remarks)

    def replace(self, **keys: Any) -> Self:
        """A study with another `model`, `draws` or `theories`, or other keys of a study file.

        Keys about beliefs go to every theory.
        """
        theories = dict(keys.pop("theories", self._theories))
        own = {key: keys.pop(key) for key in StudySpec.model_fields if key in keys}
        if "query" in own and "evidence" not in own:
            own["evidence"] = self._items_about_texts(own["query"])
        spec = self.spec.updated(own) if own else self.spec
        if changed := {key: keys.pop(key) for key in keys.keys() & {"model", "draws"}}:
            theories = with_changes(theories, changed)
        if keys and any(theory.draws for theory in theories.values()):
            raise DsepError("The draws are of the old model. Pass draws=None, or fit again.")
        for name, theory in theories.items() if keys else ():
            with at_theory(name):
                theories[name] = replace(theory, model=theory.model.replace(**keys))
        return self.of(theories, spec, self.remarks)

    def _items_about_texts(self, query: object) -> dict[str, ItemSpec]:
        """The items, with any query that is about to be replaced spelled out in `about`."""
        old, new = (_named(each) for each in (self.spec.query, query))
        taken = {*self.spec.evidence, *(n for t in self._theories.values() for n in t.model.nodes)}
        gone = {name: text for name, text in old.items() if new.get(name) != text}
        return {
            name: item.updated({"about": gone[about]})
            if (about := item.about.strip()) in gone.keys() - taken
            else item
            for name, item in self.spec.evidence.items()
        }

    @classmethod
    def of(cls, theories: Mapping[str, Theory], spec: StudySpec, remarks: Iterable[str]) -> Self:
        """A study of parts that are already checked, whatever a subclass's own keywords are."""
        study = object.__new__(cls)
        Inquiry.__init__(study, theories, spec, remarks)
        return study


def _only(theories: Mapping[str, Theory]) -> str:
    first, *others = (name for name, theory in theories.items() if theory.weight)
    if others:
        pick = advice(command=f"--theory {first}", python=f"study.under({first!r})")
        rivals = counted(1 + len(others), "rival theory", "rival theories")
        raise DsepError(
            f"This needs one model, and the study has {rivals}. Pick one, as with {pick}."
        )
    return first


def with_changes(theories: Mapping[str, Theory], changed: dict[str, Any]) -> dict[str, Theory]:
    """With another `model`, or other `draws`: those of a posterior, or each theory's by name."""
    if "model" in changed and not isinstance(changed["model"], CausalModel):
        raise DsepError('A study starts from a model: Study(Model("X -> Y"), query=...).')
    draws = changed.get("draws")
    if changed.keys() == {"draws"} and (draws is None or isinstance(draws, Mapping)):
        if stray := set(draws or ()) - theories.keys():
            raise unknown(min(stray), "a theory of this study", filter(None, theories))
        return {n: replace(t, draws=as_draws((draws or {}).get(n))) for n, t in theories.items()}
    name = _only(theories)
    changed |= {"draws": as_draws(draws)} if "draws" in changed else {}
    return {**theories, name: replace(theories[name], **changed)}


def as_draws(given: object) -> Draws | None:
    """Draws, or those of a posterior."""
    draws = getattr(given, "draws", given)
    if draws is None or isinstance(draws, Draws):
        return draws
    raise DsepError("draws takes a posterior, its draws, or those of model.draw(...).")


def at_theory(name: str) -> AbstractContextManager[None]:
    """The place of an error under a theory, which a study of one model does not name."""
    return at(f"theories.{name}") if name else nullcontext()


def _named(query: object) -> Mapping[str, str]:
    return (
        query if isinstance(query, Mapping) else {"query": query} if isinstance(query, str) else {}
    )


def _queries(model: CausalModel, spec: StudySpec, context: Context) -> dict[str, Query]:
    queries = {}
    for name, text in _named(spec.query).items():
        with at("query" if isinstance(spec.query, str) else f"query.{name}"):
            queries[name] = read_query(text, model.variables, context)
    return queries


def _chronological(spec: StudySpec) -> list[str]:
    stated = spec.findings.items()
    dates = {name: to.date for name, to in stated if isinstance(to, FindingSpec) and to.date}
    return (
        sorted(dates, key=dates.__getitem__) if len(dates) == len(stated) else list(spec.findings)
    )
