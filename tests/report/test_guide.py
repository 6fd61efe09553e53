"""The field guide, in a browser, on pages that are opened as files."""

import datetime
import json
import shutil
from functools import partial
from itertools import product

import numpy as np
import pytest

from dsep.design import ImpossibleEvidence, Model, Study
from dsep.design.reporting import guide
from dsep.design.reporting.words import Words
from dsep.design.studies.file import example_text
from dsep.plotting import write_report
from dsep.wording import number
from tests.browser import PHONE, chromium, opened, overflow
from tests.plotting.studies import AWKWARD, VALUES, awkward, wide
from tests.report.studies import EVIDENCE, PARK, bare_page, park, reference

A4 = {"width": 657, "height": 986}  # pixels inside the margins
AUDIT = Study.example("audit")

# Clear the form, tick as a reader does, and read the page after each list of ticks.
READ = """lists => lists.map(ticks => {
    document.getElementById("clear").click();
    for (const [place, found] of ticks)
        [...document.querySelectorAll(`#clue${place} input`)].find(e => e.value === found).click();
    const ids = ["belief", "next", "spent", "why", "margin"];
    return Object.fromEntries(ids.map(id => [id, document.getElementById(id).textContent]));
})"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def audit(tmp_path_factory):
    file = tmp_path_factory.mktemp("report") / "audit.html"
    write_report(AUDIT, file, budget=14, source=example_text("audit"))
    return file


def read(page, study, lists):
    places = {clue: at for at, clue in enumerate(study.clues)}
    spelled = partial(json.dumps, ensure_ascii=False)
    return page.evaluate(READ, [[(places[c], spelled(each[c])) for c in each] for each in lists])


def tick(page, study, clue, text):
    box = page.locator(f"#clue{study.clues.index(clue)}")
    box.locator("label", has_text=text).first.click()
    return box


def random_findings(study, count, most, seed=0):
    rng, options = np.random.default_rng(seed), Words(study).options
    for _ in range(count):
        clues = rng.permutation(study.clues)[: rng.integers(most + 1)].tolist()
        yield {c: [*options(c)][rng.integers(len(options(c)))] for c in clues}


def drawn(study):
    return study.replace(draws=study.model.draw(5, seed=1))


def after(study, found):
    return study.replace(findings={**study.spec.findings, **found})


def assert_answers_agree(page, study, lists):
    for found, shown in zip(lists, read(page, study, lists), strict=True):
        assert float(shown["spent"].split()[0]) == study.case().cost(*found)
        try:
            answer = after(study, found).answer()
        except ImpossibleEvidence:
            assert (shown["belief"], shown["next"]) == ("—", "Check the findings")
            continue
        name, _, figure = shown["belief"].rpartition(": ")
        assert (name or None) == answer.likeliest
        assert float(figure.lstrip(">")) == pytest.approx(answer.value, rel=5.1e-3, abs=1e-13)


def saved(page, link="#save"):
    with page.expect_download() as download:
        page.click(link)
    return download.value.path().read_text(encoding="utf-8")


def test_the_guide_to_levy_equals_python_in_any_order_on_a_page_under_3_mb(browser, tmp_path):
    study, file = reference("levy"), tmp_path / "levy.html"
    write_report(study, file, budget=3)
    assert file.stat().st_size < 3_000_000
    with opened(browser, file) as page:
        assert page.locator("fieldset").count() == len(study.clues) == 24
        assert_answers_agree(page, study, list(random_findings(study, 15, most=24)))


@pytest.mark.parametrize(
    "study",
    [
        park(),
        park(findings={"said": 0, "accounts": 1}),
        reference("theories_1"),
        reference("theories_1").replace(query="theory"),
        reference("maybe_0"),
        Study.example("survival"),
        awkward(),
        drawn(park()),
    ],
    ids=["items", "findings", "rivals", "which", "doubtful", "impossible", "values", "draws"],
)
def test_the_guide_equals_python_for_every_kind_of_study(browser, tmp_path, study):
    with opened(browser, bare_page(study, tmp_path / "page.html")) as page:
        assert_answers_agree(page, study, list(random_findings(study, 12, most=5)))


def test_the_guide_is_exact_for_fifty_nodes_and_says_where_each_finding_leads(browser, tmp_path):
    study = Study.read(EVIDENCE.parent / "workloads" / "web_50.toml")
    truth = study.model.simulate(400, seed=1).query(study.spec.given).iloc[0]
    lists = [{clue: int(truth[clue]) for clue in study.clues[start::2]} for start in (0, 1)]
    with opened(browser, bare_page(study, tmp_path / "page.html", budget=1)) as page:
        assert page.locator("#sampled").count() == 0
        assert_answers_agree(page, study, [lists[0] | lists[1], *lists])
        best = after(study, lists[1]).rank().best
        shown = page.locator(f"#clue{study.clues.index(*best.clues)} label small").all_inner_texts()
    assert shown == [f"→ {number(each.answer)}" for each in reversed(best.findings)]


def test_among_few_clues_the_next_is_the_best_even_off_the_plan(browser, audit):
    pairs = [("N", "P"), ("K", "E"), ("I", "S")]
    lists = [{}, *({a: x, b: y} for a, b in pairs for x, y in product((0, 1), repeat=2))]
    with opened(browser, audit) as page:
        for found, shown in zip(lists, read(page, AUDIT, lists), strict=True):
            clue = after(AUDIT, found).plan(14 - AUDIT.case().cost(*found)).tree.clue
            assert shown["next"].startswith(
                f"Look for {AUDIT.case().title(clue)}" if clue else "Stop"
            )


def test_among_many_the_next_follows_the_plan_or_else_teaches_most_for_its_cost(browser, tmp_path):
    study = wide()
    steps = list(study.plan(3).tree.walk())
    with opened(browser, bare_page(study, tmp_path / "page.html", budget=3)) as page:
        for (_, _, step), shown in zip(
            steps, read(page, study, [dict(s[0]) for s in steps]), strict=True
        ):
            assert shown["next"].startswith(f"Look for {step.clue}" if step.clue else "Stop")
            assert shown["why"] == ""
        stray, spent = {"C0": 1, "C11": "nothing"}, {"C0": 1, "C1": 0, "C2": 1, "C3": 1}
        first, second = read(page, study, [stray, spent])
    assert first["next"] == f"Look for {after(study, stray).rank().best.clues[0]}"
    assert first["why"].startswith("The plan does not go this way.")
    assert (second["next"][:4], second["spent"]) == ("Stop", "4 of 3: over budget")


def test_the_guide_stops_at_the_confidence_asked_for(browser, tmp_path):
    with opened(browser, bare_page(park(), tmp_path / "page.html", until=0.8)) as page:
        [shown] = read(page, park(), [{"accounts": 1, "minutes": 0}])
    assert shown["next"] == "Stop: the confidence of 0.8 is reached"


def test_sampled_states_state_an_error_that_holds(browser, tmp_path, monkeypatch):
    monkeypatch.setattr(guide, "MAX_STATES", 2000)
    study = drawn(reference("levy"))
    lists = [each for each in random_findings(study, 20, most=12) if each]
    with opened(browser, bare_page(study, tmp_path / "page.html", budget=0.5)) as page:
        assert "a sample of 2,000 states" in page.inner_text("#sampled")
        shown = read(page, study, lists)
    misses = [
        abs(float(each["belief"]) - after(study, found).answer().value) / float(each["margin"][2:])
        for found, each in zip(lists, shown, strict=True)
    ]
    assert 0.1 < np.mean(misses) < 0.7
    assert max(misses) < 1.6


def test_clues_that_can_never_matter_make_room_and_are_ticked(browser, tmp_path, monkeypatch):
    monkeypatch.setattr(guide, "MAX_LINKED_STATES", 0)
    graph = "X -> M -> Y; " + "; ".join(f"Y -> K{n}" for n in range(25))
    study = Study(Model(graph, signs="+"), "Y[X=1] > Y[X=0]", "X==1 & Y==1")
    with opened(browser, bare_page(study, tmp_path / "page.html")) as page:
        assert page.locator("#sampled").count() == 0
        assert_answers_agree(page, study, [{"K3": 1}, {"K7": 0, "M": 1}])


def test_findings_that_clash_are_named_and_no_others(browser, tmp_path):
    items = {"a": {"about": "M", "label": "Diary"}, "b": {"about": "M", "label": "Letter"}}
    items["c"] = {"about": "M", "sensitivity": 0.7, "false_positive": 0.2}
    study = Study(Model("X -> M -> Y", signs="+"), "Y[X=1] > Y[X=0]", "X==1 & Y==1", evidence=items)
    with opened(browser, bare_page(study, tmp_path / "page.html")) as page:
        [shown] = read(page, study, [{"a": 1, "c": 1, "b": 0}])
        assert page.locator(".clash b").all_inner_texts() == ["Diary (a)", "Letter (b)"]
    assert shown["why"].startswith(
        'These findings clash: there is no chance that "Diary" is found and "Letter" is not there'
    )


def test_a_search_in_vain_costs_but_teaches_nothing_unlike_an_absence(browser, audit):
    with opened(browser, audit) as page:
        tick(page, AUDIT, "P", "could not find out")
        assert (page.inner_text("#belief"), page.inner_text("#spent")) == ("0.536", "3 of 14")
        assert Study.parse(saved(page)).findings == {"P": "nothing"}
        tick(page, AUDIT, "P", "looked, and it is not there")
        assert page.inner_text("#belief") == "0.642"


def test_ticks_dates_and_notes_survive_a_restart_of_the_browser(browser, audit, tmp_path):
    def restarted():
        kind = browser.browser_type
        path = shutil.which("chromium") or kind.executable_path
        return kind.launch_persistent_context(tmp_path, executable_path=path, offline=True)

    with restarted() as window:
        (page := window.new_page()).goto(audit.as_uri())
        tick(page, AUDIT, "N", "yes").locator("textarea").fill("Gazette, p. 3")
        tick(page, AUDIT, "P", "not there").locator("[type=date]").fill("2027-03-01")
    with restarted() as window:
        (page := window.new_page()).goto(audit.as_uri())
        assert (page.inner_text("#belief"), page.inner_text("#spent")) == ("0.643", "4 of 14")
        study = Study.parse(saved(page))
    assert study.findings == {"N": 1, "P": 0}
    assert study.finding("N").note == "Gazette, p. 3"
    assert study.finding("P").date == datetime.date(2027, 3, 1)


def test_two_reports_share_no_ticks_but_a_moved_one_can_fetch_its_own(browser, audit, tmp_path):
    moved = shutil.copy(audit, tmp_path / "moved.html")
    other = bare_page(AUDIT.replace(title="Another district"), tmp_path / "other.html", budget=14)
    with opened(browser, audit) as page:
        tick(page, AUDIT, "P", "not there")
        page.goto(other.as_uri())
        assert (page.inner_text("#belief"), page.locator("#offers *").count()) == ("0.536", 0)
        page.goto(moved.as_uri())
        assert page.inner_text("#belief") == "0.536"
        page.click("text=Bring in 1 tick from the copy at")
        assert page.inner_text("#belief") == "0.642"


def test_a_new_report_of_the_same_name_offers_the_ticks_that_its_study_lacks(browser, tmp_path):
    file = bare_page(park(), tmp_path / "page.html")
    with opened(browser, file) as page:
        tick(page, park(), "said", "found")
        tick(page, park(), "heard", "not there")
        bare_page(park(findings={"said": 1}), file)
        page.reload()
        page.click("text=Bring in 1 tick from an earlier report")
        assert Study.parse(saved(page)).findings == {"said": 1, "heard": 0}


def test_clearing_can_be_undone_even_after_a_reload(browser, audit):
    with opened(browser, audit) as page:
        tick(page, AUDIT, "P", "not there").locator("textarea").fill("No march")
        page.click("#clear")
        page.reload()
        assert page.inner_text("#belief") == "0.536"
        tick(page, AUDIT, "N", "yes")
        page.click("#undo")
        assert page.inner_text("#belief") == "0.643"
        assert Study.parse(saved(page)).finding("P").note == "No march"


@pytest.mark.parametrize(
    "findings",
    ["", "findings = { said = 1 }  # so far\n", "findings.said = 1  # so far\n"],
    ids=["none", "braces", "dotted"],
)
def test_findings_are_saved_into_the_study_file_with_its_comments(browser, tmp_path, findings):
    source, note = (
        PARK.replace("title =", f"{findings}title ="),
        'a "b" \\ é\n[nodes] </script>\x7f',
    )
    study = Study.parse(source)
    with opened(browser, bare_page(study, tmp_path / "page.html", source=source)) as page:
        tick(page, study, "minutes", "found").locator("textarea").fill(note)
        tick(page, study, "press", "found").locator("textarea").fill("Ask\nagain")
        tick(page, study, "press", "not yet")
        text, belief = saved(page), page.inner_text("#belief")
        assert saved(page, "#file a") == text
    assert all(line.partition("#")[2] in text for line in source.splitlines())
    assert "Ask\\nagain" in text
    again = Study.parse(text)
    assert again.findings == {**study.findings, "minutes": 1}
    assert again.finding("minutes").note == note
    assert abs(again.finding("minutes").date - datetime.date.today()).days <= 1
    assert number(again.answer().value) == belief


def test_a_browser_that_keeps_nothing_is_said_to(browser, audit):
    with opened(browser, audit) as page:
        assert not page.is_visible("#unkept")
        page.add_init_script("Storage.prototype.setItem = () => { throw new Error('full'); };")
        page.reload()
        tick(page, AUDIT, "P", "not there")
        assert page.is_visible("#unkept")
        assert Study.parse(saved(page)).findings == {"P": 0}


def test_the_guide_works_by_keyboard(browser, audit):
    with opened(browser, audit) as page:
        while page.evaluate("document.activeElement.name") != "clue0":
            page.keyboard.press("Tab")
        page.keyboard.press("ArrowRight")
        assert page.inner_text("#belief") == number(after(AUDIT, {"B": 1}).answer().value)


def test_without_scripts_the_page_still_gives_the_answer(browser, audit):
    with opened(browser, audit, scripts=False) as page:
        assert page.inner_text("#belief") == "0.536"


def test_the_page_fits_a_phone_where_plans_keep_their_nesting(browser, tmp_path):
    for study in (awkward(), park()):
        with opened(
            browser, bare_page(study, tmp_path / "page.html", budget=5), size=PHONE
        ) as page:
            assert overflow(page) == 0
            edges = page.eval_on_selector_all("#plan li", "all => all.map(e => e.offsetLeft)")
    assert edges[0] < edges[1]


SMALLEST = """Math.min(...[...document.querySelectorAll("figure text")].map(
    text => parseFloat(getComputedStyle(text).fontSize) * Math.hypot(
        text.getScreenCTM().a, text.getScreenCTM().b) * 0.75))"""


def test_the_text_of_a_graph_of_25_nodes_is_never_under_7_points(browser, tmp_path):
    graph = "; ".join(f"N{n} -> N{n + 1}; N{n // 3} -> N{n + 1}" for n in range(24))
    nodes = {f"N{n}": {"label": f"Step number {n} of the reform"} for n in range(25)}
    study = Study(Model(graph, signs="+", nodes=nodes), "N24[N0=1] > N24[N0=0]", clues=["N23"])
    write_report(study, tmp_path / "page.html")
    with opened(browser, tmp_path / "page.html", size=PHONE) as page:
        assert (page.evaluate(SMALLEST) > 6.95, overflow(page)) == (True, 0)
        small = page.locator("#graph svg").bounding_box()["width"]
        page.click("#graph >> text=Enlarge")
        assert page.locator("#graph svg").bounding_box()["width"] == pytest.approx(2 * small, 0.01)
        page.set_viewport_size(A4)
        page.emulate_media(media="print")
        assert page.evaluate(SMALLEST) > 6.95
        assert page.locator("#graph svg").bounding_box()["height"] <= A4["height"]
        assert not page.is_visible("#save")


def test_markup_in_labels_values_notes_and_title_stays_text(browser, tmp_path):
    study = awkward().replace(findings={"M": {"found": 1, "note": AWKWARD["X"]}})
    write_report(study, tmp_path / "page.html")
    with opened(browser, tmp_path / "page.html") as page:
        assert page.title() == page.inner_text("h1") == study.title
        assert all(label in page.inner_text("#beliefs") for label in AWKWARD.values())
        assert AWKWARD["X"] in page.inner_text("#findings")
        assert all(value in page.inner_text("#guide") for value in VALUES)
        assert Study.parse(page.inner_text("#file pre")) == study
        assert (page.locator("script").count(), page.locator("img").count()) == (2, 0)
