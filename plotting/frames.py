"""The figure around a chart's panels: its size, its heading and its key, all from their words."""

from collections.abc import Mapping, Sequence

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.layout_engine import ConstrainedLayoutEngine

from dsep.plotting.lettering import font, text_height, text_width, widest_word, wrap
from dsep.plotting.style import GREY, INK, LABEL, NOTE, TITLE, Picture

EDGE = 6.0
"""The points that are left clear around each panel, and around the heading."""

_KEY_MARK = 38.0
"""The points that an entry of a key takes beside its text."""


def frame(
    panels: Sequence[Axes],
    widths: Sequence[float],
    title: str,
    note: str,
    key: Mapping[str, Artist],
) -> None:
    """Add the heading and the key, and enlarge the figure by as much as its words need.

    `panels` run row by row, and `widths` are the least points across for each column of them.
    """
    figure = panels[0].figure
    assert isinstance(figure, Picture)
    width, height = 72 * figure.get_size_inches()
    columns = [panels[column :: len(widths)] for column in range(len(widths))]
    margins = sum(max(map(_margins, column)) for column in columns)
    # The columns keep their proportions, so the one that is shortest of room decides.
    stretch = max(
        widest_word(map(Axes.get_xlabel, column), float(column[0].xaxis.label.get_fontsize()))
        / least
        for column, least in zip(columns, widths, strict=True)
    )
    words = max(widest_word([title], TITLE, bold=True), widest_word([note], NOTE))
    words = max(words, widest_word(key, LABEL) + _KEY_MARK)
    width = max(width, margins + max(stretch, 1) * sum(widths), words + 2 * EDGE)
    height += len(columns[0]) * max(
        wrap_axis_labels(panel, least * (width - margins) / sum(widths))
        for column, least in zip(columns, widths, strict=True)
        for panel in column
    )
    height += _add_key(figure, key, width)
    _add_heading(figure, title, note.strip(), width, height)


def wrap_axis_labels(panel: Axes, width: float) -> float:
    """Wrap the label under a panel that is `width` across, and return the height that it adds."""
    label = panel.xaxis.label
    size, is_bold = float(label.get_fontsize()), label.get_fontweight() == "bold"
    label.set_text(wrap(label.get_text(), width + EDGE, size, bold=is_bold))
    return text_height(label.get_text(), size) - text_height("", size)


def _margins(panel: Axes) -> float:
    """The points to the left and right of a panel that its ticks and notes take."""
    dpi = panel.figure.dpi
    whole = panel.get_tightbbox(for_layout_only=True)
    assert whole is not None
    return float((whole.width - panel.bbox.width) * 72 / dpi + 2 * EDGE)


def _add_key(figure: Picture, key: Mapping[str, Artist], width: float) -> float:
    """Set the key under the panels, and return its height."""
    if not key:
        return 0
    texts = [wrap(text, min(190, width - _KEY_MARK - 2 * EDGE), LABEL) for text in key]
    widest = max(text_width(text, LABEL) for text in texts)
    across = max(min(int(width / (widest + _KEY_MARK)), len(texts)), 1)
    legend = figure.legend(
        key.values(),
        texts,
        loc="outside lower center",
        ncols=across,
        prop=font("".join(key), LABEL),
    )
    return float(legend.get_window_extent().height * 72 / figure.dpi)


def _add_heading(figure: Picture, title: str, note: str, width: float, height: float) -> None:
    """Make the figure `width` across, with `height` under its heading."""
    room = width - 2 * EDGE
    parts = [(wrap(title, room, TITLE, bold=True), TITLE, INK, True)]
    if note:
        parts.append((wrap(note, room, NOTE), NOTE, GREY, False))
    depths = [text_height(text, size) + 4 for text, size, *_ in parts]
    whole = height + EDGE + sum(depths)
    figure.set_size_inches(width / 72, whole / 72)
    under = (0, 0, 1, height / whole)
    figure.set_layout_engine(ConstrainedLayoutEngine(rect=under, w_pad=0.07, h_pad=0.05, wspace=0))
    top = whole - EDGE
    for (text, size, colour, is_bold), depth in zip(parts, depths, strict=True):
        face = font(text, size, bold=is_bold)
        figure.text(EDGE / width, top / whole, text, fontproperties=face, color=colour, va="top")
        top -= depth
