"""`dsep cases`: which cases to study next."""

from typing import Annotated

import typer

from dsep.cli.inputs import Inputs, option, study_command
from dsep.cli.output import progress_bar
from dsep.errors import DsepError
from dsep.results import Result

commands = typer.Typer()

WEIGHING = ("look", "add", "budget", "observe", "case_cost", "visit", "visit_cost", "ess")

Counts = list[int] | None
Texts = list[str] | None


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
        Texts, option("--observe", "NAMES", "What to observe in a new case, as X,Y.")
    ] = None,
    case_cost: Annotated[float, typer.Option(help="A new case's cost, beside its nodes'.")] = 0,
    ess: Annotated[
        int | None, option("--ess", "N", "The effective draws to use: more give less error.")
    ] = None,
    visit: Annotated[
        Texts, option("--visit", "NAMES", "Clues to seek together in an old case, as M,P.")
    ] = None,
    visit_cost: Annotated[float, typer.Option(help="An old case's cost, beside its clues'.")] = 0,
    each: Annotated[
        bool, typer.Option("--each", help="List each case's own answer and best clue instead.")
    ] = False,
) -> Result:
    """Rank what to study next, for the query's average over the population.

    By default it weighs seeking each clue in 10 cases of --data against adding 10 new cases.
    """
    from dsep.design.selection import case_answers, select_cases

    inputs.refuse("Cases are chosen for the population, not for a case under study.", "found")
    study = inputs.stated_study()
    read = inputs.data if study.has_rivals else inputs.cases()  # each rival reads its own nodes
    data = inputs.posterior() if inputs.fit else read
    if each:
        inputs.refuse("--each asks about every case in the data, one by one.", "given", *WEIGHING)
        if data is None:
            raise DsepError("--each lists the cases in the data. Add --data FILE, or --fit FILE.")
        with progress_bar("Answering") as progress:
            return case_answers(study, data, seed=inputs.seed, progress=progress)
    if look and not add:
        inputs.refuse("Without --add, there are no new cases.", "observe", "case_cost")

    def names(texts: Texts) -> list[str]:
        parts = ([text] if text in study.case().clues else text.split(",") for text in texts or ())
        return [name.strip() for each in parts for name in each]

    with progress_bar("Weighing") as progress:
        return select_cases(
            study,
            data,
            look=look or None,
            add=add or None,
            budget=budget,
            observe=names(observe),
            case_cost=case_cost,
            visit=names(visit),
            visit_cost=visit_cost,
            ess=ess,
            seed=inputs.seed,
            progress=progress,
        )
