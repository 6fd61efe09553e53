"""Study files: as written by us, as saved by editors, and as mistyped."""

import contextlib
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dsep import DsepError, Graph
from dsep.design import Model, Study, examples
from dsep.design.strategies import studies
from dsep.design.studies.file import example_text
from dsep.design.studies.template import template

DEMOCRACY = example_text("democracy")
NAMES = [name for name, _ in examples().entries]


@given(studies())
def test_a_study_reads_back_equal(study):
    again = Study.parse(study.to_toml())
    assert again == study
    assert again.answer() == study.answer()


def test_a_model_with_every_key_and_odd_names_saves_and_reads_back(tmp_path):
    model = Model(
        '"a.b" [exposure, pos="1,2"]; "a.b" -> "q\\"é" -> Y; U -> Y; U <-> "a.b"',
        alpha=0.5,
        order=["a.b", "U"],
        censored="Y==0",
        nodes={
            "U": {"latent": True, "when": [{"types": {"a.b": "1"}, "alpha": {"1": 3}}]},
            'q"é': {"source": {"sensitivity": 0.9}, "ranges": {"01": (0, 0.5)}, "label": "x\ny"},
            "Y": {"strengths": {"U": 0.2, 'q"é': 0.5}, "leak": 0, "sought_when": "a.b==1"},
        },
    )
    model.save(tmp_path / "model.toml")
    again = Model.read(tmp_path / "model.toml")
    assert again == model
    assert (again.graph.exposure, again.graph.positions) == ({"a.b"}, {"a.b": (1, 2)})


@pytest.mark.parametrize(
    "saved",
    [
        DEMOCRACY.encode("utf-8-sig"),
        DEMOCRACY.replace("\n", "\r\n").encode(),
        DEMOCRACY.replace("\n", "\r").encode(),
        DEMOCRACY.replace("\n", "  \n\n\t").encode(),
        DEMOCRACY.replace("->", "→").encode(),
        DEMOCRACY.replace("cost = 1.5", 'cost = "1.5"').encode(),
    ],
    ids=["byte order mark", "windows", "old mac", "spaces", "arrows", "quoted number"],
)
def test_a_study_as_editors_save_it_gives_the_same_ranking(saved, tmp_path):
    (tmp_path / "study.toml").write_bytes(saved)
    assert Study.read(tmp_path / "study.toml").rank() == Study.example("democracy").rank()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("query =", "Query =", 'study.toml: "Query" is not a key here. Did you mean "query"?'),
        ("[nodes.P]", "[nodes.p]", 'study.toml, nodes: "p" is not a node. Did you mean "P"?'),
        ("[nodes.P]", "[node.P]", 'Did you mean "nodes"?'),
        ("[nodes.P]", "[nodes.P.2]", 'needs quotes: [nodes."P.2"]'),
        ("[nodes.P]", "[nodes.M]", "State each key and each [section] once"),
        ("cost = 1.5", 'given = "I==1"', 'nodes.P: "given" belongs at the top of the file'),
        ("cost = 1.5", "cost = 1,5", "Write decimals with a point"),
        ("cost = 1.5", "latent = True", "in lower case"),
        ("cost = 1.5", "shares = { 0.5 = 1 }", 'needs quotes: "0.5"'),
        ("I==1 &", 'I=="high" &', "between 'single quotes'"),
        ("; I -> D", "\nI -> D", "text of several lines"),
        ("cost = 1.5", "cost = nan", "nodes.P.cost: nan will not do"),
        ('["M", "P"]', '["M", "Z"]', 'study.toml, clues: "Z" is not a node'),
        ("cost = 1.5", "latent = true", "clues: P is latent"),
        ("I==1 &", "I=1 &", "study.toml, given: Unexpected"),
        ("; I -> D", "; D -> I", "study.toml, graph: The arrows form a cycle: D -> I -> M -> D"),
        ("graph =", "# graph =", "There is no graph"),
        ("title =", "format = 2\ntitle =", "Upgrade dsep"),
        ("title =", 'graph_file = "g.txt"\ntitle =', "Keep one"),
        ("title =", "findings = { M = 2 }\ntitle =", "findings.M: 2 is not a value of M"),
        ("title =", f"x = {'[' * 5000}\ntitle =", "nested too deeply"),
    ],
    ids=lambda text: text[:12],
)
def test_a_mistyped_study_names_the_place_and_the_cure(old, new, message, tmp_path):
    (tmp_path / "study.toml").write_text(DEMOCRACY.replace(old, new), encoding="utf-8")
    with pytest.raises(DsepError, match=re.escape(message)):
        Study.read(tmp_path / "study.toml")


def test_a_file_that_is_missing_says_so(tmp_path):
    with pytest.raises(DsepError, match=r"Cannot read .*absent\.toml"):
        Study.read(tmp_path / "absent.toml")


def test_a_graph_file_is_found_beside_the_study(tmp_path):
    (tmp_path / "theory.dagitty").write_text("dag { X -> Y }")
    (tmp_path / "study.toml").write_text('graph_file = "theory.dagitty"')
    assert Study.read(tmp_path / "study.toml").model.graph == Graph.parse("X -> Y")


def test_named_queries_keep_their_order_and_the_first_is_planned_for():
    study = Study.parse('graph = "X -> Y"\n[query]\nup = "increasing(X, Y)"\nrate = "Y :|: X==1"')
    assert study.answers().to_frame().value.tolist() == pytest.approx([0.25, 0.5])
    assert study.rank().answer == study.answer("up")


FRAGMENTS = [*"XYMDIP01.,=<>&|!()[]{}+-*\"'`?#\n ", "==", ":|:", "te(", "always(", "1e999", "true"]
JUNK = st.lists(st.sampled_from(FRAGMENTS), max_size=14).map("".join)
VALUES = st.recursive(
    JUNK | st.sampled_from([0, 1, -1, 0.5, 1e308, 10**30, True, "+", "I", "M", "01", "D = M"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(["I", "M", "01", "D = M", "types", "shares", "matrix"]), inner
        )
    ),
    max_leaves=5,
)
KEYS = "values parents signs drop keep alpha prior_weight shares ranges strengths leak source when"


@settings(max_examples=5 * settings().max_examples)
@given(st.sampled_from(NAMES), st.data())
def test_a_damaged_study_gives_a_ranking_or_a_dsep_error(name, data):
    text = re.sub(r"#.*", "", example_text(name))
    start = data.draw(st.integers(0, len(text)))
    damaged = text[:start] + data.draw(JUNK) + text[start + data.draw(st.integers(0, 5)) :]
    with contextlib.suppress(DsepError):
        assert 0 <= Study.parse(damaged).rank().answer.variance < float("inf")


@settings(max_examples=10 * settings().max_examples)
@given(st.dictionaries(st.sampled_from(KEYS.split()), VALUES, max_size=2), JUNK, JUNK)
def test_any_keys_and_any_query_give_an_answer_or_a_dsep_error(keys, query, selector):
    for nodes, text in [({"D": keys}, "D"), ({"D": {"keep": selector}}, "D"), ({}, query)]:
        with contextlib.suppress(DsepError):
            assert Model("I -> M -> D; M <-> D", nodes=nodes).query(text).variance >= 0


def test_a_template_uses_the_marks_and_each_commented_line_works():
    graph = Graph.parse(
        '"a b" [exposure]; 2 [outcome]; U [latent]; S [selected]; {"a b" U K} -> 2 -> S'
    )
    text = template(graph)
    study = Study.parse(text)
    assert study.model.graph == graph
    assert study.spec.query == "`2`[`a b`=1] > `2`[`a b`=0]"
    assert study.spec.given == "`a b`==1 & `2`==1 & S==1"
    assert study.clues == ("K",)
    assert Study.parse(re.sub(r"(?m)^# (\w+ = )", r"\1", text)).rank().best.clues == ("K",)


def test_each_published_graph_is_ranked(third_party):
    for path in sorted((third_party / "graphs").glob("*.dagitty")):
        graph = Graph.read(path)
        if graph.exposure and graph.outcome:
            study = Study.parse(template(graph), signs="+")
            assert len(study.rank().scores) == len(study.clues)


@pytest.mark.parametrize(
    ("text", "cure"),
    [
        ('[nodes.Y.when]\ntypes = { X = "1" }', r"\[\[nodes.Y.when\]\]"),
        ('[nodes.Y.when]\ntypes = { X = "1" }\nalpha = 2', r"\[\[nodes.Y.when\]\]"),
        ("[nodes.Größe]", "accents"),
        ('[nodes.Y]\nsigns = { Größe = "+" }', "accents"),
    ],
)
def test_slips_in_section_names_get_their_own_cure(text, cure):
    with pytest.raises(DsepError, match=cure):
        Study.parse(f'graph = "X -> Y <- Größe; X <-> Y"\n{text}')


def test_draws_are_not_carried_over_to_changed_beliefs():
    study = Study.example("democracy")
    with pytest.raises(DsepError, match="draws are of the old model"):
        study.replace(draws=study.model.draw(2, seed=1)).replace(alpha=2)
