"""Commands that start a study, show its beliefs and answer its query."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from dsep.cli.inputs import (
    FileArgument,
    GraphOption,
    Inputs,
    OutputOption,
    TheoryOption,
    option,
    settings,
    study_command,
)
from dsep.cli.output import ForceOption, Format, FormatOption, SeedOption, Showing, write_new
from dsep.errors import DsepError
from dsep.files import read_text
from dsep.results import Result

commands = typer.Typer()


@commands.command()
def example(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", show_default=False)] = None,
    data: Annotated[bool, option("--data", "", "Print its simulated cases, as CSV.")] = False,
    output: OutputOption = None,
    force: ForceOption = False,
    form: FormatOption = Format.TABLE,
) -> None:
    """List the bundled studies, or print one to start from."""
    from dsep.design import examples
    from dsep.design.studies.file import example_text

    if name is not None and form is not Format.TABLE:
        raise DsepError("An example is printed as its file. Leave out --format.")
    if name is not None and data:
        from dsep.design.data import example_data

        write_new(read_text(example_data(name)), output, force=force)
    elif name is not None:
        write_new(example_text(name), output, force=force)
    elif output is not None or data or force:
        raise DsepError("Name the example to write, as in: dsep example democracy -o study.toml")
    else:
        Showing(form).show(examples())


@commands.command()
def new(
    file: FileArgument = None,
    graph: GraphOption = None,
    evidence: Annotated[
        bool, option("--evidence", "", "Instead, a CSV table of items of evidence.")
    ] = False,
    theory: TheoryOption = None,
    output: OutputOption = None,
    force: ForceOption = False,
) -> None:
    """Make a study to fill in, from a graph or network; or a table of evidence, for a study."""
    from dsep.design.studies.evidence_file import evidence_template
    from dsep.design.studies.template import network_template, template

    inputs = Inputs(file, graph=graph, theory=theory)
    if evidence:
        text = evidence_template(inputs.study())
    elif inputs.names_a_study or theory is not None:
        raise DsepError("A new study starts from a graph. For a study's evidence, add --evidence.")
    elif inputs.names_a_network:
        path = _as_seen_from(Path() if output is None else output.parent, Path(str(file)))
        text = network_template(inputs.study().model, path.as_posix())
    else:
        text = template(inputs.bare_graph())
    write_new(text, output, force=force)


def _as_seen_from(folder: Path, file: Path) -> Path:
    try:
        return Path(os.path.relpath(file.resolve(), folder.resolve()))
    except ValueError:  # on another drive of Windows
        return file.resolve()


@study_command(commands, asks=False, learns=False)
def describe(
    inputs: Inputs,
    node: Annotated[str | None, option("--node", "NODE", "Show this node's chances.")] = None,
) -> Result:
    """Show what the beliefs imply for each arrow and node."""
    from dsep.design.views.by_theory import ByTheory

    study = inputs.study()
    if node is not None:
        return study.model.describe(node)
    if not study.has_rivals:
        return study.model.describe()
    names = [name for name, theory in study.theories.items() if theory.model.nodes]
    if not names:
        raise DsepError("The theories are bare hypotheses, with no arrows. Try dsep query.")
    return ByTheory({name: study.under(name).model.describe() for name in names})


@study_command(commands, asks=False, learns=False)
def types(
    inputs: Inputs,
    name: Annotated[str | None, typer.Argument(metavar="[NODE]", show_default=False)] = None,
    node: Annotated[str | None, option("--node", "NODE", "The node (default: the last).")] = None,
) -> Result:
    """Show a node's types in words, with their shares."""
    if (
        name is None
        and inputs.file
        and (inputs.example or (inputs.graph and not inputs.names_a_study))
    ):
        inputs, name = replace(inputs, file=None), str(inputs.file)  # the lone argument is the node
    if name is not None:
        inputs.refuse(f"The node is {name}.", "node")
    model = inputs.study().model
    return model.types(node or name or model.graph.nodes[-1])


@study_command(commands)
def query(
    inputs: Inputs,
    prior: Annotated[bool, option("--prior", "", "Show how uncertain the prior is.")] = False,
) -> Result:
    """Answer the query, given what is known.

    With --data, --fit or --prior, the answer is for the population as well as for one case.
    With --case, it is for that case of the data.
    """
    if inputs.case is not None:
        inputs.refuse("A named case is answered from the data.", "prior")
        return inputs.study().answers()
    study = inputs.stated_study()
    if not (prior or inputs.data or inputs.fit):
        return study.answers()
    from dsep.design.fitting.estimates import prior_estimates

    cases = [study.case(name) for name in study.query_names or [None]]
    if study.has_rivals or any(case.names or case.evidence.reports for case in cases):
        inputs.refuse("This question is about one case, not a population.", "prior")
        return inputs.study().answers()
    if (posterior := inputs.posterior()) is None:
        return prior_estimates(study, seed=inputs.seed)
    found = posterior.estimates(study)
    return found + prior_estimates(study, seed=inputs.seed) if prior else found


@study_command(commands, asks=False, learns=False)
def simulate(
    inputs: Inputs,
    cases: Annotated[int, typer.Option("--cases", "-n", min=0, help="How many cases.")] = 100,
    do: Annotated[list[str] | None, option("--do", "X=VALUE", "Set a node; repeatable.")] = None,
    with_types: Annotated[bool, option("--types", "", "Add nodal types and latent nodes.")] = False,
    seed: SeedOption = 1,
) -> Result:
    """Draw cases from the model. Save them with --format csv."""
    from dsep.design.inference import simulation

    model, fixed = inputs.study().model, settings("--do", do or [])
    return simulation.simulate(model, cases, seed=seed, do=fixed, types=with_types)
