"""The gallery as the repository shows it: `python -m dsep.gallery.site.readme` renews it."""

import sys
from collections.abc import Iterable
from pathlib import Path

from matplotlib.figure import Figure
from PIL import Image

from dsep.files import replacing, write_text
from dsep.gallery.catalogue import EXAMPLES, FOLDER, INTRODUCTION, SECTIONS
from dsep.gallery.site.pages import render
from dsep.plotting import save


def readme() -> str:
    """The text of README.md."""
    return render("readme.jinja", introduction=INTRODUCTION, sections=SECTIONS)


def save_small(figure: Figure, file: Path) -> None:
    """Write a PNG for the screen: half the resolution of print, and a palette of 256 colours."""
    with replacing(file) as scratch:
        save(figure, scratch)
        with Image.open(scratch) as image:
            small = image.convert("RGB").reduce(2)
        small.quantize(256).save(scratch, optimize=True)


def renew(folder: Path, names: Iterable[str] = EXAMPLES) -> None:
    """Write README.md, and a rendering of each named figure into images/."""
    (folder / "images").mkdir(exist_ok=True)
    for name in names:
        save_small(EXAMPLES[name].run().figure, folder / "images" / f"{name}.png")
    write_text(folder / "README.md", readme())


if __name__ == "__main__":
    renew(FOLDER, sys.argv[1:] or EXAMPLES)
