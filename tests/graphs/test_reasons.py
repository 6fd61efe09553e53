import json
from dataclasses import replace

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dsep import DsepError, Graph, Reasons, clue_roles, clue_verdicts
from dsep.strategies import graphs, separation_problems
from tests.graphs import oracles

problems = separation_problems(graphs(min_nodes=4, max_nodes=9, max_parents=3))


@st.composite
def zigzags(draw):
    """Problems in which several observations may be needed, and can be chosen in several ways."""
    problem = draw(separation_problems(graphs(min_nodes=3, max_nodes=4, max_latent=0), max_side=1))
    links = problem.graph.edges + problem.graph.confounds
    edges = [(node, f"C{number}") for number, link in enumerate(links[:5]) for node in link]
    edges += [(effect, "S") for effect in draw(st.sets(st.sampled_from(["C0", "C1", "C2"])))]
    return replace(problem, graph=Graph(edges, nodes=problem.graph.nodes))


@settings(max_examples=max(300, settings().max_examples))
@given(problems)
def test_every_reported_path_is_open(p):
    reasons = Reasons(p.graph, p.a, p.given)
    for clue in [p.b, *({node} for node in p.graph.nodes if node not in p.a | p.given)]:
        path = reasons.path(clue)
        if oracles.separated(p.graph, p.a, clue, p.given):
            assert (reasons.verdict(clue), path) == ("separated", None)
        else:
            assert reasons.verdict(clue) == "connected"
            assert (path.nodes[0] in clue, path.nodes[-1] in p.a) == (True, True)
            assert oracles.is_open(p.graph, path, p.given)


@given(separation_problems() | zigzags())
def test_the_openers_are_exactly_the_smallest_sets_that_open(p):
    reasons = Reasons(p.graph, p.a, p.given)
    opening = []
    for more in oracles.subsets(reasons.candidates - p.b):
        if opening and len(more) > len(opening[0]):
            break
        if not oracles.separated(p.graph, p.a, p.b, p.given.union(more)):
            opening.append(more)
    found = sorted(tuple(sorted(more)) for more in reasons.openers(p.b, limit=None))
    assert found == [more for more in opening if more]
    if found:
        named = reasons.sentence(p.b).partition(" once ")[2].replace(",", "").split()
        assert tuple(sorted(set(named) & set(p.graph.nodes))) in found


@given(problems)
def test_every_path_to_a_separated_clue_runs_through_a_blocker(p):
    reasons, skeleton = Reasons(p.graph, p.a, p.given), oracles.as_dag(p.graph).to_undirected()
    for clue in p.graph.nodes:
        if reasons.verdict(clue) == "separated":
            blockers = set(reasons.blockers(clue))
            assert bool(blockers) == bool(nx.node_connected_component(skeleton, clue) & p.a)
            assert (
                not nx.node_connected_component(skeleton.subgraph(set(skeleton) - blockers), clue)
                & p.a
            )
            for node in blockers - p.given:
                assert len(oracles.as_dag(p.graph).pred[node]) > 1
                assert not p.graph.descendants(node) & p.given


def test_a_collider_with_an_observed_descendant_is_shown_without_the_detour():
    reasons = Reasons(Graph.parse("K <-> X -> Y <- Q; Y -> S -> T"), "Q", "T")
    assert str(reasons.path("K")) == "K <-> X -> Y <- Q"


def test_a_climb_from_the_query_is_not_cut_short_at_a_closed_collider():
    graph = Graph.parse("Q <- A <- B <- C <- V <- P -> Q; V <- K")
    assert str(Reasons(graph, "Q").path("K")) == "K -> V -> C -> B -> A -> Q"


@pytest.mark.parametrize(
    ("clue", "known", "sentence"),
    [
        ("X", "X", "It is already known."),
        ("Q", (), "It is itself part of the query."),
        ("X", "Y", "An open path joins it to the query: X -> War <- Q."),
        ("X", (), "arrows collide at War. It could be informative once War is seen."),
        ("S", "Y", "blocked by what is already known (War). No further clue would open one."),
        ("Z", "X", "blocked by what is already known (X). No further clue would open one."),
        ("L", (), "No path joins it to the query, whatever else is seen."),
        (["L", "X"], "Y", "X -> War <- Q."),
    ],
)
def test_reasons_are_put_in_words(clue, known, sentence):
    reasons = Reasons(Graph.parse("Z -> X -> Y <- Q; Y -> S; L"), "Q", known, labels={"Y": "War"})
    assert reasons.sentence(clue).endswith(sentence)


def test_only_candidates_are_offered_as_openers():
    graph = Graph.parse("X -> Y <- Q; Y -> S")
    assert Reasons(graph, "Q").openers("X") == (("Y",), ("S",))
    assert Reasons(graph, "Q", candidates=["X", "S"]).openers("X") == (("S",),)
    assert Reasons(graph.replace(latent=["Y", "S"]), "Q").openers("X") == ()


def test_long_paths_and_large_sets_are_whole_but_put_briefly():
    graph = Graph((f"R{n + side}", f"{c}{n}") for n in range(1500) for side in (0, 1) for c in "CD")
    closed, opened = Reasons(graph, "R0"), Reasons(graph, "R0", [f"C{n}" for n in range(1500)])
    assert [len(more) for more in closed.openers("R1500", limit=2)] == [1500, 1500]
    assert "only once 1,500 more nodes are seen" in closed.sentence("R1500")
    assert len(opened.path("R1500").nodes) == 3001
    assert opened.sentence("R1500").endswith(
        "R1500 -> C1499 <- R1499 -> C1498 ... 2,993 more ... C1 <- R1 -> C0 <- R0."
    )


@given(graphs(min_nodes=4), st.data())
def test_roles_follow_their_definitions(graph, data):
    x, y, q = data.draw(st.permutations(graph.nodes))[:3]
    clues = set(graph.nodes) - graph.latent - {x, y, q}
    expected = {clue: oracles.roles(graph, clue, x, y, q) for clue in clues}
    assert clue_roles(graph, q, cause=x, outcome=y) == expected


@pytest.mark.parametrize("link", ["X <- U -> K; U [latent]", "X <-> K"])
def test_an_effect_of_an_unobserved_instrument_is_a_surrogate_instrument(link):
    graph = Graph.parse(f"Q -> X -> Y <- Q; {link}")
    assert clue_roles(graph, "Q", cause="X", outcome="Y") == {"K": ("surrogate instrument",)}


def test_verdicts_cover_sets_and_take_roles_from_the_marks():
    graph = Graph.parse("X [exposure]; Y [outcome]; Z -> X -> M -> Y <- Q; Y -> S; M <-> W")
    verdicts = clue_verdicts(graph, "Q", given="X", clues=["X", "M", ["Z", "S"]])
    rows = json.loads(verdicts.to_json())["rows"]
    assert [(row["clues"], row["verdict"]) for row in rows] == [
        (["Z", "S"], "connected"),
        (["M"], "separated"),
        (["X"], "observed"),
    ]
    assert rows[0]["path"] == "S <- Y <- Q"
    assert rows[1]["roles"] == ["mediator"]
    assert (rows[1]["blockers"], rows[1]["openers"]) == (["Y"], [["Y"], ["S"]])
    assert str(verdicts).startswith("Z + S can be informative about Q, given X.")
    assert "hidden common cause" in str(verdicts)
    assert list(verdicts.to_frame()) == list(rows[0])


def test_no_verdict_depends_on_how_many_are_printed():
    verdicts = clue_verdicts(Graph(("Q", f"K{n}") for n in range(100)), "Q")
    assert "60 more" in str(verdicts)
    assert list(verdicts.to_frame().verdict) == ["connected"] * 100


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"clues": "theta_X"}, "latent"),
        ({"clues": [[]]}, "empty"),
        ({"clues": "x"}, "Did you mean"),
        ({"cause": "X"}, "Name both"),
    ],
)
def test_a_bad_clue_or_part_is_refused(options, message):
    with pytest.raises(DsepError, match=message):
        clue_verdicts(Graph.parse("X -> Y").with_thetas(), "theta_Y", **options)


@pytest.mark.parametrize("link", ["Z <-> Y", "Z <- U -> Y; U [latent]", "Z <- U -> M; U [latent]"])
def test_a_node_that_shares_a_latent_cause_with_the_outcome_is_no_instrument(link):
    graph = Graph.parse(f"Z -> X -> M -> Y; {link}")
    for form in (graph, graph.with_thetas()):
        assert clue_roles(form, cause="X", outcome="Y")["Z"] == ()
    assert clue_roles("Z -> X -> Y; X <-> Y", cause="X", outcome="Y") == {"Z": ("instrument",)}
