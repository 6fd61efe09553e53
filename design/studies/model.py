"""The public `Model`: a causal model, with all that can be done with one."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, overload

from dsep.design.inference.draws import Draws, draw_prior
from dsep.design.model.causal import CausalModel
from dsep.design.query.variables import Value
from dsep.design.seeds import Seed
from dsep.design.value.answers import Answer, answer
from dsep.design.value.case import ModelCase
from dsep.files import FilePath
from dsep.graph import Names
from dsep.progress import Progress, as_progress

if TYPE_CHECKING:
    import pandas as pd

    from dsep.design.data.reading import Data
    from dsep.design.fitting.estimates import Estimate
    from dsep.design.studies.posterior import Posterior
    from dsep.design.views.chance_tables import ChanceTable
    from dsep.design.views.description import Description
    from dsep.design.views.nodal_types import NodalTypes


class Model(CausalModel):
    """A graph with beliefs. The keywords are those of a study file.

    A model never changes: each `with_` method returns a new one.

    >>> model = Model("X -> M -> Y").with_signs("M", {"X": "+"}).with_signs("Y", {"M": "+"})
    >>> round(model.query("Y[X=1] > Y[X=0]", given="X==1 & Y==1").value, 9)
    0.2
    >>> Model("X -> Y", nodes={"Y": {"cost": 2}}) == Model("X -> Y").with_node("Y", cost=2)
    True
    """

    @classmethod
    def read(cls, path: FilePath) -> Model:
        """The model of a study file."""
        from dsep.design.studies.study import Study

        return Study.read(path).model

    def save(self, path: FilePath, *, overwrite: bool = False) -> None:
        """Write a study file that reads back as an equal model."""
        from dsep.design.studies.study import Study

        Study(self).save(path, overwrite=overwrite)

    def case(
        self, query: str = "1", given: str | None = None, *, draws: Draws | None = None
    ) -> ModelCase:
        """A question about one case, ready to be tabulated."""
        return ModelCase.of(self, query, given, draws=draws)

    def query(self, query: str, given: str | None = None) -> Answer:
        """The expected value of `query` in a case where `given` holds, and its variance."""
        return answer(self.case(query, given))

    def query_prior(
        self, query: str, given: str | None = None, *, draws: int = 4000, seed: Seed = None
    ) -> Estimate:
        """Like `Posterior.query`, before any data: the shares are as uncertain as the prior says.

        >>> round(Model("X -> Y").query_prior("Y[X=1] - Y[X=0]", seed=1).sd, 1)
        0.3
        """
        from dsep.design.fitting.estimates import prior_estimate

        return prior_estimate(self.case(query, given), draws=draws, seed=seed)

    def fit(
        self,
        data: Data,
        *,
        seed: Seed = None,
        ess: int = 1000,
        effort: float = 1,
        progress: Progress | bool = False,
    ) -> Posterior:
        """Learn the shares from many cases: a DataFrame, or a CSV, Excel or Stata file.

        Sampling goes on until R-hat is under 1.01 and the effective sample size reaches `ess`.
        If that would take more than `effort` times the usual limit, it raises `NotConverged`.
        """
        from dsep.design.studies.posterior import fit

        return fit(self, data, seed=seed, ess=ess, effort=effort, progress=as_progress(progress))

    def draw(self, count: int, *, seed: Seed = None, nodes: Names | None = None) -> Draws:
        """Draws of the shares from the prior: of `nodes`, or of every node."""
        return draw_prior(self, count, seed=seed, nodes=nodes)

    def types(self, name: str) -> NodalTypes:
        """A node's types in words, with their shares."""
        from dsep.design.views.nodal_types import nodal_types

        return nodal_types(self, name)

    @overload
    def describe(self) -> Description: ...

    @overload
    def describe(self, node: str) -> ChanceTable: ...

    def describe(self, node: str | None = None) -> Description | ChanceTable:
        """What the beliefs imply for each arrow, node and confound; or one node's chances."""
        from dsep.design.views.chance_tables import chance_table
        from dsep.design.views.description import describe

        return describe(self) if node is None else chance_table(self, node)

    def simulate(
        self,
        cases: int,
        *,
        seed: Seed = None,
        do: Mapping[str, Value] | None = None,
        types: bool = False,
    ) -> pd.DataFrame:
        """Cases drawn from the model, with the nodes in `do` set; `types` adds all that is latent.

        >>> Model("X -> Y").keep("Y", "Y = X").simulate(2, do={"X": 1}).Y.tolist()
        [1, 1]
        """
        from dsep.design.inference.simulation import simulate

        return simulate(self, cases, seed=seed, do=do, types=types).to_frame()

    def to_pgmpy(self, *, thetas: bool = False) -> Any:
        """The model as a pgmpy `DiscreteBayesianNetwork`, with or without its θ nodes."""
        from dsep.design.studies.export import to_pgmpy

        return to_pgmpy(self, thetas=thetas)
