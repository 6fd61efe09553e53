"""A case that is in the data counts once."""

import numpy as np
import pytest

from dsep import DsepError
from dsep.design import Model, Study
from dsep.design.data.cases import Cases
from dsep.design.inference.draws import draw_prior
from dsep.design.likelihood.patterns import log_chances

CAUSED = "Y[X=1] > Y[X=0]"


def test_the_only_case_in_the_data_has_the_answer_that_it_had_before_the_fit():
    """With a = λ(M = X) and b = λ(Y = M), the row has the chance p = ab + 1 - b.

    The answer is E[ab] / E[p] = 1/3. Counting the row twice gives E[ab p] / E[p²] = 7/22.
    """
    model = Model("X -> M -> Y").keep("M", "M = X", "00").keep("Y", "Y = M", "11")
    posterior = model.fit(Cases.of("XY", [[1, 1]], names={"Chad": 0}), seed=1, ess=15_000)
    study = posterior.study_of(Study(model, CAUSED, "X==0"), "chad")
    assert (study.title, study.spec.given) == ("Chad", "X==1 & Y==1")
    assert study.answer().value == pytest.approx(1 / 3, abs=0.007)
    assert study.replace(draws=posterior.draws).answer().value == pytest.approx(7 / 22, abs=0.007)


@pytest.mark.parametrize("censored", [[], ["M==0 & Y==1"], ["X==0 & Y==0"]])
@pytest.mark.parametrize("findings", [{}, {"K": 1}])
def test_a_named_case_is_answered_as_a_new_one_after_a_fit_to_the_others(censored, findings):
    model = Model("X -> M -> Y; M -> K", signs="+", prior_weight=1, censored=censored)
    rows = [[1, -1, 1], [0, 1, 1], [1, 1, 0]]
    posterior = model.fit(Cases.of("XMY", rows, names={"Peru": 0}), seed=1, ess=4000)
    study = Study(model, CAUSED, findings=findings)
    named = posterior.study_of(study, "Peru")

    prior, others = draw_prior(model, 100_000, seed=1), Cases.of("XMY", rows[1:])
    entering = " & ".join(["1==1", *(f"!({rule})" for rule in censored)])
    tables = study.replace(given=f"X==1 & Y==1 & {entering}", draws=prior).case().tabulate()
    logs = log_chances(model, others, prior) @ others.counts + tables.log_evidence
    logs -= model.case(given=entering, draws=prior).tabulate().log_evidence
    figures = tables.joint @ tables.values
    error = np.hypot(named.answer().error, prior.error(figures, logs))
    exact = np.average(figures, weights=np.exp(logs))
    assert named.answer().value == pytest.approx(exact, abs=4 * error)


def test_an_unknown_name_is_an_error_that_suggests_the_nearest():
    model = Model("X -> Y")
    posterior = model.fit(Cases.of("XY", [[1, 1]], names={"Malawi": 0}), seed=1)
    with pytest.raises(DsepError, match="Malawi"):
        posterior.study_of(Study(model, CAUSED), "Malavi")
