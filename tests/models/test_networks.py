"""Bayesian networks as models."""

import json
import re
from dataclasses import replace

import pytest

from dsep import DsepError
from dsep.design import Model, Study
from dsep.design.query.grammar import quoted
from dsep.design.studies import networks
from dsep.design.studies.networks import network_model
from dsep.formats import read_network

WEATHER = """network w {}
variable Sky { type discrete [ 3 ] { rain, sun, fog }; }
variable Trip { type discrete [ 2 ] { yes, no }; }
variable Mood { type discrete [ 3 ] { glad, sad, calm }; }
probability ( Sky ) { table 0.2, 0.7, 0.1; }
probability ( Trip | Sky ) { (rain) 0.1, 0.9; (sun) 0.8, 0.2; (fog) 0.3, 0.7; }
probability ( Mood | Trip, Sky ) {
  (yes, rain) 0.1, 0.6, 0.3; (yes, sun) 0.9, 0.0, 0.1; (yes, fog) 0.3, 0.3, 0.4;
  (no, rain) 0.2, 0.2, 0.6; (no, sun) 0.4, 0.4, 0.2; (no, fog) 0.1, 0.1, 0.8;
}
"""


@pytest.fixture
def weather(tmp_path):
    (tmp_path / "weather.bif").write_text(WEATHER)

    def model(**keys):
        graph, keys = network_model(tmp_path / "weather.bif", keys)
        return Model(graph, **keys)

    return model


def test_a_network_keeps_its_chances_however_the_study_orders_values_and_parents(weather):
    reordered = {
        "Sky": {"values": ["sun", "fog", "rain"]},
        "Mood": {"values": ["sad", "calm", "glad"], "parents": ["Sky", "Trip"]},
    }
    for model in (weather(), weather(nodes=reordered)):
        assert model.query('Trip[Sky="fog"]==1').value == pytest.approx(0.3)
        assert model.query('Mood[Trip="yes", Sky="rain"]=="sad"').value == pytest.approx(0.6)
        assert model.query('Mood[Trip="no", Sky="fog"]=="calm"').value == pytest.approx(0.8)
    assert weather(nodes={"Sky": {"chances": [1, 0, 0]}}).query("Trip==1").value == pytest.approx(
        0.1
    )


def test_a_counterfactual_about_unordered_values_needs_a_stated_coupling(weather):
    asked = 'Mood[Trip="no"]=="glad"', 'Trip=="yes" & Sky=="rain" & Mood=="sad"'
    with pytest.raises(DsepError, match=r"nodes\.Mood.*coupling"):
        weather().query(*asked)
    assert "none is stated" in str(weather().describe()).replace("\n", " ")
    stated = weather(nodes={"Mood": {"coupling": "independent"}})
    assert stated.query(*asked).value == pytest.approx(0.2)


def as_pyagrum_reads_xdsl(path):
    """It takes the first parent to vary fastest, where GeNIe writes the last that way."""
    network = read_network(path)
    tables = {name: replace(t, parents=t.parents[::-1]) for name, t in network.tables.items()}
    return replace(network, tables=tables)


@pytest.mark.parametrize(
    "name",
    [
        "alarm.bif",
        "alarm.net",
        "benefits.xdsl",
        "dog.bifxml",
        "insurance.bif",
        "pigs.bif",
        "water.bif",
    ],
)
def test_published_networks_match_pyagrum(name, third_party, monkeypatch):
    expected = json.loads((third_party / "networks" / "expected.json").read_text())[name]
    if name.endswith(".xdsl"):
        monkeypatch.setattr(networks, "read_network", as_pyagrum_reads_xdsl)
    graph, keys = network_model(third_party / "networks" / name, {})
    named = {label: node for node, label in graph.labels.items()} | {n: n for n in graph.nodes}
    given = " & ".join(f'{quoted(named[n])}=="{value}"' for n, value in expected["given"].items())
    ranking = Study(Model(graph, **keys), quoted(named[expected["query"]]), given).rank()
    assert ranking.answer.chances == pytest.approx(expected["chances"], abs=1e-4)
    found = {score.clues[0]: score.learning for score in ranking.scores}
    for clue, learning in expected["learning"].items():
        assert found[named[clue]] == pytest.approx(learning, abs=1e-4)


def test_a_new_study_of_a_network_keeps_its_tables(cli, tmp_path):
    (network := tmp_path / "net.bif").write_text("""network {}
        variable Rain { type discrete [3] { dry, showers, storm }; }
        variable Wet { type discrete [2] { yes, no }; }
        probability (Rain) { table 0.5, 0.3, 0.2; }
        probability (Wet | Rain) { (dry) 0.1, 0.9; (showers) 0.5, 0.5; (storm) 1, 0; }""")
    (folder := tmp_path / "studies").mkdir()
    path = folder / "study.toml"
    assert cli("new", network, "-o", path).status == 0
    text = path.read_text(encoding="utf-8")
    assert 'network_file = "../net.bif"' in text
    path.write_text(re.sub(r"(?m)^# (?=\w+ = )", "", text), encoding="utf-8")
    assert Study.read(path).answer().value == pytest.approx(0.2 / (0.05 + 0.15 + 0.2))
