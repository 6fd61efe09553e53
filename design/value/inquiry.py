"""A study as plain data: a model, its questions, what is known, and the clues within reach."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from dsep.design.inference.draws import Draws
from dsep.design.inference.evidence import Evidence
from dsep.design.model.causal import CausalModel
from dsep.design.model.keys import Keys, Many, Number
from dsep.design.query.binding import Query, read_conditions, read_query
from dsep.design.query.expressions import Constant
from dsep.design.query.variables import Value
from dsep.design.value.case import ModelCase
from dsep.errors import DsepError, at, unknown
from dsep.reasons import check_observable
from dsep.wording import advice


class StudySpec(Keys):
    """What a study says beside its model."""

    title: str | None = None
    query: str | Mapping[str, str] | None = None
    given: str | None = None
    findings: Mapping[str, int | Number | str] = {}
    clues: Many | None = None


@dataclass(frozen=True, init=False, repr=False)
class Inquiry:
    """A model put to work on one case. The public `Study` adds what can be done with one."""

    model: CausalModel
    spec: StudySpec = field(hash=False)
    draws: Draws | None
    clues: tuple[str, ...] = field(compare=False)
    """The candidates: those listed, or else every node that is neither latent nor known."""
    findings: Mapping[str, Value] = field(compare=False)
    _cases: dict[str, ModelCase] = field(compare=False)

    def __init__(
        self,
        model: CausalModel,
        query: str | Mapping[str, str] | None = None,
        given: str | None = None,
        *,
        clues: str | Iterable[str] | None = None,
        findings: Mapping[str, Value] | None = None,
        title: str | None = None,
        draws: Draws | None = None,
    ) -> None:
        if not isinstance(model, CausalModel):
            raise DsepError('A study starts from a model: Study(Model("X -> Y"), query=...).')
        keys = {"query": query, "given": given, "clues": clues, "findings": findings or {}}
        spec = StudySpec.checked({"title": title, **keys})
        with at("given"):
            conditions = read_conditions(spec.given, model.variables) if spec.given else ()
        found = {name: _finding(model, name, report) for name, report in spec.findings.items()}

        def case(asked: Query) -> ModelCase:
            evidence = Evidence.given([*conditions, *asked.given], model.variables)
            return ModelCase(model, asked.expression, evidence, draws, asked.text).after(found)

        cases = {name: case(asked) for name, asked in _queries(model, spec).items()}
        with at("clues"):
            check_observable(model.graph, spec.clues or ())
        if (candidates := spec.clues) is None:
            first = next(iter(cases.values()), None) or case(Query("", Constant(1), ()))
            passed_over = model.graph.latent | first.evidence.known
            candidates = tuple(name for name in model.graph.nodes if name not in passed_over)
        candidates = tuple(dict.fromkeys(candidates))
        vars(self).update(model=model, spec=spec, draws=draws, clues=candidates)
        vars(self).update(findings=found, _cases=cases)

    def replace(self, **keys: Any) -> Self:
        """A study with another `model` or `draws`, or other top-level keys of a study file.

        >>> Inquiry(CausalModel("X -> Y")).replace(signs="+").model.nodes["Y"].signs
        ('+',)
        """
        own = {"model": self.model, "draws": self.draws, **dict(self.spec)}
        if of_model := {key: keys.pop(key) for key in list(keys) if key not in own}:
            if keys.get("draws", self.draws) is not None:
                raise DsepError("The draws are of the old model. Pass draws=None, or fit again.")
            keys["model"] = keys.get("model", self.model).replace(**of_model)
        return type(self)(**own | keys)

    @property
    def title(self) -> str | None:
        """The study's title, if it has one."""
        return self.spec.title

    @property
    def query_names(self) -> tuple[str, ...]:
        """The names of the queries, the one planned for first. A lone query is called "query"."""
        return tuple(self._cases)

    def case(self, name: str | None = None) -> ModelCase:
        """The first query, or a named one, with all that is known."""
        if not self._cases:
            raise DsepError(
                'There is no query. Add query = "Y[X=1] > Y[X=0]", with your own cause and '
                "outcome, at the top of the study file"
                + advice(command="; or pass --query.", python=".")
            )
        if name is not None and name not in self._cases:
            raise unknown(name, "a query of this study", self._cases)
        return self._cases[self.query_names[0] if name is None else name]

    def _repr_svg_(self) -> str | None:
        return self.model._repr_svg_()

    def __repr__(self) -> str:
        keys = "".join(f", {key}={value!r}" for key, value in self.spec.stated().items())
        return f"Study({self.model!r}{keys})"


def _queries(model: CausalModel, spec: StudySpec) -> dict[str, Query]:
    is_single = isinstance(spec.query, str)
    texts = {"query": spec.query} if isinstance(spec.query, str) else spec.query or {}
    queries = {}
    for name, text in texts.items():
        with at("query" if is_single else f"query.{name}"):
            queries[name] = read_query(text, model.variables)
    return queries


def _finding(model: CausalModel, name: str, report: Value) -> Value:
    with at(f"findings.{name}"):
        check_observable(model.graph, [name])
        return model.nodes[name].clue.read(report)
