"""The list of bundled studies."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from dsep.design.studies.file import example_names
from dsep.design.studies.study import Study
from dsep.display import Block, Table, Verbatim
from dsep.results import Result
from dsep.wording import advice


class Example(NamedTuple):
    """A bundled study."""

    name: str
    title: str


@dataclass(frozen=True, repr=False)
class Catalogue(Result):
    """The bundled studies."""

    row_type = Example

    entries: tuple[Example, ...]

    def records(self) -> tuple[Example, ...]:
        """One row a study."""
        return self.entries

    def blocks(self) -> Iterator[Block]:
        """The list, and what to do with it."""
        yield Table(self.columns, self.entries)
        yield "Try one, or save it as the start of your own study:"
        commands = "dsep rank --example democracy\ndsep example democracy -o study.toml"
        calls = 'study = Study.example("democracy")\nstudy.rank()\nstudy.save("study.toml")'
        yield Verbatim(advice(command=commands, python=calls))


def examples() -> Catalogue:
    """The studies that `Study.example` and `--example` know."""
    entries = (Example(name, Study.example(name).title or "") for name in example_names())
    return Catalogue(tuple(entries))
