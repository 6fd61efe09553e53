"""How each kind of node and edge looks, and the key that says so.

No two kinds differ by hue alone: each has its own lightness, line width or dashes.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from dsep.plotting import style
from dsep.plotting.lettering import LEADING, text_width, widest_word, wrap
from dsep.plotting.scene import Layer, Pen, Scene, Words, scene_width
from dsep.plotting.shapes import ROUND_UP_TO, Box, Card, Size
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
DOUBTFUL = replace(ARROW, dashed=True)
SIGN = replace(ARROW, width=0.5, fill=style.WHITE)
EVIDENCE = Pen(style.ORANGE, 0.6, fill=style.CREAM)
FOUND = Pen(style.ORANGE, 0.6, fill=VERDICTS["observed"].fill)
LEADER = Pen(style.ORANGE, 0.8)
SIGN_RADIUS = 4.8


@dataclass(frozen=True)
class Face:
    """The text of a node or a tag, centred on the origin, and the size of box that holds it."""

    words: list[Words]
    size: Size
    cards: Scene = field(default_factory=Scene)

    def over(self, cards: Sequence[tuple["Face", Pen]], *, margin: float = 4.5) -> "Face":
        """This face, with these `cards` under its text."""
        if not cards:
            return self
        width = max(self.size[0], *(card.size[0] + 2 * margin for card, _ in cards))
        depth = sum(card.size[1] + 1.5 for card, _ in cards) - 1.5
        height = self.size[1] + depth + margin / 2
        stack, top = Scene(), depth + margin - height / 2
        for card, pen in cards:
            box = Card(0, top - card.size[1] / 2, width - 2 * margin, card.size[1])
            card.draw(stack, box, pen, layer="tags")
            top -= box.height + 1.5
        rise = (height - self.size[1]) / 2
        return Face([replace(line, y=line.y + rise) for line in self.words], (width, height), stack)

    def draw(self, scene: Scene, box: Box, pen: Pen, *, layer: Layer = "nodes") -> None:
        """Add the box and its text to `scene`."""
        scene.add(layer, box.outline(), pen)
        colour = style.GREY if pen.colour == style.SILVER else style.ink_on(pen.fill)
        words = [replace(line, colour=colour) for line in self.words]
        scene.place(Scene(words=words), box.x, box.y)
        scene.place(self.cards, box.x, box.y)


def face(
    label: str,
    wrap_at: float = 76,
    notes: Sequence[str] = (),
    *,
    size: float = FONT_SIZE,
    least: float = 24,
) -> Face:
    """A label, wrapped, over any notes in small type. Short labels get a circle `least` across."""
    wrap_at = max(wrap_at, widest_word([label], size))
    lines = [
        *Words(label, size=size).wrapped(wrap_at),
        *(Words(note, size=SMALL) for note in notes),
    ]
    return _stacked([[replace(line, y=0)] for line in lines], least)


def theta_face(node: str, notes: Sequence[str] = (), *, least: float = 24) -> Face:
    """θ with the name of its node raised beside it, as the book writes it."""
    name = " ".join(wrap(node, np.inf).split("\n"))
    joint = (text_width("θ") - text_width(name, SMALL)) / 2
    row = [Words("θ", joint, -1, align="right"), Words(name, joint + 0.6, 2.2, SMALL, align="left")]
    return _stacked([row, *([Words(note, size=SMALL)] for note in notes)], least)


def card_face(text: str, wrap_at: float) -> Face:
    """The small text of a card."""
    lines = Words(text, size=SMALL).wrapped(wrap_at)
    depth = -lines[-1].y
    words = [replace(line, y=line.y + depth / 2) for line in lines]
    return Face(words, (max(line.width for line in lines) + 6, depth + 11.5))


def _stacked(rows: list[list[Words]], least: float) -> Face:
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
    padding = min(0.65 * least, 14)
    if len(rows) == 1:
        return Face(words, (max(width + padding, least), least))
    height = max(sum(steps) + 0.65 * padding, ROUND_UP_TO + 1)
    return Face(words, (width + padding, height))


def add_sign(scene: Scene, sign: str, x: float, y: float) -> Box:
    """Add a disc with + or − in it, and return the disc."""
    disc = Box(x, y, 2 * SIGN_RADIUS, 2 * SIGN_RADIUS)
    scene.add("signs", disc.outline(), SIGN)
    scene.words.append(Words("+" if sign == "+" else "−", x, y + 0.3, SMALL, bold=True))
    return disc


def node_entry(pen: Pen, meaning: str) -> Scene:
    """A key entry for a kind of node."""
    entry = Scene(words=[_caption(meaning, 15)])
    entry.add("key", Box(5.5, 0, 11, 11).outline(), pen)
    return entry


def card_entry(pen: Pen, meaning: str) -> Scene:
    """A key entry for a kind of card."""
    entry = Scene(words=[_caption(meaning, 20)])
    entry.add("key", Card(8, 0, 16, 9).outline(), pen)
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
    room = max(right - left, min(260, scene_width()))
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
        reach = row.size[1] / 2
        bottom -= reach + (4 if number else 14)
        scene.place(row, start, bottom)
        bottom -= reach


def _caption(text: str, x: float) -> Words:
    return Words(text, x, size=NOTE, align="left")
