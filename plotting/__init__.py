"""Figures and the HTML report. Nothing here needs pyplot, or changes matplotlib's settings."""

from dsep.plotting.clues import draw_table, draw_verdicts
from dsep.plotting.dispatch import plot
from dsep.plotting.families import draw_census, draw_family
from dsep.plotting.graphs import draw_graph
from dsep.plotting.saving import inline_svg, save
from dsep.plotting.sheets import Sheet, draw_sheet

__all__ = [
    "Sheet",
    "draw_census",
    "draw_family",
    "draw_graph",
    "draw_sheet",
    "draw_table",
    "draw_verdicts",
    "inline_svg",
    "plot",
    "save",
]
