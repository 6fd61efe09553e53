"""The running example of chapter 16, with data of our own."""

from functools import cache

from dsep.design import Model, Study

STRONG = Model("X -> M -> Y")
WEAK = Model("X -> M -> Y <- X")
ATTRIBUTION = Study(STRONG, "Y[X=1] > Y[X=0]", "X==1 & Y==1")


@cache
def direct_effect():
    """X raises Y by 0.4 on average, and never through M."""
    truth = Model("X -> Y; M").with_shares("Y", {"01": 0.5, "10": 0.1})
    return truth.simulate(200, seed=3)


@cache
def mediated():
    truth = STRONG.with_shares("M", {"01": 0.6}).with_shares("Y", {"01": 0.6})
    return truth.simulate(200, seed=3)
