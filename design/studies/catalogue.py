"""The list of bundled studies."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from dsep.design.studies.file import example_names
from dsep.design.studies.study import Study
from dsep.display import Block, Table, Verbatim
from dsep.results import Result, Row


@dataclass(frozen=True, repr=False)
class Catalogue(Result):
    """Each bundled study's name and title."""

    entries: tuple[tuple[str, str], ...]

    @property
    def columns(self) -> Sequence[str]:
        """The keys of each row."""
        return ("name", "title")

    def rows(self) -> Iterator[Row]:
        """One row a study."""
        return (dict(zip(self.columns, entry, strict=True)) for entry in self.entries)

    def blocks(self) -> Iterator[Block]:
        """The list, and what to do with it."""
        yield Table(self.columns, self.entries)
        yield "Try one, or save it as the start of your own study:"
        yield Verbatim("dsep rank --example democracy\ndsep example democracy -o study.toml")


def examples() -> Catalogue:
    """The studies that `Study.example` and `--example` know."""
    return Catalogue(tuple((name, Study.example(name).title or "") for name in example_names()))
