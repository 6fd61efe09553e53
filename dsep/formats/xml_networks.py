"""Bayesian networks in XML: XMLBIF, and GeNIe's xdsl.

pgmpy's readers keep only the last of two tables for a node, and leave out every node of GeNIe's
that is not a plain table.
"""

from collections.abc import Iterator
from functools import partial
from xml.etree.ElementTree import Element, ParseError, fromstring

from dsep.errors import DsepError, unknown
from dsep.formats.attributes import Attributes
from dsep.formats.network import Declaration, Definition, NetworkFile, TableShape, WrittenRow


def parse_xmlbif(text: str) -> NetworkFile:
    """The network in XMLBIF text."""
    root = _root(text)
    if len(root.findall("network")) != 1:
        raise DsepError("The file holds several networks, or none. Save one.")
    return NetworkFile(
        [
            Declaration(_text(variable, "name"), partial(_outcomes, variable))
            for variable in root.iter("variable")
        ],
        [
            Definition(_text(table, "for"), _texts(table, "given"), partial(_rows, table, "table"))
            for table in (*root.iter("definition"), *root.iter("probability"))
        ],
    )


def parse_xdsl(text: str) -> NetworkFile:
    """The network in the text of a GeNIe file. Nodes are called by their identifiers."""
    root = _root(text)
    if root.find("dynamic") is not None:
        raise DsepError("The network is dynamic. Unroll it in GeNIe, and save that.")
    drawn = {node.get("id"): _drawn(node) for node in root.iterfind("extensions/genie//node")}
    declarations, definitions = [], []
    for element in root.iterfind("nodes/*"):
        node, parents = element.get("id", ""), _text(element, "parents").split()
        declarations.append(Declaration(node, partial(_states, element), drawn.get(node, {})))
        definitions.append(Definition(node, parents, partial(_genie_rows, element)))
    return NetworkFile(declarations, definitions)


def _root(text: str) -> Element:
    """The document, with its tags in lower case, since XMLBIF's writers differ in that."""
    try:
        root = fromstring(text.lstrip())
    except ParseError as error:
        raise DsepError(f"This is not valid XML ({error}). Export the file again.") from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2].lower()
    return root


def _texts(element: Element, tag: str) -> list[str]:
    return [(child.text or "").strip() for child in element.findall(tag)]


def _text(element: Element, tag: str) -> str:
    return " ".join(_texts(element, tag))


def _rows(element: Element, tag: str, shape: TableShape) -> Iterator[WrittenRow]:
    return shape.in_order(_text(element, tag).split())


def _outcomes(variable: Element) -> list[str]:
    if (kind := variable.get("TYPE", variable.get("type", "")).lower()) in ("decision", "utility"):
        raise DsepError(f"It is a {kind} node. Make it a chance node, or remove it.")
    return _texts(variable, "outcome")


def _states(element: Element) -> list[str]:
    if element.tag not in ("cpt", "deterministic"):
        raise DsepError(
            f'It is a "{element.tag}" node, which has no table. In GeNIe, change its type to a '
            "general chance node."
        )
    return [state.get("id", "") for state in element.iterfind("state")]


def _genie_rows(element: Element, shape: TableShape) -> Iterator[WrittenRow]:
    if element.tag == "cpt":
        return _rows(element, "probabilities", shape)
    results = _text(element, "resultingstates").split()
    for result in set(results).difference(shape.values):
        raise unknown(result, "one of its values", shape.values)
    return shape.in_order([str(int(result == v)) for result in results for v in shape.values])


def _drawn(node: Element) -> Attributes:
    attributes: Attributes = {"label": _text(node, "name")}
    corners = _text(node, "position").split()
    if len(corners) == 4 and all(corner.removeprefix("-").isdecimal() for corner in corners):
        left, top, right, bottom = map(float, corners)
        attributes["pos"] = (left + right) / 2, (top + bottom) / 2
    return attributes
