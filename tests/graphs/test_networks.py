"""Bayesian networks as plain data."""

import numpy as np
import pytest

from dsep import DsepError, Graph, LimitError
from dsep.formats import NodeTable, holds_tables, read_network

TABLES = {
    "A": NodeTable(("no", "yes"), (), [0.25, 0.75]),
    "B": NodeTable(("very low", "high"), (), [0.5, 0.5]),
    "Y": NodeTable(("0", "1"), ("B", "A"), [[[1, 0], [0.75, 0.25]], [[0.5, 0.5], [0, 1]]]),
}

BIF = """network "two causes" { property "a; }" ; }
variable A { type discrete [ 2 ] { no, yes }; property position = (1, 2); }
variable "B" { type discrete[2] { "very low" "high" }; }  // old files have no commas
variable Y { type discrete [2] { 0, /* absent */ 1 }; }
probability ( A ) { table 0.25, 0.75; }
probability ( B ) { table .5 5e-1; }
probability ( Y | B, A ) { %s }"""
ROWS = "(high, no) 0.5, 0.5; (very low, no) 1, 0; (high, yes) 0, 1; (very low, yes) 0.75, 0.25;"

HUGIN = """%% a comment
net { node_size = (80 40); }
node A { label = "Foreign aid"; states = ("no" "yes"); }
discrete node B { label = ""; states = ("very low" "high"); HR_Desc = "100%%; or so"; }
node Y { subtype = number; states = ("" ""); state_values = (0 1); }
potential (A) { data = ( 0.25 0.75 ); }
potential (B |) { data = ( 0.5 0.5 ); %% even
  experience = (10); }
potential (Y | B A) { data = ((( %s )));  }"""

XMLBIF = """<?xml version="1.0" encoding="US-ASCII"?>
<!DOCTYPE BIF [ <!ELEMENT BIF ( NETWORK )*> ]>
<BIF VERSION="0.3"><NETWORK><NAME>n</NAME>
<VARIABLE TYPE="nature"><NAME>A</NAME><OUTCOME>no</OUTCOME><OUTCOME>yes</OUTCOME></VARIABLE>
<VARIABLE><NAME> B </NAME><OUTCOME>very low</OUTCOME><OUTCOME>high</OUTCOME></VARIABLE>
<VARIABLE><NAME>Y</NAME><OUTCOME>0</OUTCOME><OUTCOME>1</OUTCOME></VARIABLE>
<DEFINITION><FOR>A</FOR><TABLE>0.25 0.75</TABLE></DEFINITION>
<DEFINITION><FOR>B</FOR><TABLE>0.5 <!-- even --> 0.5</TABLE></DEFINITION>
<DEFINITION><FOR>Y</FOR><GIVEN>B</GIVEN><GIVEN>A</GIVEN><TABLE>%s</TABLE></DEFINITION>
</NETWORK></BIF>"""

GENIE = """<?xml version="1.0"?><smile version="1.0" id="n"><nodes>
<cpt id="A"><state id="no"/><state id="yes"/><probabilities>0.25 0.75</probabilities></cpt>
<cpt id="B"><state id="very low"/><state id="high"/><probabilities>0.5 0.5</probabilities></cpt>
<cpt id="Y"><state id="0"/><state id="1"/><parents>B A</parents>
<probabilities>%s</probabilities></cpt>
</nodes>
<extensions><genie><node id="A"><name>Foreign aid</name><position>0 0 20 10</position></node>
</genie></extensions></smile>"""

NUMBERS = "1 0  0.75 0.25\n 0.5 0.5  0 1"
IN_ORDER = pytest.mark.parametrize("text", [HUGIN, XMLBIF, GENIE], ids=["Hugin", "XMLBIF", "GeNIe"])


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (path := tmp_path / "network.txt").write_text(text, newline="\r\n")
        return path

    return save


@pytest.mark.parametrize(
    "text",
    [
        BIF % ROWS,
        BIF % "table 1 0.75 0.5 0  0 0.25 0.5 1;",
        BIF % ROWS.replace("(high, no)", "default"),
        HUGIN % NUMBERS,
        HUGIN.replace("net { node_size = (80 40); }", "class c { inputs = ();") % NUMBERS + "}",
        XMLBIF % NUMBERS,
        GENIE % NUMBERS,
    ],
    ids=range(7),
)
def test_one_network_reads_alike_in_every_format(saved, text):
    network = read_network(path := saved(text))
    assert network.tables == TABLES
    assert network.graph == Graph.read(path) == Graph.parse("A -> Y <- B")
    assert network.graph.labels == ({"A": "Foreign aid"} if "Foreign" in text else {})
    assert holds_tables(path)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (ROWS.replace("(high, no) 0.5, 0.5;", ""), "row for B=high, A=no is missing"),
        (ROWS + "(high, no) 0.5, 0.5;", "row for B=high, A=no is given twice"),
        (ROWS + "table 1 1 1 1 0 0 0 0;", "row for B=very low, A=no is given twice"),
        (ROWS.replace("0.5, 0.5", "0.5, 0.4"), "row for B=high, A=no adds up to 0.9"),
        (ROWS.replace("0.5, 0.5", "1.5, -0.5"), 'B=high, A=no reads "1.5 -0.5"'),
        (ROWS.replace("0.5, 0.5", "nan, 1"), 'B=high, A=no reads "nan 1"'),
        (ROWS.replace("0.5, 0.5", "0,5 0,5"), "B=high, A=no reads.*Give 2 chances"),
        (ROWS.replace("high, no", "hihg, no"), r'row \(hihg, no\): "hihg" is not a value of B'),
        (ROWS.replace("high, no", "high"), r"row \(high\) does not fit 2 parents"),
        ("table 0.5 0.5;", "2 chances where 8 are needed"),
        (ROWS + "noisy-or 0.3;", '"noisy-or 0.3" is no row'),
    ],
)
def test_a_faulty_row_of_bif_is_named_and_the_graph_still_reads(saved, rows, message):
    with pytest.raises(DsepError, match=f"network.txt, the table of Y.*{message}"):
        read_network(path := saved(BIF % rows))
    assert Graph.read(path).parents("Y") == ("A", "B")


@IN_ORDER
@pytest.mark.parametrize(
    ("numbers", "message"),
    [
        ("1 0 1 0 1 0", "row for B=high, A=yes is missing"),
        ("1 0 1 0 1 0 1 0 1 0", "10 chances where 8 are needed"),
        ("1 0 1 1 1 0 1 0", "row for B=very low, A=yes adds up to 2"),
    ],
)
def test_a_faulty_row_of_a_plain_list_is_named(saved, text, numbers, message):
    with pytest.raises(DsepError, match=f"the table of Y.*{message}"):
        read_network(saved(text % numbers))


def test_rounded_rows_are_rescaled(saved):
    table = read_network(saved(GENIE % "0.333 0.666 1 0 1 0 1 0")).tables["Y"]
    assert table.chances[0][0] == pytest.approx([1 / 3, 2 / 3], abs=1e-15)


def test_a_deterministic_node_of_genie_gets_its_table(saved):
    text = GENIE.replace('<cpt id="Y">', '<deterministic id="Y">').replace(
        "<probabilities>%s</probabilities></cpt>",
        "<resultingstates>0 0 0 1</resultingstates></deterministic>",
    )
    assert read_network(saved(text)).tables["Y"].chances == [[[1, 0], [1, 0]], [[1, 0], [0, 1]]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ((GENIE % NUMBERS).replace("cpt", "noisymax"), 'A: It is a "noisymax" node'),
        ((GENIE % NUMBERS).replace("</nodes>", "</nodes><dynamic/>"), "dynamic"),
        ((GENIE % NUMBERS).replace("B A", "B B"), "lists a parent twice"),
        ((GENIE % NUMBERS).replace('"yes"', '"no"'), "A: Its values are missing or repeated"),
        ((XMLBIF % NUMBERS).replace("nature", "decision"), "A: It is a decision node"),
        ((XMLBIF % NUMBERS).replace("<FOR>B", "<FOR>A"), "A has 1 declaration and 2 tables"),
        ((XMLBIF % NUMBERS)[:-9], "not valid XML"),
        ((HUGIN % NUMBERS).replace("discrete", "continuous"), 'B: It is a "continuous node"'),
        ((HUGIN % NUMBERS).replace("data = (((", "model_data = ((("), "Y: It has no data"),
        ((BIF % ROWS).replace("[ 2 ]", "[ 3 ]"), "A: It declares 3 values and lists 2"),
        ("X -> Y", "no tables"),
    ],
    ids=range(11),
)
def test_what_has_no_plain_table_is_refused(saved, text, message):
    with pytest.raises(DsepError, match=message):
        read_network(saved(text))


def test_a_graph_holds_no_tables_and_a_vast_default_is_refused_at_once(saved):
    assert not holds_tables(saved("network -> net"))
    nodes = [f"N{number}" for number in range(40)]
    blocks = [f"variable {node} {{ type discrete [2] {{a, b}}; }}" for node in nodes]
    blocks += [f"probability ({node}) {{ table 1, 0; }}" for node in nodes[1:]]
    blocks += [f"probability ({' '.join(nodes)}) {{ default 1, 0; }}"]
    with pytest.raises(LimitError, match="5,000,000 chances"):
        read_network(saved("\n".join(["network n {}", *blocks])))


@pytest.mark.parametrize(
    ("name", "reader"),
    [
        ("alarm.bif", "BIFReader"),
        ("insurance.bif", "BIFReader"),
        ("alarm.net", "NETReader"),
        ("benefits.xdsl", "XDSLReader"),
        ("dog.bifxml", "XMLBIFReader"),
    ],
)
def test_published_networks_have_the_tables_that_pgmpy_reads(third_party, name, reader):
    path = third_party / "networks" / name
    theirs = getattr(pytest.importorskip("pgmpy.readwrite"), reader)(str(path)).get_model()
    ours = read_network(path)
    assert set(ours.tables) == set(theirs)
    for node, table in ours.tables.items():
        expected = theirs.get_cpds(node)
        assert (node, *table.parents) == tuple(expected.variables)
        assert table.values == tuple(expected.state_names[node])
        np.testing.assert_allclose(table.chances, np.moveaxis(expected.values, 0, -1), atol=1e-4)
