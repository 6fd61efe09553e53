"""Figures and reports. Nothing here needs pyplot, or changes matplotlib's settings."""

from importlib import import_module
from typing import TYPE_CHECKING

from dsep.plotting import effects  # noqa: F401  (registers its figures)
from dsep.plotting.annotations import Item
from dsep.plotting.clues import draw_table, draw_verdicts
from dsep.plotting.dispatch import plot
from dsep.plotting.families import draw_census, draw_family
from dsep.plotting.graphs import draw_graph
from dsep.plotting.independencies import draw_independencies
from dsep.plotting.saving import check_savable, inline_svg, save
from dsep.plotting.sheets import Sheet, draw_sheet

if TYPE_CHECKING:
    from dsep.plotting.report import report_html, write_report
    from dsep.plotting.results.ranking import draw_findings, draw_learning
    from dsep.plotting.results.studies import draw_model, draw_study
else:
    # These need `dsep.design`, which drawing a graph should not have to load.
    _HOMES = {
        **dict.fromkeys(["draw_findings", "draw_learning"], "results.ranking"),
        **dict.fromkeys(["draw_model", "draw_study"], "results.studies"),
        **dict.fromkeys(["report_html", "write_report"], "report"),
    }

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'dsep.plotting' has no attribute {name!r}")
        return getattr(import_module(f"dsep.plotting.{_HOMES[name]}"), name)


__all__ = [
    "Item",
    "Sheet",
    "check_savable",
    "draw_census",
    "draw_family",
    "draw_findings",
    "draw_graph",
    "draw_independencies",
    "draw_learning",
    "draw_model",
    "draw_sheet",
    "draw_study",
    "draw_table",
    "draw_verdicts",
    "inline_svg",
    "plot",
    "report_html",
    "save",
    "write_report",
]
