"""A study: a model, a question, what is known of the case, and the clues within reach."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from dsep.design.ranking.rank import rank
from dsep.design.ranking.ranking import Ranking
from dsep.design.seeds import Seed
from dsep.design.studies import file
from dsep.design.studies.model import Model
from dsep.design.studies.theories import rival_theories
from dsep.design.value.answers import Answer, Answers, answer
from dsep.design.value.case import ModelCase
from dsep.design.value.inquiry import Inquiry, StudySpec, Theory, at_theory, with_changes
from dsep.errors import DsepError, at
from dsep.files import FilePath, check_replaceable, write_text
from dsep.progress import Progress, as_progress

if TYPE_CHECKING:
    from dsep.design.data.reading import Data
    from dsep.design.inference.draws import Draws
    from dsep.design.planning.bundles import Bundle
    from dsep.design.planning.frontier import Frontier
    from dsep.design.planning.plans import Plan
    from dsep.design.planning.problem import Problem
    from dsep.design.planning.states import EvidenceStates
    from dsep.design.ranking.robustness import Robustness
    from dsep.design.studies.posterior import Posterior
    from dsep.design.tracing.probative import ProbativeValues
    from dsep.design.tracing.teaching import TypeTable
    from dsep.design.tracing.trace import Trace
    from dsep.design.value.rivals import RivalScreen
    from dsep.doubts import DoubtfulVerdicts
    from dsep.verdicts import ClueVerdicts


class Study(Inquiry):
    """A model put to work on one case. The keywords are those of a study file.

    With `draws`, such as a posterior's, every answer is the case-level one over those draws.

    >>> study = Study(Model("X -> M -> Y", signs="+"), query="Y[X=1] > Y[X=0]", given="X==1 & Y==1")
    >>> best = study.rank().best
    >>> best.clues, round(best.learning, 9)
    (('M',), 0.0625)
    """

    def __init__(
        self,
        model: Model | None = None,
        query: str | Mapping[str, str] | None = None,
        given: str | None = None,
        *,
        theories: Mapping[str, Any] | Iterable[Any] | None = None,
        draws: Draws | Posterior | Mapping[str, Draws | Posterior] | None = None,
        evidence_file: FilePath | None = None,
        **keys: Any,
    ) -> None:
        if not isinstance(model, Model) and (model is not None or theories is None):
            cure = " A study's own is its .model." if isinstance(model, Inquiry) else ""
            raise DsepError(
                f'A study starts from a model: Study(Model("X -> Y"), query=...).{cure}'
            )
        stated = {"query": query, "given": given, **keys}
        spec = StudySpec.checked({key: to for key, to in stated.items() if to is not None})
        rivals = {"": Theory(model)} if model and theories is None else _rivals(theories, model)
        super().__init__(with_changes(rivals, {"draws": draws}), *_with_items(spec, evidence_file))

    @property
    def model(self) -> Model:
        """The one model. A study with rivals has none: see `under`."""
        return cast(Model, super().model)

    @classmethod
    def read(cls, path: FilePath, **overrides: Any) -> Study:
        """Read a study file, or a Bayesian network. Keywords take the place of top-level keys."""
        text, folder, keys = file.text_and_keys(Path(path))
        with at(path):
            return cls.parse(text, folder=folder, **keys | overrides)

    @classmethod
    def parse(cls, text: str, *, folder: FilePath = ".", **overrides: Any) -> Study:
        """Read the text of a study file. The files that it names are relative to `folder`."""
        try:
            return cls._parse(text, folder, overrides)
        except DsepError as error:
            # Where "yes" is listed before "no", a saved study may rest on that order.
            with suppress(DsepError):
                if "nodes" not in overrides and (nodes := file.nodes_as_listed(text)):
                    return cls._parse(text, folder, {**overrides, "nodes": nodes})
            raise error

    @classmethod
    def _parse(cls, text: str, folder: FilePath, overrides: Mapping[str, Any]) -> Study:
        if "query" in overrides and file.has_items_and_query(text):  # an item may be about it
            others = {key: value for key, value in overrides.items() if key != "query"}
            return cls._parse(text, folder, others).replace(query=overrides["query"])
        top, whole = file.load(text, Path(folder), overrides)
        remarks, stated = list(top.remarks), {}
        for name, each in (whole.theories or {}).items():
            with at(f"theories.{name}"):
                own = file.load_theory(each, Path(folder), text)
            details = {"weight": each.weight, "label": each.label, "note": each.note}
            stated[name] = {"graph": own.graph or top.graph, **own.keys, **details}
            stated[name]["stands_alone"] = each.study is not None
            remarks += own.remarks
        if stated or top.graph is None:
            theories = rival_theories(stated, top.graph, top.keys)
        else:
            theories = {"": Theory(Model(top.graph, **top.keys))}
        own_keys = whole.model_fields_set & StudySpec.model_fields.keys()
        spec = StudySpec.model_construct(**{key: getattr(whole, key) for key in own_keys})
        spec, more = _with_items(spec, whole.evidence_file and Path(folder, whole.evidence_file))
        return cls.of(theories, spec, [*remarks, *more])

    @classmethod
    def example(cls, name: str, **overrides: Any) -> Study:
        """One of the bundled studies, such as "democracy"."""
        return cls.parse(file.example_text(name), **overrides)

    def to_toml(self) -> str:
        """The text of a study file that reads back as an equal study, draws aside."""
        return file.dump(self.spec, self._theories)

    def save(self, path: FilePath, *, overwrite: bool = False) -> None:
        """Write the study file. It replaces only a saved study that says no more than this one."""
        text = self.to_toml()
        check_replaceable(path, overwrite=overwrite, is_superseded=partial(file.supersedes, text))
        write_text(path, text)

    def replace(self, **keys: Any) -> Study:
        """A study with another `model`, `draws` or `theories`, or other keys of a study file.

        >>> Study(Model("X -> Y"), "Y[X=1] < Y[X=0]").replace(signs="+").answer().value
        0.0
        """
        if "theories" in keys:
            keys["theories"] = _rivals(keys["theories"], None if self.theories else self.model)
        return super().replace(**keys)

    def fit(
        self,
        data: Data,
        *,
        case: str | None = None,
        seed: Seed = None,
        progress: Progress | bool = False,
    ) -> Study:
        """The same study, once each of its theories has learned its shares from many cases.

        Rival theories keep their stated weights. With the name of a `case` in the data, the study
        is about that one.
        """
        fitted = {}
        for name, theory in self._theories.items():
            if theory.weight:
                alone = self.under(name) if name else self
                with at_theory(name):
                    fit = alone.model.fit(data, seed=seed, progress=progress)
                fitted[name] = fit.informing(alone) if case is None else fit.study_of(alone, case)
        specs = [each.spec for each in fitted.values()]
        if any(spec.given != specs[0].given for spec in specs):
            raise DsepError(
                f"The theories see different columns of {case}. Give them the same nodes."
            )
        draws = {name: each.draws for name, each in fitted.items()}
        return self.replace(draws=draws, given=specs[0].given, title=specs[0].title)

    def answer(self, name: str | None = None) -> Answer:
        """The answer to the first query, or to a named one, given all that is known."""
        return answer(self.case(name))

    def answers(self) -> Answers:
        """The answers to all the queries."""
        self.case()
        return Answers(self.query_names, tuple(map(answer, self._cases.values())))

    def verdicts(self) -> ClueVerdicts | DoubtfulVerdicts | RivalScreen:
        """Which clues can be informative and why, by the graph alone.

        >>> Study.example("three-clues", clues=["K3", "X"]).verdicts().verdicts
        {('K3',): 'connected', ('X',): 'observed'}
        """
        return cast(
            "ClueVerdicts | DoubtfulVerdicts | RivalScreen",
            self.case().screen(self.clues).verdicts(),
        )

    def rank(
        self,
        size: int | None = None,
        *,
        budget: float | None = None,
        loss: str = "variance",
        progress: Progress | bool = False,
    ) -> Ranking:
        """The clues, and sets of up to `size` of them, by how much each is expected to teach.

        Without a `size`, these are single clues, or all the sets that a `budget` buys.
        The `loss` is "variance", "entropy", or "error": the chance of a wrong conclusion.
        """
        return rank(
            self.case(), self.clues, size, budget=budget, loss=loss, progress=as_progress(progress)
        )

    def best_bundle(
        self,
        budget: float | None = None,
        *,
        price: float | None = None,
        loss: str = "variance",
        seed: Seed = 0,
        progress: Progress | bool = False,
    ) -> Bundle:
        """The fixed list of clues within `budget` that teaches most; the cheaper one on a tie.

        >>> Study.example("democracy").best_bundle(budget=2).clues
        ('P',)
        """
        from dsep.design.planning.search import best_bundle

        return best_bundle(self._problem(budget, price, loss, seed), as_progress(progress))

    def plan(
        self,
        budget: float | None = None,
        *,
        price: float | None = None,
        until: float | None = None,
        loss: str = "variance",
        seed: Seed = 0,
        progress: Progress | bool = False,
    ) -> Plan:
        """The best plan in which each search depends on what the earlier ones turned up.

        No path may cost more than `budget`. With a `price`, which is what removing all the
        uncertainty would be worth in units of cost, the plan searches only while that pays.
        It stops as soon as the likeliest answer has the chance `until`. The `seed` matters only
        past the exact range, where searches are simulated.

        >>> plan = Study.example("democracy").plan(budget=2.5)
        >>> plan.tree.clue, round(plan.expected_cost, 3)
        ('M', 2.277)
        """
        from dsep.design.planning.search import best_plan

        return best_plan(self._problem(budget, price, loss, seed, until), as_progress(progress))

    def frontier(
        self,
        budget: float | None = None,
        *,
        loss: str = "variance",
        seed: Seed = 0,
        progress: Progress | bool = False,
    ) -> Frontier:
        """The plans that no other beats on both expected cost and expected loss.

        >>> [round(tree.expected_cost, 2) for tree in Study.example("democracy").frontier().plans]
        [0.0, 1.0, 1.5, 1.78, 2.28]
        """
        from dsep.design.planning.frontier import frontier

        return frontier(self._problem(budget, None, loss, seed), as_progress(progress))

    def evidence_states(
        self,
        budget: float | None = None,
        *,
        price: float | None = None,
        until: float | None = None,
        loss: str = "variance",
    ) -> EvidenceStates:
        """The answer and the best next clue for every combination of findings, as arrays."""
        from dsep.design.planning.states import evidence_states

        return evidence_states(
            self.case(), self.clues, budget=budget, price=price, until=until, loss=loss
        )

    def robustness(
        self,
        size: int | None = None,
        *,
        budget: float | None = None,
        loss: str = "variance",
        draws: int | None = None,
        seed: Seed = None,
        progress: Progress | bool = False,
    ) -> Robustness:
        """How often each clue or set is best over draws of the shares, and the advice's regret.

        The draws are the study's own, or else `draws` (1,000 or more) from the prior.
        """
        from dsep.design.ranking.robustness import robustness

        case, clues = self.case(), self.clues
        return robustness(
            case,
            clues,
            size,
            budget=budget,
            loss=loss,
            draws=draws,
            seed=seed,
            progress=as_progress(progress),
        )

    def trace(self, *, threshold: float = 10) -> Trace:
        """The evidence log: each finding's weight, each step and link, and the ceiling.

        >>> trace = Study.example("democracy", findings={"M": 1, "P": 0}).trace()
        >>> [round(belief.answer, 3) for belief in trace.path(trace.beliefs[0].name)]
        [0.128, 0.15, 0.25]
        """
        from dsep.design.tracing.trace import trace

        return trace(self, threshold=threshold)

    def probative_values(self, *, threshold: float = 10) -> ProbativeValues:
        """Each clue's φ and likelihood ratios, and its classic test: decisive from `threshold`."""
        from dsep.design.tracing.probative import probative_values

        self.case()
        return probative_values(self._cases, self.clues, threshold=threshold)

    def causal_types(self) -> TypeTable:
        """Every causal type of a small model, with the data that it produces and its prior."""
        from dsep.design.tracing.teaching import causal_types

        return causal_types(ModelCase(self.model, draws=self.draws))

    def ambiguities(self, *, updated: bool = False) -> TypeTable:
        """The ambiguities matrix of a small model; if `updated`, on all that is known."""
        from dsep.design.tracing.teaching import ambiguities

        return ambiguities(
            (self if self.query_names else self.replace(query="1")).model_case(), updated=updated
        )

    def query_types(self, name: str | None = None) -> TypeTable:
        """The causal types of a small model that satisfy the first query, or a named one."""
        from dsep.design.tracing.teaching import query_types

        return query_types(self.model_case(name))

    def _problem(
        self,
        budget: float | None,
        price: float | None,
        loss: str,
        seed: Seed,
        until: float | None = None,
    ) -> Problem:
        from dsep.design.planning.problem import Problem

        return Problem.of(
            self.case(), self.clues, budget=budget, price=price, until=until, loss=loss, seed=seed
        )

    def _repr_svg_(self) -> str | None:
        return None if self.has_rivals else self.model._repr_svg_()

    def __repr__(self) -> str:
        keys = "".join(f", {key}={value!r}" for key, value in self.spec.stated().items())
        rivals = {name: theory.model for name, theory in self.theories.items()}
        return f"Study(theories={rivals!r}{keys})" if rivals else f"Study({self.model!r}{keys})"


def _rivals(theories: object, top: Model | None) -> dict[str, Theory]:
    return rival_theories(theories, top.graph if top else None, top.spec.stated() if top else {})


def _with_items(spec: StudySpec, path: FilePath | None) -> tuple[StudySpec, list[str]]:
    """`spec` with the items of a spreadsheet too, and remarks on how that was read."""
    if not path:
        return spec, []
    from dsep.design.studies.evidence_file import read_evidence

    with at("evidence_file"):
        items, remarks = read_evidence(path)
        if twice := items.keys() & spec.evidence.keys():
            raise DsepError(f"{min(twice)} is both in {path} and under [evidence]. Keep one.")
    return spec.model_copy(update={"evidence": {**items, **spec.evidence}}), remarks
