"""Data on many cases: from any file, through `tables`, `header` and `columns`, to `Cases`."""

from dsep.design.data.cases import Cases
from dsep.design.data.examples import example_data
from dsep.design.data.reading import read_cases
from dsep.design.likelihood.patterns import log_chances

__all__ = ["Cases", "example_data", "log_chances", "read_cases"]
