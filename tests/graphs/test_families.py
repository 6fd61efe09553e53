import json
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from itertools import compress, permutations, product
from multiprocessing import get_context
from pathlib import Path

import networkx as nx
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from dsep import ROLES, DsepError, LimitError, clue_family, clue_roles, d_separated, graph_family

REFERENCE = Path(__file__).parents[1] / "reference"
PANELS = json.loads((REFERENCE / "figure_7_4.json").read_text())
COUNTS = json.loads((REFERENCE / "family_counts.json").read_text())["clues"]
SUBSETS = [(), ("X",), ("Y",), ("X", "Y")]


def pattern(graph, clue):
    return "".join("10"[d_separated(graph, "Q", clue, given=seen)] for seen in SUBSETS)


def test_the_enumerator_gives_figure_7_4_in_the_books_order_with_its_labels():
    family = clue_family(clues=1)
    assert len(family) == 34
    for member, panel in zip(family.members(), PANELS, strict=True):
        assert member.number == panel["panel"]
        assert set(member.graph.edges) == set(map(tuple, panel["edges"]))
        assert list(map(list, member.conditions["K"])) == panel["informative_given"]
        assert family[member.number - 1] == member.graph


SYMPTOMS = [*range(7, 19), *range(22, 35)]


@pytest.mark.parametrize(
    ("role", "named", "only_those"),
    [
        ("mediator", [20, 21], False),
        ("symptom", SYMPTOMS, True),
        ("surrogate of the outcome", [15, 16], False),
        ("surrogate of the cause", [19, 22], False),
        ("double surrogate", [31, 32], False),
        ("instrument", [3, 5], False),
        ("confounder", [4, 6, 12, 14], True),
    ],
)
def test_roles_agree_with_the_panels_that_the_chapter_names(role, named, only_those):
    panels = [member.number for member in clue_family().where(role=role).members()]
    assert panels == named if only_those else set(panels) >= set(named)


@pytest.mark.parametrize("connectivity", ["no_isolated_node", "weakly_connected"])
@pytest.mark.parametrize("clues", [1, 2, 3, 4])
def test_sizes_and_label_counts_are_the_published_ones(clues, connectivity):
    expected = COUNTS[str(clues)][connectivity]
    census = clue_family(clues, connectivity=connectivity).census()
    assert (census.size, census.counts) == (expected["labelled"], expected["K1_labels"])
    unlabelled = clue_family(clues, connectivity=connectivity, labelled=False)
    assert len(unlabelled) == expected["up_to_clue_relabelling"]


def test_the_numbers_of_dags_are_the_known_ones():
    sizes = [
        [len(graph_family(list("ABCDEF"[:n]), labelled=way)) for n in range(1, 7)]
        for way in (True, False)
    ]
    assert sizes == [[1, 3, 25, 543, 29281, 3781503], [1, 2, 6, 31, 302, 5984]]


NODES = list("ABCD")
PAIRS = [(a, b) for b in NODES for a in NODES if a != b]


@pytest.fixture(scope="module")
def every_dag():
    """Each DAG on four nodes in binary order: its edges, its paths, and how connected it is."""
    found = []
    for flags in product((0, 1), repeat=len(PAIRS)):
        dag = nx.DiGraph(list(compress(PAIRS, flags)))
        dag.add_nodes_from(NODES)
        if nx.is_directed_acyclic_graph(dag):
            connected = {"any": True, "no_isolated_node": not nx.number_of_isolates(dag)}
            connected["weakly_connected"] = nx.is_weakly_connected(dag)
            found.append((set(dag.edges), set(nx.transitive_closure(dag).edges), connected))
    return found


some_pairs = st.sets(st.sampled_from(PAIRS), max_size=2)
some_rules = st.fixed_dictionaries(
    {
        "required": some_pairs,
        "forbidden": st.sets(st.sampled_from(PAIRS)),
        "ancestry": some_pairs,
        "roots": st.sets(st.sampled_from(NODES), max_size=1),
        "connectivity": st.sampled_from(["any", "no_isolated_node", "weakly_connected"]),
    }
)


@given(rules=some_rules)
def test_any_family_is_the_dags_that_keep_its_rules_in_binary_order(every_dag, rules):
    rules["forbidden"] -= rules["required"]
    expected = [
        edges
        for edges, paths, connected in every_dag
        if rules["required"] <= edges
        and rules["ancestry"] <= paths
        and not any(edge in rules["forbidden"] or edge[1] in rules["roots"] for edge in edges)
        and connected[rules["connectivity"]]
    ]
    try:
        family = graph_family(NODES, **rules)
    except DsepError:  # rules that contradict one another
        assume(expected)
        raise
    assert [set(graph.edges) for graph in family] == expected
    assert [set(graph.edges) for graph in family[::-37]] == expected[::-37]
    assert (len(family), bool(family), family.census().size) == (
        len(expected),
        bool(expected),
        len(expected),
    )


def test_labels_roles_and_filters_agree_with_judging_each_graph_alone():
    family = clue_family(2).about("K2")
    judged = [(graph, pattern(graph, "K2"), clue_roles(graph, "Q")["K2"]) for graph in family]
    assert [member.roles for member in family.members()] == [roles for _, _, roles in judged]
    assert family.census().counts == Counter(flags for _, flags, _ in judged)
    assert family.census(by="role").counts == Counter(r for _, _, roles in judged for r in roles)
    for role in ROLES:
        kept = family.where(role=role).where(informative_given="Y", uninformative_given=())
        assert list(kept) == [
            g for g, flags, roles in judged if role in roles and flags[::2] == "01"
        ]


def test_up_to_relabelling_each_kind_comes_once_and_any_clue_can_pass():
    def kind(graph):
        names = (
            dict(zip(["K1", "K2"], order, strict=True)) for order in permutations(["K1", "K2"])
        )
        return min(tuple(sorted((n.get(a, a), n.get(b, b)) for a, b in graph.edges)) for n in names)

    labelled, family = clue_family(2), clue_family(2, labelled=False)
    for wanted in ({}, {"role": "instrument", "informative_given": "X"}):
        assert sorted(map(kind, family.where(**wanted))) == sorted(
            set(map(kind, labelled.where(**wanted)))
        )
    assert family.census().counts == Counter(
        p for g in family for p in {pattern(g, "K1"), pattern(g, "K2")}
    )


def test_a_large_family_is_indexed_without_being_listed():
    family = clue_family(4)
    first, second = family[0], family[1]
    assert len(family._counts) < len(family._stems) / 10
    assert [first, second] == [graph for graph, _ in zip(family, "ab", strict=False)]
    assert len(family[-1].edges) == 21
    assert family[-1] == family[48_983_521]
    with pytest.raises(IndexError, match="48,983,522 graphs"):
        family[48_983_522]
    with pytest.raises(LimitError, match="census"):
        family.to_csv()


@pytest.mark.parametrize(
    ("clues", "size"),
    [(5, r"about \d\d,000,000,000 "), (12, r"about \de\+\d\d "), (10**6, r"over 10\^")],
)
def test_a_family_too_large_is_refused_with_its_estimated_size(clues, size):
    with pytest.raises(LimitError, match=size):
        clue_family(clues)


def test_the_limit_is_exact_and_can_be_moved():
    assert len(graph_family(NODES, limit=543)) == 543
    with pytest.raises(LimitError, match="limit of 542"):
        graph_family(NODES, limit=542)


def test_a_census_reports_its_progress_here_and_over_a_process_pool():
    family = clue_family(3).where(role="mediator")
    reports = []
    with ProcessPoolExecutor(2, mp_context=get_context("spawn")) as pool:
        sharded = family.census(executor=pool, progress=lambda *report: reports.append(report))
    assert sharded == family.census(progress=lambda *report: reports.append(report))
    assert len(reports) > 4
    assert reports == sorted(reports)
    assert reports[-2][0] == reports[-1][0] == reports[-1][1]


def test_a_census_can_be_sharded_over_dask():
    distributed = pytest.importorskip("distributed")
    local = {
        "n_workers": 1,
        "threads_per_worker": 2,
        "dashboard_address": "127.0.0.1:0",
        "host": "127.0.0.1",
    }
    with distributed.LocalCluster(**local) as cluster, distributed.Client(cluster) as client:
        census = clue_family(3).census(executor=client.get_executor())
    assert census.counts == COUNTS["3"]["no_isolated_node"]["K1_labels"]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: clue_family(0), "at least 1"),
        (lambda: clue_family(connectivity="connected"), "weakly_connected"),
        (lambda: clue_family().where(role="mediater"), 'Did you mean "mediator"'),
        (lambda: clue_family().where(informative_given="Q"), "X and Y"),
        (lambda: clue_family(2, labelled=False).about("K1"), "labelled family"),
        (lambda: graph_family(NODES).where(role="mediator"), "a cause and an outcome"),
        (lambda: graph_family(NODES, required="A -> E"), 'required: "E" is not a node'),
        (lambda: graph_family(NODES, required=("A", "B")), "Give pairs"),
        (lambda: graph_family(NODES, required="A <-> B"), "only arrows"),
        (lambda: graph_family(NODES, required="A -> B", roots="B"), "Drop one rule"),
        (lambda: graph_family(NODES, required="A -> B", ancestry="B -> A"), "cycle"),
        (lambda: graph_family(NODES, roots="A", labelled=False), "differently"),
        (lambda: graph_family(NODES, cause="A", outcome="A"), "two parts"),
    ],
)
def test_a_mistake_is_named(mistake, message):
    with pytest.raises(DsepError, match=message):
        mistake()
