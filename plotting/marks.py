"""How each kind of node and edge looks, and the key that says so.

No two kinds differ by hue alone: each has its own lightness, line width or dashes.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from dsep.plotting import style
from dsep.plotting.lettering import LEADING, text_width, wrap
from dsep.plotting.scene import Pen, Scene, Words
from dsep.plotting.shapes import ROUND_UP_TO, Box, Size
from dsep.plotting.style import FONT_SIZE, NOTE, SMALL

PLAIN = Pen(fill=style.WHITE)
LATENT = Pen(style.GREY, dashed=True, fill=style.WHITE)
QUERY = Pen(fill=style.SAND)
VERDICTS = {
    "observed": Pen(fill="#3d3d3d"),
    "informative": Pen(style.NAVY, 1.8, fill=style.shade(0.6)),
    "connected": Pen(style.BLUE, 1.8, fill=style.WHITE),
    "uninformative": Pen(style.GREY, fill=style.MIST),
    "separated": Pen(style.SILVER, 0.7, fill=style.WHITE),
}
ARROW = Pen("#333333")
CONFOUND = Pen("#333333", dashed=True)
PATH = Pen(style.VERMILION, 2.2)
SIGN_RADIUS = 4.8

_WRAP_AT = 76.0


@dataclass(frozen=True)
class Face:
    """The text of a node, centred on the origin, and the size of box that holds it."""

    words: list[Words]
    size: Size

    def draw(self, scene: Scene, box: Box, pen: Pen) -> None:
        """Add the node to `scene`."""
        scene.add("nodes", box.outline(), pen)
        colour = style.GREY if pen.colour == style.SILVER else style.ink_on(pen.fill)
        words = [replace(line, colour=colour) for line in self.words]
        scene.place(Scene(words=words), box.x, box.y)


def face(label: str, notes: Sequence[str] = (), *, least: float = 24.0) -> Face:
    """A label, wrapped, over any notes in small type. Short labels get a circle `least` across."""
    width = max(_WRAP_AT, 1.5 * (LEADING * FONT_SIZE * len(label) * FONT_SIZE) ** 0.5)
    lines = [Words(line) for line in wrap(label, width)]
    return _stacked([[line] for line in lines], notes, least)


def theta_face(node: str, notes: Sequence[str] = ()) -> Face:
    """θ with the name of its node raised beside it, as the book writes it."""
    name = " ".join(wrap(node, np.inf))
    joint = (text_width("θ") - text_width(name, SMALL)) / 2
    row = [Words("θ", joint, -1, align="right"), Words(name, joint + 0.6, 2.2, SMALL, align="left")]
    return _stacked([row], notes, 24.0)


def _stacked(rows: list[list[Words]], notes: Sequence[str], least: float) -> Face:
    rows = rows + [[Words(note, size=SMALL)] for note in notes]
    steps = [LEADING * row[0].size for row in rows]
    middles = sum(steps) / 2 - np.cumsum(steps) + np.divide(steps, 2)
    words = [
        replace(line, y=line.y + middle)
        for row, middle in zip(rows, middles.tolist(), strict=True)
        for line in row
    ]
    width = max(sum(line.width for line in row) for row in rows)
    if len(rows) == 1 and width <= 0.67 * least:
        return Face(words, (least, least))
    if len(rows) == 1:
        return Face(words, (max(width + 14, least), least))
    height = max(sum(steps) + 9, ROUND_UP_TO + 1)
    return Face(words, (max(width + 14, height), height))


def add_sign(scene: Scene, sign: str, x: float, y: float) -> None:
    """Add a disc with + or − in it."""
    disc = Box(x, y, 2 * SIGN_RADIUS, 2 * SIGN_RADIUS)
    scene.add("signs", disc.outline(), replace(ARROW, width=0.5, fill=style.WHITE))
    scene.words.append(Words("+" if sign == "+" else "−", x, y + 0.3, SMALL, bold=True))


def node_entry(pen: Pen, meaning: str) -> Scene:
    """A key entry for a kind of node."""
    entry = Scene(words=[_caption(meaning, 15)])
    entry.add("key", Box(5.5, 0, 11, 11).outline(), pen)
    return entry


def edge_entry(pen: Pen, meaning: str, *, two_way: bool = False, sign: str = "") -> Scene:
    """A key entry for a kind of edge."""
    entry = Scene(words=[_caption(meaning, 32)])
    entry.arrow(np.array([(0.0, 0), (28, 0)]), pen, two_way=two_way, head=5)
    if sign:
        add_sign(entry, sign, 11, 0)
    entry.shapes = [("key", path, pen) for _, path, pen in entry.shapes]
    return entry


def scale_entry(low: str, high: str) -> Scene:
    """A key entry for the shades, from the text `low` to the text `high`."""
    left = text_width(low, NOTE) + 4
    entry = Scene(words=[_caption(low, 0), _caption(high, left + 49)])
    for step in range(5):
        swatch = Box(left + 9 * step + 4.5, 0, 8, 8).outline()
        entry.add("key", swatch, Pen(style.NAVY, 0.4, fill=style.shade(step / 4)))
    return entry


def add_key(scene: Scene, entries: Iterable[Scene]) -> None:
    """Set `entries` in rows under the scene, as wide as it is."""
    (left, bottom), (right, _) = scene.corners()
    room = max(right - left, 260)
    rows: list[tuple[Scene, float]] = []
    for entry in entries:
        width = entry.corners()[1, 0]
        if not rows or rows[-1][1] + 14 + width > room:
            rows.append((Scene(), -14))
        row, used = rows[-1]
        row.place(entry, used + 14, 0)
        rows[-1] = row, used + 14 + width
    start = (left + right - max((used for _, used in rows), default=0)) / 2
    for number, (row, _) in enumerate(rows):
        scene.place(row, start, bottom - 20 - 15 * number)


def _caption(text: str, x: float) -> Words:
    return Words(text, x, size=NOTE, align="left")
