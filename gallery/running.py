"""What an example yields, how it finds its files, and how it runs: as a program, or pasted."""

import argparse
import inspect
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Literal

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from dsep.design.studies.file import EXAMPLES
from dsep.display import Block, Table, as_text, printable
from dsep.errors import DsepError, unknown
from dsep.plotting import check_savable, save
from dsep.plotting.paper import PAGE_WIDTH
from dsep.plotting.saving import Drawing
from dsep.plotting.style import Picture, styled
from dsep.results import Result
from dsep.wording import on_command_line

BUNDLED = (Path(__file__).parent / "studies", Path(str(EXAMPLES)))
"""The folders of the studies and cases that come with dsep."""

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


def beside(name: str) -> Path:
    """The file of this name beside the script that asks, or else the one that comes with dsep.

    For code pasted into a notebook or at the prompt, "beside" is the working folder.

    >>> beside("archive.toml").parent.name
    'studies'
    """
    script = Path(inspect.stack(0)[1].filename)
    own = (script.parent if script.is_file() else Path()) / name
    return own if own.is_file() else bundled(name)


def bundled(name: str) -> Path:
    """The study or the cases of this name that come with dsep."""
    files = {file.name: file for folder in BUNDLED for file in folder.glob("*.*")}
    if name not in files:
        raise unknown(name, "a file beside the script or in the gallery", files)
    return files[name]


def run(example: Callable[..., Shown], arguments: Sequence[str] | None = None) -> None:
    """Show an example's results and its figure.

    A notebook shows them in place. Elsewhere the results are printed and the figure is saved.
    """
    script = Path(example.__code__.co_filename)
    if arguments is not None or script.resolve() == Path(sys.argv[0]).resolve():
        _run_as_program(example, script.stem, arguments)
    elif "ipykernel" in sys.modules:
        output = Output.of(example())
        for item in (*_caveats(example), *output.texts, output.figure):
            (print if isinstance(item, str) else import_module("IPython.display").display)(item)
    else:
        _print(example, [], "example.png")


def _run_as_program(
    example: Callable[..., Shown], name: str, arguments: Sequence[str] | None
) -> None:
    parser = argparse.ArgumentParser(
        description=inspect.getdoc(inspect.getmodule(example)),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    if _caveats(example):
        parser.add_argument("data", nargs="?", help="a file of your own cases")
    parser.add_argument("-o", "--output", default=f"{name}.png", help="a PNG, SVG or PDF file")
    parser.add_argument("--force", action="store_true", help="replace a file that is in the way")
    options = parser.parse_args(arguments)
    data = [] if getattr(options, "data", None) is None else [options.data]
    token = on_command_line.set(True)
    try:
        _print(example, data, options.output, overwrite=options.force)
    except DsepError as error:
        print(f"dsep: {printable(str(error))}", file=sys.stderr)
        sys.exit(2)
    finally:
        on_command_line.reset(token)


def _print(
    example: Callable[..., Shown], data: list[str], file: str, *, overwrite: bool = False
) -> None:
    check_savable(file, overwrite=overwrite)
    output = Output.of(example(*data))
    save(output.figure, file, overwrite=overwrite)
    caveats = [] if data else _caveats(example)
    print(as_text([*caveats, *output.blocks(), f"The figure is in {file}."]))


def _caveats(example: Callable[..., Shown]) -> list[str]:
    """What to say of an example that takes data, if it is given none."""
    takes_data = "data" in inspect.signature(example).parameters
    return ["These cases are simulated. To use your own, name a data file."] * takes_data
