"""Studies for reports, and pages without figures, which are quick to make."""

from functools import cache
from pathlib import Path

from dsep.design import Study
from dsep.design.reporting.report import compile_report
from dsep.design.reporting.writing.page import page

EVIDENCE = Path(__file__).parents[1] / "reference" / "evidence"

PARK = """\
# Did our brief matter?
title = "The park levy"
graph = "Group -> Brief -> Board -> Fee; Pressure -> Fee"
query = "Fee[Group=1] > Fee[Group=0]"
given = "Group==1 & Fee==1"

[nodes]
Group = { label = "Advocacy group" }
Brief = { label = "Board briefed", chances = { "Group==0" = 0.1, "Group==1" = 0.8 } }
Board = { label = "Board persuaded", chances = { "Brief==0" = 0.2, "Brief==1" = 0.7 } }
Pressure = { label = "Budget pressure", chances = 0.4 }  # a guess
Fee = { label = "Fee raised", leak = 0.05, strengths = { Board = 0.8, Pressure = 0.5 } }

[evidence.minutes]
label = "Minutes cite the brief"
about = "Board[Brief=1] > Board[Brief=0]"
sensitivity = 0.6
false_positive = 0.05
availability = 0.8
trip = "town"

[evidence]
said = { about = "Brief", sensitivity = 0.9, false_positive = 0.1, informant = "clerk" }
heard = { about = "Board", sensitivity = 0.8, false_positive = 0.2, informant = "clerk" }
accounts = { about = "Pressure", sensitivity = 0.95, false_positive = 0.05, trip = "town" }
press = { about = "accounts", sensitivity = 0.6, false_positive = 0.1, cost = 0.5 }

[trips.town]
cost = 2

[informants.clerk]
label = "The board's clerk"
reliability = 0.7
"""


def park(**keys):
    return Study.parse(PARK, **keys)


@cache
def reference(name):
    return Study.read(EVIDENCE / f"{name}.toml")


def bare_page(study, file, **options):
    file.write_text(page(compile_report(study, **options)), encoding="utf-8")
    return file
