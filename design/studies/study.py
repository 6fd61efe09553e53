"""A study: a model, a question, what is known of the case, and the clues within reach."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from dsep.design.model.spec import ModelSpec
from dsep.design.ranking.rank import rank
from dsep.design.ranking.ranking import Ranking
from dsep.design.seeds import Seed
from dsep.design.studies import file
from dsep.design.studies.model import Model
from dsep.design.value.answers import Answer, Answers, answer
from dsep.design.value.case import ModelCase
from dsep.design.value.inquiry import Inquiry, StudySpec
from dsep.errors import at
from dsep.files import FilePath, read_text, write_text
from dsep.progress import Progress, quietly

if TYPE_CHECKING:
    from dsep.design.planning.bundles import Bundle
    from dsep.design.planning.frontier import Frontier
    from dsep.design.planning.plans import Plan
    from dsep.design.planning.problem import Problem
    from dsep.design.planning.states import EvidenceStates
    from dsep.design.ranking.robustness import Robustness
    from dsep.design.tracing.probative import ProbativeValues
    from dsep.design.tracing.teaching import TypeTable
    from dsep.design.tracing.trace import Trace
    from dsep.verdicts import ClueVerdicts


class Study(Inquiry):
    """A model put to work on one case. The keywords are those of a study file.

    With `draws`, such as a posterior's, every answer is the case-level one over those draws.

    >>> study = Study(Model("X -> M -> Y", signs="+"), query="Y[X=1] > Y[X=0]", given="X==1 & Y==1")
    >>> best = study.rank().best
    >>> best.clues, round(best.learning, 9)
    (('M',), 0.0625)
    """

    model: Model

    @classmethod
    def read(cls, path: FilePath, **overrides: Any) -> Study:
        """Read a study file. Keywords take the place of its top-level keys."""
        text = read_text(path)
        with at(path):
            return cls.parse(text, folder=Path(path).parent, **overrides)

    @classmethod
    def parse(cls, text: str, *, folder: FilePath = ".", **overrides: Any) -> Study:
        """Read the text of a study file, whose `graph_file` is relative to `folder`."""
        graph, spec = file.load(text, Path(folder), overrides)
        model = Model(graph, **{key: getattr(spec, key) for key in ModelSpec.model_fields})
        return cls(model, **{key: getattr(spec, key) for key in StudySpec.model_fields})

    @classmethod
    def example(cls, name: str, **overrides: Any) -> Study:
        """One of the bundled studies, such as "democracy"."""
        return cls.parse(file.example_text(name), **overrides)

    def to_toml(self) -> str:
        """The text of a study file that reads back as an equal study, draws aside."""
        return file.dump(self.model.graph, self.spec, self.model.spec)

    def save(self, path: FilePath) -> None:
        """Write the study file."""
        write_text(path, self.to_toml())

    def answer(self, name: str | None = None) -> Answer:
        """The answer to the first query, or to a named one, given all that is known."""
        return answer(self.case(name))

    def answers(self) -> Answers:
        """The answers to all the queries."""
        self.case()
        return Answers(self.query_names, tuple(map(answer, self._cases.values())))

    def verdicts(self) -> ClueVerdicts:
        """Which clues can be informative and why, by the graph alone.

        >>> Study.example("three-clues", clues=["K3", "X"]).verdicts().verdicts
        {('K3',): 'connected', ('X',): 'observed'}
        """
        return self.case().screen(self.clues).verdicts()

    def rank(
        self,
        size: int | None = None,
        *,
        budget: float | None = None,
        loss: str = "variance",
        progress: Progress = quietly,
    ) -> Ranking:
        """The clues, and sets of up to `size` of them, by how much each is expected to teach.

        Without a `size`, these are single clues, or all the sets that a `budget` buys.
        The `loss` is "variance", "entropy", or "error": the chance of a wrong conclusion.
        """
        return rank(self.case(), self.clues, size, budget=budget, loss=loss, progress=progress)

    def best_bundle(
        self,
        budget: float | None = None,
        *,
        price: float | None = None,
        loss: str = "variance",
        seed: Seed = 0,
        progress: Progress = quietly,
    ) -> Bundle:
        """The fixed list of clues within `budget` that teaches most; the cheaper one on a tie.

        >>> Study.example("democracy").best_bundle(budget=2).clues
        ('P',)
        """
        from dsep.design.planning.search import best_bundle

        return best_bundle(self._problem(budget, price, loss, seed), progress)

    def plan(
        self,
        budget: float | None = None,
        *,
        price: float | None = None,
        loss: str = "variance",
        seed: Seed = 0,
        progress: Progress = quietly,
    ) -> Plan:
        """The best plan in which each search depends on what the earlier ones turned up.

        No path may cost more than `budget`. With a `price`, which is what removing all the
        uncertainty would be worth in units of cost, the plan searches only while that pays.
        The `seed` matters only past the exact range, where a bound may have to be simulated.

        >>> plan = Study.example("democracy").plan(budget=2.5)
        >>> plan.tree.clue, round(plan.expected_cost, 3)
        ('M', 2.277)
        """
        from dsep.design.planning.search import best_plan

        return best_plan(self._problem(budget, price, loss, seed), progress)

    def frontier(
        self,
        budget: float | None = None,
        *,
        loss: str = "variance",
        seed: Seed = 0,
        progress: Progress = quietly,
    ) -> Frontier:
        """The plans that no other beats on both expected cost and expected loss.

        >>> [round(tree.expected_cost, 2) for tree in Study.example("democracy").frontier().plans]
        [0.0, 1.0, 1.5, 1.78, 2.28]
        """
        from dsep.design.planning.frontier import frontier

        return frontier(self._problem(budget, None, loss, seed), progress)

    def evidence_states(
        self, budget: float | None = None, *, price: float | None = None, loss: str = "variance"
    ) -> EvidenceStates:
        """The answer and the best next clue for every combination of findings, as arrays."""
        from dsep.design.planning.states import evidence_states

        return evidence_states(self.case(), self.clues, budget=budget, price=price, loss=loss)

    def robustness(
        self,
        size: int | None = None,
        *,
        budget: float | None = None,
        loss: str = "variance",
        draws: int | None = None,
        seed: Seed = None,
        progress: Progress = quietly,
    ) -> Robustness:
        """How often each clue or set is best over draws of the shares, and the advice's regret.

        The draws are the study's own, or else `draws` (1,000 or more) from the prior.
        """
        from dsep.design.ranking.robustness import robustness

        case, clues = self.case(), self.clues
        return robustness(
            case, clues, size, budget=budget, loss=loss, draws=draws, seed=seed, progress=progress
        )

    def trace(self, *, threshold: float = 10) -> Trace:
        """Each query's answer after each finding, and the probative value of the other clues.

        >>> trace = Study.example("democracy", findings={"M": 1, "P": 0}).trace()
        >>> [round(belief.answer, 3) for belief in trace.path(trace.beliefs[0].name)]
        [0.128, 0.15, 0.25]
        """
        from dsep.design.tracing.trace import trace

        self.case()
        return trace(self._cases, self.findings, self.clues, threshold=threshold)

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
            (self if self._cases else self.replace(query="1")).case(), updated=updated
        )

    def query_types(self, name: str | None = None) -> TypeTable:
        """The causal types of a small model that satisfy the first query, or a named one."""
        from dsep.design.tracing.teaching import query_types

        return query_types(self.case(name))

    def _problem(self, budget: float | None, price: float | None, loss: str, seed: Seed) -> Problem:
        from dsep.design.planning.problem import Problem

        return Problem.of(self.case(), self.clues, budget=budget, price=price, loss=loss, seed=seed)
