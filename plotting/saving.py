"""Figures as files and as HTML, with the same bytes every time."""

import hashlib
import io
import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

from dsep.errors import DsepError
from dsep.files import FilePath, check_replaceable, replacing
from dsep.plotting.lettering import missing_glyphs
from dsep.plotting.signatures import UNSIGNED, is_signed, signed
from dsep.plotting.style import Picture, glyph_warnings_off, resolution, styled
from dsep.progress import Progress, quietly
from dsep.wording import listing

Page = Figure | Axes
Drawing = Page | Sequence[Page]
"""A figure, an Axes of one, or several pages."""

DPI = 300

_METADATA: dict[str, dict[str, Any]] = {
    "png": {"Software": UNSIGNED},
    "svg": {"Creator": UNSIGNED} | dict.fromkeys(["Date", "Format", "Type"]),
    "pdf": {"Creator": UNSIGNED} | dict.fromkeys(["CreationDate", "Producer"]),
}
# Text stays text, and journals refuse the Type 3 fonts that matplotlib embeds by default.
_OUTPUT: Any = {"svg.hashsalt": "dsep", "svg.fonttype": "none", "pdf.fonttype": 42}


def save(
    drawing: Drawing, path: FilePath, *, overwrite: bool = False, progress: Progress = quietly
) -> list[Path]:
    """Write a PNG, SVG or PDF, as the suffix of `path` says, and return the files written.

    Several pages make one PDF, or else numbered files: `sheet-01.png`, `sheet-02.png` and so on.
    Without `overwrite`, the only file replaced is a figure that is still as dsep wrote it. If
    anything fails, no file is changed.

    >>> from dsep import Graph
    >>> from dsep.plotting import draw_graph
    >>> [file.name for file in save(draw_graph(Graph.parse("X -> Y")), "theory.pdf")]
    ['theory.pdf']
    """
    form = _format_of(path)
    pages = drawing if isinstance(drawing, Sequence) else [drawing]
    if not pages:
        raise DsepError(f"There are no pages to save in {path}.")
    files = _numbered(Path(path), 1 if form == "pdf" else len(pages))
    for file in files:
        check_savable(file, overwrite=overwrite)
    with ExitStack() as stack:
        for file, content in zip(files, _contents(pages, form, progress), strict=True):
            stack.enter_context(replacing(file)).write_bytes(signed(content))
    return files


def check_savable(path: FilePath, *, overwrite: bool = False) -> None:
    """Raise what `save` would about `path`, so that a long job can fail before it starts."""
    _format_of(path)
    if Path(path).is_dir():
        raise DsepError(f"Cannot write {path}: it is a folder. Choose another name.")
    if not Path(path).parent.is_dir():
        raise DsepError(f"Cannot write {path}: its folder does not exist. Check the path.")
    check_replaceable(path, overwrite=overwrite, is_superseded=is_signed)


def inline_svg(page: Page, *, description: str = "", zoom: float | None = None) -> str:
    """An `<svg>` element for an HTML page, which shrinks to fit and disturbs nothing else there.

    `description` is what a screen reader says. With `zoom`, the figure is that many times its
    printed size, whatever room there is.

    >>> from dsep import Graph
    >>> from dsep.plotting import draw_graph
    >>> inline_svg(draw_graph(Graph.parse("X -> Y")), description="X causes Y")
    '<svg ... aria-label="X causes Y"...</svg>'
    """
    svg = _image(_figure_of(page), "svg")
    # Ids are shared by the whole page: keep only those in use, under a prefix of their own.
    prefix = f"f{hashlib.sha256(svg + description.encode()).hexdigest()[:8]}-"
    root = ElementTree.fromstring(svg)
    used: set[str] = set()
    for element in root.iter():
        element.tag = _local(element.tag)
        element.attrib = {_local(name): value for name, value in element.items()}
        for name in element.attrib.keys() & {"href", "clip-path", "style"}:
            reference = re.compile(r"(^#|url\(#)([^)]+)")
            used.update(found[2] for found in reference.finditer(element.attrib[name]))
            element.set(name, reference.sub(rf"\1{prefix}\2", element.attrib[name]))
    for element in root.iter():
        if (name := element.attrib.pop("id", "")) in used:
            element.set("id", prefix + name)
        element[:] = [child for child in element if _local(child.tag) not in ("style", "metadata")]
    root.set("xmlns", "http://www.w3.org/2000/svg")
    root.set("style", "max-width: 100%; height: auto; " * (not zoom) + "stroke-linejoin: round")
    if zoom:
        for side in ("width", "height"):
            root.set(side, f"{zoom * float(root.attrib[side].removesuffix('pt')):.1f}pt")
    if description:
        root.attrib |= {"role": "img", "aria-label": description}
    ElementTree.indent(root, space="")
    return ElementTree.tostring(root, encoding="unicode")


def _local(name: str) -> str:
    return name.rpartition("}")[2]


def _numbered(target: Path, count: int) -> list[Path]:
    if count == 1:
        return [target]
    digits = len(str(count))
    return [target.with_stem(f"{target.stem}-{page:0{digits}}") for page in range(1, count + 1)]


def _format_of(path: FilePath) -> str:
    form = Path(path).suffix.lower().removeprefix(".")
    if form not in _METADATA:
        raise DsepError(f"Cannot save a figure as {path}. End the name in .png, .svg or .pdf.")
    return form


def _contents(pages: Sequence[Page], form: str, progress: Progress) -> Iterator[bytes]:
    """What each file holds."""
    letters: list[str] = []

    def figures() -> Iterator[Figure]:
        for done, page in enumerate(pages, 1):
            yield (figure := _figure_of(page))
            letters.extend(text.get_text() for text in figure.findobj(Text))
            progress(done, len(pages))

    yield from [_pdf(figures())] if form == "pdf" else (_image(each, form) for each in figures())
    # An SVG holds the characters themselves, which the reader's fonts may have.
    if form != "svg" and (missing := missing_glyphs("".join(letters))):
        logging.getLogger(__name__).warning(
            "No installed font has %s, so the figure shows boxes for them. Install a font that "
            "does, such as Noto Sans for that script, or save the figure as SVG.",
            listing(missing, limit=5),
        )


def _figure_of(page: Page) -> Figure:
    if not isinstance(page, Page):
        raise DsepError(f"A {type(page).__name__} is not a figure. Pass it to plot() first.")
    return page.figure.figure


def _image(figure: Figure, form: str) -> bytes:
    # Line art packs as small at this level as at the default, and much sooner.
    packing: dict[str, Any] = {"pil_kwargs": {"compress_level": 3}} if form == "png" else {}
    file = io.BytesIO()
    with _saving(figure):
        dpi = resolution(figure, DPI)
        figure.savefig(file, format=form, dpi=dpi, metadata=_METADATA[form], **packing)
    return file.getvalue()


def _pdf(figures: Iterable[Figure]) -> bytes:
    from matplotlib.backends.backend_pdf import PdfPages

    file = io.BytesIO()
    with (
        matplotlib.rc_context(_OUTPUT | {"pdf.compression": 6}),
        PdfPages(file, metadata=_METADATA["pdf"]) as book,
    ):
        for figure in figures:
            with _saving(figure):
                book.savefig(figure)
    return file.getvalue()


@contextmanager
def _saving(figure: Figure) -> Iterator[None]:
    """Use the settings for output. A user's own figure keeps its style."""
    style = styled() if isinstance(figure, Picture) else glyph_warnings_off()
    with style, matplotlib.rc_context(_OUTPUT):
        yield
