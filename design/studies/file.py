"""The study file: TOML whose keys are those of `Study` and `Model`."""

import re
import tomllib
from collections.abc import Mapping
from importlib import resources
from pathlib import Path
from typing import Any

from dsep.design.model.keys import Keys
from dsep.design.model.spec import ModelSpec
from dsep.design.value.inquiry import StudySpec
from dsep.errors import DsepError, LimitError, at, unknown
from dsep.graph import MARKS, Graph

FORMAT = 1

EXAMPLES = resources.files("dsep.design.studies") / "examples"


class FileSpec(StudySpec, ModelSpec):
    """Every key of a study file."""

    format: int = FORMAT
    graph: str | None = None
    graph_file: str | None = None


def load(text: str, folder: Path, overrides: Mapping[str, Any]) -> tuple[Graph, FileSpec]:
    """The graph and the other keys of a study file that lies in `folder`."""
    keys = _toml(text)
    if str(keys.get("format", FORMAT)) != str(FORMAT):
        raise DsepError(
            f"The file has format = {keys['format']!r}, and this dsep reads format {FORMAT}. "
            "Upgrade dsep."
        )
    keys |= overrides
    if "graph" in overrides:
        keys.pop("graph_file", None)
    if isinstance(keys.get("graph"), Graph):
        return keys.pop("graph"), FileSpec.checked(keys)
    spec = FileSpec.checked(keys)
    if spec.graph is not None and spec.graph_file is not None:
        raise DsepError("There is both a graph and a graph_file. Keep one.")
    if spec.graph_file is not None:
        with at("graph_file"):
            return Graph.read(folder / spec.graph_file), spec
    if spec.graph is None:
        raise DsepError('There is no graph. Add one at the top, as in graph = "X -> M -> Y".')
    with at("graph"):
        return Graph.parse(spec.graph), spec


def dump(graph: Graph, *specs: Keys) -> str:
    """The text of a study file."""
    import tomli_w

    keys = {key: value for spec in specs for key, value in spec.stated().items()}
    head = {"format": FORMAT, "graph": graph_text(graph)}
    return tomli_w.dumps({**head, **keys}, multiline_strings=True)


def graph_text(graph: Graph) -> str:
    """Statements, unless marks or positions call for dagitty's code."""
    annotated = graph.positions or any(getattr(graph, mark) for mark in MARKS if mark != "latent")
    return graph.to_dagitty() if annotated else graph.to_statements()


def example_names() -> list[str]:
    """The bundled studies."""
    files = (file.name for file in EXAMPLES.iterdir())
    return sorted(name.removesuffix(".toml") for name in files if name.endswith(".toml"))


def example_text(name: str) -> str:
    """A bundled study, with its comments."""
    if name.casefold() not in (names := example_names()):
        raise unknown(name, "an example", names)
    return (EXAMPLES / f"{name.casefold()}.toml").read_text(encoding="utf-8")


def _toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise LimitError("The file's brackets are nested too deeply. Is it a study?") from None
    except ValueError as error:
        place = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(place[1]) - 1].strip() if place else ""
        shown = f"\n  {line:.120}" if line else ""
        raise DsepError(
            f"This is not valid TOML: {error}. {_cure(str(error), line)}{shown}"
        ) from None


def _cure(error: str, line: str) -> str:
    if re.search("[“”‘’]", line):
        return 'Use straight quotes ("), not curly ones.'
    if "twice" in error or "overwrite" in error:
        return "State each key and each [section] once."
    if "\xa0" in line:
        return "It holds a no-break space. Type the spaces again."
    if re.search(r"[^\x00-\x7f][\w.]*\s*[]=]", re.sub(r'"[^"]*"|#.*', "", line)):
        return 'Put a name with accents or other scripts in quotes, as in [nodes."Größe"].'
    if re.search(r"=\s*(True|False|TRUE|FALSE|yes|no)\b", line):
        return "Write true or false, in lower case."
    if re.fullmatch(r'[^"]*"[^"]*', line):
        return 'Close the quotes, or put text of several lines between """ and """.'
    if re.match(r'\w+\s*=\s*"[^"]*"[^\s#]', line):
        return "Put text that holds \"quotes\" between 'single quotes'."
    if "\\" in line:
        return "Write a path with / in place of \\."
    if re.search(r"=\s*\d+,\d", line):
        return "Write decimals with a point: 1.5."
    return 'Write key = value, with text and unusual names in "quotes", and # before a comment.'
