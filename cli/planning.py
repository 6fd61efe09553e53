"""Commands that choose what evidence to seek, and weigh what has been found."""

from enum import StrEnum
from functools import partial
from typing import Annotated

import typer

from dsep.cli.inputs import Inputs, option, study_command
from dsep.cli.output import progress_bar
from dsep.results import Result

commands = typer.Typer()

SizeOption = Annotated[int | None, option("--size", "K", "Also compare sets of up to K clues.")]
BudgetOption = Annotated[float | None, option("--budget", "COST", "The most that may be spent.")]
PriceOption = Annotated[
    float | None, option("--price", "COST", "What removing all uncertainty would be worth.")
]
UntilOption = Annotated[
    float | None, option("--until", "CHANCE", "Stop once this sure of the answer, as in 0.85.")
]
LossOption = Annotated[
    str, option("--loss", "NAME", "What to reduce: variance (the default), entropy or error.")
]


class View(StrEnum):
    """What `dsep trace` can show."""

    BELIEFS = "beliefs"
    CONFIDENCE = "confidence"
    CEILING = "ceiling"
    PROBATIVE = "probative"
    TYPES = "types"
    AMBIGUITIES = "ambiguities"
    UPDATE = "update"
    QUERY_TYPES = "query-types"


@study_command(commands)
def rank(
    inputs: Inputs,
    size: SizeOption = None,
    budget: BudgetOption = None,
    loss: LossOption = "variance",
) -> Result:
    """Rank the clues by how much each is expected to teach.

    With --budget and no --size, every set of clues that the budget buys is ranked.
    """
    study = inputs.study()
    with progress_bar("Ranking") as progress:
        return study.rank(size, budget=budget, loss=loss, progress=progress)


@study_command(commands)
def plan(
    inputs: Inputs,
    budget: BudgetOption = None,
    price: PriceOption = None,
    until: UntilOption = None,
    loss: LossOption = "variance",
    bundle: Annotated[
        bool, typer.Option("--bundle", help="Give the best fixed list of clues instead.")
    ] = False,
    frontier: Annotated[
        bool, typer.Option("--frontier", help="List the best plans at every expected cost.")
    ] = False,
) -> Result:
    """Say what to look for first, what next after each finding, and when to stop.

    Once findings come in, pass them with --found, and the budget that is left.
    """
    if frontier:
        inputs.refuse("--frontier lists plans at every expected cost.", "bundle", "price", "until")
    if bundle:
        inputs.refuse("A fixed list is looked for whatever turns up, so it cannot stop.", "until")
    study = inputs.study()
    with progress_bar("Planning") as progress:
        if frontier:
            return study.frontier(budget, loss=loss, seed=inputs.seed, progress=progress)
        search = study.best_bundle if bundle else partial(study.plan, until=until)
        return search(budget, price=price, loss=loss, seed=inputs.seed, progress=progress)


@study_command(commands)
def trace(
    inputs: Inputs,
    view: Annotated[
        View, typer.Option(case_sensitive=False, help="The last four list the causal types.")
    ] = View.BELIEFS,
    threshold: Annotated[
        float, typer.Option(metavar="RATIO", help="The likelihood ratio that counts as decisive.")
    ] = 10,
) -> Result:
    """Show the belief after each finding, and each clue's probative value and classic test."""
    if view not in (View.BELIEFS, View.PROBATIVE):
        inputs.refuse(f"The view {view} names no classic tests.", "threshold")
    study = inputs.study()
    match view:
        case View.CONFIDENCE:
            return study.trace().confidence
        case View.CEILING:
            return study.trace().ceiling
        case View.PROBATIVE:
            return study.probative_values(threshold=threshold)
        case View.TYPES:
            return study.causal_types()
        case View.AMBIGUITIES | View.UPDATE:
            return study.ambiguities(updated=view is View.UPDATE)
        case View.QUERY_TYPES:
            return study.query_types()
    return study.trace(threshold=threshold)


@study_command(commands)
def robustness(
    inputs: Inputs,
    size: SizeOption = None,
    budget: BudgetOption = None,
    loss: LossOption = "variance",
    draws: Annotated[
        int | None, option("--draws", "N", "How many draws; by default, 1,000 or more.")
    ] = None,
) -> Result:
    """Say how often each clue is best over draws of the shares, and the regret of the advice."""
    study = inputs.study()
    with progress_bar("Ranking each draw") as progress:
        return study.robustness(
            size,
            budget=budget,
            loss=loss,
            draws=draws,
            seed=inputs.seed,
            progress=progress,
        )
