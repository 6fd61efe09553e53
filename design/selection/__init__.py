"""Which cases to study next, for a question about the whole population."""

from dsep.design.selection.each_case import CaseAnswers, case_answers
from dsep.design.selection.options import Option
from dsep.design.selection.select import select_cases
from dsep.design.selection.selection import Selection

__all__ = ["CaseAnswers", "Option", "Selection", "case_answers", "select_cases"]
