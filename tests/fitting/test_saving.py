import json
from pathlib import Path

import numpy as np
import pytest

from dsep import DsepError
from dsep.design import Model, Study
from dsep.design.data.cases import Cases
from dsep.design.studies.posterior import Posterior
from tests.fitting.twins import cases_of

NODES = {"Größe": {"values": ["low", "high"]}, "K": {"strengths": {"Y": 0.5}, "leak": 0.1}}
MODEL = Model("Größe -> Y -> K; Größe <-> Y", nodes=NODES)
QUERY = 'Y[Größe="high"] - Y[Größe="low"]'


@pytest.fixture(scope="module")
def posterior():
    return MODEL.fit(cases_of(["Größe", "Y", "K"], c111=4, c00_=3), seed=1)


def rewritten(path, about=None, **changes):
    with np.load(path) as file:
        arrays = dict(file) | changes
    text = json.dumps(json.loads(arrays["about"].tobytes()) | (about or {}))
    with path.open("wb") as file:
        np.savez(file, **arrays | {"about": np.frombuffer(text.encode(), np.uint8)})


def test_a_saved_fit_reads_back_the_same(posterior, tmp_path):
    posterior.save(tmp_path / "a.fit")
    again = Posterior.read(tmp_path / "a.fit")
    assert (again.model, again.cases, str(again)) == (MODEL, posterior.cases, str(posterior))
    assert again.query(QUERY).summary() == posterior.query(QUERY).summary()
    assert [path.name for path in tmp_path.iterdir()] == ["a.fit"]


def test_a_fit_in_the_first_format_still_opens():
    posterior = Posterior.read(Path(__file__).with_name("format_1.fit"))
    assert posterior.model == Model("X -> Y", signs="+", alpha=1)
    assert posterior.cases == cases_of("XY", c11=8, c00=6, c1_=2)
    assert posterior.query("X").mean == pytest.approx(11 / 18, abs=0.015)


def test_a_fit_in_the_first_format_keeps_its_prior_and_serves_its_study(tmp_path):
    """The released version saved this fit, with too few draws for a query: it must sample again."""
    study = Study(Model("A -> Y <- B", signs="+"), "Y[A=1] - Y[A=0]")
    Posterior.read(Path(__file__).with_name("format_1_six_types.fit")).save(tmp_path / "a.fit")
    posterior = Posterior.read(tmp_path / "a.fit").under(study.model)
    assert posterior.to_frame().prior_weight.tolist() == [2, 2, 6]
    assert "alpha = 1" in str(posterior)
    (found,) = posterior.estimates(study).estimates
    assert found.mean == pytest.approx(0.663, abs=0.012)
    assert study.replace(draws=posterior.draws).answer().value == pytest.approx(0.663, abs=0.02)
    with pytest.raises(DsepError, match="beliefs about"):
        posterior.under(study.model.replace(prior_weight=4))


def test_a_fit_in_the_first_format_keeps_its_order_of_values_and_its_shares_beside_ranges():
    """The released version fitted 18 cases with X = "yes" and Y = 1, and 2 with "no" and 0."""
    nodes = {"X": {"values": ["yes", "no"]}, "Y": {"ranges": {"01": [0.7, 0.9]}}}
    study = Study(Model("X -> Y", nodes=nodes), {"a": 'X=="yes"', "b": 'Y[X="no"]'})
    posterior = Posterior.read(Path(__file__).with_name("format_1_yes_no.fit"))
    found = [each.mean for each in posterior.estimates(study).estimates]
    assert found[0] == pytest.approx(19 / 22, abs=0.01)
    assert found[1] == pytest.approx(0.283, abs=0.02)
    assert posterior.informing(study).answer().value == pytest.approx(19 / 22, abs=0.02)


def test_a_saved_fit_keeps_the_names_of_its_cases_in_order(tmp_path):
    cases = Cases.of("X", [[1], [0], [1]], names={"Peru": 0, "Côte d'Ivoire": 1, "Chad": 2})
    Model("X").fit(cases, seed=1).save(tmp_path / "a.fit")
    assert list(Posterior.read(tmp_path / "a.fit").cases.names.items()) == list(cases.names.items())


def test_a_fit_says_which_way_it_took_each_confound():
    def said(**keys):
        fit = Model("X -> A; B; A <-> B", **keys).fit(cases_of("AB", c11=2), seed=1)
        return " ".join(fit.summary()["notes"])

    assert "gives B its own shares for each type of A" in said(order=["A", "B"])
    assert 'order = ["A", "B"]' in said(order=["B", "A"])


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"about": {"format": 3}}, "format 3.*Upgrade"),
        ({"about": {"chains": 0}}, "damaged"),
        ({"about": {"drawn": ["Y"]}}, "damaged"),
        ({"shares_1": np.zeros((3, 2))}, "damaged"),
        ({"patterns": np.full((2, 3), 7)}, "damaged"),
        ({"counts": np.array([print, 1], dtype=object)}, "damaged"),  # would need unpickling
    ],
)
def test_a_damaged_or_newer_fit_is_refused(posterior, tmp_path, changes, words):
    posterior.save(path := tmp_path / "a.fit")
    rewritten(path, **changes)
    with pytest.raises(DsepError, match=words):
        Posterior.read(path)


def test_other_files_are_neither_read_as_fits_nor_overwritten(posterior, tmp_path):
    (path := tmp_path / "cases.csv").write_text("X,Y\n1,1\n")
    with pytest.raises(DsepError, match="not a saved fit"):
        Posterior.read(path)
    with pytest.raises(DsepError, match="already exists"):
        posterior.save(path)
    with pytest.raises(DsepError, match="Cannot read"):
        Posterior.read(tmp_path / "none.fit")
    assert path.read_text() == "X,Y\n1,1\n"
    posterior.save(path, overwrite=True)
    posterior.save(path)  # now it holds an earlier fit
    assert Posterior.read(path).cases == posterior.cases
    path.chmod(0o444)
    with pytest.raises(DsepError, match="read-only"):
        posterior.save(path)


@pytest.mark.parametrize(
    ("other", "words"),
    [
        (Model("X -> Y"), "its nodes are"),
        (MODEL.replace(graph="Größe -> Y -> K"), "confounds of Y"),
        (MODEL.with_signs("Y", {"Größe": "+"}), "beliefs about Y"),
        (MODEL.with_signs("K", {"Y": "-"}), "beliefs about K"),
        (MODEL.replace(prior_weight=3), "beliefs about Größe"),
        (MODEL.with_node("K", latent=True), "K is latent"),
        (MODEL.replace(censored=["Y==0"]), "censored"),
    ],
)
def test_a_fit_serves_no_model_with_another_graph_or_other_beliefs(posterior, other, words):
    with pytest.raises(DsepError, match=words):
        posterior.under(other)


def test_a_fit_serves_a_model_with_other_labels_and_costs(posterior):
    relabelled = MODEL.with_node("Y", label="Growth", cost=3)
    assert posterior.under(relabelled).model == relabelled


def test_the_draws_for_arviz_have_chains_and_labelled_types(posterior):
    exported = posterior.to_arviz()
    arrays = exported["data"]["posterior"]
    for name, array in arrays.items():
        lengths = [len(exported["coords"][dim]) for dim in exported["dims"][name]]
        assert array.shape == (
            posterior.chains,
            posterior.draws.count // posterior.chains,
            *lengths,
        )
    assert exported["dims"]["lambda_Y"] == ["theta_Größe", "theta_Y"]
    assert exported["coords"]["theta_Y"] == ["00", "10", "01", "11"]
    assert arrays["lambda_K"][0, 1, 1] == posterior.draws.shares["K"][1, 1, 1]
