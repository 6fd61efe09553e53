"""The graph layer, beside ciflypy, pgmpy and networkx. Every peer's graph is built beforehand."""

import random
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import combinations, product
from pathlib import Path

import ciflypy
import networkx as nx
from pgmpy import readwrite
from pgmpy.base import DAG
from pgmpy.identification import Adjustment
from pgmpy.models import DiscreteBayesianNetwork

import dsep
from benchmarks.timing import Job
from dsep import Graph
from dsep.design.studies.families import rank_family
from dsep.formats import read_network
from dsep.masks import subset
from dsep.wording import counted

D_CONNECTION = ciflypy.Ruletable(
    """
    EDGES --> <--
    SETS X, Z
    START <-- AT X
    OUTPUT ...

    --> | <-- | current in Z
    ... | ... | current not in Z
    """,
    table_as_string=True,
)


def jobs(folder: Path, seed: int) -> Iterator[Job]:
    """Sweeps, tables, reasons, families, independencies, adjustment, doubts and formats."""
    chance = random.Random(seed)
    yield from _sweeps(chance)
    for size, over in ((12, 8), (20, 16), (24, 20)):
        yield _table(_theory(size, chance), over, folder)
    for size in (10, 100, 1000):
        yield _verdicts(_theory(size, chance), folder)
    yield from _families()
    for size in (6, 20, 70):
        yield from _independencies(_theory(size, chance), folder)
    for size in (12, 100, 1000):
        yield from _adjustment(_theory(size, chance), folder)
    for count in (10, 20):
        yield _doubts(_theory(50, chance), count, chance)
    for size in (10, 100, 1000):
        yield from _formats(_theory(size, chance), folder)
    for size in (10, 400):
        yield from _networks(_theory(size, chance), folder, seed)


def _theory(size: int, chance: random.Random) -> Graph:
    """Each node has one or two causes among the six before it."""
    return Graph(
        (f"N{cause}", f"N{node}")
        for node in range(1, size)
        for cause in chance.choices(range(max(node - 6, 0), node), k=2)
    )


def _saved(graph: Graph, folder: Path) -> Path:
    graph.write(path := folder / "theory.dagitty", overwrite=True)
    return path


def _cifly(edges: Sequence[tuple[str, str]], index: dict[str, int]) -> ciflypy.Graph:
    return ciflypy.Graph({"-->": [(index[a], index[b]) for a, b in edges]}, D_CONNECTION)


def _sweeps(chance: random.Random) -> Iterator[Job]:
    for size, count in ((20, 1000), (1000, 20), (100_000, 2)):
        # Causes come from anywhere earlier, so that a sweep covers most of the graph.
        graph = Graph((f"N{chance.randrange(n)}", f"N{n}") for n in range(1, size) for _ in "ab")
        questions = [chance.sample(graph.nodes, 1 + chance.randrange(5)) for _ in range(count)]
        yield _sweep(f"{size:,} nodes", graph, questions, "5x pgmpy")
    for layers in (1100, 3300):
        pairs = product(range(layers - 1), range(10), range(10))
        graph = Graph((f"{layer}.{a}", f"{layer + 1}.{b}") for layer, a, b in pairs)
        yield _sweep(f"{layers:,} dense layers of 10", graph, [["0.0", graph.nodes[-1]]], "linear")
    for length in (6000, 60_000):
        graph = Graph((f"R{n + side}", f"C{n}") for n in range(length) for side in (0, 1))
        question = ["R0", *(f"C{n}" for n in range(length))]
        yield _sweep(f"zigzag of {length:,} colliders", graph, [question], "linear")


def _sweep(size: str, graph: Graph, questions: list[list[str]], target: str) -> Job:
    """Each question is a source, followed by what is given."""
    index = {node: place for place, node in enumerate(graph.nodes)}
    theirs, model = _cifly(graph.edges, index), DAG(graph.edges)
    asked = [(source, given) for source, *given in questions]
    sets = [{"X": [index[a]], "Z": [index[node] for node in given]} for a, given in asked]
    reached = {graph.nodes[node] for node in ciflypy.reach(theirs, sets[0], D_CONNECTION)}
    assert reached - set(questions[0]) == dsep.d_connected_to(graph, asked[0][0], given=asked[0][1])
    peers = {"ciflypy": lambda: [ciflypy.reach(theirs, each, D_CONNECTION) for each in sets]}
    if len(questions[0]) < 10_000:  # pgmpy takes time in the square of this
        peers["pgmpy"] = lambda: [model.active_trail_nodes(a, observed=z) for a, z in asked]
    return Job(
        counted(len(asked), "sweep"),
        size,
        lambda: [dsep.d_connected_to(graph, source, given=given) for source, given in asked],
        peers,
        target=target,
    )


def _table(graph: Graph, count: int, folder: Path) -> Job:
    query, over = graph.nodes[0], graph.nodes[-count:]
    index = {node: place for place, node in enumerate(graph.nodes)}
    theirs, numbers = _cifly(graph.edges, index), [index[node] for node in over]

    def one_by_one() -> None:
        for size in range(count + 1):
            for given in combinations(numbers, size):
                ciflypy.reach(theirs, {"X": [0], "Z": list(given)}, D_CONNECTION)

    return Job(
        "informativeness table",
        f"over {count} of {len(graph.nodes)} nodes",
        lambda: dsep.informativeness_table(graph, query, over=over),
        {"ciflypy": one_by_one},
        ["clues", _saved(graph, folder), "--query", query, "--over", ",".join(over)],
        target="50x" if count == 20 else "",
    )


def _verdicts(graph: Graph, folder: Path) -> Job:
    typed, query = graph.with_thetas(), f"theta_{graph.nodes[-1]}"

    def explained() -> object:
        verdicts = dsep.clue_verdicts(typed, query, given=graph.nodes[-1])
        return [verdicts.reasons.sentence(clue) for clue in verdicts.clues]

    command = ["clues", _saved(graph, folder), "--query", query, "--given", graph.nodes[-1]]
    return Job("verdicts with reasons", f"{len(graph.nodes):,} nodes", explained, command=command)


def _families() -> Iterator[Job]:
    for clues, target in {1: "", 2: "", 3: "30x", 4: "about 5 s, under 500 MB"}.items():
        family = dsep.clue_family(clues)
        yield Job(
            "family census",
            f"{counted(clues, 'clue')}, {len(family):,} graphs",
            lambda clues=clues: dsep.clue_family(clues).census(),
            {"ciflypy": _labelling(family)} if clues < 4 else {},
            ["family", "--clues", clues, "--census"],
            target,
        )
    yield Job(
        "family census",
        "4 clues, up to relabelling",
        lambda: dsep.clue_family(4, labelled=False).census(),
        command=["family", "--clues", 4, "--up-to-relabelling", "--census"],
    )
    for clues in (1, 2, 3):
        yield Job(
            "family's instruments, listed",
            counted(clues, "clue"),
            lambda clues=clues: dsep.clue_family(clues).where(role="instrument").to_csv(),
            command=["family", "--clues", clues, "--role", "instrument", "--format", "csv"],
        )
    for clues in (1, 2):
        yield Job(
            "ranking over a family",
            counted(clues, "clue"),
            lambda clues=clues: rank_family(dsep.clue_family(clues), signs="+").to_csv(),
            command=["family", "--clues", clues, "--signs", "+"],
        )


def _labelling(family: dsep.Family) -> Callable[[], object]:
    """Four searches of each graph. Ours also has to enumerate the graphs, and count the labels."""
    index = {node: place for place, node in enumerate(family.nodes)}
    graphs = [_cifly(member.edges, index) for member in family.members()]
    questions = [
        ciflypy.Sets({"X": [index["Q"]], "Z": [index[node] for node in given]}, D_CONNECTION)
        for given in ("", "X", "Y", "XY")
    ]
    return lambda: sum(0 in ciflypy.reach(g, q, D_CONNECTION) for g in graphs for q in questions)


def _independencies(graph: Graph, folder: Path) -> Iterator[Job]:
    size, network, path = f"{len(graph.nodes)} nodes", graph.to_networkx(), _saved(graph, folder)
    pairs = list(combinations(graph.nodes, 2))
    yield Job(
        "a minimal separator of each pair",
        size,
        lambda: list(dsep.implied_independencies(graph, per_pair=1)),
        {"networkx": lambda: [nx.find_minimal_d_separator(network, a, b) for a, b in pairs]},
        ["independencies", path, "--per-pair", 1, "--format", "csv"],
    )
    for name, kind in {
        "every minimal separator": "minimal",
        "smallest separators": "smallest",
    }.items():
        if kind == "smallest" or len(graph.nodes) <= 30:
            yield Job(
                name,
                size,
                lambda kind=kind: list(dsep.implied_independencies(graph, separators=kind)),
                command=["independencies", path, "--list", kind, "--format", "csv"],
            )
    command = ["independencies", path, "--list", "basis", "--format", "csv"]
    yield Job("Markov basis", size, lambda: list(dsep.markov_basis(graph)), command=command)


def _adjustment(graph: Graph, folder: Path) -> Iterator[Job]:
    """The effect on the last node of a cause that shares a parent with it.

    networkx has no adjustment sets, so it is given the back-door graph ready to separate.
    """
    cause, outcome = graph.nodes[-2:]
    shared = graph.nodes[-3]
    added = [(cause, outcome), (shared, cause), (shared, outcome)]
    graph = graph.replace(edges=[*graph.edges, *added], exposure=cause, outcome=outcome)
    size, path = f"{len(graph.nodes):,} nodes", _saved(graph, folder)
    model = DAG(graph.edges, roles={"exposures": cause, "outcomes": outcome})
    back_doors = nx.DiGraph(set(graph.edges) - {(cause, outcome)})
    yield Job(
        "one minimal adjustment set",
        size,
        lambda: next(iter(dsep.adjustment_sets(graph))),
        {
            "networkx": lambda: nx.find_minimal_d_separator(back_doors, cause, outcome),
            "pgmpy": lambda: Adjustment(variant="minimal").identify(model),
        },
    )
    is_small = len(graph.nodes) < 15  # pgmpy tries every subset
    peers = {"pgmpy": lambda: Adjustment(variant="all").identify(model)} if is_small else {}
    yield Job(
        "every minimal adjustment set",
        size,
        lambda: list(dsep.adjustment_sets(graph)),
        peers,
        ["adjust", path],
    )


def _doubts(graph: Graph, count: int, chance: random.Random) -> Job:
    """The peer only searches graphs that are ready, for a θ set that is the same in all."""
    typed, doubtful = graph.with_thetas(), chance.sample(graph.edges, count)
    cause, outcome = graph.nodes[0], graph.nodes[-1]
    index = {node: place for place, node in enumerate(typed.nodes)}
    peers = {}
    if count <= 10:
        absent = (set(subset(doubtful, number)) for number in range(2**count))
        graphs = [_cifly([e for e in typed.edges if e not in gone], index) for gone in absent]
        sets = {"X": [index[f"theta_{outcome}"]], "Z": [index[cause], index[outcome]]}
        peers["ciflypy"] = lambda: [ciflypy.reach(each, sets, D_CONNECTION) for each in graphs]
    asked = {"outcomes": [(outcome, cause)], "given": [cause, outcome]}
    return Job(
        "verdicts with doubtful arrows",
        f"{count} of {len(graph.edges)} arrows, {len(graph.nodes)} nodes",
        lambda: dsep.doubtful_verdicts(typed, doubtful, **asked).records(),
        peers,
    )


def _networks(graph: Graph, folder: Path, seed: int) -> Iterator[Job]:
    model = DiscreteBayesianNetwork(graph.edges)
    model.get_random_cpds(n_states=3, inplace=True, seed=seed)
    for kind in ("BIF", "XMLBIF"):
        getattr(readwrite, f"{kind}Writer")(model).write(path := str(folder / f"network.{kind}"))
        reader = getattr(readwrite, f"{kind}Reader")
        yield Job(
            f"read {kind} with its tables",
            f"{len(graph.nodes)} nodes",
            partial(read_network, path),
            {"pgmpy": lambda reader=reader, path=path: reader(path).get_model()},
        )


def _formats(graph: Graph, folder: Path) -> Iterator[Job]:
    size, text, dot = f"{len(graph.nodes):,} nodes", graph.to_dagitty(), graph.to_dot()
    yield Job(
        "read dagitty",
        size,
        lambda: Graph.parse(text),
        {"pgmpy": lambda: DAG.from_dagitty(text)},
        ["convert", _saved(graph, folder), "--to", "dot"],
    )
    yield Job("read DOT", size, lambda: Graph.parse(dot))
