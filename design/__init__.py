"""Beliefs, queries, and the choice of clues. Start from `Model` or `Study`."""

from dsep.design.fitting.convergence import NotConverged
from dsep.design.fitting.estimates import Estimate
from dsep.design.studies.posterior import Posterior
from dsep.design.ranking.ranking import Ranking
from dsep.design.studies.catalogue import examples
from dsep.design.studies.model import Model
from dsep.design.studies.study import Study
from dsep.design.value.answers import Answer
from dsep.design.value.case import ImpossibleEvidence

__all__ = [
    "Answer",
    "Estimate",
    "ImpossibleEvidence",
    "Model",
    "NotConverged",
    "Posterior",
    "Ranking",
    "Study",
    "examples",
]
