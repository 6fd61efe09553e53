"""The public `Posterior`: a fit, with all that can be done with one."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from dsep.design.data.reading import Data
from dsep.design.fitting import fit as fitting
from dsep.design.fitting.convergence import MIN_ESS
from dsep.design.fitting.estimates import Estimate
from dsep.design.fitting.fit import Fit
from dsep.design.fitting.priors import fitted_nodes
from dsep.design.inference.draws import dirichlet
from dsep.design.seeds import Seed
from dsep.design.studies.fit_file import read_fit, write_fit
from dsep.design.studies.model import Model
from dsep.display import SHOWN_ROWS, Block, Table
from dsep.errors import DsepError
from dsep.files import FilePath
from dsep.progress import Progress, as_progress, quietly
from dsep.results import Result, Row
from dsep.wording import counted, number

if TYPE_CHECKING:
    from dsep.design.checks.loo import LeaveOneOut


class NodeFit(NamedTuple):
    """The cases that show a node, beside the cases that its prior is worth."""

    node: str
    label: str
    observed: int
    prior_weight: float
    shares: str


@dataclass(frozen=True, repr=False, eq=False)
class Posterior(Fit, Result):
    """What a model believes after seeing many cases: joint `draws` of all its shares.

    >>> import pandas as pd
    >>> cases = pd.DataFrame({"X": [0, 1], "Y": [0, 1], "count": [20, 20]})
    >>> posterior = Model("X -> Y").fit(cases, seed=1)
    >>> round(posterior.query("Y[X=1] - Y[X=0]").mean, 1)
    0.9
    """

    model: Model
    row_type = NodeFit

    @classmethod
    def of(cls, fit: Fit) -> Posterior:
        """A plain fit, as users hold it."""
        return cls(**vars(fit))

    @classmethod
    def read(cls, path: FilePath) -> Posterior:
        """Open a saved fit."""
        return cls.of(read_fit(path))

    def save(self, path: FilePath, *, overwrite: bool = False) -> None:
        """Write the model, the data and the draws to one file. It may replace an earlier fit."""
        write_fit(self, path, overwrite=overwrite)

    def query(self, query: str, given: str | None = None) -> Estimate:
        """The query's average over cases where `given` holds, and its answer for one new case."""
        return self.estimate(self.model.case(query, given))

    def loo(
        self, *, refit: bool = False, seed: Seed = None, progress: Progress | bool = quietly
    ) -> LeaveOneOut:
        """How well the model predicts each case from the others."""
        from dsep.design.checks.loo import leave_one_out

        return leave_one_out(self, refit=refit, seed=seed, progress=as_progress(progress))

    def to_arviz(self) -> dict[str, Any]:
        """The arguments with which `arviz.from_dict(**...)` makes its data set of the draws."""
        arrays, dims, coords = {}, {}, dict[str, list[str]]()
        for name, shares in self.draws.shares.items():
            node, variable = self.model.nodes[name], f"lambda_{name}"
            shares, axes = shares[..., node.beliefs.reported], node.beliefs.axes()
            dims[variable] = [*(f"theta_{other}" for other in node.earlier), *axes]
            coords |= axes
            arrays[variable] = shares.reshape(self.chains, -1, *shares.shape[1:])
        return {"data": {"posterior": arrays}, "dims": dims, "coords": coords}

    def records(self) -> Iterator[NodeFit]:
        """One row a node. A confounded one has several Dirichlets, whose weights add."""
        nodes, gaps, total = self.model.nodes, self.cases.gaps(), self.cases.total
        fitted = set(fitted_nodes(self.model, self.cases))
        for name, node in nodes.items():
            alpha = dirichlet(nodes, name) if node.earlier else None
            weight = node.prior_weight if alpha is None else float(alpha.sum())
            drawn = "prior" if name in self.draws.shares else "held fixed"
            shares = "fitted" if name in fitted else drawn
            yield NodeFit(
                name, node.spec.label or name, total - gaps.get(name, total), weight, shares
            )

    def summary(self) -> Row:
        """The size of the data and of the sample, and how well the chains converged."""
        return {
            "cases": self.cases.total,
            "patterns": len(self.cases.patterns),
            "draws": self.draws.count,
            "chains": self.chains,
            "rhat": self.rhat,
            "ess": self.ess,
            "notes": (*self.cases.notes, *self._prior_notes()),
        }

    def sentence(self) -> str:
        """What was fitted, and how well."""
        return (
            f"Fitted to {counted(self.cases.total, 'case')}: {counted(self.draws.count, 'draw')} "
            f"from {self.chains} chains, with R-hat at most {self.rhat:.3f} and an effective "
            f"sample size of at least {number(self.ess)}."
        )

    def caveat(self) -> str:
        """What to say beside any result that was computed from these draws."""
        return (
            f"The shares were fitted to {counted(self.cases.total, 'case')}. The figures average "
            f"over {counted(self.draws.count, 'draw')}, so each has a Monte Carlo error."
        )

    def blocks(self) -> Iterator[Block]:
        """The fit in a sentence, how the data were read, and each node's data beside its prior."""
        yield self.sentence()
        yield from self.cases.notes
        yield from self._prior_notes()
        rows = [(self.model.nodes[row.node].title, *row[2:]) for row in self.records()]
        headers = ("node", "cases observed", "prior weight", "shares")
        yield Table(headers, rows[:SHOWN_ROWS], len(rows[SHOWN_ROWS:]))

    def _prior_notes(self) -> Iterator[str]:
        """What the prior rests on that the study may not have said."""
        if self.draws.is_format_1 and self.model.spec.alpha == 1:
            yield "This saved fit keeps the prior that it was made with, which is alpha = 1."
        for name, node in self.model.nodes.items():
            for other in node.earlier:
                said = f"{other} <-> {name} gives {name} its own shares for each type of {other}."
                if other not in self.model.graph.ancestors([name]):
                    said += (
                        " The other way round is another prior, and can give another answer: "
                        f"for that, write order = {json.dumps([name, other], ensure_ascii=False)}."
                    )
                yield said


def fit(
    model: Model,
    data: Data,
    *,
    seed: Seed = None,
    ess: int = MIN_ESS,
    effort: float = 1,
    progress: Progress | bool = quietly,
) -> Posterior:
    """Check the options, and fit. See `Model.fit`."""
    if not ess >= MIN_ESS:
        raise DsepError(f"ess must be at least {MIN_ESS:,}: fewer draws are not to be trusted.")
    if not 0 < effort <= 1e6:
        raise DsepError("effort must be above 0, and at most a million. The default is 1.")
    return Posterior.of(
        fitting.fit(model, data, seed=seed, ess=ess, effort=effort, progress=progress)
    )
