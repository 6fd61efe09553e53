"""Inputs that could pass for something else: each is read rightly, or refused."""

import re

import pytest

from dsep import DsepError
from dsep.design import ImpossibleEvidence, Model, Study
from dsep.design.studies.file import example_text

EFFECT = "Y[X=1] > Y[X=0]"
CHAIN = Model("X -> M -> Y", signs="+")


@pytest.mark.parametrize(
    ("other", "difference"),
    [
        (Model("X -> Y"), "its nodes are X, M and Y"),
        (CHAIN.replace(signs="-"), "the beliefs about M differ"),
        (CHAIN.with_node("M", latent=True), "M is latent in only one"),
        (CHAIN.replace(graph="X -> M -> Y <- X"), "Y has other parents"),
    ],
)
def test_draws_of_another_model_are_refused_with_the_difference(other, difference):
    draws = CHAIN.draw(10, seed=1)
    with pytest.raises(DsepError, match=difference):
        Study(other, EFFECT, draws=draws)
    with pytest.raises(DsepError, match=difference):
        Study(CHAIN, EFFECT, draws=draws).replace(model=other)


def test_draws_serve_a_model_with_other_labels_and_costs():
    draws, priced = CHAIN.draw(10, seed=1), CHAIN.with_node("M", label="Middle", cost=2)
    assert Study(priced, EFFECT, draws=draws).answer() == Study(CHAIN, EFFECT, draws=draws).answer()


@pytest.mark.parametrize(
    ("section", "line"),
    [
        (f'[query]\neffect = "{EFFECT}"', 'given = "X==1"'),
        (f'[query]\neffect = "{EFFECT}"', 'title = "Y"'),
        ("[findings]\nX = 1", 'given = "Y==1"'),
        ('[maybe]\n"X -> Y" = 0.5', 'signs = "+"'),
    ],
)
def test_a_top_level_key_below_a_section_says_to_move_the_line(section, line):
    with pytest.raises(DsepError, match="Move that line to the top"):
        Study.parse(f'graph = "X -> Y"\n{section}\n{line}\n')


def test_a_saved_study_opens_though_a_typed_one_like_it_would_be_refused():
    named = 'format = 1\ngraph = "X -> Y"\n\n[query]\neffect = "te(X, Y)"\ngiven = "X==1"\n'
    assert Study.parse(named).query_names == ("effect", "given")
    cased = 'format = 1\ngraph = "Aid -> Schools; schools -> Enrolment"\n'
    assert len(Study.parse(cased).model.nodes) == 4
    with pytest.raises(DsepError, match="schools"):
        Study.parse(f"# mine\n{cased}")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_study_typed_in_word_reads_as_a_clean_one(tmp_path, encoding):
    clean = example_text("democracy").replace("Inequality", "Inégalité’s pre–war level")
    curled = re.sub(r'"([^"\n]*)"', r"“\1”", clean).replace(" = ", "\xa0= ").replace('"-"', "“–”")
    curled = curled.replace("“-”", "“–”")
    (tmp_path / "study.toml").write_text(curled, encoding=encoding, newline="\r\n")
    assert Study.read(tmp_path / "study.toml") == Study.parse(clean)


def test_curly_quotes_mark_a_value_in_a_query():
    model = Model("Aid").with_node("Aid", values=["none", "high"])
    assert model.query("Aid == “high”").value == 0.5


def test_a_second_keep_holds_beside_the_first():
    model = Model("{A B} -> Y").keep("Y", "always(Y[A=1] >= Y[A=0])").keep("Y", "Y = A")
    assert [row["meaning"] for row in model.types("Y").rows()] == ["1 if A is 1; otherwise 0"]
    assert Study.parse(Study(model).to_toml()).model == model
    with pytest.raises(DsepError, match="matches no type"):
        Model("X -> Y").keep("Y", "01").keep("Y", "10")


def test_impossible_evidence_names_the_restriction_that_rules_it_out():
    with pytest.raises(ImpossibleEvidence, match=r'loosen the sign "\+" on M -> Y, which rules it'):
        CHAIN.query("M", given="Y[M=1] < Y[M=0]")


def test_evidence_that_contradicts_itself_blames_no_belief():
    with pytest.raises(ImpossibleEvidence, match="Whatever the beliefs"):
        Study(CHAIN, EFFECT, "M==1", findings={"M": 0}).answer()


def test_an_answer_says_which_value_counts_as_1_if_that_is_listed_first():
    model = CHAIN.with_node("Y", values=["present", "absent"])
    assert any('"present" at Y' in note for note in model.query(EFFECT).notes)


def test_a_bar_is_read_out_as_or_and_errors_near_one_show_how_to_say_given():
    assert f"{EFFECT} or X==1 is" in CHAIN.query(f"{EFFECT} | X==1").sentence()
    with pytest.raises(DsepError, match=re.escape('For "given", write :|:')):
        CHAIN.query("Y[X=1] - Y[X=0] | X==1")


def test_what_causalqueries_also_takes_is_taken():
    flat = Model("X -> Y")
    assert flat.query("abs(Y[X=1] - Y[X=0])", given="ALL").value == pytest.approx(0.5)
    assert flat.query(f"({EFFECT}) == TRUE", given="TRUE").value == pytest.approx(0.25)


def test_a_selected_node_is_given_in_every_study():
    selected, plain = (Model(f"X -> Y -> S; S {mark}", signs="+") for mark in ("[selected]", ""))
    assert Study(selected, "Y").answer().value == plain.query("Y", given="S==1").value
    assert Study(selected, "Y").clues == ("X", "Y")


def test_saving_replaces_only_a_saved_study_that_says_no_more(tmp_path):
    path, study = tmp_path / "study.toml", Study(CHAIN, EFFECT)
    study.save(path)
    study.replace(given="X==1").save(path)
    for less in (study, CHAIN):
        with pytest.raises(DsepError, match="overwrite=True"):
            less.save(path)
    path.write_text(f"# My reasons\n{study.to_toml()}")
    with pytest.raises(DsepError, match="would be lost"):
        study.save(path)
    CHAIN.save(path, overwrite=True)
    assert Model.read(path) == CHAIN


def test_near_misses_in_python_are_accepted_or_explained(capsys):
    study = Study(CHAIN, EFFECT, "X==1 & Y==1")
    assert study.plan(progress=True).tree.clue == "M"
    assert "%" in capsys.readouterr().err
    with pytest.raises(DsepError, match="progress takes"):
        study.rank(progress="yes")
    with pytest.raises(DsepError, match=r"A study's own is its \.model"):
        Study(study, EFFECT)
    with pytest.raises(DsepError, match="draws takes"):
        study.replace(draws=100)


def test_a_finding_overrules_a_selected_mark():
    model = Model("X -> S; S [selected]", signs="+")
    answers = [Study(model, "X", findings={"S": s}).answer().value for s in (0, 1, "nothing")]
    assert answers == pytest.approx([1 / 3, 2 / 3, 2 / 3])
