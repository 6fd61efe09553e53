"""Ways to begin: an example, or a study or graph that is pasted or opened."""

import re
from dataclasses import dataclass

from dsep.app.desk import Desk
from dsep.app.draft import Draft
from dsep.app.editing.document import rewritten
from dsep.app.editing.question import ask
from dsep.app.uploads import Upload
from dsep.design.studies.file import example_names, example_text
from dsep.design.studies.toml import read_toml
from dsep.files import read_text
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
    """The study that was pasted, or a new study of the graph that was."""
    return pasted if _is_study(pasted) else study_of(desk, Graph.parse(pasted))


def open_file(desk: Desk, file: Upload) -> str:
    """The study in a file, or a new study of the graph in it."""
    with file.on_disk() as path:
        if path.suffix.lower() == ".toml":
            return read_text(path)
        if path.suffix.lower() in ("", ".txt"):
            return open_text(desk, read_text(path))
        return study_of(desk, Graph.read(path))


def study_of(desk: Desk, graph: Graph) -> str:
    """A new study of a graph. It asks about the exposure and the outcome, if those are marked."""
    draft = Draft({}, desk)
    draft.redraw(graph)
    if graph.exposure and graph.outcome:
        ask(draft, "raised", min(graph.exposure), min(graph.outcome))
    return rewritten("", draft.keys)


def _is_study(text: str) -> bool:
    return re.search(r"(?m)^\s*((graph|\w+_file)\s*=|\[theories[].])", text) is not None
