"""Commands that choose what evidence to seek."""

import typer

from dsep.cli.inputs import Inputs, study_command
from dsep.results import Result

commands = typer.Typer()


@study_command(commands)
def rank(inputs: Inputs) -> Result:
    """Rank the clues by how much each is expected to teach."""
    return inputs.study().rank()
