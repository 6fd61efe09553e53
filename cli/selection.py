"""`dsep cases`: which cases to study next."""

from typing import Annotated

import typer

from dsep.cli.inputs import Inputs, option, study_command
from dsep.cli.output import progress_bar
from dsep.results import Result

commands = typer.Typer()

Counts = list[int] | None


@study_command(commands, one_case=False)
def cases(
    inputs: Inputs,
    look: Annotated[
        Counts, option("--look", "N", "Seek a clue in N old cases; repeatable.")
    ] = None,
    add: Annotated[Counts, option("--add", "N", "Add N new cases; repeatable.")] = None,
    budget: Annotated[
        float | None, option("--budget", "COST", "Spend this much on each option instead.")
    ] = None,
    observe: Annotated[
        list[str] | None, option("--observe", "NAMES", "What to observe in a new case, as X,Y.")
    ] = None,
    case_cost: Annotated[float, typer.Option(help="A new case's cost, beside its nodes'.")] = 0,
    ess: Annotated[
        int | None, option("--ess", "N", "The effective draws to use: more give less error.")
    ] = None,
) -> Result:
    """Rank what to study next, for the query's average over the population.

    By default it weighs seeking each clue in 10 cases of --data against adding 10 new cases.
    """
    from dsep.design.selection import select_cases

    inputs.refuse("Cases are chosen for the population, not for a case under study.", "found")
    if look and not add:
        inputs.refuse("Without --add, there are no new cases.", "observe", "case_cost")
    study = inputs.stated_study()
    texts = ([text] if text in study.model.graph else text.split(",") for text in observe or ())
    with progress_bar("Weighing") as progress:
        return select_cases(
            study,
            inputs.posterior() if inputs.fit else inputs.cases(),
            look=look or None,
            add=add or None,
            budget=budget,
            observe=[name.strip() for names in texts for name in names],
            case_cost=case_cost,
            ess=ess,
            seed=inputs.seed,
            progress=progress,
        )
