"""What a report says, in each of its three formats."""

import math
import re
import subprocess
import sys
import tomllib
from html.parser import HTMLParser
from urllib.parse import unquote

import docx
import pandas as pd
import pytest
from markdown_it import MarkdownIt

import dsep
from dsep import DsepError, LimitError
from dsep.design import Model, Study
from dsep.design.reporting import parts, report
from dsep.design.reporting.contents import contents
from dsep.design.reporting.report import compile_report
from dsep.design.reporting.words import Words
from dsep.design.reporting.writing.markdown import markdown
from dsep.design.reporting.writing.page import page
from dsep.design.studies.file import example_text
from dsep.plotting import report_html, write_report
from dsep.wording import number
from tests.plotting.studies import AWKWARD, awkward, flat
from tests.report.studies import PARK, park, reference

EFFECT = "Y[X=1] > Y[X=0]"
NOTATION = r"<->|_\|\|_|theta_|unsign|->|==|--[a-z]"
FOUND = {
    "minutes": {"found": 1, "date": "2027-03-01", "note": "Box 12"},
    "said": {"found": 0, "date": "2027-03-02"},
}


class Text(HTMLParser):
    """The text and the tags of some HTML, without its scripts and styles."""

    def __init__(self, html):
        super().__init__()
        self.text, self.tags = "", []
        self.feed(re.sub(r"(?s)<(script|style|svg)\b.*?</\1>", "", html))

    def handle_starttag(self, tag, _):
        self.tags.append(tag)

    def handle_data(self, data):
        self.text += f"{data} "


def sections(found):
    """The text of each section, as a reader of the page sees it."""
    pairs = re.findall(r'(?s)<section id="(\w+)">(.*?)</section>', page(found))
    return {name: Text(html).text for name, html in pairs}


def word_text(file):
    document = docx.Document(file)
    cells = (cell for table in document.tables for row in table.rows for cell in row.cells)
    return " ".join(each.text for each in (*document.paragraphs, *cells))


def markdown_text(text):
    return Text(MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(text))


def saved_study(file):
    return unquote(re.search(r'id="save".*?utf-8,([^"]*)', file.read_text("utf-8"))[1])


def test_one_page_gives_one_advice_and_tests_that():
    found = compile_report(Study.example("democracy"), budget=2.5)
    assert (found.ranking.best.clues, found.plan.tree.clue) == (("P",), "M")
    text = sections(found)
    assert [*text][:4] == ["summary", "guide", "plan", "robustness"]
    assert re.findall(r"Look for (.*?) first", " ".join(text.values())) == ["Mobilization (M)"]
    assert found.robustness.advice.cost == pytest.approx(found.plan.expected_cost)


@pytest.mark.parametrize(("budget", "price"), [(2, None), (2.5, 200)])
def test_the_plans_regret_is_that_of_following_its_tree_at_each_draw(budget, price):
    study = Study.example("democracy")
    study = study.replace(draws=study.model.draw(40, seed=3))
    tested = compile_report(study, budget=budget, price=price).robustness
    trees = [study.replace(clues=[*c]).plan(budget, price=price).tree for c in ("MP", "P", "M")]
    lost = at_stake = 0
    for at in range(40):
        one = study.replace(draws=study.draws.take(slice(at, at + 1)))
        chance, before = math.exp(one.case().pooled().log_evidence[0]), one.answer().variance
        left = [before]
        for tree in trees:
            ends = [dict(path) for path, _, step in tree.walk() if step.clue is None]
            left.append(0)
            for found in ends:
                later = one.replace(findings=found)
                share = math.exp(later.case().pooled().log_evidence[0]) / chance
                spent = before * one.case().cost(*found) / price if price else 0
                left[-1] += share * (later.answer().variance + spent)
        lost, at_stake = lost + chance * (left[1] - min(left)), at_stake + chance * before
    assert lost > 0
    assert tested.advice.regret == pytest.approx(lost / at_stake)


def test_a_plan_that_skips_a_clue_is_set_against_looking_for_all():
    model = Model("X -> Y <- A; X -> M -> Y").with_node("Y", signs={"X": "+", "A": "+"})
    tested = compile_report(Study(model, EFFECT, "X==1 & Y==1")).robustness
    assert [len(each.clues) for each in tested.contenders if not each.regret] == [2]
    assert "clues that the plan skips" in " ".join(str(tested).split())


def test_with_findings_it_becomes_the_conclusions():
    study = park(findings=FOUND)
    text = sections(compile_report(study, budget=3))
    assert [*text][:5] == ["summary", "findings", "confidence", "tipping", "plan"]
    assert "Look for" not in text["summary"]
    said = f'the chance that "Advocacy group" raises "Fee raised" is {number(study.answer().value)}'
    assert said in text["summary"]
    for words in ("1\xa0Mar\xa02027", "Box 12", "The board's clerk", "looked, and it is not there"):
        assert words in text["findings"]
    assert "the reliability of The board's clerk" in text["tipping"]
    assert f"with dsep {dsep.__version__}" in text["methods"]


def test_rivals_stand_in_the_conclusions_and_bare_hypotheses_need_no_graph():
    memo = {"about": "theory", "chances": {"norms": 0.8, "power": 0.1}}
    theories = {"norms": {"label": "Shared norms", "note": "After Tannenwald"}, "power": {}}
    keys = {"evidence": {"memo": memo, "cable": memo}, "findings": {"memo": 1}}
    found = compile_report(Study(query="theory", theories=theories, **keys))
    text = sections(found)
    assert "the likeliest theory is Shared norms (norms), with a chance of 0.889" in text["summary"]
    assert "After Tannenwald" in text["rivals"]
    assert "found: 0.8 if Shared norms (norms) is true" in text["sources"]
    assert "<svg" in report_html(found)


@pytest.fixture(scope="module")
def cases():
    frame = Model("X -> M -> Y; X -> Y", signs="+").simulate(120, seed=1)
    return frame.assign(country=[f"Land {n}" for n in range(len(frame))])


def test_with_data_it_says_what_they_did_first_and_uses_no_notation(cases):
    study = Study(Model("X -> M -> Y", signs="+"), EFFECT, "X==1 & Y==1")
    found = compile_report(study, cases, budget=1)
    fitted = found.learned.posterior.informing(study).answer().value
    (states,) = found.guide.states
    assert states.groups[0].weights @ states.asked == pytest.approx(fitted)
    text = sections(found)
    assert f"Data on 120 cases moved the answer from 0.2 to {number(fitted)}" in text["summary"]
    assert text["data"].index("moved the answer") < text["data"].index("R-hat")
    for words in ("Y is independent of X, given M", "raise or lower", "a hidden common cause of"):
        assert words in text["checks"]
    del text["file"], text["methods"]
    assert re.findall(NOTATION, " ".join(text.values())) == []


def test_a_report_is_made_where_no_stated_number_can_move_alone(monkeypatch):
    def refuse(*_):
        raise dsep.design.ImpossibleEvidence("Some values make no model.")

    monkeypatch.setattr("dsep.design.sensitivity.tipping._sensitivity_function", refuse)
    text = markdown(contents(compile_report(park(findings=FOUND))))
    assert "None of the numbers that the study states can be moved alone." in text


def test_a_named_case_is_reported_under_rival_theories(cases):
    graphs = {"chain": "X -> M -> Y", "direct": "X -> M; X -> Y"}
    study = Study(query=EFFECT, theories={name: {"graph": text} for name, text in graphs.items()})
    found = compile_report(study, cases, case="land 3", seed=1)
    expected = study.fit(cases, case="Land 3", seed=1).answer()
    assert (found.ranking.answer.given, found.ranking.answer.value) == (
        expected.given,
        expected.value,
    )
    assert "The case is Land 3" in markdown(contents(found))


def test_a_named_case_rests_on_its_row_and_its_saved_study_does_not(cli, cases, tmp_path):
    source, data, fit = tmp_path / "study.toml", tmp_path / "cases.csv", tmp_path / "cases.fit"
    source.write_text(f'graph = "X -> M -> Y"\nquery = "{EFFECT}"  # ours\n')
    cases.assign(M=cases.M.astype("Int64").mask(cases.index == 3)).to_csv(data, index=False)
    assert cli("fit", source, "--data", data, "-o", fit).status == 0
    arguments = source, "--fit", fit, "--case", "Land 3"
    assert cli("report", *arguments, "-o", tmp_path / "page.html").status == 0
    value = re.search(r"is ([\d.e-]+) \(variance", " ".join(cli("query", *arguments).out.split()))
    text = (tmp_path / "page.html").read_text("utf-8")
    assert f'<strong id="belief">{value[1]}</strong>' in text
    assert "The case is Land 3" in text
    comment, study = saved_study(tmp_path / "page.html").split("\n", 1)
    assert re.fullmatch("#.*--case 'Land 3'", comment)
    assert study == source.read_text()


def test_rivals_are_each_fitted_and_checked():
    theories = {"chain": {"graph": "X -> Y; M"}, "none": {"graph": "X; Y; M"}}
    study = Study(query="theory", given="X==1", theories=theories)
    data = pd.DataFrame({"X": [0, 1], "Y": [0, 1], "M": [0, 0], "count": [30, 30]})
    text = sections(compile_report(study, data))
    assert "Data on 60 cases" in text["summary"]
    assert 'speak against "none"' in text["summary"]
    assert "study.under" not in text["checks"]


@pytest.mark.parametrize("name", ["evidence_0", "maybe_1", "tables_2", "theories_2"])
def test_no_kind_of_study_leaves_notation_in_the_text(name):
    study = reference(name)
    best = study.rank().best
    findings = {**study.spec.findings, best.clues[0]: best.findings[0].found[0]}
    text = sections(compile_report(study.replace(findings=findings), budget=2))
    del text["file"], text["methods"]
    assert re.findall(f"{NOTATION}|State your own", " ".join(text.values())) == []


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("Y[X=1] - Y[X=0]", 'the effect of "Aid" on Y'),
        ("Y[X=1] < Y[X=0] & M==0", '"Aid" lowers Y and M is no'),
        ("(M==1 | Y==0) & X==1", '(M is yes or Y is no) and "Aid" is yes'),
        (
            "Y[X=1, M=M[X=0]] > Y",
            'Y, with M set to the value of M, with "Aid" set to no and "Aid" set to yes, '
            "is above Y",
        ),
    ],
)
def test_a_query_is_read_out(query, words):
    study = Study(Model("X -> M -> Y").with_node("X", label="Aid"), query)
    assert Words(study).query(study.case()) == words


def test_labels_that_look_like_notation_are_left_as_typed():
    study = Study(Model("X -> Y").with_node("X", label="unsign X -> Y, Y=1"), EFFECT)
    title = study.case().title("X")
    assert Words(study).plain(f"If Y=1, look for {title}.") == f"If Y is yes, look for {title}."


def test_an_edit_that_is_quoted_becomes_a_phrase():
    said = Words(park()).plain('"add Brief -> Fee" leads')
    assert said == 'the change to add an arrow from "Board briefed" to "Fee raised" leads'


def test_a_table_that_is_cut_short_says_so(monkeypatch):
    monkeypatch.setattr(parts, "MAX_ROWS", 3)
    assert "cut short: it has 7 more rows" in sections(compile_report(park()))["beliefs"]


def test_all_three_formats_hold_the_same_words_and_users_text_stays_text(tmp_path):
    note = "# *a* _b_ `c` [d](e) <f> ~~g~~ | h &lt; ```\\ \x0b"
    study = awkward().replace(findings={"M": {"found": 1, "note": note}})
    found = write_report(study, tmp_path / "report.docx")
    write_report(study, tmp_path / "my report.md")
    rendered = markdown_text((tmp_path / "my report.md").read_text("utf-8"))
    texts = Text(page(found)).text, word_text(tmp_path / "report.docx"), rendered.text
    said = [p for each in contents(found).sections for p in each.parts if isinstance(p, str)]
    for text in texts:
        for words in (study.title, *AWKWARD.values(), note[:-2], *said):
            assert words in text
    assert not {"a", "b", "em", "strong", "s", "script", "f"} & {*rendered.tags}
    pictures = len(list((tmp_path / "my report-figures").glob("*.png")))
    assert rendered.tags.count("img") == pictures >= 2
    assert len(docx.Document(tmp_path / "report.docx").inline_shapes) == pictures


@pytest.mark.parametrize("title", ["- a", "1. a", "+ a", "> a", "# a", "=", "a  b", "---", "1) a"])
def test_no_opening_of_a_line_becomes_markdown(title):
    section = parts.Section("a", "b", [title, parts.Instructions.indented(title)])
    rendered = markdown_text(markdown(parts.Contents("t", "d", [section])))
    assert rendered.tags == ["h1", "p", "h2", "p", "ul", "li"]
    assert rendered.text.count(title) == 2


@pytest.mark.parametrize("name", ["report.html", "report.docx", "report.md"])
def test_only_our_own_report_is_replaced(cli, tmp_path, name):
    file = tmp_path / name
    write = ("report", "--graph", "X -> Y", "--query", "Y", "-o", file)
    assert cli(*write).status == cli(*write).status == 0
    file.write_bytes(edited := file.read_bytes() + b"mine")
    assert "pass --force" in cli(*write).err
    assert file.read_bytes() == edited
    assert cli(*write, "--force").status == 0


def test_the_saved_study_keeps_its_comments_when_options_add_findings(cli, tmp_path):
    file = tmp_path / "report.html"
    assert cli("report", "--example", "democracy", "--found", "M=1", "-o", file).status == 0
    assert saved_study(file).startswith(example_text("democracy"))
    assert tomllib.loads(saved_study(file))["findings"].keys() == {"M"}


def test_a_study_that_names_a_file_is_saved_as_it_is_and_also_quoted_whole(tmp_path):
    (tmp_path / "g.txt").write_text("X -> M -> Y")
    source = f'graph_file = "g.txt"  # mine\nquery = "{EFFECT}"\n'
    study = Study.parse(source, folder=tmp_path)
    text = compile_report(study, source=source, folder=tmp_path).text
    assert (text.own, Study.parse(text.whole)) == (source, study)
    assert compile_report(park(signs="+"), source=PARK).text.own == park(signs="+").to_toml()


def test_a_part_past_its_limit_is_left_out_and_the_rest_is_given(monkeypatch):
    def refuse(*_, **__):
        raise LimitError("Too many.")

    monkeypatch.setattr(report, "plan_robustness", refuse)
    text = sections(compile_report(park(), budget=2))
    assert "This part is left out. Too many." in text["robustness"]
    monkeypatch.setattr(Study, "plan", refuse)
    assert "no clue is expected to teach" in sections(compile_report(flat()))["summary"]


def test_the_same_study_gives_the_same_page_which_fetches_nothing():
    first, second = (report_html(compile_report(park(), budget=2)) for _ in range(2))
    assert first == second
    assert not re.search(r'(src|href)="(?!#|data:)', first)


def test_a_page_without_figures_needs_no_library_that_a_browser_lacks():
    program = """
import sys
sys.modules.update(dict.fromkeys(["matplotlib", "pandas", "scipy", "dsep.plotting", "docx"]))
from dsep.design import Study
from dsep.design.reporting.report import compile_report
from dsep.design.reporting.writing.page import page
study = Study.parse(sys.argv[1], findings={"said": 1})
print(page(compile_report(study, budget=3)).count("<fieldset"))
"""
    run = subprocess.run([sys.executable, "-c", program, PARK], capture_output=True, text=True)
    assert (run.stdout, run.stderr) == ("4\n", "")


def test_bad_input_leaves_files_as_they_were(cli, tmp_path):
    file = tmp_path / "study.toml"
    file.write_text('graph = "X -> Y"')
    assert "End the name in .html, .docx or .md" in cli("report", file, "-o", file).err
    assert "There is no query" in cli("report", file, "-o", tmp_path / "report.md").err
    assert "folder does not exist" in cli("report", file, "-o", tmp_path / "no" / "r.md").err
    assert list(tmp_path.iterdir()) == [file]
    with pytest.raises(DsepError, match="A report is of a study"):
        write_report(Model("X -> Y"), tmp_path / "report.html")
