"""The causal graph: nodes, arrows and confounds, checked once and never changed."""

from __future__ import annotations

from collections.abc import Collection, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import filterfalse
from types import MappingProxyType
from typing import TYPE_CHECKING, Any
from unicodedata import normalize

from dsep.errors import DsepError, look_up, unknown
from dsep.order import causal_order, reachable, reordered

if TYPE_CHECKING:
    import networkx as nx

    from dsep.files import FilePath

Names = str | Iterable[str]
"""One node's name, or any iterable of names. A number stands for the name that spells it."""

Edge = tuple[str, str]
Edges = str | Iterable[Edge]
"""Pairs of names, or statements such as "A -> B; C -> B"."""

Position = tuple[float, float]

MARKS = ("latent", "exposure", "outcome", "adjusted", "selected")


def theta(node: str) -> str:
    """The name of the node that holds `node`'s nodal type."""
    return f"theta_{node}"


@dataclass(frozen=True, init=False, repr=False)
class Graph:
    """A directed acyclic graph, with confounds (`<->`) and latent nodes.

    `nodes` are in causal order: by longest path from a root, then by name. Two graphs are equal
    if their nodes, edges, confounds and latent nodes are; other marks, positions and labels
    only annotate.

    >>> graph = Graph.parse("X -> M -> Y; M <-> Y")
    >>> graph.nodes, graph.parents("Y"), graph.confounds
    (('X', 'M', 'Y'), ('M',), (('M', 'Y'),))
    >>> graph == Graph([("M", "Y"), ("X", "M")], confounds=[("Y", "M")])
    True
    """

    nodes: tuple[str, ...]
    edges: tuple[Edge, ...]
    confounds: tuple[Edge, ...]
    latent: frozenset[str]
    exposure: frozenset[str] = field(compare=False)
    outcome: frozenset[str] = field(compare=False)
    adjusted: frozenset[str] = field(compare=False)
    selected: frozenset[str] = field(compare=False)
    _positions: dict[str, Position] = field(compare=False)
    _labels: dict[str, str] = field(compare=False)
    _parents: dict[str, tuple[str, ...]] = field(compare=False)

    def __init__(
        self,
        edges: Iterable[Edge] = (),
        *,
        nodes: Names = (),
        confounds: Iterable[Edge] = (),
        latent: Names = (),
        exposure: Names = (),
        outcome: Names = (),
        adjusted: Names = (),
        selected: Names = (),
        positions: Mapping[str, Position] | None = None,
        labels: Mapping[str, str] | None = None,
    ) -> None:
        if isinstance(edges, str):
            raise DsepError("Graph(...) takes pairs of names. For text, use Graph.parse(...).")
        parents: dict[str, set[str]] = {node: set() for node in as_names(nodes)}
        for cause, effect in edges:
            parents.setdefault(cause, set())
            parents.setdefault(effect, set()).add(cause)
        pairs = list(confounds)
        for a, b in pairs:
            if a == b:
                raise DsepError(f"{a} <-> {a} confounds a node with itself. Remove it.")
            parents.setdefault(a, set())
            parents.setdefault(b, set())
        _check_names(parents)

        order = causal_order(parents)
        rank = {node: place for place, node in enumerate(order)}.__getitem__
        ordered = {node: tuple(sorted(parents[node], key=rank)) for node in order}
        state = vars(self)  # the dataclass is frozen
        state["nodes"], state["_parents"] = order, ordered
        state["edges"] = tuple((cause, node) for node in order for cause in ordered[node])
        state["confounds"] = tuple(sorted({(min(pair), max(pair)) for pair in pairs}))
        marked = (latent, exposure, outcome, adjusted, selected)
        state.update(zip(MARKS, map(self.known, marked), strict=True))
        state["_positions"] = dict(positions or {})
        lines = {node: " ".join(label.split()) for node, label in (labels or {}).items()}
        state["_labels"] = {node: line for node, line in lines.items() if line not in ("", node)}
        self.known([*self._positions, *lines])

    @classmethod
    def parse(cls, text: str) -> Graph:
        """Read statements such as `X -> M -> Y <- Z; M <-> Y`, or any text that `read` takes."""
        from dsep.formats.files import parse_any

        return parse_any(text)

    @classmethod
    def read(cls, path: FilePath) -> Graph:
        """Read a file in any format that `docs/graphs.md` lists, whichever it holds."""
        from dsep.formats.files import read_graph

        return read_graph(path)

    @classmethod
    def from_networkx(cls, network: nx.DiGraph[Any]) -> Graph:
        """Take a directed networkx graph, with its nodes' marks (`latent=True`) and `pos`."""
        from dsep.formats.libraries import from_networkx

        return from_networkx(network)

    @classmethod
    def from_pgmpy(cls, model: Any) -> Graph:
        """Take the structure of a pgmpy DAG, ADMG or Bayesian network, with its roles."""
        from dsep.formats.libraries import from_pgmpy

        return from_pgmpy(model)

    def to_statements(self) -> str:
        """One line of statements, with marks but no positions or labels."""
        from dsep.formats.writing import write_statements

        return write_statements(self)

    def to_dagitty(self) -> str:
        """The model code to paste into dagitty."""
        from dsep.formats.writing import write_dagitty

        return write_dagitty(self)

    def to_dot(self) -> str:
        """The graph in Graphviz's language. A confound is an edge with `dir=both`."""
        from dsep.formats.writing import write_dot

        return write_dot(self)

    def to_mermaid(self) -> str:
        """A Mermaid flowchart, which Markdown and Quarto draw. Marks are classes."""
        from dsep.formats.mermaid import write_mermaid

        return write_mermaid(self)

    def to_networkx(self) -> nx.DiGraph[str]:
        """A networkx graph, in which each confound is a latent common cause."""
        from dsep.formats.libraries import to_networkx

        return to_networkx(self)

    def write(self, path: FilePath, *, overwrite: bool = False) -> None:
        """Save as dagitty (.dagitty), DOT (.dot, .gv), Mermaid (.mmd) or statements (.txt, .cq).

        Unless told to `overwrite`, this replaces a file only if nothing in it would be lost.
        """
        from dsep.formats.files import write_graph

        write_graph(self, path, overwrite=overwrite)

    @property
    def positions(self) -> Mapping[str, Position]:
        """Where the nodes were drawn, if the file said. As in dagitty, y grows downwards."""
        return MappingProxyType(self._positions)

    @property
    def labels(self) -> Mapping[str, str]:
        """What the file called the nodes for people, where that is not their names."""
        return MappingProxyType(self._labels)

    def known(self, names: Names) -> frozenset[str]:
        """`names` as a set, or an error for one that is no node."""
        found = frozenset(as_names(names))
        if not found <= self._parents.keys():
            raise unknown(min(found - self._parents.keys(), key=str), "a node", self.nodes)
        return found

    def parents(self, node: str) -> tuple[str, ...]:
        """The direct causes of `node`, in causal order."""
        return look_up(str(node), "a node", self._parents)

    def children(self, node: str) -> tuple[str, ...]:
        """The direct effects of `node`, in causal order."""
        return look_up(str(node), "a node", self._children)

    def ancestors(self, names: Names, *, stop: Names = ()) -> frozenset[str]:
        """`names` and all that causes them, along paths that avoid the nodes in `stop`."""
        return reachable(self.known(names), self._parents, self.known(stop))

    def descendants(self, names: Names, *, stop: Names = ()) -> frozenset[str]:
        """`names` and all that they cause, along paths that avoid the nodes in `stop`."""
        return reachable(self.known(names), self._children, self.known(stop))

    def replace(
        self,
        *,
        edges: Iterable[Edge] | None = None,
        confounds: Iterable[Edge] | None = None,
        positions: Mapping[str, Position] | None = None,
        labels: Mapping[str, str] | None = None,
        **marks: Names,
    ) -> Graph:
        """A copy with other edges, confounds, positions, labels or marks. No node is lost.

        >>> Graph.parse("U -> X").replace(latent="U").latent
        frozenset({'U'})
        """
        for mark in marks.keys() - MARKS:
            raise unknown(mark, "a mark", MARKS)
        return Graph(
            self.edges if edges is None else edges,
            nodes=self.nodes,
            confounds=self.confounds if confounds is None else confounds,
            positions=self._positions if positions is None else positions,
            labels=self._labels if labels is None else labels,
            **{mark: getattr(self, mark) for mark in MARKS} | marks,
        )

    def directed_confounds(self, order: Sequence[str] = ()) -> tuple[Edge, ...]:
        """Each confound as (earlier, later); `order` decides where the arrows do not."""
        self.known(order)
        nodes = reordered(self.nodes, self.edges, order) if order else self.nodes
        rank = {node: place for place, node in enumerate(nodes)}
        return tuple((a, b) if rank[a] < rank[b] else (b, a) for a, b in self.confounds)

    def with_thetas(self, order: Sequence[str] = ()) -> Graph:
        """Give each node `N` its nodal type, the latent parent `theta_N`.

        A confound becomes an arrow from the earlier node's type to the later node's, as in
        Humphreys and Jacobs, *Integrated Inferences*, section 7.2.2.

        >>> Graph.parse("X -> Y; X <-> Y").with_thetas().parents("theta_Y")
        ('theta_X',)
        """
        thetas = {node: theta(node) for node in self.nodes}
        for node, name in thetas.items():
            if name in self:
                raise DsepError(f'"{name}" is the name of {node}\'s nodal type. Rename that node.')
        ties = [(thetas[a], thetas[b]) for a, b in self.directed_confounds(order)]
        return self.replace(
            edges=[*self.edges, *((name, node) for node, name in thetas.items()), *ties],
            confounds=(),
            latent=self.latent.union(thetas.values()),
        )

    def __contains__(self, node: object) -> bool:
        return str(node) in self._parents

    def __repr__(self) -> str:
        return f"Graph.parse({self.to_statements()!r})"

    def _repr_svg_(self) -> str | None:
        from dsep.formats.writing import draw_svg

        return draw_svg(self)

    def __getstate__(self) -> dict[str, Any]:
        return {name: vars(self)[name] for name in self.__dataclass_fields__}  # without the memos

    @cached_property
    def _children(self) -> dict[str, tuple[str, ...]]:
        children: dict[str, list[str]] = {node: [] for node in self.nodes}
        for cause, effect in self.edges:
            children[cause].append(effect)
        return {node: tuple(effects) for node, effects in children.items()}


def as_graph(graph: Graph | str) -> Graph:
    """The graph itself, or the one that a text states."""
    if isinstance(graph, Graph):
        return graph
    if isinstance(graph, str):
        return Graph.parse(graph)
    raise DsepError(
        f"A {type(graph).__name__} is no graph. Pass a Graph, such as a model's .graph, or text "
        'such as "X -> Y". Graph.read takes a file, and Graph.from_networkx a networkx graph.'
    )


def as_names(names: Names | None) -> Sequence[str]:
    """Read a lone string or number as one name, and None as no names."""
    if names is None:
        return ()
    if isinstance(names, str) or not hasattr(names, "__iter__"):
        return (str(names),)
    return [*map(str, names)]


def as_edges(edges: Edges) -> list[Edge]:
    """Each arrow once, from pairs or from statements."""
    if isinstance(edges, str):
        from dsep.formats.statements import parse_edges

        return parse_edges(edges)
    listed = list(edges)
    if any(isinstance(edge, str) or len(edge) != 2 for edge in listed):
        raise DsepError('Give pairs, as in [("A", "B")], or statements, as in "A -> B".')
    return list(dict.fromkeys((str(a), str(b)) for a, b in listed))


def in_order(names: Names) -> tuple[str, ...]:
    """Each name once, as listed; a set has no order of its own, so it is sorted."""
    listed = as_names(names)
    return tuple(dict.fromkeys(sorted(listed) if isinstance(names, set | frozenset) else listed))


def unused_name(name: str, taken: Container[str]) -> str:
    """`name`, with as many primes as it takes to be none of `taken`."""
    while name in taken:
        name += "'"
    return name


def _check_names(nodes: Collection[str]) -> None:
    for node in nodes:
        if not (isinstance(node, str) and node.strip()) or "\n" in node or "\r" in node:
            raise DsepError(f"{node!r} cannot name a node. Use one line of text, not blank.")

    spellings: dict[str, str] = {}
    for node in filterfalse(str.isascii, nodes):
        if spellings.setdefault(normalize("NFC", node), node) != node:
            raise DsepError(f'The accents of "{node}" are encoded in two ways. Retype them.')
