"""Every name that `dsep.design` offers."""

from dsep.design.checks.comparison import Comparison
from dsep.design.checks.evaluation import Evaluation
from dsep.design.checks.loo import LeaveOneOut
from dsep.design.checks.predictive import PredictiveChecks
from dsep.design.checks.statements import IndependenceTests
from dsep.design.checks.theories import TheoryChecks
from dsep.design.fitting.convergence import NotConverged
from dsep.design.fitting.estimates import Estimate, Estimates
from dsep.design.inference.draws import Draws
from dsep.design.inference.simulation import Simulation
from dsep.design.planning.bundles import Bundle
from dsep.design.planning.frontier import Frontier
from dsep.design.planning.plans import Plan
from dsep.design.planning.states import EvidenceStates
from dsep.design.ranking.ranking import Ranking
from dsep.design.ranking.robustness import Robustness
from dsep.design.reporting.changes import Changes
from dsep.design.reporting.plan_robustness import PlanRobustness
from dsep.design.reporting.registration import Registration, register
from dsep.design.selection.each_case import CaseAnswers
from dsep.design.selection.selection import Selection
from dsep.design.sensitivity.alternatives import SideBySide
from dsep.design.sensitivity.ranges import Bounds
from dsep.design.sensitivity.relaxing import Relaxations
from dsep.design.sensitivity.sweeps import Sweep
from dsep.design.sensitivity.tipping import TippingPoints
from dsep.design.studies.catalogue import Catalogue, examples
from dsep.design.studies.families import FamilyRanking, family_study, rank_family
from dsep.design.studies.model import Model
from dsep.design.studies.posterior import Posterior
from dsep.design.studies.study import Study
from dsep.design.tracing.ceiling import Ceiling
from dsep.design.tracing.confidence import Confidence
from dsep.design.tracing.probative import ProbativeValues
from dsep.design.tracing.teaching import TypeTable
from dsep.design.tracing.trace import Trace
from dsep.design.value.answers import Answer, Answers
from dsep.design.value.case import ImpossibleEvidence
from dsep.design.value.rivals import RivalScreen
from dsep.design.value.standings import Standings
from dsep.design.views.by_theory import ByTheory
from dsep.design.views.chance_tables import ChanceTable
from dsep.design.views.description import Description
from dsep.design.views.nodal_types import NodalTypes

__all__ = [
    "Answer",
    "Answers",
    "Bounds",
    "Bundle",
    "ByTheory",
    "CaseAnswers",
    "Catalogue",
    "Ceiling",
    "ChanceTable",
    "Changes",
    "Comparison",
    "Confidence",
    "Description",
    "Draws",
    "Estimate",
    "Estimates",
    "Evaluation",
    "EvidenceStates",
    "FamilyRanking",
    "Frontier",
    "ImpossibleEvidence",
    "IndependenceTests",
    "LeaveOneOut",
    "Model",
    "NodalTypes",
    "NotConverged",
    "Plan",
    "PlanRobustness",
    "Posterior",
    "PredictiveChecks",
    "ProbativeValues",
    "Ranking",
    "Registration",
    "Relaxations",
    "RivalScreen",
    "Robustness",
    "Selection",
    "SideBySide",
    "Simulation",
    "Standings",
    "Study",
    "Sweep",
    "TheoryChecks",
    "TippingPoints",
    "Trace",
    "TypeTable",
    "examples",
    "family_study",
    "rank_family",
    "register",
]
