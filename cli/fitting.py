"""`dsep fit`: learn the shares from many cases."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from dsep.cli.inputs import Inputs, study_command
from dsep.cli.output import ForceOption, progress_bar
from dsep.errors import DsepError
from dsep.results import Result

commands = typer.Typer()


@study_command(commands, asks=False)
def fit(
    inputs: Inputs,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Save the fit, for --fit.")
    ] = None,
    ess: Annotated[int, typer.Option(min=1000, help="The effective sample size to reach.")] = 1000,
    effort: Annotated[float, typer.Option(help="Times the usual work before giving up.")] = 1,
    force: ForceOption = False,
) -> Result:
    """Learn the shares from the cases in --data, or show a saved --fit."""
    from dsep.design.studies.fit_file import check_writable

    if output is not None:
        check_writable(output, overwrite=force)  # before the work, not after it
    if (cases := inputs.cases()) is None:
        raise DsepError("Name the cases to fit, as in: dsep fit study.toml --data cases.csv")
    posterior = inputs.posterior() if inputs.fit else None
    model = (posterior or inputs.stated_study()).model  # a saved fit keeps its prior
    if posterior is None or posterior.ess < ess:
        is_format_1 = posterior is not None and posterior.draws.is_format_1
        with progress_bar("Fitting") as progress:
            posterior = model.fit(
                cases, seed=inputs.seed, ess=ess, effort=effort, progress=progress
            )
        posterior = replace(posterior, draws=replace(posterior.draws, is_format_1=is_format_1))
    else:
        inputs.refuse(f"{inputs.fit} has enough draws, and is shown as it is.", "effort", "seed")
    if output is not None:
        posterior.save(output, overwrite=force)
    return posterior
