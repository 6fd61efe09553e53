"""What bundles, plans and frontiers have in common: how they are laid out, and their provisos."""

from abc import abstractmethod
from collections.abc import Iterator

from dsep.design.planning.greedy import Simulation
from dsep.design.planning.problem import Problem
from dsep.design.value.answers import Answer
from dsep.display import Block
from dsep.results import Result
from dsep.wording import listing, number, percent

PROOF = ("optimal", "bound", "bound_error")
NOTHING_FOUND = "The search found no clues worth looking for."


class Advice(Result):
    """A result that solves a planning `problem`."""

    problem: Problem

    @property
    def answer(self) -> Answer:
        """The answer before any clue."""
        return self.problem.answer

    @abstractmethod
    def conclusion(self) -> Iterator[Block]:
        """What comes before the answer."""

    @abstractmethod
    def particulars(self) -> Iterator[Block]:
        """What comes after it."""

    def blocks(self) -> Iterator[Block]:
        """The conclusion, the answer now, the particulars, and the notes on the answer."""
        yield from self.conclusion()
        yield self.answer.sentence()
        yield from self.answer.details(distribution=False)
        yield from self.particulars()
        yield from self.answer.notes


def unproven(problem: Problem, bound: float, error: float) -> str:
    """What to say of a result from past the exact range."""
    margin = percent(error / problem.loss_now)
    return (
        f"This is not proven optimal: {len(problem.clues):,} candidates have too many evidence "
        f"states to try. Seeing them all would leave an expected {problem.loss} of at least "
        f"{number(bound)}, so no plan can remove more than {percent(problem.learning(bound))}"
        f"{f' (simulated, allowing for three standard errors of {margin})' if error else ''}. "
        "For a proof, lower the budget or list fewer clues."
    )


def simulated(simulation: Simulation) -> Iterator[str]:
    """What to say of figures that are not exact."""
    learning, cost, confident, states = simulation
    errors = [f"{percent(learning)} for the learning"] * (learning > 0)
    errors += [f"{cost:.2g} for the cost"] * (cost > 1e-9)
    errors += [f"{percent(confident)} for the chance of that confidence"] * (confident > 1e-9)
    if errors:
        yield f"Its expected figures are simulated, with a standard error of {listing(errors)}."
    if states:
        yield (
            f"Its chances and answers rest on a sample of {states:,} states of the case. They grow "
            "rougher with each finding, and the learning may be overstated."
        )
