"""Checks on a drawn figure, read from its artists in pixels and not from its layout."""

from contextlib import nullcontext
from itertools import combinations
from unittest.mock import patch

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import same_color
from matplotlib.path import Path
from matplotlib.text import Text

from dsep.plotting.style import Picture, styled


def assert_legible(ax):
    """No label overlaps another or leaves its node, and no edge passes through a node."""
    assert faults(ax) == []


def faults(ax):
    figure = ax.figure
    figure.draw_without_rendering()
    renderer = RendererAgg(1, 1, figure.dpi)
    with styled() if isinstance(figure, Picture) else nullcontext():
        labels = [(text.get_text(), text.get_window_extent(renderer)) for text in ax.texts]
    nodes, edges, signs = shapes(ax, "nodes"), shapes(ax, "edges"), shapes(ax, "signs")
    bounds = [node.get_extents() for node in nodes]
    found = []

    inked = [(text, box.padded(-0.05 * box.height)) for text, box in labels]
    for (a, first), (b, second) in combinations(inked, 2):
        if first.overlaps(second):
            found.append(f"{a!r} overlaps {b!r}")
    for text, box in labels:
        if not all(ax.bbox.contains(*corner) for corner in box.corners()):
            found.append(f"{text!r} is clipped")

    for node, bound in zip(nodes, bounds, strict=True):
        own = [(text, box) for text, box in labels if bound.overlaps(box)]
        own = [(text, box) for text, box in own if node.intersects_bbox(box)]
        name = " ".join(text for text, _ in own)
        for text, box in own:
            if not node.contains_points(box.corners()).all():
                found.append(f"{text!r} leaves its node")
        if not own:
            found.append("a node has no label")
        for kind, others in (("an edge", edges), ("a sign", signs), ("a node", nodes)):
            if any(other is not node and _meets(other, node, bound) for other in others):
                found.append(f"{kind} passes through {name!r}")
    return found


def texts_drawn(figure):
    """Each text that a reader sees, ticks and keys included, with its box in pixels."""
    seen, draw = {}, Text.draw

    def watched(text, renderer):
        draw(text, renderer)
        if text.get_visible() and text.get_text().strip():
            seen[text] = text.get_text(), Text.get_window_extent(text, renderer)

    with styled(), patch.object(Text, "draw", watched):
        figure.draw_without_rendering()
    return list(seen.values())


def chart_faults(ax):
    """Texts that overlap or leave the figure, and panels that the labels have squeezed."""
    figure = ax.figure.figure
    inked = [(text, box.padded(-1.5)) for text, box in texts_drawn(figure)]
    pairs = combinations(inked, 2)
    found = [f"{a!r} overlaps {b!r}" for (a, first), (b, second) in pairs if first.overlaps(second)]
    for text, box in inked:
        if not all(figure.bbox.contains(*corner) for corner in box.corners()):
            found.append(f"{text!r} is clipped")
    if any(panel.bbox.width < 0.5 * figure.dpi for panel in figure.axes):
        found.append("a panel is under half an inch wide")
    return found


def shapes(ax, layer):
    """The visible shapes of a layer, as polygons or lines in pixels."""
    collection = layer_of(ax, layer)
    colours = collection.get_edgecolor()
    return [
        Path(ax.transData.transform_path(path).to_polygons(closed_only=False)[0])
        for path, colour in zip(collection.get_paths(), colours, strict=True)
        if not same_color(colour, "white")
    ]


def layer_of(ax, layer):
    return next(artist for artist in ax.collections if artist.get_label() == f"_{layer}")


def node_names(ax):
    """The text in each node, with its lines joined by spaces."""
    places = [(text.get_text(), ax.transData.transform(text.get_position())) for text in ax.texts]
    return [
        " ".join(text for text, place in places if node.contains_point(place))
        for node in shapes(ax, "nodes")
    ]


def arrows_drawn(ax):
    """(tail, head) of each edge, as a reader would find them: by the node nearest each end."""
    nodes, names = shapes(ax, "nodes"), node_names(ax)
    borders = [node.interpolated(30).vertices for node in nodes]

    def nearest(point):
        return names[np.argmin([np.hypot(*(border - point).T).min() for border in borders])]

    return [(nearest(e.vertices[0]), nearest(e.vertices[-1])) for e in shapes(ax, "edges")]


def _meets(shape, node, bound):
    low, high = shape.vertices.min(axis=0), shape.vertices.max(axis=0)
    if (high < bound.min).any() or (low > bound.max).any():
        return False
    return node.intersects_path(shape, filled=False) or node.contains_points(shape.vertices).any()
