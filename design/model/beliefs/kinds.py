"""The kinds of belief by name, for the modules that have yet to go through `Beliefs`."""

from dsep.design.model.beliefs.base import MAX_DRAWN
from dsep.design.model.beliefs.listed import Listed
from dsep.design.model.beliefs.strengths import Strengths as NoisyOr
from dsep.design.model.beliefs.unlisted import Unlisted

__all__ = ["MAX_DRAWN", "Listed", "NoisyOr", "Unlisted"]
