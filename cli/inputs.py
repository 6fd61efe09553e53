"""How every command is told what to work on: a file, an example, or options."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from dsep.cli.loading import READING, is_study, load_study
from dsep.cli.output import SeedOption, Showing, progress_bar
from dsep.errors import DsepError, at
from dsep.formats import holds_tables
from dsep.graph import Graph
from dsep.results import Result
from dsep.wording import listing

if TYPE_CHECKING:
    from dsep.design import Study
    from dsep.design.data.cases import Cases
    from dsep.design.model.causal import CausalModel
    from dsep.design.studies.posterior import Posterior

QUESTION = ("query", "given", "found")
LEARNING = ("data", "fit", "seed", *READING)
"""Groups of the fields of `Inputs` that only some commands have a use for."""


def option(flag: str, metavar: str, text: str) -> Any:
    """An option whose help says all there is to say of its default."""
    return typer.Option(flag, metavar=metavar, help=text, show_default=False)


FileArgument = Annotated[
    Path | None,
    typer.Argument(metavar="[FILE]", help="A study (.toml) or a graph file.", show_default=False),
]
GraphOption = Annotated[str | None, option("--graph", "TEXT", 'A graph: "X -> M -> Y".')]
TheoryOption = Annotated[str | None, option("--theory", "NAME", "One of the rival theories.")]
OutputOption = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write to this file.")
]


@dataclass(frozen=True)
class Inputs:
    """The arguments that name a study. Options take the place of a file's keys."""

    file: FileArgument = None
    example: Annotated[str | None, option("--example", "NAME", "A bundled study.")] = None
    graph: GraphOption = None
    theory: TheoryOption = None
    query: Annotated[
        str | None, option("--query", "TEXT", 'As in "Y[X=1] > Y[X=0]", or the name of a query.')
    ] = None
    given: Annotated[str | None, option("--given", "TEXT", 'Known: "X==1 & Y==1".')] = None
    signs: Annotated[
        str | None, option("--signs", "SIGN", "+, - or ? for each unsigned arrow.")
    ] = None
    found: Annotated[
        list[str] | None, option("--found", "K=VALUE", "A finding, or K=nothing; repeatable.")
    ] = None
    data: Annotated[
        Path | None, option("--data", "FILE", "Cases: CSV, a workbook, Stata, SPSS or R.")
    ] = None
    count_column: Annotated[
        str | None, option("--count-column", "NAME", "The column that counts cases, or none.")
    ] = None
    case_column: Annotated[
        str | None, option("--case-column", "NAME", "The column that names the cases, or none.")
    ] = None
    sheet: Annotated[str | None, option("--sheet", "NAME", "The sheet with the cases.")] = None
    missing: Annotated[
        list[str] | None, option("--missing", "MARK", "A mark for a gap, as -99; repeatable.")
    ] = None
    fit: Annotated[Path | None, option("--fit", "FILE", "A fit saved by dsep fit.")] = None
    case: Annotated[
        str | None, option("--case", "NAME", "A case of the data, in place of --given.")
    ] = None
    seed: SeedOption = 1
    typed: Mapping[str, str] = field(default_factory=dict, compare=False)
    """The flag of each of the command's options that the user set, by its parameter's name."""

    def refuse(self, reason: str, *names: str) -> None:
        """Stop if the user set any of these options, which for that `reason` would go unused."""
        if flags := [self.typed[name] for name in names if name in self.typed]:
            raise DsepError(f"{reason} Leave out {listing(flags)}.")

    def of_rival(self, file: Path) -> Inputs:
        """Another study file, with these signs and this way of reading the data."""
        return Inputs(file, signs=self.signs, **{key: getattr(self, key) for key in READING})

    @property
    def names_a_study(self) -> bool:
        """Whether there is a study, and not only a graph."""
        return self.example is not None or (self.file is not None and is_study(self.file))

    @property
    def names_a_network(self) -> bool:
        """Whether the file is a Bayesian network, with tables beside its graph."""
        return self.file is not None and self.graph is None and holds_tables(self.file)

    @property
    def names_a_query(self) -> bool:
        """Whether `--query` is the name of one of the study's own queries."""
        if self.query is None or not self.names_a_study:
            return False
        queries = replace(self, query=None).stated_study().spec.query
        return isinstance(queries, Mapping) and self.query in queries

    def bare_graph(self) -> Graph:
        """The graph of `--graph`, or else of a graph file."""
        if self.graph is not None:
            if self.file is not None:
                raise DsepError(f"Name either {self.file} or --graph, not both.")
            with at("--graph"):
                return Graph.parse(self.graph)
        if self.file is None:
            raise DsepError(
                "Name a study or graph file, --example NAME, or --graph TEXT. To begin, try: "
                "dsep rank --example democracy"
            )
        return Graph.read(self.file)

    def any_graph(self, *, thetas: bool) -> Graph:
        """The bare graph as it is; or else that of the study, with its θ nodes if `thetas`."""
        if not self.names_a_study:
            return self.bare_graph()
        model = self.study().model
        return model.theta_graph if thetas else model.graph

    def study(self) -> Study:
        """The study that the arguments name, with the posterior's draws if there are data."""
        study = self._stated_study
        name, notes = None, vars(self).setdefault("_notes", [])
        for cases in self._readings.values() if self.case is not None else ():
            with at("--case"):  # before the work of fitting
                name = cases.known(str(self.case))
            notes.append(f"The case is {name}. What is given is its row, which counts only once.")
        if study.has_rivals and self.data is not None:
            notes.append("The data taught each theory its shares, not its weight.")
            with progress_bar("Fitting") as progress:
                return study.fit(self.data, case=name, seed=self.seed, progress=progress)
        if (posterior := self.posterior()) is None:
            return study
        notes.append(posterior.caveat())
        if name is None:
            return study.replace(model=posterior.model, draws=posterior.draws)
        return posterior.study_of(study.replace(model=posterior.model), name)

    def stated_study(self) -> Study:
        """The study as it is written, before any data. A saved fit can stand in for its model."""
        self.refuse("This result is not about one case of the data.", "case")
        return self._stated_study

    def cases(self) -> Cases | None:
        """The cases of `--data` or `--fit`, without fitting anything."""
        if self.data is not None and self._stated_study.has_rivals:
            raise DsepError("This reads the data for one model. Pick a theory with --theory.")
        return self._readings.get("")

    def posterior(self) -> Posterior | None:
        """The saved fit, or a fit to `--data` that is made on the first call."""
        return self._posterior

    @property
    def total(self) -> int | None:
        """The number of cases, if there are data."""
        return max((cases.total for cases in self._readings.values()), default=None)

    @property
    def notes(self) -> list[str]:
        """What must be said beside a result: of signs that stood, the data, and the draws."""
        models = self._models.values() if self.signs else ()
        nodes = (node for model in models for node in model.nodes.values())
        kept = dict.fromkeys(node.name for node in nodes if set(node.signs) - {self.signs})
        notes = [f"--signs leaves the signs that the study gives {listing(kept)}."] if kept else []
        for theory, cases in self._readings.items():
            for note in cases.notes:
                is_shared = all(note in each.notes for each in self._readings.values())
                notes.append(note if is_shared else f"Under {theory}: {note}")
        return list(dict.fromkeys([*notes, *vars(self).get("_notes", ())]))

    @cached_property
    def _models(self) -> dict[str, CausalModel]:
        study = self._stated_study
        if not study.has_rivals:
            return {"": study.model}
        return {name: theory.model for name, theory in study.theories.items() if theory.weight}

    @cached_property
    def _readings(self) -> dict[str, Cases]:
        """The cases as each theory sees them, since rivals may have other nodes."""
        if self.fit is not None:
            return {"": self._posterior.cases} if self._posterior else {}
        if self.data is None:
            return {}
        from dsep.design.data.reading import read_cases
        from dsep.design.value.inquiry import at_theory

        readings = {}
        for name, model in self._models.items():
            with at_theory(name):
                readings[name] = read_cases(model, self.data)
        return readings

    @cached_property
    def _posterior(self) -> Posterior | None:
        if self._saved is not None:
            model = self._stated_study.model
            with at(self.fit):
                return self._saved.under(model)
        if (cases := self.cases()) is None:
            return None
        with progress_bar("Fitting") as progress:
            return self._stated_study.model.fit(cases, seed=self.seed, progress=progress)

    @cached_property
    def _saved(self) -> Posterior | None:
        if self.fit is None:
            return None
        if self.data is not None:
            raise DsepError("Name either --data or --fit, not both. A fit holds its own data.")
        from dsep.design.studies.posterior import Posterior

        return Posterior.read(self.fit)

    @cached_property
    def _stated_study(self) -> Study:
        study = load_study(self, self._saved.model if self._saved else None)
        if self.theory is not None:
            with at("--theory"):
                study = study.under(self.theory)
        if self.found:
            findings = {**study.spec.findings, **settings("--found", self.found)}
            study = study.replace(findings=findings)
        if study.has_rivals and self.fit is not None:
            raise DsepError(
                "A saved fit is of one model, and the study has rival theories. Pick one with "
                "--theory, or fit them all with --data."
            )
        return study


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
    commands: typer.Typer,
    *,
    believes: bool = True,
    asks: bool = True,
    learns: bool = True,
    one_case: bool = True,
) -> Callable[[Callable[..., Result | None]], None]:
    """Make a command of a function whose first parameter is an `Inputs`.

    The command takes the fields of `Inputs`, then the function's own options. If the function
    returns a result, the command also takes those of `Showing`, and shows that result.
    An option of its own that has the name of one of those, as `seed` may, serves for both.
    It takes the `QUESTION` only if it `asks` one, and data only if it `learns` from them.
    It takes `--case` if it does both, and can be about `one_case`; and `--signs` if it `believes`.
    """
    left_out = {"typed", *(() if asks else QUESTION), *(() if learns else LEARNING)}
    if not (asks and learns and one_case):
        left_out.add("case")
    if not believes:
        left_out.add("signs")

    def register(function: Callable[..., Result | None]) -> None:
        shared = [each for each in _parameters(Inputs) if each.name not in left_out]
        own = _parameters(function)[1:]
        shown = (
            [] if inspect.signature(function).return_annotation is None else _parameters(Showing)
        )
        options = {each.name: each for each in (*shared, *own, *shown)}

        def command(context: typer.Context, **arguments: Any) -> None:
            def picked(parameters: Iterable[inspect.Parameter]) -> dict[str, Any]:
                return {each.name: arguments[each.name] for each in parameters}

            flags = {each.name: each.opts[0] for each in context.command.params}
            typed = {key: flags[key] for key in options if arguments[key] != options[key].default}
            inputs, showing = Inputs(**picked(shared), typed=typed), Showing(**picked(shown))
            _check_options(inputs, showing, arguments.get("output"))
            result = function(inputs, **picked(own))
            showing.show(result, inputs.notes, inputs.total)

        parameters = [_parameters(command)[0], *options.values()]
        parameters = [each.replace(kind=each.KEYWORD_ONLY) for each in parameters]
        vars(command)["__signature__"] = inspect.Signature(parameters)
        command.__annotations__ = {each.name: each.annotation for each in parameters}
        commands.command(function.__name__, help=function.__doc__)(command)

    return register


@cache
def _parameters(function: Callable[..., object]) -> list[inspect.Parameter]:
    return list(inspect.signature(function, eval_str=True).parameters.values())


def _check_options(inputs: Inputs, showing: Showing, output: Path | None) -> None:
    """Refuse, before the work, options that would go unused and a figure that cannot be saved."""
    if inputs.theory is not None and not inputs.names_a_study:
        inputs.refuse("Only a study has rival theories.", "theory")
    if inputs.data is None:
        inputs.refuse("There is no --data to read.", *READING)
    if inputs.data is None and inputs.fit is None:
        inputs.refuse("A named case is a row of --data or --fit, and there is neither.", "case")
    if inputs.case is not None:
        inputs.refuse("What is known of a named case is its row in the data.", "given")
    if showing.plot is None and output is None:
        inputs.refuse("No file is to be written.", "force")
    if showing.plot is not None and showing.plot in (output, inputs.file, inputs.fit, inputs.data):
        raise DsepError(f"--plot would overwrite {showing.plot}. Give the figure its own name.")
    showing.check()
