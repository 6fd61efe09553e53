"""Which format a text is in. Its opening words tell, because people save all of them as .txt."""

import re

from dsep.errors import DsepError

COMMENTS = r"(?:\s|(?:\#|//|%)[^\n]*+|/\*.*?\*/)*+"
XML = r"(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*+(?:\[.*?\]\s*)?>)*+<"
NAME = r'(?:"[^"]*"|[\w.-]+)'

OPENINGS = {
    "statements": rf"{COMMENTS}(?:dag\s*\{{|\w+\s*->)",
    "DOT": rf"{COMMENTS}(?:strict\s+)?(?:di)?graph\b\s*+{NAME}?\s*\{{",
    "GML": rf'{COMMENTS}(?:(?:Creator|Version)\s+(?:"[^"]*"|\S+)\s+)*+'
    r'graph\s*\[\s*\w+(?:\s*\[|\s+["\d])',
    "GraphML": rf"{XML}graphml\b(?![^>]*yfiles-for-html)",
    "BIF": rf"{COMMENTS}network\s+{NAME}?\s*\{{",
    "XMLBIF": rf"{XML}BIF\b",
    "GeNIe": rf"{XML}smile\b",
    "Hugin": rf"{COMMENTS}(?:net|class\s+\w+){COMMENTS}\{{{COMMENTS}(?:\}}|\w+\s*=|node\s)",
    "Mermaid": rf"\s*+(?:```[^\n]*+)?{COMMENTS}(?:---.*?---)?{COMMENTS}"
    r"(?-i:flowchart|graph)(?:[ \t]+(?:TB|TD|BT|LR|RL)\b|[ \t\r]*\n.*?-->)",
    "Tetrad": r"\s*+Graph Nodes:",
    "bnlearn": r"""\s*+(?:\[[^][{}",]+\]|(?:[\w.]+\s*(?:<-|=)\s*)?model2network\(["'“]\["""
    r"""|["'“]\[[^"'”]*\|[^"'”]*\]["'”]\s*\Z)""",
    "old dagitty": r"\s*+[^\s\#<>;*]+[ \t]+(?-i:[\dEOAU]+)(?:[ \t]+@\S+)?[ \t\r]*\n(?!.*(?:->|<-))",
    "dagify": r"""(?:\#[^\n]*+|"(?:\\.|[^"\\])*+"|[^\#"])*?\bdagify\s*\(""",
}

UNREAD = {
    "a drawing from yEd Live": rf"{XML}graphml\b",
    "a drawing from draw.io": rf"{XML}(?:mxfile|mxGraphModel)\b",
    "Gephi's GEXF": rf"{XML}gexf\b",
    "a picture in SVG": rf"{XML}svg\b",
    "XML or HTML of another kind": rf"{XML}\w",
    "a PDF": "%PDF",
    "a document in RTF": r"\{\\rtf",
    "Netica's DNE": rf"{COMMENTS}bnet\s+\w+\s*\{{",
    "Microsoft's DSC": rf"{COMMENTS}belief\s+network\s+\"",
    "a network in the UAI format": r"\s*+(?-i:BAYES|MARKOV)\s+\d+\s+\d",
    "Pajek's NET": rf"{COMMENTS}\*(?:Vertices|Network)\b",
    "PlantUML": r"\s*+@startuml",
    "LaTeX or TikZ": rf"{COMMENTS}\\(?:begin|documentclass|tikz|usepackage|node)",
    "JSON": r'\s*+(?:\{\s*"[^"]*"\s*:|\[\s*[\[{"])',
    "a Mermaid diagram of another kind": rf"{COMMENTS}(?:sequence|class|state|er)Diagram\b",
    "a table of edges": r'\s*+"?(?:from|source|cause|parent)"?[,;\t]"?(?:to|target|effect|child)\b',
    "an adjacency matrix": r"[^\n]*\n(?:[^\n,;\t ]*(?:[,;\t ]+[01])++[ \t\r]*(?:\n|\Z)){2,}+\s*\Z",
}

OTHER_TEXTS = {
    rf"{COMMENTS}[\w.+ ]++=?~": "These are formulas, as lavaan's are. Of those, dsep reads "
    "only dagify(y ~ x + z, x ~ z). Write them so, or as statements such as X -> Y.",
    r"(?:[^\n]*+\n)*?[ \t]*+graph(?:_file)?\s*=": "This is a study, and not only a graph. Open it "
    "as a study, or keep only the text of its graph.",
}


def format_in(text: str) -> str:
    """The format of `text`: a key of `OPENINGS`."""
    return next((kind for kind in OPENINGS if _opens(OPENINGS[kind], text)), "statements")


def check_readable(text: str) -> None:
    """Refuse, by its name, a format that we know and do not read."""
    for kind, opening in UNREAD.items():
        if _opens(opening, text):
            raise DsepError(
                f"This is {kind}, which dsep does not read. Export the graph as DOT, GraphML, "
                "dagitty or BIF, or write it as statements such as X -> M -> Y."
            ) from None
    for opening, problem in OTHER_TEXTS.items():
        if _opens(opening, text):
            raise DsepError(problem) from None


def _opens(opening: str, text: str) -> bool:
    return re.match(opening, text, re.IGNORECASE | re.DOTALL) is not None
