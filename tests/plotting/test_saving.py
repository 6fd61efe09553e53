import os
import re
import subprocess
import sys
from itertools import pairwise
from xml.etree import ElementTree

import matplotlib
import pytest
from matplotlib.figure import Figure
from PIL import Image

from dsep import DsepError, Graph
from dsep.errors import FileInTheWay
from dsep.plotting import check_savable, draw_graph, draw_sheet, inline_svg, plot, save
from dsep.plotting.charts import chart, row_chart
from dsep.plotting.series import bars
from tests.plotting.geometry import assert_legible

FORMS = ["png", "svg", "pdf"]
AWKWARD = [
    "<script>",
    "$5 or $10",
    r"\$ \alpha",
    "y[x=1]",
    "\"a\" 'b'",
    "Größe é",
    "a&b;--",
    "%_^#{}",
]
CHAIN = Graph.parse("X -> M -> Y; M <-> Y")

SAVE_ALL = """
import sys
import dsep
from dsep.plotting import draw_graph, plot, save
edges = [(f"V{a}", f"V{b}") for a in range(9) for b in range(a + 1, 9) if (a * b + a + b) % 3 < 2]
places = {f"V{n}": (n % 3, n // 3) for n in range(9)}
graph = dsep.Graph(edges, nodes=places, confounds=[("V1", "V7"), ("V0", "V8")], positions=places)
drawings = {
    "placed": draw_graph(graph, signs=dict.fromkeys(edges, "+"), learning={"V1": 0.2, "V2": 0.1}),
    "layered": draw_graph(graph.with_thetas(), layout="right", query=["theta_V1", "theta_V2"]),
    "family": plot(dsep.clue_family(clues=1)),
}
for name, drawing in drawings.items():
    for form in ("png", "svg", "pdf"):
        save(drawing, f"{sys.argv[1]}/{name}.{form}")
assert "matplotlib.pyplot" not in sys.modules
"""


def svg_texts(svg):
    return [text.text for text in ElementTree.fromstring(svg).iterfind(".//{*}text")]


def test_two_runs_write_the_same_bytes_without_pyplot(tmp_path):
    runs = []
    for run in ("1", "2"):
        (tmp_path / run).mkdir()
        clock = {"PYTHONHASHSEED": run, "SOURCE_DATE_EPOCH": run + "000000000"}
        command = [sys.executable, "-c", SAVE_ALL, tmp_path / run]
        subprocess.run(command, env=os.environ | clock, check=True)
        runs.append({file.name: file.read_bytes() for file in (tmp_path / run).iterdir()})
    assert len(runs[0]) == 9
    assert [name for name in runs[0] if runs[0][name] != runs[1][name]] == []


@pytest.mark.parametrize("form", FORMS)
def test_the_users_settings_neither_change_nor_change_the_file(tmp_path, form):
    (plain,) = save(draw_graph(CHAIN), tmp_path / f"plain.{form}")
    theirs = {
        "text.usetex": True,
        "font.family": "serif",
        "savefig.bbox": "tight",
        "figure.facecolor": "red",
        "svg.fonttype": "path",
        "pdf.compression": 0,
    }
    with matplotlib.rc_context(theirs):
        before = matplotlib.rcParams.copy()
        (styled,) = save(draw_graph(CHAIN), tmp_path / f"styled.{form}")
        assert dict.items(matplotlib.rcParams) == dict.items(before)
    assert styled.read_bytes() == plain.read_bytes()


def test_awkward_labels_come_out_as_typed(tmp_path):
    ax = draw_graph(Graph(pairwise(AWKWARD)), title="$a$ <b>")
    assert_legible(ax)
    (file,) = save(ax, tmp_path / "graph.svg")
    for svg in (file.read_text(encoding="utf-8"), inline_svg(ax)):
        assert sorted(svg_texts(svg)) == sorted([*AWKWARD, "$a$ <b>"])
        assert "<script" not in svg


def test_awkward_titles_and_ticks_come_out_as_typed():
    sheet = draw_sheet([Graph([("$x$", "<y>")])] * len(AWKWARD), AWKWARD)
    assert {*AWKWARD, "$x$", "<y>"} <= set(svg_texts(inline_svg(sheet[0])))
    notes = [f"{text}!" for text in AWKWARD]
    for ax in (None, Figure().subplots()):
        with row_chart(ax, "$t$", "", AWKWARD) as drawn:
            bars(drawn.ax, [1] * len(notes), notes)
            drawn.ax.set_xlabel("$m$")
        assert {*AWKWARD, *notes, "$t$", "$m$"} <= set(svg_texts(inline_svg(drawn.ax)))


def test_control_characters_do_not_break_an_svg():
    ax = draw_graph(Graph(nodes="A"), labels={"A": "a\x00b\tc\nd"})
    assert svg_texts(inline_svg(ax)) == ["a b c", "d"]


def test_a_character_that_the_house_font_lacks_comes_from_another(tmp_path, recwarn):
    ax = draw_graph(Graph(nodes="\N{MATHEMATICAL BOLD CAPITAL A}"))
    save(ax, tmp_path / "graph.png")
    assert len(ax.texts[0].get_fontfamily()) == 3
    assert [warning for warning in recwarn if "missing from" in str(warning.message)] == []


def test_inline_figures_share_no_ids_and_no_style_sheet():
    def figure(heights):
        with chart(None, "Bars") as drawn:
            drawn.ax.bar(["url(#a)", "#b"], heights)
        return inline_svg(drawn.ax, description='"Bars" <b>')

    page = figure([1, 2]) + figure([2, 1])
    ids = re.findall(r' id="([^"]+)"', page)
    assert len(ids) == len(set(ids)) > 0
    assert set(re.findall(r'="(?:url\()?#([^")]+)', page)) == set(ids)
    assert page.startswith("<svg")
    assert "<style" not in page
    assert ">url(#a)<" in page
    assert 'aria-label="&quot;Bars&quot; &lt;b&gt;"' in page


def test_files_are_fit_for_a_journal(tmp_path):
    ax = draw_graph(CHAIN)
    with Image.open(*save(ax, tmp_path / "GRAPH.PNG")) as image:
        assert image.info["dpi"] == pytest.approx((300, 300), abs=0.1)
        assert image.info["Software"].startswith("dsep ")
        image.verify()
    pdf = save(ax.figure, tmp_path / "graph.pdf")[0].read_bytes()
    assert b"/FontFile2" in pdf
    assert b"/Type3" not in pdf


def test_pages_make_one_pdf_or_numbered_images(tmp_path):
    pages = [draw_graph(CHAIN), draw_graph(Graph.parse("A -> B"))]
    assert b"/Count 2" in save(pages, tmp_path / "both.pdf")[0].read_bytes()
    first, second = save(pages, tmp_path / "both.svg")
    assert (first.name, second.name) == ("both-1.svg", "both-2.svg")
    assert svg_texts(second.read_bytes()) == ["A", "B"]


@pytest.mark.parametrize("form", FORMS)
def test_a_failure_on_a_later_page_changes_no_file(tmp_path, form):
    old = {f"sheet.{form}": "old", f"sheet-1.{form}": "old"}
    for name, text in old.items():
        (tmp_path / name).write_text(text)
    with pytest.raises(DsepError, match="Graph is not a figure"):
        save([draw_graph(CHAIN), CHAIN], tmp_path / f"sheet.{form}", overwrite=True)
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == old


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("graph.jpg", r"End the name in \.png, \.svg or \.pdf"),
        ("graph", "End the name in"),
        ("missing/graph.png", "Cannot write .*missing"),
        ("folder.png", "Cannot write .*folder"),
        ("folder.pdf", "Cannot write .*folder"),
    ],
)
def test_a_bad_path_is_named(tmp_path, name, message):
    (tmp_path / "folder.png").mkdir()
    (tmp_path / "folder.pdf").mkdir()
    with pytest.raises(DsepError, match=message):
        save(draw_graph(CHAIN), tmp_path / name)
    with pytest.raises(DsepError, match=message):
        check_savable(tmp_path / name)


@pytest.mark.parametrize("form", FORMS)
def test_only_a_figure_that_is_as_we_wrote_it_is_replaced(tmp_path, form):
    file, ax = tmp_path / f"paper.{form}", draw_graph(CHAIN)
    old = save(draw_graph(Graph.parse("A -> B")), file)[0].read_bytes()
    ours = save(ax, file)[0].read_bytes()
    assert ours != old
    ax.figure.savefig(file)
    made_elsewhere, edited, embedded = file.read_bytes(), ours + b"% a note", b"paper" + ours
    for theirs in (made_elsewhere, edited, embedded):
        file.write_bytes(theirs)
        with pytest.raises(FileInTheWay, match=r"already exists.*overwrite=True"):
            save(ax, file)
        assert file.read_bytes() == theirs
    assert save(ax, file, overwrite=True)[0].read_bytes() == ours
    file.chmod(0o444)
    with pytest.raises(FileInTheWay, match="read-only"):
        save(ax, file)


def test_a_file_in_the_way_of_a_later_page_stops_them_all(tmp_path):
    (tmp_path / "sheet-2.png").write_text("mine")
    with pytest.raises(FileInTheWay, match=r"sheet-2\.png"):
        save([draw_graph(CHAIN)] * 2, tmp_path / "sheet.png")
    assert [file.name for file in tmp_path.iterdir()] == ["sheet-2.png"]


def test_a_users_own_figure_is_saved_whole(tmp_path):
    figure = Figure()
    left, right = (part.subplots() for part in figure.subfigures(1, 2))
    plot(CHAIN, ax=left)
    right.set_title("mine")
    assert {"X", "mine"} <= set(svg_texts(save(left, tmp_path / "both.svg")[0].read_bytes()))


def test_what_is_returned_shows_itself_in_jupyter():
    ax = plot(CHAIN)
    for drawing in (ax, ax.figure, draw_sheet([CHAIN])):
        png, size = drawing._repr_png_()
        assert png.startswith(b"\x89PNG")
        assert size["width"] > 100


def test_a_result_without_a_figure_says_so():
    with pytest.raises(DsepError, match="no figure for this kind of result"):
        plot(object())
