"""From the arguments of a command to the study that they state."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dsep.errors import DsepError, at
from dsep.files import read_text
from dsep.wording import listing

if TYPE_CHECKING:
    from dsep.cli.inputs import Inputs
    from dsep.design import Model, Study

READING = ("count_column", "case_column", "sheet", "missing")
"""The options that say how to read data, which are keys of a study too."""

_STUDY_KEY = r"(?m)^\s*((graph|graph_file|network_file)\s*=|\[theories\b)"


def is_study(file: Path) -> bool:
    """Whether a file holds a study, and not a graph."""
    if file.suffix.lower() in ("", ".txt") and file.is_file():  # as Notepad saves either kind
        return re.search(_STUDY_KEY, read_text(file)) is not None
    return file.suffix.lower() == ".toml"


def load_study(inputs: Inputs, fitted: Model | None) -> Study:
    """The study, with its options applied. A `fitted` model stands in if none is named."""
    if not (inputs.names_a_study and re.fullmatch(r"[^][=<>]+", inputs.query or "")):
        return _with_keys(inputs, fitted)
    written = _with_keys(inputs, fitted, query=None).spec
    if not written.query or isinstance(written.query, str):
        return _with_keys(inputs, fitted)
    if inputs.query and inputs.query in written.query:
        others = written.query if written.evidence else {}  # an item may be about one of them
        chosen = {inputs.query: written.query[inputs.query], **others}
        return _with_keys(inputs, fitted, query=chosen)
    with at(f"--query names none of the study's queries ({listing(written.query)})"):
        return _with_keys(inputs, fitted)


def _with_keys(inputs: Inputs, fitted: Model | None, **changes: Any) -> Study:
    from dsep.design import Study
    from dsep.design.studies.template import marked_query

    if inputs.file is not None and inputs.example is not None:
        raise DsepError("Name either a file or --example, not both.")
    stated = {key: getattr(inputs, key) for key in ("graph", "query", "given", "signs", *READING)}
    keys = {key: each for key, each in (stated | changes).items() if each is not None}
    if inputs.example is not None:
        return Study.example(inputs.example, **keys)
    if inputs.file is not None and (inputs.names_a_study or inputs.names_a_network):
        return Study.read(inputs.file, **keys)
    if inputs.file is None and inputs.graph is None and fitted is not None:
        return Study.parse(Study(fitted).to_toml(), **keys)
    graph = keys["graph"] = inputs.bare_graph()
    keys.setdefault("query", marked_query(graph))
    return Study.parse("", **keys)
