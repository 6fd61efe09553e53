import re
import tomllib
from base64 import b64decode
from itertools import product

import numpy as np
import pytest

from dsep import DsepError, LimitError
from dsep.design import ImpossibleEvidence, Model, Study
from dsep.design.reporting import guide
from dsep.design.reporting.report import compile_report
from dsep.design.studies.file import example_text
from dsep.plotting import report_html, write_report
from dsep.wording import number
from tests.browser import PHONE, chromium, opened, overflow
from tests.plotting.studies import AWKWARD, VALUES, awkward, flat, wide

AUDIT = Study.example("audit")

# Tick as a reader does, and read the page after each set of ticks.
READ = """states => states.map(state => {
    document.querySelectorAll("fieldset").forEach((clue, at) =>
        clue.querySelector(`input[value="${state[at]}"]`).click());
    return ["belief", "next", "spent"].map(id => document.getElementById(id).textContent);
})"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def audit(tmp_path_factory):
    file = tmp_path_factory.mktemp("report") / "audit.html"
    write_report(AUDIT, file, budget=14)
    return file


@pytest.fixture(scope="module")
def marked_up(tmp_path_factory):
    file = tmp_path_factory.mktemp("report") / "awkward.html"
    write_report(awkward(), file)
    return file


def afresh(study, state, budget=None):
    """What Python says, as a study of its own, to one state: the answer and the next step."""
    nodes = study.model.nodes
    pairs = zip(study.clues, state, strict=True)
    findings = {c: nodes[c].clue.reports[at] for c, at in pairs if at < len(nodes[c].clue.reports)}
    spent = sum(nodes[clue].clue.cost for clue in findings)
    try:
        plan = study.replace(findings=findings).plan(budget and max(budget - spent, 0))
    except ImpossibleEvidence:
        return "—", "The theory rules out these findings together.", spent
    advice = f"Look for {nodes[plan.tree.clue].title}" if plan.tree.clue else "Stop"
    return number(round(plan.answer.value, 14)), advice, spent


def assert_agrees(page, study, states, budget=None):
    for state, (belief, advice, spent) in zip(states, page.evaluate(READ, states), strict=True):
        shown = belief, advice.partition(": no clue")[0], float(spent.split()[0])
        assert shown == afresh(study, state, budget), state


def every_state(study):
    sizes = (len(study.model.nodes[clue].clue.reports) + 1 for clue in study.clues)
    return [list(state) for state in product(*map(range, sizes))]


def test_the_field_guide_to_eight_clues_equals_python_within_a_budget(browser, audit):
    states = np.random.default_rng(1).choice(3, (30, 8), p=[0.2, 0.2, 0.6]).tolist()
    with opened(browser, audit) as page:
        assert_agrees(page, AUDIT, [[2] * 8, *states], budget=14)


def test_the_field_guide_equals_python_with_three_values_and_a_silent_source(browser, marked_up):
    with opened(browser, marked_up) as page:
        assert_agrees(page, awkward(), every_state(awkward()))


def test_the_field_guide_equals_python_where_findings_can_be_impossible(browser, tmp_path):
    study = Study.example("survival")
    write_report(study, tmp_path / "report.html")
    with opened(browser, tmp_path / "report.html") as page:
        assert_agrees(page, study, every_state(study))
        assert ["—"] in [shown[:1] for shown in page.evaluate(READ, every_state(study))]


def test_beyond_what_fits_the_guide_follows_the_plans_tree_and_says_so(browser, tmp_path):
    report = write_report(wide(), tmp_path / "report.html", budget=3)
    clues, steps = report.guide.clues, list(report.plan.tree.walk())
    states = [[dict(path).get(clue, 2) for clue in clues] for path, _, _ in steps]
    with opened(browser, tmp_path / "report.html") as page:
        assert "follows the plan's tree" in page.inner_text("#follows")
        for (path, _, step), shown in zip(steps, page.evaluate(READ, states), strict=True):
            assert shown[0] == number(wide().replace(findings=dict(path)).answer().value)
            assert shown[1].startswith(f"Look for {step.clue}" if step.clue else "Stop")
        [[belief, advice, _]] = page.evaluate(READ, [[2, 1] + [2] * (len(clues) - 2)])
        assert (belief, advice) == (
            "—",
            f"These ticks are off the plan, which asks for {clues[0]}.",
        )


def test_a_tree_too_large_for_the_guide_keeps_its_likeliest_steps(monkeypatch):
    monkeypatch.setattr(guide, "MAX_STEPS", 6)
    plan = wide().plan(budget=3)
    found = guide.field_guide(plan)
    likeliest = sorted(plan.tree.walk(), key=lambda each: -each[1])[:6]
    assert found.cut
    assert sorted(found.answer) == sorted(step.answer for _, _, step in likeliest)


def test_clues_that_can_never_matter_make_room_for_those_that_can():
    graph = "X -> M -> Y; " + "; ".join(f"Y -> K{n}" for n in range(12))
    study = Study(Model(graph, signs="+"), "Y[X=1] > Y[X=0]", "X==1 & Y==1")
    found = guide.field_guide(study.plan())
    assert (found.clues, found.steps, len(found.idle)) == (("M",), None, 12)


def test_the_field_guide_works_by_keyboard_and_can_be_cleared(browser, audit):
    with opened(browser, audit) as page:
        start = page.inner_text("#belief")
        while page.evaluate("document.activeElement.name") != "clue0":
            page.keyboard.press("Tab")
        page.keyboard.press("ArrowRight")
        after = AUDIT.replace(findings={AUDIT.clues[0]: 0}).answer().value
        assert page.inner_text("#belief") == number(after)
        for key in ["Tab"] * 8 + ["Enter"]:
            page.keyboard.press(key)
        page.locator("#belief", has_text=start).wait_for(timeout=5000)


def test_the_page_fits_a_phone_and_prints_without_its_controls(browser, audit, marked_up):
    for file in (audit, marked_up):
        with opened(browser, file, size=PHONE) as page:
            assert overflow(page) == 0
            page.emulate_media(media="print")
            assert page.is_visible("#status")
            assert not page.is_visible("button")


def test_without_scripts_the_page_still_gives_the_answer(browser, audit):
    with opened(browser, audit, scripts=False) as page:
        assert page.inner_text("#belief") == number(AUDIT.answer().value)


def test_markup_in_labels_values_and_title_stays_text(browser, marked_up):
    with opened(browser, marked_up) as page:
        assert page.title() == page.inner_text("h1") == awkward().title
        assert all(label in page.inner_text("#beliefs") for label in AWKWARD.values())
        assert set(VALUES) <= set(page.locator("label span").all_inner_texts())
        assert "chance of finding $m$" in page.inner_text("#beliefs")
        assert Study.parse(page.inner_text("#file pre")) == awkward()
        assert (page.locator("script").count(), page.locator("img").count()) == (2, 0)


def test_the_audit_report_is_one_small_file_with_every_part(audit):
    text = audit.read_text(encoding="utf-8")
    assert audit.stat().st_size < 2_000_000
    parts = ["advice", "guide", "graph", "beliefs", "clues", "plan", "robustness", "file"]
    assert re.findall(r'<section id="(\w+)"', text) == parts
    assert not re.search(r'(src|href)="(?!#|data:)', text)


def saved_study(page):
    return b64decode(re.search(r'toml;base64,([^"]*)', page.read_text("utf-8"))[1]).decode()


def test_the_command_quotes_the_file_unless_options_change_the_study(cli, tmp_path):
    page = tmp_path / "report.html"
    assert cli("report", "--example", "democracy", "-o", page).status == 0
    assert saved_study(page) == example_text("democracy")
    assert cli("report", "--example", "democracy", "--found", "M=1", "-o", page).status == 0
    assert tomllib.loads(saved_study(page))["findings"].keys() == {"M"}
    assert 'id="findings"' in page.read_text("utf-8")


def test_with_data_the_advice_rests_on_the_fit_and_the_model_is_checked():
    cases = Model("X -> M -> Y; X -> Y", signs="+").simulate(200, seed=1)
    study = Study(Model("X -> M -> Y"), "Y[X=1] > Y[X=0]", "X==1 & Y==1")
    report = compile_report(study, cases)
    fitted = study.replace(draws=report.learned.posterior.draws)
    assert report.guide.answer[-1] == pytest.approx(fitted.answer().value)
    advice, _, rest = report_html(report).partition('<section id="guide">')
    assert "speak against the model" in advice
    assert rest.partition('<section id="checks">')[2].count("<svg") == 4


def test_a_part_past_its_limit_is_left_out_and_the_rest_is_given(monkeypatch):
    def refuse(*_, **__):
        raise LimitError("Too many draws.")

    monkeypatch.setattr(Study, "robustness", refuse)
    page = report_html(compile_report(flat()))
    assert "This part is left out. Too many draws." in page
    assert "signs = &quot;+&quot;" in page


def test_the_same_study_gives_the_same_page():
    study = Study(Model("X -> M -> Y", signs="+"), "Y[X=1] > Y[X=0]", "X==1 & Y==1")
    assert report_html(compile_report(study)) == report_html(compile_report(study))


def test_bad_input_leaves_files_as_they_were(cli, tmp_path):
    file, page = tmp_path / "study.toml", tmp_path / "report.html"
    file.write_text('graph = "X -> Y"')
    page.write_text("old")
    assert "End the name in .html" in cli("report", file, "-o", file).err
    assert "There is no query" in cli("report", file, "-o", page).err
    assert (file.read_text(), page.read_text()) == ('graph = "X -> Y"', "old")
    with pytest.raises(DsepError, match="A report is of a study"):
        write_report(Model("X -> Y"), page)


def test_the_reader_is_never_told_to_type_an_option():
    page = report_html(compile_report(Study.example("audit")))
    assert "A range of answers" in page or "The plan goes on" in page
    assert "with --found" not in page


def test_a_budget_leaves_the_ranking_and_its_robustness_to_single_clues():
    report = compile_report(Study.example("democracy"), budget=10)
    assert {len(each.clues) for each in report.ranking.scores} == {1}
    assert max(len(each.clues) for each in report.robustness.contenders) == 1
