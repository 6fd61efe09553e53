"""`dsep check`, `dsep compare` and `dsep sensitivity`: is the model fit to give advice?"""

import re
from collections.abc import Mapping, Sequence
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
    from dsep.design import Study
    from dsep.design.sensitivity.rivals import Alternative

commands = typer.Typer()

ONE_CASE = ("query", "given", "found")
FEW_NUMBERS = 300
"""Up to this many stated numbers, their tipping points are found unasked."""

MAX_STEPS = 1_000_000
SHARE = r"\s*(\d+(?:\.\d+)?|\.\d+)\s*"

Ranges = dict[str, dict[str, tuple[float, float]]]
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
    if study.has_rivals and inputs.data:
        reason = "Without --theory, all the rivals are checked in one way."
        inputs.refuse(reason, "against", "only", "statement", "most", *ONE_CASE)
        with progress_bar("Checking") as progress:
            return checks.check_theories(
                study, inputs.data, level=level, seed=seed, progress=progress
            )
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

    A study alone has its rival theories compared. Without data, set their
    answers and best clues side by side.
    """
    from dsep.design import checks

    study, rivals = inputs.stated_study(), [*(others or ()), *(against or ())]
    if not (rivals or study.has_rivals):
        raise DsepError(
            "Name a second model: another study file, or --against GRAPH. dsep check compares a "
            "model with its nearest relaxations."
        )
    models = _models(inputs, rivals) if rivals else None
    if inputs.data is None and inputs.fit is None:
        return checks.side_by_side(study, models)
    inputs.refuse("With data, models are ranked by how they predict, not by any query.", *ONE_CASE)
    with progress_bar("Comparing") as progress:
        return checks.compare(models or study, inputs.data, seed=inputs.seed, progress=progress)


@study_command(commands, one_case=False)
def sensitivity(
    inputs: Inputs,
    vary: Annotated[
        Texts, option("--vary", "NUMBER", 'As "memo: sensitivity = 0.5..0.9"; once or twice.')
    ] = None,
    steps: Annotated[int, typer.Option(min=2, max=MAX_STEPS, help="Points for each --vary.")] = 11,
    bounds: Annotated[
        bool, typer.Option("--bounds", help="Bound the answer over the ranges, and any --vary.")
    ] = False,
    tipping: Annotated[
        bool, typer.Option("--tipping", help="Show only how far each number must move to matter.")
    ] = False,
    confidence: Annotated[
        float | None, option("--confidence", "P", "The answer at which the conclusion tips.")
    ] = None,
    against: AgainstOption = None,
    most: MostOption = None,
) -> Result:
    """Show what the answer and the best clue depend on.

    By default, relax each restriction and add each absent arrow or confound, one at a time;
    then find the tipping point of each number that the study states.
    """
    from dsep.design import checks
    from dsep.design.sensitivity.numbers import numbers

    seed = inputs.seed
    if bounds or not vary:
        inputs.refuse("Only a sweep with --vary has steps.", "steps")
    if vary or bounds:
        inputs.refuse(
            "This varies the numbers that you name.", "against", "most", "tipping", "confidence"
        )
        study = inputs.study()
        ranges = _ranges(vary or (), {key: n.ends for key, n in numbers(study).items() if n.ends})
        return checks.bounds(study, ranges, seed=seed) if bounds else _sweep(study, ranges, steps)
    if tipping or confidence is not None:
        inputs.refuse("Tipping points are of one study's numbers.", "against", "most")
        study = inputs.study()
        with progress_bar("Varying") as progress:
            return checks.tipping_points(study, confidence, progress=progress)
    study, data = inputs.stated_study(), inputs.posterior() if inputs.fit else inputs.data
    with progress_bar("Relaxing") as progress:
        if against:
            inputs.refuse("Named rivals take the place of relaxations.", "most")
            models = _models(inputs, against)
            return checks.side_by_side(study, models, data, seed=seed, progress=progress)
        found = checks.relaxations(study, data, most=most, seed=seed, progress=progress)
        if data or not 0 < sum(each.is_stated for each in numbers(study).values()) <= FEW_NUMBERS:
            return found
        points = checks.tipping_points(study, progress=progress)
    return replace(found, tipping=points) if found.relaxations or found.skipped else points


def _sweep(study: "Study", ranges: Ranges, steps: int) -> Result:
    import numpy as np

    from dsep.design.checks import sweep

    values = {
        owner: {name: np.linspace(*ends, steps).round(15) for name, ends in each.items()}
        for owner, each in ranges.items()
    }
    return sweep(study, values)


def _models(inputs: Inputs, rivals: Sequence[str]) -> "dict[str, Alternative]":
    """The study itself, or its saved fit, and then the rivals."""
    study = inputs.stated_study()
    name = str(inputs.file or inputs.example or inputs.graph or inputs.fit)
    if name in rivals:
        raise DsepError(f"{name} is set against itself. Name another model.")
    return {name: (inputs.posterior() if inputs.fit else None) or study, **_rivals(inputs, rivals)}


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


def _ranges(texts: Sequence[str], stated: Mapping[tuple[str, str], tuple[float, float]]) -> Ranges:
    """Read each `OWNER: NAME = LOW..HIGH`. Without ends, it has its `stated` ones, or 0 and 1."""
    ranges: Ranges = {}
    for text in texts:
        parts = re.fullmatch(rf'\s*(`[^`]+`|"[^"]+"|[^:]+):(.+?)(?:={SHARE}\.\.{SHARE})?', text)
        if not parts or ".." in parts[2]:
            raise DsepError(
                f'--vary: write "{text}" as NAME: NUMBER = LOW..HIGH, as in "Y: 10 = 0..0.25" or '
                '"memo: sensitivity = 0.5..0.9".'
            )
        owner, name = parts[1].strip().strip('`"'), parts[2].strip()
        if name in ranges.setdefault(owner, {}):
            raise DsepError(f'--vary: "{owner}: {name}" is named twice. Keep one.')
        typed = parts[3] and (float(parts[3]), float(parts[4]))
        ranges[owner][name] = typed or stated.get((owner, name), (0, 1))
    return ranges
