"""The formulas of R's ggdag: `dagify(y ~ x + z, x ~ z)`. The code is read, and never run."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product

from dsep.errors import DsepError, unknown
from dsep.formats.attributes import Attributes, attributed_graph, position
from dsep.formats.statements import check_size
from dsep.graph import Graph
from dsep.syntax import CURLY, WORD, pointing_at

TEXT = rf"""(?:"(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+'|{CURLY})"""
TOKEN = re.compile(rf"#[^\n]*|{TEXT}|`[^`\n]*`|{WORD}|\S")
NAME = re.compile(rf"{TEXT}|`.+`|(?!\d){WORD}")
KEYWORDS = ("exposure", "outcome", "latent", "labels", "coords")


@dataclass
class _Argument:
    """One argument of a call: its keyword, its tokens, and the arguments of a call inside it."""

    place: int
    keyword: str | None = None
    tokens: list[str] = field(default_factory=list)
    inner: list[_Argument] = field(default_factory=list)

    def items(self) -> list[_Argument]:
        """The elements of `c(...)` or `list(...)`, or else the argument itself."""
        return self.inner if self.tokens in (["c", "("], ["list", "("]) else [self]

    def text(self) -> str | None:
        """The text, if the argument is one in quotes."""
        is_text = len(self.tokens) == 1 and re.fullmatch(TEXT, self.tokens[0])
        return _unquoted(self.tokens[0]) if is_text else None


def parse_dagify(text: str) -> Graph:
    """The graph of the one `dagify` call in some R code."""
    nodes: dict[str, Attributes] = {}
    links: list[tuple[str, str, Attributes]] = []
    arguments = _arguments(text)
    for formula in (each for each in arguments if each.keyword is None):
        effects, causes, is_confound = _sides(text, formula)
        nodes |= {node: {} for node in effects + causes}
        check_size(len(links) + len(causes) * len(effects))
        links += [
            (a, b, {"dir": "both"} if is_confound else {}) for a, b in product(causes, effects)
        ]
    for argument in (each for each in arguments if each.keyword is not None):
        for node, key, value in _attributes(text, argument):
            if node in nodes:
                nodes[node][key] = value
            elif key not in ("label", "pos"):  # one list of those often serves several graphs
                raise unknown(node, "a node of the formulas", nodes)
    return attributed_graph(nodes, links, upwards=True)


def _arguments(text: str) -> list[_Argument]:
    tokens = [token for token in TOKEN.finditer(text) if not token[0].startswith("#")]
    calls = [
        at
        for at, token in enumerate(tokens[1:], 1)
        if (tokens[at - 1][0], token[0]) == ("dagify", "(")
    ]
    if len(calls) != 1:
        raise DsepError(f"The code calls dagify {len(calls)} times. Keep one call.")
    open_calls = [[_Argument(tokens[calls[0]].end())]]
    for token in tokens[calls[0] + 1 :]:
        argument = open_calls[-1][-1]
        if not (argument.tokens or argument.keyword):
            argument.place = token.start()
        if token[0] == ")":
            closed = [each for each in open_calls.pop() if each.tokens]
            if not open_calls:
                return closed
            open_calls[-1][-1].inner = closed
        elif token[0] == ",":
            open_calls[-1].append(_Argument(token.end()))
        elif token[0] == "=" and len(argument.tokens) == 1 and argument.keyword is None:
            argument.keyword = _unquoted(argument.tokens.pop())
        else:
            argument.tokens.append(token[0])
            if token[0] == "(":
                open_calls.append([_Argument(token.end())])
    raise pointing_at(text, len(text.rstrip()), "The call to dagify does not end. Close it with ).")


def _sides(text: str, formula: _Argument) -> tuple[list[str], list[str], bool]:
    """The names to the left and the right of a formula's ~, and whether it has two of those."""
    shape = "".join("n" if NAME.fullmatch(token) else token[0] for token in formula.tokens)
    if not (sides := re.fullmatch(r"(n(?:\+n)*)(~~?)n(?:[+*:]n)*", shape)):
        problem = (
            "Write a formula as y ~ x + z, a confound as x ~~ y, and an odd name in `backticks`."
        )
        raise pointing_at(text, formula.place, problem)
    names = [_unquoted(token) for token in formula.tokens]
    return names[: sides.end(1) : 2], names[sides.end(2) :: 2], sides[2] == "~~"


def _attributes(text: str, argument: _Argument) -> Iterator[tuple[str, str, object]]:
    """What a named argument says of each node. Labels and places that are computed are left out."""
    if argument.keyword not in KEYWORDS:
        problem = str(unknown(argument.keyword, "an argument of dagify", KEYWORDS))
        raise pointing_at(text, argument.place, problem)
    if argument.keyword == "labels":
        yield from ((each.keyword or "", "label", each.text()) for each in argument.inner)
    elif argument.keyword == "coords":
        axes = {
            axis.keyword: {each.keyword or "": "".join(each.tokens) for each in axis.inner}
            for axis in argument.items()
        }
        for node, x in axes.get("x", {}).items():
            if place := position((x, axes.get("y", {}).get(node))):
                yield node, "pos", place
    elif argument.tokens != ["NULL"]:
        for each in argument.items():
            if (node := each.text() or "") == "":
                problem = f'Write the names themselves, as in {argument.keyword} = c("u", "v").'
                raise pointing_at(text, each.place, problem)
            yield node, argument.keyword, True


def _unquoted(token: str) -> str:
    if re.fullmatch(WORD, token):
        return token
    return re.sub(r"\\(.)", lambda escape: " " if escape[1] == "n" else escape[1], token[1:-1])
