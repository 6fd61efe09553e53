import subprocess
import sys
from functools import cache

import matplotlib
import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text

from dsep import Graph, implied_independencies
from dsep.design import Model, Study, checks
from dsep.design.fitting.estimates import prior_estimates
from dsep.design.reporting.shifts import share_shifts
from dsep.design.selection import select_cases
from dsep.design.studies.file import example_names
from dsep.plotting import draw_findings, draw_study, inline_svg, plot, save
from dsep.plotting.results.trees import MAX_ENDS
from dsep.wording import number, percent
from tests.plotting.geometry import assert_legible, chart_faults, faults, node_names, texts_drawn
from tests.plotting.studies import AWKWARD, VALUES, awkward, flat, wide, wordy

DEMOCRACY = Study.example("democracy")
CHAIN = Study(Model("X -> M -> Y"), "Y[X=1] > Y[X=0]", "X==1 & Y==1")
GRID = np.linspace(0, 1, 5)


@cache
def evaluation():
    cases = Model("X -> M -> Y; X -> Y", signs="+").simulate(200, seed=1)
    return checks.check(CHAIN, cases, rivals={"$direct$ <b>": Model("X -> M -> Y; X -> Y")})


RESULTS = {
    "ranking": lambda: Study.example("audit").rank(),
    "ranking of sets": lambda: awkward().rank(2),
    "ranking with long labels": lambda: wordy().rank(),
    "ranking of nothing useful": lambda: flat().rank(),
    "answer": lambda: wordy().answers(),
    "answers": lambda: CHAIN.replace(query={"$a$": "Y[X=1] - Y[X=0]", "b": "M==1"}).answers(),
    "description": lambda: awkward().model.describe(),
    "types": lambda: Study.example("institutions").model.types("Y"),
    "types of a wide node": lambda: wide().model.types("Y"),
    "independencies": lambda: implied_independencies(Graph.parse("A -> B -> C -> D; E -> C")),
    "bundle": lambda: wordy().best_bundle(),
    "no plan": lambda: flat().plan(),
    "frontier": lambda: Study.example("survival").frontier(),
    "robustness": lambda: awkward().robustness(draws=50, seed=1),
    "trace": lambda: awkward().replace(findings={"K": VALUES[1], "M": 1}).trace(),
    "probative values": lambda: awkward().trace(),
    "causal types": lambda: Study(Model("X -> Y"), "Y[X=1] > Y[X=0]", "X==1").query_types(),
    "posterior": lambda: evaluation().posterior,
    "estimates": lambda: evaluation().posterior.estimates(CHAIN) + prior_estimates(CHAIN, seed=1),
    "selection": lambda: select_cases(CHAIN, evaluation().posterior, seed=1),
    "all four checks": evaluation,
    "leave-one-out": lambda: evaluation().comparison.best.loo,
    "relaxations": lambda: checks.relaxations(DEMOCRACY, most=6),
    "sweep": lambda: checks.sweep(CHAIN, {"M": {"01": GRID}}),
    "sweep of two": lambda: checks.sweep(CHAIN, {"M": {"01": GRID, "10": GRID}}),
    "bounds": lambda: checks.bounds(CHAIN, {"M": {"10": (0, 0.2)}}),
}


def words(ax):
    return [text for text, _ in texts_drawn(ax.figure.figure)]


@pytest.mark.parametrize("name", RESULTS)
def test_no_text_of_a_result_overlaps_another_or_is_clipped(name):
    assert chart_faults(plot(RESULTS[name]())) == []


@pytest.mark.parametrize("name", example_names())
def test_each_bundled_study_is_legible_with_and_without_its_thetas(name):
    study = Study.example(name)
    for ax in (plot(study), draw_study(study, thetas=True)):
        assert (chart_faults if study.has_rivals else faults)(ax) == []


@pytest.mark.parametrize(
    "plan",
    [
        lambda: Study.example("audit").plan(price=400),
        lambda: awkward().plan(),
        lambda: wordy().plan(),
    ],
)
def test_a_plans_tree_is_legible(plan):
    assert_legible(plot(plan()))


def test_a_small_tree_shows_every_search_and_every_final_answer():
    plan = DEMOCRACY.plan(budget=2.5)
    ends = [number(step.answer) for _, _, step in plan.tree.walk() if step.clue is None]
    expected = ["Mobilization (M)", "International pressure (P)", *ends]
    assert sorted(node_names(plot(plan))) == sorted(expected)


def test_a_large_tree_is_cut_and_says_so():
    ax = plot(wide(10).plan(price=300))
    assert len(node_names(ax)) <= 3 * MAX_ENDS
    assert "look for, and plan again from there" in words(ax)


def test_a_rankings_bars_and_dots_stand_at_its_numbers():
    ranking = DEMOCRACY.rank()
    learning, findings = plot(ranking).figure.axes
    assert [bar.get_width() for bar in learning.patches] == [s.learning for s in ranking.scores]
    drawn = {tuple(dot) for dots in findings.collections[1::2] for dot in dots.get_offsets()}
    rows = enumerate(ranking.scores)
    assert drawn == {(each.answer, row) for row, score in rows for each in score.findings}


def test_findings_are_named_on_the_side_to_which_they_move_the_answer():
    places = {text.get_text(): text.xy for text in draw_findings(DEMOCRACY.rank()).texts}
    assert places["P=1"][0] < DEMOCRACY.answer().value < places["P=0"][0]
    assert places["M=0"] == (0, 1)


def test_a_studys_graph_carries_each_clues_learning():
    names = node_names(plot(DEMOCRACY))
    for score in DEMOCRACY.rank().scores:
        assert any(name.endswith(f"({score.clues[0]}) {percent(score.learning)}") for name in names)


def test_prior_intervals_are_those_of_draws_from_the_prior():
    model = Model("X -> Y; X <-> Y").with_node("Y", alpha={"01": 3})
    posterior = model.fit(model.simulate(40, seed=1), seed=1)
    shifts, total = share_shifts(posterior, 100)
    assert len(shifts) == total == 2 + 2 * 4
    for field, draws in (("prior", model.draw(20_000, seed=1)), ("posterior", posterior.draws)):
        drawn = np.hstack([draws.shares[name].reshape(draws.count, -1) for name in "XY"])
        expected = np.vstack([drawn.mean(axis=0), np.quantile(drawn, [0.025, 0.975], axis=0)]).T
        assert np.array([getattr(s, field) for s in shifts]) == pytest.approx(expected, abs=0.015)


@pytest.mark.parametrize("make", [lambda s: s, Study.rank, Study.plan, Study.trace])
def test_awkward_labels_come_out_as_typed(make):
    ax = plot(make(awkward()))
    shown = "".join("".join(words(ax)).split())
    for clue in "M" if make is Study.plan else "MK":  # beside M, K is not worth seeking
        assert "".join(AWKWARD[clue].split()) in shown
    assert "<script" not in inline_svg(ax)
    assert "\\frac{a}" in inline_svg(ax)


@pytest.mark.parametrize("name", ["ranking of sets", "bundle", "sweep of two"])
def test_a_chart_keeps_to_the_axes_that_it_is_given_and_changes_no_setting(name):
    before, figure = dict(matplotlib.rcParams), Figure((12, 4))
    other, mine = figure.subplots(1, 2)
    assert plot(RESULTS[name](), ax=mine).figure is figure
    figure.draw_without_rendering()
    assert not other.has_data()
    assert all(ax.bbox.x0 > other.bbox.x1 for ax in figure.axes if ax is not other)
    assert dict(matplotlib.rcParams) == before


def test_labels_stay_text_on_a_users_own_axes():
    figure = Figure((10, 4))
    plot(awkward().rank(), ax=figure.subplots())
    dollars = figure.findobj(lambda artist: isinstance(artist, Text) and "$" in artist.get_text())
    assert dollars
    assert not any(text.get_parse_math() for text in dollars)


@pytest.mark.parametrize("name", ["bundle", "all four checks"])
def test_a_chart_shows_itself_in_jupyter(name):
    image, _ = plot(RESULTS[name]())._repr_png_()
    assert image.startswith(b"\x89PNG")


@pytest.mark.parametrize("form", ["png", "svg", "pdf"])
def test_a_chart_has_the_same_bytes_each_time(form, tmp_path):
    first, second = (save(plot(DEMOCRACY.rank()), tmp_path / f"{n}.{form}")[0] for n in "ab")
    assert first.read_bytes() == second.read_bytes()


@pytest.mark.parametrize(
    "command",
    ["rank", "query", "describe", "types", "independencies", "plan", "trace", "draw"],
)
def test_commands_draw_their_results(cli, command, tmp_path):
    run = cli(command, "--example", "democracy", "--plot", tmp_path / "figure.svg")
    assert run.status == 0
    assert "</text>" in (tmp_path / "figure.svg").read_text()


def test_draw_takes_a_bare_graph(cli, tmp_path):
    assert cli("draw", "--graph", "A -> B", "--thetas", "-o", tmp_path / "g.svg").status == 0
    assert (tmp_path / "g.svg").read_text().count(">θ<") == 2


def test_drawing_a_graph_does_not_load_the_design_layer():
    code = "import sys, dsep.plotting; sys.exit('dsep.design' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
