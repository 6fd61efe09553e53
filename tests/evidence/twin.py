"""Evidence taken literally: list every causal type, every informant's state and every report."""

from itertools import product

import numpy as np
from hypothesis import strategies as st

from dsep.design import Study, strategies
from dsep.design.query.binding import read_statement
from tests.oracle import Enumeration, mean_and_variance

RATES = st.sampled_from([0.1, 0.35, 0.6, 0.9])


@st.composite
def studies_with_items(draw, most=4):
    """Items about random statements and each other, with trips, informants and a finding."""
    study = draw(strategies.studies(max_nodes=4, max_causal_types=500))
    items = {}
    for number in range(draw(st.integers(1, most))):
        statements = strategies.statements(study.model).map("({}) == 1".format)
        items[f"e{number}"] = {
            "about": draw(statements | st.sampled_from(list(items)) if items else statements),
            "sensitivity": draw(RATES),
            "false_positive": draw(RATES),
            "availability": draw(st.sampled_from([1, 0.5])),
            "cost": draw(st.sampled_from([1, 0, 2])),
            "trip": draw(st.sampled_from([None, "far"])),
            "informant": draw(st.sampled_from([None, "clerk"])),
        }
    return Study(
        study.model,
        study.spec.query,
        study.spec.given,
        evidence=items,
        trips={"far": {"cost": 1.5}},
        informants={"clerk": {"reliability": draw(RATES), "otherwise": draw(RATES)}},
        findings=draw(st.dictionaries(st.sampled_from(list(items)), st.integers(0, 1), max_size=2)),
        clues=list(items),
    )


class Reports:
    """`joint[causal type, content of each item...]`, jointly with all that is known."""

    def __init__(self, study):
        self.study, self.items = study, study.spec.evidence
        types, case = Enumeration(study.model), study.replace(findings=None).case()
        self.values, weights = types.value(case.query), types.weights(case.evidence)
        clerk = study.spec.informants["clerk"]
        self.joint = np.zeros((len(weights), *[2] * len(self.items)))
        for reliable, *contents in product((0, 1), repeat=1 + len(self.items)):
            said = dict(zip(self.items, contents, strict=True))
            chance = weights * (clerk.reliability if reliable else 1 - clerk.reliability)
            for name, item in self.items.items():
                truth = said.get(item.about)
                if truth is None:
                    truth = types.value(read_statement(item.about, study.model.variables))
                yes = np.where(truth, item.sensitivity, item.false_positive)
                yes = clerk.otherwise if item.informant and not reliable else yes
                chance = chance * (yes if said[name] else 1 - yes)
            if all(said[name] == found for name, found in study.findings.items()):
                self.joint[:, *contents] += chance

    def weights(self, findings):
        """Each causal type's chance jointly with these further findings."""
        table = self.joint[:, *(findings.get(name, slice(None)) for name in self.items)]
        return table.reshape(len(table), -1).sum(axis=1)

    def answer(self, findings=()):
        return mean_and_variance(self.values, self.weights(dict(findings)))

    def expected_variance(self, clues):
        total = 0.0
        for reports in product((0, 1, None), repeat=len(clues)):
            pairs = list(zip(clues, reports, strict=True))
            seen = {clue: report for clue, report in pairs if report is not None}
            rates = [(self.items[clue].availability, clue in seen) for clue in clues]
            chance = np.prod([rate if is_seen else 1 - rate for rate, is_seen in rates])
            if (weight := self.weights(seen).sum()) and chance:
                total += chance * weight * self.answer(seen)[1]
        return total / self.joint.sum()
