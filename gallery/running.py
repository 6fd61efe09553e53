"""What an example yields, and how one runs as a program."""

import argparse
import inspect
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from dsep.display import Block, Table, as_text, printable
from dsep.errors import DsepError
from dsep.plotting import save
from dsep.plotting.paper import PAGE_WIDTH
from dsep.plotting.saving import Drawing
from dsep.plotting.style import Picture, styled
from dsep.results import Result

Text = str | Result | pd.DataFrame
Shown = Iterator[Text | Drawing]
"""What an example yields: any text, and one drawing."""


@dataclass(frozen=True, eq=False)
class Output:
    """All that one example showed."""

    texts: tuple[Text, ...]
    figure: Figure

    @classmethod
    def of(cls, shown: Shown) -> "Output":
        """Run an example to its end, in the style of dsep's own figures."""
        with styled():
            items = list(shown)
        (drawing,) = (item for item in items if not isinstance(item, Text))
        page = drawing[0] if isinstance(drawing, Sequence) else drawing
        return cls(tuple(item for item in items if isinstance(item, Text)), page.figure.figure)

    def blocks(self) -> Iterator[Block]:
        """The texts, ready for a terminal or a page."""
        for text in self.texts:
            if isinstance(text, pd.DataFrame):
                yield Table(list(text.columns), text.to_numpy(object).tolist())
            else:
                yield from [text] if isinstance(text, str) else text.blocks()


def panels(
    across: int = 1, down: int = 1, *, height: float = 3, share: bool | Literal["col"] = True
) -> tuple[Figure, list[Axes]]:
    """A figure `height` inches high, and its Axes row by row, on the same scales if `share`.

    >>> figure, (left, right) = panels(2)
    """
    figure = Picture(
        (PAGE_WIDTH if across > 1 else 5, height),
        layout=ConstrainedLayoutEngine(w_pad=0.08, h_pad=0.08),
    )
    axes = figure.subplots(down, across, sharex=share, sharey=share, squeeze=False)
    return figure, list(axes.flat)


def run(example: Callable[..., Shown], arguments: Sequence[str] | None = None) -> None:
    """Print an example's results and save its figure. One that takes data takes a file's name."""
    name = Path(inspect.getfile(example)).stem
    parser = argparse.ArgumentParser(
        f"python -m dsep.gallery.{name}",
        description=inspect.getdoc(inspect.getmodule(example)),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    if takes_data := "data" in inspect.signature(example).parameters:
        parser.add_argument("data", nargs="?", help="a CSV, Excel or Stata file of your own cases")
    parser.add_argument("-o", "--output", default=f"{name}.png", help="a PNG, SVG or PDF file")
    options = parser.parse_args(arguments)
    data = [options.data] if takes_data and options.data is not None else []
    try:
        output = Output.of(example(*data))
        save(output.figure, options.output)
    except DsepError as error:
        print(f"dsep: {printable(str(error))}", file=sys.stderr)
        sys.exit(2)
    note = ["These cases are simulated. To use your own, name a data file."]
    closing = f"The figure is in {options.output}."
    print(as_text([*note * (takes_data and not data), *output.blocks(), closing]))
