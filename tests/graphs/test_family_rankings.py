"""A family of graphs as rival theories."""

import json

import pytest

from dsep import DsepError, LimitError, clue_family, graph_family
from dsep.design import Model, Study
from dsep.design.studies.families import family_study, rank_family


def learning(study, clue):
    return next(score.learning for score in study.rank().scores if score.clues == (clue,))


@pytest.mark.parametrize(("given", "seen"), [(None, ()), ("X==1 & Y==1", ("X", "Y"))])
def test_each_graph_teaches_what_it_does_alone_and_only_where_the_book_says(given, seen):
    ranked = rank_family(clue_family(), given=given, signs="+")
    for member in ranked.family.members():
        alone = Study(Model(member.graph, signs="+"), "Q==1", given)
        assert ranked.learning[member.number] == pytest.approx(learning(alone, "K"), abs=1e-9)
        assert seen in member.conditions["K"] or not ranked.learning[member.number]


def test_the_ranking_is_that_of_the_weighted_mixture():
    family = clue_family().where(role="confounder")
    weights = [1, 2, 3, 0]

    def chance(event):
        models = (Model(graph, signs="+") for graph in family)
        return sum(w * m.query(event).value for w, m in zip(weights, models, strict=True)) / 6

    now = chance("Q==1")
    spread = sum(
        chance(f"K=={k}") * (chance(f"Q==1 & K=={k}") / chance(f"K=={k}") - now) ** 2
        for k in (0, 1)
    )
    ranked = rank_family(family, weights=weights, signs="+")
    assert ranked.summary()["learning"]["K"] == pytest.approx(spread / (now * (1 - now)))
    rows = list(ranked.rows())
    assert [row["number"] for row in rows] == [4, 6, 12, 14]
    assert [row["weight"] for row in rows] == pytest.approx([1 / 6, 2 / 6, 3 / 6, 0])
    assert rows[-1]["learning"] is None
    assert "Q" not in ranked.study.clues


def test_the_command_ranks_and_saves_a_study_that_every_command_takes(cli, tmp_path):
    options = ["--role", "instrument", "--signs", "+", "--given", "Y==1", "--weights", "1,1,2,2"]
    run = cli("family", *options, "-o", path := tmp_path / "family.toml", "--format", "json")
    study = Study.read(path)
    assert list(study.theories) == ["3", "5", "11", "13"]
    assert json.loads(run.out)["learning"]["K"] == pytest.approx(learning(study, "K"))
    assert cli("clues", path).out.startswith("Under 4 rival theories")
    assert cli("clues", path, "--query", "theory", "--clue", "K").out.startswith("Under 4 rival")
    assert cli("convert", path, "--theory", "3", "--to", "statements").out.startswith("K -> X")
    path.write_text("# mine")
    assert "--force" in cli("family", *options, "-o", path).err
    assert "learning from" not in cli("family", *options, "--ask", "theory").out
    assert "one or the other" in cli("family", "--signs", "+", "--census").err
    assert "a number for each graph" in cli("family", "--weights", "a,b").err


@pytest.mark.parametrize(
    ("family", "keys", "message"),
    [
        (clue_family(), {"weights": [1, 2]}, "2 weights for 34 graphs"),
        (clue_family(2, labelled=False), {}, "Use the labelled family"),
        (clue_family().where(role=["mediator", "confounder"]), {}, "has no graphs"),
        (graph_family(["A", "B"]), {}, "no query node"),
        ("X -> Y", {}, "takes a family"),
    ],
    ids=range(5),
)
def test_a_mistake_is_named(family, keys, message):
    with pytest.raises(DsepError, match=message):
        family_study(family, **keys)


def test_a_vast_family_is_refused_without_being_listed():
    with pytest.raises(LimitError, match="over 5,000 graphs"):
        family_study(clue_family(4))
