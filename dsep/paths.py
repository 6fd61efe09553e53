"""Open paths from a query to every node that it is connected to, all from one sweep."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from dsep.formats.spelling import quoted
from dsep.sweep import Move

SHOWN_ENDS = 3
"""How many steps an abbreviated path keeps at each end."""

REVERSED = {"->": "<-", "<-": "->", "<->": "<->"}


@dataclass(frozen=True)
class OpenPath:
    """A path from a clue to the query. `arrows[i]` stands between `nodes[i]` and `nodes[i + 1]`.

    >>> print(OpenPath(("K", "Y", "theta_Y"), ("->", "<-")))
    K -> Y <- theta_Y
    """

    nodes: tuple[str, ...]
    arrows: tuple[str, ...]

    def spelled(self, name: Callable[[str], str]) -> str:
        """The path with each node written as `name` writes it."""
        steps = zip(self.arrows, self.nodes[1:], strict=True)
        return name(self.nodes[0]) + "".join(f" {arrow} {name(node)}" for arrow, node in steps)

    def __str__(self) -> str:
        return self.spelled(quoted)


class Step(NamedTuple):
    """The end of an open path from the query. Paths share their beginnings, as a tree."""

    node: str
    arrow: str = ""
    """The arrow towards `previous`."""
    previous: Step | None = None
    length: int = 0
    beginning: Step | None = None
    """The step at which the path was `SHOWN_ENDS` long, if it is longer."""
    climbing: bool = True
    """Whether the path has only ever gone from effects to causes."""

    def path(self, steps: int | None = None) -> OpenPath:
        """The way back to the query, or the first `steps` of it."""
        step, nodes, arrows = self, [self.node], list[str]()
        while step.previous is not None and len(arrows) != steps:
            arrows.append(step.arrow)
            step = step.previous
            nodes.append(step.node)
        return OpenPath(tuple(nodes), tuple(arrows))

    def abbreviated(self, name: Callable[[str], str]) -> str:
        """The way back in a line, however long it is."""
        if self.beginning is None or self.length <= 2 * SHOWN_ENDS + 2:
            return self.path().spelled(name)
        ends = self.path(SHOWN_ENDS).spelled(name), self.beginning.path().spelled(name)
        return f" ... {self.length - 2 * SHOWN_ENDS - 1:,} more ... ".join(ends)


def open_paths(
    names: Sequence[str], sources: Iterable[int], moves: Iterable[Move]
) -> dict[int, Step]:
    """For each node that the ball came to, an open path that visits no node twice.

    Nodes beyond `names` are the hidden causes behind confounds.
    """
    first = {source: Step(names[source]) for source in sources}
    upwards = dict(first)  # the path by which the ball leaves a node for its parents
    for node, arrow, arrival in moves:
        before = (upwards if arrow == "<-" else first)[node]
        climbing = before.climbing and arrow == "<-"
        if arrival >= len(names):
            step = before._replace(climbing=climbing)
        else:
            beginning = before if before.length == SHOWN_ENDS else before.beginning
            back = "<->" if node >= len(names) else REVERSED[arrow]
            step = Step(names[arrival], back, before, before.length + 1, beginning, climbing)
        # A ball that comes back up has bounced off an observed descendant, which opens the
        # collider on the first path. Only a climb from the query itself is another way in.
        if arrival not in first:
            first[arrival] = upwards[arrival] = step
        elif climbing:
            upwards[arrival] = step
    return first
