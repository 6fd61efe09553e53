"""A view of each rival theory, one after another."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from dsep.display import Block, Heading
from dsep.results import Result, Row


@dataclass(frozen=True, repr=False)
class ByTheory(Result):
    """One result for each of the rival theories, in turn."""

    results: Mapping[str, Result]

    @property
    def columns(self) -> Sequence[str]:
        """The theory, and then the keys of its own rows."""
        return ("theory", *next(iter(self.results.values())).columns)

    def rows(self) -> Iterator[Row]:
        """Every row of every theory."""
        for name, result in self.results.items():
            yield from ({"theory": name, **row} for row in result.rows())

    def blocks(self) -> Iterator[Block]:
        """Each result under the name of its theory."""
        for name, result in self.results.items():
            yield Heading(f"Theory {name}")
            yield from result.blocks()
