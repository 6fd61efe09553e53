"""The installed workbench, in a browser."""

import json
import threading
import tomllib
from base64 import b64decode
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from dsep import Graph
from dsep.app import protocol
from dsep.app.desk import Desk
from dsep.app.ranked import rank
from dsep.design import Study
from dsep.design.studies.file import example_text
from dsep.wording import number
from tests.app import jobs
from tests.app.asking import ask, edited, studies
from tests.app.driving import TABLET, serving, visiting
from tests.app.jobs import HOSTILE
from tests.browser import chromium, overflow

DEMOCRACY = example_text("democracy")


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def file(tmp_path):
    return tmp_path / "study.toml"


@pytest.fixture
def workbench(browser, file):
    @contextmanager
    def opened(text=None, **window):
        if text is not None:
            file.write_text(text, encoding="utf-8")
        with serving(file) as server, visiting(browser, **window) as open_tab:
            yield open_tab(server.address)

    return opened


def keys(file):
    return tomllib.loads(file.read_text("utf-8"))


def test_a_whole_job_gives_the_figures_of_the_command_line(workbench, file, cli):
    with workbench() as tab:
        assert not file.exists()
        jobs.from_nothing_to_a_field_guide(tab)
        jobs.agrees_with_the_command_line(tab, cli, file)
    assert keys(file)["evidence"]["item1"]["trip"] == "capital"
    assert Study.read(file).finding("War").note == "Box 12"


def test_a_theory_can_be_drawn_by_keyboard_alone(workbench, file):
    with workbench() as tab:
        for key, name in (("n", "X"), ("e", "M"), ("e", "Y"), ("n", "Z")):
            tab.keys(key)
            tab.name(name)
        tab.keys("a", "Tab", "Tab", "Enter")  # from Z, past M, to Y
        tab.keys("c", "Shift+Tab", "Enter", "F2")
        tab.name("W")
        assert Study.read(file).model.graph == Graph.parse("X -> M -> Y <- W; W <-> M")
        x, y = Study.read(file).model.graph.positions["W"]
        tab.keys("ArrowDown", "ArrowRight")
        assert Study.read(file).model.graph.positions["W"] == (x + 20, y + 20)
        tab.keys("Delete")
        assert Study.read(file).model.graph == Graph.parse("X -> M -> Y")
        tab.keys("Control+z", "Control+z", "Control+y", "Control+z")
        assert Study.read(file).model.graph.positions["W"] == (x, y)


def test_a_theory_can_be_drawn_by_touch_on_a_tablet(workbench, file):
    with workbench('graph = "X -> Y"', size=TABLET, touch=True) as tab:
        screen = tab.page.context.new_cdp_session(tab.page)

        def swipe(*fingers):
            for step, kind in enumerate(["touchStart", "touchMove"]):
                points = [{"x": f[step][0], "y": f[step][1]} for f in fingers]
                screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
            tab.page.wait_for_timeout(150)  # or it is a fling, which swallows the next tap
            screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
            tab.settle()

        x, y = tab.middle("X")
        tab.button("Arrow").tap()
        tab.page.touchscreen.tap(x, y)
        tab.page.touchscreen.tap(x, y + 130)
        tab.name("M")
        swipe([tab.middle("M"), (x + 110, y + 130)])
        assert tab.middle("M") == pytest.approx((x + 110, y + 130), abs=12)
        tab.button("Arrow").tap()
        assert tab.text(".advice").startswith("Choose what M affects")
        tab.page.touchscreen.tap(*tab.middle("Y"))
        tab.settle()
        assert Study.read(file).model.graph == Graph.parse("X -> M -> Y <- X")
        apart = tab.middle("Y")[0] - tab.middle("X")[0]
        swipe([(200, 200), (300, 200)], [(600, 200), (500, 200)])
        assert tab.middle("Y")[0] - tab.middle("X")[0] == pytest.approx(apart / 2, rel=0.05)
        for page in ("Evidence", "Rivals", "Findings", "Data", "Study file"):
            assert overflow(tab.press(page).page) == 0


def test_a_clue_lights_its_path_and_a_finding_moves_the_answer(workbench):
    with workbench() as tab:
        tab.press("Did inequality cause democratization?").select("P")
        lit = [node.get_attribute("data-node") for node in tab.page.locator(".node.lit").all()]
        assert (lit, tab.page.locator(".arrow.lit").count()) == (["P", "D"], 1)
        assert tab.text(".answer strong") == "0.128"
        assert tab.press("Record no").text(".answer strong") == "0.231"
        assert "found: no" in tab.node("P").get_attribute("aria-label")


def test_rival_theories_and_a_doubtful_arrow(workbench, file, cli):
    with workbench(DEMOCRACY) as tab:
        tab.page.locator(".arrow[data-cause=P] .sign").click()
        tab.tick("I am not sure that this arrow exists").fill("The chance that it does", "0.7")
        tab.press("Rivals").press("Add a rival theory").fill("theory2: name", "no protest")
        tab.fill("no protest: weight", "2").press("Draw no protest")
        tab.page.locator(".arrow[data-cause=M] .sign").click()
        tab.press("Delete this arrow").tick("Ask which theory is right")
        chances = json.loads(cli("query", file, "--format", "json").out)["chances"]
        shown = tab.page.locator(".answer .figure").all_inner_texts()
        assert {" ".join(row.split()) for row in shown} == {
            f"{name} {number(chance)}" for name, chance in chances.items()
        }
    first, second = (theory.model for theory in Study.read(file).theories.values())
    assert set(first.graph.edges) - set(second.graph.edges) == {("M", "D")}
    assert second.doubtful == {("P", "D"): 0.7}


def test_a_rival_shows_the_chances_that_it_shares_and_a_fault_in_it_is_found(workbench, file):
    text = edited(DEMOCRACY, "state_beliefs", name="M", beliefs="chances")
    with workbench(edited(text, "add_row", rows="theories")) as tab:
        assert tab.select("M").field("Inequality: no").input_value() == "0.33"
        tab.fill("Inequality: yes", "high").choose("Theory", "Theory: theory2").press("Show me")
        assert tab.page.locator("input[aria-invalid=true]").input_value() == "high"
        tab.fill("Inequality: yes", "0.9")
    own = keys(file)["theories"]["theory1"]["nodes"]["M"]
    assert own == {"chances": {"I==0": 0.33, "I==1": 0.9}}
    assert keys(file)["nodes"]["M"]["chances"]["I==1"] == 0.67


def test_data_are_fitted_and_checked_and_the_work_can_be_stopped(workbench, file, cli):
    (data := file.with_name("cases.csv")).write_text("X,Y\n" + "0,0\n1,1\n" * 20 + "1,0\n0,1\n" * 4)
    with workbench('graph = "X -> Y"\nquery = "Y[X=1] > Y[X=0]"') as tab:
        held = []
        tab.press("Data").page.route("**/request", lambda route: held.append(route), times=1)
        tab.page.locator("input[type=file]").set_input_files(data)
        tab.page.locator(".notices").get_by_text("Stop").click()
        held[0].abort()
        tab.press("Fit").page.get_by_text("The answer, after the data").wait_for()
        answer = json.loads(cli("rank", file, "--data", data, "--format", "json").out)["value"]
        assert tab.settle().text(".answer strong") == number(answer)
        tab.press("Check the theory").page.get_by_role("heading", name="The checks").wait_for()
        assert cli("check", file, "--data", data).out.split(".")[0][:40] in tab.text(".page")
        tab.press("Theory").choose(
            "Unless its arrow says otherwise, a cause", "never lowers its effect (+)"
        )
        assert "Fit the data again" in tab.text(".trouble")
        assert tab.press("Rank without the data").text(".answer strong") == "0.333"


@pytest.mark.parametrize(
    ("name", "opening"),
    [
        ("report.html", b"<!doctype html"),
        ("report.docx", b"PK"),
        ("report.md", b"<!-- dsep -->\n\n# Did inequality"),
        ("theory.svg", b"<?xml"),
        ("theory.pdf", b"%PDF"),
        ("ranking.png", b"\x89png"),
        ("plan.png", b"\x89png"),
        ("ranking.csv", b"\xef\xbb\xbfclues,"),
        ("graph.dagitty", b"dag {"),
    ],
)
def test_each_export_is_a_file_of_its_kind(name, opening):
    exported = ask("export", text=DEMOCRACY, name=name, terms={"budget": "2.5"})
    assert b64decode(exported["content"]).lower().startswith(opening.lower())


def test_every_bundled_and_reference_study_is_opened_and_saved_unchanged(workbench, file):
    shared = Path(__file__).parents[3] / "shared" / "reference" / "evidence"
    with workbench("") as tab:
        for name, text in studies(shared).items():
            file.write_text(text, encoding="utf-8")
            shown = tab.page.evaluate(OPEN_AND_SAVE, text)
            assert shown == {"nodes": True, "problem": None, "changed": True}, name
            assert file.read_text("utf-8") == text, name


# Wait for the page to follow the file; then save a change to it, and undo that.
OPEN_AND_SAVE = """async (text) => {
    const { state } = await import("./state.js");
    const { edit, undo } = await import("./study/editing.js");
    const until = async (holds) => {
        while (!holds() || document.querySelector("[aria-busy=true]")) {
            dispatchEvent(new Event("focus"));
            await new Promise((resolve) => setTimeout(resolve, 4));
        }
    };
    await until(() => state.text === text);
    const problem = document.querySelector(".trouble")?.textContent ?? null;
    const nodes = document.querySelectorAll(".node").length === state.outline.nodes.length;
    await edit("enter", { place: ["title"], typed: "Another", reading: "text" });
    await until(() => state.stored.text !== text);
    const untitled = (text) => text.replace(/^title = .*\\n/m, "").replaceAll("\\n\\n", "\\n");
    const changed = untitled(state.stored.text) === untitled(text);
    undo();
    await until(() => state.stored.text === text);
    return { nodes, problem, changed };
}"""


def test_hostile_names_labels_and_notes_stay_text(workbench):
    text = edited(DEMOCRACY, "rename_node", name="M", to=HOSTILE)
    text = edited(edited(text, "add_row", rows="theories"), "add_row", rows="evidence")
    text = edited(text, "rename_row", rows="theories", name="theory1", to="<b>__proto__</b>")
    text = edited(text, "record", name=HOSTILE, found=1)
    for place in (["title"], ["nodes", "P", "label"], ["evidence", "item1", "label"]):
        text = edited(text, "enter", place=place, typed=HOSTILE, reading="text")
    with workbench(text) as tab:
        assert HOSTILE in tab.text(".ranking")
        tab.select("P")
        for page in ("Plan for a budget", "Evidence", "Rivals", "Findings", "Theory"):
            markup = tab.press(page).page.locator("main img, main b, main script")
            assert markup.count() == 0
        assert tab.page.title().startswith(HOSTILE)


def test_a_wrong_edit_is_shown_at_its_place_and_survives_a_reload(workbench):
    with workbench(DEMOCRACY) as tab:
        tab.select("P").fill("Cost", "two").reload().press("Show me")
        assert tab.page.locator("input[aria-invalid=true]").input_value() == "two"
        assert "should be a number" in tab.text(".inspector .complaint")
        tab.fill("Cost", "2").fill("Name", "m").reload().select("P")
        assert tab.field("Name").input_value() == "m"
        assert "is taken" in tab.text(".inspector .complaint")
        broken = tab.source().replace('label = "Inequality"', 'label = "Ineq')
        assert tab.fill("The study's text", broken).reload().source() == broken
        assert "line 18" in tab.text(".page .complaint")


def test_typing_goes_on_in_the_next_field_after_a_rename(workbench, file):
    with workbench(DEMOCRACY) as tab:
        tab.select("M").field("Name").fill("Protest")
        tab.keys("Tab", "End", "s")
    assert keys(file)["nodes"]["Protest"]["label"] == "Mobilizations"


def test_two_tabs_follow_each_other_and_neither_overwrites(browser, file):
    file.write_text(DEMOCRACY)
    with serving(file) as server, visiting(browser) as open_tab:
        first, second = open_tab(server.address), open_tab(server.address)
        first.select("P").fill("Cost", "7")
        second.page.locator(".clue .cost", has_text="7").wait_for()

        # The second tab hears nothing more until it tries to save.
        second.page.route(
            "**/study", lambda r: r.continue_() if r.request.method == "PUT" else r.abort()
        )
        first.fill("Cost", "8")
        second.fill("Title", "Mine").button("Keep mine").wait_for()
        second.page.unroute("**/study")
        assert second.reload().field("Title").input_value() == "Mine"
        assert (keys(file)["nodes"]["P"]["cost"], "Mine" in file.read_text()) == (8, False)
        second.press("Use the other version")
        assert second.ranking()[0][2] == "8"
        second.press("Undo")
        assert keys(file)["title"] == "Mine"


def test_edits_made_while_the_server_is_stopped_are_kept(browser, file):
    file.write_text(DEMOCRACY)
    with visiting(browser) as open_tab:
        with serving(file) as server:
            tab = open_tab(server.address).select("P")
        tab.field("Cost").fill("9")
        assert "has stopped" in tab.text(".banner")
        assert tab.download("Download the study").decode() == DEMOCRACY
        tab.page.close()
        with serving(file, urlsplit(server.address).port) as server:
            assert open_tab(server.address).ranking()[0][2] == "9"
        assert file.read_text() == DEMOCRACY.replace("cost = 1.5", "cost = 9")


def test_a_slow_ranking_never_replaces_a_newer_one(workbench, monkeypatch):
    started, may_end, ended = (threading.Event() for _ in range(3))

    def slow_at_five(desk: Desk, text: str, fit: str | None = None):
        if "cost = 5" not in text:
            return rank(desk, text)
        started.set()
        may_end.wait(60)
        ended.set()
        return rank(Desk(desk.folder), text)

    monkeypatch.setitem(protocol.REQUESTS, "rank", slow_at_five)
    with workbench(DEMOCRACY) as tab:
        tab.select("P").field("Cost").fill("5")
        assert started.wait(60)
        assert tab.fill("Cost", "6").ranking()[0][2] == "6"
        may_end.set()
        assert ended.wait(60)
        tab.page.wait_for_timeout(200)
        assert tab.ranking()[0][2] == "6"
