"""What the data show of a `sought_when`: a clue is sought only where its rule is seen to hold."""

from __future__ import annotations

import math
from collections.abc import Mapping
from itertools import product

import numpy as np

from dsep.design.arrays import Flags, Integers
from dsep.design.data.cases import UNSEEN, Cases, group_rows
from dsep.design.model.causal import CausalModel
from dsep.design.query.expressions import Expression, holds, mentioned
from dsep.design.query.variables import Variable
from dsep.errors import DsepError, at
from dsep.wording import counted, listing

MAX_COMPLETIONS = 4096
"""With more ways than this to fill in a case's gaps, a rule counts as unsettled there."""


def settled(
    rule: Expression, seen: Mapping[str, Integers], variables: Mapping[str, Variable], rows: int
) -> tuple[Flags, Flags]:
    """The rows in which `rule` is true, and those in which it is false, whatever is unseen."""
    names = sorted(mentioned(rule))
    columns = [seen.get(name, np.full(rows, UNSEEN)) for name in names]
    levels = np.array(columns, dtype=np.int16).reshape(len(names), rows).T
    first, which = group_rows(levels)
    verdicts = np.zeros((len(first), 2), dtype=bool)
    for place, row in enumerate(levels[first].tolist()):
        options = [
            range(variables[name].size) if level == UNSEEN else [level]
            for name, level in zip(names, row, strict=True)
        ]
        if math.prod(map(len, options)) <= MAX_COMPLETIONS:
            filled = dict(zip(names, np.array(list(product(*options))).T, strict=True))
            truths = holds(rule, filled, variables)
            verdicts[place] = truths.all(), not truths.any()
    return verdicts[which, 0], verdicts[which, 1]


def check_seeking(model: CausalModel, cases: Cases, *, ignorable: bool) -> None:
    """Refuse data that break a rule and, if the gaps must be `ignorable`, those that may."""
    columns = dict(zip(cases.nodes, cases.patterns.T, strict=True))
    for name, column in columns.items():
        if (rule := model.nodes[name].sought_when) is None:
            continue
        is_true, is_false = settled(rule, columns, model.variables, len(column))
        shown = cases.counts * (column != UNSEEN)
        with at(f"nodes.{name}.sought_when"):
            if stray := int(shown @ is_false):
                raise DsepError(
                    f"The data have {name} in {counted(stray, 'case')} where this is false. "
                    "Correct the rule or the data, or remove the rule to have it inferred."
                )
            if ignorable and name in mentioned(rule) and shown.sum() < cases.total:
                raise DsepError(
                    f"A gap in {name} then says something of its value, which a fit would miss. "
                    "Write in the values that the gaps stand for, and remove the rule."
                )
            if ignorable and (unsure := int(shown @ ~is_true)):
                raise DsepError(
                    f"The data have {name} in {counted(unsure, 'case')} where they do not show "
                    f"that this holds. Correct or fill in {listing(sorted(mentioned(rule)))} "
                    "there, or remove the rule."
                )
