"""Rival hypotheses, with no graph.

Three explanations of why a junta gave up power, and the chance of each piece of evidence under
each. Two findings are in. They move the weights, and the weights say what to look for next.
"""

from dsep.design import Study
from dsep.gallery import Shown, beside, run
from dsep.plotting import plot


def example() -> Shown:
    """Weigh the theories by the findings, and rank the evidence that is left."""
    study = Study.read(beside("rivals.toml")).replace(findings={"reserves": 1, "purge": 0})
    yield study.rank()
    yield plot(study.answer())


if __name__ == "__main__":
    run(example)
