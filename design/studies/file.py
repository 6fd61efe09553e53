"""The study file: TOML whose keys are those of `Study` and `Model`."""

import re
from collections.abc import Mapping
from importlib import resources
from pathlib import Path
from typing import Any, NamedTuple

from dsep.design.model.causal import CausalModel
from dsep.design.model.spec import ModelSpec
from dsep.design.studies.theories import TheorySpec, overlaid
from dsep.design.studies.toml import read_toml, write_toml
from dsep.design.value.inquiry import StudySpec, Theory
from dsep.errors import DsepError, at, unknown
from dsep.files import read_text
from dsep.formats.files import holds_tables, parse_any
from dsep.graph import MARKS, Graph

FORMAT = 1

EXAMPLES = resources.files("dsep.design.studies") / "examples"


class FileSpec(StudySpec, ModelSpec):
    """Every key of a study file."""

    format: int = FORMAT
    graph: str | None = None
    graph_file: str | None = None
    network_file: str | None = None
    evidence_file: str | None = None
    theories: Mapping[str, TheorySpec] | None = None


GRAPH_KEYS = ("graph", "graph_file", "network_file")


class Loaded(NamedTuple):
    """What a file says of one model: its graph, its other keys, and remarks on how it was read."""

    graph: Graph | None
    keys: dict[str, Any]
    remarks: tuple[str, ...] = ()


def load(text: str, folder: Path, overrides: Mapping[str, Any]) -> tuple[Loaded, FileSpec]:
    """The model at the top of a study file that lies in `folder`, and all of the file's keys."""
    keys = read_toml(text)
    if str(keys.get("format", FORMAT)) != str(FORMAT):
        raise DsepError(
            f"The file has format = {keys['format']!r}, and this dsep reads format {FORMAT}. "
            "Upgrade dsep."
        )
    _check_sections(keys, text)
    if overrides.keys() & GRAPH_KEYS:
        keys = {key: value for key, value in keys.items() if key not in GRAPH_KEYS}
    keys |= overrides
    graph = keys.pop("graph") if isinstance(keys.get("graph"), Graph) else None
    spec = FileSpec.checked(keys)
    found = _beliefs(spec, folder, None if "graph" in overrides else text)
    if (graph := graph or found.graph) is None and not spec.theories:
        raise DsepError('There is no graph. Add one at the top, as in graph = "X -> M -> Y".')
    return found._replace(graph=graph), spec


def text_and_keys(path: Path) -> tuple[str, Path, dict[str, str]]:
    """What `load` takes for a file. A Bayesian network stands for a study that names it."""
    if path.suffix.lower() != ".toml" and holds_tables(path):
        return "", path.parent, {"network_file": path.name}
    return read_text(path), path.parent, {}


def load_theory(spec: TheorySpec, folder: Path, text: str) -> Loaded:
    """What one theory says, over what any other study file that it names does."""
    own = _beliefs(spec, folder, text)
    if spec.study is None:
        return own
    with at(path := folder / spec.study):
        under, whole = load(*text_and_keys(path))
        if whole.theories:
            raise DsepError("This study has theories of its own. Name a study of one model.")
    keys = overlaid(under.keys, own.keys)
    return Loaded(own.graph or under.graph, keys, (*under.remarks, *own.remarks))


def _beliefs(spec: FileSpec | TheorySpec, folder: Path, text: str | None) -> Loaded:
    keys = {
        key: getattr(spec, key) for key in spec.model_fields_set & ModelSpec.model_fields.keys()
    }
    if len(stated := [key for key in GRAPH_KEYS if getattr(spec, key) is not None]) > 1:
        raise DsepError(f"There is both a {stated[0]} and a {stated[1]}. Keep one.")
    if spec.graph_file is not None:
        with at("graph_file"):
            path = folder / spec.graph_file
            unused = f"The tables in {spec.graph_file} are not used; network_file would use them."
            return Loaded(Graph.read(path), keys, (unused,) * holds_tables(path))
    if spec.network_file is not None:
        from dsep.design.studies.networks import network_model

        with at("network_file"):
            return Loaded(*network_model(folder / spec.network_file, keys))
    if spec.graph is None:
        return Loaded(None, keys)
    with at("graph"):
        try:
            return Loaded(Graph.parse(spec.graph), keys)
        except DsepError:
            if text is None or not is_as_saved(text):
                raise
            return Loaded(parse_any(spec.graph, stored=True), keys)


def _check_sections(keys: Mapping[str, Any], text: str) -> None:
    """Refuse a key that was meant for the top, but typed below a section that takes any name."""
    for section in ("query", "maybe", "findings"):
        table = keys.get(section)
        for key in table.keys() & FileSpec.model_fields.keys() if isinstance(table, dict) else ():
            is_node = section == "findings" and key not in ("given", "clues", "signs", "title")
            is_below = re.search(rf"(?m)^\s*\[\s*{section}\s*\]", text)
            if is_below and not (is_node or key == "query" or is_as_saved(text)):
                raise DsepError(
                    f'"{key}" stands below [{section}], and so is read as part of it. Move that '
                    "line to the top of the file, above every [section]."
                )


def has_items_and_query(text: str) -> bool:
    """Whether a study file states both evidence and a query."""
    keys = read_toml(text).keys() if "evidence" in text else set()
    return "query" in keys and not keys.isdisjoint({"evidence", "evidence_file"})


def is_as_saved(text: str) -> bool:
    """Whether `text` is just as `save` writes a study, with no comment or layout of a person's."""
    keys = read_toml(text)
    return list(keys)[:1] == ["format"] and write_toml(keys) == text


def nodes_as_listed(text: str) -> dict[str, Any] | None:
    """The nodes of a saved study, with their values kept in the order in which they are listed."""
    if not is_as_saved(text):
        return None
    nodes = read_toml(text).get("nodes", {})
    return {
        name: keys | {"as_listed": True} if "values" in keys else keys
        for name, keys in nodes.items()
    }


def supersedes(text: str, path: Path) -> bool:
    """Whether the file at `path` is a saved study that states nothing that `text` does not."""
    try:
        old = read_text(path)
        return is_as_saved(old) and _is_within(read_toml(old), read_toml(text))
    except DsepError:
        return False


def _is_within(old: object, new: object) -> bool:
    """Whether `new` has every key that `old` has, at any depth. Their values may differ."""
    if not isinstance(old, dict):
        return True
    return isinstance(new, dict) and all(k in new and _is_within(old[k], new[k]) for k in old)


def dump(spec: StudySpec, theories: Mapping[str, Theory]) -> str:
    """The text of a study file. Each rival theory is written whole."""
    keys = {"format": FORMAT, **spec.stated()}
    if "" in theories:
        model = _model_keys(theories[""].model)
        return write_toml({"format": FORMAT, "graph": model["graph"], **keys, **model})
    stated = {}
    for name, theory in theories.items():
        details = TheorySpec(weight=theory.weight, label=theory.label, note=theory.note)
        stated[name] = details.stated() | _model_keys(theory.model)
    return write_toml({**keys, "theories": stated})


def _model_keys(model: CausalModel) -> dict[str, Any]:
    return ({"graph": graph_text(model.graph)} if model.graph.nodes else {}) | model.spec.stated()


def graph_text(graph: Graph) -> str:
    """Statements, unless marks or positions call for dagitty's code."""
    annotated = (
        graph.positions
        or graph.labels
        or any(getattr(graph, mark) for mark in MARKS if mark != "latent")
    )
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
