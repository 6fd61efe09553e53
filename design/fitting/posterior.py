"""`Posterior` has moved to `dsep.design.studies.posterior`."""

from dsep.design.studies.posterior import Posterior, fit

__all__ = ["Posterior", "fit"]
