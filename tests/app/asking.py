"""Making requests as the page does, with no page."""

import json
from pathlib import Path

from dsep.app.desk import Desk
from dsep.app.protocol import respond
from dsep.design.studies.file import example_names, example_text

REFERENCE = Path(__file__).parents[1] / "reference"


class Refused(Exception):
    def __init__(self, problem):
        super().__init__(problem["message"])
        self.place = problem["place"]


def ask(name, /, desk=None, **arguments):
    request = json.dumps({"name": name, "arguments": arguments})
    reply = json.loads(respond(desk or Desk(REFERENCE), request))
    if "problem" in reply:
        raise Refused(reply["problem"])
    return reply["result"]


def edited(text, edit, /, desk=None, theory=None, **arguments):
    edits = [{"name": edit, "arguments": arguments}]
    return ask("edit", desk, text=text, edits=edits, theory=theory)["text"]


def outline(text, desk=None, theory=None):
    return ask("edit", desk, text=text, edits=[], theory=theory)["outline"]


def studies(*more_folders):
    """The text of every bundled and reference study, by name."""
    files = [file for folder in (REFERENCE, *more_folders) for file in folder.rglob("*.toml")]
    texts = {f"{file.parent.name}/{file.stem}": file.read_text("utf-8") for file in sorted(files)}
    return {name: example_text(name) for name in example_names()} | texts
