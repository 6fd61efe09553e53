"""A field guide as the JSON that the page's script reads. `advice.js` declares the same keys."""

import hashlib
import json
import math
from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from dsep.design.query.variables import Value
from dsep.design.reporting.guide import Guide
from dsep.design.reporting.registration import data_in_brief
from dsep.design.reporting.report import Report
from dsep.design.reporting.words import Words
from dsep.design.value.linked import LinkedStates
from dsep.design.value.sets import ceiling

ZERO = 40
"""A list of small numbers is a string, in which 0 is the character with this code."""


def guide_data(guide: Guide, report: Report) -> dict[str, Any]:
    """The states, each clue's chances in them, and the advice that is known beforehand."""
    problem, words = guide.plan.problem, Words(report.study)
    case, clues = problem.case, []
    codes: dict[tuple[str, Value], int] = {}
    for place, name in enumerate(guide.clues):
        clue, findings = case.clues[name], {}
        for found in words.options(name):
            is_value = found in clue.variable.values
            findings[literal(found)] = {
                "code": codes.setdefault((name, found), len(codes)),
                "level": clue.variable.level(found) if is_value else None,
                "claim": words.claim(name, [found]),
            }
        clues.append(
            {
                "place": place,
                "name": name,
                "title": clue.title,
                "cost": clue.cost,
                "trips": [[trip.name, trip.cost] for trip in case.trips(name)],
                "findings": findings,
            }
        )
    foreseen = defaultdict(list)
    for findings_so_far, following in guide.next.items():
        foreseen[following].append(_coded(sorted(map(codes.__getitem__, findings_so_far))))
    terms = {
        "budget": _finite(problem.budget),
        "ceiling": _finite(ceiling(problem.budget)),
        "rate": problem.rate if problem.price else 1e300,
        "until": problem.until,
        "loss": problem.loss,
    }
    identity = json.dumps([report.text.whole, data_in_brief(report.learned), terms])
    names = guide.scale.names
    return {
        "id": hashlib.sha256(identity.encode()).hexdigest()[:32],
        **terms,
        "values": guide.scale.values.tolist(),
        "names": names and [words.title(n) if case.text == "theory" else n for n in names],
        "given": words.given(case),
        "isSampled": guide.sample_size > 0,
        "trees": [_tree(each, guide.clues) for each in guide.states],
        "clues": clues,
        "foreseen": [[following, " ".join(keys)] for following, keys in foreseen.items()],
    }


def _tree(states: LinkedStates, clues: Iterable[str]) -> dict[str, Any]:
    """Clues that have the same subject share one column of rows."""
    columns: dict[str, int] = {}
    readings = {}
    for clue, (group, (rows, table, _)) in states.readings.items():
        column = columns.setdefault(_coded(rows.tolist()), len(columns))
        readings[clue] = {"group": group, "column": column, "table": table.tolist()}
    groups = [
        {
            "weights": b64encode(group.weights.astype("<f8").tobytes()).decode(),
            "above": group.above,
            "links": _coded(group.links.tolist()),
            "linksAbove": _coded(group.links_above.tolist()),
        }
        for group in states.groups
    ]
    return {
        "chance": states.chance,
        "asked": _coded(states.asked.tolist()),
        "groups": groups,
        "columns": list(columns),
        "readings": list(map(readings.get, clues)),
    }


def literal(found: Value) -> str:
    """A finding as a study file spells it."""
    return json.dumps(found, ensure_ascii=False).replace("\x7f", "\\u007f")


def _coded(numbers: Iterable[int]) -> str:
    return "".join([chr(ZERO + each) for each in numbers])


def _finite(amount: float) -> float | None:
    return amount if math.isfinite(amount) else None
