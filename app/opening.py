"""Ways to begin: an example, or a study or graph that is pasted or opened."""

import re
from dataclasses import dataclass
from pathlib import Path

from dsep.app.desk import Desk
from dsep.app.draft import Draft
from dsep.app.editing.document import rewritten
from dsep.app.editing.question import ask
from dsep.app.uploads import Upload
from dsep.design import Study
from dsep.design.studies.file import example_names, example_text
from dsep.design.studies.toml import read_toml, write_toml
from dsep.files import read_text
from dsep.formats.files import holds_tables
from dsep.graph import Graph


@dataclass(frozen=True)
class Example:
    """A bundled study."""

    name: str
    title: str
    text: str


def examples(desk: Desk) -> list[Example]:
    """The bundled studies."""
    texts = {name: example_text(name) for name in example_names()}
    return [Example(name, read_toml(text).get("title", name), text) for name, text in texts.items()]


def open_text(desk: Desk, pasted: str) -> str:
    """The study that was pasted, or a new study of the graph or network that was."""
    if _is_study(pasted):
        return pasted
    return open_file(desk, Upload.of("The pasted text", pasted.encode()))


def open_file(desk: Desk, file: Upload) -> str:
    """The study in a file, or a new study of the graph or network in it."""
    with file.on_disk() as path:
        text = read_text(path)
        if path.suffix.lower() == ".toml" or _is_study(text):
            return text
        if holds_tables(path):
            return Study.read(path).to_toml()
        return study_of(desk, Graph.read(path))


def study_beside(path: Path) -> str:
    """A new study of a graph file, or of a network, which it goes on reading from that file."""
    if holds_tables(path):
        return write_toml({"network_file": path.name})
    return study_of(Desk(path.parent), Graph.read(path))


def study_of(desk: Desk, graph: Graph) -> str:
    """A new study of a graph. It asks about the exposure and the outcome, if those are marked."""
    draft = Draft({}, desk)
    draft.redraw(graph)
    if graph.exposure and graph.outcome:
        ask(draft, "raised", min(graph.exposure), min(graph.outcome))
    return rewritten("", draft.keys)


def _is_study(text: str) -> bool:
    return re.search(r"(?m)^\s*((graph|\w+_file)\s*=|\[theories[].])", text) is not None
