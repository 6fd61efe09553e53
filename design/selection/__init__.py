"""Which cases to study next, for a question about the whole population."""

from dsep.design.selection.options import Option
from dsep.design.selection.select import select_cases
from dsep.design.selection.selection import Selection

__all__ = ["Option", "Selection", "select_cases"]
