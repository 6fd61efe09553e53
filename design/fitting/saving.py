"""Saving has moved to `dsep.design.studies.fit_file`."""

from dsep.design.studies.fit_file import check_writable

__all__ = ["check_writable"]
