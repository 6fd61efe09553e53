"""Figures and the HTML report. Nothing here needs pyplot, or changes matplotlib's settings."""

from dsep.plotting.dispatch import plot
from dsep.plotting.graphs import draw_graph
from dsep.plotting.saving import inline_svg, save
from dsep.plotting.sheets import Sheet, draw_sheet

__all__ = ["Sheet", "draw_graph", "draw_sheet", "inline_svg", "plot", "save"]
