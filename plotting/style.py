"""The look that all figures share, and the Axes that they are drawn on.

Figures are drawn inside `with styled():`. There, text is never read as mathematics or TeX,
so `$` and `\\` in a user's label stay as typed.
"""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.colors import LinearSegmentedColormap, to_hex, to_rgb
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

INK = "#1a1a1a"
GREY = "#666666"
SILVER = "#b8b8b8"
MIST = "#e8e8e8"
WHITE = "#ffffff"

# Hues from Okabe and Ito's palette for colour-blind readers.
BLUE = "#0072b2"
ORANGE = "#e69f00"
VERMILION = "#d55e00"
SKY = "#56b4e9"
NAVY = "#003a5d"
ICE = "#dcedf8"
SAND = "#f6c667"
CREAM = "#fdf6e7"

SERIES = (BLUE, ORANGE, INK, ICE)
"""Colours for data series. Any two differ in lightness too, so that they survive a grey print."""

LINES: tuple[dict[str, Any], ...] = tuple(
    {"color": colour, "linestyle": dashes, "marker": marker, "markersize": 4.5, "linewidth": 1.2}
    for colour, dashes, marker in (
        (BLUE, "-", "o"),
        (ORANGE, "--", "s"),
        (INK, "-.", "^"),
        (VERMILION, ":", "D"),
        (SKY, "-", "v"),
        (GREY, "--", "X"),
    )
)
"""Looks for lines, each with a marker of its own."""

FONT = "DejaVu Sans"
"""It comes with matplotlib, so every machine measures text alike."""
TITLE = 10.0
FONT_SIZE = 9.0
LABEL = 8.0
NOTE = 7.5
SMALL = 7.0
"""Sizes of type, in points. No text is smaller than `SMALL`."""

_SHADES = LinearSegmentedColormap.from_list("learning", [ICE, "#8cc8ee", "#3a9bd5"])
_SETTINGS: dict[str, Any] = {
    "text.parse_math": False,
    "text.hinting": "no_hinting",
    "text.color": INK,
    "font.family": [FONT, "sans-serif"],
    "font.size": FONT_SIZE,
    "axes.prop_cycle": cycler(color=SERIES),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.formatter.useoffset": False,
    "axes.linewidth": 0.6,
    "axes.axisbelow": True,
    "axes.titlelocation": "left",
    "axes.titlesize": TITLE,
    "axes.titleweight": "bold",
    "grid.color": MIST,
    "legend.frameon": False,
    "legend.fontsize": LABEL,
    **{f"{axis}tick.labelsize": LABEL for axis in "xy"},
    **{f"{axis}tick.color": GREY for axis in "xy"},
    **{f"{axis}tick.labelcolor": INK for axis in "xy"},
    **{f"{axis}tick.major.width": 0.6 for axis in "xy"},
}


def shade(share: float) -> str:
    """A blue that darkens steadily as `share` goes from 0 to 1, and always takes dark text.

    >>> lightness(shade(0)) > lightness(shade(0.5)) > lightness(shade(1))
    True
    """
    return to_hex(_SHADES(float(share)))


def lightness(colour: str) -> float:
    """Relative luminance, from 0 for black to 1 for white: what is left in a grey print."""
    red, green, blue = (channel**2.2 for channel in to_rgb(colour))
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)


def ink_on(fill: str) -> str:
    """The text colour that is easier to read on `fill`.

    >>> ink_on(NAVY) == WHITE, ink_on(ICE) == INK
    (True, True)
    """
    return INK if lightness(fill) > 0.2 else WHITE


@contextmanager
def styled() -> Iterator[None]:
    """Use these settings, and none of the user's, until the block ends."""
    with matplotlib.style.context(["default", _SETTINGS]), glyph_warnings_off():
        yield


@contextmanager
def glyph_warnings_off() -> Iterator[None]:
    """Hush matplotlib's warning for each missing character. `save` names them all in one line."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", r"Glyph \d+ .*missing from|Matplotlib currently does not")
        yield


class Picture(Figure):
    """A Figure that shows itself in Jupyter, where a plain one needs pyplot."""

    def draw(self, renderer: RendererBase) -> None:
        """Draw without hinting, which would make text wider than it was measured."""
        with matplotlib.rc_context({"text.hinting": "no_hinting"}):
            super().draw(renderer)

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        width, height = self.get_size_inches()
        image = io.BytesIO()
        with styled():
            self.savefig(image, format="png", dpi=resolution(self, 200))
        return image.getvalue(), {"width": round(100 * width), "height": round(100 * height)}


class PictureAxes(Axes):
    """The Axes of a `Picture`, which shows that picture in Jupyter."""

    def _repr_png_(self) -> tuple[bytes, dict[str, int]] | None:
        whole = self.figure.figure  # past any subfigure
        return whole._repr_png_() if isinstance(whole, Picture) else None


def resolution(figure: Figure, dpi: float) -> float:
    """`dpi`, or less for a figure so large that it would take over 25 million pixels."""
    width, height = figure.get_size_inches()
    return float(min(dpi, (25e6 / (width * height)) ** 0.5, 30_000 / max(width, height)))
