"""The list of examples, in the order in which the gallery shows them."""

import ast
import re
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from pathlib import Path

from dsep.gallery.running import Output, bundled

FOLDER = Path(__file__).parent


@dataclass(frozen=True)
class Example:
    """One script. Its title and prose are its docstring's."""

    name: str

    @cached_property
    def source(self) -> str:
        """The whole script."""
        return (FOLDER / f"{self.name}.py").read_text(encoding="utf-8")

    @property
    def title(self) -> str:
        """The first line of the docstring."""
        return self._paragraphs[0].removesuffix(".")

    @property
    def prose(self) -> str:
        """The rest of the docstring."""
        return " ".join(self._paragraphs[1:])

    @property
    def takes_data(self) -> bool:
        """Whether it can be given a file of cases."""
        return "def example(data" in self.source

    @property
    def command(self) -> str:
        """How to run it, with a place for a data file if it takes one."""
        return f"python -m dsep.gallery.{self.name}" + " [DATA]" * self.takes_data

    def studies(self) -> dict[str, str]:
        """The text of each study file, or module of models, that the script rests on.

        >>> list(Example("figure_16_1").studies())
        ['mediation.py', 'direct.toml']
        """
        found: dict[str, str] = {}
        for pattern, suffix in (
            (r"gallery\.studies\.(\w+)", ".py"),
            (r'"([\w-]+)\.toml"', ".toml"),
        ):
            for name in re.findall(pattern, "".join([self.source, *found.values()])):
                found[name + suffix] = bundled(name + suffix).read_text("utf-8")
        return found

    def run(self) -> Output:
        """Run the script, on its default data."""
        return Output.of(import_module(f"dsep.gallery.{self.name}").example())

    @property
    def _paragraphs(self) -> list[str]:
        docstring = ast.get_docstring(ast.parse(self.source)) or ""
        return [" ".join(paragraph.split()) for paragraph in docstring.split("\n\n")]


@dataclass(frozen=True)
class Section:
    """Examples that belong together."""

    title: str
    prose: str
    names: tuple[str, ...]

    @property
    def examples(self) -> list[Example]:
        """The examples, in order."""
        return list(map(Example, self.names))


def _figures(chapter: int, first: int, last: int) -> tuple[str, ...]:
    return tuple(f"figure_{chapter}_{number}" for number in range(first, last + 1))


INTRODUCTION = (
    "Short scripts that put dsep to use, and that recreate the figures of chapters 7 and 16 of "
    "Integrated Inferences, by Macartan Humphreys and Alan Jacobs. Every figure is computed by the "
    "script that goes with it."
)

SECTIONS = (
    Section(
        "Planning a study",
        "Questions that come up before, during and after fieldwork.",
        ("audit", "fieldwork", "budget", "archive", "doubt", "evidence", "next_cases"),
    ),
    Section(
        "Documents, interviews and rival theories",
        "Evidence that can mislead, and more than one explanation.",
        ("theory_of_change", "rival_hypotheses"),
    ),
    Section(
        "Process tracing with causal models",
        "Chapter 7: how evidence moves beliefs, and what a graph says about clues.",
        (*_figures(7, 1, 4), "figure_7_4_learning", "figure_7_5"),
    ),
    Section(
        "Evaluating a model",
        "Chapter 16's four strategies, on a model that is known to be wrong. The cases are "
        "simulated afresh, so the numbers that rest on them are not the book's.",
        (*_figures(16, 1, 6), "table_16_2"),
    ),
    Section(
        "Two applications",
        "Chapter 16's models of democratization and of growth. The cases shown here are simulated "
        "and say nothing about real countries. Each script also takes a data file of your own.",
        _figures(16, 7, 14),
    ),
)

EXAMPLES = {example.name: example for section in SECTIONS for example in section.examples}
