"""The four ways to evaluate a model, after chapter 16 of *Integrated Inferences*."""

from dsep.design.checks.comparison import Comparison, compare
from dsep.design.checks.evaluation import Evaluation, check
from dsep.design.checks.independence import check_independencies
from dsep.design.checks.loo import LeaveOneOut, leave_one_out
from dsep.design.checks.predictive import PredictiveChecks, predictive_checks
from dsep.design.checks.statements import IndependenceTests
from dsep.design.checks.theories import TheoryChecks, check_theories
from dsep.design.sensitivity.alternatives import SideBySide, side_by_side
from dsep.design.sensitivity.ranges import Bounds, bounds
from dsep.design.sensitivity.relaxing import Relaxations, relaxations
from dsep.design.sensitivity.sweeps import Sweep, sweep
from dsep.design.sensitivity.tipping import TippingPoints, tipping_points

__all__ = [
    "Bounds",
    "Comparison",
    "Evaluation",
    "IndependenceTests",
    "LeaveOneOut",
    "PredictiveChecks",
    "Relaxations",
    "SideBySide",
    "Sweep",
    "TheoryChecks",
    "TippingPoints",
    "bounds",
    "check",
    "check_independencies",
    "check_theories",
    "compare",
    "leave_one_out",
    "predictive_checks",
    "relaxations",
    "side_by_side",
    "sweep",
    "tipping_points",
]
