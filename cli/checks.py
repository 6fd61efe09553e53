"""`dsep check`, `dsep compare` and `dsep sensitivity`: is the model fit to give advice?"""

import re
from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from dsep.cli.inputs import Inputs, option, study_command
from dsep.cli.output import progress_bar
from dsep.errors import DsepError, at
from dsep.results import Result

if TYPE_CHECKING:
    from dsep.design.sensitivity.rivals import Alternative

commands = typer.Typer()

ONE_CASE = ("query", "given", "found")
MAX_STEPS = 1_000_000
SHARE = r"\s*(\d+(?:\.\d+)?|\.\d+)\s*"

Texts = list[str] | None
AgainstOption = Annotated[
    Texts, option("--against", "MODEL", "A rival: a study file, or another graph; repeatable.")
]
MostOption = Annotated[int | None, option("--most", "N", "How many relaxations to try.")]


class Strategy(StrEnum):
    """The checks that can be run alone."""

    INDEPENDENCE = "independence"
    PREDICTIVE = "predictive"
    LOO = "loo"


@study_command(commands, one_case=False)
def check(
    inputs: Inputs,
    against: AgainstOption = None,
    only: Annotated[
        Strategy | None, typer.Option(case_sensitive=False, help="Run this check alone.")
    ] = None,
    statement: Annotated[
        Texts, option("--statement", "TEXT", 'Test only this, as "Y _||_ X | M"; repeatable.')
    ] = None,
    level: Annotated[float, typer.Option(help="The chance of a false alarm.")] = 0.05,
    most: MostOption = None,
) -> Result:
    """Check a model against data: independencies, fit, prediction and sensitivity."""
    from dsep.design import checks

    study, seed = inputs.stated_study(), inputs.seed
    if (cases := inputs.cases()) is None:
        raise DsepError(
            "A model is checked against data. Add --data FILE; without data, try dsep sensitivity."
        )
    if statement and only not in (None, Strategy.INDEPENDENCE):
        raise DsepError(f"--statement tests an independence. Leave out --only {only}.")
    if only or statement:
        inputs.refuse("These belong to the whole check.", "against", "most", *ONE_CASE)
    if only is Strategy.LOO:
        inputs.refuse("Leave-one-out is no test, and has no level.", "level")
    if against:
        inputs.refuse("Named rivals take the place of relaxations.", "most")
    posterior = (
        inputs.posterior() if inputs.fit or only in (Strategy.PREDICTIVE, Strategy.LOO) else None
    )
    with progress_bar("Checking") as progress:
        if statement or only is Strategy.INDEPENDENCE:
            return checks.check_independencies(
                study.model, cases, statements=statement, level=level, seed=seed, progress=progress
            )
        if posterior and only is Strategy.PREDICTIVE:
            return checks.predictive_checks(posterior, level=level, seed=seed, progress=progress)
        if posterior and only is Strategy.LOO:
            return checks.leave_one_out(posterior, progress=progress)
        rivals, data = _rivals(inputs, against or ()), posterior or inputs.data or cases
        return checks.check(
            study, data, rivals=rivals, level=level, most=most, seed=seed, progress=progress
        )


@study_command(commands, one_case=False)
def compare(
    inputs: Inputs,
    others: Annotated[
        Texts, typer.Argument(metavar="[RIVAL]...", help="More study files.", show_default=False)
    ] = None,
    against: AgainstOption = None,
) -> Result:
    """Rank models by how well each predicts the cases left out.

    Without data, set their answers and best clues side by side.
    """
    from dsep.design import checks

    if not (rivals := [*(others or ()), *(against or ())]):
        raise DsepError(
            "Name a second model: another study file, or --against GRAPH. dsep check compares a "
            "model with its nearest relaxations."
        )
    models = _models(inputs, rivals)
    if inputs.data is None and inputs.fit is None:
        return checks.side_by_side(inputs.stated_study(), models)
    inputs.refuse("With data, models are ranked by how they predict, not by any query.", *ONE_CASE)
    with progress_bar("Comparing") as progress:
        return checks.compare(models, inputs.data, seed=inputs.seed, progress=progress)


@study_command(commands, one_case=False)
def sensitivity(
    inputs: Inputs,
    vary: Annotated[
        Texts, option("--vary", "SHARE", 'Sweep a share, as "Y: 10 = 0..0.25"; once or twice.')
    ] = None,
    steps: Annotated[int, typer.Option(min=2, max=MAX_STEPS, help="Points for each --vary.")] = 11,
    bounds: Annotated[
        bool, typer.Option("--bounds", help="Bound the answer over the ranges, and any --vary.")
    ] = False,
    against: AgainstOption = None,
    most: MostOption = None,
) -> Result:
    """Show what the answer and the best clue depend on.

    By default, relax each restriction and add each absent arrow or confound, one at a time.
    """
    import numpy as np

    from dsep.design import checks

    study, has_data = inputs.stated_study(), bool(inputs.data or inputs.fit)
    if (vary or bounds) and (against or has_data):
        raise DsepError(
            "--vary and --bounds set the shares of one model by hand. Leave out --against, --data "
            "and --fit."
        )
    if vary or bounds or against:
        inputs.refuse("No assumptions are relaxed here.", "most")
    if bounds or not vary:
        inputs.refuse("Only a sweep with --vary has steps.", "steps")
    ranges = _ranges(vary or ())
    if bounds:
        return checks.bounds(study, ranges, seed=inputs.seed)
    if ranges:
        shares = {
            node: {text: np.linspace(*ends, steps).round(15) for text, ends in each.items()}
            for node, each in ranges.items()
        }
        return checks.sweep(study, shares)
    models = _models(inputs, against) if against else {}
    data = inputs.posterior() if inputs.fit else inputs.data
    with progress_bar("Relaxing") as progress:
        if models:
            return checks.side_by_side(study, models, data, seed=inputs.seed, progress=progress)
        return checks.relaxations(study, data, most=most, seed=inputs.seed, progress=progress)


def _models(inputs: Inputs, rivals: Sequence[str]) -> "dict[str, Alternative]":
    """The study's own model, or its saved fit, and then the rivals."""
    model = inputs.stated_study().model
    name = str(inputs.file or inputs.example or inputs.graph or inputs.fit)
    if name in rivals:
        raise DsepError(f"{name} is set against itself. Name another model.")
    return {name: (inputs.posterior() if inputs.fit else None) or model, **_rivals(inputs, rivals)}


def _rivals(inputs: Inputs, texts: Sequence[str]) -> "dict[str, Alternative]":
    """A graph takes the place of the study's own, and keeps its beliefs."""
    rivals: dict[str, Alternative] = {}
    for text in texts:
        if re.search(r"->|<-|;", text):
            with at(f'--against "{text}"'):
                rivals[text] = inputs.stated_study().model.replace(graph=text)
        else:
            rivals[text] = _rival_file(inputs, Path(text))
    return rivals


def _rival_file(inputs: Inputs, file: Path) -> "Alternative":
    """A study keeps its own question and findings, but for those that options state for all."""
    rival = inputs.of_rival(file)
    if not rival.names_a_study:
        return rival.stated_study().model
    return replace(rival, query=inputs.query, given=inputs.given, found=inputs.found).stated_study()


def _ranges(texts: Sequence[str]) -> dict[str, dict[str, tuple[float, float]]]:
    """Read each `NODE: TYPES = LOW..HIGH`. Without its ends, a range runs from 0 to 1."""
    ranges: dict[str, dict[str, tuple[float, float]]] = {}
    for text in texts:
        parts = re.fullmatch(rf'\s*(`[^`]+`|"[^"]+"|[^:]+):(.+?)(?:={SHARE}\.\.{SHARE})?', text)
        if not parts or ".." in parts[2]:
            raise DsepError(
                f'--vary: write "{text}" as NODE: TYPES = LOW..HIGH, as in "Y: 10 = 0..0.25".'
            )
        node, selector = parts[1].strip().strip('`"'), parts[2].strip()
        if selector in ranges.setdefault(node, {}):
            raise DsepError(f'--vary: "{node}: {selector}" is named twice. Keep one.')
        ranges[node][selector] = float(parts[3] or 0), float(parts[4] or 1)
    return ranges
