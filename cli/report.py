"""Commands that make something to share: `dsep report` and `dsep draw`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from dsep.cli.inputs import Inputs, option, study_command
from dsep.cli.output import ForceOption, progress_bar
from dsep.cli.planning import BudgetOption, LossOption, PriceOption
from dsep.display import printable
from dsep.files import read_text

commands = typer.Typer()


class Layout(StrEnum):
    """The ways in which a graph's nodes can be arranged."""

    AUTO = "auto"
    RIGHT = "right"
    DOWN = "down"


@study_command(commands)
def report(
    inputs: Inputs,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="The HTML page to write.")
    ],
    budget: BudgetOption = None,
    price: PriceOption = None,
    loss: LossOption = "variance",
) -> None:
    """Write one page, with a field guide, for a colleague who has no Python.

    With --data or --fit, the advice rests on the data, and the model is checked against them.
    """
    from dsep.design.studies.file import example_text
    from dsep.plotting import write_report

    study, source = inputs.stated_study(), None
    if inputs.names_a_study:
        source = read_text(inputs.file) if inputs.file else example_text(str(inputs.example))
    data = inputs.posterior() if inputs.fit else inputs.cases()
    with progress_bar("Reporting") as progress:
        write_report(
            study,
            output,
            data,
            budget=budget,
            price=price,
            loss=loss,
            seed=inputs.seed,
            source=source,
            progress=progress,
        )
    print(printable(f"Wrote {output}. Open it in a web browser; it needs no other file."))


@study_command(commands)
def draw(
    inputs: Inputs,
    output: Annotated[
        Path,
        typer.Option("--output", "--plot", "-o", metavar="FILE", help="A PNG, SVG or PDF file."),
    ],
    thetas: Annotated[bool, option("--thetas", "", "Add each node's type as a node.")] = False,
    layout: Annotated[
        Layout, typer.Option(case_sensitive=False, help="auto keeps a file's own positions.")
    ] = Layout.AUTO,
    width: Annotated[
        float | None,
        typer.Option(metavar="INCHES", help="The figure's width. By default, a page's."),
    ] = None,
    force: ForceOption = False,
) -> None:
    """Draw the graph: with a study, its labels and signs, and its clues shaded by learning."""
    from dsep import plotting

    plotting.check_savable(output, overwrite=force)
    if inputs == Inputs(inputs.file, graph=inputs.graph) and not inputs.names_a_study:
        graph = inputs.bare_graph()
        ax = plotting.draw_graph(
            graph.with_thetas() if thetas else graph, layout=layout.value, width=width
        )
    else:
        ax = plotting.draw_study(inputs.study(), thetas=thetas, layout=layout.value, width=width)
    plotting.save(ax, output, overwrite=force)
    print(printable(f"Wrote {output}."))
