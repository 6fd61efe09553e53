"""Edits do what they say, and leave the rest of the file alone."""

import itertools
import re
import tomllib
from base64 import b64encode

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dsep import Graph
from dsep.app.desk import Desk
from dsep.app.layout import DOWN, RIGHT, arranged, positions
from dsep.app.opening import study_beside
from dsep.design import Study
from dsep.design.studies.file import example_text
from dsep.strategies import graphs
from tests.app.asking import Refused, ask, edited, outline, studies

DEMOCRACY = example_text("democracy")
SMALL = {name: text for name, text in studies().items() if len(text) < 4000}

FULL = """\
# At the top
title = "All kinds"  # beside a key
graph = '''
dag {
# inside the graph
X -> M -> Y  # the chain
B -> Y [beta=0.3]
M -> K; X <-> B
}
'''
query.main = "Y[X=1] > Y[X=0]"
query.other = "te(M, Y)"
given = "X==1 & Y==1"
maybe = { "M -> K" = 0.7 }
clues = [
    "M",  # in a list
    "K",
    "memo",
]
findings = { B = { found = 1, note = "M" } }

[nodes.K.signs]
M = "+"

# Above a section
[nodes.M]  # beside a header
label = "M and X"
chances = { "X==0" = 0.1, otherwise = 0.8 }

[evidence.memo]
about = "M"
sensitivity = 0.8
false_positive = 0.1

# Above the last section
[nodes.Y]
strengths = { M = 0.7, B = 0.2 }
leak = 0.1
"""


def figures(text):
    ranking = Study.parse(text).rank()
    learning = sorted(score.learning for score in ranking.scores)
    return [round(figure, 9) for figure in (ranking.answer.value, *learning)]


def comments(text):
    return sorted(re.findall(r"#.*", text))


def test_a_field_changes_one_line():
    after = edited(DEMOCRACY, "enter", place=["nodes", "P", "cost"], typed="2,5", reading="number")
    assert after == DEMOCRACY.replace("cost = 1.5", "cost = 2.5")


def test_a_rename_reaches_every_key_but_no_label_note_or_comment():
    after = edited(FULL, "rename_node", name="M", to="civil war")
    assert figures(after) == figures(FULL)
    assert comments(after) == comments(FULL)
    keys = tomllib.loads(after)
    assert list(keys["nodes"]) == ["K", "civil war", "Y"]
    assert keys["nodes"]["civil war"]["label"] == "M and X"
    assert keys["findings"]["B"]["note"] == "M"
    assert keys["query"]["other"] == "te(`civil war`, Y)"
    assert 'X -> "civil war" -> Y  # the chain\nB -> Y [beta=0.3]' in after


@pytest.mark.parametrize("name", list(SMALL)[::3])
def test_no_rename_changes_a_figure(name):
    """The new names reverse the alphabetical order, on which confounds and labels might rest."""
    text = SMALL[name]
    for at, node in enumerate(sorted(node["name"] for node in outline(text)["nodes"])):
        text = edited(text, "rename_node", name=node, to=f"{'zyxwvutsrqponm'[at]}ö {at}")
    assert figures(text) == figures(SMALL[name])


def test_deleting_a_node_takes_its_own_comments_and_no_others():
    after = edited(
        edited(FULL, "delete_node", name="K"), "delete_row", rows="evidence", name="memo"
    )
    assert comments(after) == comments(FULL)
    assert "# Above the last section\n[nodes.Y]" in after
    assert Study.parse(after).clues == ("M",)


def test_a_table_of_chances_starts_from_the_beliefs_and_follows_the_arrows():
    text = edited(DEMOCRACY, "state_beliefs", name="M", beliefs="chances")
    table = {"I==0": 0.33, "I==1": 0.67}
    assert tomllib.loads(text)["nodes"]["M"] == {"label": "Mobilization", "chances": table}
    linked = edited(text, "link", cause="P", effect="M")
    assert len(tomllib.loads(linked)["nodes"]["M"]["chances"]) == 4
    assert figures(linked) == figures(text)
    unlinked = edited(linked, "unlink", cause="P", effect="M")
    assert tomllib.loads(unlinked)["nodes"]["M"]["chances"] == table


def test_new_values_take_the_place_of_the_old_in_every_statement():
    for node in "XMB":
        after = edited(FULL, "set_values", name=node, typed="weak, strong")
        assert figures(after) == figures(FULL)
    after = edited(DEMOCRACY, "set_values", name="I", typed="low; mid; high")
    assert tomllib.loads(after)["query"] == 'D[I="high"] != D[I="low"]'


def test_asking_sets_the_usual_case_until_the_user_has_said_more():
    text = edited('graph = "X -> M -> Y"', "ask", form="raised", cause="X", outcome="Y")
    text = edited(text, "ask", form="lowered", cause="X", outcome="M")
    assert tomllib.loads(text)["given"] == "X==1 & M==0"
    text = edited(
        edited(text, "know", name="Y", value=0), "ask", form="effect", cause="M", outcome="Y"
    )
    assert tomllib.loads(text)["given"] == "X==1 & M==0 & Y==0"


def test_a_rival_starts_as_a_copy_and_is_changed_alone():
    text = edited(FULL, "add_row", rows="theories")
    assert figures(text) == figures(FULL)
    text = edited(text, "unlink", theory="theory2", cause="B", effect="Y")
    text = edited(text, "state_beliefs", theory="theory2", name="M", beliefs="signs")
    text = edited(text, "doubt", theory="theory2", cause="M", effect="K", doubtful=False)
    first, second = (theory.model for theory in Study.parse(text).theories.values())
    assert first.difference(Study.parse(FULL).model) is None
    assert second.graph.parents("Y") == ("M",)
    assert second.node("M").is_flat
    assert not second.doubtful


def test_a_cycle_and_a_taken_name_are_refused():
    with pytest.raises(Refused, match="cycle"):
        edited(DEMOCRACY, "link", cause="D", effect="I")
    with pytest.raises(Refused, match='"M" is taken'):
        edited(DEMOCRACY, "add_node", name="m", x=0, y=0)


def test_a_wrong_figure_is_kept_and_found_at_its_place():
    place = ["nodes", "Y", "strengths", "M"]
    text = edited(FULL, "enter", place=place, typed="1,000", reading="number")
    assert 'M = "1,000"' in text
    with pytest.raises(Refused) as refusal:
        ask("rank", text=text)
    assert refusal.value.place == place


def test_text_that_is_not_toml_is_faulted_by_its_line():
    assert outline(DEMOCRACY.replace("cost = 1.5", "cost 1.5"))["problem"]["line"] == 26


def test_a_study_typed_in_word_can_be_edited():
    text = edited("graph = “X -> Y”  # mine\n", "ask", form="raised", cause="X", outcome="Y")
    assert text.startswith('graph = "X -> Y"  # mine\n')


def test_a_graph_file_is_copied_in_and_never_changed(tmp_path):
    (file := tmp_path / "g.dot").write_text(dot := 'digraph { A -> B; B [label="Bee"] }')
    text = edited('graph_file = "g.dot"', "add_node", Desk(tmp_path), name="C", x=0, y=0, cause="B")
    graph = Study.parse(text).model.graph
    assert (graph, graph.labels, file.read_text()) == (
        Graph.parse("A -> B -> C"),
        {"B": "Bee"},
        dot,
    )


def test_a_theory_in_a_file_of_its_own_is_copied_in_and_never_changed(tmp_path):
    (tmp_path / "own.toml").write_text(DEMOCRACY)
    text = 'query = "D"\ntheories.own.study = "own.toml"\n'
    after = edited(text, "move_node", Desk(tmp_path), name="M", x=500, y=500)
    assert Study.parse(after).model == Study.parse(text, folder=tmp_path).model
    assert (tmp_path / "own.toml").read_text() == DEMOCRACY


def test_a_pasted_or_opened_graph_keeps_its_marks_and_positions():
    code = 'dag { X [exposure,pos="0.1,0.2"] Y [outcome,pos="0.9,0.2"] X -> Y }'
    text = ask("open_text", pasted=code)
    assert text == ask(
        "open_file", file={"name": "a.txt", "content": b64encode(code.encode()).decode()}
    )
    shown = outline(text)
    assert shown["question"] == {"form": "raised", "cause": "X", "outcome": "Y"}
    assert shown["nodes"][1]["x"] - shown["nodes"][0]["x"] == 560


@given(graphs(max_nodes=12))
def test_the_layout_puts_causes_first_and_no_node_on_another(graph):
    places = arranged(graph)
    assert any(all(places[a][axis] < places[b][axis] for a, b in graph.edges) for axis in (0, 1))
    for (x, y), (u, v) in itertools.combinations(places.values(), 2):
        assert abs(x - u) >= DOWN[1] - 1 or abs(y - v) >= RIGHT[1] - 1
    assert positions(graph.replace(positions=places)) == places


NAMES = st.text("aZé \"'#\\=.[]<>-{}$", min_size=1, max_size=6) | st.sampled_from(
    ["7", "dag", "te"]
)


@st.composite
def edits(draw, shown):
    """An edit that the page could make."""
    nodes = st.sampled_from([node["name"] for node in shown["nodes"]])
    arrow = draw(st.sampled_from(shown["arrows"] or [{"cause": "", "effect": ""}]))
    ends = {"cause": arrow["cause"], "effect": arrow["effect"]}
    pair = {"cause": draw(nodes), "effect": draw(nodes)}
    name, typed, flag = draw(nodes), draw(NAMES), draw(st.booleans())
    options = {
        "add_node": {"name": typed, "x": 0, "y": 300, "cause": name},
        "move_node": {"name": name, "x": -40, "y": 70},
        "rename_node": {"name": name, "to": typed},
        "delete_node": {"name": name},
        "set_latent": {"name": name, "latent": flag},
        "set_values": {"name": name, "typed": "lo, hi"},
        "tidy": {},
        "link": pair | {"confound": flag},
        "unlink": ends | {"confound": arrow.get("confound", False)},
        "doubt": ends | {"doubtful": flag},
        "set_sign": ends | {"sign": "+"},
        "state_beliefs": {"name": name, "beliefs": draw(st.sampled_from(["signs", "chances"]))},
        "record": {"name": name, "found": "nothing" if flag else None},
        "annotate": {"name": name, "key": "note", "typed": typed},
        "add_row": {"rows": draw(st.sampled_from(["evidence", "trips", "theories"]))},
        "enter": {"place": ["nodes", name, "label"], "typed": typed, "reading": "text"},
    }
    return draw(st.sampled_from(list(options.items())))


@given(
    st.sampled_from([FULL, FULL, DEMOCRACY, example_text("audit"), *list(SMALL.values())[::9]]),
    st.data(),
)
def test_any_run_of_edits_can_be_written_and_keeps_the_opening_comments(text, data):
    opening = re.match(r"(#.*\n)*", text)[0]
    for _ in range(5):
        if not (shown := outline(text))["nodes"]:
            break
        name, arguments = data.draw(edits(shown))
        try:
            text = edited(text, name, **arguments)
        except Refused as refusal:
            expected = "cycle|itself|taken|Type a name|is not a node|rows|whole graph"
            assert re.search(expected, str(refusal))  # noqa: PT017
        assert outline(text)["problem"] is None
        assert text.startswith(opening)


BIF = """network n {}
variable Rain { type discrete [ 2 ] { none, heavy }; }
variable Crop { type discrete [ 3 ] { poor, fair, good }; }
probability ( Rain ) { table 0.3, 0.7; }
probability ( Crop | Rain ) { (none) 0.6, 0.3, 0.1; (heavy) 0.1, 0.3, 0.6; }
"""


def test_a_network_keeps_its_tables_however_it_is_opened(tmp_path):
    (file := tmp_path / "farm.bif").write_text(BIF)
    desk, beside = Desk(tmp_path), study_beside(file)
    assert outline(beside, desk)["nodes"][1]["values"] == ["poor", "fair", "good"]
    moved = edited(beside, "move_node", desk, name="Rain", x=0, y=90)
    for text in (ask("open_text", pasted=BIF), beside, moved):
        answer = ask("rank", desk, text=edited(text, "ask_about", desk, name="Crop"))["answer"]
        assert [(each["name"], each["shown"]) for each in answer] == [
            ("good", "0.45"),
            ("fair", "0.3"),
            ("poor", "0.25"),
        ]


@pytest.mark.parametrize(
    ("chances", "signs"),
    [
        ((0.1, 0.5, 0.1, 0.3), ["-", "+"]),
        ((0.1, 0.5, 0.6, 0.3), ["?", "?"]),
        ((0, 0, 1, 1), ["+", "?"]),
    ],
)
def test_an_arrow_shows_the_sign_that_a_table_implies(chances, signs):
    settings = ("A==0 & B==0", "B==1 & A==0", "A==1 & B==0", "A==1 & B==1")
    rows = "\n".join(f'"{s}" = {chance}' for s, chance in zip(settings, chances, strict=True))
    shown = outline(f'graph = "A -> Y <- B"\nsigns = "+"\n[nodes.Y.chances]\n{rows}')
    assert [arrow["sign"] for arrow in shown["arrows"]] == signs


def test_advice_names_the_controls_of_the_page_and_no_lines_to_type():
    for text in (DEMOCRACY, 'graph = "X -> M -> Y -> K"\nquery = "te(X, Y)"\ngiven = "X==1"'):
        ranked = ask("rank", text=text)
        words = " ".join(passage["text"] for passage in ranked["advice"] + ranked["notes"])
        assert "beliefs" in words
        assert not re.search(r"\[nodes|size=|signs ?=", words)


def test_a_table_with_an_otherwise_survives_the_loss_of_a_parent():
    text = edited(FULL, "reverse", cause="X", effect="M")
    keys = tomllib.loads(text)
    assert keys["nodes"]["M"]["chances"] == 0.1


def test_rivals_share_their_nodes():
    text = edited(DEMOCRACY, "add_row", rows="theories")
    text = edited(text, "add_node", theory="theory2", name="K", x=0, y=0, cause="D")
    text = edited(text, "delete_node", theory="theory2", name="M")
    first, second = (theory.model.graph for theory in Study.parse(text).theories.values())
    assert first == Graph.parse("I -> M -> D <- P; I -> D; K")
    assert second == Graph.parse("I -> D <- P; D -> K; M")
    text = edited(text, "delete_node", theory="theory1", name="M")
    assert Study.parse(text).clues == ("P", "K")
    assert "Mobilization" not in text


def test_a_fault_met_under_one_theory_is_found_among_the_shared_keys():
    text = edited(FULL, "add_row", rows="theories").replace('about = "M"', 'about = "Q"')
    with pytest.raises(Refused, match="Under theory1") as refusal:
        ask("rank", text=text)
    assert refusal.value.place == ["evidence", "memo", "about"]


@pytest.mark.parametrize("rivals", [False, True])
def test_every_kind_of_clue_is_explained(rivals):
    text = edited(FULL, "add_row", rows="theories") if rivals else FULL
    for clue in ("M", "K", "memo"):
        reason = ask("explain", text=text, clue=clue, theory="theory1" if rivals else None)
        assert reason["sentence"]
        assert {"M", "Y"} <= set(reason["nodes"])


def test_a_plan_takes_its_terms_as_they_are_typed():
    plan = Study.parse(DEMOCRACY).plan(2.5, until=0.9)
    shown = ask("plan", text=DEMOCRACY, terms={"budget": "2,5", "until": "90%"})
    assert shown[0]["text"] == plan.recommendation()
    with pytest.raises(Refused, match="is no number"):
        ask("plan", text=DEMOCRACY, terms={"budget": "a week"})


def test_an_items_rates_become_the_ends_of_its_chances():
    after = tomllib.loads(edited(FULL, "set_values", name="M", typed="low, mid, high"))
    assert after["evidence"]["memo"]["chances"] == {"low": 0.1, "mid": "", "high": 0.8}


def test_what_else_a_deletion_takes_is_said():
    text = edited(FULL, "record", name="X", found=1)
    deletion = [{"name": "delete_node", "arguments": {"name": "X"}}]
    assert ask("edit", text=text, edits=deletion)["remarks"] == [
        "M and X keeps the chances that it had when X was “no”.",
        "The question was about it, so ask another.",
        "Its finding is deleted too.",
    ]


def test_a_row_that_a_table_lacks_can_be_filled_in():
    text = 'graph = "X -> Y"\nquery = "Y"\nnodes.Y.chances = { "X==1" = 0.9 }'
    _, missing = outline(text)["nodes"][1]["rows"]
    text = edited(text, "enter", place=missing["place"], typed="0.1", reading="numbers")
    assert Study.parse(text).answer().value == pytest.approx(0.5)


def test_an_emptied_rate_is_a_fault_and_not_a_perfect_source():
    place = ["evidence", "memo", "sensitivity"]
    with pytest.raises(Refused) as refusal:
        ask("rank", text=edited(FULL, "enter", place=place, typed="", reading="rate"))
    assert refusal.value.place == place


def test_evidence_can_be_about_a_link_of_any_theory():
    text = edited(DEMOCRACY, "add_row", rows="theories")
    text = edited(text, "unlink", theory="theory2", cause="M", effect="D")
    subjects = outline(text, theory="theory2")["subjects"]
    assert "Mobilization raised Democratization" in [each["words"] for each in subjects]
