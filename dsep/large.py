"""One sweep of a very large graph, as SciPy's search of the places where the ball can be."""

from collections.abc import Iterable

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order

from dsep.graph import Graph
from dsep.sweep import numbered, passes


class StateGraph:
    """Each node is four places: come from a child, come from a parent, leaving up, leaving down.

    The graph's edges lead from leaving to coming. What is observed decides only the rest.
    """

    def __init__(self, graph: Graph) -> None:
        adjacency, self._index = numbered(graph)
        self._size = size = len(adjacency.parents)
        self._names = np.array(graph.nodes, dtype=object)
        onward = [parent for links in adjacency.parents for parent, _ in links]
        onward += [size + child for links in adjacency.children for child, _ in links]
        self._onward = np.array(onward, dtype=np.int32)
        exits = [2] * (2 * size) + list(map(len, (*adjacency.parents, *adjacency.children)))
        self._offsets = np.cumsum([0, *exits], dtype=np.int32)

    def reached(self, sources: Iterable[str], observed: Iterable[str]) -> frozenset[str]:
        """The other unobserved nodes that are d-connected to a source."""
        size, starts = self._size, np.array([self._index[n] for n in sources], np.int32)
        hidden = np.ones(size, dtype=bool)
        hidden[[self._index[node] for node in observed]] = False
        from_child = np.array([[True], [False]])
        up, down = passes(from_child, ~from_child, hidden)  # each (way of coming, node)
        # One more place, the origin, leads to the sources. A closed exit leads back to it.
        origin, nodes = 4 * size, np.arange(size, dtype=np.int32)
        exits = np.where(up, 2 * size + nodes, origin), np.where(down, 3 * size + nodes, origin)
        targets = np.concatenate([np.stack(exits, axis=-1).ravel(), self._onward, starts])
        offsets = np.append(self._offsets, np.int32(len(targets)))
        moves = csr_array((np.ones(len(targets)), targets, offsets), shape=(origin + 1,) * 2)
        visited = np.zeros(origin + 1, dtype=bool)
        visited[breadth_first_order(moves, origin, return_predecessors=False)] = True
        fallen = visited[3 * size : origin]
        fallen[starts] = False
        return frozenset(self._names[fallen[: len(self._names)]].tolist())
