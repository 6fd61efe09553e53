"""How every command is told what to work on: a file, an example, or options."""

from __future__ import annotations

import inspect
import re
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from dsep.cli.output import Format, FormatOption, PlotOption, SeedOption, progress_bar, show
from dsep.display import as_text
from dsep.errors import DsepError, at
from dsep.files import read_text
from dsep.graph import Graph
from dsep.results import Result
from dsep.wording import listing

if TYPE_CHECKING:
    from dsep.design import Study
    from dsep.design.data.cases import Cases
    from dsep.design.fitting.posterior import Posterior

LEARNING = ("data", "fit", "seed")
"""The fields of `Inputs` that only some commands have a use for."""


def option(flag: str, metavar: str, text: str) -> Any:
    """An option whose help says all there is to say of its default."""
    return typer.Option(flag, metavar=metavar, help=text, show_default=False)


FileArgument = Annotated[
    Path | None,
    typer.Argument(metavar="[FILE]", help="A study (.toml) or a graph file.", show_default=False),
]
ExampleOption = Annotated[str | None, option("--example", "NAME", "A bundled study.")]
GraphOption = Annotated[str | None, option("--graph", "TEXT", 'A graph: "X -> M -> Y".')]
OutputOption = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write to this new file.")
]


@dataclass(frozen=True)
class Inputs:
    """The arguments that name a study. Options take the place of a file's keys."""

    file: FileArgument = None
    example: ExampleOption = None
    graph: GraphOption = None
    query: Annotated[str | None, option("--query", "TEXT", 'As in "Y[X=1] > Y[X=0]".')] = None
    given: Annotated[str | None, option("--given", "TEXT", 'Known: "X==1 & Y==1".')] = None
    signs: Annotated[
        str | None, option("--signs", "SIGN", "+, - or ? for each unsigned arrow.")
    ] = None
    found: Annotated[
        list[str] | None, option("--found", "K=VALUE", "A finding, or K=nothing; repeatable.")
    ] = None
    data: Annotated[Path | None, option("--data", "FILE", "Cases: CSV, Excel or Stata.")] = None
    fit: Annotated[Path | None, option("--fit", "FILE", "A fit saved by dsep fit.")] = None
    seed: SeedOption = 1

    @property
    def names_a_study(self) -> bool:
        """Whether there is a study, and not only a graph."""
        return self.example is not None or (self.file is not None and _is_study(self.file))

    def bare_graph(self) -> Graph:
        """The graph of `--graph`, or else of a graph file."""
        if self.graph is not None:
            with at("--graph"):
                return Graph.parse(self.graph)
        if self.file is None:
            raise DsepError(
                "Name a study or graph file, --example NAME, or --graph TEXT. To begin, try: "
                "dsep rank --example democracy"
            )
        return Graph.read(self.file)

    def study(self) -> Study:
        """The study that the arguments name, with the posterior's draws if there are data."""
        study, posterior = self.stated_study(), self.posterior()
        if posterior is None:
            return study
        vars(self)["_notes"] = [*posterior.cases.notes, posterior.caveat()]
        return study.replace(draws=posterior.draws)

    def stated_study(self) -> Study:
        """The study as it is written, before any data. A saved fit can stand in for its model."""
        return self._stated_study

    def cases(self) -> Cases | None:
        """The cases of `--data` or `--fit`, without fitting anything."""
        return self._cases

    def posterior(self) -> Posterior | None:
        """The saved fit, or a fit to `--data` that is made on the first call."""
        return self._posterior

    @property
    def notes(self) -> list[str]:
        """What must be said beside a result: of signs that stood, and of a posterior's draws."""
        nodes = self._stated_study.model.nodes.values() if self.signs else ()
        kept = [node.name for node in nodes if set(node.signs) - {self.signs}]
        stood = [f"--signs leaves the signs that the study gives {listing(kept)}."] if kept else []
        return [*stood, *vars(self).get("_notes", ())]

    @cached_property
    def _cases(self) -> Cases | None:
        if self.fit is not None:
            return self._posterior.cases if self._posterior else None
        if self.data is None:
            return None
        from dsep.design.data.reading import read_cases

        return read_cases(self._stated_study.model, self.data)

    @cached_property
    def _posterior(self) -> Posterior | None:
        model = self._stated_study.model
        if self._saved is not None:
            with at(self.fit):
                return self._saved.under(model)
        if self._cases is None:
            return None
        with progress_bar("Fitting") as progress:
            return model.fit(self._cases, seed=self.seed, progress=progress)

    @cached_property
    def _saved(self) -> Posterior | None:
        if self.fit is None:
            return None
        if self.data is not None:
            raise DsepError("Name either --data or --fit, not both. A fit holds its own data.")
        from dsep.design.fitting.posterior import Posterior

        return Posterior.read(self.fit)

    @cached_property
    def _stated_study(self) -> Study:
        from dsep.design import Study
        from dsep.design.studies.template import marked_query, with_selection

        if self.file is not None and self.example is not None:
            raise DsepError("Name either a file or --example, not both.")
        stated = {key: getattr(self, key) for key in ("graph", "query", "given", "signs")}
        keys: dict[str, Any] = {key: text for key, text in stated.items() if text is not None}
        if self.example is not None:
            study = Study.example(self.example, **keys)
        elif self.file is not None and self.names_a_study:
            study = Study.read(self.file, **keys)
        elif self.file is None and self.graph is None and self._saved is not None:
            study = Study.parse(Study(self._saved.model).to_toml(), **keys)
        else:
            graph = keys["graph"] = self.bare_graph()
            keys.setdefault("query", marked_query(graph))
            study = Study.parse("", **keys)
        if self.found:
            study = study.replace(
                findings={**study.spec.findings, **settings("--found", self.found)}
            )
        return study if self.names_a_study else with_selection(study)


def read_graph(
    file: Path | None, example: str | None, graph: str | None
) -> tuple[Graph, Study | None]:
    """The graph that the arguments name, and its study if it comes from one."""
    inputs = Inputs(file, example, graph)
    if not inputs.names_a_study:
        return inputs.bare_graph(), None
    study = inputs.study()
    return study.model.graph, study


def mention_selection(graph: Graph, given: Iterable[str] = ()) -> None:
    """Say that the answers for a bare graph leave its `selected` marks aside."""
    if ignored := sorted(graph.selected.difference(given)):
        note = f"The mark [selected] conditions on nothing here. It is on {listing(ignored)}."
        print(as_text([note]), file=sys.stderr)


def settings(flag: str, texts: list[str]) -> dict[str, str]:
    """Read the `NODE=VALUE` pairs given with an option."""
    pairs: dict[str, str] = {}
    for text in texts:
        name, _, value = (
            part.strip().strip('`"') for part in text.replace("==", "=").partition("=")
        )
        if not (name and value) or "=" in value:
            raise DsepError(f'{flag}: write "{text}" as NODE=VALUE, with one {flag} for each node.')
        if pairs.setdefault(name, value) != value:
            raise DsepError(f"{flag}: {name} is given two values. Keep one.")
    return pairs


def study_command(
    commands: typer.Typer, name: str | None = None, *, learns: bool = True
) -> Callable[[Callable[..., Result | None]], None]:
    """Make a command of a function whose first parameter is an `Inputs`.

    The command takes the fields of `Inputs`, then the function's own options. If the function
    returns a result, the command also takes `--format` and `--plot`, and shows that result.
    An option of its own that has the name of a field, as `seed` may, serves for both.
    Unless the command `learns` from data, it does not take `--data` or `--fit`.
    """

    def register(function: Callable[..., Result | None]) -> None:
        fields = inspect.signature(Inputs, eval_str=True).parameters
        _, *own = inspect.signature(function).parameters.values()
        own_names = [each.name for each in own]
        shared = {key: each for key, each in fields.items() if learns or key not in LEARNING}

        def command(
            form: FormatOption = Format.TABLE, plot: PlotOption = None, **arguments: Any
        ) -> None:
            inputs = Inputs(**{key: arguments[key] for key in shared})
            if plot is not None and plot in (arguments.get("output"), inputs.file, inputs.fit):
                raise DsepError(f"--plot would overwrite {plot}. Give the figure its own name.")
            result = function(inputs, **{key: arguments[key] for key in own_names})
            if result is not None:
                show(result, form, plot)
            if inputs.notes:
                is_prose = result is not None and form is Format.TABLE
                print(f"\n{as_text(inputs.notes)}", file=sys.stdout if is_prose else sys.stderr)

        *showing, _ = inspect.signature(command, eval_str=True).parameters.values()
        if inspect.signature(function).return_annotation is None:
            showing = []
        by_name = {each.name: each for each in (*shared.values(), *own, *showing)}
        parameters = [each.replace(kind=each.KEYWORD_ONLY) for each in by_name.values()]
        vars(command)["__signature__"] = inspect.Signature(parameters)
        command.__annotations__ = {each.name: each.annotation for each in parameters}
        commands.command(name or function.__name__, help=function.__doc__)(command)

    return register


def _is_study(file: Path) -> bool:
    if file.suffix.lower() in ("", ".txt") and file.is_file():  # as Notepad saves either kind
        return re.search(r"(?m)^\s*graph(_file)?\s*=", read_text(file)) is not None
    return file.suffix.lower() == ".toml"
