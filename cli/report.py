"""Commands that make something to share: `dsep report`, `dsep register` and `dsep draw`."""

from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from dsep.cli.inputs import Inputs, option, study_command
from dsep.cli.output import ForceOption, WidthOption, progress_bar
from dsep.cli.planning import BudgetOption, LossOption, PriceOption, UntilOption
from dsep.display import printable
from dsep.files import check_replaceable, read_text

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
        Path, typer.Option("--output", "-o", metavar="FILE", help="An .html, .docx or .md file.")
    ],
    budget: BudgetOption = None,
    price: PriceOption = None,
    until: UntilOption = None,
    loss: Annotated[
        str | None, option("--loss", "NAME", "What to reduce: variance, entropy or error.")
    ] = None,
    registration: Annotated[
        Path | None, option("--registration", "FILE", "List what has changed since this one.")
    ] = None,
    force: ForceOption = False,
) -> None:
    """Write a report for a colleague: the plan and a field guide, or with findings the conclusions.

    With --data or --fit, it rests on the data, and the model is checked against them.
    """
    from dsep.plotting import write_report

    with progress_bar("Reporting") as progress:
        write_report(
            **_subject(inputs),
            path=output,
            budget=budget,
            price=price,
            until=until,
            loss=loss,
            registration=registration,
            overwrite=force,
            progress=progress,
        )
    is_page = output.suffix.lower() in (".html", ".htm")
    opening = " Open it in a web browser; it needs no other file." * is_page
    print(printable(f"Wrote {output}.{opening}"))


@study_command(commands)
def register(
    inputs: Inputs,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="The text file to write.")
    ],
    budget: BudgetOption = None,
    price: PriceOption = None,
    until: UntilOption = None,
    loss: LossOption = "variance",
    force: ForceOption = False,
) -> None:
    """Freeze the study and its plan as a dated pre-registration, with a digest.

    After the fieldwork, dsep report --registration FILE lists what has changed.
    """
    from dsep.design.reporting import registration

    check_replaceable(output, overwrite=force)
    with progress_bar("Planning") as progress:
        frozen = registration.register(
            **_subject(inputs),
            budget=budget,
            price=price,
            until=until,
            loss=loss,
            progress=progress,
        )
    frozen.save(output, overwrite=force)
    print(printable(f"Wrote {output}."), frozen, sep="\n\n")


def _subject(inputs: Inputs) -> dict[str, Any]:
    """The study as it is stated, the text of its file, and its data."""
    from dsep.design.studies.file import example_text

    study, source = replace(inputs, case=None, typed={}).stated_study(), None
    if inputs.names_a_study:
        source = read_text(inputs.file) if inputs.file else example_text(str(inputs.example))
    return {
        "study": study,
        "data": inputs.posterior() if inputs.fit else inputs.data,
        "case": inputs.case,
        "source": source,
        "folder": inputs.file.parent if inputs.file else ".",
        "seed": inputs.seed,
    }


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
    width: WidthOption = None,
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
